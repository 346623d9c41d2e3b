//! Learning by queries, from a circuit, a function, a command or a teacher written in Python.

use std::io::Write;
use std::sync::Arc;

use boolsect::format::{MAX_VARIABLES, Names, Target};
use boolsect::lesson::{self, Lesson, Report};
use boolsect::logic::{Assignment, Circuit, Formula};
use boolsect::protocol::{Accuracy, Answer, Query, Stop, Teacher};
use boolsect_cli::CommandFunction;
use pyo3::prelude::*;

use crate::convert::{File, Printed, duration, error, flags, printed};
use crate::explain::Command;
use crate::interrupt::Interrupt;

#[pyclass(frozen, module = "boolsect._native")]
pub struct Learning {
    lesson: Lesson,
    trace: bool,
}

/// The report, and a line of JSON for each query if that was asked for.
type Learned = (Printed, Vec<u8>);

#[pymethods]
impl Learning {
    #[new]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keyword arguments")]
    fn new(
        concept_class: &str,
        protocol: &str,
        learner: Option<&str>,
        adversary: Option<&str>,
        accuracy: (f64, f64, Option<f64>),
        counterexamples: &str,
        plain: bool,
        seed: u64,
        max_queries: Option<u64>,
        time_limit: f64,
        trace: bool,
    ) -> PyResult<Learning> {
        let lesson = Lesson {
            class: concept_class.parse().map_err(error)?,
            protocol: protocol.parse().map_err(error)?,
            learner: learner.map(str::parse).transpose().map_err(error)?.unwrap_or_default(),
            adversary: adversary.map(str::parse).transpose().map_err(error)?,
            accuracy: Accuracy { epsilon: accuracy.0, delta: accuracy.1, density: accuracy.2 },
            counterexamples: counterexamples.parse().map_err(error)?,
            plain,
            seed,
            max_queries,
            time_limit: Some(duration("time_limit", time_limit)?),
            ..Default::default()
        };
        lesson.check().map_err(error)?;
        Ok(Learning { lesson, trace })
    }

    #[classattr]
    const MAX_VARIABLES: usize = MAX_VARIABLES;

    fn expression(&self, py: Python, text: &str, vars: Option<usize>) -> PyResult<Learned> {
        self.target(py, py.detach(|| Target::from_expr(text, vars)).map_err(error)?)
    }

    fn file(&self, py: Python, file: File, output: Option<&str>) -> PyResult<Learned> {
        let target = py.detach(|| Target::read(&file.1, output));
        self.target(py, target.map_err(|cause| file.error(cause))?)
    }

    /// Learns `f`, which takes [`flags`]. The library answers the other queries from it.
    fn function(&self, py: Python, f: Py<PyAny>, names: Vec<String>) -> PyResult<Learned> {
        let (vars, names) = (names.len(), Names(names.into_iter().enumerate().collect()));
        self.run(py, |lesson, trace, interrupt| {
            let call = |x: &Assignment, _: &_| {
                interrupt
                    .call(|py| f.bind(py).call1((flags(x),))?.extract())
                    .ok_or(Stop::Interrupted)
            };
            lesson.run_on_function(vars, call, &names, trace, |_| {})
        })
    }

    fn command(&self, py: Python, command: &Command, names: Vec<String>) -> PyResult<Learned> {
        let black_box =
            command.0.clone().ok_or_else(|| error("a Command needs a program to run"))?;
        let f = CommandFunction::new(black_box, names).map_err(|cause| match cause.downcast() {
            Ok(cause) => error(boolsect_exec::Error::with_keywords(&cause)),
            Err(cause) => error(cause),
        })?;
        self.run(py, |lesson, trace, _| {
            let call = |x: &Assignment, cancel: &_| f.call(x, cancel);
            let mut report = lesson.run_on_function(f.vars(), call, &f.names(), trace, |_| {})?;
            report.notes.push(CommandFunction::NOTE.to_owned());
            Ok(report)
        })
    }

