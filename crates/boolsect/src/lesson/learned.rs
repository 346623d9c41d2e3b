//! The forms and sizes of a learned function, each found when it is first needed.

use std::cell::OnceCell;

use super::Class;
use crate::Cancel;
use crate::logic::{Circuit, Dnf, Expr, Formula, Var};
use crate::protocol::Shape;

/// Larger DNFs are left as they are: minimising takes cubic time.
const MAX_MINIMISED: usize = 150;

pub(super) struct Learned<'a> {
    circuit: Circuit,
    /// The learner's own result, if that is a DNF.
    own: Option<Dnf>,
    cancel: &'a Cancel,
    covers: [OnceCell<Option<Dnf>>; 2],
    relevant: OnceCell<Option<Vec<Var>>>,
}

impl<'a> Learned<'a> {
    /// `None` if `result` can only be evaluated.
    pub fn new(result: &dyn Formula, cancel: &'a Cancel) -> Option<Self> {
        let circuit = Circuit::of(result)?;
        let (covers, relevant) = Default::default();
        Some(Learned { circuit, own: result.as_dnf(), cancel, covers, relevant })
    }

    /// A short DNF of the function, for true, or of its negation.
    pub fn cover(&self, value: bool) -> Option<&Dnf> {
        let find = || {
            let own = self.own.clone().filter(|_| value);
            let found = own.into_iter().chain(self.circuit.cover(value, self.cancel));
            let tidy =
                |dnf: Dnf| if dnf.terms.len() <= MAX_MINIMISED { dnf.minimised() } else { dnf };
            found.map(tidy).min_by_key(|dnf| (dnf.terms.len(), dnf.lits().count()))
        };
        self.covers[usize::from(value)].get_or_init(find).as_ref()
    }

    pub fn relevant_vars(&self) -> Option<&Vec<Var>> {
        self.relevant.get_or_init(|| self.circuit.relevant(self.cancel)).as_ref()
    }

    /// The function in the form that suits `class`, or in whichever is shorter.
    pub fn expr(&self, class: Class) -> Option<Expr> {
        let dnf = || self.cover(true).map(Expr::from);
        let cnf = || {
            let clause = |term: &crate::logic::Term| {
                Expr::Or(term.lits().iter().map(|&lit| Expr::Lit(!lit)).collect())
            };
            Some(Expr::And(self.cover(false)?.terms.iter().map(clause).collect()))
        };
        let preferred = match class {
            Class::KCnf(_) | Class::Horn => cnf(),
            Class::Dnf(_) | Class::KDnf(_) | Class::MonotoneDnf(_) => dnf(),
            _ => None,
        };
        preferred.or_else(|| dnf().into_iter().chain(self.circuit.to_expr()).min_by_key(Expr::size))
    }
}

impl Shape for Learned<'_> {
    fn relevant(&self) -> Option<usize> {
        self.relevant_vars().map(Vec::len)
    }

    fn terms(&self) -> Option<usize> {
        self.cover(true).map(|dnf| dnf.terms.len())
    }

    /// The prime implicates of a Horn function are Horn clauses.
    fn clauses(&self) -> Option<usize> {
        self.cover(false).map(|dnf| dnf.terms.len())
    }
}
