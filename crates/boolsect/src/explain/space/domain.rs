//! The space as a search sees it: which variables are free, and what ties them together.

use std::ops::Range;
use std::sync::atomic::AtomicBool;

use itertools::Itertools;
use rand::RngExt;
use rand::seq::IteratorRandom;

use super::knob::Knob;
use super::names::Space;
use super::propagate::{Clauses, Partial};
use crate::logic::{Assignment, Lit, Term, Var};
use crate::{Cancel, Random};

pub struct Domain {
    pub space: Space,
    /// The variables that take both values among the legal configurations.
    pub free: Assignment,
    /// The values of the others; false where free.
    pub(super) fixed: Assignment,
    /// The free knobs that some constraint names.
    pub ruled: Vec<Knob>,
    /// The variables of the constraints that are no knob's.
    pub(super) auxiliary: Vec<Var>,
    pub(super) rules: Clauses,
    /// What holds in every legal configuration.
    pub(super) forced: Partial,
    /// A *feature* is a variable or, after those, one of these thresholds.
    pub(super) thresholds: Vec<Range<Var>>,
    pub cancel: Cancel,
    /// Whether that has cut a SAT call short, so that nothing worked out since can be relied on.
    pub cut_short: AtomicBool,
}

impl Domain {
    /// The knobs to which `vars` belong, each once and in order.
    pub fn knobs(&self, vars: impl IntoIterator<Item = Var>) -> Vec<Knob> {
        vars.into_iter().map(|var| self.space.knob(var)).sorted_unstable().dedup().collect()
    }

    /// The knobs that `term` names.
    pub fn knobs_of(&self, term: &Term) -> Vec<Knob> {
        self.knobs(term.lits().iter().map(|lit| lit.var()))
    }

    /// The choices that have several legal values.
    pub fn choices(&self) -> Vec<Knob> {
        self.knobs((self.space.switches()..self.space.vars()).filter(|&var| self.free.get(var)))
    }

    /// Whether the free knobs are all independent switches.
    pub fn is_plain(&self) -> bool {
        self.ruled.is_empty() && self.choices().is_empty()
    }

    /// The legal settings of a free knob.
    pub fn settings(&self, knob: Knob) -> Vec<Lit> {
        knob.settings().filter(|lit| self.free.get(lit.var())).collect()
    }

    /// Every switch on and each choice at its last value, or off and at its first. This and the
    /// next two take no account of the constraints.
    pub fn extreme(&self, on: bool) -> Assignment {
        let mut x = self.with_fixed(&Assignment::constant(self.space.vars(), on));
        for choice in self.choices() {
            let values = self.settings(choice);
            choice.turn(&mut x, values[if on { values.len() - 1 } else { 0 }]);
        }
        x
    }

    /// `x`, with the variables that are not free put right.
    pub fn with_fixed(&self, x: &Assignment) -> Assignment {
        self.free.combine(x, |free, value| free & value).combine(&self.fixed, |a, b| a | b)
    }

    /// Makes `x` a configuration: a choice with several values, or none, gets one at random.
    pub fn settle(&self, x: &Assignment, rng: &mut Random) -> Assignment {
        let mut x = self.with_fixed(x);
        for (_, vars) in self.space.choices() {
            let free = || vars.clone().filter(|&var| self.free.get(var));
            let chosen =
                free().filter(|&var| x.get(var)).choose(rng).or_else(|| free().choose(rng));
            free().for_each(|var| x.set(var, Some(var) == chosen));
        }
        x
    }

    /// `background`, but with each knob of `among` as in `anchor` with probability `share`.
    pub fn mix(
        &self,
        [background, anchor]: [&Assignment; 2],
        among: &Assignment,
        share: f64,
        rng: &mut Random,
    ) -> Assignment {
        let mut kept = Assignment::random(anchor.len(), share, rng).combine(among, |a, b| a & b);
        for (_, vars) in self.space.choices() {
            let keep = vars.clone().any(|var| among.get(var)) && rng.random_bool(share);
            vars.clone().for_each(|var| kept.set(var, keep));
        }
        let change = background.combine(anchor, |a, b| a ^ b).combine(&kept, |a, b| a & b);
        background.combine(&change, |a, b| a ^ b)
    }

    /// `x` with a value for each threshold, which is true if one of its variables is.
    pub fn features(&self, x: &Assignment) -> Assignment {
        let len = x.len() + self.thresholds.len();
        let mut features = Assignment::from_words(len, x.words().iter().copied());
        for (feature, values) in (x.len()..).zip(&self.thresholds) {
            features.set(feature, values.clone().any(|var| x.get(var)));
        }
        features
    }

    /// A term over features, as one over variables. A choice is written as its one value, or else
    /// as the values that it must not have.
    pub fn canonical(&self, term: &Term) -> Term {
        let excluding = self.by_exclusion(term);
        self.knobs_of(&excluding).into_iter().fold(excluding, |term, knob| {
            let left = knob.allowed_by(&term).filter(|lit| self.free.get(lit.var())).collect_vec();
            match left[..] {
                [only] => knob.drop_from(&term).with(only),
                _ => term,
            }
        })
    }

    /// The same with excluded values only, so that a choice's set grows as literals are dropped.
    pub(super) fn by_exclusion(&self, term: &Term) -> Term {
        let excluded = |&lit: &Lit| {
            let threshold = lit.var().checked_sub(self.space.vars()).map(|i| &self.thresholds[i]);
            let named = threshold.cloned().unwrap_or(lit.var()..lit.var() + 1);
            let settings = self.settings(self.space.knob(named.start)).into_iter();
            let holds = move |s: &Lit| (s.value() && named.contains(&s.var())) == lit.value();
            settings.filter(move |setting| !holds(setting)).map(|setting| !setting)
        };
        Term::new(term.lits().iter().flat_map(excluded)).unwrap_or_default()
    }
}
