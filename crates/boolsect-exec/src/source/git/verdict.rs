//! The reports of all stages as one: how far the search got, what it checked, and why it stopped.

use std::path::PathBuf;

use boolsect::explain::{Culprit, Outcome, Report, Status, Until};
use itertools::Itertools;

use super::findings::{Bases, Findings, FirstBad, plan_of};
use super::layout::Plan;
use super::repo::{Repo, short};
use super::{Git, Site};
use crate::Goal;
use crate::source::Searched;

pub(super) fn report(git: &Git, stages: &[Searched], found: &Findings, goal: Goal) -> Report {
    let Some(last) = stages.last() else { return Report::default() };
    let mut report = last.report.clone();
    let reports = || stages.iter().map(|stage| &stage.report);
    report.fixes = found.fix.map(|stage| stage.report.fixes.clone()).unwrap_or_default();
    report.culprits = culprits(found);
    if last.stage.until == Until::Formula {
        return report;
    }
    let is_over = last.report.status.is_success()
        || last.report.stopped.is_some() && last.report.set_aside.is_empty();
    let reached = match goal {
        Goal::Commit => !report.culprits.is_empty(),
        Goal::Cause => !found.rounds.is_empty(),
        Goal::Fix => found.fix.is_some(),
        Goal::Formula => false,
    };
    report.status = if reached && is_over { Status::Isolated } else { Status::Incomplete };
    report.stopped = match found.stuck {
        _ if report.status.is_success() => None,
        Some(stage) if is_over => why_stuck(git, stage).or(report.stopped),
        None if is_over && found.rounds.is_empty() && has_no_hunks(git, found) => Some(
            "It changes no file, so the failure comes from its hash, its message or its tags."
                .into(),
        ),
        _ => report.stopped,
    };
    report.flakiness = reports().find_map(|report| report.flakiness);
    report.set_aside = reports().flat_map(|report| report.set_aside.clone()).collect();
    // That an end of a later stage did not end as hoped is a finding, and no contradiction.
    report.contradictions = stages[0].report.contradictions.clone();
    report.checked = checked(git, found);
    report.not_checked = not_checked(stages, found, goal);
    report
}

/// The first culprit with those of earlier commits that it needs, and then any others.
fn culprits(found: &Findings) -> Vec<Culprit> {
    let Some((first, earlier)) = found.rounds.split_first() else {
        return found
            .first_bad
            .iter()
            .flat_map(|first| first.stage.report.culprits.clone())
            .collect();
    };
    let mut culprits = first.iter().map(|blamed| blamed.culprit.clone()).collect_vec();
    for blamed in earlier.iter().flatten() {
        let (whole, mut part) = (&mut culprits[0], blamed.culprit.clone());
        let conditions = part.when.conditions.iter_mut().chain(&mut part.needs.conditions);
        let names = conditions.map(|condition| &mut condition.knob);
        let names = names
            .chain(part.pairs.iter_mut().map(|pair| &mut pair.knob))
            .chain(part.together.iter_mut().flatten());
        names.for_each(|name| *name = format!("{}:{name}", short(&blamed.diff.new)));
        whole.when.conditions.extend(part.when.conditions);
        whole.needs.conditions.extend(part.needs.conditions);
        whole.together.extend(part.together);
        whole.pairs.extend(part.pairs);
        whole.needed_by.extend(part.needed_by);
        whole.reproduced_by = part.reproduced_by;
    }
    culprits
}

fn checked(git: &Git, found: &Findings) -> Vec<String> {
    let Site { brought, editable, .. } = &git.site;
    let lines = [
        found.first_bad.as_ref().map(|first| format!("{} failed, and {} passed.", short(&first.fails), short(first.before()))),
        found.rounds.last().map(|round| {
            let base = short(&round[0].diff.old);
            format!("What is to blame made {base} fail. Without any one change of it, that passed.")
        }),
        (!brought.is_empty()).then(|| format!("Every run had a copy of your {}.", list(brought))),
        (!editable.is_empty()).then(|| {
            format!("An editable install points at your own {}, so every run had its checkout's on PYTHONPATH.", list(editable))
        }),
    ];
    lines.into_iter().flatten().collect()
}

