//! Choosing the run that does most for the checks: one row of a covering array.

use std::collections::BinaryHeap;

use itertools::Itertools;
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use rustc_hash::FxHashMap;

use super::balance::{self, Urn};
use crate::Random;
use crate::explain::log::Facts;
use crate::explain::run::Purpose;
use crate::explain::space::Region;
use crate::explain::tuning::*;
use crate::explain::verify::{Hiding, Need, Open, Owed, Tuples, Verifier};
use crate::logic::{Assignment, Lit, Term};

/// The run that does most for what is `owed`. The checks of this hypothesis began at row `since`.
pub fn next(
    owed: &Owed,
    verifier: &mut Verifier,
    since: usize,
    facts: &Facts,
    rng: &mut Random,
) -> Option<(Purpose, Assignment)> {
    // Passing runs come first: they find new causes, whose search then does much of the rest.
    // But a failure now and then is a control that costs nothing.
    let mut zones = owed.open.chunk_by(|a, b| a.shape.zone == b.shape.zone);
    let long = facts.streak.len() >= LONG_STREAK && facts.passed.contains(facts.streak[0]);
    let open = if long && facts.pending.is_empty() { zones.next_back() } else { zones.next() };
    let passing = open.is_some_and(|open| verifier.zones[open[0].shape.zone].passing);
    let (fails, tried) = (&verifier.hypothesis.fails, facts.tried());
    let points = owed.points.iter().filter(|point| !facts.given_up(&point.configuration));
    let points = points.filter(|point| !passing || !fails.eval(&point.configuration));
    if let Some(point) = points.min_by_key(|point| facts.count_of(&point.configuration, &tried)) {
        return Some((point.purpose, point.configuration.clone()));
    }
    // The checks' own leaks, and the newest, are run again so as not to break their stretch.
    let zone = &verifier.zones[open?[0].shape.zone];
    match zone.last_leak(facts).filter(|&row| row >= since || zone.evidence(facts).is_empty()) {
        Some(row) => Some((Purpose::Repeat, facts.log.configuration(row).clone())),
        None => Some((Purpose::Check, cover(open?, verifier, facts, rng)?)),
    }
}

/// A run that covers as much as it can of the `open` shapes of one zone. It is aimed at their cubes
/// and, in a small pool, at their tuples; a large pool is balanced instead.
fn cover(
    open: &[Open],
    verifier: &mut Verifier,
    facts: &Facts,
    rng: &mut Random,
) -> Option<Assignment> {
    let Verifier { hypothesis, plan, zones, coverage, .. } = verifier;
    let zone = &mut zones[open[0].shape.zone];
    let hiding = Hiding::new(zone.passing, hypothesis, facts);
    let aimed = plan.ruled_pool || plan.pool.len() <= SMALL_POOL;
    let sample = (AIMED_SAMPLE / open.len()).max(200);
    let mut gaps = Vec::new();
    for open in open {
        // A gap is worth more the more runs its shape lacks, and the less likely a run meets it.
        let knobs = facts.domain.knobs_of(&open.shape.cube).len();
        let worth = |width: usize| open.runs * 2f64.powi((knobs + width).min(24) as i32);
        if !aimed {
            gaps.push(Gap { settings: open.shape.cube.clone(), worth: worth(0) });
            continue;
        }
        // The sample that measures the coverage must not be the one at which runs are aimed.
        let (mut tuples, fresh) = (coverage.tuples(&plan.pool, &open.shape, facts), &mut None);
        if !tuples.complete {
            tuples = fresh.insert(Tuples::sample(&plan.pool, &open.shape, sample, rng));
        }
        let hidden = tuples.iter().map(|tuple| match facts.table.count(&open.rows, tuple) {
            hits if open.shape.need == Need::All => (tuple, f64::from(hits == 0)),
            hits => (tuple, hiding.after(hits)),
        });
        let hidden = hidden.filter(|&(_, chance)| chance > 0.0).collect_vec();
        let each = worth(open.shape.width()) / hidden.iter().map(|(_, chance)| chance).sum::<f64>();
        gaps.extend(hidden.into_iter().filter_map(|(tuple, chance)| {
            let settings = Term::new(open.shape.cube.lits().iter().chain(tuple).copied())?;
            Some(Gap { settings, worth: each * chance })
        }));
    }
    let wish = Assignment::random(facts.domain.free.len(), 0.5, rng);
    let mut x = aim(&gaps, &mut zone.testable, &wish, &zone.term, facts, rng)?;
    if !aimed {
        let balanced = balance::draw(facts.table, &urns(open, &x, zone.term.width(), facts), rng);
        let mut wish = x.clone();
        plan.pool.iter().for_each(|&var| wish.set(var, balanced.get(var)));
        let own = Term::new(plan.own.iter().map(|knob| knob.setting(&x)))?;
        x = zone.testable.nearest(&wish, &own, rng)?;
    }
    Some(x)
}

/// The urns of the neediest open shapes whose cubes hold in `x`.
fn urns(open: &[Open], x: &Assignment, base: usize, facts: &Facts) -> Vec<Urn> {
    let longest = open.iter().map(|open| open.runs).fold(0.0, f64::max);
    let active = open.iter().filter(|open| open.shape.width() > 0 && open.shape.cube.eval(x));
    let neediest = active.sorted_by(|a, b| b.runs.total_cmp(&a.runs));
    let urn = |open: &Open| {
        // The runs made for the neediest shape will meet this cube now and then anyway.
        let by_the_way = longest * 0.5f64.powi(open.shape.cube.width().saturating_sub(base) as i32);
        let planned = open.runs.max(by_the_way).round();
        Urn {
            rows: facts.distinct(&open.rows),
            planned,
            width: open.shape.width(),
            weight: open.runs,
        }
    };
    neediest.unique_by(|open| (&open.rows, open.shape.width())).take(MOST_URNS).map(urn).collect()
}

