//! A learner and a transformation by name, made ready to run under a protocol.

use super::listed::Listed;
use super::predicting::Predicting;
use super::{Algorithm, Class, Lesson, Protocol, Transformation};
use crate::learn::online::{Terms, WinnowByEquivalence};
use crate::learn::{
    BranchingProgram, Cdnf, DeMorgan, DecisionList, DecisionLists, DecisionTree, Horn, KCnf,
    MonotoneBorder, MonotoneDnf, Negated, ParityByEquivalence, ParityByMembership, Proper,
    ProperQueries, ReadOnce, Representation, SampledHalving, TruthTable,
};
use crate::logic::{Dnf, Formula};
use crate::protocol::{Learner, Shape, Stop, Teacher};
use crate::reduce::{
    ByLearner, ByMonotonicity, BySampling, ByTeacher, Focused, FocusedMembership, Implicants,
};

type AnyLearner = Box<dyn Learner<Output = Box<dyn Formula>>>;

/// The queries that a learner asks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Asks {
    Membership,
    Equivalence,
    Both,
    /// Those of the protocol itself, so that none is simulated.
    Directly,
}

/// A learner of any type, with its description.
pub(super) struct Method {
    pub name: String,
    pub learner: AnyLearner,
    pub asks: Asks,
    pub algorithm: Algorithm,
    pub transformation: Option<Transformation>,
    /// For a proper learner: what its sizes count.
    pub proper: Option<&'static str>,
    /// Whether its hypotheses have circuits, or can only be evaluated.
    pub has_circuits: bool,
    /// Whether its memory grows with the true variables of an instance.
    pub is_sparse: bool,
}

impl Lesson {
    /// `None` if the protocol does not allow the learner, or that the transformation.
    pub(super) fn method(
        &self,
        algorithm: Algorithm,
        transformation: Option<Transformation>,
        vars: usize,
    ) -> Option<Method> {
        use Transformation as T;
        let protocol = self.protocol;
        let to_infinite = transformation.filter(|t| t.is_to_infinite());
        let mut method = self.untransformed(algorithm, to_infinite, vars)?;
        let has_equivalence = protocol.has_equivalence() || self.is_one_sided(algorithm);
        let is_allowed = match method.asks {
            Asks::Membership => protocol.has_membership(),
            Asks::Equivalence => has_equivalence,
            Asks::Both => protocol.has_membership() && has_equivalence,
            Asks::Directly => transformation.is_none(),
        };
        let Some(transformation) = transformation else { return is_allowed.then_some(method) };
        // Of the one-sided learners, the monotone one alone stays so on a projection.
        let can_focus = protocol.has_membership()
            && (protocol.has_equivalence() || algorithm == Algorithm::MonotoneDnf);
        let learner = method.learner;
        method.learner = match transformation {
            _ if !is_allowed => return None,
            _ if to_infinite.is_some() => learner,
            T::Focused if can_focus => boxed(Focused(learner)),
            _ if method.asks != Asks::Membership => return None,
            T::ByTeacher if protocol == Protocol::ConstrainedInstance => {
                boxed(FocusedMembership { learner, oracle: ByTeacher })
            }
            T::ByMonotonicity => boxed(FocusedMembership { learner, oracle: ByMonotonicity }),
            T::BySampling => {
                boxed(FocusedMembership { learner, oracle: BySampling::new(self.seed) })
            }
            T::ByLearner => {
                let oracle = ByLearner(self.untransformed(algorithm, None, vars)?.learner);
                boxed(FocusedMembership { learner, oracle })
            }
            _ => return None,
        };
        let name = format!("{}, under {}", method.name, transformation.title());
        Some(Method { name, transformation: Some(transformation), ..method })
    }

    /// Whether its hypotheses err on one side only, about which the protocol's one kind of query asks.
    fn is_one_sided(&self, algorithm: Algorithm) -> bool {
        let side = match algorithm {
            Algorithm::Elimination if !self.class.form().is_cnf => Protocol::Subset,
            Algorithm::Elimination | Algorithm::MonotoneDnf => Protocol::Superset,
            _ => return false,
        };
        self.protocol == side
    }

