//! The next stage: the commit, the side of a merge, hunks, lines, an earlier commit, and the fix.

use std::path::PathBuf;

use boolsect::explain::{Choice, Hint, Until};

use super::Git;
use super::diff::Diff;
use super::findings::{Bases, Blamed, Findings, FirstBad, plan_of};
use super::graph::{ELSEWHERE, Line};
use super::known::{known, parts, twins};
use super::layout::{COMMIT, Plan, UNPATCHED, Undone};
use super::mixture::Patch;
use super::repo::{Id, Repo, short, unquoted};
use crate::source::{Searched, Stage};
use crate::{Constraints, Error, Goal};

/// The odds that a merge is itself to blame, rather than a commit of its side.
const THE_MERGE_ITSELF: f32 = 0.2;
/// The odds that a cause needs no earlier commit. Above 1, GOOD is the first base that is tried.
const ALONE: f32 = 3.0;
/// The suspicion of a change in prose, by the ending of its file's name.
const PROSE: (f32, [&str; 4]) = (0.1, [".adoc", ".markdown", ".md", ".rst"]);

pub(super) struct Planner<'a> {
    pub git: &'a Git,
    pub repo: Repo,
    pub goal: Goal,
    pub over: &'a [Searched<'a>],
}

type Next = Result<Option<Stage>, Error>;

