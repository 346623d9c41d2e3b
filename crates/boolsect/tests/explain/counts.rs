//! Failures that come with too many knobs.

use boolsect::explain::{Options, Report, Status, Until};
use boolsect::logic::Assignment;

use crate::{searched, switches};

/// The search of a black box that fails with `least` of the knobs that `count`.
fn counted(knobs: usize, least: usize, counts: fn(usize) -> bool, until: Until) -> Report {
    let fails = |_, x: &Assignment| Some(x.ones().filter(|&var| counts(var)).count() >= least);
    let report = searched(switches(knobs), Options { until, ..Options::default() }, fails).report();
    let of: Vec<_> = (0..knobs).filter(|&var| counts(var)).map(|var| format!("k{var}")).collect();
    let threshold = report.threshold.as_ref().map(|count| (count.at_least, &count.of));
    assert!(report.status.is_success() && threshold == Some((least, &of)), "{report}");
    report
}

#[test]
fn a_limit_on_all_knobs_is_found_for_every_goal() {
    for until in [Until::Cause, Until::Fix, Until::Formula] {
        assert!(counted(260, 255, |_| true, until).runs <= 120);
        let report = counted(50, 30, |_| true, until);
        assert!(report.runs <= 70 && report.fixes[0].changes.conditions.len() == 21, "{report}");
        assert!(report.fixes[0].confirmed_by.is_some());
    }
}

#[test]
fn the_knobs_that_count_are_told_from_the_others() {
    counted(120, 12, |var| var % 5 == 0, Until::Cause);
    counted(120, 12, |var| var % 5 == 0, Until::Formula);
    counted(60, 40, |var| var != 31, Until::Fix);
}

#[test]
fn all_the_pairs_of_some_knobs_print_as_a_count() {
    let report = counted(12, 2, |var| var < 6, Until::Formula);
    assert_eq!(report.fails_when.to_string(), "2 or more of {k0, k1, k2, k3, k4, k5}");
    assert_eq!((report.status, report.fails_when.causes.len()), (Status::Explained, 15));
}

#[test]
fn wide_causes_are_no_count() {
    let fails = |_, x: &Assignment| {
        Some([[3, 9, 20, 31], [5, 33, 40, 41]].iter().any(|c| c.iter().all(|&v| x.get(v))))
    };
    let report =
        searched(switches(50), Options { until: Until::Fix, ..Options::default() }, fails).report();
    assert_eq!(
        (report.status, report.culprits.len(), report.threshold),
        (Status::Isolated, 2, None)
    );
}
