//! Keyword arguments as the description of a search.

use std::path::PathBuf;

use boolsect::explain::{Choice, Options, Outcome, Repeatability, Space};
use boolsect::format::{self, Dimacs};
use boolsect_exec::{BlackBox, Clauses, Constraints, Failure, Settings, Template};
use pyo3::prelude::*;

use super::raised;
use crate::convert::{File, Printed, duration, error, printed};

#[pyclass(frozen, module = "boolsect._native")]
pub struct Command(pub BlackBox);

#[pymethods]
impl Command {
    #[new]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keyword arguments")]
    fn new(
        args: Vec<String>,
        on: Vec<String>,
        off: Vec<String>,
        chosen: Vec<String>,
        join: Option<String>,
        env: bool,
        cwd: PathBuf,
        timeout: Option<f64>,
        on_timeout: &str,
        fail_status: Vec<String>,
        fail_pattern: Option<String>,
        any_failure: bool,
    ) -> PyResult<Command> {
        let on_timeout = match on_timeout {
            "cannot-tell" => None,
            "fail" | "pass" if timeout.is_none() => Err(error("on_timeout needs a timeout"))?,
            "fail" => Some(Outcome::Fail),
            "pass" => Some(Outcome::Pass),
            _ => Err(error("on_timeout must be 'cannot-tell', 'fail' or 'pass'"))?,
        };
        if any_failure && (!fail_status.is_empty() || fail_pattern.is_some()) {
            return Err(error("any_failure excludes fail_status and fail_pattern"));
        }
        let endings = fail_status.iter().map(|status| status.parse().map_err(raised));
        let endings = endings.collect::<PyResult<_>>()?;
        Ok(Command(BlackBox {
            template: Template { join, env, ..Template::new(args).spelled(&on, &off, &chosen) },
            directory: cwd,
            timeout: timeout.map(|seconds| duration("timeout", seconds)).transpose()?,
            failure: Failure { endings, pattern: fail_pattern, any: any_failure, on_timeout },
        }))
    }
}

/// A search that has not started. It can be used once.
#[pyclass(module = "boolsect._native")]
pub struct Setup(Option<boolsect_exec::Setup>);

#[pymethods]
impl Setup {
    #[new]
    #[pyo3(signature = (
        knobs, command, *, choices, failing, passing, require, require_dimacs, between = false,
        monotone = false, deterministic = false, flaky = false, seed = 0, depth = None,
        confidence = None, max_runs = None,
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keyword arguments")]
    fn new(
        py: Python,
        knobs: Vec<String>,
        command: Option<&Command>,
        choices: Vec<(String, Vec<String>)>,
        failing: Vec<Known>,
        passing: Vec<Known>,
        require: Vec<String>,
        require_dimacs: Vec<File>,
        between: bool,
        monotone: bool,
        deterministic: bool,
        flaky: bool,
        seed: u64,
        depth: Option<usize>,
        confidence: Option<f64>,
        max_runs: Option<usize>,
    ) -> PyResult<Setup> {
        let repeatability = match (deterministic, flaky) {
            (true, true) => Err(error("a black box cannot be both deterministic and flaky"))?,
            (true, false) => Repeatability::Deterministic,
            (false, true) => Repeatability::Flaky,
            (false, false) => Repeatability::Unknown,
        };
        py.detach(|| {
            let choices = choices.into_iter().map(|(name, values)| Choice { name, values });
            let space = Space::with_choices(knobs, choices.collect()).map_err(error)?;
            let configuration = |known: &Known| match known {
                Known::Names(names) => space.configuration(names).map_err(error),
                Known::File(file) => file.read(|text| format::read_configuration(text, &space)),
            };
            let clauses = |file: &File| {
                Clauses::new(&file.read(Dimacs::parse)?, &space).map_err(|cause| file.error(cause))
            };
            let usual = Options::default();
            let options = Options {
                seed,
                depth: depth.unwrap_or(usual.depth),
                deepen: depth.is_none(),
                confidence: confidence.unwrap_or(usual.confidence),
                monotone,
                repeatability,
                max_runs,
                failing: failing.iter().map(configuration).collect::<PyResult<_>>()?,
                passing: passing.iter().map(configuration).collect::<PyResult<_>>()?,
                between,
            };
            let cnf = require_dimacs.iter().map(clauses).collect::<PyResult<_>>()?;
            let command = command.map(|command| command.0.clone());
            let settings = Settings { options, jobs: 1, by_hand: command.is_none(), command };
            let constraints = Constraints { require, cnf };
            Ok(Setup(Some(boolsect_exec::Setup { space, constraints, settings })))
        })
    }

    #[staticmethod]
    fn read_knobs(file: File) -> PyResult<Vec<String>> {
        file.read(|text| Ok(format::read_knobs(text)?.into_iter().map(Into::into).collect()))
    }

    fn dry_run(&mut self, py: Python) -> PyResult<Printed> {
        let setup = self.take()?;
        printed(py, &py.detach(|| setup.dry_run()).map_err(raised)?)
    }
}

impl Setup {
    pub fn take(&mut self) -> PyResult<boolsect_exec::Setup> {
        self.0.take().ok_or_else(|| error("this setup has been used"))
    }
}

/// A configuration that is known to fail, or to pass.
#[derive(FromPyObject)]
enum Known {
    File(File),
    Names(Vec<String>),
}
