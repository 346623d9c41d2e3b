//! A worker's own checkout, changed only where one run differs from the last.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;
use std::time::{Duration, SystemTime};

use itertools::Itertools;

use super::python;
use super::repo::{Id, Repo, short, unquoted};
use crate::Error;
use crate::error::at;

/// Makes `folder` hold `commit` of the repository at `user`, or of the objects in `ours`. What the
/// runs have built there stays. Gives the reason, if a submodule cannot be had.
pub(super) fn check_out(
    folder: &Path,
    commit: &Id,
    user: &Path,
    ours: &Path,
) -> Result<Option<String>, Error> {
    // It is missing while git is at work, as a checkout that was cut short leaves files that none would remove.
    let (repo, whole) = (Repo::checked_out(folder), folder.join(".git/boolsect"));
    let before = fs::read_to_string(&whole).ok();
    if let Some(before) = &before {
        await_a_later_time(&whole);
        fs::remove_file(&whole).map_err(at(&whole))?;
        // A command that used git may have been killed.
        let _ = fs::remove_file(folder.join(".git/index.lock"));
        for old in repo.files(before, commit, false)?.into_iter().filter_map(|file| {
            let stays = file.new.is_some_and(|new| new.mode == SUBMODULE);
            file.old.filter(|_| !stays)
        }) {
            let path = folder.join(unquoted(&old.path));
            python::forget_bytecode(&path);
            if old.mode == SUBMODULE {
                remove(&path)?;
            }
        }
    } else {
        remove(folder)?;
        repo.borrow(&Repo::around(user), Some(ours))?;
    }
    repo.text(["checkout", "--quiet", "--force", "--no-recurse-submodules", "--detach", commit])?;
    fs::write(&whole, commit).map_err(at(&whole))?;

    let has_submodules = folder.join(".gitmodules").exists();
    let listed = if has_submodules { repo.text(["ls-files", "--stage"])? } else { String::new() };
    for (fields, path) in listed.lines().filter_map(|line| line.split_once('\t')) {
        let Some((SUBMODULE, commit, _)) = fields.split(' ').collect_tuple() else { continue };
        let path = unquoted(path);
        let theirs = user.join(&path);
        // One that the user does without is left empty here too.
        if !theirs.join(".git").exists() {
            continue;
        }
        if Repo::around(&theirs).commit(commit).is_err() {
            let (path, commit) = (path.display(), short(commit));
            return Ok(Some(format!(
                "The submodule {path} lacks the commit {commit}: run `git fetch` in it."
            )));
        }
        if let Some(reason) = check_out(&folder.join(path), &commit.to_owned(), &theirs, ours)? {
            return Ok(Some(reason));
        }
    }
    Ok(None)
}

/// The mode of a submodule.
const SUBMODULE: &str = "160000";

/// Where times go by whole seconds, a source that changes in the second of the last build would
/// seem built. So it is on some file systems, and with the `make` of macOS.
fn await_a_later_time(sample: &Path) {
    if cfg!(target_os = "macos") || fs::metadata(sample).is_ok_and(|file| file.mtime_nsec() == 0) {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        thread::sleep(Duration::from_millis((1020 - now.subsec_millis()).into()));
    }
}

/// Copies the user's `path` into a checkout, unless that has been done and nothing there is tracked.
/// A link would let the runs write to the user's files.
pub(super) fn bring(path: &Path, user: &Path, folder: &Path) -> Result<(), Error> {
    let (from, to) = (user.join(path), folder.join(path));
    let tracked =
        || Repo::checked_out(folder).text(["ls-files".as_ref(), "--".as_ref(), path.as_os_str()]);
    if to.is_dir() && tracked()?.is_empty() {
        return Ok(());
    }
    let parent = to.parent().unwrap_or(folder);
    // In this commit a link may lie on the way, and lead anywhere.
    if let Some(link) =
        parent.ancestors().take_while(|up| *up != folder).filter(|up| up.is_symlink()).last()
    {
        remove(link)?;
    }
    let part = folder.join(".git/boolsect-copy");
    remove(&part)?;
    let source = from.canonicalize().map_err(at(&from))?;
    let copied =
        Command::new("cp").arg("-RPp").args([&source, &part]).output().map_err(at(&from))?;
    if !copied.status.success() {
        let said = String::from_utf8_lossy(copied.stderr.trim_ascii());
        return Err(Error::Git(format!("cannot bring `{}` along: {said}", path.display())));
    }
    remove(&to)?;
    fs::create_dir_all(parent).and_then(|()| fs::rename(&part, &to)).map_err(at(&to))
}

fn remove(path: &Path) -> Result<(), Error> {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path).map_err(at(path)),
        Ok(_) => fs::remove_file(path).map_err(at(path)),
        Err(_) => Ok(()),
    }
}

/// The same place in the checkout `folder`, if `path` lies in the user's tree and is there too.
pub(super) fn counterpart(path: &Path, user: &Path, folder: &Path) -> Option<PathBuf> {
    let real = Some(path).filter(|path| path.is_absolute())?.canonicalize().ok()?;
    Some(folder.join(real.strip_prefix(user).ok()?)).filter(|path| path.exists())
}
