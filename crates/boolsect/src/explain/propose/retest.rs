//! Finding flakiness out, by repeating what would end otherwise if there were any.
//!
//! While outcomes are taken to be exact, a wrong one is explained by a literal or a term too many.
//! A second, small committee is allowed to call outcomes wrong instead. When that explains the
//! runs better, the outcome that its members doubt most is run again.

use super::posterior::Posterior;
use crate::Random;
use crate::explain::log::Facts;
use crate::explain::run::{Outcome, Purpose};
use crate::explain::tuning::*;
use crate::logic::Assignment;

#[derive(Default)]
pub struct Retest {
    noisy: Option<Posterior>,
    /// The runs told at which to look again.
    pub due: usize,
}

impl Retest {
    /// The failure or pass to repeat now, if any.
    pub fn verdict(
        &mut self,
        exact: &Posterior,
        facts: &Facts,
        rng: &mut Random,
    ) -> Option<Assignment> {
        let told = facts.log.told.len();
        if facts.flaky || told < self.due || facts.failed.is_empty() || facts.passed.is_empty() {
            return None;
        }
        self.due = told + RETEST_EVERY;
        let make = || Posterior::sized(Outcome::Fail, NOISY_MEMBERS, true, facts);
        let noisy = self.noisy.get_or_insert_with(make);
        noisy.update(facts, rng);
        if noisy.ln_evidence() < exact.ln_evidence() + FLAKY_LN_ODDS {
            return None;
        }
        // A member that fits every run gives no reason for doubt.
        let errs = |&m: &usize| noisy.member(m).any(|part| part.confusion.errors() > 0);
        let doubt = |&(row, x): &(usize, &Assignment)| {
            let doubters = (0..NOISY_MEMBERS).filter(errs);
            let failing = doubters.map(|member| noisy.predict(member, x).1);
            failing.map(|p| if facts.failed.contains(row) { 1.0 - p } else { p }).sum::<f64>()
        };
        let (mut runs, tried) = (facts.among(&facts.tested()), facts.tried());
        runs.retain(|&(row, _)| facts.count(row, &tried) == 1);
        let (doubt, x) =
            runs.iter().map(|run| (doubt(run), run.1)).max_by(|a, b| a.0.total_cmp(&b.0))?;
        (doubt > WORTH_A_RETEST * NOISY_MEMBERS as f64).then(|| x.clone())
    }
}

/// A run that could not tell, to repeat in case that was an accident: the first such run, and once
/// one was, each that the agreed guess does not explain.
pub fn skip(untestable: &Posterior, facts: &Facts) -> Option<(Purpose, Assignment)> {
    let mut runs = facts.among(&facts.untestable).into_iter().map(|(_, x)| x);
    if facts.skipped_by_accident.is_empty() {
        // Alone, since it may be the other runs that got in its way.
        let first = runs.next().filter(|x| facts.count_of(x, &facts.tried()) == 1);
        return Some((Purpose::Control, first?.clone()));
    }
    let agreed = untestable.agreed();
    let open = |x| !agreed.eval(x) && !facts.given_up(x) && facts.count_of(x, &facts.pending) == 0;
    Some((Purpose::Repeat, runs.find(|x| open(x))?.clone()))
}
