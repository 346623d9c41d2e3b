//! A function to learn, from any of the circuit formats or from an expression.

use std::borrow::Cow;
use std::collections::BTreeMap;

use indexmap::IndexSet;
use itertools::Itertools;

use super::text::lines;
use super::{Dimacs, FormatError, Pla, aiger, decode};
use crate::logic::{Circuit, Expr, ParseError, Var};

/// The names of a function's variables. One that has none is called `x1`, `x2` and so on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Names(pub BTreeMap<Var, String>);

impl Names {
    /// The name of `var`.
    pub fn get(&self, var: Var) -> Cow<'_, str> {
        self.0.get(&var).map_or_else(|| format!("x{}", var + 1).into(), Cow::from)
    }

    /// A name that two of the first `vars` variables have.
    pub(super) fn repeated(&self, vars: usize) -> Option<&String> {
        let shadows =
            |name: &&String| numbered(name, vars).is_some_and(|v| !self.0.contains_key(&v));
        self.0.values().duplicates().next().or_else(|| self.0.values().find(shadows))
    }
}

/// The variable among `vars` whose default name is `name`.
fn numbered(name: &str, vars: usize) -> Option<Var> {
    let number = name.strip_prefix('x').filter(|digits| !digits.starts_with(['0', '+']))?;
    number.parse::<Var>().ok()?.checked_sub(1).filter(|&var| var < vars)
}

/// One Boolean function, with the names that its source gives.
#[derive(Clone, Debug)]
pub struct Target {
    /// The number of variables.
    pub vars: usize,
    /// Their names.
    pub names: Names,
    /// The function.
    pub circuit: Circuit,
    /// Its own name, if it has one.
    pub name: Option<String>,
    /// What the user should know of how the source was read.
    pub notes: Vec<String>,
}

impl Target {
    /// Reads an expression. Its variables are `x1` to `xN` if `vars` gives N, and else the names in
    /// it, in order of appearance.
    pub fn from_expr(text: &str, vars: Option<usize>) -> Result<Target, ParseError> {
        let mut names = IndexSet::new();
        let expr = Expr::parse(text, |name| match vars {
            Some(vars) => numbered(name, vars),
            None => Some(names.insert_full(name.to_owned()).0),
        })?;
        let circuit = Circuit::of(&expr).expect("an expression has a circuit");
        let vars = vars.unwrap_or(names.len());
        Ok(Target::new(vars, Names(names.into_iter().enumerate().collect()), circuit))
    }

    /// Reads a PLA, AIGER or DIMACS CNF file, told apart by their contents. `output` is
    /// an output's number, from 0, or else its name; the default is the first.
    pub fn read(bytes: &[u8], output: Option<&str>) -> Result<Target, FormatError> {
        let mut target = if bytes.starts_with(b"aig ") {
            aiger::read(bytes, output)?
        } else {
            Target::parse(&decode(bytes)?, output)?
        };
        // No format forbids it, and in DIMACS any comment that starts with a number looks like a name.
        if let Some(name) = target.names.repeated(target.vars) {
            target
                .notes
                .push(format!("two inputs are called `{name}`, so all go by their numbers"));
            target.names = Names::default();
        }
        Ok(target)
    }

    fn parse(text: &str, output: Option<&str>) -> Result<Target, FormatError> {
        if text.starts_with("aag ") {
            return aiger::read(lines(text).join("\n").as_bytes(), output);
        }
        if lines(text).any(|line| line.trim_start().starts_with('.')) {
            return Pla::parse(text)?.target(output);
        }
        match text.trim_start().chars().next() {
            Some('c' | 'p') => {
                select(output, 1, &BTreeMap::new())?;
                let Dimacs { cnf, names, .. } = Dimacs::parse(text)?;
                Ok(Target::new(cnf.vars, Names(names), Circuit::of(&cnf).expect("a CNF has one")))
            }
            Some(_) => Err(FormatError::new(1, "this is no PLA, AIGER or DIMACS CNF file")),
            None => Err(FormatError::new(1, "the file is empty")),
        }
    }

    pub(super) fn new(vars: usize, names: Names, circuit: Circuit) -> Target {
        Target { vars, names, circuit, name: None, notes: Vec::new() }
    }

    /// Records which of a file's `count` outputs this is.
    pub(super) fn output(mut self, number: usize, count: usize, name: Option<&String>) -> Target {
        self.name = name.cloned();
        if count > 1 {
            let name = name.map(|name| format!(", {name}")).unwrap_or_default();
            self.notes.push(format!("this is output {number}{name}, of 0 to {}", count - 1));
        }
        self
    }
}

/// The number of the output that the user means.
pub(super) fn select(
    output: Option<&str>,
    count: usize,
    names: &BTreeMap<usize, String>,
) -> Result<usize, FormatError> {
    let wanted = output.unwrap_or("0");
    let by_name = || names.iter().find(|(_, name)| *name == wanted).map(|(&number, _)| number);
    wanted.parse().ok().filter(|&number| number < count).or_else(by_name).ok_or_else(|| {
        let known = match count {
            0 => "the file has none".to_owned(),
            _ => format!("they are numbered 0 to {}", count - 1),
        };
        FormatError::new(1, format!("there is no output `{wanted}`: {known}"))
    })
}
