//! The mixtures as seen from one end: sets to apply until it fails, or to undo until it passes.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::mixtures::{Mixtures, Tally};
use crate::explain::rerun::Rate;
use crate::explain::run::{Outcome, Purpose};
use crate::explain::tuning::{DOUBTFUL, Kind, MOST_SKIPS, SURE};
use crate::logic::Assignment;

/// What stands between the runs so far and the next finding.
pub enum Need {
    /// A run of the mixture that applies these changes.
    Run(Purpose, Assignment),
    /// The end of a pending run. Meanwhile, these sets may well be the least to reach this outcome.
    Wait(Outcome, Vec<Assignment>),
    /// None: a count is the cause, and no least set would mean anything.
    Counted,
    /// No run would help.
    Stuck(Obstacle),
}

/// Why there is nothing to isolate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    FailingPasses,
    FailingCannotTell,
    PassingFails,
    PassingCannotTell,
    /// A mixture that must be repeated no longer tells.
    NoLongerTells,
    /// The numbers of the two ends do not differ beyond their noise.
    NoGap,
    FailingIsBetter,
    /// They do, but no changes that were isolated do by themselves.
    NoEffect,
}

/// A set *hits* if it turns the outcome to `goal`, and *misses* if it leaves the other verdict.
pub struct Side<'a> {
    pub goal: Outcome,
    pub mixtures: &'a Mixtures<'a>,
    pub sets: IndexMap<Assignment, &'a Tally, FxBuildHasher>,
}

