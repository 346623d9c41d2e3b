//! What some answers leave: the cases, and how likely each is to have given those answers.

use std::ops::Range;

use super::cases::{Cases, Question};
use crate::measure::sets::{Key, Set};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct State {
    pub alive: Set,
    /// The outcomes that the answers allow, for each test that was asked and has an open cell in
    /// `alive`, in order. The other answers say nothing that `alive` does not.
    told: Vec<(usize, Range<u32>)>,
}

impl Key for State {
    fn heap_bytes(&self) -> usize {
        self.alive.heap_bytes() + size_of_val(&self.told[..])
    }
}

impl State {
    pub fn start(cases: &Cases) -> State {
        State { alive: cases.all(), told: vec![] }
    }

    /// The outcomes of `test` that are still possible.
    pub fn allowed(&self, cases: &Cases, test: usize) -> Range<u32> {
        let told = self.told.iter().find(|told| told.0 == test);
        told.map_or(0..cases.tests[test].outcomes.len() as u32, |told| told.1.clone())
    }

    /// Whether the result of `test` is open for one of the cases.
    pub fn is_open(&self, cases: &Cases, test: usize) -> bool {
        is_open(cases, test, &self.alive)
    }

    /// The chance of getting here. An open cell gives each of its outcomes with equal chance.
    pub fn chance(&self, cases: &Cases) -> f64 {
        let chance = |case: usize| {
            let shares = self.told.iter().map(|(test, allowed)| {
                let possible = cases.possible(*test, case);
                let before = |end: u32| possible.partition_point(|&outcome| outcome < end);
                (before(allowed.end) - before(allowed.start)) as f64 / possible.len() as f64
            });
            cases.weights[case] * shares.product::<f64>()
        };
        self.alive.iter().map(chance).sum()
    }

    /// The state after each answer to `question`.
    pub fn after(&self, cases: &Cases, question: Question) -> Vec<(usize, State)> {
        let Question { test, cut } = question;
        let before = self.allowed(cases, test);
        let state = |(answer, alive): (usize, Set)| {
            let allowed = match (cases.tests[test].ordered, answer as u32) {
                (true, 0) => before.start..cut + 1,
                (true, _) => cut + 1..before.end,
                (false, outcome) => outcome..outcome + 1,
            };
            let others = self.told.iter().filter(|told| told.0 != test).cloned();
            let told = others.chain([(test, allowed)]);
            let mut told: Vec<_> = told.filter(|told| is_open(cases, told.0, &alive)).collect();
            told.sort_unstable_by_key(|told| told.0);
            (answer, State { alive, told })
        };
        cases.parts(&self.alive, question).into_iter().map(state).collect()
    }
}

fn is_open(cases: &Cases, test: usize, alive: &Set) -> bool {
    let (cells, test) = (&cases.cells[test], &cases.tests[test]);
    !test.either.is_empty() && alive.iter().any(|case| test.is_open(cells[case]))
}
