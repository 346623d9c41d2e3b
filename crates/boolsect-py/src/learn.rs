//! Learning by queries, from a circuit, a function or a teacher written in Python.

use std::io::Write;
use std::sync::Arc;

use boolsect::format::{MAX_VARIABLES, Names, Target};
use boolsect::lesson::{self, Report};
use boolsect::logic::{Assignment, Circuit, Closure, Formula};
use boolsect::protocol::{Answer, Query, Stop, Teacher};
use pyo3::prelude::*;

use crate::convert::{File, Printed, duration, error, flags, printed};
use crate::interrupt::Interrupt;

#[pyclass(frozen, module = "boolsect._native")]
pub struct Lesson {
    lesson: lesson::Lesson,
    trace: bool,
}

/// The report, and a line of JSON for each query if that was asked for.
type Learned = (Printed, Vec<u8>);

#[pymethods]
impl Lesson {
    #[new]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keyword arguments")]
    fn new(
        concept_class: &str,
        protocol: &str,
        counterexamples: &str,
        plain: bool,
        seed: u64,
        max_queries: Option<u64>,
        time_limit: f64,
        trace: bool,
    ) -> PyResult<Lesson> {
        let lesson = lesson::Lesson {
            class: concept_class.parse().map_err(error)?,
            protocol: protocol.parse().map_err(error)?,
            counterexamples: counterexamples.parse().map_err(error)?,
            plain,
            seed,
            max_queries,
            time_limit: Some(duration("time_limit", time_limit)?),
            ..Default::default()
        };
        lesson.check().map_err(error)?;
        Ok(Lesson { lesson, trace })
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
        self.hold(py, |lesson, trace, interrupt| {
            // After an exception the value is made up, but the report is then thrown away.
            let f = Closure(|x: &Assignment| {
                let call = |py: Python| f.bind(py).call1((flags(x),))?.extract();
                interrupt.call(call).unwrap_or(false)
            });
            lesson.run_on_formula(vars, &f, &names, trace, |_| {})
        })
    }

    /// Learns from the adapter in `_teacher.py`.
    fn teacher(&self, py: Python, adapter: Py<PyAny>, names: Vec<String>) -> PyResult<Learned> {
        let (vars, names) = (names.len(), Names(names.into_iter().enumerate().collect()));
        self.hold(py, |lesson, trace, interrupt| {
            let mut teacher = PythonTeacher { adapter, vars, names: Arc::new(names), interrupt };
            let names = teacher.names.clone();
            lesson.run_on(&mut teacher, &names, trace, |_| {})
        })
    }
}

impl Lesson {
    fn target(&self, py: Python, target: Target) -> PyResult<Learned> {
        self.hold(py, |lesson, trace, _| lesson.run(&target, trace, |_| {}))
    }

    fn hold(
        &self,
        py: Python,
        run: impl FnOnce(
            &lesson::Lesson,
            Option<&mut dyn Write>,
            &Interrupt,
        ) -> Result<Report, lesson::Error>
        + Send,
    ) -> PyResult<Learned> {
        let mut trace = Vec::new();
        let report = py.detach(|| {
            let interrupt = Interrupt::new();
            let lesson = lesson::Lesson { cancel: interrupt.cancel.clone(), ..self.lesson };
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
        let circuit = Circuit::of(formula).ok_or_else(|| error("a hypothesis has no circuit"))?;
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