impl<'a> Side<'a> {
    pub fn new(goal: Outcome, mixtures: &'a Mixtures<'a>) -> Side<'a> {
        let sets = mixtures.tallies.iter().map(|(set, tally)| (applied(goal, set), tally));
        Side { goal, mixtures, sets: sets.collect() }
    }

    /// The verdict of a miss.
    pub fn other(&self) -> Outcome {
        if self.goal == Outcome::Fail { Outcome::Pass } else { Outcome::Fail }
    }

    pub fn none(&self) -> Assignment {
        Assignment::constant(self.mixtures.changes.count(), false)
    }

    pub fn all(&self) -> Assignment {
        Assignment::constant(self.mixtures.changes.count(), true)
    }

    /// The changes of `set` in the order in which they are tried. Changes mostly need earlier ones,
    /// so they are applied from the first, and undone from the last.
    pub fn order(&self, set: &Assignment) -> Vec<usize> {
        let mut order = set.ones().collect_vec();
        if self.goal == Outcome::Pass {
            order.reverse();
        }
        order
    }

    /// The place of a change in that order, among all changes.
    pub fn rank(&self, change: usize) -> usize {
        if self.goal == Outcome::Fail { change } else { self.mixtures.changes.count() - 1 - change }
    }

    /// The changes of `set` that belong to the same knob as `change`, in order.
    pub fn steps_within(&self, change: usize, set: &Assignment) -> Vec<usize> {
        let steps = self.mixtures.changes.steps(change).filter(|&step| set.get(step));
        steps.sorted_by_key(|&step| self.rank(step)).collect()
    }

    /// The last change of each knob in `set`, from the last knob to the first.
    pub fn last_steps(&self, set: &Assignment) -> Vec<usize> {
        let same_knob = |&a: &usize, &b: &usize| self.mixtures.changes.steps(a).contains(&b);
        self.order(set).into_iter().rev().dedup_by(same_knob).collect()
    }

    /// Whether `set` turns so few knobs that there may have been a run without each.
    pub fn is_small(&self, set: &Assignment) -> bool {
        let knobs = set.ones().dedup_by(|&a, b| self.mixtures.changes.steps(a).contains(b));
        knobs.take(self.sets.len()).count() < self.sets.len()
    }

    /// Whether the cause could be a count, rather than a fix or a number's effect.
    pub fn may_count(&self) -> bool {
        self.goal == Outcome::Fail && self.mixtures.facts.options.metric.is_none()
    }

    /// The chance that a set is one that hits.
    pub fn belief(&self, tally: &Tally) -> f64 {
        if self.goal == Outcome::Fail { tally.fails } else { 1.0 - tally.fails }
    }

    /// The sets that have hit, unless that is outweighed.
    pub fn hits(&self) -> impl Iterator<Item = &Assignment> {
        self.sets.iter().filter(|(_, tally)| self.has_hit(tally)).map(|(set, _)| set)
    }

    fn has_hit(&self, tally: &Tally) -> bool {
        !tally.rows(self.goal).is_empty() && self.belief(tally) >= DOUBTFUL
    }

    /// The chance that a set which hits would miss in so many runs.
    pub fn hiding(&self, runs: usize) -> f64 {
        let chance = |kind: Kind| if self.goal == Outcome::Fail { kind.hidden } else { kind.stray };
        self.mixtures.noise.mean(|kind| chance(kind).powi(runs as i32))
    }

    /// The legal set most like `wish` that holds it and lies within `most`.
    pub fn legal_between(&self, wish: &Assignment, most: &Assignment) -> Option<Assignment> {
        let near = self.mixtures.changes.legal_near(&applied(self.goal, wish), &minus(most, wish));
        Some(applied(self.goal, &near?))
    }

    pub fn is_legal(&self, set: &Assignment) -> bool {
        self.legal_between(set, set).is_some()
    }

    /// How `set` ends, once that is known. One that the constraints forbid cannot tell.
    pub fn outcome(&self, set: &Assignment) -> Result<Outcome, Need> {
        let Some(tally) = self.sets.get(set) else {
            return if self.is_legal(set) { Err(self.run(set)) } else { Ok(Outcome::CannotTell) };
        };
        let accidents = !self.mixtures.facts.skipped_by_accident.is_empty();
        let tries = if accidents { Rate::EVEN } else { Rate::ALWAYS }.glance();
        match () {
            _ if self.has_hit(tally) => Ok(self.goal),
            _ if !tally.rows(self.other()).is_empty() => Ok(self.other()),
            // However unlikely its hit, as under masking, only a run can make it a miss.
            _ if tally.tells() => Err(self.run(set)),
            _ if tally.untestable.len() >= tries => Ok(Outcome::CannotTell),
            _ => Err(self.run(set)),
        }
    }

    /// One more run of `set`, unless one is going.
    pub fn run(&self, set: &Assignment) -> Need {
        let Some(tally) = self.sets.get(set) else {
            return Need::Run(Purpose::Isolate, applied(self.goal, set));
        };
        let last_verdict = tally.failed.iter().chain(&tally.passed).max();
        match tally.untestable.iter().filter(|&row| Some(row) > last_verdict).count() {
            _ if !tally.pending.is_empty() => Need::Wait(self.goal, Vec::new()),
            MOST_SKIPS.. => Need::Stuck(Obstacle::NoLongerTells),
            _ => Need::Run(Purpose::Repeat, applied(self.goal, set)),
        }
    }

    /// Repeats a set that has hit if that is in doubt, or becomes so as ever more of its subsets
    /// miss. All that follows is built on it.
    pub fn make_sure(&self, set: &Assignment) -> Result<(), Need> {
        let Some(tally) = self.sets.get(set).filter(|tally| tally.tells()) else { return Ok(()) };
        let last = tally.failed.iter().chain(&tally.passed).max();
        let subsets = self.sets.iter().filter(|(subset, _)| subset.is_below(set));
        let misses = subsets.flat_map(|(_, tally)| tally.rows(self.other()));
        let misses = misses.filter(|&row| Some(row) > last).count();
        let (belief, miss) = (self.belief(tally), (1.0 + self.hiding(1)) / 2.0);
        // Workers bring many misses at once, and only one of them is news.
        let news = if self.mixtures.facts.is_crowded() { misses / 8 } else { misses };
        match belief < SURE || belief * miss.powi(news as i32) < 1.0 - belief {
            true => Err(self.run(set)),
            false => Ok(()),
        }
    }
}

/// The changes that are applied when `set` is turned on the side of `goal`, and the reverse.
pub fn applied(goal: Outcome, set: &Assignment) -> Assignment {
    if goal == Outcome::Fail { set.clone() } else { set.combine(set, |word, _| !word) }
}

pub fn minus(set: &Assignment, other: &Assignment) -> Assignment {
    set.combine(other, |a, b| a & !b)
}

pub fn union(set: &Assignment, other: &Assignment) -> Assignment {
    set.combine(other, |a, b| a | b)
}

/// The set of these changes, among as many as `like` is among.
pub fn set_of(like: &Assignment, changes: &[usize]) -> Assignment {
    Assignment::from_ones(like.len(), changes.iter().copied())
}
