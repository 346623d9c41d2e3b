//! When to ask whether the black box has changed under the search.

use itertools::Itertools;

use crate::explain::log::{Facts, Reason};
use crate::explain::rerun::Rate;
use crate::explain::run::{Outcome, Run};
use crate::explain::tuning::{BURST, SURPRISE, UNLIKELY};
use crate::logic::Assignment;

#[derive(Default)]
pub struct Controls {
    /// How unlikely the latest streak is, in bits, and its first row.
    surprise: f64,
    streak: Option<usize>,
    /// How many finished runs that counts.
    heard: usize,
    /// How often the controls have held. The next streak must be that much less likely.
    held: usize,
    /// The finished runs when the search was taken up again, and so may have been repaired.
    pub resumed_at: Option<usize>,
}

impl Controls {
    /// Holds the new outcomes against what the committees expected, before they learn from them.
    pub fn hear(&mut self, chance_of: impl Fn(&Run) -> f64, facts: &Facts) {
        if self.streak != facts.streak.first().copied() {
            self.held += usize::from(self.alarmed());
            (self.streak, self.surprise) = (facts.streak.first().copied(), 0.0);
        }
        let told = &facts.log.runs;
        let new = self.heard.max(told.len() - facts.streak.len()).max(self.resumed_at.unwrap_or(0));
        self.surprise +=
            told[new..].iter().map(|run| -chance_of(run).log2().max(-SURPRISE)).sum::<f64>();
        self.heard = told.len();
    }

    fn alarmed(&self) -> bool {
        self.surprise >= UNLIKELY + UNLIKELY.min(self.held as f64)
    }

    /// The control to run now, alone, if any.
    pub fn next(&self, facts: &Facts) -> Option<Assignment> {
        let controls = || {
            let streak = || self.against_a_streak(facts);
            self.after_a_repair(facts).or_else(streak).or_else(|| first_failure(facts))
        };
        let dispute = facts.dispute.filter(|&row| !facts.in_outage && !facts.is_in_vain(row));
        let row = dispute.or_else(|| facts.options.may_repeat().then(controls)?)?;
        Some(facts.log.configuration(row).clone())
    }

    /// An unlikely streak is tested until a control breaks it, or it proves to be an outage.
    fn against_a_streak(&self, facts: &Facts) -> Option<usize> {
        ((self.alarmed() || facts.streak_wavers) && !facts.in_outage).then_some(())?;
        least_run(facts).filter(|&row| facts.tested().contains(row))
    }

    /// A search that had stopped in one long streak tries the controls again when it is resumed.
    fn after_a_repair(&self, facts: &Facts) -> Option<usize> {
        let one_sided = facts.passed.is_empty() || facts.suffered(Reason::Accident);
        (facts.in_outage || one_sided && facts.streak.len() >= BURST).then_some(())?;
        // Only a failure may hide.
        let passes = facts.log.runs.last()?.outcome == Outcome::Pass;
        let tries = if passes { facts.streak_test().1 } else { 1 };
        (facts.log.told.len() < self.resumed_at? + tries).then_some(())?;
        least_run(facts).or_else(|| facts.plainest(&facts.tried()))
    }
}

/// The control that the latest streak holds least often.
fn least_run(facts: &Facts) -> Option<usize> {
    let streak = facts.table.mask(facts.streak.iter().copied());
    facts.streak_test().0.into_iter().min_by_key(|&row| facts.count(row, &streak))
}

/// The first failure may define what is sought. If other runs cannot tell before it has shown
/// again, it may have been an accident, and they may be the real thing.
fn first_failure(facts: &Facts) -> Option<usize> {
    let row = facts.failed.rows().exactly_one().ok().filter(|_| !facts.untestable.is_empty())?;
    let open = facts.count(row, &facts.passed) < Rate::RARE.tries(0.01);
    (open && !facts.given_up(facts.log.configuration(row))).then_some(row)
}
