//! `csv_core`, with buffers that grow.

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};

/// Takes the quotes and delimiters out of a row.
#[derive(Debug)]
pub(super) struct Unquoter {
    delimiter: u8,
    reader: Box<Reader>,
    bytes: Vec<u8>,
    ends: Vec<usize>,
    /// How much of `bytes` and of `ends` the open row has filled.
    filled: (usize, usize),
}

/// A clone starts between rows. `csv_core`'s own `clone` leaves out part of its tables.
impl Clone for Unquoter {
    fn clone(&self) -> Self {
        Unquoter::new(self.delimiter)
    }
}

impl Unquoter {
    pub fn new(delimiter: u8) -> Self {
        let reader = Box::new(ReaderBuilder::new().delimiter(delimiter).build());
        Unquoter { delimiter, reader, bytes: vec![0; 256], ends: vec![0; 16], filled: (0, 0) }
    }

    /// If `line` completes a row, its cells end to end, and where each ends.
    pub fn feed(&mut self, line: &str) -> Option<(&str, &[usize])> {
        let mut result = ReadRecordResult::InputEmpty;
        for mut input in [line.as_bytes(), b"\n"] {
            while !input.is_empty() {
                let (bytes, ends) = self.filled;
                let (read, written, ended);
                (result, read, written, ended) = self.reader.read_record(
                    input,
                    &mut self.bytes[bytes..],
                    &mut self.ends[ends..],
                );
                (input, self.filled) = (&input[read..], (bytes + written, ends + ended));
                match result {
                    ReadRecordResult::OutputFull => self.bytes.resize(2 * self.bytes.len(), 0),
                    ReadRecordResult::OutputEndsFull => self.ends.resize(2 * self.ends.len(), 0),
                    _ => {}
                }
            }
        }
        (result == ReadRecordResult::Record).then(|| {
            let (bytes, ends) = std::mem::take(&mut self.filled);
            let text = str::from_utf8(&self.bytes[..bytes]);
            (text.expect("only ASCII is taken out of UTF-8"), &self.ends[..ends])
        })
    }
}
