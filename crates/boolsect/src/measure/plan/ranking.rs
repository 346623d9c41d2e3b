//! The order in which questions are tried: by the pairs of cases with different labels that they
//! are sure to part, for their cost. This is the greedy rule of equivalence class determination.

use std::cell::LazyCell;

use itertools::{Itertools, izip};

use super::cases::{Cases, Question};
use crate::measure::sets::Set;

/// The weight of some cases, and of the pairs among them that have different labels.
#[derive(Clone, Copy, Default)]
struct Tally {
    pairs: f64,
    weight: f64,
    /// The label of the last case, and the weight of the cases before the first that had it.
    label: u32,
    earlier: f64,
}

impl Tally {
    /// Cases must come in the order of their labels.
    #[inline]
    fn add(&mut self, label: u32, weight: f64) {
        if label != self.label {
            (self.label, self.earlier) = (label, self.weight);
        }
        self.pairs += weight * self.earlier;
        self.weight += weight;
    }
}

/// The pairs with different labels: in all, and within each member of [`Cases::answers`].
struct Pairs {
    all: f64,
    by_answer: Vec<f64>,
}

/// A case, with its label and weight.
type Weighed = (usize, u32, f64);

impl Cases<'_> {
    /// The best question of each test that can tell something of `alive`, best first, and the work
    /// done.
    pub fn ranked(&self, alive: &Set) -> (Vec<Question>, usize) {
        let mut work = 0;
        let counted = (!self.has_weights).then(|| self.counted(alive, &mut work));
        // A case that weighs nothing has to be identified too.
        let least = 1e-6 / self.rows.len() as f64;
        let weight = |case: usize| if self.has_weights { self.weights[case] + least } else { 1.0 };
        let cases =
            LazyCell::new(|| alive.iter().map(|c| (c, self.labels[c], weight(c))).collect_vec());
        let all = counted.as_ref().map(|counted| counted.all).unwrap_or_else(|| {
            let mut all = Tally::default();
            cases.iter().for_each(|&(_, label, weight)| all.add(label, weight));
            all.pairs
        });
        let (mut scored, mut tallies) = (Vec::with_capacity(self.tests.len()), vec![]);
        for (test, cells) in self.cells.iter().enumerate() {
            let (cut, pairs_left) =
                if let Some((counted, first)) = counted.as_ref().zip(self.first_answers[test]) {
                    let pairs = &counted.by_answer[first..][..self.tests[test].outcomes.len()];
                    match pairs.iter().copied().fold(0.0, f64::max) {
                        left if left < all => (0, left),
                        _ => continue,
                    }
                } else if cases.iter().map(|case| cells[case.0]).all_equal() {
                    continue;
                } else if self.tests[test].ordered {
                    work += 40 * cases.len();
                    self.best_cut(test, &cases)
                } else {
                    work += 6 * cases.len();
                    (0, self.pairs_left(test, &cases, &mut tallies))
                };
            let gain = (all - pairs_left) / (self.costs[test] as f64).max(1e-3);
            scored.push((gain, Question { test, cut }));
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        (scored.into_iter().map(|(_, question)| question).collect(), work + 20 * self.tests.len())
    }

    /// Where all cases weigh the same, bit sets count the pairs of all answers at once.
    fn counted(&self, alive: &Set, work: &mut usize) -> Pairs {
        let mut pairs = Pairs { all: 0.0, by_answer: vec![0.0; self.answers.len()] };
        let (mut earlier, mut earlier_by_answer) = (0.0, pairs.by_answer.clone());
        let (mut next, mut sizes) = (alive.first_from(0), vec![]);
        while let Some(case) = next {
            let range = self.with_label(self.labels[case]);
            next = alive.first_from(range.end);
            let same = alive.within(range);
            *work += self.answers.sizes(&same, &mut sizes);
            pairs.all += same.len() as f64 * earlier;
            earlier += same.len() as f64;
            for (pairs, earlier, &size) in
                izip!(&mut pairs.by_answer, &mut earlier_by_answer, &sizes)
            {
                *pairs += f64::from(size) * *earlier;
                *earlier += f64::from(size);
            }
        }
        pairs
    }

    /// The best question that is sure to rule out one of `alive`.
    pub fn greedy(&self, alive: &Set) -> Option<Question> {
        let count = alive.len();
        let shrinks = |&q: &Question| self.parts(alive, q).iter().all(|(_, p)| p.len() < count);
        self.ranked(alive).0.into_iter().find(shrinks)
    }

    /// The pairs that the worst outcome of `test` leaves.
    fn pairs_left(&self, test: usize, cases: &[Weighed], tallies: &mut Vec<Tally>) -> f64 {
        let (cells, test) = (&self.cells[test], &self.tests[test]);
        tallies.clear();
        tallies.resize(test.outcomes.len(), Tally::default());
        for &(case, label, weight) in cases {
            for &outcome in test.possible(&cells[case]) {
                tallies[outcome as usize].add(label, weight);
            }
        }
        tallies.iter().map(|tally| tally.pairs).fold(0.0, f64::max)
    }

    /// The cut whose worse side leaves the fewest pairs, and those pairs.
    fn best_cut(&self, test: usize, cases: &[Weighed]) -> (u32, f64) {
        // The labels are numbered afresh, as few of them may be left.
        let labels = cases.chunk_by(|a, b| a.1 == b.1).enumerate();
        let cells = labels.flat_map(|(label, same)| {
            same.iter().map(move |&(case, _, weight)| (self.cells[test][case], label, weight))
        });
        let mut cells = cells.collect_vec();
        let label_count = cells.last().map_or(0, |last| last.1 + 1);
        cells.sort_unstable_by_key(|cell| cell.0);
        let (known, open) =
            cells.split_at(cells.partition_point(|cell| !self.tests[test].is_open(cell.0)));
        // The pairs on one side, as it takes in each further cell. The unknown are on both sides.
        let sweep = |cells: &mut dyn Iterator<Item = (u32, usize, f64)>| {
            let (mut by_label, mut total, mut pairs) = (vec![0.0; label_count], 0.0, 0.0);
            let add = |(_, label, weight): (u32, usize, f64)| {
                pairs += weight * (total - by_label[label]);
                by_label[label] += weight;
                total += weight;
                pairs
            };
            open.iter().copied().chain(cells).map(add).collect_vec().split_off(open.len())
        };
        let (low, high) =
            (sweep(&mut known.iter().copied()), sweep(&mut known.iter().copied().rev()));
        let cuts = (1..known.len()).filter(|&i| known[i - 1].0 < known[i].0);
        let cuts = cuts.map(|i| (known[i - 1].0, f64::max(low[i - 1], high[known.len() - 1 - i])));
        cuts.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((0, f64::INFINITY))
    }
}
