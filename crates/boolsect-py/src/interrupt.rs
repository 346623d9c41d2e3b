//! Ctrl-C while the GIL is released.

use std::cell::Cell;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use boolsect::Cancel;
use pyo3::prelude::*;

/// How often signals are looked for. Taking the GIL from a busy thread takes 5 ms.
const PERIOD: Duration = Duration::from_millis(100);

thread_local! {
    /// When this thread is next to look for signals. Threads that Python did not call never do.
    static DUE: Cell<Option<Instant>> = const { Cell::new(None) };
}

/// Turns an exception, from a signal handler or from a callback, into a cancelled token.
#[derive(Clone)]
pub struct Interrupt {
    pub cancel: Cancel,
    raised: Arc<Mutex<Option<PyErr>>>,
}

impl Interrupt {
    pub fn new() -> Interrupt {
        Interrupt::or_when(|_| Ok(false))
    }

    /// Its token is also cancelled once `unwanted` says so, which is asked with the GIL.
    pub fn or_when(
        unwanted: impl Fn(Python) -> PyResult<bool> + Send + Sync + 'static,
    ) -> Interrupt {
        let raised = Arc::new(Mutex::new(None));
        let kept = raised.clone();
        let cancel = Cancel::when(move || {
            if DUE.get().is_none_or(|due| Instant::now() < due) {
                return false;
            }
            let asked = Python::attach(|py| py.check_signals().and_then(|()| unwanted(py)));
            DUE.set(Some(Instant::now() + PERIOD));
            asked.map_err(|exception| keep(&kept, exception)).unwrap_or(true)
        });
        Interrupt { cancel, raised }
    }

    /// Does `work` on this thread, where looking at the token runs Python's signal handlers. If an
    /// exception cancelled it, that is raised.
    pub fn during<T>(&self, work: impl FnOnce() -> T) -> PyResult<T> {
        let outer = DUE.replace(Some(Instant::now() + PERIOD));
        let result = work();
        DUE.set(outer);
        let raised = self.raised.lock().unwrap_or_else(PoisonError::into_inner).take();
        raised.map_or(Ok(result), Err)
    }

    /// Calls into Python. An exception cancels the token, and then nothing more is called.
    pub fn call<T>(&self, call: impl FnOnce(Python) -> PyResult<T>) -> Option<T> {
        self.cancel.check().ok()?;
        let result = Python::attach(call).inspect_err(|_| self.cancel.cancel());
        result.map_err(|exception| keep(&self.raised, exception)).ok()
    }
}

fn keep(raised: &Mutex<Option<PyErr>>, exception: PyErr) {
    *raised.lock().unwrap_or_else(PoisonError::into_inner) = Some(exception);
}
