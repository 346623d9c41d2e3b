//! From the runs and a hypothesis to the runs that are still owed.

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rustc_hash::FxHashMap;

use super::coverage::{Coverage, coverage_rate};
use super::excuses::Excuses;
use super::hypothesis::Hypothesis;
use super::points::{self, Point};
use super::proof;
use super::shapes::{Need, Plan, Shape};
use super::zone::{Hiding, Zone};
use crate::explain::log::Facts;
use crate::explain::rerun::Rate;
use crate::explain::run::Purpose;
use crate::explain::space::Knob;
use crate::explain::tuning::PRICE_OF_PROOF;
use crate::fit::Mask;
use crate::logic::{Assignment, Lit, Term};

/// What the checks of a hypothesis rest on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    /// Every legal configuration is run.
    Exhaustion,
    /// The frontier between passing and failing is run.
    Monotonicity,
    /// Errors of each shape are covered with the stated confidence.
    Coverage,
}

/// What is still to be run.
pub struct Owed {
    pub basis: Basis,
    pub points: Vec<Point>,
    /// In the order of their zones.
    pub open: Vec<Open>,
    /// The share of the shapes that the guess puts out of reach.
    pub excused: f64,
}

/// A shape that is not covered well enough.
pub struct Open {
    pub shape: Shape,
    /// The runs that count for it.
    pub rows: Mask,
    /// About how many more it takes.
    pub runs: f64,
}

impl Owed {
    pub fn is_empty(&self) -> bool {
        self.points.is_empty() && self.open.is_empty()
    }

    /// About how many runs that is. Within a zone, one run serves many shapes; but a cube is met
    /// only every other run or so.
    pub fn runs(&self) -> usize {
        let in_zone = |open: &[Open]| {
            open.iter().map(|open| open.runs).fold((open.len() as f64).log2(), f64::max).max(1.0)
        };
        let zones = self.open.chunk_by(|a, b| a.shape.zone == b.shape.zone);
        zones.map(in_zone).sum::<f64>().ceil() as usize
            + self.points.iter().map(|point| point.times).sum::<usize>()
    }
}

/// The checks of one hypothesis. It keeps only what would be the same if worked out afresh, for as
/// long as runs are added and none changes its label.
pub struct Verifier {
    pub hypothesis: Hypothesis,
    pub plan: Plan,
    pub zones: Vec<Zone>,
    pub coverage: Coverage,
    /// For each given failing configuration, the nearest that should pass.
    pub fixes: Vec<Option<Assignment>>,
    extremes: Vec<Assignment>,
    frontier: Option<Vec<Assignment>>,
    everything: Option<Vec<Assignment>>,
    excuses: Excuses,
    /// How many shapes have left the plan as covered, and as out of reach.
    covered: usize,
    pleaded: usize,
    /// Under constraints on the pool, whether an error can lie in a zone at all, as far as is known.
    possible: FxHashMap<(usize, Term), Option<bool>>,
}

impl Verifier {
    pub fn new(hypothesis: Hypothesis, facts: &Facts) -> Verifier {
        let plan = Plan::new(&hypothesis, facts);
        let frontier = facts.monotone.then(|| proof::monotone_frontier(&hypothesis.fails, facts));
        Verifier {
            zones: Vec::new(),
            coverage: Coverage::default(),
            fixes: points::fixes(&hypothesis, facts),
            extremes: points::extremes(&hypothesis, &plan, facts),
            frontier: frontier.flatten(),
            everything: proof::every_configuration(facts).filter(|_| !facts.flaky),
            excuses: Excuses::new(&hypothesis, facts),
            covered: 0,
            pleaded: 0,
            possible: FxHashMap::default(),
            hypothesis,
            plan,
        }
    }

    /// What is left to do if the pending runs end as the hypothesis predicts.
    pub fn owed(&mut self, facts: &Facts) -> Owed {
        let mut owed = self.by_monotonicity(facts).unwrap_or_else(|| {
            let by_coverage = self.by_coverage(facts);
            let by_exhaustion = self.by_exhaustion(facts);
            let fair = |proof: &Owed| proof.runs() <= by_coverage.runs() + PRICE_OF_PROOF;
            by_exhaustion.filter(fair).unwrap_or(by_coverage)
        });
        // The other checks' runs are witnesses too, and the controls must come after them all.
        let repeat = facts.options.may_repeat();
        if owed.is_empty() && repeat && (owed.basis != Basis::Monotonicity || facts.flaky) {
            let witnesses = |cause| points::witnesses(cause, &self.hypothesis, facts);
            owed.points = self.hypothesis.fails.terms.iter().flat_map(witnesses).collect();
        }
        if owed.is_empty() && repeat {
            owed.points = points::last_controls(facts);
        }
        owed
    }

    fn by_monotonicity(&self, facts: &Facts) -> Option<Owed> {
        let frontier = self.frontier.as_ref().filter(|xs| !xs.iter().any(|x| facts.given_up(x)))?;
        // A proof has no slack, so one hidden failure would make it false.
        let least = match facts.options.may_repeat() {
            true if facts.failed.is_empty() => Rate::RARE.tries(facts.options.tolerance()),
            true => 2,
            false => 1,
        };
        let points = points::repeats(frontier, least, &self.hypothesis, facts);
        Some(Owed { basis: Basis::Monotonicity, points, open: Vec::new(), excused: 0.0 })
    }

    fn by_exhaustion(&self, facts: &Facts) -> Option<Owed> {
        let points = points::repeats(self.everything.as_ref()?, 1, &self.hypothesis, facts);
        Some(Owed { basis: Basis::Exhaustion, points, open: Vec::new(), excused: 0.0 })
    }

