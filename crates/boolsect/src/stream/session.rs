//! The main loop: predict each row, then learn its label.

use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::feed::Feed;
use super::relay::{Read, relay};
use super::store::{check_can_save, save};
use super::{Error, Model, Progress, Report, Source};
use crate::Cancel;
use crate::format::{Batch, StreamFormat};
use crate::learn::online::Rows;

/// The longest silence of a pipe before the token is looked at.
const TICK: Duration = Duration::from_millis(50);

/// How many skipped rows a report describes.
const FAULTS_SHOWN: usize = 5;

/// How a [`Session`] reads, learns and saves.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The format of every source. Without it, a file's extension or the first line tells.
    pub format: Option<StreamFormat>,
    /// Whether to pass over malformed rows, rather than stop at the first.
    pub skip_malformed: bool,
    /// Whether to learn nothing. Labels are then optional, and only serve to count mistakes.
    pub predict_only: bool,
    /// Whether each prediction is followed by a space and the row's tag, if it has one.
    pub tags: bool,
    /// Where to save the model when a run ends, however it ends.
    pub save: Option<PathBuf>,
    /// Whether a new model may replace one that is already saved there.
    pub replace: bool,
    /// How often to save it on the way too.
    pub save_every: Option<Duration>,
}

/// A model at work on streams of rows.
#[derive(Debug)]
pub struct Session {
    model: Model,
    options: Options,
    progress: Progress,
    first_skipped: Vec<String>,
    interrupted: bool,
    /// How many rows the model had learned from when it was last saved.
    saved_rows: u64,
    /// The lines of the predictions that are still to be written.
    unwritten: String,
}

/// What only the thread that called [`Session::run`] may touch.
struct Caller<'a, 'p, W> {
    predictions: Option<&'p mut dyn Write>,
    cancel: &'a Cancel,
    watch: W,
    watched_at: Instant,
    saved_at: Instant,
}

impl Session {
    /// Fails if the model could not be saved where the options say.
    pub fn new(model: Model, options: Options) -> Result<Session, Error> {
        if let Some(path) = &options.save {
            check_can_save(path, options.replace || model.learner.rows() > 0)?;
        }
        let (progress, first_skipped, interrupted, saved_rows, unwritten) = Default::default();
        Ok(Session { model, options, progress, first_skipped, interrupted, saved_rows, unwritten })
    }

    /// Reads `sources` in turn, with the help of a second thread, and writes a line of `predictions`
    /// for each row as soon as it has arrived. `watch` is called between batches of rows, and twenty
    /// times a second while none arrive. `cancel` stops the run.
    ///
    /// Whatever ends the run, every row before that has been learned and the model is saved.
    pub fn run(
        &mut self,
        sources: Vec<Source>,
        predictions: Option<&mut dyn Write>,
        cancel: &Cancel,
        watch: impl FnMut(&Progress),
    ) -> Result<(), Error> {
        let now = Instant::now();
        let mut caller = Caller { predictions, cancel, watch, watched_at: now, saved_at: now };
        self.interrupted = false;
        let outcome = sources.into_iter().try_for_each(|source| self.follow(source, &mut caller));
        let written = self.write(&mut caller.predictions);
        self.save()?;
        outcome.and(written)?;
        if self.model.learner.rows() > 0 || self.interrupted {
            return Ok(());
        }
        Err(Error::NoLabels(match (self.progress.rows, self.first_skipped.first()) {
            (0, None) => "there are no rows to learn from".to_owned(),
            (0, Some(fault)) => format!("every row is malformed. The first: {fault}"),
            _ => "no row has a label to learn from. In JSON Lines, name its key with --label; in \
                  Vowpal Wabbit text, put a space between it and the |. To predict rows without \
                  labels, give a model with --load"
                .to_owned(),
        }))
    }

