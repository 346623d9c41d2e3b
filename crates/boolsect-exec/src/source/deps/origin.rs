//! Where a lock file is: on the disk, or at a git revision.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fmt, fs, io};

use boolsect::format;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::Error;

/// The files to look for when only revisions are given.
const LOCK_FILES: [&str; 7] = [
    "uv.lock",
    "poetry.lock",
    "pylock.toml",
    "requirements.txt",
    "Cargo.lock",
    "package-lock.json",
    "npm-shrinkwrap.json",
];

/// A file, as it is or as it was.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// From the root.
    pub path: PathBuf,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
}

impl Origin {
    /// OLD and NEW, each of which is a file, `REVISION:FILE` or a revision.
    pub fn both(given: [&str; 2], here: &Path) -> Result<[Origin; 2], Error> {
        let (old, new) = (parse(given[0], here)?, parse(given[1], here)?);
        let at = |commit: &Option<String>, path| Origin { path, commit: commit.clone() };
        let Some(path) = new.1.clone().or(old.1.clone()) else {
            let ends = LOCK_FILES.map(|name| [&old.0, &new.0].map(|end| at(end, here.join(name))));
            let differs = |[old, new]: &[Origin; 2]| {
                old.read().ok().zip(new.read().ok()).is_some_and(|(old, new)| old != new)
            };
            return ends.into_iter().filter(differs).exactly_one().map_err(|mut several| {
                Error::Usage(match several.next() {
                    Some(_) => "several lock files differ between them; name one, as `REVISION:FILE`",
                    None => "no lock file in this folder differs between them; name one, as `REVISION:FILE`",
                })
            });
        };
        Ok([at(&old.0, old.1.unwrap_or(path.clone())), at(&new.0, new.1.unwrap_or(path))])
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// A file that this one names, as of the same time.
    pub fn beside(&self, name: &str) -> Origin {
        Origin { path: self.folder().join(name), commit: self.commit.clone() }
    }

    pub fn read(&self) -> Result<String, Error> {
        let bytes = match &self.commit {
            None => fs::read(&self.path),
            Some(commit) => {
                // Its folder may be gone from the working tree.
                let folder = self.folder().ancestors().find(|folder| folder.is_dir());
                let folder = folder.unwrap_or(self.folder());
                let name = self.path.strip_prefix(folder).unwrap_or(&self.path);
                git(folder, &["cat-file", "blob", &format!("{commit}:./{}", name.display())])
            }
        };
        let bytes = bytes.map_err(|cause| Error::Read { file: self.to_string(), cause })?;
        Ok(format::decode(&bytes).map_err(|cause| self.fault(cause))?.into_owned())
    }

    /// The error for something wrong in this file.
    pub fn fault(&self, cause: impl fmt::Display) -> Error {
        let cause = super::secrets::mask(cause.to_string().trim_end()).into_owned().into();
        Error::Input { file: self.to_string(), cause }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let here = std::env::current_dir().unwrap_or_default();
        self.commit.iter().try_for_each(|commit| write!(f, "{commit:.10}:"))?;
        self.path.strip_prefix(here).unwrap_or(&self.path).display().fmt(f)
    }
}

/// The commit and the file that an argument names.
fn parse(given: &str, here: &Path) -> Result<(Option<String>, Option<PathBuf>), Error> {
    let path = here.join(given).components().collect::<PathBuf>();
    if path.exists() && !path.is_dir() {
        return Ok((None, Some(path)));
    }
    let (revision, file) = given.split_once(':').map_or((given, None), |(r, file)| (r, Some(file)));
    let line =
        |args: &[&str]| Some(String::from_utf8(git(here, args).ok()?).ok()?.trim_end().to_owned());
    let commit =
        line(&["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")]);
    let Some(commit) = commit else {
        let cause =
            io::Error::new(io::ErrorKind::NotFound, "it is neither a file nor a git revision");
        return Err(Error::Read { file: given.to_owned(), cause });
    };
    let path = file.map(|file| {
        // git itself takes the name from the top of the repository, but people often mean this folder.
        let nearby = line(&["cat-file", "-e", &format!("{commit}:./{file}")]).is_some();
        let top = line(&["rev-parse", "--show-toplevel"]).filter(|_| !nearby);
        top.map_or(here.to_owned(), PathBuf::from).join(file).components().collect()
    });
    Ok((Some(commit), path))
}

fn git(folder: &Path, args: &[&str]) -> io::Result<Vec<u8>> {
    let output =
        Command::new("git").args(args).current_dir(folder).stdin(Stdio::null()).output()?;
    match output.status.success() {
        true => Ok(output.stdout),
        false => Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim().to_owned())),
    }
}
