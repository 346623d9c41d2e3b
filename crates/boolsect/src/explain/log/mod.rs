//! The runs, and what they show of the black box itself.
//!
//! [`Log`] holds every trial as it was told. [`Facts`] is a pure function of it: which runs count
//! as evidence, and which promises still stand.

mod company;
mod facts;
mod outage;
mod promises;
mod symptoms;
mod trials;

pub(super) use facts::Facts;
pub use facts::{Reason, SetAside};
pub(super) use outage::controls;
pub use promises::Contradiction;
pub(super) use trials::Log;
