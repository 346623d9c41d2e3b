//! A search with its journal: starting, resuming, and taking answers one at a time.

use std::path::Path;

use boolsect::Cancel;
use boolsect::explain::{Progress, Report, Run, Search, Space, Step, Trial};

use crate::history::History;
use crate::journal::{self, Answer, Contents, Entry, Journal, Past, Standing, Writer};
use crate::source::{List, Staged};
use crate::{Effort, Error, Folder, Observation, Record, Said, Settings, Setup};

/// A search whose every run is written to a journal.
///
/// [`Session::drive`] runs a command to the end. To own the loop, use [`Session::ask`] and
/// [`Session::tell`]; for a person, [`Session::question`] and [`Session::answer`].
///
/// The token that a session is made with ends its runs and stops it from choosing more. The answer
/// so far can still be read, and [`Session::renew`] lets it go on.
pub struct Session {
    pub(crate) search: Search,
    pub(crate) settings: Settings,
    pub(crate) history: History,
    pub(crate) journal: Journal,
    pub(crate) cancel: Cancel,
    pub(crate) started: usize,
    pub(crate) narrowing: Vec<Standing>,
    pub(crate) staged: Option<Staged>,
    /// The answer in the journal, and the number of runs that it is about.
    stored: Option<(Answer, usize)>,
    /// The question that is open, and whether `search` asked it rather than an earlier one.
    pending: Option<(Trial, bool)>,
}

impl Session {
    /// Starts a search, with its journal in the folder `place` or else under `.boolsect`.
    pub fn create(setup: Setup, place: Option<&Path>, cancel: &Cancel) -> Result<Session, Error> {
        if let Some(list) = List::of(&setup) {
            return Session::of_list(list, setup, Some(place), cancel);
        }
        let Setup { space, constraints, settings } = setup;
        let search = settings.search(constraints.apply(space)?, false, cancel)?;
        let folder = Folder::create(place)?;
        folder.prepare()?;
        let writer = Writer::create(&folder, search.space(), &constraints, &settings)?;
        Session::assemble(
            search,
            settings,
            Journal::open(folder, writer),
            Contents::default(),
            cancel,
        )
    }

    /// Starts a search that keeps no journal, and so none of a command's output.
    pub fn in_memory(setup: Setup, cancel: &Cancel) -> Result<Session, Error> {
        if let Some(list) = List::of(&setup) {
            return Session::of_list(list, setup, None, cancel);
        }
        let Setup { space, constraints, settings } = setup;
        let search = settings.search(constraints.apply(space)?, false, cancel)?;
        Session::assemble(search, settings, Journal::None, Contents::default(), cancel)
    }

    /// Reads a search as it stands, even while it is at work. Nothing more can be run in it.
    pub fn open(folder: Folder, cancel: &Cancel) -> Result<Session, Error> {
        let (space, settings, contents) = journal::read(&folder)?;
        // Even the journal of a command that would be refused can be read.
        let search = Search::cancellable(space, settings.options.clone(), cancel)?;
        Session::assemble(search, settings, Journal::Closed(folder), contents, cancel)
    }

    /// Opens a search to go on with it.
    pub fn resume(folder: Folder, cancel: &Cancel) -> Result<Session, Error> {
        let mut writer = Writer::open(&folder)?;
        let (space, settings, contents) = journal::read(&folder)?;
        let search = settings.search(space, contents.staged.is_some(), cancel)?;
        writer.mend(contents.length, contents.line_ended)?;
        writer.migrate()?;
        folder.prepare()?;
        Session::assemble(search, settings, Journal::open(folder, writer), contents, cancel)
    }

    pub(crate) fn assemble(
        search: Search,
        settings: Settings,
        journal: Journal,
        contents: Contents,
        cancel: &Cancel,
    ) -> Result<Session, Error> {
        let (origin, latest) = contents.staged.unzip();
        let stored = contents.answer.map(|answer| (answer, contents.finished.len()));
        let mut stages = Vec::new();
        for (stage, settings, runs) in contents.earlier {
            let search = Search::cancellable(stage.space()?, settings.options.clone(), cancel)?;
            stages.push((Some(stage), search, settings, runs));
        }
        stages.push((latest, search, settings, contents.finished.into_values().collect()));
        let (first, search, settings, runs) = stages.remove(0);
        let mut session = Session {
            search,
            settings,
            history: History::default(),
            journal,
            cancel: cancel.clone(),
            started: contents.started,
            narrowing: Vec::new(),
            staged: origin.zip(first).map(|(origin, stage)| Staged {
                origin,
                stage,
                earlier: Vec::new(),
                rechecking: None,
            }),
            stored,
            pending: contents.pending.map(|trial| (trial, false)),
        };
        session.recall(runs)?;
        for (stage, search, settings, runs) in stages {
            stage.map(|stage| session.enter(stage, search, settings, runs)).transpose()?;
        }
        session.narrowing = contents.narrowing;
        session.suggest_stored();
        Ok(session)
    }

