//! One search of the engine within the search of a source.

use boolsect::explain::{Choice, Hint, Options, Report, Run, Space, Until};
use serde::{Deserialize, Serialize};

use super::Layout;
use crate::{Constraints, Error, Record};

/// The knobs of one stage, its two ends, and how far to go between them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stage {
    /// What it looks for, to show while it runs: "the first bad commit among 105".
    pub title: String,
    pub knobs: Vec<String>,
    pub choices: Vec<Choice>,
    #[serde(flatten)]
    pub constraints: Constraints,
    /// The switches that are on, and the `NAME=VALUE`s, at each end.
    pub failing: Vec<String>,
    pub passing: Vec<String>,
    pub until: Until,
    /// Whether later stages will check what it finds, so that it need not.
    #[serde(default)]
    pub draft: bool,
    /// One for each switch and then each value, or none.
    pub hints: Vec<Hint>,
    /// Runs of earlier stages that are configurations of this one too, and so need not be repeated.
    pub known: Vec<(usize, Vec<String>)>,
    pub layout: Layout,
}

/// A stage with its runs.
pub(crate) struct Searched<'a> {
    pub stage: &'a Stage,
    pub space: &'a Space,
    pub report: Report,
    /// The runs, and how each ended. Those of [`Stage::known`] come first.
    pub runs: &'a [Run],
    pub records: &'a [Record],
}

impl Stage {
    pub fn space(&self) -> Result<Space, Error> {
        self.constraints.apply(Space::with_choices(self.knobs.clone(), self.choices.clone())?)
    }

    /// The user's `options`, aimed at this stage.
    pub fn options(&self, options: &Options, space: &Space) -> Result<Options, Error> {
        let mut options = Options {
            until: self.until,
            draft: self.draft,
            failing: vec![space.configuration(&self.failing)?],
            passing: vec![space.configuration(&self.passing)?],
            hints: self.hints.clone(),
            between: false,
            ..options.clone()
        };
        if let Layout::List(meaning) = &self.layout {
            meaning.give(&mut options, space)?;
        }
        Ok(options)
    }
}
