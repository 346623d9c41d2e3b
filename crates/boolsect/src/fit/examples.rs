//! A table with labels.

use std::borrow::Cow;

use super::noise::Part;
use super::{Confusion, Mask, Table};
use crate::logic::{Assignment, Dnf};

/// Labelled rows of a table. A row with neither label is ignored.
#[derive(Clone, Debug)]
pub struct Examples<'a> {
    /// The assignments.
    pub table: &'a Table,
    /// The rows labelled true.
    pub positive: Mask,
    /// The rows labelled false.
    pub negative: Mask,
    /// The variables that a formula may name.
    pub allowed: Cow<'a, Assignment>,
    /// Whether labels may be wrong, at rates that are not known. If not, formulas fit exactly.
    pub noisy: bool,
}

impl<'a> Examples<'a> {
    /// Exact labels, and every variable allowed.
    pub fn new(table: &'a Table, positive: Mask, negative: Mask) -> Self {
        let allowed = Cow::Owned(Assignment::constant(table.vars(), true));
        Examples { table, positive, negative, allowed, noisy: false }
    }

    /// How the labels compare with `dnf`.
    pub fn confusion(&self, dnf: &Dnf) -> Confusion {
        self.confusion_of(&self.table.cover_dnf(dnf))
    }

    /// How the labels compare with a formula that holds in the rows `covered`.
    pub(super) fn confusion_of(&self, covered: &Mask) -> Confusion {
        let hits = covered.and(&self.positive).count();
        let leaks = covered.and(&self.negative).count();
        let (strays, rejects) = (self.positive.count() - hits, self.negative.count() - leaks);
        Confusion { hits, leaks, strays, rejects }
    }

    /// The hits and leaks of each term. A row goes to the steadiest term that holds in it.
    pub(super) fn parts(&self, dnf: &Dnf) -> Vec<Part> {
        let part =
            |rows: &Mask| (rows.and(&self.positive).count(), rows.and(&self.negative).count());
        let mut covers: Vec<_> =
            dnf.terms.iter().map(|t| self.table.cover(t)).enumerate().collect();
        covers.sort_by_cached_key(|(_, rows)| {
            let (hits, leaks) = part(rows);
            (leaks + 1) * 1000 / (hits + leaks + 2)
        });
        let (mut parts, mut taken) = (vec![(0, 0); covers.len()], self.table.none());
        for (i, rows) in covers {
            (parts[i], taken) = (part(&rows.minus(&taken)), taken.or(&rows));
        }
        parts
    }

    /// The log-probability of the labels, given `dnf`.
    pub(super) fn ln_likelihood(&self, dnf: &Dnf) -> f64 {
        let confusion = self.confusion(dnf);
        // A term that holds everywhere, at a rate of its own, would only be strays by another name.
        let several = dnf.terms.len() > 1 && dnf.terms.iter().all(|term| term.width() > 0);
        match (self.noisy, confusion.errors()) {
            (true, _) if several => confusion.ln_likelihood(&self.parts(dnf)),
            (true, _) => confusion.ln_likelihood(&[]),
            (false, 0) => 0.0,
            (false, _) => f64::NEG_INFINITY,
        }
    }
}
