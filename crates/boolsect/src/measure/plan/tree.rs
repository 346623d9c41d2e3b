//! A strategy written out, with what it costs.

use itertools::Itertools;

use super::TooManySteps;
use super::cases::{Cases, Question};
use super::state::State;
use crate::measure::budget::deeper;
use crate::measure::{Step, Strategy};

/// The most steps, besides the two for each case that a table without open cells can need.
pub(super) const MAX_STEPS: usize = 250_000;

type Choice<'a> = &'a dyn Fn(&State) -> Option<Question>;

pub(super) struct Tree {
    pub strategy: Strategy,
    /// The rows at each leaf.
    pub leaves: Vec<Vec<usize>>,
    pub cost: u64,
    pub expected_cost: f64,
}

impl Tree {
    /// The strategy that asks the `choice` where there is one, and else the greedy question.
    pub fn grow(cases: &Cases, choice: Choice) -> Result<Tree, TooManySteps> {
        let strategy = Strategy { steps: vec![], depth: 0 };
        let mut tree = Tree { strategy, leaves: vec![], cost: 0, expected_cost: 0.0 };
        tree.add(cases, choice, &State::start(cases), (0, 0))?;
        Ok(tree)
    }

    /// Adds the steps from `state` on, which is reached at this depth and cost.
    fn add(
        &mut self,
        cases: &Cases,
        choice: Choice,
        state: &State,
        (depth, cost): (usize, u64),
    ) -> Result<usize, TooManySteps> {
        let step = self.strategy.steps.len();
        if step > MAX_STEPS + 2 * cases.rows.len() {
            return Err(TooManySteps);
        }
        self.strategy.steps.push(Step::Found(self.leaves.len()));
        if cases.rivals(&state.alive, 2).len() < 2 {
            let rows = state.alive.iter().flat_map(|case| &cases.rows[case]);
            self.leaves.push(rows.copied().sorted_unstable().collect());
            self.strategy.depth = self.strategy.depth.max(depth);
            self.cost = self.cost.max(cost);
            self.expected_cost += cost as f64 * state.chance(cases);
            return Ok(step);
        }
        let question = choice(state).or_else(|| cases.greedy(&state.alive));
        let question = question.expect("some test tells two rivals apart");
        let spent = (depth + 1, cost + cases.costs[question.test]);
        let sides = cases.tests[question.test].ordered.then(|| beside(cases, state, question));
        let mut branches = vec![];
        for (answer, next) in state.after(cases, question) {
            let next = deeper(|| self.add(cases, choice, &next, spent))?;
            branches.push((sides.map_or(answer, |sides| sides[answer] as usize), next));
        }
        self.strategy.steps[step] = Step::Ask { query: question.test, branches };
        Ok(step)
    }
}

/// The nearest outcomes on each side of the cut that are still possible.
fn beside(cases: &Cases, state: &State, Question { test, cut }: Question) -> [u32; 2] {
    if state.is_open(cases, test) {
        return [cut, cut + 1];
    }
    let below = cases.known(test, &state.alive).filter(|&outcome| outcome <= cut).max();
    let above = cases.known(test, &state.alive).filter(|&outcome| outcome > cut).min();
    [below.unwrap_or(cut), above.unwrap_or(cut + 1)]
}
