use boolsect::learn::online::{Ensemble, Fit, Rows};
use itertools::Itertools;
use rand::RngExt;

use crate::planted::{Words, holds, mistakes, rules};

const RULES: [&str; 4] = [
    "w20 | w30 | w40 | w50",
    "w2 & w5 | w3 & w4",
    "w1 & w2 & w4 & !w3 | w60 | w7 & !w5",
    "w2 & !w3 | w3 & !w2",
];

#[test]
fn planted_rules_are_found_after_few_mistakes() {
    for (seed, rule) in RULES.into_iter().enumerate() {
        let mut learner = Ensemble::new(0);
        let count = mistakes(&mut learner, &Words::new(seed as u64).labelled(rule, 5000, 0.0).0);
        assert_eq!((rules(&learner).as_str(), learner.summary().fit), (rule, Fit::Exact));
        assert!(count <= 60, "{rule}: {count}");
        // Winnow's own mistakes add attributes too, and it rests once it is a dozen behind.
        assert!(learner.summary().attributes <= 30 * (2 * count + 12));
    }
}

#[test]
fn wrong_labels_cost_little_more_than_themselves() {
    for (rule, noise) in RULES.into_iter().zip([0.02, 0.2, 0.05, 0.001]) {
        let (rows, flipped) = Words::new(7).labelled(rule, 8000, noise);
        let mut learner = Ensemble::new(0);
        let count = mistakes(&mut learner, &rows);
        assert_eq!((rules(&learner).as_str(), learner.summary().fit), (rule, Fit::Approximate));
        assert!(count <= flipped + 150, "{rule}: {count} with {flipped} flipped");
    }
}

#[test]
fn a_rare_cause_that_does_not_always_act_gets_no_excuses() {
    let rule = "w20 & w9 | w400";
    for seed in 0..3 {
        let (mut words, mut rows) = (Words::new(seed), Rows::default());
        for _ in 0..20_000 {
            let row = words.row();
            let chance = if holds(rule, &row) { 0.85 } else { 0.003 };
            rows.push(&row, Some(words.0.random_bool(chance)));
        }
        let mut learner = Ensemble::new(0);
        learner.set_memory(8 << 20);
        mistakes(&mut learner, &rows);
        assert_eq!(rules(&learner), rule);
    }
}

#[test]
fn a_key_is_named_with_its_value_only_if_that_matters() {
    let (mut words, mut rows) = (Words::new(0), Rows::default());
    for _ in 0..1000 {
        let [a, b, c] = [(); 3].map(|()| words.0.random_bool(0.3));
        let exit = words.0.random_range(1..5);
        let flags = [("a", a), ("b", b), ("c", c)].into_iter().filter(|flag| flag.1);
        let pairs = flags.map(|flag| (flag.0, 1)).chain([("exit", exit)]);
        let names = pairs.flat_map(|(key, value)| [key.to_owned(), format!("{key}={value}")]);
        rows.push(names, Some(a && !b || c && exit == 1));
    }
    let mut learner = Ensemble::new(0);
    mistakes(&mut learner, &rows);
    assert_eq!(rules(&learner), "a & !b | c & exit=1");
}

#[test]
fn records_count_the_rows_that_made_each_rule_and_those_since() {
    let (rows, _) = Words::new(1).labelled(RULES[1], 3000, 0.03);
    let mut learner = Ensemble::new(0);
    mistakes(&mut learner, &rows);
    let summary = learner.summary();
    let since = |row: u64, rule: String| {
        let named = |row: boolsect::learn::online::Row| {
            row.attributes.iter().map(str::to_owned).collect_vec()
        };
        rows.iter()
            .skip(row as usize)
            .map(move |row| (holds(&rule, &named(row)), row.label.unwrap()))
            .collect_vec()
    };
    assert_eq!(summary.rule_records.len(), 2);
    for record in &summary.rule_records {
        let applying =
            since(0, record.when.to_string()).into_iter().filter(|row| row.0).collect_vec();
        assert_eq!(record.support, applying.len() as u64);
        assert_eq!(record.errors, applying.iter().filter(|row| !row.1).count() as u64);
    }
    let errors =
        since(summary.rules_since, rules(&learner)).iter().filter(|row| row.0 != row.1).count();
    assert_eq!(summary.rules_errors, errors as u64);
}

#[test]
fn a_cause_that_is_rarer_than_the_sample_is_found_from_the_mistakes() {
    let (mut words, mut learner) = (Words::new(2), Ensemble::new(0));
    learner.set_memory(2 << 20);
    let mut count = 0;
    for _ in 0..6 {
        let (mut rows, _) = words.labelled("w9", 4000, 0.0);
        rows.push(
            words.row().iter().map(String::as_str).filter(|&name| name != "w9").chain(["rare"]),
            Some(true),
        );
        count = mistakes(&mut learner, &rows);
    }
    assert_eq!((rules(&learner).as_str(), count), ("rare | w9", 0));
    assert!(learner.summary().sample_rows < 1000);
}

