//! Making commits that never were: some changes of a diff, a patch on another base, the working tree.
//!
//! The same contents always give the same hash, so a mixture can be made again by anyone.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::diff::{Diff, Entry, File, is_text};
use super::repo::{Id, Repo};
use crate::Error;
use crate::error::at;
use crate::source::hunks::Texts;

/// What turns one commit into another, to be applied to a third.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Patch {
    pub from: Id,
    pub to: Id,
}

/// What a commit changes, in the words of `git fast-import`.
#[derive(Default)]
struct Edits {
    /// These come first, as a new file may take the place of a folder.
    removals: Vec<u8>,
    files: Vec<u8>,
}

impl Edits {
    fn remove(&mut self, entry: Option<&Entry>) {
        self.removals
            .extend(entry.iter().flat_map(|entry| format!("D {}\n", entry.path).into_bytes()));
    }

    /// Puts `entry` in place, with other contents if they are given.
    fn put(&mut self, Entry { path, mode, id }: &Entry, contents: Option<&[u8]>) {
        let Some(contents) = contents else {
            return self.files.extend(format!("M {mode} {id} {path}\n").bytes());
        };
        self.files.extend(format!("M {mode} inline {path}\ndata {}\n", contents.len()).bytes());
        self.files.extend(contents.iter().chain(b"\n"));
    }
}

impl Repo {
    /// The old commit of `diff` with the changes of these knobs.
    pub fn mix(&self, diff: &Diff, on: &[impl AsRef<str>]) -> Result<Id, Error> {
        let on: HashSet<&str> = on.iter().map(AsRef::as_ref).collect();
        let applied = diff.changes.iter().filter(|change| on.contains(&*change.knob)).collect_vec();
        match applied.len() {
            0 => return Ok(diff.old.clone()),
            all if all == diff.changes.len() => return Ok(diff.new.clone()),
            _ => {}
        }
        let by_file =
            BTreeMap::from_iter(applied.into_iter().into_group_map_by(|change| change.file));
        let contents = self.contents(by_file.keys().map(|&file| &diff.files[file]))?;
        let mut edits = Edits::default();
        for ((&file, changes), [old, new]) in by_file.iter().zip(&contents) {
            let file = &diff.files[file];
            let text =
                Texts::new(old, new).mix(changes.iter().filter_map(|change| change.hunk.as_ref()));
            let moved = changes.iter().any(|change| change.hunk.is_none());
            let is_new = moved || file.old.is_none() || file.new.is_none() && text.is_empty();
            edits.remove(file.old.as_ref());
            if let Some(entry) = if is_new { &file.new } else { &file.old } {
                edits.put(entry, file.text.then_some(&text));
            }
        }
        self.commit_on(&diff.old, edits)
    }

    /// The commit `onto` with `patch` applied. It always applies: where both have changed the same
    /// lines, or a file that is no text, the patch wins. Only a run can tell whether that makes sense.
    pub fn carry(&self, Patch { from, to }: &Patch, onto: &Id) -> Result<Id, Error> {
        if from == onto {
            return Ok(to.clone());
        }
        let patched = self.files(from, to, true)?;
        let drift = |renames| -> Result<HashMap<_, _>, Error> {
            let files = self.files(from, onto, renames)?.into_iter();
            Ok(files.filter_map(|file| Some((file.old?.path, file.new))).collect())
        };
        // Renames are slow to find, and matter only if a patched file is gone.
        let mut there = drift(false)?;
        if patched.iter().flat_map(|file| &file.old).any(|old| there.get(&old.path) == Some(&None))
        {
            there = drift(true)?;
        }
        let mut edits = Edits::default();
        for File { old, new, .. } in &patched {
            let current =
                old.as_ref().and_then(|old| there.get(&old.path).map_or(Some(old), Option::as_ref));
            edits.remove(current);
            match (old, new, current) {
                (Some(old), Some(new), Some(current)) if current != old => {
                    let pick = |field: fn(&Entry) -> &String| {
                        field(if field(old) == field(new) { current } else { new }).clone()
                    };
                    let entry = Entry {
                        path: pick(|e| &e.path),
                        mode: pick(|e| &e.mode),
                        id: pick(|e| &e.id),
                    };
                    let versions = [old, new, current];
                    let regular = versions.iter().all(|entry| entry.is_regular());
                    let blobs =
                        self.blobs(versions.iter().filter(|_| regular).map(|entry| &entry.id))?;
                    let merged = regular && blobs.iter().all(|blob| is_text(blob));
                    edits.put(
                        &entry,
                        merged
                            .then(|| Texts::new(&blobs[0], &blobs[1]).carry(&blobs[2]))
                            .as_deref(),
                    );
                }
                _ => new.iter().for_each(|new| edits.put(new, None)),
            }
        }
        self.commit_on(onto, edits)
    }

    /// The working tree of `user`, untracked files too, as a commit of this repository on `head`.
    pub fn snapshot(&self, user: &Repo, head: &Id) -> Result<Id, Error> {
        let scratch = tempfile::tempdir_in(&self.folder).map_err(at(&self.folder))?;
        let (theirs, index) = (user.path(&["--git-path", "index"])?, scratch.path().join("index"));
        // With a copy of the index, git reads only the files that have changed. It goes by its time too.
        if let Ok(time) = fs::metadata(&theirs).and_then(|file| file.modified()) {
            let copied =
                fs::copy(&theirs, &index).and_then(|_| fs::File::open(&index)?.set_modified(time));
            copied.map_err(at(&theirs))?;
        }
        let aside = user
            .clone()
            .with("GIT_INDEX_FILE", index)
            .with("GIT_OBJECT_DIRECTORY", self.folder.join("objects"));
        aside.text(["add", "--all"])?;
        let files = format!("M 040000 {} \"\"\n", aside.text(["write-tree"])?).into_bytes();
        self.commit_on(head, Edits { files, ..Edits::default() })
    }

    fn commit_on(&self, parent: &Id, Edits { removals, files }: Edits) -> Result<Id, Error> {
        // The branch is emptied again, so that no ref is written, and workers need no lock.
        let head = format!(
            "commit refs/mixture\nmark :1\ncommitter boolsect <> 1000000000 +0000\ndata 9\nA mixture\nfrom {parent}\n"
        );
        let script =
            [head.as_bytes(), &removals, &files, b"\nget-mark :1\nreset refs/mixture\n\n"].concat();
        let printed = self.feed(["fast-import", "--quiet"], &script)?;
        Ok(String::from_utf8_lossy(printed.trim_ascii()).into_owned())
    }

    /// The patch between two commits, for `git apply`.
    pub fn patch(&self, from: &Id, to: &Id) -> Result<Vec<u8>, Error> {
        self.feed(
            ["diff-tree", "-r", "-p", "-M", "--binary", "--ignore-submodules=none", from, to],
            b"",
        )
    }
}
