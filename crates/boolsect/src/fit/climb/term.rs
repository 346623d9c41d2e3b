//! The climber's search for one term, given the others.

use itertools::{Itertools, izip};
use rand::RngExt;
use rand::distr::Distribution;
use rand::seq::SliceRandom;

use super::{Climber, MOST_LITERALS, STARTS};
use crate::Random;
use crate::fit::Mask;
use crate::logic::{Dnf, Lit, Term};

/// The rows that only one term can cover.
pub(super) struct Open {
    rows: Mask,
    /// The nats that a positive one gains it, and that a negative one costs.
    prices: [f64; 2],
}

/// What one more literal makes of a term.
#[derive(Clone, Copy)]
struct Narrowing {
    /// The open positive and negative rows that it then covers.
    hits: f32,
    leaks: f32,
    /// The length of the literal.
    length: f32,
}

impl Climber<'_> {
    pub(super) fn open(&self, others: &Dnf, prices: [f64; 2]) -> Open {
        Open { rows: self.columns.outside(others), prices }
    }

    /// For each term of `dnf`, the rows that the others leave to it.
    pub(super) fn opens(&self, dnf: &Dnf, price: f64) -> impl Iterator<Item = Open> {
        let all = &self.columns.all;
        let covers = dnf.terms.iter().map(|term| self.columns.cover(term)).collect_vec();
        let (once, twice) =
            covers.iter().fold((all.minus(all), all.minus(all)), |(once, twice), cover| {
                (once.or(cover), twice.or(&once.and(cover)))
            });
        let bare = all.minus(&once);
        let open = move |cover: Mask| bare.or(&cover.minus(&twice));
        covers.into_iter().map(open).map(move |rows| Open { rows, prices: [price; 2] })
    }

    /// The open positive and negative rows that `term` covers.
    fn tally(&self, term: &Term, open: &Open) -> [f64; 2] {
        self.columns.tally(&self.columns.select(&open.rows, term.lits())).map(|count| count as f64)
    }

    /// The nats that `term` saves.
    pub(super) fn worth(&self, term: &Term, open: &Open) -> f64 {
        let [hits, leaks] = self.tally(term, open);
        open.prices[0] * hits - open.prices[1] * leaks - self.term_length(term)
    }

    pub(super) fn pays(&self, term: &Term, open: &Open, others: &Dnf) -> bool {
        self.worth(term, open) + (others.terms.len() as f64).ln_1p() > 0.0
    }

    fn best(&self, terms: impl IntoIterator<Item = Term>, open: &Open) -> Option<Term> {
        let weighed = terms.into_iter().map(|term| (self.worth(&term, open), term));
        weighed.min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, term)| term)
    }

    /// `term` without the literal that is missed least, if that saves nats.
    pub(super) fn wider(&self, term: &Term, open: &Open) -> Option<Term> {
        let best = self.best(term.lits().iter().map(|lit| term.without(lit.var())), open);
        best.filter(|best| self.worth(best, open) > self.worth(term, open))
    }

    /// Calls `weigh` on each literal that could join `term` and whose `bound` is above the `bar`.
    /// That returns the new bar. Few pass it, so the bounds are worked out as vectors.
    #[inline(always)]
    fn narrowings(
        &self,
        term: &Term,
        open: &Open,
        mut bar: f32,
        bound: impl Fn(Narrowing) -> f32,
        mut weigh: impl FnMut(Lit, Narrowing) -> Option<f32>,
    ) {
        let rows = self.columns.select(&open.rows, term.lits());
        let [all_hits, all_leaks] = self.columns.tally(&rows).map(|count| count as f32);
        let [hits, leaks] = self.columns.tally_each(&rows);
        let mut bounds = vec![0.0; hits.len()];
        for value in [true, false] {
            let lengths = &self.lengths[usize::from(value)];
            // A negative literal covers all the rows, less those counted.
            let (all, sign) = if value { (0.0, 1.0) } else { (1.0, -1.0) };
            let narrowing = |hits: u32, leaks: u32, length| Narrowing {
                hits: all * all_hits + sign * hits as i32 as f32,
                leaks: all * all_leaks + sign * leaks as i32 as f32,
                length,
            };
            for (slot, &hits, &leaks, &length) in izip!(&mut bounds, &hits, &leaks, lengths) {
                *slot = bound(narrowing(hits, leaks, length));
            }
            for (i, sixteen) in bounds.chunks(16).enumerate() {
                if sixteen.iter().fold(false, |any, &bound| any | (bound > bar)) {
                    for (var, &bound) in (16 * i..).zip(sixteen) {
                        if bound > bar {
                            let narrowing = narrowing(hits[var], leaks[var], lengths[var]);
                            bar = weigh(Lit::new(var, value), narrowing).unwrap_or(bar);
                        }
                    }
                }
            }
        }
    }

    /// Up to `count` literals that gain most in precision times coverage, as in Quinlan's FOIL.
    fn promising(&self, term: &Term, open: &Open, count: usize) -> Vec<Lit> {
        let [all_hits, all_leaks] = self.tally(term, open).map(|count| count as f32);
        let rise =
            move |n: Narrowing| n.hits * (all_hits + all_leaks) / ((n.hits + n.leaks) * all_hits);
        let gain = |n: Narrowing, log: f32| n.hits * log - n.length / 4.0;
        // The logarithm is dear, and it is at most `rise - 1`.
        let bound = move |n| if rise(n) > 1.0 { gain(n, rise(n) - 1.0) } else { f32::NEG_INFINITY };
        let mut best = Vec::<(f32, Lit)>::new();
        self.narrowings(term, open, f32::NEG_INFINITY, bound, |lit, narrowing| {
            let gain = gain(narrowing, rise(narrowing).ln());
            best.insert(best.partition_point(|other| other.0 >= gain), (gain, lit));
            best.truncate(count);
            best.get(count - 1).map(|last| last.0)
        });
        best.into_iter().map(|(_, lit)| lit).collect()
    }

    /// Narrows `term` for as long as that makes it more precise, and polishes the best on the way.
    fn grow(&self, term: Term, open: &Open) -> Term {
        let narrower = |term: &Term| {
            let most_saved = open.prices[0] * self.tally(term, open)[0];
            let may_pay = term.width() < MOST_LITERALS && most_saved > self.term_length(term);
            may_pay.then(|| Some(term.with(*self.promising(term, open, 1).first()?)))?
        };
        let best = self.best(std::iter::successors(Some(term), narrower), open);
        self.polish(best.unwrap_or_default(), open)
    }

    /// Adds, drops or replaces one literal at a time, for as long as that saves nats.
    pub(super) fn polish(&self, mut term: Term, open: &Open) -> Term {
        loop {
            let rests = term.lits().iter().map(|lit| term.without(lit.var()));
            let refilled = |rest: Term| {
                let [gain, cost] = open.prices.map(|price| price as f32);
                let saved = move |n: Narrowing| gain * n.hits - cost * n.leaks - n.length;
                let mut best = None;
                self.narrowings(&rest, open, 0.0, saved, |lit, narrowing| {
                    rest.value(lit.var()).is_none().then(|| {
                        best = Some(lit);
                        saved(narrowing)
                    })
                });
                let lit = best.filter(|_| rest.width() < MOST_LITERALS);
                [lit.map(|lit| rest.with(lit)), Some(rest)]
            };
            let best = self.best(rests.chain([term.clone()]).flat_map(refilled).flatten(), open);
            match best.filter(|best| self.worth(best, open) > self.worth(&term, open) + 1e-9) {
                Some(better) => term = better,
                None => return term,
            }
        }
    }

    /// A term that pays for itself beside `dnf`. Literals that tell nothing alone, as in `a ^ b`,
    /// are only found by the starts that are drawn from the prior.
    pub(super) fn new_term(
        &self,
        dnf: &Dnf,
        prices: [f64; 2],
        tries: usize,
        rng: &mut Random,
    ) -> Option<Term> {
        let open = self.open(dnf, prices);
        if self.columns.tally(&open.rows)[0] == 0 || self.effort_left() == 0 {
            return None;
        }
        let mut starts = self.promising(&Term::default(), &open, STARTS);
        if let Some(others) = starts.get_mut(usize::from(tries > STARTS)..) {
            others.shuffle(rng);
        }
        if let Some(likely) = &self.likely {
            starts.extend((0..STARTS).map(|_| Lit::new(likely.sample(rng), rng.random())));
        }
        starts.truncate(tries);
        let mut best = self.polish(Term::default(), &open);
        for few in starts.chunks(3) {
            let grown = few.iter().map(|&lit| self.grow(lit.into(), &open));
            best = self.best(grown.chain([best]), &open)?;
            if self.pays(&best, &open, dnf) {
                break;
            }
        }
        self.pays(&best, &open, dnf).then_some(best)
    }
}
