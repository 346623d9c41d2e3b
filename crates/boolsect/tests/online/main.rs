//! Online learning: the textbook learners and BHL section 3, held to their bounds by an adversary,
//! and the readers, default learner and sessions of `stream`.

mod adversary;
mod climber;
mod ensemble;
mod learners;
mod models;
mod planted;
mod readers;
mod reductions;
mod sessions;
mod tables;
