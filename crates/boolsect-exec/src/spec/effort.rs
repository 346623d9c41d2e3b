//! The options that may change when a search goes on.

use std::num::ParseFloatError;
use std::str::FromStr;
use std::time::Duration;

use boolsect::explain::Until;
use serde::{Deserialize, Serialize};

use crate::Settings;

/// Changes to the [`Settings`] of a new search or an old one. `None` changes nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct Effort {
    /// How far to go [default: formula for `run`, cause for `pytest`, and else fix]
    #[arg(long, value_name = "GOAL", value_enum, help_heading = "Search")]
    pub until: Option<Goal>,
    /// Check for missed causes of up to N settings [default: 3, or 4 once there are several causes]
    #[arg(long, value_name = "N", help_heading = "Search")]
    pub depth: Option<usize>,
    /// The chance that the checks hit a given error, as 0.99 or 99% [default: 0.99]
    #[arg(long, value_name = "P", value_parser = chance, help_heading = "Search")]
    pub confidence: Option<f64>,
    /// Give up after N runs [default: 1000, doubled for each step of depth past 4]
    #[arg(long, value_name = "N", help_heading = "Search")]
    pub max_runs: Option<usize>,
    /// Keep N runs going [default: 1]
    #[arg(short, long, value_name = "N", help_heading = "Running")]
    pub jobs: Option<Jobs>,
    /// End a run after this long, such as 90, 500ms or 2m
    #[arg(long, value_name = "TIME", help_heading = "Running")]
    pub timeout: Option<Time>,
}

impl Effort {
    /// Makes the changes.
    pub fn amend(&self, settings: &mut Settings) {
        let options = &mut settings.options;
        options.until = self.until.map_or(options.until, Until::from);
        if let Some(depth) = self.depth {
            (options.depth, options.deepen) = (depth, false);
        }
        options.confidence = self.confidence.unwrap_or(options.confidence);
        options.max_runs = self.max_runs.or(options.max_runs);
        settings.jobs = self.jobs.map_or(settings.jobs, |jobs| jobs.0);
        if let Some((command, time)) = settings.command.as_mut().zip(self.timeout) {
            command.timeout = Some(time.0);
        }
    }
}

/// How far a search goes.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
pub enum Goal {
    /// The first bad commit, under `git`; elsewhere the same as `cause`
    Commit,
    /// The least changes that make the passing configuration fail
    Cause,
    /// Those, and the least that make the failing one pass
    Fix,
    /// The whole condition under which it fails
    Formula,
}

impl From<Goal> for Until {
    fn from(goal: Goal) -> Until {
        match goal {
            Goal::Commit | Goal::Cause => Until::Cause,
            Goal::Fix => Until::Fix,
            Goal::Formula => Until::Formula,
        }
    }
}

impl From<Until> for Goal {
    fn from(until: Until) -> Goal {
        match until {
            Until::Cause => Goal::Cause,
            Until::Fix => Goal::Fix,
            Until::Formula => Goal::Formula,
        }
    }
}

fn chance(text: &str) -> Result<f64, ParseFloatError> {
    match text.strip_suffix('%') {
        Some(percent) => format!("{percent}e-2").parse(),
        None => text.parse(),
    }
}

/// How many runs to keep going.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "i64")]
pub struct Jobs(usize);

impl TryFrom<i64> for Jobs {
    type Error = String;

    fn try_from(count: i64) -> Result<Jobs, String> {
        const MOST: usize = Settings::MOST_JOBS;
        match usize::try_from(count) {
            Ok(count @ 1..=MOST) => Ok(Jobs(count)),
            _ => Err(format!("expected a number from 1 to {MOST}")),
        }
    }
}

impl FromStr for Jobs {
    type Err = String;

    fn from_str(text: &str) -> Result<Jobs, String> {
        text.parse().unwrap_or(0).try_into()
    }
}

/// A time limit: a number of seconds or, as text, also `1.5s`, `500ms` or `2m 30s`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "f64")]
pub struct Time(pub Duration);

impl TryFrom<f64> for Time {
    type Error = String;

    /// Infinity becomes a century or so, which a clock can still add.
    fn try_from(seconds: f64) -> Result<Time, String> {
        match seconds > 0.0 {
            true => Ok(Time(Duration::from_secs_f64(seconds.min(u32::MAX.into())))),
            false => Err(format!("expected more than 0 seconds, not {seconds}")),
        }
    }
}

impl FromStr for Time {
    type Err = String;

    fn from_str(text: &str) -> Result<Time, String> {
        let with_units = || humantime::parse_duration(text).ok().map(|time| time.as_secs_f64());
        let seconds = text.parse().ok().or_else(with_units);
        seconds.ok_or("expected a time such as 90, 500ms, 2m or 1h")?.try_into()
    }
}
