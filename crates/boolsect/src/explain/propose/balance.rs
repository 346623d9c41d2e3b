//! Setting the knobs that a run does not care about, so that every run helps the checks.
//!
//! Random settings cover a given three of them, 99 times in 100, in 35 runs. If each knob is on in
//! exactly half of the runs, and otherwise random, 26 are enough. So each knob draws its setting
//! from an urn that holds as many ons as offs for the runs planned, without putting it back.
//! (Always undoing the last run's imbalance is greedier and worse: it takes 32.)

use rand::RngExt;

use crate::Random;
use crate::fit::{Mask, Table};
use crate::logic::Assignment;

/// A set of runs within which `width` settings at a time are to be covered.
pub struct Urn {
    /// The runs so far.
    pub rows: Mask,
    /// How many more are planned, the next one included.
    pub planned: f64,
    pub width: usize,
    /// How much it counts beside the other urns.
    pub weight: f64,
}

/// Draws a setting for every variable of `table` from all the `urns` at once.
pub fn draw(table: &Table, urns: &[Urn], rng: &mut Random) -> Assignment {
    // Urns overlap, so their advice is averaged rather than added, and then trusted a little more.
    let weights = || urns.iter().filter(|urn| urn.width > 1).map(|urn| urn.weight);
    let (sum, squares) = (weights().sum::<f64>(), weights().map(|w| w * w).sum::<f64>());
    let trust = (sum * sum / squares).sqrt() / sum;

    let mut odds = vec![1f32; table.vars()];
    for urn in urns {
        let power = if urn.width > 1 { trust * urn.weight } else { 1.0 };
        let advice: Vec<f32> =
            (0..=urn.rows.count()).map(|on| urn.odds(on).powf(power) as f32).collect();
        for (odds, on) in odds.iter_mut().zip(table.count_columns(&urn.rows)) {
            *odds *= advice[on as usize];
        }
    }
    let word = |odds: &[f32]| {
        let on = |odds: &f32| rng.random::<f32>() * (1.0 + odds) >= 1.0;
        odds.iter().map(on).enumerate().fold(0, |word, (bit, on)| word | u64::from(on) << bit)
    };
    Assignment::from_words(table.vars(), odds.chunks(64).map(word))
}

impl Urn {
    /// The odds of on to off for a knob that has been on `on` times.
    fn odds(&self, on: usize) -> f64 {
        const RESIDUE: f64 = 0.002;
        let (on, off) = (on as f64, (self.rows.count() - on) as f64);
        let planned = self.planned.max(1.0);
        let left = |used: f64| match self.width {
            // Single settings need only be seen once, by the last run planned.
            1 => planned + if used == 0.0 { 1.0 } else { -1.0 },
            _ => ((on + off + planned) / 2.0 - used).max(0.0),
        };
        (left(on) + RESIDUE) / (left(off) + RESIDUE)
    }
}
