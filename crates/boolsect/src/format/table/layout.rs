//! Guesses which cells of a table are no results, and asks where the cells do not tell.

use itertools::Itertools;

use super::TableOptions;
use super::cell::{Meaning, are_yes_or_no};
use super::grid::{Column, Grid};
use crate::format::FormatError;

/// Titles of a column that numbers the rows.
const ID_TITLES: [&str; 3] = ["", "id", "#"];

/// Titles of a column that is written for people.
const NOTE_TITLES: [&str; 7] =
    ["note", "notes", "comment", "comments", "remark", "remarks", "description"];

/// Whether the first row names the columns. Each column votes by whether its first cell is like
/// those under it.
pub(super) fn has_header(grid: &Grid, options: &TableOptions) -> Result<bool, FormatError> {
    // A long table may repeat its header.
    let differs = |&row: &usize| grid.columns.iter().any(|c| c.cells[row] != c.cells[0]);
    let others = (1..grid.lines.len()).filter(differs).collect_vec();
    let numbers = grid.columns.iter().filter_map(|column| column.meaning(0).number()).collect_vec();
    let counts_up = numbers.len() > 2 && numbers.is_sorted_by(|a, b| a < b);
    let vote = |column: &Column| {
        let (top, below) = (column.meaning(0), column.meanings_in(others.iter().copied()));
        if *top == Meaning::Blank {
            (column.number == 1 && below.len() == others.len()).then_some(true)
        } else if counts_up && top.number().is_some() && are_yes_or_no(&below) {
            Some(true)
        } else if below.contains(&top) {
            Some(false)
        } else if below.iter().all(|meaning| meaning.number().is_some()) {
            Some(top.is_word())
        } else {
            are_yes_or_no(&below).then(|| top.truth().is_none())
        }
    };
    let (yes, no): (Vec<bool>, Vec<bool>) = grid.columns.iter().filter_map(vote).partition(|&v| v);
    match (yes.len(), no.len()) {
        (0, 0) => Ok(others.len() + 1 == grid.lines.len()),
        (yes, no) if yes >= 2 * no || no >= 2 * yes => Ok(yes > no),
        _ => Err(FormatError::new(
            grid.lines[0],
            format!(
                "this row may or may not name the tests; say which with {} or {}",
                options.spelled("--header", "header=True"),
                options.spelled("--no-header", "header=False")
            ),
        )),
    }
}

/// The column that names the rows, if one does.
pub(super) fn names_column(
    grid: &Grid,
    options: &TableOptions,
) -> Result<Option<usize>, FormatError> {
    let identified = grid.columns.iter().find(|column| column.is_one_of(&options.identify));
    if options.names.is_some() || identified.is_some_and(|c| c.meanings().len() == c.cells.len()) {
        return Ok(
            (options.names == Some(true) && !options.gives_a_role(&grid.columns[0])).then_some(0)
        );
    }
    let is_aside = |c: &&Column| c.is_one_of(options.identify.iter().chain(&options.weights));
    let columns = grid.columns.iter().filter(|column| !is_aside(column)).collect_vec();
    let [first, ref rest @ ..] = columns[..] else { return Ok(None) };
    let Some((&second, &last)) = rest.first().zip(rest.last()) else { return Ok(None) };
    let first_is_names = holds_names(first, rest);
    // A first column that has a role, or stands beside the one to identify, leaves nothing to ask.
    let may_ask =
        identified.is_none() && !options.makes_a_test(first) && !first.is_one_of(&options.ignore);
    let names = if first_is_names == Some(true) {
        Some(first)
    } else if let Some(titled) = columns.iter().find(|column| is_titled(column, &["name"])) {
        Some(*titled)
    } else if is_serial(first) {
        Some(if has_a_word_for_each_row(second) { second } else { first })
    } else if last.title.is_some() && has_a_word_for_each_row(last) {
        Some(last)
    } else if may_ask && (first_is_names.is_none() || may_hold_diagnoses(first, rest)) {
        let cause = format!(
            "{:?} may be a test, or may name the rows, or be what to identify; say which with {}, {} or {}",
            first.name(),
            options.spelled("--no-names", "names=False"),
            options.spelled("--names", "names=True"),
            options.spelled(
                &format!("--identify {}", first.number),
                &format!("identify={}", first.number)
            )
        );
        return Err(FormatError::new(grid.lines[0], cause));
    } else {
        None
    };
    let names = names.filter(|names| !options.makes_a_test(names));
    Ok(names.and_then(|names| grid.columns.iter().position(|c| c.number == names.number)))
}

