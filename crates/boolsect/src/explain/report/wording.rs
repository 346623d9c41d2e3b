//! The report as text.

use std::fmt::{self, Write};

use itertools::Itertools;

use super::data::{Fix, Report, Status};
use super::formula::{Cause, Condition, Setting, shown};
use crate::explain::log::{Contradiction, Reason, SetAside};
use crate::explain::run::Outcome;
use crate::words::{counted, printable};

/// The most names or run numbers in one list.
pub(super) const LISTED: usize = 12;

/// A formula of more causes is only listed under its symptoms, if it has several.
const IN_ONE_LINE: usize = 4;

/// The line that repeats the run with a number.
type Lines<'a> = &'a dyn Fn(usize) -> Option<String>;

impl Report {
    /// The report as text. `reproduce` may give a line that repeats the run with this number, which
    /// is then shown under the cause that it reproduces. As with the report itself, `{:#}` prints
    /// all that was checked, and `{}` only the first of it.
    pub fn display_with(&self, reproduce: impl Fn(usize) -> Option<String>) -> impl fmt::Display {
        fmt::from_fn(move |f| self.write(f, &reproduce))
    }

    /// The text without the culprits and fixes, for one who words those in other terms.
    pub fn without_culprits(&self, in_full: bool) -> String {
        let rest = Report { fixes: Vec::new(), ..self.clone() };
        let text = fmt::from_fn(|f| {
            rest.write_verdict(f)?;
            rest.write_causes(f, &|_| None)?;
            rest.write_checks(f)
        });
        if in_full { format!("{text:#}") } else { text.to_string() }
    }

    fn write(&self, to: &mut fmt::Formatter, reproduce: Lines) -> fmt::Result {
        self.write_culprits(to, reproduce)?;
        self.write_verdict(to)?;
        self.write_causes(to, reproduce)?;
        self.write_checks(to)
    }

    fn write_culprits(&self, to: &mut impl Write, reproduce: Lines) -> fmt::Result {
        let fix = self.fixes.iter().find(|fix| fix.failing == 0 && fix.confirmed_by.is_some());
        let fix = fix.filter(|_| !self.culprits.is_empty());
        if !self.effects.is_empty() {
            return Ok(());
        }
        for (i, culprit) in self.culprits.iter().enumerate() {
            let only = self.culprits.len() == 1;
            let number = if only { String::new() } else { format!(" {}", i + 1) };
            writeln!(to, "Culprit{number}: {}", culprit.when)?;
            for group in &culprit.together {
                let names = group.iter().map(|name| shown(name)).join(", ");
                writeln!(to, "  No run could tell these apart: {names}")?;
            }
            if !culprit.needs.conditions.is_empty() {
                writeln!(to, "  Needs: {}", culprit.needs.conditions.iter().format(", "))?;
            }
            culprit
                .symptom
                .iter()
                .try_for_each(|text| writeln!(to, "  Error: {}", printable(text)))?;
            fix.iter()
                .filter(|_| only)
                .try_for_each(|fix| write!(to, "  Fix:   {fix}\n{}", fix.others()))?;
            reproduce(culprit.reproduced_by)
                .iter()
                .try_for_each(|line| writeln!(to, "  Rerun: {line}"))?;
            writeln!(to)?;
        }
        fix.iter()
            .filter(|_| self.culprits.len() > 1)
            .try_for_each(|fix| writeln!(to, "Fix: {fix}\n{}", fix.others()))
    }

    /// One cause a line, under its symptom, and then the fixes that no culprit has led with.
    fn write_causes(&self, to: &mut impl Write, reproduce: Lines) -> fmt::Result {
        let (causes, several) = (&self.fails_when.causes, self.symptoms.len() > 1);
        let mut groups = self
            .symptoms
            .iter()
            .map(|s| (Some(&s.text), s.fails_when.causes.iter().collect_vec()))
            .collect_vec();
        let others = causes.iter().filter(|c| !groups.iter().any(|(_, own)| own.contains(c)));
        groups.push((None, others.collect()));
        // One set of a count's knobs stands for them all.
        if let Some(count) = &self.threshold {
            let first = causes.iter().find(|cause| cause.conditions.len() == count.at_least);
            let shown =
                |cause: &&Cause| cause.conditions.len() != count.at_least || Some(*cause) == first;
            groups.iter_mut().for_each(|(_, own)| own.retain(shown));
        }
        for (text, own) in groups.into_iter().filter(|(_, own)| !own.is_empty()) {
            let place = |cause: &Cause| causes.iter().position(|c| c == cause).unwrap_or(0);
            let evidence = |cause: &Cause| &self.evidence[place(cause)];
            let line = |cause: &Cause| evidence(cause).reproduced_by.and_then(reproduce);
            match text {
                Some(text) if text.is_empty() => writeln!(to, "\nWith no error message:")?,
                Some(text) => writeln!(to, "\nError: {}", printable(text))?,
                None if several || own.iter().any(|cause| line(cause).is_some()) => writeln!(to)?,
                None => continue,
            }
            for cause in own {
                write!(to, "Cause {}: {cause}", place(cause) + 1)?;
                if self.flakiness.is_some() && causes.len() > 1 {
                    write!(to, " (fails in {} of its runs)", rough_percent(evidence(cause).rate))?;
                }
                writeln!(to)?;
                line(cause).iter().try_for_each(|line| writeln!(to, "  {line}"))?;
            }
        }
        let led = |fix: &&Fix| {
            !self.culprits.is_empty()
                && self.effects.is_empty()
                && fix.failing == 0
                && fix.confirmed_by.is_some()
        };
        for fix in self.fixes.iter().filter(|fix| !led(fix)) {
            match self.fixes.len() {
                1 => writeln!(to, "\nTo make your failing configuration pass: {fix}.")?,
                _ => writeln!(
                    to,
                    "\nTo make failing configuration {} pass: {fix}.",
                    fix.failing + 1
                )?,
            }
        }
        Ok(())
    }

