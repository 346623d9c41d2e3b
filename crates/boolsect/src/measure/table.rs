//! A table of candidates and tests, as a board for the game of identification.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::game::{Board, Parts};
use super::sets::{Family, Set};

/// Past this many outcomes, counting candidates one by one beats a bit set for each outcome.
const MOST_BIT_SETS: usize = 32;

/// The most that a test may cost.
pub const MAX_COST: f64 = 1e9;

/// What each test gives on each row.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    candidates: Vec<String>,
    tests: Vec<Test>,
    /// For each row, the first that stands for the same candidate.
    first_rows: Vec<usize>,
    weights: Option<Vec<f64>>,
}

/// A column of a [`Table`].
#[derive(Clone, Debug, PartialEq)]
pub struct Test {
    /// What the test is called.
    pub name: String,
    /// What it can give.
    pub outcomes: Vec<String>,
    /// For each row, the number of its outcome. The numbers past those go on through `either`.
    pub results: Vec<u32>,
    /// Sets of outcomes, each in order, of which a row may give any. An unknown result has them all.
    pub either: Vec<Vec<u32>>,
    /// Whether the outcomes are rising numbers, and the test compares with one threshold at a time.
    /// Its results are then known or unknown, but not one of a few.
    pub ordered: bool,
    /// What it costs each time it is asked: from 0 to [`MAX_COST`], to six decimal places.
    pub cost: f64,
}

impl Default for Test {
    fn default() -> Test {
        let (name, outcomes, results, either) = Default::default();
        Test { name, outcomes, results, either, ordered: false, cost: 1.0 }
    }
}

impl Test {
    /// The outcomes that one of its results allows.
    #[inline]
    pub fn possible<'a>(&'a self, result: &'a u32) -> &'a [u32] {
        match (*result as usize).checked_sub(self.outcomes.len()) {
            Some(set) => &self.either[set],
            None => std::slice::from_ref(result),
        }
    }

    /// Whether a result allows several outcomes.
    #[inline]
    pub fn is_open(&self, result: u32) -> bool {
        result as usize >= self.outcomes.len()
    }

    fn fits(&self, rows: usize) -> bool {
        let count = self.outcomes.len();
        let is_set = |set: &Vec<u32>| {
            let is_whole = !self.ordered || set.len() == count;
            let is_rising = set.is_sorted_by(|a, b| a < b);
            is_whole && is_rising && set.last().is_some_and(|&last| (last as usize) < count)
        };
        let number = |outcome: &String| outcome.parse::<f64>().ok().filter(|x| x.is_finite());
        let rises = || {
            let numbers: Option<Vec<f64>> = self.outcomes.iter().map(number).collect();
            count > 1 && numbers.is_some_and(|numbers| numbers.is_sorted_by(|a, b| a < b))
        };
        let last = self.results.iter().copied().max();
        self.results.len() == rows
            && last.is_none_or(|last| (last as usize) < count + self.either.len())
            && self.either.iter().all(is_set)
            && (!self.ordered || rises())
    }
}

/// Why candidates and tests make no table.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TableError {
    /// There is nothing to identify.
    #[error("the table has no candidates")]
    Empty,
    /// The test of this name has too few or too many results, or breaks a rule of [`Test`].
    #[error("test {0:?} must give one of its outcomes for each candidate")]
    Misshapen(String),
    /// The test of this name has a cost out of range.
    #[error("the cost of {0:?} must be 0, or from 0.000001 to {MAX_COST}")]
    Cost(String),
    /// The weights are no distribution on the rows.
    #[error("each row needs a weight of 0 or more, and not all may be 0")]
    Weights,
}

impl Table {
    /// The table with a row for each of the candidates with these names.
    pub fn new(candidates: Vec<String>, tests: Vec<Test>) -> Result<Table, TableError> {
        let has_bad_cost =
            |test: &&Test| test.cost != 0.0 && !(1e-6..=MAX_COST).contains(&test.cost);
        if candidates.is_empty() {
            Err(TableError::Empty)
        } else if let Some(test) = tests.iter().find(|test| !test.fits(candidates.len())) {
            Err(TableError::Misshapen(test.name.clone()))
        } else if let Some(test) = tests.iter().find(has_bad_cost) {
            Err(TableError::Cost(test.name.clone()))
        } else {
            Ok(Table {
                first_rows: (0..candidates.len()).collect(),
                candidates,
                tests,
                weights: None,
            })
        }
    }

    /// The table in which rows with the same name stand for one candidate.
    pub fn by_name(self) -> Table {
        let mut firsts = FxHashMap::default();
        let rows = self.candidates.iter().enumerate();
        let first_rows = rows.map(|(row, name)| *firsts.entry(name).or_insert(row)).collect();
        Table { first_rows, ..self }
    }

    /// The table whose rows come up in proportion to `weights`.
    pub fn weighted(self, weights: Vec<f64>) -> Result<Table, TableError> {
        let fit = weights.len() == self.candidates.len() && weights.iter().all(|&w| w >= 0.0);
        // The sign of -0 would upset the order of their bits.
        let weights = weights.into_iter().map(f64::abs).collect_vec();
        match fit && weights.iter().sum::<f64>().is_normal() {
            true => Ok(Table { weights: Some(weights), ..self }),
            false => Err(TableError::Weights),
        }
    }

