//! The options of `run` that make sense for every source of knobs.

use std::path::PathBuf;

use boolsect::Cancel;
use boolsect::explain::{Options, Repeatability, Worse};
use serde::Deserialize;

use super::{CommandSpec, Effort, Goal, Sought, refuse};
use crate::{Error, Session, Settings, Source};

/// How to search, whatever the knobs are.
#[derive(Clone, Debug, Default, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct Manner {
    /// The outcome is a number: `time`, or the group of a regular expression on the output
    #[arg(
        long,
        value_name = "time|REGEX",
        allow_hyphen_values = true,
        help_heading = "A number as the outcome"
    )]
    pub metric: Option<String>,
    /// Less of that number is worse, as for a throughput
    #[arg(long, help_heading = "A number as the outcome")]
    pub less_is_worse: bool,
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

impl Manner {
    /// The settings of a search of `command`.
    pub(super) fn settings(
        &self,
        command: CommandSpec,
        options: Options,
    ) -> Result<Settings, Error> {
        refuse([
            (self.less_is_worse && self.metric.is_none(), "--less-is-worse needs a --metric"),
            (
                self.metric.is_some() && command.sought.is_named(),
                "with --metric the outcome is a number, so leave out --fail-status, --fail-pattern, \
                 --any-failure and --on-timeout",
            ),
            (
                self.deterministic && self.flaky,
                "a black box cannot be both --deterministic and --flaky",
            ),
            (
                self.by_hand && self.effort.jobs.is_some(),
                "--by-hand asks one question at a time, so it takes no --jobs",
            ),
            (
                self.by_hand && command.sought.is_named(),
                "with --by-hand you judge each run, so leave out --fail-status, --fail-pattern, \
                 --any-failure and --on-timeout",
            ),
        ])?;
        let repeatability = match (self.deterministic, self.flaky) {
            (true, _) => Repeatability::Deterministic,
            (_, true) => Repeatability::Flaky,
            _ => Repeatability::Unknown,
        };
        let metric = self
            .metric
            .as_ref()
            .map(|_| if self.less_is_worse { Worse::Less } else { Worse::More });
        let options = Options { seed: self.seed, repeatability, metric, ..options };
        let mut command = command.black_box(self.effort.timeout)?;
        if let Some(command) = command.as_mut().filter(|_| !self.by_hand) {
            command.failure.metric = self.metric.clone();
        }
        let mut settings = Settings { options, jobs: 1, by_hand: self.by_hand, command };
        self.effort.amend(&mut settings);
        Ok(settings)
    }

    /// Starts the search of `source` with the command `args`, as far as `goal` unless one is given.
    pub fn start(
        &self,
        (source, goal): (Source, Goal),
        (args, cwd, sought): (Vec<String>, Option<PathBuf>, Sought),
        cancel: &Cancel,
    ) -> Result<Session, Error> {
        let command = CommandSpec { args, cwd, sought, ..CommandSpec::default() };
        let (settings, goal) =
            (self.settings(command, Options::default())?, self.effort.until.unwrap_or(goal));
        Session::of_source(source, goal, settings, self.journal.as_deref(), cancel)
    }
}
