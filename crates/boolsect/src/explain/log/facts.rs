//! What the runs show, apart from any formula: which of them are evidence, and of what.

use std::sync::Arc;

use itertools::Itertools;
use rand::SeedableRng;
use serde::Serialize;

use super::company::{Company, company};
use super::outage::{self, streaks};
use super::promises::{Contradiction, Order, order};
use super::symptoms::Symptoms;
use super::trials::Log;
use crate::Random;
use crate::explain::options::{Options, Repeatability};
use crate::explain::rerun::Rate;
use crate::explain::run::Outcome;
use crate::explain::space::Domain;
use crate::fit::{Mask, Table};
use crate::logic::Assignment;

/// Runs that are no evidence, because they were not about their knobs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SetAside {
    /// What was wrong with them.
    pub reason: Reason,
    /// Their numbers, in the order told.
    pub runs: Vec<usize>,
}

/// Why runs were set aside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Reason {
    /// They all ended so, even those of configurations that end otherwise.
    Outage(Outcome),
    /// The first failure, or the first pass, never came back, however often it was repeated.
    Accident,
    /// Runs side by side disturb each other. The search goes on with one at a time.
    Interference,
}

pub struct Facts<'a> {
    pub options: &'a Options,
    pub domain: &'a Arc<Domain>,
    pub log: &'a Log,
    pub table: &'a Table,
    /// The rows that are evidence.
    pub passed: Mask,
    pub failed: Mask,
    pub untestable: Mask,
    /// The runs that could not tell, though another of their configuration could.
    pub skipped_by_accident: Mask,
    pub pending: Mask,
    pub set_aside: Vec<SetAside>,
    /// The latest streak of runs that ended alike, and the runs before it that are in no outage.
    pub streak: &'a [usize],
    pub before: Vec<usize>,
    /// Whether that streak is an outage, so that nothing can be learned until a repair.
    pub in_outage: bool,
    /// Whether it is all that speaks against a steady black box, so that it may be one.
    pub streak_wavers: bool,
    /// A row to repeat alone, while it is open what is to blame for a contradiction.
    pub dispute: Option<usize>,
    /// Whether one configuration may both fail and pass.
    pub flaky: bool,
    /// Whether that was promised, and no run has broken the promise.
    pub monotone: bool,
    pub broken: Vec<Contradiction>,
    pub symptoms: Symptoms<'a>,
}

