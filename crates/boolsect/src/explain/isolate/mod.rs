//! Isolating: why *this* configuration fails when *that* one passes, and what cures it.
//!
//! The knobs in which the two differ are the *changes*, and a *mixture* is the passing
//! configuration with some of them applied. The culprit is a least set that fails when applied. The
//! fix is the same search from the other side: a least set that passes when undone.
//!
//! All of it is a pure function of the runs. So a wrong result costs runs, but leaves nothing behind
//! once it is outweighed.

mod changes;
mod count;
mod cut;
mod effects;
mod goal;
mod minimal;
mod mixtures;
mod noise;
mod scale;
mod side;
mod thrift;

pub(super) use changes::Changes;
pub(super) use count::Count;
pub(super) use effects::Measures;
pub(super) use goal::{Aim, Findings, Obstacle, findings, next};
pub(super) use minimal::{Minimal, is_tried_in_parts};
pub(super) use scale::{Estimate, Scale};
