//! The formulas that fit the runs, for one outcome: when it fails, or when it cannot tell.

use std::borrow::Cow;

use itertools::Itertools;

use crate::Random;
use crate::explain::log::{Facts, Log};
use crate::explain::run::Outcome;
use crate::explain::tuning::*;
use crate::fit::{Committee, Examples, Mask};
use crate::logic::{Assignment, Dnf, Term};

#[derive(Clone)]
pub struct Posterior {
    outcome: Outcome,
    pub committee: Committee,
    /// The members' formulas, over variables where the committee has them over features.
    pub formulas: Vec<Dnf>,
    /// Whether one configuration may give both answers.
    pub noisy: bool,
    /// The features that the formula may name.
    allowed: Assignment,
    /// How many finished runs the committee has seen, or `None` if it is to be fitted at once.
    seen: Option<usize>,
}

impl Posterior {
    pub fn new(outcome: Outcome, facts: &Facts) -> Posterior {
        match outcome {
            Outcome::Fail => Posterior::sized(outcome, MEMBERS, facts.flaky, facts),
            _ => Posterior::sized(outcome, GUESS_MEMBERS, false, facts),
        }
    }

    pub fn sized(outcome: Outcome, size: usize, noisy: bool, facts: &Facts) -> Posterior {
        Posterior {
            outcome,
            committee: Committee::new(size, prior(outcome, facts.monotone, noisy)),
            formulas: vec![Dnf::default(); size],
            noisy,
            allowed: facts.domain.features(&facts.domain.free),
            seen: Some(0),
        }
    }

    /// The likeliest formula, for one who has only the runs. Of very many, a sample is enough.
    pub fn from_scratch(outcome: Outcome, facts: &Facts) -> Dnf {
        let mut log = Log::new(facts.domain);
        let labelled = [&facts.failed, &facts.passed, &facts.untestable];
        let sample = labelled.map(|rows| rows.rows().step_by(rows.count() / READER_RUNS + 1));
        for row in sample.into_iter().kmerge() {
            log.start(row, facts.log.configuration(row), facts.domain);
            log.finish(row, facts.log[row].outcome).expect("it has just started");
        }
        let few =
            Facts { monotone: facts.monotone, ..Facts::new(facts.options, facts.domain, &log) };
        let noisy = outcome == Outcome::Fail && facts.flaky;
        let mut posterior = Posterior::sized(outcome, NOISY_MEMBERS, noisy, &few);
        posterior.update(&few, &mut facts.rng());
        posterior.favourite(&few).0
    }

    /// The runs that answer yes, and those that answer no.
    pub fn examples<'a>(&'a self, facts: &Facts<'a>) -> Examples<'a> {
        let (positive, negative) = match self.outcome {
            Outcome::CannotTell => (facts.untestable.clone(), facts.tested()),
            _ => (facts.failed.clone(), facts.passed.clone()),
        };
        let allowed = Cow::Borrowed(&self.allowed);
        Examples { table: facts.table, positive, negative, allowed, noisy: self.noisy }
    }

    /// Makes the next [`Posterior::update`] start from `dnf`.
    pub fn start_from(&mut self, dnf: &Dnf) {
        self.committee.start_from(dnf);
        self.seen = None;
    }

    /// Lets the formula name these variables and no others.
    pub fn restrict(&mut self, vars: &Assignment, facts: &Facts) {
        let allowed = facts.domain.features(vars);
        if allowed != self.allowed {
            (self.allowed, self.seen) = (allowed, None);
        }
    }

