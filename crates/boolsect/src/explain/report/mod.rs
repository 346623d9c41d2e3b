//! The answer of a search: as data, how it is drawn up, and in words.

mod conclusion;
mod data;
mod effects;
mod formula;
mod isolation;
mod progress;
mod scope;
mod symptoms;
mod wording;

pub(super) use conclusion::conclude;
pub use data::{Culprit, Evidence, Fix, Flakiness, Pair, Progress, Report, Status, SymptomFormula};
pub use effects::Effect;
pub use formula::{Cause, Condition, Formula, Setting, Threshold};
pub(super) use isolation::{culprits, isolated, outcomes};
pub(super) use progress::progress;
