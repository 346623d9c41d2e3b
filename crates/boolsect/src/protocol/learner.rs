//! The learner's side, and the parameters in which its bound is stated.

use super::{Stop, Teacher};
use crate::logic::Formula;

/// An algorithm that identifies a target by queries. Implement [`learn`](Learner::learn).
///
/// Its class is a promise by the caller. On a target outside it, a learner that ends on a confirmed
/// equivalence is still right or stops with an error, but any other may return a wrong formula.
///
/// ```
/// use boolsect::logic::{Dnf, Expr};
/// use boolsect::protocol::{FormulaTeacher, Learner, Stop, Teacher};
/// use boolsect::reduce::Focused;
///
/// /// Remembers each positive counterexample, so needs up to 2^n of them.
/// struct Rote;
///
/// impl Learner for Rote {
///     type Output = Dnf;
///
///     fn learn(&mut self, teacher: &mut dyn Teacher) -> Result<Dnf, Stop> {
///         let mut seen = Dnf::default();
///         while let Some((x, _)) = teacher.equivalence(&seen)? {
///             seen.terms.push(x.minterm());
///         }
///         Ok(seen)
///     }
/// }
///
/// let target = Expr::parse("7 ^ 5000", |name| name.parse().ok()).unwrap();
/// let learned = Focused(Rote).learn(&mut FormulaTeacher::new(10_000, target))?;
/// assert_eq!(learned.vars.iter().sum::<usize>(), 5007);
/// # Ok::<(), Stop>(())
/// ```
pub trait Learner {
    /// The representation of the result.
    type Output: Formula;

    /// Learns the teacher's target from the start. Transformations call this many times, and with
    /// any number of variables from 0. An error from the teacher must be passed on.
    fn learn(&mut self, teacher: &mut dyn Teacher) -> Result<Self::Output, Stop>;

    /// The most queries on a target in its class with this shape and `vars` variables, the last
    /// YES included. It must not fall as an argument grows. `None` if none is known.
    fn bound(&self, _vars: usize, _target: &dyn Shape) -> Option<f64> {
        None
    }

    /// Whether the bound is proved for the way in which the last target was learned.
    fn is_bound_guaranteed(&self) -> bool {
        true
    }
}

impl<L: Learner + ?Sized> Learner for Box<L> {
    type Output = L::Output;

    fn learn(&mut self, teacher: &mut dyn Teacher) -> Result<L::Output, Stop> {
        L::learn(self, teacher)
    }

    fn bound(&self, vars: usize, target: &dyn Shape) -> Option<f64> {
        L::bound(self, vars, target)
    }

    fn is_bound_guaranteed(&self) -> bool {
        L::is_bound_guaranteed(self)
    }
}

/// The sizes of a target, or upper bounds on them; `None` where unknown. They are methods because
/// some are costly to find, and few bounds need them all.
pub trait Shape {
    /// The number of relevant variables: BHL's r.
    fn relevant(&self) -> Option<usize>;

    /// The number of terms in a DNF.
    fn terms(&self) -> Option<usize>;

    /// The number of clauses in a CNF; of Horn clauses, if the target is Horn.
    fn clauses(&self) -> Option<usize>;
}
