//! Failures that come with too many changes, whichever of some set they are.
//!
//! The shortest prefix that fails has just enough of them. So without one that counts it passes, and
//! any other that counts makes up for that: two group tests, which find the knobs that count.

use std::collections::VecDeque;

use itertools::Itertools;
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::side::{Need, Side, minus, set_of, union};
use crate::explain::run::Outcome;
use crate::explain::tuning::*;
use crate::logic::{Assignment, Dnf, Term};

/// It fails with `at_least` of the changes `of`.
#[derive(Clone)]
pub struct Count {
    pub at_least: usize,
    pub of: Assignment,
    /// All the changes, but for just too few of those. It has passed.
    pub most: Assignment,
    /// Whether each of them was shown to count, rather than a sample.
    pub each_shown: bool,
}

/// What the runs say of a count.
#[derive(Clone, Default)]
pub enum Counted {
    #[default]
    No,
    /// There seems to be one of few sets: this formula, whose own checks claim more.
    Few(Dnf),
    Many(Count),
}

/// Why a search for a count does not go on.
enum Stop {
    Need(Need),
    Refuted,
    Few(Dnf),
}

/// The count that explains every run, if one does.
pub fn count(causing: &Side) -> Result<Counted, Need> {
    let changes = causing.mixtures.changes;
    let plain = causing.mixtures.facts.domain.ruled.is_empty()
        && (0..changes.count()).all(|change| changes.steps(change).len() == 1);
    match plain.then(|| Counter(causing).search()) {
        Some(Ok(count)) => Ok(Counted::Many(count)),
        Some(Err(Stop::Few(dnf))) => Ok(Counted::Few(dnf)),
        Some(Err(Stop::Need(need))) => Err(need),
        Some(Err(Stop::Refuted)) | None => Ok(Counted::No),
    }
}

struct Counter<'a>(&'a Side<'a>);

