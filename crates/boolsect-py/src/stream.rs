//! Learning from streams of rows.

use std::panic::resume_unwind;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use boolsect::format::Layout;
use boolsect::learn::online::Rows;
use boolsect::stream::{self, Options, Session, Source, Start};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyDict, PyString};
use regex::{Captures, Regex};

use crate::convert::{Printed, error, printed};
use crate::interrupt::Interrupt;

/// How many names are copied from Python before the learner gets them.
const BATCH: usize = 1 << 16;

#[pyclass(module = "boolsect._native")]
pub struct Stream {
    /// Never locked: Python lends the object to one thread at a time, but wants it `Sync`.
    session: Mutex<Session>,
}

#[pymethods]
impl Stream {
    #[new]
    #[pyo3(signature = (
        *, text, ignore, load = None, save = None, format = None, label = None, positive = None,
        negative = None, no_header = false,
        skip_malformed = false, predict_only = false, replace = false, memory = None, seed = 0,
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keyword arguments")]
    fn new(
        py: Python,
        text: Vec<String>,
        ignore: Vec<String>,
        load: Option<PathBuf>,
        save: Option<PathBuf>,
        format: Option<&str>,
        label: Option<String>,
        positive: Option<String>,
        negative: Option<String>,
        no_header: bool,
        skip_malformed: bool,
        predict_only: bool,
        replace: bool,
        memory: Option<usize>,
        seed: u64,
    ) -> PyResult<Stream> {
        if predict_only && load.is_none() {
            return Err(error("predict_only needs a model to load"));
        }
        let options = Options {
            format: format.map(str::parse).transpose().map_err(error)?,
            skip_malformed,
            predict_only,
            save,
            replace,
            save_every: Some(Duration::from_secs(60)),
            ..Options::default()
        };
        let layout =
            Layout { label, positive, negative, text, ignore, no_header, ..Layout::default() };
        let start = Start { load, seed, memory, layout };
        let session = py.detach(|| Session::new(start.model()?, options));
        Ok(Stream { session: session.map_err(raised)?.into() })
    }

    /// Predicts one row, and then learns its label if it has one.
    fn row(&mut self, names: &Bound<PyAny>, label: &Bound<PyAny>) -> PyResult<bool> {
        let (mut rows, mut predicted) = (Rows::default(), false);
        push(&mut rows, &mut Vec::new(), names, label)?;
        let session = self.session();
        names.py().detach(|| session.take(&rows, |prediction, _| predicted = prediction));
        Ok(predicted)
    }

    /// The same for each pair of names and label. The learner works on one batch while the next
    /// is copied, and has had every row before an exception.
    fn rows(&mut self, pairs: &Bound<PyAny>, keep: bool) -> PyResult<Vec<bool>> {
        let (py, session) = (pairs.py(), self.session());
        let (sender, batches) = mpsc::sync_channel::<Rows>(1);
        thread::scope(|scope| {
            let learner = scope.spawn(move || {
                let mut predictions = Vec::new();
                for rows in batches {
                    session.take(&rows, |prediction, _| {
                        predictions.extend(keep.then_some(prediction))
                    });
                }
                predictions
            });
            let (mut rows, mut buffer, mut size) = (Rows::default(), Vec::new(), 0);
            let send = |rows: &mut Rows| drop(py.detach(|| sender.send(std::mem::take(rows))));
            let copied = pairs.try_iter().and_then(|mut pairs| {
                pairs.try_for_each(|pair| {
                    let (names, label) = pair?.extract().map_err(|_| not_a_row())?;
                    size += 1 + push(&mut rows, &mut buffer, &names, &label)?;
                    if size >= BATCH {
                        size = 0;
                        send(&mut rows);
                        py.check_signals()?;
                    }
                    PyResult::Ok(())
                })
            });
            send(&mut rows);
            drop(sender);
            let predictions = py.detach(|| learner.join());
            copied.map(|()| predictions.unwrap_or_else(|panic| resume_unwind(panic)))
        })
    }

    /// The same for each row of a file.
    fn file(&mut self, py: Python, path: PathBuf, keep: bool) -> PyResult<Vec<bool>> {
        let session = self.session();
        py.detach(|| {
            let (interrupt, mut lines) = (Interrupt::new(), Vec::new());
            let sources = vec![Source::file(path).map_err(raised)?];
            let out = keep.then_some(&mut lines as _);
            let run = || session.run(sources, out, &interrupt.cancel, |_| {});
            interrupt.during(run)?.map_err(raised)?;
            Ok(lines.iter().step_by(2).map(|&digit| digit == b'1').collect())
        })
    }

    /// The report, and each of its rules as an expression.
    fn report(&mut self, py: Python) -> PyResult<(Printed, Vec<String>)> {
        let session = self.session();
        let mut report = py.detach(|| session.report());
        report.first_skipped.iter_mut().for_each(|fault| *fault = with_keywords(fault));
        let rules = report.summary.rules.iter().map(ToString::to_string);
        Ok((printed(py, &report)?, rules.collect()))
    }

    fn save(&mut self, py: Python, path: PathBuf) -> PyResult<()> {
        let session = self.session();
        py.detach(|| stream::save(session.model(), &path)).map_err(raised)
    }
}

impl Stream {
    fn session(&mut self) -> &mut Session {
        self.session.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Adds a row, whole or not at all, and returns its number of names.
fn push<'py>(
    rows: &mut Rows,
    buffer: &mut Vec<PyBackedStr>,
    names: &Bound<'py, PyAny>,
    label: &Bound<'py, PyAny>,
) -> PyResult<usize> {
    // These would iterate, over letters or keys, and quietly mean something else.
    if names.is_instance_of::<PyString>() || names.is_instance_of::<PyDict>() {
        return Err(not_a_row());
    }
    let label = label.extract::<Option<bool>>().or_else(|_| match label.extract::<f64>() {
        Ok(number @ (1.0 | 0.0 | -1.0)) => Ok(Some(number > 0.0)),
        _ => Err(not_a_row()),
    })?;
    buffer.clear();
    for name in names.try_iter()? {
        buffer.push(name?.extract()?);
    }
    rows.push(&*buffer, label);
    Ok(buffer.len())
}

fn not_a_row() -> PyErr {
    PyTypeError::new_err(
        "a row is a tuple of the names that are present and a label of 1, 0, -1 or None, \
         as in (['linux', 'cc=gcc', 'ms=512'], True)",
    )
}

fn raised(cause: stream::Error) -> PyErr {
    match &cause {
        stream::Error::File { error, .. } => {
            std::io::Error::new(error.kind(), cause.to_string()).into()
        }
        _ => error(with_keywords(&cause.to_string())),
    }
}

/// A message with `no_header` in place of `--no-header`, and so on. What it quotes is left alone.
fn with_keywords(message: &str) -> String {
    let respell = |found: &Captures| match found.name("flag") {
        Some(flag) => format!(" `{}`", flag.as_str().replace('-', "_")),
        None => found[0].to_owned(),
    };
    let quote_or_flag = Regex::new(r#""(\\.|[^"\\])*"| --(?<flag>[a-z-]+)"#);
    quote_or_flag.expect("it is valid").replace_all(message, respell).into_owned()
}
