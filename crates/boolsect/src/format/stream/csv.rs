//! CSV with a header: each cell is the attribute `column=value`.

use itertools::Itertools;

use super::layout::add_words;
use super::{Layout, MAX_ROW_BYTES, Parsed, check_room, shown};
use crate::format::csv::{Dialect, Record};
use crate::learn::online::{Head, Rows};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Role {
    Label,
    Category,
    Text,
    Ignored,
}

#[derive(Clone, Debug)]
pub(super) struct Parser {
    pub dialect: Dialect,
    pub record: Record,
    /// Empty until the header is read.
    columns: Vec<(String, Role)>,
    needs_labels: bool,
    /// Attributes whose columns the header must have.
    pub required: Vec<String>,
    /// Whether a row of empty cells is a row.
    pub keeps_blank_rows: bool,
}

impl Parser {
    pub fn new(dialect: Dialect, needs_labels: bool) -> Self {
        let record = Record::new(dialect.delimiter);
        let (columns, required, keeps_blank_rows) = Default::default();
        Parser { dialect, record, columns, needs_labels, required, keeps_blank_rows }
    }

    /// Whether the last line ended inside quotes.
    pub fn is_in_quotes(&self) -> bool {
        self.record.open_bytes() > 0
    }

    /// Whether the next line starts a row: the header is read, and no quote is open.
    pub fn is_between_rows(&self) -> bool {
        !self.columns.is_empty() && !self.is_in_quotes()
    }

    pub fn parse(&mut self, line: &str, layout: &Layout, rows: &mut Rows) -> Parsed {
        if self.record.open_bytes() > MAX_ROW_BYTES {
            return Err(format!("a quote is not closed within {} MiB", MAX_ROW_BYTES >> 20));
        }
        if !self.record.feed(line)? {
            return Ok(None);
        }
        if self.record.is_blank() {
            let is_row = self.keeps_blank_rows && self.record.width() == self.columns.len();
            return Ok(is_row.then(|| Head::labelled(None)));
        }
        if self.columns.is_empty() {
            let top = self.dialect.top_row(&self.record);
            let names = top.iter().map(String::as_str).collect();
            self.columns = header(names, layout, self.needs_labels, &self.required)?;
            return Ok(None);
        }
        let (cells, names) = (self.record.cells(), self.columns.iter().map(|(name, _)| &**name));
        // Tables that are joined end to end repeat their header.
        if cells.clone().eq(names.clone()) {
            return Ok(None);
        }
        self.record.check_width(names)?;
        let mut label = None;
        for (cell, (name, role)) in cells.zip(&self.columns) {
            match role {
                Role::Label => label = layout.read_label(cell)?,
                Role::Text => add_words(rows, name, cell)?,
                Role::Category if !cell.is_empty() => {
                    let value = match layout.literal_numbers {
                        true => cell,
                        false => without_zero_fraction(cell, self.dialect.delimiter),
                    };
                    rows.add_joined([name, "=", value]);
                }
                _ => {}
            }
        }
        check_room(rows)?;
        Ok(Some(Head::labelled(label)))
    }
}

fn header(
    names: Vec<&str>,
    layout: &Layout,
    needs_labels: bool,
    attributes: &[String],
) -> Result<Vec<(String, Role)>, String> {
    let missing = |name: &str, remedy: &str| {
        let columns = names.iter().take(20).map(|name| shown(name)).join(", ");
        let more = if names.len() > 20 { ", ..." } else { "" };
        format!("no column is named {}{remedy}. The CSV header has {columns}{more}", shown(name))
    };
    if let Some(name) = names.iter().filter(|name| !name.is_empty()).duplicates().next() {
        return Err(format!("two columns are named {}", shown(name)));
    }
    let wanted = layout.label_name();
    let label = names.iter().position(|&name| name == wanted);
    let label = label.or_else(|| names.iter().position(|name| name.eq_ignore_ascii_case(wanted)));
    if label.is_none() && needs_labels {
        return Err(missing(wanted, "; name the one with the labels with --label"));
    }
    // Rows that are only to be predicted may well lack the columns that were ignored.
    let required = layout.text.iter().chain(layout.ignore.iter().filter(|_| needs_labels));
    if let Some(name) = required.into_iter().find(|name| !names.contains(&name.as_str())) {
        return Err(missing(name, ""));
    }
    let has_column = |attribute: &&String| {
        names.iter().any(|name| attribute.strip_prefix(name).is_some_and(|s| s.starts_with('=')))
    };
    if let Some(attribute) = attributes.iter().find(|attribute| !has_column(attribute)) {
        let name = attribute.split_once('=').map_or(attribute.as_str(), |(name, _)| name);
        return Err(missing(name, &format!(", and the model's rules use {}", shown(attribute))));
    }
    let role = |at: usize, name: &str| match name {
        _ if label == Some(at) => Role::Label,
        // A column without a name is a row number.
        _ if name.is_empty() || layout.ignores(name) => Role::Ignored,
        _ if layout.is_text(name) => Role::Text,
        _ => Role::Category,
    };
    Ok(names.iter().enumerate().map(|(at, &name)| (name.to_owned(), role(at, name))).collect())
}

/// `137` for `137.0`, which pandas writes once a column has a gap. `3.10` may be a version and
/// `1.000` a thousand, so they stay.
#[inline]
fn without_zero_fraction(cell: &str, delimiter: u8) -> &str {
    let Some(rest) = cell.strip_suffix('0') else { return cell };
    let rest = rest.strip_suffix('0').unwrap_or(rest);
    let whole = rest.strip_suffix(|c| c == '.' || c == ',' && delimiter != b',');
    let is_integer = |whole: &&str| {
        let digits = whole.strip_prefix('-').unwrap_or(whole);
        !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
    };
    whole.filter(is_integer).unwrap_or(cell)
}
