//! Questions about a growing circuit, put to one incremental SAT solver.

use super::circuit::Node;
use super::{Circuit, Columns, Lit, Solver, Term, Var, Wire};
use crate::{Cancel, Cancelled};

/// The solver searches in rounds of this many conflicts.
const CONFLICTS: u64 = 5000;

/// The token is looked at each time this many nodes have been given to the solver.
const NODES: usize = 1 << 14;

/// A circuit, and a solver that has the clauses of the nodes asked about so far. The solver's
/// variables are the nodes' numbers.
#[derive(Default)]
pub(crate) struct Prover {
    pub circuit: Circuit,
    solver: Solver,
    encoded: Vec<bool>,
    /// The nodes to be encoded next. Some are left if the work was cancelled.
    open: Vec<usize>,
}

impl From<Circuit> for Prover {
    fn from(circuit: Circuit) -> Self {
        Prover { circuit, ..Prover::default() }
    }
}

impl Prover {
    /// The number of nodes in the circuit.
    pub fn nodes(&self) -> usize {
        self.circuit.nodes.len()
    }

    /// A cube inside `within` on which `wire` is true, if there is one. It sets every variable that
    /// is wired to `wire`.
    pub fn satisfy(
        &mut self,
        wire: Wire,
        within: &Term,
        cancel: &Cancel,
    ) -> Result<Option<Term>, Cancelled> {
        Ok(self.is_satisfiable(wire, within, cancel)?.then(|| self.model(wire, within)))
    }

    /// As [`Prover::satisfy`], but it searches for one round only. So `None` proves nothing.
    pub fn satisfy_soon(&mut self, wire: Wire, within: &Term) -> Option<Term> {
        let assumed = self.pose(wire, within, &Cancel::new()).ok()?;
        self.solver.solve_assuming_within(&assumed, CONFLICTS)?.then(|| self.model(wire, within))
    }

    /// The cube that the solver has just found.
    fn model(&self, wire: Wire, within: &Term) -> Term {
        let value = |node| self.solver.value(node) == Some(true);
        let model = self.circuit.inputs_of(wire).map(|(var, node)| Lit::new(var, value(node)));
        let cube = Term::new(model.chain(within.lits().iter().copied()));
        cube.expect("the model keeps to the assumptions")
    }

    /// As [`Prover::satisfy`], but it only tries what differs from one of `models` in one variable,
    /// all at once. So `None` proves nothing. It tries nothing if over 64 variables are wired in.
    pub fn satisfy_near<'a>(
        &self,
        wire: Wire,
        within: &Term,
        models: impl IntoIterator<Item = &'a Term>,
    ) -> Option<Term> {
        let mut inputs: Vec<Var> = self.circuit.inputs_of(wire).map(|(var, _)| var).collect();
        if inputs.len() > 64 {
            return None;
        }
        inputs.sort_unstable();
        let nodes: Vec<usize> = self.circuit.reached(wire).collect();
        models.into_iter().find_map(|model| {
            // Lane i has input i flipped, unless the cube fixes it.
            let column = |var: Var| match within.value(var) {
                Some(value) => Wire::constant(value).0,
                None => {
                    let lane = inputs.partition_point(|&other| other < var);
                    Wire::constant(model.value(var) == Some(true)).0 ^ 1 << lane
                }
            };
            let hits = self.circuit.replay(nodes.iter().copied(), wire, &mut Columns(&column)).0;
            let lane = (hits != 0).then(|| hits.trailing_zeros())?;
            let found = inputs.iter().map(|&var| Lit::new(var, column(var) >> lane & 1 == 1));
            Term::new(found.chain(within.lits().iter().copied()))
        })
    }

    /// Whether `wire` is true somewhere inside `within`.
    pub fn is_satisfiable(
        &mut self,
        wire: Wire,
        within: &Term,
        cancel: &Cancel,
    ) -> Result<bool, Cancelled> {
        let assumed = self.pose(wire, within, cancel)?;
        loop {
            match self.solver.solve_assuming_within(&assumed, CONFLICTS) {
                Some(satisfiable) => return Ok(satisfiable),
                None => cancel.check()?,
            }
        }
    }

    /// Gives the solver the clauses of a question, and returns its assumptions.
    fn pose(&mut self, wire: Wire, within: &Term, cancel: &Cancel) -> Result<Vec<Lit>, Cancelled> {
        self.solver.cancel_by(cancel);
        self.encode(wire, cancel)?;
        let input = |lit: &Lit| Some(self.circuit.find_input(lit.var())?.signed(lit.value()));
        Ok(within.lits().iter().filter_map(input).chain([wire]).map(lit).collect())
    }

    /// Tseitin's encoding of the nodes under `wire` that the solver has not seen.
    fn encode(&mut self, wire: Wire, cancel: &Cancel) -> Result<(), Cancelled> {
        self.encoded.resize(self.nodes(), false);
        let (open, mut count) = (&mut self.open, 0);
        open.push(wire.node());
        while let Some(node) = open.pop() {
            if std::mem::replace(&mut self.encoded[node], true) {
                continue;
            }
            let (gate, solver) = (Lit::new(node, true), &mut self.solver);
            match self.circuit.nodes[node] {
                Node::False => solver.add_clause([!gate]),
                Node::Input(_) => {}
                Node::And(a, b) => {
                    open.extend([a.node(), b.node()]);
                    solver.add_clause([!gate, lit(a)]);
                    solver.add_clause([!gate, lit(b)]);
                    solver.add_clause([gate, !lit(a), !lit(b)]);
                }
                Node::Xor(a, b) => {
                    open.extend([a.node(), b.node()]);
                    for (a, b) in [(lit(a), lit(b)), (!lit(a), !lit(b))] {
                        solver.add_clause([!gate, a, b]);
                        solver.add_clause([gate, !a, b]);
                    }
                }
            }
            count += 1;
            if count % NODES == 0 {
                cancel.check()?;
            }
        }
        Ok(())
    }
}

fn lit(wire: Wire) -> Lit {
    Lit::new(wire.node(), wire.is_positive())
}
