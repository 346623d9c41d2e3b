//! A session that any of Python's threads may use.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use boolsect::Cancel;
use boolsect::explain::{Outcome, Step};
use boolsect::logic::Assignment;
use boolsect_exec::{Error, Folder, Session, Update};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::PyList;

use super::workers::PythonWorkers;
use super::{Command, Effort, Settings, Setup, outcome, raised, said};
use crate::convert::{Printed, error, printed};
use crate::interrupt::Interrupt;

#[pyclass(frozen, module = "boolsect._native")]
pub struct Search {
    state: Mutex<State>,
    /// Whether `state` is held while Python is called, which must then not wait for it.
    calling_back: AtomicBool,
}

struct State {
    session: Session,
    /// It holds the session's token, and is replaced once that is cancelled.
    interrupt: Interrupt,
    /// Whether the session is yet to be given the new token.
    interrupted: bool,
    /// When each outstanding trial was asked for.
    asked: HashMap<usize, Instant>,
}

/// A number and a configuration.
type Trial = (usize, Settings);

/// A finished run: its number, configuration, whether it failed, its seconds, and that in words.
type Run = (usize, Settings, Option<bool>, f32, String);

#[pymethods]
impl Search {
    #[new]
    fn new(py: Python, setup: &mut Setup) -> PyResult<Search> {
        let (setup, journal) = setup.take()?;
        Search::of(py, |cancel| match setup.settings.command.is_some() || journal.is_some() {
            true => Session::create(setup, journal.as_deref(), cancel),
            false => Session::in_memory(setup, cancel),
        })
    }

    #[staticmethod]
    fn deps(py: Python, spec: &Bound<PyAny>) -> PyResult<Search> {
        let spec: boolsect_exec::DepsSpec = crate::convert::keywords(spec)?;
        Search::of(py, |cancel| spec.start(cancel))
    }

    #[staticmethod]
    fn git(py: Python, spec: &Bound<PyAny>) -> PyResult<Search> {
        let spec: boolsect_exec::GitSpec = crate::convert::keywords(spec)?;
        Search::of(py, |cancel| spec.start(cancel))
    }

    #[staticmethod]
    fn open(py: Python, journal: Option<PathBuf>) -> PyResult<Search> {
        Search::of(py, |cancel| Session::open(Folder::find(journal.as_deref())?, cancel))
    }

    #[staticmethod]
    fn files(py: Python, spec: &Bound<PyAny>) -> PyResult<Search> {
        let spec: boolsect_exec::FilesSpec = crate::convert::keywords(spec)?;
        Search::of(py, |cancel| spec.start(cancel))
    }

    #[staticmethod]
    fn pytest(py: Python, spec: &Bound<PyAny>) -> PyResult<Search> {
        let spec: boolsect_exec::PytestSpec = crate::convert::keywords(spec)?;
        Search::of(py, |cancel| spec.start(cancel))
    }

    /// The names of the variables, and for each choice its name, first variable and values.
    #[expect(clippy::type_complexity, reason = "it is a tuple for Python to unpack")]
    fn knobs(&self, py: Python) -> PyResult<(Py<PyList>, Vec<(String, usize, Vec<String>)>)> {
        self.with(py, |State { session, .. }| {
            let space = session.space();
            let choices = space.choices().iter();
            let choices = choices.map(|(c, vars)| (c.name.clone(), vars.start, c.values.clone()));
            // Straight into Python's strings, as there may be millions.
            let names = (0..space.vars()).map(|var| space.name(var));
            let names = Python::attach(|py| PyList::new(py, names).map(Bound::unbind));
            Ok(names.map(|names| (names, choices.collect())))
        })?
    }

    /// Whether the knobs come from a source, and so change from one stage to the next.
    fn has_stages(&self, py: Python) -> PyResult<bool> {
        self.with(py, |state| Ok(state.session.stage().is_some()))
    }

    fn has_command(&self, py: Python) -> PyResult<bool> {
        self.with(py, |state| Ok(!state.session.settings().by_hand))
    }

