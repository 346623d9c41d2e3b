//! Choices, constraints, regions that cannot be tested, and all of them at once.

use boolsect::explain::{Choice, Error, Options, Outcome, Repeatability, Search, Space, Status};
use boolsect::logic::Dnf;
use itertools::Itertools;

use crate::planted::Planted;
use crate::{assert_explained, black_box, dnf, random};

/// The switches `k0`, `k1`, ... and the choice `level`, from 0 to 3.
fn with_level(knobs: usize, text: &str) -> Planted {
    let level = Choice { name: "level".into(), values: (0..4).map(|v| v.to_string()).collect() };
    let space = Space::with_choices((0..knobs).map(|i| format!("k{i}")), vec![level]).unwrap();
    Planted { fails: dnf(&space, text), space, ..Planted::new(1, Dnf::default()) }
}

#[test]
fn a_choice_is_explained_by_a_set_of_values() {
    let report = assert_explained(&with_level(30, "k2 & level=2 | k2 & level=3"), 1);
    assert_eq!(report.fails_when.to_string(), "k2 & level in {2, 3}");
    let json = serde_json::to_string(&report.fails_when).unwrap();
    assert_eq!(json, r#"[{"k2":true,"level":["2","3"]}]"#);
}

#[test]
fn no_run_breaks_a_constraint() {
    let mut case = black_box(40, "k1 & k5 | k9");
    for rule in ["k0", "!k1 | k2", "!(k5 & k6)"] {
        case.space.require(rule).unwrap();
    }
    let broken = dnf(&case.space, "!k0 | k1 & !k2 | k5 & k6");
    let search = case.search(1).0;
    assert!(search.runs().iter().all(|run| !broken.eval(&run.configuration)));
    assert_eq!(search.report().fails_when.to_string(), "k9 | k1 & k5");
}

#[test]
fn impossible_constraints_are_refused_at_once() {
    let mut space = with_level(3, "k0").space;
    space.require("level=1 & level=2").unwrap();
    assert_eq!(Search::new(space, Options::default()).err(), Some(Error::Unsatisfiable));
}

#[test]
fn between_two_configurations_nothing_else_changes() {
    let mut case = black_box(40, "k1 & k2 & !k3 | k30");
    let configuration = |on: &str| case.space.configuration(on.split(' ')).unwrap();
    let (failing, passing) = (configuration("k1 k2 k4 k5 k6"), configuration("k1 k3 k7"));
    case.options =
        Options { failing: vec![failing], passing: vec![passing], between: true, ..case.options };
    let search = case.search(1).0;
    assert!(search.runs().iter().all(
        |run| run.configuration.get(1) && run.configuration.ones().all(|k| (1..8).contains(&k))
    ));
    assert_eq!(search.report().fails_when.to_string(), "k2 & !k3");
}

#[test]
fn where_runs_cannot_tell_is_learned_and_avoided() {
    let rng = &mut random(1);
    let case = black_box(60, "k1 & !k2 | k8 & k9").with_needs(1, rng).with_failing(rng);
    let report = assert_explained(&case, 1);
    assert_eq!(report.untestable_when.dnf(), case.untestable);

    // At random, two runs in three could not tell.
    let case = black_box(40, "k1 & k2").with_needs(4, rng).with_failing(rng);
    let report = assert_explained(&case, 1);
    assert!(2 * report.untestable < report.runs, "{report}");
}

#[test]
fn a_run_that_could_not_tell_is_not_asked_for_again() {
    let cases = [
        (30, "k7", "!k1 | !k2 | !k3"),
        (8, "k3", "!k1 | k2"),
        (8, "k1 & k2 & k3 & k4", "k7 & !k1 | k7 & !k2 | k7 & !k3 | k7 & !k4"),
        (3, "k2", "k0 & k1 | !k0 & !k1"),
    ];
    for (knobs, fails, untestable) in cases {
        let mut case = black_box(knobs, fails);
        case.untestable = dnf(&case.space, untestable);
        case.options.repeatability = Repeatability::Deterministic;
        let search = case.search(0).0;
        let report = search.report();
        assert!(case.is_explained_by(&report) && report.runs < 200, "{report}");
        assert!(search.runs().iter().map(|run| &run.configuration).all_unique(), "{fails}");
    }
}

#[test]
fn nothing_is_concluded_when_no_run_can_tell() {
    let case = Planted { untestable: Dnf::constant(true), ..black_box(30, "k1") };
    let search = case.search(1).0;
    assert!(search.runs().iter().all(|run| run.outcome == Outcome::CannotTell));
    assert_eq!(search.report().status, Status::Incomplete);
    assert!(search.report().fails_when.causes.is_empty());
}

#[test]
fn a_flaky_constrained_search_with_choices_works_on_eight_workers() {
    let mut case = Planted { rate: 0.6, workers: 8, ..with_level(25, "k2 & level=3") };
    case.options.max_runs = Some(400);
    case.space.require("!k4 | k5").unwrap();
    case.untestable = dnf(&case.space, "k10 & !k11");
    let search = case.search(1).0;
    assert!(case.is_explained_by(&search.report()), "{}", search.report());
    assert!(search.runs().iter().all(|run| run.configuration.get(5) || !run.configuration.get(4)));
}

#[test]
fn names_that_would_be_spelled_alike_are_refused() {
    let choice = Choice { name: "a".into(), values: vec!["1".into()] };
    for (switch, twice) in [("a=1", "a=1"), ("a", "a")] {
        let error = Space::with_choices([switch], vec![choice.clone()]).err();
        assert_eq!(error, Some(Error::DuplicateName(twice.into())));
    }
}

#[test]
fn a_cause_is_not_widened_to_where_runs_were_only_guessed_not_to_tell() {
    let releases = (1..=6).map(|v| v.to_string()).collect_vec();
    let choice = |name: &str| Choice { name: name.into(), values: releases.clone() };
    let space = Space::with_choices::<String>([], ["a", "b", "c", "d"].map(choice).into()).unwrap();
    // The newest `a` cures the failure, but cannot be tested without the newest `c` and `d`.
    let fails = dnf(&space, "b=6 & !a=6");
    let untestable = dnf(&space, "a=6 & !c=6 | a=6 & !d=6");
    let case = Planted { space, fails, untestable, ..Planted::new(1, Dnf::default()) };
    for seed in 0..4 {
        let report = assert_explained(&case, seed);
        assert!(report.excused > 0.0 && report.to_string().contains("tried and could not tell"));
    }
}

#[test]
fn only_a_guess_that_was_checked_is_stated() {
    let mut case = black_box(30, "k1");
    case.untestable = dnf(&case.space, "k2 & !k3 | k4 & k5 & !k6 & k7");
    for limit in (10..=100).step_by(15) {
        case.options.max_runs = Some(limit);
        let stated = case.search(1).0.report().untestable_when.dnf();
        assert!(stated.terms.iter().all(|term| case.untestable.covers(term)), "{stated:?}");
    }
}

#[test]
fn one_value_of_many_is_found_with_a_switch() {
    let case = crate::families::plant("test: value 6 80", &mut random(1));
    assert_explained(&case, 1);
    let report = Planted { fails: Dnf::default(), ..case }.search(1).0.report();
    assert!(report.checked[0].contains("two with at most 160 combinations"), "{report}");
}

#[test]
fn a_feature_model_is_explained_without_breaking_a_rule() {
    let case = crate::families::plant("test: features 120 2", &mut random(1));
    let search = case.search(1).0;
    assert!(case.is_explained_by(&search.report()), "{}", search.report());
    let legal = |x| case.rules.iter().all(|rule| boolsect::logic::Formula::eval(rule, x));
    assert!(search.runs().iter().all(|run| legal(&run.configuration)));
}

#[test]
fn a_hard_constraint_gives_way_to_cancelling() {
    // Twelve pigeons in eleven holes: no solver refutes that soon.
    let mut case = Planted::new(12 * 11, Dnf::default());
    for pigeon in 0..12 {
        case.require(&(0..11).map(|hole| format!("k{}", 11 * pigeon + hole)).join(" | "));
        for (other, hole) in (0..pigeon).cartesian_product(0..11) {
            case.require(&format!("!k{} | !k{}", 11 * pigeon + hole, 11 * other + hole));
        }
    }
    let cancel = boolsect::Cancel::after(std::time::Duration::from_millis(50));
    let search = Search::cancellable(case.space, Options::default(), &cancel);
    assert_eq!(search.err(), Some(Error::Cancelled));
}
