//! Streams of labelled rows: Vowpal Wabbit text, libsvm, JSON Lines and CSV.

mod csv;
mod fields;
mod gzip;
mod header;
mod jsonl;
mod layout;
mod libsvm;
mod lines;
mod parser;
mod reader;
mod vw;

pub use layout::{Layout, StreamFormat};
pub use lines::MAX_ROW_BYTES;
pub use reader::{Batch, RowReader};

use crate::learn::online::{Head, Rows};

/// What a line turned out to be, or what is wrong with it. A line that is `None` completes no row.
type Parsed = Result<Option<Head>, String>;

/// Names repeat their namespace, key or column, so a row's can outgrow the row itself.
fn check_room(rows: &Rows) -> Result<(), String> {
    if rows.text_len() > 16 * MAX_ROW_BYTES {
        return Err(format!("the names in this row take over {} MiB", (16 * MAX_ROW_BYTES) >> 20));
    }
    Ok(())
}

/// A row's importance.
fn read_weight(word: &str) -> Result<f32, String> {
    let weight = word.parse().ok().filter(|weight| (0.0..=f32::MAX).contains(weight));
    weight.ok_or_else(|| format!("the weight {} is not a number of 0 or more", shown(word)))
}

/// Input as a message quotes it: short, and without control characters.
fn shown(text: &str) -> String {
    let start: String = text.chars().take(60).collect();
    format!("{start:?}{}", if start.len() < text.len() { "..." } else { "" })
}
