//! After a fix: runs each cause again, and says which are gone.

use std::fmt;
use std::path::{Path, PathBuf};

use boolsect::explain::{Cause, Condition, Outcome, Run, Setting, Status};
use boolsect::logic::Assignment;
use itertools::Itertools;
use serde::Serialize;

use crate::error::at;
use crate::journal::private;
use crate::source::Workspaces;
use crate::{BlackBox, Error, Finished, Session};

/// What has become of each cause.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Recheck {
    /// One entry for each cause in the journal.
    pub causes: Vec<Rechecked>,
}

/// What has become of one cause.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Rechecked {
    /// The cause.
    pub cause: Cause,
    /// Whether it still fails.
    pub fate: Fate,
    /// How often it was run.
    pub runs: usize,
    /// The file with the output of the last of those runs.
    pub output: Option<PathBuf>,
}

/// Whether a cause still fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fate {
    /// It passed, as often as its flakiness asks for.
    Gone,
    /// It failed in the way sought.
    StillFails,
    /// It ended in some other way.
    CannotTell,
    /// The recheck was stopped first, or no run in the journal shows this cause.
    NotRun,
}

impl Session {
    /// Runs each cause with `command`, until the session is cancelled. The journal is not changed.
    pub fn recheck(&mut self, command: &BlackBox) -> Result<Recheck, Error> {
        if self.settings.options.metric.is_some() {
            return Err(Error::Usage(
                "a number has no pass to recheck; measure the two ends again with a new search",
            ));
        }
        if self.staged.is_none() {
            command.validate(self.space())?;
        }
        self.recheck_with(|session, x, log| {
            let finished = session.execute(command, x, log)?;
            Ok(finished.map(|finished| session.history.judge(&finished.observation)))
        })
    }

    /// Asks `judge` about each cause, until it gives `None`. It may write output to the path,
    /// which is empty if the search keeps no journal.
    pub fn recheck_with<E>(
        &mut self,
        judge: impl FnMut(&Session, &Assignment, &Path) -> Result<Option<Outcome>, E>,
    ) -> Result<Recheck, E> {
        self.staged.iter_mut().for_each(|staged| staged.rechecking = Some(Workspaces::new()));
        let recheck = self.recheck_each(judge);
        let workspaces = self.staged.as_mut().and_then(|staged| staged.rechecking.take());
        workspaces.iter().for_each(Workspaces::remove);
        recheck
    }

    fn recheck_each<E>(
        &mut self,
        mut judge: impl FnMut(&Session, &Assignment, &Path) -> Result<Option<Outcome>, E>,
    ) -> Result<Recheck, E> {
        let report = self.source_answer().map_or_else(|| self.report(), |answer| answer.report);
        let (mut causes, mut stopped) = (Vec::new(), false);
        let of_formula = report.fails_when.causes.into_iter().zip(report.evidence);
        let mut shown =
            of_formula.map(|(c, e)| (c, e.reproduced_by, e.passes_when_gone)).collect_vec();
        if !matches!(report.status, Status::Explained) {
            let culprits = report.culprits.into_iter();
            shown.extend(culprits.map(|c| (c.when, Some(c.reproduced_by), c.passes_when_gone)));
        }
        // A large count has no cause of its own to run, but any failure shows it.
        if let Some(count) = report.threshold.filter(|_| shown.is_empty()) {
            let conditions =
                vec![Condition { knob: count.to_string(), setting: Setting::Switch(true) }];
            shown.push((Cause { conditions, term: Default::default() }, None, 2));
        }
        for (cause, run, passes_when_gone) in
            shown.into_iter().unique_by(|(cause, ..)| cause.clone())
        {
            let shows =
                |run: &&Run| run.outcome == Outcome::Fail && cause.term.eval(&run.configuration);
            let witness = run.and_then(|run| self.search.run(run));
            // A source's culprit may be of an earlier stage, and its current state is what runs.
            let witness = witness.or_else(|| match self.staged {
                Some(_) => self.search.runs().first(),
                None => self.search.runs().iter().find(shows),
            });
            let name = format!("recheck-{}.log", causes.len() + 1);
            let log = self.folder().map(|folder| folder.runs().join(name)).unwrap_or_default();
            let (mut fate, mut runs) = (Fate::NotRun, 0);
            while let Some(witness) = witness.filter(|_| fate == Fate::NotRun && !stopped) {
                let outcome = judge(self, &witness.configuration, &log)?;
                stopped = outcome.is_none();
                runs += usize::from(!stopped);
                fate = match outcome {
                    Some(Outcome::Fail) => Fate::StillFails,
                    Some(Outcome::CannotTell) => Fate::CannotTell,
                    Some(Outcome::Pass) if runs >= passes_when_gone => Fate::Gone,
                    Some(Outcome::Pass) | None => Fate::NotRun,
                };
            }
            let output = (runs > 0 && log.exists()).then_some(log);
            causes.push(Rechecked { cause, fate, runs, output });
        }
        Ok(Recheck { causes })
    }

    /// Runs one configuration apart from the search, and saves its output as `log`.
    pub fn execute(
        &self,
        command: &BlackBox,
        x: &Assignment,
        log: &Path,
    ) -> Result<Option<Finished>, Error> {
        let folder = self.folder()?;
        folder.prepare()?;
        let job = self.current_job(command)?.unwrap_or_else(|| self.job(command, x));
        let finished = self.journal.guard(|| job.run(&self.cancel))?;
        if let Some(finished) = &finished {
            private::write(log, &finished.output).map_err(at(log))?;
        }
        Ok(finished)
    }
}

impl Recheck {
    /// Whether there were causes, and every one is gone.
    pub fn all_gone(&self) -> bool {
        !self.causes.is_empty() && self.causes.iter().all(|entry| entry.fate == Fate::Gone)
    }
}

impl fmt::Display for Recheck {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.causes.is_empty() {
            return f.write_str("The journal holds no cause to run again.");
        }
        for Rechecked { cause, fate, runs, output } in &self.causes {
            let word = match fate {
                Fate::Gone => "gone",
                Fate::StillFails => "still fails",
                Fate::CannotTell => "cannot tell",
                Fate::NotRun => "not run",
            };
            write!(f, "{word:<12} {cause}")?;
            match (fate, output) {
                (Fate::Gone, _) if *runs > 1 => writeln!(f, "  (passed {runs} times)")?,
                (Fate::StillFails | Fate::CannotTell, Some(log)) => {
                    writeln!(f, "  (see {})", log.display())?
                }
                _ => writeln!(f)?,
            }
        }
        let gone = self.causes.iter().filter(|entry| entry.fate == Fate::Gone).count();
        write!(
            f,
            "\nCauses gone: {gone} of {}. Only a new search would find a new one.",
            self.causes.len()
        )
    }
}
