//! All that defines a search, in the form that a journal keeps.

use std::collections::HashMap;
use std::fmt;

use boolsect::Cancel;
use boolsect::explain::{
    self, Hint, Options, Outcome, Repeatability, Search, Space, Step, Symptom, Until, Worse,
};
use boolsect::format::printable;
use boolsect::logic::{Assignment, Cnf, Lit, Var};
use serde::{Deserialize, Serialize};

use crate::journal::{literals, packed, signed};
use crate::source::List;
use crate::{BlackBox, Ending, Error, Observation, Session, symptom};

/// A dry run prints at most this much of a command line.
const LONGEST_LINE: usize = 10_000;

/// A search that has not started.
#[derive(Clone, Debug)]
pub struct Setup {
    /// The knobs, as yet without constraints.
    pub space: Space,
    /// Which configurations may be run.
    pub constraints: Constraints,
    /// How to search, and what to run.
    pub settings: Settings,
}

/// Which configurations may be run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Constraints {
    /// The choices whose values come in their order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ordered: Vec<String>,
    /// If the order of the switches may be the cause: those that are on, in the failing order and
    /// in the passing one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reorder: Option<[Vec<String>; 2]>,
    /// Expressions that must hold.
    pub require: Vec<String>,
    /// Sets of clauses that must have a model.
    pub cnf: Vec<Clauses>,
}

/// Clauses over knobs and auxiliary variables.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clauses {
    /// For each variable from 1, its knob, or `None` if it is auxiliary.
    variables: Vec<Option<String>>,
    /// As in DIMACS, `-3` is the negation of variable 3.
    clauses: Vec<Vec<i32>>,
}

/// How to search, and what to run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// The engine's options.
    #[serde(flatten, with = "StoredOptions")]
    pub options: Options,
    /// How many runs to keep going.
    pub jobs: usize,
    /// Whether a person judges each run. A command then only sets the configuration up.
    pub by_hand: bool,
    /// The command.
    pub command: Option<BlackBox>,
}

/// The journal's names for [`Options`], which must not change when the engine's do.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Options")]
struct StoredOptions {
    #[serde(default)]
    until: Until,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    metric: Option<Worse>,
    seed: u64,
    depth: usize,
    #[serde(default)]
    deepen: bool,
    confidence: f64,
    monotone: bool,
    repeatability: Repeatability,
    max_runs: Option<usize>,
    #[serde(with = "packed::list")]
    failing: Vec<Assignment>,
    #[serde(with = "packed::list")]
    passing: Vec<Assignment>,
    between: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    hints: Vec<Hint>,
    #[serde(default)]
    steady_failures: usize,
    #[serde(default)]
    draft: bool,
}

/// What a search would do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct DryRun {
    /// The first run as a line for a shell or, with no command, its settings.
    pub first: String,
    /// About how many runs to expect.
    pub expected_runs: usize,
    /// The search gives up after this many.
    pub max_runs: usize,
}

impl Setup {
    /// Checks everything that a search would, and runs nothing.
    pub fn dry_run(self) -> Result<DryRun, Error> {
        if List::of(&self).is_some() {
            return Session::in_memory(self, &Cancel::new())?.dry_run();
        }
        let mut search =
            self.settings.search(self.constraints.apply(self.space)?, false, &Cancel::new())?;
        let max_runs = self.settings.options.run_limit();
        let first = match search.ask() {
            Step::Run(trial) => self.settings.line(search.space(), &trial.configuration, &|_| true),
            Step::Wait | Step::Done => String::new(),
        };
        let expected_runs = search.progress().runs_left.min(max_runs);
        Ok(DryRun { first, expected_runs, max_runs })
    }
}

impl Session {
    fn dry_run(mut self) -> Result<DryRun, Error> {
        let first =
            self.question()?.map(|trial| self.line_of(&trial.configuration)).unwrap_or_default();
        let max_runs = self.settings.options.run_limit();
        Ok(DryRun { first, expected_runs: self.progress()?.runs_left.min(max_runs), max_runs })
    }
}

impl Settings {
    /// The most runs that a user may ask to keep going.
    pub const MOST_JOBS: usize = 1024;

