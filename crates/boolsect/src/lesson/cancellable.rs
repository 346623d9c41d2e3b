//! Makes any teacher stop when a lesson is cancelled.

use crate::Cancel;
use crate::protocol::{Answer, Query, Stop, Teacher};

/// A teacher that answers no query once `cancel` is cancelled.
pub(super) struct Cancellable<'a> {
    pub teacher: &'a mut dyn Teacher,
    pub cancel: Cancel,
}

impl Teacher for Cancellable<'_> {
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
}
