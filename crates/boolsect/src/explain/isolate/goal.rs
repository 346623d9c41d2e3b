//! The main loop of isolating: a culprit, then a fix, and any further culprit that shows on the way.

use itertools::Itertools;

use super::changes::Changes;
use super::count::{Count, Counted, count};
use super::cut::reduce;
use super::effects::{Measures, measure};
use super::minimal::{Minimal, confirm, minimal};
use super::mixtures::Mixtures;
pub use super::side::Obstacle;
use super::side::{Need, Side, applied, minus, union};
use super::thrift::narrow;
use crate::explain::log::Facts;
use crate::explain::options::{Repeatability, Until};
use crate::explain::rerun::Rate;
use crate::explain::run::{Outcome, Purpose};
use crate::explain::tuning::GUESSED_FIXES;
use crate::logic::{Assignment, Dnf};

/// What isolating has shown so far.
#[derive(Clone, Default)]
pub struct Findings {
    /// Whether the goal is reached.
    pub complete: bool,
    pub culprits: Vec<Minimal>,
    /// The changes to undo.
    pub fix: Option<Minimal>,
    /// In place of culprits, if the number of changes is the cause.
    pub count: Option<Count>,
    /// The formula that a count of few sets seems to be.
    pub few_sets: Option<Dnf>,
    /// If the outcome is a number.
    pub measures: Option<Measures>,
    /// The least set that is known to fail, while it is being reduced or confirmed.
    pub narrowed_to: Option<Assignment>,
    /// How many changes could be the next to be named.
    pub suspects: usize,
    pub obstacle: Option<Obstacle>,
    /// Whether the black box is likelier flaky than not.
    pub flaky: bool,
}

/// What is looked for among the changes.
#[derive(Clone, Copy)]
pub enum Aim {
    /// The goal of the search or, for the whole formula, its first culprit.
    Goal,
    /// Only whether a count is the cause.
    Count,
}

/// The next run, if there is one before the pending runs end, and what is known without it.
pub fn next(
    aim: Aim,
    changes: &Changes,
    facts: &Facts,
) -> (Option<(Purpose, Assignment)>, Findings) {
    let (need, found) = pursue(aim, &Mixtures::new(changes, facts, |_| None));
    let run = |need| match need {
        Some(Need::Run(purpose, applied)) => Some((purpose, changes.configuration(&applied))),
        _ => None,
    };
    let Some(Need::Wait(goal, likely)) = need.as_ref().filter(|_| facts.options.metric.is_none())
    else {
        return (run(need), found);
    };
    // Idle workers make the runs that come next if one of those sets is the answer.
    let ahead = |set: &Assignment| {
        let other = if *goal == Outcome::Fail { Outcome::Pass } else { Outcome::Fail };
        let suppose =
            |x: &Assignment| Some(if set.is_below(&applied(*goal, x)) { *goal } else { other });
        run(pursue(aim, &Mixtures::new(changes, facts, suppose)).0)
    };
    (likely.iter().find_map(ahead), found)
}

/// What the finished runs show.
pub fn findings(aim: Aim, changes: &Changes, facts: &Facts) -> Findings {
    pursue(aim, &Mixtures::new(changes, facts, |_| None)).1
}

fn pursue(aim: Aim, mixtures: &Mixtures) -> (Option<Need>, Findings) {
    let (suspects, flaky) = (mixtures.changes.count(), !mixtures.noise.is_steady());
    let mut found = Findings { suspects, flaky, ..Findings::default() };
    let Mixtures { changes, facts, .. } = mixtures;
    let need = match aim {
        Aim::Count => Err(Need::Counted),
        Aim::Goal if facts.options.metric.is_some() => measure(changes, facts, &mut found),
        Aim::Goal => isolate(mixtures, &mut found),
    };
    let need = match need.err() {
        Some(Need::Counted) => count(&Side::new(Outcome::Fail, mixtures))
            .map(|counted| match counted {
                Counted::Many(count) => found.count = Some(count),
                Counted::Few(dnf) => found.few_sets = Some(dnf),
                Counted::No => {}
            })
            .err(),
        need => need,
    };
    found.complete = need.is_none();
    if let Some(Need::Stuck(obstacle)) = need {
        found.obstacle = Some(obstacle);
    }
    (need, found)
}

fn isolate(mixtures: &Mixtures, found: &mut Findings) -> Result<(), Need> {
    let [causing, curing] = [Outcome::Fail, Outcome::Pass].map(|goal| Side::new(goal, mixtures));
    let until = mixtures.facts.options.until;
    let mut unexplained = Some(start(&causing)?);
    while let Some(failure) = unexplained {
        found.narrowed_to = Some(failure.clone());
        let culprit = least(&causing, &failure, &mut found.suspects)?;
        if until == Until::Fix {
            // Before the confirmation, as each one's runs are controls for the other.
            guess_a_fix(&curing, &[&found.culprits[..], std::slice::from_ref(&culprit)].concat())?;
        }
        confirm(&causing, &culprit)?;
        found.culprits.push(culprit);
        found.narrowed_to = None;
        if until != Until::Fix {
            return Ok(());
        }
        let blamed = found.culprits.iter().map(Minimal::blamed).collect_vec();
        unexplained = most_promising(&causing, |set| !blamed.iter().any(|b| b.is_below(set)));
    }
    found.fix = Some(cure(&curing, &mut found.suspects)?);
    Ok(())
}

