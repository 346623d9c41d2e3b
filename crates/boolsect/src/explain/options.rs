//! What the caller knows, promises and wants.

use serde::{Deserialize, Serialize};

use super::error::{Error, MAX_DEPTH};
use crate::logic::Assignment;

/// Whether a configuration always ends the same way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Repeatability {
    /// Surprising results are run again, to find out.
    #[default]
    Unknown,
    /// A promise that it does, so that nothing is run twice.
    Deterministic,
    /// A failing configuration may pass.
    Flaky,
}

/// How far a search goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Until {
    /// To a least set of changes that makes the passing configuration fail.
    Cause,
    /// On to a least set of changes that makes the failing configuration pass.
    Fix,
    /// To the whole formula of when the black box fails.
    #[default]
    Formula,
}

/// Which way a number is worse, if that is the outcome.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Worse {
    /// As for a time.
    More,
    /// As for a throughput.
    Less,
}

/// What is known of a knob beforehand. It steers the search for a culprit, and is never evidence.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hint {
    /// How likely it is to blame, beside the others. 1 by default.
    pub suspicion: f32,
    /// Whether runs may well not tell if the knobs before it are changed and it is not.
    pub tied: bool,
    /// What changing it adds to the cost of a run, where a run with no change costs 1. If any knob
    /// has a cost, a culprit is sought in small mixtures first, and the failing configuration may
    /// never be run. 0 by default.
    #[serde(default, skip_serializing_if = "is_free")]
    pub cost: f32,
}

fn is_free(cost: &f32) -> bool {
    *cost == 0.0
}

impl Default for Hint {
    fn default() -> Self {
        Hint { suspicion: 1.0, tied: false, cost: 0.0 }
    }
}

/// The settings of a [`Search`](super::Search).
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// How far to go. To isolate, `failing` and `passing` default to all on and all off.
    pub until: Until,
    /// The outcome is a number: tell each run that gives one as a pass, and then
    /// [`measure`](super::Search::measure) it. The whole formula is then every effect.
    pub metric: Option<Worse>,
    /// The same seed and the same answers, in the same order, give the same runs.
    pub seed: u64,
    /// Check for missed causes of up to this many settings. 3 by default.
    pub depth: usize,
    /// Let the depth follow what is found: look further among the kin of each cause, and one
    /// setting deeper, up to 4, once there are several causes. On by default.
    pub deepen: bool,
    /// The chance that the checks hit a given error. 0.99 by default.
    pub confidence: f64,
    /// A promise that turning a switch on never cures the failure.
    pub monotone: bool,
    /// Whether a configuration always ends the same way.
    pub repeatability: Repeatability,
    /// Give up after this many runs. By default 1,000, doubled for each step of depth past 4.
    pub max_runs: Option<usize>,
    /// Configurations believed to fail. They are run first, not trusted.
    pub failing: Vec<Assignment>,
    /// Configurations believed to pass. They are run next.
    pub passing: Vec<Assignment>,
    /// Vary only the knobs in which the `failing` and `passing` configurations differ.
    pub between: bool,
    /// One for each variable of the space, or none.
    pub hints: Vec<Hint>,
    /// How often this black box has failed in earlier searches, in none of which a configuration
    /// both failed and passed. Isolating then repeats fewer runs to rule out flakiness.
    pub steady_failures: usize,
    /// The caller will check the culprit by other runs, so repeat none while the black box seems steady.
    pub draft: bool,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            until: Until::Formula,
            metric: None,
            seed: 0,
            depth: 3,
            deepen: true,
            confidence: 0.99,
            monotone: false,
            repeatability: Repeatability::Unknown,
            max_runs: None,
            failing: Vec::new(),
            passing: Vec::new(),
            between: false,
            hints: Vec::new(),
            steady_failures: 0,
            draft: false,
        }
    }
}

impl Options {
    /// [`Options::max_runs`], or its default.
    pub fn run_limit(&self) -> usize {
        self.max_runs.unwrap_or(1000 << self.depth.clamp(4, MAX_DEPTH).saturating_sub(4))
    }

    /// Whether the search keeps to the mixtures of a failing and a passing configuration.
    pub fn only_isolates(&self) -> bool {
        self.until != Until::Formula || self.metric.is_some()
    }

    pub(super) fn tolerance(&self) -> f64 {
        1.0 - self.confidence
    }

    pub(super) fn may_repeat(&self) -> bool {
        self.repeatability != Repeatability::Deterministic
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        if !(0.5..=0.9999).contains(&self.confidence) {
            return Err(Error::Confidence(self.confidence));
        }
        if !(1..=MAX_DEPTH).contains(&self.depth) {
            return Err(Error::Depth(self.depth));
        }
        Ok(())
    }
}
