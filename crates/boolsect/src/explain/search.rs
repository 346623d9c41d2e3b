//! Ask and tell.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::error::Error;
use super::isolate::{self, Aim, Changes};
use super::log::{Facts, Log, Reason};
use super::options::Options;
use super::propose::Strategy;
use super::report::{self, Progress, Report};
use super::run::{Outcome, Purpose, Run, Step, Symptom, Trial};
use super::space::{Domain, Region, Space, legal};
use super::verify::Hypothesis;
use crate::Cancel;
use crate::logic::Dnf;

/// A search for what makes a black box fail. See the [module](super) for an example.
///
/// The same seed and the same calls of [`ask`](Self::ask) and [`tell`](Self::tell) give the same
/// runs. Asking for progress or a report changes nothing.
pub struct Search {
    options: Options,
    domain: Arc<Domain>,
    log: Log,
    strategy: Strategy,
}

impl Search {
    /// A search with no runs yet. Constraints that no configuration meets are refused here.
    pub fn new(space: Space, options: Options) -> Result<Search, Error> {
        Search::cancellable(space, options, &Cancel::new())
    }

    /// The same, but once `cancel` is cancelled the search stops thinking and gives no more trials.
    /// Its answer so far can still be read.
    pub fn cancellable(space: Space, options: Options, cancel: &Cancel) -> Result<Search, Error> {
        options.validate()?;
        let domain = legal(space, &options, cancel)?;
        let log = Log::new(&domain);
        let changes = Changes::new(&options, &domain)?;
        let strategy = Strategy::new(changes, &Facts::new(&options, &domain, &log));
        Ok(Search { options, domain, log, strategy })
    }

    /// What to do next. To keep several runs going, ask again before telling: each trial is chosen
    /// to add to what those still outstanding will show. A few must be run alone, and are waited for.
    pub fn ask(&mut self) -> Step {
        let Search { options, domain, log, strategy } = self;
        let facts = Facts::new(options, domain, log);
        let alone =
            |purpose| purpose == Some(Purpose::Control) || facts.suffered(Reason::Interference);
        let room = log.told.len() + log.pending.len() < options.run_limit()
            && !log.pending.iter().any(|&row| alone(log[row].purpose));
        let next =
            room.then(|| strategy.next(&facts)).flatten().filter(|_| !domain.cancel.is_cancelled());
        match next.filter(|&(purpose, _)| log.pending.is_empty() || !alone(Some(purpose))) {
            Some((purpose, configuration)) => {
                let number = log.next_number();
                log.start(number, &configuration, domain).purpose = Some(purpose);
                strategy.changes.iter_mut().for_each(|changes| changes.follow(log));
                Step::Run(Trial { number, configuration })
            }
            None if log.pending.is_empty() => Step::Done,
            None => Step::Wait,
        }
    }

    /// Records how the trial with this number ended.
    pub fn tell(&mut self, number: usize, outcome: Outcome) -> Result<(), Error> {
        self.log.finish(number, Some(outcome))
    }

    /// Says what went wrong in the failing run with this number. Do so before the next
    /// [`ask`](Self::ask). Isolating follows the failing configuration's symptom, and takes a run
    /// with another as one that cannot tell. The whole formula is of all failures, and gives each
    /// symptom its part.
    pub fn describe(&mut self, number: usize, symptom: Symptom) -> Result<(), Error> {
        self.log.entry(number).map(|entry| entry.symptom = Some(symptom))
    }

    /// Gives the passing run with this number its value, under [`Options::metric`]. Do so before the
    /// next [`ask`](Self::ask). A run without one cannot tell, nor can one whose value is negative.
    pub fn measure(&mut self, number: usize, value: f64) -> Result<(), Error> {
        let value = Some(value).filter(|value| value.is_finite() && *value >= 0.0);
        self.log.entry(number).map(|entry| entry.value = value)
    }

    /// Gives up an outstanding trial, as if it had never been asked for.
    pub fn cancel(&mut self, number: usize) -> Result<(), Error> {
        self.log.finish(number, None)
    }

    /// Records a run that was made earlier, such as one from a journal. Later trials are numbered
    /// after it.
    pub fn recall(&mut self, run: Run) -> Result<(), Error> {
        self.recall_all(vec![(run, true)])
    }

