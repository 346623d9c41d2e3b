//! A candidate for the answer, and how it compares with the runs.

use crate::explain::log::Facts;
use crate::explain::rerun::Rate;
use crate::explain::space::Region;
use crate::fit::Mask;
use crate::logic::{Assignment, Dnf, Term};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hypothesis {
    pub fails: Dnf,
    /// The guess at where runs cannot tell. It steers, and by itself excuses no check.
    pub untestable: Dnf,
}

impl Hypothesis {
    /// The runs that the formula gets wrong.
    pub fn mistakes(&self, facts: &Facts) -> Mask {
        self.strays(facts).or(&facts.passed.and(&facts.table.cover_dnf(&self.fails)))
    }

    /// Whether only flakiness speaks against the formula, and no verdict against the guess.
    pub fn fits(&self, facts: &Facts) -> bool {
        let tested = facts.tested();
        !tested.is_empty()
            && (facts.flaky || self.mistakes(facts).is_empty())
            && facts.table.cover_dnf(&self.untestable).and(&tested).is_empty()
    }

    /// The failures that it does not explain.
    pub fn strays(&self, facts: &Facts) -> Mask {
        facts.failed.minus(&facts.table.cover_dnf(&self.fails))
    }

    /// The share of failures among the runs in which no cause holds.
    pub fn stray_rate(&self, facts: &Facts) -> f64 {
        let others = facts.tested().minus(&facts.table.cover_dnf(&self.fails)).count();
        self.strays(facts).count() as f64 / others.max(1) as f64
    }

    /// The runs in which `cause` holds and no other does.
    pub fn alone(&self, cause: &Term, facts: &Facts) -> Mask {
        facts.table.cover(cause).minus(&facts.table.cover_dnf(&self.fails.without(cause)))
    }

    /// How many of those failed, and how many passed.
    pub fn tally(&self, cause: &Term, facts: &Facts) -> (usize, usize) {
        let alone = self.alone(cause, facts);
        (alone.and(&facts.failed).count(), alone.and(&facts.passed).count())
    }

    /// The rate at which a missed cause is taken to fail: that of the rarest that was found.
    pub fn rate(&self, facts: &Facts) -> Rate {
        let tallies = self.fails.terms.iter().map(|cause| self.tally(cause, facts));
        let rates = tallies.map(|(failed, passed)| Rate::observed(failed, passed));
        match facts.flaky {
            true => rates.min_by(|a, b| a.mean().total_cmp(&b.mean())).unwrap_or(Rate::RARE),
            false => Rate::ALWAYS,
        }
    }

    /// The configuration most like `wish` in which `must` holds and as few causes as may be. It
    /// keeps out of where runs are guessed not to tell, if it can.
    pub fn near(&self, wish: &Assignment, must: &Term, facts: &Facts) -> Option<Assignment> {
        let shunned = [&self.fails.terms[..], &self.untestable.terms].concat();
        Region::anywhere(facts.domain).nearest_shunning(&shunned, wish, must, &mut facts.rng())
    }

    /// `must` with all other knobs off, and each choice at its first value.
    pub fn bare(&self, must: &Term, facts: &Facts) -> Option<Assignment> {
        self.near(&facts.domain.extreme(false), must, facts)
    }
}
