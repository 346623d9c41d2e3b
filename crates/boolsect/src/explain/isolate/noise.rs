//! How far one run can be believed: a posterior over a few kinds of black box.

use crate::explain::options::Repeatability;
use crate::explain::tuning::{KINDS_OF_NOISE, Kind};

/// The runs of one mixture, and the chance beforehand that it is one that fails.
#[derive(Clone, Copy)]
pub struct Sample {
    pub failed: usize,
    pub passed: usize,
    pub prior: f64,
}

/// The weight of each of [`KINDS_OF_NOISE`].
pub struct Noise([f64; KINDS_OF_NOISE.len()]);

impl Noise {
    pub fn fit(samples: impl Iterator<Item = Sample>, repeatability: Repeatability) -> Noise {
        let mut noise = Noise(KINDS_OF_NOISE.map(|kind| kind.prior));
        match repeatability {
            Repeatability::Unknown => {}
            Repeatability::Flaky => noise.0[0] = 0.0,
            Repeatability::Deterministic => noise.0[1..].iter_mut().for_each(|w| *w /= 100.0),
        }
        noise.normalise();
        for sample in samples {
            for (weight, kind) in noise.0.iter_mut().zip(KINDS_OF_NOISE) {
                *weight *= likelihoods(sample, kind).iter().sum::<f64>();
            }
            noise.normalise();
        }
        noise
    }

    fn normalise(&mut self) {
        let total = self.0.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        self.0.iter_mut().for_each(|weight| *weight /= total);
    }

    /// The expectation of `f` over the kinds.
    pub fn mean(&self, f: impl Fn(Kind) -> f64) -> f64 {
        self.0.iter().zip(KINDS_OF_NOISE).map(|(weight, kind)| weight * f(kind)).sum()
    }

    /// The chance that the mixture is one that fails.
    pub fn fails(&self, sample: Sample) -> f64 {
        self.mean(|kind| {
            let [fails, passes] = likelihoods(sample, kind);
            fails / (fails + passes).max(f64::MIN_POSITIVE)
        })
    }

    /// Whether the black box is likelier steady than not.
    pub fn is_steady(&self) -> bool {
        self.0[0] > 0.5
    }
}

/// The chance of the sample's runs together with its being one that fails, and one that passes.
fn likelihoods(Sample { failed, passed, prior }: Sample, kind: Kind) -> [f64; 2] {
    let runs = |rate: f64| rate.powi(failed as i32) * (1.0 - rate).powi(passed as i32);
    [prior * runs(1.0 - kind.hidden), (1.0 - prior) * runs(kind.stray)]
}
