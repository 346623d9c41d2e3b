//! Runs a learner against a teacher: counts and traces the queries, checks the result, and reports.

use std::io::{self, Write};
use std::time::Duration;

use super::cancellable::Cancellable;
use super::learned::Learned;
use super::method::{Asks, Method};
use super::{
    Algorithm, Class, Error, Lesson, Protocol, Report, Sizes, Status, Transformation, lower_bound,
    report, trace,
};
use crate::Cancel;
use crate::format::Names;
use crate::learn::TruthTable;
use crate::logic::{Assignment, Circuit, Formula};
use crate::protocol::{
    Accuracy, Answer, Caching, Counting, Function, Kind, Learner, Query, Simulating, Stop, Teacher,
    Tracing,
};

/// A last hypothesis is reported only if it is at most this long.
const MAX_GUESS: usize = 10_000;

/// How the caller follows a run, and ends it.
pub(super) struct Watch<'a> {
    names: &'a Names,
    trace: Option<&'a mut dyn Write>,
    progress: &'a mut dyn FnMut(u64),
    deadline: Cancel,
    /// The deadline, or the caller's token.
    pub cancel: Cancel,
}

impl<'a> Watch<'a> {
    /// The time limit counts from now.
    pub fn new(
        lesson: &Lesson,
        names: &'a Names,
        trace: Option<&'a mut dyn Write>,
        progress: &'a mut dyn FnMut(u64),
    ) -> Self {
        let deadline = Cancel::after(lesson.time_limit.unwrap_or(Duration::MAX));
        Watch { names, trace, progress, cancel: lesson.cancel.or(&deadline), deadline }
    }
}

impl Lesson {
    /// The `target`, where it is known, gives the bounds for a result that has no formula.
    pub(super) fn conduct(
        &self,
        mut method: Method,
        teacher: &mut dyn Teacher,
        target: Option<&dyn Formula>,
        Watch { names, mut trace, progress, deadline, cancel }: Watch,
    ) -> Result<Report, Error> {
        let teacher = &mut Cancellable { cancel: cancel.or(&teacher.cancellation()), teacher };
        let (vars, mut queries, mut is_confirmed) = (teacher.vars(), 0, false);
        let (mut largest_query, mut last_hypothesis, mut written) = (0, None, Ok(()));
        let traced = Tracing::new(&mut *teacher, |query, answer| {
            is_confirmed = query.kind() == Kind::Equivalence && *answer == Answer::Yes;
            let Some(kind) = self.counted_as(query, answer) else { return Ok(()) };
            queries += 1;
            progress(queries);
            largest_query =
                largest_query.max(query.hypothesis().and_then(|h| h.size()).unwrap_or(0));
            if let Query::Equivalence(h) = query {
                // A vote among many terms is no formula that can be read.
                let may_be_shown =
                    h.size().is_none_or(|size| size <= MAX_GUESS / 50) && h.top(vars).is_none();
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
        let outcome = self.learn(&mut method, &mut counted);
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
        // A second sample would prove no more than the first.
        let is_sampled = is_confirmed && !teacher.is_exact();
        match outcome.and_then(|result| Ok((is_sampled || self.prove(&result, teacher)?, result))) {
            Ok((is_confirmed, result)) => {
                let (cancel, is_exact) = (teacher.cancellation(), teacher.is_exact());
                report.status = if is_exact { Status::Learned } else { Status::Approximate };
                report.proved = is_confirmed && is_exact;
                let table = report.proved.then(|| tabulated(&result, vars)).flatten();
                // Short of the target, a vote heeds every variable a little.
                let is_vote =
                    method.algorithm == Algorithm::Winnow && method.transformation.is_none();
                let readable =
                    Some(table.as_ref().unwrap_or(&result)).filter(|_| is_exact || !is_vote);
                if let Some(learned) = readable.and_then(|result| Learned::new(result, &cancel)) {
                    self.describe(&learned, names, &mut report);
                    self.add_bounds(&learned, &method, names, &mut report);
                    report.bound_guaranteed &= is_exact;
                } else if let Some(target) = target.and_then(|target| Learned::new(target, &cancel))
                {
                    self.add_bounds(&target, &method, names, &mut report);
                }
                self.add_notes(&result, &method, &mut report);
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
    fn learn(
        &self,
        method: &mut Method,
        teacher: &mut dyn Teacher,
    ) -> Result<Box<dyn Formula>, Stop> {
        self.in_protocol(teacher, |teacher| {
            // A learner with no membership queries never repeats itself.
            if self.plain || method.asks == Asks::Directly || !self.protocol.has_membership() {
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

    /// Fills in the result.
    fn describe(&self, learned: &Learned, names: &Names, report: &mut Report) {
        report.dnf = learned.cover(true).cloned();
        let terms = report.dnf.as_ref().map(|dnf| dnf.terms.iter());
        report.formula = terms.map(|terms| terms.map(|term| report::named(term, names)).collect());
        report.expression = learned.expr(self.class).map(|expr| expr.display(|var| names.get(var)));
    }

    /// Fills in the relevant variables of `target`, and the bounds for its shape.
    fn add_bounds(&self, target: &Learned, method: &Method, names: &Names, report: &mut Report) {
        let vars = report.vars;
        if let Some(relevant) = target.relevant_vars() {
            report.relevant = Some(relevant.iter().map(|&var| names.get(var).into()).collect());
            // Only a randomised learner can tell a parity from a constant with fewer.
            let every_variable = matches!(self.class, Class::Parities | Class::Affine)
                && self.protocol == Protocol::Membership
                && method.transformation != Some(Transformation::BySampling);
            let (bound, reason) = match every_variable {
                true => (vars as u64, "n, BHL section 5"),
                false => lower_bound(self.protocol, vars, relevant.len()),
            };
            (report.lower_bound, report.lower_bound_reason) = (Some(bound), Some(reason));
        }
        let is_doubled =
            self.protocol == Protocol::SubsetAndSuperset && method.asks != Asks::Directly;
        let bound = method.learner.bound(vars, target).filter(|bound| bound.is_finite());
        report.bound = bound.map(|bound| if is_doubled { 2.0 * bound } else { bound });
        report.bound_guaranteed = bound.is_some() && method.learner.is_bound_guaranteed();
    }

    fn add_notes(&self, result: &dyn Formula, method: &Method, report: &mut Report) {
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
        if report.status == Status::Approximate {
            let Accuracy { epsilon, delta, density } = self.accuracy_for(method, report.vars);
            (report.epsilon, report.delta) = (Some(epsilon), Some(delta));
            report.density = Some(density.unwrap_or(0.5));
        } else if !report.proved {
            let class = self.class;
            report.notes.push(format!(
                "the teacher cannot confirm the result, which rests on the promise of the class {class}"
            ));
        }
    }
}

/// A `result` that can only be evaluated as a decision tree, if its variables are few enough.
fn tabulated(result: &dyn Formula, vars: usize) -> Option<Box<dyn Formula>> {
    if Circuit::of(result).is_some() {
        return None;
    }
    let tree = TruthTable.learn(&mut Function::new(vars, |x: &Assignment| Ok(result.eval(x))));
    Some(Box::new(tree.ok()?))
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
