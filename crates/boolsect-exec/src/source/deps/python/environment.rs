//! A worker's virtual environment, and the two tools that can fill it.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use itertools::Itertools;

use super::requirements::{Requirements, expanded, normal};
use super::{Installer, Python};
use crate::source::deps::manager::{Site, Trouble};
use crate::source::deps::package::{End, Graph};

/// Prints whether pip is set up to look anywhere but on PyPI.
pub const PIP_INDEXES: &str = "
import re, subprocess, sys
settings = subprocess.check_output([sys.executable, '-m', 'pip', 'config', 'list'], text=True)
print(bool(re.search('index-url|find-links|no-index', settings)))
";

/// In an environment: the names of the packages that came with it, which stay.
const OWN: &str = "boolsect-own";

pub struct Venv<'a> {
    python: &'a Python,
    site: &'a Site<'a>,
    /// The requirements of OLD and NEW.
    pub ends: [Requirements; 2],
}

/// An installed package.
pub struct Installed {
    pub version: String,
    folder: PathBuf,
}

impl<'a> Venv<'a> {
    pub fn path(site: &Site) -> PathBuf {
        site.folder.join("venv")
    }

    /// Makes it, with the project's own packages in it, unless that is done.
    pub fn open(python: &'a Python, site: &'a Site) -> Result<Venv<'a>, Trouble> {
        let (venv, path) =
            (Venv { python, site, ends: site.parsed(Requirements::parse)? }, Venv::path(site));
        if site.folder.join(OWN).exists() {
            return Ok(venv);
        }
        let mut make = Command::new(&python.interpreter);
        make.args(["-I", "-m", "venv", "--clear", "--without-pip"]).arg(&path);
        site.run(make)?;
        let _ = fs::copy(python.prefix.join("pip.conf"), path.join("pip.conf"));
        let own = venv.ends[End::New as usize].own.iter().map(|folder| site.own(folder.as_ref()));
        let own =
            own.map(|folder| format!("--editable {}", super::requirements::file_address(&folder)));
        venv.install(&own.collect_vec(), &[], false)?;
        site.note(OWN, &venv.installed().keys().join("\n"))?;
        Ok(venv)
    }

    pub fn installed(&self) -> BTreeMap<String, Installed> {
        let inside = |folder: PathBuf| {
            fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
        };
        let sites =
            inside(Venv::path(self.site).join("lib")).map(|folder| folder.join("site-packages"));
        let installed = sites.flat_map(inside).filter_map(|folder| {
            let stem = folder.file_name()?.to_str()?.strip_suffix(".dist-info")?;
            let (name, version) = stem.rsplit_once('-')?;
            Some((normal(name), Installed { version: version.to_owned(), folder: folder.clone() }))
        });
        installed.collect()
    }

    /// What each installed package asks for, other than for its extras.
    pub fn graph(&self) -> Graph {
        let needs = |folder: &Path| {
            let metadata = fs::read_to_string(folder.join("METADATA")).unwrap_or_default();
            let head = metadata.lines().take_while(|line| !line.is_empty());
            let lines = head
                .filter_map(|line| line.strip_prefix("Requires-Dist:"))
                .filter(|line| !line.contains("extra =="));
            let names = lines.filter_map(|line| {
                line.trim().split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)).next()
            });
            names.map(normal).collect()
        };
        self.installed()
            .into_iter()
            .map(|(name, installed)| (name, needs(&installed.folder)))
            .collect()
    }

    /// Removes what an earlier mixture brought in, so that no run depends on those before it.
    pub fn keep_only(&self, wanted: &HashSet<&str>) -> Result<(), Trouble> {
        let own = fs::read_to_string(self.site.folder.join(OWN)).unwrap_or_default();
        let is_stray = |name: &String| !wanted.contains(&**name) && !own.lines().contains(&&**name);
        let strays = self.installed().into_keys().filter(is_stray).collect_vec();
        if !strays.is_empty() {
            let mut tool = self.tool("uninstall");
            tool.args((self.python.installer == Installer::Pip).then_some("--yes")).args(strays);
            self.site.run(tool)?;
        }
        Ok(())
    }

    /// Installs `lines`, and if they are to be `resolved` what they need, within the `limits`.
    pub fn install(
        &self,
        lines: &[String],
        limits: &[String],
        resolved: bool,
    ) -> Result<(), Trouble> {
        if lines.is_empty() {
            return Ok(());
        }
        // In a file, an index's credentials do not show in the list of processes.
        self.site.note("requirements.txt", &(self.head() + &lines.join("\n")))?;
        self.site.note("limits.txt", &limits.join("\n"))?;
        let tool = || {
            let mut tool = self.tool("install");
            tool.arg("-r")
                .arg(self.file("requirements.txt"))
                .args((!resolved).then_some("--no-deps"));
            if !limits.is_empty() {
                tool.arg("-c").arg(self.file("limits.txt"));
            }
            tool
        };
        match self.python.installer {
            Installer::Uv => self.site.run_or_offline(tool).map(drop),
            Installer::Pip => self.site.run(tool()).map(drop),
        }
    }

    pub fn releases(
        &self,
        name: &str,
        range: (&str, Option<&str>),
    ) -> Result<Vec<String>, Trouble> {
        match self.python.installer {
            Installer::Uv => self.releases_by_uv(name, range),
            Installer::Pip => self.releases_by_pip(name),
        }
    }

    fn releases_by_pip(&self, name: &str) -> Result<Vec<String>, Trouble> {
        let mut tool = self.pip();
        tool.args(["index", "versions", name]);
        let options = self.options().into_group_map_by(|(name, _)| name.as_str());
        for (option, values) in options {
            let mut values = values.iter().map(|(_, value)| expanded(value));
            let variable = format!("PIP{}", option[1..].replace('-', "_").to_uppercase());
            match option {
                "--index-url" => tool.envs(values.next_back().map(|index| (variable, index))),
                "--no-index" => tool.env(variable, "1"),
                "--extra-index-url" | "--find-links" | "--trusted-host" => {
                    tool.env(&variable, values.chain(std::env::var(&variable)).join(" "))
                }
                _ => continue,
            };
        }
        let said = self.site.run(tool)?;
        let listed = said.lines().find_map(|line| line.strip_prefix("Available versions: "));
        Ok(listed.ok_or_else(|| Trouble::refused(&said))?.split(", ").map(str::to_owned).collect())
    }

    /// uv has no command for this, so it is asked for the newest release before the last one found.
    fn releases_by_uv(
        &self,
        name: &str,
        (after, before): (&str, Option<&str>),
    ) -> Result<Vec<String>, Trouble> {
        // Only `==` takes a local part, as in 2.1+cpu.
        let public = |version: &str| version.split('+').next().unwrap_or_default().to_owned();
        let mut found = Vec::<String>::new();
        let mut is_cached = false;
        loop {
            let before = found.last().map(String::as_str).or(before);
            let before = before.map(|version| format!(",<{}", public(version))).unwrap_or_default();
            self.site
                .note("newest.in", &format!("{}{name}>{}{before}", self.head(), public(after)))?;
            let mut tool = self.tool("compile");
            tool.arg(self.file("newest.in")).args(["--no-deps", "--no-header", "--no-annotate"]);
            tool.args(["--prerelease", "disallow", "--resolution", "highest"])
                .args(is_cached.then_some("--offline"));
            let said = Trouble::sift(self.site.run(tool))?;
            let pin = said
                .iter()
                .flat_map(|said| said.lines())
                .find_map(|line| line.strip_prefix(name)?.strip_prefix("=="));
            match (pin, &said) {
                (Some(version), _) if !found.iter().contains(&version.trim().to_owned()) => {
                    found.push(version.trim().to_owned());
                    is_cached = true;
                }
                // The cache is much quicker, but only the index can say that there is no more.
                _ if is_cached => is_cached = false,
                (_, Err(reason))
                    if !reason.contains("No solution found")
                        || reason.contains("was not found in") =>
                {
                    return Err(Trouble::refused(reason));
                }
                _ => return Ok(found),
            }
        }
    }

    /// Those of both locks. Of the main index there can be only one, and that is NEW's.
    fn options(&self) -> impl Iterator<Item = &(String, String)> {
        let old = self.ends[End::Old as usize]
            .options
            .iter()
            .filter(|(name, _)| name != "--index-url" && name != "--no-index");
        self.ends[End::New as usize].options.iter().chain(old).unique()
    }

    fn head(&self) -> String {
        Requirements { options: self.options().cloned().collect(), ..Requirements::default() }
            .head()
    }

    /// uv parts the names of files at spaces, but not their addresses.
    fn file(&self, name: &str) -> String {
        super::requirements::file_address(&self.site.folder.join(name))
    }

    fn tool(&self, verb: &str) -> Command {
        let mut tool = match self.python.installer {
            Installer::Pip => self.pip(),
            Installer::Uv => Command::new("uv"),
        };
        match self.python.installer {
            Installer::Pip => tool.args([verb, "--quiet"]),
            Installer::Uv => tool
                .args(["pip", verb, "--quiet", "--python"])
                .arg(Venv::path(self.site).join("bin/python")),
        };
        // A lock's own index comes first, but may have only some releases of a package, as PyTorch's has.
        if self.python.format != super::Format::Requirements
            && std::env::var_os("UV_INDEX_STRATEGY").is_none()
        {
            let has_several = self.options().any(|(name, _)| name == "--extra-index-url");
            tool.envs(has_several.then_some(("UV_INDEX_STRATEGY", "unsafe-first-match")));
        }
        tool
    }

    /// The user's own pip, at work on this environment and nowhere else.
    fn pip(&self) -> Command {
        let mut pip = Command::new(&self.python.interpreter);
        pip.args(["-m", "pip", "--python"]).arg(Venv::path(self.site).join("bin/python"));
        pip.args(["--no-input", "--disable-pip-version-check"]).env("PIP_USER", "0");
        for variable in ["PIP_TARGET", "PIP_PREFIX", "PIP_ROOT", "PYTHONPATH"] {
            pip.env_remove(variable);
        }
        pip
    }
}
