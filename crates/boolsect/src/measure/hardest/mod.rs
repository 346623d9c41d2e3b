//! The hardest function: the dimensions that are a maximum over all 2^(2^n) functions.
//!
//! They are never listed. A SAT solver proposes a function, and answers under it. If the best
//! value so far suffices there, the reason becomes a clause that rules out every function to which
//! it applies; otherwise the value rises. When no function is left, the value is exact.

mod adaptive;
mod symmetry;

use std::cmp::Reverse;

use itertools::Itertools;

use self::symmetry::break_symmetries;
use super::cover::Cover;
use super::game::Game;
use super::problem::ProtocolBoard;
use super::{Budget, Class, Finding, Problem, Stopped, TruthTable, Value, Witness};
use crate::logic::{Lit, Solver};

/// How many concepts are tried as the function before the solver is asked.
const CONCEPTS_TRIED: usize = 64;

/// After so many proposals, it pays to look for symmetries.
const PROPOSALS_BEFORE_SYMMETRY: usize = 64;

/// Who chooses the answers that are counted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rule {
    /// The learner, from all that are legal: EAIdim, etdim, cdim and the teaching dimension.
    Legal,
    /// The learner, from those that the adversary gives to meet the demands: AIdim and scdim.
    Scheme,
    /// The adversary, as the learner asks: Udim.
    Adaptive,
}

pub(super) struct HardestFunction<'a> {
    problem: &'a Problem<'a>,
    rule: Rule,
    /// The adversary must give one answer from each of these lists.
    demands: Vec<&'a [u32]>,
    /// The hypotheses that the demands refute, if they are not the protocol's queries.
    hypotheses: Option<&'a Class>,
    /// How many concepts may be left.
    survivors: usize,
    /// For each answer, how many concepts it spares.
    spares: Vec<u32>,
    /// The game in which any answer may be given: what it solves is solved under every function.
    open_game: Option<Game<ProtocolBoard<'a>>>,
}

impl<'a> HardestFunction<'a> {
    /// The search for EAIdim, AIdim or Udim. Under [`Rule::Adaptive`] the value must be finite.
    pub fn identifying(problem: &'a Problem<'a>, rule: Rule) -> Self {
        let mut spares = vec![];
        problem.spared.sizes(&problem.all(), &mut spares);
        let demands = problem.protocol().lists().filter(|_| rule == Rule::Scheme).collect();
        HardestFunction {
            problem,
            rule,
            demands,
            hypotheses: None,
            survivors: 1,
            spares,
            open_game: None,
        }
    }

    /// The search for cdim or scdim: the adversary gives one of the `counterexamples` to each of
    /// `hypotheses`, and the learner must rule out the whole class.
    pub fn refuting(
        membership: &'a Problem<'a>,
        rule: Rule,
        hypotheses: &'a Class,
        counterexamples: &'a [Vec<u32>],
    ) -> Self {
        let demands = counterexamples.iter().map(Vec::as_slice).collect();
        let search = HardestFunction::identifying(membership, Rule::Legal);
        HardestFunction { rule, demands, hypotheses: Some(hypotheses), survivors: 0, ..search }
    }

    /// Settles `finding` as the maximum over the concepts alone.
    pub fn among_concepts(
        &mut self,
        finding: &mut Finding,
        budget: &mut Budget,
    ) -> Result<(), Stopped> {
        for concept in self.problem.class().iter() {
            self.examine(concept, &self.problem.legal_under(concept), finding, budget)?;
        }
        finding.upper = finding.lower;
        Ok(())
    }