    /// A new engine, if the command is fit to run. One that is `laid_out` needs no placeholder.
    pub(crate) fn search(
        &self,
        space: Space,
        laid_out: bool,
        cancel: &Cancel,
    ) -> Result<Search, Error> {
        match &self.command {
            Some(command) if laid_out => command.failure.validate()?,
            Some(command) => command.validate(&space)?,
            None if self.by_hand => {}
            None => return Err(Error::NoCommand),
        }
        Ok(Search::cancellable(space, self.options.clone(), cancel)?)
    }

    /// What a run says went wrong. There is none where the user has named the failure.
    pub(crate) fn symptom(&self, seen: &Observation, space: &Space) -> Option<Symptom> {
        let errors = seen.errors.as_ref()?;
        if seen.ending == Ending::Said(Outcome::Fail) {
            return seen.error().map(Symptom::new);
        }
        let command = self.command.as_ref().filter(|command| command.failure.is_open())?;
        Some(symptom::symptom(errors, &|word| command.template.is_knob(word, space)))
    }

    /// The number of a run that passed. For a function that gave none, it is the time that it took.
    pub(crate) fn value(&self, seen: &Observation) -> Option<f64> {
        let timed = (seen.ending == Ending::Said(Outcome::Pass)).then_some(seen.seconds.into());
        seen.value.or(timed).filter(|_| self.options.metric.is_some())
    }

    /// What to paste, or to do, to run the configuration `x`.
    pub(crate) fn line(
        &self,
        space: &Space,
        x: &Assignment,
        matters: &dyn Fn(Var) -> bool,
    ) -> String {
        match &self.command {
            Some(command) => command.job_of(space, x, matters).shell_line(),
            None if x.count_ones() == 0 => "everything off".to_owned(),
            None => format!(
                "with only: {}",
                printable(&space.settings(x).collect::<Vec<_>>().join(", "))
            ),
        }
    }
}

impl Constraints {
    pub(crate) fn apply(&self, mut space: Space) -> Result<Space, Error> {
        self.ordered.iter().try_for_each(|choice| space.order(choice))?;
        for rule in &self.require {
            space.require(rule)?;
        }
        for Clauses { variables, clauses } in &self.cnf {
            let var = |name: &String| {
                space.var(name).ok_or_else(|| explain::Error::UnknownName(name.clone()))
            };
            let knobs = variables.iter().map(|name| name.as_ref().map(var).transpose());
            let knobs: Vec<Option<Var>> = knobs.collect::<Result<_, _>>()?;
            let clauses = clauses.iter().map(|clause| literals(clause, knobs.len()));
            let clauses = clauses.collect::<Option<_>>().ok_or(Error::Clause)?;
            space.require_cnf(&Cnf { vars: knobs.len(), clauses }, |var| knobs[var]);
        }
        Ok(space)
    }
}

impl Clauses {
    /// The clauses of `cnf`. `knob` gives a variable's knob, or `None` if it is auxiliary.
    pub fn new<'a>(cnf: &Cnf, knob: impl Fn(Var) -> Option<&'a str>) -> Clauses {
        // Only the variables in use are kept, however many the file declares.
        let (mut variables, mut numbers) = (Vec::new(), HashMap::new());
        let mut number = |lit: &Lit| {
            let var = *numbers.entry(lit.var()).or_insert_with(|| {
                variables.push(knob(lit.var()).map(str::to_owned));
                variables.len() - 1
            });
            signed(Lit::new(var, lit.value()))
        };
        let clauses = cnf.clauses.iter().map(|c| c.iter().map(&mut number).collect()).collect();
        Clauses { variables, clauses }
    }
}

impl fmt::Display for DryRun {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let DryRun { first, expected_runs, max_runs } = self;
        let cut =
            if first.chars().count() > LONGEST_LINE { " ... (--json gives it all)" } else { "" };
        writeln!(f, "The first run would be:\n{first:.LONGEST_LINE$}{cut}\n")?;
        write!(
            f,
            "Expect about {expected_runs} runs, and more if there are several causes; at most {max_runs}."
        )
    }
}
