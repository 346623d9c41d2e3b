//! Reads a stream of any of the formats, a batch of rows at a time.

use std::io::{self, Read};

use super::fields::Splitter;
use super::lines::{Block, Blocks, split_lines};
use super::parser::{Parser, Syntax};
use super::{Layout, StreamFormat, csv, jsonl, libsvm};
use crate::format::FormatError;
use crate::format::csv::Dialect;
use crate::format::text::line_ends;
use crate::learn::online::{Rows, Test};

/// The memory that the rows of a batch should take. Less would wake the other thread too often.
const BATCH_BYTES: u64 = 1 << 20;

/// What one [`RowReader::read`] found.
#[derive(Debug, Default)]
pub struct Batch {
    /// The rows that are well formed.
    pub rows: Rows,
    /// What was wrong with each row that was skipped.
    pub skipped: Vec<FormatError>,
    block: Block,
    /// The parser for the block, while that is still to be parsed.
    pending: Option<Parser>,
}

impl Batch {
    /// How many bytes of text it came from.
    pub fn bytes(&self) -> usize {
        self.block.lines().len()
    }

    /// Finishes what [`RowReader::fetch`] began. On an error, the batch holds the rows before it.
    pub(crate) fn parse(&mut self) -> Result<(), FormatError> {
        let Some(mut parser) = self.pending.take() else { return Ok(()) };
        parser.parse(self.block.lines(), &mut self.rows, &mut self.skipped)
    }
}

/// Reads labelled rows from text or gzip. It hands rows over as soon as their lines are whole, so
/// the input may be a pipe that never ends.
///
/// ```
/// use boolsect::format::{Batch, Layout, RowReader};
///
/// let text = "1 |user new |page cart:2 sale:0\n";
/// let mut reader = RowReader::new(text.as_bytes(), None, Layout::default(), true)?;
/// let mut batch = Batch::default();
/// reader.read(&mut batch)?;
/// let row = batch.rows.iter().next().unwrap();
/// assert_eq!(row.label, Some(true));
/// assert!(row.attributes.iter().eq(["user^new", "page^cart"]));
/// # Ok::<(), boolsect::format::FormatError>(())
/// ```
pub struct RowReader {
    blocks: Blocks,
    parser: Parser,
}

impl RowReader {
    /// Waits for the first line, which shows the `format` if that is not given. A CSV table that
    /// `needs_labels` is refused without a column for them.
    pub fn new(
        input: impl Read + Send + 'static,
        format: Option<StreamFormat>,
        layout: Layout,
        needs_labels: bool,
    ) -> Result<Self, FormatError> {
        let unreadable = |error| unreadable(1, &error);
        let mut blocks = Blocks::new(input).map_err(unreadable)?;
        let first = nth_line(&mut blocks, 0).map_err(unreadable)?;
        let of_line = |line: &str| match StreamFormat::of_line(line) {
            // Numbers between tabs or spaces.
            StreamFormat::Libsvm if layout.no_header && !line.contains(':') => StreamFormat::Csv,
            format => format,
        };
        let syntax = match format.or(first.as_deref().map(of_line)) {
            Some(StreamFormat::Vw) => Syntax::Vw(Splitter::default()),
            Some(StreamFormat::Libsvm) | None => Syntax::Libsvm(libsvm::Parser::new(needs_labels)),
            Some(StreamFormat::Jsonl) => Syntax::Jsonl(jsonl::Parser::default()),
            Some(StreamFormat::Csv) => {
                nth_line(&mut blocks, usize::from(!layout.no_header)).map_err(unreadable)?;
                let mut dialect = Dialect::sniff(&String::from_utf8_lossy(blocks.lines()));
                if layout.no_header {
                    // What looks like a title is a row with few cells filled.
                    dialect.lines_above = usize::from(blocks.lines().starts_with(b"sep="));
                }
                Syntax::Csv(csv::Parser::new(dialect, needs_labels))
            }
        };
        let parser = Parser { syntax, layout, skips_malformed: false, lines: 0, row_line: 0 };
        Ok(RowReader { blocks, parser })
    }

    /// Whether a malformed row goes to [`Batch::skipped`], rather than ending the stream.
    pub fn skip_malformed(&mut self, skip: bool) {
        self.parser.skips_malformed = skip;
    }

    /// Whether a CSV row of empty cells is a row. It must be, for predictions to stay in step.
    pub fn keep_blank_rows(&mut self, keep: bool) {
        if let Syntax::Csv(parser) = &mut self.parser.syntax {
            parser.keeps_blank_rows = keep;
        }
    }

    /// Refuses a CSV table in which one of these `tests` could never hold.
    pub(crate) fn require(&mut self, tests: Vec<Test>) {
        if let Syntax::Csv(parser) = &mut self.parser.syntax {
            parser.required = tests;
        }
    }

    /// Refills `batch`, and returns false if the input had already ended. On an error, the batch
    /// holds the rows that came before it.
    pub fn read(&mut self, batch: &mut Batch) -> Result<bool, FormatError> {
        let more = self.fetch(batch)?;
        batch.parse().map(|()| more)
    }

    /// The part of [`RowReader::read`] that must be done in order. [`Batch::parse`] does the rest,
    /// and may run while the next batch is fetched.
    pub(crate) fn fetch(&mut self, batch: &mut Batch) -> Result<bool, FormatError> {
        // Names repeat their column or namespace, so rows may take many times their text.
        let bytes = BATCH_BYTES * batch.bytes() as u64 / batch.rows.bytes().max(1) as u64;
        let bytes = bytes.clamp(BATCH_BYTES / 64, BATCH_BYTES / 2) as usize;
        batch.rows.clear();
        batch.skipped.clear();
        let parser = &mut self.parser;
        self.blocks
            .take(&mut batch.block, bytes)
            .map_err(|error| unreadable(parser.lines + 1, &error))?;
        let block = batch.block.lines();
        if block.is_empty() {
            parser.finish()?;
        }
        if parser.may_pass_over(block) {
            batch.pending = Some(parser.clone());
            parser.lines += line_ends(block);
        } else {
            parser.parse(block, &mut batch.rows, &mut batch.skipped)?;
        }
        Ok(!block.is_empty())
    }
}

fn unreadable(line: usize, error: &io::Error) -> FormatError {
    FormatError::new(line, format!("cannot read on: {error}"))
}

/// Waits for the line number `n`, from 0, among those that are neither blank nor comments.
fn nth_line(blocks: &mut Blocks, n: usize) -> io::Result<Option<String>> {
    loop {
        let lines = split_lines(blocks.lines()).map(<[u8]>::trim_ascii);
        let line = lines.filter(|line| !line.is_empty() && !line.starts_with(b"#")).nth(n);
        let line = line.map(|line| String::from_utf8_lossy(line).into_owned());
        if line.is_some() || blocks.lines().len() > 1 << 20 || !blocks.extend()? {
            return Ok(line);
        }
    }
}