impl Planner<'_> {
    pub fn next(&self) -> Next {
        let (Git { site, good, bad, paths }, found) = (self.git, Findings::of(self.over));
        let Some(last) = self.over.last() else {
            let Some(bad) = bad else {
                let snapshot = self.repo.snapshot(&Repo::around(&site.top), good)?;
                let nothing = Error::Usage(
                    "there are no uncommitted changes; to search the history, name a commit that passes",
                );
                return self.hunks((good, &snapshot), None, true)?.ok_or(nothing).map(Some);
            };
            let line = self.repo.line(good, bad, paths)?;
            let title = format!("the first bad commit among {}", self.repo.count(good, bad)?);
            return Ok(Some(self.commits(title, line, None)));
        };
        if found.stuck.is_some()
            || !last.report.status.is_success() && last.report.stopped.is_none()
        {
            return Ok(None);
        }
        let steps = [
            (Goal::Commit, Self::side as fn(&Self, &Findings) -> Next),
            (Goal::Cause, Self::first_hunks),
            (Goal::Cause, Self::lines),
            (Goal::Cause, Self::earlier),
            (Goal::Fix, Self::fix),
            (Goal::Formula, Self::formula),
        ];
        let wanted = steps.iter().filter(|(goal, _)| *goal <= self.goal);
        wanted.filter_map(|(_, step)| step(self, &found).transpose()).next().transpose()
    }

    /// The commits that the first bad one brings, if it is a merge.
    fn side(&self, found: &Findings) -> Next {
        let Some(first @ FirstBad { fails: merge, sides, .. }) = &found.first_bad else {
            return Ok(None);
        };
        let (parents, before) = (self.repo.parents(merge)?, first.before());
        let is_new = |side: &&Id| *side != before && sides.iter().all(|(done, _)| done != *side);
        for side in parents.iter().filter(is_new).filter(|_| parents.contains(before)) {
            let mut line = self.repo.line(before, side, &self.git.paths)?;
            if line.commits.len() == 1 + usize::from(line.fork.is_some()) {
                continue;
            }
            // Where the merge has only taken its side over, that has failed already.
            let same = self.repo.tree(side)? == self.repo.tree(merge)?;
            let brought: f32 = line.commits.iter().map(|(_, suspicion)| suspicion).sum();
            line.commits.extend((!same).then(|| (merge.clone(), THE_MERGE_ITSELF * brought)));
            let title = format!(
                "the first bad commit among the {} that {} merges",
                self.repo.count(before, side)?,
                short(merge)
            );
            let mut stage = self.commits(title, line, Some((merge, side)));
            let runs = first
                .stage
                .report
                .culprits
                .iter()
                .flat_map(|c| twins(first.stage, c.reproduced_by));
            stage.known.extend(runs.map(|run| (run, stage.failing.clone())));
            return Ok(Some(stage));
        }
        Ok(None)
    }

    fn first_hunks(&self, found: &Findings) -> Next {
        let Some(first) = found.first_bad.as_ref().filter(|_| found.rounds.is_empty()) else {
            return Ok(None);
        };
        let is_bad = self.repo.tree(&first.fails)? == self.repo.tree(&found.bad)?;
        self.hunks((first.before(), &first.fails), None, is_bad)
    }

    /// The lines of a culprit's hunks, if any of those has several statements.
    fn lines(&self, found: &Findings) -> Next {
        let round = found.rounds.last().into_iter().flatten();
        for (culprit, blamed) in round.enumerate().filter(|(_, blamed)| !blamed.split) {
            let diff = self.repo.split(blamed.diff, &blamed.when())?;
            if diff.changes.len() > blamed.diff.changes.len() {
                let knobs = parts(blamed.diff, &blamed.knobs(), &diff);
                let title = format!("the lines to blame among {} parts", knobs.len());
                let plan = Plan::Lines { diff, patch: blamed.patch.cloned(), culprit };
                return Ok(Some(self.stage(title, plan, knobs, None, Vec::new())));
            }
        }
        Ok(None)
    }

    /// The first commit on which the cause fails, and then the hunks of that commit that it needs.
    fn earlier(&self, found: &Findings) -> Next {
        let (good, Some([blamed, ..])) = (&self.git.good, found.rounds.last().map(Vec::as_slice))
        else {
            return Ok(None);
        };
        let patch = || {
            Ok::<_, Error>(Patch { from: blamed.diff.old.clone(), to: blamed.commit(&self.repo)? })
        };
        match &found.bases {
            Some(Bases::Between(passes, fails)) if self.repo.count(good, fails)? > 0 => {
                return self.hunks((passes, fails), Some(patch()?), false);
            }
            None if self.repo.count(good, &blamed.diff.old)? > 0 => {}
            _ => return Ok(None),
        }
        let mut bases = self.repo.line(good, &blamed.diff.old, &[])?.commits;
        bases[0].1 = ALONE * bases.iter().map(|(_, suspicion)| suspicion).sum::<f32>();
        bases.insert(0, (format!("{UNPATCHED}{good}"), 1.0));
        let title = "an earlier commit that these changes need in order to fail".to_owned();
        let mut stage = self.line(title, Plan::Bases { patch: patch()? }, bases);
        let runs = twins(blamed.stage, blamed.culprit.reproduced_by).into_iter();
        stage.known.extend(runs.map(|run| (run, stage.failing.clone())));
        Ok(Some(stage))
    }

    /// Undoes ever more on BAD, until it passes.
    fn fix(&self, found: &Findings) -> Next {
        let Some(culprits @ [first, ..]) = found.rounds.first().map(Vec::as_slice) else {
            return Ok(None);
        };
        let (Diff { old, new, .. }, bad) = (first.diff, &found.bad);
        let narrowed =
            culprits.iter().any(|blamed| matches!(plan_of(blamed.stage), Some(Plan::Lines { .. })));
        let wanted = |&undone: &Undone| match undone {
            _ if Some(undone) <= found.undone => false,
            Undone::Culprit => found.fix.is_none() || narrowed,
            Undone::Commit => found.fix.is_none() && new != bad,
            Undone::Everything => found.fix.is_none(),
        };
        for undone in
            [Undone::Culprit, Undone::Commit, Undone::Everything].into_iter().filter(wanted)
        {
            let undo = |onto: Id, to: Id| self.repo.carry(&Patch { from: new.clone(), to }, &onto);
            let cured = match undone {
                Undone::Culprit => culprits.iter().try_fold(bad.clone(), |onto, blamed| {
                    undo(
                        onto,
                        self.repo.mix(
                            blamed.diff,
                            &self.repo.without(blamed.diff, &least_to_undo(blamed))?,
                        )?,
                    )
                })?,
                Undone::Commit => undo(bad.clone(), old.clone())?,
                Undone::Everything => old.clone(),
            };
            let (mut diff, mut hints) = self.diff(&cured, bad)?;
            let Some(name) = diff.changes.first().map(|change| change.knob.clone()) else {
                continue;
            };
            let title = match undone {
                Undone::Culprit => {
                    // They are few, and stand or fall together.
                    let all = if diff.changes.len() > 1 { diff.knobs().join(", ") } else { name };
                    diff.changes.iter_mut().for_each(|change| change.knob.clone_from(&all));
                    hints.clear();
                    "a fix, by undoing the lines to blame".to_owned()
                }
                Undone::Commit => {
                    format!("a fix among the {} hunks that undo the commit", hints.len())
                }
                Undone::Everything => {
                    format!("a fix among the {} hunks since {}", hints.len(), short(old))
                }
            };
            let knobs = diff.knobs();
            return Ok(Some(Stage {
                until: Until::Fix,
                ..self.stage(title, Plan::Fix { diff, undone }, knobs, None, hints)
            }));
        }
        Ok(None)
    }

    /// The whole condition, over the hunks of the first bad commit.
    fn formula(&self, found: &Findings) -> Next {
        let done = self.over.iter().any(|over| over.stage.until == Until::Formula);
        let Some([blamed, ..]) = found.rounds.first().map(Vec::as_slice).filter(|_| !done) else {
            return Ok(None);
        };
        let stage = self.hunks((&blamed.diff.old, &blamed.diff.new), None, false)?;
        let title = "the whole condition on those hunks".to_owned();
        Ok(stage.map(|stage| Stage { title, until: Until::Formula, ..stage }))
    }

    /// The hunks between two commits. If the later `is_bad` itself, their search finds the fix too.
    fn hunks(&self, (old, new): (&Id, &Id), patch: Option<Patch>, is_bad: bool) -> Next {
        let (diff, hints) = self.diff(old, new)?;
        let (knobs, until) = (
            diff.knobs(),
            if is_bad && self.goal >= Goal::Fix { Until::Fix } else { Until::Cause },
        );
        let title = match self.git.bad {
            Some(_) => format!(
                "the hunks to blame among the {} up to {}",
                knobs.len(),
                self.repo.named(new)?
            ),
            None => format!("the hunks to blame among the {} that are not committed", knobs.len()),
        };
        let stage =
            Stage { until, ..self.stage(title, Plan::Hunks { diff, patch }, knobs, None, hints) };
        Ok(Some(stage).filter(|stage| !stage.knobs.is_empty()))
    }

    fn diff(&self, old: &Id, new: &Id) -> Result<(Diff, Vec<Hint>), Error> {
        let (Git { site, paths, .. }, (diff, mut hints)) = (self.git, self.repo.diff(old, new)?);
        let unlikely = ELSEWHERE / hints.len() as f32;
        for (change, hint) in diff.changes.iter().zip(&mut hints) {
            let name = diff.files[change.file].path();
            let within = |folders: &[_]| {
                folders.iter().any(|folder: &PathBuf| unquoted(name).starts_with(folder))
            };
            if within(&site.brought) || !paths.is_empty() && !within(paths) {
                hint.suspicion *= unlikely;
            } else if PROSE.1.iter().any(|ending| name.ends_with(ending)) {
                hint.suspicion *= PROSE.0;
            }
        }
        Ok((diff, hints))
    }

    fn commits(
        &self,
        title: String,
        Line { commits, fork }: Line,
        along: Option<(&Id, &Id)>,
    ) -> Stage {
        let (merge, side) = along.map(|(merge, side)| (merge.clone(), side.clone())).unzip();
        self.line(title, Plan::Commits { merge, side, fork }, commits)
    }

    fn line(&self, title: String, plan: Plan, commits: Vec<(Id, f32)>) -> Stage {
        let hinted = |(id, suspicion)| (id, Hint { suspicion, ..Hint::default() });
        let (values, hints) = commits.into_iter().map(hinted).unzip();
        self.stage(title, plan, Vec::new(), Some(Choice { name: COMMIT.to_owned(), values }), hints)
    }

    /// A stage from none of the `knobs` to all, or from the first commit of a `line` to the last.
    fn stage(
        &self,
        title: String,
        plan: Plan,
        knobs: Vec<String>,
        line: Option<Choice>,
        hints: Vec<Hint>,
    ) -> Stage {
        let chosen =
            |value: Option<&String>| Vec::from_iter(value.map(|value| format!("{COMMIT}={value}")));
        let (passing, failing) = match &line {
            Some(Choice { values, .. }) => (chosen(values.first()), chosen(values.last())),
            None => (Vec::new(), knobs.clone()),
        };
        let ordered = line.iter().map(|choice| choice.name.clone()).collect();
        let stage = Stage {
            title,
            known: Vec::new(),
            knobs,
            choices: line.into_iter().collect(),
            constraints: Constraints { ordered, ..Constraints::default() },
            failing,
            passing,
            until: Until::Cause,
            // Either GOOD fails with the cause, which no flakiness makes up, or the hunks of the
            // commit that it finds are searched next.
            draft: matches!(plan, Plan::Bases { .. }),
            hints,
            layout: self.git.layout(&self.repo, plan.clone()),
        };
        Stage { known: known(self.over, &stage, &plan), ..stage }
    }
}

/// The last change to blame, with those that no run could tell from it.
fn least_to_undo(blamed: &Blamed) -> Vec<String> {
    let last = Vec::from_iter(blamed.when().pop());
    let group =
        blamed.culprit.together.iter().find(|group| last.iter().any(|knob| group.contains(knob)));
    group.cloned().unwrap_or(last)
}
