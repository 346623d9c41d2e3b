//! `boolsect learn` as a function: picks a learner, runs it against a circuit, and reports.
//!
//! ```
//! use boolsect::format::Target;
//! use boolsect::lesson::Lesson;
//!
//! let target = Target::from_expr("x7 & x900 | x31", Some(1000))?;
//! let lesson = Lesson { class: "monotone-dnf".parse()?, ..Lesson::default() };
//! let report = lesson.run(&target, None, |_queries| {})?;
//! assert_eq!(report.expression.as_deref(), Some("x31 | x7 & x900"));
//! assert!(Some(report.queries as f64) <= report.bound);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod adversary;
mod cancellable;
mod choice;
mod classes;
mod conduct;
mod learned;
mod learner_names;
mod listed;
mod lower_bound;
mod method;
mod names;
mod predicting;
mod report;
mod trace;

use std::io::{self, Write};
use std::time::Duration;

pub use adversary::Adversary;
use cancellable::Cancellable;
use conduct::Watch;
use itertools::Itertools;
pub use learner_names::{Algorithm, LearnerName, Transformation};
pub use lower_bound::lower_bound;
use method::Method;
pub use names::Protocol;
pub use report::{Report, Sizes, Status};

use crate::Cancel;
use crate::format::{Names, Target};
use crate::logic::{Assignment, Formula};
pub use crate::measure::NamedClass as Class;
use crate::protocol::{
    Accuracy, Caching, Counterexamples, Counting, FormulaTeacher, Function, Sampling, Stop, Teacher,
};

/// How many variables are true, on average, in a sample for a learner of infinitely many attributes.
const SPARSE: f64 = 6.0;

/// What to learn with, and for how long.
#[derive(Clone, Debug, Default)]
pub struct Lesson {
    /// What the target is promised to be.
    pub class: Class,
    /// The queries that may be asked.
    pub protocol: Protocol,
    /// The learner, if it is not to be chosen.
    pub learner: LearnerName,
    /// Who takes the teacher's place in [`Lesson::run`].
    pub adversary: Option<Adversary>,
    /// How well a sample tests a hypothesis, where that or the target can only be evaluated.
    pub accuracy: Accuracy,
    /// How the teacher of a circuit or formula chooses its counterexamples.
    pub counterexamples: Counterexamples,
    /// Whether to run the published learner as it is, with no cache and no transformation.
    pub plain: bool,
    /// The seed of a randomised learner. Random counterexamples and samples depend on it too.
    pub seed: u64,
    /// The most queries to ask.
    pub max_queries: Option<u64>,
    /// The longest time to take.
    pub time_limit: Option<Duration>,
    /// What ends it early, with a report of what is known by then.
    pub cancel: Cancel,
}

/// Why learning could not start, or go on.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// No learner fits.
    #[error(
        "{class} has no learner under {protocol} for so many variables. It has one under {}.",
        class.protocols().iter().join(", ")
    )]
    NoLearner {
        /// The class.
        class: Class,
        /// The protocol.
        protocol: Protocol,
    },
    /// The learner that was named does not fit.
    #[error("{learner} does not run under {protocol}. {}", match &protocols[..] {
        [] => "That transformation does not take that learner.".to_owned(),
        protocols => format!("It does under {}.", protocols.iter().join(", ")),
    })]
    Unfit {
        /// The learner.
        learner: LearnerName,
        /// The protocol.
        protocol: Protocol,
        /// Those under which it runs.
        protocols: Vec<Protocol>,
    },
    /// The [`Accuracy`] is out of range.
    #[error("epsilon must be from 0 to below 1, and delta and density between 0 and 1")]
    Accuracy,
    /// The adversary cannot play, for this reason.
    #[error("the adversary cannot play: {0}")]
    Adversary(String),
    /// The trace could not be written.
    #[error("cannot write the trace: {0}")]
    Trace(#[from] io::Error),
    /// The caller's own teacher failed with [`Stop::Teacher`].
    #[error(transparent)]
    Teacher(Box<dyn std::error::Error + Send + Sync>),
}

impl Class {
    /// The protocols under which the class has a learner on many variables. On few it has one under all.
    pub fn protocols(self) -> Vec<Protocol> {
        Lesson { class: self, ..Lesson::default() }.protocols(1000)
    }
}

impl Lesson {
    /// Whether its options fit together.
    pub fn check(&self) -> Result<(), Error> {
        self.prepare(1, true).map(drop)
    }

    /// The protocols under which it has a learner on `vars` variables.
    fn protocols(&self, vars: usize) -> Vec<Protocol> {
        let all = Protocol::ALL.into_iter().map(|(protocol, _)| protocol);
        all.filter(|&protocol| Lesson { protocol, ..self.clone() }.choose(vars, true).is_some())
            .collect()
    }

    fn prepare(&self, vars: usize, is_exact: bool) -> Result<Method, Error> {
        let Lesson { class, protocol, learner, accuracy, .. } = *self;
        let is_chance = |p: f64| p > 0.0 && p < 1.0;
        let Accuracy { epsilon, delta, density } = accuracy;
        if !((0.0..1.0).contains(&epsilon) && is_chance(delta) && density.is_none_or(is_chance)) {
            return Err(Error::Accuracy);
        }
        self.choose(vars, is_exact).ok_or_else(|| match learner == LearnerName::default() {
            true => Error::NoLearner { class, protocol },
            false => Error::Unfit { learner, protocol, protocols: self.protocols(vars) },
        })
    }

