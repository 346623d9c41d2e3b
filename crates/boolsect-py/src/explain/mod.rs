//! The search for the formula of a failure.

mod search;
mod setup;
mod workers;

use boolsect::explain::Outcome;
use boolsect::logic::Assignment;
use boolsect_exec::{Error, Said};
use pyo3::exceptions::{PyOSError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::PyBool;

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

/// A configuration for Python: a byte for each variable or, where the knobs change, names in order.
#[derive(IntoPyObject)]
enum Settings {
    Flags(Vec<u8>),
    Names(Vec<String>),
}

impl Settings {
    fn new(x: &Assignment, names: Option<Vec<String>>) -> Settings {
        names.map_or_else(|| Settings::Flags(crate::convert::flags(x)), Settings::Names)
    }
}

/// What a black box returned: an outcome, the symptom of a failure or, if it `measures`, a number.
fn said(failed: &Bound<PyAny>, measures: bool) -> PyResult<Said> {
    if measures
        && !failed.is_instance_of::<PyBool>()
        && let Ok(value) = failed.extract::<f64>()
    {
        return Ok(value.into());
    }
    match failed.extract::<String>() {
        Ok(symptom) if symptom.is_empty() => Err(PyTypeError::new_err(
            "a symptom cannot be empty; return False for a pass, or True for a failure",
        )),
        Ok(symptom) => Ok(symptom.into()),
        Err(_) => outcome(failed).map(Said::from),
    }
}

/// The same without the symptom. A number is refused, as 0 may be meant for a pass or for a failure.
fn outcome(failed: &Bound<PyAny>) -> PyResult<Outcome> {
    match failed.extract() {
        Ok(Some(true)) => Ok(Outcome::Fail),
        Ok(Some(false)) => Ok(Outcome::Pass),
        Ok(None) => Ok(Outcome::CannotTell),
        Err(_) if failed.extract::<String>().is_ok_and(|symptom| !symptom.is_empty()) => {
            Ok(Outcome::Fail)
        }
        Err(_) => Err(PyTypeError::new_err(format!(
            "a run ends with True or a symptom's text (it failed), False (it passed) or None (cannot tell), not {:.80}",
            failed.repr()?.to_string()
        ))),
    }
}
