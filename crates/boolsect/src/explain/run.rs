//! The words of ask and tell.

use serde::{Deserialize, Serialize};

use crate::logic::Assignment;

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// The failure sought did not show.
    Pass,
    /// The failure sought showed.
    Fail,
    /// The configuration could not be tested. No conclusion about the failure is drawn from it.
    CannotTell,
}

/// What a failure says went wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symptom {
    pub(super) text: String,
    /// Never empty.
    pub(super) errors: Vec<String>,
}

impl Symptom {
    /// One that is like another only if their texts are equal.
    pub fn new(text: impl Into<String>) -> Symptom {
        Symptom::of_errors(text, Vec::new())
    }

    /// One that is shown as `text`, and is like any other with which it shares one of `errors`.
    /// Those should hold nothing that varies between runs. The first names its kind.
    pub fn of_errors(text: impl Into<String>, errors: Vec<String>) -> Symptom {
        let text = text.into();
        Symptom { errors: if errors.is_empty() { vec![text.clone()] } else { errors }, text }
    }
}

/// Why a search asked for a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Purpose {
    /// It was given, or is an extreme, or nothing is known yet to reason from.
    Opening,
    /// A run made alone, to see that the black box behaves as it did.
    Control,
    /// It mixes the failing configuration with the passing one, to find the culprit or the fix.
    Isolate,
    /// Its number is needed for a baseline, or for the size of an effect.
    Measure,
    /// An earlier result is in doubt.
    Repeat,
    /// It lies between a failure and a pass, to find one knob that matters.
    Bisect,
    /// The formulas that fit the runs disagree on it.
    Halve,
    /// The checks need it.
    Check,
}

/// A configuration to run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trial {
    /// The number under which to tell its outcome, counting from 1.
    pub number: usize,
    /// The settings of the knobs.
    pub configuration: Assignment,
}

/// A finished run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    /// The number of its [`Trial`].
    pub number: usize,
    /// The settings of the knobs.
    pub configuration: Assignment,
    /// How it ended.
    pub outcome: Outcome,
}

/// What a search wants next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// Run this, and tell the outcome.
    Run(Trial),
    /// Nothing is worth running until an outstanding trial is told.
    Wait,
    /// The search is over, and no trial is outstanding.
    Done,
}
