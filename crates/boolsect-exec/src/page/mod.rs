//! A search as one HTML page that needs no other file, no network and no script.

mod culprits;
mod effects;
mod grid;
mod narrowing;

use std::fs;

use boolsect::explain::{Cause, Outcome, Pair, Report, Run, Status};
use boolsect::format::printable;
use boolsect::logic::{Term, Var};
use itertools::Itertools;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::ending::outcome_name;
use crate::{Session, quote};

/// So many of the last lines of a failure's output are shown.
const OUTPUT_LINES: usize = 25;

/// A choice with more values shows only some guilty ones.
const MOST_VALUES: usize = 12;

impl Session {
    /// The report as a web page.
    pub fn page(&mut self) -> String {
        let summary = self.summary();
        // Under a source, the pictures are of the last stage.
        let stage = summary.source.is_some().then(|| self.search.report());
        let (report, this) = (&summary.report, &*self);
        let stage = stage.as_ref().unwrap_or(report);
        let (status, lead) = match report.status {
            Status::Explained if report.gap.is_some() => ("explained", "The effects"),
            Status::Explained if report.proved => ("proved", "Fails when"),
            Status::Explained => ("explained", "Fails when"),
            Status::Isolated if report.threshold.is_some() => ("isolated", "Fails when"),
            Status::Isolated => ("isolated", ""),
            Status::Incomplete => ("incomplete", "Incomplete: what the runs have shown so far"),
            Status::NeverFails => ("never fails", "No run failed"),
            Status::AlwaysFails => ("always fails", "No run passed"),
        };
        let has_formula =
            report.status != Status::AlwaysFails && !report.fails_when.causes.is_empty();
        let space = this.space();
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                    title { "boolsect: " (status) }
                    style { (PreEscaped(include_str!("style.css"))) }
                }
                body {
                    p.muted { "boolsect report " span.badge.done[report.status.is_success()] { (status) } }
                    (culprits::lead(&summary))
                    @if report.culprits.is_empty() { h1 { (lead) } } @else if !lead.is_empty() { h2 { (lead) } }
                    @if let Some(warning) = &summary.warning { p { strong { (warning) } } }
                    @if let Some(reason) = &report.stopped { p { strong { (reason) } } }
                    @if has_formula { p.formula { (report.fails_when) } }
                    @if let Some(count) = report.threshold.as_ref().filter(|_| !has_formula) { p.formula { (count) } }
                    (effects::draw(report))
                    (culprits::symptoms(report))
                    @if !report.untestable_when.causes.is_empty() {
                        p { "Cannot be tested when " code { (report.untestable_when) } }
                    }
                    p {
                        (space.switches() + space.choices().len()) " knobs, " (this.all_records().len()) " runs: "
                        (report.passed) " passed, " (report.failed) " failed and " (report.untestable) " could not tell."
                        @for note in summary.notes() { " " (note) }
                    }
                    @if let Some(command) = &this.settings.command {
                        pre { (command.template.args.iter().map(|arg| quote(arg)).join(" ")) }
                    }

                    h2 { "The runs against the knobs that matter" }
                    (grid::draw(this, stage, &this.relevant(stage)))

                    @if !report.evidence.is_empty() || !report.culprits.is_empty() { h2 { "Why each setting matters" } }
                    @for culprit in &report.culprits {
                        section { h3 { "Culprit: " code { (culprit.when) } } (this.pairs(&culprit.when, &culprit.pairs)) (this.output(culprit.reproduced_by)) }
                    }
                    @for (i, (cause, evidence)) in report.fails_when.causes.iter().zip(&report.evidence).enumerate() {
                        section {
                            h3 { "Cause " (i + 1) ": " code { (cause) } }
                            (this.pairs(cause, &evidence.pairs))
                            @if let (Some(run), Some(line)) = (evidence.reproduced_by, &summary.reproduce[i]) {
                                p { "To reproduce it, as in " (link(run, Outcome::Fail)) ":" }
                                pre.paste { (line) }
                                (this.output(run))
                            }
                        }
                    }

                    h2 { "How the search narrowed" }
                    (narrowing::draw(&this.narrowing, this.records()))

                    h2 { "The answer in full" }
                    pre.prose { (summary.text(true, |_| None)) }

                    h2 { "Every run" }
                    details { summary { "In the order in which they finished" } (this.table()) }
                }
            }
        };
        page.into_string()
    }

    /// The variables that the formulas name, those of one cause together.
    fn relevant(&self, report: &Report) -> Vec<Var> {
        let culprits = report.culprits.iter().flat_map(|culprit| [&culprit.when, &culprit.needs]);
        let causes =
            culprits.chain(&report.fails_when.causes).chain(&report.untestable_when.causes);
        let causes = causes.chain(report.fixes.iter().map(|fix| &fix.changes));
        let rows = |term: &Term, var: Var| match self.space().choice_of(var) {
            Some((_, values)) if values.len() <= MOST_VALUES => values.clone().collect(),
            Some((_, values)) if term.value(var) == Some(false) => values
                .clone()
                .filter(|&value| term.value(value).is_none())
                .take(MOST_VALUES)
                .collect(),
            _ => vec![var],
        };
        let of = |Cause { term, .. }: &Cause| {
            term.lits().iter().flat_map(|lit| rows(term, lit.var())).collect_vec()
        };
        causes.flat_map(of).unique().collect()
    }

    /// The end of what a run printed.
    fn output(&self, run: usize) -> Markup {
        let log = self.journal.folder().and_then(|folder| fs::read(folder.output(run)).ok());
        let text = String::from_utf8_lossy(log.as_deref().unwrap_or_default());
        let lines = text.trim_end().lines().tail(OUTPUT_LINES);
        let end =
            lines.map(|line| format!("{:.300}", printable(&line.replace('\t', "    ")))).join("\n");
        html! { @if !end.is_empty() { details { summary { "The end of its output" } pre { (end) } } } }
    }

    fn pairs(&self, cause: &Cause, pairs: &[Pair]) -> Markup {
        html! {
            @if !cause.conditions.is_empty() {
                div.scroll { table {
                    tr { th { "Setting" } th { "Fails with it" } th { "Passes without it" } th { "What else differs" } }
                    @for condition in &cause.conditions {
                        tr {
                            td { code { (condition) } }
                            @match pairs.iter().find(|pair| pair.knob == condition.knob) {
                                Some(pair) => {
                                    td { (link(pair.failing, Outcome::Fail)) }
                                    td { (link(pair.passing, Outcome::Pass)) }
                                    td { (self.other_differences(pair)) }
                                }
                                None => td.muted colspan="3" { "No pair of runs shows this by itself." },
                            }
                        }
                    }
                } }
            }
        }
    }

    fn other_differences(&self, pair: &Pair) -> String {
        let Some((a, b)) = self.search.run(pair.failing).zip(self.search.run(pair.passing)) else {
            return String::new();
        };
        let knob = |var| self.space().knob_name(var);
        let difference = a.configuration.combine(&b.configuration, |a, b| a ^ b);
        match difference.ones().map(knob).dedup().filter(|&knob| knob != pair.knob).count() {
            0 => "nothing".to_owned(),
            1 => "1 knob outside this cause".to_owned(),
            others => format!("{others} knobs outside this cause"),
        }
    }

    fn table(&self) -> Markup {
        let on = |run: &Run| run.configuration.count_ones() - self.space().choices().len();
        html! {
            table {
                tr { th { "Run" } th { "Outcome" } th { "Knobs on" } }
                @for record in self.all_records() {
                    tr #{ "run-" (record.run) } {
                        td { (record.run) }
                        td { span.dot.(class(record.outcome)) {} (record.verdict()) }
                        td { @if let Some(run) = self.search.run(record.run) { (on(run)) } }
                    }
                }
            }
        }
    }
}

fn link(run: usize, outcome: Outcome) -> Markup {
    html! { a href={ "#run-" (run) } title=(outcome_name(outcome)) { span.dot.(class(outcome)) {} "run " (run) } }
}

/// The style sheet's class for an outcome.
fn class(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Pass => "pass",
        Outcome::Fail => "fail",
        Outcome::CannotTell => "skip",
    }
}
