//! Black boxes that change under the search, or whose runs disturb each other.

use boolsect::explain::{Outcome, Reason, Repeatability, Search, Status, Step};
use boolsect::logic::Dnf;

use crate::planted::Planted;
use crate::{assert_explained, black_box, random};

fn start(case: &Planted) -> Search {
    Search::new(case.space.clone(), case.options.clone()).unwrap()
}

#[test]
fn an_outage_stops_the_search_until_it_is_repaired() {
    let healthy = black_box(60, "k4 & k9");
    let outcomes = [(Outcome::CannotTell, 25), (Outcome::Fail, 30), (Outcome::Pass, 90)];
    for (from, (outcome, within)) in itertools::iproduct!([8, 17, 30], outcomes) {
        let broken = Planted { outage: Some((from..usize::MAX, outcome)), ..healthy.clone() };
        let mut search = start(&healthy);
        broken.finish(&mut search, &mut random(0));
        let report = search.report();
        assert_eq!(report.status, Status::Incomplete, "{report}");
        assert!(
            report.stopped.as_ref().unwrap().contains("has changed") && report.runs < from + within
        );
        assert!(
            report.fails_when.dnf().terms.iter().all(|term| healthy.fails.terms.contains(term))
        );
        let [aside] = &report.set_aside[..] else { panic!("{report}") };
        assert!(
            aside.reason == Reason::Outage(outcome)
                && (from..=report.runs).all(|run| aside.runs.contains(&run))
        );

        // Without a repair it stops again, and with one it goes on.
        assert_eq!(search.ask(), Step::Done);
        search.resume();
        assert!(broken.finish(&mut search, &mut random(0)) <= 30);
        assert_eq!(search.report().status, Status::Incomplete);
        search.resume();
        healthy.finish(&mut search, &mut random(0));
        let report = search.report();
        assert!(healthy.is_explained_by(&report) && report.flakiness.is_none(), "{report}");
    }
}

#[test]
fn a_search_that_always_failed_looks_again_when_it_is_resumed() {
    let healthy = black_box(30, "k4 & k9");
    let broken = Planted { outage: Some((1..usize::MAX, Outcome::Fail)), ..healthy.clone() };
    let mut search = start(&healthy);
    broken.finish(&mut search, &mut random(0));
    assert_eq!(search.report().status, Status::AlwaysFails);
    search.resume();
    healthy.finish(&mut search, &mut random(0));
    assert!(healthy.is_explained_by(&search.report()), "{}", search.report());
}

#[test]
fn runs_that_cannot_tell_explain_nothing_even_where_none_may_be_repeated() {
    let mut case = black_box(60, "k4 & k9");
    case.outage = Some((8..usize::MAX, Outcome::CannotTell));
    (case.options.repeatability, case.options.max_runs) = (Repeatability::Deterministic, Some(120));
    let mut search = start(&case);
    case.finish(&mut search, &mut random(0));
    let report = search.report();
    assert!(report.status == Status::Incomplete && report.fails_when.causes.is_empty(), "{report}");
}

#[test]
fn workers_that_disturb_each_other_give_way_to_one() {
    for clash_rate in [0.4, 1.0] {
        let case = Planted { workers: 8, clash_rate, ..black_box(60, "k4 & k9") };
        let report = assert_explained(&case, 1);
        assert!(
            report.set_aside.iter().any(|aside| aside.reason == Reason::Interference),
            "{report}"
        );
        assert!(report.flakiness.is_none() && report.to_string().contains("one at a time"));
    }
}

#[test]
fn flakiness_is_not_blamed_on_the_workers() {
    let case = Planted { workers: 8, rate: 0.7, ..black_box(60, "k4 & k9") };
    assert!((0..3).all(|seed| assert_explained(&case, seed).set_aside.is_empty()));
}

#[test]
fn each_cause_has_a_rate_of_its_own() {
    let mut case = Planted { last_rate: Some(0.3), ..black_box(30, "k1 & k2 | k3 & k4") };
    case.options.failing.push(case.space.configuration(["k3", "k4", "k20"]).unwrap());
    let report = assert_explained(&case, 1);
    let rates: Vec<f64> = report.evidence.iter().map(|evidence| evidence.rate).collect();
    assert!(rates[0] == 1.0 && (0.15..0.5).contains(&rates[1]), "{rates:?}");
}

#[test]
fn a_cause_that_is_still_there_seldom_passes_for_gone() {
    for rate in [0.5, 0.9] {
        let case = Planted { rate, ..black_box(20, "k4") };
        let reports = (0..30).map(|seed| case.search(seed).0.report());
        let passes = reports.map(|report| report.evidence[0].passes_when_gone);
        let gone = passes.map(|passes| (1.0 - rate).powi(passes as i32)).sum::<f64>() / 30.0;
        assert!(gone <= 0.01, "{rate}: {gone}");
    }
}

#[test]
fn a_short_stretch_that_cannot_tell_leaves_no_trace_in_the_answer() {
    for runs in [1..30, 20..23, 20..26] {
        let case =
            Planted { outage: Some((runs, Outcome::CannotTell)), ..black_box(12, "k3 & k5") };
        let report = assert_explained(&case, 1);
        assert!(report.runs < 150 && report.untestable_when.causes.is_empty(), "{report}");
    }
}

#[test]
fn a_search_in_which_no_run_could_tell_looks_again_when_it_is_resumed() {
    let outage = Some((1..usize::MAX, Outcome::CannotTell));
    let report = assert_explained(&Planted { outage, ..black_box(12, "k3 & k5") }, 1);
    assert_eq!(report.set_aside[0].reason, Reason::Outage(Outcome::CannotTell));
}

#[test]
fn nothing_is_explained_without_a_run_that_passed() {
    let mut case = black_box(12, "k3 & k5");
    case.later_errors = Dnf::constant(true);
    for seed in 0..3 {
        let report = case.search(seed).0.report();
        assert!(
            report.status == Status::Incomplete && report.fails_when.causes.is_empty(),
            "{report}"
        );
    }
}

#[test]
fn an_outage_ends_a_dispute() {
    let mut case = black_box(12, "k3 & !k5");
    case.options.monotone = true;
    case.options.failing.push(case.space.configuration(["k3"]).unwrap());
    case.options.passing.push(case.space.configuration(["k3", "k5"]).unwrap());
    case.outage = Some((5..usize::MAX, Outcome::CannotTell));
    let mut search = start(&case);
    assert!(case.finish(&mut search, &mut random(0)) < 40);
    assert!(search.report().stopped.unwrap().contains("has changed"));
}

#[test]
fn a_reader_agrees_though_runs_ended_out_of_order() {
    let case = black_box(20, "k3 & k5");
    let (mut search, mut going) = (start(&case), Vec::new());
    loop {
        match if going.len() < 3 { search.ask() } else { Step::Wait } {
            Step::Run(trial) => going.push(trial),
            Step::Wait => {
                let trial = going.swap_remove(search.runs().len() % going.len());
                let usual = case.outcome(&trial.configuration, &mut random(0));
                let alone = search.is_alone(trial.number);
                search.tell(trial.number, if alone { usual } else { Outcome::Fail }).unwrap();
            }
            Step::Done => break,
        }
    }
    let (report, mut reader) = (search.report(), start(&case));
    assert!(case.is_explained_by(&report), "{report}");
    let runs = search.runs().iter().map(|run| (run.clone(), search.is_alone(run.number)));
    reader.recall_all(runs.collect()).unwrap();
    reader.suggest(&report.guesses[0], &report.guesses[1]);
    assert_eq!(reader.report(), report);
}
