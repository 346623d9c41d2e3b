//! The culprit and the fix, among changes that need each other and on black boxes that misbehave.

use boolsect::explain::{Choice, Options, Outcome, Search, Space, Status, Step, Symptom, Until};
use boolsect::logic::Assignment;
use rand::RngExt;

use crate::changes::{HISTORIES, History};
use crate::{random, searched, switches};

fn until(until: Until) -> Options {
    Options { until, ..Options::default() }
}

fn culprits(search: &Search) -> Vec<String> {
    search.report().culprits.iter().map(|culprit| culprit.when.to_string()).collect()
}

#[test]
fn each_family_is_right_and_under_its_ceiling() {
    for &(family, ceiling) in HISTORIES {
        let (rng, cases) = (&mut random(1), 40);
        let (mut rounds, mut faults) = (0, Vec::new());
        for _ in 0..cases {
            let history = History::plant(family, rng);
            let (search, taken) = history.search(rng.random(), |_| false);
            let report = search.report();
            let unfinished = (report.status != Status::Isolated).then_some("it is incomplete");
            faults.extend(
                history.fault(&report).or(unfinished).map(|fault| format!("{fault}:\n{report}")),
            );
            rounds += taken;
        }
        // Under flakiness, the confidence allows one search in a hundred to go wrong in each of three ways.
        let allowed = if family.contains("rate=") { 3 } else { 0 };
        assert!(faults.len() <= allowed, "{family}: {}", faults.join("\n"));
        assert!(rounds as f64 / cases as f64 <= ceiling, "{family}: {rounds} in {cases} cases");
    }
}

#[test]
fn the_whole_formula_names_its_culprit_first() {
    let rng = &mut random(1);
    let runs = (0..20).map(|seed| {
        let history = History::plant("formula 200 1 needy=10", rng);
        let search = history.search(seed, |search| !search.progress().culprits.is_empty()).0;
        assert_eq!(history.fault(&search.report()), None);
        search.runs().len()
    });
    assert!(runs.sum::<usize>() <= 20 * 20);
}

#[test]
fn one_wrong_answer_at_any_run_costs_runs_and_not_the_result() {
    for slip in 1..30 {
        let fails = |run, x: &Assignment| Some((x.get(17) && x.get(60)) != (run == slip));
        let search = searched(switches(80), until(Until::Fix), fails);
        assert_eq!(culprits(&search), ["k17 & k60"], "at run {slip}");
        assert_eq!(search.report().fixes[0].changes.conditions.len(), 1);
    }
}

#[test]
fn a_black_box_that_breaks_down_never_gets_an_innocent_change_named() {
    for (from, stuck) in
        (2..16).flat_map(|from| [Some(true), Some(false), None].map(|end| (from, end)))
    {
        let fails = |run, x: &Assignment| if run >= from { stuck } else { Some(x.get(77)) };
        let search = searched(switches(200), until(Until::Fix), fails);
        let report = search.report();
        assert!(
            culprits(&search).iter().all(|culprit| culprit == "k77"),
            "{from} {stuck:?}: {report}"
        );
        assert!(
            report.runs < 100 && (report.status == Status::Isolated || report.stopped.is_some()),
            "{from} {stuck:?}: {report}"
        );
    }
}

#[test]
fn ends_that_are_not_as_said_are_named_after_a_few_runs() {
    for (outcome, reason) in
        [(Some(true), "fails too"), (Some(false), "passed in 7 runs"), (None, "cannot tell")]
    {
        let report = searched(switches(1000), until(Until::Cause), |_, _| outcome).report();
        assert!(report.status == Status::Incomplete && report.runs <= 10, "{report}");
        assert!(
            report.stopped.as_ref().is_some_and(|stopped| stopped.contains(reason)),
            "{report}"
        );
    }
}

