//! Teachers that fix no target in advance, and so force the papers' lower bounds on any learner.

use std::str::FromStr;

use super::listed::{SchemeTeacher, Setting};
use super::method::Method;
use super::{Error, Lesson, Protocol, Report, Watch};
use crate::Cancel;
use crate::format::Target;
use crate::logic::{Assignment, Circuit, Embedded, Formula};
use crate::measure::{
    Dimension, MAX_VARS, MistakeAdversary, QueryAdversary, ShatteredSet, TruthTable, Witness,
    minterms, mistakes_and_queries_lower_bound,
};
use crate::protocol::{Answer, Query, Stop, Teacher};

/// An adversary in the place of the teacher.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Adversary {
    /// BHL Theorems 11 and 12. It decides as late as it can which variables the target's are.
    Shattering,
    /// BCG Theorem 3. It answers by AIdim's witness, and takes from the target only its variables.
    Aidim,
}

impl FromStr for Adversary {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "shattering" => Ok(Adversary::Shattering),
            "aidim" => Ok(Adversary::Aidim),
            _ => Err("the adversaries are shattering and aidim"),
        }
    }
}

impl Lesson {
    pub(super) fn run_against(
        &self,
        adversary: Adversary,
        method: Method,
        target: &Target,
        watch: Watch,
    ) -> Result<Report, Error> {
        let (mut report, forced, reason) = match adversary {
            Adversary::Shattering => self.against_shattering(method, target, watch)?,
            Adversary::Aidim => self.against_aidim(method, target, watch)?,
        };
        report
            .notes
            .push(format!("the adversary forces at least {forced} on any learner: {reason}"));
        report.forced = Some(forced as u64);
        Ok(report)
    }

    fn against_shattering(
        &self,
        method: Method,
        target: &Target,
        watch: Watch,
    ) -> Result<(Report, usize, &'static str), Error> {
        use Protocol::*;
        let refuse = |cause: &dyn ToString| Error::Adversary(cause.to_string());
        let (vars, cancel) = (target.vars, watch.cancel.clone());
        let relevant =
            target.circuit.relevant(&cancel).ok_or_else(|| refuse(&Stop::Interrupted))?;
        let r = relevant.len();
        if !(1..=MAX_VARS).contains(&r) {
            return Err(refuse(&format!(
                "the target must have 1 to {MAX_VARS} relevant variables"
            )));
        }
        let value = |point: usize| {
            let ones = (0..r).filter(|i| point >> i & 1 == 1).map(|i| relevant[i]);
            target.circuit.eval(&Assignment::from_ones(vars, ones))
        };
        let function: TruthTable = (0..1 << r).map(value).collect();
        let set = ShatteredSet::new(&function, vars).map_err(|cause| refuse(&cause))?;
        let (forced, reason, opening) = match self.protocol {
            Equivalence | Mistakes => {
                (set.size(), "BHL Theorem 12", Opening::Mistakes(MistakeAdversary::new(set)))
            }
            Membership | MembershipAndEquivalence | MistakesAndMembership => {
                let adversary = QueryAdversary::new(set).map_err(|cause| refuse(&cause))?;
                (
                    mistakes_and_queries_lower_bound(r, vars),
                    "BHL Theorem 11",
                    Opening::Queries(adversary),
                )
            }
            _ => return Err(refuse(&"it answers only membership and equivalence queries")),
        };
        let (has_circuits, accuracy) = (method.has_circuits, self.accuracy_for(&method, vars));
        let settle = |embedding| {
            let placed = Embedded { formula: minterms(&function), vars: embedding };
            let circuit = Circuit::of(&placed).expect("a DNF has a circuit");
            self.teacher_of(vars, circuit, (!has_circuits).then_some(accuracy), &cancel)
        };
        let mut teacher =
            Shattering { vars, opening, settle, settled: None, cancel: cancel.clone() };
        Ok((self.conduct(method, &mut teacher, None, watch)?, forced, reason))
    }

    fn against_aidim(
        &self,
        method: Method,
        target: &Target,
        watch: Watch,
    ) -> Result<(Report, usize, &'static str), Error> {
        let refuse = |cause: Stop| Error::Adversary(cause.to_string());
        let kinds = Setting::kinds(self.protocol);
        let kinds =
            kinds.ok_or_else(|| Error::Adversary(format!("{} has no AIdim", self.protocol)))?;
        let setting = Setting::new(self.class, target.vars, kinds).map_err(refuse)?;
        let problem = setting.problem().map_err(refuse)?;
        let aidim = setting.measure(Dimension::Aidim, &watch.cancel).map_err(refuse)?;
        // Without a scheme it gives the answers that spare most, for which nothing is proved.
        let has_scheme = matches!(aidim.witness, Some(Witness::Scheme { .. }));
        let forced = aidim.lower.finite().filter(|_| has_scheme).unwrap_or(0);
        let witness = aidim.witness.unwrap_or(Witness::Shattered(vec![]));
        let (answer, alive) = (problem.adversary(&witness), (0..setting.class.size()).collect());
        let mut teacher = SchemeTeacher { problem: &problem, vars: target.vars, answer, alive };
        Ok((self.conduct(method, &mut teacher, None, watch)?, forced, "AIdim, BCG Theorem 3"))
    }
}

enum Opening {
    Mistakes(MistakeAdversary),
    Queries(QueryAdversary),
}

/// Plays the `opening` until that has fixed where the variables are, and then teaches that target.
struct Shattering<'a, F> {
    vars: usize,
    opening: Opening,
    settle: F,
    settled: Option<Box<dyn Teacher + 'a>>,
    cancel: Cancel,
}

impl<'a, F: Fn(Vec<usize>) -> Box<dyn Teacher + 'a>> Teacher for Shattering<'a, F> {
    fn vars(&self) -> usize {
        self.vars
    }

    fn ask(&mut self, query: Query) -> Result<Answer, Stop> {
        if let Some(teacher) = &mut self.settled {
            return teacher.ask(query);
        }
        let (mistake, embedding) = match (&mut self.opening, query) {
            (Opening::Queries(adversary), Query::Membership(x)) => {
                return Ok(Answer::Value(adversary.membership(x)));
            }
            (Opening::Queries(adversary), Query::Equivalence(h)) => {
                (adversary.trial(|x| h.eval(x)), adversary.target())
            }
            (Opening::Mistakes(adversary), Query::Equivalence(h)) => {
                (adversary.trial(|x| h.eval(x)), adversary.target())
            }
            _ => return Err(Stop::Unsupported(query.kind())),
        };
        match mistake {
            Some((x, _)) => Ok(Answer::Counterexample(x)),
            None => self.settled.insert((self.settle)(embedding)).ask(query),
        }
    }

    fn cancellation(&self) -> Cancel {
        self.cancel.clone()
    }

    fn is_exact(&self) -> bool {
        self.settled.as_ref().is_none_or(|teacher| teacher.is_exact())
    }
}
