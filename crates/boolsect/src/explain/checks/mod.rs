//! The checks: what must have been run before a formula may be called the answer.
//!
//! They owe nothing to the committee or its prior. Whether they are met depends only on the
//! formula, the options and the runs, whatever each run was chosen for.

mod aim;
mod bare;
mod coverage;
mod errands;
mod next;
mod proof;
mod shapes;
mod witness;
mod zone;

use itertools::Itertools;
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rustc_hash::FxHashMap;

pub(super) use self::bare::cause as bare_cause;
use self::coverage::Coverage;
use self::errands::given_up;
pub(super) use self::proof::{MAX_PROOF, every_configuration};
pub(super) use self::shapes::{CURE_BUDGET, FEW_KNOBS, PAIR_BUDGET};
use self::shapes::{Lister, Shape};
use self::zone::Zone;
use super::Repeatability;
use super::answer::Answer;
use super::balance::coverage_rate;
use super::region::Region;
use super::state::State;
use crate::Random;
use crate::fit::Mask;
use crate::logic::{Assignment, Dnf, Term};

/// A failure that has never shown is looked for as if it showed at this rate.
const RARE: f64 = 0.2;

/// Such a failure hides in this many runs one time in a hundred.
const RUNS_TO_RULE_OUT_RARE: usize = 21;

/// This many runs more than the checks would take are a fair price for certainty.
const PRICE_OF_PROOF: usize = 4;

/// With nothing to show for the search, the checks go this many settings deeper.
const EXTRA_DEPTH: usize = 2;

/// What the checks of an answer rest on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Basis {
    /// Every legal configuration is run.
    Exhaustion,
    /// The frontier between passing and failing is run.
    Monotonicity,
    /// Errors of each shape are covered with the stated confidence.
    Coverage,
}

pub(super) struct Checklist {
    pub answer: Answer,
    /// The most settings of a missed cause, and of a missed exception, that are checked for.
    pub depth: usize,
    pub cures: usize,
    /// For each given failing configuration, the nearest that should pass.
    pub fixed: Vec<Option<Assignment>>,
    bare: Vec<Assignment>,
    frontier: Option<Vec<Assignment>>,
    /// Listed when first needed, and rid of impossible ones as those are met.
    shapes: Option<Vec<Shape>>,
    own: Vec<usize>,
    /// The rows that there were when it was made.
    since: usize,
    regions: FxHashMap<Zone, Region>,
    coverage: Coverage,
}

/// What is still to be run.
pub(super) struct Review {
    pub basis: Basis,
    /// Particular configurations, each as often as it is still needed.
    errands: Vec<Assignment>,
    open: Vec<Open>,
}

/// A shape that is not covered well enough.
struct Open {
    shape: Shape,
    /// The runs that count for it.
    rows: Mask,
    /// About how many more it takes.
    runs: f64,
}

impl Review {
    pub fn is_complete(&self) -> bool {
        self.errands.is_empty() && self.open.is_empty()
    }

    /// About how many runs are left.
    pub fn runs_left(&self) -> usize {
        self.errands.len() + runs_for(&self.open).ceil() as usize
    }
}

/// Within a zone, one run serves many shapes; but a cube is met only every other run or so.
fn runs_for(open: &[Open]) -> f64 {
    let zones = open.chunk_by(|a, b| a.shape.zone == b.shape.zone);
    let in_zone = |open: &[Open]| {
        open.iter().map(|open| open.runs).fold((open.len() as f64).log2(), f64::max).max(1.0)
    };
    zones.map(in_zone).sum()
}

impl Checklist {
    pub fn new(answer: Answer, state: &State) -> Checklist {
        let State { legal, options, promises, .. } = state;
        let rng = &mut Random::seed_from_u64(options.seed);
        let harder = options.depth + if promises.flaky() { 0 } else { EXTRA_DEPTH };
        let depth = match answer.fails.terms.len() {
            0 => harder,
            2.. if options.deepen && options.depth < 4 && !promises.flaky() => options.depth + 1,
            _ => options.depth,
        };
        let cures = if answer.fails == Dnf::constant(true) { harder } else { 2 };

        let named = answer.fails.lits().chain(answer.untestable.lits()).map(|lit| lit.var());
        let own = legal.knobs(named.chain(legal.entangled()));
        let in_pool =
            |var: &usize| *var < legal.space.switches() && own.binary_search(var).is_err();
        let coverage = Coverage::new(
            legal.free.ones().filter(in_pool).collect(),
            1.0 - options.confidence,
            options.seed,
        );

        let fix = |x| Zone::Passing.region(&answer, state).fewest_changes(legal, x);
        let few_knobs = own.len() + coverage.pool.len() <= FEW_KNOBS;
        Checklist {
            depth,
            cures,
            fixed: options.failing.iter().map(fix).collect(),
            bare: bare::runs(&answer, few_knobs, state),
            frontier: promises
                .monotone
                .then(|| proof::monotone_frontier(legal, &answer.fails, rng))
                .flatten(),
            shapes: None,
            own,
            since: state.history.table.len(),
            regions: FxHashMap::default(),
            coverage,
            answer,
        }
    }

    /// What is left to do if the pending runs end as the answer predicts.
    pub fn review(&mut self, state: &State, pending: &Mask) -> Review {
        let mut review = self.review_as_told(state, pending);
        // The other checks' runs are witnesses too, so these come last.
        if review.is_complete() && self.answer.fails.terms.is_empty() {
            review.errands = witness::last_chances(state);
        } else if review.is_complete()
            && (review.basis != Basis::Monotonicity || state.promises.flaky())
        {
            review.errands = witness::reruns(&self.answer, state, pending);
        }
        review
    }

