//! In plain words, what was checked and what was not. Each sentence is a claim that a test holds.

use super::data::Status;
use super::formula::Formula;
use super::wording::{ended, rough_percent};
use crate::explain::log::{Facts, Reason};
use crate::explain::propose::hopeless;
use crate::explain::run::Outcome;
use crate::explain::tuning::MOST_PROOF;
use crate::explain::verify::{Basis, Hypothesis, Owed, Reach, Verifier};
use crate::logic::Dnf;
use crate::words::counted;

pub struct Scope<'a> {
    pub facts: &'a Facts<'a>,
    pub verifier: &'a Verifier,
    pub owed: &'a Owed,
    pub status: Status,
    /// The part of the hypothesis that the report states.
    pub stated: &'a Hypothesis,
}

impl Scope<'_> {
    /// Why more of the same runs would not help.
    pub fn stopped(&self) -> Option<String> {
        let Facts { log, failed, passed, untestable, .. } = self.facts;
        let Owed { points, open, excused, .. } = self.owed;
        let (done, given_up) = (self.owed.is_empty(), |x| self.facts.given_up(x));
        (self.status == Status::Incomplete).then_some(())?;
        Some(if self.facts.in_outage {
            outage(self.facts)?
        } else if log.runs.iter().all(|run| run.outcome == Outcome::CannotTell)
            && !log.runs.is_empty()
        {
            "No run could tell. Give a configuration that fails or passes to start from.".into()
        } else if done && self.facts.suffered(Reason::Accident) {
            "One run went otherwise than all the rest: by accident, or the black box has changed."
                .into()
        } else if done && passed.is_empty() && !untestable.is_empty() {
            "No run passed: each failed or could not tell. Give a configuration that passes.".into()
        } else if done && failed.is_empty() && *excused > 0.0 {
            format!("No run failed, but {} of the checks could not tell.", rough_percent(*excused))
        } else if !done
            && open.is_empty()
            && points.iter().all(|point| given_up(&point.configuration))
        {
            "A run that the checks must repeat no longer tells.".into()
        } else {
            (hopeless(self.facts) || done && self.verifier.hypothesis.fails.terms.is_empty())
                .then_some(())?;
            format!(
                "The failure showed in only {}, too rarely to explain.",
                counted(failed.count(), "run")
            )
        })
    }

    pub fn checked(&self) -> Vec<String> {
        let (facts, plan) = (self.facts, &self.verifier.plan);
        let often = format!(", often enough for {} confidence", self.confidence());
        let often = if facts.flaky { &often } else { "" };
        match (self.status, self.owed.basis) {
            (Status::Incomplete | Status::Isolated, _) => Vec::new(),
            (_, Basis::Exhaustion) if facts.untestable.is_empty() => {
                vec!["Every configuration was run.".into()]
            }
            (_, Basis::Exhaustion) => {
                vec!["Every configuration was run, though some could not tell.".into()]
            }
            (Status::NeverFails, Basis::Monotonicity) => {
                vec![format!("It passes with everything on{often}.")]
            }
            (Status::AlwaysFails, Basis::Monotonicity) => {
                vec!["It fails with everything off.".into()]
            }
            (_, Basis::Monotonicity) => vec![format!(
                "Each cause fails alone, and each largest configuration that avoids every cause passes{often}."
            )],
            (Status::NeverFails, _) => vec![self.would_have_shown("cause", plan.causes)],
            (Status::AlwaysFails, _) => vec![self.would_have_shown("cure", plan.exceptions)],
            (Status::Explained, _) => {
                let free = facts.untestable.is_empty() && facts.domain.ruled.is_empty();
                let where_possible = if free { "" } else { ", where that can be tested" };
                let others = match self.stated.fails.terms.len() {
                    1 => "",
                    _ if plan.sampled_sets => ", and with some of the other causes",
                    _ => ", and with each other cause",
                };
                let (mut causes, exception) =
                    (self.would_have_shown("cause", plan.causes), "exception to a cause");
                if plan.deeper && !plan.ruled_pool && plan.pool.len() > plan.causes[0].settings {
                    causes += &format!(
                        " So would one of {}, on switches that no formula or constraint names.",
                        plan.causes[0].settings + 1
                    );
                }
                vec![
                    causes,
                    self.would_have_shown(exception, plan.exceptions),
                    format!(
                        "Each cause was run with all other knobs off{others}{where_possible}. Each of its settings was changed in some run."
                    ),
                ]
            }
        }
    }

    fn would_have_shown(&self, error: &str, [deep, wide]: [Reach; 2]) -> String {
        let (Facts { domain, flaky, .. }, plan) = (self.facts, &self.verifier.plan);
        let (settings, confidence) = (counted(deep.settings, "setting"), self.confidence());
        let mut text = if plan.sampled_cubes {
            return format!(
                "Of each {error} of up to {settings}, only a sample was tried: there are too many."
            );
        } else if plan.ruled_pool {
            format!(
                "A random {error} of up to {settings} that the constraints allow would have shown, with {confidence} confidence"
            )
        } else {
            format!(
                "A given {error} of up to {settings} would have shown, with {confidence} confidence"
            )
        };
        let wide_choices = domain.choices().into_iter().filter(|&c| domain.settings(c).len() > 2);
        let (ordered, unordered): (Vec<_>, Vec<_>) =
            wide_choices.partition(|choice| domain.space.is_ordered(choice.vars().start));
        if !ordered.is_empty() {
            text += ", if beside other settings an ordered knob's is a threshold";
        }
        if deep.settings > 1 && !unordered.is_empty()
            || !ordered.is_empty() && self.stated.fails.terms.len() > 1
        {
            text += &format!(
                ", if it names one knob, or two with at most {} combinations of values, or more with at most {}",
                wide.combinations.max(deep.combinations),
                deep.combinations
            );
        }
        if self.owed.excused > 0.0 {
            text += ", unless its check could not tell";
        }
        if *flaky && error == "cause" {
            let rate = self.verifier.hypothesis.rate(self.facts).mean();
            text += &format!(", given that it fails in about {} of its runs", rough_percent(rate));
        }
        text + "."
    }

    pub fn not_checked(&self) -> Vec<String> {
        let (Scope { facts, owed, verifier, stated, .. }, options) = (self, self.facts.options);
        let (complete, limit) = (self.status != Status::Incomplete, options.run_limit());
        let covered = complete && owed.basis == Basis::Coverage;
        let guess =
            verifier.hypothesis.fails.terms.iter().filter(|t| !stated.fails.terms.contains(t));
        let guess: Dnf = guess.cloned().collect();
        let reach = if self.status == Status::AlwaysFails {
            verifier.plan.exceptions
        } else {
            verifier.plan.causes
        };
        let unmapped = facts.untestable.minus(&facts.table.cover_dnf(&stated.untestable)).count();
        let mut lines = Vec::new();
        let mut note = |applies: bool, line: String| lines.extend(applies.then_some(line));

        note(
            !complete && facts.log.runs.len() >= limit,
            format!("Anything past the limit of {}.", counted(limit, "run")),
        );
        note(
            (1..=3).contains(&guess.terms.len()) && guess.lits().next().is_some(),
            format!(
                "A guess at the failures that are not explained, one of several that fit: {}",
                Formula::new(facts.domain, &guess)
            ),
        );
        note(
            !complete
                && guess.terms.is_empty()
                && !stated.fails.terms.is_empty()
                && !owed.is_empty(),
            format!(
                "Whether that is all. The checks need about {} more, which resuming makes.",
                counted(owed.runs(), "run")
            ),
        );
        note(
            covered && owed.excused > 0.0,
            format!(
                "{} of the checks, whose settings were tried and could not tell.",
                rough_percent(owed.excused).replace("under", "Under")
            ),
        );
        note(
            covered,
            format!(
                "Wider causes and exceptions; a greater depth looks past {}.",
                reach[0].settings + usize::from(verifier.plan.deeper)
            ),
        );
        note(
            covered && stated.fails.terms.len() > 1,
            match verifier.plan.sampled_sets {
                true => "Exceptions in which another cause holds: only a sample of the sets of causes was run together.",
                false => "Exceptions made of another cause and some further knob.",
            }.into(),
        );
        note(
            covered && facts.monotone,
            format!(
                "The monotone proof, which needs a run that cannot tell, or more than {MOST_PROOF} runs."
            ),
        );
        note(
            complete && owed.basis == Basis::Monotonicity,
            "That the black box is monotone, as promised.".into(),
        );
        note(
            complete && !facts.flaky,
            "That a configuration always ends the same way, though no run said otherwise.".into(),
        );
        note(
            complete && !facts.untestable.is_empty(),
            "Whether it would fail where it cannot tell.".into(),
        );
        note(
            !facts.tested().is_empty() && unmapped > 0,
            format!("Why {} could not tell.", counted(unmapped, "run")),
        );
        note(
            options.between,
            "The knobs on which the given configurations agree: they were never changed.".into(),
        );
        lines
    }

    fn confidence(&self) -> String {
        format!("{}%", (self.facts.options.confidence * 1e6).round() / 1e4)
    }
}

/// What to say if the search has stopped in an outage.
pub fn outage(facts: &Facts) -> Option<String> {
    let first = &facts.log[*facts.streak.first().filter(|_| facts.in_outage)?];
    Some(format!(
        "The black box has changed: from run {} on, every run {}, even those that did not before. Repair it, then resume.",
        first.number,
        ended(first.outcome?)
    ))
}
