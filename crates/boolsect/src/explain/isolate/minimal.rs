//! The evidence that a set is a least one. It rests on runs of the very mixtures that it names,
//! not on how the set was found.

use itertools::Itertools;

use super::changes::Changes;
use super::side::{Need, Obstacle, Side, minus, set_of, union};
use crate::explain::rerun::Rate;
use crate::explain::run::Outcome;
use crate::explain::tuning::*;
use crate::logic::Assignment;

/// A set that hits, and does not without any one of its changes.
#[derive(Clone)]
pub struct Minimal {
    pub set: Assignment,
    /// The least groups without which it misses. One of several changes is a group of which each
    /// part cannot tell, or a stretch of an ordered knob's steps. Without any other change it cannot tell.
    pub groups: Vec<Assignment>,
}

impl Minimal {
    /// The changes that are to blame.
    pub fn blamed(&self) -> Assignment {
        self.groups.iter().fold(set_of(&self.set, &[]), |all, group| union(&all, group))
    }
}

/// Runs `set` without each of its changes, and without those that may work only together.
pub fn minimal(side: &Side, set: &Assignment) -> Result<Minimal, Need> {
    let misses_without = |group: &Assignment| match side.outcome(&minus(set, group)) {
        Ok(outcome) if outcome != side.goal => Ok(outcome == side.other()),
        Ok(_) => Err(Need::Wait(side.goal, Vec::new())),
        Err(need) => Err(hoping_for(need, set)),
    };
    let (mut groups, mut needed) = (Vec::new(), Vec::new());
    for last in side.last_steps(set) {
        match steps_to_blame(&side.steps_within(last, set), side, set, misses_without)? {
            Some(group) => groups.push(group),
            None => needed.push(last),
        }
    }
    let whole_knobs = |lasts: &[usize]| {
        set_of(set, &lasts.iter().flat_map(|&last| side.steps_within(last, set)).collect_vec())
    };

    // Changes that need each other are alike in every mixture that could tell.
    let telling = side.sets.iter().filter(|(_, tally)| tally.tells()).collect_vec();
    let history = |&change: &usize| telling.iter().map(|(set, _)| set.get(change)).collect_vec();
    needed.sort_by_cached_key(history);
    for alike in needed.chunk_by(|a, b| history(a) == history(b)).filter(|alike| alike.len() > 1) {
        let whole = whole_knobs(alike);
        let (misses, found) = (misses_without(&whole)?, groups.len());
        for part in parts(alike).map(|part| whole_knobs(&part)) {
            let least = !groups[found..].iter().any(|group| group.is_below(&part));
            groups.extend((least && misses_without(&part)?).then_some(part));
        }
        groups.extend((misses && groups.len() == found).then_some(whole));
    }

    if groups.is_empty() {
        let misses = side.sets.iter().filter(|(_, tally)| !tally.rows(side.other()).is_empty());
        let subsets = misses.map(|(subset, _)| subset).filter(|&x| x.is_below(set) && x != set);
        let group = subsets.max_by_key(|x| x.count_ones()).map_or(set.clone(), |x| minus(set, x));
        if !misses_without(&group)? {
            return Err(Need::Stuck(Obstacle::PassingCannotTell));
        }
        groups.push(group);
    }
    Ok(Minimal { set: set.clone(), groups })
}

/// The fewest last `steps` of one knob without which `set` misses. That is the very last, unless the
/// values just before it cannot tell: then the widest gap between the runs is halved in turn.
fn steps_to_blame(
    steps: &[usize],
    side: &Side,
    set: &Assignment,
    misses_without: impl Fn(&Assignment) -> Result<bool, Need>,
) -> Result<Option<Assignment>, Need> {
    let after = |kept: usize| set_of(set, &steps[kept..]);
    if misses_without(&after(steps.len() - 1))? {
        return Ok(Some(after(steps.len() - 1)));
    }
    let others = minus(set, &after(0));
    let on_the_way = side.sets.iter().filter(|(x, _)| others.is_below(x) && x.is_below(set));
    let kept = |x: &Assignment| x.count_ones() - others.count_ones();
    let missed = on_the_way.clone().filter(|(x, tally)| *x != set && tally.tells());
    let start = missed.map(|(x, _)| kept(x)).max();
    let mut tried = on_the_way.map(|(x, _)| kept(x)).filter(|&n| Some(n) >= start).collect_vec();
    tried.extend([start.unwrap_or(0), steps.len() - 1]);
    tried.sort_unstable();
    tried.dedup();
    let widest = tried.iter().tuple_windows().max_by_key(|&(a, b)| b - a);
    if let Some((a, b)) = widest.filter(|&(a, b)| b - a > 1 && tried.len() < MOST_UNTESTABLE_STEPS)
    {
        misses_without(&after(a.midpoint(*b)))?;
    }
    Ok(misses_without(&after(tried[0]))?.then(|| after(tried[0])))
}

/// The subsets of two or more of `changes`, of as many sizes as are few enough to run.
fn parts(changes: &[usize]) -> impl Iterator<Item = Vec<usize>> {
    let sizes = (2..changes.len()).map(|size| changes.iter().copied().combinations(size));
    let affordable = sizes.scan(0, |total, parts| {
        *total += parts.clone().take(MOST_PARTS + 1).count();
        (*total <= MOST_PARTS).then_some(parts)
    });
    affordable.flatten()
}

