//! From bytes that may be compressed and may never end, to whole lines.

use std::io::{self, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::gzip::Members;

/// The longest row.
pub const MAX_ROW_BYTES: usize = 16 << 20;

/// How much is read while the format is being told.
const FIRST_BYTES: usize = 128 << 10;

/// Some of the input: `buffer[..whole]` is whole lines, and `buffer[whole..end]` the start of
/// one more.
#[derive(Debug, Default)]
pub(super) struct Block {
    buffer: Vec<u8>,
    whole: usize,
    end: usize,
}

impl Block {
    pub fn lines(&self) -> &[u8] {
        &self.buffer[..self.whole]
    }

    /// Room for so many bytes after its end.
    fn room(&mut self, bytes: usize) -> &mut [u8] {
        if self.buffer.len() < self.end + bytes {
            self.buffer.resize(self.end + bytes, 0);
        }
        &mut self.buffer[self.end..][..bytes]
    }

    /// Moves what it has from `at` on to the start of `other`, in place of what that had.
    fn move_rest(&mut self, at: usize, other: &mut Block) {
        let rest = &self.buffer[at..self.end];
        other.end = 0;
        other.room(rest.len()).copy_from_slice(rest);
        (other.whole, other.end) = (self.whole - at, rest.len());
        (self.whole, self.end) = (at, at);
    }
}

/// Hands out blocks of whole lines as soon as they arrive. Lines end in LF, CRLF or CR.
pub(super) struct Blocks {
    input: Box<dyn Read + Send>,
    /// What has arrived and is not handed out.
    held: Block,
    /// Whether an LF that comes next belongs to the last line handed out.
    after_cr: bool,
    ended: bool,
}

impl Blocks {
    /// Undoes gzip, and any encoding that a byte order mark names.
    pub fn new(mut input: impl Read + Send + 'static) -> io::Result<Self> {
        let mut magic = Vec::new();
        input.by_ref().take(2).read_to_end(&mut magic)?;
        let is_gzip = magic == [0x1f, 0x8b];
        let input = io::Cursor::new(magic).chain(input);
        let bytes: Box<dyn Read + Send> = if is_gzip {
            Box::new(Members::new(BufReader::with_capacity(FIRST_BYTES, input)))
        } else {
            Box::new(input)
        };
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        Ok(Blocks { input: Box::new(text), held: Block::default(), after_cr: false, ended: false })
    }

    /// The whole lines that have arrived and are not handed out.
    pub fn lines(&self) -> &[u8] {
        self.held.lines()
    }

    /// Waits for lines, reading so many `bytes` at a time, and puts them in `block`. There are none
    /// at the end of the input.
    pub fn take(&mut self, block: &mut Block, bytes: usize) -> io::Result<()> {
        // Reading goes to the caller's own buffer, which is still in its processor's cache.
        self.held.move_rest(0, block);
        std::mem::swap(&mut self.held, block);
        if self.lines().is_empty() {
            self.extend_by(bytes)?;
        }
        std::mem::swap(&mut self.held, block);
        self.after_cr = block.buffer[..block.end].ends_with(b"\r");
        block.move_rest(block.whole, &mut self.held);
        Ok(())
    }

    /// Waits for at least one more line. Returns false at the end of the input.
    pub fn extend(&mut self) -> io::Result<bool> {
        self.extend_by(FIRST_BYTES)
    }

    fn extend_by(&mut self, bytes: usize) -> io::Result<bool> {
        let held = &mut self.held;
        let before = held.whole;
        while held.whole == before && !self.ended {
            if held.end - held.whole > MAX_ROW_BYTES {
                let limit = MAX_ROW_BYTES >> 20;
                return Err(io::Error::other(format!("this line is longer than {limit} MiB")));
            }
            let (end, fresh) = (held.end, held.room(bytes));
            let count = match self.input.read(fresh) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                result => result?,
            };
            let mut fresh = &mut fresh[..count];
            if std::mem::take(&mut self.after_cr) && fresh.starts_with(b"\n") {
                fresh.copy_within(1.., 0);
                fresh = &mut fresh[..count - 1];
            }
            self.ended = count == 0;
            let last = memchr::memrchr2(b'\n', b'\r', fresh);
            held.end = end + fresh.len();
            if let Some(last) = last {
                held.whole = end + last + 1;
            }
            if self.ended {
                held.whole = held.end;
            }
        }
        Ok(held.whole > before)
    }
}

/// The lines of a block, without their ends.
pub(super) fn split_lines(mut block: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        if block.is_empty() {
            return None;
        }
        let end = memchr::memchr2(b'\n', b'\r', block).unwrap_or(block.len());
        let (line, rest) = block.split_at(end);
        block = rest.strip_prefix(b"\r\n").or(rest.get(1..)).unwrap_or(rest);
        Some(line)
    })
}