/// The least changes to undo.
pub(super) fn cure(curing: &Side, suspects: &mut usize) -> Result<Minimal, Need> {
    let undone = most_promising(curing, |_| true).unwrap_or_else(|| curing.all());
    let fix = least(curing, &undone, suspects)?;
    confirm(curing, &fix).map(|()| fix)
}

/// The failure to start from. The failing configuration comes first, as its symptom is the one sought.
fn start(causing: &Side) -> Result<Assignment, Need> {
    let (Mixtures { facts, changes, .. }, all) = (causing.mixtures, causing.all());
    // Where it is dear, it is taken on trust while some part of it may fail.
    if let Some(part) = changes.have_costs().then(|| most_promising(causing, |_| true)).flatten() {
        return Ok(part);
    }
    let Some(tally) = causing.sets.get(&all) else {
        return narrow(causing, &all).and(Err(causing.run(&all)));
    };
    if tally.failed.is_empty() && tally.pending.is_empty() {
        let rate = match facts.options.repeatability {
            Repeatability::Deterministic => Rate::ALWAYS,
            Repeatability::Unknown if changes.have_costs() => Rate::ALWAYS,
            Repeatability::Unknown => Rate::EVEN,
            Repeatability::Flaky => Rate::RARE,
        };
        return Err(match () {
            _ if tally.passed.len() >= rate.tries(facts.options.tolerance()) => {
                Need::Stuck(Obstacle::FailingPasses)
            }
            _ if !tally.tells() && tally.untestable.len() >= rate.tries(0.25) => {
                Need::Stuck(Obstacle::FailingCannotTell)
            }
            _ => causing.run(&all),
        });
    }
    // If others fail in another way before its symptom has shown again, that may be what varies.
    let sought = facts.symptoms.like(&changes.failing, facts);
    let lonely = sought.count() == 1 && facts.failed.count() > 1;
    if lonely && facts.options.may_repeat() && facts.count_of(&changes.failing, &facts.tried()) < 3
    {
        return Err(causing.run(&all));
    }
    Ok(most_promising(causing, |_| true).unwrap_or(all))
}

/// Among the sets that have hit, the first that is shown to be a least one, or else the smallest.
pub(super) fn most_promising(
    side: &Side,
    wanted: impl Fn(&Assignment) -> bool,
) -> Option<Assignment> {
    let hits =
        side.hits().filter(|set| wanted(set)).map(|set| (set, set.count_ones())).collect_vec();
    let is_least = |&&(set, size): &&(&Assignment, usize)| {
        size > 0
            && side.is_small(set)
            && !hits.iter().any(|&(other, less)| less < size && other.is_below(set))
            && minimal(side, set).is_ok()
    };
    let best = hits.iter().find(is_least).or_else(|| hits.iter().min_by_key(|(_, size)| size));
    best.map(|&(set, _)| set.clone())
}

/// Reduces a set that has hit, until it is shown to be a least one.
pub(super) fn least(side: &Side, set: &Assignment, suspects: &mut usize) -> Result<Minimal, Need> {
    if set.count_ones() == 0 {
        let sure =
            side.sets[set].rows(side.goal).len() > 1 || !side.mixtures.facts.options.may_repeat();
        let obstacle = if side.goal == Outcome::Fail {
            Obstacle::PassingFails
        } else {
            Obstacle::FailingPasses
        };
        side.make_sure(set)?;
        return Err(if sure { Need::Stuck(obstacle) } else { side.run(set) });
    }
    let tally = side.sets.get(set);
    if side.is_small(set)
        && tally.is_some_and(|tally| !tally.rows(side.goal).is_empty())
        && let Ok(shown) = minimal(side, set)
    {
        *suspects = 0;
        return Ok(shown);
    }
    side.make_sure(set)?;
    *suspects = set.count_ones();
    narrow(side, set)?;
    reduce(side, set, suspects)?;
    *suspects = 0;
    // The set of all changes is taken on trust for as long as it can be.
    match side.outcome(set)? {
        outcome if outcome == side.goal => minimal(side, set),
        Outcome::CannotTell => Err(Need::Stuck(Obstacle::PassingCannotTell)),
        miss if side.sets[set].rows(miss).len() < Rate::RARE.tries(0.01) => Err(side.run(set)),
        _ if side.goal == Outcome::Fail => Err(Need::Stuck(Obstacle::FailingPasses)),
        _ => Err(Need::Stuck(Obstacle::PassingFails)),
    }
}

/// Undoes one group of each culprit, and if that cannot tell, another.
pub(super) fn guess_a_fix(curing: &Side, culprits: &[Minimal]) -> Result<(), Need> {
    let groups = culprits.iter().flat_map(|culprit| &culprit.groups).collect_vec();
    let shared = |group: &&Assignment| groups.iter().filter(|other| *other == group).count();
    let with = |first: &Assignment| {
        culprits.iter().fold(first.clone(), |undone, culprit| {
            let whole = culprit.groups.iter().all(|group| minus(group, &undone) == *group);
            let group = culprit.groups.iter().rev().max_by_key(shared).filter(|_| whole);
            group.map_or(undone.clone(), |group| union(&undone, group))
        })
    };
    let guesses = [curing.none()].iter().chain(groups.iter().copied()).map(with).collect_vec();
    let legal = guesses.iter().filter_map(|guess| curing.legal_between(guess, &curing.all()));
    for guess in legal.unique().take(GUESSED_FIXES) {
        if curing.outcome(&guess)? != Outcome::CannotTell {
            break;
        }
    }
    Ok(())
}
