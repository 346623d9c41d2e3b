//! How much work may go into fitting rules.
//!
//! Rows and mistakes earn credit, and a fit spends it. Work is counted and not timed, so that a
//! seed gives the same predictions on any machine. A step of it takes about a nanosecond.

use super::are_counts;

/// What a row earns, for each byte that rows take in the sample.
const PER_BYTE: f64 = 4.0;

/// The nth mistake earns this, divided by n + [`FIRST_MISTAKES`]. So the first ones, which teach
/// most and come when fits are cheap, may each have a fit, and all of them together earn little.
const PER_MISTAKE: f64 = 2.4e7;
const FIRST_MISTAKES: f64 = 10.0;

/// A long calm does not pay for more than this at once.
const MOST_CREDIT: f64 = 5e8;

/// A fit gains if the share of the sample that is wrong falls to this much of what the last fit left.
const GAIN: f64 = 7.0 / 8.0;

/// A fit that gains is charged its work. For one that does not, the charge doubles for each such
/// fit in a row, up to so many.
const MOST_FUTILE: u8 = 5;

/// It also doubles for each so many mistakes by which the rules trail the regression. Where the
/// labels look clean it halves likewise with their lead, but only so many times.
const LAG_PER_DOUBLING: i32 = 3;
const MOST_HALVINGS: i32 = 3;

#[derive(Clone, Debug, Default)]
pub(crate) struct Pace {
    pub credit: f64,
    pub mistakes: u64,
    /// How many fits in a row have gained nothing.
    pub futile: u8,
    /// The row of the last fit, and the share of the sample that it left wrong.
    pub fitted_at: u64,
    pub error_rate: f64,
}

/// What came of a fit.
pub(super) struct Outcome {
    pub work: usize,
    pub error_rate: f64,
    /// Whether some formula fits the whole sample.
    pub is_clean: bool,
}

impl Pace {
    pub fn earn(&mut self, bytes: f64, is_mistake: bool) {
        self.credit += PER_BYTE * bytes;
        if is_mistake {
            self.mistakes += 1;
            self.credit += PER_MISTAKE / (self.mistakes as f64 + FIRST_MISTAKES);
        }
        self.credit = self.credit.min(MOST_CREDIT);
    }

    /// Debts lapse once the stream has grown severalfold, so that no verdict on a few rows stands.
    pub fn allows_fit(&self, row: u64) -> bool {
        self.credit >= 0.0 || row / (2 + u64::from(self.futile)) >= self.fitted_at
    }

    /// Pays for a fit at `row`, when the rules have made `lag` more mistakes than the regression.
    pub(super) fn charge(&mut self, fit: Outcome, row: u64, lag: i32) {
        let gained = fit.error_rate < GAIN * self.error_rate;
        self.futile = if gained || fit.is_clean { 0 } else { (self.futile + 1).min(MOST_FUTILE) };
        let least = if fit.is_clean { -MOST_HALVINGS } else { 0 };
        let for_lag = if gained { lag.min(0) } else { lag } / LAG_PER_DOUBLING;
        let charge = 2f64.powi(for_lag.max(least) + i32::from(self.futile)) * fit.work as f64;
        self.credit = self.credit.max(0.0) - charge;
        (self.fitted_at, self.error_rate) = (row, fit.error_rate);
    }

    pub fn is_sound(&self) -> bool {
        self.credit.abs() < 1e18 && self.futile <= MOST_FUTILE && are_counts([self.mistakes])
    }
}
