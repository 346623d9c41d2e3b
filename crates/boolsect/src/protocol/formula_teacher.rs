//! A teacher that knows its target as a formula, and finds counterexamples by SAT.

use std::collections::VecDeque;
use std::str::FromStr;

use rand::{Rng, RngExt, SeedableRng};
use rustc_hash::FxHashMap;

use super::sampling::try_all;
use super::{Answer, Query, Stop, Teacher};
use crate::logic::{Assignment, Circuit, Formula, Gates, Prover, Substituting, Term, Var, Wire};
use crate::{Cancel, Random};

/// Where a formula can only be evaluated, a cube too large to search in full gets so many random tries.
const SAMPLES: usize = 1 << 16;

/// Past this many nodes, the neighbours of the last [`RECENT`] counterexamples are tried before the
/// solver. In a long run, nine times in ten one of them is a counterexample again.
const LARGE: usize = 2000;
const RECENT: usize = 16;

/// Which of the counterexamples a [`FormulaTeacher`] gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Counterexamples {
    /// The first that the search finds, with the variables that play no part false.
    #[default]
    First,
    /// One drawn with this seed: uniformly if about one assignment in 250 is a counterexample, and
    /// else the first found, moved as far towards a random assignment as it will go.
    Random(u64),
    /// One that tells little: the first found, moved as far as it will go towards the last with the
    /// same label, or towards all true at the start.
    Adversarial,
}

impl FromStr for Counterexamples {
    type Err = &'static str;

    /// `first`, `random` (with seed 0) or `adversarial`.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "first" => Ok(Counterexamples::First),
            "random" => Ok(Counterexamples::Random(0)),
            "adversarial" => Ok(Counterexamples::Adversarial),
            _ => Err("counterexamples are first, random or adversarial"),
        }
    }
}

/// A teacher that answers every kind of query about a formula.
///
/// It builds no truth table. If the target and the hypothesis have circuits, it asks a SAT solver.
/// If one is a [`Closure`](crate::logic::Closure), it evaluates them: on all assignments up to 24
/// free variables, and past that on a sample, which can refute a claim but never confirm it.
pub struct FormulaTeacher<F> {
    vars: usize,
    target: F,
    /// The target's circuit, followed by those of recent hypotheses, which share most of their gates.
    prover: Option<Prover>,
    /// Past this many nodes, the old hypotheses cost the solver more than a fresh start does.
    most_nodes: usize,
    /// The latest counterexamples as first found, the newest first.
    recent: VecDeque<Term>,
    counterexamples: Counterexamples,
    rng: Random,
    /// The last negative and positive counterexamples.
    last: [Option<Assignment>; 2],
    cancel: Cancel,
}

impl<F: Formula> FormulaTeacher<F> {
    /// A teacher of `target`, whose variables are among `0..vars`.
    pub fn new(vars: usize, target: F) -> Self {
        FormulaTeacher {
            vars,
            prover: Circuit::of(&target).map(Prover::from),
            target,
            most_nodes: 0,
            recent: VecDeque::new(),
            counterexamples: Counterexamples::First,
            rng: Random::seed_from_u64(0),
            last: [None, None],
            cancel: Cancel::new(),
        }
    }

    /// Sets how counterexamples are chosen.
    pub fn giving(mut self, counterexamples: Counterexamples) -> Self {
        if let Counterexamples::Random(seed) = counterexamples {
            self.rng = Random::seed_from_u64(seed);
        }
        FormulaTeacher { counterexamples, ..self }
    }

    /// Once `cancel` is cancelled, the teacher and its learner stop with [`Stop::Interrupted`].
    pub fn cancelled_by(self, cancel: &Cancel) -> Self {
        FormulaTeacher { cancel: cancel.clone(), ..self }
    }

