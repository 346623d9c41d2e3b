//! DIMACS CNF, with the variable names that feature models keep in comments.

mod comment;
mod knobs;

use std::collections::BTreeMap;

use self::comment::{Comment, names};
use super::FormatError;
use super::text::lines;
use crate::logic::{Cnf, Lit, Var};

/// The most variables, or inputs, that a DIMACS, PLA or AIGER file may declare.
pub const MAX_VARIABLES: usize = 100_000_000;

/// The contents of a DIMACS CNF file. Its variable `k` is variable `k - 1` here.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Dimacs {
    /// The clauses.
    pub cnf: Cnf,
    /// The variables that a comment names, as in `c 12 NAME` or `c 12$ NAME`.
    pub names: BTreeMap<Var, String>,
    comments: Vec<Comment>,
}

impl Dimacs {
    /// Reads a file's text. Clauses may share or span lines, the last may lack its `0`, and a line
    /// with `%` ends the file, as in SATLIB. The counts in the `p cnf` line must be right.
    pub fn parse(text: &str) -> Result<Dimacs, FormatError> {
        let mut dimacs = Dimacs::default();
        let mut header = None;
        let mut clause = Vec::new();
        let lines = (1..).zip(lines(text).map(str::trim));
        for (number, line) in lines.take_while(|(_, line)| !line.starts_with('%')) {
            let error = |cause: String| FormatError::new(number, cause);
            if let Some(comment) = line.strip_prefix('c') {
                dimacs.comments.push(Comment { line: number, text: comment.trim().to_owned() });
            } else if line.starts_with('p') && header.is_none() {
                let (vars, clauses) = counts(line).map_err(error)?;
                dimacs.cnf.vars = vars;
                header = Some((number, clauses));
            } else if header.is_none() && !line.is_empty() {
                return Err(error("expected `p cnf VARIABLES CLAUSES` before the clauses".into()));
            } else {
                for word in line.split_whitespace() {
                    match literal(word, dimacs.cnf.vars).map_err(error)? {
                        Some(lit) => clause.push(lit),
                        None => dimacs.cnf.clauses.push(std::mem::take(&mut clause)),
                    }
                }
            }
        }
        dimacs.cnf.clauses.extend((!clause.is_empty()).then_some(clause));
        let (line, promised) =
            header.ok_or_else(|| FormatError::new(1, "there is no `p cnf` line"))?;
        let found = dimacs.cnf.clauses.len();
        if found != promised {
            let cause = format!("this promises {promised} clauses, but the file has {found}");
            return Err(FormatError::new(line, cause));
        }
        dimacs.names = names(&dimacs.comments, dimacs.cnf.vars);
        Ok(dimacs)
    }
}

fn counts(line: &str) -> Result<(usize, usize), String> {
    let malformed = || "expected `p cnf VARIABLES CLAUSES`".to_owned();
    let ["p", "cnf", vars, clauses] = line.split_whitespace().collect::<Vec<_>>()[..] else {
        return Err(malformed());
    };
    match (vars.parse(), clauses.parse()) {
        (Ok(vars @ ..=MAX_VARIABLES), Ok(clauses)) => Ok((vars, clauses)),
        (Ok(vars), Ok(_)) => Err(format!("{vars} variables are past the limit, {MAX_VARIABLES}")),
        _ => Err(malformed()),
    }
}

/// `None` is the `0` that ends a clause.
fn literal(word: &str, vars: usize) -> Result<Option<Lit>, String> {
    let number: isize = word.parse().map_err(|_| format!("`{word}` is not a literal"))?;
    match number.unsigned_abs() {
        0 => Ok(None),
        var if var <= vars => Ok(Some(Lit::new(var - 1, number > 0))),
        var => Err(format!("variable {var} is past the {vars} that the `p cnf` line declares")),
    }
}
