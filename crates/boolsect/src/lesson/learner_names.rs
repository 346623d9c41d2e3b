//! The learners and transformations, by the names that users give.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;

/// A learner of the library.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "`ALL` says what each is")]
pub enum Algorithm {
    Implicants,
    Cdnf,
    TruthTable,
    Elimination,
    DecisionLists,
    Parity,
    GaussianElimination,
    MonotoneDnf,
    MonotoneBorder,
    ReadOnce,
    Horn,
    ProperHalving,
    SampledHalving,
    Winnow,
    WinnowDemotion,
    WinnowBalanced,
    InfiniteWinnow,
    Halving,
    Majority,
    Greedy,
    Pair,
    Optimal,
}

impl Algorithm {
    /// Every learner, with its name and what a report calls it.
    pub const ALL: [(Algorithm, &'static str, &'static str); 22] = [
        (Self::Implicants, "implicants", "implicants by group testing"),
        (Self::Cdnf, "cdnf", "Bshouty's CDNF"),
        (Self::TruthTable, "truth-table", "truth table"),
        (Self::Elimination, "elimination", "Valiant's elimination"),
        (Self::DecisionLists, "decision-lists", "Rivest's decision lists"),
        (Self::Parity, "parity", "one query a variable"),
        (Self::GaussianElimination, "gaussian-elimination", "Gaussian elimination"),
        (Self::MonotoneDnf, "monotone-dnf", "Angluin's monotone DNF"),
        (Self::MonotoneBorder, "monotone-border", "minterms and maxterms"),
        (Self::ReadOnce, "read-once", "read-once witnesses"),
        (Self::Horn, "horn", "Angluin, Frazier and Pitt's Horn"),
        (Self::ProperHalving, "proper-halving", "proper halving"),
        (Self::SampledHalving, "sampled-halving", "halving by a sampled majority"),
        (Self::Winnow, "winnow", "Winnow"),
        (Self::WinnowDemotion, "winnow-demotion", "Winnow with demotion"),
        (Self::WinnowBalanced, "winnow-balanced", "balanced Winnow"),
        (Self::InfiniteWinnow, "infinite-winnow", "Winnow on infinitely many attributes"),
        (Self::Halving, "halving", "halving"),
        (Self::Majority, "majority", "the majority learner of BCG Theorem 1"),
        (Self::Greedy, "greedy", "the greedy learner of BCG Theorem 3"),
        (Self::Pair, "pair", "the pair learner of BCG Theorem 4"),
        (Self::Optimal, "optimal", "the optimal learner"),
    ];

    pub(super) fn title(self) -> &'static str {
        Self::ALL[self as usize].2
    }
}

/// A way to make one learner of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "`ALL` says what each is")]
pub enum Transformation {
    Focused,
    ByTeacher,
    ByMonotonicity,
    ByLearner,
    BySampling,
    Bindings,
    Doubling,
    Squaring,
    Converging,
    Interleaved,
}

impl Transformation {
    /// Every transformation, with its name and what a report calls it.
    pub const ALL: [(Transformation, &'static str, &'static str); 10] = [
        (Self::Focused, "focused", "BHL Theorem 5"),
        (Self::ByTeacher, "by-teacher", "BHL Theorem 7"),
        (Self::ByMonotonicity, "by-monotonicity", "BHL Corollary 8"),
        (Self::ByLearner, "by-learner", "BHL Corollary 9"),
        (Self::BySampling, "by-sampling", "BHL Theorem 7, randomised"),
        (Self::Bindings, "bindings", "BHL Lemma 2"),
        (Self::Doubling, "doubling", "BHL Theorem 1"),
        (Self::Squaring, "squaring", "BHL Theorem 3"),
        (Self::Converging, "converging", "BHL's converging procedure"),
        (Self::Interleaved, "interleaved", "BHL Theorem 3 and the converging procedure in turn"),
    ];

    pub(super) fn title(self) -> &'static str {
        Self::ALL[self as usize].2
    }

    /// Whether it takes a learner of finitely many attributes to infinitely many.
    pub(super) fn is_to_infinite(self) -> bool {
        use Transformation::*;
        matches!(self, Bindings | Doubling | Squaring | Converging | Interleaved)
    }
}

/// The learner to run: `LEARNER`, `TRANSFORMATION:LEARNER`, or `TRANSFORMATION` for that of the
/// best learner. With neither, the best of all is chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LearnerName {
    /// The transformation.
    pub transformation: Option<Transformation>,
    /// The learner.
    pub algorithm: Option<Algorithm>,
}

impl FromStr for LearnerName {
    type Err = String;

    fn from_str(text: &str) -> Result<LearnerName, String> {
        fn find<T: Copy>(all: &[(T, &str, &str)], name: &str) -> Option<T> {
            all.iter().find(|known| known.1.eq_ignore_ascii_case(name)).map(|known| known.0)
        }
        let (outer, inner) = text.split_once(':').unwrap_or((text, text));
        match (find(&Transformation::ALL, outer), find(&Algorithm::ALL, inner)) {
            (transformation, algorithm)
                if transformation.iter().count() + algorithm.iter().count()
                    == text.split(':').count() =>
            {
                Ok(LearnerName { transformation, algorithm })
            }
            _ => Err(format!(
                "a learner is LEARNER, TRANSFORMATION or TRANSFORMATION:LEARNER. The learners are \
                 {}. The transformations are {}",
                Algorithm::ALL.iter().map(|known| known.1).join(", "),
                Transformation::ALL.iter().map(|known| known.1).join(", ")
            )),
        }
    }
}

impl fmt::Display for LearnerName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let outer = self.transformation.map(|t| Transformation::ALL[t as usize].1);
        let inner = self.algorithm.map(|a| Algorithm::ALL[a as usize].1);
        f.pad(&outer.into_iter().chain(inner).join(":"))
    }
}
