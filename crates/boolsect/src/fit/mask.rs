//! Sets of examples.

use smallvec::SmallVec;

/// A set of rows of a [`Table`](super::Table), one bit each. Masks that are combined must come
/// from the same table at the same size.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Mask(pub(super) SmallVec<[u64; 8]>);

impl Clone for Mask {
    #[inline]
    fn clone(&self) -> Mask {
        Mask(SmallVec::from_slice(&self.0))
    }
}

impl Mask {
    /// The set of these `rows`, among `len`.
    pub(crate) fn of(len: usize, rows: impl IntoIterator<Item = usize>) -> Mask {
        let mut mask = Mask(SmallVec::from_elem(0, len.div_ceil(64)));
        rows.into_iter().for_each(|row| mask.insert(row));
        mask
    }

    /// Adds `row`.
    #[inline]
    pub fn insert(&mut self, row: usize) {
        self.0[row / 64] |= 1 << (row % 64);
    }

    /// Takes `row` out.
    #[inline]
    pub fn remove(&mut self, row: usize) {
        self.0[row / 64] &= !(1 << (row % 64));
    }

    /// Whether `row` is in the set.
    #[inline]
    pub fn contains(&self, row: usize) -> bool {
        self.0.get(row / 64).is_some_and(|word| word >> (row % 64) & 1 == 1)
    }

    /// The number of rows.
    #[inline]
    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Whether there are no rows.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|&word| word == 0)
    }

    /// The rows, in order.
    pub fn rows(&self) -> impl Iterator<Item = usize> + '_ {
        crate::logic::ones(&self.0)
    }

    /// The intersection.
    #[inline]
    pub fn and(&self, other: &Mask) -> Mask {
        self.combine(other, |a, b| a & b)
    }

    /// The union.
    #[inline]
    pub fn or(&self, other: &Mask) -> Mask {
        self.combine(other, |a, b| a | b)
    }

    /// The rows that are not in `other`.
    #[inline]
    pub fn minus(&self, other: &Mask) -> Mask {
        self.combine(other, |a, b| a & !b)
    }

    #[inline]
    fn combine(&self, other: &Mask, op: impl Fn(u64, u64) -> u64) -> Mask {
        debug_assert_eq!(self.0.len(), other.0.len());
        let mut result = self.clone();
        result.0.iter_mut().zip(other.0.as_slice()).for_each(|(a, &b)| *a = op(*a, b));
        result
    }
}