    /// The same for several runs in the order told, each with whether it [was alone](Self::is_alone).
    pub fn recall_all(&mut self, runs: Vec<(Run, bool)>) -> Result<(), Error> {
        let (mut anywhere, mut numbers) = (Region::anywhere(&self.domain), FxHashSet::default());
        for (Run { number, configuration, .. }, _) in &runs {
            self.domain.space.validate(configuration)?;
            if !anywhere.contains(configuration) {
                return Err(Error::BreaksRule { kind: "recalled", number: *number });
            }
            if self.log.row(*number).is_some() || !numbers.insert(number) {
                return Err(Error::DuplicateRun(*number));
            }
            // An earlier search with this seed drew its runs from the same random numbers.
            self.strategy.rng.jump();
        }
        self.log.recall(&runs, &self.domain);
        self.strategy.changes.iter_mut().for_each(|changes| changes.follow(&self.log));
        self.resume();
        Ok(())
    }

    /// Numbers the next trial after `number`, as when this search follows on another.
    pub fn number_after(&mut self, number: usize) {
        self.log.last_number = self.log.last_number.max(number);
    }

    /// Whether it can go no further until it is given more runs, or the black box is repaired.
    pub fn is_held_up(&self) -> bool {
        let at_its_limit = self.runs().len() >= self.options.run_limit();
        self.facts().in_outage || at_its_limit && !self.report().status.is_success()
    }

    /// Lets a search that has stopped in an outage try its controls again, as after a repair.
    /// Recalling a run does so too.
    pub fn resume(&mut self) {
        self.strategy.controls.resumed_at = Some(self.log.told.len());
    }

    /// Starts from the [`Report::guesses`] of an earlier search, once its runs are recalled. They
    /// are checked like any others, and ignored if they name what cannot vary.
    pub fn suggest(&mut self, fails: &Dnf, untestable: &Dnf) {
        let free = &self.domain.free;
        if fails.lits().chain(untestable.lits()).all(|l| l.var() < free.len() && free.get(l.var()))
        {
            let hypothesis = Hypothesis { fails: fails.clone(), untestable: untestable.clone() };
            let facts = Facts::new(&self.options, &self.domain, &self.log);
            self.strategy.guesses.start_from(hypothesis, &facts);
        }
    }

    /// Where the search stood at the last [`ask`](Self::ask).
    pub fn progress(&self) -> Progress {
        report::progress(&self.strategy, &self.facts())
    }

    /// The answer so far. It is incomplete until the checks have passed.
    pub fn report(&self) -> Report {
        let facts = self.facts();
        let changes = self.strategy.changes.as_ref();
        let found = changes.map(|changes| (changes, isolate::findings(Aim::Goal, changes, &facts)));
        if let Some((changes, found)) = found.as_ref().filter(|_| self.options.only_isolates()) {
            return report::isolated(changes, found, &facts);
        }
        if let Some((changes, found)) = self.strategy.count(&facts) {
            return report::isolated(&changes, &found, &facts);
        }
        let culprits = found.map(|(changes, found)| report::culprits(changes, &found, &facts));
        report::conclude(self.strategy.guesses.best(&facts), culprits.unwrap_or_default(), &facts)
    }

    /// The outcome of each of [`Search::runs`] as the goal sees it: while isolating, a failure with
    /// another symptom cannot tell, and a number fails if it is nearer to the failing end's.
    pub fn outcomes(&self) -> Vec<Outcome> {
        report::outcomes(self.strategy.changes.as_ref(), &self.facts())
    }

    /// The finished runs, in the order told.
    pub fn runs(&self) -> &[Run] {
        &self.log.runs
    }

    /// The finished run with this number.
    pub fn run(&self, number: usize) -> Option<&Run> {
        self.runs().iter().find(|run| run.number == number)
    }

    /// Why the trial with this number was asked for, unless it was recalled.
    pub fn purpose(&self, number: usize) -> Option<Purpose> {
        self.log[self.log.row(number)?].purpose
    }

    /// Whether the trial with this number has had no other outstanding beside it.
    pub fn is_alone(&self, number: usize) -> bool {
        self.log.row(number).is_some_and(|row| self.log[row].alone)
    }

    /// The knobs.
    pub fn space(&self) -> &Space {
        &self.domain.space
    }

    /// The options, as given.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// What the finished runs show.
    fn facts(&self) -> Facts<'_> {
        let mut facts = Facts::new(&self.options, &self.domain, &self.log);
        facts.pending = facts.table.none();
        facts
    }
}
