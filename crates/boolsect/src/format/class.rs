//! Files that define a concept class.

use itertools::Itertools;

use super::table::{read_rows, truth};
use super::text::statements;
use super::{FormatError, TableOptions};
use crate::measure::{Class, TruthTable};
use crate::words::counted;

/// Reads one truth table a line, or a CSV table with a row for each concept and a column for each
/// point. Returns the class, and notes on how it was read.
pub fn read_class(text: &str, options: &TableOptions) -> Result<(Class, Vec<String>), FormatError> {
    let is_csv =
        statements(text).last().is_some_and(|(_, line)| line.contains([',', ';', '\t', '|']));
    let (mut notes, mut names, mut concepts) = (vec![], vec![], vec![]);
    if is_csv {
        let reading = read_rows(text, options)?;
        let points = reading.table.tests().len();
        concepts =
            reading.lines.iter().map(|&line| (line, TruthTable::constant(points, false))).collect();
        for (point, test) in reading.table.tests().iter().enumerate() {
            let truths = test.outcomes.iter().map(|outcome| truth(outcome)).collect_vec();
            for ((line, concept), &result) in concepts.iter_mut().zip(&test.results) {
                let value = truths.get(result as usize).copied().flatten().ok_or_else(|| {
                    let cell = test.outcomes.get(result as usize).map(|cell| format!("{cell:?}"));
                    let (cell, name) = (cell.unwrap_or("the cell".to_owned()), &test.name);
                    let cause = format!(
                        "{cell} under {name:?} is neither yes nor no, as a concept's value must be"
                    );
                    FormatError::new(*line, cause)
                })?;
                concept.set(point, value);
            }
            names.push(test.name.clone());
        }
        notes = reading.notes;
    } else {
        for (line, table) in statements(text) {
            let digits = table.trim_matches('"').chars().filter(|c| !c.is_whitespace());
            let values = digits.map(|c| c.to_digit(2).map(|digit| digit == 1).ok_or(c));
            let cause =
                |c| FormatError::new(line, format!("a truth table has only 0 and 1, not {c:?}"));
            concepts.push((line, values.collect::<Result<TruthTable, _>>().map_err(cause)?));
        }
    }
    let (rows, mut line) = (concepts.len(), 1);
    let class = Class::new(concepts.into_iter().map(|(at, concept)| {
        line = at;
        concept
    }));
    let class = class.map_err(|error| FormatError::new(line, error.to_string()))?;
    if class.size() < rows {
        notes.push(format!(
            "{} left out for repeating a concept",
            counted(rows - class.size(), "row")
        ));
    }
    Ok((class.with_point_names(names), notes))
}
