//! Reads a journal back.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use boolsect::explain::{Space, Trial};
use boolsect::logic::Assignment;
use indexmap::IndexMap;
use serde::Deserialize;

use super::{Answer, Entry, Folder, Header, Origin, Standing, VERSION};
use crate::error::at;
use crate::source::Stage;
use crate::{Error, Observation, Settings};

/// What the lines of a journal add up to.
#[derive(Default)]
pub(crate) struct Contents {
    /// The runs that finished and were not taken back, in that order.
    pub finished: IndexMap<usize, Past>,
    /// How many runs were started.
    pub started: usize,
    /// The run that was last started or taken back, if it has no result.
    pub pending: Option<Trial>,
    pub narrowing: Vec<Standing>,
    /// The stored answer, unless a run has finished or been taken back since.
    pub answer: Option<Answer>,
    /// The number of bytes before any torn line.
    pub length: u64,
    /// Whether the last of them is a newline.
    pub line_ended: bool,
    /// The source, if there is one, and its latest stage. All the above is of that stage.
    pub staged: Option<(Origin, Stage)>,
    /// Its earlier stages.
    pub earlier: Vec<(Stage, Settings, Vec<Past>)>,
    pub(crate) settings: Option<Settings>,
    pub(crate) space: Option<Space>,
    pub(crate) origin: Option<Origin>,
    /// The configuration of each run that has started, and whether it has been alone.
    pub(crate) unfinished: HashMap<usize, (Assignment, bool)>,
}

/// A finished run that is yet to be judged.
pub(crate) struct Past {
    pub number: usize,
    pub configuration: Assignment,
    pub observation: Observation,
    pub alone: bool,
}

/// The knobs with their constraints, the latest settings, and the runs.
pub(crate) fn read(folder: &Folder) -> Result<(Space, Settings, Contents), Error> {
    let path = folder.journal();
    let damaged = |line, cause| Error::Journal { path: path.clone(), line, cause };
    let mut reader = BufReader::new(File::open(&path).map_err(at(&path))?);
    let mut line = Vec::new();
    reader.read_until(b'\n', &mut line).map_err(at(&path))?;
    let mut contents = Contents { length: line.len() as u64, ..Contents::default() };
    let place = header(&line, &mut contents).map_err(|cause| damaged(1, cause))?;

    for number in 2.. {
        line.clear();
        if reader.read_until(b'\n', &mut line).map_err(at(&path))? == 0 {
            break;
        }
        let ended = line.ends_with(b"\n");
        match serde_json::from_slice(&line) {
            Ok(entry) => contents.add(entry).map_err(|cause| damaged(number, cause))?,
            Err(_) if line.trim_ascii().is_empty() => {}
            Err(_) if !ended => break,
            Err(error) if !error.is_data() && reader.fill_buf().is_ok_and(<[u8]>::is_empty) => {
                break;
            }
            Err(error) => return Err(damaged(number, cause(&error))),
        }
        contents.length += line.len() as u64;
        contents.line_ended = ended;
    }

    let latest = contents.space.take().zip(contents.settings.take());
    let (space, mut settings) =
        latest.ok_or_else(|| damaged(2, "the settings are missing".to_owned()))?;
    if let (Some(command), Some(project)) =
        (&mut settings.command, project(folder, place.as_deref()))
    {
        command.directory = project;
    }
    Ok((space, settings, contents))
}

/// Puts the knobs or their source into `contents`, and gives the journal's place.
fn header(line: &[u8], contents: &mut Contents) -> Result<Option<PathBuf>, String> {
    #[derive(Deserialize)]
    struct Version {
        boolsect_journal: u64,
    }
    match serde_json::from_slice(line) {
        Ok(Version { boolsect_journal: 1..=VERSION }) => {}
        Ok(Version { boolsect_journal: other }) => {
            return Err(format!(
                "this is version {other} of the format; it needs a newer boolsect"
            ));
        }
        Err(_) => return Err("this is not the header of a boolsect journal".to_owned()),
    }
    let header: Header = serde_json::from_slice(line).map_err(|error| cause(&error))?;
    if header.origin.is_some() {
        contents.origin = header.origin;
        return Ok(header.place);
    }
    let space = Space::with_choices(header.knobs.into_iter().map(|name| name.0), header.choices);
    let space = space.map_err(Error::from).and_then(|space| header.constraints.apply(space));
    contents.space = Some(space.map_err(|error| error.to_string())?);
    Ok(header.place)
}

/// The error without its position, which counts from the start of the line.
fn cause(error: &serde_json::Error) -> String {
    let text = error.to_string();
    format!(
        "this line is damaged: {}",
        text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause)
    )
}

/// The folder from which `place` leads to the journal's.
fn project(folder: &Folder, place: Option<&Path>) -> Option<PathBuf> {
    let (here, place) = (folder.path().canonicalize().ok()?, place?);
    here.ancestors()
        .nth(place.components().count())
        .filter(|_| here.ends_with(place))
        .map(Into::into)
}

impl Contents {
    fn add(&mut self, entry: Entry) -> Result<(), String> {
        if matches!(entry, Entry::End { .. } | Entry::Undo { .. }) {
            self.answer = None;
        }
        match entry {
            Entry::Answer(answer) => self.answer = Some(answer),
            Entry::Settings(settings) => self.settings = Some(*settings),
            Entry::Goal(goal) => self.staged.iter_mut().for_each(|(origin, _)| origin.goal = goal),
            Entry::Stage { stage, settings } => {
                self.space = Some(stage.space().map_err(|error| error.to_string())?);
                let origin = match self.staged.take().zip(self.settings.replace(*settings)) {
                    Some(((origin, stage), settings)) => {
                        let runs = std::mem::take(&mut self.finished).into_values().collect();
                        self.earlier.push((stage, settings, runs));
                        origin
                    }
                    None => self.origin.take().ok_or("this search has no source")?,
                };
                self.staged = Some((origin, *stage));
                (self.pending, self.answer, self.narrowing, self.unfinished) = Default::default();
            }
            Entry::Start { run, configuration, crowded, .. } => {
                if self.finished.contains_key(&run)
                    || Some(configuration.len()) != self.space.as_ref().map(Space::vars)
                {
                    return Err(format!("run {run} is already finished, or has other knobs"));
                }
                self.started += 1;
                self.pending = Some(Trial { number: run, configuration: configuration.clone() });
                if crowded {
                    self.unfinished.values_mut().for_each(|(_, alone)| *alone = false);
                }
                self.unfinished.insert(run, (configuration, !crowded));
            }
            Entry::End { run, observation } => {
                let started = self.unfinished.remove(&run);
                let (configuration, alone) = started.ok_or(format!("run {run} has not started"))?;
                self.pending.take_if(|trial| trial.number == run);
                self.finished.insert(run, Past { number: run, configuration, observation, alone });
            }
            Entry::Undo { run } => {
                let undone = self.finished.shift_remove(&run);
                let Past { configuration, .. } =
                    undone.ok_or(format!("run {run} has not finished"))?;
                self.narrowing.retain(|stage| stage.runs <= self.finished.len());
                self.unfinished.insert(run, (configuration.clone(), true));
                self.pending = Some(Trial { number: run, configuration });
            }
            Entry::Progress(stage) => self.narrowing.push(stage),
        }
        Ok(())
    }
}
