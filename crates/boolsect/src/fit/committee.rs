//! A sample of the version space, kept up to date by sequential Monte Carlo.

use itertools::Itertools;
use rand::RngExt;

use super::sampler::Sampler;
use super::{Confusion, Examples, Prior};
use crate::Random;
use crate::logic::Dnf;

/// With less than this share of the members left in effect, the refuted ones are repaired.
const FEW: f64 = 0.125;

/// The share of members that try a large move in each round, with one term and with several. The
/// move hands examples from term to term, which matters little with one.
const JUMPERS: [f64; 2] = [0.25, 0.75];

/// Past this many variables the large move is most of the work, and is always the rarer.
const MANY_VARS: f64 = 200_000.0;

/// A member whose log-mass is this far below the best is stuck, and gives way to a copy of another.
const HOPELESS: f64 = 10.0;

/// One formula of a [`Committee`].
#[derive(Clone, Debug, Default)]
pub struct Member {
    /// The formula, with its terms in order.
    pub dnf: Dnf,
    /// How it compares with the labels to which it was last fitted.
    pub confusion: Confusion,
    /// Under noise, the chance that the next label is true where each term holds.
    pub rates: Vec<f64>,
    ln_likelihood: f64,
    ln_posterior: f64,
    ln_mass: f64,
}

/// Formulas drawn from the posterior: the prior, given the examples.
///
/// The draw is approximate. With exact labels every member fits them all, unless a positive and a
/// negative example are alike on every allowed variable.
#[derive(Clone, Debug)]
pub struct Committee {
    prior: Prior,
    members: Vec<Member>,
}

impl Committee {
    /// `size` members that have seen no example, and so are all false.
    pub fn new(size: usize, prior: Prior) -> Committee {
        Committee { prior, members: vec![Member::default(); size.max(1)] }
    }

    /// The prior.
    pub fn prior(&self) -> &Prior {
        &self.prior
    }

    /// The members.
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// Makes every member `dnf`, as the start for the next [`Committee::fit`].
    pub fn start_from(&mut self, dnf: &Dnf) {
        let ln_likelihood = f64::NEG_INFINITY;
        self.members.fill(Member { dnf: dnf.clone(), ln_likelihood, ..Member::default() });
    }

    /// The most probable formula among the members, and the share of them that have it.
    pub fn favourite(&self) -> (&Dnf, f64) {
        let formulas = self.members.iter().sorted_by_key(|member| &member.dnf);
        let votes = formulas.dedup_by_with_count(|a, b| a.dnf == b.dnf);
        let score = |&(votes, member): &(usize, &Member)| member.ln_posterior + (votes as f64).ln();
        let winner = votes.max_by(|a, b| score(a).total_cmp(&score(b)));
        let (votes, member) = winner.expect("a committee has members");
        (&member.dnf, votes as f64 / self.members.len() as f64)
    }

    /// A rough log-probability of the labels, for comparing committees on the same examples.
    pub fn ln_evidence(&self) -> f64 {
        self.members.iter().map(|member| member.ln_mass).sum::<f64>() / self.members.len() as f64
    }

    /// About how many bits it takes to single out one formula of the posterior.
    pub fn bits(&self) -> f64 {
        let variants = self.members.iter().map(|member| member.ln_mass - member.ln_posterior);
        let variants =
            variants.filter(|ln| ln.is_finite()).sum::<f64>() / self.members.len() as f64;
        (variants / std::f64::consts::LN_2).max(-self.favourite().1.log2())
    }

