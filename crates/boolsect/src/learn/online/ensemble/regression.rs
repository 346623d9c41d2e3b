//! Logistic regression that needs no learning rate, for what no short rule describes.
//!
//! It holds a Gaussian belief about each weight, and makes one Newton step a row. A weight moves in
//! proportion to its variance, so rare features learn fast and common ones settle.

use std::iter::Sum;
use std::ops::Add;

/// No weight becomes so certain that it cannot follow a stream that changes.
const LEAST_VARIANCE: f32 = 1e-3;

/// What is believed of a weight, or of the log-odds of label 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Belief {
    pub mean: f32,
    pub variance: f32,
}

/// What a label teaches about the log-odds: the slope and the curvature of its log-likelihood.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub slope: f32,
    pub curvature: f32,
}

impl Belief {
    /// A weight about which nothing has been learned.
    pub const fn prior(variance: f32) -> Belief {
        Belief { mean: 0.0, variance }
    }

    /// What a feature of value `x` with this weight adds to the log-odds.
    #[inline]
    pub fn times(self, x: f32) -> Belief {
        Belief { mean: self.mean * x, variance: self.variance * x * x }
    }

    /// Uncertain log-odds predict like smaller, certain ones (MacKay 1992).
    #[inline]
    fn damping(self) -> f32 {
        (1.0 + std::f32::consts::FRAC_PI_8 * self.variance).sqrt().recip()
    }

    /// The certain log-odds that predict as these do.
    #[inline]
    pub fn moderated(self) -> f32 {
        self.damping() * self.mean
    }

    /// What `label` teaches, if these were its log-odds.
    pub(super) fn step(self, label: bool, importance: f32) -> Step {
        let (damping, chance) = (self.damping(), 1.0 / (1.0 + (-self.moderated()).exp()));
        // A weighty row counts as its repeats would: each teaches less than the one before.
        let repeats = if importance > 1.0 { 1.0 + importance.ln() } else { importance };
        Step {
            slope: repeats * damping * (f32::from(label) - chance),
            curvature: repeats * damping * damping * chance * (1.0 - chance),
        }
    }

    /// Moves the weight of a feature of value `x`.
    #[inline]
    pub(super) fn learn(&mut self, x: f32, step: Step) {
        self.mean += self.variance * x * step.slope;
        let shrinkage = 1.0 + self.variance * x * x * step.curvature;
        self.variance = (self.variance / shrinkage).max(LEAST_VARIANCE);
    }

    /// The square of the number of standard deviations from zero.
    #[inline]
    pub fn significance(self) -> f32 {
        self.mean * self.mean / self.variance
    }

    /// Whether learning could have led to this weight. Others may grow past what can be saved.
    pub fn is_sound(&self) -> bool {
        self.mean.abs() < 1e12 && (LEAST_VARIANCE..=1e3).contains(&self.variance)
    }
}

impl Add for Belief {
    type Output = Belief;

    #[inline]
    fn add(self, other: Belief) -> Belief {
        Belief { mean: self.mean + other.mean, variance: self.variance + other.variance }
    }
}

impl Sum for Belief {
    #[inline]
    fn sum<I: Iterator<Item = Belief>>(beliefs: I) -> Belief {
        beliefs.fold(Belief::default(), Add::add)
    }
}
