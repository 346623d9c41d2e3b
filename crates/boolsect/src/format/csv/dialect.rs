//! What the first rows show: the delimiter, and where the table starts under its titles.

use itertools::Itertools;

use super::Record;
use crate::format::text::lines;

/// Among delimiters that fit equally well the first wins, since commas also occur inside numbers.
const DELIMITERS: [u8; 4] = *b"\t;,|";

/// How many rows are looked at.
const ROWS_SNIFFED: usize = 100;

/// The layout of a CSV file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dialect {
    /// A comma, a semicolon, a tab, a bar, or a space that stands for any number of them.
    pub delimiter: u8,
    /// The number of lines above the table: a `sep=` line, titles and blank rows.
    pub lines_above: usize,
    /// Whether each row starts with a name that has no cell in the header, as R writes it.
    has_row_names: bool,
}

/// The outline of a row that is not blank.
struct Row {
    line: usize,
    width: usize,
    /// How many cells are not empty.
    filled: usize,
    starts_with_word: bool,
    ends_filled: bool,
    /// Whether those cells are words, all different, as in a header.
    is_titles: bool,
}

impl Dialect {
    /// The dialect of the file that begins with `text`, whose lines are whole.
    pub fn sniff(text: &str) -> Dialect {
        let (delimiter, rows) = match text.as_bytes() {
            &[b's', b'e', b'p', b'=', delimiter, b'\r' | b'\n', ..] => {
                (delimiter, rows(text, 1, delimiter))
            }
            _ => best_reading(text),
        };
        let table = &rows[titles(&rows)..];
        let has_row_names = matches!(table, [top, rest @ ..]
            if top.is_titles
                && top.filled + 1 == usual_width(table).1
                && top.filled == top.width
                && rest.iter().any(|row| row.ends_filled));
        Dialect {
            delimiter,
            lines_above: table.first().map_or(0, |top| top.line - 1),
            has_row_names,
        }
    }

    /// The table's top row, with a cell for every column.
    pub fn top_row(&self, record: &Record) -> Vec<String> {
        self.has_row_names.then_some("").into_iter().chain(record.cells()).map(Into::into).collect()
    }
}

/// The delimiter that splits the most rows alike, and those rows. Spaces are the last resort.
fn best_reading(text: &str) -> (u8, Vec<Row>) {
    let read = |delimiter| (delimiter, rows(text, 0, delimiter));
    let readings = DELIMITERS.into_iter().rev().map(read);
    let best = readings.max_by_key(|(_, rows)| usual_width(rows).0);
    let splits = |(_, rows): &(u8, Vec<Row>)| usual_width(rows).0 > 0;
    let splits_all = |(_, rows): &(u8, Vec<Row>)| {
        rows.iter().all(|row| row.width > 1) && 2 * usual_width(rows).0 >= rows.len()
    };
    best.filter(splits)
        .or_else(|| Some(read(b' ')).filter(splits_all))
        .unwrap_or_else(|| read(b','))
}

/// The first rows, past `skipped` lines and up to any fault.
fn rows(text: &str, skipped: usize, delimiter: u8) -> Vec<Row> {
    let (mut record, mut lines) = (Record::new(delimiter), (1..).zip(lines(text)).skip(skipped));
    let is_word = |cell: &str| cell.bytes().any(|b| b.is_ascii_alphabetic() || !b.is_ascii());
    let next = || {
        let line = record.advance(&mut lines).ok()??;
        let filled = || record.cells().filter(|cell| !cell.is_empty());
        Some(Row {
            line,
            width: record.width(),
            filled: filled().count(),
            starts_with_word: record.cells().take(1).all(is_word),
            ends_filled: record.cells().last() != Some(""),
            is_titles: filled().all(is_word) && filled().all_unique(),
        })
    };
    std::iter::from_fn(next).take(ROWS_SNIFFED).collect()
}

/// How many rows have the commonest number of cells above one, and that number.
fn usual_width(rows: &[Row]) -> (usize, usize) {
    let counts = rows.iter().map(|row| row.width).filter(|&width| width > 1).counts();
    let usual = counts.into_iter().map(|(width, count)| (count, width)).max();
    // A stray delimiter in a few cells of a single column does not make a table.
    let last_is_split = rows.last().is_some_and(|row| row.width > 1);
    usual.filter(|&(count, _)| last_is_split || 2 * count > rows.len()).unwrap_or((0, 1))
}

/// How many of the first rows stand above the table.
fn titles(rows: &[Row]) -> usize {
    let full = rows.iter().map(|row| row.filled).max().unwrap_or(0).min(usual_width(rows).1);
    // Details of an export, set off by a blank row.
    let is_short = |row: &&Row| row.filled <= 2 && row.filled < full && row.starts_with_word;
    let short = rows.iter().take_while(is_short).count();
    let follows_blank = |&i: &usize| rows[i].line > rows[i - 1].line + 1;
    let mut count = (1..rows.len().min(short + 1)).rfind(follows_blank).unwrap_or(0);
    // Titles in the first cell, and names for groups of columns right above the header.
    while let [row, next, ..] = &rows[count..] {
        let is_title = row.filled == 1 && (full > 2 || row.width < full);
        let is_detail = row.width <= 2 && row.width + 1 < full;
        let is_above_header = next.is_titles && next.filled + 1 >= full;
        let is_groups = row.is_titles && 2 * row.filled <= full && full > 2 && is_above_header;
        if !(row.starts_with_word && (is_title || is_detail) || is_groups) {
            break;
        }
        count += 1;
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_is_found_under_what_precedes_it() {
        for (above, lines_above) in [
            ("", 0),
            ("\u{feff}", 0),
            ("sep=;\r\n", 1),
            ("Report, May\n", 1),
            ("Report;;;\n;;;\n", 2),
            ("Exported;2024-05-01;;\rBy;me;;\r\r", 3),
            ("```csv\n", 1),
            ("Details;;Values;\n", 1),
        ] {
            let text = format!("{above}name;a;b;c\nx;1,5;0;\n\ny;2,5;1;1\n");
            let expected = Dialect { delimiter: b';', lines_above, has_row_names: false };
            assert_eq!(Dialect::sniff(&text), expected, "{above:?}");
        }
    }

    #[test]
    fn plain_tables_lose_no_row() {
        for text in [",a\nx,1\ny,0\n", "1,,\n\n0,1,1\n", "label\nx;y\nz\n", "a,b\nx,1,0\ny,0,1\n"] {
            let dialect = Dialect::sniff(text);
            assert_eq!((dialect.delimiter, dialect.lines_above), (b',', 0), "{text:?}");
        }
    }
}