    /// Makes the changes that a user may when a search goes on.
    pub fn adjust(&mut self, mut effort: Effort) -> Result<(), Error> {
        if let Some(staged) = &mut self.staged
            && let Some(goal) = effort.until.take()
        {
            self.journal.append(&Entry::Goal(goal))?;
            staged.origin.goal = goal;
        }
        self.amend(|settings| effort.amend(settings))
    }

    /// Changes the settings from here on. If that changes any, outstanding trials are given up.
    pub fn amend(&mut self, change: impl FnOnce(&mut Settings)) -> Result<(), Error> {
        let mut settings = self.settings.clone();
        change(&mut settings);
        if settings == self.settings {
            return Ok(());
        }
        let runs = self.finished();
        let search = settings.search(self.space().clone(), self.staged.is_some(), &self.cancel)?;
        self.journal.append(&Entry::Settings(Box::new(settings.clone())))?;
        (self.search, self.settings) = (search, settings);
        self.pending.iter_mut().for_each(|(_, asked)| *asked = false);
        self.recall(runs)?;
        self.suggest_stored();
        Ok(())
    }

    /// Gives a session that was cancelled a new token, and gives up its outstanding trials.
    pub fn renew(&mut self, cancel: &Cancel) -> Result<(), Error> {
        self.cancel = cancel.clone();
        self.pending.iter_mut().for_each(|(_, asked)| *asked = false);
        self.restart(self.finished())?;
        self.suggest_stored();
        Ok(())
    }

    /// Lets go of the journal, for another to resume. The search can still be read.
    pub fn close(&mut self) {
        if let Some(folder) = self.journal.folder() {
            self.journal = Journal::Closed(folder.clone());
        }
    }

    /// Whether it can only be read.
    pub fn is_closed(&self) -> bool {
        matches!(self.journal, Journal::Closed(_))
    }

    /// The knobs.
    pub fn space(&self) -> &Space {
        self.search.space()
    }

    /// How it searches, and what it runs.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Where its journal is.
    pub fn folder(&self) -> Result<&Folder, Error> {
        self.journal.folder().ok_or(Error::InMemory)
    }

    /// The finished runs, in the order in which they finished.
    pub fn records(&self) -> &[Record] {
        self.history.records()
    }

    /// The configuration and the outcome of each of [`Session::records`].
    pub fn runs(&self) -> &[Run] {
        self.search.runs()
    }

    /// Where the search stands.
    pub fn progress(&mut self) -> Result<Progress, Error> {
        let progress = self.search.progress();
        self.relabel();
        if !self.is_closed() && self.narrowing.last().map_or(0, |stage| stage.runs) < progress.runs
        {
            self.narrowing.push(Standing::from(&progress));
            self.journal.append(&Entry::Progress(Standing::from(&progress)))?;
        }
        Ok(progress)
    }

    /// As [`Search::ask`].
    pub fn ask(&mut self) -> Result<Step, Error> {
        let mut step = self.search.ask();
        while step == Step::Done && self.advance()? {
            step = self.search.ask();
        }
        match &step {
            Step::Run(trial) => {
                self.note_start(trial).or_else(|error| self.cancel(trial.number).and(Err(error)))?
            }
            // An engine that is cancelled gives no trial, though the search is not over.
            Step::Wait | Step::Done => self.cancel.check()?,
        }
        Ok(step)
    }

    /// As [`Search::tell`], for a run that took `seconds`.
    pub fn tell(&mut self, run: usize, said: impl Into<Said>, seconds: f32) -> Result<(), Error> {
        let observation = Observation::said(said.into(), seconds);
        self.search.tell(run, self.history.judge(&observation))?;
        self.note_end(run, observation)
    }

    /// As [`Search::cancel`].
    pub fn cancel(&mut self, run: usize) -> Result<(), Error> {
        Ok(self.search.cancel(run)?)
    }

    /// The configuration to judge next, or `None` when the search is over. It stays the same until
    /// it is answered, even across a resume.
    pub fn question(&mut self) -> Result<Option<Trial>, Error> {
        if self.pending.is_none()
            && let Step::Run(trial) = self.ask()?
        {
            self.pending = Some((trial, true));
        }
        Ok(self.pending.as_ref().map(|(trial, _)| trial.clone()))
    }

    /// Answers the open [`Session::question`], if there is one.
    pub fn answer(&mut self, said: impl Into<Said>, seconds: f32) -> Result<(), Error> {
        match self.pending.take() {
            Some((trial, true)) => self.tell(trial.number, said, seconds),
            Some((Trial { number, configuration }, false)) => {
                let observation = Observation::said(said.into(), seconds);
                self.search.recall(Run {
                    number,
                    configuration,
                    outcome: self.history.judge(&observation),
                })?;
                self.note_end(number, observation)
            }
            None => Ok(()),
        }
    }

