//! Python. A mixture is a list of pins, which uv or pip installs in the worker's own environment.

mod environment;
mod locks;
mod marker;
mod requirements;

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use boolsect::Cancel;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::manager::{Ecosystem, Manager, Site, Trouble, Wish, ask, path_with};
use super::origin::Origin;
use super::package::{End, Graph, Locks, NONE, Package, Versions};
use super::secrets;
use super::spec::{DepsSpec, Lock};
use super::version::Version;
use crate::source::Launch;
use crate::{Error, quote};
use environment::Venv;
use marker::Environment;
use requirements::{Pin, Requirements};

/// Prints the interpreter, its environment, and the variables of PEP 508's markers.
const DESCRIBE: &str = "
import json, os, platform, sys
print(json.dumps([sys.executable, sys.prefix, dict(
    os_name=os.name, sys_platform=sys.platform, platform_machine=platform.machine(),
    platform_python_implementation=platform.python_implementation(),
    platform_release=platform.release(), platform_system=platform.system(),
    platform_version=platform.version(), python_version='%d.%d' % sys.version_info[:2],
    python_full_version=platform.python_version(), implementation_name=sys.implementation.name,
    implementation_version='%d.%d.%d' % sys.implementation.version[:3])]))
";

/// What installs Python's packages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "they are the tools, and `--help` would spell out a comment")]
pub enum Installer {
    Uv,
    Pip,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    Requirements,
    Uv,
    Poetry,
    Pylock,
}

/// A Python project, and the interpreter for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Python {
    /// That of NEW.
    format: Format,
    installer: Installer,
    interpreter: PathBuf,
    /// The interpreter's own environment.
    prefix: PathBuf,
    /// The variables of markers.
    platform: BTreeMap<String, String>,
    extras: Vec<String>,
}

impl Format {
    pub fn of(text: &str) -> Format {
        let says = |start: &str| text.lines().any(|line| line.starts_with(start));
        match () {
            _ if says("content-hash") => Format::Poetry,
            _ if says("lock-version") => Format::Pylock,
            _ if says("source = {") => Format::Uv,
            _ => Format::Requirements,
        }
    }
}

/// Whether these requirements have packages of the project's own. Building one writes to its folder.
pub fn builds_the_project(text: &str) -> bool {
    Requirements::parse(text).is_ok_and(|requirements| !requirements.own.is_empty())
}

impl Python {
    /// `new` is the text of NEW. The project is `near` a folder, and the user has started `here`.
    pub fn find(
        spec: &DepsSpec,
        new: &str,
        [near, here]: [&Path; 2],
        cancel: &Cancel,
    ) -> Result<(Ecosystem, PathBuf), Error> {
        let format = Format::of(new);
        let holding = |name: &str| near.ancestors().find(|folder| folder.join(name).is_file());
        let root = match format {
            Format::Uv => holding("uv.lock").or(holding("pyproject.toml")),
            Format::Poetry => holding("pyproject.toml"),
            Format::Requirements => Some(here),
            Format::Pylock => None,
        };
        let root = root.unwrap_or(near);
        let environments =
            [env::var_os("VIRTUAL_ENV").map(PathBuf::from), Some(root.join(".venv"))];
        let usual = environments
            .into_iter()
            .flatten()
            .map(|venv| venv.join("bin/python"))
            .find(|path| path.exists());
        let interpreter = spec.python.clone().or(usual).unwrap_or("python3".into());
        let described = ask(&interpreter, &["-I", "-c", DESCRIBE], here, cancel)?;
        let (interpreter, prefix, platform): (PathBuf, _, _) = serde_json::from_str(&described)
            .map_err(|_| Error::Usage("--python must be an interpreter of Python 3"))?;

        // uv does not read pip's settings, and must not look for a private package on PyPI.
        let only_pip_knows = || {
            let settings = ask(&interpreter, &["-c", environment::PIP_INDEXES], root, cancel);
            let uv_knows = ["UV_INDEX", "UV_DEFAULT_INDEX", "UV_INDEX_URL"]
                .iter()
                .any(|name| env::var_os(name).is_some());
            !uv_knows && settings.is_ok_and(|said| said == "True")
        };
        let has_uv = || ask("uv".as_ref(), &["--version"], root, cancel).is_ok();
        let installer = spec.installer.unwrap_or_else(|| {
            match has_uv() && (format == Format::Uv || !only_pip_knows()) {
                true => Installer::Uv,
                false => Installer::Pip,
            }
        });
        let python = Python {
            format,
            installer,
            interpreter,
            prefix,
            platform,
            extras: spec.extras.clone(),
        };
        Ok((Ecosystem::Python(python), root.to_owned()))
    }