/// Whether every part of a group was left out in turn.
pub fn is_tried_in_parts(group: &Assignment, all: &Changes) -> bool {
    let changes = group.ones().dedup_by(|&a, b| all.steps(a).contains(b)).collect_vec();
    if changes.len() == 1 {
        return group.count_ones() < MOST_UNTESTABLE_STEPS;
    }
    changes.len() < 3 || parts(&changes).any(|part| part.len() + 1 == changes.len())
}

/// Repeats the runs behind `found` until no flakiness, slip or outage could have made it up.
pub fn confirm(side: &Side, found: &Minimal) -> Result<(), Need> {
    let (Minimal { set, groups }, facts) = (found, side.mixtures.facts);
    let unchecked = facts.options.draft && side.mixtures.noise.is_steady();
    if (unchecked || !facts.options.may_repeat()) && !facts.flaky {
        return Ok(());
    }
    let tolerance = facts.options.tolerance();
    let repeat_unless = |holds: bool, what: &Assignment| match holds {
        true => Ok(()),
        false => Err(hoping_for(side.run(what), set)),
    };
    let misses = |less: &Assignment| side.sets[less].rows(side.other());
    let witnesses = groups.iter().map(|group| minus(set, group)).collect_vec();

    // A hit, a miss and the hit again cannot all come from one change in the black box. It comes
    // first, as a hit that repeats speaks against flakiness, and so saves repeats of the misses.
    let (tally, latest) = (side.sets[set], |rows: &[usize]| rows.last().copied());
    let hits = tally.rows(side.goal);
    let mut all_misses = side.sets.values().flat_map(|tally| tally.rows(side.other()));
    let between = all_misses.by_ref().filter(|&row| Some(row) > hits.first()).min().copied();
    repeat_unless(between.is_some(), &witnesses[0])?;
    let witnessed = witnesses.iter().map(|less| misses(less).first().copied()).max().flatten();
    repeat_unless(latest(hits) > between.max(witnessed), set)?;

    // Among many changes, some innocent ones are absent from any few runs that hid a hit.
    let changes = side.last_steps(&side.all()).len() as f64;
    // The kinds of noise can explain a rare failure away as strays, so its own rate counts too.
    let holding = || side.sets.iter().filter(|(x, _)| set.is_below(x)).map(|(_, tally)| tally);
    let [failed, passed] =
        [Outcome::Fail, Outcome::Pass].map(|o| holding().map(|tally| tally.rows(o).len()).sum());
    let is_rare = facts.flaky && side.goal == Outcome::Fail && !side.mixtures.noise.is_steady();
    let rate = if is_rare { Rate::observed(failed, passed) } else { Rate::ALWAYS };
    let hiding = |runs| side.hiding(runs).max(rate.hiding().nth(runs).unwrap_or(0.0));
    let doubt = |rest: &Assignment, innocent: usize| {
        let without = side.sets.iter().filter(|(x, _)| rest.is_below(x) && !set.is_below(x));
        let odds = if innocent == groups.len() { NO_KNOB } else { NEEDLESS };
        let runs = without.map(|(x, _)| misses(x).len()).sum();
        (odds * changes.powi(innocent as i32)).max(1.0) * hiding(runs)
    };
    for (group, less) in groups.iter().zip(&witnesses) {
        repeat_unless(
            doubt(less, 1).max(odds_of_an_earlier_step(side, group, less)) <= tolerance,
            less,
        )?;
    }
    for group in groups.iter().filter(|_| groups.len() > 2) {
        let with_it = witnesses.iter().filter(|less| group.is_below(less));
        let least_run = with_it.min_by_key(|less| misses(less).len()).unwrap_or(set);
        repeat_unless(doubt(group, groups.len() - 1) <= tolerance, least_run)?;
    }

    repeat_unless(side.belief(tally) >= 1.0 - tolerance, set)
}

/// The odds that an ordered knob hits from one of the steps in `less` on, rather than from `group`.
/// Every miss that had such a step would have hidden a hit.
fn odds_of_an_earlier_step(side: &Side, group: &Assignment, less: &Assignment) -> f64 {
    let suspicion = |step| f64::from(side.mixtures.changes.hint(step).suspicion);
    let steps = group.ones().flat_map(|step| side.steps_within(step, less)).unique().collect_vec();
    let others = minus(less, &set_of(less, &steps));
    let on_the_way = side.sets.iter().filter(|(x, _)| others.is_below(x) && x.is_below(less));
    let misses = on_the_way.map(|(x, tally)| (x, tally.rows(side.other()).len())).collect_vec();
    let hidden = |step| misses.iter().filter(|(x, _)| x.get(step)).map(|(_, runs)| runs).sum();
    let odds: f64 = steps.iter().map(|&step| suspicion(step) * side.hiding(hidden(step))).sum();
    odds / group.ones().map(suspicion).sum::<f64>().max(f64::MIN_POSITIVE)
}

/// While a run for `set` is pending, the other workers go on as if `set` were the answer.
fn hoping_for(need: Need, set: &Assignment) -> Need {
    match need {
        Need::Wait(goal, _) => Need::Wait(goal, vec![set.clone()]),
        need => need,
    }
}
