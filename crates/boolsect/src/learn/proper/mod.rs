//! BCG Theorems 11 and 12 and Corollary 13: halving, with queries that are members of the
//! representation.

mod evidence;
mod improper;
mod listed;
mod listing;
mod projection;
mod sampled;
#[cfg(test)]
mod tests;

use std::marker::PhantomData;

use evidence::Evidence;
pub use improper::SampledHalving;
use listed::Listed;
use listing::Listing;
pub(crate) use listing::truth_tables;
use projection::{Majority, find_query};
use rand::SeedableRng;
use sampled::Sampled;

use super::Representation;
use crate::Random;
use crate::logic::{Assignment, Term};
use crate::protocol::{Learner, Query, Shape, Stop, Teacher};

/// The two protocols under which [`Proper`] learns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProperQueries {
    /// Theorem 11: at most two queries a round, each at most n larger than a projective one.
    SubsetAndSuperset,
    /// Theorem 12: one query a round, of size at most 2m + [`Representation::JOIN_COST`].
    Projective,
}

impl ProperQueries {
    /// Puts one question about the majority, and records the answer.
    fn round<R: Representation>(
        self,
        teacher: &mut dyn Teacher,
        majority: &mut impl Majority<R>,
        evidence: &mut Evidence<R>,
    ) -> Result<(), Stop> {
        let (cube, h) = find_query(majority, &evidence.confirmed_cubes(), &teacher.cancellation())?;
        let counterexample = match evidence.refute(teacher, &cube, &h)? {
            None => self.ask(teacher, &cube, &h)?,
            known => known,
        };
        match counterexample {
            Some(example) => evidence.examples.push(example),
            None => evidence.confirmed.push((cube, h)),
        }
        Ok(())
    }

    /// Asks whether the target equals `h` on `cube`.
    fn ask<R: Representation>(
        self,
        teacher: &mut dyn Teacher,
        cube: &Term,
        h: &R,
    ) -> Result<Option<(Assignment, bool)>, Stop> {
        if self == ProperQueries::Projective {
            return teacher.refute(Query::Projective(cube, h));
        }
        match teacher.refute(Query::Subset(&h.clone().guard(cube, false)))? {
            None => teacher.refute(Query::Superset(&h.clone().guard(cube, true))),
            counterexample => Ok(counterexample),
        }
    }
}

/// The proper learner of the members of `R` that have size at most m.
///
/// Each round it finds a cube on which the majority of the remaining concepts has a small member of
/// `R`, and asks whether the target equals that there. A counterexample removes half of them.
/// Where the concepts are too many to list, a sample of short DNFs stands in for them. The queries
/// are then as small as before and the result is proved, but their number is not guaranteed.
///
/// ```
/// use boolsect::learn::{Proper, ProperQueries};
/// use boolsect::logic::{Dnf, Expr};
/// use boolsect::protocol::{Counting, FormulaTeacher, Learner};
///
/// let target = Expr::parse("0 & !1 | 2 & 3", |name| name.parse().ok()).unwrap();
/// let mut teacher = Counting::new(FormulaTeacher::new(4, target));
/// let mut learner = Proper::<Dnf>::new(ProperQueries::Projective, Some(2), 0);
/// assert_eq!(learner.learn(&mut teacher)?.terms.len(), 2);
/// assert!(learner.is_bound_guaranteed() && teacher.counts().total() <= 2 * 4 * 2);
/// # Ok::<(), boolsect::protocol::Stop>(())
/// ```
#[derive(Clone, Debug)]
pub struct Proper<R> {
    queries: ProperQueries,
    promised: Option<usize>,
    /// The size promised, or else the last one guessed.
    size: usize,
    sampled: bool,
    rng: Random,
    representation: PhantomData<R>,
}

impl<R: Representation> Proper<R> {
    /// A learner of targets of at most this `size`, from 1. With none it guesses 1, and more
    /// whenever no concept is left. The `seed` is for sampling.
    pub fn new(queries: ProperQueries, size: Option<usize>, seed: u64) -> Self {
        let promised = size.map(|size| size.max(1));
        let rng = Random::seed_from_u64(seed);
        Proper { queries, promised, size: 1, sampled: false, rng, representation: PhantomData }
    }

    /// Halves the listed concepts until one is left, or none.
    fn halve(
        &self,
        teacher: &mut dyn Teacher,
        mut concepts: Listed<R>,
        evidence: &mut Evidence<R>,
    ) -> Result<Option<R>, Stop> {
        loop {
            concepts.update(evidence);
            // A promise makes the last concept the target. A guess has to be confirmed.
            if concepts.len() <= usize::from(self.promised.is_some()) || evidence.is_complete() {
                return Ok(concepts.first());
            }
            self.queries.round(teacher, &mut concepts, evidence)?;
        }
    }

    /// Halves a sample until the teacher has confirmed every assignment.
    fn halve_sampled(
        &mut self,
        teacher: &mut dyn Teacher,
        mut evidence: Evidence<R>,
    ) -> Result<R, Stop> {
        self.sampled = true;
        let mut sample = Sampled::new(teacher.vars())?;
        while !evidence.is_complete() {
            sample.update(&evidence, &mut self.rng);
            while self.promised.is_none() && !sample.has_member_within::<R>(self.size) {
                teacher.cancellation().check()?;
                self.size += 1 + self.size / 4;
            }
            let mut majority = sample.majority(self.size, &mut self.rng);
            self.queries.round(teacher, &mut majority, &mut evidence)?;
            evidence.label_confirmed(majority.into_witnesses());
        }
        Ok(evidence.assemble(&teacher.cancellation()))
    }
}

impl<R: Representation> Learner for Proper<R> {
    type Output = R;

    fn learn(&mut self, teacher: &mut dyn Teacher) -> Result<R, Stop> {
        (self.size, self.sampled) = (self.promised.unwrap_or(1), false);
        let mut evidence = Evidence::default();
        let mut listing = Listing::new(teacher.vars());
        while let Some(listing) = listing.as_mut()
            && listing.grow_to(self.size, &teacher.cancellation())?
        {
            if let Some(target) = self.halve(teacher, Listed::new(listing), &mut evidence)? {
                return Ok(target);
            }
            if let Some(size) = self.promised {
                let [name, unit] = R::NAME;
                return Err(Stop::NotInClass(format!(
                    "a {name} whose {unit} number at most {size}"
                )));
            }
            self.size += 1;
        }
        drop(listing);
        self.halve_sampled(teacher, evidence)
    }

    /// A round for each halving. Each guessed size takes one more, which confirms or refutes it.
    fn bound(&self, vars: usize, _: &dyn Shape) -> Option<f64> {
        let halvings = |size: usize| R::log_count(vars.max(1) as f64, size as f64).ceil();
        let rounds = match self.promised {
            Some(size) => halvings(size),
            None => (1..=self.size).map(|size| halvings(size) + 1.0).sum(),
        };
        Some(if self.queries == ProperQueries::Projective { rounds } else { 2.0 * rounds })
    }

    fn is_bound_guaranteed(&self) -> bool {
        !self.sampled
    }
}
