//! Binary reduction (Kalhauge and Palsberg, 2019), with a posterior over the cut.
//!
//! Of a set that hits, some last changes are *kept*. The *cut* is the length of the shortest prefix
//! of the others that hits with them, and that prefix's last change is kept next. Prefixes of a
//! history build, so few runs are wasted. A run that hits gives a smaller set to start from, so only
//! misses bear on the cut, and each only as far as the noise allows.

use itertools::Itertools;

use super::count::{Counted, count};
use super::side::{Need, Side, minus, set_of, union};
use crate::explain::rerun::entropy;
use crate::explain::tuning::*;
use crate::logic::Assignment;

/// Keeps one change of `set` after another, until a run is needed or all are kept.
pub fn reduce(side: &Side, set: &Assignment, suspects: &mut usize) -> Result<(), Need> {
    let mut chain = Chain::new(side, set);
    while let Some(&last) = chain.order[..chain.open].last() {
        *suspects = chain.open - chain.cleared();
        let blamed = chain.is_to_blame(last)?;
        // The steps of an ordered knob come with those before them.
        chain.open -= side.steps_within(last, set).len();
        if blamed {
            side.steps_within(last, set).into_iter().for_each(|step| chain.blamed.set(step, true));
            // Beside a few changes that are each to blame, any others might do as well.
            let knobs = side.last_steps(&chain.blamed).len();
            let usual = if side.mixtures.noise.is_steady() { 1 } else { 2 } * COUNT_CHANGES;
            if knobs == usual
                && side.may_count()
                && side.outcome(&minus(&side.all(), &set_of(set, &[last])))? == side.goal
                && matches!(count(side)?, Counted::Many(_))
            {
                return Err(Need::Counted);
            }
            // What was kept before it may have been needed only by changes that are now gone.
            let only_blamed = side.legal_between(&chain.blamed, set);
            let others = chain.order.len() - chain.open > chain.blamed.count_ones();
            if let Some(less) = only_blamed.filter(|less| others && less != set) {
                side.outcome(&less)?;
            }
        }
    }
    Ok(())
}

struct Chain<'a> {
    side: &'a Side<'a>,
    set: &'a Assignment,
    order: Vec<usize>,
    /// How many changes of `order` are not kept.
    open: usize,
    /// The kept changes without which it missed. Without the others it could not tell.
    blamed: Assignment,
    /// The suspicion of the changes before each place in `order`, as a share of that of all changes.
    suspicion: Vec<f64>,
    runs: Vec<Partial<'a>>,
}

/// A mixture that lacks some of the set.
struct Partial<'a> {
    set: &'a Assignment,
    /// The places in the order of the first and the last change that it lacks.
    reach: usize,
    last: usize,
    misses: usize,
    untestable: bool,
    pending: bool,
}

