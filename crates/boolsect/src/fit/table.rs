//! Assignments held both ways: a row of bits for each example, a column for each variable.

use smallvec::smallvec;

use super::Mask;
use crate::logic::{Assignment, Dnf, Lit, Term};

/// The words of a row that are handled at once: 1,024 variables, the two cache lines that
/// processors fetch together.
pub(super) const LANES: usize = 16;

/// A growing list of assignments to the same variables.
#[derive(Clone, Debug)]
pub struct Table {
    vars: usize,
    len: usize,
    /// `blocks[b][row]` holds 1,024 variables of a row. Rows lie together within a block, since a
    /// scan combines many rows and mostly leaves a block after the first few.
    pub(super) blocks: Vec<Vec<[u64; LANES]>>,
    /// `planes[p][var]` holds a variable's values in 64 rows.
    planes: Vec<Vec<u64>>,
}

impl Table {
    /// A table with no rows.
    pub fn new(vars: usize) -> Table {
        let blocks = vec![Vec::new(); vars.div_ceil(64 * LANES)];
        Table { vars, len: 0, blocks, planes: Vec::new() }
    }

    /// The number of variables.
    pub fn vars(&self) -> usize {
        self.vars
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Appends a row.
    pub fn push(&mut self, x: &Assignment) {
        assert_eq!(x.len(), self.vars);
        for (block, words) in self.blocks.iter_mut().zip(x.words().chunks(LANES)) {
            block.push(std::array::from_fn(|i| words.get(i).copied().unwrap_or(0)));
        }
        if self.len.is_multiple_of(64) {
            self.planes.push(vec![0; self.vars]);
        }
        let plane = &mut self.planes[self.len / 64];
        x.ones().for_each(|var| plane[var] |= 1 << (self.len % 64));
        self.len += 1;
    }

    /// The assignment in `row`.
    pub fn row(&self, row: usize) -> Assignment {
        Assignment::from_words(self.vars, self.blocks.iter().flat_map(|block| block[row]))
    }

    /// The set of no rows.
    #[inline]
    pub fn none(&self) -> Mask {
        Mask(smallvec![0; self.planes.len()])
    }

    /// The set of all rows.
    #[inline]
    pub fn all(&self) -> Mask {
        let mut all = Mask(smallvec![!0; self.planes.len()]);
        if let Some(last) = all.0.last_mut() {
            *last >>= 64 * self.planes.len() - self.len;
        }
        all
    }

    /// The set of these rows.
    pub fn mask(&self, rows: impl IntoIterator<Item = usize>) -> Mask {
        let mut mask = self.none();
        rows.into_iter().for_each(|row| mask.insert(row));
        mask
    }

    /// The rows of `within` in which all of `lits` hold.
    #[inline]
    pub fn select(&self, within: &Mask, lits: &[Lit]) -> Mask {
        let mut selected = within.clone();
        for (word, plane) in selected.0.iter_mut().zip(&self.planes) {
            *word = lits.iter().fold(*word, |word, &lit| word & column(plane, lit));
        }
        selected
    }

    /// The size of [`Table::select`].
    #[inline]
    pub fn count(&self, within: &Mask, lits: &[Lit]) -> usize {
        let selected = |(&word, plane): (&u64, &Vec<u64>)| {
            lits.iter().fold(word, |word, &lit| word & column(plane, lit)).count_ones() as usize
        };
        within.0.iter().zip(&self.planes).map(selected).sum()
    }

    /// For each variable, the number of rows of `within` in which it is true.
    pub fn count_columns(&self, within: &Mask) -> Vec<u32> {
        let mut counts = vec![0; self.vars];
        for (&word, plane) in within.0.iter().zip(&self.planes).filter(|(word, _)| **word != 0) {
            add_counts(&mut counts, plane, word);
        }
        counts
    }

    /// The rows in which `term` holds.
    #[inline]
    pub fn cover(&self, term: &Term) -> Mask {
        self.select(&self.all(), term.lits())
    }

    /// The rows in which `dnf` holds.
    pub fn cover_dnf(&self, dnf: &Dnf) -> Mask {
        self.cover_any(dnf.terms.iter())
    }

    /// The rows in which one of `terms` holds.
    #[inline]
    pub(super) fn cover_any<'a>(&self, terms: impl Iterator<Item = &'a Term> + Clone) -> Mask {
        let mut rows = self.all();
        for (word, plane) in rows.0.iter_mut().zip(&self.planes) {
            let holds = |t: &Term| t.lits().iter().fold(!0, |word, &lit| word & column(plane, lit));
            *word &= terms.clone().fold(0, |any, term| any | holds(term));
        }
        rows
    }
}

#[inline]
fn column(plane: &[u64], lit: Lit) -> u64 {
    plane[lit.var()] ^ if lit.value() { 0 } else { !0 }
}

#[multiversion::multiversion(targets(
    "x86_64+avx512f+avx512vl+avx512vpopcntdq+popcnt",
    "x86_64+avx2+popcnt"
))]
pub(super) fn add_counts(counts: &mut [u32], plane: &[u64], within: u64) {
    counts.iter_mut().zip(plane).for_each(|(count, word)| *count += (word & within).count_ones());
}
