//! Isolating a number's effects, largest first.
//!
//! A run *fails* if, less the effects that are known, it is more than halfway to the failing end.
//! That makes a Boolean black box, noisy by a known amount, whose culprit is the next effect.

use itertools::Itertools;

use super::changes::Changes;
use super::goal::{Findings, cure, guess_a_fix, least, most_promising};
use super::minimal::{Minimal, confirm};
use super::mixtures::Mixtures;
use super::scale::{Estimate, Scale};
use super::side::{Need, Side, union};
use crate::explain::log::Facts;
use crate::explain::options::Until;
use crate::explain::run::Outcome;
use crate::explain::tuning::*;
use crate::logic::Assignment;

/// What has been measured, as logarithms of factors by which it is worse.
#[derive(Clone, Default)]
pub struct Measures {
    /// The failing end against the passing one.
    pub gap: Estimate,
    /// Each holds where all its changes are applied, on top of any other that does.
    pub effects: Vec<(Assignment, Estimate)>,
    /// What all their changes together leave of the gap, once that is measured.
    pub rest: Option<Estimate>,
    pub noise: f64,
}

pub fn measure(changes: &Changes, facts: &Facts, found: &mut Findings) -> Result<(), Need> {
    let scale = Scale::new(changes, facts);
    let (all, until) = (Assignment::constant(changes.count(), true), facts.options.until);
    let gap = scale.gap()?;
    let measures =
        Measures { gap: scale.level(&all, 1)?, noise: scale.noise, ..Measures::default() };
    let mut measures = found.measures.insert(measures).clone();
    let matters =
        |effect: Estimate| effect.size > (SIGNIFICANT * effect.error).max(LEAST_SHARE * gap);
    let between_runs = |need| match need {
        Need::Run(..) => scale.keep_baseline().err().unwrap_or(need),
        need => need,
    };

    let mut search = || {
        let (mut left, mut applied) = (gap, Assignment::constant(changes.count(), false));
        loop {
            let mixtures = labelled(&scale, &measures.effects, [left / 2.0; 2], (changes, facts));
            let causing = Side::new(Outcome::Fail, &mixtures);
            let is_new = |set: &Assignment| !found.culprits.iter().any(|c| c.set == *set);
            let failure = most_promising(&causing, |set| set.count_ones() > 0 && is_new(set));
            let culprit = least(&causing, &failure.unwrap_or(all.clone()), &mut found.suspects)?;
            // Its size comes first, as those runs do much of the confirming.
            let effects = effects_of(&culprit, &measures.effects, &scale, &causing, matters)?;
            confirm(&causing, &culprit)?;
            let grown = !culprit.set.is_below(&applied) || !effects.is_empty();
            applied = union(&applied, &culprit.set);
            found.culprits.extend((!effects.is_empty()).then_some(culprit));
            measures.effects.extend(effects);
            found.measures = Some(measures.clone());
            if until == Until::Cause && !measures.effects.is_empty() {
                return Ok(());
            }
            let rest = rest(&scale, [&all, &applied], gap, matters)?;
            measures.rest = Some(rest);
            found.measures = Some(measures.clone());
            // What is hardly more than the noise would take too many runs to place.
            if !matters(rest) || rest.size < 2.0 * scale.noise || !grown {
                break;
            }
            left = rest.size;
        }
        let smallest = measures.effects.iter().map(|(_, effect)| effect.size).reduce(f64::min);
        let Some(smallest) = smallest else { return Err(Need::Stuck(super::Obstacle::NoEffect)) };
        if until == Until::Fix {
            let cured = measures.rest.map_or(0.0, |rest| rest.size.max(0.0)) + smallest / 2.0;
            let mixtures = labelled(&scale, &[], [cured, smallest / 2.0], (changes, facts));
            let curing = Side::new(Outcome::Pass, &mixtures);
            guess_a_fix(&curing, &found.culprits)?;
            found.fix = Some(cure(&curing, &mut found.suspects)?);
        }
        Ok(())
    };
    search().map_err(between_runs)
}

