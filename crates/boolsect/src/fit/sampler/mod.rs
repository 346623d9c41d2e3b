//! Markov chain moves on one formula, which keep it a likely fit to the examples.
//!
//! The small move is a Gibbs step on one slot of one term (`slot`). It cannot hand examples from
//! one term to another, so the large move removes terms and covers their examples again (`cover`).

mod cover;
mod slot;

use std::borrow::Cow;
use std::cmp::Reverse;

use rand::RngExt;
use rand::seq::IteratorRandom;
use smallvec::SmallVec;

use self::slot::Fillings;
use super::noise::ln_factorial;
use super::pool::{Memo, Pool};
use super::{Examples, Mask, Prior};
use crate::Random;
use crate::logic::{Dnf, Lit, Term};

/// The most labels that one move stops taking for noise.
const MOST_TRUSTED: usize = 3;

pub(super) struct Sampler<'a> {
    examples: &'a Examples<'a>,
    prior: &'a Prior,
    pub rng: &'a mut Random,
    /// The number of allowed variables.
    pub vars: f64,
    pool: Pool,
    memo: Memo,
    /// Literals on offer for a slot, with their weights.
    offers: Vec<(Lit, f64)>,
}

impl<'a> Sampler<'a> {
    pub fn new(examples: &'a Examples<'a>, prior: &'a Prior, rng: &'a mut Random) -> Self {
        let vars = examples.allowed.count_ones().max(1) as f64;
        Sampler {
            examples,
            prior,
            rng,
            vars,
            pool: Pool::default(),
            memo: Memo::default(),
            offers: Vec::new(),
        }
    }

    /// Makes `moves` Gibbs steps, each on a random term.
    pub fn gibbs(&mut self, dnf: &mut Dnf, moves: usize) {
        for _ in 0..moves {
            if dnf.terms.is_empty() {
                return;
            }
            let i = self.rng.random_range(0..dnf.terms.len());
            self.step(dnf, i);
        }
    }

    /// Removes a term or two and covers again. The result replaces `dnf` by the Metropolis rule.
    /// Takes and returns [`Sampler::ln_mass`].
    pub fn jump(&mut self, dnf: &mut Dnf, ln_mass: f64) -> f64 {
        let mut proposal = dnf.clone();
        let removals = self.rng.random_range(usize::from(!self.examples.noisy)..=2);
        self.remove_terms(&mut proposal, removals);
        self.cover(&mut proposal);
        self.propose(dnf, ln_mass, proposal)
    }

    /// The split move: under noise, proposes that some of the labels that `dnf` gets wrong are right
    /// after all, and repairs it as if all labels were exact. No other move splits a term in two.
    pub fn split(&mut self, dnf: &mut Dnf, ln_mass: f64) -> f64 {
        let Examples { table, positive, negative, allowed, noisy } = self.examples;
        let covered = table.cover_dnf(dnf);
        let (strays, leaks) = (positive.minus(&covered), negative.and(&covered));
        if !noisy || strays.or(&leaks).is_empty() {
            return ln_mass;
        }
        let count = self.rng.random_range(1..=MOST_TRUSTED);
        let trusted = table.mask(strays.or(&leaks).rows().sample(self.rng, count));
        let doubted = strays.or(&leaks).minus(&trusted);
        let exact = Examples {
            table,
            positive: positive.minus(&doubted),
            negative: negative.minus(&doubted),
            allowed: Cow::Borrowed(allowed),
            noisy: false,
        };
        let mut proposal = dnf.clone();
        Sampler::new(&exact, self.prior, self.rng).repair(&mut proposal);
        let moves = 2 * proposal.lits().count();
        self.gibbs(&mut proposal, moves);
        self.propose(dnf, ln_mass, proposal)
    }

    /// The death move: under noise, proposes that what the weakest term explains are strays.
    pub fn death(&mut self, dnf: &mut Dnf, ln_mass: f64) -> f64 {
        let Examples { table, positive, noisy, .. } = self.examples;
        if !noisy || dnf.terms.is_empty() {
            return ln_mass;
        }
        let mut proposal = dnf.clone();
        proposal.terms.sort_by_key(|term| Reverse(table.count(positive, term.lits())));
        proposal.terms.pop();
        self.propose(dnf, ln_mass, proposal)
    }

    fn propose(&mut self, dnf: &mut Dnf, ln_mass: f64, proposal: Dnf) -> f64 {
        let proposed = self.ln_mass(&proposal);
        if self.rng.random::<f64>().ln() < proposed - ln_mass {
            *dnf = proposal;
            return proposed;
        }
        ln_mass
    }

    /// Makes a formula that the examples refute fit them again.
    pub fn repair(&mut self, dnf: &mut Dnf) {
        let Examples { table, negative, allowed, noisy, .. } = self.examples;
        dnf.terms.retain(|term| term.lits().iter().all(|lit| allowed.get(lit.var())));
        for i in (0..dnf.terms.len()).rev() {
            if !noisy && table.count(negative, dnf.terms[i].lits()) > 0 {
                let term = dnf.terms.swap_remove(i);
                if self.rng.random() {
                    let narrowed = self.narrow(term, dnf);
                    dnf.terms.extend(narrowed);
                }
            }
        }
        let removals = self.rng.random_range(0..=3usize).saturating_sub(1);
        self.remove_terms(dnf, removals);
        self.cover(dnf);
    }

