//! The formula found is the one planted, and a search that cannot find it says so.

use std::hash::BuildHasher;

use boolsect::explain::{Options, Outcome, Run, Search, Status, Step};
use boolsect::logic::{Assignment, Dnf, Lit, Term};
use itertools::Itertools;
use rand::RngExt;

use crate::planted::{Planted, Signs};
use crate::{assert_explained, black_box, random};

/// Checks so thorough that a miss among a test's few cases is a fault, not bad luck.
fn thorough(mut case: Planted) -> Planted {
    case.options.confidence = 0.999;
    case
}

#[test]
fn planted_formulas_are_found_with_no_configuration_given() {
    let rng = &mut random(1);
    for signs in [Signs::Positive, Signs::Masked, Signs::Any] {
        for (knobs, widths) in [(12, &[2, 3][..]), (70, &[1, 2, 2]), (600, &[3])] {
            assert_explained(&thorough(Planted::sparse(knobs, widths, signs, rng)), rng.random());
        }
    }
}

#[test]
fn functions_of_three_knobs_are_proved() {
    for table in (0..256u32).step_by(5) {
        let point = |row: u64| Assignment::from_words(3, [row]);
        let minterm = |row| Term::new((0..3).map(|var| point(row).lit(var)));
        let fails = (0..8).filter(|row| table >> row & 1 == 1).filter_map(minterm).collect();
        let case = Planted::new(3, fails);
        let report = case.search(table.into()).0.report();
        let status = match table {
            0 => Status::NeverFails,
            255 => Status::AlwaysFails,
            _ => Status::Explained,
        };
        assert!(report.status == status && report.proved, "{table}: {report}");
        let found = report.fails_when.dnf();
        assert!((0..8).all(|row| found.eval(&point(row)) == case.fails.eval(&point(row))));
    }
}

#[test]
fn dense_formulas_are_found_by_the_fallback() {
    let rng = &mut random(2);
    assert_explained(&Planted::symmetric(100, 4, |on| on % 2 == 1, rng), 1);
    assert_explained(&Planted::sparse(100, &[1; 7], Signs::Positive, rng), 1);
}

#[test]
fn a_cause_of_many_knobs_is_found() {
    assert_explained(&Planted::sparse(100, &[12], Signs::Positive, &mut random(3)), 1);
}

#[test]
fn exclusive_or_does_not_pass_for_or() {
    assert_explained(&black_box(50, "k1 & !k2 | !k1 & k2"), 1);
}

#[test]
fn constant_black_boxes_say_how_hard_they_looked() {
    for (value, status) in [(false, Status::NeverFails), (true, Status::AlwaysFails)] {
        let report = Planted::new(100, Dnf::constant(value)).search(1).0.report();
        assert_eq!((report.status, report.proved), (status, false));
        assert!(report.checked[0].contains("up to 5 settings"), "{report}");
    }
}

#[test]
fn a_black_box_with_no_short_formula_ends_incomplete() {
    let space = Planted::new(40, Dnf::default()).space;
    let mut search =
        Search::new(space, Options { max_runs: Some(90), ..Options::default() }).unwrap();
    while let Step::Run(trial) = search.ask() {
        let coin = rustc_hash::FxBuildHasher.hash_one(&trial.configuration).count_ones() % 2 == 1;
        search.tell(trial.number, if coin { Outcome::Fail } else { Outcome::Pass }).unwrap();
    }
    let report = search.report();
    assert_eq!((report.status, report.runs), (Status::Incomplete, 90));
    let found = report.fails_when.dnf();
    let wrong = search
        .runs()
        .iter()
        .filter(|run| found.eval(&run.configuration) != (run.outcome == Outcome::Fail));
    assert_eq!(report.unexplained, wrong.map(|run| run.number).collect::<Vec<_>>());
    assert!(report.to_string().contains("limit of 90 runs"));
}

#[test]
fn no_search_that_is_cut_short_claims_an_answer() {
    let mut case = black_box(30, "k3 & !k4 | k9");
    let needed = assert_explained(&case, 1).runs;
    for limit in (0..needed).step_by(5).chain([needed - 1]) {
        case.options.max_runs = Some(limit);
        assert_eq!(case.search(1).0.report().status, Status::Incomplete, "{limit} of {needed}");
    }
}