impl<'a> Facts<'a> {
    pub fn new(options: &'a Options, domain: &'a Arc<Domain>, log: &'a Log) -> Facts<'a> {
        let table = &log.table;
        let mut facts = Facts {
            options,
            domain,
            log,
            table,
            passed: table.none(),
            failed: table.none(),
            untestable: table.none(),
            pending: table.mask(log.pending.iter().copied()),
            set_aside: Vec::new(),
            streak: &[],
            before: Vec::new(),
            in_outage: false,
            streak_wavers: false,
            dispute: None,
            flaky: options.repeatability == Repeatability::Flaky,
            skipped_by_accident: table.none(),
            monotone: options.monotone,
            broken: Vec::new(),
            symptoms: Symptoms::default(),
        };
        for &row in &log.told {
            match log[row].outcome {
                Some(Outcome::Pass) => facts.passed.insert(row),
                Some(Outcome::Fail) => facts.failed.insert(row),
                _ => facts.untestable.insert(row),
            }
        }
        facts.set_outages_aside();
        if options.repeatability == Repeatability::Unknown {
            facts.weigh_company();
        }
        if facts.dispute.is_none() {
            facts.set_bursts_aside();
        }
        facts.confront_repeats();
        if options.monotone {
            facts.confront_order();
        }
        facts.symptoms = Symptoms::new(log, &facts.failed);
        facts
    }

    fn set_outages_aside(&mut self) {
        let log = self.log;
        for streak in streaks(log) {
            if !self.in_outage {
                self.before.extend(self.streak);
            }
            (self.streak, self.in_outage) = (streak, outage::is_outage(log, &self.before, streak));
            let Some(outcome) = log[streak[0]].outcome.filter(|_| self.in_outage) else { continue };
            // One run that went the other way is too little to show what the black box was like.
            let others = self.before.iter().filter(|&&row| log[row].outcome != Some(outcome));
            match others.filter(|&&row| log[row].outcome != Some(Outcome::CannotTell)).exactly_one()
            {
                Ok(&only) if outcome != Outcome::CannotTell && self.is_unique(only) => {
                    self.in_outage = false;
                    self.discard(&[only], Reason::Accident);
                }
                _ => self.discard(streak, Reason::Outage(outcome)),
            }
        }
        let wavering = self.wavering(&self.failed, &self.passed);
        let first = self.streak.first().copied().unwrap_or(0);
        let earlier = |row: usize| log.twins(row).iter().filter(move |&&twin| twin < first);
        let within_streak = |&row: &usize| earlier(row).filter_map(|&t| log[t].outcome).all_equal();
        self.streak_wavers = !self.flaky
            && !wavering.is_empty()
            && wavering.iter().all(within_streak)
            && self.streak_test().0.len() > 1;
    }

    fn weigh_company(&mut self) {
        let kept = self.tested().or(&self.untestable);
        match company(self.log, &kept, self.options.tolerance()) {
            Company::Harmless => {}
            Company::InDoubt(row) => self.dispute = Some(row),
            Company::Harmful => {
                let crowded = kept.rows().filter(|&row| !self.log[row].alone).collect_vec();
                self.discard(&crowded, Reason::Interference);
            }
        }
    }

    fn set_bursts_aside(&mut self) {
        if let Some(burst) =
            outage::burst(self.log, &self.wavering(&self.untestable, &self.tested()))
        {
            self.discard(burst, Reason::Outage(Outcome::CannotTell));
        }
        let wavering = self.wavering(&self.failed, &self.passed);
        if let Some(burst) = outage::burst(self.log, &wavering).filter(|_| !self.flaky) {
            self.discard(burst, Reason::Outage(Outcome::Fail));
        }
    }

    fn confront_repeats(&mut self) {
        let accidents = self.wavering(&self.untestable, &self.tested());
        accidents.iter().for_each(|&row| self.untestable.remove(row));
        self.skipped_by_accident = self.table.mask(accidents);
        if !self.flaky
            && let Some(&failure) = self.wavering(&self.failed, &self.passed).first()
            && let Some(&pass) = self.log.twins(failure).iter().find(|&&t| self.passed.contains(t))
        {
            let (failing, passing) = (self.log[failure].number, self.log[pass].number);
            self.broken.push(Contradiction::NotDeterministic { failing, passing });
            self.flaky = true;
        }
    }

    fn confront_order(&mut self) {
        let repeats = if self.flaky { Repeatability::Flaky } else { self.options.repeatability };
        match order(self.log, [&self.failed, &self.passed], repeats) {
            Order::Holds => {}
            Order::InDoubt(row) => self.dispute = self.dispute.or(Some(row)),
            Order::Broken(pair) => {
                let [failing, passing] = pair.map(|row| self.log[row].number);
                self.broken.push(Contradiction::NotMonotone { failing, passing });
                self.monotone = false;
            }
        }
    }

    fn discard(&mut self, rows: &[usize], reason: Reason) {
        for labelled in [&mut self.passed, &mut self.failed, &mut self.untestable] {
            rows.iter().for_each(|&row| labelled.remove(row));
        }
        let runs = rows.iter().map(|&row| self.log[row].number).collect();
        self.set_aside.push(SetAside { reason, runs });
    }

    /// Whether no other run of the configuration of `row` ended as it did.
    fn is_unique(&self, row: usize) -> bool {
        self.log
            .twins(row)
            .iter()
            .all(|&t| t == row || self.log[t].outcome != self.log[row].outcome)
    }

    /// The rows of `these` that have a twin among `those`.
    fn wavering(&self, these: &Mask, those: &Mask) -> Vec<usize> {
        let has_twin = |&row: &usize| self.log.twins(row).iter().any(|&twin| those.contains(twin));
        these.rows().filter(has_twin).collect()
    }

    /// Whether runs were set aside for this reason.
    pub fn suffered(&self, reason: Reason) -> bool {
        self.set_aside.iter().any(|runs| runs.reason == reason)
    }

    /// The controls for the latest streak, and how many runs of them show an outage.
    pub fn streak_test(&self) -> (Vec<usize>, usize) {
        outage::test(self.log, &self.before, self.streak.first().and_then(|&r| self.log[r].outcome))
    }

    /// The runs that gave a verdict.
    pub fn tested(&self) -> Mask {
        self.passed.or(&self.failed)
    }

    /// The evidence, and the trials that are outstanding.
    pub fn tried(&self) -> Mask {
        self.tested().or(&self.untestable).or(&self.pending)
    }

    /// How many runs with the configuration of `row` are among `rows`.
    pub fn count(&self, row: usize, rows: &Mask) -> usize {
        self.log.twins(row).iter().filter(|&&twin| rows.contains(twin)).count()
    }

    /// How many runs of `x` are among `rows`.
    pub fn count_of(&self, x: &Assignment, rows: &Mask) -> usize {
        self.log.rows_of(x).first().map_or(0, |&row| self.count(row, rows))
    }

    pub fn is_new(&self, x: &Assignment) -> bool {
        self.count_of(x, &self.tried()) == 0
    }

    /// Whether `x` could not tell, so often that it is not to be run again.
    pub fn given_up(&self, x: &Assignment) -> bool {
        let rate = if self.skipped_by_accident.is_empty() { Rate::ALWAYS } else { Rate::EVEN };
        let verdict = |row| self.passed.contains(row) || self.failed.contains(row);
        let skipped = |row| self.untestable.contains(row) || self.skipped_by_accident.contains(row);
        let latest = self.log.rows_of(x).iter().rev().take_while(|&&row| !verdict(row));
        latest.filter(|&&row| skipped(row)).count() >= rate.glance()
    }

    /// Whether runs of the configuration of `row` that were made alone keep failing to tell.
    pub fn is_in_vain(&self, row: usize) -> bool {
        let twins = self.log.twins(row).iter().map(|&twin| &self.log[twin]);
        let in_vain = twins.filter(|twin| twin.alone && twin.outcome == Some(Outcome::CannotTell));
        in_vain.count() >= Rate::EVEN.glance()
    }

    /// Whether the latest run was made beside others.
    pub fn is_crowded(&self) -> bool {
        self.log.told.last().is_some_and(|&row| !self.log[row].alone)
    }

    /// The one of `rows` with the fewest switches on.
    pub fn plainest(&self, rows: &Mask) -> Option<usize> {
        rows.rows().min_by_key(|&row| self.log.configuration(row).count_ones())
    }

    /// The first of `rows` with each configuration.
    pub fn distinct(&self, rows: &Mask) -> Mask {
        self.table.mask(self.log.distinct(rows.rows()))
    }

    /// The configuration of each of `rows`.
    pub fn among(&self, rows: &Mask) -> Vec<(usize, &'a Assignment)> {
        rows.rows().map(|row| (row, self.log.configuration(row))).collect()
    }

    /// Random numbers that depend on the seed alone, so that a check is the same whenever it is made.
    pub fn rng(&self) -> Random {
        Random::seed_from_u64(self.options.seed)
    }
}
