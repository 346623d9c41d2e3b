//! A table as the searches see it. A *case* is a row, with all others that have the same cells.

use std::ops::Range;

use indexmap::IndexSet;
use itertools::Itertools;
use smallvec::{SmallVec, smallvec};

use crate::measure::game::Parts;
use crate::measure::sets::{Family, Set};
use crate::measure::{Table, Test};

/// Costs are whole numbers of such parts of 1, so that sums are exact.
const PARTS: f64 = 1e6;

/// The most outcomes of a test for which each gets a bit set, and a bit of one word of a hull.
const MOST_BIT_SETS: usize = 64;

/// A test. If it is ordered, it asks whether the outcome is `cut` or an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Question {
    pub test: usize,
    pub cut: u32,
}

pub(super) struct Cases<'a> {
    pub tests: &'a [Test],
    /// The rows of each case. Cases with the same label stand together.
    pub rows: Vec<Vec<usize>>,
    /// For each case, the number of the set of candidates that its rows name.
    pub labels: Vec<u32>,
    /// For each label, the first case after those that have it.
    label_ends: Vec<usize>,
    /// For each test, its result on each case.
    pub cells: Vec<Vec<u32>>,
    /// The share of each case in the weight of all rows.
    pub weights: Vec<f64>,
    pub has_weights: bool,
    /// For each case, whether one of its cells allows several outcomes.
    pub is_open: Vec<bool>,
    pub has_open: bool,
    /// The cost of each test, in `unit`s.
    pub costs: Vec<u64>,
    pub cheapest: u64,
    unit: u64,
    /// The cases that allow each outcome of each unordered test of few outcomes.
    pub answers: Family,
    /// For each such test, its first member of `answers`. All its members lie in one word.
    pub first_answers: Vec<Option<usize>>,
}

impl<'a> Cases<'a> {
    pub fn new(table: &'a Table) -> Self {
        let (tests, mut names) = (table.tests(), IndexSet::new());
        let labelled = table.groups().into_iter().map(|rows| {
            let named = rows.iter().map(|&row| table.candidate_of(row)).sorted().dedup();
            (names.insert_full(named.collect_vec()).0 as u32, rows)
        });
        let (labels, rows): (Vec<u32>, Vec<Vec<usize>>) = labelled.sorted().unzip();
        let label_ends = (0..names.len() as u32).map(|l| labels.partition_point(|&x| x <= l));
        let column = |test: &Test| rows.iter().map(|rows| test.results[rows[0]]).collect_vec();
        let cells = tests.iter().map(column).collect_vec();
        let is_open = rows.iter().map(|rows| tests.iter().any(|t| t.is_open(t.results[rows[0]])));
        let is_open = is_open.collect_vec();

        let weight = |row: usize| table.weights().map_or(1.0, |weights| weights[row]);
        let total: f64 = (0..table.candidates().len()).map(weight).sum();
        let share = |rows: &Vec<usize>| rows.iter().map(|&row| weight(row)).sum::<f64>() / total;
        let costs = tests.iter().map(|test| (test.cost * PARTS).round() as u64).collect_vec();
        let unit = costs.iter().copied().fold(0, gcd).max(1);
        let costs = costs.iter().map(|cost| cost / unit).collect_vec();
        let (answers, first_answers) = answer_sets(tests, &cells, rows.len());
        Cases {
            tests,
            label_ends: label_ends.collect(),
            labels,
            cells,
            weights: rows.iter().map(share).collect(),
            has_weights: table.weights().is_some(),
            rows,
            has_open: is_open.contains(&true),
            is_open,
            cheapest: costs.iter().copied().min().unwrap_or(1),
            costs,
            unit,
            answers,
            first_answers,
        }
    }

    pub fn all(&self) -> Set {
        Set::full(self.rows.len())
    }

    pub fn label_count(&self) -> usize {
        self.label_ends.len()
    }

    /// A cost as the table states costs.
    pub fn unscaled(&self, cost: f64) -> f64 {
        cost * self.unit as f64 / PARTS
    }

    /// The outcomes that `test` may give on `case`.
    #[inline]
    pub fn possible(&self, test: usize, case: usize) -> &[u32] {
        self.tests[test].possible(&self.cells[test][case])
    }

