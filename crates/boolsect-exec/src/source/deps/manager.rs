//! What a search needs of a package manager, and the place in which one works.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{fmt, fs};

use boolsect::Cancel;
use itertools::Itertools;
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::cargo::Cargo;
use super::mirror::Mirror;
use super::npm::Npm;
use super::origin::Origin;
use super::package::{End, Graph, Locks, NONE, Package, Versions};
use super::python::Python;
use super::secrets;
use super::version::{Version, are_compatible};
use crate::error::at;
use crate::source::{Launch, Workspace};
use crate::{Ending, Error, unix};

/// The user's project.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Project {
    pub ecosystem: Ecosystem,
    /// The folder of its manifest.
    pub root: PathBuf,
    /// The folder that each worker copies, unless the command can run in the user's own.
    pub copied: Option<PathBuf>,
    /// OLD and NEW, and then the files that they include.
    pub origins: Vec<Origin>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ecosystem {
    Python(Python),
    Cargo(Cargo),
    Npm(Npm),
}

pub trait Manager {
    fn version(&self, text: &str) -> Option<Version>;

    /// Whether a lock may hold several versions of a package. Then a package comes, goes and changes
    /// its series only as its dependents do.
    fn nests(&self) -> bool;

    /// The name of the project's lock file, where that is fixed.
    fn lock_file(&self) -> Option<&str>;

    /// What depends on what.
    fn graph(&self, site: &Site) -> Result<Graph, Trouble>;

    /// The published releases of a package that are not yanked, in any order: at least those after
    /// the version `after`, and before `before`.
    fn releases(
        &self,
        site: &Site,
        package: &Package,
        range: (&str, Option<&str>),
    ) -> Result<Vec<String>, Trouble>;

    /// Installs a mixture, and gives the packages that had to yield to it.
    fn install(&self, site: &Site, wish: &Wish) -> Result<Versions, Trouble>;

    /// Makes a command use what is installed.
    fn enter(&self, site: &Site, launch: &mut Launch);

    /// What to type in a project that is at NEW, to give these packages these versions.
    fn line(&self, locks: &Locks, moves: &[(&Package, &str)]) -> String;
}

/// Why a package manager did not do as it was asked.
pub enum Trouble {
    /// It said no, in these words.
    Refused(String),
    Fault(Error),
}

/// A mixture to install.
pub struct Wish<'a> {
    /// Where it differs from NEW.
    pub versions: &'a Versions,
    /// The packages that must have just that version, or `None` for all. The others may yield.
    pub firm: Option<&'a [String]>,
}

/// A worker's environment for a project.
pub struct Site<'a> {
    pub project: &'a Project,
    /// With their credentials.
    pub locks: Locks,
    /// For the environment, the copy and the package manager's files.
    pub folder: PathBuf,
    pub mirror: Option<Mirror<'a>>,
    cancel: &'a Cancel,
}

impl Project {
    pub fn manager(&self) -> &dyn Manager {
        match &self.ecosystem {
            Ecosystem::Python(python) => python,
            Ecosystem::Cargo(cargo) => cargo,
            Ecosystem::Npm(npm) => npm,
        }
    }
}

impl From<Error> for Trouble {
    fn from(error: Error) -> Trouble {
        Trouble::Fault(error)
    }
}

impl Trouble {
    pub fn refused(cause: impl fmt::Display) -> Trouble {
        Trouble::Refused(secrets::mask(cause.to_string().trim()).into_owned())
    }

    /// Parts what ends the search from what only cannot be had.
    pub fn sift<T>(result: Result<T, Trouble>) -> Result<Result<T, String>, Error> {
        match result {
            Ok(value) => Ok(Ok(value)),
            Err(Trouble::Refused(reason)) => Ok(Err(reason)),
            Err(Trouble::Fault(error)) => Err(error),
        }
    }
}

impl Wish<'_> {
    pub fn version<'a>(&'a self, package: &'a Package) -> &'a str {
        self.versions.get(&package.key).unwrap_or(&package.new)
    }

    /// The same, but a package that only OLD has is at hand too, for a dependent that is held back.
    pub fn candidate<'a>(&'a self, package: &'a Package) -> &'a str {
        Some(self.version(package)).filter(|&version| version != NONE).unwrap_or(&package.old)
    }

    pub fn is_firm(&self, package: &Package) -> bool {
        self.firm.is_none_or(|firm| firm.contains(&package.key))
    }

    /// Compares a lock that nests, as its package manager has mended it, with the wish.
    pub fn yielded(&self, locks: &Locks, got: &[(String, String)]) -> Result<Versions, Trouble> {
        let wished: HashSet<_> =
            locks.packages.iter().map(|p| (&*p.name, self.candidate(p))).collect();
        let got: HashSet<_> = got.iter().map(|(name, version)| (&**name, &**version)).collect();
        let strangers = got.difference(&wished).copied().sorted().into_group_map();
        let mut yielded = Versions::new();
        for package in &locks.packages {
            let (name, version) = (&*package.name, self.candidate(package));
            let is_missing = package.is_in_both() && !got.contains(&(name, version));
            let mut others = strangers.get(name).into_iter().flatten();
            let Some(other) = others
                .clone()
                .find(|other| are_compatible(other, version))
                .or(others.find(|_| is_missing))
            else {
                continue;
            };
            if self.is_firm(package) {
                return Err(Trouble::refused(format!(
                    "{name} {version} does not fit the rest, which takes {other}"
                )));
            }
            if package.new != NONE {
                yielded.insert(package.key.clone(), (*other).to_owned());
            }
        }
        Ok(yielded)
    }
}

