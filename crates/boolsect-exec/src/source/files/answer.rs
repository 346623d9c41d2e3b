//! The answer in keys, values and lines, with its two patches.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use boolsect::explain::{Cause, Culprit, Fix, Status};
use itertools::Itertools;
use serde::Serialize;
use serde_json::json;

use super::item::Item;
use super::patch::Patch;
use super::{Files, Format, Mixture, Part, mixture_of};
use crate::error::at;
use crate::journal::private;
use crate::source::{Answer, Block, Context, Searched};
use crate::{Error, quote};

/// The text shows so many lines of a culprit or a fix, and so many characters of a line.
const MOST_LINES: usize = 40;
const LONGEST_LINE: usize = 200;

/// A knob that the answer names.
#[derive(Serialize)]
struct Change<'a> {
    knob: String,
    file: Option<String>,
    key: Option<&'a str>,
    /// Its value or its lines on each side, unless it is not there, or is a whole file.
    good: Option<String>,
    bad: Option<String>,
    #[serde(skip)]
    part: &'a Part,
}

pub fn answer(files: &Files, stages: &[Searched], context: &Context) -> Result<Answer, Error> {
    let Some(last) = stages.last() else { return Ok(Answer::default()) };
    let keys = ["cause_patch", "fix_patch", "cause_file"].map(|key| (key.to_owned(), json!(null)));
    let mut answer = Answer {
        keys: keys.into_iter().collect(),
        report: last.report.clone(),
        ..Answer::default()
    };
    if last.stage.draft && answer.report.status.is_success() {
        answer.report.status = Status::Incomplete;
    }
    // A stage that is cut short leaves the coarser answer of the one before.
    let shown = stages.iter().rfind(|stage| !stage.report.culprits.is_empty()).unwrap_or(last);
    answer.report.culprits.clone_from(&shown.report.culprits);

    let mixture = mixture_of(shown);
    let mut draft = Draft { files, stage: shown, mixture, context, answer, named: Vec::new() };
    for (i, culprit) in shown.report.culprits.iter().enumerate() {
        draft.culprit(i, culprit)?;
    }
    shown.report.fixes.iter().take(1).try_for_each(|fix| draft.fix(fix))?;
    let named = draft.named.iter().unique_by(|change| &change.knob).collect_vec();
    draft.answer.keys.insert("changes".to_owned(), json!(named));
    Ok(draft.answer)
}

struct Draft<'a> {
    files: &'a Files,
    stage: &'a Searched<'a>,
    mixture: &'a Mixture,
    context: &'a Context<'a>,
    answer: Answer,
    named: Vec<Change<'a>>,
}

impl<'a> Draft<'a> {
    fn culprit(&mut self, i: usize, culprit: &Culprit) -> Result<(), Error> {
        let number = if self.stage.report.culprits.len() > 1 {
            format!(" {}", i + 1)
        } else {
            String::new()
        };
        self.say(Block::Heading(format!("Culprit{number}: {}", counted(&culprit.when))));
        self.show(&culprit.when, false)?;
        if !culprit.together.is_empty() {
            let groups = culprit.together.iter().map(|group| group.join(", ")).join("; ");
            self.say(Block::Text(format!("No run could tell these apart: {groups}")));
        }
        if !culprit.needs.conditions.is_empty() {
            self.say(Block::Text("Without these it cannot be tested:".to_owned()));
            self.show(&culprit.needs, false)?;
        }
        let record = self.stage.records.iter().find(|record| record.run == culprit.reproduced_by);
        self.answer.lead.extend(record.and_then(|r| r.observation.error()).map(Block::Error));
        if i > 0 {
            return Ok(());
        }

        let on = self.on(culprit.reproduced_by);
        let patch = Patch::between(self.mixture, &HashSet::new(), &on)?;
        let path = self.save("cause_patch", "cause.patch".as_ref(), &patch.bytes)?;
        if !self.mixture.is_folder()
            && let Some(Item::File { bytes, .. }) = self.mixture.mixed(0, &on)?
        {
            let path =
                self.save("cause_file", &Path::new("cause").join(&self.mixture.name), &bytes)?;
            self.say(Block::Text(format!("The good file with only that: {}", path.display())));
        } else if patch.left_out.is_empty() {
            self.say(Block::Text(format!("As a patch of the good folder: {}", path.display())));
        }
        Ok(())
    }

    fn fix(&mut self, fix: &Fix) -> Result<(), Error> {
        let Some(run) = fix.confirmed_by else { return Ok(()) };
        let all = self.stage.stage.knobs.iter().map(String::as_str).collect();
        let patch = Patch::between(self.mixture, &all, &self.on(run))?;
        let path = self.save("fix_patch", "fix.patch".as_ref(), &patch.bytes)?;
        self.say(Block::Heading(format!("Fix: undo {}", counted(&fix.changes))));
        self.show(&fix.changes, true)?;
        self.say(Block::Text(format!("That passed in run {run}.")));
        if !patch.bytes.is_empty() {
            let [bad, path] = [&self.near(&self.files.bad), &path]
                .map(|p| quote(&p.to_string_lossy()).into_owned());
            let target = if self.mixture.is_folder() { "-p1 -d " } else { "" };
            self.say(Block::Paste(format!("patch {target}{bad} <{path}")));
        }
        if !patch.left_out.is_empty() {
            let names = patch.left_out.join(", ");
            self.say(Block::Text(format!(
                "No patch can hold these, so make them as in the good state: {names}"
            )));
        }
        Ok(())
    }

