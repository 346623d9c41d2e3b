//! Progress on stderr while a command is searched.

use std::io::{IsTerminal, stderr};

use boolsect::explain::{Cause, Culprit, Progress};
use boolsect::format::printable;
use boolsect_exec::Session;
use indicatif::{ProgressBar, ProgressStyle};

use crate::terminal::note;

/// On a terminal one line is kept up to date. Elsewhere, as in a log, each run gets a line.
pub fn search(session: &mut Session, quiet: bool) -> anyhow::Result<()> {
    let live = !quiet
        && stderr().is_terminal()
        && std::env::var_os("TERM").is_some_and(|term| term != "dumb");
    let bar = if live { ProgressBar::new_spinner() } else { ProgressBar::hidden() };
    bar.set_style(ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}")?);
    let mut findings = Findings::default();
    let mut stage = None;
    let searched = session.drive(|update| {
        if update.stage != stage.as_deref() {
            (stage, findings) = (update.stage.map(String::from), Findings::default());
            if let Some(title) = stage.as_ref().filter(|_| !quiet) {
                bar.suspend(|| note(format_args!("Looking for {}", printable(title))));
            }
        }
        if live {
            let (done, going) = (update.progress.runs, update.running);
            bar.set_message(format!("{done} runs done, {going} going; {update}"));
            bar.tick();
        } else if !quiet {
            for record in update.finished {
                note(format_args!("{record}; {update}"));
            }
        }
        // What one stage finds is only a step, of which the title of the next one tells.
        let news = findings.news(update.progress).into_iter();
        for line in news.filter(|_| !quiet && stage.is_none()) {
            bar.suspend(|| note(line));
        }
    });
    bar.finish_and_clear();
    Ok(searched?)
}

/// Tells each cause once, as soon as it is settled, and says so if it is taken back.
#[derive(Default)]
pub struct Findings {
    causes: Vec<Cause>,
    culprits: Vec<Cause>,
}

impl Findings {
    pub fn news(&mut self, progress: &Progress) -> Vec<String> {
        let Progress { runs, culprits, causes, checking, flaky, .. } = progress;
        let mut lines = Vec::new();
        for Culprit { when, symptom, .. } in culprits {
            if !self.culprits.contains(when) {
                let error = symptom.as_ref().map(|text| format!(" [{}]", printable(text)));
                lines.push(format!(
                    "Culprit after {runs} runs: {when}{}",
                    error.unwrap_or_default()
                ));
                self.culprits.push(when.clone());
            }
        }
        // While a surprise is being looked into, a flaky cause may drop out only to come back.
        if *checking || !flaky {
            let revised = self.causes.extract_if(.., |cause| !causes.contains(cause));
            lines.extend(revised.map(|cause| format!("Withdrawn after {runs} runs: {cause}")));
        }
        for cause in causes.iter().filter(|cause| !cause.conditions.is_empty()) {
            if !self.causes.contains(cause) {
                lines.push(format!("Likely cause after {runs} runs: {cause}"));
                self.causes.push(cause.clone());
            }
        }
        lines
    }
}
