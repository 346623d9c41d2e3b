//! Winnow over attributes, their negations and their conjunctions.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::weights::{Update, Weights};
use crate::logic::{Assignment, Lit, SparseAssignment, Term, Threshold, binomial, count_terms};
use crate::protocol::{Learner, OnlineLearner, Shape, Stop, Teacher};

/// The most terms that [`Winnow::over`] gives a weight each.
pub const MAX_TERMS: usize = 1 << 24;

/// Which conjunctions Winnow weighs. It learns their disjunctions: k-DNF for a width of k.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Terms {
    /// The most literals in one.
    pub width: usize,
    /// Whether attributes may be negated.
    pub negations: bool,
}

impl Terms {
    /// How many there are on `n` attributes, the empty one included.
    fn count(self, n: usize) -> f64 {
        let of_width = if self.negations { count_terms } else { binomial };
        (0..=self.width.min(n)).map(|width| of_width(n, width)).sum()
    }

    /// The most mistakes of [`Winnow`] over them on `n` attributes, on a target of this shape.
    pub(crate) fn mistake_bound(
        self,
        n: usize,
        target: &dyn Shape,
        update: Update,
    ) -> Option<usize> {
        // Only then is the shortest DNF sure to have narrow terms.
        let r = match self.width <= 1 || !self.negations {
            true => target.terms()?,
            false => self.count(target.relevant()?) as usize,
        };
        Weights::finite(0, update).mistake_bound(r.min(MAX_TERMS), self.count(n).min(1e18) as usize)
    }

    /// All of them on the attributes `vars`.
    fn on(self, vars: &[usize]) -> impl Iterator<Item = Term> {
        let signs = if self.negations { &[true, false][..] } else { &[true] };
        let lits = vars.iter().cartesian_product(signs).map(|(&var, &sign)| Lit::new(var, sign));
        let widths = 0..=self.width.min(vars.len());
        widths.flat_map(move |width| lits.clone().combinations(width)).filter_map(Term::new)
    }
}

/// Littlestone's Winnow on finitely many attributes. It is conservative, and its mistakes grow
/// with the logarithm of the number of attributes.
///
/// ```
/// use boolsect::learn::online::{Update, Winnow};
/// use boolsect::logic::Assignment;
/// use boolsect::protocol::OnlineLearner;
///
/// let mut winnow = Winnow::new(1000, Update::Demotion);
/// let instances = (0..500).map(|i| Assignment::from_ones(1000, [i % 7, 7 + i]));
/// let mistakes = instances.filter(|x| winnow.trial(x, x.get(3)) != x.get(3)).count();
/// assert!(Some(mistakes) <= winnow.mistake_bound(1));
/// ```
#[derive(Clone, Debug)]
pub struct Winnow {
    terms: Vec<Term>,
    weights: Weights,
}

impl Winnow {
    /// A learner of monotone disjunctions of `n` attributes, and of the two constants.
    pub fn new(n: usize, update: Update) -> Self {
        Self::weighing(n, Terms { width: 1, negations: false }, update)
    }

    /// A learner of disjunctions of `terms`, unless there are more than [`MAX_TERMS`].
    pub fn over(n: usize, terms: Terms, update: Update) -> Option<Self> {
        (terms.count(n) <= MAX_TERMS as f64).then(|| Self::weighing(n, terms, update))
    }

    /// As [`Winnow::over`], with the reason if there is none.
    pub(crate) fn within_limit(n: usize, terms: Terms, update: Update) -> Result<Self, Stop> {
        let cause = || {
            format!("Winnow would weigh {:.3e} terms, and its limit is {MAX_TERMS}", terms.count(n))
        };
        Self::over(n, terms, update).ok_or_else(|| Stop::TooLarge(cause()))
    }

    fn weighing(n: usize, terms: Terms, update: Update) -> Self {
        let terms = terms.on(&(0..n).collect_vec()).collect_vec();
        Winnow { weights: Weights::finite(terms.len(), update), terms }
    }

    /// The most mistakes on a disjunction of `r` of its N terms: `2r⌈log N⌉ + 1` with elimination
    /// and `3r⌈log N⌉ + 2` with demotion. Balanced, it is `ln 2N / (rate / (2r + 1) - ln cosh rate)`,
    /// or `None` if the rate is too high for that to be positive.
    pub fn mistake_bound(&self, r: usize) -> Option<usize> {
        self.weights.mistake_bound(r, self.terms.len())
    }
}

