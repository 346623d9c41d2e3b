//! The parts of the space in which a hypothesis predicts one outcome, for one reason.

use itertools::Itertools;

use super::hypothesis::Hypothesis;
use crate::explain::log::Facts;
use crate::explain::rerun::Rate;
use crate::explain::space::Region;
use crate::fit::Mask;
use crate::logic::{Dnf, Lit, Term};

/// The configurations in which certain causes hold and no other does. With none, they pass.
pub struct Zone {
    pub passing: bool,
    /// What the causes that hold ask for.
    pub term: Term,
    others: Dnf,
    pub guess: Dnf,
    /// The legal configurations without the other causes, and those that should also tell.
    pub legal: Region,
    pub testable: Region,
}

impl Zone {
    /// The zone of the causes with these places in the formula.
    pub fn new(causes: &[usize], hypothesis: &Hypothesis, facts: &Facts) -> Zone {
        let terms = hypothesis.fails.terms.iter().cloned().enumerate();
        let (holding, others): (Vec<_>, Vec<_>) = terms.partition(|(i, _)| causes.contains(i));
        let lits: Vec<Lit> = holding.iter().flat_map(|(_, term)| term.lits()).copied().collect();
        let others: Dnf = others.into_iter().map(|(_, term)| term).collect();
        let guess = hypothesis.untestable.clone();
        Zone {
            passing: causes.is_empty(),
            term: Term::new(lits).unwrap_or_default(),
            legal: Region::avoiding(facts.domain, &others.terms),
            testable: Region::avoiding(facts.domain, others.terms.iter().chain(&guess.terms)),
            others,
            guess,
        }
    }

    /// The runs that count as evidence here, if the pending ones end as predicted.
    pub fn evidence(&self, facts: &Facts) -> Mask {
        let ended = if self.passing { &facts.passed } else { &facts.failed };
        let hopeful = facts.pending.minus(&facts.table.cover_dnf(&self.guess));
        let rows = self.among(&ended.or(&hopeful), facts);
        match self.last_leak(facts) {
            Some(leak) => facts.table.mask(rows.rows().filter(|&row| row > leak)),
            None => rows,
        }
    }

    /// The latest run of a flaky cause whose configuration has only ever passed.
    ///
    /// A run that meets an exception passes, and looks like any other leak. So failing runs cannot
    /// be picked out as evidence: only an unbroken stretch of configurations that all fail is.
    pub fn last_leak(&self, facts: &Facts) -> Option<usize> {
        let failing = facts.failed.or(&facts.pending);
        let leaks = (facts.flaky && !self.passing).then(|| self.among(&facts.passed, facts))?;
        leaks.rows().filter(|&row| facts.count(row, &failing) == 0).last()
    }

    fn among(&self, rows: &Mask, facts: &Facts) -> Mask {
        facts.table.select(rows, self.term.lits()).minus(&facts.table.cover_dnf(&self.others))
    }
}

/// For each number of runs that hit an error, the chance that it stayed hidden in them all.
pub struct Hiding(Vec<f64>);

impl Hiding {
    /// A cause hides in passes that are leaks, and an exception in failures that are strays.
    pub fn new(passing: bool, hypothesis: &Hypothesis, facts: &Facts) -> Hiding {
        let rate = hypothesis.rate(facts);
        let stray = (hypothesis.stray_rate(facts) / rate.mean()).min(0.5);
        let shows = if passing { rate } else { Rate::known(1.0 - stray) };
        Hiding(shows.hiding().take_while_inclusive(|&chance| chance > 1e-6).collect())
    }

    #[inline]
    pub fn after(&self, hits: usize) -> f64 {
        self.0[hits.min(self.0.len() - 1)]
    }
}
