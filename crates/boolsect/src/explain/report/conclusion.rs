//! Drawing up the report from the runs and a hypothesis: the status, and the evidence for it.

use std::sync::atomic::Ordering::Relaxed;

use itertools::Itertools;

use super::data::{Culprit, Evidence, Fix, Flakiness, Pair, Report, Status};
use super::formula::{Cause, Formula};
use super::scope::Scope;
use super::symptoms::by_symptom;
use crate::explain::log::{Contradiction, Facts, Reason};
use crate::explain::rerun::Rate;
use crate::explain::run::Outcome;
use crate::explain::space::Knob;
use crate::explain::verify::{Basis, Hypothesis, Verifier};
use crate::fit::Mask;
use crate::logic::{Assignment, Dnf, Term};

pub fn conclude(hypothesis: Hypothesis, culprits: Vec<Culprit>, facts: &Facts) -> Report {
    let Facts { log, domain, .. } = facts;
    let mut verifier = Verifier::new(hypothesis.clone(), facts);
    let owed = verifier.owed(facts);
    let checked = hypothesis.fits(facts)
        && owed.is_empty()
        && facts.dispute.is_none()
        && !facts.in_outage
        && !facts.domain.cut_short.load(Relaxed);
    let status = match &hypothesis.fails.terms[..] {
        _ if !checked || facts.passed.is_empty() && !facts.untestable.is_empty() => {
            Status::Incomplete
        }
        [] if owed.excused > 0.5 => Status::Incomplete,
        [] if !facts.failed.is_empty() || facts.suffered(Reason::Accident) => Status::Incomplete,
        [only] if only.width() == 0 && facts.suffered(Reason::Accident) => Status::Incomplete,
        [] => Status::NeverFails,
        [only] if only.width() == 0 => Status::AlwaysFails,
        _ => Status::Explained,
    };

    let complete = status != Status::Incomplete;
    let causes = if complete { hypothesis.fails.clone() } else { hypothesis.shown(facts) };
    let fails_when = Formula::new(domain, &causes);
    let stated = Hypothesis { fails: causes, untestable: hypothesis.checked_guess(facts) };
    let unexplained = match (facts.flaky, complete) {
        (true, true) => facts.table.none(),
        (true, false) => stated.strays(facts),
        (false, _) => stated.mistakes(facts),
    };
    let where_it_holds = |rows: &Mask| rows.and(&facts.table.cover_dnf(&stated.fails)).count();
    let rate = where_it_holds(&facts.failed) as f64 / where_it_holds(&facts.tested()).max(1) as f64;
    let assumes =
        [("monotone", owed.basis == Basis::Monotonicity), ("deterministic", !facts.flaky)];
    let ended = |outcome| log.runs.iter().filter(|run| run.outcome == outcome).count();
    let covered = complete && owed.basis == Basis::Coverage;
    let miss_chance = if covered { verifier.miss_chances(facts) } else { Vec::new() };
    let scope = Scope { facts, verifier: &verifier, owed: &owed, status, stated: &stated };
    let fixes = verifier.fixes.iter().enumerate();
    Report {
        status,
        culprits,
        threshold: fails_when.threshold(),
        effects: Vec::new(),
        gap: None,
        symptoms: by_symptom(&stated, facts),
        untestable_when: Formula::new(domain, &stated.untestable),
        stopped: scope.stopped(),
        proved: complete && owed.basis != Basis::Coverage && !facts.flaky,
        assumes: assumes
            .into_iter()
            .filter_map(|(promise, held)| held.then_some(promise))
            .collect(),
        runs: log.runs.len(),
        passed: ended(Outcome::Pass),
        failed: ended(Outcome::Fail),
        untestable: ended(Outcome::CannotTell),
        evidence: fails_when.causes.iter().map(|c| evidence(&c.term, &stated, facts)).collect(),
        fixes: fixes.filter_map(|(i, fixed)| fix(i, fixed.as_ref()?, complete, facts)).collect(),
        flakiness: facts
            .flaky
            .then(|| Flakiness { rate, stray_rate: hypothesis.stray_rate(facts) }),
        contradictions: facts.broken.iter().copied().chain(disappointments(facts)).collect(),
        set_aside: facts.set_aside.clone(),
        unexplained: unexplained.rows().map(|row| log[row].number).sorted().collect(),
        checked: scope.checked(),
        not_checked: scope.not_checked(),
        excused: owed.excused,
        miss_chance,
        fails_when,
        guesses: <[Dnf; 2]>::from((hypothesis.fails, hypothesis.untestable)),
    }
}

