//! Drawing up the report of a search for a culprit or a fix.

use itertools::Itertools;

use super::data::{Culprit, Fix, Flakiness, Pair, Report, Status};
use super::effects::Effect;
use super::formula::{Cause, Condition, Setting, Threshold, shown};
use super::scope::outage;
use super::wording::{list, rough_percent};
use crate::explain::isolate::{
    Changes, Count, Estimate, Findings, Measures, Minimal, Obstacle, Scale, is_tried_in_parts,
};
use crate::explain::log::Facts;
use crate::explain::options::Until;
use crate::explain::rerun::Rate;
use crate::explain::run::{Outcome, Run};
use crate::explain::space::Knob;
use crate::explain::tuning::RANDOM_COUNT_CHECKS;
use crate::fit::Mask;
use crate::logic::{Assignment, Lit, Term};
use crate::words::counted;

pub fn isolated(changes: &Changes, found: &Findings, facts: &Facts) -> Report {
    let complete = found.complete && !facts.in_outage;
    let outcomes = outcomes(Some(changes), facts);
    let ended = |outcome| outcomes.iter().filter(|&&other| other == outcome).count();
    let scope = Scope { changes, found, facts };
    let is_given = facts.options.failing.first().is_none_or(|x| *x == changes.failing);
    let count = found.count.iter().filter(|_| is_given);
    let to_undo = count.map(|count| count.most.combine(&count.most, |applied, _| !applied));
    Report {
        status: match facts.options.until {
            _ if !complete => Status::Incomplete,
            Until::Formula => Status::Explained,
            Until::Cause | Until::Fix => Status::Isolated,
        },
        threshold: found.count.as_ref().map(|count| {
            Threshold::new(
                count.at_least,
                &scope.cause(&scope.knobs(&count.of), &count.of).conditions,
            )
        }),
        effects: scope.effects(),
        gap: found
            .measures
            .as_ref()
            .map(|measures| scope.effect(Cause::new(facts.domain, &Term::default()), measures.gap)),
        culprits: culprits(changes, found, facts),
        stopped: outage(facts).or_else(|| found.obstacle.map(|obstacle| scope.stopped(obstacle))),
        runs: outcomes.len(),
        passed: ended(Outcome::Pass),
        failed: ended(Outcome::Fail),
        untestable: ended(Outcome::CannotTell),
        fixes: found
            .fix
            .iter()
            .map(|fix| fix.set.clone())
            .chain(to_undo)
            .map(|set| scope.fix(&set))
            .collect(),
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
    let Some(changes) = changes.filter(|_| facts.options.only_isolates()) else {
        return facts.log.runs.iter().map(|run| run.outcome).collect();
    };
    let scale = facts.options.metric.map(|_| Scale::new(changes, facts));
    let gap = scale.as_ref().and_then(|scale| scale.gap().ok()).unwrap_or(f64::INFINITY);
    let otherwise = facts.failed.minus(&facts.symptoms.like(&changes.failing, facts));
    let outcome = |(&row, run): (&usize, &Run)| match scale.as_ref().map(|scale| scale.excess(row))
    {
        Some(Some(excess)) if excess > gap / 2.0 => Outcome::Fail,
        Some(None) => Outcome::CannotTell,
        _ if otherwise.contains(row) => Outcome::CannotTell,
        _ => run.outcome,
    };
    facts.log.told.iter().zip(&facts.log.runs).map(outcome).collect()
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
        let (x, domain) = (self.changes.configuration(set), self.facts.domain);
        let lits = |&knob: &Knob| {
            let ends = [&x, &self.changes.failing].map(|x| knob.setting(x).var());
            let outside =
                |var: &usize| !(ends[0].min(ends[1])..=ends[0].max(ends[1])).contains(var);
            match ends[0] == ends[1] {
                true => vec![knob.setting(&x)],
                false => knob.vars().filter(outside).map(|var| Lit::new(var, false)).collect(),
            }
        };
        let mut cause =
            Cause::new(domain, &Term::new(knobs.iter().flat_map(lits)).unwrap_or_default());
        // Nothing was run beyond the failing value, so only the near end is a threshold.
        for (Condition { setting, .. }, knob) in cause.conditions.iter_mut().zip(knobs) {
            if let Setting::Range { from_first, before, .. } = setting {
                let [from, to] =
                    [&self.changes.passing, &self.changes.failing].map(|x| knob.setting(x).var());
                if from < to { *before = None } else { *from_first = true }
            }
        }
        cause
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

    /// The runs that may show a culprit. One that gave a number was told as a pass.
    fn sought(&self) -> Mask {
        match self.facts.options.metric {
            Some(_) => self.facts.passed.clone(),
            None => self.facts.symptoms.like(&self.changes.failing, self.facts),
        }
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
            true if options.metric.is_some() => Rate::EVEN,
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

    fn effect(&self, when: Cause, size: Estimate) -> Effect {
        Effect::new(when, size, self.facts.options.metric)
    }

    fn effects(&self) -> Vec<Effect> {
        let needed = self.found.culprits.iter().flat_map(|culprit| {
            let blamed = self.knobs(&culprit.blamed());
            self.knobs(&culprit.set).into_iter().filter(move |knob| !blamed.contains(knob))
        });
        let blamed = self.found.culprits.iter().flat_map(|c| self.knobs(&c.blamed())).collect_vec();
        let needed = needed.filter(|knob| !blamed.contains(knob)).collect_vec();
        let effects = self.found.measures.iter().flat_map(|measures| &measures.effects);
        let effect = |(set, size): &(Assignment, Estimate)| {
            let knobs = self.knobs(set).into_iter().filter(|knob| !needed.contains(knob));
            self.effect(self.cause(&knobs.collect_vec(), set), *size)
        };
        effects.map(effect).collect()
    }

    fn fix(&self, undone: &Assignment) -> Fix {
        let applied = undone.combine(undone, |undone, _| !undone);
        let (passes, x) =
            (self.rows(&applied, &self.facts.passed), self.changes.configuration(&applied));
        let settings = Term::new(self.knobs(undone).into_iter().map(|knob| knob.setting(&x)));
        let otherwise = self.facts.failed.minus(&self.sought());
        let other_error = |change: usize| {
            let mut kept = applied.clone();
            kept.set(change, true);
            let symptom =
                self.facts.log[*self.rows(&kept, &otherwise).first()?].symptom.as_ref()?;
            (!symptom.text.is_empty())
                .then(|| (self.name(self.changes.knob(change)), symptom.text.clone()))
        };
        let others =
            undone.ones().take(if otherwise.is_empty() { 0 } else { self.facts.table.len() });
        Fix {
            failing: 0,
            other_errors: others.filter_map(other_error).collect(),
            changes: Cause::new(self.facts.domain, &settings.unwrap_or_default()),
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
        (self.facts.options.metric.is_none() && self.found.count.is_none()).then_some(())?;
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
            [] => format!("With the knobs all {default}, it"),
            _ => format!("The {kind} configuration"),
        };
        let (failing, passing) = (
            end(&options.failing, "failing", "on or at their last values"),
            end(&options.passing, "passing", "off or at their first values"),
        );
        match obstacle {
            Obstacle::FailingCannotTell if options.metric.is_some() => {
                format!("{failing} gives no number.")
            }
            Obstacle::PassingCannotTell if options.metric.is_some() => {
                format!("{passing} gives no number.")
            }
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
            Obstacle::NoGap => {
                "The two ends do not differ beyond the noise, so there is no effect to find.".into()
            }
            Obstacle::FailingIsBetter => {
                format!("{failing} is the better of the two. Swap them, or say that less is worse.")
            }
            Obstacle::NoEffect => {
                "The two ends differ, but no changes were found that do so beyond the noise.".into()
            }
            Obstacle::NoLongerTells => "A run that must be repeated no longer tells.".into(),
        }
    }

    fn checked(&self) -> Vec<String> {
        let Findings { culprits, fix, count, measures, .. } = self.found;
        if let Some(Count { at_least, each_shown, .. }) = count {
            let each = if *each_shown {
                "Each knob that counts"
            } else {
                "Each of a sample of the knobs that count"
            };
            return vec![format!(
                "{each} was among just {at_least} that failed, and was left out of {} that passed. {RANDOM_COUNT_CHECKS} random configurations agreed.",
                at_least - 1
            )];
        }
        if let Some(Measures { noise, shift, .. }) = measures {
            let plus = if *shift > 0.0 {
                format!(" Some runs gave 0, so the factors are of the number plus {shift}.")
            } else {
                String::new()
            };
            let noise = rough_percent(noise.exp_m1());
            return vec![format!(
                "Each size is against runs of the passing end at about the same time. One run varies by {noise}.{plus}"
            )];
        }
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
        if let Some(set) =
            narrowed_to.as_ref().filter(narrowed).filter(|_| obstacle.is_none() && !complete)
        {
            let names =
                self.knobs(set).into_iter().map(|knob| shown(&self.name(knob))).collect_vec();
            lines.push(format!(
                "What is to blame among the least changes that have failed: {}",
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
        let rest = self.found.measures.as_ref().and_then(|measures| measures.rest);
        lines.extend(match facts.options.until {
            _ if self.found.count.is_some() => {
                Some("Other causes and exceptions, beyond those runs.".into())
            }
            _ if rest.is_some() => rest.filter(|rest| rest.size.abs() > 1e-6).map(|rest| {
                let rest = self.effect(Cause::new(facts.domain, &Term::default()), rest);
                format!("Smaller effects, which together come to {}.", rest.size())
            }),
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
