//! What targets and hypotheses have in common, whatever their representation.

use super::gates::Substituting;
use super::{Assignment, Cnf, Dnf, Expr, Gates, Lit, SparseAssignment, Term, Var, Wire};

/// A Boolean function in some representation. Only [`Formula::eval`] is required.
pub trait Formula {
    /// The value on `x`.
    fn eval(&self, x: &Assignment) -> bool;

    /// Builds the function from `gates`, which lets a teacher compare it with another by SAT.
    /// `None` says that it can only be evaluated.
    fn build(&self, _gates: &mut dyn Gates) -> Option<Wire> {
        None
    }

    /// The formula itself, if it is a DNF.
    fn as_dnf(&self) -> Option<Dnf> {
        None
    }

    /// Its size in its own representation, if that has a measure.
    fn size(&self) -> Option<usize> {
        None
    }

    /// If it is known to be unate, the assignment to `vars` variables towards which no flip makes it
    /// false. A teacher then need not search the variables that the target lacks.
    fn top(&self, _vars: usize) -> Option<Assignment> {
        None
    }
}

macro_rules! formula_through_pointer {
    ($($pointer:ty),*) => {$(
        impl<F: Formula + ?Sized> Formula for $pointer {
            fn eval(&self, x: &Assignment) -> bool {
                F::eval(self, x)
            }

            fn build(&self, gates: &mut dyn Gates) -> Option<Wire> {
                F::build(self, gates)
            }

            fn as_dnf(&self) -> Option<Dnf> {
                F::as_dnf(self)
            }

            fn size(&self) -> Option<usize> {
                F::size(self)
            }

            fn top(&self, vars: usize) -> Option<Assignment> {
                F::top(self, vars)
            }
        }
    )*};
}

formula_through_pointer!(&F, Box<F>);

impl Formula for Dnf {
    fn eval(&self, x: &Assignment) -> bool {
        Dnf::eval(self, x)
    }

    fn build(&self, gates: &mut dyn Gates) -> Option<Wire> {
        Some(self.terms.iter().fold(Wire::constant(false), |any, term| {
            let term = gates.term(term);
            gates.or(any, term)
        }))
    }

    fn as_dnf(&self) -> Option<Dnf> {
        Some(self.clone())
    }

    fn size(&self) -> Option<usize> {
        Some(self.terms.len())
    }
}

/// Every variable counts as an input, auxiliary or not.
impl Formula for Cnf {
    fn eval(&self, x: &Assignment) -> bool {
        self.clauses.iter().all(|clause| clause.iter().any(|&lit| x.satisfies(lit)))
    }

    fn build(&self, gates: &mut dyn Gates) -> Option<Wire> {
        Some(self.clauses.iter().fold(Wire::constant(true), |all, clause| {
            let clause = clause.iter().fold(Wire::constant(false), |any, &lit| {
                let lit = gates.lit(lit);
                gates.or(any, lit)
            });
            gates.and(all, clause)
        }))
    }

    fn size(&self) -> Option<usize> {
        Some(self.clauses.len())
    }
}

impl Formula for Expr {
    fn eval(&self, x: &Assignment) -> bool {
        Expr::eval(self, x)
    }

    fn build(&self, gates: &mut dyn Gates) -> Option<Wire> {
        let parts = match self {
            Expr::Lit(lit) => return Some(gates.lit(*lit)),
            Expr::Not(inner) => return Some(!inner.build(gates)?),
            Expr::And(parts) | Expr::Xor(parts) | Expr::Or(parts) => parts,
        };
        parts.iter().try_fold(Wire::constant(matches!(self, Expr::And(_))), |so_far, part| {
            let part = part.build(gates)?;
            Some(match self {
                Expr::And(_) => gates.and(so_far, part),
                Expr::Xor(_) => gates.xor(so_far, part),
                _ => gates.or(so_far, part),
            })
        })
    }

    /// The number of leaves.
    fn size(&self) -> Option<usize> {
        match self {
            Expr::Lit(_) => Some(1),
            Expr::Not(inner) => inner.size(),
            Expr::And(parts) | Expr::Xor(parts) | Expr::Or(parts) => {
                parts.iter().map(Expr::size).sum()
            }
        }
    }
}

/// A closure as a formula that can only be evaluated.
#[derive(Clone, Copy, Debug)]
pub struct Closure<F>(pub F);

impl<F: Fn(&Assignment) -> bool> Formula for Closure<F> {
    fn eval(&self, x: &Assignment) -> bool {
        self.0(x)
    }
}

/// The negation of a formula.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Negation<F>(pub F);

impl<F: Formula> Formula for Negation<F> {
    fn eval(&self, x: &Assignment) -> bool {
        !self.0.eval(x)
    }

    fn build(&self, gates: &mut dyn Gates) -> Option<Wire> {
        Some(!self.0.build(gates)?)
    }

    fn top(&self, vars: usize) -> Option<Assignment> {
        self.0.top(vars).map(|top| top.combine(&top, |word, _| !word))
    }
}

/// A formula on a few variables, placed among many (BHL section 2).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Embedded<F> {
    /// The formula, on the variables `0..vars.len()`.
    pub formula: F,
    /// The distinct variables that those stand for.
    pub vars: Vec<Var>,
}

impl<F: Formula> Embedded<F> {
    /// The value on an assignment to infinitely many variables.
    pub fn eval_sparse(&self, x: &SparseAssignment) -> bool {
        self.formula.eval(&self.vars.iter().map(|&var| x.get(var)).collect())
    }
}

impl<F: Formula> Formula for Embedded<F> {
    fn eval(&self, x: &Assignment) -> bool {
        self.formula.eval(&self.vars.iter().map(|&var| x.get(var)).collect())
    }

    fn build(&self, gates: &mut dyn Gates) -> Option<Wire> {
        let input = |gates: &mut dyn Gates, var: Var| gates.input(self.vars[var]);
        self.formula.build(&mut Substituting { gates, input })
    }

    fn as_dnf(&self) -> Option<Dnf> {
        let place = |lit: &Lit| Lit::new(self.vars[lit.var()], lit.value());
        let dnf = self.formula.as_dnf()?;
        dnf.terms.iter().map(|term| Term::new(term.lits().iter().map(place))).collect()
    }

    fn size(&self) -> Option<usize> {
        self.formula.size()
    }
}
