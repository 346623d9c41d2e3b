//! Noticing that the rules have begun to fail more often than they used to.

use super::are_counts;

/// The usual error rate is an average over about this many rows.
const MEMORY: f32 = 4000.0;

/// A lower rate counts as this, so that a few mistakes in a row are no alarm.
const LEAST_RATE: f32 = 0.01;

/// How many times as high the odds of a mistake are taken to be after a change.
const RISE: f32 = 3.0;

/// Evidence of a change, in nats: enough to prepare for one, and enough to act.
const SUSPICION: f32 = 5.0;
const ALARM: f32 = 18.0;

/// Page's cumulative sum test on the mistakes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Drift {
    pub rows: f32,
    pub usual_rate: f32,
    pub evidence: f32,
    /// The first row after the change, if there was one, and the mistakes from there on.
    pub start: u64,
    pub mistakes: usize,
}

/// A run of rows with too many mistakes.
pub(crate) struct Alarm {
    pub start: u64,
    pub mistakes: usize,
}

impl Drift {
    pub fn observe(&mut self, row: u64, wrong: bool) -> Option<Alarm> {
        if self.evidence <= 0.0 {
            (self.evidence, self.start, self.mistakes) = (0.0, row, 0);
        }
        if wrong || self.evidence > 0.0 {
            let rate = self.usual_rate.max(LEAST_RATE);
            self.evidence += f32::from(wrong) * RISE.ln() - (rate * (RISE - 1.0)).ln_1p();
            self.mistakes += usize::from(wrong);
        }
        self.rows = (self.rows + 1.0).min(MEMORY);
        // The floor keeps the average clear of subnormal numbers, which are slow.
        self.usual_rate =
            (self.usual_rate + (f32::from(wrong) - self.usual_rate) / self.rows).max(1e-9);
        (self.evidence >= ALARM).then(|| {
            self.evidence = 0.0;
            Alarm { start: self.start, mistakes: self.mistakes }
        })
    }

    pub fn is_suspected(&self) -> bool {
        self.evidence >= SUSPICION
    }

    pub fn is_sound(&self) -> bool {
        (0.0..=MEMORY).contains(&self.rows)
            && (0.0..=1.0).contains(&self.usual_rate)
            && self.evidence.abs() <= ALARM
            && are_counts([self.mistakes as u64])
    }
}
