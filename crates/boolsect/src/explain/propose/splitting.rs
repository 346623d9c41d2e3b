//! Monotone black boxes: shrinking each failure to a cause by ordered splits.
//!
//! When turning a knob on never cures the failure, and answers can be trusted, no committee is
//! needed. Each run turns off the next stretch of the suspects, as long as makes a pass an even
//! bet. This is Hwang's generalised binary splitting, with a prior in place of a known count.

use crate::explain::log::Facts;
use crate::explain::tuning::{FURTHER_KNOB, LONE_KNOB, NO_KNOB, SHARED_KNOB};
use crate::logic::{Assignment, Dnf, Lit, Term, Var};

#[derive(Default)]
pub struct Splitting {
    /// The causes found: each fails alone, and passes without any one of its knobs.
    pub causes: Dnf,
    shrinking: Option<Shrinking>,
}

/// Invariant: the configuration with `needed` and `suspects[start..]` on fails.
struct Shrinking {
    needed: Vec<Var>,
    suspects: Vec<Var>,
    /// `tail[i]` is the chance that a given knob of the cause is among `suspects[i..]`.
    tail: Vec<f64>,
    start: usize,
    /// With only `needed` and `suspects[passes..]` on, it is known to pass.
    passes: Option<usize>,
    /// The row of its first run.
    since: usize,
}

impl Splitting {
    /// The next run, or `None` when the causes explain every failure.
    pub fn next(&mut self, facts: &Facts) -> Option<Assignment> {
        let trusted = |pass| !facts.options.may_repeat() || facts.count(pass, &facts.passed) > 1;
        let (failures, passes) = (facts.among(&facts.failed), facts.among(&facts.passed));
        loop {
            if self.shrinking.is_none() {
                let (_, failure) = failures.iter().find(|(_, x)| !self.causes.eval(x))?;
                self.shrinking = Some(Shrinking::new(failure, &self.causes, facts));
            }
            let shrinking = self.shrinking.as_mut()?;
            let Some(cut) = shrinking.cut() else {
                let needed = shrinking.needed.iter().map(|&var| Lit::new(var, true));
                self.causes.terms.extend(Term::new(needed));
                self.shrinking = None;
                continue;
            };
            let on = shrinking.needed.iter().chain(&shrinking.suspects[cut..]).copied();
            let x = facts.domain.with_fixed(&Assignment::from_ones(facts.domain.free.len(), on));
            if failures.iter().any(|(_, failure)| failure.is_below(&x)) {
                shrinking.start = cut;
                continue;
            }
            let above = passes.iter().filter(|(_, pass)| x.is_below(pass));
            match above.max_by_key(|&&(row, _)| (trusted(row), row)) {
                None => return Some(x),
                // A hidden failure that spoiled one cause would otherwise spoil all that follow.
                Some(&(row, pass)) if row < shrinking.since && !trusted(row) => {
                    return Some(pass.clone());
                }
                Some(_) => shrinking.passes = Some(cut),
            }
        }
    }

    /// The knobs that could still be in the cause being shrunk.
    pub fn suspects(&self) -> usize {
        self.shrinking.as_ref().map_or(0, |s| s.needed.len() + s.suspects.len() - s.start)
    }
}

impl Shrinking {
    fn new(failure: &Assignment, causes: &Dnf, facts: &Facts) -> Shrinking {
        let (known, since) = (causes.vars(), facts.table.len());
        let on = failure.ones().filter(|&var| facts.domain.free.get(var));
        let (mut suspects, fresh): (Vec<Var>, Vec<Var>) =
            on.partition(|var| known.binary_search(var).is_ok());
        let shared = suspects.len();
        let weight = |i: usize| {
            1.0 / failure.len() as f64 + if i < shared { SHARED_KNOB / shared as f64 } else { 0.0 }
        };
        suspects.extend(fresh);
        let mut tail = vec![0.0; suspects.len() + 1];
        (0..suspects.len()).rev().for_each(|i| tail[i] = tail[i + 1] + weight(i));
        Shrinking { needed: Vec::new(), suspects, tail, start: 0, passes: None, since }
    }

    /// Where the next run cuts the suspects, or `None` when none is left.
    fn cut(&mut self) -> Option<usize> {
        if self.passes == Some(self.start + 1) {
            self.needed.push(self.suspects[self.start]);
            (self.start, self.passes) = (self.start + 1, None);
        }
        let last = self.passes.map_or(self.suspects.len(), |passes| passes - 1);
        if self.start == last {
            return None;
        }
        let excluded = self.passes.map_or(0.0, |passes| self.chance_of_failing(passes));
        let even = (self.chance_of_failing(self.start) + excluded) / 2.0;
        let (mut low, mut high) = (self.start + 1, last);
        while high - low > 1 {
            let middle = low.midpoint(high);
            if self.chance_of_failing(middle) > even { low = middle } else { high = middle }
        }
        let gap = |cut: usize| (self.chance_of_failing(cut) - even).abs();
        Some(if gap(low) <= gap(high) { low } else { high })
    }

    /// In proportion to the chance that the rest of the cause lies in `suspects[cut..]`.
    fn chance_of_failing(&self, cut: usize) -> f64 {
        let found = self.needed.len();
        let (mut sum, mut weight) = ([NO_KNOB, LONE_KNOB, 1.0][found.min(2)], 1.0);
        for more in 1..=(self.suspects.len() - cut).min(20 * found + 40) {
            let width = found + more;
            let prior = if width > 3 { FURTHER_KNOB } else { 1.0 };
            // The ways to place `more` knobs in the tail, given `found` at their places before it.
            weight *= prior * self.tail[cut + more - 1].min(1.0) * width as f64 / more as f64;
            sum += if width == 1 { LONE_KNOB * weight } else { weight };
            if sum > 1e200 {
                break;
            }
        }
        sum
    }
}