    /// Fits the committee to the runs that it has not seen.
    pub fn update(&mut self, facts: &Facts, rng: &mut Random) {
        let told = &facts.log.told;
        let mut seen = self.seen.replace(told.len()).unwrap_or(told.len().saturating_sub(1));
        let Examples { positive, negative, noisy, .. } = self.examples(facts);
        if seen == told.len() {
            return;
        }
        // The sampler follows small changes best, so a long backlog goes in as it once came.
        let stride = ((told.len() - seen) / 40).max(2);
        if positive.is_empty() {
            self.committee.start_from(&Dnf::default());
        }
        while seen < told.len() && !positive.is_empty() {
            seen = if facts.domain.cancel.is_cancelled() {
                told.len()
            } else {
                told.len().min(seen + stride)
            };
            let so_far = facts.table.mask(told[..seen].iter().copied());
            let [positive, negative] = [&positive, &negative].map(|rows| rows.and(&so_far));
            let (table, allowed) = (facts.table, Cow::Borrowed(&self.allowed));
            self.committee.fit(&Examples { table, positive, negative, allowed, noisy }, rng);
        }
        self.formulas = self.committee.members().iter().map(|m| lower(&m.dnf, facts)).collect();
    }

    /// The most probable formula, and the share of the members that have it.
    pub fn favourite(&self, facts: &Facts) -> (Dnf, f64) {
        let favourite = lower(self.committee.favourite().0, facts);
        let same = |dnf: &&Dnf| dnf.terms.iter().sorted().eq(favourite.terms.iter().sorted());
        let share = self.formulas.iter().filter(same).count() as f64 / self.formulas.len() as f64;
        (favourite, share)
    }

    /// Whether one member's formula holds on `x`, and its chance of a yes.
    pub fn predict(&self, member: usize, x: &Assignment) -> (bool, f64) {
        let holding = self.formulas[member].terms.iter().positions(|term| term.eval(x));
        let (member, mut holding) = (&self.committee.members()[member], holding.peekable());
        match holding.peek().is_some() {
            true if self.noisy => (true, holding.map(|i| member.rates[i]).fold(0.0, f64::max)),
            false if self.noisy => (false, member.confusion.chance(false)),
            holds => (holds, f64::from(holds)),
        }
    }

    /// The chance of a yes on `x`.
    pub fn chance(&self, x: &Assignment) -> f64 {
        let members = 0..self.formulas.len();
        members.map(|member| self.predict(member, x).1).sum::<f64>() / self.formulas.len() as f64
    }

    /// The terms on which the members agree.
    pub fn agreed(&self) -> Dnf {
        let terms = self.formulas.iter().flat_map(|dnf| &dnf.terms).sorted_unstable();
        let backed = |&(votes, _): &(usize, _)| votes as f64 >= AGREED * self.formulas.len() as f64;
        terms.dedup_with_count().filter(backed).map(|(_, term)| term.clone()).collect()
    }

    /// The yeses that only `term` explains beside `others`, and the features on which they agree:
    /// those that could be in it.
    pub fn suspects(&self, term: &Term, others: &Dnf, facts: &Facts) -> (Mask, Assignment) {
        let (examples, table) = (self.examples(facts), facts.table);
        let own = table.select(&examples.positive.minus(&table.cover_dnf(others)), term.lits());
        let suspects = examples.separating(&own, &table.none());
        (own, suspects)
    }

    /// How many knobs are in an agreed term, or could be in another term of the favourite.
    pub fn knobs_in_question(&self, facts: &Facts) -> usize {
        let (agreed, vars) = (self.agreed(), facts.domain.free.len());
        let mut named = Assignment::from_ones(vars, agreed.vars());
        for term in self.favourite(facts).0.terms.iter().filter(|t| !agreed.terms.contains(t)) {
            named = named.combine(&self.suspects(term, &agreed, facts).1, |a, b| a | b);
        }
        named.ones().map(|var| facts.domain.space.knob(var)).dedup().count()
    }
}

fn lower(dnf: &Dnf, facts: &Facts) -> Dnf {
    let switches = facts.domain.space.switches();
    let plain = |term: &Term| term.lits().iter().all(|lit| lit.var() < switches);
    dnf.terms.iter().map(|t| if plain(t) { t.clone() } else { facts.domain.canonical(t) }).collect()
}
