//! A CSV table of candidates and tests, as people keep it.

mod cell;
mod grid;
mod layout;
mod results;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use self::cell::Meaning;
use self::grid::{Column, Grid};
use self::results::{blank_result, check_known, read_test};
use super::FormatError;
use crate::measure::Table;
use crate::words::counted;

/// What the reader of a table is told, rather than left to guess.
#[derive(Clone, Debug, Default)]
pub struct TableOptions {
    /// Whether the first row names the tests.
    pub header: Option<bool>,
    /// Whether the first column names the candidates.
    pub names: Option<bool>,
    /// The result that a blank cell stands for.
    pub blank: Option<String>,
    /// Columns that are no tests, by title or by number from 1.
    pub ignore: Vec<String>,
    /// Whether cells that are typed differently are different results, like `A` and `a`, and
    /// those like `?` are results too.
    pub literal: bool,
}

/// A table, and how it was read.
#[derive(Clone, Debug)]
pub struct Reading {
    /// The table.
    pub table: Table,
    /// Each guess that was made, for the user to check.
    pub notes: Vec<String>,
    /// The line of each candidate.
    pub(super) lines: Vec<usize>,
}

/// Reads a table with a row for each candidate and a column for each test.
pub fn read_table(text: &str, options: &TableOptions) -> Result<Reading, FormatError> {
    let mut grid = Grid::read(text)?;
    let top = grid.lines[0];
    let at_top = |cause: String| FormatError::new(top, cause);
    let mut notes = Vec::from_iter((top > 1).then(|| format!("the table starts on line {top}")));
    let has_header = options.header.map_or_else(|| layout::has_header(&grid), Ok)?;
    if has_header {
        grid.take_header();
    }
    for row in layout::repeated_headers(&grid) {
        notes.push(format!("line {} is left out as the header again", grid.remove(row)));
    }
    if grid.lines.is_empty() {
        return Err(at_top("there is a header, but no rows under it".into()));
    }
    let is_called = |column: &Column, name: &String| {
        Meaning::of(name) == Meaning::of(&column.name()) || *name == column.number.to_string()
    };
    let is_missing = |name: &&String| !grid.columns.iter().any(|column| is_called(column, name));
    if let Some(name) = options.ignore.iter().find(is_missing) {
        return Err(at_top(format!("there is no column {name:?} to ignore")));
    }
    let is_ignored = |column: &Column| options.ignore.iter().any(|name| is_called(column, name));
    let names = match options.names {
        Some(names) => names.then_some(0),
        // A first column that is ignored is no test either way, so there is nothing to ask.
        None if is_ignored(&grid.columns[0]) => layout::names_column(&grid).unwrap_or(None),
        None => layout::names_column(&grid)?,
    };
    for (row, what) in layout::totals_and_units(&grid, names) {
        notes.push(format!("line {} is left out as a row of {what}", grid.remove(row)));
    }

    let Grid { mut columns, lines } = grid;
    let names = names.map(|names| columns.remove(names));
    columns.retain(|column| !is_ignored(column));
    for column in columns.extract_if(.., |column| layout::is_no_test(column, names.is_some())) {
        notes.push(format!("{:?} is taken to be no test", column.name()));
    }
    let candidates = candidates(names.as_ref(), &lines, &mut notes);
    let blank = blank_result(&columns, &lines, options)?;
    let titles = distinct(columns.iter().map(|column| (column.name(), column.number)), "column");
    let mut tests = Vec::new();
    for (column, title) in columns.into_iter().zip(titles) {
        if !options.literal {
            check_known(&column, &lines, &title)?;
        }
        tests.push(read_test(column, title, &blank, options.literal, &mut notes));
    }

    let names = names.map(|column| format!("named in column {}", column.number));
    let header = has_header.then(|| format!("named on line {top}"));
    let [names, header] = [names, header].map(|place| place.unwrap_or("not named".to_owned()));
    let (rows, columns) = (counted(candidates.len(), "row"), counted(tests.len(), "test"));
    notes.push(format!("{rows}, {names}; {columns}, {header}"));
    let table = Table::new(candidates, tests).map_err(|error| at_top(error.to_string()))?;
    Ok(Reading { table, notes, lines })
}

/// A different name for each row.
fn candidates(names: Option<&Column>, lines: &[usize], notes: &mut Vec<String>) -> Vec<String> {
    let name = |row: usize| match names.map(|names| names.typed(row)) {
        Some(name) if !name.is_empty() => name.to_owned(),
        _ => format!("row {}", row + 1),
    };
    if let Some(name) = (0..lines.len()).map(name).duplicates().next() {
        notes.push(format!("{name:?} names several rows, which count as different candidates"));
    }
    distinct(lines.iter().enumerate().map(|(row, &line)| (name(row), line)), "line")
}

/// Whether a result says yes or no.
pub(super) fn truth(result: &str) -> Option<bool> {
    Meaning::of(result).truth()
}

/// The names, with their places added where they repeat.
fn distinct(names: impl Iterator<Item = (String, usize)>, place: &str) -> Vec<String> {
    let names = names.collect_vec();
    let repeated: FxHashSet<_> = names.iter().map(|(name, _)| name).duplicates().collect();
    let name = |(name, at): &(String, usize)| match repeated.contains(name) {
        true => format!("{name} ({place} {at})"),
        false => name.clone(),
    };
    names.iter().map(name).collect()
}