    fn say(&mut self, block: Block) {
        self.answer.lead.push(block);
    }

    /// Shows just what changes, as the lines around it might hold secrets.
    fn show(&mut self, cause: &Cause, undone: bool) -> Result<(), Error> {
        let changes = self.changes(cause)?;
        let mut lines = changes.iter().flat_map(|change| change.lines(undone));
        let mut text = lines.by_ref().take(MOST_LINES).map(|line| shortened(&line)).join("\n");
        if let more @ 1.. = lines.count() {
            text += &format!("\n... and {more} more lines");
        }
        self.say(Block::Diff(text));
        self.named.extend(changes);
        Ok(())
    }

    fn changes(&self, cause: &Cause) -> Result<Vec<Change<'a>>, Error> {
        let (mixture, mut changes) = (self.mixture, Vec::new());
        let knobs: HashSet<_> = cause.conditions.iter().map(|condition| &condition.knob).collect();
        let parts =
            mixture.parts().filter(|&(number, part)| knobs.contains(&mixture.knob(number, part)));
        for (number, parts) in &parts.chunk_by(|&(number, _)| number) {
            let (file, items) = (&mixture.files[number], mixture.items(number)?);
            let bytes =
                items.each_ref().map(|item| item.as_ref().and_then(Item::text).unwrap_or_default());
            let keyed =
                (file.format != Format::Text).then(|| mixture.keyed(number, bytes)).transpose()?;
            for (_, part) in parts {
                let key = if let Part::Key(key) = part { Some(key.as_str()) } else { None };
                let found = keyed.iter().flat_map(|k| &k.changes).find(|c| Some(&*c.key) == key);
                let [good, bad] = [0, 1].map(|side| match part {
                    Part::Key(_) => Some(found?.values[side]?.to_owned()),
                    Part::Hunk(hunk) => {
                        let lines = [&hunk.old, &hunk.new][side];
                        let all = bytes[side].split_inclusive(|&byte| byte == b'\n');
                        let lines =
                            all.take(lines.end).skip(lines.start).map(String::from_utf8_lossy);
                        Some(lines.collect()).filter(|lines: &String| !lines.is_empty())
                    }
                    Part::Whole | Part::Mode => items[side].as_ref().map(described),
                    Part::Layout => None,
                });
                let file = mixture.is_folder().then(|| file.path.to_string_lossy().into_owned());
                changes.push(Change {
                    knob: mixture.knob(number, part),
                    file,
                    key,
                    good,
                    bad,
                    part,
                });
            }
        }
        Ok(changes)
    }

    /// The knobs that are on in a run.
    fn on(&self, number: usize) -> HashSet<&'a str> {
        let runs = self.stage.runs.iter().filter(|run| run.number == number);
        runs.flat_map(|run| self.stage.space.settings(&run.configuration)).collect()
    }

    /// Keeps a file in the store, unless it is there already, and names it under this `key`.
    fn save(&mut self, key: &str, name: &Path, bytes: &[u8]) -> Result<PathBuf, Error> {
        let path = self.context.store.join(name);
        if !fs::read(&path).is_ok_and(|saved| saved == bytes) {
            path.parent().map(|folder| Item::Folder.write(folder)).transpose()?;
            private::write(&path, bytes).map_err(at(&path))?;
        }
        self.answer.keys.insert(key.to_owned(), json!(path.to_string_lossy()));
        Ok(self.near(&path))
    }

    /// A path from the current folder, if it lies under that and would not look like an option.
    fn near(&self, path: &Path) -> PathBuf {
        let here = std::env::current_dir().unwrap_or_default();
        let is_plain =
            |rest: &&Path| rest.to_str().is_some_and(|rest| rest.starts_with(|c| c != '-'));
        path.strip_prefix(here).ok().filter(is_plain).unwrap_or(path).to_owned()
    }
}

impl Change<'_> {
    fn lines(&self, undone: bool) -> Vec<String> {
        let (old, new) = if undone { (&self.bad, &self.good) } else { (&self.good, &self.bad) };
        let sides = [old, new].map(Option::as_deref);
        let is_long =
            sides.iter().flatten().any(|side| side.contains('\n') || side.len() > LONGEST_LINE / 2);
        if is_long || matches!(self.part, Part::Hunk(_) | Part::Layout) {
            let marked = ["-", "+"].into_iter().zip(sides).flat_map(|(mark, side)| {
                side.unwrap_or_default().lines().map(move |line| format!("{mark}{line}"))
            });
            return [self.knob.clone()].into_iter().chain(marked).collect();
        }
        let [old, new] = sides.map(|side| side.unwrap_or("(absent)"));
        vec![format!("{}: {old} -> {new}", self.knob)]
    }
}

fn described(item: &Item) -> String {
    match item {
        Item::File { bytes, .. } if item.is_executable() => {
            format!("{} bytes, executable", bytes.len())
        }
        Item::File { bytes, .. } => format!("{} bytes", bytes.len()),
        Item::Link(target) => format!("a link to {}", target.display()),
        Item::Folder => "an empty folder".to_owned(),
    }
}

fn counted(cause: &Cause) -> String {
    match cause.conditions.len() {
        1 => "1 change".to_owned(),
        count => format!("{count} changes together"),
    }
}

fn shortened(line: &str) -> String {
    let cut = if line.chars().count() > LONGEST_LINE { " ..." } else { "" };
    format!("{line:.LONGEST_LINE$}{cut}")
}
