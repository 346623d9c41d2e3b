//! What is believed of the formula so far, and the run that each phase of the search asks for.

use rustc_hash::FxHashSet;

use super::posterior::Posterior;
use super::relevant::Relevant;
use super::retest::{self, Retest};
use super::splitting::Splitting;
use super::{cover, halve};
use crate::Random;
use crate::explain::log::Facts;
use crate::explain::run::{Outcome, Purpose, Run};
use crate::explain::space::simplify;
use crate::explain::tuning::{AGREED, EXPECTED_SKIP, RISKY};
use crate::explain::verify::{Hypothesis, Verifier};
use crate::fit::Mask;
use crate::logic::{Assignment, Dnf, Term};

/// A run to make, and why.
pub type Proposal = Option<(Purpose, Assignment)>;

/// All that is believed of the formula. It is dropped whenever the facts are read in a new way.
pub struct Guesses {
    /// Whether the black box was monotone and flaky, and the runs set aside, when these were begun.
    premises: (bool, bool, usize),
    pub fails: Posterior,
    pub untestable: Posterior,
    /// In charge for as long as the black box is monotone, steady, and asked one run at a time.
    pub splitting: Option<Splitting>,
    pub relevant: Relevant,
    retest: Retest,
    /// The agreed terms that have been tried by themselves.
    tried_alone: FxHashSet<Term>,
    /// The finished runs that the committee has been held against.
    heard: Option<usize>,
    /// The checks of the latest hypothesis, and the row at which they began.
    pub checks: Option<(Verifier, usize)>,
    /// The runs that they still took, if the last run asked for was theirs.
    pub checks_left: Option<usize>,
    /// The finished runs when a hypothesis was suggested.
    suggested_at: Option<usize>,
}

impl Guesses {
    pub fn new(facts: &Facts) -> Guesses {
        let ordered = facts.monotone && !facts.flaky && facts.domain.is_plain();
        Guesses {
            premises: premises(facts),
            fails: Posterior::new(Outcome::Fail, facts),
            untestable: Posterior::new(Outcome::CannotTell, facts),
            splitting: ordered.then(Splitting::default),
            relevant: Relevant::new(facts),
            retest: Retest::default(),
            tried_alone: FxHashSet::default(),
            heard: None,
            checks: None,
            checks_left: None,
            suggested_at: None,
        }
    }

    /// Drops whatever rested on a promise or on a run that no longer stands.
    pub fn follow(&mut self, facts: &Facts) {
        if self.premises != premises(facts) {
            *self = Guesses::new(facts);
        }
        if !facts.pending.or(&facts.untestable).is_empty() {
            self.splitting = None;
        }
    }

    /// The chance that was given to how `run` ended.
    pub fn chance_of(&self, Run { configuration: x, outcome, .. }: &Run) -> f64 {
        match outcome {
            Outcome::CannotTell => self.untestable.chance(x).min(EXPECTED_SKIP),
            _ if self.splitting.is_some() => 0.5,
            Outcome::Fail => self.fails.chance(x),
            Outcome::Pass => 1.0 - self.fails.chance(x),
        }
    }

    /// Fits the committees to the new runs, once those have been held against what they expected.
    pub fn learn(&mut self, facts: &Facts, rng: &mut Random) {
        let (told, tested) = (&facts.log.told, facts.tested());
        let heard = self.heard.replace(told.len()).unwrap_or(told.len());
        self.checks_left = None;
        if self.splitting.is_some() {
            return;
        }
        let surprising = |&row: &usize| {
            let failing = self.fails.chance(facts.log.configuration(row));
            tested.contains(row)
                && (failing - f64::from(facts.failed.contains(row))).abs() >= AGREED
        };
        if told[heard..].iter().any(surprising) {
            self.retest.due = 0;
        }
        if !self.relevant.only {
            self.fails.update(facts, rng);
        }
        self.untestable.update(facts, rng);
    }

    /// A run between a failure and a pass, where that is quicker than halving or surer.
    pub fn bisect(&mut self, facts: &Facts, rng: &mut Random) -> Proposal {
        let x = match &mut self.splitting {
            Some(splitting) => splitting.next(facts),
            None => self.relevant.next(&mut self.fails, facts, rng),
        };
        Some((Purpose::Bisect, x?))
    }

    /// A run whose result may have been an accident.
    pub fn repeat(&mut self, facts: &Facts, rng: &mut Random) -> Proposal {
        (facts.options.may_repeat() && self.splitting.is_none()).then_some(())?;
        let verdict = || Some((Purpose::Repeat, self.retest.verdict(&self.fails, facts, rng)?));
        retest::skip(&self.untestable, facts).or_else(verdict)
    }

    /// A newly agreed term with all other knobs off. It may fit by luck, and halving would not
    /// notice, as it keeps the term false. The checks need this run anyway.
    pub fn try_alone(&mut self, facts: &Facts) -> Proposal {
        let agreed = self.agreed();
        let terms = agreed.fails.terms.iter().filter(|_| !facts.flaky);
        let mut new = terms.filter(|&term| self.tried_alone.insert(term.clone()));
        let x = new.find_map(|term| agreed.bare(term, facts).filter(|x| facts.is_new(x)));
        Some((Purpose::Check, x?))
    }

    /// A run that tells which of the formulas that fit is right, unless one stands out.
    pub fn halve(&mut self, facts: &Facts, rng: &mut Random) -> Proposal {
        let x = halve::failure([&self.fails, &self.untestable], facts, rng)?;
        self.relevant.watch(&self.fails, facts);
        Some((Purpose::Halve, x))
    }

