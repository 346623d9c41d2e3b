//! Choosing runs. All of this may be heuristic, as nothing here can make an answer pass for checked.

mod balance;
mod control;
mod cover;
mod guesses;
mod halve;
mod opening;
mod posterior;
mod relevant;
mod retest;
mod splitting;
mod strategy;

pub(super) use opening::hopeless;
pub(super) use strategy::Strategy;
