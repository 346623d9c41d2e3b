//! Combinational AIGER circuits, in ASCII and binary.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::target::select;
use super::{FormatError, MAX_VARIABLES, Names, Target};
use crate::logic::{Circuit, Gates, Var, Wire};

/// Twice the number of an AIGER variable, plus one for its negation, and the line that has it.
type Literal = (usize, usize);

#[derive(Clone, Copy)]
enum Definition {
    Input(Var),
    And([Literal; 2]),
    /// An AND gate whose inputs are being built. To meet it again is to have gone round a cycle.
    Open,
    Built(Wire),
}

/// Reads a file that starts with `aag` or `aig`. Bad-state properties count as further outputs.
pub(super) fn read(bytes: &[u8], output: Option<&str>) -> Result<Target, FormatError> {
    let mut file = Reader { rest: bytes, line: 0, largest: 0 };
    let binary = bytes.starts_with(b"aig");
    let [inputs, outputs, gates, bad] = file.header()?;
    // A binary file's inputs are implicit.
    let implicit = if binary { inputs } else { 0 };
    let mut graph = Graph { implicit, definitions: FxHashMap::default() };
    for var in 0..inputs - implicit {
        let [input] = file.literals("an input")?;
        graph.define(input, Definition::Input(var))?;
    }
    let roots =
        (0..outputs.saturating_add(bad)).map(|_| file.literals("an output").map(|[root]| root));
    let roots: Vec<Literal> = roots.try_collect()?;
    for gate in 0..gates {
        let [gate, a, b] = if binary {
            file.binary_gate(2 * (inputs + gate + 1))?
        } else {
            file.literals("an AND gate")?
        };
        graph.define(gate, Definition::And([a, b]))?;
    }

    let (mut names, mut output_names) = (BTreeMap::new(), BTreeMap::new());
    // Berkeley ABC puts its own bytes straight after the `c` that opens the comments. A symbol
    // that starts so would be a constraint's, and those are refused.
    while let Some(line) = file.next_line().filter(|line| !line.starts_with('c')) {
        match symbol(&line) {
            Some(('i', i, name)) if i < inputs => names.insert(i, name),
            Some(('o', i, name)) if i < outputs => output_names.insert(i, name),
            Some(('b', i, name)) if i < bad => output_names.insert(outputs + i, name),
            _ if line.is_empty() => None,
            _ => return Err(file.error("expected the name of an input or output, or `c`")),
        };
    }
    let number = select(output, roots.len(), &output_names)?;
    let target = Target::new(inputs, Names(names), graph.build(roots[number])?);
    Ok(target.output(number, roots.len(), output_names.get(&number)))
}

/// The parts of a line such as `i3 carry in`.
fn symbol(line: &str) -> Option<(char, usize, String)> {
    let (position, name) = line.split_once(' ')?;
    let (kind, number) = position.split_at_checked(1)?;
    Some((kind.chars().next()?, number.parse().ok()?, name.to_owned()))
}

struct Reader<'a> {
    rest: &'a [u8],
    line: usize,
    /// The largest variable that the header allows.
    largest: usize,
}