impl<'a> Chain<'a> {
    fn new(side: &'a Side, set: &'a Assignment) -> Chain<'a> {
        let (order, changes) = (side.order(set), side.mixtures.changes);
        let place = |change| order.partition_point(|&c| side.rank(c) < side.rank(change));
        let runs = side.sets.iter().filter_map(|(other, tally)| {
            let [a, b] = minus(set, other).span()?.map(place);
            Some(Partial {
                set: other,
                reach: a.min(b),
                last: a.max(b),
                misses: tally.rows(side.other()).len(),
                untestable: !tally.tells() && !tally.untestable.is_empty(),
                pending: !tally.pending.is_empty(),
            })
        });
        let runs = runs.collect();
        let weight = |change| f64::from(changes.hint(change).suspicion);
        let total: f64 = (0..changes.count()).map(weight).sum();
        let mut suspicion = vec![0.0; order.len() + 1];
        for (place, &change) in order.iter().enumerate() {
            suspicion[place + 1] = suspicion[place] + weight(change) / total;
        }
        Chain { side, set, open: order.len(), blamed: side.none(), suspicion, runs, order }
    }

    /// The runs that hold all the kept changes.
    fn on_chain(&self) -> impl Iterator<Item = &Partial<'a>> {
        self.runs.iter().filter(|run| run.last < self.open)
    }

    /// The length of the longest prefix that has not hit.
    fn cleared(&self) -> usize {
        self.on_chain().filter(|run| !run.pending).map(|run| run.reach).max().unwrap_or(0)
    }

    /// Whether the last open change is to blame or only needed, if it is settled that it is either.
    fn is_to_blame(&self, last: usize) -> Result<bool, Need> {
        let just_short = || self.on_chain().filter(|run| run.reach + 1 == self.open);
        let posterior = Posterior::new(self);
        match just_short().any(|run| run.misses > 0) {
            true if posterior.up_to(self.open - 1) <= 1.0 - SETTLED => Ok(true),
            false if just_short().any(|run| run.untestable) => Ok(false),
            false if !self.side.is_legal(&minus(self.set, &set_of(self.set, &[last]))) => Ok(false),
            _ => Err(self.next_run(&posterior)),
        }
    }

    /// The kept changes with a prefix of this length.
    fn prefix(&self, length: usize) -> Assignment {
        minus(self.set, &set_of(self.set, &self.order[length..self.open]))
    }

    /// If very few changes could be the next, each of them with the kept ones.
    fn last_suspects(&self) -> Vec<Assignment> {
        let left =
            (self.cleared()..self.open).filter(|_| self.open - self.cleared() <= LAST_SUSPECTS);
        left.map(|place| union(&self.prefix(0), &set_of(self.set, &[self.order[place]]))).collect()
    }

    /// The prefix that tells most, beyond what the pending runs will.
    fn next_run(&self, posterior: &Posterior) -> Need {
        let (side, changes) = (self.side, self.side.mixtures.changes);
        let pending = self.on_chain().filter(|run| run.pending).map(|run| run.reach + 1);
        let bounds = pending.chain([0, self.open + 1]).sorted().dedup().collect_vec();
        if bounds[1] == 1 && bounds.len() > 2 && posterior.up_to(0) > 0.5 {
            return Need::Wait(side.goal, vec![self.prefix(0)]);
        }
        // Several workers can try each of the last few suspects, and confirm it, in one round.
        let mut last =
            if side.mixtures.facts.is_crowded() { self.last_suspects() } else { Vec::new() };
        last.retain(|set| side.is_legal(set));
        if let Some(untried) = last.iter().find(|&set| !side.sets.contains_key(set)) {
            return side.run(untried);
        } else if last.iter().any(|set| !side.sets[set].pending.is_empty()) {
            return Need::Wait(side.goal, last);
        }
        let torn = |length: usize| {
            length > 0 && changes.hint(self.order[length - 1].max(self.order[length])).tied
        };
        let hiding = if side.mixtures.noise.is_steady() { 0.0 } else { side.hiding(1) };
        let mut cuts = Vec::new();
        for (&from, &to) in bounds.iter().tuple_windows() {
            let below = from.checked_sub(1).map_or(0.0, |length| posterior.up_to(length));
            let mass = posterior.up_to(to - 1) - below;
            let share = |length| (posterior.up_to(length) - below) / mass;
            // A hit is surer than a miss, so under noise it pays to aim a little higher.
            let median = first(from..to - 1, |length| share(length) >= 0.5 + hiding / 7.0);
            let whole = |&length: &usize| !torn(length);
            let near = [(from..median).rfind(whole), (median..to - 1).find(whole)];
            let lengths = (median.saturating_sub(1)..=median).chain(near.into_iter().flatten());
            for length in lengths.filter(|length| (from..to - 1).contains(length)) {
                let tells = if torn(length) { TORN_TELLS } else { 1.0 };
                cuts.push((mass * tells * information(share(length), hiding), length));
            }
        }
        let best = cuts.into_iter().max_by(|a, b| a.0.total_cmp(&b.0));
        let length = match best {
            Some((bits, length)) if bounds.len() == 2 || bits >= WORTH_A_WORKER => length,
            _ => return Need::Wait(side.goal, self.last_suspects()),
        };
        // Where the constraints or the runs rule a prefix out, the longest one will settle it.
        let open = |set: &Assignment| {
            let tally = side.sets.get(set);
            set != self.set && tally.is_none_or(|t| t.untestable.is_empty() || t.tells())
        };
        let prefix = side.legal_between(&self.prefix(length), self.set).filter(open);
        side.run(&prefix.unwrap_or_else(|| self.prefix(self.open - 1)))
    }
}

