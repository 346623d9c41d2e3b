//! The main loop of the engine: the phases of a search, in the order in which they get their turn.

use super::control::Controls;
use super::guesses::{Guesses, Proposal};
use super::opening;
use crate::Random;
use crate::explain::log::Facts;
use crate::explain::run::Purpose;

pub struct Strategy {
    pub rng: Random,
    pub controls: Controls,
    pub guesses: Guesses,
}

impl Strategy {
    pub fn new(facts: &Facts) -> Strategy {
        Strategy { rng: facts.rng(), controls: Controls::default(), guesses: Guesses::new(facts) }
    }

    /// The next run, or `None` if there is nothing to do but wait for the pending ones.
    pub fn next(&mut self, facts: &Facts) -> Proposal {
        let Strategy { rng, controls, guesses } = self;

        // Is this still the black box that the search began with?
        controls.hear(|run| guesses.chance_of(run), facts);
        if let Some(x) = controls.next(facts) {
            return Some((Purpose::Control, x));
        }
        guesses.follow(facts);
        if facts.in_outage || opening::hopeless(facts) || guesses.suggestion_holds(facts) {
            return None;
        }

        // Find a failure and a pass.
        if let Some(x) = opening::given(facts).or_else(|| opening::blind(facts, rng)) {
            return Some((Purpose::Opening, x));
        }
        if facts.tested().is_empty() {
            return None;
        }

        // Narrow the formulas that fit down to one, and check that. A check that goes against it
        // is one more run to fit, and the narrowing starts again.
        guesses.learn(facts, rng);
        (guesses.bisect(facts, rng))
            .or_else(|| guesses.repeat(facts, rng))
            .or_else(|| guesses.try_alone(facts))
            .or_else(|| guesses.halve(facts, rng))
            .or_else(|| guesses.check(facts, rng))
    }
}