impl<'a> Site<'a> {
    pub fn open(
        project: &'a Project,
        mut locks: Locks,
        workspace: &Workspace,
        cancel: &'a Cancel,
    ) -> Result<Site<'a>, Error> {
        if locks.texts.iter().any(|text| secrets::is_masked(text)) {
            let originals =
                project.origins.iter().filter_map(|file| file.read().ok()).collect_vec();
            locks.texts = locks.texts.map(|text| secrets::unmask(&text, &originals));
        }
        let folder = workspace.path().join("site");
        let mirror = project.copied.as_deref().map(|top| Mirror { top, base: folder.join("copy") });
        let site = Site { project, locks, folder, mirror, cancel };
        if !site.whole().exists() {
            let _ = fs::remove_dir_all(&site.folder);
            fs::create_dir(&site.folder).map_err(at(&site.folder))?;
            site.mirror.iter().try_for_each(Mirror::make)?;
            fs::write(site.whole(), "").map_err(at(&site.folder))?;
        }
        Ok(site)
    }

    /// The file that says that no installation was cut short here.
    fn whole(&self) -> PathBuf {
        self.folder.join("whole")
    }

    pub fn install(&self, wish: &Wish) -> Result<Result<Versions, String>, Error> {
        fs::remove_file(self.whole()).map_err(at(&self.folder))?;
        let installed = Trouble::sift(self.project.manager().install(self, wish))?;
        fs::write(self.whole(), "").map_err(at(&self.folder))?;
        Ok(installed)
    }

    /// Where the user's `path` is for this worker.
    pub fn own(&self, path: &Path) -> PathBuf {
        let mirror = self.mirror.as_ref().filter(|mirror| path.starts_with(mirror.top));
        mirror.map_or(path.to_owned(), |mirror| mirror.of(path))
    }

    pub fn root(&self) -> PathBuf {
        self.own(&self.project.root)
    }

    /// Rewrites the copy of the user's file `path`.
    pub fn rewrite(&self, path: &Path, text: &str) -> Result<(), Error> {
        self.mirror.iter().try_for_each(|mirror| mirror.write(path, text))
    }

    /// Writes a file of the worker's own, and gives its path.
    pub fn note(&self, name: &str, text: &str) -> Result<PathBuf, Error> {
        let path = self.folder.join(name);
        let folder = path.parent().unwrap_or(&self.folder);
        fs::create_dir_all(folder).and_then(|()| fs::write(&path, text)).map_err(at(&path))?;
        Ok(path)
    }

    pub fn parsed<T, E: fmt::Display>(
        &self,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<[T; 2], Trouble> {
        let parse = |end| parse(self.locks.text(end)).map_err(Trouble::refused);
        Ok([parse(End::Old)?, parse(End::New)?])
    }

    /// Runs a tool in the project's root, so that the project's own settings apply.
    pub fn run(&self, mut tool: Command) -> Result<String, Trouble> {
        tool.current_dir(self.root());
        run(tool, self.cancel)
    }

    /// The same, and once more from the tool's cache if the index cannot be reached.
    pub fn run_or_offline(&self, tool: impl Fn() -> Command) -> Result<String, Trouble> {
        static UNREACHED: LazyLock<Regex> = LazyLock::new(|| {
            let words = "(?i-u)network|connect|timed out|failed to (?:fetch|download|query)|ENOTFOUND|EAI_AGAIN";
            Regex::new(words).expect("it is valid")
        });
        self.run(tool()).or_else(|trouble| match &trouble {
            Trouble::Refused(reason) if UNREACHED.is_match(reason) => {
                let mut offline = tool();
                offline.arg("--offline");
                Trouble::sift(self.run(offline))?.map_err(|_| trouble)
            }
            _ => Err(trouble),
        })
    }
}

/// The output of a tool that succeeds.
pub fn run(mut tool: Command, cancel: &Cancel) -> Result<String, Trouble> {
    tool.env("NO_COLOR", "1").env("GIT_TERMINAL_PROMPT", "0");
    let (program, mut output) = (tool.get_program().display().to_string(), Vec::new());
    let ended = unix::run(tool, None, cancel, &mut |bytes| output.extend(bytes))?;
    let output = String::from_utf8_lossy(&output);
    match ended.ok_or(Error::Cancelled)?.0 {
        Ending::Exit(0) => Ok(output.into_owned()),
        ending if output.trim().is_empty() => Err(Trouble::refused(format!("{program}: {ending}"))),
        _ => Err(Trouble::refused(output)),
    }
}

/// The last line that a tool prints about the user's project, before there is a search.
pub fn ask(program: &Path, args: &[&str], folder: &Path, cancel: &Cancel) -> Result<String, Error> {
    let mut tool = Command::new(program);
    tool.args(args).current_dir(folder);
    let output = Trouble::sift(run(tool, cancel))?;
    let output = output.map_err(|reason| Error::Input {
        file: program.display().to_string(),
        cause: reason.into(),
    })?;
    Ok(output.trim_end().lines().last().unwrap_or_default().to_owned())
}

/// The `PATH` of this process, with `first` before it.
pub fn path_with(first: &Path) -> std::ffi::OsString {
    let mut path = first.as_os_str().to_owned();
    path.push(":");
    path.push(std::env::var_os("PATH").unwrap_or_default());
    path
}