impl Counter<'_> {
    fn search(&self) -> Result<Count, Stop> {
        let (all, changes) = (self.0.all(), self.0.all().ones().collect_vec());
        let set = |changes: &[usize]| set_of(&all, changes);
        self.expect(&all, true)?;
        self.expect(&set(&[]), false)?;
        let last = first_that(&changes, |some| self.fails(&set(some)))?;
        let (before, after) = (&changes[..last], &changes[last + 1..]);
        let (short, enough) = (set(before), set(&changes[..=last]));
        // It neither fails alone nor is needed, as the knobs of a plain cause are.
        self.expect(&set(&[last]), false)?;
        self.expect(&minus(&all, &set(&[last])), true)?;
        match self.check(last + 1, all.clone()) {
            Err(Stop::Refuted) => {}
            checked => return checked,
        }

        let is_missed = |some: &[usize]| Ok(!self.fails(&minus(&enough, &set(some)))?);
        let makes_up = |some: &[usize]| self.fails(&union(&short, &set(some)));
        let (inside, outside) = (first_that(before, is_missed)?, first_that(after, makes_up)?);
        self.expect(&set(&[outside]), false)?;
        self.expect(&union(&minus(&enough, &set(&[inside])), &set(&[outside])), true)?;
        let inside = each_that(before, &is_missed)?;
        let of = [&inside[..], &[last], &each_that(after, &makes_up)?].concat();
        self.check(inside.len() + 1, set(&of))
    }

    /// Each change that counts must be among just enough that fail, and be missed by just too few.
    fn check(&self, at_least: usize, of: Assignment) -> Result<Count, Stop> {
        let (side, mut counted) = (self.0, of.ones().collect_vec());
        let (size, rng) = (counted.len(), &mut side.mixtures.facts.rng());
        let sets = (0..at_least.min(size - at_least)).map(|i| (size - i) as f64 / (i + 1) as f64);
        let predicted =
            |set: &Assignment| set.count_ones() - minus(set, &of).count_ones() >= at_least;
        let is_against = |set: &&Assignment| match side.outcome(set) {
            Ok(Outcome::Fail) => !predicted(set),
            Ok(Outcome::Pass) => predicted(set) && side.mixtures.noise.is_steady(),
            _ => false,
        };
        let is_sure = |set: &&Assignment| !(1.0 - SURE..SURE).contains(&side.sets[*set].fails);
        if side.sets.keys().filter(is_sure).any(|x| is_against(&x)) {
            return Err(Stop::Refuted);
        } else if sets.product::<f64>() <= FEW_SETS {
            let settings = of.ones().map(|change| side.mixtures.changes.setting(change));
            return Err(Stop::Few(settings.combinations(at_least).filter_map(Term::new).collect()));
        }

        counted.shuffle(rng);
        let blocks = |length: usize| {
            let (counted, of) = (&counted, &of);
            (0..size)
                .step_by(length)
                .map(move |at| set_of(of, &counted[at.min(size - length)..][..length]))
        };
        let spare = size - at_least + 1;
        let failing = blocks(at_least).take(MOST_COUNT_CHECKS);
        let passing = blocks(spare).take(MOST_COUNT_CHECKS).map(|block| minus(&side.all(), &block));
        let most = passing.clone().next().ok_or(Stop::Refuted)?;
        // Other causes and exceptions would show on either side of the threshold.
        let random = (0..RANDOM_COUNT_CHECKS).map(|i| {
            let number = rng.random_range(if i % 2 == 0 {
                at_least / 2..at_least
            } else {
                at_least..size + 1
            });
            let some = counted.sample(rng, number).copied().collect_vec();
            union(&set_of(&of, &some), &minus(&Assignment::random(of.len(), 0.5, rng), &of))
        });
        for set in failing.interleave(passing).chain(random.collect_vec()) {
            self.expect(&set, predicted(&set))?;
        }
        let each_shown = size.div_ceil(at_least.min(spare)) <= MOST_COUNT_CHECKS;
        Ok(Count { at_least, of, most, each_shown })
    }

    fn expect(&self, set: &Assignment, fails: bool) -> Result<(), Stop> {
        if self.fails(set)? == fails { Ok(()) } else { Err(Stop::Refuted) }
    }

    /// Whether `set` fails, once the noise leaves no doubt.
    fn fails(&self, set: &Assignment) -> Result<bool, Stop> {
        let (side, outcome) = (self.0, self.0.outcome(set).map_err(Stop::Need)?);
        let doubt = if side.mixtures.noise.is_steady() { 1.0 - SURE } else { 0.02 };
        match outcome {
            Outcome::CannotTell => Err(Stop::Refuted),
            _ if (doubt..SURE).contains(&side.sets[set].fails) => Err(Stop::Need(side.run(set))),
            outcome => Ok(outcome == Outcome::Fail),
        }
    }
}

/// The last change of the shortest prefix that holds a `positive`.
fn first_that(
    changes: &[usize],
    positive: impl Fn(&[usize]) -> Result<bool, Stop>,
) -> Result<usize, Stop> {
    let (mut negative, mut length) = (0, changes.len());
    if changes.is_empty() || !positive(changes)? {
        return Err(Stop::Refuted);
    }
    while length - negative > 1 {
        let middle = negative.midpoint(length);
        *if positive(&changes[..middle])? { &mut length } else { &mut negative } = middle;
    }
    Ok(changes[negative])
}

/// Every change that is `positive`, by splitting each group that holds one. One is known to.
fn each_that(
    changes: &[usize],
    positive: &dyn Fn(&[usize]) -> Result<bool, Stop>,
) -> Result<Vec<usize>, Stop> {
    let (mut groups, mut found) = (VecDeque::from([changes]), Vec::new());
    while let Some(group) = groups.pop_front() {
        if let [only] = group {
            found.push(*only);
            continue;
        }
        let (left, right) = group.split_at(group.len() / 2);
        let in_left = positive(left)?;
        groups.extend(in_left.then_some(left));
        groups.extend((!in_left || positive(right)?).then_some(right));
    }
    Ok(found)
}
