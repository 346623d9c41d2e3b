//! A session that goes from one stage of its source to the next.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use boolsect::Cancel;
use boolsect::explain::{Outcome, Repeatability, Run, Search};
use boolsect::logic::Assignment;
use itertools::Itertools;

use super::{Answer, Context, List, Searched, Source, Stage, Workspaces};
use crate::error::at;
use crate::history::History;
use crate::journal::{Contents, Entry, Journal, Origin, Past, Writer, private};
use crate::{BlackBox, Error, Folder, Goal, Job, Record, Session, Settings, Setup, Template};

/// What a session of a source has besides its current search.
pub(crate) struct Staged {
    pub origin: Origin,
    pub stage: Stage,
    pub earlier: Vec<Earlier>,
    /// The workspaces of a recheck that is under way, as the search may be at work in its own.
    pub rechecking: Option<Workspaces>,
}

/// A stage that is over.
pub(crate) struct Earlier {
    pub stage: Stage,
    pub search: Search,
    pub history: History,
}

impl Session {
    /// Starts the search of a source, with its journal in `place` or else under `.boolsect`. The
    /// `settings` must have a command. Their two ends and their goal are set by each stage.
    pub fn of_source(
        source: Source,
        goal: Goal,
        settings: Settings,
        place: Option<&Path>,
        cancel: &Cancel,
    ) -> Result<Session, Error> {
        settings.command.as_ref().ok_or(Error::NoCommand)?;
        let folder = Folder::create(place)?;
        Session::staged((source, goal), settings, Some(&folder), cancel)
            .inspect_err(|_| folder.remove())
    }

    /// The same for a list. With no `place`, not even the default one, it keeps no journal.
    pub(crate) fn of_list(
        list: List,
        Setup { space, settings, .. }: Setup,
        place: Option<Option<&Path>>,
        cancel: &Cancel,
    ) -> Result<Session, Error> {
        settings.command.iter().try_for_each(|command| command.validate(&space))?;
        let (goal, folder) =
            (settings.options.until.into(), place.map(Folder::create).transpose()?);
        let session = Session::staged(
            (Source::List(Box::new(list)), goal),
            settings,
            folder.as_ref(),
            cancel,
        );
        session.inspect_err(|_| folder.iter().for_each(Folder::remove))
    }

    fn staged(
        (source, goal): (Source, Goal),
        mut settings: Settings,
        folder: Option<&Folder>,
        cancel: &Cancel,
    ) -> Result<Session, Error> {
        folder.map(Folder::prepare).transpose()?;
        let (store, workspaces) = (&store(folder)?, Workspaces::new());
        let context =
            Context { goal, command: &command(&settings), store, workspaces: &workspaces, cancel };
        let first = source.stages().next(&[], &context).inspect_err(|_| workspaces.remove())?;
        let stage = first.ok_or(Error::Usage("the two states are the same"))?;
        let space = stage.space()?;
        settings.options = stage.options(&settings.options, &space)?;
        let search = settings.search(space, true, cancel)?;
        let origin = Origin { source, goal, workspaces };
        let journal = match folder {
            Some(folder) => Journal::open(
                folder.clone(),
                Writer::of_source(folder, &origin, &stage, &settings)?,
            ),
            None => Journal::None,
        };
        let contents = Contents { staged: Some((origin, stage)), ..Contents::default() };
        Session::assemble(search, settings, journal, contents, cancel)
    }

    /// What the current stage looks for, if the knobs come from a source.
    pub fn stage(&self) -> Option<&str> {
        self.staged.as_ref().map(|staged| staged.stage.title.as_str())
    }

    /// Every finished run, those of earlier stages too.
    pub fn all_records(&self) -> Vec<&Record> {
        let earlier = self.staged.iter().flat_map(|staged| &staged.earlier);
        let records = earlier.flat_map(|stage| stage.history.records()).chain(self.records());
        records.unique_by(|record| record.run).collect()
    }

