//! The guarantee of progress, for formulas that the prior finds too unlikely (BHL Theorem 5).
//!
//! Whenever a failure and a pass agree on all the knobs known to be relevant, Lemma 4 finds one
//! more between them. That takes a bit a run whatever the formula, so it helps out whenever
//! formulas grow without settling, or run after run fails against the odds, as among many causes.
//!
//! If that is not enough, the committee may name only the relevant knobs. Every surprise then gives
//! a new such knob or fills a new cell of the table over them, so there can be only so many.

use rustc_hash::FxHashMap;

use super::posterior::Posterior;
use crate::Random;
use crate::explain::log::Facts;
use crate::explain::run::Purpose;
use crate::explain::space::Region;
use crate::explain::tuning::*;
use crate::logic::{Assignment, Term, Var};
use crate::reduce::Bisection;

pub struct Relevant {
    vars: Assignment,
    /// Whether the committee may name no other.
    pub only: bool,
    bisection: Option<Bisection>,
    /// The runs told when the bisection last narrowed.
    narrowed_at: usize,
    stall: f64,
    /// How often the committee has stalled.
    stalls: usize,
    /// How many bisections have come to their end.
    found: usize,
}

impl Relevant {
    pub fn new(facts: &Facts) -> Relevant {
        let vars = Assignment::constant(facts.domain.free.len(), false);
        let (only, bisection, narrowed_at, stall, stalls, found) = Default::default();
        Relevant { vars, only, bisection, narrowed_at, stall, stalls, found }
    }

    /// Notes that the committee needs one more run, and steps in if it does not settle.
    pub fn watch(&mut self, fails: &Posterior, facts: &Facts) {
        if facts.flaky || self.only {
            return;
        }
        // Each cause that bisecting has found makes one more likelier.
        if self.failures_in_a_row(facts) >= (UNLUCKY >> self.found.min(8)).max(1) {
            self.admit_agreed(fails, facts);
            self.begin(facts);
        }
        let (favourite, domain) = (fails.favourite(facts).0, facts.domain);
        let open = favourite.terms.len().saturating_sub(fails.agreed().terms.len());
        // Naming many knobs is no sign of fitting by luck among few of them, or in one wide cause.
        let plausible = (domain.space.switches() / 3).min(5 * favourite.terms.len());
        let named = domain.knobs(favourite.vars()).len().min(plausible);

        // Each symptom has a committee of its own.
        let excess = open
            .saturating_sub(OPEN_TERMS * fails.symptoms())
            .max(named.saturating_sub(NAMED_KNOBS * fails.symptoms()));
        // Every run counts a little, so that no search goes on for ever.
        self.stall += (excess as f64).max(0.05);
        if self.stall < STALLED {
            return;
        }
        self.stall = STALLED / 2.0;
        self.stalls += 1;
        self.admit_agreed(fails, facts);
        self.only = !self.begin(facts) || self.stalls > PATIENCE;
    }

    /// Whether the committee has ever failed to settle.
    pub fn has_stalled(&self) -> bool {
        self.stalls > 0
    }

    /// The halving runs since the last bisection that have failed in a row. Several workers would
    /// crowd one bisection, and learn more from the committee.
    fn failures_in_a_row(&self, facts: &Facts) -> usize {
        let since = facts.log.told[self.narrowed_at..].iter().rev();
        let halving = since.filter(|&&row| facts.log[row].purpose == Some(Purpose::Halve));
        halving.take_while(|&&row| facts.failed.contains(row) && facts.log[row].alone).count()
    }

    /// The next run, if there is any to make before the committee goes on.
    pub fn next(
        &mut self,
        fails: &mut Posterior,
        facts: &Facts,
        rng: &mut Random,
    ) -> Option<Assignment> {
        if !self.only {
            return self.bisect(facts, rng);
        }
        while self.bisection.is_some() || self.begin(facts) {
            if let Some(x) = self.bisect(facts, rng) {
                return Some(x);
            }
        }
        fails.restrict(&self.vars, facts);
        fails.update(facts, rng);
        None
    }

    /// Starts Lemma 4 between the nearest failure and pass that agree on the relevant knobs.
    fn begin(&mut self, facts: &Facts) -> bool {
        let cell = |x: &Assignment| x.combine(&self.vars, |value, relevant| value & relevant);
        let failures = facts.among(&facts.failed).into_iter().map(|(_, x)| (cell(x), x));
        let failures: FxHashMap<_, _> = failures.collect();
        let passes = facts.among(&facts.passed).into_iter();
        let pairs = passes.filter_map(|(_, pass)| Some((*failures.get(&cell(pass))?, pass)));
        let nearest = pairs.min_by_key(|(failure, pass)| failure.distance(pass));
        self.bisection =
            nearest.map(|(failure, pass)| Bisection::new(failure.clone(), pass.clone()));
        self.narrowed_at = facts.log.told.len();
        self.bisection.is_some()
    }

    /// The next run of Lemma 4, or `None` when it has found its knob.
    fn bisect(&mut self, facts: &Facts, rng: &mut Random) -> Option<Assignment> {
        let (mut bisection, told) = (self.bisection.take()?, facts.log.told.len());
        for (row, x) in facts.among(&facts.tested()) {
            let value = facts.failed.contains(row);
            if x != bisection.end(value) && bisection.tell(x, value) {
                self.narrowed_at = told;
            }
        }
        let x = midpoint(&bisection, facts, rng).filter(|_| told < self.narrowed_at + MIDPOINTS);
        match x {
            Some(_) => self.bisection = Some(bisection),
            None => {
                self.found += 1;
                self.admit(bisection.differing().ones(), facts);
            }
        }
        x
    }

    /// A wide term may be agreed on by luck, so only the knobs of narrow ones are taken.
    fn admit_agreed(&mut self, fails: &Posterior, facts: &Facts) {
        for term in fails.agreed().terms.iter().filter(|t| facts.domain.knobs_of(t).len() <= 3) {
            self.admit(term.lits().iter().map(|lit| lit.var()), facts);
        }
    }

    fn admit(&mut self, vars: impl IntoIterator<Item = Var>, facts: &Facts) {
        let vars = facts.domain.knobs(vars).into_iter().flat_map(|knob| knob.vars());
        vars.for_each(|var| self.vars.set(var, facts.domain.free.get(var)));
    }
}

/// A legal configuration between the ends that has not been tried.
fn midpoint(bisection: &Bisection, facts: &Facts, rng: &mut Random) -> Option<Assignment> {
    let (mut anywhere, differing) = (Region::anywhere(facts.domain), bisection.differing());
    let ends = [true, false].map(|value| bisection.end(value));
    let tied = facts.domain.ruled.iter().copied().chain(facts.domain.choices());
    let shared = tied.flat_map(|knob| knob.vars()).filter(|&var| !differing.get(var));
    let shared = Term::new(shared.map(|var| ends[0].lit(var)))?;
    let mut wish = bisection.midpoint()?;
    (0..MIDPOINTS).find_map(|_| {
        let wish = std::mem::replace(&mut wish, facts.domain.mix(ends, &differing, 0.5, rng));
        anywhere.nearest(&wish, &shared, rng).filter(|x| bisection.spans(x) && facts.is_new(x))
    })
}
