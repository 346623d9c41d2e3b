//! BCG's learners and adversary, which work on a listed class and protocol, among the others.

use std::time::Duration;

use super::{Algorithm, Class, Protocol};
use crate::Cancel;
use crate::logic::{Assignment, Dnf, Formula};
use crate::measure::{
    self, Budget, Dimension, Finding, GreedyLearner, MajorityLearner, PairLearner, Problem,
    ProtocolChoice, QueryKind, Sample, Stopped, StrategyLearner, Survey, TruthTable, minterms,
};
use crate::protocol::{Answer, Learner, Query, Shape, Stop, Teacher};

/// A dimension that takes longer than this is given by its bounds.
const MEASURING: Duration = Duration::from_secs(10);

/// A class, and a protocol whose hypotheses are the concepts.
pub(super) struct Setting {
    pub class: measure::Class,
    kinds: Vec<QueryKind>,
}

impl Setting {
    /// The kinds of query in `protocol`, if it is one of BCG's.
    pub fn kinds(protocol: Protocol) -> Option<Vec<QueryKind>> {
        protocol.to_string().split('+').map(|kind| kind.parse().ok()).collect()
    }

    pub fn new(class: Class, vars: usize, kinds: Vec<QueryKind>) -> Result<Setting, Stop> {
        Ok(Setting { class: class.on(vars).map_err(too_large)?, kinds })
    }

    pub fn problem(&self) -> Result<Problem<'_>, Stop> {
        let protocol = measure::Protocol::standard(&self.kinds, &self.class).map_err(too_large)?;
        Problem::new(&self.class, protocol).map_err(too_large)
    }

    pub fn measure(&self, dimension: Dimension, cancel: &Cancel) -> Result<Finding, Stop> {
        let protocols = vec![ProtocolChoice::Standard(self.kinds.clone())];
        let survey =
            Survey { protocols, dimensions: vec![dimension], ..Survey::of(self.class.clone()) };
        let budget = &mut Budget::default().time(MEASURING).cancelled_by(cancel);
        let report = survey.run(budget).map_err(too_large)?;
        cancel.check()?;
        Ok(report.protocols[0].findings[&dimension].clone())
    }
}

/// One of BCG's learners.
pub(super) struct Listed {
    algorithm: Algorithm,
    class: Class,
    kinds: Vec<QueryKind>,
    /// Known once the class has been listed.
    bound: Option<f64>,
}

impl Listed {
    pub fn new(algorithm: Algorithm, class: Class, protocol: Protocol) -> Option<Listed> {
        Some(Listed { algorithm, class, kinds: Setting::kinds(protocol)?, bound: None })
    }
}

impl Learner for Listed {
    type Output = Dnf;

    fn learn(&mut self, teacher: &mut dyn Teacher) -> Result<Dnf, Stop> {
        let setting = Setting::new(self.class, teacher.vars(), self.kinds.clone())?;
        let (problem, cancel) = (setting.problem()?, teacher.cancellation());
        let (budget, size) = (&mut Budget::default().cancelled_by(&cancel), setting.class.size());
        let at_most = |dimension, factor: f64| -> Result<_, Stop> {
            Ok(setting.measure(dimension, &cancel)?.upper.finite().map(|d| d as f64 * factor))
        };
        let mut learner: Box<dyn measure::Learner>;
        (learner, self.bound) = match self.algorithm {
            Algorithm::Majority => {
                let bound = at_most(Dimension::Udim, size.ilog2().into())?;
                (Box::new(MajorityLearner::new(&problem)) as Box<dyn measure::Learner>, bound)
            }
            Algorithm::Greedy => {
                let bound = at_most(Dimension::Aidim, 2.0 * (size as f64).ln().ceil())?;
                (Box::new(GreedyLearner(&problem)) as _, bound)
            }
            Algorithm::Pair => (Box::new(PairLearner(&problem)) as _, Some(size as f64 - 1.0)),
            _ => {
                let optimal = StrategyLearner::optimal(&problem, budget).map_err(stopped)?;
                let optimal = optimal.expect("a concept's own query tells it from any other");
                let depth = optimal.depth() as f64;
                (Box::new(optimal) as _, Some(depth))
            }
        };
        let mut alive: Vec<usize> = (0..size).collect();
        while alive.len() > 1
            && let Some(query) = learner.ask(&alive, budget).map_err(stopped)?
        {
            let answer = put(problem.protocol(), query, teacher)?;
            learner.tell(answer);
            alive
                .retain(|&concept| problem.protocol().answer(answer).eval(&setting.class[concept]));
        }
        match alive[..] {
            [concept] => Ok(minterms(&setting.class[concept])),
            _ => Err(Stop::NotInClass(format!("in the class {}", self.class))),
        }
    }

