//! Plans for tables, against a search that tries everything.

use std::collections::HashMap;
use std::time::Duration;

use boolsect::Random;
use boolsect::measure::{Budget, Plan, Step, Stopped, Table, TableError, Test};
use itertools::Itertools;
use rand::{RngExt, SeedableRng};

use crate::limits::interrupted_after;

fn plan(table: Table, budget: &mut Budget) -> Plan {
    boolsect::measure::plan(table, budget).unwrap()
}

/// Outcome 0 is the usual one, and each other cell is any of the test's `arity` outcomes.
fn random_table(rows: usize, arities: &[u32], density: f64, rng: &mut Random) -> Table {
    let test = |(i, &arity): (usize, &u32)| Test {
        name: format!("t{i}"),
        outcomes: (0..arity).map(|outcome| outcome.to_string()).collect(),
        results: (0..rows)
            .map(|_| u32::from(rng.random_bool(density)) * rng.random_range(1..arity))
            .collect(),
        ..Test::default()
    };
    Table::new(
        (0..rows).map(|row| format!("r{row}")).collect(),
        arities.iter().enumerate().map(test).collect(),
    )
    .unwrap()
}

fn least_depth(table: &Table, rows: Vec<usize>, known: &mut HashMap<Vec<usize>, usize>) -> usize {
    if let Some(&depth) = known.get(&rows) {
        return depth;
    }
    let splits = table
        .tests()
        .iter()
        .map(|test| rows.iter().copied().into_group_map_by(|&row| test.results[row]));
    let depths = splits.filter(|parts| parts.len() > 1).map(|parts| {
        1 + parts.into_values().map(|part| least_depth(table, part, known)).max().unwrap()
    });
    let depth = depths.min().unwrap_or(0);
    *known.entry(rows).or_insert(depth)
}

/// Follows the plan for each row, and checks that it ends at just the rows like that one.
fn check(plan: &Plan) {
    let (tests, rows) = (plan.table.tests(), 0..plan.table.candidates().len());
    let alike = rows
        .clone()
        .into_group_map_by(|&row| tests.iter().map(|test| test.results[row]).collect_vec());
    let mut deepest = 0;
    for group in alike.values() {
        let (mut step, mut depth) = (0, 0);
        while let Step::Ask { query, branches } = &plan.strategy.steps[step] {
            let outcome = tests[*query].results[group[0]] as usize;
            (step, depth) =
                (branches.iter().find(|branch| branch.0 == outcome).unwrap().1, depth + 1);
        }
        assert!(
            matches!(plan.strategy.steps[step], Step::Found(found) if plan.groups[found] == *group)
        );
        deepest = deepest.max(depth);
    }
    assert_eq!(deepest, plan.strategy.depth);
}

#[test]
fn the_depth_is_the_least() {
    let rng = &mut Random::seed_from_u64(1);
    let mut with_a_choice = 0;
    for _ in 0..600 {
        let kinds = [&[2][..], &[2], &[2, 3, 5], &[2, 2, 40]][rng.random_range(..4usize)];
        let arities = (0..rng.random_range(0..11))
            .map(|_| kinds[rng.random_range(..kinds.len())])
            .collect_vec();
        let rows = rng.random_range(1..140);
        let table = random_table(rows, &arities, rng.random_range(0.03..0.5), rng);
        let least = least_depth(&table, (0..rows).collect(), &mut HashMap::new());
        let found = plan(table, &mut Budget::default());
        check(&found);
        assert_eq!((found.strategy.depth, found.is_optimal(), found.stopped), (least, true, None));
        with_a_choice += usize::from(arities.len() > least + 1);
    }
    assert!(with_a_choice > 50);
}

#[test]
fn wide_tables_are_solved_too() {
    let rng = &mut Random::seed_from_u64(2);
    for _ in 0..60 {
        let rows = rng.random_range(10..22);
        let table = random_table(rows, &[2; 18], 0.2, rng);
        let least = least_depth(&table, (0..rows).collect(), &mut HashMap::new());
        assert_eq!(plan(table, &mut Budget::default()).strategy.depth, least);
    }
}

#[test]
fn sparse_tables_are_solved_by_their_main_line() {
    let rng = &mut Random::seed_from_u64(4);
    for arity in [2, 2, 2, 3, 3] {
        let table = random_table(150, &[arity; 100], 0.03, rng);
        let found = plan(table, &mut interrupted_after(2000));
        check(&found);
        assert!(found.is_optimal(), "{}", found.summary());
    }
}

#[test]
fn a_search_cut_short_gives_a_strategy_and_true_bounds() {
    let table = random_table(160, &[2; 50], 0.2, &mut Random::seed_from_u64(3));
    let least = plan(table.clone(), &mut Budget::default()).strategy.depth;
    for (mut budget, why) in [
        (interrupted_after(1), Stopped::Interrupted),
        (Budget::default().time(Duration::ZERO), Stopped::Time),
        (Budget::default().memory(1000), Stopped::Memory),
    ] {
        let found = plan(table.clone(), &mut budget);
        check(&found);
        assert_eq!((found.stopped, found.is_optimal()), (Some(why), false));
        assert!(found.lower_bound <= least as f64 && least <= found.strategy.depth);
        assert!(found.to_string().contains("not proved optimal"));
    }
}

#[test]
fn a_strategy_may_be_thousands_deep() {
    let rows = 3000;
    let test = |i| Test {
        name: format!("is it {i}"),
        outcomes: vec!["no".into(), "yes".into()],
        results: (0..rows).map(|row| u32::from(row == i)).collect(),
        ..Test::default()
    };
    let table = Table::new(vec!["row".to_owned(); rows], (0..rows).map(test).collect()).unwrap();
    let found = plan(table, &mut Budget::default());
    assert_eq!((found.strategy.depth, found.is_optimal()), (rows - 1, true));
    for output in
        [found.to_string(), serde_json::to_string(&found).unwrap(), found.svg(), found.dot()]
    {
        assert!(output.len() < 1000 * rows);
    }
}

#[test]
fn names_stay_text_in_pictures() {
    let test = Test {
        name: "<b> & \"c\\".into(),
        outcomes: vec!["0".into(), "\x1b[1m".into()],
        results: vec![0, 1],
        ..Test::default()
    };
    assert_eq!(
        Table::new(vec!["one".into()], vec![test.clone()]),
        Err(TableError::Misshapen(test.name.clone()))
    );
    let found = plan(
        Table::new(vec!["a\nb".into(), "c".into()], vec![test]).unwrap(),
        &mut Budget::default(),
    );
    assert!(found.svg().contains(">&lt;b&gt; &amp; \"c\\</text>"));
    assert!(found.dot().contains(r#"label="<b> &amp; \"c\\""#));
    assert!(![found.to_string(), found.svg(), found.dot()].concat().contains('\x1b'));
}
