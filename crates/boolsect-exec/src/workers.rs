//! Whoever makes the runs of a search, and the way back for each result.

use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Instant;

use boolsect::Cancel;
use boolsect::logic::Assignment;

use crate::journal::{Entry, Journal};
use crate::{Error, Finished, Job, Observation, Said};

/// Makes the runs of [`Session::drive_on`](crate::Session::drive_on), here or on other machines.
pub trait Workers {
    /// How many runs to keep going. It is asked again and again, so a pool may grow or shrink.
    fn size(&mut self) -> Result<usize, Error>;

    /// Starts a run of `x`, which `job` makes if the search has a command. Its result goes to
    /// `reply`, now or later, from any thread.
    fn start(&mut self, x: &Assignment, job: Option<Job>, reply: Reply) -> Result<(), Error>;

    /// Is told about how many `runs` are still to come after those that have started, so that a pool
    /// may grow.
    fn expect(&mut self, runs: usize) -> Result<(), Error> {
        let _ = runs;
        Ok(())
    }

    /// Ends the runs that are going, as far as it can. Any reply after this is dropped.
    fn stop(&mut self);
}

/// The way back for the result of one run. To drop it unused stops the search with an error.
#[must_use = "the search waits for the reply"]
pub struct Reply {
    pub(crate) run: usize,
    pub(crate) began: Instant,
    /// The run's [`Session::names`](crate::Session::names).
    pub names: Option<Vec<String>>,
    /// `None` once it has been used.
    pub(crate) recorder: Option<SharedRecorder>,
}

/// `None` once the search has stopped. It may then give a run's number to another configuration,
/// so a late reply must reach neither the journal nor the engine.
pub(crate) type SharedRecorder = Arc<Mutex<Option<Recorder>>>;

/// Writes each reply to the journal at once, to be safe while the engine thinks, and passes it on.
pub(crate) struct Recorder {
    pub journal: Journal,
    pub outbox: Sender<Message>,
}

/// A run, and how it ended unless it was cut short.
pub(crate) type Message = (usize, Result<Option<Observation>, Error>);

impl Reply {
    /// Gives the outcome of a run that is no command's.
    pub fn say(self, said: impl Into<Said>) {
        let observation = Observation::said(said.into(), self.began.elapsed().as_secs_f32());
        self.send(Ok(Some(Finished { observation, output: Vec::new() })));
    }

    /// Gives what [`Job::run`] returned. An error stops the search, and is never a verdict.
    pub fn send(mut self, result: Result<Option<Finished>, Error>) {
        self.deliver(result);
    }

    fn deliver(&mut self, result: Result<Option<Finished>, Error>) {
        let Some(recorder) = self.recorder.take() else { return };
        // Sending under the lock keeps the journal in the order in which the engine is told.
        let recorder = recorder.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(Recorder { journal, outbox }) = &*recorder else { return };
        let keep = |Finished { observation, output }| {
            journal.append(&Entry::End { run: self.run, observation: observation.clone() })?;
            if !observation.ending.is_said() {
                journal.save_log(self.run, &output)?;
            }
            Ok(observation)
        };
        let _ = outbox.send((self.run, result.and_then(|finished| finished.map(keep).transpose())));
    }
}

impl Drop for Reply {
    fn drop(&mut self) {
        self.deliver(Err(Error::Abandoned(self.run)));
    }
}

/// Runs each job on this machine, watched by a thread of its own.
pub(crate) struct Threads {
    size: usize,
    cancel: Cancel,
    threads: Vec<JoinHandle<()>>,
}

impl Threads {
    /// The runs end as soon as `cancel` is cancelled, even while the engine is thinking.
    pub fn new(size: usize, cancel: &Cancel) -> Threads {
        Threads { size, cancel: cancel.or(&Cancel::new()), threads: Vec::new() }
    }
}

impl Workers for Threads {
    fn size(&mut self) -> Result<usize, Error> {
        Ok(self.size)
    }

    fn start(&mut self, _: &Assignment, job: Option<Job>, reply: Reply) -> Result<(), Error> {
        let (job, cancel) = (job.ok_or(Error::NoCommand)?, self.cancel.clone());
        let thread = thread::Builder::new().spawn(move || reply.send(job.run(&cancel)));
        self.threads.retain(|thread| !thread.is_finished());
        self.threads.push(thread.map_err(Error::Watch)?);
        Ok(())
    }

    fn stop(&mut self) {
        self.cancel.cancel();
        self.threads.drain(..).for_each(|thread| drop(thread.join()));
    }
}