    fn follow(
        &mut self,
        source: Source,
        caller: &mut Caller<impl FnMut(&Progress)>,
    ) -> Result<(), Error> {
        if self.interrupted {
            return Ok(());
        }
        let (name, may_wait) = (source.name.clone(), source.may_wait());
        let (layout, options) = (self.model.layout.clone(), self.options.clone());
        // Predictions from a table that lacks a column of the rules would be wrong, and not show it.
        let rules = self.options.predict_only.then(|| self.model.learner.summary().rules);
        let required =
            rules.into_iter().flatten().flat_map(|rule| rule.0).map(|lit| lit.0).collect();
        let predicts = self.options.predict_only || caller.predictions.is_some();
        let open = move || {
            let mut reader = source.open(layout, &options)?;
            reader.require(required);
            reader.keep_blank_rows(predicts);
            Ok(reader)
        };
        let learn = |session: &mut Session, batch: &Batch, read: Read| {
            session.learn(&name, batch);
            read.map_err(|error| Error::Format { name: name.clone(), error })
        };
        let mut step = |session: &mut Session, batch: &Batch, read: Read| {
            session.progress.seconds += caller.watched_at.elapsed().as_secs_f64();
            caller.watched_at = Instant::now();
            (caller.watch)(&session.progress);
            // Asked first, since Ctrl-C also stops a pipe's writer, perhaps in the middle of a row.
            session.interrupted = caller.cancel.is_cancelled();
            let more = !session.interrupted && learn(session, batch, read)?;
            session.write(&mut caller.predictions)?;
            if session.options.save_every.is_some_and(|period| caller.saved_at.elapsed() >= period)
            {
                session.save()?;
                caller.saved_at = Instant::now();
            }
            Ok(more)
        };
        if !may_wait {
            return relay(open()?, self, step, learn);
        }
        let feed = Feed::start(open);
        loop {
            let more = match feed.next(TICK).transpose()? {
                Some((batch, read)) => {
                    let more = step(self, &batch, read)?;
                    feed.recycle(batch);
                    more
                }
                None => step(self, &Batch::default(), Ok(true))?,
            };
            if !more {
                return Ok(());
            }
        }
    }

    /// Predicts and learns rows that are already in memory. `tell` gets each prediction, and the
    /// row's tag if the options ask for tags.
    pub fn take(&mut self, rows: &Rows, mut tell: impl FnMut(bool, &str)) {
        let (learner, progress) = (&mut self.model.learner, &mut self.progress);
        for row in rows.iter() {
            let prediction = if self.options.predict_only {
                learner.predict(row.attributes)
            } else {
                learner.trial(row)
            };
            tell(prediction, if self.options.tags { row.tag } else { "" });
            progress.rows += 1;
            progress.labelled += u64::from(row.label.is_some());
            progress.positives += u64::from(row.label == Some(true));
            progress.mistakes += u64::from(row.label == Some(!prediction));
        }
    }

    fn learn(&mut self, source: &str, batch: &Batch) {
        let mut lines = std::mem::take(&mut self.unwritten);
        self.take(&batch.rows, |prediction, tag| {
            lines.push(if prediction { '1' } else { '0' });
            if !tag.is_empty() {
                lines.extend([" ", tag]);
            }
            lines.push('\n');
        });
        self.unwritten = lines;
        self.progress.bytes += batch.bytes() as u64;
        self.progress.skipped += batch.skipped.len() as u64;
        let faults = batch.skipped.iter().take(FAULTS_SHOWN - self.first_skipped.len());
        self.first_skipped.extend(faults.map(|fault| format!("{source}: {fault}")));
    }

    fn write(&mut self, predictions: &mut Option<&mut dyn Write>) -> Result<(), Error> {
        let lines = std::mem::take(&mut self.unwritten);
        let Some(out) = predictions else { return Ok(()) };
        out.write_all(lines.as_bytes()).and_then(|()| out.flush()).map_err(Error::Predictions)
    }

    /// A model that has learned nothing is not saved, lest it replace one that has.
    fn save(&mut self) -> Result<(), Error> {
        let rows = self.model.learner.rows();
        if let Some(path) = self.options.save.as_ref().filter(|_| rows > self.saved_rows) {
            save(&self.model, path)?;
            self.saved_rows = rows;
        }
        Ok(())
    }

    /// The model as it is now.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The counts of this session, and what the model has learned.
    pub fn report(&self) -> Report {
        Report {
            progress: self.progress.clone(),
            summary: self.model.learner.summary(),
            first_skipped: self.first_skipped.clone(),
            interrupted: self.interrupted,
        }
    }
}