    fn review_as_told(&mut self, state: &State, pending: &Mask) -> Review {
        let (history, options) = (&state.history, &state.options);
        if let Some(frontier) = &self.frontier
            && state.promises.monotone
            && !frontier.iter().any(|x| given_up(x, state))
        {
            // A proof has no slack, so one hidden failure would make it false.
            let least = match state.promises.repeatability {
                Repeatability::Deterministic => 1,
                _ if history.failed.is_empty() => RUNS_TO_RULE_OUT_RARE,
                _ => 2,
            };
            let errands = self.errands(state, pending, frontier, least);
            return Review { basis: Basis::Monotonicity, errands, open: Vec::new() };
        }

        let failed = |x| !history.rows_of(x).and(&history.failed).is_empty();
        let fixes = options.failing.iter().zip(&self.fixed).filter(|(x, _)| failed(x));
        let singles = fixes.filter_map(|(_, fixed)| fixed.as_ref()).chain(&self.bare);
        let errands = self.errands(state, pending, singles, 1);
        let review =
            Review { basis: Basis::Coverage, errands, open: self.open_shapes(state, pending) };

        let Some(everything) = state.everything.as_ref().filter(|_| !state.promises.flaky()) else {
            return review;
        };
        let errands = self.errands(state, pending, everything, 1);
        if errands.len() <= review.runs_left() + PRICE_OF_PROOF {
            return Review { basis: Basis::Exhaustion, errands, open: Vec::new() };
        }
        review
    }

    fn open_shapes(&mut self, state: &State, pending: &Mask) -> Vec<Open> {
        let (legal, table) = (&state.legal, &state.history.table);
        let mut shapes = self.shapes.take().unwrap_or_else(|| {
            let own = self.own.iter().map(|&knob| legal.settings(knob)).collect();
            let rng = &mut Random::seed_from_u64(state.options.seed);
            let lister =
                Lister { legal, own, pool: self.coverage.pool.len(), shapes: Vec::new(), rng };
            lister.list(&self.answer, self.depth, self.cures)
        });
        // A configuration that the user chose may treat the pool's knobs unalike, and is known not
        // to hold the error. Counting it would make the share covered too good for a probability.
        let pool = &self.coverage.pool;
        let given = state.options.failing.iter().chain(&state.options.passing);
        let unalike =
            given.filter(|x| pool.len() > FEW_KNOBS && !pool.iter().map(|&k| x.get(k)).all_equal());
        let chosen = table.mask(unalike.filter_map(|x| state.history.rows_of(x).rows().next()));

        let mut zones = FxHashMap::default();
        let mut open = Vec::new();
        shapes.retain(|shape| {
            let zone = shape.zone;
            let (rows, hiding) = zones.entry(zone).or_insert_with(|| {
                (zone.rows(&self.answer, state, pending), zone.hiding(&self.answer, state))
            });
            let mut rows = table.select(rows, shape.cube.lits());
            if rows.is_empty() {
                let region =
                    self.regions.entry(zone).or_insert_with(|| zone.region(&self.answer, state));
                if !region.possible(legal, &shape.cube) {
                    return false;
                }
            }
            if shape.width() > 0 && !shape.all {
                rows = rows.minus(&chosen);
            }
            if let Some(miss) = self.coverage.shortfall(shape, table, &rows, hiding) {
                let each_hit = -hiding.after(1).ln();
                let rate = (coverage_rate(shape.width()) * (1.0 - hiding.after(1))).min(each_hit);
                let runs = ((miss / self.coverage.tolerance).ln() / rate).max(1.0);
                open.push(Open { shape: shape.clone(), rows, runs });
            }
            true
        });
        self.shapes = Some(shapes);
        open
    }

    /// The number of knobs that can vary.
    pub fn knobs(&self) -> usize {
        self.own.len() + self.coverage.pool.len()
    }

    /// For each width from 1, the chance that a cause of so many random settings went unseen.
    pub fn miss_chances(&self, state: &State, rng: &mut Random) -> Vec<f64> {
        const SAMPLE: usize = 4000;
        let (zone, legal, table) = (Zone::Passing, &state.legal, &state.history.table);
        let (rows, hiding) =
            (zone.rows(&self.answer, state, &table.none()), zone.hiding(&self.answer, state));
        let mut region = zone.region(&self.answer, state);
        let knobs = [self.own.as_slice(), &self.coverage.pool].concat();
        let mut chance = |width| {
            let picked: Vec<usize> = knobs.sample(rng, width).copied().collect();
            let cause = Term::new(
                picked.into_iter().filter_map(|knob| legal.settings(knob).choose(rng).copied()),
            )?;
            let own = cause
                .lits()
                .iter()
                .copied()
                .filter(|lit| self.coverage.pool.binary_search(&lit.var()).is_err());
            let hits = table.count(&rows, cause.lits());
            (hits > 0 || region.possible(legal, &Term::new(own)?)).then(|| hiding.after(hits))
        };
        let mean = |width| {
            let chances: Vec<f64> = (0..SAMPLE).filter_map(|_| chance(width)).collect();
            chances.iter().sum::<f64>() / chances.len().max(1) as f64
        };
        (1..=knobs.len().min(self.depth + 3)).map(mean).collect()
    }
}