    fn bound(&self, _: usize, _: &dyn Shape) -> Option<f64> {
        self.bound
    }
}

/// Puts a query of `protocol` to `teacher`, and returns the number of the answer.
fn put(
    protocol: &measure::Protocol,
    query: usize,
    teacher: &mut dyn Teacher,
) -> Result<usize, Stop> {
    use measure::Query as Listed;
    let (reply, claimed) = match protocol.query(query) {
        &Listed::Membership(point) => {
            let x = assignment(point, teacher.vars());
            (Some((x.clone(), teacher.membership(&x)?)), None)
        }
        Listed::Equivalence(h) => (teacher.equivalence(&minterms(h))?, Some(h)),
        Listed::Subset(h) => (teacher.refute(Query::Subset(&minterms(h)))?, Some(h)),
        Listed::Superset(h) => (teacher.refute(Query::Superset(&minterms(h)))?, Some(h)),
        Listed::Projective(cube, h) => {
            (teacher.refute(Query::Projective(cube, &minterms(h)))?, Some(h))
        }
        Listed::Named(_) => unreachable!("the protocol is a standard one"),
    };
    // A YES is the one answer that the hypothesis itself allows.
    let is_it = |sample: &Sample| match &reply {
        Some((x, value)) => *sample == crate::logic::Lit::new(point(x), *value).into(),
        None => claimed.is_some_and(|h| sample.eval(h)),
    };
    let answer = protocol.answers_to(query).find(|&answer| is_it(protocol.answer(answer)));
    Ok(answer.expect("a protocol is complete"))
}

/// The adversary of BCG Theorem 3 as a teacher. `answer` is [`Problem::adversary`].
pub(super) struct SchemeTeacher<'a, F> {
    pub problem: &'a Problem<'a>,
    pub vars: usize,
    pub answer: F,
    pub alive: Vec<usize>,
}

impl<F: FnMut(usize, &[usize]) -> usize> Teacher for SchemeTeacher<'_, F> {
    fn vars(&self) -> usize {
        self.vars
    }

    fn ask(&mut self, query: Query) -> Result<Answer, Stop> {
        let (class, protocol, vars) = (self.problem.class(), self.problem.protocol(), self.vars);
        let wrong_under = |f: &TruthTable| {
            let mut points = (0..class.points()).map(|point| assignment(point, vars));
            points.find(|x| query.claim(x).is_some_and(|claimed| claimed != f.get(point(x))))
        };
        if self.alive.len() > 1 {
            let number = listed(query, vars)
                .and_then(|asked| (0..protocol.queries()).find(|&i| *protocol.query(i) == asked));
            let number = number.ok_or_else(|| {
                Stop::TooLarge(
                    "this adversary answers only queries about members of the class".into(),
                )
            })?;
            let sample = protocol.answer((self.answer)(number, &self.alive));
            self.alive.retain(|&concept| sample.eval(&class[concept]));
            if let &[example] = sample.lits()
                && let x = assignment(example.var(), vars)
                && query.claim(&x) == Some(!example.value())
            {
                return Ok(Answer::Counterexample(x));
            }
        }
        // Whatever is left agrees with the answer.
        let target = &class[self.alive[0]];
        Ok(match query {
            Query::Membership(x) => Answer::Value(target.get(point(x))),
            _ => wrong_under(target).map_or(Answer::Yes, Answer::Counterexample),
        })
    }
}

/// `query` as a listed protocol has it.
fn listed(query: Query, vars: usize) -> Option<measure::Query> {
    let table = |h: &dyn Formula| (0..1 << vars).map(|p| h.eval(&assignment(p, vars))).collect();
    Some(match query {
        Query::Membership(x) => measure::Query::Membership(point(x)),
        Query::Equivalence(h) => measure::Query::Equivalence(table(h)),
        Query::Subset(h) => measure::Query::Subset(table(h)),
        Query::Superset(h) => measure::Query::Superset(table(h)),
        Query::Projective(cube, h) => measure::Query::Projective(cube.clone(), table(h)),
        Query::ConstrainedInstance(..) => return None,
    })
}

fn assignment(point: usize, vars: usize) -> Assignment {
    Assignment::from_words(vars, [point as u64])
}

fn point(x: &Assignment) -> usize {
    x.words().first().map_or(0, |&word| word as usize)
}

fn too_large(error: impl std::error::Error) -> Stop {
    Stop::TooLarge(error.to_string())
}

fn stopped(why: Stopped) -> Stop {
    if why == Stopped::Interrupted { Stop::Interrupted } else { too_large(why) }
}
