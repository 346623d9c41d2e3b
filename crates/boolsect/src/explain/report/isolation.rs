//! Drawing up the report of a search for a culprit or a fix.

use itertools::Itertools;

use super::data::{Culprit, Fix, Flakiness, Pair, Report, Status};
use super::formula::{Cause, shown};
use super::scope::outage;
use super::wording::list;
use crate::explain::isolate::{Changes, Findings, Minimal, Obstacle, is_tried_in_parts};
use crate::explain::log::Facts;
use crate::explain::options::Until;
use crate::explain::rerun::Rate;
use crate::explain::run::Outcome;
use crate::explain::space::Knob;
use crate::fit::Mask;
use crate::logic::{Assignment, Lit, Term};
use crate::words::counted;

pub fn isolated(changes: &Changes, found: &Findings, facts: &Facts) -> Report {
    let complete = found.complete && !facts.in_outage;
    let outcomes = outcomes(Some(changes), facts);
    let ended = |outcome| outcomes.iter().filter(|&&other| other == outcome).count();
    let scope = Scope { changes, found, facts };
    Report {
        status: if complete { Status::Isolated } else { Status::Incomplete },
        culprits: culprits(changes, found, facts),
        stopped: outage(facts).or_else(|| found.obstacle.map(|obstacle| scope.stopped(obstacle))),
        runs: outcomes.len(),
        passed: ended(Outcome::Pass),
        failed: ended(Outcome::Fail),
        untestable: ended(Outcome::CannotTell),
        fixes: found.fix.iter().map(|fix| scope.fix(fix)).collect(),
        flakiness: scope.flakiness(),
        contradictions: facts.broken.clone(),
        set_aside: facts.set_aside.clone(),
        checked: scope.checked(),
        not_checked: scope.not_checked(),
        ..Report::default()
    }
}

pub fn culprits(changes: &Changes, found: &Findings, facts: &Facts) -> Vec<Culprit> {
    let scope = Scope { changes, found, facts };
    found.culprits.iter().filter_map(|culprit| scope.culprit(culprit)).collect()
}

/// The outcomes in the order told, as the goal sees them.
pub fn outcomes(changes: Option<&Changes>, facts: &Facts) -> Vec<Outcome> {
    let isolating = changes.filter(|_| facts.options.until != Until::Formula);
    let otherwise = isolating.map(|c| facts.failed.minus(&facts.symptoms.like(&c.failing, facts)));
    let runs = facts.log.told.iter().zip(&facts.log.runs);
    let is_other = |row| otherwise.as_ref().is_some_and(|rows| rows.contains(row));
    runs.map(|(&row, run)| if is_other(row) { Outcome::CannotTell } else { run.outcome }).collect()
}

struct Scope<'a> {
    changes: &'a Changes,
    found: &'a Findings,
    facts: &'a Facts<'a>,
}

