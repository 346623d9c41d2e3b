//! The enforcing answers property (BCG section 4), under which EAIdim, AIdim and Udim are equal.

use itertools::Itertools;

use super::hardest::solve;
use super::{Budget, Protocol, Stopped, TruthTable};
use crate::logic::{Lit, Solver};

/// An answer that no query forces: a counterexample to the enforcing answers property.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unenforced {
    /// The number of the answer.
    pub answer: usize,
    /// A function under which it is legal, and so is another answer to each query that has it.
    pub function: TruthTable,
}

impl Protocol {
    /// A counterexample, unless the protocol has the enforcing answers property:
    /// under any function, each legal answer is the only legal answer to some query.
    pub fn check_enforcing(&self, budget: &mut Budget) -> Result<Option<Unenforced>, Stopped> {
        budget.spend(4 * self.size())?;
        let mut queries_with = vec![vec![]; self.answers().len()];
        for query in 0..self.queries() {
            self.answers_to(query).for_each(|answer| queries_with[answer].push(query as u32));
        }
        'answers: for (answer, sample) in self.answers().enumerate() {
            // Short queries are the likeliest to force it.
            queries_with[answer].sort_by_key(|&query| self.list(query as usize).len());
            let mut rivals_by_query = vec![];
            for &query in &queries_with[answer] {
                budget.spend(20 * self.list(query as usize).len())?;
                let is_rival =
                    |&other: &usize| other != answer && !sample.clashes(self.answer(other));
                let rivals = self.answers_to(query as usize).filter(is_rival).collect_vec();
                if rivals.is_empty() {
                    continue 'answers;
                }
                rivals_by_query.push(rivals);
            }
            // Is there a function under which a rival is legal at each of these queries?
            let legal = |rival: usize| Lit::new(self.points() + rival, true);
            let mut solver = Solver::default();
            for &rival in rivals_by_query.iter().flatten().unique() {
                self.answer(rival)
                    .lits()
                    .iter()
                    .for_each(|&l| solver.add_clause([!legal(rival), l]));
            }
            for rivals in rivals_by_query {
                budget.spend(50 * rivals.len())?;
                solver.add_clause(rivals.into_iter().map(legal));
            }
            sample.lits().iter().for_each(|&example| solver.add_clause([example]));
            if solve(&mut solver, self.points(), budget)? {
                let function = (0..self.points()).map(|x| solver.value(x) == Some(true)).collect();
                return Ok(Some(Unenforced { answer, function }));
            }
        }
        Ok(None)
    }
}