    fn journal(&self, py: Python) -> PyResult<Option<PathBuf>> {
        self.with(py, |state| Ok(state.session.folder().ok().map(|folder| folder.path().into())))
    }

    fn amend(&self, py: Python, effort: &Effort) -> PyResult<()> {
        self.with(py, |state| state.idle()?.adjust(effort.0))
    }

    /// The next trial if there is one, and whether the search is over.
    fn ask(&self, py: Python) -> PyResult<(Option<Trial>, bool)> {
        self.with(py, |state| match state.writable()?.ask()? {
            Step::Run(trial) => {
                state.asked.insert(trial.number, Instant::now());
                state.session.progress()?;
                Ok((Some((trial.number, settings(&state.session, &trial.configuration))), false))
            }
            step => Ok((None, step == Step::Done)),
        })
    }

    fn tell(&self, number: usize, failed: &Bound<PyAny>) -> PyResult<()> {
        let measures = self.with(failed.py(), |state| Ok(state.measures()))?;
        let said = said(failed, measures)?;
        self.with(failed.py(), |State { session, asked, .. }| {
            let seconds = asked.remove(&number).map_or(0.0, |at| at.elapsed().as_secs_f32());
            session.tell(number, said, seconds)
        })
    }

    fn cancel(&self, py: Python, number: usize) -> PyResult<()> {
        self.with(py, |State { session, asked, .. }| {
            asked.remove(&number);
            session.cancel(number)
        })
    }

    fn undo(&self, py: Python) -> PyResult<bool> {
        self.with(py, |state| state.idle()?.undo())
    }

    /// Searches to the end, on `workers` or else with the command on this machine.
    fn run(
        &self,
        py: Python,
        workers: Option<Py<PyAny>>,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<()> {
        self.with_callbacks(py, |state| {
            let interrupt = state.interrupt.clone();
            let observe = |update: Update| {
                if let Some(progress) = progress.as_ref().filter(|_| !update.finished.is_empty()) {
                    let (now, causes) = (update.progress, &update.progress.causes);
                    let culprits = now
                        .culprits
                        .iter()
                        .map(|culprit| &culprit.when)
                        .filter(|_| causes.is_empty());
                    let causes: Vec<_> =
                        causes.iter().chain(culprits).map(ToString::to_string).collect();
                    let args =
                        (now.runs, now.runs_left, update.running, causes, update.to_string());
                    interrupt.call(|py| progress.call1(py, args));
                }
            };
            match workers {
                Some(workers) => {
                    let mut workers = PythonWorkers { workers, measures: state.measures() };
                    state.idle()?.drive_on(&mut workers, observe)
                }
                None => state.idle()?.drive(observe),
            }
        })
    }

    /// Runs each cause again by `judge`, by `command`, or else by the search's own command.
    fn recheck(
        &self,
        py: Python,
        judge: Option<Py<PyAny>>,
        command: Option<&Command>,
    ) -> PyResult<(Printed, bool)> {
        let recheck = self.with_callbacks(py, |State { session, .. }| {
            let command = command.and_then(|c| c.0.clone()).or(session.settings().command.clone());
            Ok(match judge {
                Some(judge) => session.recheck_with(|session, x, _: &Path| {
                    Python::attach(|py| {
                        outcome(&judge.bind(py).call1((settings(session, x),))?).map(Some)
                    })
                }),
                None => {
                    let command = command.ok_or(Error::NoCommand)?;
                    session.recheck(&command).map_err(raised)
                }
            })
        })??;
        Ok((printed(py, &recheck)?, recheck.all_gone()))
    }

    /// The answer so far, and its two formulas as expressions.
    fn summary(&self, py: Python) -> PyResult<(Printed, String, String)> {
        let summary = self.with(py, |state| Ok(state.session.summary()))?;
        let (fails, untestable) = (&summary.report.fails_when, &summary.report.untestable_when);
        Ok((printed(py, &summary)?, fails.to_string(), untestable.to_string()))
    }

    fn page(&self, py: Python) -> PyResult<String> {
        self.with(py, |state| Ok(state.session.page()))
    }

    fn finished(&self, py: Python) -> PyResult<usize> {
        self.with(py, |state| Ok(state.session.records().len()))
    }

    fn history(&self, py: Python) -> PyResult<Vec<Run>> {
        self.with(py, |State { session, .. }| {
            let runs = session.runs().iter().zip(session.records()).map(|(run, record)| {
                let failed = (record.outcome != Outcome::CannotTell)
                    .then_some(record.outcome == Outcome::Fail);
                let seconds = record.observation.seconds;
                (
                    run.number,
                    settings(session, &run.configuration),
                    failed,
                    seconds,
                    record.to_string(),
                )
            });
            Ok(runs.collect())
        })
    }

    /// The line that repeats a run, and the file with its output.
    fn show(&self, py: Python, number: usize) -> PyResult<(String, Option<PathBuf>)> {
        let (line, output) = self.with(py, |State { session, .. }| {
            Ok((session.line(number), session.folder().ok().map(|folder| folder.output(number))))
        })?;
        Ok((line.ok_or_else(|| error(format_args!("no run {number} has finished")))?, output))
    }

    fn close(&self, py: Python) -> PyResult<()> {
        self.with(py, |state| state.give_up_trials().map(|()| state.session.close()))
    }

    fn discard_if_empty(&self, py: Python) -> PyResult<()> {
        self.with(py, |state| match state.session.records().is_empty() {
            true => state.idle().map(Session::discard_if_empty),
            false => Ok(()),
        })
    }
}

impl Search {
    fn of(
        py: Python,
        make: impl FnOnce(&Cancel) -> Result<Session, Error> + Send,
    ) -> PyResult<Search> {
        let interrupt = Interrupt::new();
        let session =
            py.detach(|| interrupt.during(|| make(&interrupt.cancel)))?.map_err(raised)?;
        let state = State { session, interrupt, interrupted: false, asked: HashMap::new() };
        Ok(Search { state: Mutex::new(state), calling_back: AtomicBool::new(false) })
    }

