//! A run's own folder, for `{file}` and `{dir}`.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Child;
use std::{env, path};

use tempfile::TempDir;

use super::group::{alone, start_shell};
use crate::Error;
use crate::error::at;

/// Removes the folder if this process dies, after a moment in which the run is killed.
const SWEEPER: &str = r#"trap '' HUP INT TERM; read _; sleep 1; rm -rf -- "$0""#;

/// A private folder that does not outlive this value, however the process ends. It is in the
/// temporary folder, where a command that cleans its project does not reach.
pub(crate) struct Scratch {
    folder: TempDir,
    sweeper: Child,
}

impl Scratch {
    pub fn new() -> Result<Scratch, Error> {
        let parent = env::temp_dir();
        let mut builder = tempfile::Builder::new();
        builder.prefix("boolsect-").permissions(Permissions::from_mode(0o700));
        let folder = path::absolute(&parent).and_then(|parent| builder.tempdir_in(parent));
        let folder = folder.map_err(at(&parent))?;
        let sweeper = alone(|| start_shell(SWEEPER, |shell| _ = shell.arg(folder.path())));
        Ok(Scratch { sweeper: sweeper.map_err(Error::Watch)?, folder })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = self.sweeper.kill().and_then(|()| self.sweeper.wait());
    }
}
