//! Learners: by queries, for single classes and for whole representations, and [`online`].
//!
//! A query learner implements [`Learner`](crate::protocol::Learner), and its description says which
//! kinds of query it asks.

mod classes;
pub mod online;
mod proper;
mod representation;

pub use classes::{
    Cdnf, Conjunction, DecisionLists, Horn, KCnf, MonotoneBorder, MonotoneDnf, Negated,
    ParityByEquivalence, ParityByMembership, ReadOnce, TruthTable,
};
pub(crate) use proper::truth_tables;
pub use proper::{Proper, ProperQueries, SampledHalving};
pub use representation::{
    BranchingProgram, Choices, DeMorgan, DecisionList, DecisionTree, Representation,
};