    /// Goes on to the next stage, once this one is over. Returns whether there is one.
    pub(crate) fn advance(&mut self) -> Result<bool, Error> {
        let Some(Staged { origin, .. }) =
            self.staged.as_ref().filter(|_| !self.search.is_held_up())
        else {
            return Ok(false);
        };
        self.cancel.check()?;
        // What earlier stages found may rest on failures that hid, so they are made again.
        let again = self.is_newly_flaky();
        let next = self.ask_source(|over, context| match over.first().filter(|_| again) {
            Some(first) => {
                let names = |run: &Run| {
                    first.space.settings(&run.configuration).map(str::to_owned).collect()
                };
                let known = first.runs.iter().map(|run| (run.number, names(run))).collect();
                Ok(Some(Stage { known, ..first.stage.clone() }))
            }
            None => origin.source.stages().next(over, context),
        })?;
        let Some(stage) = next else {
            origin.workspaces.remove();
            return Ok(false);
        };
        let (space, mut settings) = (stage.space()?, self.settings.clone());
        settings.options = stage.options(&settings.options, &space)?;
        settings.options.steady_failures = self.steady_failures(&stage);
        if again || self.search.report().flakiness.is_some() {
            settings.options.repeatability = Repeatability::Flaky;
        }
        let search = settings.search(space, true, &self.cancel)?;
        self.journal.append(&Entry::Stage {
            stage: Box::new(stage.clone()),
            settings: Box::new(settings.clone()),
        })?;
        self.enter(stage, search, settings, Vec::new()).map(|()| true)
    }

    /// Whether the command has turned out flaky only after some stage was over.
    fn is_newly_flaky(&self) -> bool {
        let is_later = |staged: &Staged| {
            !staged.earlier.is_empty() && !matches!(staged.origin.source, Source::List(_))
        };
        self.settings.options.repeatability == Repeatability::Unknown
            && self.staged.as_ref().is_some_and(is_later)
            && wavers(&self.search)
    }

    /// The failures so far that `next` does not know of, unless some configuration has also passed.
    fn steady_failures(&self, next: &Stage) -> usize {
        let earlier = self.staged.iter().flat_map(|staged| &staged.earlier);
        if earlier.map(|over| &over.search).chain([&self.search]).any(wavers) {
            return 0;
        }
        let failures = self.all_records().into_iter().filter(|r| r.outcome == Outcome::Fail);
        failures.filter(|record| next.known.iter().all(|(run, _)| *run != record.run)).count()
    }

    /// Takes up the source's latest hints. No trial may be outstanding.
    pub(crate) fn reconsider(&mut self) -> Result<(), Error> {
        let (Some(Staged { origin, stage, .. }), Some(command)) =
            (&self.staged, &self.settings.command)
        else {
            return Ok(());
        };
        let store = &self.folder()?.store();
        let context = Context {
            goal: origin.goal,
            command,
            store,
            workspaces: &origin.workspaces,
            cancel: &self.cancel,
        };
        // They only steer, so a search can go on without.
        match origin.source.stages().hints(stage, &context) {
            Ok(Some(hints)) => self.amend(|settings| settings.options.hints = hints),
            Ok(None) | Err(_) => Ok(()),
        }
    }

    /// Puts the current stage aside, and takes up one that has made `runs` of its own.
    pub(crate) fn enter(
        &mut self,
        stage: Stage,
        search: Search,
        settings: Settings,
        runs: Vec<Past>,
    ) -> Result<(), Error> {
        let records: HashMap<_, _> =
            self.all_records().into_iter().map(|record| (record.run, record)).collect();
        let known = |(number, on): &(usize, Vec<String>)| {
            let record = records.get(number)?;
            let (observation, alone) = (record.observation.clone(), true);
            let configuration = search.space().configuration(on).ok()?;
            Some(Past { number: *number, configuration, observation, alone })
        };
        let known = stage.known.iter().filter_map(known).unique_by(|past| past.number);
        let runs = known.sorted_by_key(|past| past.number).chain(runs).collect();
        let (search, history) =
            (std::mem::replace(&mut self.search, search), std::mem::take(&mut self.history));
        if let Some(staged) = &mut self.staged {
            let stage = std::mem::replace(&mut staged.stage, stage);
            staged.earlier.push(Earlier { stage, search, history });
        }
        self.settings = settings;
        self.narrowing.clear();
        self.recall(runs)
    }

