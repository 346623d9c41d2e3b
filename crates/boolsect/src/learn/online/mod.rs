//! Learners in the mistake-bound model, for finitely and infinitely many attributes.
//!
//! [`Winnow`], [`InfiniteWinnow`] and [`Halving`] are the textbook ones, on numbered attributes.
//! [`Ensemble`] is the one for use on real streams, whose attributes have names.

mod ensemble;
mod halving;
mod rows;
mod weights;
mod winnow;

pub use ensemble::{Condition, DEFAULT_MEMORY, Ensemble, Fit, RuleRecord, Summary, Weighty};
pub use halving::Halving;
pub(crate) use rows::Head;
pub use rows::{Attributes, Row, Rows};
pub use weights::Update;
pub use winnow::{InfiniteWinnow, MAX_TERMS, Terms, Winnow, WinnowByEquivalence};