    fn by_coverage(&mut self, facts: &Facts) -> Owed {
        let open = self.open_shapes(facts);
        let failing = facts.options.failing.iter().zip(&self.fixes);
        let fixes = failing.filter(|(x, _)| facts.count_of(x, &facts.failed) > 0);
        let wanted = fixes.filter_map(|(_, fix)| fix.as_ref()).chain(&self.extremes);
        let mut points = points::repeats(wanted, 1, &self.hypothesis, facts);
        if open.is_empty() {
            let tries = self.excuses.owed(&self.hypothesis.untestable.terms, facts);
            points.extend(tries.iter().map(|x| Point::once(Purpose::Check, x)));
        }
        let shapes = self.covered + self.pleaded + self.plan.shapes.len();
        let excused = self.pleaded as f64 / shapes.max(1) as f64;
        Owed { basis: Basis::Coverage, points, open, excused }
    }

    fn open_shapes(&mut self, facts: &Facts) -> Vec<Open> {
        let Verifier { hypothesis, plan, zones, .. } = self;
        if zones.is_empty() {
            plan.list(hypothesis, facts);
            zones.extend(plan.zones.iter().map(|causes| Zone::new(causes, hypothesis, facts)));
        }
        let evidence = zones.iter().map(|zone| zone.evidence(facts)).collect_vec();
        let hiding = [false, true].map(|passing| Hiding::new(passing, hypothesis, facts));
        let (chosen, for_good) = (self.chosen(facts), !facts.flaky && facts.pending.is_empty());
        let mut open = Vec::new();
        for shape in std::mem::take(&mut self.plan.shapes) {
            let zone = &mut self.zones[shape.zone];
            let mut rows = facts.table.select(&evidence[shape.zone], shape.cube.lits());
            if rows.is_empty() && !zone.testable.possible(shape.cube.lits()) {
                if zone.legal.possible(shape.cube.lits()) {
                    self.excuses.plead(&shape.cube, (shape.zone, zone), facts);
                    self.pleaded += 1;
                }
                continue;
            }
            if shape.width() > 0 && shape.need != Need::All {
                rows = rows.minus(&chosen);
            }
            let hiding = &hiding[usize::from(zone.passing)];
            match self.shortfall(&shape, &rows, hiding, facts) {
                Some(miss) => {
                    let each_hit = -hiding.after(1).ln();
                    let rate = coverage_rate(shape.width()) * (1.0 - hiding.after(1));
                    let runs =
                        (miss / self.plan.tolerance(&shape, facts)).ln() / rate.min(each_hit);
                    open.push(Open { shape: shape.clone(), rows, runs: runs.max(1.0) });
                }
                None if for_good => {
                    self.covered += 1;
                    continue;
                }
                None => {}
            }
            self.plan.shapes.push(shape);
        }
        open
    }

    fn shortfall(&mut self, s: &Shape, rows: &Mask, hiding: &Hiding, facts: &Facts) -> Option<f64> {
        let Verifier { plan, zones, coverage, possible, .. } = self;
        if rows.is_empty() {
            return Some(1.0);
        }
        // Propagation seldom misses an impossible error, and to count one only makes the checks
        // stricter. So it is left to itself after a run of errors that all were possible.
        let (region, mut run) = (&mut zones[s.zone].legal, 0);
        let mut can_be = |tuple: &[Lit]| {
            let error = Term::new(s.cube.lits().iter().chain(tuple).copied()).unwrap_or_default();
            let lits = error.lits();
            let refuted = || (!region.admits(lits)).then_some(false);
            let known = possible.entry((s.zone, error.clone())).or_insert_with(refuted);
            if *known != Some(false) && run < 4 {
                run = if *known.get_or_insert_with(|| region.possible(lits)) { run + 1 } else { 0 };
            }
            *known != Some(false)
        };
        let tuples = coverage.tuples(&plan.pool, s, facts);
        tuples.shortfall((s, plan.tolerance(s, facts)), rows, hiding, facts, |tuple| {
            !plan.ruled_pool || can_be(tuple)
        })
    }

    /// For each width from 1, the chance that a cause of so many random settings went unseen.
    pub fn miss_chances(&mut self, facts: &Facts) -> Vec<f64> {
        let Verifier { hypothesis, plan, zones, .. } = self;
        let (rows, hiding) = (zones[0].evidence(facts), Hiding::new(true, hypothesis, facts));
        let pool = plan.pool.iter().map(|&var| Knob::Switch(var));
        let (knobs, rng) = (plan.own.iter().copied().chain(pool).collect_vec(), &mut facts.rng());
        let mut chance = |width| {
            let picked = knobs.sample(rng, width).collect_vec();
            let setting = |&knob| facts.domain.settings(knob).choose(rng).copied();
            let cause = picked.into_iter().filter_map(setting).collect_vec();
            let hits = facts.table.count(&rows, &cause);
            (hits > 0 || zones[0].testable.admits(&cause)).then(|| hiding.after(hits))
        };
        let mean = |width| {
            let chances = (0..4000).filter_map(|_| chance(width)).collect_vec();
            chances.iter().sum::<f64>() / chances.len().max(1) as f64
        };
        (1..=knobs.len().min(plan.causes[0].settings + 3)).map(mean).collect()
    }

    /// The first run of each given configuration that treats the pool's knobs unalike. The user
    /// chose it for its outcome, so to count it would make the share too good for a probability.
    fn chosen(&self, facts: &Facts) -> Mask {
        let (pool, options) = (&self.plan.pool, facts.options);
        let unalike =
            |x: &&Assignment| !self.plan.few_knobs && !pool.iter().map(|&k| x.get(k)).all_equal();
        let given = options.failing.iter().chain(&options.passing).filter(unalike);
        facts.table.mask(given.filter_map(|x| facts.log.rows_of(x).first().copied()))
    }
}
