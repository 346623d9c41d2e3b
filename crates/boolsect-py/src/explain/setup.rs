//! Keyword arguments as the description of a search.

use std::ffi::CString;
use std::path::PathBuf;

use boolsect_exec::{BlackBox, Spec};
use pyo3::exceptions::PyUserWarning;
use pyo3::prelude::*;

use super::raised;
use crate::convert::{Printed, error, keywords, printed};

#[pyclass(frozen, module = "boolsect._native")]
pub struct Command(pub Option<BlackBox>);

#[pymethods]
impl Command {
    /// The command of a [`Spec`].
    #[new]
    fn new(spec: &Bound<PyAny>) -> PyResult<Command> {
        let Spec { command, manner, .. } = keywords(spec)?;
        command.black_box(manner.effort.timeout).map(Command).map_err(raised)
    }
}

#[pyclass(frozen, module = "boolsect._native")]
pub struct Effort(pub boolsect_exec::Effort);

#[pymethods]
impl Effort {
    #[new]
    fn new(effort: &Bound<PyAny>) -> PyResult<Effort> {
        keywords(effort).map(Effort)
    }
}

/// A search that has not started, and the folder for its journal. It can be used once.
#[pyclass(module = "boolsect._native")]
pub struct Setup(Option<(boolsect_exec::Setup, Option<PathBuf>)>);

#[pymethods]
impl Setup {
    #[new]
    fn new(py: Python, spec: &Bound<PyAny>) -> PyResult<Setup> {
        let spec: Spec = keywords(spec)?;
        let (journal, mut notes) = (spec.manner.journal.clone(), Vec::new());
        let setup = py.detach(|| spec.setup(|note| notes.push(note))).map_err(raised)?;
        for note in notes {
            PyErr::warn(py, &py.get_type::<PyUserWarning>(), &CString::new(note)?, 1)?;
        }
        Ok(Setup(Some((setup, journal))))
    }

    fn dry_run(&mut self, py: Python) -> PyResult<Printed> {
        let (setup, _) = self.take()?;
        printed(py, &py.detach(|| setup.dry_run()).map_err(raised)?)
    }
}

impl Setup {
    pub fn take(&mut self) -> PyResult<(boolsect_exec::Setup, Option<PathBuf>)> {
        self.0.take().ok_or_else(|| error("this setup has been used"))
    }
}
