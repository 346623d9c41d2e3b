//! Climbing to the most probable formula, for tables of thousands of rows with wrong labels.
//!
//! There the posterior is one sharp peak. The sampler's moves, which weigh a few literals drawn at
//! random, seldom find it, so each step here counts every column at once and takes the best.

mod columns;
mod term;

use std::cell::Cell;

use itertools::Itertools;
use rand::RngExt;
use rand::distr::weighted::WeightedIndex;
use rand::seq::IteratorRandom;

use super::noise::ln_factorial;
use super::{Examples, Mask, Prior};
use crate::Random;
use crate::logic::{Dnf, Lit, Term};
use columns::Columns;

/// What counts as short: the most terms, and the most literals in one.
pub(crate) const MOST_TERMS: usize = 64;
const MOST_LITERALS: usize = 8;

/// The work that one climb may do, in steps of about a nanosecond, and more for each row.
const EFFORT: usize = 1_000_000;
const EFFORT_PER_ROW: usize = 400;

/// How many jumps in a row must fail before a climb ends.
const JUMPS: usize = 4;

/// From how many first literals a new term is sought, both of the best and of the likely.
const STARTS: usize = 8;

/// When rows are covered with caution, a negative one costs as much as so many positive ones gain.
const CAUTION: f64 = 8.0;

/// Pruning stops once the description has grown by so many nats.
const HOPELESS: f64 = 40.0;

/// Seeks the formula that describes the labels in the fewest nats: its own length under the prior,
/// and the list of its errors. Labels are wrong at one unknown rate on both sides.
pub struct Climber<'a> {
    columns: Columns,
    prior: &'a Prior,
    /// The length of each variable's negative literal, and of each one's positive literal.
    lengths: [Vec<f32>; 2],
    /// The length of a term of each width, its literals aside.
    frames: [f64; MOST_LITERALS + 1],
    likely: Option<WeightedIndex<f64>>,
    /// The work at which the present climb ends.
    limit: Cell<usize>,
}

impl<'a> Climber<'a> {
    /// A literal names the variable `v` with probability `chances[v]`. These may sum to less than
    /// 1, if the table has only some of the variables.
    pub fn new(examples: &Examples, prior: &'a Prior, chances: &[f64]) -> Self {
        let Examples { table, positive, negative, allowed, .. } = examples;
        let columns = (0..table.vars()).map(|var| table.cover(&Lit::new(var, true).into()));
        let chances = (0..).zip(chances).map(|(v, chance)| chance * f64::from(allowed.get(v)));
        Self::on_columns(columns.collect(), [negative, positive], prior, &chances.collect_vec())
    }

    /// The same, from the rows in which each variable is true, and those with labels 0 and 1.
    pub(crate) fn on_columns(
        columns: Vec<Mask>,
        [negative, positive]: [&Mask; 2],
        prior: &'a Prior,
        chances: &[f64],
    ) -> Self {
        let lengths = [false, true].map(|value| {
            chances.iter().map(|chance| -(chance * prior.sign(value)).ln() as f32).collect()
        });
        Climber {
            columns: Columns::new(columns, positive.clone(), negative),
            prior,
            lengths,
            frames: std::array::from_fn(|width| -prior.ln_term(width)),
            likely: WeightedIndex::new(chances).ok(),
            limit: Cell::new(0),
        }
    }

    /// The length of the description by `dnf`: minus its log-posterior, up to a constant.
    pub fn length(&self, dnf: &Dnf) -> f64 {
        self.formula_length(dnf) + self.errors_length(self.columns.errors(dnf))
    }

    /// The work that it has done, in steps of about a nanosecond. It is counted and not timed.
    pub(crate) fn work(&self) -> usize {
        self.columns.work.get()
    }

    fn effort_left(&self) -> usize {
        self.limit.get().saturating_sub(self.work())
    }

    /// Improves `dnf`, with each error costing `price` nats or, if that is more, its length.
    ///
    /// A higher price gives too many terms, which [`Climber::prune`] takes out again. Without it, the
    /// first terms of a formula that is far from fitting would never pay.
    pub fn climb(&self, mut dnf: Dnf, price: f64, rng: &mut Random) -> Dnf {
        let errors = self.columns.errors(&dnf);
        let price = price.max(self.errors_length(errors + 2) - self.errors_length(errors + 1));
        let cost = |dnf: &Dnf| self.formula_length(dnf) + price * self.columns.errors(dnf) as f64;
        self.limit.set(self.work() + EFFORT + EFFORT_PER_ROW * self.columns.len);
        self.refine(&mut dnf, price);
        self.extend(&mut dnf, [price; 2], 2 * STARTS, rng);
        self.refine(&mut dnf, price);
        let mut failures = 0;
        while failures < JUMPS && !dnf.terms.is_empty() && self.effort_left() > 0 {
            let mut rival = self.jump(dnf.clone(), price, rng);
            failures += 1;
            if rival.terms.iter().any(|term| !dnf.terms.contains(term)) {
                self.refine(&mut rival, price);
                if cost(&rival) < cost(&dnf) - 1e-9 {
                    (dnf, failures) = (rival, 0);
                }
            }
        }
        dnf
    }

