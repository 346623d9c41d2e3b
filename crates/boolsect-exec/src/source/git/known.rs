//! The runs of earlier stages that a new one need not repeat.

use std::collections::HashSet;

use itertools::Itertools;

use super::diff::Diff;
use super::findings::{plan_of, settings};
use super::layout::{COMMIT, Plan, Undone};
use crate::source::{Searched, Stage};

/// The runs that are configurations of `stage`, which has this `plan`, with what is on in each.
pub(super) fn known(over: &[Searched], stage: &Stage, plan: &Plan) -> Vec<(usize, Vec<String>)> {
    let ends = [&stage.passing, &stage.failing];
    let ends = ends.map(|on| (plan.whole(&on.iter().map(String::as_str).collect_vec()), on));
    let knobs: HashSet<_> = stage.knobs.iter().collect();
    let mut known = Vec::new();
    for (over, earlier) in over.iter().rev().filter_map(|over| Some((over, plan_of(over)?))) {
        for run in over.runs {
            let on = settings(over, run.number);
            let same = match (split_from(earlier, plan), earlier.whole(&on), plan) {
                (Some((whole, split)), ..) => Some(parts(whole, &on, split))
                    .filter(|on| on.iter().all(|knob| knobs.contains(knob))),
                (_, Some((commit, None)), Plan::Commits { .. }) => stage.choices[0]
                    .values
                    .contains(&commit)
                    .then(|| vec![format!("{COMMIT}={commit}")]),
                (_, None, _) => None,
                (_, whole, _) => {
                    ends.iter().find(|(end, _)| *end == whole).map(|(_, on)| on.to_vec())
                }
            };
            known.extend(same.map(|on| (run.number, on)));
        }
    }
    known.into_iter().unique_by(|(run, _)| *run).collect()
}

/// The runs of one stage that have the same knobs on as `run`.
pub(super) fn twins(stage: &Searched, run: usize) -> Vec<usize> {
    let on = settings(stage, run);
    stage.runs.iter().map(|run| run.number).filter(|&other| settings(stage, other) == on).collect()
}

/// The diffs of two plans, if the later has the same hunks as the earlier, or parts of them.
fn split_from<'a>(earlier: &'a Plan, later: &'a Plan) -> Option<(&'a Diff, &'a Diff)> {
    let (Plan::Hunks { diff: whole, patch }, (split, later_patch)) = (earlier, later.diff()?)
    else {
        return None;
    };
    let same = (&whole.old, &whole.new, patch.as_ref()) == (&split.old, &split.new, later_patch);
    (same && !matches!(later, Plan::Fix { undone: Undone::Culprit, .. })).then_some((whole, split))
}

/// The knobs of `split` that lie within these of `whole`, which is the same diff.
pub(super) fn parts(whole: &Diff, knobs: &[impl AsRef<str>], split: &Diff) -> Vec<String> {
    let knobs: HashSet<&str> = knobs.iter().map(AsRef::as_ref).collect();
    let on = whole
        .changes
        .iter()
        .filter(|change| knobs.contains(&*change.knob))
        .into_group_map_by(|change| change.file);
    let within = split.changes.iter().filter(|part| {
        on.get(&part.file).is_some_and(|on| on.iter().any(|change| change.holds(part)))
    });
    within.map(|part| part.knob.clone()).collect()
}
