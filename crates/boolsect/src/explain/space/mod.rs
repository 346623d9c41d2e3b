//! The configurations of a black box: its knobs, and which of their settings may go together.

mod domain;
mod knob;
mod legal;
mod names;
mod propagate;
mod region;

pub(super) use domain::Domain;
pub(super) use knob::Knob;
pub(super) use legal::{legal, simplify};
pub use names::{Choice, Space};
pub(super) use region::Region;