    /// Moves the members to the posterior given `examples`. This works best when they differ little
    /// from the last ones; calling it again with the same examples improves the sample.
    pub fn fit(&mut self, examples: &Examples, rng: &mut Random) {
        let sampler = &mut Sampler::new(examples, &self.prior, rng);
        let members = &mut self.members;
        let size = members.len();
        let ln_weights: Vec<f64> =
            members.iter().map(|member| member.ln_weight(examples)).collect();
        let weights = exponentiate(&ln_weights);
        let predicted = ln_weights.iter().map(|w| w.min(0.0).exp()).sum::<f64>() / size as f64;

        let rounds = if predicted < FEW || effective_size(&weights) < FEW * size as f64 {
            for (member, ln_weight) in members.iter_mut().zip(ln_weights) {
                if ln_weight < FEW.ln() && (!examples.noisy || sampler.rng.random()) {
                    sampler.repair(&mut member.dnf);
                }
                member.rejuvenate(sampler);
            }
            // The masses are rough, so they only count by their square roots.
            let ln_masses: Vec<f64> = members.iter().map(|member| member.ln_mass / 2.0).collect();
            resample(members, &exponentiate(&ln_masses), sampler.rng);
            3
        } else {
            resample(members, &weights, sampler.rng);
            1
        };

        for _ in 0..rounds {
            members.iter_mut().for_each(|member| member.rejuvenate(sampler));
            replace_hopeless(members, sampler.rng);
        }
        for member in members {
            member.confusion = examples.confusion(&member.dnf);
            member.ln_likelihood = examples.ln_likelihood(&member.dnf);
            if examples.noisy {
                member.rates = member.confusion.rates(&examples.parts(&member.dnf)).collect();
            }
            member.ln_posterior = member.ln_likelihood + sampler.ln_prior(&member.dnf);
        }
    }
}

impl Member {
    /// The log-probability that the member gave to the labels that are new to it.
    fn ln_weight(&self, examples: &Examples) -> f64 {
        let allowed = self.dnf.lits().all(|lit| examples.allowed.get(lit.var()));
        match examples.ln_likelihood(&self.dnf) {
            now if !allowed || now == f64::NEG_INFINITY => f64::NEG_INFINITY,
            now if self.ln_likelihood.is_finite() => now - self.ln_likelihood,
            _ => 0.0,
        }
    }

    /// Markov chain moves, which tell the copies of one member apart again.
    fn rejuvenate(&mut self, sampler: &mut Sampler) {
        let moves = 4 + 2 * self.dnf.lits().count().min(10);
        sampler.gibbs(&mut self.dnf, moves);
        sampler.drop_needless_terms(&mut self.dnf);
        self.ln_mass = sampler.ln_mass(&self.dnf);
        self.ln_mass = sampler.death(&mut self.dnf, self.ln_mass);
        if sampler.rng.random_bool(
            JUMPERS[usize::from(self.dnf.terms.len() > 1 && sampler.vars <= MANY_VARS)],
        ) {
            self.ln_mass = sampler.jump(&mut self.dnf, self.ln_mass);
            self.ln_mass = sampler.split(&mut self.dnf, self.ln_mass);
        }
        self.dnf.terms.sort_unstable();
    }
}

/// Weights in proportion to the exponentials of `logs`; all equal if those are all zero.
fn exponentiate(logs: &[f64]) -> Vec<f64> {
    let top = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    logs.iter().map(|log| if top.is_finite() { (log - top).exp() } else { 1.0 }).collect()
}

/// How many members of equal weight would be as good a sample.
fn effective_size(weights: &[f64]) -> f64 {
    weights.iter().sum::<f64>().powi(2) / weights.iter().map(|w| w * w).sum::<f64>()
}

/// Systematic resampling: each member gets as many copies as its weight is worth.
fn resample(members: &mut Vec<Member>, weights: &[f64], rng: &mut Random) {
    let size = members.len();
    let scale = size as f64 / weights.iter().sum::<f64>();
    let mut owed = rng.random::<f64>();
    let mut copies = Vec::with_capacity(size + 1);
    for (member, weight) in members.iter().zip(weights) {
        owed += weight * scale;
        copies.extend(std::iter::repeat_n(member, owed as usize).cloned());
        owed = owed.fract();
    }
    // Rounding may be off by one.
    *members = copies.iter().cycle().take(size).cloned().collect();
}

fn replace_hopeless(members: &mut Vec<Member>, rng: &mut Random) {
    let best = members.iter().map(|member| member.ln_mass).fold(f64::NEG_INFINITY, f64::max);
    let hopeful = |member: &Member| f64::from(member.ln_mass >= best - HOPELESS);
    let weights: Vec<f64> = members.iter().map(hopeful).collect();
    if weights.contains(&0.0) {
        resample(members, &weights, rng);
    }
}
