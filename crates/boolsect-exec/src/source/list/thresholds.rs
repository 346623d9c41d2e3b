//! The whole formula, over ordered knobs of very many values.
//!
//! It is found over a few *landmarks* of each. Wherever it has a threshold between two of them, that
//! is isolated by bisecting, and the values on both sides become landmarks too.

use std::collections::HashSet;

use boolsect::explain::{Cause, Choice, Outcome, Setting, Status, Until};
use itertools::Itertools;

use super::{Given, List, Meaning, settings_of};
use crate::source::{Answer, Layout, Searched, Stage};
use crate::{Constraints, Goal};

/// Up to so many values are each run, which finds one bad value between good ones.
const MOST_VALUES: usize = 32;
/// So many evenly spaced landmarks stand for more.
const LANDMARKS: usize = 9;

pub fn is_wide(choice: &Choice, constraints: &Constraints) -> bool {
    choice.values.len() > MOST_VALUES && constraints.ordered.contains(&choice.name)
}

pub fn next(list: &List, over: &[Searched], goal: Goal) -> Option<Stage> {
    let (until, given) = (Until::from(goal), list.given.clone());
    if until != Until::Formula {
        let is_new = over
            .last()
            .is_none_or(|last| last.stage.title != "the culprit" || last.stage.until != until);
        return is_new.then(|| {
            stage("the culprit".into(), list, list.choices.clone(), (given, until), over)
        });
    }
    let coarse = list.choices.iter().map(|choice| landmarks(choice, list, over)).collect_vec();
    let Some(last) = over.iter().rposition(|searched| searched.stage.until == Until::Formula)
    else {
        return Some(stage("the formula".into(), list, coarse, (given, until), over));
    };
    let untried = |gap: &Stage| !over.iter().any(|searched| searched.stage.title == gap.title);
    let again = || stage("the formula".into(), list, coarse, (given, until), over);
    gaps(list, &over[last]).flatten().find(untried).or_else(|| (last + 1 < over.len()).then(again))
}

fn stage(
    title: String,
    list: &List,
    choices: Vec<Choice>,
    (given, until): (Given, Until),
    over: &[Searched],
) -> Stage {
    let firsts =
        choices.iter().map(|choice| format!("{}={}", choice.name, choice.values[0])).collect_vec();
    Stage {
        title,
        knobs: list.knobs.clone(),
        choices,
        constraints: list.constraints.clone(),
        failing: firsts.clone(),
        passing: firsts,
        until,
        hints: Vec::new(),
        draft: false,
        // Those with a value that this stage lacks are left out later.
        known: over.iter().flat_map(runs_of).unique_by(|&(number, _)| number).collect(),
        layout: Layout::List(Meaning::Same(given)),
    }
}

pub fn runs_of<'a>(searched: &'a Searched) -> impl Iterator<Item = (usize, Vec<String>)> + 'a {
    searched.runs.iter().map(|run| (run.number, settings_of(searched.space, &run.configuration)))
}

/// `choice` with its evenly spaced values, those that the user names, and those at a known threshold.
fn landmarks(choice: &Choice, list: &List, over: &[Searched]) -> Choice {
    if !is_wide(choice, &list.constraints) {
        return choice.clone();
    }
    let given = list.given.failing.iter().chain(&list.given.passing).flatten();
    let given: HashSet<_> =
        given.filter_map(|on| on.strip_prefix(&choice.name)?.strip_prefix('=')).collect();
    let words =
        list.constraints.require.iter().flat_map(|rule| {
            rule.split(|c: char| c.is_whitespace() || "!&|^()<>={},'\"".contains(c))
        });
    let ruled: HashSet<_> = words.collect();
    let isolated = over.iter().filter(|searched| searched.stage.until != Until::Formula);
    let conditions =
        isolated.flat_map(|s| &s.report.culprits).flat_map(|culprit| &culprit.when.conditions);
    let mut starts = HashSet::new();
    for condition in conditions.filter(|condition| condition.knob == choice.name) {
        if let Setting::Range { values, before, .. } = &condition.setting {
            starts.extend(values.first().into_iter().chain(before).map(String::as_str));
        }
    }
    let last = choice.values.len() - 1;
    let is_in = |set: &HashSet<&str>, i: usize| {
        choice.values.get(i).is_some_and(|v| set.contains(v.as_str()))
    };
    let kept = (0..=last).filter(|&i| {
        (0..LANDMARKS).any(|k| k * last / (LANDMARKS - 1) == i)
            || is_in(&given, i)
            || (i.saturating_sub(1)..=i + 1).any(|near| is_in(&ruled, near))
            || (i..=i + 1).any(|near| is_in(&starts, near))
    });
    Choice { name: choice.name.clone(), values: kept.map(|i| choice.values[i].clone()).collect() }
}

