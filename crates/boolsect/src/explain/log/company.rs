//! Runs that disturb each other, as when they share a file or a port.
//!
//! That looks like flakiness, until the runs are made alone: flakiness stays, and this goes.

use itertools::Itertools;

use super::trials::Log;
use crate::explain::rerun::Rate;
use crate::explain::tuning::{COMPANY_SAMPLE, DISTURBED};
use crate::fit::Mask;

/// What running side by side does to the runs.
#[derive(Clone, Copy, PartialEq)]
pub enum Company {
    Harmless,
    /// It is open, and this row is the next to repeat alone.
    InDoubt(usize),
    Harmful,
}

/// What the runs `kept` show of it.
pub fn company(log: &Log, kept: &Mask, tolerance: f64) -> Company {
    let runs = |row: usize| log.twins(row).iter().filter(|&&twin| kept.contains(twin));
    let outcomes = |row| runs(row).map(|&twin| log[twin].outcome);
    let alone = |row| runs(row).filter(|&&twin| log[twin].alone).map(|&twin| log[twin].outcome);
    let distinct = || log.distinct(kept.rows());
    let crowded = distinct().filter(|&row| runs(row).count() > alone(row).count()).collect_vec();
    let disputed = crowded.iter().copied().filter(|&row| !outcomes(row).all_equal()).collect_vec();
    if disputed.is_empty() || distinct().any(|row| !alone(row).all_equal()) {
        return Company::Harmless;
    }

    // A few repeats of the first dispute settle most cases of plain flakiness.
    let first = Some(disputed[0]).filter(|&row| alone(row).count() < Rate::EVEN.glance());
    let mut sample = crowded.iter().copied().take(COMPANY_SAMPLE);
    if let Some(row) = first.or_else(|| sample.find(|&row| alone(row).next().is_none())) {
        return Company::InDoubt(row);
    }
    let (least, share) = DISTURBED;
    let in_sample =
        crowded.iter().take(COMPANY_SAMPLE).filter(|row| disputed.contains(row)).count();
    if in_sample < least && disputed.len() < least.max((share * crowded.len() as f64) as usize) {
        return Company::Harmless;
    }
    let repeats: usize = disputed.iter().map(|&row| alone(row).count().saturating_sub(1)).sum();
    let next = disputed.into_iter().min_by_key(|&row| alone(row).count());
    next.filter(|_| repeats < Rate::RARE.tries(tolerance))
        .map_or(Company::Harmful, Company::InDoubt)
}