fn evidence(cause: &Term, hypothesis: &Hypothesis, facts: &Facts) -> Evidence {
    let Facts { domain, table, log, options, .. } = facts;
    let alone = Some(hypothesis.alone(cause, facts).and(&facts.failed)).filter(|r| !r.is_empty());
    let failures = facts.among(&alone.unwrap_or_else(|| table.select(&facts.failed, cause.lits())));
    let failures = failures.into_iter().k_smallest_by_key(8, |&(row, x)| (x.count_ones(), row));
    let failures = failures.collect_vec();
    let pair = |knob: Knob| {
        let near = table.select(&facts.passed, knob.drop_from(cause).lits());
        let pairs = facts.among(&near.minus(&table.cover(cause))).into_iter();
        let pairs = pairs.cartesian_product(&failures);
        let ((passing, _), &(failing, _)) = pairs.min_by_key(|((_, a), (_, b))| a.distance(b))?;
        let knob = domain.space.knob_name(knob.vars().start).to_owned();
        Some(Pair { knob, failing: log[failing].number, passing: log[passing].number })
    };
    // A cause that has failed every time may be flaky all the same.
    let (failed, passed) = hypothesis.tally(cause, facts);
    let promised = !options.may_repeat() && !facts.flaky;
    let rate = if promised { Rate::ALWAYS } else { Rate::observed(failed, passed) };
    Evidence {
        reproduced_by: failures.first().map(|&(row, _)| log[row].number),
        pairs: domain.knobs_of(cause).into_iter().filter_map(pair).collect(),
        rate: failed as f64 / (failed + passed).max(1) as f64,
        passes_when_gone: rate.tries(options.tolerance()),
    }
}

/// A fix that only an unchecked formula speaks for is left out until it has passed.
fn fix(failing: usize, fixed: &Assignment, complete: bool, facts: &Facts) -> Option<Fix> {
    let (domain, given) = (facts.domain, &facts.options.failing[failing]);
    let changed = domain.knobs(given.differences(fixed));
    let changes = Term::new(changed.into_iter().map(|knob| knob.setting(fixed)))?;
    let pass = facts.log.rows_of(fixed).iter().find(|&&row| facts.passed.contains(row));
    let confirmed_by = pass.map(|&row| facts.log[row].number);
    let needed = changes.width() > 0 && facts.count_of(given, &facts.failed) > 0;
    let believed = complete || confirmed_by.is_some() && !facts.flaky;
    (needed && believed).then(|| Fix {
        failing,
        changes: Cause::new(domain, &changes),
        confirmed_by,
        other_errors: Vec::new(),
    })
}

/// The given configurations that never ended as the user said.
fn disappointments(facts: &Facts) -> impl Iterator<Item = Contradiction> {
    let first_run = move |x, expected| {
        let mut rows = facts.log.rows_of(x).iter().filter(|&&row| facts.tried().contains(row));
        rows.next().filter(|_| facts.count_of(x, expected) == 0).map(|&row| facts.log[row].number)
    };
    let failing = facts.options.failing.iter().filter_map(move |x| first_run(x, &facts.failed));
    let passing = facts.options.passing.iter().filter_map(move |x| first_run(x, &facts.passed));
    failing
        .map(|run| Contradiction::GivenDidNotFail { run })
        .chain(passing.map(|run| Contradiction::GivenDidNotPass { run }))
}
