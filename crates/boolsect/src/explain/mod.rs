//! The engine of `boolsect run`: finding what makes a black box fail.
//!
//! The caller owns the loop: [`Search::ask`] for a configuration, run it, and [`Search::tell`]
//! how it ended.
//!
//! ```
//! use boolsect::explain::{Options, Outcome, Search, Space, Status, Step};
//!
//! let space = Space::new((0..1000).map(|i| format!("k{i}")))?;
//! let mut search = Search::new(space, Options::default())?;
//! while let Step::Run(trial) = search.ask() {
//!     let on = |knob| trial.configuration.get(knob);
//!     let fails = on(7) || on(300) && !on(42);
//!     search.tell(trial.number, if fails { Outcome::Fail } else { Outcome::Pass })?;
//! }
//! let report = search.report();
//! assert_eq!(report.status, Status::Explained);
//! assert_eq!(report.fails_when.to_string(), "k7 | k300 & !k42");
//! # Ok::<(), boolsect::explain::Error>(())
//! ```
//!
//! With [`Options::until`] it stops at the [`Culprit`] of one failure, or at its [`Fix`], which
//! takes far fewer runs.
//!
//! Two parts are kept apart. `propose` makes the runs few, and may be heuristic. `verify` makes the
//! answer trustworthy, and sees only the runs and a formula.

// Each module imports only from those before it.
mod error;
mod options;
mod rerun;
mod run;
mod tuning;

mod space;

mod log;

mod verify;

mod isolate;

mod propose;

mod report;

mod search;

pub use error::{Error, MAX_DEPTH, MAX_KNOBS, MAX_VALUES};
pub use log::{Contradiction, Reason, SetAside};
pub use options::{Hint, Options, Repeatability, Until, Worse};
pub use report::{Cause, Condition, Formula, Setting};
pub use report::{
    Culprit, Evidence, Fix, Flakiness, Pair, Progress, Report, Status, SymptomFormula,
};
pub use report::{Effect, Threshold};
pub use run::{Outcome, Purpose, Run, Step, Symptom, Trial};
pub use search::Search;
pub use space::{Choice, Space};
