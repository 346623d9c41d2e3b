//! Weighted votes of terms, which are Winnow's hypotheses.

use itertools::Itertools;

use super::{Assignment, Formula, Gates, Term, Wire};

/// True where the weights of the true terms add up to the threshold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Threshold {
    terms: Vec<(Term, u64)>,
    threshold: u64,
}

impl Threshold {
    /// The vote of `terms`, each with its weight. A literal that comes right after its negation is
    /// merged with it, so that a vote of single literals is seen to be unate.
    pub fn new(terms: impl IntoIterator<Item = (Term, u64)>, mut threshold: u64) -> Threshold {
        let mut kept: Vec<(Term, u64)> = vec![];
        for (term, mut weight) in terms {
            if let (Some((last, last_weight)), &[lit]) = (kept.last_mut(), term.lits())
                && last.lits() == [!lit]
            {
                let sure = weight.min(*last_weight);
                (weight, *last_weight) = (weight - sure, *last_weight - sure);
                threshold = threshold.saturating_sub(sure);
            }
            kept.push((term, weight));
        }
        kept.retain(|&(_, weight)| weight > 0);
        Threshold { terms: kept, threshold }
    }
}

impl Formula for Threshold {
    fn eval(&self, x: &Assignment) -> bool {
        let votes = self.terms.iter().filter(|(term, _)| term.eval(x)).map(|(_, weight)| weight);
        votes.sum::<u64>() >= self.threshold
    }

    /// Terms that decide alone need no adder, and nor do the others if they never can.
    fn build(&self, gates: &mut dyn Gates) -> Option<Wire> {
        let (mut needed, mut votes) = (self.threshold, vec![]);
        for (term, weight) in &self.terms {
            match gates.term(term) {
                wire if wire == Wire::constant(true) => needed = needed.saturating_sub(*weight),
                wire if wire == Wire::constant(false) => {}
                wire => votes.push((wire, *weight)),
            }
        }
        let (heavy, light): (Vec<_>, Vec<_>) = votes.into_iter().partition(|vote| vote.1 >= needed);
        let together = match light.iter().map(|vote| vote.1).sum::<u64>() >= needed {
            true => reaches(gates, &light, needed),
            false => Wire::constant(false),
        };
        Some(heavy.into_iter().fold(together, |any, (wire, _)| gates.or(any, wire)))
    }

    fn size(&self) -> Option<usize> {
        Some(self.terms.len())
    }

    fn top(&self, vars: usize) -> Option<Assignment> {
        let lits = || self.terms.iter().flat_map(|(term, _)| term.lits());
        let top = Assignment::from_ones(vars, lits().filter(|l| l.value()).map(|lit| lit.var()));
        lits().all(|&lit| top.satisfies(lit)).then_some(top)
    }
}

/// Whether the weights of the true wires add up to `needed`, by full adders, from the lowest bit.
fn reaches(gates: &mut dyn Gates, votes: &[(Wire, u64)], needed: u64) -> Wire {
    let (mut is_enough, mut carries) = (Wire::constant(true), vec![]);
    for bit in 0..u64::BITS {
        let set = votes.iter().filter(|vote| vote.1 >> bit & 1 == 1).map(|vote| vote.0);
        let mut column = set.chain(carries.drain(..)).collect_vec();
        while column.len() > 1 {
            let add = |wires: &[Wire]| {
                let [a, b, c] = [0, 1, 2].map(|i| *wires.get(i).unwrap_or(&Wire::constant(false)));
                let odd = gates.xor(a, b);
                carries.extend((wires.len() > 1).then(|| gates.branch(odd, c, a)));
                gates.xor(odd, c)
            };
            column = column.chunks(3).map(add).collect();
        }
        let digit = column.pop().unwrap_or(Wire::constant(false));
        is_enough = match needed >> bit & 1 {
            1 => gates.and(digit, is_enough),
            _ => gates.or(digit, is_enough),
        };
    }
    is_enough
}
