//! BHL Theorems 5 and 6: attribute-efficient learning from mistakes and membership queries.

use super::{Bisection, ceil_log};
use crate::Cancel;
use crate::logic::{Assignment, Embedded, Formula, SparseAssignment, Var};
use crate::protocol::{Answer, Learner, Query, Shape, SparseTeacher, Stop, Teacher};

/// Runs a learner on the variables known to be relevant, and starts it again whenever a
/// counterexample reveals another (BHL Theorems 5 and 6).
///
/// The learner asks membership or equivalence queries, and its class is closed under projection
/// and embedding. If it needs Q(n) queries on n variables, this needs at most
/// 2·(Q(0) + … + Q(r)) + r(⌈log n⌉ + 2) on a target with r relevant variables.
#[derive(Clone, Copy, Debug, Default)]
pub struct Focused<L>(pub L);

impl<L: Learner> Focused<L> {
    /// Theorem 6: learns a target on infinitely many variables. The bound is the same, with n the
    /// most true variables in an instance.
    pub fn learn_sparse(
        &mut self,
        teacher: &mut dyn SparseTeacher,
    ) -> Result<Embedded<L::Output>, Stop> {
        let mut projection =
            Projection { teacher, relevant: Vec::new(), confirmed: false, discovered: None };
        loop {
            let result = self.0.learn(&mut projection).and_then(|h| projection.confirm(h));
            match projection.discovered.take() {
                Some(var) => projection.relevant.push(var),
                None => return Ok(Embedded { formula: result?, vars: projection.relevant }),
            }
        }
    }
}

impl<L: Learner> Learner for Focused<L> {
    type Output = Embedded<L::Output>;

    /// Theorem 5 is the case of Theorem 6 in which no instance has a variable past the n-th.
    fn learn(&mut self, teacher: &mut dyn Teacher) -> Result<Self::Output, Stop> {
        self.learn_sparse(&mut Finite(teacher))
    }

    fn bound(&self, vars: usize, target: &dyn Shape) -> Option<f64> {
        let r = target.relevant()?.min(vars);
        let simulated: f64 = (0..=r).map(|i| self.0.bound(i, target)).sum::<Option<_>>()?;
        Some(2.0 * simulated + r as f64 * (ceil_log(vars) + 2.0))
    }

    fn is_bound_guaranteed(&self) -> bool {
        self.0.is_bound_guaranteed()
    }
}

/// The teacher of f_P, where P makes every variable false but those known to be relevant.
struct Projection<'a> {
    teacher: &'a mut dyn SparseTeacher,
    relevant: Vec<Var>,
    /// Whether the last hypothesis had no counterexample.
    confirmed: bool,
    /// A further relevant variable, which ends the present simulation.
    discovered: Option<Var>,
}

impl Projection<'_> {
    /// The true variables of P/A.
    fn completed(&self, a: &Assignment) -> impl Iterator<Item = Var> {
        a.ones().map(|i| self.relevant[i])
    }

    /// A learner may end without an equivalence query, but only that finds further variables.
    fn confirm<F: Formula>(&mut self, h: F) -> Result<F, Stop> {
        if self.confirmed || self.counterexample(&h)? == Answer::Yes {
            return Ok(h);
        }
        Err(Stop::NotInClass("in the learner's class".into()))
    }

    fn counterexample(&mut self, h: &dyn Formula) -> Result<Answer, Stop> {
        let embedded = Embedded { formula: h, vars: self.relevant.clone() };
        let mistake = self.teacher.mistake(&embedded)?;
        self.confirmed = mistake.is_none();
        let Some(x) = mistake else { return Ok(Answer::Yes) };
        let a: Assignment = self.relevant.iter().map(|&var| x.get(var)).collect();
        let label = !h.eval(&a);
        if a.count_ones() == x.ones().len() || self.membership(&a)? == label {
            return Ok(Answer::Counterexample(a));
        }
        // f(P/A) differs from f(x), so one of the other true variables of x is relevant.
        let known: SparseAssignment = self.completed(&a).collect();
        let others: Vec<Var> = x.ones().iter().copied().filter(|&var| !known.get(var)).collect();
        let end = |value: bool| Assignment::constant(others.len(), value == label);
        let found = Bisection::new(end(true), end(false)).finish(|kept| {
            let ones = kept.ones().map(|i| others[i]).chain(known.ones().iter().copied());
            self.teacher.value(&ones.collect())
        })?;
        self.discovered = Some(others[found]);
        Err(Stop::Interrupted)
    }
}

impl Teacher for Projection<'_> {
    fn vars(&self) -> usize {
        self.relevant.len()
    }

    fn ask(&mut self, query: Query) -> Result<Answer, Stop> {
        match query {
            Query::Membership(a) => {
                let x = self.completed(a).collect();
                self.teacher.value(&x).map(Answer::Value)
            }
            Query::Equivalence(h) => self.counterexample(h),
            _ => Err(Stop::Unsupported(query.kind())),
        }
    }

    fn cancellation(&self) -> Cancel {
        self.teacher.cancellation()
    }
}

/// A teacher on n variables, seen as one on infinitely many.
struct Finite<'a>(&'a mut dyn Teacher);

impl SparseTeacher for Finite<'_> {
    fn value(&mut self, x: &SparseAssignment) -> Result<bool, Stop> {
        let x = Assignment::from_ones(self.0.vars(), x.ones().iter().copied());
        self.0.membership(&x)
    }

    fn mistake(
        &mut self,
        hypothesis: &Embedded<&dyn Formula>,
    ) -> Result<Option<SparseAssignment>, Stop> {
        Ok(self.0.equivalence(hypothesis)?.map(|(x, _)| (&x).into()))
    }

    fn cancellation(&self) -> Cancel {
        self.0.cancellation()
    }
}
