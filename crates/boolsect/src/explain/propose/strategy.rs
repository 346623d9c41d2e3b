//! The main loop of the engine: the phases of a search, in the order in which they get their turn.

use super::control::Controls;
use super::guesses::{Guesses, Proposal};
use super::opening;
use crate::Random;
use crate::explain::isolate::{self, Aim, Changes, Findings};
use crate::explain::log::Facts;
use crate::explain::run::{Outcome, Purpose, Run};
use crate::explain::tuning::{COUNT_RUNS, EXPECTED_SKIP};

pub struct Strategy {
    pub rng: Random,
    pub controls: Controls,
    /// The changes between a failing and a passing configuration, if there is such a pair.
    pub changes: Option<Changes>,
    /// What isolating had shown when it last had its turn.
    pub findings: Findings,
    /// For the whole formula, the changes from everything off to everything on, until a count of
    /// them is refuted.
    pub counted: Option<Changes>,
    pub guesses: Guesses,
}

impl Strategy {
    pub fn new(changes: Option<Changes>, facts: &Facts) -> Strategy {
        let (controls, findings) = Default::default();
        let counted = (!facts.options.only_isolates())
            .then(|| Changes::of_everything(facts.domain))
            .flatten();
        Strategy {
            rng: facts.rng(),
            controls,
            changes,
            findings,
            counted,
            guesses: Guesses::new(facts),
        }
    }

    /// Whether the search is at the culprit or the fix. The whole formula begins so too, unless the
    /// given configurations have not ended as they should.
    pub fn is_isolating(&self, facts: &Facts) -> bool {
        let Findings { complete, obstacle, .. } = &self.findings;
        let as_given = |Changes { failing, passing, .. }: &Changes| {
            let as_said = |x, rows| facts.count_of(x, &facts.pending.or(rows)) > 0;
            as_said(failing, &facts.failed) && as_said(passing, &facts.passed)
        };
        facts.options.only_isolates()
            || !complete && obstacle.is_none() && self.changes.as_ref().is_some_and(as_given)
    }

    /// The count that explains every run of the whole formula, if they show one.
    pub fn count(&self, facts: &Facts) -> Option<(Changes, Findings)> {
        let mut changes = self.counted.clone().filter(|_| facts.log.told.len() >= COUNT_RUNS)?;
        changes.follow(facts.log);
        let found = isolate::findings(Aim::Count, &changes, facts);
        found.count.is_some().then_some((changes, found))
    }

    /// The next run, or `None` if there is nothing to do but wait for the pending ones.
    pub fn next(&mut self, facts: &Facts) -> Proposal {
        let (isolating, whole) = (self.is_isolating(facts), !facts.options.only_isolates());
        let Strategy { rng, controls, changes, findings, counted, guesses } = self;

        // Is this still the black box that the search began with?
        let chance = |run: &Run| match run.outcome {
            Outcome::Pass if facts.options.metric.is_some() => 1.0,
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
            (run, *findings) = isolate::next(Aim::Goal, changes, facts);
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

        // No short formula says that too many knobs are on. A knob that fails alone rules that out.
        let suspected = findings.count.is_some()
            || guesses.relevant.has_stalled()
                && guesses.agreed().fails.terms.iter().all(|t| t.width() > 1)
            || is_sorted_by_size(facts);
        if let Some(changes) = counted.as_mut().filter(|_| suspected) {
            changes.follow(facts.log);
            match isolate::next(Aim::Count, changes, facts) {
                (None, Findings { complete: true, count: None, few_sets, .. }) => {
                    *counted = None;
                    if let Some(dnf) = few_sets {
                        *guesses = Guesses::new(facts);
                        guesses.fails.start_from(&dnf);
                    }
                }
                (run, _) => return run,
            }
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

/// Whether there are many runs, and each that failed has more knobs on than any that passed.
fn is_sorted_by_size(facts: &Facts) -> bool {
    let sizes = |rows| facts.among(rows).into_iter().map(|(_, x)| x.count_ones());
    facts.distinct(&facts.tested()).count() >= COUNT_RUNS
        && !facts.failed.is_empty()
        && sizes(&facts.failed).min() > sizes(&facts.passed).max()
}