/// The black box that fails past `threshold`, beyond `effects`. Its levels lie `margin` from there.
fn labelled<'a>(
    scale: &Scale,
    effects: &[(Assignment, Estimate)],
    [threshold, margin]: [f64; 2],
    (changes, facts): (&'a Changes, &'a Facts<'a>),
) -> Mixtures<'a> {
    let label = |row, applied: &Assignment| {
        let Some(excess) = scale.excess(row) else {
            return (!facts.pending.contains(row)).then_some(Outcome::CannotTell);
        };
        let past = excess - known(effects, applied).size > threshold;
        Some(if past { Outcome::Fail } else { Outcome::Pass })
    };
    // The logistic curve is close enough to the normal one, with the baseline's own noise allowed for.
    let wrong = OUTLIERS + 0.95 / (1.0 + (1.55 * margin / scale.noise).exp());
    // Smaller effects may bring some mixtures close to the threshold, from either side.
    let kinds = [(0.8, wrong, wrong), (0.1, 0.4, wrong), (0.1, wrong, 0.3)];
    let kinds = kinds.map(|(prior, hidden, stray)| Kind { prior, hidden, stray });
    Mixtures::labelled(changes, facts, label, &kinds[..if scale.noise > 0.0 { 3 } else { 1 }])
}

/// The sum of those `effects` that hold with these changes.
fn known(effects: &[(Assignment, Estimate)], applied: &Assignment) -> Estimate {
    let holding = effects.iter().filter(|(set, _)| set.is_below(applied));
    holding.fold(Estimate::default(), |sum, (_, e)| sum.minus(Estimate { size: -e.size, ..*e }))
}

/// The effect of each group of a culprit alone, and then what they have only together.
fn effects_of(
    culprit: &Minimal,
    earlier: &[(Assignment, Estimate)],
    scale: &Scale,
    causing: &Side,
    matters: impl Fn(Estimate) -> bool,
) -> Result<Vec<(Assignment, Estimate)>, Need> {
    let (mut effects, needed) =
        (earlier.to_vec(), super::side::minus(&culprit.set, &culprit.blamed()));
    let alone = culprit.groups.iter().filter(|_| culprit.groups.len() > 1);
    let alone =
        alone.filter_map(|group| causing.legal_between(&union(group, &needed), &culprit.set));
    for set in alone.chain([culprit.set.clone()]).unique() {
        if causing.outcome(&set)? == Outcome::CannotTell || effects.iter().any(|(x, _)| *x == set) {
            continue;
        }
        let whole = set == culprit.set;
        let beyond = |runs| Ok(scale.level(&set, runs)?.minus(known(&effects, &set)));
        let effect = sequentially(beyond, if whole { MEASURING[0] } else { 2 }, &matters)?;
        if matters(effect) {
            effects.push((set.clone(), beyond(MEASURING[0])?));
        }
    }
    Ok(effects.split_off(earlier.len()))
}

/// How much worse the failing end is than the changes that are `applied` so far.
fn rest(
    scale: &Scale,
    [all, applied]: [&Assignment; 2],
    gap: f64,
    matters: impl Fn(Estimate) -> bool,
) -> Result<Estimate, Need> {
    if all == applied {
        return Ok(Estimate::default());
    }
    let beyond = |runs| Ok(scale.level(all, runs)?.minus(scale.level(applied, runs)?));
    match beyond(MEASURING[0])? {
        small if small.size + 2.0 * small.error < 2.0 * LEAST_SHARE * gap => Ok(small),
        _ => sequentially(beyond, MEASURING[0], &matters),
    }
}

/// An estimate by `least` runs or more, until it clearly matters or is clearly within the noise.
fn sequentially(
    estimate: impl Fn(usize) -> Result<Estimate, Need>,
    least: usize,
    matters: &impl Fn(Estimate) -> bool,
) -> Result<Estimate, Need> {
    for runs in least..MEASURING[1] {
        let so_far = estimate(runs)?;
        if matters(so_far) || so_far.size <= 1.5 * so_far.error {
            return Ok(so_far);
        }
    }
    estimate(MEASURING[1])
}
