//! Isolating where each change adds to the cost of a run.

use boolsect::Random;
use boolsect::explain::{Hint, Options, Outcome, Report, Search, Space, Status, Step, Until};
use boolsect::logic::Assignment;
use itertools::Itertools;
use rand::seq::index;
use rand::{RngExt, SeedableRng};

const CHANGES: usize = 400;

/// Changes of equal suspicion, which together cost as much as twenty empty runs.
fn even() -> Vec<Hint> {
    vec![Hint { cost: 20.0 / CHANGES as f32, ..Hint::default() }; CHANGES]
}

/// The answer, and what its changes cost in runs of them all.
fn search(
    hints: &[Hint],
    (until, workers): (Until, usize),
    mut fails: impl FnMut(&Assignment) -> bool,
) -> (Report, f32) {
    let space = Space::new((0..CHANGES).map(|change| change.to_string())).unwrap();
    let options = Options { until, hints: hints.to_vec(), ..Options::default() };
    let mut search = Search::new(space, options).unwrap();
    loop {
        let ask = || if let Step::Run(trial) = search.ask() { Some(trial) } else { None };
        let trials = std::iter::from_fn(ask).take(workers).collect_vec();
        if trials.is_empty() {
            break;
        }
        for trial in trials {
            let outcome = if fails(&trial.configuration) { Outcome::Fail } else { Outcome::Pass };
            search.tell(trial.number, outcome).unwrap();
        }
    }
    let changes = search.runs().iter().flat_map(|run| run.configuration.ones());
    let cost: f32 = changes.map(|change| hints[change].cost).sum();
    (search.report(), cost / hints.iter().map(|hint| hint.cost).sum::<f32>())
}

fn blamed(report: &Report) -> Vec<Vec<usize>> {
    assert_eq!(report.status, Status::Isolated, "{report}");
    let changes = report.culprits.iter().map(|c| c.when.term.lits().iter().map(|lit| lit.var()));
    changes.map(Iterator::collect).sorted().collect()
}

#[test]
fn a_culprit_costs_few_runs_of_all_the_changes() {
    // To run them all and then halve would cost 2 for one change, and more for several.
    let families = [(1, 1, 1.0, 1.2), (2, 1, 1.0, 5.0), (1, 4, 1.0, 2.5), (1, 1, 0.8, 4.0)];
    for (width, workers, rate, most) in families {
        let rng = &mut Random::seed_from_u64(1);
        let results = (0..12).map(|_| {
            let cause = index::sample(rng, CHANGES, width).into_iter().sorted().collect_vec();
            let fails = |x: &Assignment| cause.iter().all(|&c| x.get(c)) && rng.random_bool(rate);
            let (report, cost) = search(&even(), (Until::Cause, workers), fails);
            assert!(rate < 1.0 && report.culprits.is_empty() || blamed(&report) == [cause]);
            (cost, report.runs as f32, report.culprits.len())
        });
        let (costs, runs, found): (Vec<_>, Vec<_>, Vec<_>) = results.multiunzip();
        let [cost, runs] = [costs, runs].map(|all| all.iter().sum::<f32>() / 12.0);
        println!("{width} wide, {workers} workers, rate {rate}: cost {cost:.2} in {runs:.1} runs");
        assert!(cost <= most && found.iter().sum::<usize>() >= 11, "{cost} {found:?}");
    }
}

#[test]
fn a_cause_may_be_wider_than_any_that_is_drawn() {
    let cause = [3, 90, 200, 201, 350];
    let (report, _) = search(&even(), (Until::Cause, 1), |x| cause.iter().all(|&c| x.get(c)));
    assert_eq!(blamed(&report), [cause]);
}

#[test]
fn the_suspect_and_the_cheap_come_first() {
    let mut hints = even();
    hints[..20].iter_mut().for_each(|hint| hint.suspicion = 20.0);
    let (report, cost) = search(&hints, (Until::Cause, 1), |x| x.get(7));
    assert!(blamed(&report) == [[7]] && cost < 0.15, "{cost}");

    let mut hints = even();
    hints.iter_mut().step_by(10).for_each(|hint| hint.cost *= 100.0);
    let (report, cost) = search(&hints, (Until::Cause, 1), |x| x.get(7));
    assert!(blamed(&report) == [[7]] && cost < 0.3, "{cost}");
}

#[test]
fn a_fix_finds_each_cause_and_neither_end_is_trusted_for_ever() {
    let (report, _) = search(&even(), (Until::Fix, 1), |x| x.get(7) || x.get(300));
    assert_eq!(blamed(&report), [[7], [300]]);

    let (report, cost) = search(&even(), (Until::Cause, 1), |_| false);
    assert!(report.stopped.unwrap().contains("passed in 1 run") && cost < 4.5, "{cost}");
    let (report, cost) = search(&even(), (Until::Cause, 1), |_| true);
    assert!(report.stopped.unwrap().contains("fails too") && cost == 0.0, "{cost}");
}
