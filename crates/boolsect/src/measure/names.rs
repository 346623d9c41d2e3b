//! The classes of the literature, by the names that both `dims` and `learn` take.

use std::fmt;
use std::str::FromStr;

/// The largest size or width in a name.
const MAX_SIZE: usize = 1_000_000;

/// A class for each number of variables. Sizes are upper limits, and `None` is no limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum NamedClass {
    /// Every function.
    #[default]
    Any,
    /// Every function, to be learned by Bshouty's CDNF.
    Cdnf,
    /// DNFs of so many terms.
    Dnf(Option<usize>),
    /// Monotone DNFs of so many terms.
    MonotoneDnf(Option<usize>),
    /// Decision trees of so many leaves.
    DecisionTree(Option<usize>),
    /// Decision lists of so many rules, the default included.
    DecisionList(Option<usize>),
    /// Branching programs of so many tests.
    BranchingProgram(Option<usize>),
    /// Formulas of AND and OR over so many literals.
    Formula(Option<usize>),
    /// DNFs with so many literals a term; disjunctions for 1.
    KDnf(usize),
    /// CNFs with so many literals a clause; conjunctions for 1.
    KCnf(usize),
    /// Decision lists with so many literals a test.
    KDecisionList(usize),
    /// The functions of so many variables.
    Juntas(usize),
    /// The functions that accept exactly one point.
    Singletons,
    /// Conjunctions of literals on distinct variables. The empty one is 1, and 0 is none.
    Monomials,
    /// Conjunctions of variables.
    MonotoneMonomials,
    /// The negations of monomials.
    Clauses,
    /// Disjunctions of variables.
    MonotoneClauses,
    /// Sums of variables modulo 2.
    Parities,
    /// Parities and their negations.
    Affine,
    /// "At least r of these k variables", and the constants.
    Thresholds,
    /// "A weighted sum of the variables reaches a threshold".
    LinearThresholds,
    /// Conjunctions of clauses with at most one positive literal.
    Horn,
    /// Formulas of AND, OR and NOT that name each variable at most once, and the constants.
    ReadOnce,
    /// The same without NOT.
    MonotoneReadOnce,
}

/// A name that is no [`NamedClass`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "no class is called {0:?}; there are {names}, with M from 1 and K from 0, up to {MAX_SIZE}",
    names = NamedClass::NAMES.join(", ")
)]
pub struct UnknownClass(String);

impl NamedClass {
    /// How each class is written. M is a size and K a width.
    pub const NAMES: [&'static str; 26] = [
        "any",
        "cdnf",
        "dnf[:M]",
        "monotone-dnf[:M]",
        "decision-tree[:M]",
        "decision-list[:M]",
        "branching-program[:M]",
        "formula[:M]",
        "k-dnf:K",
        "k-cnf:K",
        "k-decision-list:K",
        "juntas:K",
        "conjunctions",
        "disjunctions",
        "singletons",
        "monomials",
        "monotone-monomials",
        "clauses",
        "monotone-clauses",
        "parities",
        "affine",
        "thresholds",
        "linear-thresholds",
        "horn",
        "read-once",
        "monotone-read-once",
    ];

    /// What its number counts, where the literature has it both ways.
    pub fn note(self) -> Option<String> {
        let NamedClass::DecisionList(Some(m)) = self else { return None };
        Some(format!("{self} limits the rules; k-decision-list:{m} limits the literals in a test"))
    }
}

impl FromStr for NamedClass {
    type Err = UnknownClass;

    /// Singular and plural are alike, `3-cnf` is `k-cnf:3`, and `3-term-dnf` is `dnf:3`.
    fn from_str(text: &str) -> Result<Self, UnknownClass> {
        use NamedClass::*;
        let (lower, unknown) = (text.to_lowercase(), || UnknownClass(text.to_owned()));
        let (name, number) = match (lower.split_once(':'), lower.split_once('-')) {
            (Some((name, number)), _) => (name.to_owned(), Some(number)),
            (_, Some((k, name))) if k.parse::<usize>().is_ok() => (format!("k-{name}"), Some(k)),
            _ => (lower.clone(), None),
        };
        let size =
            |number: &str| number.parse().ok().filter(|&n| n <= MAX_SIZE).ok_or_else(unknown);
        Ok(match (name.strip_suffix('s').unwrap_or(&name), number.map(size).transpose()?) {
            ("any" | "all" | "all-function", None) => Any,
            ("cdnf", None) => Cdnf,
            ("dnf", size) | ("k-term-dnf", size @ Some(_)) => Dnf(size),
            ("monotone-dnf" | "monotone", size) | ("k-term-monotone-dnf", size @ Some(_)) => {
                MonotoneDnf(size)
            }
            ("decision-tree", size @ (None | Some(1..))) => DecisionTree(size),
            ("decision-list", size @ (None | Some(1..))) => DecisionList(size),
            ("branching-program", size @ (None | Some(1..))) => BranchingProgram(size),
            ("formula", size @ (None | Some(1..))) => Formula(size),
            ("k-dnf", Some(k)) => KDnf(k),
            ("k-cnf", Some(k)) => KCnf(k),
            ("k-decision-list", Some(k)) => KDecisionList(k),
            ("junta" | "k-junta", Some(k)) => Juntas(k),
            ("conjunction", None) => KCnf(1),
            ("disjunction", None) => KDnf(1),
            ("singleton", None) => Singletons,
            ("monomial", None) => Monomials,
            ("monotone-monomial" | "monotone-conjunction", None) => MonotoneMonomials,
            ("clause", None) => Clauses,
            ("monotone-clause" | "monotone-disjunction", None) => MonotoneClauses,
            ("paritie" | "parity", None) => Parities,
            ("affine", None) => Affine,
            ("threshold" | "thresholds-r-of-k", None) => Thresholds,
            ("linear-threshold", None) => LinearThresholds,
            ("horn", None) => Horn,
            ("read-once", None) => ReadOnce,
            ("monotone-read-once", None) => MonotoneReadOnce,
            _ => return Err(unknown()),
        })
    }
}

impl fmt::Display for NamedClass {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        use NamedClass::*;
        let (name, number) = match *self {
            Any => ("any", None),
            Cdnf => ("cdnf", None),
            Dnf(size) => ("dnf", size),
            MonotoneDnf(size) => ("monotone-dnf", size),
            DecisionTree(size) => ("decision-tree", size),
            DecisionList(size) => ("decision-list", size),
            BranchingProgram(size) => ("branching-program", size),
            Formula(size) => ("formula", size),
            KCnf(1) => ("conjunctions", None),
            KDnf(1) => ("disjunctions", None),
            KDnf(k) => ("k-dnf", Some(k)),
            KCnf(k) => ("k-cnf", Some(k)),
            KDecisionList(k) => ("k-decision-list", Some(k)),
            Juntas(k) => ("juntas", Some(k)),
            Singletons => ("singletons", None),
            Monomials => ("monomials", None),
            MonotoneMonomials => ("monotone-monomials", None),
            Clauses => ("clauses", None),
            MonotoneClauses => ("monotone-clauses", None),
            Parities => ("parities", None),
            Affine => ("affine", None),
            Thresholds => ("thresholds", None),
            LinearThresholds => ("linear-thresholds", None),
            Horn => ("horn", None),
            ReadOnce => ("read-once", None),
            MonotoneReadOnce => ("monotone-read-once", None),
        };
        f.write_str(name)?;
        number.map_or(Ok(()), |number| write!(f, ":{number}"))
    }
}
