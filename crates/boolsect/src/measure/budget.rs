//! Limits on time and memory, and reports of progress, for searches that may never end.

use std::time::Duration;

use serde::Serialize;

use super::Value;
use crate::Cancel;

/// Work between two looks at the clock. A unit of work is very roughly a nanosecond.
const WORK_BETWEEN_CHECKS: u64 = 1 << 20;

/// Why a search ended before its answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[serde(rename_all = "kebab-case")]
pub enum Stopped {
    /// The time ran out.
    #[error("the time limit was reached")]
    Time,
    /// The search needs more memory than it may have.
    #[error("the memory limit was reached")]
    Memory,
    /// It was cancelled.
    #[error("the search was interrupted")]
    Interrupted,
    /// One search makes way for another. Callers of the library never see this.
    #[doc(hidden)]
    #[error("the turn is over")]
    Turn,
}

/// What a search is working on.
#[derive(Clone, Debug)]
pub struct Progress {
    /// The quantity sought.
    pub task: String,
    /// It is proved to be at least this.
    pub lower: Value,
    /// It is proved to be at most this.
    pub upper: Value,
}

type Watcher<'a> = Box<dyn FnMut(&Progress) + 'a>;

/// What a search may use. By default it has all the time that it needs, and 1 GiB.
pub struct Budget<'a> {
    deadline: Cancel,
    cancel: Cancel,
    pub(super) memory: usize,
    watcher: Watcher<'a>,
    pub(super) progress: Progress,
    pub(super) work: u64,
    next_check: u64,
    turn_end: u64,
}

impl Default for Budget<'_> {
    fn default() -> Self {
        Budget {
            deadline: Cancel::new(),
            cancel: Cancel::new(),
            memory: 1 << 30,
            watcher: Box::new(|_| {}),
            progress: Progress { task: String::new(), lower: 0.into(), upper: Value::Infinite },
            work: 0,
            next_check: WORK_BETWEEN_CHECKS,
            turn_end: u64::MAX,
        }
    }
}

impl<'a> Budget<'a> {
    /// Ends the search when `time` has passed from now.
    pub fn time(self, time: Duration) -> Self {
        Budget { deadline: Cancel::after(time), ..self }
    }

    /// Ends the search when `cancel` is cancelled.
    pub fn cancelled_by(self, cancel: &Cancel) -> Self {
        Budget { cancel: cancel.clone(), ..self }
    }

    /// Keeps the search's tables within about `bytes`.
    pub fn memory(self, bytes: usize) -> Self {
        Budget { memory: bytes, ..self }
    }

    /// Calls `watcher` every few milliseconds.
    pub fn watch(self, watcher: impl FnMut(&Progress) + 'a) -> Self {
        Budget { watcher: Box::new(watcher), ..self }
    }

    /// The caller's token, for work that counts itself only now and then.
    pub(super) fn token(&self) -> &Cancel {
        &self.cancel
    }

    /// Counts `work`, and says whether the search must end.
    #[inline]
    pub(super) fn spend(&mut self, work: usize) -> Result<(), Stopped> {
        self.work += work as u64;
        if self.work >= self.next_check {
            self.check()?;
        }
        if self.work > self.turn_end { Err(Stopped::Turn) } else { Ok(()) }
    }

    /// Says whether the search must end, after work that was not counted.
    #[cold]
    pub(super) fn check(&mut self) -> Result<(), Stopped> {
        (self.watcher)(&self.progress);
        if self.cancel.is_cancelled() {
            return Err(Stopped::Interrupted);
        }
        if self.deadline.is_cancelled() {
            return Err(Stopped::Time);
        }
        self.next_check = self.work + WORK_BETWEEN_CHECKS;
        Ok(())
    }

    /// Lets `search` do `work` at most; `None` if that was too little. Turns are measured in work
    /// rather than time so that a search that finishes always finds the same witness.
    pub(super) fn turn<T>(
        &mut self,
        work: u64,
        search: impl FnOnce(&mut Self) -> Result<T, Stopped>,
    ) -> Result<Option<T>, Stopped> {
        let outer_end = self.turn_end;
        self.turn_end = outer_end.min(self.work.saturating_add(work));
        let result = search(self);
        self.turn_end = outer_end;
        match result {
            Err(Stopped::Turn) if self.work <= outer_end => Ok(None),
            result => result.map(Some),
        }
    }

    pub(super) fn show(&mut self, lower: impl Into<Value>, upper: impl Into<Value>) {
        (self.progress.lower, self.progress.upper) = (lower.into(), upper.into());
    }
}

/// Runs one level of a recursion that may go as deep as there are concepts.
#[inline]
pub(crate) fn deeper<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 4 << 20, level)
}
