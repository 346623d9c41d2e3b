//! The least expected cost, by branch and bound. A cost here is weighted by the chance of its
//! state, so that the costs of a question's answers add up.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;

use super::cases::{Cases, Question};
use super::state::State;
use super::{Bounds, EXHAUSTIVE, Search, effort_after};
use crate::measure::budget::deeper;
use crate::measure::sets::Memo;
use crate::measure::{Budget, Stopped};

/// What is known of one state.
#[derive(Clone, Copy)]
struct Known {
    lower: f64,
    /// The cost reached by starting with `question`.
    upper: f64,
    question: Option<Question>,
    /// The limit and effort of the last search.
    tried: (f64, u32),
}

impl Known {
    /// Whether nothing is left to find under `limit`, but for rounding.
    fn is_settled(&self, limit: f64) -> bool {
        self.lower * (1.0 + 1e-14) >= limit.min(self.upper)
    }
}

pub(super) struct Expected<'a> {
    cases: &'a Cases<'a>,
    /// The most answers to one question.
    arity: usize,
    memo: Memo<Known, State>,
}

impl<'a> Expected<'a> {
    pub fn new(cases: &'a Cases, memory: usize) -> Self {
        let arities = cases.tests.iter().filter(|t| !t.ordered).map(|t| t.outcomes.len());
        let memo = Memo::new(memory, |known: &Known| known.question.is_some());
        Expected { cases, arity: arities.fold(2, usize::max), memo }
    }

    /// What is known of `state` without a search. No strategy is shorter than Huffman's code for the
    /// labels, where those are sure to end in different leaves.
    fn known(&self, state: &State) -> Known {
        let cases = self.cases;
        let nothing = Known { lower: 0.0, upper: 0.0, question: None, tried: (0.0, 0) };
        if cases.rivals(&state.alive, 2).len() < 2 {
            return nothing;
        }
        self.memo.get(state).unwrap_or_else(|| {
            let certain = state.alive.iter().filter(|&case| !cases.is_open[case]);
            let by_label = certain.chunk_by(|&case| cases.labels[case]);
            let weights =
                by_label.into_iter().map(|(_, same)| same.map(|c| cases.weights[c]).sum());
            let tests = huffman(weights.collect(), self.arity).max(state.chance(cases));
            Known { lower: tests * cases.cheapest as f64, upper: f64::INFINITY, ..nothing }
        })
    }

    /// The questions that can tell something in `state`: the best of each test, and then the rest.
    fn questions<'s>(
        cases: &'s Cases,
        state: &'s State,
        ranked: &'s [Question],
    ) -> impl Iterator<Item = Question> + 's {
        let other_cuts = move |&Question { test, cut: best }: &Question| {
            let mut cuts = match state.is_open(cases, test) {
                true => state.allowed(cases, test).collect_vec(),
                false => cases.known(test, &state.alive).sorted_unstable().dedup().collect(),
            };
            cuts.pop();
            cuts.retain(|&cut| cut != best);
            cuts.sort_by_key(|cut| cut.abs_diff(best));
            cuts.into_iter().map(move |cut| Question { test, cut })
        };
        let is_unanswered = |question: &&Question| {
            let allowed = state.allowed(cases, question.test);
            (allowed.start..allowed.end - 1).contains(&question.cut)
        };
        let ordered = ranked.iter().filter(|question| cases.tests[question.test].ordered);
        ranked.iter().filter(is_unanswered).copied().chain(ordered.flat_map(other_cuts))
    }

    /// Looks for the cheapest strategy for `state`, if that costs less than `limit`.
    fn solve(
        &mut self,
        state: &State,
        mut known: Known,
        limit: f64,
        effort: u32,
        budget: &mut Budget,
    ) -> Result<Known, Stopped> {
        if known.is_settled(limit) || known.tried.0 >= limit && known.tried.1 >= effort {
            return Ok(known);
        }
        let (cases, chance) = (self.cases, state.chance(self.cases));
        let (ranked, work) = cases.ranked(&state.alive);
        budget.spend(work)?;
        let mut least = f64::INFINITY;
        for (question, rank) in Self::questions(cases, state, &ranked).zip(1..) {
            if rank > effort || known.is_settled(limit) {
                least = known.lower;
                break;
            }
            let price = chance * cases.costs[question.test] as f64;
            let states = state.after(cases, question);
            budget.spend(300 * states.len() + 20 * state.alive.len())?;
            let mut parts = states.iter().map(|(_, next)| (next, self.known(next))).collect_vec();
            // The dearest part is the likeliest to pass the limit.
            parts.sort_by(|a, b| b.1.lower.total_cmp(&a.1.lower));
            let mut room = limit.min(known.upper) - price;
            room -= parts.iter().map(|part| part.1.lower).sum::<f64>();
            for (next, part) in &mut parts {
                if room <= 0.0 {
                    break;
                }
                room += part.lower;
                let effort = effort_after(effort, rank);
                *part = deeper(|| self.solve(next, *part, room, effort, budget))?;
                room -= part.upper;
            }
            least = least.min(price + parts.iter().map(|part| part.1.lower).sum::<f64>());
            let cost = price + parts.iter().map(|part| part.1.upper).sum::<f64>();
            if cost < known.upper {
                (known.upper, known.question) = (cost, Some(question));
                self.memo.insert(state, known)?;
            }
        }
        (known.lower, known.tried) = (known.lower.max(least), (limit, effort));
        self.memo.insert(state, known)?;
        Ok(known)
    }
}

impl Search for Expected<'_> {
    fn floor(&self) -> f64 {
        self.known(&State::start(self.cases)).lower
    }

    fn attempt(
        &mut self,
        bounds: &mut Bounds,
        effort: u32,
        budget: &mut Budget,
    ) -> Result<(), Stopped> {
        let start = State::start(self.cases);
        let known = self.solve(&start, self.known(&start), bounds.upper, effort, budget)?;
        bounds.upper = bounds.upper.min(known.upper);
        bounds.lower = if effort == EXHAUSTIVE { bounds.upper } else { known.lower };
        Ok(())
    }

    fn choice(&self, state: &State) -> Option<Question> {
        self.memo.get(state)?.question
    }
}

/// The least weighted depth of a tree with these `weights` at its leaves, and `arity` branches a node.
fn huffman(weights: Vec<f64>, arity: usize) -> f64 {
    // Floats from 0 up have the order of their bits.
    let mut heap: BinaryHeap<_> = weights.iter().map(|weight| Reverse(weight.to_bits())).collect();
    // The first merge takes so few that every later one is full.
    let (mut total, mut merged) = (0.0, 2 + weights.len().saturating_sub(2) % (arity - 1));
    while heap.len() > 1 {
        let lightest = std::iter::from_fn(|| heap.pop()).take(merged);
        let weight: f64 = lightest.map(|Reverse(bits)| f64::from_bits(bits)).sum();
        heap.push(Reverse(weight.to_bits()));
        (total, merged) = (total + weight, arity);
    }
    total
}
