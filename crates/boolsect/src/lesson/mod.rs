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

mod cancellable;
mod learned;
mod lower_bound;
mod method;
mod names;
mod report;
mod trace;

use std::io::{self, Write};
use std::time::Duration;

use cancellable::Cancellable;
use itertools::Itertools;
use learned::Learned;
pub use lower_bound::lower_bound;
use method::Method;
pub use names::{Class, Protocol};
pub use report::{Report, Sizes, Status};

use crate::Cancel;
use crate::format::{Names, Target};
use crate::logic::{Circuit, Formula};
use crate::protocol::{
    Answer, Caching, Counterexamples, Counting, FormulaTeacher, Kind, Query, Simulating, Stop,
    Teacher, Tracing,
};

/// A last hypothesis is reported only if it is at most this long.
const MAX_GUESS: usize = 10_000;

/// What to learn with, and for how long.
#[derive(Clone, Debug, Default)]
pub struct Lesson {
    /// What the target is promised to be.
    pub class: Class,
    /// The queries that may be asked.
    pub protocol: Protocol,
    /// How the teacher of a circuit or formula chooses its counterexamples.
    pub counterexamples: Counterexamples,
    /// Whether to run the published learner as it is, with no cache and no transformation.
    pub plain: bool,
    /// The seed of a randomised learner. Random counterexamples depend on it too.
    pub seed: u64,
    /// The most queries to ask.
    pub max_queries: Option<u64>,
    /// The longest time to take.
    pub time_limit: Option<Duration>,
    /// What ends it early, with a report of what is known by then.
    pub cancel: Cancel,
}

/// Why a lesson could not be held.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// No learner fits.
    #[error(
        "{class} has no learner under {protocol}. It has one under {}.\n\
         The class `any` has one under every protocol.",
        class.protocols().iter().join(", ")
    )]
    NoLearner {
        /// The class.
        class: Class,
        /// The protocol.
        protocol: Protocol,
    },
    /// The trace could not be written.
    #[error("cannot write the trace: {0}")]
    Trace(#[from] io::Error),
    /// The caller's own teacher failed with [`Stop::Teacher`].
    #[error(transparent)]
    Teacher(Box<dyn std::error::Error + Send + Sync>),
}

impl Class {
    /// The protocols under which the class has a learner.
    pub fn protocols(self) -> Vec<Protocol> {
        let all = Protocol::ALL.into_iter().map(|(protocol, _)| protocol);
        all.filter(|&protocol| {
            Lesson { class: self, protocol, ..Lesson::default() }.check().is_ok()
        })
        .collect()
    }
}

impl Lesson {
    /// Whether the class has a learner under the protocol.
    pub fn check(&self) -> Result<(), Error> {
        self.choose(1).map(drop)
    }

    fn choose(&self, vars: usize) -> Result<Method, Error> {
        self.method(vars).ok_or(Error::NoLearner { class: self.class, protocol: self.protocol })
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
        let mut report =
            self.run_on_formula(target.vars, &target.circuit, &target.names, trace, watch)?;
        report.notes.splice(..0, target.notes.iter().cloned());
        Ok(report)
    }

