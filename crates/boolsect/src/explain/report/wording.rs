//! The report as text.

use std::fmt::{self, Write};

use itertools::Itertools;

use super::data::{Report, Status};
use super::formula::{Condition, Setting, shown};
use crate::explain::log::{Contradiction, Reason, SetAside};
use crate::explain::run::Outcome;
use crate::words::counted;

/// The most names or run numbers in one list.
const LISTED: usize = 12;

impl Report {
    /// The report as text. `reproduce` may give a line that repeats the run with this number, which
    /// is then shown under the cause that it reproduces.
    pub fn display_with(&self, reproduce: impl Fn(usize) -> Option<String>) -> String {
        let mut text = String::new();
        self.write(&mut text, &reproduce).expect("writing to a string cannot fail");
        text
    }

    fn write(
        &self,
        to: &mut impl Write,
        reproduce: &dyn Fn(usize) -> Option<String>,
    ) -> fmt::Result {
        self.write_verdict(to)?;
        for (i, (cause, evidence)) in self.fails_when.causes.iter().zip(&self.evidence).enumerate()
        {
            if let Some(line) = evidence.reproduced_by.and_then(reproduce) {
                let rate = format!(" (fails in {} of its runs)", rough_percent(evidence.rate));
                let differ = self.flakiness.is_some() && self.evidence.len() > 1;
                writeln!(
                    to,
                    "\nCause {}: {cause}{}\n  {line}",
                    i + 1,
                    if differ { &rate } else { "" }
                )?;
            }
        }
        for fix in &self.fixes {
            let which = if self.fixes.len() > 1 {
                format!("failing configuration {}", fix.failing + 1)
            } else {
                "your failing configuration".into()
            };
            let run =
                fix.confirmed_by.map_or("not run".into(), |run| format!("passed in run {run}"));
            writeln!(
                to,
                "\nTo make {which} pass: {} ({run}).",
                fix.changes.conditions.iter().map(change).join(", ")
            )?;
        }
        let contradictions: Vec<String> =
            self.contradictions.iter().map(ToString::to_string).collect();
        let set_aside: Vec<String> = self.set_aside.iter().map(ToString::to_string).collect();
        for (title, lines) in [
            ("Set aside", &set_aside),
            ("Contradictions", &contradictions),
            ("Checked", &self.checked),
            ("Not checked", &self.not_checked),
        ] {
            if !lines.is_empty() {
                writeln!(to, "\n{title}:\n  - {}", lines.join("\n  - "))?;
            }
        }
        if !self.miss_chance.is_empty() && self.status != Status::AlwaysFails && self.passed > 0 {
            let chances = (1..)
                .zip(&self.miss_chance)
                .map(|(width, &chance)| format!("{width}: {}", rough_percent(chance)));
            writeln!(
                to,
                "\nChance of having missed a cause{}, by its number of settings: {}",
                if self.excused > 0.0 { " where runs can tell" } else { "" },
                chances.format(", ")
            )?;
        }
        Ok(())
    }

    fn write_verdict(&self, to: &mut impl Write) -> fmt::Result {
        let skipped = if self.untestable > 0 {
            format!(", {} could not tell", self.untestable)
        } else {
            String::new()
        };
        let runs = format!(
            "{} ({} failed, {} passed{skipped})",
            counted(self.runs, "run"),
            self.failed,
            self.passed
        );
        let formula = &self.fails_when;
        match self.status {
            Status::Explained => writeln!(to, "Fails when: {formula}\n\nExplained in {runs}.")?,
            Status::NeverFails => writeln!(to, "Never fails, in {runs}.")?,
            Status::AlwaysFails if self.passed > 0 => {
                writeln!(to, "Fails now and then whatever the knobs, in {runs}.")?
            }
            Status::AlwaysFails => writeln!(to, "Always fails, in {runs}.")?,
            Status::Incomplete => {
                writeln!(to, "Incomplete after {runs}.")?;
                self.stopped.iter().try_for_each(|reason| writeln!(to, "{reason}"))?;
                match formula.causes.is_empty() {
                    true => writeln!(to, "No cause has been shown.")?,
                    false => writeln!(to, "Shown so far: {formula}")?,
                }
            }
        }
        if self.proved {
            writeln!(to, "Proved, if the black box is {}.", self.assumes.join(" and "))?;
        }
        if !self.unexplained.is_empty() && !formula.causes.is_empty() {
            writeln!(
                to,
                "That does not explain {}: {}.",
                counted(self.unexplained.len(), "run"),
                list(self.unexplained.iter())
            )?;
        }
        if let Some(flakiness) = self.flakiness.filter(|_| !formula.causes.is_empty()) {
            let elsewhere = if flakiness.stray_rate > 0.0 {
                format!(
                    ", and by accident in {} of the others",
                    rough_percent(flakiness.stray_rate)
                )
            } else {
                String::new()
            };
            writeln!(
                to,
                "Flaky: it fails in {} of the runs where the formula holds{elsewhere}.",
                rough_percent(flakiness.rate)
            )?;
        }
        if !self.untestable_when.causes.is_empty() {
            writeln!(to, "Cannot tell when: {}", self.untestable_when)?;
        }
        Ok(())
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.write(f, &|_| None)
    }
}

impl fmt::Display for Contradiction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Contradiction::NotDeterministic { failing, passing } => write!(
                f,
                "One configuration failed in run {failing} and passed in run {passing}. The black box is not deterministic, and was treated as flaky from then on."
            ),
            Contradiction::NotMonotone { failing, passing } => write!(
                f,
                "Run {failing} failed, yet run {passing} passed with more knobs on. The black box is not monotone, and that promise was dropped."
            ),
            Contradiction::GivenDidNotFail { run } => {
                write!(f, "A configuration given as failing did not fail (run {run}).")
            }
            Contradiction::GivenDidNotPass { run } => {
                write!(f, "A configuration given as passing did not pass (run {run}).")
            }
        }
    }
}

impl fmt::Display for SetAside {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (first, last) = self.runs.iter().copied().minmax().into_option().unwrap_or_default();
        match self.reason {
            Reason::Outage(outcome) => write!(
                f,
                "Runs {first} to {last} all {}, even where the same configuration did not at another time.",
                ended(outcome)
            ),
            Reason::Accident => write!(f, "Run {first} ended as no repeat of it did."),
            Reason::Interference => write!(
                f,
                "{} made side by side. Such runs disturb each other, perhaps through a file or a port, so the search went on with one at a time.",
                counted(self.runs.len(), "run")
            ),
        }
    }
}

pub(super) fn ended(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Pass => "passed",
        Outcome::Fail => "failed",
        Outcome::CannotTell => "could not tell",
    }
}

fn change(condition: &Condition) -> String {
    match condition.setting {
        Setting::Switch(on) => {
            format!("turn {} {}", if on { "on" } else { "off" }, shown(&condition.knob))
        }
        Setting::Choice { .. } => format!("set {condition}"),
    }
}

pub(super) fn list(items: impl ExactSizeIterator<Item: fmt::Display>) -> String {
    let more = if items.len() > LISTED { ", ..." } else { "" };
    format!("{}{more}", items.take(LISTED).format(", "))
}

pub(super) fn rough_percent(share: f64) -> String {
    match 100.0 * share {
        ..0.1 => "under 0.1%".into(),
        percent @ ..3.0 => format!("{percent:.1}%"),
        percent => format!("{percent:.0}%"),
    }
}
