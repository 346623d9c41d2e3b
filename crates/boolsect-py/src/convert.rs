//! Errors, files, times and results on their way between the two languages.

use std::fmt::Display;
use std::time::Duration;

use boolsect::format::{self, FormatError};
use boolsect::logic::Assignment;
use boolsect_exec::Time;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pythonize::Depythonizer;
use serde::Serialize;
use serde::de::DeserializeOwned;

pyo3::create_exception!(
    boolsect,
    Error,
    PyValueError,
    "Bad input, a command that cannot run, or a journal that cannot be kept."
);

/// For `map_err`: any of the library's errors as a `boolsect.Error`.
pub fn error(cause: impl Display) -> PyErr {
    Error::new_err(cause.to_string())
}

/// A file's name and contents. Python opens files, so that it raises the usual `OSError`s.
#[derive(FromPyObject)]
pub struct File(pub String, pub PyBackedBytes);

impl File {
    /// Decodes and parses the file. Any error names it.
    pub fn read<T>(&self, parse: impl FnOnce(&str) -> Result<T, FormatError>) -> PyResult<T> {
        format::decode(&self.1).and_then(|text| parse(&text)).map_err(|cause| self.error(cause))
    }

    pub fn error(&self, cause: impl Display) -> PyErr {
        error(format_args!("{}: {cause}", self.0))
    }
}

/// Reads a `dict` of keyword arguments. Any error names the keyword.
pub fn keywords<T: DeserializeOwned>(given: &Bound<PyAny>) -> PyResult<T> {
    serde_path_to_error::deserialize(&mut Depythonizer::from_object(given)).map_err(|fault| {
        // The user's keywords are flat, but they are grouped here.
        let path = fault.path().to_string();
        let groups = ["command.", "sought.", "manner.", "effort."];
        let keyword =
            groups.iter().fold(path.as_str(), |path, group| path.trim_start_matches(group));
        let cause = PyErr::from(fault.into_inner());
        let message = format!("{keyword}: {}", cause.value(given.py()));
        match cause.is_instance_of::<PyTypeError>(given.py()) {
            true => PyTypeError::new_err(message),
            false => error(message),
        }
    })
}

/// A time in seconds. Infinity is as good as no limit.
pub fn duration(name: &str, seconds: f64) -> PyResult<Duration> {
    let time = Time::try_from(seconds).map_err(|cause| error(format_args!("{name}: {cause}")))?;
    Ok(time.0)
}

/// What the command would print with `--json`, as Python's values, and what it would print without.
pub type Printed = (Py<PyAny>, String);

pub fn printed(py: Python, result: &(impl Serialize + Display)) -> PyResult<Printed> {
    Ok((pythonize::pythonize(py, result)?.unbind(), result.to_string().trim_end().to_owned()))
}

/// An assignment as `bytes`, with a 0 or a 1 for each variable.
pub fn flags(x: &Assignment) -> Vec<u8> {
    let spread = |byte: u8| std::array::from_fn::<u8, 8, _>(|bit| byte >> bit & 1);
    let bytes = x.words().iter().flat_map(|word| word.to_le_bytes());
    let mut flags = bytes.map(spread).collect::<Vec<_>>().into_flattened();
    flags.truncate(x.len());
    flags
}
