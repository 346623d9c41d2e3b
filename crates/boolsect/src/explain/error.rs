//! Why a search refuses its input.

use crate::logic::ParseError;

/// The most variables that a [`Space`](super::Space) may have: switches, and values of choices.
pub const MAX_KNOBS: usize = 4_000_000;

/// The most values that one choice may have, unless it is ordered and the search only isolates.
pub const MAX_VALUES: usize = 1_000;

/// The greatest [`Options::depth`](super::Options::depth). Each step doubles the checks' runs.
pub const MAX_DEPTH: usize = 8;

/// Bad knobs, rules or options, or a misuse of ask and tell.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message is its variant's documentation")]
pub enum Error {
    #[error("there are no knobs to vary")]
    NoKnobs,
    #[error("there are more than {MAX_KNOBS} knobs")]
    TooManyKnobs,
    #[error("two knobs would both be spelled `{0}`")]
    DuplicateName(String),
    #[error("the choice `{0}` needs from 1 to {MAX_VALUES} values, or more if it is ordered")]
    ValueCount(String),
    #[error("`{0}` is no knob, and no value of a choice")]
    UnknownName(String),
    #[error("a configuration needs exactly one value for the choice `{0}`")]
    NotOneValue(String),
    #[error("a configuration has {found} variables, where the space has {expected}")]
    WrongLength { found: usize, expected: usize },
    #[error("in the constraint `{rule}`, {cause}")]
    Rule { rule: String, cause: ParseError },
    #[error("no configuration meets all the constraints")]
    Unsatisfiable,
    #[error("{kind} configuration number {number} breaks a constraint, so it cannot be run")]
    BreaksRule { kind: &'static str, number: usize },
    #[error("searching between configurations needs a failing and a passing one that differ")]
    NothingBetween,
    #[error(
        "the failing and the passing configuration are the same, so there is nothing to isolate; unless given, they are everything on and everything off"
    )]
    NoChanges,
    #[error("the confidence must be from 0.5 to 0.9999, not {0}")]
    Confidence(f64),
    #[error("the depth must be from 1 to {MAX_DEPTH}, not {0}")]
    Depth(usize),
    #[error("run {0} was never asked for, or is already answered")]
    UnknownRun(usize),
    #[error("run {0} is already known")]
    DuplicateRun(usize),
    #[error("stopped on request")]
    Cancelled,
}
