//! Where a search keeps its journal and its runs' output.

use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};
use std::{env, fmt, fs, io};

use super::private;
use super::store::Store;
use crate::error::at;
use crate::{Error, quote};

/// The folder, under the current one, that holds a numbered folder for each search.
const HOME: &str = ".boolsect";
const JOURNAL: &str = "journal.jsonl";

/// The `.gitignore` of a folder that boolsect has made.
const IGNORE_ALL: &str = "# Made by boolsect.\n*\n";

/// The folder of one search. It prints as a word for a shell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folder(PathBuf);

impl Folder {
    /// Finds a search by its folder, its journal file or its number. By default it is the one
    /// that was started last in the current folder.
    pub fn find(name: Option<&Path>) -> Result<Folder, Error> {
        let home = Path::new(HOME);
        let candidates: Vec<PathBuf> = match name {
            Some(name) if name.ends_with(JOURNAL) => vec![name.with_file_name("")],
            Some(name) => vec![home.join(name), name.to_owned()],
            None => numbers().into_iter().map(|number| home.join(number.to_string())).collect(),
        };
        for path in candidates.into_iter().rev() {
            let folder = Folder(if path.as_os_str().is_empty() { ".".into() } else { path });
            let folder = Store::recover(&folder)?.unwrap_or(folder);
            if folder.journal().is_file() {
                return Ok(folder);
            }
        }
        Err(Error::NoJournal(name.unwrap_or(home).display().to_string()))
    }

    /// Claims `place`, which must be new or empty, or else the next free number.
    pub(crate) fn create(place: Option<&Path>) -> Result<Folder, Error> {
        let refused =
            |cause| Error::Folder { path: place.unwrap_or(Path::new(HOME)).to_owned(), cause };
        let Some(place) = place else { return next_free().map_err(refused) };
        let folder = Folder(place.to_owned());
        let free = Store::recover(&folder)?.is_none()
            && (folder.make().map_err(refused)?
                || fs::read_dir(place).map_err(refused)?.next().is_none());
        // Of two searches that both found it empty, only one can make this.
        match free.then(|| private::folder().create(folder.runs())) {
            Some(Ok(())) => Ok(folder),
            Some(Err(cause)) if cause.kind() != ErrorKind::AlreadyExists => Err(refused(cause)),
            _ => Err(Error::Occupied(folder.to_string())),
        }
    }

    /// Makes the folder, private and out of git's sight. Gives false if it was there already.
    pub(super) fn make(&self) -> io::Result<bool> {
        let path = real(&self.0);
        let parent = path.parent().unwrap_or(&path);
        fs::create_dir_all(parent)?;
        match private::folder().create(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => return Ok(false),
            made => made?,
        }
        let ignored = if parent.ends_with(HOME) { parent } else { &path };
        fs::write(ignored.join(".gitignore"), IGNORE_ALL).map(|()| true)
    }

    /// The folder itself.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Where to read the output of a finished run.
    pub fn output(&self, run: usize) -> PathBuf {
        // The folder may have been moved into `.boolsect` or out of it since.
        let logs =
            ["boolsect-runs", "runs"].map(|runs| self.0.join(runs).join(format!("{run}.log")));
        let log = self.log(run);
        if log.exists() { log } else { logs.into_iter().find(|log| log.exists()).unwrap_or(log) }
    }

    /// Where to write the output of a run.
    pub fn log(&self, run: usize) -> PathBuf {
        self.runs().join(format!("{run}.log"))
    }

    /// Where to write the web page.
    pub fn page(&self) -> PathBuf {
        self.own("report.html")
    }

    /// Writes the web page there, as private as the journal that it quotes.
    pub fn save_page(&self, page: &str) -> io::Result<()> {
        private::write(&self.page(), page.as_bytes())
    }

    pub(crate) fn journal(&self) -> PathBuf {
        self.0.join(JOURNAL)
    }

    pub(crate) fn store(&self) -> PathBuf {
        self.own("source")
    }

    pub(crate) fn runs(&self) -> PathBuf {
        self.own("runs")
    }

    pub(super) fn absolute(&self) -> Folder {
        Folder(real(&self.0))
    }

    /// Where the search is kept while a command has deleted this folder.
    pub(super) fn refuge(&self) -> Option<Folder> {
        // With a name of its own, it cannot be taken for a project that has moved.
        Some(Folder(among_refuges(&self.0)?.join("rescued")))
    }

    /// Removes this refuge, and the folders that only led to it.
    pub(super) fn remove_refuge(&self) {
        let _ = fs::remove_dir_all(&self.0);
        let ours = |path: &&Path| refuges().is_some_and(|top| path.starts_with(top));
        let _ = self.0.ancestors().skip(1).take_while(ours).try_for_each(fs::remove_dir);
    }

    /// A path that may be overwritten or removed. Outside `.boolsect` a journal may lie among the
    /// user's files, where a plain name such as `runs` could be theirs.
    fn own(&self, name: &str) -> PathBuf {
        // A folder that has been deleted has only its name to go by.
        let real = self.0.canonicalize().unwrap_or_else(|_| self.0.clone());
        match real.parent().is_some_and(|parent| parent.ends_with(HOME)) {
            true => self.0.join(name),
            false => self.0.join(format!("boolsect-{name}")),
        }
    }

    /// Makes the folder for the logs, which a journal that was copied alone does not have.
    pub(crate) fn prepare(&self) -> Result<(), Error> {
        let runs = self.runs();
        private::folder().recursive(true).create(&runs).map_err(at(&runs))
    }

    /// Removes what a search has put here, and the folder if that was all.
    pub(crate) fn remove(&self) {
        let _ = fs::remove_dir_all(self.runs());
        let _ = fs::remove_dir_all(self.store());
        let ignore = self.0.join(".gitignore");
        if fs::read(&ignore).is_ok_and(|text| text == IGNORE_ALL.as_bytes()) {
            let _ = fs::remove_file(ignore);
        }
        let _ = fs::remove_file(self.journal());
        let _ = fs::remove_dir(&self.0);
    }
}

impl fmt::Display for Folder {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&quote(&self.0.to_string_lossy()))
    }
}

/// The numbers that searches have taken, in order.
fn numbers() -> Vec<u64> {
    let homes = among_refuges(Path::new(HOME)).into_iter().chain([HOME.into()]);
    let entries = homes.flat_map(fs::read_dir).flatten().flatten();
    let numbers = entries.filter_map(|entry| entry.file_name().to_str()?.parse::<u32>().ok());
    itertools::sorted(numbers.map(u64::from)).collect()
}

fn next_free() -> io::Result<Folder> {
    let mut number = numbers().pop().unwrap_or(0);
    loop {
        number += 1;
        let folder = Folder(Path::new(HOME).join(number.to_string()));
        if folder.make()? {
            return Ok(folder);
        }
    }
}

/// The folder of all refuges, placed as the XDG Base Directory Specification says.
fn refuges() -> Option<PathBuf> {
    let chosen = env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    Some(chosen.or_else(|| Some(env::home_dir()?.join(".local/state")))?.join("boolsect"))
}

/// The refuges are laid out like the whole file system. This is where `path` is among them.
fn among_refuges(path: &Path) -> Option<PathBuf> {
    Some(refuges()?.join(real(path).strip_prefix("/").ok()?))
}

/// `path` from the root, with no links as far as it exists.
fn real(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let mut real = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = real.pop(),
            part => real.push(part),
        }
        real = real.canonicalize().unwrap_or(real);
    }
    real
}
