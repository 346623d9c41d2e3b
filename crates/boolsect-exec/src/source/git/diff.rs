//! The changes from one commit to another, as knobs.

use std::collections::{BTreeSet, HashMap};

use boolsect::explain::Hint;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::repo::{Id, Repo, unquoted};
use crate::Error;
use crate::source::hunks::{self, Hunk, Texts};

/// A file of more bytes is changed as a whole, and never read.
const LARGEST_TEXT: usize = 8 << 20;
/// A hunk of so few statements is split from the start, as a stage for its lines would cost at
/// least as many runs. A longer one is split only if it is to blame, and not if it is only needed.
const SPLIT_AT_ONCE: usize = 4;

/// Two commits, and what differs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Diff {
    pub old: Id,
    pub new: Id,
    pub files: Vec<File>,
    pub changes: Vec<Change>,
}

/// A file that differs. It is missing on one side if it is added or deleted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct File {
    pub old: Option<Entry>,
    pub new: Option<Entry>,
    /// Whether its contents change by hunks.
    pub text: bool,
}

/// A file in a commit. Its path is quoted as git does, so that any name is ASCII.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub path: String,
    pub mode: String,
    pub id: Id,
}

/// A hunk of a file, or with none all that its hunks do not change: its name, its mode, or its contents.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Change {
    /// The name of the knob that applies it.
    pub knob: String,
    pub file: usize,
    pub hunk: Option<Hunk>,
}

impl File {
    pub fn path(&self) -> &str {
        self.new.as_ref().or(self.old.as_ref()).map_or("", |entry| &entry.path)
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.old.iter().chain(&self.new)
    }
}

impl Entry {
    /// Whether it is neither a link nor a submodule.
    pub fn is_regular(&self) -> bool {
        self.mode.starts_with("100")
    }
}

impl Change {
    pub fn holds(&self, part: &Change) -> bool {
        let within = |a: &std::ops::Range<usize>, b: &std::ops::Range<usize>| {
            b.start <= a.start && a.end <= b.end
        };
        self.file == part.file
            && match (&part.hunk, &self.hunk) {
                (Some(a), Some(b)) => within(&a.old, &b.old) && within(&a.new, &b.new),
                (a, b) => a == b,
            }
    }
}

/// Whether a blob can be changed by hunks. Half of a pointer to Git LFS points nowhere.
pub(super) fn is_text(blob: &[u8]) -> bool {
    !hunks::is_binary(blob) && !blob.starts_with(b"version https://git-lfs")
}

impl Repo {
    /// The files that differ between two commits.
    pub fn files(&self, old: &Id, new: &Id, renames: bool) -> Result<Vec<File>, Error> {
        let renames = if renames { "-M" } else { "--no-renames" };
        let raw = self.text(["diff-tree", "-r", "--ignore-submodules=none", renames, old, new])?;
        let file = |line: &str| {
            let (fields, paths) = line.strip_prefix(':')?.split_once('\t')?;
            let (old_mode, new_mode, old_id, new_id, _) = fields.split(' ').collect_tuple()?;
            let (old_path, new_path) = paths.split_once('\t').unwrap_or((paths, paths));
            let entry = |path: &str, mode: &str, id: &str| {
                (mode != "000000").then(|| Entry {
                    path: path.into(),
                    mode: mode.into(),
                    id: id.into(),
                })
            };
            let (old, new) = (entry(old_path, old_mode, old_id), entry(new_path, new_mode, new_id));
            Some(File { old, new, text: false })
        };
        Ok(raw.lines().filter_map(file).collect())
    }

