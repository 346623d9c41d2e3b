//! The finished runs, and the failure sought as they define it.

use std::fmt;

use boolsect::explain::Outcome;
use boolsect::format::printable;
use boolsect::logic::Assignment;
use indexmap::IndexMap;
use itertools::Itertools;

use crate::ending::{CANNOT_TELL, outcome_name};
use crate::{Ending, Failure, Observation};

/// A finished run, but for its configuration, which the search holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// Its number.
    pub run: usize,
    /// How it ended.
    pub observation: Observation,
    /// What that means.
    pub outcome: Outcome,
}

/// Unless the user has named the failure sought, it is the ending of the first failing run of a
/// configuration given as failing, or else of the first failing run of all, unless that was an
/// accident. So outcomes are never stored: a later run can change those of earlier ones.
#[derive(Default)]
pub(crate) struct History {
    failure: Failure,
    records: Vec<Record>,
    learned: Option<Ending>,
    given_as_failing: Vec<Assignment>,
    /// The places in `records` of each configuration.
    twins: IndexMap<Assignment, Vec<usize>>,
    /// For each way of failing, the places of its runs and of their configurations.
    endings: IndexMap<Ending, Vec<(usize, usize)>>,
}

/// A failure that passes so often when it is repeated is rarer than one run in five.
const PASSES_OF_AN_ACCIDENT: usize = 21;

/// So many failures in a row and never again are an outage, if one of their configurations passes.
const RUNS_OF_AN_OUTAGE: usize = 8;

impl History {
    pub fn new(failure: Failure, given_as_failing: &[Assignment]) -> History {
        History { failure, given_as_failing: given_as_failing.to_vec(), ..History::default() }
    }

    /// Adds a run of `x`, and returns whether that has changed the outcome of an earlier one.
    pub fn push(&mut self, run: usize, x: &Assignment, observation: Observation) -> bool {
        let place = self.records.len();
        let ending = observation.ending.clone();
        self.records.push(Record { run, outcome: self.judge(&observation), observation });
        if !self.failure.is_open() || ending.is_said() {
            return false;
        }
        let twins = self.twins.entry(x.clone());
        let configuration = twins.index();
        twins.or_default().push(place);
        if ending.is_failure() {
            self.endings.entry(ending).or_default().push((place, configuration));
        }
        let sought = self.sought();
        let before = std::mem::replace(&mut self.learned, sought);
        if before == self.learned {
            return false;
        }
        let mut revised = false;
        for (i, record) in self.records.iter_mut().enumerate() {
            record.outcome = self.failure.judge(&record.observation, self.learned.as_ref());
            revised |= record.outcome != self.failure.judge(&record.observation, before.as_ref())
                && i < place;
        }
        revised
    }

    /// Takes the outcomes as the search sees them, which tells failures apart by their symptoms.
    pub fn relabel(&mut self, outcomes: Vec<Outcome>) {
        for (record, outcome) in self.records.iter_mut().zip(outcomes) {
            record.outcome = outcome;
        }
    }

    fn sought(&self) -> Option<Ending> {
        let given = self.given_as_failing.iter().filter_map(|x| self.twins.get(x)).flatten();
        let given = given.sorted().map(|&place| &self.records[place].observation.ending);
        let mut endings = given.filter(|ending| ending.is_failure()).chain(self.endings.keys());
        let first = endings.clone().next();
        endings.find(|ending| !self.was_accident(ending)).or(first).cloned()
    }

    /// Whether this ending came in one stretch of runs, and then not even for their configurations.
    fn was_accident(&self, ending: &Ending) -> bool {
        let runs = &self.endings[ending];
        let (first, last) = (runs[0].0, runs[runs.len() - 1].0);
        let later = runs.iter().flat_map(|&(_, x)| &self.twins[x]).filter(|&&place| place > last);
        let later = later.map(|&place| &self.records[place].observation.ending);
        let passes = if runs.len() < RUNS_OF_AN_OUTAGE { PASSES_OF_AN_ACCIDENT } else { 1 };
        last - first < runs.len()
            && (later.clone().any(Ending::is_failure)
                || later.filter(|ending| **ending == Ending::Exit(0)).count() >= passes)
    }

    pub fn judge(&self, observation: &Observation) -> Outcome {
        self.failure.judge(observation, self.learned.as_ref())
    }

    /// The runs, in the order in which they finished.
    pub fn records(&self) -> &[Record] {
        &self.records
    }

    pub fn failure_sought(&self) -> Option<String> {
        self.failure.describe(self.learned.as_ref())
    }

    /// The exit status, if every run so far looks as if the script itself were broken.
    pub fn broken(&self) -> Option<i32> {
        self.records.iter().try_fold(None, |_, r| self.failure.broken(&r.observation).map(Some))?
    }
}

impl Record {
    /// The outcome, the ending and the error, in words.
    pub(crate) fn verdict(&self) -> String {
        let seen = &self.observation;
        let outcome = seen
            .value
            .map_or(outcome_name(self.outcome).into(), |value| (value as f32).to_string());
        let matched = if seen.matched { ", pattern seen" } else { "" };
        let refusal = seen.remark.as_ref().filter(|_| seen.ending == Ending::Exit(CANNOT_TELL));
        let error = seen.error().or_else(|| Some(refusal?.split_whitespace().join(" ")));
        let error = error.map(|text| format!(" [{:.100}]", printable(&text))).unwrap_or_default();
        match seen.ending {
            Ending::Said(_) => format!("{outcome}{error}"),
            _ => format!("{outcome} ({}{matched}, {:.2} s){error}", seen.ending, seen.seconds),
        }
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "run {}: {}", self.run, self.verdict())
    }
}
