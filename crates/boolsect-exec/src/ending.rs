//! How a run ended, and whether that is the failure sought.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use boolsect::explain::Outcome;
use serde::{Deserialize, Serialize};

use crate::{Error, ErrorLine, capture, unix};

/// The exit status with which a command says that it cannot tell, as for `git bisect run`.
pub(crate) const CANNOT_TELL: i32 = 125;

/// The metric that is a run's time.
const TIME: &str = "time";

/// How a run ended.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    /// The command exited with this status.
    Exit(i32),
    /// The signal of this name, such as `SIGSEGV`, killed the command.
    Signal(String),
    /// The command was ended at its time-out.
    TimedOut,
    /// A person, or a function, gave the outcome.
    Said(Outcome),
}

/// What was seen of a finished run. Its outcome follows from this by [`Failure::judge`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Observation {
    /// How it ended.
    pub ending: Ending,
    /// Whether a line of its output matched [`Failure::pattern`].
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub matched: bool,
    /// What a run that failed in some way said went wrong, unless that is unknown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub errors: Option<Vec<ErrorLine>>,
    /// Its number, if that is the outcome.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
    /// How long it took.
    pub seconds: f32,
    /// What a source noted while it set the run up, such as why it could not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remark: Option<String>,
}

/// How a run ended, by the word of a person or a function. An [`Outcome`] converts to it, and so
/// does a `String`, as a failure with that symptom, and an `f64`, as the number of a run.
#[derive(Clone, Debug, PartialEq)]
pub struct Said {
    outcome: Outcome,
    symptom: Option<String>,
    value: Option<f64>,
}

impl From<Outcome> for Said {
    fn from(outcome: Outcome) -> Said {
        Said { outcome, symptom: None, value: None }
    }
}

impl From<String> for Said {
    fn from(symptom: String) -> Said {
        Said { symptom: Some(symptom), ..Outcome::Fail.into() }
    }
}

impl From<f64> for Said {
    fn from(value: f64) -> Said {
        match value.is_finite() {
            true => Said { value: Some(value), ..Outcome::Pass.into() },
            false => Outcome::CannotTell.into(),
        }
    }
}

/// The user's word on which endings are the failure sought. The default leaves that to the runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Failure {
    /// The failure ends in one of these ways.
    pub endings: Vec<Ending>,
    /// A line of the failure's output matches this regular expression.
    pub pattern: Option<String>,
    /// Every signal, and every exit status but 0 and 125, is the failure.
    pub any: bool,
    /// What a time-out means; `None` is that it cannot tell.
    pub on_timeout: Option<Outcome>,
    /// The outcome is a number instead: `time`, or a regular expression whose group holds it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metric: Option<String>,
}

impl Observation {
    pub(crate) fn said(Said { outcome, symptom, value }: Said, seconds: f32) -> Observation {
        let line = |text| vec![ErrorLine { text, ..ErrorLine::default() }];
        Observation {
            remark: None,
            ending: Ending::Said(outcome),
            matched: false,
            errors: symptom.map(line),
            value,
            seconds,
        }
    }

    /// The line that names its error.
    pub(crate) fn error(&self) -> Option<String> {
        self.errors.as_ref()?.first().map(ErrorLine::shown)
    }
}

impl Failure {
    /// The outcome of a run. `learned` is the ending with which the first failing run ended; it
    /// matters only if the user has not named the failure.
    pub fn judge(&self, seen: &Observation, learned: Option<&Ending>) -> Outcome {
        let sought = match &seen.ending {
            Ending::Said(outcome) => return *outcome,
            _ if self.metric.is_some() => {
                return if seen.value.is_some() { Outcome::Pass } else { Outcome::CannotTell };
            }
            Ending::TimedOut => match self.on_timeout {
                Some(Outcome::Fail) => true,
                Some(Outcome::Pass) if !seen.matched => return Outcome::Pass,
                // A hang does not take back a message that was all of the failure.
                _ => seen.matched && self.endings.is_empty(),
            },
            ending if !self.endings.is_empty() => self.endings.contains(ending),
            Ending::Exit(CANNOT_TELL) => false,
            _ if self.pattern.is_some() => true,
            Ending::Exit(0) => false,
            ending => self.any || Some(ending) == learned,
        };
        match seen.ending {
            _ if sought && (seen.matched || self.pattern.is_none()) => Outcome::Fail,
            Ending::Exit(0) => Outcome::Pass,
            _ => Outcome::CannotTell,
        }
    }

