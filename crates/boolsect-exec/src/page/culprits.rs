//! The top of the page: the culprit, its error and the fix, and the causes under their symptoms.

use boolsect::explain::Report;
use itertools::Itertools;
use maud::{Markup, html};

use crate::Summary;
use crate::source::Block;

pub(super) fn lead(summary: &Summary) -> Markup {
    match summary.source.as_ref().filter(|answer| !answer.lead.is_empty()) {
        Some(answer) => html! { @for part in &answer.lead { (block(part)) } },
        None => culprits(summary),
    }
}

fn block(block: &Block) -> Markup {
    let text = block.lines().join("\n");
    html! {
        @match block {
            Block::Heading(_) => h1 { (text) },
            Block::Text(_) => p { (text) },
            Block::Error(_) => pre.error { (text) },
            Block::Paste(_) => pre.paste { (text) },
            Block::Diff(_) => pre {
                @for line in block.lines() {
                    span.added[line.starts_with('+')].removed[line.starts_with('-')] { (line) } "\n"
                }
            },
        }
    }
}

fn culprits(summary: &Summary) -> Markup {
    let Report { culprits, fixes, .. } = &summary.report;
    let fix = fixes.iter().find(|fix| fix.failing == 0 && fix.confirmed_by.is_some());
    html! {
        @if !culprits.is_empty() { h1 { @if culprits.len() == 1 { "The culprit" } @else { "The culprits" } } }
        @for (culprit, line) in culprits.iter().zip(&summary.reproduce_culprits) {
            p.formula { (culprit.when) }
            @for group in &culprit.together { p { "No run could tell these apart: " code { (group.join(", ")) } } }
            @if !culprit.needs.conditions.is_empty() {
                p { "It needs " code { (culprit.needs.conditions.iter().join(", ")) } ", or else the run cannot tell." }
            }
            @if let Some(text) = &culprit.symptom { pre.error { (text) } }
            @if let Some(line) = line { pre.paste { (line) } }
        }
        @if let Some(fix) = fix.filter(|_| !culprits.is_empty()) { p { strong { "The fix: " } (fix) "." } }
    }
}

pub(super) fn symptoms(report: &Report) -> Markup {
    html! {
        @for symptom in report.symptoms.iter().filter(|symptom| !symptom.fails_when.causes.is_empty()) {
            pre.error { @if symptom.text.is_empty() { "No error message" } @else { (symptom.text) } }
            @if report.symptoms.len() > 1 { ul { @for cause in &symptom.fails_when.causes { li { code { (cause) } } } } }
        }
    }
}
