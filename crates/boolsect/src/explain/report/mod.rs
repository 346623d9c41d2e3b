//! The answer of a search: as data, how it is drawn up, and in words.

mod conclusion;
mod data;
mod formula;
mod progress;
mod scope;
mod wording;

pub(super) use conclusion::conclude;
pub use data::{Evidence, Fix, Flakiness, Pair, Progress, Report, Status};
pub use formula::{Cause, Condition, Formula, Setting};
pub(super) use progress::progress;