    /// The outcomes of an ordered `test` on those of `alive` where it is known.
    pub fn known(&self, test: usize, alive: &Set) -> impl Iterator<Item = u32> {
        let cells = alive.iter().map(move |case| self.cells[test][case]);
        cells.filter(move |&cell| !self.tests[test].is_open(cell))
    }

    /// Each answer that some of `alive` may give, with those. An ordered test has answer 0 up to
    /// the cut, and 1 past it.
    #[inline]
    pub fn parts(&self, alive: &Set, Question { test, cut }: Question) -> Parts {
        let outcomes = self.tests[test].outcomes.len();
        let mut parts: Parts = if let Some(first) = self.first_answers[test] {
            (0..outcomes).map(|o| (o, self.answers.meet(first + o, alive))).collect()
        } else if self.tests[test].ordered {
            // An unknown result has a number past those of the outcomes.
            let cells = &self.cells[test];
            let low = alive.filtered(|case| cells[case] <= cut || cells[case] >= outcomes as u32);
            smallvec![(0, low), (1, alive.filtered(|case| cells[case] > cut))]
        } else {
            let results = |case| self.possible(test, case).iter().map(move |&o| (o as usize, case));
            let results = alive.iter().flat_map(results).sorted_unstable().collect_vec();
            let part = |same: &[(usize, usize)]| (same[0].0, same.iter().map(|r| r.1).collect());
            results.chunk_by(|a, b| a.0 == b.0).map(part).collect()
        };
        parts.retain(|(_, part)| !part.is_empty());
        parts
    }

    /// Up to `most` of `alive`, from 2, that have to end in different leaves. There are fewer than
    /// two only if nothing is left to ask.
    #[inline]
    pub fn rivals(&self, alive: &Set, most: usize) -> SmallVec<[usize; 8]> {
        let mut rivals = SmallVec::new();
        let mut start = alive.first_from(0);
        while let Some(first) = start {
            rivals = smallvec![first];
            let mut next = alive.first_from(self.label_end(first));
            let has_other_labels = next.is_some();
            while let Some(case) = next.filter(|_| rivals.len() < most) {
                let is_rival = !self.has_open || rivals.iter().all(|&r| self.differ(r, case));
                rivals.extend(is_rival.then_some(case));
                next = alive.first_from(if is_rival { self.label_end(case) } else { case + 1 });
            }
            if rivals.len() > 1 || !has_other_labels {
                break;
            }
            start = alive.first_from(first + 1);
        }
        rivals
    }

    /// The cases that have `label`.
    pub fn with_label(&self, label: u32) -> Range<usize> {
        let end = |label: u32| self.label_ends[label as usize];
        label.checked_sub(1).map_or(0, end)..end(label)
    }

    fn label_end(&self, case: usize) -> usize {
        self.label_ends[self.labels[case] as usize]
    }

    /// Whether some test is sure to tell two cases apart.
    fn differ(&self, a: usize, b: usize) -> bool {
        !self.is_open[a] && !self.is_open[b]
            || (0..self.tests.len()).any(|test| self.differ_in(test, a, b))
    }

    /// Whether `test` is sure to.
    #[inline]
    pub fn differ_in(&self, test: usize, a: usize, b: usize) -> bool {
        match (self.possible(test, a), self.possible(test, b)) {
            ([a], [b]) => a != b,
            ([one], many) | (many, [one]) => many.binary_search(one).is_err(),
            (a, b) => !a.iter().any(|outcome| b.binary_search(outcome).is_ok()),
        }
    }
}

fn answer_sets(tests: &[Test], cells: &[Vec<u32>], cases: usize) -> (Family, Vec<Option<usize>>) {
    let mut count = 0usize;
    let firsts = tests.iter().map(|test| {
        let outcomes = test.outcomes.len();
        (!test.ordered && outcomes <= MOST_BIT_SETS).then(|| {
            let first = if count % 64 + outcomes > 64 { count.next_multiple_of(64) } else { count };
            count = first + outcomes;
            first
        })
    });
    let firsts = firsts.collect_vec();
    let mut answers = Family::new(count, cases);
    for ((test, cells), first) in tests.iter().zip(cells).zip(&firsts) {
        let Some(first) = first else { continue };
        for (case, cell) in cells.iter().enumerate() {
            test.possible(cell).iter().for_each(|&o| answers.insert(first + o as usize, case));
        }
    }
    (answers, firsts)
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
