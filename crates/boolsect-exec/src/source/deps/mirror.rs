//! A worker's own copy of the project, whose lock file and manifests it may rewrite.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::Error;
use crate::error::at;

/// What a package manager would write to, if it found it above the copy.
const NEVER_LINKED: [&str; 5] =
    ["Cargo.lock", "package-lock.json", "npm-shrinkwrap.json", "node_modules", ".git"];

/// The copy of `top` lies at the same path under `base`. Links stand for all else in the folders
/// above it, so that `../library` and `../.cargo/config.toml` are still found.
pub struct Mirror<'a> {
    pub top: &'a Path,
    pub base: PathBuf,
}

impl Mirror<'_> {
    /// Where the user's `path` is in the mirror.
    pub fn of(&self, path: &Path) -> PathBuf {
        self.base.join(path.strip_prefix("/").unwrap_or(path))
    }

    pub fn make(&self) -> Result<(), Error> {
        let copy = self.of(self.top);
        fs::create_dir_all(&copy).map_err(at(&copy))?;
        let above = self.top.ancestors().skip(1).filter_map(|folder| fs::read_dir(folder).ok());
        for entry in above.flatten().flatten() {
            if !NEVER_LINKED.map(OsStr::new).contains(&&*entry.file_name()) {
                // It fails for the folder that leads to the copy, which is there already.
                let _ = symlink(entry.path(), self.of(&entry.path()));
            }
        }
        self.copy(self.top)
    }

    fn copy(&self, folder: &Path) -> Result<(), Error> {
        for entry in fs::read_dir(folder).map_err(at(folder))?.flatten() {
            let (from, Ok(kind)) = (entry.path(), entry.file_type()) else { continue };
            let to = self.of(&from);
            let copied = match () {
                _ if self.is_left_out(&from) => Ok(()),
                _ if kind.is_symlink() => fs::read_link(&from).and_then(|target| {
                    symlink(
                        if target.starts_with(self.top) { self.of(&target) } else { target },
                        &to,
                    )
                }),
                _ if kind.is_file() => fs::copy(&from, &to).map(drop),
                _ if from.ends_with(".git/objects") => borrow_objects(&from, &to),
                _ if kind.is_dir() && fs::read_dir(&from).is_ok() => {
                    fs::create_dir(&to).map_err(at(&to))?;
                    self.copy(&from)?;
                    Ok(())
                }
                _ => Ok(()),
            };
            // What has just gone, or is not the user's to read, is of no use to the command either.
            let harmless = [io::ErrorKind::NotFound, io::ErrorKind::PermissionDenied];
            copied
                .or_else(|e| if harmless.contains(&e.kind()) { Ok(()) } else { Err(at(&to)(e)) })?;
        }
        Ok(())
    }

    fn is_left_out(&self, path: &Path) -> bool {
        self.base.starts_with(path) || is_made_by_a_tool(path)
    }

    /// Gives the copy of the user's file `path` this text. One that has it already keeps its time,
    /// so that nothing is built again.
    pub fn write(&self, path: &Path, text: &str) -> Result<(), Error> {
        let copy = self.of(path);
        if !copy.is_symlink() && fs::read(&copy).is_ok_and(|now| now == text.as_bytes()) {
            return Ok(());
        }
        // A link must not lead the writing back to the user's own files.
        let folder = copy.parent().unwrap_or(&copy).canonicalize().map_err(at(&copy))?;
        if !folder.starts_with(&self.base) {
            return Err(at(path)(io::Error::other(
                "it lies outside the project, and would have to be changed",
            )));
        }
        let _ = fs::remove_file(&copy);
        fs::write(&copy, text).map_err(at(&copy))
    }
}

/// Environments, build folders, caches and journals.
pub fn is_made_by_a_tool(path: &Path) -> bool {
    let named = ["node_modules", "__pycache__", ".boolsect", ".tox", ".nox", ".git/lfs"];
    let marks = ["CACHEDIR.TAG", "pyvenv.cfg", "conda-meta"];
    named.iter().any(|name| path.ends_with(name))
        || marks.iter().any(|mark| path.join(mark).exists())
}

/// Lets the copy of a repository read the user's objects, which are the bulk of it.
fn borrow_objects(objects: &Path, copy: &Path) -> io::Result<()> {
    fs::create_dir_all(copy.join("info"))?;
    fs::write(copy.join("info/alternates"), objects.as_os_str().as_bytes())
}
