//! Fitting and sampling short DNFs on a bit-sliced table of examples.
//!
//! A [`Committee`] is a sample of the formulas that fit the examples, each as likely as the
//! [`Prior`] makes it. It stands in for the version space, which is far too large to list.
//!
//! ```
//! use boolsect::Random;
//! use boolsect::fit::{Committee, Examples, Prior, Table};
//! use boolsect::logic::{Assignment, Lit, Term};
//! use rand::SeedableRng;
//!
//! let rng = &mut Random::seed_from_u64(0);
//! let target = Term::new([Lit::new(7, true), Lit::new(300, false)]).unwrap();
//! let mut table = Table::new(1000);
//! for _ in 0..100 {
//!     table.push(&Assignment::random(1000, 0.5, rng));
//! }
//! let positive = table.cover(&target);
//! let examples = Examples::new(&table, positive.clone(), table.all().minus(&positive));
//!
//! let mut committee = Committee::new(32, Prior::default());
//! committee.fit(&examples, rng);
//! assert_eq!(committee.favourite().0.terms, [target]);
//! ```

mod climb;
mod committee;
mod examples;
mod mask;
mod noise;
mod pool;
mod prior;
mod sampler;
mod table;

pub use climb::Climber;
pub(crate) use climb::MOST_TERMS;
pub use committee::{Committee, Member};
pub use examples::Examples;
pub use mask::Mask;
pub use noise::Confusion;
pub use prior::Prior;
pub use table::Table;
