//! From a circuit back to what people read: a DNF, an expression, the relevant variables.

use rand::{Rng, SeedableRng};
use rustc_hash::FxHashMap;

use super::circuit::Node;
use super::gates::Substituting;
use super::{Circuit, Dnf, Expr, Gates, Lit, MAX_NESTING, Prover, Term, Var, Wire};
use crate::{Cancel, Random};

/// The most terms in a cover.
const MAX_TERMS: usize = 10_000;

/// A cover that reaches this many terms goes on only if it may end within [`MAX_TERMS`].
const MANY_TERMS: usize = 256;

/// The most work on a cover, in nodes times calls of the solver: a few seconds.
const MAX_WORK: usize = 300_000_000;

/// The most leaves in an expression.
const MAX_LEAVES: usize = 1_000_000;

impl Circuit {
    /// A DNF of prime implicants for the wire `self.output`, if `value` is true, or else for its
    /// negation. `None` past 10,000 terms or a few seconds' work, or once it is cancelled.
    pub fn cover(&self, value: bool, cancel: &Cancel) -> Option<Dnf> {
        let cone = self.cone(self.output.signed(value));
        let f = cone.output;
        // The cover's own gates would slow the many calls that only check an implicant.
        let (mut checker, mut finder) = (Prover::from(cone.clone()), Prover::from(cone));
        let (mut cover, mut uncovered, mut work) = (Dnf::default(), f, 0);
        while let Some(mut term) = finder.satisfy(uncovered, &Term::default(), cancel).ok()? {
            work += term.width() * checker.nodes() + finder.nodes();
            if work > MAX_WORK || cover.terms.len() == MAX_TERMS || cancel.is_cancelled() {
                return None;
            }
            if cover.terms.len() == MANY_TERMS && checker.circuit.fewest_terms() > MAX_TERMS {
                return None;
            }
            for lit in term.clone().lits().iter().rev() {
                let wider = term.without(lit.var());
                if !checker.is_satisfiable(!f, &wider, cancel).ok()? {
                    term = wider;
                }
            }
            let covered = finder.circuit.term(&term);
            uncovered = finder.circuit.and(uncovered, !covered);
            cover.terms.push(term);
        }
        Some(cover)
    }

    /// An estimate, from random points, of a lower bound on the terms of any DNF. If flipping any
    /// of s variables of a true point makes it false, a term that holds there has s literals or
    /// more. So there are at least E[f · 2^s] terms, which for a parity is exact.
    fn fewest_terms(&self) -> usize {
        const WORDS: usize = 4;
        let inputs = self.inputs();
        if WORDS * inputs.len() * self.nodes.len() > MAX_WORK / 10 {
            return 0;
        }
        let (mut rng, mut sum) = (Random::seed_from_u64(0), 0);
        for _ in 0..WORDS {
            let x: FxHashMap<Var, u64> = inputs.iter().map(|&var| (var, rng.next_u64())).collect();
            let values = self.eval_columns(|var| x[&var]);
            let flip = |&var: &Var| self.eval_columns(|v| if v == var { !x[&v] } else { x[&v] });
            let flipped: Vec<u64> = inputs.iter().map(flip).collect();
            for lane in (0..64).filter(|lane| values >> lane & 1 == 1) {
                let sensitivity = flipped.iter().filter(|&word| word >> lane & 1 == 0).count();
                // The cap keeps a few rare points from deciding.
                sum += 1 << sensitivity.min(16);
            }
        }
        sum / (64 * WORDS)
    }

    /// The variables on which the output depends, or `None` once it is cancelled.
    pub fn relevant(&self, cancel: &Cancel) -> Option<Vec<Var>> {
        let cone = self.cone(self.output);
        let mut relevant = Vec::new();
        for var in cone.inputs() {
            let mut prover = Prover::from(cone.clone());
            let input = |gates: &mut dyn Gates, v: Var| gates.input(v).signed(v != var);
            let gates = &mut Substituting { gates: &mut prover.circuit, input };
            let flipped = cone.replay(0..cone.output.node() + 1, cone.output, gates);
            let changes = prover.circuit.difference(cone.output, flipped);
            let depends = prover.is_satisfiable(changes, &Term::default(), cancel).ok()?;
            cancel.check().ok()?;
            relevant.extend(depends.then_some(var));
        }
        Some(relevant)
    }

    /// The circuit as an expression, in which each shared gate is written out again. `None` if that
    /// has over a million leaves, or nests deeper than [`Expr::parse`] reads.
    pub fn to_expr(&self) -> Option<Expr> {
        self.unfold(self.output, MAX_NESTING, &mut { MAX_LEAVES })
    }

    fn unfold(&self, wire: Wire, depth: usize, leaves: &mut usize) -> Option<Expr> {
        let positive = wire.is_positive();
        let kind = self.nodes[wire.node()];
        match kind {
            Node::False => return Some((&Dnf::constant(!positive)).into()),
            Node::Input(var) => {
                *leaves = leaves.checked_sub(1)?;
                return Some(Expr::Lit(Lit::new(var, positive)));
            }
            Node::And(..) | Node::Xor(..) => {}
        }
        // A chain of gates of one kind becomes one operator.
        let (mut open, mut parts) = (vec![wire.signed(positive)], Vec::new());
        while let Some(part) = open.pop() {
            match (kind, self.nodes[part.node()]) {
                (Node::And(..), Node::And(a, b)) | (Node::Xor(..), Node::Xor(a, b))
                    if part.is_positive() =>
                {
                    open.extend(if a.node() < b.node() { [b, a] } else { [a, b] });
                }
                _ => {
                    // A negated sum has its first part negated; a negated product all of them.
                    let keep = positive || matches!(kind, Node::Xor(..)) && !parts.is_empty();
                    parts.push(self.unfold(part.signed(keep), depth.checked_sub(1)?, leaves)?);
                }
            }
        }
        Some(match kind {
            Node::Xor(..) => Expr::Xor(parts),
            _ if positive => Expr::And(parts),
            _ => Expr::Or(parts),
        })
    }
}