/// For each threshold of the formula that has values between its landmarks, the stage that bisects
/// those, if a run that passed just outside it gives a place to do so.
fn gaps<'a>(list: &'a List, formula: &'a Searched) -> impl Iterator<Item = Option<Stage>> + 'a {
    let causes = formula.report.fails_when.causes.iter();
    causes.cartesian_product(0..list.choices.len()).flat_map(move |(cause, i)| {
        let (all, (coarse, vars)) = (&list.choices[i].values, &formula.space.choices()[i]);
        let allowed = allowed(cause, coarse);
        let place =
            move |k: usize| all.iter().position(|value| *value == coarse.values[k]).unwrap_or(0);
        let parted = (1..coarse.values.len())
            .filter(|&k| allowed[k - 1] != allowed[k] && place(k) - place(k - 1) > 1);
        let bisecting = |k: usize| {
            let [outside, inside] =
                if allowed[k] { [k - 1, k] } else { [k, k - 1] }.map(|k| vars.start + k);
            let passes = formula
                .runs
                .iter()
                .filter(|run| run.outcome == Outcome::Pass && run.configuration.get(outside));
            let turned = passes.map(|run| {
                let mut x = run.configuration.clone();
                [outside, inside].into_iter().for_each(|var| x.flip(var));
                (x, &run.configuration)
            });
            let (failing, passing) =
                turned.filter(|(x, _)| cause.term.eval(x)).min_by_key(|(x, _)| x.count_ones())?;
            let [failing, passing] =
                [&failing, passing].map(|x| vec![settings_of(formula.space, x)]);
            let mut choices = formula.stage.choices.clone();
            choices[i].values.splice(k..k, all[place(k - 1) + 1..place(k)].iter().cloned());
            let title = format!(
                "the threshold of {} between {} and {}, for {cause}",
                coarse.name,
                coarse.values[k - 1],
                coarse.values[k]
            );
            let given = Given { failing, passing, between: false };
            Some(Stage {
                known: Vec::new(),
                ..stage(title, list, choices, (given, Until::Cause), &[])
            })
        };
        parted.map(bisecting).collect_vec()
    })
}

/// For each value of `choice`, whether `cause` can hold with it.
fn allowed(cause: &Cause, choice: &Choice) -> Vec<bool> {
    let setting =
        cause.conditions.iter().find(|condition| condition.knob == choice.name).map(|c| &c.setting);
    let is_allowed = |value| match setting {
        Some(Setting::Range { values, .. } | Setting::Choice { values, .. }) => {
            values.contains(value)
        }
        _ => true,
    };
    choice.values.iter().map(is_allowed).collect()
}

pub fn answer(list: &List, stages: &[Searched]) -> Answer {
    let is_own = |searched: &&Searched| !searched.stage.title.starts_with("the threshold");
    let Some(last) = stages.iter().rfind(is_own) else { return Answer::default() };
    let mut report = last.report.clone();
    if last.stage.until == Until::Formula {
        if gaps(list, last).next().is_some() && report.status == Status::Explained {
            report.status = Status::Incomplete;
            report.not_checked.insert(0, "Exactly where each threshold lies.".into());
        }
        // With sharp thresholds, the values between two landmarks go with the one before them.
        let symptoms =
            report.symptoms.iter_mut().flat_map(|symptom| &mut symptom.fails_when.causes);
        let culprits = report.culprits.iter_mut().map(|culprit| &mut culprit.when);
        let causes = report.fails_when.causes.iter_mut().chain(symptoms).chain(culprits);
        for condition in causes.flat_map(|cause| &mut cause.conditions) {
            let own = list
                .choices
                .iter()
                .zip(&last.stage.choices)
                .find(|(all, _)| all.name == condition.knob);
            if let (
                Some((all, coarse)),
                Setting::Range { values, .. } | Setting::Choice { values, .. },
            ) = (own, &mut condition.setting)
            {
                let (landmarks, allowed): (HashSet<_>, HashSet<_>) =
                    (coarse.values.iter().collect(), values.drain(..).collect());
                let mut inside = false;
                values.extend(
                    all.values
                        .iter()
                        .filter(|value| {
                            inside = if landmarks.contains(value) {
                                allowed.contains(*value)
                            } else {
                                inside
                            };
                            inside
                        })
                        .cloned(),
                );
            }
        }
        for (all, coarse) in
            list.choices.iter().zip(&last.stage.choices).filter(|(all, coarse)| all != coarse)
        {
            let (name, tried) = (&all.name, coarse.values.len());
            if std::mem::take(&mut report.proved) {
                report.checked =
                    vec!["Every configuration of the values that were checked was run.".into()];
            }
            report.not_checked.insert(0, format!("Single values of {name}, or short stretches, between the {tried} on which the formula was checked."));
        }
    }
    Answer { report, ..Answer::default() }
}
