//! The same knobs in two orders.
//!
//! First a change is to move one knob ahead, to its place in the failing order; the others follow in
//! the passing one. No knob is left out, so this suits a link line too. Then each knob that is to
//! blame slides back until the failure goes, which shows the knob that it must come before.

use std::collections::HashSet;

use boolsect::explain::{Choice, Culprit, Setting, Space, Status, Until};
use boolsect::logic::Assignment;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{List, Meaning};
use crate::source::{Answer, Block, Layout, Searched, Stage};
use crate::summary::LONGEST_LINE;
use crate::{BlackBox, Constraints, Goal};

const PLACE: &str = "place";

/// How a configuration of a stage gives an order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Arrangement {
    /// A switch of both orders is on if it has moved, and any other if it is there.
    Moved { failing: Vec<String>, passing: Vec<String> },
    /// The values of the one choice put `knob` after all of `others`, and then before each in turn.
    Slid { knob: String, others: Vec<String>, off: Vec<String>, chosen: Vec<Choice> },
}

impl Arrangement {
    pub fn view(&self, space: &Space, x: &Assignment) -> Option<(Space, Assignment)> {
        let (on, off, chosen) = self.arrange(space, x);
        let settings =
            on.iter().cloned().chain(chosen.iter().map(|c| format!("{}={}", c.name, c.values[0])));
        let space = Space::with_choices(on.iter().chain(&off), chosen.clone()).ok()?;
        let x = space.configuration(settings).ok()?;
        Some((space, x))
    }

    /// The switches that are on in their order, those that are off, and each choice with its one value.
    fn arrange(&self, space: &Space, x: &Assignment) -> (Vec<String>, Vec<String>, Vec<Choice>) {
        match self {
            Arrangement::Moved { failing, passing } => {
                let is_on = |name: &&String| space.var(name).is_some_and(|var| x.get(var));
                let moves: HashSet<_> = failing.iter().collect();
                let rest = passing.iter().filter(|name| moves.contains(name) != is_on(name));
                let on = failing.iter().filter(is_on).chain(rest).cloned().collect_vec();
                let there: HashSet<_> = on.iter().map(String::as_str).collect();
                let off = (0..space.switches())
                    .map(|var| space.name(var))
                    .filter(|name| !there.contains(name));
                let chosen = space.choices().iter().map(|(Choice { name, values }, vars)| {
                    let value = vars.clone().zip(values).filter(|&(var, _)| x.get(var));
                    Choice {
                        name: name.clone(),
                        values: value.map(|(_, value)| value.clone()).collect(),
                    }
                });
                (on.clone(), off.map(str::to_owned).collect(), chosen.collect())
            }
            Arrangement::Slid { knob, others, off, chosen } => {
                let mut on = others.clone();
                on.insert(others.len().saturating_sub(x.ones().next().unwrap_or(0)), knob.clone());
                (on, off.clone(), chosen.clone())
            }
        }
    }
}

pub fn next(
    list: &List,
    orders: &[Vec<String>; 2],
    over: &[Searched],
    goal: Goal,
) -> Option<Stage> {
    let until = if goal >= Goal::Fix { Until::Fix } else { Until::Cause };
    let moves = over.iter().rfind(|searched| slid(searched).is_none());
    match moves.filter(|moves| moves.stage.until == until || until == Until::Cause) {
        None => Some(moving(list, orders, until, moves)),
        Some(moves) => {
            let mut slides = moves.report.culprits.iter().flat_map(|culprit| {
                culprit.when.conditions.iter().filter_map(move |c| sliding(moves, culprit, &c.knob))
            });
            slides.find(|stage| !over.iter().any(|searched| searched.stage.layout == stage.layout))
        }
    }
}

fn moving(
    list: &List,
    [failing, passing]: &[Vec<String>; 2],
    until: Until,
    before: Option<&Searched>,
) -> Stage {
    let moves: HashSet<_> = failing.iter().collect();
    let stays = |on: &&String| !moves.contains(on);
    Stage {
        title: format!("what matters in the order of {} knobs", failing.len()),
        knobs: failing.iter().chain(list.knobs.iter().filter(stays)).cloned().collect(),
        choices: list.choices.clone(),
        constraints: Constraints { reorder: None, ..list.constraints.clone() },
        failing: list.given.failing[0].clone(),
        passing: list.given.passing[0].iter().filter(stays).cloned().collect(),
        until,
        hints: Vec::new(),
        draft: false,
        known: before.iter().flat_map(|before| super::thresholds::runs_of(before)).collect(),
        layout: Layout::List(Meaning::Order(Arrangement::Moved {
            failing: failing.clone(),
            passing: passing.clone(),
        })),
    }
}

