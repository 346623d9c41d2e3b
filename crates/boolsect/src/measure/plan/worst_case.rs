//! The least cost in the worst case, by asking "does this much suffice for these cases?".
//!
//! Each NO comes with a *core*: a few of the cases that alone cost too much. Any other question
//! that may keep the core together fails too, and is not tried. On an ordered test that rules out
//! every cut on one side, so its cuts are searched by bisection.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::iter::repeat_n;
use std::ops::Range;

use itertools::{Either, Itertools};

use super::cases::{Cases, Question};
use super::hull::{Hull, Hulls};
use super::sensitivity::Sensitivity;
use super::state::State;
use super::{Bounds, EXHAUSTIVE, Search, effort_after};
use crate::measure::budget::deeper;
use crate::measure::sets::{Memo, Set};
use crate::measure::{Budget, Stopped};

/// With room for fewer tests than this, trying every question is quicker than ranking them.
const LEAST_RANKED: usize = 3;

/// Some cases, by their hull, and the least that it costs to tell them apart.
#[derive(Clone)]
struct Core {
    cost: u64,
    hull: Hull,
}

enum Verdict {
    /// Yes, at this cost.
    Solved(u64),
    Needs(Core),
    /// Not by the questions that were tried.
    Unknown,
}

/// What is known of one set of cases.
#[derive(Clone, Default)]
struct Known {
    /// The cost reached by starting with this question.
    best: Option<(u64, Question)>,
    core: Option<Core>,
    /// The limit and effort of the last search that ended in [`Verdict::Unknown`].
    tried: (u64, u32),
}

pub(super) struct WorstCase<'a> {
    cases: &'a Cases<'a>,
    hulls: Hulls,
    /// A strategy of depth `d` has at most `capacity[d]` leaves.
    capacity: Vec<usize>,
    /// For each test, all of its cuts.
    cuts: Vec<Range<u32>>,
    memo: Memo<Known>,
    /// Found only once the search has taken as long as that does.
    sensitivity: Option<Sensitivity>,
}

impl<'a> WorstCase<'a> {
    pub fn new(cases: &'a Cases, memory: usize) -> Self {
        // An ordered test can be asked again and again.
        let arities = cases.tests.iter().map(|t| if t.ordered { 2 } else { t.outcomes.len() });
        let mut capacity = vec![1usize];
        for arity in arities.sorted_by_key(|&arity| Reverse(arity)).chain(repeat_n(2, 64)).take(64)
        {
            capacity.push(capacity[capacity.len() - 1].saturating_mul(arity.max(2)));
        }
        let cuts = cases.tests.iter().map(|t| 0..if t.ordered { t.outcomes.len() - 1 } else { 1 });
        let cuts = cuts.map(|cuts| 0..cuts.end as u32).collect();
        let hulls = Hulls::new(cases);
        let memo = Memo::new(memory, |known: &Known| known.best.is_some());
        let memo = memo.with_values_of(hulls.of(&[0]).heap_bytes());
        WorstCase { cases, hulls, capacity, cuts, memo, sensitivity: None }
    }

    /// How many tests `limit` can pay for.
    fn depth_within(&self, limit: u64) -> usize {
        limit.checked_div(self.cases.cheapest).map_or(usize::MAX, |depth| depth as usize)
    }

    /// Whether `alive` can be told apart at a cost of at most `limit`.
    fn solve(
        &mut self,
        alive: &Set,
        limit: u64,
        effort: u32,
        budget: &mut Budget,
    ) -> Result<Verdict, Stopped> {
        let (cases, depth) = (self.cases, self.depth_within(limit));
        let leaves = self.capacity.get(depth).copied().unwrap_or(usize::MAX);
        let rivals = cases.rivals(alive, if leaves < cases.label_count() { leaves + 1 } else { 2 });
        budget.spend(30 + 10 * rivals.len())?;
        if rivals.len() < 2 {
            return Ok(Verdict::Solved(0));
        } else if rivals.len() > leaves {
            let cost = (depth as u64 + 1) * cases.cheapest;
            return Ok(Verdict::Needs(Core { cost, hull: self.hulls.of(&rivals) }));
        }
        // That one test is too few is sooner found again than looked up.
        match (depth > 1).then(|| self.memo.get_ref(alive)).flatten() {
            Some(Known { best: Some((cost, _)), .. }) if *cost <= limit => {
                return Ok(Verdict::Solved(*cost));
            }
            Some(Known { core: Some(core), .. }) if core.cost > limit => {
                return Ok(Verdict::Needs(core.clone()));
            }
            Some(Known { tried, .. }) if tried.0 >= limit && tried.1 >= effort => {
                return Ok(Verdict::Unknown);
            }
            _ => {}
        }
        if let Some(sensitivity) = &self.sensitivity {
            // The deeper the search that it may spare, the more it is worth.
            let tries = 8 << depth.min(6);
            budget.spend(20 * tries)?;
            if let Some((cost, core)) = sensitivity.refute(alive, (limit, depth), tries) {
                return Ok(Verdict::Needs(Core { cost, hull: self.hulls.of(&core) }));
            }
        }
        // Unranked questions might ask two tests where one will do.
        if depth == 2
            && let Verdict::Solved(cost) = self.solve(alive, cases.cheapest, effort, budget)?
        {
            return Ok(Verdict::Solved(cost));
        }
        let pair = Core { cost: cases.cheapest, hull: self.hulls.of(&rivals[..2]) };
        let (verdict, question) =
            deeper(|| self.try_questions(alive, pair, limit, effort, budget))?;
        if depth > 1 || question.is_some() {
            let mut known = self.memo.get_ref(alive).cloned().unwrap_or_default();
            match &verdict {
                Verdict::Solved(cost) => known.best = question.map(|question| (*cost, question)),
                Verdict::Needs(core) => known.core = Some(core.clone()),
                Verdict::Unknown => known.tried = (limit, effort),
            }
            budget.spend(200)?;
            self.memo.insert(alive, known)?;
        }
        Ok(verdict)
    }