/// Whether `column` has words of its own, and more of them than any of the `tests` has.
fn may_hold_diagnoses(column: &Column, tests: &[&Column]) -> bool {
    let words = |column: &Column| column.meanings().iter().filter(|m| m.is_word()).count();
    let own = words(column);
    own > 2
        && column.cells.len() > 2 * own
        && !are_yes_or_no(&column.meanings())
        && tests.iter().all(|test| words(test) < own)
        && !are_results_in(&column.meanings(), tests)
}

/// Whether the cells of `column` are names, to judge by the `tests`; `None` if they may be.
fn holds_names(column: &Column, tests: &[&Column]) -> Option<bool> {
    let meanings = column.meanings();
    let rows = (0..column.cells.len()).filter(|&row| !column.typed(row).is_empty()).count();
    // A stray word among yes and no is a slip in a test's column.
    let names = meanings.iter().filter(|meaning| meaning.plain_truth().is_none()).count();
    let stands_out =
        || meanings.len() > 2 && tests.iter().all(|test| are_yes_or_no(&test.meanings()));
    if 2 * names <= meanings.len() || are_yes_or_no(&meanings) {
        Some(false)
    } else if !meanings.iter().any(|meaning| meaning.is_word()) {
        // Whole numbers from 1 may be codes, unless they only count the rows.
        let are_whole =
            meanings.iter().all(|m| m.number().is_some_and(|n| n > 0.0 && n.fract() == 0.0));
        Some(meanings.len() == rows && are_whole && stands_out() && !is_serial(column))
    } else if are_results_in(&meanings, tests) {
        Some(false)
    } else if 4 * meanings.len() > 3 * rows {
        Some(true)
    } else if rows > 3 && (2 * names > rows || names > 2 && stands_out()) {
        None
    } else {
        Some(false)
    }
}

/// Whether most of a few `meanings` are results in `columns` too, as `low` and `high` may be.
fn are_results_in(meanings: &[&Meaning], columns: &[&Column]) -> bool {
    let is_result =
        |meaning: &&&Meaning| columns.iter().any(|c| c.find(|m| m == **meaning).is_some());
    meanings.len() <= 8 && 2 * meanings.iter().filter(is_result).count() > meanings.len()
}

fn has_a_word_for_each_row(column: &Column) -> bool {
    let words = column.meanings().into_iter().filter(|meaning| meaning.is_word()).count();
    words == column.cells.len() && words > 2 && !holds(column, &NOTE_TITLES)
}

fn is_titled(column: &Column, titles: &[&str]) -> bool {
    column.title.as_ref().is_some_and(|title| titles.contains(&Meaning::of(title).text()))
}

/// Whether a column has one of these titles, and is no question of whether there is such a thing.
fn holds(column: &Column, titles: &[&str]) -> bool {
    is_titled(column, titles) && !are_yes_or_no(&column.meanings())
}

/// Whether a column only tells the rows apart: by its title, or as it counts them from the first.
fn is_serial(column: &Column) -> bool {
    let is_titled = is_titled(column, &ID_TITLES);
    let meanings = if is_titled || column.number == 1 { column.meanings() } else { return false };
    let mut steps = meanings.iter().map(|meaning| meaning.number()).tuple_windows();
    let counts = meanings.len() >= 5 && steps.all(|(a, b)| a.is_some_and(|a| Some(a + 1.0) == b));
    meanings.len() == column.cells.len() && (is_titled || counts)
}

/// Whether a column holds remarks or, beside the names, another name for each row.
pub(super) fn is_no_test(column: &Column, has_names: bool) -> bool {
    holds(column, &NOTE_TITLES) || has_names && (is_serial(column) || holds(column, &["name"]))
}

/// The rows that repeat the header, last first.
pub(super) fn repeated_headers(grid: &Grid) -> Vec<usize> {
    let is_header =
        |&row: &usize| grid.columns.iter().all(|c| c.title.as_deref() == Some(c.typed(row)));
    (0..grid.lines.len()).rev().filter(is_header).collect()
}

/// A last row of totals and a first row of units, each with what it is.
pub(super) fn totals_and_units(grid: &Grid, names: Option<usize>) -> Vec<(usize, &'static str)> {
    let (names, last) = (&grid.columns[names.unwrap_or(0)], grid.lines.len() - 1);
    let has_totals = last > 1 && ["total", "totals", "sum"].contains(&names.meaning(last).text());
    let is_unit = |column: &Column| {
        let is_new = || !column.cells[1..].contains(&column.cells[0]);
        column.typed(0).is_empty() || column.meaning(0).is_word() && is_new()
    };
    let may_have_units = last > 0 && names.title.is_some() && names.typed(0).is_empty();
    let has_units = may_have_units && grid.columns.iter().all(is_unit);
    let rows = [has_totals.then_some((last, "totals")), has_units.then_some((0, "units"))];
    rows.into_iter().flatten().collect()
}
