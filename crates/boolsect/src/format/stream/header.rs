//! What each column of a table is for.

use itertools::Itertools;

use super::{Layout, shown};
use crate::learn::online::Test;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    Label,
    Category,
    Text,
    Ignored,
}

/// The columns with these `names`, which must let each of `tests` be made.
pub(super) fn header(
    names: Vec<String>,
    layout: &Layout,
    needs_labels: bool,
    tests: &[Test],
) -> Result<Vec<(String, Role)>, String> {
    let missing = |name: &str, remedy: &str| {
        let columns = names.iter().take(20).map(|name| shown(name)).join(", ");
        let more = if names.len() > 20 { ", ..." } else { "" };
        let has = if layout.no_header { "The table has" } else { "The CSV header has" };
        format!("no column is named {}{remedy}. {has} {columns}{more}", shown(name))
    };
    let named = |wanted: &str| names.iter().position(|name| name == wanted);
    let numbered =
        |wanted: &str| wanted.parse::<usize>().ok()?.checked_sub(1).filter(|&at| at < names.len());

    let wanted = layout.label_name();
    let label = named(wanted)
        .or_else(|| names.iter().position(|name| name.eq_ignore_ascii_case(wanted)))
        .or_else(|| numbered(wanted));
    let no_header =
        if layout.no_header { "" } else { "; if this row is no header, give --no-header" };
    // A header of numbers, as pandas writes, may have the name itself.
    let is_numbers = names
        .iter()
        .filter(|name| !name.is_empty())
        .zip(0..)
        .all(|(name, n)| name.parse() == Ok(n));
    if !is_numbers && numbered(wanted).is_some_and(|at| layout.is_label(&names[at])) {
        return Err(format!("column {wanted} starts with a label{no_header}"));
    }
    if let Some(name) = names.iter().filter(|name| !name.is_empty()).duplicates().next() {
        return Err(format!("two columns are named {}{no_header}", shown(name)));
    }
    if label.is_none() && needs_labels {
        let remedy = format!("; name the one with the labels with --label{no_header}");
        return Err(missing(wanted, &remedy));
    }

    // A column without a name is a row number.
    let plain = |name: &String| if name.is_empty() { Role::Ignored } else { Role::Category };
    let mut roles = names.iter().map(plain).collect_vec();
    for (role, columns) in [(Role::Text, &layout.text), (Role::Ignored, &layout.ignore)] {
        for wanted in columns {
            match named(wanted).or_else(|| numbered(wanted)) {
                Some(at) => roles[at] = role,
                // Rows that are only to be predicted may well lack the columns that were ignored.
                None if role == Role::Ignored && !needs_labels => {}
                None => return Err(missing(wanted, "")),
            }
        }
    }
    label.into_iter().for_each(|at| roles[at] = Role::Label);

    let has_column = |test: &&Test| {
        let rests = names.iter().zip(&roles).filter(|(_, role)| **role != Role::Label);
        let mut rests = rests.filter_map(|(name, _)| test.name.strip_prefix(name));
        rests.any(|rest| if test.above.is_some() { rest.is_empty() } else { rest.starts_with('=') })
    };
    if let Some(test) = tests.iter().find(|test| !has_column(test)) {
        let name = test.name.split_once('=').map_or(test.name.as_str(), |(name, _)| name);
        let rules = format!(", and the model's rules use {}", shown(&test.to_string()));
        return Err(missing(name, &rules));
    }
    Ok(names.into_iter().zip(roles).collect())
}
