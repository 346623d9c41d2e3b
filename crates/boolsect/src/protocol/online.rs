//! The mistake-bound model: predict, then see the label.

use super::{Learner, Stop, Teacher};
use crate::logic::{Assignment, Formula};

/// Answers the membership queries of an [`OnlineLearner`].
pub type Oracle<'a, Instance> = dyn FnMut(&Instance) -> Result<bool, Stop> + 'a;

/// A learner in the mistake-bound model, judged by how many of its predictions are wrong.
///
/// Instances are [`Assignment`]s for finitely many attributes (BHL's model MB), and
/// [`SparseAssignment`](crate::logic::SparseAssignment)s for infinitely many (IMB).
pub trait OnlineLearner<Instance = Assignment> {
    /// The present hypothesis's value on `x`.
    fn predict(&self, x: &Instance) -> bool;

    /// Learns that the target's value on `x` is `label`.
    fn update(&mut self, x: &Instance, label: bool);

    /// Asks membership queries before a trial, in the models that have them (MBQ and IMBQ).
    fn consult(&mut self, _oracle: &mut Oracle<Instance>) -> Result<(), Stop> {
        Ok(())
    }

    /// One trial: predicts, then learns. Returns the prediction.
    fn trial(&mut self, x: &Instance, label: bool) -> bool {
        let prediction = self.predict(x);
        self.update(x, label);
        prediction
    }
}

impl<Instance, L: OnlineLearner<Instance> + ?Sized> OnlineLearner<Instance> for Box<L> {
    fn predict(&self, x: &Instance) -> bool {
        L::predict(self, x)
    }

    fn update(&mut self, x: &Instance, label: bool) {
        L::update(self, x, label);
    }

    fn consult(&mut self, oracle: &mut Oracle<Instance>) -> Result<(), Stop> {
        L::consult(self, oracle)
    }
}

/// A learner that changes only on a mistake or the answer to a query, with the bound of the one
/// inside.
///
/// The inner learner sees just the instances that it gets wrong. They are a sequence of trials
/// like any other, so its bound holds for them (Littlestone 1988).
#[derive(Clone, Debug, Default)]
pub struct Conservative<L>(pub L);

impl<Instance, L: OnlineLearner<Instance>> OnlineLearner<Instance> for Conservative<L> {
    fn predict(&self, x: &Instance) -> bool {
        self.0.predict(x)
    }

    fn update(&mut self, x: &Instance, label: bool) {
        self.trial(x, label);
    }

    fn consult(&mut self, oracle: &mut Oracle<Instance>) -> Result<(), Stop> {
        self.0.consult(oracle)
    }

    fn trial(&mut self, x: &Instance, label: bool) -> bool {
        let prediction = self.0.predict(x);
        if prediction != label {
            self.0.update(x, label);
        }
        prediction
    }
}

/// An online learner as a query [`Learner`], given a function that makes one for n variables. Each
/// counterexample is one of its mistakes, so it needs one equivalence query more than those.
#[derive(Clone, Copy, Debug)]
pub struct Online<F>(pub F);

/// An online learner's predictions, as a formula that can only be evaluated.
#[derive(Clone, Debug)]
pub struct Predictor<L>(pub L);

impl<L: OnlineLearner> Formula for Predictor<L> {
    fn eval(&self, x: &Assignment) -> bool {
        self.0.predict(x)
    }
}

impl<L: OnlineLearner, F: FnMut(usize) -> L> Learner for Online<F> {
    type Output = Predictor<L>;

    fn learn(&mut self, teacher: &mut dyn Teacher) -> Result<Predictor<L>, Stop> {
        let mut hypothesis = Predictor(self.0(teacher.vars()));
        loop {
            hypothesis.0.consult(&mut |x| teacher.membership(x))?;
            match teacher.equivalence(&hypothesis)? {
                Some((x, label)) => hypothesis.0.update(&x, label),
                None => return Ok(hypothesis),
            }
        }
    }
}
