//! What the teacher has said so far.

use super::Representation;
use crate::Cancel;
use crate::learn::representation::size_of;
use crate::logic::{Assignment, Circuit, Dnf, Gates, Lit, Prover, Term, Wire};
use crate::protocol::{Stop, Teacher};

pub(super) struct Evidence<R> {
    pub examples: Vec<(Assignment, bool)>,
    /// Cubes on each of which the target equals a formula.
    pub confirmed: Vec<(Term, R)>,
}

impl<R> Default for Evidence<R> {
    fn default() -> Self {
        Evidence { examples: Vec::new(), confirmed: Vec::new() }
    }
}

impl<R: Representation> Evidence<R> {
    pub fn confirmed_cubes(&self) -> Dnf {
        self.confirmed.iter().map(|(cube, _)| cube.clone()).collect()
    }

    /// Whether every value of the target is confirmed.
    pub fn is_complete(&self) -> bool {
        self.confirmed_cubes().covers(&Term::default())
    }

    /// Makes examples of those `points` that lie in a confirmed cube.
    pub fn label_confirmed(&mut self, points: impl IntoIterator<Item = Assignment>) {
        self.examples.extend(points.into_iter().filter_map(|x| {
            let label = self.confirmed.iter().find(|(cube, _)| cube.eval(&x))?.1.eval(&x);
            Some((x, label))
        }));
    }

    /// A counterexample to `h` on `cube` that follows from the confirmed cubes, and so is free.
    pub fn refute(
        &self,
        teacher: &dyn Teacher,
        cube: &Term,
        h: &R,
    ) -> Result<Option<(Assignment, bool)>, Stop> {
        let mut prover = Prover::default();
        let claimed = wire(h, &mut prover.circuit);
        for (other, known) in &self.confirmed {
            let Some(both) = cube.and(other) else { continue };
            let known_wire = wire(known, &mut prover.circuit);
            let wrong = prover.circuit.xor(claimed, known_wire);
            if let Some(model) = prover.satisfy(wrong, &both, &teacher.cancellation())? {
                let mut x = Assignment::constant(teacher.vars(), false);
                x.impose(&model);
                let label = known.eval(&x);
                return Ok(Some((x, label)));
            }
        }
        Ok(None)
    }

    /// The target, once the evidence is complete, in as small a form as is easy to find.
    pub fn assemble(&self, cancel: &Cancel) -> R {
        let joined = self.join(&Term::default());
        let cover = Circuit::from_fn(|circuit| wire(&joined, circuit)).cover(true, cancel);
        cover.and_then(|dnf| R::from_dnf(&dnf.minimised(), size_of(&joined))).unwrap_or(joined)
    }

    fn join(&self, cube: &Term) -> R {
        let overlapping = self.confirmed.iter().filter(|(other, _)| !cube.clashes(other));
        let unset = |other: &Term| -> Vec<Lit> {
            other.lits().iter().copied().filter(|&lit| !cube.contains(lit)).collect()
        };
        let nearest =
            overlapping.map(|(other, h)| (unset(other), h)).min_by_key(|near| near.0.len());
        let (unset, h) = nearest.expect("the confirmed cubes cover everything");
        let Some(var) = unset.first().map(|lit| lit.var()) else { return h.clone() };
        let [low, high] = [false, true].map(|value| self.join(&cube.with(Lit::new(var, value))));
        R::join(var, low, high)
    }
}

fn wire(member: &impl Representation, circuit: &mut Circuit) -> Wire {
    member.build(circuit).expect("a representation has a circuit")
}
