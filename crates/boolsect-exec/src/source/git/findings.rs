//! What the stages so far have shown. It is read from their runs alone.

use boolsect::explain::{Cause, Culprit};
use itertools::Itertools;

use super::diff::Diff;
use super::layout::{Plan, UNPATCHED, Undone};
use super::mixture::Patch;
use super::repo::{Id, Repo};
use crate::Error;
use crate::source::{Layout, Searched};

#[derive(Default)]
pub(super) struct Findings<'a> {
    /// The commit to cure, which may be a snapshot of the working tree.
    pub bad: Id,
    pub first_bad: Option<FirstBad<'a>>,
    /// The culprits among the hunks of the first bad commit, and then of each earlier commit that
    /// the first of those before needs.
    pub rounds: Vec<Vec<Blamed<'a>>>,
    /// What came of applying the latest round's cause to earlier commits.
    pub bases: Option<Bases>,
    /// The stage that has found the fix.
    pub fix: Option<&'a Searched<'a>>,
    /// The most that has been undone in search of one.
    pub undone: Option<Undone>,
    /// The stage that has come to nothing, and without which there is no going on.
    pub stuck: Option<&'a Searched<'a>>,
}

pub(super) struct FirstBad<'a> {
    /// Commits that pass, and clear their history. The last is the one that `fails` is compared with.
    pub passes: Vec<Id>,
    pub fails: Id,
    /// The merges that have brought it, the outermost first.
    pub merged_by: Vec<Id>,
    /// If it is a merge, the sides that have been searched, and whether each was seen to pass.
    pub sides: Vec<(Id, bool)>,
    pub stage: &'a Searched<'a>,
}

/// A least set of changes that makes the old commit of `diff` fail, with `patch` on top.
pub(super) struct Blamed<'a> {
    pub diff: &'a Diff,
    pub patch: Option<&'a Patch>,
    pub culprit: &'a Culprit,
    pub stage: &'a Searched<'a>,
    /// Whether there has been a stage for its lines.
    pub split: bool,
}

pub(super) enum Bases {
    /// The cause makes GOOD fail too.
    Alone,
    /// It passes on the one commit, and fails on the other.
    Between(Id, Id),
    /// It fails on this commit, and no run could tell on an earlier one.
    Since(Id),
    Unknown,
}

