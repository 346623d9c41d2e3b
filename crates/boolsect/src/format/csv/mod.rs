//! CSV as people and programs save it, for both `stream` and `plan`: where the table starts, how
//! lines become rows, and which cells stand for no value.

mod dialect;
mod record;
mod unquoter;

pub(super) use dialect::Dialect;
pub(super) use record::Record;

/// Whether a cell is how a person, R, pandas, a database or a spreadsheet writes "not known".
#[inline]
pub(super) fn is_unknown(cell: &str) -> bool {
    const WORDS: [&str; 12] =
        ["?", "??", "???", "na", "n/a", "#n/a", "<na>", "nan", "null", "\\n", "unknown", "tbd"];
    let is_spreadsheet_error = cell.starts_with('#') && cell.ends_with(['!', '?']);
    is_spreadsheet_error || WORDS.iter().any(|word| cell.eq_ignore_ascii_case(word))
}