    /// The wire that is true on the counterexamples to `query`, its cube aside. `build` makes the
    /// hypothesis.
    fn wrong(
        &mut self,
        query: Query,
        build: impl FnOnce(&mut dyn Gates) -> Option<Wire>,
    ) -> Option<Wire> {
        let prover = self.prover.as_mut()?;
        let fresh = prover.nodes() > self.most_nodes;
        if fresh {
            *prover = prover.circuit.cone(prover.circuit.output).into();
        }
        let (f, circuit) = (prover.circuit.output, &mut prover.circuit);
        let h = match query {
            Query::ConstrainedInstance(_, value) => Wire::constant(value),
            _ => build(circuit)?,
        };
        let wrong = match query {
            Query::Subset(_) => circuit.and(h, !f),
            Query::Superset(_) => circuit.and(f, !h),
            _ => circuit.difference(f, h),
        };
        if fresh {
            self.most_nodes = 2 * prover.nodes() + 500;
        }
        Some(wrong)
    }

    fn solve(&mut self, wrong: Wire, cube: &Term) -> Result<Option<Assignment>, Stop> {
        let prover = self.prover.as_mut().expect("the wire is the prover's");
        let mut model = None;
        if prover.nodes() > LARGE {
            model = prover.satisfy_near(wrong, cube, &self.recent);
        }
        if model.is_none() {
            model = prover.satisfy(wrong, cube, &self.cancel)?;
        }
        let Some(model) = model else { return Ok(None) };
        self.recent.push_front(model.clone());
        self.recent.truncate(RECENT);
        let mut x = Assignment::constant(self.vars, false);
        x.impose(&model);
        if self.counterexamples == Counterexamples::First {
            return Ok(Some(x));
        }
        let wrong = prover.circuit.cone(wrong);
        let mut goal = self.goal(self.target.eval(&x));
        goal.impose(cube);
        if matches!(self.counterexamples, Counterexamples::Random(_))
            && let Some(drawn) = (0..4).find_map(|_| draw(&wrong, &goal, cube, &mut self.rng))
        {
            return Ok(Some(drawn));
        }
        let astray = model.lits().iter().filter(|&&lit| !goal.satisfies(lit));
        let astray: Vec<Var> = astray.map(|lit| lit.var()).collect();
        goal.impose(&model);
        flip_while_true(&wrong, goal, &astray, &self.cancel).map(Some)
    }

    /// Finds a counterexample by evaluation alone, nearest the goal first.
    fn search(&mut self, query: Query, cube: &Term) -> Result<Option<Assignment>, Stop> {
        let start = self.goal(true);
        let is_wrong = |x: &Assignment| query.claim(x).is_some_and(|c| c != self.target.eval(x));
        let undecided = match try_all(start, cube, &self.cancel, |x| Ok(is_wrong(x))) {
            Err(undecided @ Stop::Undecided(_)) => undecided,
            searched => return searched,
        };
        for _ in 0..SAMPLES {
            self.cancel.check()?;
            let mut x = Assignment::random(self.vars, self.rng.random(), &mut self.rng);
            x.impose(cube);
            if is_wrong(&x) {
                return Ok(Some(x));
            }
        }
        Err(undecided)
    }

    /// Finds a counterexample to a unate hypothesis. If there is one, then also with the variables
    /// that the target lacks all at the `top`, or all at the bottom. So the solver never sees those.
    fn solve_unate(
        &mut self,
        query: Query,
        cube: &Term,
        top: Assignment,
    ) -> Result<Option<Assignment>, Stop> {
        let inputs = self.prover.as_ref().map(|prover| prover.circuit.inputs()).unwrap_or_default();
        let shared = inputs.into_iter().chain(cube.lits().iter().map(|lit| lit.var()));
        let shared = Assignment::from_ones(self.vars, shared);
        let mixed = |inside: &Assignment, outside: &Assignment| {
            let changes = inside.combine(outside, |a, b| a ^ b).combine(&shared, |a, b| a & b);
            outside.combine(&changes, |a, b| a ^ b)
        };
        let bottom = top.combine(&top, |word, _| !word);
        for end in [top, bottom] {
            let input = |gates: &mut dyn Gates, var: Var| match shared.get(var) {
                true => gates.input(var),
                false => Wire::constant(end.get(var)),
            };
            let build = |gates: &mut dyn Gates| {
                query.hypothesis()?.build(&mut Substituting { gates, input })
            };
            let Some(wrong) = self.wrong(query, build) else { return self.search(query, cube) };
            let Some(x) = self.solve(wrong, cube)? else { continue };
            // Each flip from the end moves the hypothesis one way, so the longest run that keeps it
            // wrong can be found by bisection.
            let (x, goal) = (mixed(&x, &end), self.goal(self.target.eval(&x)));
            let flips = x.differences(&mixed(&x, &goal));
            let after = |count: usize| {
                let mut x = x.clone();
                flips[..count].iter().for_each(|&var| x.flip(var));
                x
            };
            let counts: Vec<usize> = (1..=flips.len()).collect();
            let claimed = query.claim(&x);
            return Ok(Some(after(counts.partition_point(|&n| query.claim(&after(n)) == claimed))));
        }
        Ok(None)
    }

