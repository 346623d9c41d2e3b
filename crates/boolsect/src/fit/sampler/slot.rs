//! The Gibbs step: draw what fills one slot of one term, given everything else.

use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};

use super::Sampler;
use crate::fit::{Confusion, Mask};
use crate::logic::{Dnf, Lit, Term};

/// Under noise each literal has a likelihood of its own, so only so many of each sign are weighed.
const WEIGHED: usize = 48;

/// The chance that a noisy step may give up positive examples as strays.
const LET_GO: f64 = 0.25;

/// A place for one literal in a term.
pub(super) struct Slot<'a> {
    /// The terms from which a literal may be borrowed.
    lenders: &'a [Term],
    /// The rows that the other terms cover.
    others: &'a Mask,
    /// The term's other literals.
    rest: Term,
    /// What is in the slot now.
    current: Option<Lit>,
    /// The positive examples that only this term explains, and that the slot must let through.
    pub keep: Mask,
    /// The negative examples that only this slot can block.
    pub leaks: Mask,
}

/// What else could be in a slot, with the likelihood of what is in it now taken as 1.
pub(super) struct Fillings {
    /// The posterior mass of all its literals.
    pub mass: f64,
    /// The likelihood with no literal.
    pub empty: f64,
}

impl Sampler<'_> {
    /// Replaces, adds or drops one literal of term `i`. A needless term is dropped.
    pub(super) fn step(&mut self, dnf: &mut Dnf, i: usize) {
        let others = self.covered_by_others(dnf, i);
        let term = dnf.terms.swap_remove(i);
        // Emptying a slot half of the time, and else opening a new one, keeps detailed balance.
        let current = term.lits().choose(self.rng).copied().filter(|_| self.rng.random());
        let mut slot = self.slot(&dnf.terms, &others, &term, current);
        if slot.keep.is_empty() {
            return;
        }
        if self.examples.noisy && self.rng.random_bool(LET_GO) {
            self.let_go(&mut slot.keep);
        }
        let term = self.fill(slot);
        dnf.terms.push(term);
    }

    /// Frees the slot from one positive example, or from all but a few: any may be a stray.
    fn let_go(&mut self, keep: &mut Mask) {
        let few = self.rng.random_range(0..=self.vars.log2() as usize);
        let kept = if self.rng.random() { few } else { keep.count() - 1 };
        *keep = self.examples.table.mask(keep.rows().sample(self.rng, kept));
    }

    pub(super) fn slot<'s>(
        &self,
        lenders: &'s [Term],
        others: &'s Mask,
        term: &Term,
        current: Option<Lit>,
    ) -> Slot<'s> {
        let examples = self.examples;
        let rest = current.map_or_else(|| term.clone(), |lit| term.without(lit.var()));
        let keep = examples.table.select(&examples.positive.minus(others), term.lits());
        let leaks = examples.table.select(&examples.negative.minus(others), rest.lits());
        Slot { lenders, others, rest, current, keep, leaks }
    }

    /// The slot's term, with a literal drawn from the posterior or with the slot left empty.
    pub(super) fn fill(&mut self, slot: Slot) -> Term {
        let empty = self.offer(&slot, 600.0) / self.prior.widening(slot.rest.width());
        let nothing_fits = empty == 0.0 && self.offers.is_empty();
        let drawn = if nothing_fits { slot.current } else { self.draw(empty) };
        let mut term = slot.rest;
        drawn.into_iter().for_each(|lit| term.set(lit));
        term
    }

    pub(super) fn fillings(&mut self, slot: &Slot) -> Fillings {
        // Gains are left out: several slots could each make the same one, and it would count twice.
        let empty = self.offer(slot, 0.0);
        Fillings { mass: self.offered(), empty }
    }

    /// Puts the fillings on offer, and returns the likelihood of the empty slot on their scale.
    /// None counts as more than `most_gain` better, in log-likelihood, than the current one.
    fn offer(&mut self, slot: &Slot, most_gain: f64) -> f64 {
        self.offers.clear();
        if self.examples.noisy { self.offer_noisy(slot, most_gain) } else { self.offer_exact(slot) }
    }

    fn offer_exact(&mut self, slot: &Slot) -> f64 {
        let table = self.examples.table;
        // All literals of a sign are equally likely, so one drawn at random stands for them all.
        self.offer_fresh(&slot.keep, &slot.leaks, 1);
        self.offer_shared(slot.lenders, |lit| {
            table.count(&slot.leaks, &[lit]) == 0 && table.count(&slot.keep, &[!lit]) == 0
        });
        if slot.leaks.is_empty() { 1.0 } else { 0.0 }
    }

    fn offer_noisy(&mut self, slot: &Slot, most_gain: f64) -> f64 {
        let (examples, table) = (self.examples, self.examples.table);
        self.offer_fresh(&slot.keep, &table.none(), WEIGHED);
        if let Some(current) = slot.current {
            self.offers.retain(|&(lit, _)| lit != current);
            self.offers.push((current, self.fresh(current.value())));
        }
        self.offer_shared(slot.lenders, |lit| table.count(&slot.keep, &[!lit]) == 0);
        self.offers.retain(|(lit, _)| slot.rest.value(lit.var()).is_none());

        let without = examples.confusion_of(slot.others);
        let open = table.select(&examples.positive.minus(slot.others), slot.rest.lits());
        let ln_likelihood = |filling: &[Lit]| {
            let (hits, leaks) = (table.count(&open, filling), table.count(&slot.leaks, filling));
            let confusion = Confusion {
                hits: without.hits + hits,
                leaks: without.leaks + leaks,
                strays: without.strays - hits,
                rejects: without.rejects - leaks,
            };
            let several = without.hits > 0 && slot.rest.width() + filling.len() > 0;
            let parts = [(without.hits, without.leaks), (hits, leaks)];
            confusion.ln_likelihood(if several { &parts } else { &[] })
        };
        let now = ln_likelihood(slot.current.as_slice());
        let relative = |filling: &[Lit]| (ln_likelihood(filling) - now).min(most_gain).exp();
        self.offers.iter_mut().for_each(|(lit, weight)| *weight *= relative(&[*lit]));
        relative(&[])
    }
}