#[test]
fn where_no_short_rule_fits_it_says_so_and_the_weights_predict() {
    let (mut words, mut rows) = (Words::new(3), Rows::default());
    for _ in 0..6000 {
        let row = words.row().into_iter().unique().collect_vec();
        let sign = |name: &String| {
            name[1..].parse().map_or(0, |n: i32| if n < 100 { 1 - 2 * (n % 2) } else { 0 })
        };
        rows.push(&row, Some(row.iter().map(sign).sum::<i32>() > 0));
    }
    let mut learner = Ensemble::new(0);
    assert!(mistakes(&mut learner, &rows) < 700);
    let summary = learner.summary();
    assert_eq!((summary.fit, summary.weightiest.len()), (Fit::None, 10));
    for weighty in &summary.weightiest {
        assert_eq!(weighty.weight > 0.0, weighty.attribute.ends_with(['0', '2', '4', '6', '8']));
    }
    assert!(summary.to_string().starts_with("No short rule fits."));
}

#[test]
fn labels_that_mean_nothing_give_no_rule() {
    let mut learner = Ensemble::new(0);
    mistakes(&mut learner, &Words::new(4).labelled("w1", 3000, 0.5).0);
    let summary = learner.summary();
    assert!(summary.fit == Fit::None && summary.rules.iter().all(|rule| rule.0.is_empty()));
}

#[test]
fn a_few_rows_give_a_tentative_rule() {
    let mut rows = Rows::default();
    [(["a", "b"], true), (["b", "c"], false), (["a", "c"], true)]
        .into_iter()
        .for_each(|(row, label)| rows.push(row, Some(label)));
    let mut learner = Ensemble::new(0);
    mistakes(&mut learner, &rows);
    assert_eq!((rules(&learner).as_str(), learner.summary().fit), ("a", Fit::Tentative));
}

#[test]
fn a_change_of_rule_is_followed() {
    let (mut words, mut learner) = (Words::new(5), Ensemble::new(0));
    mistakes(&mut learner, &words.labelled(RULES[0], 5000, 0.01).0);
    assert_eq!(learner.summary().changed_at, None);
    let (rows, flipped) = words.labelled(RULES[1], 2000, 0.01);
    assert!(mistakes(&mut learner, &rows) <= flipped + 100);
    assert_eq!(rules(&learner), RULES[1]);
    assert!((4900..5200).contains(&learner.summary().changed_at.unwrap()));
}

#[test]
fn an_outage_does_not_cost_the_rules() {
    let rule = "w500 | w6";
    let (mut words, mut learner) = (Words::new(6), Ensemble::new(0));
    mistakes(&mut learner, &words.labelled(rule, 5000, 0.0).0);
    assert!(mistakes(&mut learner, &words.labelled("true", 500, 0.0).0) < 60);
    assert!(mistakes(&mut learner, &words.labelled(rule, 100, 0.0).0) < 20);
    assert_eq!((rules(&learner).as_str(), learner.summary().changed_at), (rule, None));
}

#[test]
fn past_the_cap_it_forgets_says_so_and_keeps_the_rule() {
    let (rows, flipped) = Words::new(8).labelled(RULES[0], 20_000, 0.05);
    let mut learner = Ensemble::new(0);
    learner.set_memory(1 << 20);
    assert!(mistakes(&mut learner, &rows) <= flipped + 200);
    let summary = learner.summary();
    assert!(!summary.bound_holds && summary.attributes <= (1 << 18) / 64);
    assert!(summary.to_string().contains("the mistake bound no longer holds"));
    assert_eq!(rules(&learner), RULES[0]);
}

/// The disjunction has more terms than the rules may have, so only the weights can learn it.
#[test]
fn the_mistake_bound_holds_against_an_adversary() {
    let (r, m) = (80, 6);
    let (mut words, mut learner) = (Words::new(9), Ensemble::new(0));
    let (mut count, mut failures) = (0, 0);
    while failures < 2000 {
        let label: bool = words.0.random();
        let mut row = words.row();
        row.truncate(words.0.random_range(0..m));
        row.extend(label.then(|| format!("cause{}", words.0.random_range(0..r))));
        let mut rows = Rows::default();
        rows.push(row, Some(label));
        failures += 1;
        if rows.iter().any(|row| learner.predict(row.attributes) != label) {
            assert_eq!(mistakes(&mut learner, &rows), 1);
            (count, failures) = (count + 1, 0);
            assert!(count <= Ensemble::mistake_bound(r, m));
        }
    }
    assert!(count >= r / 2 && learner.summary().bound_holds);
}

#[test]
fn rows_without_attributes_teach_a_constant() {
    let (mut rows, mut learner) = (Rows::default(), Ensemble::new(0));
    (0..50).for_each(|_| rows.push([""; 0], Some(true)));
    assert_eq!(mistakes(&mut learner, &rows), 1);
    assert_eq!(rules(&learner), "true");
}