    /// Learns `target`, and writes a line of JSON for each query to `trace`. `watch` is told the
    /// number of queries so far, after each.
    ///
    /// The result is checked against the target without counting a query, so a false promise of
    /// the class never gives a wrong formula.
    pub fn run(
        &self,
        target: &Target,
        trace: Option<&mut dyn Write>,
        watch: impl FnMut(u64),
    ) -> Result<Report, Error> {
        let mut report = match self.adversary {
            Some(adversary) => {
                let (method, mut watch) = (self.prepare(target.vars, true)?, watch);
                let watch = Watch::new(self, &target.names, trace.map(|t| t as _), &mut watch);
                self.run_against(adversary, method, target, watch)?
            }
            None => {
                self.run_on_formula(target.vars, &target.circuit, &target.names, trace, watch)?
            }
        };
        report.notes.splice(..0, target.notes.iter().cloned());
        Ok(report)
    }

    /// As [`Lesson::run`], for any formula on `vars` variables, such as a closure. Past 24 variables
    /// a closure cannot confirm a hypothesis: for those, see [`Lesson::run_on_function`].
    ///
    /// ```
    /// use boolsect::format::Names;
    /// use boolsect::lesson::Lesson;
    /// use boolsect::logic::{Assignment, Closure};
    ///
    /// let f = Closure(|x: &Assignment| x.get(0) && !x.get(9));
    /// let lesson = Lesson { counterexamples: "random".parse()?, ..Lesson::default() };
    /// let report = lesson.run_on_formula(10, &f, &Names::default(), None, |_queries| {})?;
    /// assert_eq!((report.expression.as_deref(), report.proved), (Some("x1 & !x10"), true));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn run_on_formula(
        &self,
        vars: usize,
        target: &dyn Formula,
        names: &Names,
        trace: Option<&mut dyn Write>,
        mut watch: impl FnMut(u64),
    ) -> Result<Report, Error> {
        let method = self.prepare(vars, true)?;
        let watch = Watch::new(self, names, trace.map(|t| t as _), &mut watch);
        let accuracy = (!method.has_circuits).then(|| self.accuracy_for(&method, vars));
        let mut teacher = self.teacher_of(vars, target, accuracy, &watch.cancel);
        self.conduct(method, &mut *teacher, Some(target), watch)
    }

    /// As [`Lesson::run`], for a function that can only be called. It gets the token that ends the
    /// run, and is not called twice on one assignment while the cache lasts.
    ///
    /// An equivalence query is answered by [`Sampling`], and the result is then
    /// [`Status::Approximate`]. The stronger claims are tried on all assignments. Under
    /// [`Protocol::Membership`] nothing is, and the result rests on the promise of the class.
    ///
    /// ```
    /// use boolsect::format::Names;
    /// use boolsect::lesson::{Lesson, Status};
    ///
    /// let (lesson, names) = (Lesson::default(), Names::default());
    /// let report = lesson.run_on_function(40, |x, _| Ok(x.get(0) && !x.get(39)), &names, None, |_| {})?;
    /// assert_eq!(report.expression.as_deref(), Some("x1 & !x40"));
    /// assert!(report.status == Status::Approximate && report.calls < Some(1500));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn run_on_function(
        &self,
        vars: usize,
        mut function: impl FnMut(&Assignment, &Cancel) -> Result<bool, Stop>,
        names: &Names,
        trace: Option<&mut dyn Write>,
        mut watch: impl FnMut(u64),
    ) -> Result<Report, Error> {
        let method = self.prepare(vars, false)?;
        let watch = Watch::new(self, names, trace.map(|t| t as _), &mut watch);
        let cancel = watch.cancel.clone();
        let mut calls = Counting::new(Function::new(vars, |x: &Assignment| function(x, &cancel)));
        let mut teacher = Caching::new(Cancellable { teacher: &mut calls, cancel: cancel.clone() });
        let report = if self.protocol == Protocol::Membership {
            self.conduct(method, &mut teacher, None, watch)?
        } else {
            let mut teacher = Sampling::new(teacher, self.accuracy_for(&method, vars), !self.seed);
            self.conduct(method, &mut teacher, None, watch)?
        };
        Ok(Report { calls: Some(calls.counts().total()), ..report })
    }

    /// As [`Lesson::run`], with a teacher of the caller's own, who answers the protocol's queries.
    /// The check of the result is one more equivalence query, which the teacher may refuse.
    pub fn run_on(
        &self,
        teacher: &mut dyn Teacher,
        names: &Names,
        trace: Option<&mut dyn Write>,
        mut watch: impl FnMut(u64),
    ) -> Result<Report, Error> {
        let method = self.prepare(teacher.vars(), true)?;
        let watch = Watch::new(self, names, trace.map(|t| t as _), &mut watch);
        self.conduct(method, teacher, None, watch)
    }

    /// The teacher of `target`, which samples with this `accuracy` if there is one.
    fn teacher_of<'a>(
        &self,
        vars: usize,
        target: impl Formula + 'a,
        accuracy: Option<Accuracy>,
        cancel: &Cancel,
    ) -> Box<dyn Teacher + 'a> {
        let counterexamples = match self.counterexamples {
            // The teacher's draws must not be the learner's.
            Counterexamples::Random(seed) => Counterexamples::Random(seed ^ !self.seed),
            other => other,
        };
        let teacher =
            FormulaTeacher::new(vars, target).giving(counterexamples).cancelled_by(cancel);
        match accuracy {
            Some(accuracy) => Box::new(Sampling::new(teacher, accuracy, !self.seed)),
            None => Box::new(teacher),
        }
    }

    fn accuracy_for(&self, method: &Method, vars: usize) -> Accuracy {
        // The other protocols' claims are tried everywhere, and so the result is too.
        let epsilon = if self.protocol.is_simulated() { 0.0 } else { self.accuracy.epsilon };
        let sparse = method.is_sparse.then(|| f64::min(0.5, SPARSE / vars as f64));
        Accuracy { epsilon, density: self.accuracy.density.or(sparse), ..self.accuracy }
    }
}
