//! Cuts text at its blanks, 64 bytes at a time.

use std::ops::Range;

use wide::u8x16;

pub(super) const BLANKS: [u8; 2] = *b" \t";

/// Where each word of a text lies.
#[derive(Clone)]
pub(super) struct Words<'a> {
    text: &'a [u8],
    /// Where the block in hand ends.
    end: usize,
    /// A bit for each byte of it at which a word starts or ends, less those that were handed out.
    edges: u64,
    /// Whether its last byte is in a word.
    carry: u64,
}

impl<'a> Words<'a> {
    #[inline]
    pub fn new(text: &'a str) -> Self {
        Words { text: text.as_bytes(), end: usize::from(text.is_empty()), edges: 0, carry: 0 }
    }

    /// The number of words, and of the bytes in them.
    pub fn measure(mut self) -> (usize, usize) {
        let (mut edges, mut bytes) = (0, 0);
        while let Some(letters) = self.advance() {
            edges += self.edges.count_ones() as usize;
            bytes += letters.count_ones() as usize;
        }
        (edges / 2, bytes)
    }

    /// Takes the next block in hand, and returns a bit for each of its bytes that is in a word.
    #[inline(always)]
    fn advance(&mut self) -> Option<u64> {
        let rest = self.text.get(self.end..)?;
        let letters = match rest.first_chunk() {
            Some(block) => !mask(block, BLANKS),
            None => !last_mask(self.text, BLANKS) & !(!0 << rest.len()),
        };
        self.edges = letters ^ (letters << 1 | self.carry);
        (self.carry, self.end) = (letters >> 63, self.end + 64);
        Some(letters)
    }

    #[inline(always)]
    fn edge(&mut self) -> Option<usize> {
        while self.edges == 0 {
            self.advance()?;
        }
        let edge = self.end - 64 + self.edges.trailing_zeros() as usize;
        self.edges &= self.edges - 1;
        Some(edge)
    }
}

impl Iterator for Words<'_> {
    type Item = Range<usize>;

    #[inline(always)]
    fn next(&mut self) -> Option<Range<usize>> {
        Some(self.edge()?..self.edge()?)
    }
}

/// A bit for each byte of `block` that is one of `sought`.
#[inline(always)]
pub(crate) fn mask<const N: usize>(block: &[u8; 64], sought: [u8; N]) -> u64 {
    let mut mask = 0;
    for (i, &sixteen) in block.as_chunks().0.iter().enumerate() {
        let mut found = u8x16::splat(0);
        for byte in sought {
            found |= u8x16::from_array(sixteen).simd_eq(u8x16::splat(byte));
        }
        mask |= u64::from(found.to_bitmask()) << (16 * i);
    }
    mask
}

/// [`mask`] of the bytes that follow the last whole block of `text`.
#[inline(always)]
pub(crate) fn last_mask<const N: usize>(text: &[u8], sought: [u8; N]) -> u64 {
    let count = text.len() % 64;
    let mut padded = [0; 64];
    let last = text.last_chunk().unwrap_or_else(|| {
        padded[64 - count..].copy_from_slice(text);
        &padded
    });
    mask(last, sought) >> 1 >> (63 - count)
}
