//! Isolating a number's effects, largest first.
//!
//! A run *fails* if, less the effects that are known, it is about halfway to the failing end. That
//! makes a Boolean black box, noisy by a known amount, whose culprit holds the next effect.

use itertools::Itertools;

use super::changes::Changes;
use super::goal::{Findings, cure, guess_a_fix, least, most_promising};
use super::minimal::{Minimal, confirm};
use super::mixtures::Mixtures;
use super::scale::{Estimate, Scale};
use super::side::{Need, Obstacle, Side, minus, union};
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
    /// Each holds where all its changes are applied, beyond those of any part of them.
    pub effects: Vec<(Assignment, Estimate)>,
    /// What all their changes together leave of the gap, once that is measured.
    pub rest: Option<Estimate>,
    pub noise: f64,
    /// What was added to each number, as some were 0.
    pub shift: f64,
}

pub fn measure(changes: &Changes, facts: &Facts, found: &mut Findings) -> Result<(), Need> {
    let (scale, all) = (Scale::new(changes, facts), Assignment::constant(changes.count(), true));
    let gap = scale.gap()?;
    let Scale { noise, shift, .. } = scale;
    let measures = Measures { gap: scale.level(&all, 1)?, noise, shift, ..Measures::default() };
    let mut meter = Meter { changes, facts, scale, gap, measures, costs_add: false };
    let searched = meter.search(&all, found);
    found.measures = Some(meter.measures);
    searched.map_err(|need| match need {
        Need::Run(..) => meter.scale.keep_baseline().err().unwrap_or(need),
        need => need,
    })
}

struct Meter<'a> {
    changes: &'a Changes,
    facts: &'a Facts<'a>,
    scale: Scale<'a>,
    /// As first measured, so that the thresholds stay where they are.
    gap: f64,
    measures: Measures,
    /// Whether effects add up as costs do, rather than multiply.
    costs_add: bool,
}

impl<'a> Meter<'a> {
    fn search(&mut self, all: &Assignment, found: &mut Findings) -> Result<(), Need> {
        let (mut left, mut applied) = (self.gap, minus(all, all));
        loop {
            // Just under a half, as two equal effects are common.
            let mixtures = self.labelled(0.45 * left, left / 2.0, true);
            let causing = Side::new(Outcome::Fail, &mixtures);
            let is_new = |set: &Assignment| !found.culprits.iter().any(|c| c.set == *set);
            let failure = most_promising(&causing, |set| set.count_ones() > 0 && is_new(set));
            let culprit = least(&causing, failure.as_ref().unwrap_or(all), &mut found.suspects)?;
            // The sizes come first, as those runs do much of the confirming.
            let known = self.measures.effects.len();
            let below = self
                .weigh(&culprit, &causing)
                .and_then(|below| confirm(&causing, &culprit).map(|()| below));
            let below = below.inspect_err(|_| self.measures.effects.truncate(known))?;
            let (has_effect, adds) =
                (self.measures.effects.len() > known, !culprit.set.is_below(&applied));
            applied = union(&applied, &culprit.set);
            found.culprits.extend(has_effect.then_some(culprit));
            if has_effect && self.facts.options.until == Until::Cause {
                return Ok(());
            }
            let above = self.rest(all, &applied)?;
            let rest = if self.matters(below) && below.size > above.size { below } else { above };
            self.measures.rest = Some(rest);
            // What is hardly more than the noise would take too many runs to place.
            if !self.matters(rest) || rest.size < 2.0 * self.scale.noise || !(has_effect || adds) {
                break;
            }
            left = rest.size;
        }

        let sizes = self.measures.effects.iter().map(|(_, effect)| effect.size);
        let smallest = sizes.reduce(f64::min).ok_or(Need::Stuck(Obstacle::NoEffect))?;
        if self.facts.options.until == Until::Fix {
            let rest = self.measures.rest.map_or(0.0, |rest| rest.size.max(0.0));
            let mixtures = self.labelled(rest + smallest / 2.0, smallest / 2.0, false);
            let curing = Side::new(Outcome::Pass, &mixtures);
            guess_a_fix(&curing, &found.culprits)?;
            found.fix = Some(cure(&curing, &mut found.suspects)?);
        }
        Ok(())
    }

    fn matters(&self, effect: Estimate) -> bool {
        effect.size > (SIGNIFICANT * effect.error).max(LEAST_SHARE * self.gap)
    }