    /// For each row, the name of its candidate.
    pub fn candidates(&self) -> &[String] {
        &self.candidates
    }

    /// The names of the candidates of `rows`, each once.
    pub fn names(&self, rows: &[usize]) -> Vec<&str> {
        let firsts = rows.iter().map(|&row| self.first_rows[row]).sorted_unstable().dedup();
        firsts.map(|row| self.candidates[row].as_str()).collect()
    }

    /// The tests.
    pub fn tests(&self) -> &[Test] {
        &self.tests
    }

    /// The weight of each row, if they have weights.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// A number that just the rows of one candidate share.
    pub(super) fn candidate_of(&self, row: usize) -> usize {
        self.first_rows[row]
    }

    /// Whether it has a row for each candidate, no weights, and only known results of tests that
    /// are unordered and cost 1.
    pub(super) fn is_plain(&self) -> bool {
        let is_plain = |test: &Test| test.either.is_empty() && !test.ordered && test.cost == 1.0;
        self.first_rows.iter().copied().eq(0..self.candidates.len())
            && self.weights.is_none()
            && self.tests.iter().all(is_plain)
    }

    /// The rows, grouped with those that have the same cells, in the table's order.
    pub(super) fn groups(&self) -> Vec<Vec<usize>> {
        let mut settled = vec![];
        let mut open = vec![(0..self.candidates.len()).collect_vec()];
        for test in &self.tests {
            for mut group in std::mem::take(&mut open) {
                group.sort_by_key(|&row| test.results[row]);
                for part in group.chunk_by(|&a, &b| test.results[a] == test.results[b]) {
                    if part.len() > 1 { &mut open } else { &mut settled }.push(part.to_vec());
                }
            }
        }
        settled.into_iter().chain(open).sorted().collect()
    }
}

/// The tests of a table, on one row of each group.
pub(super) struct TableBoard<'a> {
    tests: &'a [Test],
    rows: Vec<usize>,
    /// The rows with each outcome of each test but the first, whose rows are the rest.
    outcomes: Family,
    /// For each test, its members of `outcomes`; `None` if it has too many.
    members: Vec<Option<Range<usize>>>,
    all_binary: bool,
    sizes: Vec<u32>,
}

impl<'a> TableBoard<'a> {
    pub fn new(table: &'a Table, rows: Vec<usize>) -> Self {
        let mut count = 0;
        let members = table.tests.iter().map(|test| {
            let sets = test.outcomes.len().max(2) - 1;
            (sets < MOST_BIT_SETS).then(|| {
                count += sets;
                count - sets..count
            })
        });
        let members = members.collect_vec();
        let mut outcomes = Family::new(count, rows.len());
        for (test, members) in table.tests.iter().zip(&members) {
            let Some(members) = members else { continue };
            for (i, &row) in rows.iter().enumerate() {
                let outcome = test.results[row] as usize;
                outcomes.insert_if(outcome > 0, members.start + outcome.saturating_sub(1), i);
            }
        }
        let all_binary = table.tests.iter().all(|test| test.outcomes.len() <= 2);
        TableBoard { tests: &table.tests, rows, outcomes, members, all_binary, sizes: vec![] }
    }

    /// The outcome of `test` on each of `alive`, sorted by outcome.
    fn results(&self, alive: &Set, test: usize) -> Vec<(u32, usize)> {
        let results = &self.tests[test].results;
        alive.iter().map(|i| (results[self.rows[i]], i)).sorted_unstable().collect()
    }
}

impl Board for TableBoard<'_> {
    const SHARES_ANSWERS: bool = false;

    #[inline]
    fn kills(&mut self, alive: &Set, count: u32, kills: &mut Vec<u32>) -> usize {
        if self.all_binary {
            let work = self.outcomes.sizes(alive, kills);
            kills.iter_mut().for_each(|size| *size = (*size).min(count - *size));
            return work;
        }
        let mut work = self.outcomes.sizes(alive, &mut self.sizes) + self.outcomes.len();
        kills.clear();
        for (test, members) in self.members.iter().enumerate() {
            let largest = if let Some(members) = members {
                let sizes = &self.sizes[members.clone()];
                sizes.iter().copied().fold(count - sizes.iter().sum::<u32>(), u32::max)
            } else {
                work += 20 * count as usize;
                let results = self.results(alive, test);
                results.chunk_by(|a, b| a.0 == b.0).map(<[_]>::len).max().unwrap_or(0) as u32
            };
            kills.push(count - largest);
        }
        work
    }

    #[inline]
    fn parts(&self, alive: &Set, test: usize) -> Parts {
        let Some(members) = self.members[test].clone() else {
            let results = self.results(alive, test);
            let part =
                |same: &[(u32, usize)]| (same[0].0 as usize, same.iter().map(|r| r.1).collect());
            return results.chunk_by(|a, b| a.0 == b.0).map(part).collect();
        };
        let mut parts: Parts = smallvec![(0, self.outcomes.miss(members.start, alive))];
        for (member, outcome) in members.zip(1..) {
            parts.push((outcome, self.outcomes.meet(member, alive)));
            if outcome > 1 {
                parts[0].1 = self.outcomes.miss(member, &parts[0].1);
            }
        }
        parts.retain(|(_, part)| !part.is_empty());
        parts
    }

    fn arities(&self) -> Option<Vec<usize>> {
        Some(self.tests.iter().map(|test| test.outcomes.len()).collect())
    }
}
