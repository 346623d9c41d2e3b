//! `git bisect` for Boolean formulas, on top of a library for exact learning by queries.
//!
//! The library starts no process, prints nothing, and takes its random seeds from the caller. Work
//! that may take long can be stopped with a [`Cancel`].
//!
//! # When does it fail?
//!
//! Name the knobs, run each configuration that the search asks for, and tell it how that ended.
//! The loop is yours, so runs can be made anywhere and several at a time. See [`explain`].
//!
//! ```
//! use boolsect::explain::{Options, Outcome, Search, Space, Status, Step};
//!
//! let space = Space::new(["lto", "simd", "debug", "threads", "static"])?;
//! let mut search = Search::new(space, Options::default())?;
//! while let Step::Run(trial) = search.ask() {
//!     let on: Vec<&str> = search.space().settings(&trial.configuration).collect();
//!     let fails = on.contains(&"simd") && !on.contains(&"debug"); // Build and test here.
//!     search.tell(trial.number, if fails { Outcome::Fail } else { Outcome::Pass })?;
//! }
//! let report = search.report();
//! assert_eq!(report.status, Status::Explained);
//! assert_eq!(report.fails_when.to_string(), "simd & !debug");
//! # Ok::<(), boolsect::explain::Error>(())
//! ```
//!
//! # Learning by queries
//!
//! A learner from [`learn`] puts the queries of [`protocol`] to a teacher, which any formula of
//! [`logic`] can be. A transformation from [`reduce`] makes it pay only for the variables that
//! matter: here, for 3 of 10,000.
//!
//! ```
//! use boolsect::learn::MonotoneDnf;
//! use boolsect::logic::Expr;
//! use boolsect::protocol::{Counting, FormulaTeacher, Learner, Teacher};
//! use boolsect::reduce::Focused;
//!
//! let target = Expr::parse("7 & 900 | 31", |name| name.parse().ok())?;
//! let mut teacher = Counting::new(FormulaTeacher::new(10_000, target));
//! let learned = Focused(MonotoneDnf).learn(&mut teacher)?;
//! assert!(teacher.counts().total() < 100);
//! assert_eq!(teacher.equivalence(&learned)?, None, "there is no counterexample");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Where to go next
//!
//! | you have | you want | module |
//! | --- | --- | --- |
//! | a black box and its knobs | the formula of when it fails | [`explain`] |
//! | a circuit or formula, and a protocol | the best learner for it, its queries and its bounds | [`lesson`] |
//! | labelled rows without end | predictions and readable rules | [`stream`] |
//! | a concept class | its dimensions, each with a witness | [`measure`] |
//! | a table of candidates and tests | the tests that identify a candidate soonest | [`measure::plan`] |
//! | labelled assignments | short DNFs that fit them | [`fit`] |
//! | a file of knobs, a circuit, a table or rows | its contents | [`mod@format`] |
//!
//! These pages cite two papers. BCG is by Balcázar, Castro and Guijarro, on the dimensions of exact
//! learning. BHL is by Blum, Hellerstein and Littlestone, on learning among irrelevant attributes.

mod cancel;
pub mod explain;
pub mod fit;
pub mod format;
pub mod learn;
pub mod lesson;
pub mod logic;
pub mod measure;
pub mod protocol;
pub mod reduce;
pub mod stream;
mod words;

pub use cancel::{Cancel, Cancelled};

/// The random generator of the whole library. A seed gives the same stream on every platform.
pub type Random = rand_xoshiro::Xoshiro256PlusPlus;
