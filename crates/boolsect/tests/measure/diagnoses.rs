//! Plans for tables with shared names, open cells, thresholds, costs and weights, against a search
//! that tries everything.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use boolsect::Random;
use boolsect::measure::{Budget, Plan, Step, Stopped, Table, Test, TooManySteps, plan};
use itertools::{Itertools, iproduct};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

/// For each test, the outcomes that the answers so far allow.
type Told = Vec<Vec<u32>>;

fn random_test(rows: usize, kinds: &[(u32, bool)], open: f64, rng: &mut Random) -> Test {
    let &(arity, ordered) = kinds.choose(rng).unwrap();
    let mut either = vec![(0..arity).collect_vec()];
    either.extend((!ordered && arity > 2).then(|| vec![0, 2]));
    let usual = rng.random_range(0.0..0.6);
    let result = |_| match rng.random_bool(open) {
        true => arity + rng.random_range(0..either.len() as u32),
        false => u32::from(!rng.random_bool(usual)) * rng.random_range(0..arity),
    };
    let results = (0..rows).map(result).collect();
    either.retain(|_| open > 0.0);
    let outcomes = (0..arity).map(|outcome| (outcome * outcome).to_string()).collect();
    Test { outcomes, results, either, ordered, ..Test::default() }
}

fn random_table(rows: usize, tests: usize, rng: &mut Random) -> Table {
    let kinds = [&[(2, false)][..], &[(2, false), (3, false)], &[(2, false), (5, true)]];
    let (kinds, open) = (kinds.choose(rng).unwrap(), *[0.0, 0.0, 0.05, 0.2].choose(rng).unwrap());
    let costs =
        *[&[1.0][..], &[1.0], &[1.0, 2.0, 3.0], &[0.0, 0.7, 1.25, 9.0]].choose(rng).unwrap();
    let test =
        |_| Test { cost: *costs.choose(rng).unwrap(), ..random_test(rows, kinds, open, rng) };
    // The oracle visits every set of answers.
    let mut states = 1;
    let is_small = |test: &Test| {
        states *= if test.ordered { 15 } else { test.outcomes.len() + 1 };
        states < 2500
    };
    let tests = (0..tests).map(test).take_while(is_small).collect();
    let names = *[2, 3, 6, 1000].choose(rng).unwrap();
    let names = (0..rows).map(|_| rng.random_range(0..names).to_string()).collect();
    Table::new(names, tests).unwrap().by_name()
}

struct Oracle<'a> {
    table: &'a Table,
    /// For two rows, whether they may not share a leaf.
    apart: Vec<Vec<bool>>,
    known: HashMap<Told, f64>,
}

impl<'a> Oracle<'a> {
    fn new(table: &'a Table) -> Self {
        let (tests, rows) = (table.tests(), 0..table.candidates().len());
        let names = |a: usize| -> BTreeSet<_> {
            let twins =
                rows.clone().filter(|&b| tests.iter().all(|t| t.results[a] == t.results[b]));
            twins.map(|b| &table.candidates()[b]).collect()
        };
        let names = rows.clone().map(names).collect_vec();
        let are_apart = |a: usize, b: usize| {
            let tells = |t: &Test| {
                t.possible(&t.results[a]).iter().all(|o| !t.possible(&t.results[b]).contains(o))
            };
            names[a] != names[b] && tests.iter().any(tells)
        };
        let apart = rows.clone().map(|a| rows.clone().map(|b| are_apart(a, b)).collect()).collect();
        Oracle { table, apart, known: HashMap::new() }
    }

    fn start(&self) -> Told {
        self.table.tests().iter().map(|test| (0..test.outcomes.len() as u32).collect()).collect()
    }

