//! The likelihood of noisy labels, with the error rates unknown and integrated out.

use std::sync::LazyLock;

/// How a formula's values compare with the labels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Confusion {
    /// Positive examples on which it is true.
    pub hits: usize,
    /// Negative examples on which it is true.
    pub leaks: usize,
    /// Positive examples on which it is false.
    pub strays: usize,
    /// Negative examples on which it is false.
    pub rejects: usize,
}

/// The hits and the leaks of one term.
pub(super) type Part = (usize, usize);

/// The prior of an error rate: zero with probability `never`, else Beta(`wrong`, `right`).
struct RatePrior {
    never: f64,
    wrong: usize,
    right: usize,
}

/// A failure may hide at any rate.
const LEAKS: RatePrior = RatePrior { never: 0.2, wrong: 1, right: 1 };
/// The chance that all terms hide at the same rate.
const ONE_RATE: f64 = 0.7;
/// Stray failures are seldom there at all, and then about this many times rarer than true ones.
const NO_STRAYS: f64 = 0.8;
const STRAY_RARITY: usize = 30;

/// Failures that are all strays have no true ones to be rarer than, so that is all but ruled out.
/// Failing now and then whatever the variables is the constant true with a low rate.
const LN_ONLY_STRAYS: f64 = -20.0;

impl Confusion {
    /// The number of labels that the formula gets wrong.
    pub fn errors(self) -> usize {
        self.leaks + self.strays
    }

    /// The chance that the next label is true, where the formula has `value`.
    pub fn chance(self, value: bool) -> f64 {
        match value {
            true => 1.0 - self.chance_of_leaks(1),
            false => self.stray_prior().chance_of_errors(self.strays, self.rejects, 1),
        }
    }

    /// The chance that `tries` more labels are all false where the formula is true.
    pub fn chance_of_leaks(self, tries: usize) -> f64 {
        LEAKS.chance_of_errors(self.leaks, self.hits, tries)
    }

    fn stray_prior(self) -> RatePrior {
        let right = STRAY_RARITY * (self.hits + self.leaks + 1) / (self.hits + 1);
        RatePrior { never: NO_STRAYS, wrong: 1, right }
    }

    /// `parts` splits the hits and leaks among terms, each of which may have a rate of its own.
    pub(super) fn ln_likelihood(self, parts: &[Part]) -> f64 {
        let Confusion { hits, strays, rejects, .. } = self;
        let only_strays = if hits == 0 && strays > 0 { LN_ONLY_STRAYS } else { 0.0 };
        let (ln_leaks, _) = self.one_rate_or_several(parts);
        ln_leaks + self.stray_prior().ln_evidence(strays, rejects) + only_strays
    }

    /// For each of `parts`, the chance that the next label is true where its term holds.
    pub(super) fn rates(self, parts: &[Part]) -> impl Iterator<Item = f64> {
        let (shared, (_, one_rate)) = (self.chance(true), self.one_rate_or_several(parts));
        let own = |&(hits, leaks): &Part| 1.0 - LEAKS.chance_of_errors(leaks, hits, 1);
        parts.iter().map(move |part| one_rate * shared + (1.0 - one_rate) * own(part))
    }

    /// The log-probability of the hits and leaks, and the chance that they have one rate.
    fn one_rate_or_several(self, parts: &[Part]) -> (f64, f64) {
        let shared = LEAKS.ln_evidence(self.leaks, self.hits);
        if parts.len() < 2 || self.leaks == 0 {
            return (shared, 1.0);
        }
        let own: f64 = parts.iter().map(|&(hits, leaks)| LEAKS.ln_evidence(leaks, hits)).sum();
        let ratio = ONE_RATE + (1.0 - ONE_RATE) * (own - shared).min(600.0).exp();
        (shared + ratio.ln(), ONE_RATE / ratio)
    }
}

impl RatePrior {
    /// The chance that the next `tries` labels are all wrong.
    fn chance_of_errors(&self, wrong: usize, right: usize, tries: usize) -> f64 {
        (self.ln_evidence(wrong + tries, right) - self.ln_evidence(wrong, right)).exp()
    }

    #[inline]
    fn ln_evidence(&self, wrong: usize, right: usize) -> f64 {
        let slab =
            ln_beta(self.wrong + wrong, self.right + right) - ln_beta(self.wrong, self.right);
        match wrong {
            0 => (self.never + (1.0 - self.never) * slab.exp()).ln(),
            _ => (1.0 - self.never).ln() + slab,
        }
    }
}

#[inline]
fn ln_beta(a: usize, b: usize) -> f64 {
    ln_factorial(a - 1) + ln_factorial(b - 1) - ln_factorial(a + b - 1)
}

#[inline]
pub(super) fn ln_factorial(n: usize) -> f64 {
    static SMALL: LazyLock<Vec<f64>> = LazyLock::new(|| {
        let sums = (0..4096).scan(0.0, |sum, n| {
            *sum += f64::from(n.max(1)).ln();
            Some(*sum)
        });
        sums.collect()
    });
    let stirling =
        |n: f64| n * n.ln() - n + (std::f64::consts::TAU * n).ln() / 2.0 + 1.0 / (12.0 * n);
    SMALL.get(n).copied().unwrap_or_else(|| stirling(n as f64))
}
