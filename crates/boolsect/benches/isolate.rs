//! How many runs it takes to isolate a culprit or a fix, how often it is right, and how long it thinks.
//!
//! `cargo bench -p boolsect --bench isolate -- [--cases N] [--seed N] [FILTER | FAMILY]...`
//!
//! A family whose goal is `formula` is stopped at its first culprit.

#[path = "../tests/explain/changes.rs"]
mod changes;
#[allow(dead_code, reason = "only its formulas are used here")]
#[path = "../tests/explain/planted.rs"]
mod planted;

use std::time::Instant;

use boolsect::Random;
use boolsect::explain::{Search, Status};
use changes::{HISTORIES, History};
use rand::{RngExt, SeedableRng};

/// The whole formula's first culprit, and sizes that are here for their thinking time.
const OTHERS: [&str; 3] = ["formula 200 1 needy=10", "cause 1000000 1", "fix 1000000 2"];

fn measure(family: &str, cases: usize, rng: &mut Random) {
    let whole = family.starts_with("formula");
    let (mut runs, mut rounds, mut named, mut right, mut wrong, mut seconds) = (0, 0, 0, 0, 0, 0.0);
    for _ in 0..cases {
        let (history, start) = (History::plant(family, rng), Instant::now());
        let enough = |search: &Search| !search.progress().culprits.is_empty() && whole;
        let (search, taken) = history.search(rng.random(), enough);
        seconds += start.elapsed().as_secs_f64();
        let report = search.report();
        let fault = history.fault(&report);
        let sizes =
            report.culprits.iter().map(|c| c.when.conditions.len() + c.needs.conditions.len());
        (runs, rounds, named) = (runs + report.runs, rounds + taken, named + sizes.sum::<usize>());
        wrong += usize::from(fault.is_some());
        right += usize::from(fault.is_none() && (whole || report.status == Status::Isolated));
    }
    let pace = 1e3 * seconds / runs as f64;
    let [runs, rounds, named] = [runs, rounds, named].map(|sum| sum as f64 / cases as f64);
    let right = format!("{right}/{cases}");
    println!("{family:<40}{runs:>7.1}{rounds:>7.1}{named:>7.1}{right:>11}{wrong:>6}{pace:>8.2}");
}

fn main() {
    let mut args = std::env::args().skip(1).filter(|arg| arg != "--bench");
    let (mut cases, mut seed, mut picked) = (None, 1, Vec::new());
    while let Some(arg) = args.next() {
        match arg.as_str() {
            "--cases" => cases = args.next().map(|count| count.parse().unwrap()),
            "--seed" => seed = args.next().unwrap().parse().unwrap(),
            _ => picked.push(arg),
        }
    }
    if picked.is_empty() {
        picked.push(String::new());
    }
    println!("{:<40}   runs rounds  named      right wrong  ms/run", "family");
    for pick in &picked {
        let all = HISTORIES.iter().map(|(family, _)| *family).chain(OTHERS);
        let known: Vec<&str> = all.filter(|family| family.contains(pick)).collect();
        for family in if known.is_empty() { vec![pick.as_str()] } else { known } {
            let cases = if family.contains("1000000") { 2 } else { cases.unwrap_or(500) };
            measure(family, cases, &mut Random::seed_from_u64(seed));
        }
    }
}
