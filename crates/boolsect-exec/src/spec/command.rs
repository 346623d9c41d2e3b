//! The options that describe a command, and the failure sought in it.

use std::path::PathBuf;

use boolsect::explain::Outcome;
use serde::{Deserialize, Deserializer, de};

use super::{Time, refuse};
use crate::error::at;
use crate::{BlackBox, Ending, Error, Failure, Template};

const SPELLING: &str = "How knobs reach the command";
const SOUGHT: &str = "The failure sought";

/// A command as the user gives it. With no `args` there is none.
#[derive(Clone, Debug, Default, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct CommandSpec {
    /// The command and its arguments. No shell comes between
    #[arg(last = true, value_name = "COMMAND")]
    pub args: Vec<String>,
    /// The folder in which it runs, if not the current one.
    #[arg(skip)]
    pub cwd: Option<PathBuf>,

    /// How to spell a knob that is on; repeat for several arguments [default: {}]
    #[arg(long, value_name = "T", allow_hyphen_values = true, help_heading = SPELLING)]
    pub on: Vec<String>,
    /// How to spell a knob that is off [default: not at all]
    #[arg(long, value_name = "T", allow_hyphen_values = true, help_heading = SPELLING)]
    pub off: Vec<String>,
    /// How to spell a choice [default: {name}={value}]
    #[arg(long, value_name = "T", allow_hyphen_values = true, help_heading = SPELLING)]
    pub chosen: Vec<String>,
    /// Join the knobs into one argument, or part of one, as in --features={}
    #[arg(long, value_name = "SEP", allow_hyphen_values = true, help_heading = SPELLING)]
    pub join: Option<String>,
    /// Set each knob that is on, NAME=VALUE or NAME, in the environment, and unset the others
    #[arg(long, help_heading = SPELLING)]
    pub env: bool,

    /// Which endings are the failure.
    #[command(flatten)]
    pub sought: Sought,
}

/// The failure sought, as the user names it.
#[derive(Clone, Debug, Default, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct Sought {
    /// It ends with this exit status or signal, such as 101 or SIGSEGV; repeatable
    #[arg(long, value_name = "STATUS", value_delimiter = ',', help_heading = SOUGHT)]
    #[serde(deserialize_with = "as_typed")]
    pub fail_status: Vec<Ending>,
    /// A line of its stdout or stderr matches this regular expression
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true, help_heading = SOUGHT)]
    pub fail_pattern: Option<String>,
    /// It is any signal, or any exit status but 0 and 125
    #[arg(long, help_heading = SOUGHT)]
    pub any_failure: bool,
    /// What a time-out means
    #[arg(long, value_name = "OUTCOME", value_enum, default_value_t, help_heading = SOUGHT)]
    pub on_timeout: OnTimeout,
}

/// What a time-out means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "they are the outcomes, and `--help` would spell out a comment")]
pub enum OnTimeout {
    #[default]
    CannotTell,
    Fail,
    Pass,
}

impl CommandSpec {
    /// The command, if there is one, with runs that end after `timeout`.
    pub fn black_box(self, timeout: Option<Time>) -> Result<Option<BlackBox>, Error> {
        self.check(timeout)?;
        if self.args.is_empty() {
            return Ok(None);
        }
        let template = Template::new(self.args).spelled(&self.on, &self.off, &self.chosen);
        let here = || std::env::current_dir().map_err(at("the current folder".as_ref()));
        Ok(Some(BlackBox {
            template: Template { join: self.join, env: self.env, ..template },
            directory: self.cwd.map_or_else(here, Ok)?,
            timeout: timeout.map(|time| time.0),
            failure: Failure {
                endings: self.sought.fail_status,
                pattern: self.sought.fail_pattern,
                any: self.sought.any_failure,
                metric: None,
                on_timeout: match self.sought.on_timeout {
                    OnTimeout::CannotTell => None,
                    OnTimeout::Fail => Some(Outcome::Fail),
                    OnTimeout::Pass => Some(Outcome::Pass),
                },
            },
        }))
    }

    fn check(&self, timeout: Option<Time>) -> Result<(), Error> {
        let has_words = [&self.on, &self.off, &self.chosen].iter().any(|words| !words.is_empty());
        refuse([
            (
                self.args.is_empty() && (has_words || self.join.is_some() || self.env),
                "--on, --off, --chosen, --join and --env need a command",
            ),
            (
                self.sought.any_failure && self.sought.is_narrowed(),
                "--any-failure excludes --fail-status and --fail-pattern",
            ),
            (
                self.sought.on_timeout != OnTimeout::CannotTell && timeout.is_none(),
                "--on-timeout needs a --timeout",
            ),
        ])
    }
}

impl Sought {
    /// Whether any option says which endings are the failure.
    pub(super) fn is_named(&self) -> bool {
        self.is_narrowed() || self.any_failure || self.on_timeout != OnTimeout::CannotTell
    }

    fn is_narrowed(&self) -> bool {
        !self.fail_status.is_empty() || self.fail_pattern.is_some()
    }
}

/// Endings as the user types them, which is not how a journal stores them.
fn as_typed<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<Ending>, D::Error> {
    let typed = Vec::<String>::deserialize(input)?;
    typed.iter().map(|ending| ending.parse().map_err(de::Error::custom)).collect()
}