    /// The terms on which each committee agrees, or the causes that splitting has found.
    pub fn agreed(&self) -> Hypothesis {
        let found = self.splitting.as_ref().map(|splitting| splitting.causes.clone());
        let fails = found.unwrap_or_else(|| self.fails.agreed());
        Hypothesis { fails, untestable: self.untestable.agreed() }
    }

    /// The likeliest formulas. Those under check stay while they are as good, since a change wastes
    /// the runs that were aimed at them.
    fn favourite(&self, facts: &Facts) -> Hypothesis {
        let found = self.splitting.as_ref().map(|splitting| splitting.causes.clone());
        let fails = found.unwrap_or_else(|| self.fails.favourite(facts).0);
        let untestable = self.untestable.favourite(facts).0;
        let [fails, untestable] = [fails, untestable].map(|dnf| simplify(&dnf, facts.domain));
        let Some((Verifier { hypothesis: old, .. }, _)) = &self.checks else {
            return Hypothesis { fails, untestable };
        };
        let size =
            |dnf: &Dnf| dnf.terms.iter().map(|t| facts.domain.knobs_of(t).len()).sum::<usize>();
        let better = |old: &Dnf, new: Dnf, rows: Mask| {
            let [was, is] = [old, &new].map(|dnf| facts.table.cover_dnf(dnf).and(&rows));
            if was == is && size(old) <= size(&new) { old.clone() } else { new }
        };
        Hypothesis {
            fails: better(&old.fails, fails, facts.tested()),
            untestable: better(&old.untestable, untestable, facts.tested().or(&facts.untestable)),
        }
    }

    /// A run for the checks of the likeliest formula, or one that finds where they can be made.
    pub fn check(&mut self, facts: &Facts, rng: &mut Random) -> Proposal {
        let hypothesis = self.favourite(facts);
        self.checks.take_if(|(verifier, _)| verifier.hypothesis != hypothesis);
        let begin = || (Verifier::new(hypothesis, facts), facts.table.len());
        let (verifier, since) = self.checks.get_or_insert_with(begin);
        let owed = verifier.owed(facts);
        self.checks_left = Some(owed.runs());
        let check = cover::next(&owed, verifier, *since, facts, rng);

        // While a run for the coverage is likely not to tell, it is quicker to find out why.
        let wanted = check.as_ref().map(|(_, x)| x).filter(|_| !owed.open.is_empty());
        let risky = wanted.filter(|x| self.untestable.chance(x) >= RISKY);
        let map =
            risky.and_then(|x| halve::untestable([&self.fails, &self.untestable], x, facts, rng));
        map.map(|x| (Purpose::Halve, x)).or(check)
    }

    /// The hypothesis to report on, whether or not the search has seen the latest runs.
    pub fn best(&self, facts: &Facts) -> Hypothesis {
        let checked = self.checks.as_ref().map(|(verifier, _)| &verifier.hypothesis);
        let checked = checked.filter(|h| self.checks_left.is_some() && h.fits(facts));
        if let Some(hypothesis) = self.suggestion(facts).or(checked) {
            return hypothesis.clone();
        }
        let current = self.premises == premises(facts) && self.heard.is_some();
        let likeliest = |known: &Posterior, outcome| {
            if !current || self.relevant.only {
                return Posterior::from_scratch(outcome, facts);
            }
            let mut posterior = known.clone();
            posterior.update(facts, &mut facts.rng());
            posterior.favourite(facts).0
        };
        let mut fails = self.splitting.as_ref().map_or(Dnf::default(), |s| s.causes.clone());
        if !current || fails.terms.is_empty() {
            fails = likeliest(&self.fails, Outcome::Fail);
        }
        let untestable = likeliest(&self.untestable, Outcome::CannotTell);
        let [fails, untestable] = [fails, untestable].map(|dnf| simplify(&dnf, facts.domain));
        Hypothesis { fails, untestable }
    }

    /// Takes up a hypothesis from elsewhere.
    pub fn start_from(&mut self, hypothesis: Hypothesis, facts: &Facts) {
        self.follow(facts);
        self.fails.start_from(&hypothesis.fails);
        self.untestable.start_from(&hypothesis.untestable);
        self.checks = Some((Verifier::new(hypothesis, facts), facts.table.len()));
        self.suggested_at = Some(facts.log.told.len());
    }

    /// The hypothesis that was suggested, unless a run has finished since.
    fn suggestion(&self, facts: &Facts) -> Option<&Hypothesis> {
        let current = self.suggested_at == Some(facts.log.told.len());
        self.checks.as_ref().filter(|_| current).map(|(verifier, _)| &verifier.hypothesis)
    }

    /// Whether it has passed the checks already, so that no committee need be fitted.
    pub fn suggestion_holds(&mut self, facts: &Facts) -> bool {
        let holds = self.suggestion(facts).is_some_and(|h| h.fits(facts))
            && self.checks.as_mut().is_some_and(|(verifier, _)| verifier.owed(facts).is_empty());
        self.checks_left = self.checks_left.or(holds.then_some(0));
        holds
    }
}

fn premises(facts: &Facts) -> (bool, bool, usize) {
    (facts.monotone, facts.flaky, facts.set_aside.iter().map(|aside| aside.runs.len()).sum())
}