impl<'a> Findings<'a> {
    pub fn of(stages: &'a [Searched<'a>]) -> Findings<'a> {
        let mut found = Findings::default();
        for stage in stages {
            let (report, Some(plan)) = (&stage.report, plan_of(stage)) else { continue };
            let blamed = |diff, patch: &'a Option<Patch>, split| {
                report.culprits.iter().map(move |culprit| Blamed {
                    diff,
                    patch: patch.as_ref(),
                    culprit,
                    stage,
                    split,
                })
            };
            match plan {
                Plan::Commits { merge, side, fork } => {
                    found.read_commits(stage, merge.as_ref().zip(side.as_ref()), fork.as_ref())
                }
                // The whole formula is asked for last, and changes no finding.
                Plan::Hunks { patch: None, .. } if !found.rounds.is_empty() => {}
                Plan::Hunks { diff, patch } => {
                    if found.bad.is_empty() {
                        found.bad = diff.new.clone();
                    }
                    if report.culprits.is_empty() {
                        found.bases = Some(Bases::Unknown);
                        found.stuck = patch.is_none().then_some(stage);
                    } else {
                        found.bases = None;
                        found.rounds.push(blamed(diff, patch, false).collect());
                    }
                }
                Plan::Lines { diff, patch, culprit } => {
                    if let Some(whole) =
                        found.rounds.last_mut().and_then(|round| round.get_mut(*culprit))
                    {
                        whole.split = true;
                        let fewer = |lines: &Blamed| lines.knobs().len() < stage.stage.knobs.len();
                        blamed(diff, patch, true)
                            .take(1)
                            .filter(fewer)
                            .for_each(|lines| *whole = lines);
                    }
                }
                Plan::Bases { .. } => {
                    found.bases = Some(match step(stage) {
                        Some((0, 1)) => Bases::Alone,
                        Some((0, fails)) => Bases::Since(value(stage, fails)),
                        Some((passes, fails)) => {
                            Bases::Between(value(stage, passes), value(stage, fails))
                        }
                        None => Bases::Unknown,
                    });
                }
                Plan::Fix { undone, .. } => found.undone = Some(*undone),
            }
            if report.status.is_success() && fixed_in(stage).is_some() {
                found.fix = Some(stage);
            }
        }
        found
    }

    fn read_commits(
        &mut self,
        stage: &'a Searched<'a>,
        along: Option<(&Id, &Id)>,
        fork: Option<&Id>,
    ) {
        let step = step(stage).map(|(passes, fails)| (value(stage, passes), value(stage, fails)));
        let step = step.filter(|(_, fails)| Some(fails) != fork);
        let (Some((merge, side)), Some(first)) = (along, &mut self.first_bad) else {
            self.bad = value(stage, stage.stage.choices[0].values.len() - 1);
            self.stuck = step.is_none().then_some(stage);
            self.first_bad = step.map(|(passes, fails)| FirstBad {
                passes: vec![passes],
                fails,
                merged_by: Vec::new(),
                sides: Vec::new(),
                stage,
            });
            return;
        };
        match step {
            Some((passes, fails)) if fails == *merge => {
                first.sides.push((side.clone(), passes == *side));
                first.passes.insert(0, passes);
            }
            Some((passes, fails)) => {
                first.passes.push(passes);
                first.merged_by.push(merge.clone());
                (first.fails, first.sides, first.stage) = (fails, Vec::new(), stage);
            }
            // The side failed from its start, so it is the merge that has brought the failure back.
            None => first.sides.push((side.clone(), false)),
        }
    }
}

impl FirstBad<'_> {
    /// The commit that passes, to compare with the one that fails.
    pub fn before(&self) -> &Id {
        &self.passes[self.passes.len() - 1]
    }
}

impl Blamed<'_> {
    /// The mixture in which it failed.
    pub fn commit(&self, repo: &Repo) -> Result<Id, Error> {
        let mixed = repo.mix(self.diff, &self.knobs())?;
        self.patch.map_or(Ok(mixed.clone()), |patch| repo.carry(patch, &mixed))
    }

    /// The knobs to blame.
    pub fn when(&self) -> Vec<String> {
        names(&self.culprit.when)
    }

    /// Those, and the ones that they need.
    pub fn knobs(&self) -> Vec<String> {
        [names(&self.culprit.when), names(&self.culprit.needs)].concat()
    }
}

fn names(cause: &Cause) -> Vec<String> {
    cause.conditions.iter().map(|condition| condition.knob.clone()).collect()
}

pub(super) fn plan_of<'a>(stage: &Searched<'a>) -> Option<&'a Plan> {
    match &stage.stage.layout {
        Layout::Git(layout) => Some(&layout.plan),
        _ => None,
    }
}

/// The knobs that are on in a run.
pub(super) fn settings<'a>(stage: &Searched<'a>, run: usize) -> Vec<&'a str> {
    let run = stage.runs.iter().find(|other| other.number == run);
    run.map_or_else(Vec::new, |run| stage.space.settings(&run.configuration).collect_vec())
}

/// The run in which the fix passed.
pub(super) fn fixed_in(stage: &Searched) -> Option<usize> {
    stage.report.fixes.first()?.confirmed_by
}

/// In a line of commits, the places of the last that passes and the first that fails.
fn step(stage: &Searched) -> Option<(usize, usize)> {
    let pair = stage.report.culprits.first()?.pairs.first()?;
    let place =
        |number| stage.runs.iter().find(|run| run.number == number)?.configuration.ones().next();
    place(pair.passing).zip(place(pair.failing))
}

fn value(stage: &Searched, place: usize) -> Id {
    stage.stage.choices[0].values[place].trim_start_matches(UNPATCHED).to_owned()
}
