//! Knob lists, choices and configurations. Names are taken literally.

use indexmap::IndexMap;

use super::{FormatError, text};
use crate::explain::{Choice, MAX_KNOBS, Space};
use crate::logic::Assignment;

/// The names in a knob list: one a line, in order, without the blank lines.
pub fn read_knobs(text: &str) -> Result<Vec<&str>, FormatError> {
    let mut names = IndexMap::new();
    for (line, name) in lines(text) {
        let cause = match names.insert(name, line) {
            Some(first) => format!("`{name}` is already on line {first}"),
            None if name.contains('\0') => "a name holds a NUL byte; save the file as UTF-8".into(),
            None if names.len() > MAX_KNOBS => format!("there are more than {MAX_KNOBS} knobs"),
            None => continue,
        };
        return Err(FormatError::new(line, cause));
    }
    Ok(names.into_keys().collect())
}

/// A configuration: a line for each switch that is on, and `NAME=VALUE` for each choice.
pub fn read_configuration(text: &str, space: &Space) -> Result<Assignment, FormatError> {
    let (mut x, mut last) = (Assignment::constant(space.vars(), false), 1);
    for (line, name) in lines(text) {
        let var = space.var(name).or_else(|| space.var(name.trim()));
        let var = var.ok_or_else(|| FormatError::new(line, unknown(name, space)))?;
        if let Some((choice, values)) = space.choice_of(var)
            && values.clone().any(|other| other != var && x.get(other))
        {
            return Err(FormatError::new(line, format!("`{}` already has a value", choice.name)));
        }
        x.set(var, true);
        last = line;
    }
    match space.choices().iter().find(|(_, values)| !values.clone().any(|var| x.get(var))) {
        Some((Choice { name, .. }, _)) => {
            Err(FormatError::new(last, format!("the file ends without a line `{name}=VALUE`")))
        }
        None => Ok(x),
    }
}

/// A choice written as `NAME=V1,V2`, in which `\,` is a comma within a value.
pub fn read_choice(text: &str) -> Result<Choice, &'static str> {
    let parts =
        text.split_once('=').filter(|(name, values)| !name.is_empty() && !values.is_empty());
    let (name, list) = parts.ok_or("expected NAME=V1,V2")?;
    if text.contains(['\n', '\r', '\0']) {
        return Err("a choice must be one line");
    }
    let values = list.replace("\\,", "\0");
    let values = values.split(',').map(|value| value.replace('\0', ",")).collect();
    Ok(Choice { name: name.to_owned(), values })
}

/// The same for an ordered choice, in which `1..100` is those whole numbers, both ends included, and
/// `0..4096..16` is every sixteenth.
pub fn read_ordered(text: &str) -> Result<Choice, &'static str> {
    let Choice { name, values: written } = read_choice(text)?;
    let mut values = Vec::new();
    for value in written {
        let numbers: Result<Vec<i64>, _> = value.split("..").map(str::parse).collect();
        let (first, last, step) = match numbers.as_deref() {
            Ok(&[first, last]) => (first, last, 1),
            Ok(&[first, last, step]) => (first, last, step),
            _ => {
                values.push(value);
                continue;
            }
        };
        if first > last || step < 1 {
            return Err(
                "expected a range such as 1..100 or 0..4096..16, with its least number first",
            );
        } else if values.len() as u64 + first.abs_diff(last) / step as u64 >= MAX_KNOBS as u64 {
            return Err(
                "that is too many values; give the range a step, as in 0..1000000000..1000",
            );
        }
        values.extend((first..=last).step_by(step as usize).map(|number| number.to_string()));
    }
    Ok(Choice { name, values })
}

/// The lines that are not blank, with their numbers.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text::lines(text)).filter(|(_, line)| !line.trim().is_empty())
}

fn unknown(name: &str, space: &Space) -> String {
    let stem = name.split_once('=').map_or(name, |(stem, _)| stem).trim();
    if let Some((choice, _)) = space.choices().iter().find(|(choice, _)| choice.name == stem) {
        return format!(
            "`{name}` is no value of `{stem}`, which takes {}",
            match &choice.values[..] {
                [first, .., last] if choice.values.len() > 30 => format!("{first}, ..., {last}"),
                values => values.join(", "),
            }
        );
    }
    let alike = |other: &&str| other.trim().eq_ignore_ascii_case(name.trim());
    match (0..space.vars()).map(|var| space.name(var)).find(alike) {
        Some(other) => format!("`{name}` is no knob, but `{other}` is; spaces and case count"),
        None => format!("`{name}` is no knob; write one knob a line, as in the list of knobs"),
    }
}
