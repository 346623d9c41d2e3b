//! The loop that keeps workers busy with what the engine asks for.

use std::collections::HashMap;
use std::fs;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use boolsect::Cancelled;
use boolsect::explain::{Progress, Step, Trial};
use boolsect::logic::Assignment;
use itertools::Itertools;

use crate::workers::{Message, Recorder, SharedRecorder, Threads};
use crate::{Error, Reply, Session, Update, Workers};

/// How often the observer is called while nothing happens.
const TICK: Duration = Duration::from_millis(50);

/// When a run ends, others get this share of the typical run time to end too, up to the limit.
/// Runs that are chosen together, knowing all of the last round, tell far more.
const COURTESY: f32 = 0.1;
const COURTESY_LIMIT: Duration = Duration::from_secs(5);

/// A script counts as broken when it looks so in all of its first so many runs, or in all of a
/// search that ends sooner. One is too few, as a knob may call for a program that is missing.
const RUNS_TO_BE_BROKEN: usize = 4;

impl Session {
    /// Runs the command until the search is over, or else until the session is cancelled, which
    /// ends the runs that are going and gives [`Error::Cancelled`].
    ///
    /// `observe` is called after each run, and many times a second in between.
    pub fn drive(&mut self, observe: impl FnMut(Update)) -> Result<(), Error> {
        self.drive_on(&mut Threads::new(self.settings.jobs, &self.cancel), observe)
    }

    /// [`Session::drive`], with each run made by `workers`. Whatever stops it, the finished runs
    /// are kept, and it can be called again.
    pub fn drive_on(
        &mut self,
        workers: &mut dyn Workers,
        mut observe: impl FnMut(Update),
    ) -> Result<(), Error> {
        self.search.resume();
        let (outbox, inbox) = mpsc::channel();
        let journal = self.journal.clone();
        let mut driver = Driver {
            recorder: Arc::new(Mutex::new(Some(Recorder { journal: journal.clone(), outbox }))),
            progress: self.progress()?,
            shown: self.records().len(),
            session: self,
            workers,
            observe: &mut observe,
            inbox,
            size: 1,
            running: HashMap::new(),
            stale: false,
        };
        journal.guard(|| match (driver.search(), driver.stop()) {
            (Err(Error::Cancelled), Err(graver)) => Err(graver),
            (searched, stopped) => searched.and(stopped),
        })
    }
}

struct Driver<'a> {
    session: &'a mut Session,
    workers: &'a mut dyn Workers,
    observe: &'a mut dyn FnMut(Update),
    recorder: SharedRecorder,
    inbox: Receiver<Message>,
    /// How many runs to keep going.
    size: usize,
    /// For each outstanding trial, when it began and its configuration.
    running: HashMap<usize, (Instant, Assignment)>,
    /// Where the search stood when runs were last chosen.
    progress: Progress,
    /// How many finished runs the observer has seen.
    shown: usize,
    /// Whether the failure sought has changed, so that the engine holds wrong outcomes.
    stale: bool,
}

