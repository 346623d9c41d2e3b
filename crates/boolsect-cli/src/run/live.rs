//! Progress on stderr while a command is searched.

use std::io::{IsTerminal, stderr};

use boolsect::explain::{Cause, Progress};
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
    let searched = session.drive(|update| {
        if live {
            let (done, going) = (update.progress.runs, update.running);
            bar.set_message(format!("{done} runs done, {going} going; {update}"));
            bar.tick();
        } else if !quiet {
            for record in update.finished {
                note(format_args!("{record}; {update}"));
            }
        }
        for line in findings.news(update.progress).into_iter().filter(|_| !quiet) {
            bar.suspend(|| note(line));
        }
    });
    bar.finish_and_clear();
    Ok(searched?)
}

/// Tells each cause once, as soon as it is settled, and says so if it is taken back.
#[derive(Default)]
pub struct Findings(Vec<Cause>);

impl Findings {
    pub fn news(&mut self, progress: &Progress) -> Vec<String> {
        let Progress { runs, causes, checking, flaky, .. } = progress;
        let mut lines = Vec::new();
        // While a surprise is being looked into, a flaky cause may drop out only to come back.
        if *checking || !flaky {
            let revised = self.0.extract_if(.., |cause| !causes.contains(cause));
            lines.extend(revised.map(|cause| format!("Withdrawn after {runs} runs: {cause}")));
        }
        for cause in causes.iter().filter(|cause| !cause.conditions.is_empty()) {
            if !self.0.contains(cause) {
                lines.push(format!("Likely cause after {runs} runs: {cause}"));
                self.0.push(cause.clone());
            }
        }
        lines
    }
}
