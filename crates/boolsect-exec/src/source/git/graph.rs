//! The history: a line of commits to bisect, and the commits that wrote a change.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use itertools::Itertools;

use super::diff::{Change, Diff};
use super::repo::{Id, Repo, short, unquoted};
use crate::Error;

/// The share of all suspicion that is left for what lies outside the user's paths.
pub(super) const ELSEWHERE: f32 = 0.01;

/// The suspicion of a commit that ought to pass, as the passing end has it in its history.
const FORK: f32 = 0.01;

/// Commits to bisect.
pub(super) struct Line {
    /// Oldest first, each with its suspicion.
    pub commits: Vec<(Id, f32)>,
    /// The second of them, if the first is no ancestor of the others.
    pub fork: Option<Id>,
}

impl Repo {
    /// The commits from `good` to `bad`, each with its suspicion: how many commits it brings, or how
    /// many of those that touch `paths`. Each follows its first parent, unless `good` is behind
    /// another. If `good` is no ancestor, the commit at which the two forked comes right after it.
    pub fn line(&self, good: &Id, bad: &Id, paths: &[PathBuf]) -> Result<Line, Error> {
        let range = format!("{good}..{bad}");
        let listed = self.text(["rev-list", "--parents", "--topo-order", "--reverse", &range])?;
        let listed = listed.lines().map(|line| line.split(' ').collect_vec()).collect_vec();
        let mut parents: HashMap<_, _> = listed.iter().map(|ids| (ids[0], &ids[1..])).collect();
        let descendants = |root| {
            let mut found = HashSet::<&str>::from([root]);
            for ids in &listed {
                found.extend(ids[1..].iter().any(|id| found.contains(id)).then_some(ids[0]));
            }
            found
        };
        let (fork, mut after) = (good.clone(), descendants(good));
        let fork = if after.contains(&**bad) { fork } else { self.fork(good, bad).unwrap_or(fork) };
        if fork != *good {
            after = descendants(&fork);
        }
        let back = |id: &&str| parents.get(id)?.iter().copied().find(|id| after.contains(id));
        let line = std::iter::successors(Some(&**bad), back).filter(|id| *id != fork).collect_vec();

        let touching = ["rev-list", "--full-history", "--no-merges", &range, "--"].map(OsStr::new);
        let touching = match paths {
            [] => String::new(),
            _ => {
                self.text(touching.into_iter().chain(paths.iter().map(|path| path.as_os_str())))?
            }
        };
        let touching: HashSet<_> = touching.lines().collect();
        let elsewhere = ELSEWHERE * touching.len() as f32 / listed.len() as f32;
        let brought = line.into_iter().rev().map(|id| {
            let (mut suspicion, mut open) = (0.0, vec![id]);
            while let Some(id) = open.pop() {
                if let Some(earlier) = parents.remove(id) {
                    suspicion +=
                        if touching.is_empty() || touching.contains(id) { 1.0 } else { elsewhere };
                    open.extend(earlier);
                }
            }
            (id.to_owned(), suspicion)
        });
        let start = [good, &fork].into_iter().dedup().map(|id| (id.clone(), FORK));
        Ok(Line {
            commits: start.chain(brought).collect(),
            fork: (fork != *good).then(|| fork.clone()),
        })
    }

    /// The latest commit that both have in their history.
    pub fn fork(&self, a: &Id, b: &Id) -> Option<Id> {
        self.text(["merge-base", a, b]).ok()
    }

    pub fn parents(&self, commit: &Id) -> Result<Vec<Id>, Error> {
        Ok(self.text(["rev-parse", &format!("{commit}^@")])?.lines().map_into().collect())
    }

    pub fn tree(&self, commit: &Id) -> Result<Id, Error> {
        self.text(["rev-parse", &format!("{commit}^{{tree}}")])
    }

    /// The commits in the history of `last` and of none of `before`, oldest first.
    pub fn between(&self, before: &[Id], last: &Id) -> Result<Vec<Id>, Error> {
        let args = ["rev-list", "--topo-order", "--reverse", last, "--not"];
        let listed = self.text(args.into_iter().chain(before.iter().map(String::as_str)))?;
        Ok(listed.lines().map_into().collect())
    }

    /// How many commits are in the history of `last`, and not in that of `before`.
    pub fn count(&self, before: &Id, last: &Id) -> Result<usize, Error> {
        Ok(self.text(["rev-list", "--count", &format!("{before}..{last}")])?.parse().unwrap_or(0))
    }

    /// The start of its hash, and its subject.
    pub fn named(&self, commit: &Id) -> Result<String, Error> {
        let printed = self.text(["rev-list", "-1", "--encoding=UTF-8", "--format=%s", commit])?;
        Ok(format!("{} {}", short(commit), printed.lines().nth(1).unwrap_or_default()))
    }

    /// The commits within `diff` that made one of its changes: those that wrote its lines, or else
    /// the last that removed its longest line, or that touched its file.
    pub fn authors(&self, diff: &Diff, change: &Change) -> Result<Vec<Id>, Error> {
        let (file, range) = (&diff.files[change.file], format!("{}..{}", diff.old, diff.new));
        let path = unquoted(file.path());
        let ask = |args: &[&OsStr]| {
            self.text(args.iter().chain(&[range.as_ref(), "--".as_ref(), path.as_os_str()]))
        };
        let log = ["log", "-1", "--format=%H", "--no-show-signature", "--no-patch"].map(OsStr::new);
        let found = match &change.hunk {
            Some(hunk) if !hunk.new.is_empty() => {
                let lines = format!("-L{},{}", hunk.new.start + 1, hunk.new.end);
                let blame =
                    ["blame", "--no-ignore-revs-file", "--no-textconv", "-b", "-l", "-s", &lines];
                ask(&blame.map(OsStr::new))?
            }
            Some(hunk) => {
                let old = self.blobs(file.old.iter().map(|entry| &entry.id))?.concat();
                let lines =
                    old.split(|&byte| byte == b'\n').take(hunk.old.end).skip(hunk.old.start);
                let longest =
                    lines.map(<[u8]>::trim_ascii).max_by_key(|line| line.len()).unwrap_or_default();
                let pickaxe = [b"-S", &longest[..longest.len().min(1000)]].concat();
                ask(&[&log[..], &[OsStr::from_bytes(&pickaxe)]].concat()).unwrap_or_default()
            }
            None => ask(&log)?,
        };
        // Blame leaves the hash of a line blank if it is older than the range.
        let ids =
            found.lines().filter_map(|line| line.split(' ').next()).filter(|id| !id.is_empty());
        let ids: Vec<Id> = ids.unique().map_into().collect();
        Ok(if ids.is_empty() { vec![diff.new.clone()] } else { ids })
    }
}
