//! Dimensions and plans.

use boolsect::format::{self, Witnessed};
use boolsect::measure::{self, Budget, Closure, NamedClass, ProtocolChoice, Survey};
use pyo3::prelude::*;

use crate::convert::{File, Printed, duration, error, printed};
use crate::interrupt::Interrupt;

/// Seconds, and bytes of memory.
#[derive(Clone, Copy, FromPyObject)]
struct Limits(f64, usize);

impl Limits {
    /// Does `work` without the GIL, on a budget that Ctrl-C ends.
    fn spend<T: Send>(self, py: Python, work: impl FnOnce(&mut Budget) -> T + Send) -> PyResult<T> {
        let time = duration("time_limit", self.0)?;
        py.detach(|| {
            let interrupt = Interrupt::new();
            let budget = Budget::default().time(time).memory(self.1);
            interrupt.during(|| work(&mut budget.cancelled_by(&interrupt.cancel)))
        })
    }
}

#[pyclass(frozen, module = "boolsect._native")]
pub struct TableOptions(format::TableOptions);

#[pymethods]
impl TableOptions {
    #[new]
    #[pyo3(signature = (
        *, header = None, names = None, blank = None, ignore = Vec::new(), literal = false,
        identify = None, thresholds = Vec::new(), exact = Vec::new(), costs = Vec::new(),
        weights = None, average = false,
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keyword arguments")]
    fn new(
        header: Option<bool>,
        names: Option<bool>,
        blank: Option<String>,
        ignore: Vec<String>,
        literal: bool,
        identify: Option<String>,
        thresholds: Vec<String>,
        exact: Vec<String>,
        costs: Vec<(String, f64)>,
        weights: Option<String>,
        average: bool,
    ) -> TableOptions {
        TableOptions(format::TableOptions {
            header,
            names,
            blank,
            ignore,
            literal,
            identify,
            thresholds,
            exact,
            costs,
            weights,
            average,
            keywords: true,
        })
    }
}

#[pyclass(frozen, module = "boolsect._native")]
pub struct Plan {
    plan: measure::Plan,
    #[pyo3(get)]
    notes: Vec<String>,
}

#[pymethods]
impl Plan {
    #[new]
    fn new(py: Python, file: File, options: &TableOptions, limits: Limits) -> PyResult<Plan> {
        let reading = py.detach(|| file.read(|text| format::read_table(text, &options.0)))?;
        let plan = limits.spend(py, |budget| measure::plan(reading.table, budget))?;
        Ok(Plan { plan: plan.map_err(|cause| file.error(cause))?, notes: reading.notes })
    }

    fn printed(&self, py: Python) -> PyResult<Printed> {
        printed(py, &self.plan)
    }

    fn svg(&self, py: Python) -> String {
        py.detach(|| self.plan.svg())
    }

    fn dot(&self, py: Python) -> String {
        py.detach(|| self.plan.dot())
    }
}

#[pyclass(frozen, module = "boolsect._native")]
pub struct Class {
    class: measure::Class,
    #[pyo3(get)]
    notes: Vec<String>,
}

#[pymethods]
impl Class {
    #[staticmethod]
    fn named(py: Python, name: &str, vars: usize) -> PyResult<Class> {
        let name: NamedClass = name.parse().map_err(error)?;
        Ok(Class {
            class: py.detach(|| name.on(vars)).map_err(error)?,
            notes: Vec::from_iter(name.note()),
        })
    }

    #[staticmethod]
    fn read(py: Python, file: File, options: &TableOptions) -> PyResult<Class> {
        let (class, notes) =
            py.detach(|| file.read(|text| format::read_class(text, &options.0)))?;
        Ok(Class { class, notes })
    }

    fn vars(&self) -> PyResult<usize> {
        self.class.vars().map_err(error)
    }

    fn closed(&self, py: Python) -> PyResult<Class> {
        let close = || self.class.clone().closed(&[Closure::Projection, Closure::Embedding]);
        Ok(Class { class: py.detach(close).map_err(error)?, notes: self.notes.clone() })
    }

    fn closedness(&self, py: Python) -> PyResult<Printed> {
        printed(py, &py.detach(|| self.class.closedness()).map_err(error)?)
    }
}

#[pyclass(frozen, module = "boolsect._native")]
pub struct Dimensions(measure::Report);

#[pymethods]
impl Dimensions {
    #[new]
    fn new(
        py: Python,
        class: &Class,
        hypotheses: Option<&Class>,
        protocols: Vec<NameOrFile>,
        only: Vec<String>,
        limits: Limits,
    ) -> PyResult<Dimensions> {
        let mut survey = Survey::of(class.class.clone());
        survey.hypotheses = hypotheses.map(|hypotheses| hypotheses.class.clone());
        let protocol = |protocol: &NameOrFile| match protocol {
            NameOrFile::Name(name) => name.parse().map_err(error),
            NameOrFile::File(file) => file
                .read(|text| format::read_protocol(text, class.class.points()))
                .map(|protocol| ProtocolChoice::Custom(file.0.clone(), protocol)),
        };
        if !protocols.is_empty() {
            survey.protocols = protocols.iter().map(protocol).collect::<PyResult<_>>()?;
        }
        if !only.is_empty() {
            let dimensions = only.iter().map(|name| name.parse().map_err(error));
            survey.dimensions = dimensions.collect::<PyResult<_>>()?;
        }
        limits.spend(py, |budget| survey.run(budget))?.map(Dimensions).map_err(error)
    }

    fn printed(&self, py: Python) -> PyResult<Printed> {
        printed(py, &self.0)
    }

    fn witnessed(&self, py: Python) -> PyResult<Printed> {
        printed(py, &Witnessed(&self.0))
    }

    /// The name of a witness that the verifier rejects, if there is one.
    fn verify(&self, py: Python, limits: Limits) -> PyResult<Option<String>> {
        limits.spend(py, |budget| self.0.verify(budget))?.map_err(error)
    }
}

#[derive(FromPyObject)]
enum NameOrFile {
    Name(String),
    File(File),
}
