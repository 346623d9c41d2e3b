//! The rules in force, and how each has done.

use super::matcher::{Matcher, Set};
use super::{Condition, RuleRecord, are_counts};
use crate::learn::online::Attributes;

/// Two DNFs over named attributes: the rules, which the evidence supports, and a hunch.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rules {
    rules: Vec<RuleRecord>,
    /// The row after which any rule last came or went.
    pub since: u64,
    /// The rows since then that the rules got wrong.
    pub errors: u64,
    /// A formula that takes every label at its word. If the labels are right, it predicts well
    /// long before its terms are worth showing.
    hunch: Vec<Condition>,
    /// Whether it fits every row that was kept, and every row since.
    pub hunch_fits: bool,
    /// For the rules, and then those terms of the hunch that are no rules.
    matcher: Matcher,
    /// Which of them are rules, which are in the hunch, and which hold in the row in hand.
    of_rules: Set,
    of_hunch: Set,
    holding: Set,
}

impl Rules {
    pub fn new(rules: Vec<RuleRecord>, hunch: Vec<Condition>) -> Rules {
        let is_rule = |term: &Condition| rules.iter().any(|rule| rule.when == *term);
        let terms = rules.iter().map(|rule| &rule.when).chain(hunch.iter().filter(|t| !is_rule(t)));
        let bits = terms.clone().zip(0..Set::BITS);
        let of_rules = bits.clone().map(|(term, i)| Set::from(is_rule(term)) << i).sum();
        let of_hunch = bits.map(|(term, i)| Set::from(hunch.contains(term)) << i).sum();
        Rules { matcher: Matcher::new(terms), of_rules, of_hunch, rules, hunch, ..Rules::default() }
    }

    pub fn records(&self) -> &[RuleRecord] {
        &self.rules
    }

    pub fn hunch(&self) -> &[Condition] {
        &self.hunch
    }

    /// Takes a row in hand.
    pub fn look_up(&mut self, row: Attributes) {
        self.holding = !self.matcher.failing(row);
    }

    pub fn predict(&self) -> bool {
        self.holding & self.of_rules != 0
    }

    pub fn hunch_predicts(&self) -> bool {
        self.holding & self.of_hunch != 0
    }

    /// Adds the row in hand to the records.
    pub fn record(&mut self, label: bool) {
        self.errors += u64::from(self.predict() != label);
        self.hunch_fits &= self.hunch_predicts() == label;
        let mut applying = self.holding & self.of_rules;
        while applying != 0 {
            let rule = &mut self.rules[applying.trailing_zeros() as usize];
            rule.support += 1;
            rule.errors += u64::from(!label);
            applying &= applying - 1;
        }
    }

    /// Adopts `rules` and `hunch` after `row`. A rule that was already in force keeps its record.
    pub fn adopt(&mut self, rules: Vec<RuleRecord>, hunch: Vec<Condition>, row: u64) {
        let old = |new: &RuleRecord| self.rules.iter().find(|old| old.when == new.when).cloned();
        let is_same = rules.len() == self.rules.len() && rules.iter().all(|new| old(new).is_some());
        let (since, errors) = if is_same { (self.since, self.errors) } else { (row, 0) };
        let rules = rules.into_iter().map(|new| old(&new).unwrap_or(new)).collect();
        *self = Rules { since, errors, ..Rules::new(rules, hunch) };
    }

    pub fn is_sound(&self) -> bool {
        are_counts(self.rules.iter().flat_map(|rule| [rule.support, rule.errors]))
            && are_counts([self.errors])
            && self.rules.len() + self.hunch.len() <= Set::BITS as usize
    }
}