    /// Takes terms out and covers again, which can hand rows from one term to another.
    fn jump(&self, mut dnf: Dnf, price: f64, rng: &mut Random) -> Dnf {
        let Columns { all, positive, .. } = &self.columns;
        let leaks = all.minus(&self.columns.outside(&dnf)).minus(positive);
        if let Some(leak) = leaks.rows().choose(rng).filter(|_| rng.random()) {
            // Terms that share an error shield each other, since to mend one of them gains nothing.
            // All must go, and caution keeps them from coming back in place of narrower ones.
            dnf.terms.retain(|term| !self.columns.cover(term).contains(leak));
            self.extend(&mut dnf, [price, CAUTION * price], 3, rng);
        } else {
            for _ in 0..rng.random_range(1..=3).min(dnf.terms.len()) {
                let two = [(); 2].map(|()| rng.random_range(0..dnf.terms.len()));
                let longer = std::cmp::max_by_key(two[0], two[1], |&i| dnf.terms[i].width());
                dnf.terms.remove(longer);
            }
        }
        self.extend(&mut dnf, [price; 2], 3, rng);
        dnf
    }

    /// Polishes each term in turn, and drops those that do not pay. It takes at most half of the
    /// effort that is left, and the next call goes on with the terms that it did not reach.
    fn refine(&self, dnf: &mut Dnf, price: f64) {
        let reserve = self.effort_left() / 2;
        for _ in 0..dnf.terms.len() {
            if self.effort_left() <= reserve {
                break;
            }
            let term = dnf.terms.remove(0);
            let open = self.open(dnf, [price; 2]);
            let term = self.polish(term, &open);
            if self.pays(&term, &open, dnf) {
                dnf.terms.push(term);
            }
        }
    }

    /// Adds terms for as long as one that pays is found within so many `tries`.
    fn extend(&self, dnf: &mut Dnf, prices: [f64; 2], tries: usize, rng: &mut Random) {
        while dnf.terms.len() < MOST_TERMS
            && let Some(term) = self.new_term(dnf, prices, tries, rng)
        {
            dnf.terms.push(term);
        }
    }

    /// The shortest description on the way from `dnf` to false, dropping what is missed least.
    pub fn prune(&self, mut dnf: Dnf) -> Dnf {
        let mut best = (self.length(&dnf), dnf.clone());
        while !dnf.terms.is_empty() {
            let errors = self.columns.errors(&dnf);
            let price = self.errors_length(errors + 1) - self.errors_length(errors);
            let mut weakest = (f64::INFINITY, 0, None);
            for (i, open) in self.opens(&dnf, price).enumerate() {
                let term = &dnf.terms[i];
                let worth = self.worth(term, &open);
                let wider = term.lits().iter().map(|lit| Some(term.without(lit.var())));
                for rest in wider.chain([None]) {
                    let loss = worth - rest.as_ref().map_or(0.0, |rest| self.worth(rest, &open));
                    if loss < weakest.0 {
                        weakest = (loss, i, rest);
                    }
                }
            }
            dnf.terms.remove(weakest.1);
            dnf.terms.extend(weakest.2);
            let length = self.length(&dnf);
            if length < best.0 {
                best = (length, dnf.clone());
            } else if length > best.0 + HOPELESS {
                break;
            }
        }
        best.1
    }

    /// Drops the literals that only excuse a few rows of a cause that does not always act.
    ///
    /// Where label 1 is rare, errors are rare overall and so cost much, though they may be common
    /// among the rows that `dnf` covers. Here they cost what their rate among those rows warrants.
    pub fn widen(&self, mut dnf: Dnf) -> Dnf {
        let [hits, leaks] =
            self.columns.tally(&self.columns.all.minus(&self.columns.outside(&dnf)));
        let odds = hits as f64 / leaks as f64;
        if !odds.is_finite() {
            return dnf;
        }
        for _ in 0..dnf.terms.len() {
            let mut term = dnf.terms.remove(0);
            let open = self.open(&dnf, [odds.ln().max(1.0); 2]);
            while let Some(wider) = self.wider(&term, &open) {
                term = wider;
            }
            dnf.terms.push(term);
        }
        dnf
    }

    fn formula_length(&self, dnf: &Dnf) -> f64 {
        dnf.terms.iter().map(|term| self.term_length(term)).sum::<f64>()
            - ln_factorial(dnf.terms.len())
    }

    fn errors_length(&self, errors: usize) -> f64 {
        let rows = self.columns.len;
        // Which rows are wrong, and how many. A formula gains nothing by being mostly wrong.
        let few = errors.min(rows / 2);
        let which = ln_factorial(rows) - ln_factorial(few) - ln_factorial(rows - few);
        which + 2.0 * (errors as f64).ln_1p() + (errors - few) as f64
    }

    fn lit_length(&self, lit: Lit) -> f64 {
        self.lengths[usize::from(lit.value())][lit.var()].into()
    }

    fn term_length(&self, term: &Term) -> f64 {
        let frame = self.frames.get(term.width()).copied();
        term.lits().iter().map(|&lit| self.lit_length(lit)).sum::<f64>()
            + frame.unwrap_or_else(|| -self.prior.ln_term(term.width()))
    }
}
