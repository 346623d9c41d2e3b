//! Winnow's weights and their multiplicative updates, whatever the features stand for.

use serde::{Deserialize, Serialize};

/// What Winnow does after a mistake (Littlestone 1988).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Update {
    /// Doubles the active weights on a missed positive, and zeroes them on a missed negative.
    Elimination,
    /// Halves them instead of zeroing them, so that a wrong label does no lasting harm.
    Demotion,
    /// Keeps a positive and a negative weight for each feature, and moves the two apart by a
    /// factor of `exp(rate)` each. It learns any threshold function, with weights of either sign.
    Balanced {
        /// Best near the target's margin, which is `1 / (2r + 1)` for a disjunction of `r`.
        rate: f64,
    },
}

/// A weight for each of the features `0..len`. An instance is the list of its active features.
#[derive(Clone, Debug)]
pub(crate) struct Weights {
    update: Update,
    pub threshold: f64,
    /// What a promotion makes of a weight of zero: 1 if features start there, else 0.
    revival: f64,
    /// For [`Update::Balanced`], promotions less demotions.
    pub values: Vec<f64>,
}

impl Weights {
    /// For `len` features, each with weight 1, against the threshold `len`.
    pub fn finite(len: usize, update: Update) -> Self {
        let start = if matches!(update, Update::Balanced { .. }) { 0.0 } else { 1.0 };
        Weights { update, threshold: len as f64, revival: 0.0, values: vec![start; len] }
    }

    /// For features without end. They weigh nothing until a mistake promotes them, so that those
    /// never seen need no weight, and the threshold follows the longest instance.
    pub fn infinite(update: Update) -> Self {
        Weights { update, threshold: 1.0, revival: 1.0, values: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Whether the weights are far from overflowing, as they may not be in a damaged file.
    pub fn is_sound(&self) -> bool {
        self.values.iter().chain([&self.threshold]).all(|value| value.abs() < 1e24)
    }

    /// Keeps the features for which `keep`, called on each in turn, is true.
    pub fn retain(&mut self, mut keep: impl FnMut() -> bool) {
        self.values.retain(|_| keep());
    }

    /// Makes room for one more feature.
    pub fn push(&mut self) {
        self.values.push(0.0);
    }

    pub fn predict(&self, active: &[u32]) -> bool {
        let values = active.iter().map(|&feature| self.values[feature as usize]);
        match self.update {
            Update::Balanced { rate } => values.map(|net| (rate * net).sinh()).sum::<f64>() > 0.0,
            _ => values.sum::<f64>() >= self.threshold,
        }
    }

    /// Learns from a mistake on an instance whose right label is `label`.
    pub fn correct(&mut self, active: &[u32], label: bool) {
        if label {
            self.threshold = self.threshold.max(active.len() as f64);
        }
        for &feature in active {
            let value = &mut self.values[feature as usize];
            *value = match (self.update, label) {
                (Update::Balanced { .. }, true) => *value + 1.0,
                (Update::Balanced { .. }, false) => *value - 1.0,
                (_, true) => (*value * 2.0).max(self.revival),
                (Update::Demotion, false) => *value / 2.0,
                (Update::Elimination, false) => 0.0,
            };
        }
    }

    /// The most mistakes on a disjunction of `r` features, one feature being active always.
    /// For infinitely many, `size` is the most that are active at once; otherwise their number.
    pub fn mistake_bound(&self, r: usize, size: usize) -> Option<usize> {
        let doublings = size.next_power_of_two().ilog2() as usize;
        let finite = self.revival == 0.0;
        // Each promotion doubles a relevant weight, and demotions spend what promotions added.
        match self.update {
            Update::Elimination if finite => Some(2 * r * doublings + 1),
            Update::Demotion if finite => Some(3 * r * doublings + 2),
            Update::Elimination => Some(3 * r * (doublings + 1)),
            Update::Demotion => Some(5 * r * (doublings + 1)),
            Update::Balanced { rate } => {
                // A mistake multiplies the sum of all weights by at most cosh(rate), and the
                // target's weights by exp(rate * margin) on average.
                let progress = rate / (2 * r + 1) as f64 - rate.cosh().ln();
                let bound = |features: usize| ((2.0 * features as f64).ln() / progress) as usize;
                let features = |mistakes: usize| if finite { size } else { size * (mistakes + 1) };
                let rising = |&mistakes: &usize| {
                    Some(bound(features(mistakes))).filter(|&next| next > mistakes)
                };
                (progress > 1e-9).then(|| std::iter::successors(Some(0), rising).last())?
            }
        }
    }
}
