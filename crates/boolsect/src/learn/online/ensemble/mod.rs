//! The default learner for streams of named attributes: rules and weights, in a vote.

mod candidates;
mod census;
mod condition;
pub(crate) mod curve;
mod cuts;
pub(crate) mod drift;
pub(crate) mod induction;
pub(crate) mod interactions;
pub(crate) mod joint;
pub(crate) mod linear;
mod matcher;
pub(crate) mod pace;
mod refit;
pub(crate) mod regression;
pub(crate) mod rules;
pub(crate) mod sample;
mod spotter;
mod summary;
pub(crate) mod vocabulary;
pub(crate) mod vote;

use super::{Attributes, InfiniteWinnow, Row, Update};
pub use condition::{Condition, Test};
use induction::{Induction, Lesson};
use linear::Linear;
pub use summary::{Fit, RuleRecord, Summary, Weighty};
use vote::{HUNCH, Opinions, REGRESSION, RULES, Vote, WINNOW};

/// The memory cap, in bytes, unless [`Ensemble::set_memory`] gives another.
pub const DEFAULT_MEMORY: usize = 64 << 20;

/// A regression that is out of the running sees every row for this long, then every second row for
/// as long again, then every fourth, and so on down to one in [`LONGEST_REST`]. Looking up weights is the dearest step.
const PATIENCE: u64 = 1 << 12;
const LONGEST_REST: u64 = 256;

/// An online learner that needs no tuning, gives readable rules and survives wrong labels.
///
/// Four experts vote by weighted majority: short rules fitted to the mistakes and to a sample of
/// the other rows, a bolder formula fitted to the same, a logistic regression, and Winnow. While
/// rules keep up, only a mistake gives weights to new attributes.
#[derive(Clone, Debug)]
pub struct Ensemble {
    pub(crate) seed: u64,
    pub(crate) memory: usize,
    /// The number of rows learned from.
    pub(crate) rows: u64,
    /// For how many of the last rows the regression has been out of the running.
    pub(crate) outclassed: u64,
    pub(crate) has_forgotten: bool,
    pub(crate) vote: Vote,
    pub(crate) induction: Induction,
    pub(crate) linear: Linear,
}

impl Ensemble {
    /// A learner that has seen nothing. The same seed and rows give the same predictions.
    pub fn new(seed: u64) -> Self {
        Ensemble {
            seed,
            memory: DEFAULT_MEMORY,
            rows: 0,
            outclassed: 0,
            has_forgotten: false,
            vote: Vote::default(),
            induction: Induction::default(),
            linear: Linear::default(),
        }
    }

    /// Caps its memory at `bytes`. The attributes get a quarter, up to 2 GiB; the sample of rows
    /// gets a twelfth, up to 32 MiB. The rest is for the sample from before a change, for fitting
    /// rules, for reading, and for what the allocator holds back in each thread.
    pub fn set_memory(&mut self, bytes: usize) {
        self.memory = bytes;
    }

    /// The most mistakes that it makes on a disjunction of `r` attributes, in rows of up to `m`,
    /// unless the memory cap makes it forget.
    pub fn mistake_bound(r: usize, m: usize) -> usize {
        let winnow = InfiniteWinnow::new(1, Update::Demotion).mistake_bound(r, m).unwrap_or(0);
        // Each mistake takes nearly a quarter off the experts' total weight, of which Winnow keeps
        // a share of 2^-(winnow + 2) or more. That allows 2.42 mistakes for each of those halvings.
        (5 * (winnow + 2)).div_ceil(2)
    }

    /// The number of rows learned from.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// The label that it expects of a row. This changes nothing that it has learned.
    pub fn predict(&mut self, attributes: Attributes) -> bool {
        let opinions = self.ask(attributes);
        self.vote.majority(opinions)
    }

    /// Predicts, and then learns from the row if it has a label and a weight above zero. Returns
    /// the prediction.
    pub fn trial(&mut self, row: Row) -> bool {
        let mut opinions = self.ask(row.attributes);
        let prediction = self.vote.majority(opinions);
        let Some(label) = row.label.filter(|_| row.weight > 0.0) else { return prediction };
        self.rows += 1;

        if prediction != label || opinions[WINNOW] == Some(!label) {
            self.linear.admit(row.attributes);
            // Resting or not, Winnow must see every mistake for its bound to carry over.
            opinions[WINNOW] = Some(self.linear.winnow_trial(label));
        } else if self.lag() >= vote::OUT
            && opinions[REGRESSION].is_some()
            && self.linear.doubted(label)
        {
            // Where no rule will do, weights need all the evidence they can get.
            self.linear.admit(row.attributes);
        }
        if opinions[REGRESSION].is_some() {
            self.linear.update_regression(label, row.weight);
        }
        self.has_forgotten |= self.linear.shrink_to((self.memory / 4).min(1 << 31));
        self.vote.update(opinions.map(|opinion| opinion.unwrap_or(prediction) != label));
        self.outclassed = if self.vote.is_out(REGRESSION) { self.outclassed + 1 } else { 0 };

        let lag = self.lag();
        let changed_at = self.induction.theory.changed_at;
        self.induction.update(&Lesson {
            row: self.rows,
            attributes: row.attributes,
            label,
            room: (self.memory / 12).min(32 << 20),
            wants_hunch: self.vote.keeps_up(HUNCH, RULES) && lag < vote::OUT,
            lag,
            seed: self.seed.rotate_left(32) ^ self.rows,
        });
        if self.induction.theory.changed_at != changed_at {
            self.linear.unsettle();
        }
        prediction
    }

    /// How many more mistakes the better of rules and hunch has made of late than the regression.
    fn lag(&self) -> i32 {
        self.vote.lag(RULES, REGRESSION).min(self.vote.lag(HUNCH, REGRESSION))
    }

    /// Takes a row in hand. Experts that are out of the running rest: Winnow, lest its mistakes
    /// fill the memory, and the regression, for speed.
    fn ask(&mut self, attributes: Attributes) -> Opinions {
        let period = 1 << (self.outclassed / PATIENCE).min(LONGEST_REST.ilog2().into());
        let asks_regression =
            self.outclassed & (period - 1) == 0 || self.induction.suspects_change();
        let asks_winnow = !self.vote.is_out(WINNOW);
        if asks_regression || asks_winnow {
            self.linear.look_up(attributes);
        }
        let rules = &mut self.induction.theory.rules;
        rules.look_up(attributes);
        let mut opinions = Opinions::default();
        opinions[RULES] = Some(rules.predict());
        opinions[HUNCH] = Some(rules.hunch_predicts());
        opinions[REGRESSION] = asks_regression.then(|| self.linear.regression_predicts());
        opinions[WINNOW] = asks_winnow.then(|| self.linear.winnow_predicts());
        opinions
    }

    /// Whether its parts agree with each other and its numbers could have come from learning, as
    /// they may not in a damaged file.
    pub(crate) fn is_sound(&self) -> bool {
        are_counts([self.rows, self.outclassed])
            && self.linear.is_sound()
            && self.induction.is_sound()
    }
}

/// Whether a stream could be long enough to give these counts, which are then far from overflowing.
fn are_counts(counts: impl IntoIterator<Item = u64>) -> bool {
    counts.into_iter().all(|count| count < 1 << 60)
}
