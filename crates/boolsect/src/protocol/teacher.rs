//! The teacher's side.

use super::{Answer, Kind, Query, Stop};
use crate::Cancel;
use crate::logic::{Assignment, Embedded, Formula, SparseAssignment};

/// Whoever knows the target. Implement [`vars`](Teacher::vars) and [`ask`](Teacher::ask).
///
/// ```
/// use boolsect::learn::ReadOnce;
/// use boolsect::protocol::{Answer, Learner, Query, Stop, Teacher};
///
/// struct Device;
///
/// impl Teacher for Device {
///     fn vars(&self) -> usize {
///         3
///     }
///
///     fn ask(&mut self, query: Query) -> Result<Answer, Stop> {
///         match query {
///             Query::Membership(x) => Ok(Answer::Value(x.get(0) && (x.get(1) || x.get(2)))),
///             other => Err(Stop::Unsupported(other.kind())),
///         }
///     }
/// }
///
/// assert_eq!(ReadOnce.learn(&mut Device)?.display(|var| ["a", "b", "c"][var]), "a & (b | c)");
/// # Ok::<(), Stop>(())
/// ```
pub trait Teacher {
    /// The number of the target's variables.
    fn vars(&self) -> usize;

    /// Answers `query`, or refuses its kind with [`Stop::Unsupported`]. A teacher that has only
    /// failed to find a counterexample may say [`Answer::Yes`] only if it is then no longer exact.
    fn ask(&mut self, query: Query) -> Result<Answer, Stop>;

    /// What stops a learner that computes for long between two queries. By default nothing does.
    fn cancellation(&self) -> Cancel {
        Cancel::new()
    }

    /// Whether each YES so far was certain.
    fn is_exact(&self) -> bool {
        true
    }

    /// The target's value on `x`.
    fn membership(&mut self, x: &Assignment) -> Result<bool, Stop> {
        match self.ask(Query::Membership(x))? {
            Answer::Value(value) => Ok(value),
            _ => Err(Stop::BadAnswer(Kind::Membership)),
        }
    }

    /// A counterexample to the claim of `query`, with the target's value on it.
    fn refute(&mut self, query: Query) -> Result<Option<(Assignment, bool)>, Stop> {
        let counterexample = match self.ask(query)? {
            Answer::Yes => return Ok(None),
            Answer::Counterexample(x) if x.len() == self.vars() => {
                query.claim(&x).map(|claimed| (x, !claimed))
            }
            _ => None,
        };
        counterexample.map(Some).ok_or(Stop::BadAnswer(query.kind()))
    }

    /// An assignment on which `hypothesis` is wrong, with the target's value on it.
    fn equivalence(
        &mut self,
        hypothesis: &dyn Formula,
    ) -> Result<Option<(Assignment, bool)>, Stop> {
        self.refute(Query::Equivalence(hypothesis))
    }
}

impl<T: Teacher + ?Sized> Teacher for &mut T {
    fn vars(&self) -> usize {
        T::vars(self)
    }

    fn ask(&mut self, query: Query) -> Result<Answer, Stop> {
        T::ask(self, query)
    }

    fn cancellation(&self) -> Cancel {
        T::cancellation(self)
    }

    fn is_exact(&self) -> bool {
        T::is_exact(self)
    }
}

/// A teacher of a target on infinitely many variables: BHL's model IMBQ.
pub trait SparseTeacher {
    /// The target's value on `x`.
    fn value(&mut self, x: &SparseAssignment) -> Result<bool, Stop>;

    /// The next instance that `hypothesis` gets wrong, if there is one.
    fn mistake(
        &mut self,
        hypothesis: &Embedded<&dyn Formula>,
    ) -> Result<Option<SparseAssignment>, Stop>;

    /// As [`Teacher::cancellation`].
    fn cancellation(&self) -> Cancel {
        Cancel::new()
    }
}