    /// Learns from the adapter in `_teacher.py`.
    fn teacher(&self, py: Python, adapter: Py<PyAny>, names: Vec<String>) -> PyResult<Learned> {
        let (vars, names) = (names.len(), Names(names.into_iter().enumerate().collect()));
        self.run(py, |lesson, trace, interrupt| {
            let mut teacher = PythonTeacher { adapter, vars, names: Arc::new(names), interrupt };
            let names = teacher.names.clone();
            lesson.run_on(&mut teacher, &names, trace, |_| {})
        })
    }
}

impl Learning {
    fn target(&self, py: Python, target: Target) -> PyResult<Learned> {
        self.run(py, |lesson, trace, _| lesson.run(&target, trace, |_| {}))
    }

    fn run(
        &self,
        py: Python,
        run: impl FnOnce(&Lesson, Option<&mut dyn Write>, &Interrupt) -> Result<Report, lesson::Error>
        + Send,
    ) -> PyResult<Learned> {
        let mut trace = Vec::new();
        let report = py.detach(|| {
            let interrupt = Interrupt::new();
            let lesson = Lesson { cancel: interrupt.cancel.clone(), ..self.lesson };
            let trace = self.trace.then_some(&mut trace as _);
            interrupt.during(|| run(&lesson, trace, &interrupt))?.map_err(error)
        })?;
        Ok((printed(py, &report)?, trace))
    }
}

struct PythonTeacher<'a> {
    adapter: Py<PyAny>,
    vars: usize,
    names: Arc<Names>,
    interrupt: &'a Interrupt,
}

impl Teacher for PythonTeacher<'_> {
    fn vars(&self) -> usize {
        self.vars
    }

    fn ask(&mut self, query: Query) -> Result<Answer, Stop> {
        let answer = self.interrupt.call(|py| self.put(py, query));
        answer.ok_or(Stop::Interrupted)?.ok_or(Stop::Unsupported(query.kind()))
    }
}

impl PythonTeacher<'_> {
    /// `None` if the teacher has no method for this kind of query.
    fn put(&self, py: Python, query: Query) -> PyResult<Option<Answer>> {
        let (adapter, kind) = (self.adapter.bind(py), query.kind().to_string());
        if !adapter.call_method1("answers", (&kind,))?.is_truthy()? {
            return Ok(None);
        }
        let value = match query {
            Query::Membership(x) => {
                let value = adapter.call_method1("membership", (flags(x),))?.extract()?;
                return Ok(Some(Answer::Value(value)));
            }
            Query::ConstrainedInstance(_, value) => Some(value),
            _ => None,
        };
        let cube = query.cube().map(|cube| {
            cube.lits()
                .iter()
                .map(|lit| (self.names.get(lit.var()), lit.value()))
                .collect::<Vec<_>>()
        });
        let hypothesis = query.hypothesis().map(|h| self.hypothesis(h)).transpose()?;
        let ones = adapter.call_method1("refute", (kind, cube, hypothesis, value))?;
        let ones = ones.extract::<Option<Vec<usize>>>()?;
        Ok(Some(ones.map_or(Answer::Yes, |ones| {
            Answer::Counterexample(Assignment::from_ones(self.vars, ones))
        })))
    }

    fn hypothesis(&self, formula: &dyn Formula) -> PyResult<Hypothesis> {
        let circuit = Circuit::of(formula).ok_or_else(|| {
            error("this learner's hypotheses cannot be given to a Teacher; give it a function")
        })?;
        Ok(Hypothesis { circuit, vars: self.vars, names: self.names.clone() })
    }
}

/// A copy of a learner's hypothesis, which the teacher may keep.
#[pyclass(frozen, module = "boolsect._native")]
pub struct Hypothesis {
    circuit: Circuit,
    vars: usize,
    names: Arc<Names>,
}

#[pymethods]
impl Hypothesis {
    fn eval(&self, ones: Vec<usize>) -> bool {
        self.circuit.eval(&Assignment::from_ones(self.vars, ones))
    }

    fn expression(&self) -> Option<String> {
        self.circuit.to_expr().map(|expr| expr.display(|var| self.names.get(var)))
    }
}
