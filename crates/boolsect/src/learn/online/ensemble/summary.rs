//! What an [`Ensemble`] has learned.

use std::cmp::Reverse;

use itertools::Itertools;
use serde::Serialize;

use super::cuts::{explained, residuals};
use super::induction::Theory;
use super::vocabulary::Vocabulary;
use super::vote::{REGRESSION, RULES, WINNOW};
use super::{Condition, Ensemble};

/// How well the rules describe the stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Fit {
    /// They fit every row that was kept, and every row since they were adopted.
    Exact,
    /// They make errors, but fewer than a constant, and weights do no better.
    Approximate,
    /// They fit every row, but the rows are so few that this may be chance. They have no records.
    Tentative,
    /// No short rule fits. The rules are only the best that were found.
    None,
}

/// One rule for label 1, with its record.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RuleRecord {
    /// When it applies.
    pub when: Condition,
    /// The row after which it was adopted.
    pub since: u64,
    /// The rows to which it applies: the kept rows that made it, and every labelled row since.
    pub support: u64,
    /// Those of them with label 0.
    pub errors: u64,
}

/// An attribute or a number that bears on the label.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Weighty {
    /// Its name.
    pub attribute: String,
    /// What its presence adds to the log-odds of label 1.
    pub weight: f32,
    /// For a number, the weight is of a rise by this much: one standard deviation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub per: Option<f64>,
}

/// What has been learned. Rows are numbered over all that the learner has learned from.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    /// How well the rules describe the stream.
    pub fit: Fit,
    /// The label is 1 when any of these holds.
    pub rules: Vec<Condition>,
    /// The same rules, each with its record.
    pub rule_records: Vec<RuleRecord>,
    /// The row after which any rule last came or went.
    pub rules_since: u64,
    /// The rows since then that the rules got wrong.
    pub rules_errors: u64,
    /// The size of the random sample of rows that is kept.
    pub sample_rows: usize,
    /// The rows in it that the rules get wrong.
    pub sample_errors: usize,
    /// The row at which the labels last changed their meaning. The rules ignore earlier rows.
    pub changed_at: Option<u64>,
    /// If no short rule fits, the attributes that bear on the label most surely.
    pub weightiest: Vec<Weighty>,
    /// The number of rows learned from.
    pub rows_learned: u64,
    /// The number of attributes that have weights.
    pub attributes: usize,
    /// False once the memory cap has made it forget attributes.
    pub bound_holds: bool,
}

/// A hunch with more terms than this has only memorised its rows.
const SHORT_HUNCH: usize = 12;

/// So many weights are shown, if each goes with the label by so many standard errors.
const WEIGHTS: usize = 10;
const BORNE_OUT: f64 = 4.0;

impl Ensemble {
    /// What it has learned so far.
    pub fn summary(&self) -> Summary {
        let Theory { rules, sample, changed_at } = &self.induction.theory;
        let mut rule_records = rules.records().to_vec();
        rule_records.sort_by_key(|record| (Reverse(record.support), record.since));
        let mut conditions = rule_records.iter().map(|record| record.when.clone()).collect_vec();
        let (mut rules_since, mut rules_errors) = (rules.since, rules.errors);
        let mut sample_errors = sample.random().iter().filter(|example| !example.is_fitted).count();

        let fit = self.fit(sample_errors);
        if fit == Fit::Tentative {
            conditions = rules.hunch().to_vec();
            rule_records.clear();
            (rules_since, rules_errors, sample_errors) = (self.rows, 0, 0);
        } else if fit == Fit::None && conditions.iter().any(|when| when.0.is_empty()) {
            // That label 1 is the commoner one is no rule.
            (conditions, rule_records) = (Vec::new(), Vec::new());
            let ones = sample.random().len() - sample_errors;
            (rules_since, rules_errors, sample_errors) = (self.rows, 0, ones);
        }
        Summary {
            fit,
            rules: conditions,
            rule_records,
            rules_since,
            rules_errors,
            sample_rows: sample.random().len(),
            sample_errors,
            changed_at: *changed_at,
            weightiest: if fit == Fit::None { self.weightiest() } else { Vec::new() },
            rows_learned: self.rows,
            attributes: self.linear.len(),
            bound_holds: !self.has_forgotten,
        }
    }

    /// The surest weights, of those that the sample bears out. Weights can be sure and yet say
    /// nothing, as when the values of a column all offset the constant.
    fn weightiest(&self) -> Vec<Weighty> {
        let (weightiest, rows) =
            (self.linear.weightiest(4 * WEIGHTS), self.induction.theory.sample.random());
        let mut names = Vocabulary::default();
        let places =
            weightiest.iter().map(|weighty| names.insert(&weighty.attribute)).collect_vec();
        // For each name, its presence and then its number, row by row.
        let mut columns = vec![[Vec::new(), Vec::new()]; names.len()];
        for (row, example) in rows.iter().enumerate() {
            let attributes = example.attributes.get();
            names.find_all(attributes, |name| columns[name as usize][0].push((1.0, row)));
            for (name, value) in attributes.numbers() {
                names
                    .get(name.as_bytes())
                    .inspect(|&name| columns[name as usize][1].push((value, row)));
            }
        }
        let [labels, ..] = residuals(&rows.iter().collect_vec());
        let variance = labels.iter().map(|label| label * label).sum::<f64>() / labels.len() as f64;
        let is_borne_out = |(weighty, place): &(Weighty, u32)| {
            let column = &mut columns[*place as usize][usize::from(weighty.per.is_some())];
            column.dedup_by_key(|&mut (_, row)| row);
            explained(column, &labels) > BORNE_OUT * BORNE_OUT * variance
        };
        let shown = weightiest.into_iter().zip(places).filter(is_borne_out);
        shown.map(|(weighty, _)| weighty).take(WEIGHTS).collect()
    }

    fn fit(&self, sample_errors: usize) -> Fit {
        let Theory { rules, sample, .. } = &self.induction.theory;
        let ones = sample.random().iter().filter(|example| example.label).count();
        let constant_errors = ones.min(sample.random().len() - ones);
        let keeps_up = |&rival: &usize| self.vote.keeps_up(RULES, rival);
        if sample.random().is_empty() {
            Fit::None
        } else if sample.unfitted() == 0 && rules.errors == 0 {
            Fit::Exact
        } else if sample_errors < constant_errors && [REGRESSION, WINNOW].iter().all(keeps_up) {
            Fit::Approximate
        } else if rules.hunch_fits && rules.hunch().len() <= SHORT_HUNCH {
            Fit::Tentative
        } else {
            Fit::None
        }
    }
}
