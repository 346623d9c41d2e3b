//! The families of black boxes behind the published figures. The benchmark measures them, and a
//! test holds each to its ceiling.

use boolsect::Random;
use boolsect::explain::{Choice, Outcome, Repeatability, Space};
use boolsect::logic::{Assignment, Dnf, Lit, Term};
use itertools::Itertools;
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom, index};

use super::planted::{Planted, Signs};

/// Each name is read by [`plant`]. Beside it is the most that its mean may be, in runs or, with
/// several workers, in rounds.
pub const FAMILIES: &[(&str, f64)] = &[
    ("plain: positive 100 2", 54.0),
    ("plain: positive 1000 1", 54.0),
    ("plain: positive 1000 3", 58.0),
    ("plain: positive 1000 6", 88.0),
    ("plain: positive 100 1,2,2 depth=3", 94.0),
    ("plain: positive 1000 2,3 depth=3", 82.0),
    ("plain: positive 1000 1,2,2,3 depth=3", 138.0),
    ("plain: masked 20 2,3 depth=3", 58.0),
    ("plain: masked 50 3", 52.0),
    ("plain: masked 50 2,2,3 depth=3", 92.0),
    ("plain: masked 200 2,3 depth=3", 78.0),
    ("plain: masked 1000 2,3,3 depth=3", 122.0),
    ("plain: any 200 2,3 depth=3", 90.0),
    ("plain: masked 200 1,4 depth=4", 135.0),
    ("hidden: signs 200 +,+-,+---", 135.0),
    ("hidden: signs 300 +,+-,++", 120.0),
    ("hidden: signs 200 +,++++++++", 190.0),
    ("hidden: value 10 200", 520.0),
    ("hidden: lockstep 60 3", 500.0),
    ("hidden: lockstep 60 2,2,3,3", 500.0),
    ("dense: majority 200 5 depth=3", 260.0),
    ("dense: parity 200 4 depth=3", 260.0),
    ("dense: positive 500 12", 180.0),
    ("dense: signs 100 +,+,+,+,+,+,+,+", 220.0),
    ("proof: positive 100 2 monotone deterministic", 20.0),
    ("proof: positive 1000 1 monotone deterministic", 15.0),
    ("proof: positive 1000 3 monotone deterministic", 36.5),
    ("proof: positive 1000 6 monotone deterministic", 68.0),
    ("proof: positive 100 1,2,2 monotone deterministic", 44.0),
    ("proof: positive 1000 2,3 monotone deterministic", 59.0),
    ("proof: positive 1000 1,2,2,3 monotone deterministic", 95.0),
    ("skips: masked 200 2,3 needs=1 depth=3", 105.0),
    ("skips: masked 100 2 needs=10", 300.0),
    ("skips: releases 8 6 clashes=10", 350.0),
    ("skips: positive 12 2 skip=3", 60.0),
    ("noise: positive 1000 1 monotone flaky rate=50", 62.0),
    ("noise: positive 1000 1 monotone flaky rate=20", 170.0),
    ("noise: positive 200 2 rate=80", 130.0),
    ("noise: masked 200 2,3 rate=80 depth=3", 180.0),
    ("noise: positive 100 2 monotone rate=90", 45.0),
    ("noise: positive 200 1 rate=20", 400.0),
    ("noise: positive 200 2 stray=2", 110.0),
    ("noise: signs 100 ++,++ last-rate=30", 400.0),
    ("outage: positive 200 2,3 outage=skip", 150.0),
    ("outage: positive 200 2,3 outage=fail", 160.0),
    ("outage: positive 200 2,3 outage=pass", 220.0),
    ("outage: positive 200 2,3 outage=fail lasts=10", 160.0),
    ("rounds: positive 1000 3 workers=8", 11.0),
    ("rounds: positive 1000 2,3 workers=8 depth=3", 14.0),
    ("rounds: masked 200 2,3 workers=8 depth=3", 13.0),
    ("rounds: positive 1000 3 workers=32", 6.0),
    ("rounds: positive 200 2 workers=8 clash=40", 130.0),
    ("rules: features 300 2", 200.0),
];

