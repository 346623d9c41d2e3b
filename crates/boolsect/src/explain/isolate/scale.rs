//! A number as the outcome: each run's value against the baseline of its time, and their noise.
//!
//! Values are taken as logarithms, so that effects which multiply add up, and signed so that more is
//! worse. The baseline is the passing configuration, which is run throughout against drift.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::changes::Changes;
use super::side::{Need, Obstacle};
use crate::explain::log::Facts;
use crate::explain::options::Worse;
use crate::explain::run::{Outcome, Purpose};
use crate::explain::tuning::*;
use crate::logic::Assignment;

/// An estimate, and its standard error.
#[derive(Clone, Copy, Debug, Default)]
pub struct Estimate {
    pub size: f64,
    pub error: f64,
}

impl Estimate {
    pub fn minus(self, other: Estimate) -> Estimate {
        Estimate { size: self.size - other.size, error: self.error.hypot(other.error) }
    }
}

pub struct Scale<'a> {
    changes: &'a Changes,
    facts: &'a Facts<'a>,
    /// For each mixture, its rows with their values, and how many of its runs are pending or gave none.
    mixtures: FxHashMap<&'a Assignment, Measured>,
    baseline: Vec<(usize, f64)>,
    /// How much the baseline grows with each run.
    drift: f64,
    /// The standard deviation of one run.
    pub noise: f64,
    /// What is added to each number.
    pub shift: f64,
}

#[derive(Default)]
struct Measured {
    values: Vec<(usize, f64)>,
    pending: usize,
    without: usize,
}

