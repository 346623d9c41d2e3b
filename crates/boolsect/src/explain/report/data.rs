//! The answer of a search, as data. Runs are named by their numbers.

use serde::Serialize;

use super::effects::Effect;
use super::formula::{Cause, Formula, Threshold};
use crate::explain::log::{Contradiction, SetAside};
use crate::logic::Dnf;

/// How far a search got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// The formula fits the runs and has passed every check.
    Explained,
    /// The culprit, or the fix, that the search was after is shown by its runs.
    Isolated,
    /// The search stopped before that.
    #[default]
    Incomplete,
    /// No run failed, and the checks found no cause.
    NeverFails,
    /// No run passed, and the checks found no cure.
    AlwaysFails,
}

impl Status {
    /// Whether the search has found what it was after.
    pub fn is_success(self) -> bool {
        matches!(self, Status::Explained | Status::Isolated)
    }
}

/// What a search has found, and what it has checked.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// How far the search got.
    pub status: Status,
    /// The least changes that make the passing configuration fail, as far as runs have shown any.
    pub culprits: Vec<Culprit>,
    /// When the black box fails: minimal. If the search is incomplete, only the causes that have
    /// failed by themselves, and passed without each of their settings.
    pub fails_when: Formula,
    /// Where a count is a cause. Its sets of knobs are in `fails_when` too, if they are few.
    pub threshold: Option<Threshold>,
    /// If the outcome is a number, the effects on it in the order found.
    pub effects: Vec<Effect>,
    /// The effect of all the changes together, with no settings named.
    pub gap: Option<Effect>,
    /// The causes of `fails_when` by what the failure says went wrong, if it says anything.
    pub symptoms: Vec<SymptomFormula>,
    /// When it cannot tell, as far as that was checked.
    pub untestable_when: Formula,
    /// The likeliest formulas for those two, checked or not: what to [`suggest`] to a later search.
    ///
    /// [`suggest`]: crate::explain::Search::suggest
    #[serde(skip)]
    pub guesses: [Dnf; 2],
    /// In plain words, why an incomplete search cannot go on as it is.
    pub stopped: Option<String>,
    /// Whether the formula is certain, given `assumes`.
    pub proved: bool,
    /// What the answer takes for granted: "monotone", "deterministic", both or neither.
    pub assumes: Vec<&'static str>,
    /// The number of finished runs.
    pub runs: usize,
    /// How many of them passed.
    pub passed: usize,
    /// How many of them failed.
    pub failed: usize,
    /// How many of them could not tell.
    pub untestable: usize,
    /// The runs that show each cause of `fails_when`, in the same order.
    pub evidence: Vec<Evidence>,
    /// For each given configuration that failed, the fewest changes that make it pass.
    pub fixes: Vec<Fix>,
    /// The rates of a black box that does not always end the same way.
    pub flakiness: Option<Flakiness>,
    /// Runs that went against a promise, an expectation or each other.
    pub contradictions: Vec<Contradiction>,
    /// Runs that are no evidence, such as those of an outage.
    pub set_aside: Vec<SetAside>,
    /// The runs that `fails_when` gets wrong, other than by flakiness.
    pub unexplained: Vec<usize>,
    /// In plain words, what was checked.
    pub checked: Vec<String>,
    /// In plain words, what was not.
    pub not_checked: Vec<String>,
    /// The share of the checks that were tried, and could not tell.
    pub excused: f64,
    /// For each width from 1, the chance that a cause of so many settings was missed.
    pub miss_chance: Vec<f64>,
}

/// A least set of changes that makes the passing configuration fail.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Culprit {
    /// The settings that are to blame. Without one of them it passes.
    pub when: Cause,
    /// The settings that are only needed. Without one of them it cannot tell.
    pub needs: Cause,
    /// The knobs of `when` that no run could tell apart, in groups. It passes without a whole group.
    /// For an ordered knob, the `NAME=VALUE`s of which any may be the first to fail.
    pub together: Vec<Vec<String>>,
    /// What its failure says went wrong.
    pub symptom: Option<String>,
    /// The run in which it failed.
    pub reproduced_by: usize,
    /// For each knob of `when`, that run and the one that passed without it.
    pub pairs: Vec<Pair>,
    /// For each knob of `needs`, the run that could not tell without it, unless a constraint forbids that.
    pub needed_by: Vec<Option<usize>>,
    /// How often it must pass after a fix to be gone, with the confidence of the search.
    #[serde(skip)]
    pub passes_when_gone: usize,
}

/// When the black box fails in one way. An error that strikes first hides it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SymptomFormula {
    /// The line that names the error, from its first run.
    pub text: String,
    /// The causes that have shown it while no other held.
    pub fails_when: Formula,
    /// The runs that showed it.
    pub runs: Vec<usize>,
}

/// The runs that show one cause.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Evidence {
    /// The failing run with the fewest switches on among those that this cause alone explains.
    pub reproduced_by: Option<usize>,
    /// For each of its conditions that has one, the pair of runs that shows that it matters.
    pub pairs: Vec<Pair>,
    /// The share of failures among the runs that this cause alone explains.
    pub rate: f64,
    /// How often it must pass after a fix to be gone, with the confidence of the search.
    #[serde(skip)]
    pub passes_when_gone: usize,
}

/// Two runs that meet a cause's other conditions and differ in this one, and in their outcome.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Pair {
    /// The knob of the condition.
    pub knob: String,
    /// The run in which the condition holds.
    pub failing: usize,
    /// The run in which it does not.
    pub passing: usize,
}

/// The fewest changes that make a given failing configuration pass.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Fix {
    /// Which of [`Options::failing`](crate::explain::Options::failing), counting from 0.
    pub failing: usize,
    /// The new settings.
    pub changes: Cause,
    /// The run in which the changed configuration passed, if it was run.
    pub confirmed_by: Option<usize>,
    /// The knobs without whose change it fails in another way, each with that error. Such a knob is
    /// a second bug, or needs one that the fix undoes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_errors: Vec<(String, String)>,
}

/// Estimates for a black box that does not always end the same way.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Flakiness {
    /// The share of runs that fail where the formula holds.
    pub rate: f64,
    /// The share of runs that fail where it does not.
    pub stray_rate: f64,
}

/// Where a search stands. It is cheap enough to ask for after every run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The number of finished runs.
    pub runs: usize,
    /// About how many more it takes if no further cause turns up. Unless `estimated`, that is only
    /// what a typical cause would take.
    pub runs_left: usize,
    /// Whether `runs_left` comes from what this search still has to do, and is fit to show.
    pub estimated: bool,
    /// Whether most of the latest runs could not tell.
    pub mostly_untestable: bool,
    /// Whether a formula is settled and being checked.
    pub checking: bool,
    /// Whether the failure is known to be flaky.
    pub flaky: bool,
    /// The culprits that runs have shown so far.
    pub culprits: Vec<Culprit>,
    /// The causes so far. Unless the failure is flaky, each has failed with all other knobs off,
    /// and stays until a run refutes it or a shorter one takes its place.
    pub causes: Vec<Cause>,
    /// How many knobs could still be part of a cause that has shown itself.
    pub suspects: usize,
}
