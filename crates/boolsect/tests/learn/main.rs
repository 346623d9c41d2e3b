//! Teachers, query learners, transformations and the circuit readers.

mod aiger;
mod bisection;
mod classes;
mod dimacs;
mod lessons;
mod named;
mod oracle;
mod pla;
mod proper;
mod sampling;
mod targets;
mod teachers;
mod transformations;
