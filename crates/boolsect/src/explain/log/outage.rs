//! Outages: stretches of runs that end alike whatever their knobs, as when a token has expired.
//!
//! A *control* is a repeat of a configuration that once ended otherwise. When the controls too
//! keep ending as the stretch does, it is the black box that has changed.

use itertools::Itertools;

use super::trials::Log;
use crate::explain::rerun::Rate;
use crate::explain::run::Outcome;
use crate::explain::tuning::{BURST, CONTROLS, FALSE_ALARM};

/// The finished runs, cut wherever the outcome changes.
pub fn streaks(log: &Log) -> impl Iterator<Item = &[usize]> {
    log.told.chunk_by(|&a, &b| log[a].outcome == log[b].outcome)
}

/// A row of each of the few configurations among `before` that are surest to end as `verdict`.
/// Several take turns, since any one of them may have ended so by accident.
pub fn controls(log: &Log, before: &[usize], verdict: Outcome) -> Vec<usize> {
    let first_after = before.iter().max().map_or(0, |last| last + 1);
    let wavered = |row: usize| {
        let earlier = log.twins(row).iter().filter(|&&twin| twin < first_after);
        !earlier.filter_map(|&twin| log[twin].outcome).all_equal()
    };
    let rows = before.iter().copied().filter(|&row| log[row].outcome == Some(verdict));
    log.distinct(rows).k_smallest_by_key(CONTROLS, |&row| (wavered(row), row)).collect()
}

/// The controls for a streak of `outcome`, and how many runs of them show an outage.
pub fn test(log: &Log, before: &[usize], outcome: Option<Outcome>) -> (Vec<usize>, usize) {
    let [passes, failures] = [Outcome::Pass, Outcome::Fail].map(|v| controls(log, before, v));
    match outcome {
        Some(Outcome::Pass) => {
            let failed = |&row: &usize| log[row].outcome == Some(Outcome::Fail);
            let could = before.iter().filter(|&&row| log.twins(row).iter().any(failed)).count();
            let seen = before.iter().filter(|row| failed(row)).count() as f64 / could.max(1) as f64;
            (failures, Rate::known(seen.min(Rate::RARE.mean())).tries(FALSE_ALARM))
        }
        Some(Outcome::CannotTell) if passes.is_empty() => (failures, Rate::EVEN.tries(FALSE_ALARM)),
        _ => (passes, Rate::EVEN.tries(FALSE_ALARM)),
    }
}

/// Whether the controls show that `streak`, which follows the runs `before`, is an outage.
pub fn is_outage(log: &Log, before: &[usize], streak: &[usize]) -> bool {
    let repeats = streak.iter().filter(|&&row| log[row].alone && log.twins(row)[0] < streak[0]);
    let repeats = repeats.counts_by(|&row| log[row].configuration);
    if repeats.values().sum::<usize>() < Rate::EVEN.tries(FALSE_ALARM) {
        return false;
    }
    let (controls, tries) = test(log, before, log[streak[0]].outcome);
    let repeats = controls.iter().map(|&row| repeats.get(&log[row].configuration).unwrap_or(&0));
    repeats.min().is_some_and(|&least| least >= tries / controls.len())
}

/// An outage that was over before the controls could show it: a long streak that holds all
/// of `wavering`, the runs of its outcome whose configuration has also ended otherwise.
pub fn burst<'a>(log: &'a Log, wavering: &[usize]) -> Option<&'a [usize]> {
    let first = wavering.first()?;
    let streak = streaks(log).find(|streak| streak.contains(first))?;
    (streak.len() >= BURST && wavering.iter().all(|row| streak.contains(row))).then_some(streak)
}
