//! The answer in git's terms: commits with their subjects, hunks as diffs, and two patches.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::findings::{Bases, Blamed, Findings, FirstBad, fixed_in, plan_of, settings};
use super::repo::{Id, Repo, short};
use super::{Git, verdict};
use crate::error::at;
use crate::journal::private;
use crate::source::{Answer, Block, Context, Searched};
use crate::{Error, quote};

/// So many lines of a diff are shown, and so many commits of a list.
const MOST_LINES: usize = 60;
const MOST_COMMITS: usize = 20;

/// The part of the answer that is read from the repository.
#[derive(Default, Serialize, Deserialize)]
struct Told {
    keys: Keys,
    lead: Vec<Block>,
}

/// The keys that `boolsect git` adds to the JSON answer.
#[derive(Default, Serialize, Deserialize)]
struct Keys {
    first_bad: Vec<Id>,
    merged_by: Vec<Id>,
    commits: Vec<Id>,
    cause_base: Option<Id>,
    cause_patch: Option<PathBuf>,
    fix_patch: Option<PathBuf>,
}

pub(super) fn draw_up(git: &Git, stages: &[Searched], context: &Context) -> Result<Answer, Error> {
    let (found, store) = (Findings::of(stages), context.store);
    // It is kept for when the user's repository is gone, or has dropped these commits.
    let last = stages.iter().flat_map(|stage| stage.runs).map(|run| run.number).max();
    let kept = store.join(format!("answer-{}-{}.json", stages.len(), last.unwrap_or(0)));
    let told = git.repository(store).and_then(|repo| {
        let mut teller = Teller { git, repo, store, found: &found, told: Told::default() };
        teller.tell().map(|()| teller.told)
    });
    let Told { keys, lead } = match told {
        Ok(told) => {
            let _ = serde_json::to_vec(&told).map(|json| write_anew(&kept, &json));
            told
        }
        Err(error) => {
            fs::read(&kept).ok().and_then(|json| serde_json::from_slice(&json).ok()).ok_or(error)?
        }
    };
    let keys = serde_json::to_value(keys).and_then(serde_json::from_value).unwrap_or_default();
    Ok(Answer {
        keys,
        lead,
        report: verdict::report(git, stages, &found, context.goal),
        warning: None,
    })
}

struct Teller<'a> {
    git: &'a Git,
    repo: Repo,
    store: &'a Path,
    found: &'a Findings<'a>,
    told: Told,
}

