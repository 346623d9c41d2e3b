//! A number as the outcome, with noise, outliers and drift.

use boolsect::Random;
use boolsect::explain::{
    Choice, Options, Outcome, Report, Search, Space, Status, Step, Until, Worse,
};
use boolsect::logic::Assignment;
use itertools::Itertools;
use rand::RngExt;

use crate::{random, switches};

/// Each effect is some knobs, and a factor.
type Effects = [(&'static [usize], f64)];

/// Searches a time with `noise`, which grows by `drift` in each run. One run in 30 is doubled.
fn timed(
    effects: &Effects,
    [noise, drift]: [f64; 2],
    options: Options,
    rng: &mut Random,
) -> Report {
    let metric = options.metric.or(Some(Worse::More));
    let mut search = Search::new(switches(80), Options { metric, ..options }).unwrap();
    while let Step::Run(trial) = search.ask() {
        let holding =
            effects.iter().filter(|(knobs, _)| knobs.iter().all(|&k| trial.configuration.get(k)));
        let normal = (0..12).map(|_| rng.random::<f64>()).sum::<f64>() - 6.0;
        let outlier = if noise > 0.0 && rng.random_ratio(1, 30) { 2.0 } else { 1.0 };
        let time = (noise * normal + drift * trial.number as f64).exp() * outlier;
        search.tell(trial.number, Outcome::Pass).unwrap();
        search
            .measure(trial.number, holding.fold(time, |time, (_, factor)| time * factor))
            .unwrap();
    }
    search.report()
}

/// How many of 40 searches name just these effects, how many intervals miss, and the mean runs.
fn score(effects: &Effects, noise: [f64; 2], options: &Options) -> (usize, usize, usize) {
    let (rng, (mut right, mut missed, mut runs)) = (&mut random(1), (0, 0, 0));
    for _ in 0..40 {
        let report = timed(effects, noise, options.clone(), rng);
        let found = |&(knobs, factor): &(&[usize], f64)| {
            let vars = |effect: &&boolsect::explain::Effect| {
                effect.when.term.lits().iter().map(|l| l.var()).eq(knobs.iter().copied())
            };
            let [low, high] = report.effects.iter().find(vars)?.interval;
            Some(!(low - 1e-9..=high + 1e-9).contains(&factor))
        };
        let misses: Vec<bool> = effects.iter().filter_map(found).collect();
        right += usize::from(
            report.status.is_success()
                && [misses.len(), report.effects.len()] == [effects.len(); 2],
        );
        (missed, runs) = (missed + misses.iter().filter(|&&miss| miss).count(), runs + report.runs);
    }
    println!("{effects:?} {noise:?}: {right} right, {missed} missed, {} runs", runs / 40);
    (right, missed, runs / 40)
}

#[test]
fn effects_that_add_up_and_those_that_need_two_knobs_are_found_with_their_sizes() {
    let (right, missed, runs) =
        score(&[(&[11], 1.3), (&[30, 62], 2.0)], [0.05, 0.0], &Options::default());
    assert!(right >= 39 && missed <= 8 && runs <= 80);
    let (right, ..) =
        score(&[(&[5], 1.4), (&[40], 1.4), (&[70], 1.4)], [0.03, 0.0], &Options::default());
    assert!(right >= 38);
}

#[test]
fn drift_is_not_taken_for_an_effect() {
    let (right, missed, _) = score(&[(&[23], 1.5)], [0.03, 0.005], &Options::default());
    assert!(right >= 38 && missed <= 6);
}

#[test]
fn noise_alone_shows_no_effect_in_99_searches_of_100() {
    let rng = &mut random(1);
    let reports: Vec<_> = (0..300)
        .map(|i| timed(&[], [0.1, 0.002 * f64::from(i % 2)], Options::default(), rng))
        .collect();
    assert!(reports.iter().filter(|report| !report.effects.is_empty()).count() <= 3);
    let says_so = |report: &&Report| {
        report.stopped.as_ref().is_some_and(|text| text.contains("do not differ"))
    };
    assert!(reports.iter().filter(says_so).count() >= 285);
}

#[test]
fn an_exact_number_of_which_less_is_worse_gets_exact_factors_and_a_fix() {
    let options = Options { metric: Some(Worse::Less), until: Until::Fix, ..Options::default() };
    let effects: &Effects = &[(&[7], 0.5), (&[50], 0.8)];
    assert_eq!(score(effects, [0.0; 2], &options).0, 40);
    let report = timed(effects, [0.0; 2], options, &mut random(1));
    assert_eq!(
        (report.status, report.fixes[0].changes.to_string().as_str()),
        (Status::Isolated, "!k7 & !k50")
    );
    let wrong_way = timed(effects, [0.0; 2], Options::default(), &mut random(1));
    assert!(wrong_way.stopped.is_some_and(|text| text.contains("the better of the two")));
}

#[test]
fn costs_that_add_ties_two_thresholds_and_zeros_get_their_true_effects() {
    let effects = |space: Space, number: &dyn Fn(&Assignment) -> usize| {
        let mut search =
            Search::new(space, Options { metric: Some(Worse::More), ..Options::default() })
                .unwrap();
        while let Step::Run(trial) = search.ask() {
            search.tell(trial.number, Outcome::Pass).unwrap();
            search.measure(trial.number, number(&trial.configuration) as f64).unwrap();
        }
        let report = search.report();
        assert!(report.status == Status::Explained && report.runs < 100, "{report}");
        report
            .effects
            .iter()
            .map(|effect| format!("{} {}", effect.when, effect.size()))
            .sorted()
            .join(", ")
    };
    let on = |x: &Assignment, knobs: &[usize]| usize::from(knobs.iter().all(|&knob| x.get(knob)));
    let adding = |x: &Assignment| 100 + 50 * (on(x, &[0]) + on(x, &[2]) + on(x, &[5]));
    assert_eq!(effects(switches(8), &adding), "k0 ×1.50, k2 ×1.50, k5 ×1.50");
    assert_eq!(effects(switches(8), &|x| 100 + 10 * x.count_ones()).matches("×1.10").count(), 8);
    let doubling = |x: &Assignment| 100 << (on(x, &[2]) + on(x, &[4, 6]) + on(x, &[7]));
    assert_eq!(effects(switches(8), &doubling), "k2 ×2.00, k4 & k6 ×2.00, k7 ×2.00");
    assert_eq!(effects(switches(8), &|x| 5 * on(x, &[3])), "k3 ×6.00");

    let choice = Choice { name: "v".into(), values: (0..100).map(|v| v.to_string()).collect() };
    let mut versions = Space::with_choices::<String>([], vec![choice]).unwrap();
    versions.order("v").unwrap();
    let stepping = |x: &Assignment| {
        [100, 130, 390]
            [x.ones().map(|v| usize::from(v >= 37) + usize::from(v >= 80)).sum::<usize>()]
    };
    assert_eq!(effects(versions, &stepping), "v >= 37 ×1.30, v >= 80 ×3.00");
}
