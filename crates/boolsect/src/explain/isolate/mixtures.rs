//! The runs that are mixtures, labelled by the failing configuration's symptom.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::changes::Changes;
use super::noise::{Noise, Sample};
use crate::explain::log::Facts;
use crate::explain::options::Repeatability;
use crate::explain::run::Outcome;
use crate::explain::tuning::{ABOVE_A_FAILURE, KINDS_OF_NOISE, Kind, SURE};
use crate::logic::Assignment;

/// The rows of one mixture.
#[derive(Clone, Default)]
pub struct Tally {
    pub failed: Vec<usize>,
    pub passed: Vec<usize>,
    pub untestable: Vec<usize>,
    pub pending: Vec<usize>,
    /// The chance that it is one that fails.
    pub fails: f64,
}

impl Tally {
    pub fn rows(&self, outcome: Outcome) -> &[usize] {
        match outcome {
            Outcome::Fail => &self.failed,
            Outcome::Pass => &self.passed,
            Outcome::CannotTell => &self.untestable,
        }
    }

    pub fn tells(&self) -> bool {
        !self.failed.is_empty() || !self.passed.is_empty()
    }

    fn sample(&self, prior: f64) -> Sample {
        Sample { failed: self.failed.len(), passed: self.passed.len(), prior }
    }
}

pub struct Mixtures<'a> {
    pub changes: &'a Changes,
    pub facts: &'a Facts<'a>,
    /// By the changes that are applied.
    pub tallies: IndexMap<&'a Assignment, Tally, FxBuildHasher>,
    pub noise: Noise,
}

impl<'a> Mixtures<'a> {
    /// `suppose` may give an outcome to each pending mixture.
    pub fn new(
        changes: &'a Changes,
        facts: &'a Facts<'a>,
        suppose: impl Fn(&Assignment) -> Option<Outcome>,
    ) -> Mixtures<'a> {
        let sought = facts.symptoms.like(&changes.failing, facts);
        let label = |row: usize, applied: &Assignment| match facts.log[row].outcome {
            Some(Outcome::Fail) if !sought.contains(row) => Some(Outcome::CannotTell),
            outcome => outcome.or_else(|| suppose(applied)),
        };
        let mut kinds = KINDS_OF_NOISE;
        match facts.options.repeatability {
            Repeatability::Unknown => {}
            Repeatability::Flaky => kinds[0].prior = 0.0,
            Repeatability::Deterministic => kinds[0].prior *= 100.0,
        }
        Mixtures::labelled(changes, facts, label, &kinds)
    }

    /// `label` gives the outcome of a row that applies some changes, unless it is pending.
    pub fn labelled(
        changes: &'a Changes,
        facts: &'a Facts<'a>,
        label: impl Fn(usize, &Assignment) -> Option<Outcome>,
        kinds: &[Kind],
    ) -> Mixtures<'a> {
        let mut tallies = IndexMap::<_, Tally, _>::default();
        for row in facts.tried().or(&facts.skipped_by_accident).rows() {
            let Some(applied) = changes.applied(facts.log, row) else { continue };
            let tally = tallies.entry(applied).or_default();
            match label(row, applied) {
                None => tally.pending.push(row),
                Some(Outcome::Pass) => tally.passed.push(row),
                Some(Outcome::Fail) => tally.failed.push(row),
                Some(Outcome::CannotTell) => tally.untestable.push(row),
            }
        }

        // A pass says something of the noise only where a failure was to be expected.
        let fit = |tallies: &IndexMap<_, Tally, _>, priors: &[f64]| {
            let samples = tallies.values().zip(priors).map(|(tally, &prior)| tally.sample(prior));
            let earlier = Sample { failed: facts.options.steady_failures, passed: 0, prior: 1.0 };
            let samples = samples.chain([earlier]);
            let telling = samples.filter(|sample| sample.failed > 0 || sample.prior > 0.5);
            Noise::fit(telling, kinds)
        };
        let first = fit(&tallies, &vec![0.5; tallies.len()]);
        let failures = tallies.iter().filter(|(_, tally)| first.fails(tally.sample(0.5)) >= SURE);
        let failures = failures.map(|(&applied, _)| applied).collect_vec();
        let prior = |&applied: &&Assignment| {
            let mut others =
                failures.iter().rev().filter(|&&failure| !std::ptr::eq(failure, applied));
            let expected =
                applied.count_ones() == changes.count() || others.any(|x| x.is_below(applied));
            if expected { ABOVE_A_FAILURE } else { 0.5 }
        };
        let priors = tallies.keys().map(prior).collect_vec();
        let noise = fit(&tallies, &priors);
        for (tally, prior) in tallies.values_mut().zip(priors) {
            tally.fails = noise.fails(tally.sample(prior));
        }
        Mixtures { changes, facts, tallies, noise }
    }
}
