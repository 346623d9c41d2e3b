//! Unit propagation on a partial configuration.
//!
//! It answers most questions about constraints in microseconds, where a SAT call would have to
//! set every variable. The few that it cannot answer go to the solver.

use rustc_hash::FxHashMap;

use super::knob::Knob;
use super::names::Space;
use crate::logic::{Assignment, Lit};

/// Clauses, indexed by their literals.
#[derive(Clone, Default)]
pub struct Clauses {
    pub list: Vec<Vec<Lit>>,
    containing: FxHashMap<Lit, Vec<usize>>,
}

impl Clauses {
    pub fn push(&mut self, mut clause: Vec<Lit>) {
        clause.sort_unstable();
        clause.dedup();
        clause
            .iter()
            .for_each(|&lit| self.containing.entry(lit).or_default().push(self.list.len()));
        self.list.push(clause);
    }
}

/// Values for some variables, auxiliary ones included.
#[derive(Clone, Default)]
pub struct Partial {
    known: Assignment,
    values: Assignment,
    /// The literals that have been made true, in that order.
    pub trail: Vec<Lit>,
}

impl Partial {
    pub fn new(vars: usize) -> Partial {
        let none = Assignment::constant(vars, false);
        Partial { known: none.clone(), values: none, trail: Vec::new() }
    }

    pub fn value(&self, lit: Lit) -> Option<bool> {
        self.known.get(lit.var()).then(|| self.values.satisfies(lit))
    }

    /// Makes `lits` true with all that they force, or changes nothing if that is a conflict.
    pub fn assume(&mut self, lits: &[Lit], space: &Space, clauses: [&Clauses; 2]) -> bool {
        let mark = self.trail.len();
        let consistent =
            lits.iter().all(|&lit| self.assign(lit)) && self.propagate(mark, space, clauses);
        if !consistent {
            self.backtrack(mark);
        }
        consistent
    }

    /// The same for a clause that has just been added to `clauses`.
    pub fn require(&mut self, clause: &[Lit], space: &Space, clauses: [&Clauses; 2]) -> bool {
        let mark = self.trail.len();
        self.satisfy(clause.iter().copied()) && self.propagate(mark, space, clauses)
    }

    /// Forgets all but the first `mark` literals of the trail.
    pub fn backtrack(&mut self, mark: usize) {
        self.trail.drain(mark..).for_each(|lit| self.known.set(lit.var(), false));
    }

    fn propagate(&mut self, mut next: usize, space: &Space, clauses: [&Clauses; 2]) -> bool {
        // The choice whose other values are being ruled out needs no look at what is left of it.
        let mut chosen = None;
        while let Some(&lit) = self.trail.get(next) {
            next += 1;
            let knob = space.knob(lit.var());
            let one_value = match knob {
                Knob::Switch(_) => true,
                _ if lit.value() => {
                    chosen = Some(knob);
                    knob.settings().all(|other| other == lit || self.assign(!other))
                }
                _ => chosen == Some(knob) || self.satisfy(knob.settings()),
            };
            let satisfied = |clauses: &&Clauses| {
                let mut weakened = clauses.containing.get(&!lit).into_iter().flatten();
                weakened.all(|&i| self.satisfy(clauses.list[i].iter().copied()))
            };
            if !one_value || !clauses.iter().all(satisfied) {
                return false;
            }
        }
        true
    }

    /// Assigns the clause's last literal that can be true. Returns whether any can.
    fn satisfy(&mut self, clause: impl Iterator<Item = Lit>) -> bool {
        let mut possible = clause.filter(|&lit| self.value(lit) != Some(false));
        match (possible.next(), possible.next()) {
            (Some(only), None) => self.assign(only),
            (first, _) => first.is_some(),
        }
    }

    fn assign(&mut self, lit: Lit) -> bool {
        self.value(lit).unwrap_or_else(|| {
            self.known.set(lit.var(), true);
            self.values.set(lit.var(), lit.value());
            self.trail.push(lit);
            true
        })
    }
}