#[test]
fn the_evidence_and_the_fix_are_runs_that_were_made() {
    let mut case = black_box(40, "k1 & k2 | k1 & k3 | k7 & !k8");
    case.options.failing.push(case.space.configuration(["k1", "k2", "k3", "k7", "k20"]).unwrap());
    let search = case.search(1).0;
    let report = search.report();
    assert_eq!(report.fails_when.to_string(), "k7 & !k8 | k1 & (k2 | k3)");
    let run = |number| search.run(number).unwrap();
    for (cause, evidence) in report.fails_when.causes.iter().zip(&report.evidence) {
        let ons = cause.term.lits().iter().filter(|lit| lit.value()).map(|lit| lit.var());
        let bare = run(evidence.reproduced_by.unwrap());
        assert!(bare.outcome == Outcome::Fail && bare.configuration.ones().eq(ons));
        assert_eq!(evidence.pairs.len(), 2);
        for pair in &evidence.pairs {
            let knob = case.space.var(&pair.knob).unwrap();
            let [failing, passing] = [pair.failing, pair.passing].map(run);
            assert_eq!((failing.outcome, passing.outcome), (Outcome::Fail, Outcome::Pass));
            assert_ne!(failing.configuration.get(knob), passing.configuration.get(knob));
        }
    }
    let fix = &report.fixes[0];
    let mut fixed = case.options.failing[0].clone();
    fixed.impose(&fix.changes.term);
    assert_eq!(fix.changes.conditions.len(), 2);
    assert!(!case.fails.eval(&fixed) && run(fix.confirmed_by.unwrap()).configuration == fixed);
}

#[test]
fn the_checks_do_not_keep_asking_for_a_given_configuration() {
    for on in [&[][..], &["k9"], &["k20"]] {
        let mut case = black_box(30, "k4 & !k9");
        case.options.passing.push(case.space.configuration(on).unwrap());
        assert!(assert_explained(&case, 1).runs < 60);
    }
}

#[test]
fn workers_save_rounds() {
    let case = black_box(300, "k5 & k77 & k210");
    let alone = case.search(1).1;
    let together = Planted { workers: 8, ..case };
    assert_explained(&together, 1);
    assert!(4 * together.search(1).1 < alone);
}

#[test]
fn knobs_that_pass_together_are_not_taken_for_causes() {
    for sizes in ["2", "3", "4"] {
        let family = format!("test: lockstep 20 {sizes}");
        assert_explained(&crate::families::plant(&family, &mut random(1)), 1);
    }
}

#[test]
fn an_unfinished_answer_names_only_true_causes_and_a_reader_gives_the_same() {
    let mut case = black_box(60, "k3 & !k4 | k9 & k10 & k11");
    for limit in (2..100).step_by(7) {
        case.options.max_runs = Some(limit);
        let search = case.search(1).0;
        let report = search.report();
        assert!(report.fails_when.dnf().terms.iter().all(|term| case.fails.terms.contains(term)));
        assert!(report.status == Status::Explained || report.to_string().starts_with("Incomplete"));

        let mut reader = Search::new(case.space.clone(), search.options().clone()).unwrap();
        search.runs().iter().for_each(|run| reader.recall(run.clone()).unwrap());
        reader.suggest(&report.guesses[0], &report.guesses[1]);
        assert_eq!(reader.report(), report);
    }
}

#[test]
fn an_estimate_of_the_runs_left_is_near_the_truth_or_absent() {
    for (seed, text) in (0..).zip(["k3", "k3 & !k4", "k1 & k2 & k3", "k3 & !k4 | k9 & k10"]) {
        let case = black_box(200, text);
        let mut search =
            Search::new(case.space.clone(), Options { seed, ..Options::default() }).unwrap();
        let mut estimates = Vec::new();
        while let Step::Run(trial) = search.ask() {
            let progress = search.progress();
            // It holds only if no further cause turns up.
            if progress.estimated && progress.causes.len() == case.fails.terms.len() {
                estimates.push((progress.runs, progress.runs_left));
            }
            search.tell(trial.number, case.outcome(&trial.configuration, &mut random(0))).unwrap();
        }
        assert!(estimates.len() > 10);
        for (runs, estimate) in estimates {
            let left = search.runs().len() - runs;
            assert!(estimate.abs_diff(left) <= 5 + left / 2, "{text}: {estimate}, not {left}");
        }
    }
}

#[test]
fn groups_that_each_work_whole_are_not_taken_for_one() {
    let case = crate::families::plant("test: lockstep 12 2,3,3", &mut random(1));
    // As if the groups' knobs all had to agree. That fits every run in which they do.
    let (lone, torn) = case.fails.terms.split_first().unwrap();
    let knobs = torn.iter().cloned().collect::<Dnf>().vars();
    let differ = |(&var, on)| Term::new([Lit::new(knobs[0], on), Lit::new(var, !on)]);
    let merged = knobs[1..].iter().cartesian_product([true, false]).filter_map(differ);
    let wrong = Planted { fails: merged.chain([lone.clone()]).collect(), ..case.clone() };
    let search = wrong.search(1).0;
    let refutes =
        |run: &Run| wrong.fails.eval(&run.configuration) && !case.fails.eval(&run.configuration);
    assert!(search.runs().iter().any(refutes));
}
