//! Black boxes with a planted formula, and a simulated search of them. The benchmarks use it too.

use std::ops::Range;

use boolsect::Random;
use boolsect::explain::{Options, Outcome, Report, Search, Space, Status, Step};
use boolsect::logic::{Assignment, Cnf, Dnf, Expr, Lit, Solver, Term};
use rand::seq::{IndexedRandom, index};
use rand::{RngExt, SeedableRng};

/// A black box whose behaviour is known.
#[derive(Clone)]
pub struct Planted {
    pub space: Space,
    /// The constraints that the space has been given.
    pub rules: Vec<Expr>,
    pub options: Options,
    pub fails: Dnf,
    pub untestable: Dnf,
    /// Errors that strike after the failure would, so runs cannot tell only where it does not.
    pub later_errors: Dnf,
    /// The chance of a failure where the formula holds, and where it does not.
    pub rate: f64,
    pub stray_rate: f64,
    /// The chance of a failure where only the last cause holds, if that has one of its own.
    pub last_rate: Option<f64>,
    /// The chance that any run cannot tell, by accident.
    pub skip_rate: f64,
    /// The chance that a run fails because another is going.
    pub clash_rate: f64,
    /// The runs that end alike whatever their knobs, unless the search stops for a repair.
    pub outage: Option<(Range<usize>, Outcome)>,
    pub workers: usize,
}

/// The signs of a planted formula's literals.
#[derive(Clone, Copy, PartialEq)]
pub enum Signs {
    Positive,
    /// One literal of each term is positive, and some other is negative.
    Masked,
    Any,
}

impl Planted {
    pub fn new(knobs: usize, fails: Dnf) -> Planted {
        let space = Space::new((0..knobs).map(|i| format!("k{i}"))).unwrap();
        Planted {
            space,
            rules: Vec::new(),
            options: Options::default(),
            fails,
            untestable: Dnf::default(),
            later_errors: Dnf::default(),
            rate: 1.0,
            stray_rate: 0.0,
            last_rate: None,
            skip_rate: 0.0,
            clash_rate: 0.0,
            outage: None,
            workers: 1,
        }
    }

    /// A minimal formula with terms of these widths, in which one knob in five is used again.
    pub fn sparse(knobs: usize, widths: &[usize], signs: Signs, rng: &mut Random) -> Planted {
        loop {
            let mut fails = Dnf::default();
            for &width in widths {
                let (used, mut term) = (fails.vars(), Term::default());
                while term.width() < width {
                    let again = used.choose(rng).copied().filter(|_| rng.random_bool(0.2));
                    let var = again.unwrap_or_else(|| rng.random_range(0..knobs));
                    let positive =
                        signs == Signs::Positive || signs == Signs::Masked && term.width() == 0;
                    if term.value(var).is_none() {
                        term.set(Lit::new(var, positive || rng.random()));
                    }
                }
                fails.terms.push(term);
            }
            let masked = fails.lits().any(|lit| !lit.value());
            if fails.minimised().lits().count() == widths.iter().sum::<usize>()
                && (masked || signs != Signs::Masked)
            {
                return Planted::new(knobs, fails);
            }
        }
    }

    /// Fails when the number of knobs on, among `width` of them, is one that `fails` accepts.
    pub fn symmetric(
        knobs: usize,
        width: usize,
        fails: fn(usize) -> bool,
        rng: &mut Random,
    ) -> Planted {
        let vars = index::sample(rng, knobs, width).into_vec();
        let rows = (0..1usize << width).filter(|row| fails(row.count_ones() as usize));
        let term = |row: usize| {
            Term::new(vars.iter().enumerate().map(|(i, &var)| Lit::new(var, row >> i & 1 == 1)))
        };
        Planted::new(knobs, rows.filter_map(term).collect::<Dnf>().minimised())
    }

    /// Adds `rules` pairs of innocent knobs, of which the first cannot be tested without the second.
    pub fn with_needs(mut self, rules: usize, rng: &mut Random) -> Planted {
        let used = self.fails.vars();
        let innocent: Vec<usize> =
            (0..self.space.vars()).filter(|var| !used.contains(var)).collect();
        let picked: Vec<usize> = innocent.sample(rng, 2 * rules).copied().collect();
        let rule = |pair: &[usize]| Term::new([Lit::new(pair[0], true), Lit::new(pair[1], false)]);
        self.untestable = picked.chunks(2).filter_map(rule).collect();
        self
    }

