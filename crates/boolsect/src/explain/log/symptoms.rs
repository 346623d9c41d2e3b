//! Which failures are alike, by what they say went wrong.

use std::cmp::Reverse;

use indexmap::IndexMap;
use itertools::Itertools;

use super::facts::Facts;
use super::trials::Log;
use crate::explain::tuning::{MOST_SYMPTOMS, NEVER_REPEATS};
use crate::fit::Mask;
use crate::logic::Assignment;

/// The errors of each failure that has a symptom, less what has been seen to vary by itself.
#[derive(Default)]
pub struct Symptoms<'a>(IndexMap<usize, Vec<&'a str>>);

impl<'a> Symptoms<'a> {
    pub fn new(log: &'a Log, failed: &Mask) -> Symptoms<'a> {
        let errors =
            |row: usize| Some(log[row].symptom.as_ref()?.errors.iter().map(String::as_str));
        let rows = failed.rows().filter_map(|row| Some((row, errors(row)?.collect_vec())));
        let mut rows: IndexMap<_, _> = rows.collect();

        // Repeats of one configuration that each say something new agree only in their first words.
        let seen = rows.values().map(|errors| errors[0]).counts();
        let twins = |row| log.twins(row).iter().filter_map(|twin| Some(rows.get(twin)?[0]));
        let varies = |&row: &usize| twins(row).count() > 1 && twins(row).all(|e| seen[e] == 1);
        let stems = rows.keys().copied().filter(varies).filter_map(|row| twins(row).reduce(stem));
        let stems = stems.sorted_by_key(|stem| stem.len()).collect_vec();
        for error in rows.values_mut().flatten() {
            *error = stems.iter().find(|&stem| error.starts_with(stem)).unwrap_or(error);
        }

        // Symptoms that no two configurations share tell nothing.
        let distinct = rows.iter().map(|(&row, errors)| (log[row].configuration, errors[0]));
        let distinct = distinct.unique().map(|(_, error)| error).collect_vec();
        let useless = distinct.len() >= NEVER_REPEATS && distinct.iter().all_unique();
        Symptoms(if useless { IndexMap::new() } else { rows })
    }

    /// The failures that share an error with the usual symptom of `x`. One whose symptom is unknown
    /// is like any other.
    pub fn like(&self, x: &Assignment, facts: &Facts) -> Mask {
        let own = facts.log.rows_of(x).iter().filter_map(|row| self.0.get(row)).collect_vec();
        let usual = own.iter().max_by_key(|errors| {
            let same = |other: &&Vec<&str>| other[0] == errors[0];
            (own.iter().copied().filter(same).count(), self.0.values().filter(same).count())
        });
        let differs =
            |errors: &Vec<&str>| usual.is_some_and(|u| !errors.iter().any(|e| u.contains(e)));
        facts.table.mask(facts.failed.rows().filter(|row| !self.0.get(row).is_some_and(differs)))
    }

    /// The failures by their first error, in the order in which those were met. The rarest of very
    /// many, and those whose symptom is unknown, are one group.
    pub fn groups(&self, facts: &Facts) -> Vec<Mask> {
        let groups = self.0.iter().map(|(&row, errors)| (errors[0], row)).into_group_map();
        let commonest = |rows: &Vec<usize>| (Reverse(rows.len()), rows[0]);
        let groups = groups.into_values().k_smallest_by_key(MOST_SYMPTOMS, commonest).sorted();
        let mut groups = groups.map(|rows| facts.table.mask(rows)).collect_vec();
        let rest = groups.iter().fold(facts.failed.clone(), |rest, group| rest.minus(group));
        groups.extend((!rest.is_empty()).then_some(rest));
        groups
    }

    /// Whether the symptom of this failure is known, and tells anything.
    pub fn knows(&self, row: usize) -> bool {
        self.0.contains_key(&row)
    }
}

/// The first words that two errors share.
fn stem<'a>(a: &'a str, b: &'a str) -> &'a str {
    let words = a.split_inclusive(' ').zip(b.split_inclusive(' '));
    &a[..words.take_while(|(a, b)| a == b).map(|(word, _)| word.len()).sum()]
}