impl<'a> Scale<'a> {
    pub fn new(changes: &'a Changes, facts: &'a Facts<'a>) -> Scale<'a> {
        let (log, rows) = (facts.log, facts.tried().or(&facts.skipped_by_accident));
        let sign = if facts.options.metric == Some(Worse::Less) { -1.0 } else { 1.0 };
        // No factor leads from or to nothing, so then a unit is added to every number.
        let values = || rows.rows().filter_map(|row| log[row].value);
        let unit = values().filter(|&value| value > 0.0).fold(1.0, f64::min);
        let shift = if values().any(|value| value == 0.0) { unit } else { 0.0 };
        let mut mixtures = FxHashMap::<_, Measured>::default();
        for row in rows.rows() {
            let Some(applied) = changes.applied(log, row) else { continue };
            let own = mixtures.entry(applied).or_default();
            match log[row].value {
                Some(value) => own.values.push((row, sign * (value + shift).ln())),
                None if facts.pending.contains(row) => own.pending += 1,
                None => own.without += 1,
            }
        }
        // Differences between one mixture's successive runs are all but free of drift.
        let steps = mixtures.values().flat_map(|own| own.values.array_windows());
        let steps = steps.map(|[(_, a), (_, b)]| (a - b).abs()).collect_vec();
        let usual = steps.iter().filter({
            let most = 5.0 * median(&steps);
            move |&&step| step <= most
        });
        let noise = mean(&usual.map(|step| step * step / 2.0).collect_vec()).sqrt();
        let baseline = mixtures.get(&Assignment::constant(changes.count(), false));
        let baseline = baseline.map(|own| own.values.clone()).unwrap_or_default();
        // Theil and Sen's slope, if over all the runs it comes to more than their noise.
        let pairs =
            baseline.iter().array_combinations().filter(|[a, b]| b.0 - a.0 > BASELINE_EVERY);
        let slope = median(&pairs.map(|[a, b]| (b.1 - a.1) / (b.0 - a.0) as f64).collect_vec());
        let span = baseline.last().map_or(0.0, |&(row, _)| row as f64);
        let drift = if slope.abs() * span > 2.0 * noise { slope } else { 0.0 };
        Scale { changes, facts, mixtures, baseline, drift, noise, shift }
    }

    /// How much worse than the baseline the run in this row was, if it gave a number.
    pub fn excess(&self, row: usize) -> Option<f64> {
        let own = self.mixtures.get(self.changes.applied(self.facts.log, row)?)?;
        let &(_, value) = own.values.iter().find(|&&(other, _)| other == row)?;
        let near =
            self.baseline.iter().k_smallest_by_key(BASELINE_RUNS, |(at, _)| at.abs_diff(row));
        Some(
            value
                - self
                    .trimmed(
                        &near
                            .map(|&(at, value)| value + self.drift * (row as f64 - at as f64))
                            .collect_vec(),
                    )
                    .size,
        )
    }

    /// The mean of those values that are no outliers.
    fn trimmed(&self, values: &[f64]) -> Estimate {
        let middle = median(values);
        let kept =
            values.iter().copied().filter(|value| (value - middle).abs() <= 3.5 * self.noise);
        let kept = kept.collect_vec();
        let size = if kept.is_empty() { middle } else { mean(&kept) };
        Estimate { size, error: self.noise / (kept.len().max(1) as f64).sqrt() }
    }

    /// The values of a mixture, once it has so many.
    fn values(&self, applied: &Assignment, runs: usize) -> Result<&[(usize, f64)], Need> {
        let none = Measured::default();
        let Measured { values, pending, without } = self.mixtures.get(applied).unwrap_or(&none);
        match () {
            _ if values.len() >= runs => {
                Ok(self.mixtures.get(applied).map_or(&[], |own| &own.values))
            }
            _ if *without > values.len() + 1 => Err(Need::Stuck(match applied.count_ones() {
                0 => Obstacle::PassingCannotTell,
                all if all == self.changes.count() => Obstacle::FailingCannotTell,
                _ => Obstacle::NoLongerTells,
            })),
            _ if values.len() + pending >= runs => Err(Need::Wait(Outcome::Fail, Vec::new())),
            _ => Err(Need::Run(Purpose::Measure, applied.clone())),
        }
    }

    /// How much worse than the baseline a mixture is, by at least so many runs.
    pub fn level(&self, applied: &Assignment, runs: usize) -> Result<Estimate, Need> {
        if applied.count_ones() == 0 {
            return Ok(Estimate::default());
        }
        let rows = self.values(applied, if self.noise > 0.0 { runs } else { 1 })?;
        let own = self.trimmed(&rows.iter().filter_map(|&(row, _)| self.excess(row)).collect_vec());
        Ok(Estimate { error: own.error.hypot(self.noise / (BASELINE_RUNS as f64).sqrt()), ..own })
    }

    /// How much worse the failing end is, once that is beyond doubt. The ends take turns, in the
    /// order ABBA, and are compared by ranks, which assumes nothing of the noise.
    pub fn gap(&self) -> Result<f64, Need> {
        let ends = [true, false].map(|on| Assignment::constant(self.changes.count(), on));
        let exact = if self.facts.options.may_repeat() { 3 } else { 1 };
        let mut waiting = None;
        for runs in 1..=LOOKS[LOOKS.len() - 1] {
            for end in [&ends[(runs + 1) % 2], &ends[runs % 2]] {
                match self.values(end, runs) {
                    Err(wait @ Need::Wait(..)) => waiting = Some(wait),
                    other => _ = other?,
                }
            }
            if runs != exact && !LOOKS.contains(&runs) {
                continue;
            }
            waiting.take().map_or(Ok(()), Err)?;
            let first = |end| {
                self.values(end, runs).map(|all| all[..runs].iter().map(|v| v.1).collect_vec())
            };
            let (failing, passing) = (first(&ends[0])?, first(&ends[1])?);
            let gap = median(&failing) - median(&passing);
            let steady = runs == exact && failing.iter().all_equal() && passing.iter().all_equal();
            match (steady || chance_of_ranks(&failing, &passing) <= FALSE_GAP, gap > 0.0) {
                (true, true) => return Ok(gap),
                (true, false) if gap < 0.0 => return Err(Need::Stuck(Obstacle::FailingIsBetter)),
                _ if steady => break,
                _ => {}
            }
        }
        Err(Need::Stuck(Obstacle::NoGap))
    }

    /// A run of the baseline, if it is long since the last.
    pub fn keep_baseline(&self) -> Result<(), Need> {
        let none = Assignment::constant(self.changes.count(), false);
        let last = self.facts.log.rows_of(&self.changes.passing).last().copied().unwrap_or(0);
        match self.noise > 0.0 && self.facts.table.len() > last + BASELINE_EVERY {
            true => Err(Need::Run(Purpose::Measure, none)),
            false => Ok(()),
        }
    }
}

/// The chance that two samples of one distribution lie so far apart, in the direction in which these
/// do: Mann and Whitney's test. A tie counts against their differing.
fn chance_of_ranks(a: &[f64], b: &[f64]) -> f64 {
    let pairs = || a.iter().cartesian_product(b);
    let crossed =
        pairs().filter(|(a, b)| a <= b).count().min(pairs().filter(|(a, b)| a >= b).count());
    // The orders with each number of crossings are the coefficients of a Gaussian binomial.
    let (mut orders, mut all) = (vec![0.0; crossed + 1], 1.0);
    orders[0] = 1.0;
    for i in 1..=a.len() {
        (b.len() + i..=crossed).rev().for_each(|k| orders[k] -= orders[k - b.len() - i]);
        (i..=crossed).for_each(|k| orders[k] += orders[k - i]);
        all *= (b.len() + i) as f64 / i as f64;
    }
    orders.iter().sum::<f64>() / all
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len().max(1) as f64
}

fn median(values: &[f64]) -> f64 {
    let sorted = values.iter().copied().sorted_by(f64::total_cmp).collect_vec();
    mean(&sorted[sorted.len().saturating_sub(1) / 2..sorted.len().min(sorted.len() / 2 + 1)])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_agree_with_counting_every_order() {
        let orders = (0..9).map(f64::from).combinations(4).collect_vec();
        let rest = |a: &[f64]| (0..9).map(f64::from).filter(|x| !a.contains(x)).collect_vec();
        let below =
            |a: &[f64]| a.iter().cartesian_product(rest(a)).filter(|&(&a, b)| a < b).count();
        for a in &orders {
            let least = below(a).min(20 - below(a));
            let share = orders.iter().filter(|other| below(other) <= least).count() as f64 / 126.0;
            assert!((chance_of_ranks(a, &rest(a)) - share).abs() < 1e-12, "{a:?}");
        }
    }
}