/// The stage in which `knob` goes from the very end to its place in the run of `culprit`.
fn sliding(moves: &Searched, culprit: &Culprit, knob: &str) -> Option<Stage> {
    let Layout::List(Meaning::Order(arrangement)) = &moves.stage.layout else { return None };
    let run = moves.runs.iter().find(|run| run.number == culprit.reproduced_by)?;
    let (mut others, off, chosen) = arrangement.arrange(moves.space, &run.configuration);
    let place =
        others.iter().position(|other| other == knob).filter(|place| place + 1 < others.len())?;
    let knob = others.remove(place);
    let before = others[place..].iter().rev().map(|other| format!("before {other}"));
    let values = ["last".to_owned()].into_iter().chain(before).collect_vec();
    let [passing, failing] =
        [&values[0], &values[values.len() - 1]].map(|v| vec![format!("{PLACE}={v}")]);
    Some(Stage {
        title: format!("what {knob} must come before, to fail"),
        knobs: Vec::new(),
        choices: vec![Choice { name: PLACE.into(), values }],
        constraints: Constraints { ordered: vec![PLACE.into()], ..Constraints::default() },
        known: vec![(run.number, failing.clone())],
        failing,
        passing,
        until: Until::Cause,
        hints: Vec::new(),
        draft: false,
        layout: Layout::List(Meaning::Order(Arrangement::Slid { knob, others, off, chosen })),
    })
}

/// The knob that slides in a stage, if one does.
fn slid<'a>(searched: &'a Searched) -> Option<&'a str> {
    match &searched.stage.layout {
        Layout::List(Meaning::Order(Arrangement::Slid { knob, .. })) => Some(knob),
        _ => None,
    }
}

/// The knobs of which the sliding one must come before some, by the runs: one, unless some cannot tell.
fn later(searched: &Searched) -> Vec<String> {
    let Some(culprit) = searched.report.culprits.first() else { return Vec::new() };
    let values = match (culprit.together.first(), &culprit.when.conditions[0].setting) {
        (Some(places), _) => &places[..],
        (None, Setting::Range { values, .. }) => &values[..1],
        _ => &[],
    };
    values.iter().filter_map(|value| Some(value.split_once("before ")?.1.to_owned())).collect()
}

pub fn answer(stages: &[Searched], command: &BlackBox) -> Answer {
    let Some(moves) = stages.iter().rfind(|searched| slid(searched).is_none()) else {
        return Answer::default();
    };
    let (mut report, mut lead, mut order) = (moves.report.clone(), Vec::new(), Vec::new());
    let Layout::List(Meaning::Order(moved @ Arrangement::Moved { failing, passing })) =
        &moves.stage.layout
    else {
        return Answer::default();
    };
    let is_moved = |knob: &String| failing.contains(knob) && passing.contains(knob);
    for culprit in &moves.report.culprits {
        let mut parts = Vec::new();
        for condition in &culprit.when.conditions {
            let own = sliding(moves, culprit, &condition.knob).map(|stage| stage.layout);
            let slide = stages.iter().find(|searched| Some(&searched.stage.layout) == own.as_ref());
            let (knob, later) = (&condition.knob, slide.map(later).unwrap_or_default());
            parts.push(match &later[..] {
                [] if is_moved(knob) => format!("{knob} comes early"),
                [] => condition.to_string(),
                [only] => {
                    order.push([knob.clone(), only.clone()]);
                    format!("{knob} comes before {only}")
                }
                several => format!(
                    "{knob} comes before one of {} (no run could tell which)",
                    several.join(", ")
                ),
            });
            if own.is_some()
                && slide.is_none_or(|s| !s.report.status.is_success() && s.report.stopped.is_none())
            {
                report.status = Status::Incomplete;
            }
        }
        lead.push(Block::Heading(format!("Fails when: {}", parts.join(", and "))));
        if !culprit.needs.conditions.is_empty() {
            let needs = culprit.needs.conditions.iter().map(|condition| &condition.knob).join(", ");
            lead.push(Block::Text(format!("Needs, as in the failing order: {needs}")));
        }
        lead.extend(culprit.symptom.clone().map(Block::Error));
        let run = moves.runs.iter().find(|run| run.number == culprit.reproduced_by);
        let view = run.and_then(|run| moved.view(moves.space, &run.configuration));
        let line = view.map(|(space, x)| command.job(&space, &x).shell_line());
        lead.extend(
            line.filter(|line| {
                (1..=LONGEST_LINE).contains(&line.len()) && !command.template.args.is_empty()
            })
            .map(Block::Paste),
        );
    }
    if let Some(fix) = report.fixes.first() {
        let (moved, others): (Vec<_>, Vec<_>) =
            fix.changes.conditions.iter().partition(|c| is_moved(&c.knob));
        let moved = passing.iter().filter(|knob| moved.iter().any(|c| c.knob == **knob)).join(", ");
        let moved = (!moved.is_empty()).then(|| format!("put {moved} last"));
        let changes = moved.into_iter().chain(others.iter().map(|c| c.as_change())).join("; ");
        let run = fix.confirmed_by.unwrap_or_default();
        lead.push(Block::Heading(format!("Fix: {changes} (passed in run {run})")));
    }
    Answer {
        keys: [("order".to_owned(), order.into())].into_iter().collect(),
        report,
        lead,
        ..Answer::default()
    }
}