/// A black box of the family `GROUP: KIND KNOBS SIZES MODIFIER...`.
pub fn plant(family: &str, rng: &mut Random) -> Planted {
    let [_, kind, knobs, sizes, modifiers @ ..] = &family.split(' ').collect_vec()[..] else {
        panic!("not a family: {family}")
    };
    let knobs = knobs.parse().unwrap();
    let widths = sizes.split(',').filter_map(|width| width.parse().ok()).collect_vec();
    let mut case = match *kind {
        "positive" => Planted::sparse(knobs, &widths, Signs::Positive, rng),
        "masked" => Planted::sparse(knobs, &widths, Signs::Masked, rng),
        "any" => Planted::sparse(knobs, &widths, Signs::Any, rng),
        "parity" => Planted::symmetric(knobs, widths[0], |on| on % 2 == 1, rng),
        "majority" => Planted::symmetric(knobs, widths[0], |on| on >= 3, rng),
        "signs" => signed(knobs, sizes, rng),
        "value" => one_value(knobs, widths[0], rng),
        "lockstep" => lockstep(knobs, &widths, rng),
        "releases" => Planted { space: releases(knobs, widths[0]), ..Planted::new(1, no()) },
        "features" => features(knobs, widths[0], rng),
        _ => panic!("no such kind: {kind}"),
    };
    for modifier in modifiers {
        let (name, text) = modifier.split_once('=').unwrap_or((modifier, ""));
        let value: usize = text.parse().unwrap_or(0);
        let share = value as f64 / 100.0;
        match name {
            "monotone" => case.options.monotone = true,
            "deterministic" => case.options.repeatability = Repeatability::Deterministic,
            "flaky" => case.options.repeatability = Repeatability::Flaky,
            "depth" => (case.options.depth, case.options.deepen) = (value, false),
            "needs" => case = case.with_needs(value, rng),
            "clashes" => add_clashes(&mut case, value, rng),
            "rate" => case.rate = share,
            "last-rate" => case.last_rate = Some(share),
            "stray" => case.stray_rate = share,
            "skip" => case.skip_rate = share,
            "clash" => case.clash_rate = share,
            "workers" => case.workers = value,
            "outage" => {
                let outcome = match text {
                    "pass" => Outcome::Pass,
                    "fail" => Outcome::Fail,
                    _ => Outcome::CannotTell,
                };
                case.outage = Some((rng.random_range(6..40)..usize::MAX, outcome));
            }
            "lasts" => case.outage.iter_mut().for_each(|(runs, _)| runs.end = runs.start + value),
            _ => panic!("no such modifier: {name}"),
        }
    }
    if matches!(*kind, "masked" | "parity") { case.with_failing(rng) } else { case }
}

fn no() -> Dnf {
    Dnf::default()
}

/// A cause for each string of signs, on knobs of its own.
fn signed(knobs: usize, signs: &str, rng: &mut Random) -> Planted {
    let mut vars = index::sample(rng, knobs, signs.len()).into_iter();
    let cause = |signs: &str| {
        Term::new(signs.chars().zip(&mut vars).map(|(sign, var)| Lit::new(var, sign == '+')))
    };
    Planted::new(knobs, signs.split(',').filter_map(cause).collect())
}

/// One value of a choice that has very many, with one switch.
fn one_value(knobs: usize, values: usize, rng: &mut Random) -> Planted {
    let choice = Choice { name: "v".into(), values: (0..values).map(|v| v.to_string()).collect() };
    let space = Space::with_choices((0..knobs).map(|i| format!("k{i}")), vec![choice]).unwrap();
    let vars = [rng.random_range(0..knobs), knobs + rng.random_range(0..values)];
    let fails = Term::new(vars.map(|var| Lit::new(var, true))).into_iter().collect();
    Planted { space, ..Planted::new(1, fails) }
}

