//! How many runs a search takes, how often it is exact, and how long it thinks.
//!
//! `cargo bench -p boolsect --bench runs -- [--cases N] [--seed N] [--threads N] [FILTER | FAMILY | FILE]...`
//!
//! A filter picks the families whose names hold it. A `.jsonl` file holds recorded conditions, one
//! JSON object a line: `knobs`, `choices`, `fails` (a DNF), and a `failing` and a `passing` list.
//! A DIMACS file, named `.cnf` or `.dimacs`, is a feature model in which causes are planted.

#[path = "../tests/explain/families.rs"]
mod families;
#[path = "../tests/explain/planted.rs"]
mod planted;

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Instant;

use boolsect::Random;
use boolsect::explain::{Choice, Space, Status};
use boolsect::format::Dimacs;
use boolsect::logic::{Dnf, Expr, Lit, Solver, Term};
use families::{FAMILIES, plant};
use planted::Planted;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

/// Too slow for the tests, and here for their thinking time.
const LARGE: [&str; 6] = [
    "large: signs 500 +,+,+,+,+,+,+,+,+,+,+,+,+,+,+,+,+,+,+,+",
    "large: positive 100000 3",
    "large: positive 1000000 3",
    "large: masked 1000000 2,3",
    "large: features 1000 2",
    "large: features 10000 2",
];

type Terms = Vec<BTreeMap<String, Value>>;

#[derive(serde::Deserialize)]
struct Recorded {
    knobs: Vec<String>,
    #[serde(default)]
    choices: BTreeMap<String, Vec<String>>,
    fails: Terms,
    #[serde(default)]
    untestable: Terms,
    #[serde(default)]
    later_errors: Terms,
    failing: Vec<String>,
    passing: Vec<String>,
}

fn recorded(line: &str) -> Planted {
    let Recorded { knobs, choices, fails, untestable, later_errors, failing, passing } =
        serde_json::from_str(line).unwrap();
    let listed =
        choices.iter().map(|(name, values)| Choice { name: name.clone(), values: values.clone() });
    let space = Space::with_choices(knobs, listed.collect()).unwrap();
    let lits = |(knob, wanted): (&String, &Value)| match wanted {
        Value::Array(values) => {
            let others =
                choices[knob].iter().filter(|value| !values.contains(&value.as_str().into()));
            others
                .map(|value| Lit::new(space.var(&format!("{knob}={value}")).unwrap(), false))
                .collect()
        }
        on => vec![Lit::new(space.var(knob).unwrap(), on == true)],
    };
    let [fails, untestable, later_errors] = [fails, untestable, later_errors].map(|terms| {
        terms.iter().filter_map(|term| Term::new(term.iter().flat_map(lits))).collect::<Dnf>()
    });
    let mut case = Planted { untestable, later_errors, ..Planted::new(1, fails) };
    case.options.failing.push(space.configuration(failing).unwrap());
    case.options.passing.push(space.configuration(passing).unwrap());
    Planted { space, ..case }
}

/// A cause of two features, each of which the model leaves open once the other is on.
fn in_model(model: &Dimacs, rng: &mut Random) -> Planted {
    let (vars, mut solver) = (model.cnf.vars, Solver::from(&model.cnf));
    let cause = loop {
        let [a, b] = [(); 2].map(|()| Lit::new(rng.random_range(0..vars), true));
        if [[a, b], [!a, b], [a, !b]].iter().all(|both| solver.solve(both)) {
            break Term::new([a, b]);
        }
    };
    let mut case = Planted::new(vars, cause.into_iter().collect());
    case.space.require_cnf(&model.cnf, Some);
    let clause = |lits: &Vec<Lit>| Expr::Or(lits.iter().copied().map(Expr::Lit).collect());
    case.rules.extend(model.cnf.clauses.iter().map(clause));
    case
}

/// Sums over the searches of one family.
#[derive(Default)]
struct Totals {
    runs: usize,
    rounds: usize,
    bits: f64,
    exact: usize,
    wrong: usize,
    seconds: f64,
}