    /// The black box that fails past `threshold`, perhaps `beyond` the known effects. Its levels lie
    /// about `margin` from there.
    fn labelled(&self, threshold: f64, margin: f64, beyond: bool) -> Mixtures<'a> {
        let label = |row, applied: &Assignment| {
            let Some(excess) = self.scale.excess(row) else {
                return (!self.facts.pending.contains(row)).then_some(Outcome::CannotTell);
            };
            let known = if beyond { self.known(applied, self.costs_add).size } else { 0.0 };
            Some(if excess - known > threshold { Outcome::Fail } else { Outcome::Pass })
        };
        // The logistic curve is close enough to the normal one, with the baseline's own noise allowed for.
        let noise = self.scale.noise;
        let wrong = OUTLIERS + 0.95 / (1.0 + (1.55 * margin / noise).exp());
        // Smaller effects may bring some mixtures close to the threshold, from either side.
        let kinds = [(0.8, wrong, wrong), (0.1, 0.4, wrong), (0.1, wrong, 0.3)];
        let kinds = kinds.map(|(prior, hidden, stray)| Kind { prior, hidden, stray });
        Mixtures::labelled(
            self.changes,
            self.facts,
            label,
            &kinds[..if noise > 0.0 { 3 } else { 1 }],
        )
    }

    /// What the known effects come to with these changes.
    fn known(&self, applied: &Assignment, costs_add: bool) -> Estimate {
        let holding = self.measures.effects.iter().filter(|(set, _)| set.is_below(applied));
        let sizes = holding.clone().map(|(_, effect)| effect.size);
        let size =
            if costs_add { sizes.map(f64::exp_m1).sum::<f64>().ln_1p() } else { sizes.sum() };
        Estimate { size, error: holding.fold(0.0, |error, (_, effect)| effect.error.hypot(error)) }
    }

    /// How much worse `set` is than its known effects make it, by `least` runs or as many as it takes.
    fn beyond(&self, set: &Assignment, least: usize) -> Result<Estimate, Need> {
        let known = self.known(set, false);
        self.sequentially(least, |runs| Ok(self.scale.level(set, runs)?.minus(known)))
    }

    /// Notes the effect of each group of a culprit alone, and then what some have only together.
    /// Gives what is there already just short of it, as where an ordered knob has two thresholds.
    fn weigh(&mut self, culprit: &Minimal, causing: &Side) -> Result<Estimate, Need> {
        let Minimal { set, groups } = culprit;
        let tells = |set: &Assignment| Ok(causing.outcome(set)? != Outcome::CannotTell);
        if let [only] = &groups[..] {
            let below = self.beyond(&minus(set, only), 2)?;
            let below = if self.matters(below) { below } else { Estimate::default() };
            return self.note(set, below, MEASURING[0]).map(|()| below);
        }
        let needed = minus(set, &culprit.blamed());
        let alone =
            groups.iter().filter_map(|group| causing.legal_between(&union(group, &needed), set));
        for part in alone.unique() {
            if tells(&part)? {
                self.note(&part, Estimate::default(), 2)?;
            }
        }
        let mut least = set.clone();
        for group in groups.iter().filter(|_| groups.len() > 2) {
            let less = minus(&least, group);
            if self.matters(self.beyond(&least, MEASURING[0])?)
                && tells(&less)?
                && self.matters(self.beyond(&less, 2)?)
            {
                least = less;
            }
        }
        self.note(&least, Estimate::default(), MEASURING[0]).map(|()| Estimate::default())
    }

    /// Adds the effect that `set` has beyond `below` and the known ones, if it has any.
    fn note(&mut self, set: &Assignment, below: Estimate, least: usize) -> Result<(), Need> {
        if self.matters(self.beyond(set, least)?.minus(below)) {
            let effect = self.beyond(set, MEASURING[0])?.minus(below);
            self.measures.effects.push((set.clone(), effect));
        }
        Ok(())
    }

    /// How much worse the failing end is than the changes that are `applied` so far. Their own level
    /// shows how their effects combine.
    fn rest(&mut self, all: &Assignment, applied: &Assignment) -> Result<Estimate, Need> {
        if all == applied {
            return Ok(Estimate::default());
        }
        let level = self.scale.level(applied, MEASURING[0])?.size;
        let off = |costs_add| (self.known(applied, costs_add).size - level).abs();
        self.costs_add = off(true) < off(false);
        let beyond =
            |runs| Ok(self.scale.level(all, runs)?.minus(self.scale.level(applied, runs)?));
        match beyond(MEASURING[0])? {
            small if small.size + 2.0 * small.error < 2.0 * LEAST_SHARE * self.gap => Ok(small),
            _ => self.sequentially(MEASURING[0], beyond),
        }
    }

    /// An estimate by `least` runs or more, until it clearly matters or is clearly within the noise.
    fn sequentially(
        &self,
        least: usize,
        estimate: impl Fn(usize) -> Result<Estimate, Need>,
    ) -> Result<Estimate, Need> {
        for runs in least..MEASURING[1] {
            let so_far = estimate(runs)?;
            if self.matters(so_far) || so_far.size <= 1.5 * so_far.error {
                return Ok(so_far);
            }
        }
        estimate(MEASURING[1])
    }
}
