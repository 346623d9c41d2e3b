//! The main loop of the engine: the phases of a search, in the order in which they get their turn.

use super::control::Controls;
use super::guesses::{Guesses, Proposal};
use super::opening;
use crate::Random;
use crate::explain::isolate::{self, Changes, Findings};
use crate::explain::log::Facts;
use crate::explain::options::Until;
use crate::explain::run::{Outcome, Purpose, Run};
use crate::explain::tuning::EXPECTED_SKIP;

pub struct Strategy {
    pub rng: Random,
    pub controls: Controls,
    /// The changes between a failing and a passing configuration, if there is such a pair.
    pub changes: Option<Changes>,
    /// What isolating had shown when it last had its turn.
    pub findings: Findings,
    pub guesses: Guesses,
}

impl Strategy {
    pub fn new(changes: Option<Changes>, facts: &Facts) -> Strategy {
        let (controls, findings) = Default::default();
        Strategy { rng: facts.rng(), controls, changes, findings, guesses: Guesses::new(facts) }
    }

    /// Whether the search is at the culprit or the fix. The whole formula begins so too, unless the
    /// given configurations have not ended as they should.
    pub fn is_isolating(&self, facts: &Facts) -> bool {
        let Findings { complete, obstacle, .. } = &self.findings;
        let as_given = |Changes { failing, passing, .. }: &Changes| {
            let as_said = |x, rows| facts.count_of(x, &facts.pending.or(rows)) > 0;
            as_said(failing, &facts.failed) && as_said(passing, &facts.passed)
        };
        facts.options.until != Until::Formula
            || !complete && obstacle.is_none() && self.changes.as_ref().is_some_and(as_given)
    }

    /// The next run, or `None` if there is nothing to do but wait for the pending ones.
    pub fn next(&mut self, facts: &Facts) -> Proposal {
        let (isolating, whole) = (self.is_isolating(facts), facts.options.until == Until::Formula);
        let Strategy { rng, controls, changes, findings, guesses } = self;

        // Is this still the black box that the search began with?
        let chance = |run: &Run| match run.outcome {
            _ if !isolating => guesses.chance_of(run),
            // The runs of one round mostly end alike.
            _ if facts.is_crowded() => 0.9,
            Outcome::CannotTell => EXPECTED_SKIP,
            Outcome::Pass if facts.flaky => 0.75,
            Outcome::Pass | Outcome::Fail => 0.5,
        };
        controls.hear(chance, facts);
        if let Some(x) = controls.next(facts) {
            return Some((Purpose::Control, x));
        }
        guesses.follow(facts);
        if facts.in_outage || whole && (opening::hopeless(facts) || guesses.suggestion_holds(facts))
        {
            return None;
        }
        if let Some(x) = whole.then(|| opening::given(facts)).flatten() {
            return Some((Purpose::Opening, x));
        }

        // Answer the user's own failure first.
        if let Some(changes) = changes.as_ref().filter(|_| isolating) {
            let run;
            (run, *findings) = isolate::next(changes, facts);
            if run.is_some() || !whole {
                return run;
            }
        }

        // Find a failure and a pass.
        if let Some(x) = opening::blind(facts, rng) {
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
