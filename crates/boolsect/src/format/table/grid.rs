//! The cells of a CSV file, column by column, before it is known what they stand for.

use std::borrow::Cow;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::cell::Meaning;
use crate::format::FormatError;
use crate::format::csv::{Dialect, Record};
use crate::format::text::lines;

pub(super) struct Grid {
    /// Those that hold anything.
    pub columns: Vec<Column>,
    /// The line on which each row starts.
    pub lines: Vec<usize>,
}

pub(super) struct Column {
    /// Its place in the file, from 1.
    pub number: usize,
    /// Its cell of the header, if there is one.
    pub title: Option<String>,
    /// The different cells, as typed and as meant.
    pub values: Vec<(String, Meaning)>,
    /// For each row, its place in `values`.
    pub cells: Vec<u32>,
}

impl Column {
    pub fn name(&self) -> String {
        let title = self.title.clone().filter(|title| !title.is_empty());
        title.unwrap_or_else(|| format!("column {}", self.number))
    }

    /// Whether it goes by one of `names`: its title, or its number.
    pub fn is_one_of<'a>(&self, names: impl IntoIterator<Item = &'a String>) -> bool {
        names.into_iter().any(|name| {
            Meaning::of(name) == Meaning::of(&self.name()) || *name == self.number.to_string()
        })
    }

    pub fn typed(&self, row: usize) -> &str {
        &self.values[self.cells[row] as usize].0
    }

    pub fn meaning(&self, row: usize) -> &Meaning {
        &self.values[self.cells[row] as usize].1
    }

    /// The places in `values` of the cells in `rows`, each once and in order of first use.
    pub fn used(&self, rows: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut seen = vec![false; self.values.len()];
        let cells = rows.map(|row| self.cells[row] as usize);
        let firsts = cells.filter(|&cell| !std::mem::replace(&mut seen[cell], true));
        firsts.take(self.values.len()).collect()
    }

    /// What the cells in `rows` mean, each once and without blanks.
    pub fn meanings_in(&self, rows: impl Iterator<Item = usize>) -> Vec<&Meaning> {
        let meanings = self.used(rows).into_iter().map(|value| &self.values[value].1);
        meanings.filter(|meaning| **meaning != Meaning::Blank).unique().collect()
    }

    /// The same for every row.
    pub fn meanings(&self) -> Vec<&Meaning> {
        self.meanings_in(0..self.cells.len())
    }

    /// The first row whose cell `is_it`.
    pub fn find(&self, is_it: impl Fn(&Meaning) -> bool) -> Option<usize> {
        let sought = self.values.iter().map(|value| is_it(&value.1)).collect_vec();
        sought.contains(&true).then(|| self.cells.iter().position(|&cell| sought[cell as usize]))?
    }
}

/// A column while it is read. Rows are not kept, as they would take twice the memory.
#[derive(Default)]
struct Cells {
    values: IndexSet<String, FxBuildHasher>,
    /// The place in `values` of each cell of one byte, which spares most large tables all hashing.
    by_byte: Vec<Option<u32>>,
    cells: Vec<u32>,
}

impl Cells {
    #[inline]
    fn push(&mut self, cell: &str) {
        let known = match *cell.as_bytes() {
            [byte] => self.by_byte.get(usize::from(byte)).copied().flatten(),
            _ => None,
        };
        let place = known.unwrap_or_else(|| self.look_up(cell));
        self.cells.push(place);
    }

    fn look_up(&mut self, cell: &str) -> u32 {
        let known = self.values.get_index_of(cell);
        let place = known.unwrap_or_else(|| self.values.insert_full(cell.into()).0) as u32;
        if let [byte] = *cell.as_bytes() {
            self.by_byte.resize(self.by_byte.len().max(usize::from(byte) + 1), None);
            self.by_byte[usize::from(byte)] = Some(place);
        }
        place
    }
}

impl Grid {
    pub fn read(text: &str) -> Result<Grid, FormatError> {
        let text = &with_commas_between_bits(text);
        let dialect = Dialect::sniff(text);
        let mut input = (1..).zip(lines(text)).skip(dialect.lines_above);
        let mut record = Record::new(dialect.delimiter);
        let line = record.advance(&mut input)?;
        let mut lines = vec![line.ok_or(FormatError::new(1, "the file has no table in it"))?];
        let top = dialect.top_row(&record);
        let mut columns = top.iter().map(|_| Cells::default()).collect_vec();
        columns.iter_mut().zip(&top).for_each(|(column, cell)| column.push(cell));
        while let Some(line) = record.advance(&mut input)? {
            if !is_rule(&record) {
                let fits = record.check_width(top.iter().map(String::as_str));
                fits.map_err(|cause| FormatError::new(line, cause))?;
                let cells = record.cells().chain(std::iter::repeat(""));
                columns.iter_mut().zip(cells).for_each(|(column, cell)| column.push(cell));
                lines.push(line);
            }
        }
        let column = |(Cells { values, cells, .. }, number)| {
            let values = values.into_iter().map(|typed| (typed.clone(), Meaning::of(&typed)));
            Column { number, title: None, values: values.collect(), cells }
        };
        let is_filled = |column: &Column| column.values.iter().any(|value| !value.0.is_empty());
        Ok(Grid {
            columns: columns.into_iter().zip(1..).map(column).filter(is_filled).collect(),
            lines,
        })
    }

    /// Makes the first row the columns' titles.
    pub fn take_header(&mut self) {
        self.columns.iter_mut().for_each(|column| column.title = Some(column.typed(0).to_owned()));
        self.remove(0);
    }

    /// Takes a row out, and returns its line.
    pub fn remove(&mut self, row: usize) -> usize {
        self.columns.iter_mut().for_each(|column| _ = column.cells.remove(row));
        self.lines.remove(row)
    }
}

/// A table in which each line is a string of 0 and 1, as CSV; and any other as it is.
fn with_commas_between_bits(text: &str) -> Cow<'_, str> {
    let rows = || lines(text).map(str::trim);
    match rows().all(|row| row.bytes().all(|byte| b"01".contains(&byte))) {
        true => rows().map(|row| row.chars().join(",")).join("\n").into(),
        false => text.into(),
    }
}

/// Whether a row is only a line drawn across the table, as Markdown has under its header.
fn is_rule(row: &Record) -> bool {
    row.cells().all(|cell| cell.chars().all(|c| "-=:+ ".contains(c)))
        && row.cells().any(|cell| cell.len() >= 3)
}