    /// As [`Lesson::run`], for any formula on `vars` variables, such as a closure. Past 24 variables
    /// a closure cannot confirm a hypothesis: see [`Report::proved`] and
    /// [`Report::last_hypothesis`].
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
        watch: impl FnMut(u64),
    ) -> Result<Report, Error> {
        let counterexamples = match self.counterexamples {
            // The teacher's draws must not be the learner's.
            Counterexamples::Random(seed) => Counterexamples::Random(seed ^ !self.seed),
            other => other,
        };
        let teacher = FormulaTeacher::new(vars, target).giving(counterexamples);
        let deadline = self.deadline();
        self.hold(
            &mut teacher.cancelled_by(&self.cancel.or(&deadline)),
            names,
            trace,
            watch,
            &deadline,
        )
    }

    /// As [`Lesson::run`], with a teacher of the caller's own, who answers the protocol's queries.
    /// The check of the result is one more equivalence query, which the teacher may refuse.
    pub fn run_on(
        &self,
        teacher: &mut dyn Teacher,
        names: &Names,
        trace: Option<&mut dyn Write>,
        watch: impl FnMut(u64),
    ) -> Result<Report, Error> {
        let deadline = self.deadline();
        let cancel = self.cancel.or(&deadline).or(&teacher.cancellation());
        self.hold(&mut Cancellable { teacher, cancel }, names, trace, watch, &deadline)
    }

    /// A token that the time limit cancels, counted from now.
    fn deadline(&self) -> Cancel {
        Cancel::after(self.time_limit.unwrap_or(Duration::MAX))
    }

    fn hold(
        &self,
        teacher: &mut dyn Teacher,
        names: &Names,
        mut trace: Option<&mut dyn Write>,
        mut watch: impl FnMut(u64),
        deadline: &Cancel,
    ) -> Result<Report, Error> {
        let (vars, mut queries) = (teacher.vars(), 0);
        let mut method = self.choose(vars)?;
        let (mut largest_query, mut last_hypothesis, mut written) = (0, None, Ok(()));
        let traced = Tracing::new(&mut *teacher, |query, answer| {
            let Some(kind) = self.counted_as(query, answer) else { return Ok(()) };
            queries += 1;
            watch(queries);
            largest_query =
                largest_query.max(query.hypothesis().and_then(|h| h.size()).unwrap_or(0));
            if let Query::Equivalence(h) = query {
                let may_be_shown = h.size().is_none_or(|size| size <= MAX_GUESS / 50);
                last_hypothesis = may_be_shown.then(|| Circuit::of(h)).flatten();
            }
            if let Some(out) = &mut trace {
                let line = trace::Line::new(kind.name(self.protocol), query, answer, names);
                written = serde_json::to_writer(&mut **out, &line)
                    .map_err(io::Error::from)
                    .and_then(|()| writeln!(out));
            }
            if written.is_ok() { Ok(()) } else { Err(Stop::Interrupted) }
        });
        let mut counted = Counting::up_to(self.max_queries.unwrap_or(u64::MAX), traced);
        let outcome = self.teach(&mut method, &mut counted);
        let mut counts = counted.counts().clone();
        drop(counted);
        written?;
        if self.protocol.counts_mistakes() {
            counts.by_kind.insert(Kind::Equivalence, counts.counterexamples);
        }

        let mut report = Report {
            vars,
            class: self.class.to_string(),
            protocol: self.protocol.to_string(),
            learner: method.name.clone(),
            queries: counts.total(),
            queries_by_kind: counts
                .by_kind
                .iter()
                .map(|(k, &n)| (k.name(self.protocol), n))
                .collect(),
            sizes: method.proper.map(|unit| Sizes { unit, result: None, largest_query }),
            ..Report::default()
        };
        match outcome.and_then(|result| Ok((self.prove(&result, teacher)?, result))) {
            Ok((proved, result)) => {
                report.proved = proved;
                self.describe(&result, &method, names, &teacher.cancellation(), &mut report);
            }
            Err(Stop::Teacher(error)) => return Err(Error::Teacher(error)),
            Err(stop) => {
                if let Stop::NotInClass(_) = stop {
                    report.status = Status::NotInClass;
                }
                report.reason = Some(match stop {
                    Stop::Interrupted if deadline.is_cancelled() => {
                        "the time limit is reached".into()
                    }
                    stop => stop.to_string(),
                });
                let guess = last_hypothesis.and_then(|circuit| circuit.to_expr());
                let guess = guess.map(|expr| expr.display(|var| names.get(var)));
                report.last_hypothesis = guess.filter(|text| text.len() <= MAX_GUESS);
            }
        }
        Ok(report)
    }

    /// Whether the teacher confirms `result`; false if it cannot tell.
    fn prove(&self, result: &dyn Formula, teacher: &mut dyn Teacher) -> Result<bool, Stop> {
        let verdict = match teacher.equivalence(result) {
            Err(Stop::Unsupported(_)) if self.protocol.has_equivalence() => {
                self.in_protocol(teacher, |teacher| teacher.equivalence(result))
            }
            verdict => verdict,
        };
        match verdict {
            Ok(None) => Ok(true),
            Ok(Some(_)) => Err(Stop::NotInClass(format!("in the class {}", self.class))),
            Err(Stop::Unsupported(_) | Stop::Undecided(_)) => Ok(false),
            Err(stop) => Err(stop),
        }
    }

    /// The kind of `query`, unless it is free: that no mistake is left is no mistake.
    fn counted_as(&self, query: Query, answer: &Answer) -> Option<Kind> {
        (!self.protocol.counts_mistakes() || *answer != Answer::Yes).then(|| query.kind())
    }

    /// Runs the learner.
    fn teach(
        &self,
        method: &mut Method,
        teacher: &mut dyn Teacher,
    ) -> Result<Box<dyn Formula>, Stop> {
        self.in_protocol(teacher, |teacher| {
            // A learner with no membership queries never repeats itself.
            if self.plain || method.proper.is_some() || !self.protocol.has_membership() {
                return method.learner.learn(teacher);
            }
            method.learner.learn(&mut Caching::new(teacher))
        })
    }

    /// Calls `ask` with a teacher that puts membership and equivalence queries in the protocol's terms.
    fn in_protocol<T>(
        &self,
        teacher: &mut dyn Teacher,
        ask: impl FnOnce(&mut dyn Teacher) -> T,
    ) -> T {
        match self.protocol {
            Protocol::Subset => ask(&mut Simulating::by_subset(teacher)),
            Protocol::Superset => ask(&mut Simulating::by_superset(teacher)),
            Protocol::SubsetAndSuperset => ask(&mut Simulating::by_subset_and_superset(teacher)),
            Protocol::Projective => ask(&mut Simulating::by_projective(teacher)),
            Protocol::ConstrainedInstance => ask(&mut Simulating::by_constrained_instance(teacher)),
            _ => ask(teacher),
        }
    }

    /// Fills in the result and the bounds.
    fn describe(
        &self,
        result: &dyn Formula,
        method: &Method,
        names: &Names,
        cancel: &Cancel,
        report: &mut Report,
    ) {
        let (learned, vars) = (Learned::new(result, cancel), report.vars);
        report.status = Status::Learned;
        report.dnf = learned.cover(true).cloned();
        let terms = report.dnf.as_ref().map(|dnf| dnf.terms.iter());
        report.formula = terms.map(|terms| terms.map(|term| report::named(term, names)).collect());
        report.expression = learned.expr(self.class).map(|expr| expr.display(|var| names.get(var)));
        if let Some(relevant) = learned.relevant_vars() {
            report.relevant = Some(relevant.iter().map(|&var| names.get(var).into()).collect());
            // Only a randomised learner can tell a parity from a constant with fewer.
            let every_variable = (self.class, self.protocol)
                == (Class::Parities, Protocol::Membership)
                && !method.transformed;
            let (bound, reason) = match every_variable {
                true => (vars as u64, "n, BHL section 5"),
                false => lower_bound(self.protocol, vars, relevant.len()),
            };
            (report.lower_bound, report.lower_bound_reason) = (Some(bound), Some(reason));
        }
        let simulated = self.protocol == Protocol::SubsetAndSuperset && method.proper.is_none();
        let bound = method.learner.bound(vars, &learned).filter(|bound| bound.is_finite());
        report.bound = bound.map(|bound| if simulated { 2.0 * bound } else { bound });
        report.bound_guaranteed = bound.is_some() && method.learner.is_bound_guaranteed();
        if let Some(sizes) = &mut report.sizes {
            sizes.result = result.size();
            if let Some(promised) = self.class.size().filter(|&size| sizes.result > Some(size)) {
                let unit = sizes.unit;
                report.notes.push(format!(
                    "no form was found whose {unit} number at most {promised}, as promised, \
                     so the target was confirmed in pieces"
                ));
            }
        }
        if !report.proved {
            let class = self.class;
            report.notes.push(format!(
                "the teacher cannot confirm the result, which rests on the promise of the class {class}"
            ));
        }
    }
}

impl Kind {
    /// In the mistake-bound model an equivalence query with a counterexample is a mistake.
    fn name(self, protocol: Protocol) -> String {
        match self {
            Kind::Equivalence if protocol.counts_mistakes() => "mistake".into(),
            kind => kind.to_string(),
        }
    }
}
