//! The checks: what must have been run before a formula may be called the answer.
//!
//! They know nothing of the committee, its prior or why a run was chosen. What is owed depends
//! only on the hypothesis, the options and the runs.

mod coverage;
mod excuses;
mod hypothesis;
mod points;
mod proof;
mod shapes;
mod shown;
mod verifier;
mod zone;

pub(super) use coverage::{Tuples, coverage_rate};
pub(super) use hypothesis::Hypothesis;
pub(super) use shapes::{Need, Reach};
pub(super) use verifier::{Basis, Open, Owed, Verifier};
pub(super) use zone::Hiding;
