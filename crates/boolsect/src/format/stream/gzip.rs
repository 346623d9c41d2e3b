//! Gzip as `gzip -d` reads it: any number of members, and perhaps zeros that fill a last block.

use std::io::{self, BufRead, Read};

use flate2::bufread::GzDecoder;

/// flate2's own reader of several members takes the zeros for a damaged one.
pub(super) struct Members<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Members<R> {
    pub fn new(input: R) -> Self {
        Members(Some(GzDecoder::new(input)))
    }
}

impl<R: BufRead> Read for Members<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let has_more = skip_zeros(member.get_mut())?;
            self.0 = self.0.take().filter(|_| has_more).map(|old| GzDecoder::new(old.into_inner()));
        }
        Ok(0)
    }
}

/// Returns whether anything else follows.
fn skip_zeros(input: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let held = input.fill_buf()?;
        match held.iter().take_while(|&&byte| byte == 0).count() {
            0 => return Ok(!held.is_empty()),
            zeros => input.consume(zeros),
        }
    }
}
