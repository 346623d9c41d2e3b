//! The checks that name a particular configuration, and how often each must be run.

use itertools::Itertools;

use super::hypothesis::Hypothesis;
use super::shapes::Plan;
use crate::explain::log::{Facts, controls};
use crate::explain::rerun::Rate;
use crate::explain::run::{Outcome, Purpose};
use crate::explain::space::Region;
use crate::explain::tuning::*;
use crate::fit::Mask;
use crate::logic::{Assignment, Lit, Term};

/// A configuration that is still to be run so many times.
pub struct Point {
    pub purpose: Purpose,
    pub configuration: Assignment,
    pub times: usize,
}

impl Point {
    pub fn once(purpose: Purpose, x: &Assignment) -> Point {
        Point { purpose, configuration: x.clone(), times: 1 }
    }
}

/// For each given failing configuration, the nearest in which no cause holds.
pub fn fixes(hypothesis: &Hypothesis, facts: &Facts) -> Vec<Option<Assignment>> {
    let Hypothesis { fails, untestable } = hypothesis;
    let fix = |x, avoided: &[Term]| {
        let avoided = fails.terms.iter().chain(avoided);
        Region::avoiding(facts.domain, avoided).fewest_changes(x, &mut facts.rng())
    };
    facts
        .options
        .failing
        .iter()
        .map(|x| fix(x, &untestable.terms).or_else(|| fix(x, &[])))
        .collect()
}

/// Each cause with all other knobs off, and everything on with the causes undone, which finds a
/// wide cause behind narrow ones. Programs do special things when given no option, so among few
/// knobs also each cause less one of its ons, nothing on at all, and beside several causes each
/// other knob on its own.
pub fn extremes(hypothesis: &Hypothesis, plan: &Plan, facts: &Facts) -> Vec<Assignment> {
    let (causes, few_knobs) = (&hypothesis.fails.terms, plan.few_knobs);
    let less_one = causes
        .iter()
        .filter(|_| few_knobs)
        .flat_map(|cause| cause.lits().iter().filter(|lit| lit.value()).map(|&on| cause.with(!on)));
    let nothing = (few_knobs || causes.is_empty()).then(Term::default);
    let lone =
        plan.pool.iter().filter(|_| few_knobs && plan.deeper).map(|&var| Lit::new(var, true));
    let bare = causes.iter().cloned().chain(less_one).chain(nothing).chain(lone.map(Term::from));
    let undone = hypothesis.near(&facts.domain.extreme(true), &Term::default(), facts);
    // With versions, everything oldest and everything newest are what people run.
    let (domain, rng) = (facts.domain, &mut facts.rng());
    let ordered = domain.choices().iter().any(|knob| domain.space.is_ordered(knob.vars().start));
    let ends = [false, true].into_iter().filter(|_| ordered).map(|on| domain.extreme(on));
    let ends = ends.filter_map(|x| Region::anywhere(domain).nearest(&x, &Term::default(), rng));
    undone
        .into_iter()
        .chain(ends)
        .chain(bare.filter_map(|must| hypothesis.bare(&must, facts)))
        .collect()
}

/// The runs still needed for each of `configurations` to have ended as predicted `least` times,
/// and so often that a wrong prediction would show. A failure that the formula does not explain is
/// chased until a rare cause would have shown again, and so is one that the user has seen.
pub fn repeats<'a>(
    configurations: impl IntoIterator<Item = &'a Assignment>,
    least: usize,
    hypothesis: &Hypothesis,
    facts: &Facts<'a>,
) -> Vec<Point> {
    let (tolerance, stray) = (facts.options.tolerance(), hypothesis.stray_rate(facts));
    let strays = facts.among(&hypothesis.strays(facts)).into_iter().map(|(_, x)| x);
    let given = facts.options.failing.iter().filter(|x| !hypothesis.fails.eval(x));
    let chased = strays.chain(given).filter(|_| facts.options.may_repeat()).collect_vec();
    let passes = hypothesis.rate(facts).tries(tolerance);
    let point = |x: &Assignment| {
        let again = facts.count_of(x, &facts.failed).saturating_sub(1);
        let (predicted, needed) = match hypothesis.fails.eval(x) {
            true => (&facts.failed, 1),
            false if chased.contains(&x) => {
                (&facts.passed, Rate::RARE.tries_after(again, stray.max(LEAST_STRAY), tolerance))
            }
            false => (&facts.passed, passes),
        };
        let times =
            needed.max(least).checked_sub(facts.count_of(x, &predicted.or(&facts.pending)))?;
        let purpose = if facts.is_new(x) { Purpose::Check } else { Purpose::Repeat };
        (times > 0 && !facts.given_up(x)).then(|| Point { times, ..Point::once(purpose, x) })
    };
    chased.iter().copied().chain(configurations).unique().filter_map(point).collect()
}