    /// The verdict on `alive`, and the question to start with if it is solved.
    fn try_questions(
        &mut self,
        alive: &Set,
        pair: Core,
        limit: u64,
        effort: u32,
        budget: &mut Budget,
    ) -> Result<(Verdict, Option<Question>), Stopped> {
        let (cases, count) = (self.cases, alive.len());
        let (mut fresh, effort) = if self.depth_within(limit) < LEAST_RANKED {
            budget.spend(4 * cases.tests.len())?;
            (Either::Left((0..cases.tests.len()).map(|test| (test, None))), EXHAUSTIVE)
        } else {
            let (ranked, work) = cases.ranked(alive);
            budget.spend(work)?;
            (Either::Right(ranked.into_iter().map(|q| (q.test, Some(q.cut)))), effort)
        };
        // Ordered tests that have failed at one cut, with those that are left.
        let mut again = VecDeque::new();
        let (mut cores, mut least, mut is_proved, mut rank) = (vec![pair], u64::MAX, true, 0);
        'questions: while let Some((test, mut cuts, best_cut)) = fresh
            .next()
            .map(|(test, cut)| (test, self.cuts[test].clone(), cut))
            .or_else(|| again.pop_front())
        {
            let cost = cases.costs[test];
            if cost > limit {
                least = least.min(cost);
                continue;
            }
            for core in cores.iter().filter(|core| cost + core.cost > limit) {
                let left = self.hulls.splitting(&core.hull, test, &cuts);
                if left != cuts {
                    (cuts, least) = (left, least.min(cost + core.cost));
                }
                if cuts.is_empty() {
                    continue 'questions;
                }
            }
            let cut = best_cut.filter(|cut| cuts.contains(cut));
            let question = Question { test, cut: cut.unwrap_or(cuts.start.midpoint(cuts.end)) };
            let mut parts = cases.parts(alive, question);
            budget
                .spend(50 * parts.len() + if cases.tests[test].ordered { 4 * count } else { 0 })?;
            // The largest part is the likeliest to fail.
            let largest = parts.iter().position_max_by_key(|(_, part)| part.len());
            parts.swap(0, largest.unwrap_or(0));
            let mut failed = (parts[0].1.len() == count).then_some(parts[0].0);
            rank += u32::from(failed.is_none());
            if rank > effort {
                return Ok((Verdict::Unknown, None));
            }
            let (mut dearest, mut parts) = (0, parts.into_iter());
            while failed.is_none() {
                let Some((answer, part)) = parts.next() else {
                    return Ok((Verdict::Solved(cost + dearest), Some(question)));
                };
                match self.solve(&part, limit - cost, effort_after(effort, rank), budget)? {
                    Verdict::Solved(below) => dearest = dearest.max(below),
                    // The whole is no easier than its part, whatever is asked first.
                    Verdict::Needs(core) if core.cost > limit => {
                        return Ok((Verdict::Needs(core), None));
                    }
                    Verdict::Needs(core) => {
                        (failed, least) = (Some(answer), least.min(cost + core.cost));
                        cores.push(core);
                    }
                    Verdict::Unknown => (failed, is_proved) = (Some(answer), false),
                }
            }
            let cut = question.cut;
            let cuts = if failed == Some(0) { cuts.start..cut } else { cut + 1..cuts.end };
            again.extend((!cuts.is_empty()).then_some((test, cuts, None)));
        }
        let mut hull = cores.swap_remove(0).hull;
        cores.iter().for_each(|core| hull.extend(&core.hull));
        let core = Core { cost: least, hull };
        Ok((if is_proved { Verdict::Needs(core) } else { Verdict::Unknown }, None))
    }
}

impl Search for WorstCase<'_> {
    fn floor(&self) -> f64 {
        let rivals = self.cases.rivals(&self.cases.all(), 1024).len();
        let depth = self.capacity.partition_point(|&leaves| leaves < rivals);
        (depth as u64 * self.cases.cheapest) as f64
    }

    fn attempt(
        &mut self,
        bounds: &mut Bounds,
        effort: u32,
        budget: &mut Budget,
    ) -> Result<(), Stopped> {
        if self.sensitivity.is_none() && budget.work > Sensitivity::work(self.cases) {
            self.sensitivity = Some(Sensitivity::new(self.cases, &self.hulls, budget)?);
        }
        let (lower, upper) = (bounds.lower as u64, bounds.upper as u64);
        // With uneven costs, each proof might raise the bound by next to nothing.
        let stride = (upper - lower) / 16;
        let limit = if effort == EXHAUSTIVE { lower + stride } else { upper - 1 };
        match self.solve(&self.cases.all(), limit, effort, budget)? {
            Verdict::Solved(cost) => bounds.upper = cost as f64,
            Verdict::Needs(core) => bounds.lower = core.cost as f64,
            Verdict::Unknown => {}
        }
        Ok(())
    }

    fn choice(&self, state: &State) -> Option<Question> {
        Some(self.memo.get_ref(&state.alive)?.best?.1)
    }
}
