//! Learners in the mistake-bound model, for finitely and infinitely many attributes.
//!
//! [`Winnow`], [`InfiniteWinnow`] and [`Halving`] are the textbook ones, on numbered attributes.
//! [`Ensemble`] is the one for use on real streams, whose attributes have names.

pub(crate) mod ensemble;
mod halving;
mod rows;
pub(crate) mod weights;
mod winnow;
pub(crate) mod words;

pub use ensemble::{Condition, DEFAULT_MEMORY, Ensemble, Fit, RuleRecord, Summary, Test, Weighty};
pub use halving::Halving;
pub use rows::{Attributes, Row, Rows};
pub(crate) use rows::{Head, OwnedAttributes, read_number, split_number};
pub use weights::Update;
pub use winnow::{InfiniteWinnow, MAX_TERMS, Terms, Winnow, WinnowByEquivalence};
