//! Runs that Python makes: by calling a function, or on an executor.

use std::sync::{Mutex, PoisonError};

use boolsect::Cancel;
use boolsect::logic::Assignment;
use boolsect_exec::{Error, Workers};
use pyo3::prelude::*;
use pyo3::types::PyType;

use super::{Settings, raised, said};
use crate::convert::error;
use crate::interrupt::Interrupt;

/// One of the classes in `_workers.py`.
pub struct PythonWorkers {
    pub workers: Py<PyAny>,
    /// Whether a function may return a number.
    pub measures: bool,
}

impl Workers for PythonWorkers {
    fn size(&mut self) -> Result<usize, Error> {
        Python::attach(|py| self.workers.bind(py).call_method0("size")?.extract()).map_err(wrapped)
    }

    fn start(
        &mut self,
        x: &Assignment,
        job: Option<boolsect_exec::Job>,
        mut reply: boolsect_exec::Reply,
    ) -> Result<(), Error> {
        let args = (
            Settings::new(x, reply.names.take()),
            job.map(Job::from),
            Reply(Mutex::new(Some(reply)), self.measures),
        );
        Python::attach(|py| self.workers.call_method1(py, "start", args).map(drop)).map_err(wrapped)
    }

    fn expect(&mut self, runs: usize) -> Result<(), Error> {
        Python::attach(|py| self.workers.call_method1(py, "expect", (runs,)).map(drop))
            .map_err(wrapped)
    }

    fn stop(&mut self) {
        Python::attach(|py| {
            if let Err(exception) = self.workers.call_method0(py, "stop") {
                exception.write_unraisable(py, None);
            }
        });
    }
}

fn wrapped(exception: PyErr) -> Error {
    Error::Worker(Box::new(exception))
}

/// The way back for one run. Only its first use counts. It knows whether a number will do.
#[pyclass(frozen, module = "boolsect._native")]
pub struct Reply(Mutex<Option<boolsect_exec::Reply>>, bool);

#[pymethods]
impl Reply {
    /// Takes what a function returned.
    fn say(&self, failed: &Bound<PyAny>) -> PyResult<()> {
        let said = said(failed, self.1)?;
        self.once(failed.py(), |reply| reply.say(said));
        Ok(())
    }

    /// Takes what [`Job::__call__`] returned.
    fn finish(&self, py: Python, finished: Option<(String, Vec<u8>)>) -> PyResult<()> {
        let read = |(observation, output): (String, _)| {
            let observation = serde_json::from_str(&observation).map_err(error)?;
            PyResult::Ok(boolsect_exec::Finished { observation, output })
        };
        let finished = finished.map(read).transpose()?;
        self.once(py, |reply| reply.send(Ok(finished)));
        Ok(())
    }

    /// Stops the search, which then raises `exception`.
    fn abort(&self, exception: Bound<PyAny>) {
        let (py, exception) = (exception.py(), wrapped(PyErr::from_value(exception)));
        self.once(py, |reply| reply.send(Err(exception)));
    }
}

impl Reply {
    fn once(&self, py: Python, send: impl FnOnce(boolsect_exec::Reply) + Send) {
        let reply = self.0.lock().unwrap_or_else(PoisonError::into_inner).take();
        py.detach(|| reply.map(send));
    }
}

/// One run of a command, which can be pickled and called in another process.
#[pyclass(frozen, module = "boolsect._native")]
pub struct Job {
    job: boolsect_exec::Job,
    stop: Cancel,
}

impl From<boolsect_exec::Job> for Job {
    fn from(job: boolsect_exec::Job) -> Job {
        Job { job, stop: Cancel::new() }
    }
}

#[pymethods]
impl Job {
    #[new]
    fn new(json: &str) -> PyResult<Job> {
        serde_json::from_str::<boolsect_exec::Job>(json).map(Job::from).map_err(error)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyType>, (String,))> {
        Ok((py.get_type::<Job>(), (serde_json::to_string(&self.job).map_err(error)?,)))
    }

    /// How the run ended, as JSON, and its output; `None` if it was stopped. It is also stopped once
    /// `unwanted` returns true, which is asked ten times a second.
    #[pyo3(signature = (unwanted = None))]
    fn __call__(
        &self,
        py: Python,
        unwanted: Option<Py<PyAny>>,
    ) -> PyResult<Option<(String, Vec<u8>)>> {
        let interrupt = Interrupt::or_when(move |py| {
            unwanted.as_ref().map_or(Ok(false), |unwanted| unwanted.call0(py)?.is_truthy(py))
        });
        let run = || self.job.run(&self.stop.or(&interrupt.cancel));
        let finished = py.detach(|| interrupt.during(run))?.map_err(raised)?;
        let write = |boolsect_exec::Finished { observation, output }| {
            Ok((serde_json::to_string(&observation).map_err(error)?, output))
        };
        finished.map(write).transpose()
    }

    /// Ends the run, if it is going in this process.
    fn stop(&self) {
        self.stop.cancel();
    }
}
