//! Each family's mean cost and exactness, so that the published figures cannot slip unnoticed.
//!
//! A few searches of each are too few to tell a mean to the run. So a family may be two standard
//! errors over its ceiling, and the whole group, in which chance cancels, not at all.

use boolsect::explain::Status;
use rand::RngExt;

use crate::families::{FAMILIES, plant};
use crate::random;

/// Searches `cases` black boxes of each family in `group`, of which `misses` in all may be inexact.
fn assert_group(group: &str, cases: usize, misses: usize) {
    let (mut shares, mut missed) = (Vec::new(), Vec::new());
    for &(family, ceiling) in FAMILIES.iter().filter(|(family, _)| family.starts_with(group)) {
        let rng = &mut random(1);
        let mut cost = |_| {
            let case = plant(family, rng);
            let (search, rounds) = case.search(rng.random());
            let report = search.report();
            assert_ne!(report.status, Status::Incomplete, "{family}: {report}");
            missed.extend((!case.is_explained_by(&report)).then(|| format!("{family}: {report}")));
            rounds as f64
        };
        let costs: Vec<f64> = (0..cases).map(&mut cost).collect();
        let mean = costs.iter().sum::<f64>() / cases as f64;
        let variance =
            costs.iter().map(|cost| (cost - mean).powi(2)).sum::<f64>() / (cases - 1) as f64;
        let error = (variance / cases as f64).sqrt();
        assert!(mean - 2.0 * error <= ceiling, "{family}: {costs:?}, over {ceiling}");
        shares.push(mean / ceiling);
    }
    let share = shares.iter().sum::<f64>() / shares.len() as f64;
    assert!(share <= 1.0, "{group} takes {share} of its ceilings");
    assert!(missed.len() <= misses, "{}", missed.join("\n"));
}

#[test]
fn planted_formulas() {
    // The confidence allows one miss in a hundred searches of several causes.
    assert_group("plain", 4, 1);
}

#[test]
fn causes_that_hide() {
    assert_group("hidden", 2, 0);
}

#[test]
fn dense_formulas() {
    assert_group("dense", 2, 0);
}

#[test]
fn proofs() {
    assert_group("proof", 100, 0);
}

#[test]
fn regions_that_cannot_be_tested() {
    assert_group("skips", 2, 0);
}

#[test]
fn flaky_failures() {
    // A cause that shows three times in ten may never show at all.
    assert_group("noise", 3, 1);
}

#[test]
fn outages() {
    assert_group("outage", 3, 0);
}

#[test]
fn several_workers() {
    assert_group("rounds", 3, 0);
}

#[test]
fn feature_models() {
    assert_group("rules", 2, 0);
}