/// The posterior of the cut. Between two runs its likelihood is constant.
struct Posterior<'a> {
    chain: &'a Chain<'a>,
    /// The prior's weights: that the kept changes hit alone, and that the next is near the last.
    alone: f64,
    near: f64,
    /// The longest cut of each stretch, and its likelihood.
    stretches: Vec<(usize, f64)>,
    total: f64,
}

impl<'a> Posterior<'a> {
    fn new(chain: &'a Chain<'a>) -> Posterior<'a> {
        let Chain { side, open, blamed, .. } = chain;
        let (alone, near) = match chain.order.len() - open {
            0 => (NO_KNOB, 0.0),
            _ if blamed.count_ones() == 0 => AFTER_A_NEED,
            _ if chain.on_chain().any(|run| run.untestable) => SEEKING_A_NEED,
            _ => AFTER_A_BLAME,
        };
        let (mut stretches, mut misses, mut hints) = (vec![(*open, 1.0)], 0, 1.0);
        let short = chain.runs.iter().filter(|run| run.reach < *open);
        for run in short.sorted_by_key(|run| run.reach).rev() {
            match (run.last < *open, run.untestable) {
                (true, false) => misses += run.misses,
                (true, true) => hints *= PAST_A_SKIP,
                // It lacks a change that is kept, but perhaps only for the sake of others.
                (false, _) if run.misses > 0 && blamed.is_below(run.set) => {
                    hints *= PAST_A_LACK.max(side.hiding(run.misses));
                }
                _ => {}
            }
            // A slip is cheaper to find out afterwards than to allow for at each step.
            let steady: f64 = if side.mixtures.noise.is_steady() { 0.1 } else { 1.0 };
            stretches.push((run.reach, hints * side.hiding(misses) * steady.powi(misses as i32)));
        }
        stretches.reverse();
        let mut posterior = Posterior { chain, alone, near, stretches, total: 1.0 };
        posterior.total = posterior.up_to(*open);
        posterior
    }

    /// The prior weight of the cuts up to this length.
    fn prior(&self, length: usize) -> f64 {
        let Chain { side, order, open, suspicion, .. } = self.chain;
        let Some(&kept) = order.get(*open) else { return self.alone + suspicion[length] };
        // Changes that belong together mostly lie together: a weight of 1 / distance.
        let room = side.rank(kept) as f64;
        let beyond = |place: usize| (1.0 + room - side.rank(order[place]) as f64).ln();
        let near = length.checked_sub(1).map_or(0.0, |place| {
            (beyond(0) - (room - side.rank(order[place]) as f64).ln()) / (1.0 + room).ln()
        });
        let before = room / side.mixtures.changes.count() as f64;
        self.alone + self.near * near + (1.0 - self.near) * suspicion[length] / before
    }

    /// The chance that a prefix of this length hits.
    fn up_to(&self, length: usize) -> f64 {
        let (mut mass, mut before) = (0.0, 0.0);
        for &(longest, likelihood) in &self.stretches {
            let prior = self.prior(longest.min(length));
            mass += likelihood * (prior - std::mem::replace(&mut before, prior));
        }
        mass / self.total
    }
}

/// The bits that a run tells, if it is one that hits with this chance but may hide that.
fn information(hits: f64, hiding: f64) -> f64 {
    entropy(hits * (1.0 - hiding)) - hits * entropy(hiding)
}

/// The first number of `range` for which `holds` does, or its end.
fn first(mut range: std::ops::Range<usize>, holds: impl Fn(usize) -> bool) -> usize {
    while !range.is_empty() {
        let middle = range.start.midpoint(range.end);
        range = if holds(middle) { range.start..middle } else { middle + 1..range.end };
    }
    range.start
}