fn add_search(case: &Planted, seed: u64, totals: &Mutex<Totals>) {
    let start = Instant::now();
    let (search, rounds) = case.search(seed);
    let report = search.report();
    let seconds = start.elapsed().as_secs_f64();
    let exact = case.is_explained_by(&report);
    if !exact {
        let truth = case.fails.factored().display(|var| case.space.name(var));
        let (status, runs, found) = (report.status, report.runs, report.fails_when.to_string());
        eprintln!("  {status:?} in {runs} runs: {found:.300}\n     and not: {truth:.300}");
    }
    let choice = |i| ((case.space.vars() - i) as f64 / (i + 1) as f64).log2();
    let totals = &mut *totals.lock().unwrap();
    totals.runs += report.runs;
    totals.rounds += rounds;
    totals.bits += (0..case.fails.vars().len()).map(choice).sum::<f64>();
    totals.exact += usize::from(exact);
    totals.wrong += usize::from(!exact && report.status != Status::Incomplete);
    totals.seconds += seconds;
}

fn measure(name: &str, cases: &[Planted], threads: usize, rng: &mut Random) {
    let seeds: Vec<u64> = cases.iter().map(|_| rng.random()).collect();
    let (waiting, totals) = (Mutex::new(cases.iter().zip(seeds)), Mutex::default());
    let next = || waiting.lock().unwrap().next();
    std::thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| std::iter::from_fn(next).for_each(|(c, s)| add_search(c, s, &totals)));
        }
    });
    let Totals { runs, rounds, bits, exact, wrong, seconds } = totals.into_inner().unwrap();
    let pace = 1e3 * seconds / runs as f64;
    let [runs, rounds, bits] = [runs as f64, rounds as f64, bits].map(|x| x / cases.len() as f64);
    let exact = format!("{exact}/{}", cases.len());
    println!("{name:<54}{runs:>7.1}{rounds:>7.1}{bits:>7.1}{exact:>9}{wrong:>6}{pace:>8.1}");
}

fn main() {
    let mut args = std::env::args().skip(1).filter(|arg| arg != "--bench");
    let (mut count, mut seed, mut threads, mut picked) = (None, 1, 1, Vec::new());
    while let Some(arg) = args.next() {
        match arg.as_str() {
            "--cases" => count = args.next().map(|count| count.parse().unwrap()),
            "--seed" => seed = args.next().unwrap().parse().unwrap(),
            "--threads" => threads = args.next().unwrap().parse().unwrap(),
            _ => picked.push(arg),
        }
    }
    if picked.is_empty() {
        picked.push(String::new());
    }
    println!("{:<54}   runs rounds   bits    exact wrong  ms/run", "family");
    for pick in &picked {
        let rng = &mut Random::seed_from_u64(seed);
        if let Ok(text) = std::fs::read_to_string(pick) {
            let cases: Vec<Planted> = if pick.ends_with(".jsonl") {
                let lines = text.lines().count();
                text.lines().cycle().take(count.unwrap_or(lines)).map(recorded).collect()
            } else {
                let model = Dimacs::parse(&text).unwrap();
                (0..count.unwrap_or(5)).map(|_| in_model(&model, rng)).collect()
            };
            measure(pick.rsplit('/').next().unwrap(), &cases, threads, rng);
            continue;
        }
        let all = FAMILIES.iter().map(|(family, _)| *family).chain(LARGE);
        let known: Vec<&str> = all.filter(|family| family.contains(pick)).collect();
        for family in if known.is_empty() { vec![pick.as_str()] } else { known } {
            let rng = &mut Random::seed_from_u64(seed);
            let count = count.unwrap_or(if family.starts_with("large") { 3 } else { 50 });
            let cases: Vec<Planted> = (0..count).map(|_| plant(family, rng)).collect();
            measure(family, &cases, threads, rng);
        }
    }
}
