//! A search as one HTML page that needs no other file, no network and no script.

mod grid;
mod narrowing;

use boolsect::explain::{Cause, Evidence, Outcome, Pair, Report, Run, Status};
use boolsect::logic::Var;
use itertools::Itertools;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::ending::outcome_name;
use crate::{Session, quote};

/// A longer line to paste is left in its script.
const LONGEST_LINE: usize = 20_000;

/// A choice with more values shows only those that the formulas name.
const MOST_VALUES: usize = 12;

impl Session {
    /// The report as a web page.
    pub fn page(&mut self) -> String {
        let summary = self.summary();
        let (report, this) = (&summary.report, &*self);
        let (status, lead) = match report.status {
            Status::Explained if report.proved => ("proved", "Fails when"),
            Status::Explained => ("explained", "Fails when"),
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
                    p.muted { "boolsect report " span.badge.done[report.status == Status::Explained] { (status) } }
                    h1 { (lead) }
                    @if let Some(warning) = &summary.warning { p { strong { (warning) } } }
                    @if let Some(reason) = &report.stopped { p { strong { (reason) } } }
                    @if has_formula { p.formula { (report.fails_when) } }
                    @if !report.untestable_when.causes.is_empty() {
                        p { "Cannot be tested when " code { (report.untestable_when) } }
                    }
                    p {
                        (space.switches() + space.choices().len()) " knobs, " (this.records().len()) " runs: "
                        (report.passed) " passed, " (report.failed) " failed and " (report.untestable) " could not tell."
                        @for note in summary.notes() { " " (note) }
                    }
                    @if let Some(command) = &this.settings.command {
                        pre { (command.template.args.iter().map(|arg| quote(arg)).join(" ")) }
                    }

                    h2 { "The runs against the knobs that matter" }
                    (grid::draw(this, report, &this.relevant(report)))

                    @if !report.evidence.is_empty() { h2 { "Why each setting matters" } }
                    @for (i, (cause, evidence)) in report.fails_when.causes.iter().zip(&report.evidence).enumerate() {
                        section { h3 { "Cause " (i + 1) ": " code { (cause) } } (this.evidence(cause, evidence)) }
                    }

                    h2 { "How the search narrowed" }
                    (narrowing::draw(&this.stages, this.records()))

                    h2 { "The answer in full" }
                    pre.prose { (summary.text(|_| None)) }

                    h2 { "Every run" }
                    details { summary { "In the order in which they finished" } (this.table()) }
                }
            }
        };
        page.into_string()
    }

    /// The variables that the formulas name, those of one cause together.
    fn relevant(&self, report: &Report) -> Vec<Var> {
        let causes = report.fails_when.causes.iter().chain(&report.untestable_when.causes);
        let with_other_values = |var: Var| match self.space().choice_of(var) {
            Some((_, values)) if values.len() <= MOST_VALUES => values.clone(),
            _ => var..var + 1,
        };
        let named = causes.flat_map(|cause| cause.term.lits()).map(|lit| lit.var());
        named.flat_map(with_other_values).unique().collect()
    }

    fn evidence(&self, cause: &Cause, evidence: &Evidence) -> Markup {
        let line = evidence.reproduced_by.and_then(|run| {
            let whole = self.line(run).filter(|line| line.len() <= LONGEST_LINE);
            Some((run, whole.or_else(|| self.short_line(run))?))
        });
        html! {
            @if !cause.conditions.is_empty() {
                div.scroll { table {
                    tr { th { "Setting" } th { "Fails with it" } th { "Passes without it" } th { "What else differs" } }
                    @for condition in &cause.conditions {
                        tr {
                            td { code { (condition) } }
                            @match evidence.pairs.iter().find(|pair| pair.knob == condition.knob) {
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
            @if let Some((run, line)) = line {
                p { "To reproduce it, as in " (link(run, Outcome::Fail)) ":" }
                pre.paste { (line) }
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
                @for record in self.records() {
                    tr #{ "run-" (record.run) } {
                        td { (record.run) }
                        td { span.dot.(class(record.outcome)) {} (record.verdict()) }
                        td { (self.search.run(record.run).map_or(0, on)) }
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
