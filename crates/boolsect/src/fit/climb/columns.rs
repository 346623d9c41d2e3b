//! A labelled table, laid out for counting in thousands of rows.

use std::cell::Cell;

use itertools::Itertools;
use multiversion::multiversion;

use crate::fit::Mask;
use crate::fit::table::add_counts;
use crate::logic::{Dnf, Lit, Term};

/// Counting skips each word of rows that has none to count, so it is fastest where rows with the
/// same label lie together.
pub(super) struct Columns {
    /// For each variable, the rows in which it is true.
    masks: Vec<Mask>,
    /// The same, turned: `planes[p][var]` holds a variable's values in 64 rows.
    planes: Vec<Vec<u64>>,
    pub positive: Mask,
    /// The rows that have a label, and their number.
    pub all: Mask,
    pub len: usize,
    /// The work done so far, in steps of about a nanosecond.
    pub work: Cell<usize>,
}

impl Columns {
    pub fn new(masks: Vec<Mask>, positive: Mask, negative: &Mask) -> Self {
        let all = positive.or(negative);
        let plane = |p: usize| masks.iter().map(|mask| mask.0[p]).collect();
        let planes = (0..all.0.len()).map(plane).collect_vec();
        let work = Cell::new(masks.len() * planes.len());
        Columns { masks, planes, positive, len: all.count(), all, work }
    }

    fn spend(&self, work: usize) {
        self.work.update(|done| done + work);
    }

    /// The rows of `within` in which all of `lits` hold.
    pub fn select(&self, within: &Mask, lits: &[Lit]) -> Mask {
        self.spend(80 + (lits.len() + 3) * self.planes.len() / 3);
        let mut rows = within.clone();
        for lit in lits {
            let flip = if lit.value() { 0 } else { !0 };
            let column = self.masks[lit.var()].0.as_slice();
            rows.0
                .as_mut_slice()
                .iter_mut()
                .zip(column)
                .for_each(|(row, word)| *row &= word ^ flip);
        }
        rows
    }

    pub fn cover(&self, term: &Term) -> Mask {
        self.select(&self.all, term.lits())
    }

    /// The rows in which no term of `dnf` holds.
    pub fn outside(&self, dnf: &Dnf) -> Mask {
        let minus = |rest: Mask, term: &Term| rest.minus(&self.select(&rest, term.lits()));
        dnf.terms.iter().fold(self.all.clone(), minus)
    }

    /// How many of `rows` are positive, and how many are negative.
    pub fn tally(&self, rows: &Mask) -> [usize; 2] {
        tally(&rows.0, &self.positive.0)
    }

    /// The number of rows that `dnf` gets wrong.
    pub fn errors(&self, dnf: &Dnf) -> usize {
        let outside = self.outside(dnf);
        self.tally(&outside)[0] + self.tally(&self.all.minus(&outside))[1]
    }

    /// [`Columns::tally`] of those of `rows` in which each variable is true.
    pub fn tally_each(&self, rows: &Mask) -> [Vec<u32>; 2] {
        let vars = self.masks.len();
        [rows.and(&self.positive), rows.minus(&self.positive)].map(|rows| {
            let mut counts = vec![0; vars];
            for (&word, plane) in rows.0.iter().zip(&self.planes).filter(|(word, _)| **word != 0) {
                add_counts(&mut counts, plane, word);
                self.spend(4 + vars / 3);
            }
            self.spend(100 + 2 * vars);
            counts
        })
    }
}

#[multiversion(targets("x86_64+avx2+popcnt"))]
fn tally(rows: &[u64], positive: &[u64]) -> [usize; 2] {
    let (mut hits, mut all) = (0, 0);
    for (rows, positive) in rows.iter().zip(positive) {
        hits += (rows & positive).count_ones() as usize;
        all += rows.count_ones() as usize;
    }
    [hits, all - hits]
}