/// One guilty knob, beside groups that work only whole, as the hunks of a rename do.
fn lockstep(knobs: usize, sizes: &[usize], rng: &mut Random) -> Planted {
    let mut vars = index::sample(rng, knobs, 1 + sizes.iter().sum::<usize>()).into_iter();
    let mut fails: Dnf = vars.next().map(|var| Lit::new(var, true).into()).into_iter().collect();
    for &size in sizes {
        let group = vars.by_ref().take(size).collect_vec();
        let torn = |(&a, &b)| Term::new([Lit::new(a, true), Lit::new(b, false)]);
        fails.terms.extend(group.iter().circular_tuple_windows().filter_map(torn));
    }
    let mut case = Planted::new(knobs, fails);
    case.options.failing.push(Assignment::constant(knobs, true));
    case.options.passing.push(Assignment::constant(knobs, false));
    case
}

fn releases(packages: usize, releases: usize) -> Space {
    let values = (1..=releases).map(|v| v.to_string()).collect_vec();
    let choice = |i| Choice { name: format!("p{i}"), values: values.clone() };
    Space::with_choices::<String>([], (0..packages).map(choice).collect()).unwrap()
}

/// Old releases of one package clash with new ones of another. The clash that strikes first in
/// a random failing configuration is the failure sought, and the others cannot tell.
fn add_clashes(case: &mut Planted, count: usize, rng: &mut Random) {
    let packages = case.space.choices().iter().map(|(_, values)| values.clone()).collect_vec();
    let mut pairs = packages.iter().array_combinations().collect_vec();
    pairs.shuffle(rng);
    let clash = |&(mut pair): &[&std::ops::Range<usize>; 2]| {
        pair.shuffle(rng);
        let mut cuts = pair.map(|values| rng.random_range(1..values.len()));
        cuts.sort_unstable();
        let spared = pair[0].clone().skip(cuts[0]).chain(pair[1].clone().take(cuts[1]));
        Term::new(spared.map(|var| Lit::new(var, false)))
    };
    let mut clashes = pairs[..count].iter().filter_map(clash).collect_vec();
    let vars = case.space.vars();
    let (failing, first) = loop {
        let x = Assignment::from_ones(vars, packages.iter().map(|p| rng.random_range(p.clone())));
        if let Some(first) = clashes.iter().position(|clash| clash.eval(&x)) {
            break (x, first);
        }
    };
    case.later_errors.terms = clashes.split_off(first + 1);
    (case.fails.terms, case.untestable.terms) = (clashes.split_off(first), clashes);
    case.options.failing.push(failing);
    case.options.passing.push(Assignment::from_ones(vars, packages.iter().map(|p| p.start)));
}

/// A feature model: a tree in which each feature needs its parent, some are mandatory, and some
/// need or exclude another. The cause is `width` features that can be on together.
fn features(knobs: usize, width: usize, rng: &mut Random) -> Planted {
    let mut case = Planted::new(knobs, no());
    let mut excluders = Vec::new();
    for child in knobs / 20..knobs {
        let (parent, other) = (rng.random_range(0..=child / 4), rng.random_range(0..child));
        case.require(&format!("!k{child} | k{parent}"));
        match rng.random_range(0..10) {
            0 => case.require(&format!("!k{parent} | k{child}")),
            1 | 2 => case.require(&format!("!k{child} | k{other}")),
            3 if child > knobs / 4 && other > knobs / 4 => excluders.push((child, other)),
            _ => {}
        }
    }
    let leaves = (knobs / 2..knobs).collect_vec();
    let cause = leaves.sample(rng, width).map(|&var| Lit::new(var, true));
    case.fails.terms.extend(Term::new(cause));
    // An exclusion stays only if the cause can still hold.
    let mut cnf = boolsect::logic::Cnf::new(knobs);
    case.rules.iter().for_each(|rule| cnf.require(rule));
    let mut solver = boolsect::logic::Solver::from(&cnf);
    for (a, b) in excluders {
        let apart = [a, b].map(|var| Lit::new(var, false));
        if solver.solve(&[case.fails.terms[0].lits(), &apart[..1]].concat()) {
            solver.add_clause([apart[0]]);
            case.require(&format!("!k{a} | !k{b}"));
        }
    }
    case
}
