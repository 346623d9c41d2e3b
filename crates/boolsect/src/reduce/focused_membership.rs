//! BHL Theorem 7: attribute-efficient learning from membership queries alone.

use super::{Bisection, InstanceOracle, ceil_log};
use crate::Cancel;
use crate::logic::{Assignment, Embedded, Lit, Term, Var};
use crate::protocol::{Answer, Learner, Query, Shape, Stop, Teacher};

/// Runs a learner on the variables known to be relevant, and asks of each of its queries whether
/// the other variables could change the answer (BHL Theorem 7).
///
/// The learner asks membership queries, and its class is closed under projection and embedding. If
/// it needs Q(n) queries on n variables, and the oracle T for each constrained instance query, this
/// needs at most (r + 1)(T + 1)Q(r) + r⌈log n⌉ on a target with r relevant variables.
///
/// ```
/// use boolsect::learn::ParityByMembership;
/// use boolsect::logic::{Assignment, Closure};
/// use boolsect::protocol::{Counting, FormulaTeacher, Learner};
/// use boolsect::reduce::{BySampling, FocusedMembership};
///
/// let target = Closure(|x: &Assignment| x.get(12) ^ x.get(34_567));
/// let mut teacher = Counting::new(FormulaTeacher::new(100_000, target));
/// let mut learner = FocusedMembership { learner: ParityByMembership, oracle: BySampling::new(1) };
/// assert_eq!(learner.learn(&mut teacher)?.vars.len(), 2);
/// assert!(teacher.counts().total() < 350);
/// # Ok::<(), boolsect::protocol::Stop>(())
/// ```
#[derive(Clone, Debug)]
pub struct FocusedMembership<L, O> {
    /// The learner.
    pub learner: L,
    /// How constrained instance queries are answered.
    pub oracle: O,
}

impl<L: Learner, O: InstanceOracle> Learner for FocusedMembership<L, O> {
    type Output = Embedded<L::Output>;

    fn learn(&mut self, teacher: &mut dyn Teacher) -> Result<Self::Output, Stop> {
        let oracle = &mut self.oracle;
        let mut checked = Checked { teacher, oracle, relevant: Vec::new(), discovered: None };
        loop {
            let result = self.learner.learn(&mut checked);
            match checked.discovered.take() {
                Some(var) => checked.relevant.push(var),
                None => return Ok(Embedded { formula: result?, vars: checked.relevant }),
            }
        }
    }

    fn bound(&self, vars: usize, target: &dyn Shape) -> Option<f64> {
        let r = target.relevant()?.min(vars);
        let (q, t) = (self.learner.bound(r, target)?, self.oracle.bound(vars)?);
        Some((r + 1) as f64 * (t + 1.0) * q + r as f64 * ceil_log(vars))
    }

    fn is_bound_guaranteed(&self) -> bool {
        self.learner.is_bound_guaranteed()
    }
}

/// A teacher on the known relevant variables, which answers only if the others make no difference.
struct Checked<'a, O> {
    teacher: &'a mut dyn Teacher,
    oracle: &'a mut O,
    relevant: Vec<Var>,
    /// A further relevant variable, which ends the present simulation.
    discovered: Option<Var>,
}

impl<O: InstanceOracle> Teacher for Checked<'_, O> {
    fn vars(&self) -> usize {
        self.relevant.len()
    }

    fn ask(&mut self, query: Query) -> Result<Answer, Stop> {
        let Query::Membership(a) = query else { return Err(Stop::Unsupported(query.kind())) };
        let lits = self.relevant.iter().enumerate().map(|(i, &var)| Lit::new(var, a.get(i)));
        let cube = Term::new(lits).expect("each variable is discovered once");
        let mut x = Assignment::constant(self.teacher.vars(), false);
        x.impose(&cube);
        let value = self.teacher.membership(&x)?;
        let Some(other) = self.oracle.refute(self.teacher, &cube, value)? else {
            return Ok(Answer::Value(value));
        };
        if other == x {
            return Err(Stop::BadAnswer(query.kind()));
        }
        let mut search = if value { Bisection::new(x, other) } else { Bisection::new(other, x) };
        self.discovered = Some(search.finish(|x| self.teacher.membership(x))?);
        Err(Stop::Interrupted)
    }

    fn cancellation(&self) -> Cancel {
        self.teacher.cancellation()
    }
}
