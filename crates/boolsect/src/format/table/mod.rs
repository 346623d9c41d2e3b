//! A CSV table of candidates and tests, as people keep it.

mod cell;
mod grid;
mod layout;
mod options;
mod results;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use self::cell::Meaning;
use self::grid::{Column, Grid};
pub use self::options::TableOptions;
use self::results::{blank_result, read_test, read_weights};
use super::FormatError;
use crate::measure::{Table, Test};
use crate::words::counted;

/// More rows than this without names are likelier to be cases than candidates.
const MOST_UNNAMED: usize = 20;

/// A table, and how it was read.
#[derive(Clone, Debug)]
pub struct Reading {
    /// The table.
    pub table: Table,
    /// Each guess that was made, for the user to check.
    pub notes: Vec<String>,
    /// The line of each candidate.
    pub(super) lines: Vec<usize>,
    /// Whether the rows share names, or are many and have none.
    may_be_cases: bool,
}

/// Reads a table with a row for each candidate or case, and a column for each test.
pub fn read_table(text: &str, options: &TableOptions) -> Result<Reading, FormatError> {
    let mut reading = read_rows(text, options)?;
    if options.identify.is_none() && reading.may_be_cases {
        let option = options.spelled("--identify", "identify");
        reading
            .notes
            .push(format!("each row is a candidate; to find one column's value, use {option}"));
    }
    Ok(reading)
}

/// The same without the advice that is only for a plan.
pub(super) fn read_rows(text: &str, options: &TableOptions) -> Result<Reading, FormatError> {
    let mut grid = Grid::read(text)?;
    let top = grid.lines[0];
    let at_top = |cause: String| FormatError::new(top, cause);
    let mut notes = Vec::from_iter((top > 1).then(|| format!("the table starts on line {top}")));
    let has_header = options.header.map_or_else(|| layout::has_header(&grid, options), Ok)?;
    if has_header {
        grid.take_header();
    }
    for row in layout::repeated_headers(&grid) {
        notes.push(format!("line {} is left out as the header again", grid.remove(row)));
    }
    if grid.lines.is_empty() {
        return Err(at_top("there is a header, but no rows under it".into()));
    }
    options.check_columns(&grid.columns).map_err(at_top)?;
    let names = layout::names_column(&grid, options)?;
    let called = |name: &Option<String>| grid.columns.iter().position(|c| c.is_one_of(name));
    let (identified, weighing) = (called(&options.identify), called(&options.weights));
    for (row, what) in layout::totals_and_units(&grid, names.or(identified)) {
        notes.push(format!("line {} is left out as a row of {what}", grid.remove(row)));
    }

    let Grid { columns, lines } = grid;
    let mut columns = columns.into_iter().map(Some).collect_vec();
    let [identified, weighing, names] =
        [identified, weighing, names].map(|place| columns[place?].take());
    let mut columns = columns.into_iter().flatten().collect_vec();
    columns.retain(|column| !column.is_one_of(&options.ignore));
    let has_names = names.is_some() || identified.is_some();
    let is_no_test = |c: &mut Column| !options.makes_a_test(c) && layout::is_no_test(c, has_names);
    for column in columns.extract_if(.., is_no_test) {
        notes.push(format!("{:?} is taken to be no test", column.name()));
    }
    let tests = read_tests(columns, &lines, options, &mut notes)?;

    let shares_names = |names: &Column| names.meanings().len() < lines.len();
    let may_be_cases = names.as_ref().map_or(lines.len() > MOST_UNNAMED, shares_names);
    let place = names.as_ref().map(|column| format!("named in column {}", column.number));
    let header = has_header.then(|| format!("named on line {top}"));
    let [mut place, header] = [place, header].map(|place| place.unwrap_or("not named".to_owned()));
    let (rows, columns) = (counted(lines.len(), "row"), counted(tests.len(), "test"));
    let table = match identified {
        Some(column) => {
            let values = results::read_values(column, &lines, options, &mut notes)?;
            let kinds =
                format!("with {} to identify", counted(values.iter().unique().count(), "value"));
            place = if names.is_some() { format!("{place}, {kinds}") } else { kinds };
            Table::new(values, tests).map(Table::by_name)
        }
        None => Table::new(candidates(names.as_ref(), &lines, &mut notes), tests),
    };
    notes.push(format!("{rows}, {place}; {columns}, {header}"));
    let weights = weighing.map(|column| read_weights(&column, &lines)).transpose()?;
    let table = match weights.or_else(|| options.average.then(|| vec![1.0; lines.len()])) {
        Some(weights) => table.and_then(|table| table.weighted(weights)),
        None => table,
    };
    Ok(Reading {
        table: table.map_err(|error| at_top(error.to_string()))?,
        notes,
        lines,
        may_be_cases,
    })
}

fn read_tests(
    columns: Vec<Column>,
    lines: &[usize],
    options: &TableOptions,
    notes: &mut Vec<String>,
) -> Result<Vec<Test>, FormatError> {
    let blank = blank_result(&columns, lines, options)?;
    let titles = distinct(columns.iter().map(|column| (column.name(), column.number)), "column");
    let (mut tests, mut first_open) = (Vec::new(), None);
    for (column, title) in columns.into_iter().zip(titles) {
        let (test, open) = read_test(column, title, &blank, lines, options, notes)?;
        first_open = first_open.or(open.map(|typed| format!("{typed:?} under {:?}", test.name)));
        tests.push(test);
    }
    if let Some(first) = first_open {
        let open = |test: &Test| test.results.iter().filter(|&&r| test.is_open(r)).count();
        notes.push(format!(
            "with {} like {first}, a row goes down each branch that it may; if those are results, use {}",
            counted(tests.iter().map(open).sum::<usize>(), "cell"),
            options.spelled("--literal", "literal=True")
        ));
    }
    let guessed = tests.iter().filter(|test| test.ordered).map(|test| format!("{:?}", test.name));
    if let names @ [_, ..] = &guessed.collect_vec()[..] {
        let others = (names.len() > 4).then(|| format!(" and {} more", names.len() - 4));
        notes.push(format!(
            "thresholds are put on {}{}; to take each number as a result, use {}",
            names.iter().take(4).join(", "),
            others.unwrap_or_default(),
            options.spelled("--exact", "exact")
        ));
    }
    Ok(tests)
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

/// The number that a result spells.
pub(super) fn number(result: &str) -> Option<f64> {
    Meaning::of(result).number()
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
