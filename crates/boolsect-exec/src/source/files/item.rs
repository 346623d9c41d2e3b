//! What a path holds, and walking and copying folders without following their links.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use boolsect::Cancel;
use itertools::Itertools;

use crate::Error;
use crate::error::at;
use crate::source::hunks::is_binary;

/// These are no part of a state, and two checkouts would differ in hundreds of their files.
const LEFT_OUT: [&str; 2] = [".git", ".boolsect"];

#[derive(Clone, PartialEq)]
pub enum Item {
    File { bytes: Vec<u8>, mode: u32 },
    Link(PathBuf),
    Folder,
}

impl Item {
    /// What is at `path`, unless that is nothing, or such a thing as a socket.
    pub fn read(path: &Path) -> Result<Option<Item>, Error> {
        let read = || match fs::symlink_metadata(path) {
            Ok(found) if found.is_dir() => Ok(Some(Item::Folder)),
            Ok(found) if found.is_symlink() => Ok(Some(Item::Link(fs::read_link(path)?))),
            Ok(found) if found.is_file() => Item::file(path).map(Some),
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
            _ => Ok(None),
        };
        read().map_err(|cause| Error::Read { file: path.display().to_string(), cause })
    }

    /// The contents of a file, a pipe or a device, even through a link.
    pub fn file(path: &Path) -> io::Result<Item> {
        let found = fs::metadata(path)?;
        let mode = if found.is_file() { found.permissions().mode() & 0o777 } else { 0o600 };
        Ok(Item::File { bytes: fs::read(path)?, mode })
    }

    /// Makes it at `path`, where there must be nothing yet.
    pub fn write(&self, path: &Path) -> Result<(), Error> {
        let write = || {
            path.parent().map(fs::create_dir_all).transpose()?;
            match self {
                Item::File { bytes, mode } => {
                    fs::write(path, bytes)?;
                    fs::set_permissions(path, Permissions::from_mode(mode | 0o400))
                }
                Item::Link(target) => symlink(target, path),
                Item::Folder => fs::create_dir_all(path),
            }
        };
        write().map_err(at(path))
    }

    /// Its bytes, if it is a file of text.
    pub fn text(&self) -> Option<&[u8]> {
        match self {
            Item::File { bytes, .. } if !is_binary(bytes) => Some(bytes),
            _ => None,
        }
    }

    pub fn is_executable(&self) -> bool {
        matches!(self, Item::File { mode, .. } if mode & 0o100 != 0)
    }

    /// Other permissions than the one to execute mostly come of who made the copy.
    pub fn is_like(&self, other: &Item) -> bool {
        match (self, other) {
            (Item::File { bytes: own, .. }, Item::File { bytes, .. }) => {
                own == bytes && self.is_executable() == other.is_executable()
            }
            _ => self == other,
        }
    }
}

/// Everything under `root`, but for the folder `skipped`, by paths from there and in their order.
pub fn walk(root: &Path, skipped: &Path, cancel: &Cancel) -> Result<Vec<PathBuf>, Error> {
    let (mut found, mut folders) = (Vec::new(), vec![PathBuf::new()]);
    while let Some(folder) = folders.pop() {
        cancel.check()?;
        let whole = root.join(&folder);
        let unreadable = |cause| Error::Read { file: whole.display().to_string(), cause };
        for entry in fs::read_dir(&whole).map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            if !LEFT_OUT.iter().any(|name| entry.file_name() == *name) && entry.path() != skipped {
                let path = folder.join(entry.file_name());
                folders
                    .extend(entry.file_type().map_err(unreadable)?.is_dir().then(|| path.clone()));
                found.push(path);
            }
        }
    }
    Ok(found.into_iter().sorted().collect())
}

/// Copies a file or a folder.
pub fn copy(from: &Path, to: &Path, skipped: &Path, cancel: &Cancel) -> Result<(), Error> {
    if !from.is_dir() {
        return Item::file(from).map_err(at(from))?.write(to);
    }
    Item::Folder.write(to)?;
    for path in walk(from, skipped, cancel)? {
        cancel.check()?;
        Item::read(&from.join(&path))?.map(|item| item.write(&to.join(&path))).transpose()?;
    }
    Ok(())
}
