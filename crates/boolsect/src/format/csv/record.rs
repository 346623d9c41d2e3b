//! One row at a time, fed by lines so that a pipe is never waited on.

use std::ops::Range;

use itertools::Itertools;

use super::unquoter::Unquoter;
use crate::format::FormatError;
use crate::format::text::trimmed;
use crate::words::counted;

/// The cells of one row, which may span lines.
#[derive(Clone, Debug)]
pub struct Record {
    delimiter: u8,
    row: Cells,
    /// The lines so far of a row that has quotes, while one is open.
    open: String,
    unquoter: Unquoter,
}

#[derive(Clone, Debug, Default)]
struct Cells {
    text: String,
    spans: Vec<Range<usize>>,
}

impl Cells {
    /// The cells of `text` that stop at `ends`, with `gap` bytes between one and the next.
    fn set(&mut self, text: &str, ends: impl Iterator<Item = usize>, gap: usize) {
        text.clone_into(&mut self.text);
        self.spans.clear();
        let mut start = 0;
        ends.for_each(|end| self.spans.push(std::mem::replace(&mut start, end + gap)..end));
    }
}

impl Record {
    pub fn new(delimiter: u8) -> Self {
        Record {
            delimiter,
            row: Cells::default(),
            open: String::new(),
            unquoter: Unquoter::new(delimiter),
        }
    }

    /// Takes the next line, and says whether that completes a row. Empty lines and Markdown's code
    /// fences are no rows.
    pub fn feed(&mut self, line: &str) -> Result<bool, String> {
        let is_first = self.open.is_empty();
        let is_space = |c: char| c.is_whitespace() && (c != '\t' || self.delimiter != b'\t');
        if is_first && (line.chars().all(is_space) || line.starts_with("```")) {
            return Ok(false);
        }
        let squeezed = (self.delimiter == b' ').then(|| line.split_whitespace().join(" "));
        let line = squeezed.as_deref().unwrap_or(line);
        // Most rows have no quotes, and need only be cut at their delimiters.
        if is_first && memchr::memchr(b'"', line.as_bytes()).is_none() {
            let delimiter = self.delimiter;
            let ends = line.bytes().positions(|byte| byte == delimiter).chain([line.len()]);
            self.row.set(line, ends, 1);
            return Ok(true);
        }
        self.open.extend([line, "\n"]);
        let Some((text, ends)) = self.unquoter.feed(line) else { return Ok(false) };
        self.row.set(text, ends.iter().copied(), 0);
        let checked = if is_first { Ok(true) } else { self.check_quotes().map(|()| true) };
        self.open.clear();
        checked
    }

    /// Reads on to the next row that holds something, and returns the line on which it starts.
    pub fn advance<'a>(
        &mut self,
        lines: &mut impl Iterator<Item = (usize, &'a str)>,
    ) -> Result<Option<usize>, FormatError> {
        let mut start = 0;
        for (number, line) in lines {
            start = if self.open_bytes() == 0 { number } else { start };
            if self.feed(line).map_err(|cause| FormatError::new(start, cause))? && !self.is_blank()
            {
                return Ok(Some(start));
            }
        }
        self.finish().map(|()| None).map_err(|cause| FormatError::new(start, cause))
    }

    /// For the end of the input.
    pub fn finish(&self) -> Result<(), String> {
        if self.open_bytes() == 0 { Ok(()) } else { Err("a quote is never closed".into()) }
    }

    /// The size so far of a row whose quote is open; 0 between rows.
    pub fn open_bytes(&self) -> usize {
        self.open.len()
    }

    /// The number of cells.
    pub fn width(&self) -> usize {
        self.row.spans.len()
    }

    /// The cells, without the spaces around them.
    pub fn cells(&self) -> impl Iterator<Item = &str> + Clone {
        self.row.spans.iter().map(|span| trimmed(&self.row.text[span.clone()]))
    }

    /// Whether every cell is empty.
    pub fn is_blank(&self) -> bool {
        self.cells().all(str::is_empty)
    }

    /// Refuses a row that is not as wide as the table's `top` row, empty cells at the end aside.
    pub fn check_width<'a>(
        &self,
        top: impl ExactSizeIterator<Item = &'a str>,
    ) -> Result<(), String> {
        let (width, expected) = (self.width(), top.len());
        if width == expected
            || top.skip(width).all(str::is_empty) && self.cells().skip(expected).all(str::is_empty)
        {
            return Ok(());
        }
        Err(format!("this row has {}, and the top row has {expected}", counted(width, "cell")))
    }

    /// Refuses a row of several lines that may be several rows. A stray quotation mark swallows all
    /// up to the next one, which seldom ends a cell; and if it does, each line still looks like a row.
    fn check_quotes(&self) -> Result<(), String> {
        let (row, delimiter) = (&self.open, char::from(self.delimiter));
        let ends_cell = |after: &str| {
            let next = after.chars().find(|&c| c == delimiter || !c.is_whitespace());
            next.is_none_or(|c| c == delimiter)
        };
        let is_well_quoted = row.split('"').step_by(2).skip(1).all(ends_cell);
        // Text has commas of its own, mostly before a space or at the end of a line, so two lines
        // may look like rows by chance. It seldom has tabs.
        let starts_cell = |rest: &&str| delimiter == '\t' || rest.starts_with(|c| c != ' ');
        let width = |line: &str| line.split(delimiter).skip(1).filter(starts_cell).count() + 1;
        let mut lines = row.lines().filter(|line| !line.is_empty());
        let are_rows = self.width() > 1
            && (delimiter == '\t' || lines.clone().count() > 2)
            && lines.all(|line| width(line) == self.width());
        if is_well_quoted && !are_rows {
            return Ok(());
        }
        Err(format!(
            "a quotation mark makes one row of the {} lines from here on; if it is part of a cell, \
             double it and put that cell in quotes",
            row.lines().count()
        ))
    }
}
