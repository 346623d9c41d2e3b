//! Constrained instance queries, and BHL's three ways to answer them by membership queries.

use rand::SeedableRng;

use crate::Cancel;
use crate::Random;
use crate::logic::{Assignment, Term};
use crate::protocol::{Answer, Learner, Query, Shape, Stop, Teacher};

/// A way to answer constrained instance queries about a teacher's target.
pub trait InstanceOracle {
    /// An assignment in `cube` on which the target does not have `value`, if there is one.
    fn refute(
        &mut self,
        teacher: &mut dyn Teacher,
        cube: &Term,
        value: bool,
    ) -> Result<Option<Assignment>, Stop>;

    /// The most queries that one answer takes on `vars` variables: BHL's T.
    fn bound(&self, vars: usize) -> Option<f64>;
}

/// Asks the teacher, who answers constrained instance queries.
#[derive(Clone, Copy, Debug, Default)]
pub struct ByTeacher;

impl InstanceOracle for ByTeacher {
    fn refute(
        &mut self,
        teacher: &mut dyn Teacher,
        cube: &Term,
        value: bool,
    ) -> Result<Option<Assignment>, Stop> {
        Ok(teacher.refute(Query::ConstrainedInstance(cube, value))?.map(|(x, _)| x))
    }

    fn bound(&self, _vars: usize) -> Option<f64> {
        Some(1.0)
    }
}

/// BHL Corollary 8: a monotone target is constant on a cube if it has the value at the far corner.
#[derive(Clone, Copy, Debug, Default)]
pub struct ByMonotonicity;

impl InstanceOracle for ByMonotonicity {
    fn refute(
        &mut self,
        teacher: &mut dyn Teacher,
        cube: &Term,
        value: bool,
    ) -> Result<Option<Assignment>, Stop> {
        let mut corner = Assignment::constant(teacher.vars(), !value);
        corner.impose(cube);
        Ok((teacher.membership(&corner)? != value).then_some(corner))
    }

    fn bound(&self, _vars: usize) -> Option<f64> {
        Some(1.0)
    }
}

/// For parities: one that is not constant on a cube has each value on half of it, so
/// t = max(1, ⌈2 log n⌉) random assignments miss that with probability 2^-t. A whole run of
/// [`FocusedMembership`](super::FocusedMembership) is wrong with probability at most 1/(2^t − 1).
#[derive(Clone, Debug)]
pub struct BySampling(Random);

impl BySampling {
    /// Draws its assignments with this seed.
    pub fn new(seed: u64) -> Self {
        BySampling(Random::seed_from_u64(seed))
    }

    fn tries(vars: usize) -> f64 {
        (2.0 * (vars as f64).log2()).ceil().max(1.0)
    }
}

impl InstanceOracle for BySampling {
    fn refute(
        &mut self,
        teacher: &mut dyn Teacher,
        cube: &Term,
        value: bool,
    ) -> Result<Option<Assignment>, Stop> {
        for _ in 0..Self::tries(teacher.vars()) as usize {
            let mut x = Assignment::random(teacher.vars(), 0.5, &mut self.0);
            x.impose(cube);
            if teacher.membership(&x)? != value {
                return Ok(Some(x));
            }
        }
        Ok(None)
    }

    fn bound(&self, vars: usize) -> Option<f64> {
        Some(Self::tries(vars))
    }
}

/// BHL Corollary 9: runs a membership learner of the class on the cube. If it ends having seen one
/// value only, it has learned that constant. So T is what that learner spends on a constant.
#[derive(Clone, Copy, Debug, Default)]
pub struct ByLearner<L>(pub L);

impl<L: Learner> InstanceOracle for ByLearner<L> {
    fn refute(
        &mut self,
        teacher: &mut dyn Teacher,
        cube: &Term,
        value: bool,
    ) -> Result<Option<Assignment>, Stop> {
        let mut constant = UntilOther { teacher, cube, value, other: None };
        let result = self.0.learn(&mut constant);
        if constant.other.is_none() {
            result?;
        }
        Ok(constant.other)
    }

    fn bound(&self, vars: usize) -> Option<f64> {
        self.0.bound(vars, &Constant)
    }
}

struct Constant;

impl Shape for Constant {
    fn relevant(&self) -> Option<usize> {
        Some(0)
    }

    fn terms(&self) -> Option<usize> {
        Some(1)
    }

    fn clauses(&self) -> Option<usize> {
        Some(1)
    }
}

/// The teacher of f_P over all the variables, which stops at the first answer that is not `value`.
struct UntilOther<'a> {
    teacher: &'a mut dyn Teacher,
    cube: &'a Term,
    value: bool,
    other: Option<Assignment>,
}

impl Teacher for UntilOther<'_> {
    fn vars(&self) -> usize {
        self.teacher.vars()
    }

    fn ask(&mut self, query: Query) -> Result<Answer, Stop> {
        let Query::Membership(x) = query else { return Err(Stop::Unsupported(query.kind())) };
        let mut x = x.clone();
        x.impose(self.cube);
        if self.teacher.membership(&x)? == self.value {
            return Ok(Answer::Value(self.value));
        }
        self.other = Some(x);
        Err(Stop::Interrupted)
    }

    fn cancellation(&self) -> Cancel {
        self.teacher.cancellation()
    }
}
