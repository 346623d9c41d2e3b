//! The online learners whose hypotheses have no circuit, as learners by equivalence queries.

use std::cell::Cell;
use std::rc::Rc;

use super::{Algorithm, Class, Transformation};
use crate::learn::online::{Halving, InfiniteWinnow, Terms, Update, Winnow};
use crate::logic::{Assignment, Dnf, SparseAssignment};
use crate::measure::{MAX_CONCEPTS, minterms};
use crate::protocol::{Learner, OnlineLearner, Predictor, Shape, Stop, Teacher};
use crate::reduce::{Bindings, Converging, Doubling, Growth, Interleaved};

/// What Lemma 2 is told: a Q that serves Winnow for a disjunction of 8, and the longest instance.
const Q: usize = 32;
const LONGEST: usize = 32;

/// The best rate for a disjunction of 4.
const BALANCED: Update = Update::Balanced { rate: 1.0 / 9.0 };

/// Where a learner leaves the reason why it cannot go on, as it can only predict and be told.
type Failure = Rc<Cell<Option<Stop>>>;

#[derive(Clone, Copy)]
pub(super) struct Predicting {
    algorithm: Algorithm,
    to_infinite: Option<Transformation>,
    class: Class,
    /// The most true variables in an instance that it got wrong.
    longest: usize,
}

impl Predicting {
    /// `None` unless the learner predicts, on finitely many attributes if it is to be transformed.
    pub fn new(
        algorithm: Algorithm,
        to_infinite: Option<Transformation>,
        class: Class,
        vars: usize,
    ) -> Option<Predicting> {
        use Algorithm::*;
        let fits = matches!(algorithm, Winnow | WinnowDemotion | WinnowBalanced | Halving)
            || algorithm == InfiniteWinnow && to_infinite.is_none();
        fits.then_some(Predicting { algorithm, to_infinite, class, longest: vars })
    }

    fn terms(self) -> Terms {
        Terms { width: self.class.form().width, negations: self.class.form().negations }
    }

    fn update(self) -> Update {
        match self.algorithm {
            Algorithm::WinnowDemotion => Update::Demotion,
            Algorithm::WinnowBalanced => BALANCED,
            _ => Update::Elimination,
        }
    }

    /// The concepts among which halving starts on `n` attributes.
    fn concepts(self, n: usize) -> Result<Halving, Stop> {
        let listed = |vars| -> Result<Vec<Dnf>, Stop> {
            let class = self.class.on(vars).map_err(|error| Stop::TooLarge(error.to_string()))?;
            Ok(class.iter().map(minterms).collect())
        };
        let Class::Juntas(k) = self.class else { return listed(n).map(Halving::new) };
        let patterns = listed(k)?;
        match (n as f64 + 1.0).powi(k as i32) * patterns.len() as f64 <= MAX_CONCEPTS as f64 {
            true => Ok(Halving::embeddings(&patterns, n)),
            false => {
                Err(Stop::TooLarge(format!("halving would list over {MAX_CONCEPTS} concepts")))
            }
        }
    }

    /// The learner for `n` attributes.
    fn finite(self, n: usize, failure: &Failure) -> Box<dyn OnlineLearner> {
        let watched =
            |halving| Box::new(Watched(halving, failure.clone())) as Box<dyn OnlineLearner>;
        let learner = match self.algorithm {
            // A transformation expects to run out of concepts when one of its guesses is wrong.
            Algorithm::Halving if self.to_infinite.is_some() => {
                self.concepts(n).map(|h| Box::new(h) as _)
            }
            Algorithm::Halving => self.concepts(n).map(watched),
            _ => Winnow::within_limit(n, self.terms(), self.update()).map(|w| Box::new(w) as _),
        };
        learner.unwrap_or_else(|stop| {
            failure.set(Some(stop));
            Box::new(Halving::new([]))
        })
    }

    fn start(self, vars: usize, failure: &Failure) -> Box<dyn OnlineLearner> {
        let failure = failure.clone();
        let finite = move |n| self.finite(n, &failure);
        let squaring = || Doubling::new(finite.clone(), Growth::Log);
        let converging = || Converging::new(finite.clone(), Growth::Log, 2);
        match self.to_infinite {
            None if self.algorithm == Algorithm::InfiniteWinnow => {
                Box::new(Dense(InfiniteWinnow::new(self.terms().width, self.update())))
            }
            None => finite(vars),
            Some(Transformation::Bindings) => {
                Box::new(Dense(Bindings::new(finite, Growth::Log, Q, LONGEST)))
            }
            Some(Transformation::Doubling) => {
                Box::new(Dense(Doubling::new(finite, Growth::Power(0.25))))
            }
            Some(Transformation::Squaring) => Box::new(Dense(squaring())),
            Some(Transformation::Converging) => Box::new(Dense(converging())),
            Some(_) => Box::new(Dense(Interleaved::new(squaring(), converging()))),
        }
    }
}

impl Learner for Predicting {
    type Output = Predictor<Box<dyn OnlineLearner>>;

    fn learn(&mut self, teacher: &mut dyn Teacher) -> Result<Self::Output, Stop> {
        let failure = Failure::default();
        let mut hypothesis = Predictor(self.start(teacher.vars(), &failure));
        self.longest = 0;
        loop {
            failure.take().map_or(Ok(()), Err)?;
            let Some((x, label)) = teacher.equivalence(&hypothesis)? else { return Ok(hypothesis) };
            self.longest = self.longest.max(x.count_ones());
            hypothesis.0.update(&x, label);
        }
    }

    /// The theorems on guessing Q and m give only an order of growth.
    fn bound(&self, vars: usize, target: &dyn Shape) -> Option<f64> {
        let of_winnow = |n| self.terms().mistake_bound(n, target, self.update());
        let mistakes = match (self.algorithm, self.to_infinite) {
            (Algorithm::Halving, None) => self.concepts(vars).ok()?.mistake_bound(),
            (Algorithm::Halving, _) => return None,
            (Algorithm::InfiniteWinnow, _) => {
                InfiniteWinnow::new(self.terms().width, self.update())
                    .mistake_bound(target.terms()?, self.longest)?
            }
            (_, None) => of_winnow(vars)?,
            (_, Some(Transformation::Bindings)) => {
                let n = Growth::Log.variables(Q, LONGEST);
                let holds = self.longest <= LONGEST && of_winnow(n)? <= Growth::Log.mistakes(Q, n);
                of_winnow(n).filter(|_| holds)?
            }
            _ => return None,
        };
        Some(mistakes as f64 + 1.0)
    }
}

/// Halving that says when no concept is left.
struct Watched(Halving, Failure);

impl OnlineLearner for Watched {
    fn predict(&self, x: &Assignment) -> bool {
        self.0.predict(x)
    }

    fn update(&mut self, x: &Assignment, label: bool) {
        self.0.update(x, label);
        if self.0.version_space().is_empty() {
            self.1.set(Some(Stop::NotInClass("in the class".into())));
        }
    }
}

/// A learner of infinitely many attributes, which is shown only the first n.
struct Dense<L>(L);

impl<L: OnlineLearner<SparseAssignment>> OnlineLearner for Dense<L> {
    fn predict(&self, x: &Assignment) -> bool {
        self.0.predict(&x.into())
    }

    fn update(&mut self, x: &Assignment, label: bool) {
        self.0.update(&x.into(), label);
    }
}
