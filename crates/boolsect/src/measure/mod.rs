//! How hard a class is to learn: dimensions with witnesses, and optimal strategies.
//!
//! This is sections 2 to 5.1 of Balcázar, Castro and Guijarro (BCG), and section 6 of Blum,
//! Hellerstein and Littlestone (BHL). Classes and protocols are listed in full, and the searches
//! are exponential, so each takes a [`Budget`] and returns what it has proved when that ends.
//!
//! - A [`Survey`] measures a [`Class`] under any [`Protocol`]; a [`Verifier`] checks its witnesses.
//! - A [`Problem`] runs a [`Learner`] against a teacher or an adversary.
//! - [`plan`] finds the shortest way to identify a row of a [`Table`].
//! - A [`ShatteredSet`] shows what irrelevant variables must cost.
//!
//! AIdim is a lower bound on learning: its witness is an adversary for any learner.
//!
//! ```
//! use boolsect::measure::{Budget, Dimension, GreedyLearner, NamedClass, Problem, Survey};
//!
//! let budget = &mut Budget::default();
//! let protocols = vec!["membership".parse()?];
//! let report = Survey { protocols, ..Survey::of(NamedClass::Parities.on(3)?) }.run(budget)?;
//! let membership = &report.protocols[0];
//! let aidim = &membership.findings[&Dimension::Aidim];
//! assert_eq!(aidim.value(), Some(3.into()));
//! assert_eq!(report.verify(budget)?, None, "no witness is rejected");
//!
//! let problem = Problem::new(&report.class, membership.protocol.clone().ok_or("not listed")?)?;
//! let adversary = problem.adversary(aidim.witness.as_ref().ok_or("no witness")?);
//! let dialogue = problem.learn(&mut GreedyLearner(&problem), adversary, budget)?;
//! assert_eq!((dialogue.exchanges.len(), dialogue.alive.len()), (3, 1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod axioms;
mod budget;
mod class;
mod closure;
mod cover;
mod dimension;
mod enforcing;
mod finding;
mod game;
mod hardest;
mod learners;
mod listing;
mod lower_bounds;
mod names;
mod plan;
mod problem;
mod protocol;
mod sets;
mod shatter;
mod strategy;
mod survey;
mod table;
mod verify;

pub(crate) use axioms::spelled;
pub use axioms::{ProtocolError, Reply};
pub(crate) use budget::deeper;
pub use budget::{Budget, Progress, Stopped};
pub(crate) use class::minterms;
pub use class::{Class, ClassError, MAX_CONCEPTS, MAX_VARS, Sample, TruthTable};
pub use closure::{Closedness, Closure, NotClosed};
pub use dimension::{Dimension, UnknownDimension};
pub use enforcing::Unenforced;
pub use finding::{Finding, Side, Value, Witness};
pub use learners::{
    Dialogue, GreedyLearner, Learner, MajorityLearner, PairLearner, StrategyLearner,
};
pub use lower_bounds::{
    MAX_ADVERSARY_POINTS, MistakeAdversary, QueryAdversary, ShatterError, ShatteredSet,
    mistakes_and_queries_lower_bound, mistakes_lower_bound, queries_lower_bound,
};
pub use names::{NamedClass, UnknownClass};
pub use plan::{Plan, TooManySteps, plan};
pub use problem::Problem;
pub use protocol::{MAX_PROTOCOL_SIZE, Protocol, Query, QueryKind};
pub use strategy::{Step, Strategy};
pub use survey::{Enforcing, ProtocolChoice, ProtocolReport, Report, Survey};
pub use table::{MAX_COST, Table, TableError, Test};
pub use verify::Verifier;