    /// The source's answer, with the runs of all stages counted.
    pub(crate) fn source_answer(&self) -> Option<Answer> {
        let source = &self.staged.as_ref()?.origin.source;
        let answer = self.ask_source(|stages, context| source.stages().answer(stages, context));
        let mut answer = answer.unwrap_or_else(|error| Answer {
            warning: Some(format!("The answer cannot be drawn up: {error}.")),
            ..Answer::default()
        });
        let (report, records) = (&mut answer.report, self.all_records());
        let ended = |outcome| records.iter().filter(|record| record.outcome == outcome).count();
        (report.runs, report.untestable) = (records.len(), ended(Outcome::CannotTell));
        (report.passed, report.failed) = (ended(Outcome::Pass), ended(Outcome::Fail));
        Some(answer)
    }

    /// During a recheck, the job that runs the user's bad state as it is now, if there is such a thing.
    pub(crate) fn current_job(&self, command: &BlackBox) -> Result<Option<Job>, Error> {
        let Some(Staged { origin, rechecking: Some(workspaces), .. }) = &self.staged else {
            return Ok(None);
        };
        let layout =
            self.ask_source(|stages, context| origin.source.stages().current(stages, context))?;
        let none = Assignment::constant(self.space().vars(), false);
        Ok(layout.map(|layout| command.job_in(self.space(), &none, (&layout, workspaces))))
    }

    fn ask_source<T>(
        &self,
        ask: impl FnOnce(&[Searched], &Context) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let Staged { origin, stage, earlier, .. } = self.staged.as_ref().ok_or(Error::NoCommand)?;
        let earlier = earlier.iter().map(|over| (&over.stage, &over.search, &over.history));
        let mut stages = earlier.chain([(stage, &self.search, &self.history)]).collect_vec();
        // A source sees none of the stages that were made again.
        let is_first =
            |stage: &Stage| stage.title == stages[0].0.title && stage.layout == stages[0].0.layout;
        let flaky = stages
            .iter()
            .position(|(_, search, _)| search.options().repeatability == Repeatability::Flaky);
        let is_list = matches!(origin.source, Source::List(_));
        let start = flaky.filter(|&place| !is_list && is_first(stages[place].0)).unwrap_or(0);
        let stages = stages.drain(start..).map(|(stage, search, history)| Searched {
            stage,
            space: search.space(),
            report: search.report(),
            runs: search.runs(),
            records: history.records(),
        });
        self.journal.put_back()?;
        let (store, command) = (&store(self.journal.folder())?, &command(&self.settings));
        ask(
            &stages.collect_vec(),
            &Context {
                goal: origin.goal,
                command,
                store,
                workspaces: &origin.workspaces,
                cancel: &self.cancel,
            },
        )
    }
}

/// Whether some configuration has both failed and passed.
fn wavers(search: &Search) -> bool {
    let verdicts = search.runs().iter().filter(|run| run.outcome != Outcome::CannotTell);
    let verdicts = verdicts.map(|run| (&run.configuration, run.outcome == Outcome::Fail));
    !verdicts.unique().map(|(configuration, _)| configuration).all_unique()
}

/// The folder for what a source must keep, from the root, as workers have other current folders.
fn store(folder: Option<&Folder>) -> Result<PathBuf, Error> {
    let Some(store) = folder.map(Folder::store) else { return Ok(PathBuf::new()) };
    private::folder()
        .recursive(true)
        .create(&store)
        .and_then(|()| store.canonicalize())
        .map_err(at(&store))
}

/// The user's command. Only a list may have none, and makes no use of it.
fn command(settings: &Settings) -> BlackBox {
    let (template, (directory, timeout, failure)) = (Template::new(Vec::new()), Default::default());
    settings.command.clone().unwrap_or(BlackBox { template, directory, timeout, failure })
}
