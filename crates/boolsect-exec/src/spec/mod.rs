//! A search as its user asks for it. Each option is declared, defaulted and checked here, once.
//!
//! A field is a flag to clap and a keyword to serde, and its doc comment is its line of `--help`.
//! So a new option needs a field, its use in [`Spec::setup`], and its type in Python's `Options`.

mod command;
mod effort;
mod input;
mod keywords;

use std::path::PathBuf;

use boolsect::explain::{Choice, Options, Repeatability, Space};
use boolsect::format::{self, Dimacs};
use boolsect::logic::Assignment;
use serde::Deserialize;

use crate::{Clauses, Constraints, Error, Settings, Setup};
pub use command::{CommandSpec, OnTimeout};
pub use effort::{Effort, Jobs, Time};
pub use input::{Input, Names};

/// What the user asked for, on the command line or from Python.
#[derive(Clone, Debug, Default, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct Spec {
    /// The on/off knobs: one name a line, taken literally; - is standard input
    #[arg(long, value_name = "FILE", help_heading = "Knobs")]
    pub knobs: Option<Names>,
    /// A knob with several values, in which \, is a comma; repeatable
    #[arg(long = "choice", value_name = "NAME=V1,V2", help_heading = "Knobs")]
    #[arg(value_parser = format::read_choice, allow_hyphen_values = true)]
    pub choices: Vec<Choice>,
    /// A configuration that fails: a line for each knob that is on, and NAME=VALUE; repeatable
    #[arg(long, value_name = "FILE", help_heading = "Knobs")]
    pub failing: Vec<Names>,
    /// A configuration that passes; repeatable
    #[arg(long, value_name = "FILE", help_heading = "Knobs")]
    pub passing: Vec<Names>,
    /// Vary only the knobs in which --failing and --passing differ
    #[arg(long, help_heading = "Knobs")]
    pub between: bool,
    /// Run only where this holds, such as 'a', '!a | b', '!(a & b)' or 'O in {2, 3}'; repeatable
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true, help_heading = "Knobs")]
    pub require: Vec<String>,
    /// Run only where the clauses of a DIMACS CNF file can be met; repeatable
    #[arg(long, value_name = "FILE", help_heading = "Knobs")]
    pub require_dimacs: Vec<Input>,

    /// What to run, and how to judge it.
    #[command(flatten)]
    pub command: CommandSpec,

    /// A promise: turning a knob on never cures the failure
    #[arg(long, help_heading = "Search")]
    pub monotone: bool,
    /// A promise: a configuration always ends the same way, so rerun nothing
    #[arg(long, help_heading = "Search")]
    pub deterministic: bool,
    /// A failing configuration may pass (also found out without this)
    #[arg(long, help_heading = "Search")]
    pub flaky: bool,
    /// The same seed and the same results give the same runs
    #[arg(long, value_name = "N", default_value_t, help_heading = "Search")]
    pub seed: u64,
    /// What may change when the search goes on.
    #[command(flatten)]
    pub effort: Effort,

    /// Judge each run yourself; a COMMAND, if given, sets it up
    #[arg(long, help_heading = "Running")]
    pub by_hand: bool,
    /// A new folder for the journal and each run's output [default: .boolsect/1, 2, ...]
    #[arg(long, value_name = "FOLDER", help_heading = "Running")]
    pub journal: Option<PathBuf>,
}

impl Spec {
    /// Checks the options and reads their files. `note` is told what the user should know of how
    /// they were read. [`Spec::journal`] is for [`Session::create`](crate::Session::create).
    pub fn setup(mut self, mut note: impl FnMut(String)) -> Result<Setup, Error> {
        self.check()?;
        let space = self.space(&mut note)?;
        let configurations = |given: &[Names]| -> Result<_, Error> {
            given.iter().map(|names| configuration(names, &space)).collect()
        };
        let options = Options {
            seed: self.seed,
            monotone: self.monotone,
            repeatability: match (self.deterministic, self.flaky) {
                (true, _) => Repeatability::Deterministic,
                (_, true) => Repeatability::Flaky,
                _ => Repeatability::Unknown,
            },
            failing: configurations(&self.failing)?,
            passing: configurations(&self.passing)?,
            between: self.between,
            ..Options::default()
        };
        let cnf = self.require_dimacs.iter().map(|file| clauses(file, &space, &mut note));
        let cnf = cnf.collect::<Result<_, _>>()?;
        let command = self.command.black_box(self.effort.timeout)?;
        let mut settings = Settings { options, jobs: 1, by_hand: self.by_hand, command };
        self.effort.amend(&mut settings);
        Ok(Setup { space, constraints: Constraints { require: self.require, cnf }, settings })
    }

    fn check(&self) -> Result<(), Error> {
        let lists = self.knobs.iter().chain(&self.failing).chain(&self.passing);
        let files = lists.filter_map(Names::file).chain(&self.require_dimacs);
        let from_stdin = files.filter(|&file| *file == Input::Stdin).count();
        refuse([
            (
                self.knobs.is_none() && self.choices.is_empty(),
                "there are no knobs to vary: give --knobs or --choice",
            ),
            (
                self.between && (self.failing.is_empty() || self.passing.is_empty()),
                "--between needs --failing and --passing",
            ),
            (
                self.deterministic && self.flaky,
                "a black box cannot be both --deterministic and --flaky",
            ),
            (from_stdin > 1, "only one file can be standard input"),
            (
                self.by_hand && from_stdin > 0,
                "--by-hand reads your answers from standard input, so give the knobs in a file",
            ),
            (
                self.by_hand && self.effort.jobs.is_some(),
                "--by-hand asks one question at a time, so it takes no --jobs",
            ),
            (
                self.by_hand && self.command.names_failure(),
                "with --by-hand you judge each run, so leave out --fail-status, --fail-pattern, \
                 --any-failure and --on-timeout",
            ),
        ])
    }

    /// Takes the knobs out, as there may be millions.
    fn space(&mut self, note: &mut impl FnMut(String)) -> Result<Space, Error> {
        let choices = std::mem::take(&mut self.choices);
        match self.knobs.take().unwrap_or(Names::Listed(Vec::new())) {
            Names::Listed(names) => Ok(Space::with_choices(names, choices)?),
            Names::File(file) => file.read(|text| {
                let names = format::read_knobs(text)?;
                if let Some(name) = names.iter().find(|name| name.trim() != **name) {
                    note(format!("Names are taken literally, so the spaces in {name:?} count."));
                }
                Ok(Space::with_choices(names, choices)?)
            }),
        }
    }
}

fn configuration(names: &Names, space: &Space) -> Result<Assignment, Error> {
    match names {
        Names::Listed(names) => Ok(space.configuration(names)?),
        Names::File(file) => file.read(|text| Ok(format::read_configuration(text, space)?)),
    }
}

fn clauses(file: &Input, space: &Space, note: &mut impl FnMut(String)) -> Result<Clauses, Error> {
    file.read(|text| {
        let dimacs = Dimacs::parse(text)?;
        let (knobs, notes) = dimacs.knobs(space)?;
        notes.iter().for_each(|text| note(format!("{file}: {}.", format::printable(text))));
        Ok(Clauses::new(&dimacs.cnf, |var| knobs.get(&var).map(|&knob| space.name(knob))))
    })
}

/// Fails with the message of the first fault that is there.
fn refuse<const N: usize>(faults: [(bool, &'static str); N]) -> Result<(), Error> {
    match faults.into_iter().find(|&(is_there, _)| is_there) {
        Some((_, message)) => Err(Error::Usage(message)),
        None => Ok(()),
    }
}
