//! Measuring how likely an error of some shape is to have been missed.

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rustc_hash::FxHashMap;

use super::shapes::{Need, Shape};
use super::zone::Hiding;
use crate::Random;
use crate::explain::log::Facts;
use crate::explain::tuning::MOST_SAMPLED;
use crate::fit::Mask;
use crate::logic::{Lit, Var, binomial};

/// Ways to pick so many settings on and off from the pool: all of them, or a sample.
pub struct Tuples {
    lits: Vec<Lit>,
    width: usize,
    pub complete: bool,
}

impl Tuples {
    fn all(pool: &[Var], shape: &Shape) -> Tuples {
        let signs = (0..shape.width()).combinations(shape.on).collect_vec();
        let tuples = pool.iter().combinations(shape.width()).cartesian_product(&signs);
        let lits = tuples.flat_map(|(vars, ons)| {
            vars.into_iter().enumerate().map(|(i, &var)| Lit::new(var, ons.contains(&i)))
        });
        Tuples { lits: lits.collect(), width: shape.width(), complete: true }
    }

    pub fn sample(pool: &[Var], shape: &Shape, size: usize, rng: &mut Random) -> Tuples {
        let mut lits: Vec<Lit> = Vec::new();
        for _ in 0..size {
            let start = lits.len();
            while lits.len() < start + shape.width() {
                let var = pool[rng.random_range(0..pool.len())];
                if lits[start..].iter().all(|lit| lit.var() != var) {
                    lits.push(Lit::new(var, lits.len() < start + shape.on));
                }
            }
        }
        Tuples { lits, width: shape.width(), complete: false }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Lit]> {
        let count = self.lits.len().checked_div(self.width).unwrap_or(1);
        (0..count).map(|i| &self.lits[i * self.width..][..self.width])
    }

    /// The chance that a given error of this shape hid from `rows`, if that is over the tolerance.
    /// An error that no run has hit counts only if it is `possible`.
    pub fn shortfall(
        &self,
        (shape, tolerance): (&Shape, f64),
        rows: &Mask,
        hiding: &Hiding,
        facts: &Facts,
        mut possible: impl FnMut(&[Lit]) -> bool,
    ) -> Option<f64> {
        let hits = self.iter().map(|tuple| (tuple, facts.table.count(rows, tuple)));
        let hits = hits.filter(|&(tuple, hits)| hits > 0 || possible(tuple)).map(|(_, hits)| hits);
        if shape.need == Need::All {
            let first_miss = hits.enumerate().find(|&(_, hits)| hits == 0);
            return first_miss.map(|(place, _)| (1.0 / (place + 1) as f64).max(2.0 * tolerance));
        }
        // Most shapes are far from the tolerance, which a small part of a sample shows.
        let (mut sum, mut count, mut look) = (0.0, 0.0, (8.0 / tolerance).round());
        for hits in hits {
            (sum, count) = (sum + hiding.after(hits), count + 1.0);
            if count == look && !self.complete {
                let allowed = tolerance * count;
                if (sum - allowed).abs() > 2.5 * allowed.sqrt() {
                    return (sum > allowed).then_some(sum / count);
                }
                look *= 2.0;
            }
        }
        let margin = if self.complete { 0.0 } else { sum.sqrt() };
        Some((sum + margin) / count).filter(|&miss| miss > tolerance)
    }
}

/// The tuples of each shape. They depend on the seed and the pool alone, and no run is ever aimed
/// at a sampled one.
#[derive(Default)]
pub struct Coverage(FxHashMap<(usize, usize), Tuples>);

impl Coverage {
    pub fn tuples(&mut self, pool: &[Var], shape: &Shape, facts: &Facts) -> &Tuples {
        self.0.entry((shape.on, shape.off)).or_insert_with(|| {
            let population =
                binomial(pool.len(), shape.width()) * binomial(shape.width(), shape.on);
            let sample = (200.0 / facts.options.tolerance()).min(MOST_SAMPLED);
            let seed = facts.options.seed ^ (shape.on << 8 | shape.width()) as u64;
            match shape.width() <= 1 || population <= sample / 2.0 {
                true => Tuples::all(pool, shape),
                false => {
                    Tuples::sample(pool, shape, sample as usize, &mut Random::seed_from_u64(seed))
                }
            }
        })
    }
}

/// The rate at which balanced runs shrink the log of the share of `width` settings left uncovered.
pub fn coverage_rate(width: usize) -> f64 {
    match width {
        0 => f64::INFINITY,
        1 => 2.5,
        2 => 0.5,
        _ => 0.5f64.powi(width as i32) * (1.0 + 0.45 * 0.5f64.powi(width as i32 - 3)),
    }
}