    /// Takes back the last result, if there is one, and makes its run the open question again.
    pub fn undo(&mut self) -> Result<bool, Error> {
        let mut runs = self.finished();
        let own = |last: &mut Past| last.number > self.runs_before();
        let Some(Past { number, configuration, .. }) = runs.pop_if(own) else { return Ok(false) };
        self.journal.append(&Entry::Undo { run: number })?;
        self.stored = None;
        self.narrowing.retain(|stage| stage.runs <= runs.len());
        self.pending = Some((Trial { number, configuration }, false));
        self.restart(runs).map(|()| true)
    }

    /// Removes the journal if no run has finished, so that a search that could not start does not
    /// hide an earlier one from `resume`.
    pub fn discard_if_empty(&mut self) {
        if let Journal::Open(folder, _) = &self.journal
            && self.all_records().is_empty()
            // Else what is in the folder is not this search's.
            && self.journal.put_back().is_ok()
        {
            folder.remove();
            self.staged.iter().for_each(|staged| staged.origin.workspaces.remove());
            self.journal = Journal::None;
        }
    }

    /// The engine's report. Its formulas are kept, so that whoever reads the journal sees the same.
    pub(crate) fn report(&mut self) -> Report {
        let report = self.search.report();
        self.relabel();
        let answer = Answer::new(&report);
        let current = Some((answer.clone(), report.runs));
        // It follows from the runs, so a journal that cannot take it has lost nothing.
        if !self.settings.options.only_isolates()
            && current != self.stored
            && self.journal.append(&Entry::Answer(answer)).is_ok()
        {
            self.stored = current;
        }
        report
    }

    pub(crate) fn finished(&self) -> Vec<Past> {
        let past = |(record, run): (&Record, &Run)| Past {
            number: run.number,
            configuration: run.configuration.clone(),
            observation: record.observation.clone(),
            alone: self.search.is_alone(run.number),
        };
        self.records().iter().zip(self.runs()).map(past).collect()
    }

    /// Replaces the engine by one that knows only `runs`.
    pub(crate) fn restart(&mut self, runs: Vec<Past>) -> Result<(), Error> {
        self.search =
            self.settings.search(self.space().clone(), self.staged.is_some(), &self.cancel)?;
        self.recall(runs)
    }

    pub(crate) fn recall(&mut self, runs: Vec<Past>) -> Result<(), Error> {
        let failure = self.settings.command.as_ref().map(|command| command.failure.clone());
        self.history = History::new(failure.unwrap_or_default(), &self.settings.options.failing);
        for past in &runs {
            self.history.push(past.number, &past.configuration, past.observation.clone());
        }
        let judged = |(past, record): (Past, &Record)| {
            let Past { number, configuration, alone, .. } = past;
            (Run { number, configuration, outcome: record.outcome }, alone)
        };
        self.search
            .recall_all(runs.into_iter().zip(self.history.records()).map(judged).collect())?;
        self.search.number_after(self.runs_before());
        (0..self.records().len()).try_for_each(|place| self.describe(place))?;
        self.relabel();
        Ok(())
    }

    /// Tells the engine the symptom or the number of the run with this place among the records.
    pub(crate) fn describe(&mut self, place: usize) -> Result<(), Error> {
        let Record { run, observation, .. } = &self.history.records()[place];
        if let Some(value) = self.settings.value(observation) {
            self.search.measure(*run, value)?;
        }
        match self.settings.symptom(observation, self.search.space()) {
            Some(symptom) => Ok(self.search.describe(*run, symptom)?),
            None => Ok(()),
        }
    }

    /// The number of the last run of the earlier stages.
    fn runs_before(&self) -> usize {
        let earlier = self.staged.iter().flat_map(|staged| &staged.earlier);
        earlier.flat_map(|over| over.search.runs()).map(|run| run.number).max().unwrap_or(0)
    }

    fn relabel(&mut self) {
        if self.settings.options.only_isolates() {
            self.history.relabel(self.search.outcomes());
        }
    }

    fn suggest_stored(&mut self) {
        let formulas = self.stored.as_ref().and_then(|(a, _)| a.formulas(self.space().vars()));
        if let Some((fails, untestable)) = formulas {
            self.search.suggest(&fails, &untestable);
        }
    }

    pub(crate) fn note_start(&mut self, trial: &Trial) -> Result<(), Error> {
        self.journal.append(&Entry::Start {
            run: trial.number,
            configuration: trial.configuration.clone(),
            why: self.search.purpose(trial.number),
            crowded: !self.search.is_alone(trial.number),
        })?;
        self.started += 1;
        Ok(())
    }

    fn note_end(&mut self, run: usize, observation: Observation) -> Result<(), Error> {
        if let Some(finished) = self.search.runs().last() {
            self.history.push(run, &finished.configuration, observation.clone());
            self.describe(self.records().len() - 1)?;
        }
        self.journal.append(&Entry::End { run, observation })?;
        // The caller's run may have deleted it.
        self.journal.put_back()
    }
}