impl Reader<'_> {
    fn error(&self, cause: impl Into<String>) -> FormatError {
        FormatError::new(self.line, cause)
    }

    fn next_line(&mut self) -> Option<String> {
        self.line += 1;
        let line = self.rest.split_inclusive(|&byte| byte == b'\n').next()?;
        self.rest = &self.rest[line.len()..];
        Some(String::from_utf8_lossy(line).trim_end().to_owned())
    }

    /// The numbers of inputs, outputs, AND gates and bad-state properties.
    fn header(&mut self) -> Result<[usize; 4], FormatError> {
        let line = self.next_line().unwrap_or_default();
        let counts =
            line.split_whitespace().skip(1).map(|word| word.parse::<u32>().map(|n| n as usize));
        let counts: Option<Vec<usize>> = counts.try_collect().ok();
        let mut counts =
            counts.filter(|counts| (5..=9).contains(&counts.len())).ok_or_else(|| {
                self.error("expected the five counts M I L O A, each below the limit of 2^32")
            })?;
        counts.resize(9, 0);
        let sequential = [
            (2, "latches"),
            (6, "constraints"),
            (7, "justice properties"),
            (8, "fairness constraints"),
        ];
        if let Some((at, what)) = sequential.into_iter().find(|&(at, _)| counts[at] > 0) {
            let has = format!("the circuit has {what} ({})", counts[at]);
            return Err(self.error(has + ", and only a combinational one is a Boolean function"));
        }
        if counts[1] > MAX_VARIABLES {
            return Err(self.error(format!("the limit is {MAX_VARIABLES} inputs")));
        }
        self.largest = counts[0];
        Ok([1, 3, 4, 5].map(|at| counts[at]))
    }

    fn literals<const N: usize>(&mut self, what: &str) -> Result<[Literal; N], FormatError> {
        let line =
            self.next_line().ok_or_else(|| self.error(format!("the file ends before {what}")))?;
        let words = line.split_whitespace().collect_array::<N>();
        let parsed = words.map(|words| words.map(|word| word.parse::<usize>().ok()));
        let Some(literals) = parsed.filter(|parsed| !parsed.contains(&None)) else {
            return Err(self.error(format!("expected {what}, found `{}`", line.escape_debug())));
        };
        match literals.into_iter().flatten().find(|literal| literal / 2 > self.largest) {
            Some(literal) => {
                Err(self.error(format!("literal {literal} is past the header's largest")))
            }
            None => Ok(literals.map(|literal| (literal.unwrap_or(0), self.line))),
        }
    }

    /// A gate's two inputs, each stored as its distance below the literal before.
    fn binary_gate(&mut self, gate: usize) -> Result<[Literal; 3], FormatError> {
        let line = self.line + 1;
        let mut below = |literal: usize| {
            // Seven bits to a byte, lowest first. The top bit says that more follow.
            let length = 1 + self.rest.iter().take(5).position(|byte| byte & 0x80 == 0)?;
            let groups = self.rest.split_off(..length)?.iter().rev();
            literal.checked_sub(groups.fold(0, |sum, byte| sum << 7 | usize::from(byte & 0x7f)))
        };
        let inputs = below(gate).and_then(|a| Some([gate, a, below(a)?]));
        let damaged = || FormatError::new(line, format!("AND gate {gate} is damaged or cut short"));
        inputs.map(|literals| literals.map(|literal| (literal, line))).ok_or_else(damaged)
    }
}

/// What defines each variable. ASCII files may do so in any order.
struct Graph {
    /// The variables from 1 to this are inputs with no definition.
    implicit: usize,
    definitions: FxHashMap<usize, Definition>,
}

impl Graph {
    fn define(
        &mut self,
        (literal, line): Literal,
        definition: Definition,
    ) -> Result<(), FormatError> {
        if literal < 2
            || literal % 2 == 1
            || self.definitions.insert(literal / 2, definition).is_some()
        {
            return Err(FormatError::new(
                line,
                format!("literal {literal} cannot be defined here"),
            ));
        }
        Ok(())
    }

    /// The circuit under `root`, built depth first and without recursion.
    fn build(mut self, root: Literal) -> Result<Circuit, FormatError> {
        let mut circuit = Circuit::default();
        self.definitions.insert(0, Definition::Built(Wire::constant(false)));
        // Each literal is visited on the way down, and a gate again on the way up.
        let (mut open, mut wires) = (vec![(root, false)], Vec::new());
        while let Some(((literal, line), returning)) = open.pop() {
            let (var, error) =
                (literal / 2, |what| FormatError::new(line, format!("literal {literal} {what}")));
            let wire = match self.definitions.get(&var).copied() {
                None if var <= self.implicit => circuit.input(var - 1),
                None => return Err(error("is not defined")),
                Some(Definition::Input(var)) => circuit.input(var),
                Some(Definition::Built(wire)) => wire,
                Some(Definition::And([a, b])) => {
                    self.definitions.insert(var, Definition::Open);
                    open.extend([((literal, line), true), (a, false), (b, false)]);
                    continue;
                }
                Some(Definition::Open) if !returning => return Err(error("is part of a cycle")),
                Some(Definition::Open) => {
                    let inputs = wires.split_off(wires.len() - 2);
                    let wire = circuit.and(inputs[0], inputs[1]);
                    self.definitions.insert(var, Definition::Built(wire));
                    wire
                }
            };
            wires.push(wire.signed(literal.is_multiple_of(2)));
        }
        Ok(circuit.cone(wires[0]))
    }
}