impl Teller<'_> {
    fn tell(&mut self) -> Result<(), Error> {
        let Findings { first_bad, rounds, fix, .. } = self.found;
        first_bad.iter().try_for_each(|first| self.first_bad(first))?;
        // The further culprits of the first bad commit come after all that the first one needs.
        for (round, blamed) in rounds.iter().enumerate() {
            self.culprit(
                if round == 0 { "To blame" } else { "It fails only together with" },
                &blamed[0],
            )?;
        }
        self.cause()?;
        rounds
            .iter()
            .flat_map(|round| &round[1..])
            .try_for_each(|blamed| self.culprit("Also to blame, by itself", blamed))?;
        fix.iter().try_for_each(|stage| self.fix(stage))
    }

    fn first_bad(&mut self, first: &FirstBad) -> Result<(), Error> {
        let commits = self.repo.between(&first.passes, &first.fails)?;
        if let [only] = &commits[..] {
            self.say(Block::Heading(format!("First bad commit: {}", self.repo.named(only)?)));
        } else {
            let count = commits.len();
            self.say(Block::Heading(format!(
                "First bad commit: one of these {count}, which the runs could not tell apart"
            )));
            self.list(&commits, "")?;
        }
        self.list(&first.merged_by.iter().rev().cloned().collect_vec(), "Merged by ")?;
        if !first.sides.is_empty() && first.sides.iter().all(|(_, passes)| *passes) {
            self.say(Block::Text("It is a merge, and each of its branches passes.".into()));
        }
        let error = first.stage.report.culprits.first().and_then(|culprit| culprit.symptom.clone());
        self.told.lead.extend(error.map(Block::Error));
        (self.told.keys.first_bad, self.told.keys.merged_by) = (commits, first.merged_by.clone());
        Ok(())
    }

    fn culprit(&mut self, title: &str, blamed: &Blamed) -> Result<(), Error> {
        let (diff, when, all) = (blamed.diff, blamed.when(), blamed.knobs());
        self.say(Block::Heading(format!("{title}: {}", when.join(", "))));
        if self.git.bad.is_some() {
            let changes = diff.changes.iter().filter(|change| when.contains(&change.knob));
            let authors: Vec<_> =
                changes.map(|change| self.repo.authors(diff, change)).try_collect()?;
            let authors = authors.concat().into_iter().unique().collect_vec();
            self.list(&authors, "From ")?;
            let commits = &mut self.told.keys.commits;
            *commits = authors.into_iter().chain(commits.drain(..)).unique().collect();
        } else {
            self.told.lead.extend(blamed.culprit.symptom.clone().map(Block::Error));
        }
        let guilty = self.repo.mix(diff, &when)?;
        self.show(&self.repo.patch(&diff.old, &guilty)?);
        for group in &blamed.culprit.together {
            self.say(Block::Text(format!("No run could tell these apart: {}", group.join(", "))));
        }
        if all.len() > when.len() {
            self.say(Block::Text(format!(
                "To run at all, that needs: {}",
                all[when.len()..].join(", ")
            )));
        }
        Ok(())
    }

    /// The first culprit with all that it needs, as one patch.
    fn cause(&mut self) -> Result<(), Error> {
        let Some([blamed, ..]) = self.found.rounds.last().map(Vec::as_slice) else { return Ok(()) };
        match &self.found.bases {
            Some(Bases::Alone) => self.say(Block::Text(
                "That needs no earlier commit: it makes the good one fail too.".into(),
            )),
            Some(Bases::Since(commit)) => {
                self.say(Block::Text(format!(
                    "No run could tell whether that fails before {}",
                    self.repo.named(commit)?
                )));
            }
            _ => {}
        }
        // Those of one commit that fail by themselves are in it too.
        let base = &blamed.diff.old;
        let mut failing = blamed.commit(&self.repo)?;
        for other in &self.found.rounds[0][1..] {
            let patch = super::mixture::Patch {
                from: other.diff.old.clone(),
                to: other.commit(&self.repo)?,
            };
            failing = self.repo.carry(&patch, &failing)?;
        }
        let file = self.store.join("cause.patch");
        write_anew(&file, &self.repo.patch(base, &failing)?)?;
        (self.told.keys.cause_base, self.told.keys.cause_patch) = (Some(base.clone()), Some(file));
        Ok(())
    }

    fn fix(&mut self, stage: &Searched) -> Result<(), Error> {
        let Some((run, plan)) = fixed_in(stage).zip(plan_of(stage)) else { return Ok(()) };
        let patch =
            self.repo.patch(&self.found.bad, &plan.commit(&self.repo, &settings(stage, run))?)?;
        let file = self.store.join("fix.patch");
        write_anew(&file, &patch)?;
        let bad = self.git.bad.as_deref().map_or("the working tree", short);
        self.say(Block::Heading(format!("Fix for {bad}, which passed in run {run}:")));
        self.show(&patch);
        // From a folder below the top, git would leave out the rest of the patch in silence.
        let here = std::env::current_dir().ok().filter(|here| *here == self.git.site.top);
        let word = |path: &Path| quote(&path.to_string_lossy()).into_owned();
        self.say(Block::Text("To apply it:".into()));
        self.say(Block::Paste(match here {
            Some(top) => format!("git apply {}", word(file.strip_prefix(top).unwrap_or(&file))),
            None => format!("git -C {} apply {}", word(&self.git.site.top), word(&file)),
        }));
        self.told.keys.fix_patch = Some(file);
        Ok(())
    }

    fn say(&mut self, block: Block) {
        self.told.lead.push(block);
    }

    fn list(&mut self, commits: &[Id], start: &str) -> Result<(), Error> {
        for commit in commits.iter().take(MOST_COMMITS) {
            self.say(Block::Text(format!("{start}{}", self.repo.named(commit)?)));
        }
        if commits.len() > MOST_COMMITS {
            self.say(Block::Text(format!("... and {} more", commits.len() - MOST_COMMITS)));
        }
        Ok(())
    }

    /// Shows the start of a patch, without the lines that only git reads.
    fn show(&mut self, patch: &[u8]) {
        let (text, mut binary) = (String::from_utf8_lossy(patch), false);
        let lines = text.lines().filter(|line| {
            let hidden = binary && !line.starts_with("diff ");
            binary = hidden || *line == "GIT binary patch";
            !hidden && !line.starts_with("index ")
        });
        let lines = lines.collect_vec();
        let named_below =
            |at: usize| lines.get(at + 1).is_some_and(|next| next.starts_with("--- "));
        let lines = (0..lines.len())
            .filter(|&at| !(lines[at].starts_with("diff ") && named_below(at)))
            .map(|at| lines[at])
            .collect_vec();
        self.say(Block::Diff(
            lines.iter().take(MOST_LINES).map(|line| format!("{line:.300}")).join("\n"),
        ));
        if lines.len() > MOST_LINES {
            self.say(Block::Text(format!("... and {} more lines", lines.len() - MOST_LINES)));
        }
    }
}

/// Leaves a file alone if it is up to date, so that a finished search can be shown without a write.
fn write_anew(file: &Path, contents: &[u8]) -> Result<(), Error> {
    match fs::read(file) {
        Ok(old) if old == contents => Ok(()),
        _ => private::write(file, contents).map_err(at(file)),
    }
}
