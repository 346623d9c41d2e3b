//! The default learner on tables: numbers, few categories, and labels that follow no short rule.

use boolsect::Random;
use boolsect::learn::online::{Ensemble, Fit, Rows};
use boolsect::stream::Options;
use itertools::Itertools;
use rand::{RngExt, SeedableRng};

use crate::planted::{mistakes, rules};
use crate::sessions::{fresh, run};

/// The learner after `count` rows, each of cells between spaces, and its mistakes.
fn learn(
    seed: u64,
    count: usize,
    mut row: impl FnMut(&mut Random) -> (String, bool),
) -> (Ensemble, usize) {
    let (rng, mut rows) = (&mut Random::seed_from_u64(seed), Rows::default());
    for _ in 0..count {
        let (cells, label) = row(rng);
        rows.push(cells.split(' '), Some(label));
    }
    let mut learner = Ensemble::new(0);
    let count = mistakes(&mut learner, &rows);
    (learner, count)
}

#[test]
fn a_threshold_is_found_in_every_format() {
    let formats: [(&str, &str, &str); 5] = [
        ("os,ms,label\n", "{os},{ms},{label}", "ms > 500"),
        ("os;ms;label\n", "{os};{ms,};{label}", "ms > 500"),
        ("", r#"{"os":"{os}","http":{"ms":{ms}},"label":{label}}"#, "http.ms > 500"),
        ("", "{label} | {os} |http:0.001 ms:{ms}", "\"http^ms\" > 0.5"),
        ("", "{label} 1:1 7:{ms}", "7 > 500"),
    ];
    for (header, template, rule) in formats {
        let rng = &mut Random::seed_from_u64(0);
        let row = |_| {
            let ms = f64::from(rng.random_range(0..100_000)) / 100.0;
            let row = template.replace("{os}", if rng.random() { "mac" } else { "bsd" });
            let row = row.replace("{ms,}", &ms.to_string().replace('.', ","));
            row.replace("{ms}", &ms.to_string())
                .replace("{label}", ["0", "1"][usize::from(ms > 500.0)])
        };
        let text = header.to_owned() + &(0..1500).map(row).join("\n");
        let (session, ..) = run(fresh(), Options::default(), &text);
        let report = session.report();
        assert_eq!(
            (rules(&session.model().learner).as_str(), report.summary.fit),
            (rule, Fit::Exact)
        );
        assert!(report.progress.mistakes <= 20, "{template}: {}", report.progress.mistakes);
    }
}

#[test]
fn thresholds_codes_and_categories_go_into_one_formula() {
    let (learner, count) = learn(1, 20_000, |rng| {
        let (ms, temp) = (rng.random_range(0..400), rng.random_range(-30..40));
        let exit = [0, 0, 0, 1, 2, 126, 137, 139, 255][rng.random_range(0..9)];
        let (os, job) = (rng.random_range(0..4), rng.random::<u32>());
        let label = exit == 137 || os == 0 && (101..=250).contains(&ms) || temp <= -25;
        (format!("ms={ms} temp={temp} exit={exit} os=v{os} job={job}"), label)
    });
    assert_eq!(rules(&learner), "exit=137 | ms > 100 & ms <= 250 & os=v0 | temp <= -25");
    assert!(count <= 80, "{count}");
}

#[test]
fn a_number_that_is_missing_is_0_and_a_bare_name_is_1() {
    let text =
        "1 | n:-3\n1 |\n1 | n:0\n0 | n\n1 | n:0.25\n0 | n:2\n0 | n:1\n0 | n:-1 n:9\n".repeat(30);
    let (session, predictions, _) = run(fresh(), Options::default(), &text);
    assert_eq!(rules(&session.model().learner), "n <= 0.6");
    assert!(predictions.ends_with("1\n1\n1\n0\n1\n0\n0\n0\n"));
}

#[test]
fn a_value_is_named_rather_than_the_absence_of_its_only_other() {
    let (learner, _) = learn(2, 2000, |rng| {
        let [a, b] = [0.03, 0.5].map(|chance| rng.random_bool(chance));
        // Each of these is commoner than `a=t`, which is therefore dear to name.
        let others = (0..40).map(|i| format!("c{i}=v{}", rng.random_range(0..3))).join(" ");
        let [a_is, b_is] = [a, b].map(|value| if value { 't' } else { 'f' });
        (format!("a={a_is} b={b_is} {others}"), a && !b)
    });
    assert_eq!(rules(&learner), "a=t & b=f");
}

#[test]
fn coin_tosses_give_no_rule_and_no_weight() {
    for seed in 0..60 {
        let (learner, _) = learn(seed, [300, 3000][seed as usize % 2], |rng| {
            let [os, python, ms] = [3, 4, 100_000].map(|values| rng.random_range(0..values));
            let bias = [0.5, 0.5, 0.2][seed as usize % 3];
            (format!("os=v{os} python=v{python} ms={ms}"), rng.random_bool(bias))
        });
        let summary = learner.summary();
        assert!(summary.fit == Fit::None && summary.rules.is_empty(), "{seed}: {summary}");
        assert!(summary.weightiest.is_empty(), "{seed}: {summary}");
    }
}

/// The second of the MONK's problems. Wide terms that are half right lie on every way to its 15.
#[test]
fn terms_that_share_their_errors_do_not_stay() {
    for seed in 0..5 {
        let (learner, count) = learn(seed, 12_000, |rng| {
            let values = [3, 3, 2, 3, 4, 2].map(|values| rng.random_range(0..values));
            let cells = values.iter().enumerate().map(|(i, value)| format!("a{i}=v{value}"));
            (cells.collect_vec().join(" "), values.iter().filter(|&&value| value == 0).count() == 2)
        });
        assert!(learner.summary().fit == Fit::Exact && count <= 400, "{seed}: {count}");
    }
}

#[test]
fn pairs_of_categories_and_of_numbers_are_weighed() {
    let rng = &mut Random::seed_from_u64(3);
    let weights: [[[f64; 6]; 6]; 3] = rng.random();
    let (_, count) = learn(3, 4000, |rng| {
        let v = [(); 6].map(|()| rng.random_range(0..6));
        let sum = weights[0][v[0]][v[1]] + weights[1][v[2]][v[3]] + weights[2][v[4]][v[5]];
        (v.iter().enumerate().map(|(i, value)| format!("c{i}=v{value}")).join(" "), sum > 1.5)
    });
    assert!(count <= 600, "{count}");
    let (_, count) = learn(4, 4000, |rng| {
        let [a, b, c, d] = [(); 4].map(|()| rng.random_range(-1.0..1.0));
        (format!("a={a} b={} c={} d={d}", b * 1e6, c + 1e3), a * b + c * d > 0.0)
    });
    assert!(count <= 400, "{count}");
}

#[test]
fn a_slanted_border_is_weighed_whatever_the_units_and_despite_wild_values() {
    let (learner, count) = learn(5, 3000, |rng| {
        let x = [(); 6].map(|()| rng.random_range(0.0..1.0));
        let wild = if rng.random_bool(0.002) { f64::MAX } else { x[0] };
        let units = (1..6).map(|i| format!("x{i}={}", x[i] * 1e4f64.powi(i as i32 - 3))).join(" ");
        (format!("x0={wild:e} {units}"), x[0] + x[1] + x[2] > x[3] + x[4] + x[5])
    });
    assert!(count <= 350, "{count}");
    let summary = learner.summary();
    let x5 = summary.weightiest.iter().find(|weighty| weighty.attribute == "x5").unwrap();
    // The standard deviation of a uniform number is 0.29 of its range.
    assert!(x5.weight < 0.0 && (0.27e8..0.31e8).contains(&x5.per.unwrap()), "{summary}");
}

#[test]
fn weights_that_have_settled_follow_a_change() {
    let mistakes_in = |count| {
        let mut rows = 0;
        let (_, mistakes) = learn(6, count, |rng| {
            let [a, b, c, d] = [(); 4].map(|()| rng.random_range(-1.0..1.0));
            rows += 1;
            (format!("a={a} b={b} c={c} d={d}"), (a + b + 3.0 * c * d > 0.0) == (rows <= 20_000))
        });
        mistakes
    };
    let after = mistakes_in(23_000) - mistakes_in(20_000);
    assert!(after <= 450, "{after}");
}
