//! Which tests are likeliest to pollute the victim, and what each costs.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use boolsect::explain::Hint;
use itertools::Itertools;

use super::sequence::IMPORT;
use super::suite::{Suite, function};

/// The file of the store to which each run adds how long its tests took.
pub const DURATIONS: &str = "durations.jsonl";

/// The shares of the suspicion that fall on the tests of the victim's class, its file and its
/// folder, on all tests, on those that ran just before it, and on the imports.
const SHARES: [f32; 6] = [0.1, 0.4, 0.1, 0.3, 0.05, 0.05];
/// The seconds under which durations are all alike, and mostly noise.
const QUICK: f32 = 0.05;
/// A run is taken to cost this share of the suite before its first test, or so many quick tests.
const START: (f32, f32) = (0.04, 10.0);

/// A hint for each of `knobs`, by what the runs so far have measured.
pub fn hints(knobs: &[String], suite: &Suite, store: &Path) -> Vec<Hint> {
    let hint = |(suspicion, cost)| Hint { suspicion, cost, ..Hint::default() };
    suspicions(knobs, suite).into_iter().zip(costs(knobs, store)).map(hint).collect()
}

fn suspicions(knobs: &[String], suite: &Suite) -> Vec<f32> {
    let victim = suite.victim();
    let class = |name| function(name).rsplit_once("::").map(|(class, _)| class);
    let folder = |name: &str| Path::new(name.split("::").next()?).parent().map(Path::to_owned);
    let own_folder = folder(&victim.name);
    let weights = |(place, knob): (usize, _)| {
        let is_test = !str::starts_with(knob, IMPORT);
        let in_file =
            str::strip_prefix(knob, &victim.module).is_some_and(|rest| rest.starts_with("::"));
        let kin = [class(knob) == class(&victim.name), in_file, folder(knob) == own_folder, true];
        let [a, b, c, test] = kin.map(|is| f32::from(is && is_test));
        [a, b, c, test, test / (knobs.len() - place) as f32, 1.0 - test]
    };
    let weights = knobs.iter().map(String::as_str).enumerate().map(weights).collect_vec();
    let totals: [f32; 6] = std::array::from_fn(|kind| weights.iter().map(|w| w[kind]).sum());
    let suspicion = |weights: &[f32; 6]| {
        let kinds = (0..6).filter(|&kind| totals[kind] > 0.0);
        knobs.len() as f32 * kinds.map(|k| SHARES[k] * weights[k] / totals[k]).sum::<f32>()
    };
    weights.iter().map(suspicion).collect()
}

fn costs(knobs: &[String], store: &Path) -> Vec<f32> {
    let lines = fs::read_to_string(store.join(DURATIONS)).unwrap_or_default();
    let runs =
        lines.lines().filter_map(|line| serde_json::from_str::<HashMap<String, f32>>(line).ok());
    // The least, as a test that comes first pays for the fixtures of all.
    let seconds = runs.flatten().into_grouping_map().min_by(|_, a, b| a.total_cmp(b));
    // In powers of two, so that the hints change only when there is news.
    let rounded = |quicks: f32| quicks.max(1.0).log2().round().exp2();
    let measured = |knob| seconds.get(knob).map(|seconds| rounded(seconds / QUICK));
    let known = knobs.iter().filter_map(measured).collect_vec();
    let usual = rounded(known.iter().sum::<f32>() / known.len().max(1) as f32);
    let cost = |knob| {
        measured(knob).unwrap_or(if String::as_str(knob).starts_with(IMPORT) { 1.0 } else { usual })
    };
    let start = f32::max(START.0 * knobs.iter().map(cost).sum::<f32>(), START.1);
    knobs.iter().map(|knob| cost(knob) / start).collect()
}
