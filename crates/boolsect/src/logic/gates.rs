//! The gates from which every formula can be built, whatever is made of them.

use std::ops::Not;

use super::{Lit, Term, Var};

/// A value in the making. Only the [`Gates`] that returned it know what it stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Wire(pub(super) u64);

impl Wire {
    /// True or false, for any [`Gates`].
    pub const fn constant(value: bool) -> Wire {
        Wire(if value { !0 } else { 0 })
    }

    /// The wire itself if `sign` is true, and else its negation.
    pub fn signed(self, sign: bool) -> Wire {
        if sign { self } else { !self }
    }
}

impl Not for Wire {
    type Output = Wire;

    fn not(self) -> Wire {
        Wire(!self.0)
    }
}

/// What a [`Formula`](super::Formula) describes itself to. The one description serves to build a
/// [`Circuit`](super::Circuit) for the SAT solver, and to evaluate 64 assignments at a time.
pub trait Gates {
    /// The variable `var`.
    fn input(&mut self, var: Var) -> Wire;

    /// `a & b`.
    fn and(&mut self, a: Wire, b: Wire) -> Wire;

    /// `a ^ b`.
    fn xor(&mut self, a: Wire, b: Wire) -> Wire;

    /// `a | b`.
    fn or(&mut self, a: Wire, b: Wire) -> Wire {
        !self.and(!a, !b)
    }

    /// `then` where `test` holds, and `otherwise` elsewhere.
    fn branch(&mut self, test: Wire, then: Wire, otherwise: Wire) -> Wire {
        let (then, otherwise) = (self.and(test, then), self.and(!test, otherwise));
        self.or(then, otherwise)
    }

    /// A variable or its negation.
    fn lit(&mut self, lit: Lit) -> Wire {
        self.input(lit.var()).signed(lit.value())
    }

    /// A conjunction of literals.
    fn term(&mut self, term: &Term) -> Wire {
        term.lits().iter().fold(Wire::constant(true), |all, &lit| {
            let lit = self.lit(lit);
            self.and(all, lit)
        })
    }
}

/// Gates that evaluate 64 assignments at once, given each variable's 64 values.
pub(crate) struct Columns<F>(pub F);

impl<F: FnMut(Var) -> u64> Columns<F> {
    /// The 64 values of `formula`, unless it has no circuit.
    pub fn eval(mut self, formula: &(impl super::Formula + ?Sized)) -> Option<u64> {
        Some(formula.build(&mut self)?.0)
    }
}

impl<F: FnMut(Var) -> u64> Gates for Columns<F> {
    fn input(&mut self, var: Var) -> Wire {
        Wire(self.0(var))
    }

    fn and(&mut self, a: Wire, b: Wire) -> Wire {
        Wire(a.0 & b.0)
    }

    fn xor(&mut self, a: Wire, b: Wire) -> Wire {
        Wire(a.0 ^ b.0)
    }
}

/// Gates that put what `input` makes in the place of each variable.
pub(crate) struct Substituting<'a, F> {
    pub gates: &'a mut dyn Gates,
    pub input: F,
}

impl<F: FnMut(&mut dyn Gates, Var) -> Wire> Gates for Substituting<'_, F> {
    fn input(&mut self, var: Var) -> Wire {
        (self.input)(self.gates, var)
    }

    fn and(&mut self, a: Wire, b: Wire) -> Wire {
        self.gates.and(a, b)
    }

    fn xor(&mut self, a: Wire, b: Wire) -> Wire {
        self.gates.xor(a, b)
    }
}
