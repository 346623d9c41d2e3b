//! A search as its user asks for it. Each option is declared, defaulted and checked here, once.
//!
//! A field is a flag to clap and a keyword to serde, and its doc comment is its line of `--help`.
//! So a new option needs a field, its use in [`Spec::setup`], and its type in Python's `Options`.

mod command;
mod common;
mod effort;
mod files;
mod input;
mod keywords;
mod pytest;

use std::collections::HashMap;

use boolsect::explain::{Choice, Options, Space, Until};
use boolsect::format::{self, Dimacs};
use boolsect::logic::Assignment;
use itertools::Itertools;
use serde::Deserialize;

use crate::{Clauses, Constraints, Error, Setup};
pub use command::{CommandSpec, OnTimeout, Sought};
pub use common::Manner;
pub use effort::{Effort, Goal, Jobs, Time};
pub use files::FilesSpec;
pub use input::{Input, Names};
pub use pytest::PytestSpec;

/// What the user asked for, on the command line or from Python.
#[derive(Clone, Debug, Default, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct Spec {
    /// The on/off knobs: one name a line, taken literally; - is standard input [default: the lines of --failing and --passing]
    #[arg(long, value_name = "FILE", help_heading = "Knobs")]
    pub knobs: Option<Names>,
    /// A knob with several values, in which \, is a comma; repeatable
    #[arg(long = "choice", value_name = "NAME=V1,V2", help_heading = "Knobs")]
    #[arg(value_parser = format::read_choice, allow_hyphen_values = true)]
    pub choices: Vec<Choice>,
    /// A choice whose values come in this order, such as versions or 1..10000; repeatable
    #[arg(long, value_name = "NAME=V1,V2", help_heading = "Knobs")]
    #[arg(value_parser = format::read_ordered, allow_hyphen_values = true)]
    pub ordered: Vec<Choice>,
    /// A configuration that fails: a line for each knob that is on, and NAME=VALUE; repeatable
    #[arg(long, value_name = "FILE", help_heading = "Knobs")]
    pub failing: Vec<Names>,
    /// A configuration that passes; repeatable
    #[arg(long, value_name = "FILE", help_heading = "Knobs")]
    pub passing: Vec<Names>,
    /// Knobs reach the command in the order of --failing or --passing, which may be the cause
    #[arg(long, help_heading = "Knobs")]
    pub reorder: bool,
    /// Vary only the knobs in which --failing and --passing differ
    #[arg(long, help_heading = "Knobs")]
    pub between: bool,
    /// Run only where this holds, such as 'a', '!a | b', '!(a & b)', 'O in {2, 3}' or 'v < 2.2'; repeatable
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
    /// The options that every source of knobs has.
    #[command(flatten)]
    pub manner: Manner,
}

impl Spec {
    /// Checks the options and reads their files. `note` is told what the user should know of how
    /// they were read. [`Manner::journal`] is for [`Session::create`](crate::Session::create).
    pub fn setup(mut self, mut note: impl FnMut(String)) -> Result<Setup, Error> {
        self.check()?;
        let ordered = self.ordered.iter().map(|choice| choice.name.clone()).collect();
        self.choices.append(&mut self.ordered);
        let space = self.space(&mut note)?;
        let reorder = self.reorder.then(|| self.orders(&space)).transpose()?;
        let configurations = |given: &[Names]| -> Result<_, Error> {
            given.iter().map(|names| configuration(names, &space)).collect()
        };
        let options = Options {
            until: if self.reorder { Until::Fix } else { Until::Formula },
            monotone: self.monotone,
            failing: configurations(&self.failing)?,
            passing: configurations(&self.passing)?,
            between: self.between,
            ..Options::default()
        };
        let cnf = self.require_dimacs.iter().map(|file| clauses(file, &space, &mut note));
        let cnf = cnf.collect::<Result<_, _>>()?;
        let settings = self.manner.settings(self.command, options)?;
        Ok(Setup {
            space,
            constraints: Constraints { ordered, reorder, require: self.require, cnf },
            settings,
        })
    }

    fn check(&self) -> Result<(), Error> {
        let lists = self.knobs.iter().chain(&self.failing).chain(&self.passing);
        let files = lists.filter_map(Names::file).chain(&self.require_dimacs);
        let from_stdin = files.filter(|&file| *file == Input::Stdin).count();
        refuse([
            (
                self.knobs.is_none()
                    && self.choices.is_empty()
                    && self.ordered.is_empty()
                    && self.failing.is_empty()
                    && self.passing.is_empty(),
                "there are no knobs to vary: give --knobs or --choice, or --failing and --passing",
            ),
            (
                self.between && (self.failing.is_empty() || self.passing.is_empty()),
                "--between needs --failing and --passing",
            ),
            (
                self.reorder && (self.failing.len() != 1 || self.passing.len() != 1),
                "--reorder needs one --failing and one --passing order",
            ),
            (
                self.reorder && !(self.require.is_empty() && self.require_dimacs.is_empty()),
                "--reorder takes no constraints; let the command end with 125 where it cannot tell",
            ),
            (
                self.reorder && self.manner.effort.until == Some(Goal::Formula),
                "--reorder finds the cause and a fix, not a whole formula; leave out --until",
            ),
            (from_stdin > 1, "only one file can be standard input"),
            (
                self.manner.by_hand && from_stdin > 0,
                "--by-hand reads your answers from standard input, so give the knobs in a file",
            ),
        ])
    }

    /// Takes the knobs out, as there may be millions.
    fn space(&mut self, note: &mut impl FnMut(String)) -> Result<Space, Error> {
        let choices = std::mem::take(&mut self.choices);
        let knobs = self.knobs.take().map_or_else(|| self.given_knobs(&choices), Ok)?;
        match knobs {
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

    /// The switches of the failing and of the passing configuration, each in the order given.
    fn orders(&mut self, space: &Space) -> Result<[Vec<String>; 2], Error> {
        let is_switch = |name: &String| space.var(name).is_some_and(|var| var < space.switches());
        let order = |given: &mut Names| {
            Ok::<_, Error>(given.lines()?.into_iter().filter(is_switch).unique().collect())
        };
        Ok([order(&mut self.failing[0])?, order(&mut self.passing[0])?])
    }

    /// The lines of the given configurations that are no choice's, in an order that keeps each
    /// file's where they agree.
    fn given_knobs(&mut self, choices: &[Choice]) -> Result<Names, Error> {
        let chosen = |line: &str| {
            choices
                .iter()
                .any(|c| line.strip_prefix(&c.name).is_some_and(|rest| rest.starts_with('=')))
        };
        let mut knobs = Vec::new();
        for given in self.failing.iter_mut().chain(&mut self.passing) {
            let lines = given.lines()?;
            knobs = merged(knobs, lines.into_iter().filter(|line| !chosen(line)).unique());
        }
        Ok(Names::Listed(knobs))
    }
}

/// `known` with each new name of `others` after the one that it follows there.
fn merged(known: Vec<String>, others: impl Iterator<Item = String>) -> Vec<String> {
    let mut places: HashMap<String, (usize, usize)> =
        known.into_iter().zip((1..).map(|i| (i, 0))).collect();
    let mut after = 0;
    for (i, name) in (1..).zip(others) {
        after = places.entry(name).or_insert((after, i)).0;
    }
    places.into_iter().sorted_by_key(|&(_, place)| place).map(|(name, _)| name).collect()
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
