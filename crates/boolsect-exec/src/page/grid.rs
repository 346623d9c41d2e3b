//! The picture of the runs: a column for each run and a row for each knob that matters.

use boolsect::explain::{Outcome, Report, Run};
use boolsect::logic::{Term, Var};
use itertools::Itertools;
use maud::{Markup, html};

use super::class;
use crate::Session;
use crate::ending::outcome_name;

/// In pixels: the side of a cell with its gap, and the width of a letter.
const CELL: usize = 14;
const LETTER: usize = 8;

const MOST_COLUMNS: usize = 48;
const MOST_ROWS: usize = 60;
const MOST_RUNS: usize = 480;
const LONGEST_LABEL: usize = 34;

/// Runs are grouped by what explains them, so that each cause shows as solid stripes.
pub(super) fn draw(session: &Session, report: &Report, vars: &[Var]) -> Markup {
    let mut causes = report.fails_when.causes.iter().collect_vec();
    if causes.is_empty() {
        causes.extend(report.culprits.iter().map(|culprit| &culprit.when));
    }
    let runs = session.search.runs().iter().zip(session.records());
    let runs =
        runs.map(|(run, record)| Run { outcome: record.outcome, ..run.clone() }).collect_vec();
    let group = |run: &&Run| match run.outcome {
        Outcome::Fail => {
            causes.iter().position(|c| c.term.eval(&run.configuration)).unwrap_or(causes.len())
        }
        Outcome::Pass => causes.len() + 1,
        Outcome::CannotTell => causes.len() + 2,
    };
    let title = |group: usize| match group.checked_sub(causes.len()) {
        None => format!("Failed by {}", causes[group]),
        Some(0) => "Failed by no cause that is shown".to_owned(),
        Some(1) => "Passed".to_owned(),
        Some(_) => "Could not tell".to_owned(),
    };
    let groups = runs.iter().into_group_map_by(group);
    let rows = &vars[..vars.len().min(MOST_ROWS)];
    html! {
        p.muted {
            "A column is a run. A filled cell is a knob that was on, and a hollow one a knob that was off. "
            "Red marks the settings that make up the cause."
            @if rows.len() < vars.len() { " Only the first " (rows.len()) " knobs of " (vars.len()) " are shown." }
        }
        div.groups {
            @for (group, runs) in groups.into_iter().sorted_by_key(|(group, _)| *group) {
                figure.scroll {
                    figcaption {
                        (title(group)) span.muted { " · " (runs.len()) }
                        @if runs.len() > MOST_RUNS { span.muted { ", the first " (MOST_RUNS) " shown" } }
                    }
                    @for band in runs.chunks(MOST_COLUMNS).take(MOST_RUNS / MOST_COLUMNS) {
                        (block(session, rows, band, causes.get(group).map(|cause| &cause.term)))
                    }
                }
            }
        }
    }
}

fn block(session: &Session, rows: &[Var], runs: &[&Run], cause: Option<&Term>) -> Markup {
    let name = |var| session.space().name(var);
    let left =
        LETTER * rows.iter().map(|&var| label(name(var)).chars().count() + 1).fold(8, usize::max);
    let top = |row: usize| CELL * (row + 1) + 4;
    // A term may name the values that a choice must not have, and the guilty ones are the others.
    let guilty = |term: &Term, var| match session.space().choice_of(var) {
        Some((_, values)) => {
            let named = values.clone().filter_map(|value| term.value(value)).collect_vec();
            term.value(var).unwrap_or(!named.is_empty() && !named.contains(&true))
        }
        None => term.value(var).is_some(),
    };
    let marked = |var| cause.is_some_and(|term| guilty(term, var));
    html! {
        svg.grid width=(left + CELL * runs.len()) height=(top(rows.len())) role="img" aria-label="runs against knobs" {
            text.muted x=(left - LETTER) y=(CELL - 3) { "outcome" }
            @for (row, &var) in rows.iter().enumerate() {
                text.marked[marked(var)] x=(left - LETTER) y=(top(row) + CELL - 3) { title { (name(var)) } (label(name(var))) }
            }
            @for (column, run) in runs.iter().enumerate() {
                a href={ "#run-" (run.number) } transform={ "translate(" (left + CELL * column) ")" } {
                    title { "run " (run.number) ": " (outcome_name(run.outcome)) }
                    circle.(class(run.outcome)) cx="6" cy="7" r="5" {}
                    @for (row, &var) in rows.iter().enumerate() {
                        rect.on[run.configuration.get(var)].marked[marked(var)] x="1" y=(top(row) + 1) width="10" height="10" {}
                    }
                }
            }
        }
    }
}

/// A long name keeps its end, which is where paths and test names differ.
fn label(name: &str) -> String {
    match name.chars().count().saturating_sub(LONGEST_LABEL) {
        0 => name.to_owned(),
        excess => std::iter::once('…').chain(name.chars().skip(excess + 1)).collect(),
    }
}
