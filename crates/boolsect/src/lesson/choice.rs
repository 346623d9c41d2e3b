//! Which learner serves which class under which protocol.

use itertools::iproduct;

use super::method::Method;
use super::{Adversary, Algorithm, Class, Lesson, Protocol, Transformation};
use crate::logic::count_terms;
use crate::protocol::Shape;

/// With equivalence queries alone, the learners with a guarantee list terms, and take a query for
/// every few. Past about this many, a sampled majority takes far fewer queries and less time.
const MAX_TERMS_LISTED: f64 = 20_000.0;

impl Lesson {
    /// The learner that was named, or else the best for a target on `vars` variables, whose
    /// teacher `is_exact` or else samples.
    pub(super) fn choose(&self, vars: usize, is_exact: bool) -> Option<Method> {
        if let Some(algorithm) = self.learner.algorithm {
            return self.method(algorithm, self.learner.transformation, vars);
        }
        // That adversary answers only the queries of a listed protocol, which few others keep to.
        if self.adversary == Some(Adversary::Aidim)
            && let Some(greedy) = self.method(Algorithm::Greedy, self.learner.transformation, vars)
        {
            return Some(greedy);
        }
        let general = self.general_learners(vars).into_iter().map(|algorithm| vec![algorithm]);
        let mut tiers = std::iter::once(self.own_learners(vars, is_exact)).chain(general);
        tiers.find_map(|algorithms| {
            let pairs = iproduct!(self.transformations(), algorithms);
            // The default learner finds the relevant variables itself.
            let pairs = pairs.filter(|&(transformation, algorithm)| {
                algorithm != Algorithm::Implicants || transformation == self.learner.transformation
            });
            let methods = pairs.filter_map(|(t, algorithm)| self.method(algorithm, t, vars));
            let bound =
                |method: &Method| method.learner.bound(vars, &Small).unwrap_or(f64::INFINITY);
            methods.min_by(|a, b| bound(a).total_cmp(&bound(b)))
        })
    }

    /// The learners that are made for the class. The one with the least bound is taken.
    fn own_learners(&self, vars: usize, is_exact: bool) -> Vec<Algorithm> {
        use Algorithm::*;
        let class = self.class;
        let form = class.form();
        // To confirm a vote of wider terms is a hard case of MAX-SAT. And a vote that only a sample
        // has confirmed still heeds irrelevant variables, so it is no formula that can be read.
        let can_vote = form.width <= 1 && is_exact;
        let is_too_wide = form.width > 1
            && count_terms(vars, form.width.min(vars)) > MAX_TERMS_LISTED
            && !(self.plain || self.protocol.has_membership());
        let is_affine = matches!(class, Class::Parities | Class::Affine);
        let is_tree = matches!(class, Class::Cdnf | Class::DecisionTree(_));
        let has_short_dnf = class.is_monotone() && class != Class::MonotoneReadOnce;
        let learners = [
            (Elimination, class.has_narrow_terms() && !is_too_wide),
            (Winnow, class.has_narrow_terms() && can_vote),
            (DecisionLists, matches!(class, Class::KDecisionList(_))),
            (Parity, is_affine),
            (GaussianElimination, is_affine),
            (MonotoneDnf, has_short_dnf),
            (MonotoneBorder, has_short_dnf),
            (ReadOnce, class.is_monotone_read_once()),
            (Horn, class == Class::Horn),
            (ProperHalving, true),
            (Cdnf, is_tree && (class == Class::Cdnf || self.proper_queries().is_none())),
        ];
        learners.into_iter().filter(|learner| learner.1).map(|learner| learner.0).collect()
    }

    /// The learners of any function, of which the first that the protocol allows is taken. Their
    /// bounds are exponential or unknown, so the order is by what they take in practice.
    fn general_learners(&self, vars: usize) -> Vec<Algorithm> {
        use Algorithm::*;
        let (has_terms, terms) = match self.class {
            Class::Dnf(Some(m)) | Class::MonotoneDnf(Some(m)) => {
                (true, count_terms(vars, m.min(vars)))
            }
            _ => (false, 3_f64.powf(vars as f64)),
        };
        let can_tabulate = self.class == Class::Any
            || vars <= crate::learn::TruthTable::MAX_VARS
            || self.protocol == Protocol::ConstrainedInstance && !self.plain;
        let learners = [
            (Winnow, self.learner.transformation.is_some_and(Transformation::is_to_infinite)),
            (Cdnf, self.plain),
            (Implicants, true),
            (SampledHalving, !self.plain && terms > MAX_TERMS_LISTED),
            (Elimination, has_terms),
            (DecisionLists, true),
            (TruthTable, can_tabulate),
        ];
        learners.into_iter().filter(|learner| learner.1).map(|learner| learner.0).collect()
    }

    /// The transformations to try, of which the first is none.
    fn transformations(&self) -> Vec<Option<Transformation>> {
        use Transformation::*;
        if self.plain || self.learner.transformation.is_some() {
            return vec![self.learner.transformation];
        }
        let mut all = vec![None, Some(Focused), Some(ByTeacher)];
        all.extend(self.class.is_monotone().then_some(Some(ByMonotonicity)));
        all.extend(
            matches!(self.class, Class::Parities | Class::Affine).then_some(Some(BySampling)),
        );
        all
    }
}

/// The target for which bounds are compared. The real one's shape is not looked at.
struct Small;

impl Shape for Small {
    fn relevant(&self) -> Option<usize> {
        Some(4)
    }

    fn terms(&self) -> Option<usize> {
        Some(4)
    }

    fn clauses(&self) -> Option<usize> {
        Some(4)
    }
}
