//! From whole lines of any of the formats to rows.

use super::fields::Splitter;
use super::lines::split_lines;
use super::{Layout, Parsed, csv, jsonl, libsvm, vw};
use crate::format::FormatError;
use crate::learn::online::Rows;

#[derive(Clone, Debug)]
pub(super) enum Syntax {
    Vw(Splitter),
    Libsvm(libsvm::Parser),
    Jsonl(jsonl::Parser),
    Csv(csv::Parser),
}

/// Where the parsing of a stream has got to.
#[derive(Clone, Debug)]
pub(super) struct Parser {
    pub syntax: Syntax,
    pub layout: Layout,
    pub skips_malformed: bool,
    /// The number of lines passed, and the line on which the last row started.
    pub lines: usize,
    pub row_line: usize,
}

impl Parser {
    /// Adds the rows of `block` to `rows`, up to the first fault that is not `skipped`.
    pub fn parse(
        &mut self,
        block: &[u8],
        rows: &mut Rows,
        skipped: &mut Vec<FormatError>,
    ) -> Result<(), FormatError> {
        // One check of the whole block is quicker than one for each line.
        let text = simdutf8::basic::from_utf8(block).ok();
        // JSON has escapes, and a table's names come from its header.
        let is_ascii = matches!(self.syntax, Syntax::Vw(_) | Syntax::Libsvm(_)) && block.is_ascii();
        for line in split_lines(block) {
            self.lines += 1;
            if matches!(&self.syntax, Syntax::Csv(csv) if self.lines <= csv.dialect.lines_above) {
                continue;
            }
            if !self.is_in_row() {
                self.row_line = self.lines;
            }
            let start = line.as_ptr().addr() - block.as_ptr().addr();
            let line = match text {
                Some(text) => Ok(&text[start..start + line.len()]),
                None => str::from_utf8(line)
                    .map_err(|_| "this is not UTF-8 text; save the file as UTF-8".to_owned()),
            };
            match line.and_then(|line| self.parse_line(line, rows)) {
                Ok(Some(head)) if is_ascii => rows.end_composed_row(head),
                Ok(Some(head)) => rows.end_row(head),
                Ok(None) => {}
                Err(cause) => {
                    rows.cancel_row();
                    let error = FormatError::new(self.row_line, cause);
                    if !(self.skips_malformed && self.is_between_rows()) {
                        return Err(error);
                    }
                    skipped.push(error);
                }
            }
        }
        Ok(())
    }

    fn parse_line(&mut self, line: &str, rows: &mut Rows) -> Parsed {
        // Files that are joined end to end keep their byte order marks.
        let line = line.strip_prefix('\u{feff}').unwrap_or(line);
        match &mut self.syntax {
            Syntax::Csv(parser) => parser.parse(line, &self.layout, rows),
            _ if line.trim_ascii_start().is_empty() => Ok(None),
            Syntax::Vw(splitter) => vw::parse(line, &self.layout, splitter, rows),
            Syntax::Libsvm(parser) => parser.parse(line, &self.layout, rows),
            Syntax::Jsonl(parser) => parser.parse(line, &self.layout, rows),
        }
    }

    /// For the end of the input.
    pub fn finish(&self) -> Result<(), FormatError> {
        let Syntax::Csv(parser) = &self.syntax else { return Ok(()) };
        parser.record.finish().map_err(|cause| FormatError::new(self.row_line, cause))
    }

    /// Whether the last line left a row unfinished.
    fn is_in_row(&self) -> bool {
        matches!(&self.syntax, Syntax::Csv(parser) if parser.is_in_quotes())
    }

    fn is_between_rows(&self) -> bool {
        !matches!(&self.syntax, Syntax::Csv(parser) if !parser.is_between_rows())
    }

    /// Whether `block` has no bearing on how the lines after it are parsed.
    pub fn may_pass_over(&self, block: &[u8]) -> bool {
        match &self.syntax {
            Syntax::Csv(parser) => {
                parser.is_between_rows() && memchr::memchr(b'"', block).is_none()
            }
            Syntax::Libsvm(parser) => parser.is_settled(),
            Syntax::Vw(_) | Syntax::Jsonl(_) => true,
        }
    }
}