    /// The learner itself. One that predicts is taken `to_infinite` here, as that comes before it is
    /// made a learner by queries.
    fn untransformed(
        &self,
        algorithm: Algorithm,
        to_infinite: Option<Transformation>,
        vars: usize,
    ) -> Option<Method> {
        use Algorithm as A;
        let (form, mut name, mut proper) = (self.class.form(), algorithm.title().to_owned(), None);
        let dual = |learner, is_dual| if is_dual { boxed(Negated(learner)) } else { learner };
        let has_circuits = to_infinite.is_none()
            && !matches!(
                algorithm,
                A::WinnowDemotion | A::WinnowBalanced | A::InfiniteWinnow | A::Halving
            );
        let (learner, asks) = match algorithm {
            _ if !has_circuits => {
                let learner = boxed(Predicting::new(algorithm, to_infinite, self.class, vars)?);
                (dual(learner, form.is_cnf && algorithm != A::Halving), Asks::Equivalence)
            }
            A::Implicants => (boxed(Implicants), Asks::Both),
            A::Cdnf => (boxed(Cdnf), Asks::Both),
            A::TruthTable => (boxed(TruthTable), Asks::Membership),
            A::Elimination => {
                name = format!("elimination of {}", if form.is_cnf { "clauses" } else { "terms" });
                (dual(boxed(KCnf(form.width)), !form.is_cnf), Asks::Equivalence)
            }
            A::DecisionLists => {
                let width = if let Class::KDecisionList(k) = self.class { Some(k) } else { None };
                name += if width.is_none() { ", ever wider" } else { "" };
                (boxed(DecisionLists::new(width)), Asks::Equivalence)
            }
            A::Parity => (boxed(ParityByMembership), Asks::Membership),
            A::GaussianElimination => (boxed(ParityByEquivalence), Asks::Equivalence),
            A::MonotoneDnf => (boxed(MonotoneDnf), Asks::Both),
            A::MonotoneBorder => (boxed(MonotoneBorder), Asks::Membership),
            A::ReadOnce => (boxed(ReadOnce), Asks::Membership),
            A::Horn => (boxed(Horn), Asks::Both),
            A::SampledHalving => {
                let is_cnf = form.is_cnf && self.class.has_narrow_terms();
                (dual(boxed(SampledHalving::new(self.seed)), is_cnf), Asks::Equivalence)
            }
            A::Winnow => {
                let terms = Terms { width: form.width, negations: form.negations };
                (dual(boxed(WinnowByEquivalence(terms)), form.is_cnf), Asks::Equivalence)
            }
            A::ProperHalving => {
                let (learner, [member, unit]) = self.proper()?;
                (name, proper) = (format!("{name}, each query a {member}"), Some(unit));
                (learner, Asks::Directly)
            }
            _ => (boxed(Listed::new(algorithm, self.class, self.protocol)?), Asks::Directly),
        };
        let is_sparse = to_infinite.is_some() || algorithm == A::InfiniteWinnow;
        Some(Method {
            name,
            learner,
            asks,
            algorithm,
            transformation: None,
            proper,
            has_circuits,
            is_sparse,
        })
    }

    pub(super) fn proper_queries(&self) -> Option<ProperQueries> {
        match self.protocol {
            Protocol::SubsetAndSuperset => Some(ProperQueries::SubsetAndSuperset),
            Protocol::Projective => Some(ProperQueries::Projective),
            _ => None,
        }
    }

    /// The proper learner of the class, with the name of a member and of what its size counts.
    fn proper(&self) -> Option<(AnyLearner, [&'static str; 2])> {
        fn of<R: Representation + 'static>(
            lesson: &Lesson,
        ) -> Option<(AnyLearner, [&'static str; 2])> {
            let learner =
                Proper::<R>::new(lesson.proper_queries()?, lesson.class.size(), lesson.seed);
            Some((boxed(learner), R::NAME))
        }
        match self.class {
            Class::Dnf(_) => of::<Dnf>(self),
            Class::DecisionTree(_) => of::<DecisionTree>(self),
            Class::DecisionList(_) => of::<DecisionList>(self),
            Class::BranchingProgram(_) => of::<BranchingProgram>(self),
            Class::Formula(_) => of::<DeMorgan>(self),
            _ if self.learner.algorithm.is_some() => of::<Dnf>(self),
            _ => None,
        }
    }
}

fn boxed(learner: impl Learner<Output: 'static> + 'static) -> AnyLearner {
    Box::new(Boxing(learner))
}

/// Hides the type of a learner's result.
struct Boxing<L>(L);

impl<L: Learner<Output: 'static>> Learner for Boxing<L> {
    type Output = Box<dyn Formula>;

    fn learn(&mut self, teacher: &mut dyn Teacher) -> Result<Box<dyn Formula>, Stop> {
        Ok(Box::new(self.0.learn(teacher)?))
    }

    fn bound(&self, vars: usize, target: &dyn Shape) -> Option<f64> {
        self.0.bound(vars, target)
    }

    fn is_bound_guaranteed(&self) -> bool {
        self.0.is_bound_guaranteed()
    }
}
