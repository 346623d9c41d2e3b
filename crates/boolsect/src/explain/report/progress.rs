//! Estimating how far a search has got.

use itertools::Itertools;

use super::data::Progress;
use super::formula::Formula;
use super::isolation::culprits;
use crate::explain::log::Facts;
use crate::explain::propose::Strategy;
use crate::explain::run::Outcome;
use crate::explain::space::simplify;
use crate::explain::verify::{Hypothesis, coverage_rate};

pub fn progress(strategy: &Strategy, facts: &Facts) -> Progress {
    let latest = facts.log.runs.iter().rev().take(20);
    let (changes, found) = (strategy.changes.as_ref(), &strategy.findings);
    let steps = (found.suspects.max(1) as f64).log2().ceil() as usize;
    let isolating = Progress {
        runs: facts.log.runs.len(),
        runs_left: if found.complete || found.obstacle.is_some() { 0 } else { steps + 3 },
        estimated: false,
        mostly_untestable: latest.filter(|run| run.outcome == Outcome::CannotTell).count() > 10,
        checking: found.suspects == 0,
        flaky: facts.flaky,
        culprits: changes.map(|changes| culprits(changes, found, facts)).unwrap_or_default(),
        causes: Vec::new(),
        suspects: found.suspects,
    };
    if facts.options.only_isolates() { isolating } else { explaining(strategy, isolating, facts) }
}

fn explaining(strategy: &Strategy, isolating: Progress, facts: &Facts) -> Progress {
    let (Facts { domain, options, .. }, guesses) = (facts, &strategy.guesses);
    let checked = guesses.checks_left.and(guesses.checks.as_ref());
    let hypothesis = checked.map_or_else(|| guesses.agreed(), |(v, _)| v.hypothesis.clone());
    let fails = simplify(&hypothesis.fails, domain);
    let causes = match facts.flaky && checked.is_some() {
        true => fails.clone(),
        false => Hypothesis { fails: fails.clone(), ..hypothesis }.likely(facts),
    };
    let suspects = match &guesses.splitting {
        _ if strategy.is_isolating(facts) && isolating.suspects > 0 => isolating.suspects,
        _ if facts.failed.is_empty() => {
            domain.free.ones().map(|var| domain.space.knob(var)).dedup().count()
        }
        Some(splitting) => fails.vars().len() + splitting.suspects(),
        None if checked.is_some() => domain.knobs(fails.vars()).len(),
        None => guesses.fails.knobs_in_question(facts),
    };

    // With no more to go on, a cause is taken to have two or three knobs.
    let bits = 2.5 * (suspects.max(1) as f64).log2();
    let passes = -options.tolerance().ln() / coverage_rate(options.depth) - bits / 2.0;
    let typical = bits + if facts.monotone { 4.0 } else { passes.max(0.0) + 12.0 };
    let configurations = (domain.free.count_ones() as f64).exp2() + 2.0;
    let left = guesses.checks_left.filter(|&left| !causes.terms.is_empty() || left == 0);
    let runs_left = left.unwrap_or(typical.min(configurations) as usize);
    Progress {
        runs_left,
        estimated: left.is_some() && facts.untestable.is_empty() && !facts.flaky,
        checking: checked.is_some() && !causes.terms.is_empty(),
        causes: Formula::new(domain, &causes).causes,
        suspects,
        ..isolating
    }
}
