//! The search for the formula of a failure.

mod search;
mod setup;
mod workers;

use boolsect::explain::Outcome;
use boolsect_exec::Error;
use pyo3::exceptions::{PyOSError, PyTypeError};
use pyo3::prelude::*;

pub use search::Search;
pub use setup::{Command, Effort, Setup};
pub use workers::{Job, Reply};

/// An error of a search. An exception from Python comes back as itself, and a file that cannot be
/// read raises what `open` would.
fn raised(error: Error) -> PyErr {
    match error {
        Error::Worker(cause) => {
            cause.downcast().map_or_else(crate::convert::error, |exception| *exception)
        }
        Error::Read { file, cause } => {
            PyOSError::new_err((cause.raw_os_error(), cause.kind().to_string(), file))
        }
        error => crate::convert::error(error.with_keywords()),
    }
}

/// What a black box returned. A number is refused, as 0 may be meant for a pass or for a failure.
fn outcome(failed: &Bound<PyAny>) -> PyResult<Outcome> {
    match failed.extract() {
        Ok(Some(true)) => Ok(Outcome::Fail),
        Ok(Some(false)) => Ok(Outcome::Pass),
        Ok(None) => Ok(Outcome::CannotTell),
        Err(_) => Err(PyTypeError::new_err(format!(
            "a run ends with True (it failed), False (it passed) or None (cannot tell), not {:.80}",
            failed.repr()?.to_string()
        ))),
    }
}
