//! `boolsect run` and the commands around it, through the real binary.

mod afterwards;
mod by_hand;
mod changing;
mod cleaning;
mod deps;
mod failure;
mod files;
mod git;
mod input;
mod isolating;
mod journal;
mod kinds;
mod privacy;
mod processes;
mod project;
mod signals;
mod templates;
