//! The dual of any learner.

use crate::Cancel;
use crate::logic::Negation;
use crate::protocol::{Answer, Learner, Query, Shape, Stop, Teacher};

/// Learns the negations of the concepts that the learner inside learns, with as many queries.
/// Subset and superset queries change places.
#[derive(Clone, Copy, Debug, Default)]
pub struct Negated<L>(pub L);

impl<L: Learner> Learner for Negated<L> {
    type Output = Negation<L::Output>;

    fn learn(&mut self, teacher: &mut dyn Teacher) -> Result<Self::Output, Stop> {
        self.0.learn(&mut Opposite(teacher)).map(Negation).map_err(|stop| match stop {
            Stop::NotInClass(class) => Stop::NotInClass(format!("the negation of {class}")),
            other => other,
        })
    }

    fn bound(&self, vars: usize, target: &dyn Shape) -> Option<f64> {
        self.0.bound(vars, &Opposite(target))
    }

    fn is_bound_guaranteed(&self) -> bool {
        self.0.is_bound_guaranteed()
    }
}

/// The teacher, or the shape, of the target's negation.
struct Opposite<T>(T);

impl<T: Teacher> Teacher for Opposite<T> {
    fn vars(&self) -> usize {
        self.0.vars()
    }

    fn ask(&mut self, query: Query) -> Result<Answer, Stop> {
        let teacher = &mut self.0;
        match query {
            Query::Membership(x) => Ok(Answer::Value(!teacher.membership(x)?)),
            Query::Equivalence(h) => teacher.ask(Query::Equivalence(&Negation(h))),
            Query::Subset(h) => teacher.ask(Query::Superset(&Negation(h))),
            Query::Superset(h) => teacher.ask(Query::Subset(&Negation(h))),
            Query::Projective(cube, h) => teacher.ask(Query::Projective(cube, &Negation(h))),
            Query::ConstrainedInstance(cube, value) => {
                teacher.ask(Query::ConstrainedInstance(cube, !value))
            }
        }
    }

    fn cancellation(&self) -> Cancel {
        self.0.cancellation()
    }
}

impl Shape for Opposite<&dyn Shape> {
    fn relevant(&self) -> Option<usize> {
        self.0.relevant()
    }

    fn terms(&self) -> Option<usize> {
        self.0.clauses()
    }

    fn clauses(&self) -> Option<usize> {
        self.0.terms()
    }
}