    /// Gives the search one random configuration that fails.
    pub fn with_failing(mut self, rng: &mut Random) -> Planted {
        let mut x = Assignment::random(self.space.vars(), 0.5, rng);
        x.impose(self.fails.terms.choose(rng).unwrap());
        x.impose(&self.untestable.falsifier(&Term::default()).unwrap());
        self.options.failing.push(x);
        self
    }

    pub fn outcome(&self, x: &Assignment, rng: &mut Random) -> Outcome {
        let cause = self.fails.terms.iter().position(|cause| cause.eval(x));
        if self.untestable.eval(x)
            || cause.is_none() && self.later_errors.eval(x)
            || self.skip_rate > 0.0 && rng.random_bool(self.skip_rate)
        {
            return Outcome::CannotTell;
        }
        let chance = match cause {
            None => self.stray_rate,
            Some(i) if i + 1 == self.fails.terms.len() => self.last_rate.unwrap_or(self.rate),
            Some(_) => self.rate,
        };
        if rng.random_bool(chance) { Outcome::Fail } else { Outcome::Pass }
    }

    /// Searches to the end, with all workers in step. Returns the search and the number of rounds.
    /// If it stops in an outage, that is repaired and the search resumed.
    pub fn search(&self, seed: u64) -> (Search, usize) {
        let rng = &mut Random::seed_from_u64(!seed);
        let start = || Search::new(self.space.clone(), Options { seed, ..self.options.clone() });
        let mut search = start().unwrap();
        let mut rounds = self.finish(&mut search, rng);
        if self.outage.is_some() && search.report().status == Status::Incomplete {
            let stopped = std::mem::replace(&mut search, start().unwrap());
            stopped.runs().iter().for_each(|run| search.recall(run.clone()).unwrap());
            rounds += Planted { outage: None, ..self.clone() }.finish(&mut search, rng);
        }
        (search, rounds)
    }

    /// Answers `search` until it is done, and returns the number of rounds.
    pub fn finish(&self, search: &mut Search, rng: &mut Random) -> usize {
        for round in 0.. {
            let ask = || if let Step::Run(trial) = search.ask() { Some(trial) } else { None };
            let trials: Vec<_> = std::iter::from_fn(ask).take(self.workers).collect();
            if trials.is_empty() {
                return round;
            }
            let crowded = trials.len() > 1 && self.clash_rate > 0.0;
            for trial in trials {
                let outcome = match &self.outage {
                    Some((runs, outcome)) if runs.contains(&trial.number) => *outcome,
                    _ if crowded && rng.random_bool(self.clash_rate) => Outcome::Fail,
                    _ => self.outcome(&trial.configuration, rng),
                };
                search.tell(trial.number, outcome).unwrap();
            }
        }
        unreachable!()
    }

    /// Whether `report` claims to explain the black box, and is right wherever it can be tested.
    pub fn is_explained_by(&self, report: &Report) -> bool {
        let found = report.fails_when.dnf();
        let mut differ = Cnf::new(self.space.vars());
        differ.require(&Expr::Xor(vec![(&found).into(), (&self.fails).into()]));
        differ.require(&!Expr::from(&self.untestable));
        differ.require(&!Expr::from(&self.later_errors));
        for (_, values) in self.space.choices() {
            differ.exactly_one(&values.clone().map(|var| Lit::new(var, true)).collect::<Vec<_>>());
        }
        self.rules.iter().for_each(|rule| differ.require(rule));
        let one_rule = self.untestable.terms.len() == 1 && self.space.choices().is_empty();
        let rule_missed = one_rule && report.untestable_when.dnf() != self.untestable;
        report.status == Status::Explained && !Solver::from(&differ).solve(&[]) && !rule_missed
    }

    /// Forbids the configurations in which `rule` does not hold.
    pub fn require(&mut self, rule: &str) {
        self.space.require(rule).unwrap();
        self.rules.push(Expr::parse(rule, |name| self.space.var(name)).unwrap());
    }
}
