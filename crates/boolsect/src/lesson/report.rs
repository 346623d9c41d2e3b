//! The outcome of learning, as data, JSON and text.

use std::collections::BTreeMap;
use std::fmt;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::{Serialize, Serializer};

use crate::format::{Names, printable};
use crate::logic::{Dnf, Term};
use crate::words::Whole;

/// How learning ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// There is a result. See [`Report::proved`].
    Learned,
    /// There is a result, but only a sample has tested it. See [`Report::epsilon`].
    Approximate,
    /// A limit or an interruption came first.
    #[default]
    Incomplete,
    /// The target is outside the class.
    NotInClass,
}

/// What was learned, and at what cost. Fields that describe the result are `None` without one.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    /// How it ended.
    pub status: Status,
    /// Whether the teacher confirmed the result. One of a circuit or an expression always does.
    pub proved: bool,
    /// For an approximate result: it is wrong on at most this share of the assignments,
    pub epsilon: Option<f64>,
    /// but for this chance,
    pub delta: Option<f64>,
    /// where each variable is true with this chance.
    pub density: Option<f64>,
    /// Why there is no result.
    pub reason: Option<String>,
    /// The result as a DNF over names. `None` also if no DNF of 10,000 terms was soon found.
    pub formula: Option<Vec<IndexMap<String, bool>>>,
    /// The same over the variables' numbers.
    #[serde(skip)]
    pub dnf: Option<Dnf>,
    /// The result as an expression.
    pub expression: Option<String>,
    /// Without a result: the hypothesis of the last equivalence query, which is not the target.
    pub last_hypothesis: Option<String>,
    /// The number of variables.
    pub vars: usize,
    /// The names of those on which the result depends.
    pub relevant: Option<Vec<String>>,
    /// The class, by name.
    pub class: String,
    /// The protocol, by name.
    pub protocol: String,
    /// The learner that was chosen.
    pub learner: String,
    /// All the queries and mistakes.
    pub queries: u64,
    /// The same by kind.
    pub queries_by_kind: BTreeMap<String, u64>,
    /// How often a function was called, for queries of any kind and for the check of the result.
    pub calls: Option<u64>,
    /// The learner's upper bound for a target of this shape.
    #[serde(serialize_with = "whole")]
    pub bound: Option<f64>,
    /// Whether that is proved for this run, rather than a figure to measure it against.
    pub bound_guaranteed: bool,
    /// What any deterministic learner needs on some target with as many relevant variables.
    pub lower_bound: Option<u64>,
    /// Where that comes from.
    pub lower_bound_reason: Option<&'static str>,
    /// The queries that the adversary, if there is one, forces on any deterministic learner.
    pub forced: Option<u64>,
    /// For a proper learner, the sizes in its representation.
    pub sizes: Option<Sizes>,
    /// Remarks on the input and the result.
    pub notes: Vec<String>,
}

/// Sizes in a proper learner's representation.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Sizes {
    /// What they count, such as "terms".
    pub unit: &'static str,
    /// The size of the result, which need not be the least.
    pub result: Option<usize>,
    /// The size of the largest query.
    pub largest_query: usize,
}

/// A term as JSON has it.
pub(super) fn named(term: &Term, names: &Names) -> IndexMap<String, bool> {
    term.lits().iter().map(|lit| (names.get(lit.var()).into_owned(), lit.value())).collect()
}

fn whole<S: Serializer>(bound: &Option<f64>, serializer: S) -> Result<S::Ok, S::Error> {
    bound.map(|bound| Whole(bound.floor())).serialize(serializer)
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (&self.reason, &self.expression) {
            (Some(reason), _) => writeln!(f, "not learned: {reason}\n")?,
            (None, Some(expression)) => writeln!(f, "{}\n", printable(expression))?,
            (None, None) if self.status == Status::Approximate => {
                writeln!(f, "learned approximately, in a form that cannot be written out\n")?
            }
            (None, None) => writeln!(f, "learned, but too large to write out\n")?,
        }
        let mut row = |label: &str, text: String| writeln!(f, "{label:<13}{}", printable(&text));
        if let Some(hypothesis) = &self.last_hypothesis {
            row("last guess", hypothesis.clone())?;
        }
        if let (Some(epsilon), Some(delta), Some(density)) =
            (self.epsilon, self.delta, self.density)
        {
            let skew =
                (density != 0.5).then(|| format!(" with {density:.2e} of the variables true"));
            row(
                "approximate",
                format!(
                    "wrong on at most {epsilon} of random assignments{}, but for a chance of {delta}",
                    skew.unwrap_or_default()
                ),
            )?;
        }
        let relevant = self.relevant.as_ref().map(|names| format!(", {} relevant", names.len()));
        row("variables", format!("{}{}", self.vars, relevant.unwrap_or_default()))?;
        row("learner", self.learner.clone())?;
        let kinds = self.queries_by_kind.iter().map(|(kind, count)| match (kind.as_str(), count) {
            ("mistake", 0 | 2..) => format!("{count} mistakes"),
            _ => format!("{count} {kind}"),
        });
        let queries = match kinds.collect_vec().as_slice() {
            [] => "0".into(),
            [only] => only.clone(),
            kinds => format!("{} ({})", self.queries, kinds.join(", ")),
        };
        row("queries", queries)?;
        if let Some(calls) = self.calls {
            row("calls", calls.to_string())?;
        }
        if let Some(bound) = self.bound {
            let bound = if bound < 1e15 { format!("{bound}") } else { format!("{bound:.2e}") };
            let force = match self.bound_guaranteed {
                true => "guaranteed",
                false if self.status == Status::Approximate => "if the result is the target",
                false => "not guaranteed: the majority was sampled, so the count is only measured",
            };
            row("upper bound", format!("{bound}, {force}"))?;
        } else if self.reason.is_none() {
            row("upper bound", "none is computed, so the count is only measured".into())?;
        }
        if let Some((bound, reason)) = self.lower_bound.zip(self.lower_bound_reason) {
            let relevant = self.relevant.as_ref().map_or(0, Vec::len);
            let worst = format!("for the hardest target with {relevant} of {} relevant", self.vars);
            row("lower bound", format!("{bound} {worst}: {reason}"))?;
        }
        if let Some(Sizes { unit, result, largest_query }) = self.sizes {
            let result = result.map(|size| format!(", {size} in the result")).unwrap_or_default();
            row(unit, format!("at most {largest_query} in a query{result}"))?;
        }
        self.notes.iter().try_for_each(|note| row("note", note.clone()))
    }
}
