//! Narrowing a failure down where each change adds to the cost of a run, as each test of a suite does.
//!
//! Prefixes would pay for the same innocent changes again and again. Instead, the subset is run that
//! tells most for its cost, under a posterior over causes of a few changes. That only steers: it
//! ends with a set that has failed, and the evidence is gathered as for any other.

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rustc_hash::FxHashMap;

use super::side::{Need, Obstacle, Side, set_of};
use crate::Random;
use crate::explain::rerun::entropy;
use crate::explain::run::Outcome;
use crate::explain::tuning::{CAUSE_SIZES, DRAWS, LEAST_NEWS, NO_SMALL_CAUSE};
use crate::logic::Assignment;

/// Asks for a run of part of `set`, if one is worth its cost. The set has failed, or is all changes
/// and has not been run.
pub fn narrow(side: &Side, set: &Assignment) -> Result<(), Need> {
    if side.goal != Outcome::Fail || !side.mixtures.changes.have_costs() {
        return Ok(());
    }
    // No run is cheaper, and none is of use unless it passes.
    if side.outcome(&side.none())? == Outcome::CannotTell {
        return Err(Need::Stuck(Obstacle::PassingCannotTell));
    }
    let causes = Causes::draw(side, set);
    let on_trust = if side.sets.contains_key(set) { 0.0 } else { NO_SMALL_CAUSE };
    let part = causes.best_part(side).filter(|_| causes.weight > on_trust);
    let part = part.and_then(|part| side.legal_between(&set_of(set, &part), set));
    let is_open = |part: &Assignment| side.sets.get(part).is_none_or(|tally| tally.tells());
    match part.filter(|part| part != set && is_open(part)) {
        Some(part) => Err(side.run(&part)),
        None if side.sets.values().any(|tally| !tally.pending.is_empty()) => {
            Err(Need::Wait(side.goal, Vec::new()))
        }
        None => Ok(()),
    }
}

/// A sample of the causes within a set that the runs have not ruled out.
struct Causes {
    changes: Vec<usize>,
    /// For each of `changes`, which of the latest runs that passed had it. A pending run, or one
    /// that could not tell, counts too, as there is no use in asking the same again.
    cleared_by: Vec<u128>,
    /// Places in `changes`, of which a small cause repeats its last, each with its weight.
    sample: Vec<([usize; CAUSE_SIZES.len()], f64)>,
    weight: f64,
}

impl Causes {
    fn draw(side: &Side, set: &Assignment) -> Causes {
        let (changes, hint) =
            (set.ones().collect_vec(), |change| side.mixtures.changes.hint(change));
        let others = side.sets.iter().rev().filter(|(other, _)| !set.is_below(other));
        let runs = others.flat_map(|(other, tally)| {
            let missed = if tally.failed.is_empty() { tally.passed.len().max(1) } else { 0 };
            std::iter::repeat_n(other, missed)
        });
        let runs = runs.take(u128::BITS as usize).collect_vec();
        let cleared =
            |&c: &usize| runs.iter().fold(0, |bits, run| bits << 1 | u128::from(run.get(c)));
        let cleared_by = changes.iter().map(cleared).collect_vec();

        let suspicion = |change| f64::from(hint(change).suspicion);
        let up_to = changes.iter().scan(0.0, |sum, &change| {
            *sum += suspicion(change);
            Some(*sum)
        });
        let up_to = up_to.collect_vec();
        let within = up_to.last().copied().unwrap_or_default();
        let share = within / (0..set.len()).map(suspicion).sum::<f64>();
        let hiding = if side.mixtures.noise.is_steady() { 0.0 } else { side.hiding(1) };

        // The same runs must give the same proposal.
        let (mut rng, mut sample) = (Random::seed_from_u64(0), Vec::new());
        for (size, prior) in (1..=changes.len()).zip(CAUSE_SIZES) {
            for _ in 0..DRAWS {
                let mut cause = [0; CAUSE_SIZES.len()];
                for member in 0..size {
                    let drawn = rng.random::<f64>() * within;
                    cause[member..].fill(up_to.partition_point(|&sum| sum < drawn));
                }
                let passes = cause.iter().fold(u128::MAX, |bits, &place| bits & cleared_by[place]);
                let weight =
                    prior * share.powi(size as i32) * hiding.powi(passes.count_ones() as i32);
                sample.extend((weight > 0.0).then_some((cause, weight / DRAWS as f64)));
            }
        }
        let weight = sample.iter().map(|(_, weight)| weight).sum();
        Causes { changes, cleared_by, sample, weight }
    }

    /// The changes that are likeliest for their cost, as many as tell most for theirs.
    fn best_part(&self, side: &Side) -> Option<Vec<usize>> {
        let hint = |place: usize| side.mixtures.changes.hint(self.changes[place]);
        // Changes that were in the same runs differ only by their suspicion, so they pool their draws.
        let mut pools = FxHashMap::<u128, (f64, f64)>::default();
        for (place, &kin) in self.cleared_by.iter().enumerate() {
            pools.entry(kin).or_default().1 += f64::from(hint(place).suspicion);
        }
        for (cause, weight) in &self.sample {
            for &place in cause.iter().dedup() {
                pools.entry(self.cleared_by[place]).or_default().0 += weight;
            }
        }
        let promise = |place: usize| {
            let ((blame, suspicion), own) = (pools[&self.cleared_by[place]], hint(place));
            blame / suspicion * f64::from(own.suspicion / own.cost.max(f32::EPSILON))
        };
        let order = (0..self.changes.len()).rev().map(|place| (place, promise(place)));
        let order =
            order.sorted_by(|a, b| b.1.total_cmp(&a.1)).map(|(place, _)| place).collect_vec();

        let (mut ranks, mut completed) = (vec![0; order.len()], vec![0.0; order.len()]);
        order.iter().enumerate().for_each(|(rank, &place)| ranks[place] = rank);
        for (cause, weight) in &self.sample {
            completed[cause.iter().map(|&place| ranks[place]).max()?] += weight / self.weight;
        }
        let parts =
            order.iter().zip(completed).scan((0.0, 1.0), |(fails, cost), (&place, more)| {
                (*fails, *cost) =
                    (f64::min(*fails + more, 1.0), *cost + f64::from(hint(place).cost));
                Some((entropy(*fails), *cost))
            });
        let parts = parts.enumerate().filter(|&(_, (bits, _))| bits >= LEAST_NEWS);
        let (last, _) = parts.max_by(|(_, a), (_, b)| (a.0 / a.1).total_cmp(&(b.0 / b.1)))?;
        Some(order[..=last].iter().map(|&place| self.changes[place]).collect())
    }
}
