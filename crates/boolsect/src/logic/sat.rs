//! The SAT solver. No other module knows which library is behind it.

use batsat::{Callbacks, ClauseKind, SolverInterface, lbool};
use rustc_hash::FxHashMap;

use super::{Cnf, Lit, Var};
use crate::{Cancel, Cancelled};

/// An incremental SAT solver. It pays only for the variables that it is told of, however large
/// their numbers are.
#[derive(Default)]
pub struct Solver {
    inner: batsat::Solver<Limits>,
    known: FxHashMap<Var, batsat::Var>,
}

/// What ends the current call early.
#[derive(Default)]
struct Limits {
    /// How many more conflicts it may have, if there is a limit.
    conflicts: Option<u64>,
    cancel: Cancel,
}

impl Callbacks for Limits {
    fn on_new_clause(&mut self, _: &[batsat::Lit], _: ClauseKind) {
        self.conflicts = self.conflicts.map(|left| left.saturating_sub(1));
    }

    fn stop(&self) -> bool {
        self.conflicts == Some(0) || self.cancel.is_cancelled()
    }
}

impl Solver {
    /// Makes every later search give up as soon as `cancel` is cancelled.
    pub fn cancel_by(&mut self, cancel: &Cancel) {
        self.inner.cb_mut().cancel = cancel.clone();
    }

    /// Makes the solver try `lit` before its negation. This has no effect on a variable that the
    /// solver has already met.
    pub fn prefer(&mut self, lit: Lit) {
        self.translate(lit, lbool::new(lit.value()));
    }

    /// Adds a disjunction of literals.
    pub fn add_clause(&mut self, clause: impl IntoIterator<Item = Lit>) {
        let mut clause = clause.into_iter().map(|lit| self.translate(lit, lbool::UNDEF)).collect();
        self.inner.add_clause_reuse(&mut clause);
    }

    /// Adds every clause of `cnf`.
    pub fn add_cnf(&mut self, cnf: &Cnf) {
        cnf.clauses.iter().for_each(|clause| self.add_clause(clause.iter().copied()));
    }

    /// Whether a model is found in which `assumptions` hold. False proves that there is none,
    /// unless the search was cancelled: [`Solver::try_solve`] tells the two apart.
    pub fn solve(&mut self, assumptions: &[Lit]) -> bool {
        self.try_solve(assumptions) == Ok(true)
    }

    /// Whether the clauses have a model in which `assumptions` hold.
    pub fn try_solve(&mut self, assumptions: &[Lit]) -> Result<bool, Cancelled> {
        self.solve_assuming_within(assumptions, u64::MAX).ok_or(Cancelled)
    }

    /// Whether the clauses have a model, or `None` if so many `conflicts` do not settle that, or
    /// the search is cancelled. What was learned stays for the next call.
    pub fn solve_within(&mut self, conflicts: u64) -> Option<bool> {
        self.solve_assuming_within(&[], conflicts)
    }

    /// As [`Solver::solve_within`], for a model in which `assumptions` hold.
    pub fn solve_assuming_within(&mut self, assumptions: &[Lit], conflicts: u64) -> Option<bool> {
        let assumptions: Vec<_> =
            assumptions.iter().map(|&lit| self.translate(lit, lbool::UNDEF)).collect();
        self.inner.cb_mut().conflicts = Some(conflicts);
        let result = self.inner.solve_limited(&assumptions);
        self.inner.cb_mut().conflicts = None;
        (result != lbool::UNDEF).then_some(result == lbool::TRUE)
    }

    /// The value of `var` in the model just found, or `None` if the solver has never met it.
    pub fn value(&self, var: Var) -> Option<bool> {
        Some(self.inner.value_var(*self.known.get(&var)?) == lbool::TRUE)
    }

    fn translate(&mut self, lit: Lit, phase: lbool) -> batsat::Lit {
        let var = self.known.entry(lit.var()).or_insert_with(|| self.inner.new_var(phase, true));
        batsat::Lit::new(*var, lit.value())
    }
}

impl From<&Cnf> for Solver {
    fn from(cnf: &Cnf) -> Solver {
        let mut solver = Solver::default();
        solver.add_cnf(cnf);
        solver
    }
}