    /// The rows that fit, and the chance of the answers.
    fn left(&self, told: &Told) -> (Vec<usize>, f64) {
        let share = |row: usize| -> f64 {
            let shares = self.table.tests().iter().zip(told).map(|(test, allowed)| {
                let possible = test.possible(&test.results[row]);
                possible.iter().filter(|o| allowed.contains(o)).count() as f64
                    / possible.len() as f64
            });
            shares.product()
        };
        let rows = (0..self.apart.len()).filter(|&row| share(row) > 0.0).collect_vec();
        let chance =
            |w: &[f64]| rows.iter().map(|&r| w[r] * share(r)).sum::<f64>() / w.iter().sum::<f64>();
        let chance = self.table.weights().map_or(1.0, chance);
        (rows, chance)
    }

    fn is_done(&self, rows: &[usize]) -> bool {
        iproduct!(rows, rows).all(|(&a, &b)| !self.apart[a][b])
    }

    /// The cost of asking `test` in `told`, given that of each way in which it can go on.
    fn total(&self, told: &Told, test: usize, rest: Vec<f64>) -> f64 {
        let join = if self.table.weights().is_some() { |a, b| a + b } else { f64::max };
        self.left(told).1 * self.table.tests()[test].cost + rest.into_iter().fold(0.0, join)
    }

    fn least(&mut self, told: &Told) -> f64 {
        if let Some(&cost) = self.known.get(told) {
            return cost;
        }
        let mut least = if self.is_done(&self.left(told).0) { 0.0 } else { f64::INFINITY };
        for (test, allowed) in told.iter().enumerate().filter(|t| t.1.len() > 1) {
            let splits = match self.table.tests()[test].ordered {
                true => (1..allowed.len()).map(|i| vec![&allowed[..i], &allowed[i..]]).collect(),
                false => vec![allowed.chunks(1).collect_vec()],
            };
            for split in splits.iter().filter(|_| least > 0.0).collect_vec() {
                let rest = split.iter().map(|part| self.least(&with(told, test, part))).collect();
                least = least.min(self.total(told, test, rest));
            }
        }
        *self.known.entry(told.clone()).or_insert(least)
    }

    /// What the plan costs from `step` on, by giving it every reply. Each leaf must hold just the
    /// rows that fit.
    fn follow(&self, plan: &Plan, step: usize, told: &Told) -> f64 {
        let (rows, _) = self.left(told);
        let query = match plan.strategy.steps[step] {
            Step::Found(group) => {
                assert!(plan.groups[group] == rows && self.is_done(&rows));
                return 0.0;
            }
            Step::Ask { query, .. } => query,
        };
        let reply =
            |&o: &u32| plan.next(step, &self.table.tests()[query].outcomes[o as usize]).ok();
        let by_step = told[query].iter().copied().into_group_map_by(reply);
        let rest = by_step.into_iter().map(|(next, outcomes)| {
            let told = with(told, query, &outcomes);
            assert_eq!(next.is_none(), self.left(&told).0.is_empty());
            next.map_or(0.0, |next| self.follow(plan, next, &told))
        });
        self.total(told, query, rest.collect())
    }
}

fn with(told: &Told, test: usize, outcomes: &[u32]) -> Told {
    let mut told = told.clone();
    told[test] = outcomes.to_vec();
    told
}

/// The cost that `plan` claims, once that is checked.
fn checked(plan: &Plan) -> f64 {
    let oracle = Oracle::new(&plan.table);
    let claimed = plan.expected_cost.unwrap_or(plan.cost);
    assert!((oracle.follow(plan, 0, &oracle.start()) - claimed).abs() < 1e-9, "{plan}");
    claimed
}

fn assert_least(table: Table) -> bool {
    let mut oracle = Oracle::new(&table);
    let least = oracle.least(&oracle.start());
    let greedy = checked(&plan(table.clone(), &mut Budget::default().memory(1)).unwrap());
    let found = plan(table, &mut Budget::default()).unwrap();
    assert!((checked(&found) - least).abs() < 1e-9, "{least} for {:?}\n{found}", found.table);
    assert!(found.is_optimal() && (found.lower_bound - least).abs() < 1e-9);
    greedy > least + 1e-9
}