/// For a cause, and for each of its settings, that too few runs bear witness to: one to repeat.
///
/// A cause needs more failures than strays would give. A setting needs more passes than hidden
/// failures would, since among many knobs some innocent one is off in any few passes.
pub fn witnesses(cause: &Term, hypothesis: &Hypothesis, facts: &Facts) -> Vec<Point> {
    let Facts { domain, table, pending, .. } = facts;
    let passes = facts.passed.or(pending).minus(&table.cover_dnf(&hypothesis.fails));
    let failures = facts.failed.or(pending).and(&hypothesis.alone(cause, facts));
    let (rate, odds) = match facts.flaky {
        true => (Rate::observed(failures.count(), hypothesis.tally(cause, facts).1), LUCKY_RATE),
        false => (Rate::observed(facts.failed.count(), 0), HIDDEN_FLAKINESS),
    };
    let knobs = domain.knobs_of(cause);
    let innocents = domain.free.count_ones() as f64 * if knobs.len() == 1 { NO_KNOB } else { 1.0 };
    let needed = rate.tries(facts.options.tolerance() / (odds * innocents));
    let settings = knobs.iter().map(|knob| table.select(&passes, knob.drop_from(cause).lits()));
    let weak = settings.filter(|rows| rows.count() < needed);
    let many = facts.options.deepen && !facts.flaky && hypothesis.fails.terms.len() > MANY_CAUSES;
    let failures_needed = if many { FAILURES_A_CAUSE / 2 } else { FAILURES_A_CAUSE };
    let weak = weak.chain(Some(failures).filter(|rows| rows.count() < failures_needed));
    let tried = facts.tried();
    let least_run = |rows: Mask| rows.rows().min_by_key(|&row| facts.count(row, &tried));
    let rows = weak.filter_map(least_run);
    rows.map(|row| Point::once(Purpose::Repeat, facts.log.configuration(row))).collect()
}

/// Before the last word, a known pass and a known failure must each end so again, alone.
pub fn last_controls(facts: &Facts) -> Vec<Point> {
    let (log, tested, tried) = (facts.log, facts.tested(), facts.tried());
    let first_of_its_kind =
        |&row: &usize| log.twins(row).iter().find(|&&t| tried.contains(t)) == Some(&row);
    let newest = tested.rows().filter(first_of_its_kind).last().unwrap_or(0);
    let owed = |(verdict, rows): (Outcome, &Mask)| {
        let held = rows.rows().any(|row| row > newest && log[row].alone);
        let earlier = facts.before.iter().chain(facts.streak).filter(|&&row| tested.contains(row));
        let controls = controls(log, &earlier.copied().collect_vec(), verdict);
        // With no pass known, the plainest run is the likeliest to pass once it is alone.

        let least_run = controls.into_iter().min_by_key(|&row| log.twins(row).len());
        let row = facts.plainest(rows).filter(|_| facts.passed.is_empty()).or(least_run)?;
        (!held).then(|| Point::once(Purpose::Control, log.configuration(row)))
    };
    let verdicts = [(Outcome::Fail, &facts.failed), (Outcome::Pass, &facts.passed)];
    verdicts.into_iter().filter_map(owed).collect()
}