    pub fn read(
        &self,
        origin: &Origin,
        text: &str,
        root: &Path,
        included: &mut Vec<Origin>,
    ) -> Result<Lock, Error> {
        let environment = Environment { variables: &self.platform, extras: &self.extras };
        let mut found = Requirements::default();
        match Format::of(text) {
            Format::Requirements => {
                found.read((origin, text), (root, &environment), included, 0)?
            }
            format => {
                found = locks::read(format, text, root, &environment)
                    .map_err(|cause| origin.fault(cause))?;
                if self.installer == Installer::Pip
                    && found.options.iter().any(|(name, _)| name == "--extra-index-url")
                {
                    return Err(origin.fault(
                        "its packages come from several indexes, and pip could take one from the wrong \
                         index. Install uv, and give --installer uv",
                    ));
                }
            }
        }
        Ok(Lock { packages: found.locked(), text: found.to_string() })
    }
}

/// What to ask for, to get this version of a package.
fn pin(ends: &[Requirements; 2], name: &str, version: &str) -> Pin {
    let mut known = ends.iter().rev().filter_map(|end| end.pins.get(name));
    let extras = known.clone().next().map(|pin| pin.extras.clone()).unwrap_or_default();
    known
        .find(|pin| pin.label() == version)
        .cloned()
        .unwrap_or(Pin { extras, ..Pin::exact(version) })
}

impl Manager for Python {
    fn version(&self, text: &str) -> Option<Version> {
        Version::python(text)
    }

    fn nests(&self) -> bool {
        false
    }

    fn lock_file(&self) -> Option<&str> {
        match self.format {
            Format::Uv => Some("uv.lock"),
            Format::Poetry => Some("poetry.lock"),
            Format::Requirements | Format::Pylock => None,
        }
    }

    /// Few lock files of Python's tell, so NEW is installed. Its first run would do that anyway.
    fn graph(&self, site: &Site) -> Result<Graph, Trouble> {
        site.install(&Wish { versions: &Versions::new(), firm: None })?
            .map_err(Trouble::Refused)?;
        Ok(Venv::open(self, site)?.graph())
    }

    fn releases(
        &self,
        site: &Site,
        package: &Package,
        range: (&str, Option<&str>),
    ) -> Result<Vec<String>, Trouble> {
        Venv::open(self, site)?.releases(&package.name, range)
    }

