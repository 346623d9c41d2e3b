//! The formulas that fit the runs, for one outcome: when it fails, or when it cannot tell.

use std::borrow::Cow;

use itertools::Itertools;

use crate::Random;
use crate::explain::log::{Facts, Log};
use crate::explain::run::Outcome;
use crate::explain::tuning::*;
use crate::fit::{Committee, Examples, Mask, Member};
use crate::logic::{Assignment, Dnf, Term};

#[derive(Clone)]
pub struct Posterior {
    outcome: Outcome,
    /// One for each symptom, with its runs. Only passes speak against a symptom's formula, as
    /// another error may have hidden it. A member is the same one of each committee.
    committees: Vec<(Committee, Mask)>,
    /// A committee that has seen no run.
    blank: Committee,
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
        let blank = Committee::new(size, prior(outcome, facts.monotone, noisy));
        Posterior {
            outcome,
            committees: vec![(blank.clone(), facts.table.none())],
            blank,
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
        self.committees.truncate(1);
        self.committees[0].0.start_from(dnf);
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
        let known = self.seen.replace(told.len()).unwrap_or(told.len().saturating_sub(1));
        let Examples { positive, negative, noisy, .. } = self.examples(facts);
        if known == told.len() {
            return;
        }
        let groups = match self.outcome {
            Outcome::Fail if !positive.is_empty() => facts.symptoms.groups(facts),
            _ => vec![positive],
        };
        let (mut old, only) = (std::mem::take(&mut self.committees), groups.len() == 1);
        for group in groups {
            let same = |(_, rows): &(_, Mask)| only || rows.rows().next() == group.rows().next();
            let found = old.iter().position(same).map(|place| old.remove(place).0);
            let mut committee =
                found.filter(|_| !group.is_empty()).unwrap_or_else(|| self.blank.clone());
            // The sampler follows small changes best, so a long backlog goes in as it once came.
            let (mut seen, stride) = (known, ((told.len() - known) / 40).max(2));
            let news = only
                || told[known..].iter().any(|&row| group.contains(row) || negative.contains(row));
            while seen < told.len()
                && !group.is_empty()
                && (news || committee.favourite().0.terms.is_empty())
            {
                let cancelled = facts.domain.cancel.is_cancelled();
                seen = if cancelled { told.len() } else { told.len().min(seen + stride) };
                let so_far = facts.table.mask(told[..seen].iter().copied());
                let [positive, negative] = [&group, &negative].map(|rows| rows.and(&so_far));
                let (table, allowed) = (facts.table, Cow::Borrowed(&self.allowed));
                committee.fit(&Examples { table, positive, negative, allowed, noisy }, rng);
            }
            self.committees.push((committee, group));
        }
        let formula = |m| self.member(m).flat_map(|part| lower(&part.dnf, facts).terms).collect();
        self.formulas = (0..self.formulas.len()).map(formula).collect();
    }

    /// A member's part for each symptom.
    pub fn member(&self, member: usize) -> impl Iterator<Item = &Member> {
        self.committees.iter().map(move |(committee, _)| &committee.members()[member])
    }

    /// How many symptoms have a committee.
    pub fn symptoms(&self) -> usize {
        self.committees.len()
    }

    /// A rough log-probability of the outcomes, for comparing two posteriors.
    pub fn ln_evidence(&self) -> f64 {
        self.committees.iter().map(|(committee, _)| committee.ln_evidence()).sum()
    }

    /// The most probable formula, and the share of the members that have it.
    pub fn favourite(&self, facts: &Facts) -> (Dnf, f64) {
        let parts = self.committees.iter().map(|(committee, _)| committee.favourite().0);
        let favourite: Dnf = parts.flat_map(|dnf| lower(dnf, facts).terms).collect();
        let same = |dnf: &&Dnf| dnf.terms.iter().sorted().eq(favourite.terms.iter().sorted());
        let share = self.formulas.iter().filter(same).count() as f64 / self.formulas.len() as f64;
        (favourite, share)
    }

    /// Whether one member's formula holds on `x`, and its chance of a yes.
    pub fn predict(&self, member: usize, x: &Assignment) -> (bool, f64) {
        let holding = self.formulas[member].terms.iter().positions(|term| term.eval(x));
        let (parts, mut holding) = (self.member(member), holding.peekable());
        let rate = |i| self.member(member).flat_map(|part| &part.rates).nth(i).copied();
        match holding.peek().is_some() {
            true if self.noisy => (true, holding.filter_map(rate).fold(0.0, f64::max)),
            false if self.noisy => {
                (false, parts.map(|p| p.confusion.chance(false)).fold(0.0, f64::max))
            }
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
        let terms =
            self.formulas.iter().flat_map(|dnf| dnf.terms.iter().unique()).sorted_unstable();
        let backed = |&(votes, _): &(usize, _)| votes as f64 >= AGREED * self.formulas.len() as f64;
        terms.dedup_with_count().filter(backed).map(|(_, term)| term.clone()).collect()
    }

    /// The yeses that only `term` explains beside `others`, and the features on which they agree:
    /// those that could be in it.
    pub fn suspects(&self, term: &Term, others: &Dnf, facts: &Facts) -> (Mask, Assignment) {
        let (examples, table) = (self.examples(facts), facts.table);
        let own = table.select(&examples.positive.minus(&table.cover_dnf(others)), term.lits());
        // Under several symptoms, the term is taken to explain the one that it has shown most.
        let of = |(_, rows): &(_, Mask)| table.mask(own.rows().filter(|&row| rows.contains(row)));
        let commonest = self.committees.iter().map(of).max_by_key(Mask::count);
        let own = commonest.filter(|_| self.symptoms() > 1).unwrap_or(own);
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
