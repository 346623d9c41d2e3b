//! Every trial of a search, finished or not, as rows of one table.

use std::ops::Index;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::explain::error::Error;
use crate::explain::run::{Outcome, Purpose, Run, Symptom};
use crate::explain::space::Domain;
use crate::fit::Table;
use crate::logic::Assignment;

pub struct Log {
    /// The features of each trial, in the order asked.
    pub table: Table,
    /// The rows of the trials that are outstanding.
    pub pending: Vec<usize>,
    /// The finished runs in the order told, and their rows.
    pub runs: Vec<Run>,
    pub told: Vec<usize>,
    entries: Vec<Entry>,
    /// The rows of each configuration, cancelled ones too.
    configurations: IndexMap<Assignment, Vec<usize>, FxBuildHasher>,
    rows: FxHashMap<usize, usize>,
    pub last_number: usize,
}

pub struct Entry {
    pub number: usize,
    /// `None` for a run that was recalled.
    pub purpose: Option<Purpose>,
    /// Trials of the same configuration have the same number here.
    pub configuration: usize,
    /// Whether no other trial was outstanding at any time with it.
    pub alone: bool,
    pub outcome: Option<Outcome>,
    pub symptom: Option<Symptom>,
    pub value: Option<f64>,
}

impl Log {
    pub fn new(domain: &Domain) -> Log {
        let table = Table::new(domain.features(&domain.free).len());
        let (pending, runs, told, entries, configurations, rows) = Default::default();
        Log { table, pending, runs, told, entries, configurations, rows, last_number: 0 }
    }

    /// The number for a new trial.
    pub fn next_number(&self) -> usize {
        self.last_number.saturating_add(1)
    }

    /// The row of the finished or outstanding trial with this number.
    pub fn row(&self, number: usize) -> Option<usize> {
        self.rows.get(&number).copied()
    }

    pub fn configuration(&self, row: usize) -> &Assignment {
        self.configurations.get_index(self[row].configuration).expect("each entry has one").0
    }

    /// The distinct configurations, in the order of [`Entry::configuration`].
    pub fn configurations(&self) -> impl Iterator<Item = &Assignment> {
        self.configurations.keys()
    }

    /// The first of `rows` with each configuration.
    pub fn distinct(&self, rows: impl Iterator<Item = usize>) -> impl Iterator<Item = usize> {
        rows.unique_by(|&row| self[row].configuration)
    }

    /// The rows of exactly the configuration `x`.
    pub fn rows_of(&self, x: &Assignment) -> &[usize] {
        self.configurations.get(x).map_or(&[], Vec::as_slice)
    }

    /// The rows with the same configuration as `row`, which is one of them.
    pub fn twins(&self, row: usize) -> &[usize] {
        &self.configurations[self[row].configuration]
    }

    /// Adds an outstanding trial, and returns its entry.
    pub fn start(&mut self, number: usize, x: &Assignment, domain: &Domain) -> &mut Entry {
        let row = self.table.len();
        self.table.push(&domain.features(x));
        let place = self.configurations.entry(x.clone());
        let (configuration, alone) = (place.index(), self.pending.is_empty());
        place.or_default().push(row);
        self.pending.iter().for_each(|&other| self.entries[other].alone = false);
        self.pending.push(row);
        self.rows.insert(number, row);
        self.last_number = self.last_number.max(number);
        let (purpose, outcome, symptom, value) = Default::default();
        self.entries.push(Entry { number, purpose, configuration, alone, outcome, symptom, value });
        &mut self.entries[row]
    }

    /// Adds finished runs, each with whether it was alone. They get their rows in the order asked,
    /// so that all that follows from the log is as it was when they were made.
    pub fn recall(&mut self, runs: &[(Run, bool)], domain: &Domain) {
        let outstanding = std::mem::take(&mut self.pending);
        for (run, alone) in runs.iter().sorted_by_key(|(run, _)| run.number) {
            let entry = self.start(run.number, &run.configuration, domain);
            (entry.alone, entry.outcome) = (*alone, Some(run.outcome));
            self.pending.clear();
        }
        self.told.extend(runs.iter().map(|(run, _)| self.rows[&run.number]));
        self.runs.extend(runs.iter().map(|(run, _)| run.clone()));
        self.pending = outstanding;
    }

    /// The entry of the trial with this number.
    pub fn entry(&mut self, number: usize) -> Result<&mut Entry, Error> {
        let row = self.row(number).ok_or(Error::UnknownRun(number))?;
        Ok(&mut self.entries[row])
    }

    /// Ends an outstanding trial. With no outcome, it is as if it had never been asked for.
    pub fn finish(&mut self, number: usize, outcome: Option<Outcome>) -> Result<(), Error> {
        let at = self.pending.iter().position(|&row| self[row].number == number);
        let row = self.pending.remove(at.ok_or(Error::UnknownRun(number))?);
        self.entries[row].outcome = outcome;
        match outcome {
            Some(outcome) => {
                let configuration = self.configuration(row).clone();
                self.runs.push(Run { number, configuration, outcome });
                self.told.push(row);
            }
            None => _ = self.rows.remove(&number),
        }
        Ok(())
    }
}

impl Index<usize> for Log {
    type Output = Entry;

    fn index(&self, row: usize) -> &Entry {
        &self.entries[row]
    }
}