#[test]
fn the_worst_case_is_the_least() {
    let rng = &mut Random::seed_from_u64(1);
    let tables =
        (0..400).map(|_| random_table(rng.random_range(1..30), rng.random_range(0..8), rng));
    let beat_greedy = tables.map(assert_least).filter(|&better| better).count();
    assert!(beat_greedy > 20, "{beat_greedy}");
}

#[test]
fn the_expected_cost_is_the_least() {
    let rng = &mut Random::seed_from_u64(2);
    let tables = (0..300).map(|_| {
        let rows = rng.random_range(1..20);
        let weight = |row| if row == 0 { 1.0 } else { f64::from(rng.random_range(0..5)).powi(3) };
        let weights = (0..rows).map(weight).collect();
        random_table(rows, rng.random_range(0..7), rng).weighted(weights).unwrap()
    });
    let beat_greedy = tables.map(assert_least).filter(|&better| better).count();
    assert!(beat_greedy > 20, "{beat_greedy}");
}

#[test]
fn tests_of_many_outcomes_and_long_tables_are_solved_too() {
    let rng = &mut Random::seed_from_u64(3);
    for (kinds, tests) in [(&[(70, false)][..], 2), (&[(3, false), (9, true)], 2)].repeat(4) {
        let tests = (0..tests).map(|_| random_test(150, kinds, 0.02, rng)).collect();
        let names = (0..150).map(|_| rng.random_range(0..3).to_string()).collect();
        assert_least(Table::new(names, tests).unwrap().by_name());
    }
}

/// Too wide for the oracle, but at twice the cost a plain table goes to the other search.
#[test]
fn the_two_searches_agree() {
    let rng = &mut Random::seed_from_u64(4);
    for _ in 0..40 {
        let tests = (0..45).map(|_| random_test(24, &[(2, false)], 0.0, rng)).collect_vec();
        let cost = |cost: f64| {
            let tests = tests.iter().map(|test| Test { cost, ..test.clone() }).collect();
            let table = Table::new(vec![String::new(); 24], tests).unwrap();
            plan(table, &mut Budget::default()).unwrap().cost
        };
        assert_eq!(2.0 * cost(1.0), cost(2.0));
    }
}

#[test]
fn a_search_cut_short_gives_a_strategy_and_true_bounds() {
    let rng = &mut Random::seed_from_u64(5);
    let tests = (0..16).map(|_| random_test(90, &[(2, false)], 0.0, rng)).collect();
    let names = (0..90).map(|row| (row % 4).to_string()).collect();
    let table = Table::new(names, tests).unwrap().by_name();
    for table in [table.clone(), table.weighted(vec![1.0; 90]).unwrap()] {
        let least = checked(&plan(table.clone(), &mut Budget::default()).unwrap());
        for (mut budget, why) in [
            (Budget::default().time(Duration::ZERO), Stopped::Time),
            (Budget::default().memory(1000), Stopped::Memory),
        ] {
            let found = plan(table.clone(), &mut budget).unwrap();
            assert!(found.lower_bound <= least && least <= checked(&found) + 1e-9);
            assert_eq!(found.stopped, Some(why));
        }
    }
}

#[test]
fn a_strategy_too_large_to_write_is_refused() {
    // Each test tells one pair apart and leaves all other rows, so the tree has 64^3 leaves.
    let test = |i: usize| Test {
        outcomes: (0..64).map(|outcome| outcome.to_string()).collect(),
        results: (0..7).map(|row| if row / 2 == i { row as u32 % 2 } else { 64 }).collect(),
        either: vec![(0..64).collect()],
        ..Test::default()
    };
    let table = Table::new(vec![String::new(); 7], (0..3).map(test).collect()).unwrap();
    assert_eq!(plan(table, &mut Budget::default()).err(), Some(TooManySteps));
}
