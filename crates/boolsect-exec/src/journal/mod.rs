//! The journal: a header and then one line of JSON for each thing that happens, only ever appended
//! to. `docs/journal.md` defines the format.

mod folder;
pub(crate) mod packed;
pub(crate) mod private;
mod read;
mod spool;
mod store;
mod write;

use std::borrow::Cow;
use std::path::PathBuf;

use boolsect::explain::{Choice, Progress, Purpose, Report};
use boolsect::logic::{Assignment, Dnf, Lit, Term, Var};
use serde::{Deserialize, Serialize};

use crate::source::{Stage, Workspaces};
use crate::{Constraints, Goal, Observation, Settings, Source};
pub use folder::Folder;
pub(crate) use read::{Contents, Past, read};
pub(crate) use write::{Journal, Writer};

/// Version 1 is version 2 without its goals, symptoms and sources, so one reader serves both.
const VERSION: u64 = 2;

/// The first line.
#[derive(Default, Serialize, Deserialize)]
struct Header<'a> {
    boolsect_journal: u64,
    #[serde(borrow)]
    knobs: Vec<Name<'a>>,
    choices: Vec<Choice>,
    #[serde(flatten)]
    constraints: Cow<'a, Constraints>,
    /// The journal's folder as seen from the command's, if it is inside. With it, a project that
    /// is moved or copied along with its journals runs in its new place.
    place: Option<PathBuf>,
    /// If there is one, the knobs are in the stages instead.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    origin: Option<Origin>,
}

/// Where the knobs of a search come from, if not from a list.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Origin {
    pub source: Source,
    pub goal: Goal,
    pub workspaces: Workspaces,
}

/// A name that borrows from the line if it can, as there may be a million.
#[derive(Serialize, Deserialize)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

/// Any later line.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Entry {
    /// The settings from here on.
    Settings(Box<Settings>),
    /// A stage of a source begins.
    Stage { stage: Box<Stage>, settings: Box<Settings> },
    /// How far a source goes from here on.
    Goal(Goal),
    /// A run is about to start.
    Start {
        run: usize,
        #[serde(with = "packed")]
        configuration: Assignment,
        /// Why the engine asked for it. Nothing depends on this, so a reader ignores it.
        #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
        why: Option<Purpose>,
        /// Whether other runs are going.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        crowded: bool,
    },
    /// A run has finished.
    End {
        run: usize,
        #[serde(flatten)]
        observation: Observation,
    },
    /// A run's result is taken back.
    Undo { run: usize },
    /// Where the search stood.
    Progress(Standing),
    /// The formulas when the search stopped, from which a reader starts.
    Answer(Answer),
}

/// Two DNFs. As in DIMACS, `-3` is the negation of the third variable.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Answer {
    fails_when: Vec<Vec<i32>>,
    untestable_when: Vec<Vec<i32>>,
}

impl Answer {
    pub fn new(report: &Report) -> Answer {
        let lits = |term: &Term| term.lits().iter().map(|&lit| signed(lit)).collect();
        let [fails_when, untestable_when] =
            report.guesses.each_ref().map(|dnf| dnf.terms.iter().map(lits).collect());
        Answer { fails_when, untestable_when }
    }

    /// The two formulas, unless they name more than `vars` variables.
    pub fn formulas(&self, vars: usize) -> Option<(Dnf, Dnf)> {
        let term = |lits: &Vec<i32>| Term::new(literals(lits, vars)?);
        let dnf = |terms: &[Vec<i32>]| terms.iter().map(term).collect::<Option<Dnf>>();
        dnf(&self.fails_when).zip(dnf(&self.untestable_when))
    }
}

/// A literal as DIMACS writes it.
pub(crate) fn signed(lit: Lit) -> i32 {
    (lit.var() as i32 + 1) * if lit.value() { 1 } else { -1 }
}

/// The literals of such numbers, unless one is not among `vars` variables.
pub(crate) fn literals(numbers: &[i32], vars: usize) -> Option<Vec<Lit>> {
    let var = |number: i32| (number.unsigned_abs() as Var).checked_sub(1).filter(|&var| var < vars);
    numbers.iter().map(|&number| Some(Lit::new(var(number)?, number > 0))).collect()
}

/// Where the search stood after some runs. It is kept for the report alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Standing {
    pub runs: usize,
    pub suspects: usize,
    pub causes: usize,
    pub checking: bool,
}

impl From<&Progress> for Standing {
    fn from(progress: &Progress) -> Standing {
        let &Progress { runs, suspects, checking, .. } = progress;
        Standing { runs, suspects, causes: progress.causes.len(), checking }
    }
}