/// Settings that no run has shown together, and what it is worth to show them.
struct Gap {
    settings: Term,
    worth: f64,
}

/// A configuration of `region` in which `must` holds, and which closes gaps of the greatest total
/// worth that coordinate ascent finds. Knobs that no gap names stay as in `wish`, if they can.
fn aim(
    gaps: &[Gap],
    region: &mut Region,
    wish: &Assignment,
    must: &Term,
    facts: &Facts,
    rng: &mut Random,
) -> Option<Assignment> {
    let mut having: FxHashMap<Lit, Vec<usize>> = FxHashMap::default();
    for (i, gap) in gaps.iter().enumerate() {
        gap.settings.lits().iter().for_each(|&lit| having.entry(lit).or_default().push(i));
    }
    let mut knobs = facts.domain.knobs(having.keys().map(|lit| lit.var()));
    let attempt = |_| {
        let start = pack(gaps, region, must, rng);
        let mut tally = Tally::new(gaps, &having, region.nearest(wish, &start, rng)?);
        for _ in 0..SWEEPS {
            let (mut next, before) = (tally.clone(), tally.worth);
            knobs.shuffle(rng);
            region.supposing(|region| {
                region.assume(must.lits());
                for &knob in &knobs {
                    let (now, others) = (knob.setting(&next.x), knob.settings().collect_vec());
                    let tried = others.sample(rng, 8).copied().filter(|&s| s != now).chain([now]);
                    let worths = tried.filter_map(|s| Some((next.worth_with(s, region)?, s)));
                    if let Some((_, best)) = worths.max_by(|a, b| a.0.total_cmp(&b.0)) {
                        next.assume(best, region);
                    }
                }
            });
            // Propagation may have left a conflict that only the solver sees.
            next = Tally::new(gaps, &having, region.nearest(&next.x, must, rng)?);
            if next.worth <= before * (1.0 + 1e-9) {
                break;
            }
            tally = next;
        }
        Some((tally.worth, tally.x))
    };
    (0..STARTS).filter_map(attempt).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, x)| x)
}

/// `must` and as many of the worthiest gaps as can hold together.
fn pack(gaps: &[Gap], region: &mut Region, must: &Term, rng: &mut Random) -> Term {
    let ranks = gaps.iter().map(|gap| (gap.worth * rng.random::<f64>()).to_bits());
    let mut ranked: BinaryHeap<_> = ranks.zip(gaps.iter().map(|gap| &gap.settings)).collect();
    let admitted = std::iter::from_fn(|| ranked.pop()).filter(|(_, gap)| region.admits(gap.lits()));
    let worthiest = admitted.take(PACKED).map(|(_, gap)| gap).collect_vec();
    let packed = region.supposing(|region| {
        let together = [must].into_iter().chain(worthiest.iter().copied());
        Term::new(together.filter(|term| region.assume(term.lits())).flat_map(Term::lits).copied())
    });
    // Propagation may have missed a conflict among them, and then one gap will do.
    let mut starts = packed.into_iter().chain(worthiest.iter().filter_map(|gap| must.and(gap)));
    starts.find(|start| region.possible(start.lits())).unwrap_or_else(|| must.clone())
}

/// A configuration, with the worth of the gaps that it closes kept up to date.
#[derive(Clone)]
struct Tally<'a> {
    gaps: &'a [Gap],
    having: &'a FxHashMap<Lit, Vec<usize>>,
    x: Assignment,
    /// For each gap, how many of its settings `x` lacks.
    lacking: Vec<u32>,
    worth: f64,
}

impl<'a> Tally<'a> {
    fn new(gaps: &'a [Gap], having: &'a FxHashMap<Lit, Vec<usize>>, x: Assignment) -> Self {
        let lacks =
            |gap: &Gap| gap.settings.lits().iter().map(|&l| u32::from(!x.satisfies(l))).sum();
        let lacking = gaps.iter().map(lacks).collect_vec();
        let closed = gaps.iter().zip(&lacking).filter(|(_, lacks)| **lacks == 0);
        Tally { gaps, having, worth: closed.map(|(gap, _)| gap.worth).sum(), x, lacking }
    }

    /// Takes `setting` with all that it forces, and returns what that has changed.
    fn assume(&mut self, setting: Lit, region: &mut Region) -> Option<Vec<Lit>> {
        let mark = region.trail().len();
        region.assume(&[setting]).then_some(())?;
        let forced = region.trail()[mark..].iter().copied().filter(|lit| lit.var() < self.x.len());
        let changed = forced.filter(|&lit| !self.x.satisfies(lit)).collect_vec();
        changed.iter().for_each(|&lit| self.make_true(lit));
        Some(changed)
    }

    fn worth_with(&mut self, setting: Lit, region: &mut Region) -> Option<f64> {
        let before = self.worth;
        let changed = region.supposing(|region| self.assume(setting, region))?;
        let worth = self.worth;
        changed.into_iter().for_each(|lit| self.make_true(!lit));
        self.worth = before;
        Some(worth)
    }

    fn make_true(&mut self, lit: Lit) {
        self.x.set(lit.var(), lit.value());
        for &i in self.having.get(&!lit).into_iter().flatten() {
            self.worth -= if self.lacking[i] == 0 { self.gaps[i].worth } else { 0.0 };
            self.lacking[i] += 1;
        }
        for &i in self.having.get(&lit).into_iter().flatten() {
            self.lacking[i] -= 1;
            self.worth += if self.lacking[i] == 0 { self.gaps[i].worth } else { 0.0 };
        }
    }
}