    fn install(&self, site: &Site, wish: &Wish) -> Result<Versions, Trouble> {
        let (venv, packages) = (Venv::open(self, site)?, &site.locks.packages);
        let exact = |package: &Package| {
            let Pin { extras, wanted } = pin(&venv.ends, &package.name, wish.candidate(package));
            format!("{}{extras}{wanted}", package.name)
        };
        let (wanted, absent): (Vec<_>, Vec<_>) =
            packages.iter().partition(|p| wish.version(p) != NONE);
        venv.keep_only(&wanted.iter().map(|package| &*package.name).collect())?;
        // One that is left out may still be needed. It then comes as the lock that has it says.
        let absent = absent.iter().filter(|package| package.published);
        let limits = absent
            .map(|p| format!("{}=={}", p.name, if p.new == NONE { &p.old } else { &p.new }))
            .collect_vec();
        let pins = wanted.iter().map(|package| exact(package)).collect_vec();
        match venv.install(&pins, &limits, true) {
            Err(Trouble::Refused(_)) if wish.firm.is_some() => {}
            installed => return installed.map(|()| Versions::new()),
        }

        // Both installers keep what is installed, wherever it fits.
        venv.install(&pins, &[], false)?;
        let loosely = |package: &&Package| match wish.is_firm(package) || !package.published {
            true => exact(package),
            false => format!(
                "{}{}",
                package.name,
                pin(&venv.ends, &package.name, wish.version(package)).extras
            ),
        };
        venv.install(&wanted.iter().map(loosely).collect_vec(), &[], true)?;
        let installed = venv.installed();
        let yielded =
            packages.iter().filter(|p| p.published && !wish.is_firm(p)).filter_map(|package| {
                let now = &installed.get(&package.name)?.version;
                (self.version(now) != self.version(wish.version(package)))
                    .then(|| (package.key.clone(), now.clone()))
            });
        Ok(yielded.collect())
    }

    fn enter(&self, site: &Site, launch: &mut Launch) {
        let venv = Venv::path(site);
        // Neither `uv run` nor `poetry run` may then go back to the user's own environment.
        let variables = [
            ("PATH", path_with(&venv.join("bin"))),
            ("VIRTUAL_ENV", venv.clone().into()),
            ("UV_PROJECT_ENVIRONMENT", venv.clone().into()),
            ("UV_PYTHON", venv.join("bin/python").into()),
            ("UV_NO_SYNC", "1".into()),
        ];
        launch.env.extend(variables.map(|(name, value)| (name.into(), Some(value))));
        launch.env.push(("PYTHONHOME".into(), None));
        // A program of the user's own environment would never see the mixture.
        if let Some(program) = launch.args.first_mut() {
            let named = site.project.root.join(&*program);
            let is_theirs = named == self.interpreter
                || named
                    .parent()
                    .and_then(Path::parent)
                    .is_some_and(|folder| folder.join("pyvenv.cfg").exists());
            let own = named.file_name().map(|name| venv.join("bin").join(name));
            if let Some(own) = own.filter(|own| is_theirs && own.exists()) {
                *program = own.into();
            }
        }
    }

    fn line(&self, locks: &Locks, moves: &[(&Package, &str)]) -> String {
        let ends = [End::Old, End::New]
            .map(|end| Requirements::parse(locks.text(end)).unwrap_or_default());
        let (gone, set): (Vec<_>, Vec<_>) = moves.iter().partition(|(_, version)| *version == NONE);
        let gone =
            gone.iter().map(|&&(package, _): &&(&Package, &str)| quote(&package.name)).join(" ");
        let specs = set.iter().map(|&&(package, version): &&(&Package, &str)| {
            let spec = format!("{}{}", package.name, pin(&ends, &package.name, version).wanted);
            quote(&secrets::unmask(&spec, &[])).into_owned()
        });
        let is_all_locked = set.iter().all(|(package, _)| package.has_releases());
        let (remove, add, between) = match (self.format, self.installer) {
            (Format::Uv, _) if is_all_locked => {
                ("uv remove", "uv sync --upgrade-package", " --upgrade-package ")
            }
            (Format::Uv, _) => ("uv remove", "uv add", " "),
            (Format::Poetry, _) => ("poetry remove", "poetry add", " "),
            (_, Installer::Uv) => ("uv pip uninstall", "uv pip install", " "),
            (_, Installer::Pip) => ("pip uninstall -y", "pip install", " "),
        };
        let steps = [(add, specs.format(between).to_string()), (remove, gone)];
        steps
            .iter()
            .filter(|(_, names)| !names.is_empty())
            .map(|(verb, names)| format!("{verb} {names}"))
            .join(" && ")
    }
}
