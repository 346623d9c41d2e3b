//! The one way to stop long work early.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// A token with which to stop long work, from any thread. Its clones are the same token, and once
/// cancelled it stays so.
///
/// ```
/// use std::time::Duration;
///
/// use boolsect::Cancel;
///
/// let whole = Cancel::new();
/// let part = whole.or(&Cancel::after(Duration::from_secs(3600)));
/// assert!(!part.is_cancelled());
/// whole.cancel();
/// assert!(part.is_cancelled());
/// ```
#[derive(Clone, Default)]
pub struct Cancel(Arc<State>);

#[derive(Default)]
struct State {
    cancelled: AtomicBool,
    condition: Option<Box<dyn Fn() -> bool + Send + Sync>>,
}

/// The work was stopped by a [`Cancel`] before it had an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("stopped on request")]
pub struct Cancelled;

impl Cancel {
    /// A token that only [`Cancel::cancel`] cancels.
    pub fn new() -> Cancel {
        Cancel::default()
    }

    /// A token that is also cancelled once `condition` is seen to hold. Whichever thread does the
    /// work calls it, up to millions of times a second, so it must be quick.
    pub fn when(condition: impl Fn() -> bool + Send + Sync + 'static) -> Cancel {
        Cancel(Arc::new(State { cancelled: false.into(), condition: Some(Box::new(condition)) }))
    }

    /// A token that is also cancelled when `time` has passed from now.
    pub fn after(time: Duration) -> Cancel {
        let began = Instant::now();
        Cancel::when(move || began.elapsed() >= time)
    }

    /// A new token that is cancelled with this one or with `other`. To cancel it cancels neither.
    pub fn or(&self, other: &Cancel) -> Cancel {
        let (one, other) = (self.clone(), other.clone());
        Cancel::when(move || one.is_cancelled() || other.is_cancelled())
    }

    /// Asks the work to stop.
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    /// Whether the work should stop.
    pub fn is_cancelled(&self) -> bool {
        let State { cancelled, condition } = &*self.0;
        if !cancelled.load(Relaxed) && condition.as_ref().is_some_and(|holds| holds()) {
            self.cancel();
        }
        cancelled.load(Relaxed)
    }

    /// [`Cancel::is_cancelled`] as an error, for `?`.
    pub fn check(&self) -> Result<(), Cancelled> {
        if self.is_cancelled() { Err(Cancelled) } else { Ok(()) }
    }
}

impl fmt::Debug for Cancel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Cancel").field("cancelled", &self.0.cancelled).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_is_cancelled_without_the_whole() {
        let whole = Cancel::new();
        let (part, late) = (whole.or(&Cancel::new()), whole.or(&Cancel::after(Duration::ZERO)));
        part.clone().cancel();
        assert!(part.is_cancelled() && late.is_cancelled() && !whole.is_cancelled());
    }

    #[test]
    fn a_condition_need_hold_only_once() {
        let first = AtomicBool::new(true);
        let cancel = Cancel::when(move || first.swap(false, Relaxed));
        assert_eq!([cancel.check(), cancel.check()], [Err(Cancelled); 2]);
    }
}
