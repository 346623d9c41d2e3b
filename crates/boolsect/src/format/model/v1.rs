//! Version 1 of the model file, which is only read, and how it becomes version 2.

use std::borrow::Cow;

use serde::Deserialize;

use super::names::Names;
use super::{FORMAT, v2};
use crate::learn::online::{OwnedAttributes, split_number};

#[derive(Deserialize)]
pub(super) struct File {
    layout: Layout,
    learner: Learner,
}

#[derive(Deserialize)]
struct Layout {
    label: Option<String>,
    positive: Option<String>,
    text: Vec<String>,
    ignore: Vec<String>,
    /// The earliest files do not say, and tell `137.0` from `137`.
    literal_numbers: Option<bool>,
}

#[derive(Deserialize)]
struct Learner {
    seed: u64,
    memory: usize,
    rows: u64,
    outclassed: u64,
    has_forgotten: bool,
    vote: [u8; 4],
    induction: Induction,
    linear: Linear,
}

/// Its counts of when the next fit is due have no meaning now, so the next mistake brings one.
#[derive(Deserialize)]
struct Induction {
    theory: Theory,
    shelf: Option<Shelf>,
    drift: v2::Change,
}

#[derive(Deserialize)]
struct Shelf {
    theory: Theory,
    since: u64,
    lead: usize,
}

#[derive(Deserialize)]
struct Theory {
    rules: Rules,
    sample: Sample,
    changed_at: Option<u64>,
}

#[derive(Deserialize)]
struct Rules {
    attributes: Vec<String>,
    rules: Vec<Rule>,
    since: u64,
    errors: u64,
    hunch: Vec<Term>,
    hunch_fits: bool,
}

/// 2i asks for attribute i, and 2i + 1 for its absence.
type Term = Vec<usize>;

#[derive(Deserialize)]
struct Rule {
    when: Term,
    since: u64,
    support: u64,
    errors: u64,
}

/// A row is as in version 2, without numbers.
#[derive(Deserialize)]
struct Sample {
    random: Vec<v2::Row<'static>>,
    mistakes: Vec<v2::Row<'static>>,
    offered: usize,
}

#[derive(Deserialize)]
struct Linear {
    attributes: Names<'static>,
    regression: Vec<v2::Weight>,
    winnow: Winnow,
}

#[derive(Deserialize)]
struct Winnow {
    threshold: f64,
    values: Vec<f64>,
}

impl File {
    /// The same model in version 2, unless a rule asks for an attribute that is not listed.
    pub fn upgrade(self) -> Option<v2::File<'static>> {
        let Layout { label, positive, text, ignore, literal_numbers } = self.layout;
        let Learner { induction, linear, vote: [rules, hunch, regression, winnow], .. } =
            self.learner;
        let former = match induction.shelf {
            Some(Shelf { theory, since, lead }) => {
                Some(v2::Former { until: since, lead, theory: theory.upgrade(&text)? })
            }
            None => None,
        };
        Some(v2::File {
            format: FORMAT.to_owned(),
            version: 2,
            seed: self.learner.seed,
            memory: self.learner.memory,
            rows_learned: self.learner.rows,
            bound_holds: !self.learner.has_forgotten,
            theory: induction.theory.upgrade(&text)?,
            former,
            reading: v2::Reading {
                label,
                positive,
                negative: None,
                text,
                ignore,
                no_header: false,
                literal_numbers: literal_numbers.unwrap_or(true),
            },
            weights: v2::Weights {
                attributes: linear.attributes,
                regression: linear.regression,
                winnow: linear.winnow.values.into(),
                winnow_threshold: linear.winnow.threshold,
            },
            numbers: Vec::new(),
            interactions: None,
            progress: Some(v2::Progress {
                lags: v2::Lags { rules, hunch, regression, winnow },
                regression_behind: self.learner.outclassed,
                change: induction.drift,
                fitting: v2::Fitting::default(),
            }),
        })
    }
}

impl Theory {
    /// The kept rows get the numbers that their names spell, except in the columns of `text`.
    fn upgrade(self, text: &[String]) -> Option<v2::Theory<'static>> {
        let Theory { rules, sample, changed_at } = self;
        let test = |lit: &usize| {
            let name = rules.attributes.get(lit / 2)?.clone();
            Some(v2::Test { name, above: None, is: lit.is_multiple_of(2) })
        };
        let tests = |term: &Term| term.iter().map(test).collect::<Option<Vec<_>>>();
        let rule = |&Rule { ref when, since, support, errors }| {
            Some(v2::Rule { when: tests(when)?, since, support, errors })
        };
        let with_numbers = |row: v2::Row<'static>| {
            let names = row.attributes.get().iter();
            let is_measured = |(name, _): &(&str, f64)| !text.iter().any(|column| column == name);
            let numbers = names.clone().filter_map(split_number).filter(is_measured);
            v2::Row { attributes: Cow::Owned(OwnedAttributes::new(names, numbers)), ..row }
        };
        Some(v2::Theory {
            rules: rules.rules.iter().map(rule).collect::<Option<_>>()?,
            since: rules.since,
            errors: rules.errors,
            hunch: rules.hunch.iter().map(tests).collect::<Option<_>>()?,
            hunch_fits: rules.hunch_fits,
            changed_at,
            drawn_from: sample.offered,
            sample: sample.random.into_iter().map(with_numbers).collect(),
            mistakes: sample.mistakes.into_iter().map(with_numbers).collect(),
        })
    }
}