fn active(terms: &[Term], x: &Assignment) -> Vec<u32> {
    terms.iter().positions(|term| term.eval(x)).map(|i| i as u32).collect()
}

impl OnlineLearner<Assignment> for Winnow {
    fn predict(&self, x: &Assignment) -> bool {
        self.weights.predict(&active(&self.terms, x))
    }

    fn update(&mut self, x: &Assignment, label: bool) {
        self.trial(x, label);
    }

    fn trial(&mut self, x: &Assignment, label: bool) -> bool {
        let active = active(&self.terms, x);
        let prediction = self.weights.predict(&active);
        if prediction != label {
            self.weights.correct(&active, label);
        }
        prediction
    }
}

/// Winnow with elimination, as a learner by equivalence queries. Its weights are whole numbers, so
/// that each hypothesis has a circuit.
#[derive(Clone, Copy, Debug)]
pub struct WinnowByEquivalence(pub Terms);

impl Learner for WinnowByEquivalence {
    type Output = Threshold;

    fn learn(&mut self, teacher: &mut dyn Teacher) -> Result<Threshold, Stop> {
        let Winnow { terms, mut weights } =
            Winnow::within_limit(teacher.vars(), self.0, Update::Elimination)?;
        loop {
            let votes = terms.iter().zip(&weights.values).filter(|(_, weight)| **weight > 0.0);
            let votes = votes.map(|(term, &weight)| (term.clone(), weight as u64));
            let h = Threshold::new(votes, weights.threshold as u64);
            let Some((x, label)) = teacher.equivalence(&h)? else { return Ok(h) };
            let active = active(&terms, &x);
            // A term of the target is never eliminated.
            if active.iter().all(|&term| weights.values[term as usize] == 0.0) {
                let monotone = if self.0.negations { "" } else { "monotone " };
                return Err(Stop::NotInClass(format!("a {monotone}{}-DNF", self.0.width)));
            }
            weights.correct(&active, label);
        }
    }

    fn bound(&self, vars: usize, target: &dyn Shape) -> Option<f64> {
        Some(self.0.mistake_bound(vars, target, Update::Elimination)? as f64 + 1.0)
    }
}

/// Winnow on infinitely many attributes, for monotone k-DNF. It is conservative, and remembers
/// only the conjunctions that were true in a mistake.
///
/// Infinitely many negated attributes are true in every instance, so they cannot be listed. For
/// those, put a [`Winnow`] with negations inside [`Doubling`](crate::reduce::Doubling).
#[derive(Clone, Debug)]
pub struct InfiniteWinnow {
    terms: Terms,
    features: FxHashMap<Term, u32>,
    weights: Weights,
}

impl InfiniteWinnow {
    /// A learner of disjunctions of conjunctions of up to `width` attributes, which must be
    /// numbered below 2^31.
    pub fn new(width: usize, update: Update) -> Self {
        InfiniteWinnow {
            terms: Terms { width, negations: false },
            features: FxHashMap::default(),
            weights: Weights::infinite(update),
        }
    }

    /// The most mistakes on a disjunction of `r` terms, on instances of up to `m` attributes.
    /// With N terms true at once, that is `3r(⌈log N⌉ + 1)` with elimination and `5r(⌈log N⌉ + 1)`
    /// with demotion. Balanced, it is [`Winnow`]'s bound for the terms of all the mistakes.
    pub fn mistake_bound(&self, r: usize, m: usize) -> Option<usize> {
        self.weights.mistake_bound(r, self.terms.count(m) as usize)
    }

    /// The number of conjunctions that it remembers.
    pub fn remembered(&self) -> usize {
        self.features.len()
    }
}

impl OnlineLearner<SparseAssignment> for InfiniteWinnow {
    fn predict(&self, x: &SparseAssignment) -> bool {
        let known = self.terms.on(x.ones()).filter_map(|term| self.features.get(&term).copied());
        self.weights.predict(&known.collect_vec())
    }

    fn update(&mut self, x: &SparseAssignment, label: bool) {
        if self.predict(x) == label {
            return;
        }
        let feature = |term| {
            let next = self.features.len() as u32;
            *self.features.entry(term).or_insert_with(|| {
                self.weights.push();
                next
            })
        };
        let active = self.terms.on(x.ones()).map(feature).collect_vec();
        self.weights.correct(&active, label);
    }
}
