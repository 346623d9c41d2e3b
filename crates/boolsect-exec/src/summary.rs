//! The engine's report, with what only the side that runs the command knows.

use std::path::PathBuf;
use std::{fmt, fs};

use boolsect::explain::{Cause, Culprit, Evidence, Outcome, Report, Status};
use boolsect::format::printable;
use boolsect::logic::Var;
use itertools::Itertools;
use serde::Serialize;

use crate::{Answer, Ending, Record, Session, quote};

/// A longer line goes into a script, as a terminal would bury the answer under it.
pub(crate) const LONGEST_LINE: usize = 500;

/// The answer of a [`Session`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The engine's report, but `runs` counts every execution of the command, finished or not.
    #[serde(flatten)]
    pub report: Report,
    /// Why the answer may not mean what it seems to. It is printed first.
    pub warning: Option<String>,
    /// How many runs were cut short by Ctrl-C or a kill.
    pub unfinished: usize,
    /// For each cause, in order, a line to paste that reproduces it.
    pub reproduce: Vec<Option<String>>,
    /// The same for each culprit.
    pub reproduce_culprits: Vec<Option<String>>,
    /// Which endings counted as the failure, in words.
    pub failure_sought: Option<String>,
    /// The failures and time-outs that were not the failure sought, and so could not tell.
    pub other_endings: Vec<OtherEnding>,
    /// The folder of the journal, if there is one.
    pub journal: Option<PathBuf>,
    /// The answer in the terms of the source of the knobs, if there is one.
    #[serde(flatten)]
    pub source: Option<Answer>,
}

/// An ending that was not the failure sought.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct OtherEnding {
    /// The ending.
    pub ending: Ending,
    /// The line that names the error in the first of the runs, if they have one.
    pub error: Option<String>,
    /// The runs that ended so.
    pub runs: Vec<usize>,
}

impl Session {
    /// The answer so far. A line to paste that is too long to print is saved beside the journal.
    pub fn summary(&mut self) -> Summary {
        let (stage, source) = (self.report(), self.source_answer());
        let mut report = source.as_ref().map_or(stage, |answer| answer.report.clone());
        // A question that a person has left open is no execution.
        let unfinished =
            if self.settings.by_hand { 0 } else { self.started.saturating_sub(report.runs) };
        report.runs += unfinished;
        let other = |record: &&Record| {
            let ending = &record.observation.ending;
            record.outcome == Outcome::CannotTell
                && (ending.is_failure() || *ending == Ending::TimedOut)
        };
        let others = self.all_records().into_iter().filter(other);
        let others = others.into_group_map_by(|r| r.observation.ending.clone()).into_iter();
        let others = others.map(|(ending, records)| OtherEnding {
            ending,
            error: records[0].observation.error(),
            runs: records.iter().map(|record| record.run).collect(),
        });
        // Where the user has named the failure, the engine knows of no symptom.
        for culprit in &mut report.culprits {
            let record =
                self.all_records().into_iter().find(|record| record.run == culprit.reproduced_by);
            culprit.symptom = culprit.symptom.take().or_else(|| record?.observation.error());
        }
        let causes = report.fails_when.causes.iter().zip(&report.evidence);
        Summary {
            warning: source
                .as_ref()
                .and_then(|answer| answer.warning.clone())
                .or_else(|| self.warning()),
            unfinished,
            reproduce: causes
                .map(|(cause, evidence)| self.cause_line(cause, evidence, &report))
                .collect(),
            reproduce_culprits: report
                .culprits
                .iter()
                .map(|culprit| self.culprit_line(culprit))
                .collect(),
            failure_sought: self.history.failure_sought(),
            other_endings: others.sorted_by_key(|other| other.runs[0]).collect(),
            journal: self.journal.folder().map(|folder| folder.path().to_owned()),
            report,
            source,
        }
    }

