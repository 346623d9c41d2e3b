//! Queries, answers, and the reasons for getting none.

use std::fmt;

use serde::Serialize;

use crate::Cancelled;
use crate::logic::{Assignment, Formula, Term};

/// A question about the target f. All but the first make a claim, which the teacher confirms or
/// refutes with a counterexample.
#[derive(Clone, Copy)]
pub enum Query<'a> {
    /// What is f on this assignment?
    Membership(&'a Assignment),
    /// Is f equal to this hypothesis?
    Equivalence(&'a dyn Formula),
    /// Is f true wherever this hypothesis is?
    Subset(&'a dyn Formula),
    /// Is this hypothesis true wherever f is?
    Superset(&'a dyn Formula),
    /// Is f equal to this hypothesis on this cube?
    Projective(&'a Term, &'a dyn Formula),
    /// Does f have this value on all of this cube?
    ConstrainedInstance(&'a Term, bool),
}

/// The kind of a [`Query`], without its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs)]
pub enum Kind {
    Membership,
    Equivalence,
    Subset,
    Superset,
    Projective,
    ConstrainedInstance,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

impl<'a> Query<'a> {
    /// Its kind.
    pub fn kind(self) -> Kind {
        match self {
            Query::Membership(_) => Kind::Membership,
            Query::Equivalence(_) => Kind::Equivalence,
            Query::Subset(_) => Kind::Subset,
            Query::Superset(_) => Kind::Superset,
            Query::Projective(..) => Kind::Projective,
            Query::ConstrainedInstance(..) => Kind::ConstrainedInstance,
        }
    }

    /// The formula that it carries, if any.
    pub fn hypothesis(self) -> Option<&'a dyn Formula> {
        match self {
            Query::Equivalence(h) | Query::Subset(h) | Query::Superset(h) => Some(h),
            Query::Projective(_, h) => Some(h),
            Query::Membership(_) | Query::ConstrainedInstance(..) => None,
        }
    }

    /// The cube to which it is confined, if any.
    pub fn cube(self) -> Option<&'a Term> {
        match self {
            Query::Projective(cube, _) | Query::ConstrainedInstance(cube, _) => Some(cube),
            _ => None,
        }
    }

    /// The value that it claims f to have on `x`, if it makes a claim there. A counterexample is an
    /// assignment on which f has the other value.
    pub fn claim(self, x: &Assignment) -> Option<bool> {
        match self {
            Query::Membership(_) => None,
            Query::Equivalence(h) => Some(h.eval(x)),
            Query::Subset(h) => h.eval(x).then_some(true),
            Query::Superset(h) => (!h.eval(x)).then_some(false),
            Query::Projective(cube, h) => cube.eval(x).then(|| h.eval(x)),
            Query::ConstrainedInstance(cube, value) => cube.eval(x).then_some(value),
        }
    }
}

/// A teacher's reply.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// To a membership query: the target's value.
    Value(bool),
    /// The claim holds.
    Yes,
    /// The claim is false on this assignment.
    Counterexample(Assignment),
}

/// Why learning ended without a result.
#[derive(Debug, thiserror::Error)]
pub enum Stop {
    /// A [`Cancel`](crate::Cancel) stopped it.
    #[error("stopped on request")]
    Interrupted,
    /// [`Counting`](super::Counting) allows no more queries.
    #[error("the limit of {0} queries is reached")]
    QueryLimit(u64),
    /// The learner does not fit the teacher.
    #[error("the teacher does not answer {0} queries")]
    Unsupported(Kind),
    /// The answers fit no member of the learner's class, which this describes.
    #[error("the target is not {0}")]
    NotInClass(String),
    /// The learner would need more memory than it allows itself, for the reason given.
    #[error("{0}")]
    TooLarge(String),
    /// The teacher found no counterexample, but cannot tell that there is none.
    #[error("a claim about a function cannot be tried on all assignments to {0} variables")]
    Undecided(usize),
    /// The teacher's reply is of the wrong form, or is no counterexample.
    #[error("the teacher's reply does not answer the {0} query")]
    BadAnswer(Kind),
    /// An error of a teacher's own.
    #[error(transparent)]
    Teacher(Box<dyn std::error::Error + Send + Sync>),
}

impl From<Cancelled> for Stop {
    fn from(_: Cancelled) -> Stop {
        Stop::Interrupted
    }
}
