//! Assignments, terms, formulas and SAT: what every other module is written in.
//!
//! Variables are numbered from 0. Their names belong to the caller, who gives them to
//! [`Expr::parse`] and [`Expr::display`].
//!
//! ```
//! use boolsect::Cancel;
//! use boolsect::logic::{Circuit, Expr};
//!
//! let names = ["a", "b", "c"];
//! let expr = Expr::parse("a & b | a & !b & c", |name| names.iter().position(|&n| n == name))?;
//! let circuit = Circuit::of(&expr).ok_or("no circuit")?;
//! let dnf = circuit.cover(true, &Cancel::new()).ok_or("too large")?.minimised();
//! assert_eq!(dnf.factored().display(|var| names[var]), "a & (b | c)");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assignment;
mod circuit;
mod cnf;
mod dnf;
mod expr;
mod formula;
mod gates;
mod minimise;
mod parse;
mod prover;
mod sat;
mod sparse;
mod term;
mod threshold;
mod unfold;

pub use assignment::Assignment;
pub(crate) use assignment::ones;
pub use circuit::Circuit;
pub use cnf::Cnf;
pub use dnf::Dnf;
pub use expr::{Expr, quoted};
pub use formula::{Closure, Embedded, Formula, Negation};
pub(crate) use gates::{Columns, Substituting};
pub use gates::{Gates, Wire};
pub use parse::{MAX_NESTING, ParseError};
pub(crate) use prover::Prover;
pub use sat::Solver;
pub use sparse::SparseAssignment;
pub use term::{Lit, Term, Var};
pub(crate) use term::{binomial, count_terms};
pub use threshold::Threshold;
