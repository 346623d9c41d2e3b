//! CSV: each cell is the attribute `column=value`, and perhaps a number too.

use super::header::{Role, header};
use super::layout::add_words;
use super::{Layout, MAX_ROW_BYTES, Parsed, check_room};
use crate::format::csv::{Dialect, Record};
use crate::learn::online::{Head, Rows, Test, read_number};

#[derive(Clone, Debug)]
pub(super) struct Parser {
    pub dialect: Dialect,
    pub record: Record,
    /// Empty until the header is read.
    columns: Vec<(String, Role)>,
    needs_labels: bool,
    /// What rules ask, for which the table must have the columns.
    pub required: Vec<Test>,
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
            let top = match layout.no_header {
                true => (1..=self.record.width()).map(|number| format!("col{number}")).collect(),
                false => self.dialect.top_row(&self.record),
            };
            self.columns = header(top, layout, self.needs_labels, &self.required)?;
            if !layout.no_header {
                return Ok(None);
            }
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
                    let start = rows.add_joined([name, "=", value]).start;
                    if let Some(number) = number(value, self.dialect.delimiter) {
                        rows.add_number(start..start + name.len(), number);
                    }
                }
                _ => {}
            }
        }
        check_room(rows)?;
        Ok(Some(Head::labelled(label)))
    }
}

/// The number in a cell. Where commas do not part the cells, one may be the decimal mark.
#[inline]
fn number(cell: &str, delimiter: u8) -> Option<f64> {
    let has_comma = || delimiter != b',' && cell.contains(',');
    read_number(cell).or_else(|| has_comma().then(|| read_number(&cell.replacen(',', ".", 1)))?)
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