    /// Does `work` without the GIL, after whatever other threads are doing.
    fn with<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut State) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        if self.calling_back.load(Ordering::Relaxed) {
            return Err(PyRuntimeError::new_err("the search cannot be used while it is running"));
        }
        py.detach(|| {
            let state = &mut *self.state.lock().unwrap_or_else(PoisonError::into_inner);
            let interrupt = state.interrupt.clone();
            let result = interrupt.during(|| {
                if std::mem::take(&mut state.interrupted) {
                    state.asked.clear();
                    state.session.renew(&interrupt.cancel)?;
                }
                work(state)
            });
            if result.is_err() {
                (state.interrupt, state.interrupted) = (Interrupt::new(), true);
            }
            result?.map_err(raised)
        })
    }

    fn with_callbacks<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut State) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        self.with(py, |state| {
            self.calling_back.store(true, Ordering::Relaxed);
            let result = work(state);
            self.calling_back.store(false, Ordering::Relaxed);
            result
        })
    }
}

fn settings(session: &Session, x: &Assignment) -> Settings {
    Settings::new(x, session.names(x))
}

impl State {
    fn measures(&self) -> bool {
        self.session.settings().options.metric.is_some()
    }

    /// The session, which takes its journal back if it has let go.
    fn writable(&mut self) -> Result<&mut Session, Error> {
        if self.session.is_closed() {
            self.session = Session::resume(self.session.folder()?.clone(), &self.interrupt.cancel)?;
        }
        Ok(&mut self.session)
    }

    /// The same, with no trial outstanding.
    fn idle(&mut self) -> Result<&mut Session, Error> {
        self.give_up_trials()?;
        self.writable()
    }

    fn give_up_trials(&mut self) -> Result<(), Error> {
        self.asked.drain().try_for_each(|(number, _)| self.session.cancel(number))
    }
}
