//! A command as a black box: templates, process groups, time-outs, workers and the journal.
//!
//! A [`BlackBox`] turns a configuration into a [`Job`], which is plain data and runs anywhere. A
//! [`Session`] drives a [`boolsect::explain::Search`] with such jobs and keeps its journal. The
//! runs are made on this machine, or by any [`Workers`]. The command line and Python both describe
//! a search by a [`Spec`], which makes its [`Setup`].
//!
//! ```
//! use boolsect::Cancel;
//! use boolsect::explain::Space;
//! use boolsect_exec::{BlackBox, Session, Settings, Setup, Template};
//!
//! let script = r#"! { grep -qx a "$0" && grep -qx c "$0"; }"#;
//! let command = BlackBox {
//!     template: Template::new(["sh", "-c", script, "{file}"].map(String::from).into()),
//!     directory: std::env::current_dir()?,
//!     timeout: None,
//!     failure: Default::default(),
//! };
//! let setup = Setup {
//!     space: Space::new(["a", "b", "c", "d"])?,
//!     constraints: Default::default(),
//!     settings: Settings { options: Default::default(), jobs: 2, by_hand: false, command: Some(command) },
//! };
//! let journal = tempfile::tempdir()?;
//! let mut session = Session::create(setup, Some(journal.path()), &Cancel::new())?;
//! session.drive(|_update| {})?;
//! assert_eq!(session.summary().report.fails_when.to_string(), "a & c");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod capture;
mod drive;
mod ending;
mod error;
mod history;
mod job;
mod journal;
mod page;
mod recheck;
mod session;
mod setup;
mod source;
mod spec;
mod summary;
mod symptom;
mod template;
mod unix;
mod update;
mod view;
mod workers;

pub use ending::{Ending, Failure, Observation, Said};
pub use error::Error;
pub use history::Record;
pub use job::{BlackBox, Finished, Job, quote};
pub use journal::Folder;
pub use recheck::{Fate, Recheck, Rechecked};
pub use session::Session;
pub use setup::{Clauses, Constraints, DryRun, Settings, Setup};
pub use source::deps::{Deps, DepsSpec, Installer};
pub use source::files::{Files, Format};
pub use source::pytest::Pytest;
pub use source::{Answer, Git, GitSpec, Source};
pub use spec::{
    CommandSpec, Effort, FilesSpec, Goal, Input, Jobs, Manner, Names, OnTimeout, PytestSpec,
    Sought, Spec, Time,
};
pub use summary::{OtherEnding, Summary};
pub use symptom::ErrorLine;
pub use template::Template;
pub use unix::suspend;
pub use update::Update;
pub use workers::{Reply, Workers};
