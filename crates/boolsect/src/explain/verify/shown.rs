//! The parts of a hypothesis that the runs have shown, whether or not the whole is checked.

use super::hypothesis::Hypothesis;
use super::points::witnesses;
use crate::explain::log::Facts;
use crate::explain::space::Region;
use crate::fit::Mask;
use crate::logic::{Dnf, Lit, Term};

impl Hypothesis {
    /// The causes that have failed with all other knobs off, and passed without each setting.
    pub fn likely(&self, facts: &Facts) -> Dnf {
        let (table, off) = (facts.table, facts.domain.extreme(false));
        let passes = |term: &Term| table.count(&facts.passed, term.lits()) > 0;
        let by_itself = |cause: &Term| {
            let failures = facts.among(&table.select(&facts.failed, cause.lits()));
            let least = failures.iter().map(|(_, x)| x.distance(&off)).min()?;
            Some(failures.len() > 1 && least <= self.bare(cause, facts)?.distance(&off))
        };
        let is_likely = |cause: &&Term| {
            let knobs = facts.domain.knobs_of(cause);
            let minimal = !knobs.is_empty() && knobs.iter().all(|k| passes(&k.drop_from(cause)));
            let steady = || {
                if facts.flaky { witnesses(cause, self, facts).is_empty() } else { !passes(cause) }
            };
            minimal && steady() && by_itself(cause) == Some(true)
        };
        self.fails.terms.iter().filter(is_likely).cloned().collect()
    }

    /// Those of them that have also failed with every single setting of the other knobs.
    pub fn shown(&self, facts: &Facts) -> Dnf {
        let mut likely = self.likely(facts);
        let unmasked =
            |cause: &Term| unseen(cause, &facts.failed, &self.untestable, facts).is_none();
        likely.terms.retain(|cause| facts.dispute.is_none() && (facts.monotone || unmasked(cause)));
        likely
    }

    /// The terms of the guess that were checked in the same way, where no other term held.
    pub fn checked_guess(&self, facts: &Facts) -> Dnf {
        let is_checked = |term: &&Term| {
            term.width() > 0
                && facts.table.count(&facts.untestable, term.lits()) > 1
                && facts.table.count(&facts.tested(), term.lits()) == 0
                && unseen(term, &facts.untestable, &self.untestable.without(term), facts).is_none()
        };
        self.untestable.terms.iter().filter(is_checked).cloned().collect()
    }
}

/// The first setting that can go with `term` where none of `avoided` holds, but never has in `rows`.
pub fn unseen(term: &Term, rows: &Mask, avoided: &Dnf, facts: &Facts) -> Option<Lit> {
    let Facts { table, domain, .. } = facts;
    let rows = table.select(rows, term.lits()).minus(&table.cover_dnf(avoided));
    let mut region = Region::avoiding(domain, &avoided.terms);
    let mut settings = domain.free.ones().flat_map(|var| [true, false].map(|on| Lit::new(var, on)));
    region.assume(term.lits()).then_some(())?;
    settings.find(|&setting| table.count(&rows, &[setting]) == 0 && region.possible(&[setting]))
}
