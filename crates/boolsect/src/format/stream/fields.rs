//! Cuts a line into `name:value` fields, 64 bytes at a time.

use std::ops::Range;

use multiversion::multiversion;

use crate::learn::online::words::{last_mask, mask};

const MARKS: [u8; 4] = *b" \t:|";

/// What stands between two blanks or bars. It may be empty.
pub(super) struct Field {
    /// The part before the first colon.
    pub name: Range<usize>,
    /// Where the field ends.
    pub end: usize,
    /// Whether a `|` follows directly.
    pub before_bar: bool,
}

impl Field {
    /// The part after the first colon, if there is one.
    #[inline]
    pub fn value<'a>(&self, line: &'a str) -> Option<&'a str> {
        (self.name.end < self.end).then(|| &line[self.name.end + 1..self.end])
    }
}

/// Holds one bit for each byte of a line, set where a name or value may end.
#[derive(Clone, Debug, Default)]
pub(super) struct Splitter {
    marks: Vec<u64>,
}

impl Splitter {
    /// Calls `visit` on each field of `line`, until it fails.
    #[inline]
    pub fn split(
        &mut self,
        line: &str,
        mut visit: impl FnMut(Field) -> Result<(), String>,
    ) -> Result<(), String> {
        let line = line.as_bytes();
        mark(line, &mut self.marks);
        let (mut start, mut colon) = (0, usize::MAX);
        for (block, &(mut marks)) in self.marks.iter().enumerate() {
            while marks != 0 {
                let end = 64 * block + marks.trailing_zeros() as usize;
                marks &= marks - 1;
                let byte = line.get(end).copied();
                if byte == Some(b':') {
                    colon = colon.min(end);
                    continue;
                }
                visit(Field { name: start..colon.min(end), end, before_bar: byte == Some(b'|') })?;
                (start, colon) = (end + 1, usize::MAX);
            }
        }
        Ok(())
    }
}

/// Marks the blanks, colons and bars of `line`, and its end.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn mark(line: &[u8], marks: &mut Vec<u64>) {
    marks.clear();
    for block in line.as_chunks().0 {
        marks.push(mask(block, MARKS));
    }
    marks.push(last_mask(line, MARKS) | 1 << (line.len() % 64));
}
