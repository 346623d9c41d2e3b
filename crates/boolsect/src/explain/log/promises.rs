//! Holding the runs against the promise that the black box is monotone.

use itertools::Itertools;
use serde::Serialize;

use super::trials::Log;
use crate::explain::options::Repeatability;
use crate::explain::rerun::Rate;
use crate::fit::Mask;

/// Among flaky runs, a pair is against monotonicity when chance would give it this seldom. There
/// are very many pairs.
const NO_ACCIDENT: f64 = 1e-5;

/// A run that went against a promise, an expectation or another run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Contradiction {
    /// One configuration both failed and passed. The search goes on as for a flaky failure.
    NotDeterministic {
        /// The run in which it failed.
        failing: usize,
        /// The run in which it passed.
        passing: usize,
    },
    /// Turning switches on cured the failure. The search goes on without the promise.
    NotMonotone {
        /// The run that failed.
        failing: usize,
        /// The run with more switches on, which passed.
        passing: usize,
    },
    /// A configuration given as failing never failed.
    GivenDidNotFail {
        /// Its first run.
        run: usize,
    },
    /// A configuration given as passing never passed.
    GivenDidNotPass {
        /// Its first run.
        run: usize,
    },
}

/// What the runs say of monotonicity. A pair is a failing row, and a passing one above it.
#[derive(Clone, Copy)]
pub enum Order {
    Holds,
    /// Flakiness could be to blame for a pair, and this row of it is the next to repeat.
    InDoubt(usize),
    Broken([usize; 2]),
}

pub fn order(log: &Log, [failed, passed]: [&Mask; 2], repeatability: Repeatability) -> Order {
    let count = |row, rows: &Mask| log.twins(row).iter().filter(|&&t| rows.contains(t)).count();
    let runs = |row| count(row, failed) + count(row, passed);
    let distinct = |rows: &Mask| log.distinct(rows.rows()).collect_vec();
    let (mut failures, mut passes) = (distinct(failed), distinct(passed));
    passes.retain(|&row| count(row, failed) == 0);
    if repeatability == Repeatability::Flaky {
        failures.retain(|&row| count(row, failed) > 1);
    }
    let pairs = failures.into_iter().cartesian_product(passes).map(<[usize; 2]>::from);
    let mut pairs = pairs.filter(|&[a, b]| log.configuration(a).is_below(log.configuration(b)));

    // If both failed at one rate, the chance that all failures fall to the lower (Fisher's test).
    let by_accident = |[lower, upper]: [usize; 2]| {
        let (below, all) = (runs(lower), runs(lower) + runs(upper));
        (0..count(lower, failed)).map(|i| (below - i) as f64 / (all - i) as f64).product::<f64>()
    };
    match repeatability {
        Repeatability::Deterministic => pairs.next().map(Order::Broken),
        Repeatability::Flaky => pairs.find(|&p| by_accident(p) < NO_ACCIDENT).map(Order::Broken),
        Repeatability::Unknown => pairs.min_by_key(|&[a, b]| a.max(b)).map(|[lower, upper]| {
            let fewer = if runs(lower) < runs(upper) { lower } else { upper };
            match runs(fewer) < Rate::EVEN.glance() {
                true => Order::InDoubt(fewer),
                false => Order::Broken([lower, upper]),
            }
        }),
    }
    .unwrap_or(Order::Holds)
}
