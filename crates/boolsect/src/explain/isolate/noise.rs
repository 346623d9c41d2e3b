//! How far one run can be believed: a posterior over a few kinds of black box.

use crate::explain::tuning::Kind;

/// The runs of one mixture, and the chance beforehand that it is one that fails.
#[derive(Clone, Copy)]
pub struct Sample {
    pub failed: usize,
    pub passed: usize,
    pub prior: f64,
}

/// Some kinds, each with its posterior as its prior. The first is the steadiest.
pub struct Noise(Vec<Kind>);

impl Noise {
    pub fn fit(samples: impl Iterator<Item = Sample>, kinds: &[Kind]) -> Noise {
        let mut noise = Noise(kinds.to_vec());
        noise.normalise();
        for sample in samples {
            for kind in &mut noise.0 {
                kind.prior *= likelihoods(sample, *kind).iter().sum::<f64>();
            }
            noise.normalise();
        }
        noise
    }

    fn normalise(&mut self) {
        let total = self.mean(|_| 1.0).max(f64::MIN_POSITIVE);
        self.0.iter_mut().for_each(|kind| kind.prior /= total);
    }

    /// The expectation of `f` over the kinds.
    pub fn mean(&self, f: impl Fn(Kind) -> f64) -> f64 {
        self.0.iter().map(|&kind| kind.prior * f(kind)).sum()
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
        self.0[0].prior > 0.5 && self.0[0].hidden < 0.05
    }
}

/// The chance of the sample's runs together with its being one that fails, and one that passes.
fn likelihoods(Sample { failed, passed, prior }: Sample, kind: Kind) -> [f64; 2] {
    let runs = |rate: f64| rate.powi(failed as i32) * (1.0 - rate).powi(passed as i32);
    [prior * runs(1.0 - kind.hidden), (1.0 - prior) * runs(kind.stray)]
}
