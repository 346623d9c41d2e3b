//! What a learner may take from the promise of a class.

use super::Class::{self, *};

/// A promise that the target, or its negation, is a DNF of narrow terms.
#[derive(Clone, Copy)]
pub(super) struct Form {
    /// The most literals in a term.
    pub width: usize,
    /// Whether that holds of the negation, so that the target is a CNF.
    pub is_cnf: bool,
    /// Whether the terms may need negated variables.
    pub negations: bool,
}

impl Class {
    /// Its form. A class that promises none is taken for disjunctions.
    pub(super) fn form(self) -> Form {
        let (width, is_cnf) = match self {
            KDnf(k) | Juntas(k) => (k, false),
            // A DNF of m terms is also a CNF with m literals in a clause.
            KCnf(k) | Dnf(Some(k)) | MonotoneDnf(Some(k)) => (k, true),
            Singletons | Monomials | MonotoneMonomials => (1, true),
            _ => (1, false),
        };
        Form { width, is_cnf, negations: is_cnf || !self.is_monotone() }
    }

    /// Whether the terms or clauses of its [`Class::form`] are its own.
    pub(super) fn has_narrow_terms(self) -> bool {
        matches!(self, KDnf(_) | KCnf(_) | Juntas(_) | Singletons)
            || matches!(self, Monomials | MonotoneMonomials | Clauses | MonotoneClauses)
    }

    pub(super) fn is_monotone(self) -> bool {
        matches!(self, MonotoneDnf(_) | Thresholds) || self.is_monotone_read_once()
    }

    pub(super) fn is_monotone_read_once(self) -> bool {
        matches!(self, MonotoneReadOnce | MonotoneMonomials | MonotoneClauses)
    }

    /// The size in which a proper learner is promised the target, if any.
    pub(super) fn size(self) -> Option<usize> {
        match self {
            Dnf(size) | DecisionTree(size) | DecisionList(size) => size,
            BranchingProgram(size) | Formula(size) => size,
            _ => None,
        }
    }
}
