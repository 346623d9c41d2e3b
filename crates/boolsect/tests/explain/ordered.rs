//! Knobs whose values come in an order.

use boolsect::explain::{Choice, Options, Report, Space, Status, Until};
use boolsect::logic::Assignment;

use crate::searched;

/// Searches so many ordered knobs `a`, `b`, ... with the values 0, 1, ...
fn search(
    knobs: usize,
    values: usize,
    until: Until,
    rule: &str,
    fails: impl Fn(&[usize]) -> Option<bool>,
) -> Report {
    let choice = |name: char| Choice {
        name: name.into(),
        values: (0..values).map(|v| v.to_string()).collect(),
    };
    let mut space =
        Space::with_choices::<String>([], ('a'..).take(knobs).map(choice).collect()).unwrap();
    ('a'..).take(knobs).for_each(|name| space.order(&name.to_string()).unwrap());
    space.require(rule).unwrap();
    let read = |_, x: &Assignment| fails(&x.ones().map(|var| var % values).collect::<Vec<_>>());
    searched(space, Options { until, ..Options::default() }, read).report()
}

#[test]
fn a_threshold_costs_the_logarithm_of_the_values() {
    let report = search(1, 10_000, Until::Fix, "true", |v| Some(v[0] >= 4097));
    assert_eq!([&report.culprits[0].when].map(|when| when.to_string()), ["a >= 4097"]);
    assert!(
        report.fixes[0].to_string().starts_with("set a=4096 ") && report.runs <= 14 + 6,
        "{report}"
    );
    let report = search(3, 100, Until::Cause, "true", |v| Some(v[0] >= 12 && v[2] >= 99));
    assert_eq!(report.culprits[0].when.to_string(), "a >= 12 & c >= 99");
}

#[test]
fn values_that_cannot_tell_are_listed_only_where_they_hide_the_threshold() {
    let beside = |broken: std::ops::Range<usize>| {
        search(1, 200, Until::Cause, "true", |v| (!broken.contains(&v[0])).then_some(v[0] >= 60))
            .culprits
            .remove(0)
    };
    let hidden = beside(58..62);
    assert_eq!(hidden.when.to_string(), "a >= 62");
    assert_eq!(hidden.together, [["a=58", "a=59", "a=60", "a=61", "a=62"]]);
    let plain = beside(80..150);
    assert_eq!((plain.when.to_string().as_str(), plain.together.len()), ("a >= 60", 0));
}

#[test]
fn a_formula_names_thresholds_and_one_bad_value() {
    let report = search(4, 8, Until::Formula, "true", |v| Some(v[0] < 3 && v[1] >= 5 || v[3] == 4));
    assert_eq!(
        (report.status, report.fails_when.to_string().as_str()),
        (Status::Explained, "d=4 | a < 3 & b >= 5")
    );
}

#[test]
fn constraints_compare_values() {
    let legal = |v: &[usize]| v[0] < 6 && (v[0] <= 2 || v[1] > 3);
    let fails = |v: &[usize]| {
        assert!(legal(v), "{v:?}");
        Some(v[0] >= 4)
    };
    let culprit = search(2, 8, Until::Cause, "a < 6 & (a >= 3 -> b > 3)", fails).culprits.remove(0);
    assert_eq!([culprit.when, culprit.needs].map(|c| c.to_string()), ["a >= 4", "b >= 4"]);
}