fn not_checked(stages: &[Searched], found: &Findings, goal: Goal) -> Vec<String> {
    // The engine's last line is about how far one stage went.
    let of = |stage: &Searched| {
        let lines = &stage.report.not_checked;
        lines[..lines.len().saturating_sub(usize::from(!stage.report.culprits.is_empty()))].to_vec()
    };
    let mut lines = stages.iter().flat_map(of).unique().collect_vec();
    if matches!(found.bases, Some(Bases::Unknown | Bases::Between(..))) && !found.rounds.is_empty()
    {
        lines.push("Whether what is to blame needs an earlier commit in order to fail.".into());
    }
    lines.extend(match goal {
        _ if found.fix.is_some() => {
            Some("Other causes that the fix also cures, and what else it breaks.".into())
        }
        _ if !found.rounds.is_empty() => {
            Some("Whether there are other causes, and what cures the failure.".into())
        }
        _ if found.first_bad.is_some() => {
            Some("Which of its hunks are to blame, and what cures the failure.".into())
        }
        _ => None,
    });
    lines
}

fn has_no_hunks(git: &Git, found: &Findings) -> bool {
    let files =
        |first: &FirstBad| Repo::around(&git.site.top).files(first.before(), &first.fails, false);
    found.first_bad.as_ref().is_some_and(|first| files(first).is_ok_and(|files| files.is_empty()))
}

/// What is wrong with the two ends, if that is why a stage has come to nothing.
fn why_stuck(git: &Git, stage: &Searched) -> Option<String> {
    let outcomes = |on: &[String]| {
        let x = stage.space.configuration(on).ok();
        let runs = stage
            .runs
            .iter()
            .zip(stage.records)
            .filter(|(run, _)| Some(&run.configuration) == x.as_ref());
        runs.map(|(_, record)| record.outcome).collect_vec()
    };
    let (at_good, at_bad) = (outcomes(&stage.stage.passing), outcomes(&stage.stage.failing));
    let (good, bad) = match (plan_of(stage)?, &git.bad) {
        (Plan::Commits { .. }, Some(bad)) => (
            format!("The good commit, {},", short(&git.good)),
            format!("The bad commit, {},", short(bad)),
        ),
        (_, None) => ("HEAD".to_owned(), "The working tree".to_owned()),
        _ => return None,
    };
    let fault = match plan_of(stage)? {
        Plan::Commits { fork: Some(fork), .. } if stage.report.status.is_success() => {
            let fork = short(fork);
            return Some(format!(
                "{good} is no ancestor of the bad one, and {fork}, where they forked, fails too. So the \
                 failure is older, and was cured only on the good commit's branch. Name a good commit before {fork}."
            ));
        }
        _ if at_bad.iter().all(|outcome| *outcome == Outcome::CannotTell) => {
            format!("{bad} cannot tell: see `boolsect show --run 1`.")
        }
        _ if !at_bad.contains(&Outcome::Fail) => {
            format!("{bad} passed in every run. If it fails only now and then, say --flaky.")
        }
        _ if at_good.contains(&Outcome::Fail) => format!("{good} fails too, and in the same way."),
        _ if at_good.contains(&Outcome::CannotTell) => {
            format!("{good} cannot tell, or fails in another way.")
        }
        _ => return None,
    };
    let ignored = ["ls-files", "--others", "--directory", "--no-empty-directory"];
    let ignored = Repo::around(&git.site.top).text(ignored).unwrap_or_default();
    let missing = |path: &&str| {
        !path.starts_with(".boolsect")
            && !git.site.brought.iter().any(|b| b == std::path::Path::new(path))
    };
    let missing = ignored
        .lines()
        .filter(missing)
        .sorted_by_key(|path| path.trim_end_matches('/').matches('/').count())
        .take(5)
        .join(", ");
    let such_as = if missing.is_empty() { missing } else { format!(", such as {missing}") };
    Some(format!(
        "{fault}\nEach run is in a checkout of its own. If the command needs files that git does not track{such_as}, \
         add them with --bring. If it reaches your own tree, as through an editable install or an absolute path, \
         every run is alike."
    ))
}

fn list(paths: &[PathBuf]) -> String {
    let shown = |path: &PathBuf| {
        if path.parent().is_none() {
            "tree".into()
        } else {
            boolsect::format::printable(&path.to_string_lossy())
        }
    };
    paths.iter().map(shown).join(", ")
}
