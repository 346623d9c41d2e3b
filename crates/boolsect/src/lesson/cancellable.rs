//! Makes any teacher stop when a token is cancelled.

use crate::Cancel;
use crate::protocol::{Answer, Query, Stop, Teacher};

/// A teacher that answers no query once `cancel` is cancelled.
pub(super) struct Cancellable<T> {
    pub teacher: T,
    pub cancel: Cancel,
}

impl<T: Teacher> Teacher for Cancellable<T> {
    fn vars(&self) -> usize {
        self.teacher.vars()
    }

    fn ask(&mut self, query: Query) -> Result<Answer, Stop> {
        self.cancel.check()?;
        self.teacher.ask(query)
    }

    fn cancellation(&self) -> Cancel {
        self.cancel.clone()
    }

    fn is_exact(&self) -> bool {
        self.teacher.is_exact()
    }
}