    fn write_checks(&self, to: &mut fmt::Formatter) -> fmt::Result {
        // What an incomplete answer lacks is the answer.
        let all = to.alternate() || matches!(self.status, Status::Incomplete | Status::Isolated);
        let first =
            |lines: &[String]| lines[..lines.len().min(if all { usize::MAX } else { 1 })].to_vec();
        let contradictions: Vec<String> =
            self.contradictions.iter().map(ToString::to_string).collect();
        let set_aside: Vec<String> = self.set_aside.iter().map(ToString::to_string).collect();
        for (title, lines) in [
            ("Set aside", &set_aside),
            ("Contradictions", &contradictions),
            ("Checked", &first(&self.checked)),
            ("Not checked", &first(&self.not_checked)),
        ] {
            if !lines.is_empty() {
                writeln!(to, "\n{title}:\n  - {}", lines.join("\n  - "))?;
            }
        }
        if all
            && !self.miss_chance.is_empty()
            && self.status != Status::AlwaysFails
            && self.passed > 0
        {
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
        let [worse, better] =
            if self.gap.is_some() { ["worse", "not"] } else { ["failed", "passed"] };
        let runs = format!(
            "{} ({} {worse}, {} {better}{skipped})",
            counted(self.runs, "run"),
            self.failed,
            self.passed
        );
        let formula = &self.fails_when;
        for effect in &self.effects {
            writeln!(to, "Effect: {} {}", effect.when, effect.size())?;
        }
        if let Some(gap) = &self.gap {
            writeln!(to, "From the passing end to the failing one: {}\n", gap.size())?;
        }
        if let Some(count) = self.threshold.as_ref().filter(|_| formula.causes.is_empty()) {
            writeln!(to, "Fails when: {count}\n")?;
        }
        match self.status {
            Status::Explained if formula.causes.is_empty() => writeln!(to, "Explained in {runs}.")?,
            Status::Isolated => writeln!(to, "Isolated in {runs}.")?,
            Status::Explained if self.symptoms.len() > 1 && formula.causes.len() > IN_ONE_LINE => {
                writeln!(to, "Fails in {} ways.\n\nExplained in {runs}.", self.symptoms.len())?
            }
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
                    true if !self.culprits.is_empty() => {}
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
        if let Some(flakiness) =
            self.flakiness.filter(|_| !formula.causes.is_empty() || self.status == Status::Isolated)
        {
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
                "Flaky: it fails in {} of the runs where {} holds{elsewhere}.",
                rough_percent(flakiness.rate),
                if formula.causes.is_empty() { "a culprit" } else { "the formula" }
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

impl Fix {
    /// A line for each other error that it cures.
    fn others(&self) -> String {
        let line = |(knob, error): &(String, String)| {
            format!("         With {} left as it is: {}\n", shown(knob), printable(error))
        };
        self.other_errors.iter().map(line).collect()
    }
}

impl fmt::Display for Fix {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let changes = self.changes.conditions.iter().map(Condition::as_change);
        let changes = if changes.len() > 3 * LISTED {
            format!("{} changes: {}", changes.len(), list(changes))
        } else {
            changes.format(", ").to_string()
        };
        match self.confirmed_by {
            Some(run) => write!(f, "{changes} (passed in run {run})"),
            None => write!(f, "{changes} (not run)"),
        }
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

impl Condition {
    /// What to do to meet it, such as "turn off x".
    pub fn as_change(&self) -> String {
        match &self.setting {
            &Setting::Switch(on) => {
                format!("turn {} {}", if on { "on" } else { "off" }, shown(&self.knob))
            }
            Setting::Range { values, .. } => {
                format!("set {}", shown(&format!("{}={}", self.knob, values[0])))
            }
            Setting::Choice { .. } => format!("set {self}"),
        }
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