#[test]
fn changes_that_work_only_together_are_listed_together_and_apart_from_what_they_need() {
    let fails =
        |_, x: &Assignment| (x.get(4) == x.get(20) && (x.get(2) || !x.get(4))).then(|| x.get(4));
    let report = searched(switches(30), until(Until::Fix), fails).report();
    let culprit = &report.culprits[0];
    assert_eq!(
        [&culprit.when, &culprit.needs, &report.fixes[0].changes].map(|c| c.to_string()),
        ["k4 & k20", "k2", "!k4 & !k20"]
    );
    assert_eq!(culprit.together, [["k4", "k20"]]);
}

#[test]
fn a_choice_and_a_switch_that_goes_off_are_changes_like_any_other() {
    let choice = Choice { name: "o".into(), values: ["1", "2", "3"].map(String::from).into() };
    let space = Space::with_choices(["a", "b", "c"], vec![choice]).unwrap();
    let [failing, passing] =
        [["a", "o=2"], ["b", "o=3"]].map(|on| vec![space.configuration(on).unwrap()]);
    let options = Options { failing, passing, ..until(Until::Fix) };
    assert_eq!(
        culprits(&searched(space, options, |_, x| Some(x.get(4) && !x.get(1)))),
        ["o=2 & !b"]
    );
}

#[test]
fn a_search_that_is_recalled_at_any_run_goes_on_as_it_would_have() {
    let history = History::plant("fix 200 1,2 needy=30", &mut random(3));
    let whole = history.search(0, |_| false).0;
    for made in 0..whole.runs().len() {
        let mut search = Search::new(whole.space().clone(), whole.options().clone()).unwrap();
        whole.runs()[..made].iter().for_each(|run| search.recall(run.clone()).unwrap());
        while let Step::Run(trial) = search.ask() {
            let fails = history.fails(&trial.configuration);
            let outcome = fails
                .map_or(Outcome::CannotTell, |f| if f { Outcome::Fail } else { Outcome::Pass });
            search.tell(trial.number, outcome).unwrap();
        }
        assert_eq!(culprits(&search), culprits(&whole));
        assert!(search.runs().len() <= whole.runs().len() + 3, "after {made}");
    }
}

/// Searches a black box that fails with the symptom that it gives.
fn described(options: Options, mut symptom: impl FnMut(&Assignment) -> Option<String>) -> Search {
    let mut search = Search::new(switches(40), options).unwrap();
    while let Step::Run(trial) = search.ask() {
        let text = symptom(&trial.configuration);
        search
            .tell(trial.number, if text.is_some() { Outcome::Fail } else { Outcome::Pass })
            .unwrap();
        text.into_iter()
            .for_each(|text| search.describe(trial.number, Symptom::new(text)).unwrap());
    }
    search
}

#[test]
fn symptoms_that_vary_by_themselves_or_never_repeat_are_gone_past() {
    let rng = &mut random(1);
    let at_random = |x: &Assignment| match x.get(5) && !x.get(30) {
        true => Some("no such name".to_owned()),
        false => x.get(33).then(|| format!("totals differ in {}", rng.random::<u32>())),
    };
    assert_eq!(culprits(&described(until(Until::Cause), at_random)), ["k33"]);
    let echoed = |x: &Assignment| x.get(3).then(|| format!("{:?}", x.words()));
    let search = described(until(Until::Cause), echoed);
    assert_eq!(culprits(&search), ["k3"]);
    assert!(search.report().culprits[0].needs.conditions.is_empty());
}

#[test]
fn each_symptom_gets_its_own_causes() {
    let symptom = |x: &Assignment| match () {
        _ if x.get(1) && !x.get(2) => Some("no such name".to_owned()),
        _ => (x.get(7) || x.get(20) && x.get(21)).then(|| "totals differ".to_owned()),
    };
    let report = described(Options::default(), symptom).report();
    let mut parts: Vec<_> =
        report.symptoms.iter().map(|s| format!("{}: {}", s.text, s.fails_when)).collect();
    parts.sort();
    assert_eq!(parts, ["no such name: k1 & !k2", "totals differ: k7 | k20 & k21"]);
    assert_eq!((report.status, report.fails_when.causes.len()), (Status::Explained, 3));
}