impl Scope<'_> {
    /// The rows among `rows` of the mixture that applies these changes.
    fn rows(&self, applied: &Assignment, rows: &Mask) -> Vec<usize> {
        let twins = self.facts.log.rows_of(&self.changes.configuration(applied));
        twins.iter().copied().filter(|&row| rows.contains(row)).collect()
    }

    /// The settings that `set` gives these knobs. An ordered one has those from there to the failing value.
    fn cause(&self, knobs: &[Knob], set: &Assignment) -> Cause {
        let (x, space) = (self.changes.configuration(set), &self.facts.domain.space);
        let lits = |&knob: &Knob| {
            let ends = [&x, &self.changes.failing].map(|x| knob.setting(x).var());
            let outside =
                |var: &usize| !(ends[0].min(ends[1])..=ends[0].max(ends[1])).contains(var);
            match ends[0] == ends[1] {
                true => vec![knob.setting(&x)],
                false => knob.vars().filter(outside).map(|var| Lit::new(var, false)).collect(),
            }
        };
        Cause::new(space, &Term::new(knobs.iter().flat_map(lits)).unwrap_or_default())
    }

    fn knobs(&self, set: &Assignment) -> Vec<Knob> {
        set.ones().map(|change| self.changes.knob(change)).dedup().collect()
    }

    fn name(&self, knob: Knob) -> String {
        self.facts.domain.space.knob_name(knob.vars().start).to_owned()
    }

    /// The knobs of a group or, if it is steps of one knob, those values.
    fn names(&self, group: &Assignment) -> Vec<String> {
        let value =
            |step| self.facts.domain.space.name(self.changes.setting(step).var()).to_owned();
        match &self.knobs(group)[..] {
            [_] => group.ones().map(value).collect(),
            knobs => knobs.iter().map(|&knob| self.name(knob)).collect(),
        }
    }

    fn sought(&self) -> Mask {
        self.facts.symptoms.like(&self.changes.failing, self.facts)
    }

    fn culprit(&self, culprit: &Minimal) -> Option<Culprit> {
        let (Minimal { set, groups }, Facts { log, passed, options, .. }) = (culprit, self.facts);
        let failures = self.rows(set, &self.sought());
        let failure = &log[*failures.first()?];
        let without = |changes: &Assignment, rows: &Mask| {
            let less = set.combine(changes, |set, left_out| set & !left_out);
            self.rows(&less, rows).first().map(|&row| log[row].number)
        };
        let blamed = self.knobs(&culprit.blamed());
        let needed =
            self.knobs(set).into_iter().filter(|knob| !blamed.contains(knob)).collect_vec();
        let pair = |&knob: &Knob| {
            let passing = without(groups.iter().find(|g| self.knobs(g).contains(&knob))?, passed)?;
            Some(Pair { knob: self.name(knob), failing: failure.number, passing })
        };
        let needed_by = |&knob: &Knob| {
            let last = set.ones().filter(|&change| self.changes.knob(change) == knob).last();
            without(&Assignment::from_ones(set.len(), last), &self.facts.tried())
        };
        let together = groups.iter().filter(|group| group.count_ones() > 1);
        let rate = match options.may_repeat() {
            true => Rate::observed(self.tally().0, self.tally().1),
            false => Rate::ALWAYS,
        };
        Some(Culprit {
            when: self.cause(&blamed, set),
            needs: self.cause(&needed, set),
            together: together.map(|group| self.names(group)).collect(),
            symptom: failure
                .symptom
                .as_ref()
                .map(|s| s.text.clone())
                .filter(|text| !text.is_empty()),
            reproduced_by: failure.number,
            pairs: blamed.iter().filter_map(pair).collect(),
            needed_by: needed.iter().map(needed_by).collect(),
            passes_when_gone: rate.tries(options.tolerance()),
        })
    }

    fn fix(&self, fix: &Minimal) -> Fix {
        let applied = fix.set.combine(&fix.set, |undone, _| !undone);
        let (passes, x) =
            (self.rows(&applied, &self.facts.passed), self.changes.configuration(&applied));
        let settings = Term::new(self.knobs(&fix.set).into_iter().map(|knob| knob.setting(&x)));
        Fix {
            failing: 0,
            changes: Cause::new(&self.facts.domain.space, &settings.unwrap_or_default()),
            confirmed_by: passes.first().map(|&row| self.facts.log[row].number),
        }
    }

    /// How many mixtures that hold a culprit failed, and how many passed.
    fn tally(&self) -> (usize, usize) {
        let guilty = |&row: &usize| {
            let applied = self.changes.applied(self.facts.log, row);
            applied.is_some_and(|x| self.found.culprits.iter().any(|c| c.set.is_below(x)))
        };
        (
            self.sought().rows().filter(guilty).count(),
            self.facts.passed.rows().filter(guilty).count(),
        )
    }

    fn flakiness(&self) -> Option<Flakiness> {
        let (failed, passed) = self.tally();
        let strays = self.sought().count() - failed;
        let others = strays + self.facts.passed.count() - passed;
        (self.found.flaky && self.facts.flaky && self.found.complete).then(|| Flakiness {
            rate: failed as f64 / (failed + passed).max(1) as f64,
            stray_rate: strays as f64 / others.max(1) as f64,
        })
    }

    fn stopped(&self, obstacle: Obstacle) -> String {
        let Facts { options, passed, .. } = self.facts;
        let end = |given: &[Assignment], kind, default| match given {
            [] => format!("With everything {default}, it"),
            _ => format!("The {kind} configuration"),
        };
        let (failing, passing) =
            (end(&options.failing, "failing", "on"), end(&options.passing, "passing", "off"));
        match obstacle {
            Obstacle::FailingPasses => format!(
                "{failing} passed in {}. Give one that fails, or say that the failure is flaky.",
                counted(self.facts.count_of(&self.changes.failing, passed), "run")
            ),
            Obstacle::FailingCannotTell => format!("{failing} cannot tell. Give one that fails."),
            Obstacle::PassingFails => {
                format!("{passing} fails too, and in the same way. Give one that passes.")
            }
            Obstacle::PassingCannotTell => {
                format!("{passing} cannot tell, or fails in another way. Give one that passes.")
            }
            Obstacle::NoLongerTells => "A run that must be repeated no longer tells.".into(),
        }
    }

    fn checked(&self) -> Vec<String> {
        let Findings { culprits, fix, .. } = self.found;
        let repeated = self.facts.options.may_repeat() || self.facts.flaky;
        let again = if repeated { ", more than once" } else { "" };
        let needs = match culprits
            .iter()
            .any(|culprit| self.knobs(&culprit.set) != self.knobs(&culprit.blamed()))
        {
            true => " Without one that it needs, it cannot tell.",
            false => "",
        };
        let subject = if culprits.len() > 1 { "Each" } else { "The" };
        let cause = format!(
            "{subject} culprit made the passing configuration fail{again}. Without a change that is to blame, it passed.{needs}"
        );
        let cure =
            format!("The fix passed{again}, and did not with any one of its changes left out.");
        let lines = [(!culprits.is_empty()).then_some(cause), fix.as_ref().map(|_| cure)];
        lines.into_iter().flatten().collect()
    }

    fn not_checked(&self) -> Vec<String> {
        let (Findings { complete, culprits, narrowed_to, obstacle, .. }, facts) =
            (self.found, self.facts);
        let mut lines = Vec::new();
        let narrowed = |set: &&Assignment| (1..self.changes.count()).contains(&set.count_ones());
        if let Some(set) = narrowed_to.as_ref().filter(narrowed).filter(|_| obstacle.is_none()) {
            let names =
                self.knobs(set).into_iter().map(|knob| shown(&self.name(knob))).collect_vec();
            let count = counted(names.len(), "change");
            lines.push(format!(
                "Which of the {count} that failed last are to blame: {}",
                list(names.iter())
            ));
        }
        let mut groups = culprits.iter().chain(&self.found.fix).flat_map(|found| &found.groups);
        if !groups.all(|group| is_tried_in_parts(group, self.changes)) {
            lines.push("Whether some part of the changes that are listed together would do: there are too many parts to run.".into());
        }
        let limit = facts.options.run_limit();
        if !complete && facts.log.runs.len() >= limit {
            lines.push(format!("Anything past the limit of {}.", counted(limit, "run")));
        }
        lines.extend(match facts.options.until {
            _ if culprits.is_empty() => None,
            Until::Cause => {
                Some("Whether there are other causes, and what cures the failure.".into())
            }
            _ if *complete => {
                Some("Other causes that the fix also cures, and smaller fixes elsewhere.".into())
            }
            _ => Some("What cures the failure.".into()),
        });
        lines
    }
}
