//! The regression with a full covariance, as in an extended Kalman filter.
//!
//! Columns of a table tend to go together. A variance for each weight alone then takes the same
//! evidence several times over, and settles too soon.

use multiversion::multiversion;

use super::regression::{Belief, Step};

/// A lesson adds this to the variance of each weight in it, so that the weights can follow a stream
/// that changes, and so that rounding does not eat up the covariance.
const DRIFT: f32 = 1e-5;

/// A feature and its value.
pub(super) type Feature = (usize, f32);

#[derive(Clone, Debug, Default)]
pub(crate) struct Joint {
    pub means: Vec<f32>,
    pub covariance: Vec<Vec<f32>>,
}

impl Joint {
    /// Adds a weight that is independent of the others.
    pub fn push(&mut self, prior: Belief) {
        self.covariance.iter_mut().for_each(|row| row.push(0.0));
        self.covariance.push([vec![0.0; self.means.len()], vec![prior.variance]].concat());
        self.means.push(prior.mean);
    }

    /// The log-odds of a row. `gain` becomes their covariance with each weight.
    pub(super) fn log_odds(&self, features: &[Feature], gain: &mut Vec<f32>) -> Belief {
        gain.clear();
        gain.resize(self.means.len(), 0.0);
        multiply(&self.covariance, features, gain);
        let dot = |vector: &[f32]| features.iter().map(|&(i, x)| vector[i] * x).sum::<f32>();
        Belief { mean: dot(&self.means), variance: dot(gain).max(0.0) }
    }

    /// Takes the `step` for a row whose log-odds had this `variance` and `gain`.
    pub(super) fn learn(&mut self, features: &[Feature], variance: f32, gain: &[f32], step: Step) {
        // However weighty the row, some of the variance must be left.
        let shrinkage = step.curvature.min(0.9 / variance);
        self.means.iter_mut().zip(gain).for_each(|(mean, gain)| *mean += gain * step.slope);
        subtract_square(&mut self.covariance, gain, shrinkage);
        features.iter().for_each(|&(i, _)| self.covariance[i][i] += DRIFT * step.curvature);
    }

    pub fn is_sound(&self) -> bool {
        let len = self.means.len();
        self.covariance.len() == len
            && self.covariance.iter().all(|row| row.len() == len)
            && self.covariance.iter().flatten().chain(&self.means).all(|x| x.abs() < 1e6)
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn multiply(matrix: &[Vec<f32>], features: &[Feature], product: &mut [f32]) {
    for &(i, x) in features {
        product.iter_mut().zip(&matrix[i]).for_each(|(sum, entry)| *sum += entry * x);
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn subtract_square(matrix: &mut [Vec<f32>], vector: &[f32], factor: f32) {
    for (row, x) in matrix.iter_mut().zip(vector) {
        let x = factor * x;
        row.iter_mut().zip(vector).for_each(|(entry, y)| *entry -= x * y);
    }
}