    /// Refuses a pattern that is no regular expression.
    pub(crate) fn validate(&self) -> Result<(), Error> {
        self.pattern.as_deref().map(capture::compile).transpose()?;
        let metric = self.metric.as_deref().filter(|&metric| metric != TIME);
        match metric
            .map(capture::compile)
            .transpose()?
            .is_some_and(|regex| regex.captures_len() < 2)
        {
            true => Err(Error::Usage(
                "--metric is `time`, or a regular expression with the number in a group, as in `took ([0-9.]+) ms`",
            )),
            false => Ok(()),
        }
    }

    /// The number of a run that took `time`, if one is sought: that of the last match.
    pub(crate) fn value(&self, ending: &Ending, time: Duration, output: &[u8]) -> Option<f64> {
        let metric = self.metric.as_deref().filter(|_| *ending == Ending::Exit(0))?;
        if metric == TIME {
            return Some(time.as_secs_f64());
        }
        let found = capture::compile(metric).ok()?.captures_iter(output).last()?;
        let number = found.iter().skip(1).flatten().next()?;
        number_in(str::from_utf8(number.as_bytes()).ok()?)
    }

    /// Whether the user has left it to the first failing run to define the failure.
    pub(crate) fn is_open(&self) -> bool {
        let named = !self.endings.is_empty() || self.pattern.is_some() || self.metric.is_some();
        !named && !self.any && self.on_timeout != Some(Outcome::Fail)
    }

    /// The exit status of a run that looks like a shell's "not found" or "not executable".
    pub(crate) fn broken(&self, seen: &Observation) -> Option<i32> {
        let Ending::Exit(status @ (126 | 127)) = seen.ending else { return None };
        (!seen.matched && !self.endings.contains(&seen.ending)).then_some(status)
    }

    /// The failure sought in plain words, once there is one.
    pub(crate) fn describe(&self, learned: Option<&Ending>) -> Option<String> {
        self.metric.is_none().then_some(())?;
        let mut ways: Vec<String> =
            self.endings.iter().chain(learned).map(Ending::to_string).collect();
        ways.extend(self.any.then(|| "any signal, or any exit status but 0 and 125".to_owned()));
        ways.extend((self.on_timeout == Some(Outcome::Fail)).then(|| Ending::TimedOut.to_string()));
        let ways = (!ways.is_empty()).then(|| ways.join(" or "));
        match (ways, &self.pattern) {
            (ways, None) => ways,
            (None, Some(pattern)) => Some(format!("output that matches `{pattern}`")),
            (Some(ways), Some(pattern)) => {
                Some(format!("{ways}, with output that matches `{pattern}`"))
            }
        }
    }
}

impl Ending {
    pub(crate) fn is_said(&self) -> bool {
        matches!(self, Ending::Said(_))
    }

    /// Whether a command that ends so has failed in some way, if perhaps not the one sought.
    pub(crate) fn is_failure(&self) -> bool {
        !matches!(self, Ending::Exit(0 | CANNOT_TELL) | Ending::TimedOut | Ending::Said(_))
    }
}

impl FromStr for Ending {
    type Err = Error;

    /// Reads an exit status, or a signal's name with or without `SIG`.
    fn from_str(text: &str) -> Result<Ending, Error> {
        if let Ok(status @ 1..=255) = text.parse() {
            return Ok(Ending::Exit(status));
        }
        let name = format!("SIG{}", text.to_uppercase().trim_start_matches("SIG"));
        match (1..=64).any(|signal| unix::signal_name(signal) == name) {
            true => Ok(Ending::Signal(name)),
            false => Err(Error::Status(text.to_owned())),
        }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Ending::Exit(status) => write!(f, "exit status {status}"),
            Ending::Signal(name) => write!(f, "signal {name}"),
            Ending::TimedOut => f.write_str("time-out"),
            Ending::Said(_) => f.write_str("by hand"),
        }
    }
}

/// The number that a program printed, in which commas may part the thousands or else the decimals.
fn number_in(text: &str) -> Option<f64> {
    let text = text.trim().trim_end_matches(['.', ',']).replace('_', "");
    let thousands =
        text.split(',').skip(1).all(|group| group.split('.').next().is_some_and(|g| g.len() == 3));
    text.replace(',', if thousands { "" } else { "." })
        .parse()
        .ok()
        .filter(|value: &f64| value.is_finite())
}

/// An outcome as the user reads it.
pub(crate) fn outcome_name(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Pass => "pass",
        Outcome::Fail => "fail",
        Outcome::CannotTell => "cannot tell",
    }
}
