//! A lower bound by block sensitivity. The way to a case must rule out each case with another
//! label. If those differ from it in disjoint blocks of tests, each takes a test of its own.

use itertools::Itertools;
use smallvec::{SmallVec, smallvec};

use super::cases::Cases;
use super::hull::Hulls;
use crate::measure::sets::{Family, Set};
use crate::measure::{Budget, Stopped};

/// About the most cases whose neighbours are found, and how many each gets.
const CENTRES: usize = 2048;
const NEIGHBOURS: usize = 24;

#[derive(Clone, Copy)]
struct Neighbour {
    case: usize,
    /// The tests that rule it out. Two that share a bit only make the bound weaker.
    block: u128,
    /// What the cheapest of them costs.
    cost: u64,
}

pub(super) struct Sensitivity {
    /// For some cases, the nearest with other labels, nearest first.
    neighbours: Vec<Vec<Neighbour>>,
    /// Member k has the cases with k disjoint blocks in the whole table.
    by_blocks: Family,
}

impl Sensitivity {
    /// About the work of [`Sensitivity::new`].
    pub fn work(cases: &Cases) -> u64 {
        let (count, tests) = (cases.rows.len(), cases.tests.len());
        (count.min(CENTRES) * (count * (2 + tests / 32) + NEIGHBOURS * tests)) as u64
    }

    pub fn new(cases: &Cases, hulls: &Hulls, budget: &mut Budget) -> Result<Sensitivity, Stopped> {
        let (count, all) = (cases.rows.len(), cases.all());
        let mut neighbours = vec![vec![]; count];
        let mut by_blocks = Family::new(NEIGHBOURS + 1, count);
        // A case with an open cell has several ways.
        for centre in (0..count).step_by(count.div_ceil(CENTRES)).filter(|&c| !cases.is_open[c]) {
            budget.check()?;
            let same = cases.with_label(cases.labels[centre]);
            let others = (0..same.start).chain(same.end..count);
            let others = others.map(|case| (hulls.distance(centre, case), case));
            let neighbour = |(_, case): (u32, usize)| {
                let tests = (0..cases.tests.len()).filter(|&t| cases.differ_in(t, centre, case));
                let add = |(block, cost): (u128, u64), test: usize| {
                    (block | 1 << (test % 128), cost.min(cases.costs[test]))
                };
                let (block, cost) = tests.fold((0, u64::MAX), add);
                (block != 0).then_some(Neighbour { case, block, cost })
            };
            neighbours[centre] = others.k_smallest(NEIGHBOURS).filter_map(neighbour).collect_vec();
            by_blocks.insert(disjoint(&neighbours[centre], &all).count(), centre);
        }
        Ok(Sensitivity { neighbours, by_blocks })
    }

    /// Some of `alive` that cost more than `limit`, which pays for `depth` tests, and what they
    /// cost. It looks at `tries` cases, the most sensitive first.
    pub fn refute(
        &self,
        alive: &Set,
        (limit, depth): (u64, usize),
        tries: usize,
    ) -> Option<(u64, SmallVec<[usize; 8]>)> {
        let members = (depth.saturating_add(1)..=NEIGHBOURS).rev();
        let mut centres = members.flat_map(|k| self.by_blocks.within(k, alive)).take(tries);
        centres.find_map(|centre| {
            let (mut cost, mut core) = (0, smallvec![centre]);
            for neighbour in disjoint(&self.neighbours[centre], alive) {
                cost += neighbour.cost;
                core.push(neighbour.case);
            }
            (cost > limit).then_some((cost, core))
        })
    }
}

/// Those `neighbours` in `alive` whose blocks miss those before them.
fn disjoint<'a>(
    neighbours: &'a [Neighbour],
    alive: &'a Set,
) -> impl Iterator<Item = &'a Neighbour> {
    let mut taken = 0;
    neighbours.iter().filter(move |neighbour| {
        let is_free = neighbour.block & taken == 0 && alive.contains(neighbour.case);
        taken |= if is_free { neighbour.block } else { 0 };
        is_free
    })
}