    /// The assignment that a counterexample with this label should resemble.
    fn goal(&mut self, label: bool) -> Assignment {
        match self.counterexamples {
            Counterexamples::First => Assignment::constant(self.vars, false),
            Counterexamples::Random(_) => Assignment::random(self.vars, 0.5, &mut self.rng),
            Counterexamples::Adversarial => {
                let last = self.last[usize::from(label)].clone();
                last.unwrap_or_else(|| Assignment::constant(self.vars, true))
            }
        }
    }
}

impl<F: Formula> Teacher for FormulaTeacher<F> {
    fn vars(&self) -> usize {
        self.vars
    }

    fn ask(&mut self, query: Query) -> Result<Answer, Stop> {
        self.cancel.check()?;
        if let Query::Membership(x) = query {
            return Ok(Answer::Value(self.target.eval(x)));
        }
        let everywhere = Term::default();
        let cube = query.cube().unwrap_or(&everywhere);
        let found = if let Some(top) = query.hypothesis().and_then(|h| h.top(self.vars)) {
            self.solve_unate(query, cube, top)?
        } else if let Some(wrong) = self.wrong(query, |gates| query.hypothesis()?.build(gates)) {
            self.solve(wrong, cube)?
        } else {
            self.search(query, cube)?
        };
        let Some(x) = found else { return Ok(Answer::Yes) };
        if self.counterexamples == Counterexamples::Adversarial {
            self.last[usize::from(self.target.eval(&x))] = Some(x.clone());
        }
        Ok(Answer::Counterexample(x))
    }

    fn cancellation(&self) -> Cancel {
        self.cancel.clone()
    }
}

fn column(value: bool) -> u64 {
    if value { !0 } else { 0 }
}

/// Tries 64 random values of the circuit's inputs outside `cube`, and puts one that makes it true
/// into `base`.
fn draw(circuit: &Circuit, base: &Assignment, cube: &Term, rng: &mut Random) -> Option<Assignment> {
    let mut columns = Vec::new();
    let hits = circuit.eval_columns(|var| {
        let values = cube.value(var).map_or_else(|| rng.next_u64(), column);
        columns.push((var, values));
        values
    });
    let lane = (hits != 0).then(|| hits.trailing_zeros())?;
    let mut x = base.clone();
    columns.into_iter().for_each(|(var, values)| x.set(var, values >> lane & 1 == 1));
    Some(x)
}

/// Flips each of `vars` in turn, unless that would make the circuit false.
fn flip_while_true(
    circuit: &Circuit,
    mut x: Assignment,
    mut vars: &[Var],
    cancel: &Cancel,
) -> Result<Assignment, Stop> {
    let mut stride = 1;
    while !vars.is_empty() {
        cancel.check()?;
        // Lane i has the next i strides of variables flipped, so lane 0 is true.
        let batch = &vars[..vars.len().min(63 * stride)];
        let lane = |(i, &var): (usize, &Var)| (var, !0 << (1 + i / stride));
        let flips: FxHashMap<Var, u64> = batch.iter().enumerate().map(lane).collect();
        let lanes = circuit.eval_columns(|var| column(x.get(var)) ^ flips.get(&var).unwrap_or(&0));
        let flipped = batch.len().min(lanes.ilog2() as usize * stride);
        batch[..flipped].iter().for_each(|&var| x.flip(var));
        // The stride grows while all goes well, and shrinks to find the variable that must stay.
        let stuck = flipped < batch.len();
        vars = &vars[flipped + usize::from(stuck && stride == 1)..];
        stride = if stuck { (stride / 32).max(1) } else { stride * 32 };
    }
    Ok(x)
}
