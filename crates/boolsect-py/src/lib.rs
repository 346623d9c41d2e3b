//! `boolsect._native`: converts arguments and results, and releases the GIL. The package in
//! `python/boolsect` gives it its names, types and documentation.

mod convert;
mod explain;
mod interrupt;
mod learn;
mod measure;
mod stream;

use pyo3::prelude::*;

#[pymodule(name = "_native")]
mod native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::convert::Error;
    #[pymodule_export]
    use crate::explain::{Command, Effort, Job, Reply, Search, Setup};
    #[pymodule_export]
    use crate::learn::{Hypothesis, Learning};
    #[pymodule_export]
    use crate::measure::{Class, Dimensions, Plan, TableOptions};
    #[pymodule_export]
    use crate::stream::Stream;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Stops the runs and this process, until it is continued.
    #[pyfunction]
    fn suspend() {
        boolsect_exec::suspend();
    }

    /// The `boolsect` command.
    #[pyfunction]
    fn main(py: Python, args: Vec<OsString>) -> u8 {
        py.detach(|| boolsect_cli::main(args) as u8)
    }
}