impl Driver<'_> {
    fn search(&mut self) -> Result<(), Error> {
        loop {
            if self.running.is_empty() && self.in_doubt() {
                self.settle()?;
            }
            if self.running.is_empty() {
                self.session.reconsider()?;
            }
            // All are chosen before any starts, so that runs of equal length also end together.
            let trials = self.choose()?;
            self.progress = self.session.progress()?;
            self.show(self.session.records().len())?;
            if self.running.is_empty() {
                if !self.session.advance()? {
                    return Ok(());
                }
                self.shown = self.session.records().len();
                self.progress = self.session.progress()?;
                continue;
            }
            trials.iter().try_for_each(|trial| self.launch(trial))?;
            self.workers.expect(self.progress.runs_left.saturating_sub(self.running.len()))?;
            self.collect()?;
        }
    }

    /// Whether nothing more may start until the runs that are going have ended.
    fn in_doubt(&self) -> bool {
        let history = &self.session.history;
        self.stale || history.records().len() >= RUNS_TO_BE_BROKEN && history.broken().is_some()
    }

    /// Tells the observer of the finished runs up to the first `count`, and looks at the token.
    fn show(&mut self, count: usize) -> Result<(), Cancelled> {
        let rounds = self.progress.runs_left.div_ceil(self.size);
        let typical = self.typical_time().filter(|_| self.progress.estimated);
        let time_left = typical.map(|typical| typical.saturating_mul(rounds as u32));
        let finished = &self.session.records()[std::mem::replace(&mut self.shown, count)..count];
        let (progress, running) = (&self.progress, self.running.len());
        (self.observe)(Update {
            stage: self.session.stage(),
            progress,
            finished,
            running,
            time_left,
        });
        self.session.cancel.check()
    }

    /// A trial for each idle worker.
    fn choose(&mut self) -> Result<Vec<Trial>, Error> {
        self.size = self.workers.size()?.max(1);
        let in_doubt = self.in_doubt();
        let mut trials = Vec::new();
        while !in_doubt
            && self.running.len() < self.size
            && let Step::Run(trial) = self.session.search.ask()
        {
            self.running.insert(trial.number, (Instant::now(), trial.configuration.clone()));
            trials.push(trial);
            self.show(self.shown)?;
        }
        Ok(trials)
    }

    fn launch(&mut self, trial: &Trial) -> Result<(), Error> {
        let (session, x) = (&mut *self.session, &trial.configuration);
        let job = session.settings.command.as_ref().map(|command| session.job(command, x));
        session.note_start(trial)?;
        let reply = Reply {
            run: trial.number,
            names: job.is_none().then(|| session.names(x)).flatten(),
            began: Instant::now(),
            recorder: Some(self.recorder.clone()),
        };
        self.running.entry(reply.run).and_modify(|(began, _)| *began = reply.began);
        self.workers.start(x, job, reply)
    }

    /// Waits for one run to end, and then briefly for any that are about to; or for more workers.
    fn collect(&mut self) -> Result<(), Error> {
        let mut deadline: Option<Instant> = None;
        loop {
            let left = deadline.map_or(TICK, |at| at.saturating_duration_since(Instant::now()));
            match self.inbox.recv_timeout(left.min(TICK)) {
                Ok(message) => {
                    self.receive(message)?;
                    deadline = Some(Instant::now() + self.courtesy());
                }
                Err(_) if left.is_zero() || self.workers.size()? > self.size => {
                    return Ok(());
                }
                Err(_) => self.show(self.shown)?,
            }
        }
    }

    /// How long to wait for more results: no time at all unless a run is near its typical end.
    fn courtesy(&self) -> Duration {
        let typical = self.typical_time().unwrap_or_default();
        let near = typical.mul_f32(1.0 - 2.0 * COURTESY)..typical.mul_f32(1.0 + 5.0 * COURTESY);
        match self.running.values().any(|(began, _)| near.contains(&began.elapsed())) {
            true => typical.mul_f32(COURTESY).min(COURTESY_LIMIT),
            false => Duration::ZERO,
        }
    }

    /// The median time of the latest runs.
    fn typical_time(&self) -> Option<Duration> {
        let latest = self.session.records().iter().rev().take(31);
        let times =
            latest.map(|record| record.observation.seconds).sorted_by(f32::total_cmp).collect_vec();
        Duration::try_from_secs_f32(times.get(times.len() / 2)?.min(1e9)).ok()
    }

    fn receive(&mut self, (run, result): Message) -> Result<(), Error> {
        let started = self.running.remove(&run);
        let Session { search, history, .. } = &mut *self.session;
        match (result, started) {
            (Ok(Some(observation)), Some((_, x))) => {
                self.stale |= history.push(run, &x, observation.clone());
                search.tell(run, history.judge(&observation))?;
                self.session.describe(self.session.records().len() - 1)
            }
            (result, _) => search.cancel(run).map_err(Error::from).and(result.map(drop)),
        }
    }

    /// Ends the runs that are going. One that finishes meanwhile still counts.
    fn stop(&mut self) -> Result<(), Error> {
        self.workers.stop();
        self.recorder.lock().unwrap_or_else(PoisonError::into_inner).take();
        // Workers that are told to stop may well drop their replies.
        let late =
            self.inbox.try_iter().filter(|(_, end)| !matches!(end, Err(Error::Abandoned(_))));
        let late = late.collect_vec();
        let late = late.into_iter().map(|message| self.receive(message)).fold(Ok(()), Result::and);
        self.running.drain().try_for_each(|(run, _)| self.session.search.cancel(run))?;
        late.and(self.settle())
    }

    /// What can be done only while nothing runs.
    fn settle(&mut self) -> Result<(), Error> {
        let session = &mut *self.session;
        if let (Some(status), Some(last)) = (session.history.broken(), session.records().last()) {
            session.journal.put_back()?;
            let log = session.journal.folder().map(|folder| folder.output(last.run));
            let output = log.and_then(|log| fs::read(log).ok()).unwrap_or_default();
            let output = String::from_utf8_lossy(&output);
            let output =
                output.trim_end().lines().tail(5).map(|line| format!("  {line:.300}")).join("\n");
            // These runs say nothing about their configurations, and a resume must not see them.
            while session.undo()? {}
            return Err(Error::Broken { status, output });
        }
        if std::mem::take(&mut self.stale) {
            session.restart(session.finished())?;
        }
        Ok(())
    }
}
