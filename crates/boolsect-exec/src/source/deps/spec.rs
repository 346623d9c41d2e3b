//! A search between two lock files, as its user asks for it.

use std::path::{Path, PathBuf};

use boolsect::Cancel;
use serde::Deserialize;

use super::cargo::Cargo;
use super::manager::{Ecosystem, Project};
use super::npm::Npm;
use super::origin::Origin;
use super::package::{Locked, Locks, Package, pair};
use super::python::{self, Installer};
use super::{Deps, secrets};
use crate::error::at;
use crate::{Error, Goal, Manner, Session, Sought, Source};

const PYTHON: &str = "For Python";

/// What the user asked of `boolsect deps`, on the command line or from Python.
#[derive(Clone, Debug, Default, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct DepsSpec {
    /// The lock file with which COMMAND passes: a file, REVISION:FILE, or a git revision
    pub old: String,
    /// The one with which it fails, likewise
    pub new: String,
    /// The command and its arguments. No shell comes between
    #[arg(last = true, value_name = "COMMAND")]
    pub args: Vec<String>,
    /// The folder in which it runs, if not the current one. OLD and NEW are looked for there too.
    #[arg(skip)]
    pub cwd: Option<PathBuf>,

    /// The interpreter [default: that of the active environment, or of .venv, or python3]
    #[arg(long, value_name = "PATH", help_heading = PYTHON)]
    pub python: Option<PathBuf>,
    /// What installs the packages [default: uv if it is there, unless only pip knows your index]
    #[arg(long, value_name = "TOOL", value_enum, help_heading = PYTHON)]
    pub installer: Option<Installer>,
    /// An extra or a group of the project to install too; repeatable
    #[arg(long = "extra", value_name = "NAME", help_heading = PYTHON)]
    pub extras: Vec<String>,

    /// Which endings are the failure.
    #[command(flatten)]
    pub sought: Sought,
    /// How to search.
    #[command(flatten)]
    pub manner: Manner,
}

/// A lock file, read.
pub struct Lock {
    pub text: String,
    pub packages: Vec<Locked>,
}

/// The kinds of lock file, told by their contents, as a copy may have any name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Python,
    Cargo,
    Npm,
}

impl DepsSpec {
    /// Reads both lock files, and starts the search between them.
    pub fn start(self, cancel: &Cancel) -> Result<Session, Error> {
        if self.args.is_empty() {
            return Err(Error::Usage("there is no command to run: put it after `--`"));
        }
        let here = self.cwd.clone().unwrap_or(".".into());
        let here = here.canonicalize().map_err(at(&here))?;
        let deps = self.read(Origin::both([&self.old, &self.new], &here)?, &here, cancel)?;
        if deps.changed().is_empty() {
            return Err(Error::Usage(
                "no package that is installed here has different versions in OLD and NEW",
            ));
        }
        let source = Source::Deps(Box::new(deps));
        self.manner.start((source, Goal::Fix), (self.args, Some(here), self.sought), cancel)
    }

    fn read(&self, origins: [Origin; 2], here: &Path, cancel: &Cancel) -> Result<Deps, Error> {
        let texts = [origins[0].read()?, origins[1].read()?];
        let kind = Kind::of(&origins[1], &texts[1])?;
        if kind != Kind::of(&origins[0], &texts[0])? {
            return Err(Error::Usage("OLD and NEW are lock files of different ecosystems"));
        }
        if kind != Kind::Python
            && (self.python.is_some() || self.installer.is_some() || !self.extras.is_empty())
        {
            return Err(Error::Usage(
                "--python, --installer and --extra are only for Python's lock files",
            ));
        }
        // One file at two revisions lies in its project. Two files may lie anywhere.
        let own =
            origins[1].folder().canonicalize().ok().filter(|_| origins[0].path == origins[1].path);
        let near = own.as_deref().unwrap_or(here);
        let (ecosystem, root) = match kind {
            Kind::Python => python::Python::find(self, &texts[1], [near, here], cancel)?,
            Kind::Cargo => Cargo::find(near, cancel)?,
            Kind::Npm => Npm::find(near)?,
        };
        let copied = if root.starts_with(here) { here } else { &root };
        let project =
            Project { ecosystem, copied: Some(copied.to_owned()), root, origins: origins.to_vec() };
        Deps::read(project, texts)
    }
}

impl Kind {
    fn of(origin: &Origin, text: &str) -> Result<Kind, Error> {
        let says = |start: &str| text.lines().any(|line| line.starts_with(start));
        if says("# yarn lockfile")
            || says("__metadata:")
            || says("lockfileVersion:")
            || text.contains("\"pipfile-spec\"")
        {
            return Err(origin.fault(
                "this kind of lock file is not read. Those that are: pinned requirements, uv.lock, \
                 poetry.lock, pylock.toml, Cargo.lock and package-lock.json",
            ));
        }
        Ok(match python::Format::of(text) {
            _ if text.trim_start().starts_with('{') => Kind::Npm,
            python::Format::Requirements if says("[[package]]") => Kind::Cargo,
            _ => Kind::Python,
        })
    }
}

impl Deps {
    /// The upgrade between the `texts` of the project's first two origins.
    pub(super) fn read(mut project: Project, texts: [String; 2]) -> Result<Deps, Error> {
        let mut included = Vec::new();
        let mut read = |end: usize| {
            let (origin, text) = (&project.origins[end], texts[end].clone());
            match &project.ecosystem {
                Ecosystem::Python(python) => {
                    python.read(origin, &text, &project.root, &mut included)
                }
                Ecosystem::Cargo(_) => Cargo::read(text).map_err(|cause| origin.fault(cause)),
                Ecosystem::Npm(_) => Npm::read(text).map_err(|cause| origin.fault(cause)),
            }
        };
        let (old, new) = (read(0)?, read(1)?);
        project.origins.extend(included);
        if matches!(project.ecosystem, Ecosystem::Python(_))
            && !python::builds_the_project(&new.text)
        {
            project.copied = None;
        }
        let texts = [&old, &new].map(|lock| secrets::mask(&lock.text).into_owned());
        Ok(Deps { project, locks: Locks { packages: pair(old.packages, new.packages), texts } })
    }

    /// The packages that can be at OLD's version or at NEW's.
    pub(super) fn changed(&self) -> Vec<&Package> {
        let nests = self.project.manager().nests();
        self.locks
            .packages
            .iter()
            .filter(|p| p.old != p.new && (p.is_in_both() || !nests))
            .collect()
    }
}