    /// The two versions of each of these files, or nothing for one that does not change by hunks.
    pub fn contents<'a>(
        &self,
        files: impl IntoIterator<Item = &'a File>,
    ) -> Result<Vec<[Vec<u8>; 2]>, Error> {
        let files = files.into_iter().collect_vec();
        let entries = files.iter().filter(|file| file.text).flat_map(|file| file.entries());
        let mut blobs = self.blobs(entries.map(|entry| &entry.id))?.into_iter();
        let sides = |file: &&File| {
            [&file.old, &file.new].map(|side| {
                (file.text && side.is_some()).then(|| blobs.next()).flatten().unwrap_or_default()
            })
        };
        Ok(files.iter().map(sides).collect())
    }

    /// The changes between two commits, in an order in which prefixes are likely to build.
    pub fn diff(&self, old: &Id, new: &Id) -> Result<(Diff, Vec<Hint>), Error> {
        let mut files = self.files(old, new, true)?;
        let regular = files.iter().flat_map(File::entries).filter(|entry| entry.is_regular());
        let asked: String = regular.flat_map(|entry| [&entry.id, "\n"]).collect();
        let sizes =
            self.feed(["cat-file", "--batch-check=%(objectname) %(objectsize)"], asked.as_bytes())?;
        let sizes = String::from_utf8_lossy(&sizes);
        let sizes: HashMap<_, _> = sizes.lines().filter_map(|line| line.split_once(' ')).collect();
        let small =
            |entry: &Entry| sizes[&*entry.id].parse().is_ok_and(|size: usize| size <= LARGEST_TEXT);
        for file in &mut files {
            let text = file.entries().all(|entry| entry.is_regular() && small(entry));
            file.text = text;
        }
        let mut contents = self.contents(&files)?;
        let mut changes = Vec::new();
        for (place, (file, sides)) in files.iter_mut().zip(&mut contents).enumerate() {
            file.text &= sides[0] != sides[1] && sides.iter().all(|side| is_text(side));
            if !file.text {
                *sides = Default::default();
            }
            let moved = !file.entries().map(|entry| (&entry.path, &entry.mode)).all_equal();
            let hunks = Texts::new(&sides[0], &sides[1]).hunks().into_iter().map(Some);
            let hunks = (moved || !file.text).then_some(None).into_iter().chain(hunks);
            changes.extend(hunks.map(|hunk| Change { knob: String::new(), file: place, hunk }));
        }
        // A new file does no harm before it is used, and an old one none after.
        changes.sort_by_key(|change| {
            (files[change.file].old.is_some(), files[change.file].new.is_none())
        });
        let diff = Diff { old: old.clone(), new: new.clone(), files, changes };
        let (texts, mut changes, mut hints) = (texts(&contents), Vec::new(), Vec::new());
        for (place, hint) in hunks::arrange(&texts, &diff.hunks()) {
            let whole = &diff.changes[place];
            let parts = diff.parts(whole, &texts[whole.file]);
            let parts = if parts.len() <= SPLIT_AT_ONCE { parts } else { vec![whole.clone()] };
            let suspicion = hint.suspicion / parts.len() as f32;
            hints.extend((0..parts.len()).map(|part| Hint {
                suspicion,
                tied: hint.tied || part > 0,
                ..hint
            }));
            changes.extend(parts);
        }
        Ok((Diff { changes, ..diff }.named(), hints))
    }

    /// The same diff, with the hunks of these knobs split into statements.
    pub fn split(&self, diff: &Diff, knobs: &[String]) -> Result<Diff, Error> {
        let mut changes = Vec::new();
        for change in &diff.changes {
            if knobs.contains(&change.knob) {
                let contents = self.contents([&diff.files[change.file]])?;
                changes.extend(diff.parts(change, &texts(&contents)[0]));
            } else {
                changes.push(change.clone());
            }
        }
        Ok(Diff { changes, ..diff.clone() }.named())
    }

    /// The knobs that are left when these are undone, along with those that their names need.
    pub fn without<'a>(&self, diff: &'a Diff, knobs: &[String]) -> Result<Vec<&'a str>, Error> {
        let undone = diff.changes.iter().positions(|change| knobs.contains(&change.knob));
        let contents = self.contents(&diff.files)?;
        let undone: BTreeSet<_> =
            hunks::undone_with(&texts(&contents), &diff.hunks(), &undone.collect_vec());
        let left = diff.changes.iter().enumerate().filter(|(place, _)| !undone.contains(place));
        Ok(left.map(|(_, change)| change.knob.as_str()).collect())
    }
}

impl Diff {
    /// Each change as a hunk of its file, which has no lines if the change is none of text.
    fn hunks(&self) -> Vec<(usize, Hunk)> {
        let hunk = |change: &Change| change.hunk.clone().unwrap_or(Hunk { old: 0..0, new: 0..0 });
        self.changes.iter().map(|change| (change.file, hunk(change))).collect()
    }

    /// The statements of a change to these `texts`. What is left of a deleted file is of no interest.
    fn parts(&self, whole: &Change, texts: &Texts) -> Vec<Change> {
        let part = |hunk| Change { hunk: Some(hunk), ..whole.clone() };
        match (&whole.hunk, &self.files[whole.file].new) {
            (Some(hunk), Some(_)) => texts.statements(hunk).into_iter().map(part).collect(),
            _ => vec![whole.clone()],
        }
    }

    pub fn knobs(&self) -> Vec<String> {
        self.changes.iter().map(|change| change.knob.clone()).unique().collect()
    }

    /// Calls each change by its file and its first line in the new commit, or else in the old.
    fn named(mut self) -> Diff {
        let mut taken = HashMap::<String, usize>::new();
        for change in &mut self.changes {
            let path = unquoted(self.files[change.file].path());
            let name = match &change.hunk {
                None => path.display().to_string(),
                Some(Hunk { old, new }) if new.is_empty() => {
                    format!("{}:-{}", path.display(), old.start + 1)
                }
                Some(Hunk { new, .. }) => format!("{}:{}", path.display(), new.start + 1),
            };
            let twins = taken.entry(name.clone()).or_default();
            *twins += 1;
            change.knob = if *twins == 1 { name } else { format!("{name} ({twins})") };
        }
        self
    }
}

fn texts(contents: &[[Vec<u8>; 2]]) -> Vec<Texts<'_>> {
    contents.iter().map(|[old, new]| Texts::new(old, new)).collect()
}
