//! The folders in which workers set configurations up: one each, kept from run to run.

use std::fs::{self, File, TryLockError};
use std::hash::{BuildHasher, RandomState};
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, io, thread};

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::error::at;
use crate::journal::private;

/// The name of a search's workspaces in the temporary folder of each machine. They are not beside
/// the journal, where a build tool that looks upwards would find the user's own project.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Workspaces(u64);

/// A folder that no other run uses until this is dropped.
pub(crate) struct Workspace {
    path: PathBuf,
    lock: File,
}

impl Workspaces {
    pub fn new() -> Workspaces {
        Workspaces(RandomState::new().hash_one(std::process::id()))
    }

    fn root(&self) -> PathBuf {
        env::temp_dir().join(format!("boolsect-work-{:016x}", self.0))
    }

    /// The first workspace that is free, so that as few as possible are ever built in.
    pub fn take(&self) -> Result<Workspace, Error> {
        let root = self.root();
        own_folder(&root).map_err(at(&root))?;
        let root = root.canonicalize().map_err(at(&root))?;
        for path in (1..).map(|number| root.join(number.to_string())) {
            let lock = File::create(path.with_extension("lock")).map_err(at(&path))?;
            match lock.try_lock() {
                Ok(()) => {
                    own_folder(&path).map_err(at(&path))?;
                    return Ok(Workspace { path, lock });
                }
                Err(TryLockError::WouldBlock) => {}
                Err(TryLockError::Error(cause)) => return Err(at(&path)(cause)),
            }
        }
        unreachable!("there are fewer workers than numbers")
    }

    /// Removes those on this machine. They hold nothing that cannot be made again.
    ///
    /// A large checkout takes minutes on a slow disk. The answer does not wait for that, so it is
    /// left to a process that may outlive this one.
    pub fn remove(&self) {
        let waste = Workspaces::new().root();
        if fs::rename(self.root(), &waste).is_err() {
            return;
        }
        let mut rm = Command::new("rm");
        rm.arg("-rf").arg(&waste).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        let (done, removed) = mpsc::channel();
        thread::spawn(move || {
            done.send(rm.status().map(drop).or_else(|_| fs::remove_dir_all(waste)))
        });
        let _ = removed.recv_timeout(Duration::from_secs(1));
    }
}

/// Makes a private folder. One that is there already must be ours, as anyone can write beside it.
fn own_folder(path: &Path) -> io::Result<()> {
    match private::folder().create(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            let found = fs::symlink_metadata(path)?;
            let ours = found.is_dir() && found.uid() == rustix::process::geteuid().as_raw();
            if ours { Ok(()) } else { Err(error) }
        }
        made => made,
    }
}

impl Workspace {
    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        // Closing is not enough while a child that is being started still shares the file.
        let _ = self.lock.unlock();
    }
}
