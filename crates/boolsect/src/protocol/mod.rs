//! What passes between a learner and a teacher.
//!
//! A [`Teacher`] answers a [`Query`]; a [`Learner`] asks until it knows the target. Any
//! [`Formula`](crate::logic::Formula) becomes a teacher through [`FormulaTeacher`], and
//! [`Counting`], [`Caching`], [`Tracing`], [`Simulating`] and [`Sampling`] wrap any teacher.
//!
//! ```
//! use boolsect::learn::Horn;
//! use boolsect::logic::Expr;
//! use boolsect::protocol::{Counting, FormulaTeacher, Learner, Simulating, Teacher};
//!
//! let target = Expr::parse("(0 & 1 -> 2) & (2 -> 3)", |name| name.parse().ok()).unwrap();
//! let mut teacher = Counting::new(FormulaTeacher::new(4, &target));
//! let learned = Horn.learn(&mut Simulating::by_subset_and_superset(&mut teacher))?;
//! assert!(teacher.counts().total() < 40);
//! assert_eq!(teacher.equivalence(&learned)?, None);
//! # Ok::<(), boolsect::protocol::Stop>(())
//! ```

mod formula_teacher;
mod learner;
mod online;
mod query;
mod sampling;
mod simulating;
mod teacher;
mod trials;
mod wrappers;

pub use formula_teacher::{Counterexamples, FormulaTeacher};
pub use learner::{Learner, Shape};
pub use online::{Conservative, Online, OnlineLearner, Oracle, Predictor};
pub use query::{Answer, Kind, Query, Stop};
pub use sampling::{Accuracy, Function, Sampling};
pub use simulating::Simulating;
pub use teacher::{SparseTeacher, Teacher};
pub use trials::Trials;
pub use wrappers::{Caching, Counting, Counts, Tracing};
