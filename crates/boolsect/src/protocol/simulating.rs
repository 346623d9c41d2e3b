//! Membership and equivalence queries, put in terms of the stronger kinds (BCG section 5.2).

use super::{Answer, Kind, Query, Stop, Teacher};
use crate::Cancel;
use crate::logic::{Assignment, Dnf, Term};

/// Turns membership and equivalence queries into other kinds, and passes those on as they are.
///
/// A membership query costs one query. An equivalence query costs one projective query, or a
/// subset query and, if that gives no counterexample, a superset query.
#[derive(Clone, Debug)]
pub struct Simulating<T> {
    teacher: T,
    by: By,
}

#[derive(Clone, Copy, Debug)]
enum By {
    SubsetAndSuperset,
    Subset,
    Superset,
    Projective,
    ConstrainedInstance,
}

impl<T: Teacher> Simulating<T> {
    /// Asks subset and superset queries.
    pub fn by_subset_and_superset(teacher: T) -> Self {
        Simulating { teacher, by: By::SubsetAndSuperset }
    }

    /// Asks projective equivalence queries.
    pub fn by_projective(teacher: T) -> Self {
        Simulating { teacher, by: By::Projective }
    }

    /// Asks subset queries alone. They stand for equivalence queries only if every hypothesis is
    /// true wherever the target is, as those of [`KCnf`](crate::learn::KCnf) for the negation are.
    pub fn by_subset(teacher: T) -> Self {
        Simulating { teacher, by: By::Subset }
    }

    /// Asks superset queries alone. They stand for equivalence queries only if every hypothesis
    /// implies the target, as those of [`MonotoneDnf`](crate::learn::MonotoneDnf) do.
    pub fn by_superset(teacher: T) -> Self {
        Simulating { teacher, by: By::Superset }
    }

    /// Asks constrained instance queries, which stand for membership queries only.
    pub fn by_constrained_instance(teacher: T) -> Self {
        Simulating { teacher, by: By::ConstrainedInstance }
    }

    fn value(&mut self, x: &Assignment) -> Result<bool, Stop> {
        let point = x.minterm();
        let mut holds = |query: Query| Ok(self.teacher.refute(query)?.is_none());
        match self.by {
            By::SubsetAndSuperset | By::Subset => holds(Query::Subset(&Dnf { terms: vec![point] })),
            By::Superset => {
                let elsewhere: Dnf = point.lits().iter().map(|&lit| Term::from(!lit)).collect();
                holds(Query::Superset(&elsewhere)).map(|is_false| !is_false)
            }
            By::Projective => holds(Query::Projective(&point, &Dnf::constant(true))),
            By::ConstrainedInstance => holds(Query::ConstrainedInstance(&point, true)),
        }
    }
}

impl<T: Teacher> Teacher for Simulating<T> {
    fn vars(&self) -> usize {
        self.teacher.vars()
    }

    fn ask(&mut self, query: Query) -> Result<Answer, Stop> {
        let h = match query {
            Query::Membership(x) => return self.value(x).map(Answer::Value),
            Query::Equivalence(h) => h,
            _ => return self.teacher.ask(query),
        };
        match self.by {
            By::SubsetAndSuperset => match self.teacher.ask(Query::Subset(h))? {
                Answer::Yes => self.teacher.ask(Query::Superset(h)),
                refutation => Ok(refutation),
            },
            By::Subset => self.teacher.ask(Query::Subset(h)),
            By::Superset => self.teacher.ask(Query::Superset(h)),
            By::Projective => self.teacher.ask(Query::Projective(&Term::default(), h)),
            By::ConstrainedInstance => Err(Stop::Unsupported(Kind::Equivalence)),
        }
    }

    fn cancellation(&self) -> Cancel {
        self.teacher.cancellation()
    }

    fn is_exact(&self) -> bool {
        self.teacher.is_exact()
    }
}