    /// The log of the posterior mass of `dnf` together with the formulas that have other literals
    /// in its slots. A formula with a thousand equally good variants is worth that much more.
    pub fn ln_mass(&mut self, dnf: &Dnf) -> f64 {
        let mut ln_mass = self.examples.ln_likelihood(dnf);
        if ln_mass == f64::NEG_INFINITY {
            return ln_mass;
        }
        ln_mass += ln_factorial(dnf.terms.len());
        for (i, term) in dnf.terms.iter().enumerate() {
            let others = self.covered_by_others(dnf, i);
            // Only earlier terms lend literals, or two terms would each borrow from the other.
            let fillings =
                |&lit| self.fillings(&self.slot(&dnf.terms[..i], &others, term, Some(lit)));
            let mut slots: SmallVec<[Fillings; 8]> = term.lits().iter().map(fillings).collect();
            // Slots that could as well be empty take each other's literals, so their order must
            // not count: this divides by about the number of orders that fit as well.
            slots.sort_by(|a, b| b.empty.total_cmp(&a.empty));
            let ln_slot = |(rank, slot): (usize, &Fillings)| {
                (slot.mass / (1.0 + rank as f64 * slot.empty)).ln()
            };
            ln_mass += self.prior.ln_term(term.width())
                + slots.iter().enumerate().map(ln_slot).sum::<f64>();
        }
        ln_mass
    }

    /// The log of the prior probability of `dnf` itself.
    pub fn ln_prior(&mut self, dnf: &Dnf) -> f64 {
        let mut ln_prior = ln_factorial(dnf.terms.len());
        for (i, term) in dnf.terms.iter().enumerate() {
            for &lit in term.lits() {
                self.offers.clear();
                self.offer_shared(&dnf.terms[..i], |offer| offer == lit);
                ln_prior += (self.fresh(lit.value()) + self.offered()).ln();
            }
            ln_prior += self.prior.ln_term(term.width());
        }
        ln_prior
    }

    fn remove_terms(&mut self, dnf: &mut Dnf, count: usize) {
        for _ in 0..count.min(dnf.terms.len()) {
            dnf.terms.swap_remove(self.rng.random_range(0..dnf.terms.len()));
        }
    }

    /// Drops the terms that explain no positive example on their own.
    pub fn drop_needless_terms(&self, dnf: &mut Dnf) {
        for i in (0..dnf.terms.len()).rev() {
            let open = self.examples.positive.minus(&self.covered_by_others(dnf, i));
            if self.examples.table.count(&open, dnf.terms[i].lits()) == 0 {
                dnf.terms.swap_remove(i);
            }
        }
    }

    fn covered_by_others(&self, dnf: &Dnf, i: usize) -> Mask {
        self.examples.table.cover_any(dnf.terms[..i].iter().chain(&dnf.terms[i + 1..]))
    }

    /// The prior weight of one literal with the sign `value`, drawn afresh.
    fn fresh(&self, value: bool) -> f64 {
        self.prior.sign(value) / self.vars
    }

    /// Puts on offer the literals that can be borrowed from `lenders` and that `admits` accepts.
    fn offer_shared(&mut self, lenders: &[Term], admits: impl Fn(Lit) -> bool) {
        let lits = lenders.iter().flat_map(Term::lits);
        let each = self.prior.shared / (1.0 - self.prior.shared) / lits.clone().count() as f64;
        let same = self.prior.same_sign();
        let both = lits.flat_map(|&lit| [(lit, each * same), (!lit, each * (1.0 - same))]);
        self.offers.extend(both.filter(|&(lit, weight)| weight > 0.0 && admits(lit)));
    }

    /// Puts on offer an even sample of about `most` literals of each sign that are true in all of
    /// `keep` and false in all of `block`, each weighted to stand for those that were passed over.
    fn offer_fresh(&mut self, keep: &Mask, block: &Mask, most: usize) {
        self.pool.sample(self.examples, keep, block, &mut self.memo, self.rng);
        for value in [false, true] {
            let stride = self.pool.count(value).div_ceil(most);
            let weight = self.fresh(value) * stride as f64 * self.pool.scale;
            if weight > 0.0 {
                let sample = self.pool.every(value, self.rng.random_range(0..stride), stride);
                self.offers.extend(sample.map(|lit| (lit, weight)));
            }
        }
    }

    fn offered(&self) -> f64 {
        self.offers.iter().map(|(_, weight)| weight).sum()
    }

    /// Draws an offer by weight, or else `None`, which has the weight `otherwise`.
    fn draw(&mut self, otherwise: f64) -> Option<Lit> {
        let mut point = self.rng.random::<f64>() * (self.offered() + otherwise);
        let reached = |(_, weight): &&(Lit, f64)| {
            point -= weight;
            point < 0.0
        };
        self.offers.iter().find(reached).map(|&(lit, _)| lit)
    }
}