    fn warning(&self) -> Option<String> {
        let command = self.settings.command.as_ref()?;
        if self.staged.is_none()
            && let Err(error) = command.validate(self.space())
        {
            return Some(format!("Do not trust this answer: {error}."));
        }
        let unmeasured = |record: &Record| {
            record.observation.ending == Ending::Exit(0) && record.observation.value.is_none()
        };
        if let Some(metric) = &command.failure.metric
            && !self.records().is_empty()
            && self.records().iter().all(unmeasured)
        {
            return Some(format!("The pattern `{}` never matched a number.", printable(metric)));
        }
        let (pattern, records) = (printable(command.failure.pattern.as_ref()?), self.records());
        if records.is_empty() || records.iter().any(|record| record.observation.matched) {
            return None;
        }
        let failed = records.iter().filter(|record| record.observation.ending.is_failure()).count();
        let though = match failed {
            0 => String::new(),
            _ => format!(", though {failed} of {} runs failed in some other way", records.len()),
        };
        Some(format!("The pattern `{pattern}` never matched{though}."))
    }

    /// The other knobs are shown not to matter only by a checked formula, with all of them free.
    fn cause_line(&self, cause: &Cause, evidence: &Evidence, report: &Report) -> Option<String> {
        let shown = report.status == Status::Explained
            && report.untestable == 0
            && !self.space().is_constrained();
        self.short_line(evidence.reproduced_by?, &|var| !shown || cause.term.value(var).is_some())
    }

    /// It has failed both with the other changes and without them.
    fn culprit_line(&self, culprit: &Culprit) -> Option<String> {
        let failing = self.settings.options.failing.first();
        let changed = |var| failing.is_none_or(|failing| failing.get(var));
        let named =
            |var| [&culprit.when, &culprit.needs].iter().any(|c| c.term.value(var).is_some());
        self.short_line(culprit.reproduced_by, &|var| named(var) || !changed(var))
    }

    /// The line of a run, without the switches that are off and do not matter.
    fn short_line(&self, run: usize, matters: &dyn Fn(Var) -> bool) -> Option<String> {
        let line = match self.staged {
            Some(_) => self.line(run)?,
            None => self.settings.line(self.space(), &self.search.run(run)?.configuration, matters),
        };
        let Some(folder) = self.journal.folder() else { return Some(line) };
        let script = folder.log(run).with_extension("sh");
        let long = self.settings.command.is_some() && line.len() > LONGEST_LINE;
        let saved = long && fs::write(&script, format!("{line}\n")).is_ok();
        Some(if saved { format!("sh {}", quote(&script.to_string_lossy())) } else { line })
    }
}

impl Summary {
    /// The lines that follow the engine's text.
    pub(crate) fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        notes.extend(
            self.failure_sought.iter().map(|sought| format!("The failure sought: {sought}.")),
        );
        for OtherEnding { ending, error, runs } in &self.other_endings {
            let error = error
                .as_ref()
                .map(|text| format!(" ({:.100})", printable(text)))
                .unwrap_or_default();
            let more = if runs.len() > 5 {
                format!(" and {} more", runs.len() - 5)
            } else {
                String::new()
            };
            let (noun, first) =
                (if runs.len() == 1 { "run" } else { "runs" }, runs.iter().take(5).join(", "));
            notes.push(format!("Not the failure sought, so counted as cannot tell: {ending}, in {noun} {first}{more}{error}."));
        }
        if self.unfinished > 0 {
            notes.push(format!("Runs cut short, which count for nothing: {}.", self.unfinished));
        }
        notes
    }

    /// The engine's text, about finished runs, with `line` under each cause.
    pub(crate) fn text(&self, in_full: bool, line: impl Fn(usize) -> Option<String>) -> String {
        let mut report = self.report.clone();
        report.runs -= self.unfinished;
        match self.source.as_ref().filter(|answer| !answer.lead.is_empty()) {
            Some(answer) => format!("{answer}\n{}", report.without_culprits(in_full)),
            None if in_full => format!("{:#}", report.display_with(line)),
            None => report.display_with(line).to_string(),
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let causes = self.report.evidence.iter().map(|e| e.reproduced_by).zip(&self.reproduce);
        let culprits = self.report.culprits.iter().map(|c| Some(c.reproduced_by));
        let lines = causes.chain(culprits.zip(&self.reproduce_culprits));
        let line = |run| lines.clone().find(|&(by, _)| by == Some(run))?.1.clone();
        if let Some(warning) = &self.warning {
            writeln!(f, "{warning}")?;
        }
        f.write_str(self.text(f.alternate(), line).trim_end())?;
        let notes = self.notes();
        if !notes.is_empty() {
            write!(f, "\n\n{}", notes.join("\n"))?;
        }
        Ok(())
    }
}