    /// Settles `finding` as the maximum over all functions.
    pub fn among_functions(
        &mut self,
        finding: &mut Finding,
        budget: &mut Budget,
    ) -> Result<(), Stopped> {
        let (class, protocol) = (self.problem.class(), self.problem.protocol());
        let points = class.points();
        budget.spend(class.size() * points)?;
        // Each example of the majority rules out few concepts, so it is often the hardest.
        let majority = class.majority(0..class.size());
        let constants = [false, true].map(|value| TruthTable::constant(points, value));
        let concepts = class.iter().step_by(class.size().div_ceil(CONCEPTS_TRIED));
        let mut clauses = vec![];
        for f in [&majority].into_iter().chain(&constants).chain(concepts) {
            clauses.extend(self.examine(f, &self.problem.legal_under(f), finding, budget)?);
        }
        if finding.is_settled() {
            return Ok(());
        }

        let mut solver = Solver::default();
        (0..points).for_each(|x| solver.prefer(majority.lit(x)));
        let mut size = 0;
        let mut add = |solver: &mut Solver, clause: Vec<Lit>, budget: &mut Budget| {
            size += 64 + 16 * clause.len();
            budget.spend(100 + 30 * clause.len())?;
            solver.add_clause(clause);
            if size > budget.memory { Err(Stopped::Memory) } else { Ok(()) }
        };
        let names_answers = self.rule != Rule::Legal || !self.demands.is_empty();
        for (answer, sample) in protocol.answers().enumerate().filter(|_| names_answers) {
            solver.prefer(!self.given(answer));
            for &example in sample.lits() {
                add(&mut solver, vec![!self.given(answer), example], budget)?;
            }
        }
        for demand in &self.demands {
            add(&mut solver, demand.iter().map(|&a| self.given(a as usize)).collect(), budget)?;
        }
        clauses.into_iter().try_for_each(|clause| add(&mut solver, clause, budget))?;

        let vars = points + protocol.answers().len();
        for proposal in 0.. {
            if proposal == PROPOSALS_BEFORE_SYMMETRY {
                break_symmetries(self.problem, self.hypotheses, &mut solver, vars, budget)?;
            }
            if finding.is_settled() || !solve(&mut solver, vars + proposal / 8, budget)? {
                break;
            }
            let f = (0..points).map(|x| solver.value(x) == Some(true)).collect();
            let offered = match self.rule {
                Rule::Scheme => (points..vars).map(|var| solver.value(var) == Some(true)).collect(),
                _ => self.problem.legal_under(&f),
            };
            if let Some(clause) = self.examine(&f, &offered, finding, budget)? {
                add(&mut solver, clause, budget)?;
            }
        }
        finding.upper = finding.lower;
        Ok(())
    }

    /// The solver's word for "the adversary gives `answer`". Smaller variables are the points.
    fn given(&self, answer: usize) -> Lit {
        Lit::new(self.problem.class().points() + answer, true)
    }

    /// Raises `finding` to the value at `f` with the `offered` answers, and returns a clause that
    /// anything harder must satisfy.
    fn examine(
        &mut self,
        f: &TruthTable,
        offered: &[bool],
        finding: &mut Finding,
        budget: &mut Budget,
    ) -> Result<Option<Vec<Lit>>, Stopped> {
        if finding.is_settled() {
            return Ok(None);
        }
        budget.show(finding.lower, finding.upper);
        budget
            .spend(10 * offered.len() + self.demands.iter().map(|d| 2 * d.len()).sum::<usize>())?;
        let Some(scheme) = self.scheme(offered) else { return Ok(None) };
        if self.rule == Rule::Adaptive {
            return self.play(f, offered, finding, budget);
        }
        let mut answers: Vec<_> = match self.rule {
            Rule::Scheme => scheme.iter().copied().sorted_unstable().dedup().collect(),
            _ => offered.iter().positions(|&offered| offered).collect(),
        };
        let witness = || match self.rule {
            Rule::Scheme => Witness::Scheme { function: f.clone(), answers: scheme.clone() },
            _ => Witness::Function(f.clone()),
        };
        // A cover of short answers fits more functions, and so makes a stronger clause.
        answers.sort_by_key(|&answer| self.problem.protocol().answer(answer).width());
        let (spared, concepts) =
            (self.problem.spared.select(&answers), self.problem.class().size());
        let mut cover = Cover::new(spared, concepts, self.survivors, budget)?;
        if cover.any().is_none() {
            finding.raise(Value::Infinite, witness());
        }
        while let Some(size) = finding.open_lower() {
            let Some(cover) = cover.within(size, budget)? else {
                finding.raise(size + 1, witness());
                continue;
            };
            let cover = cover.into_iter().map(|i| answers[i]).collect_vec();
            let examples = cover.iter().flat_map(|&a| self.problem.protocol().answer(a).lits());
            return Ok(Some(match self.rule {
                Rule::Scheme => cover.iter().map(|&answer| !self.given(answer)).collect(),
                _ => examples.map(|&example| !example).collect(),
            }));
        }
        Ok(None)
    }

    /// An offered answer for each demand, if there is one: those already given, else the least
    /// telling.
    pub fn scheme(&self, offered: &[bool]) -> Option<Vec<usize>> {
        let mut given = vec![false; offered.len()];
        let choose = |demand: &&[u32]| {
            let answers = demand.iter().map(|&a| a as usize).filter(|&a| offered[a]);
            let answer = answers.min_by_key(|&a| Reverse((given[a], self.spares[a])))?;
            given[answer] = true;
            Some(answer)
        };
        self.demands.iter().map(choose).collect()
    }
}

/// Whether the solver, which has about `vars` variables, has a model.
pub(super) fn solve(
    solver: &mut Solver,
    vars: usize,
    budget: &mut Budget,
) -> Result<bool, Stopped> {
    const CONFLICTS: u64 = 2000;
    budget.spend(1000 + 50 * vars)?;
    solver.cancel_by(budget.token());
    loop {
        if let Some(satisfiable) = solver.solve_within(CONFLICTS) {
            return Ok(satisfiable);
        }
        budget.spend(CONFLICTS as usize * 20_000)?;
    }
}
