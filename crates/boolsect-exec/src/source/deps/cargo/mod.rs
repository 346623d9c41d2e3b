//! Cargo. A mixture is written as a `Cargo.lock` in the worker's copy, for Cargo to check and mend.

mod manifest;

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use boolsect::Cancel;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::error::at;
use crate::source::Launch;
use crate::source::deps::manager::{Ecosystem, Manager, Site, Trouble, Wish, ask};
use crate::source::deps::package::{End, Graph, Locked, Locks, Package, Versions};
use crate::source::deps::spec::Lock;
use crate::source::deps::version::{Version, are_compatible};
use crate::{Error, quote};
use manifest::Declared;

const CRATES_IO: &str = "registry+https://github.com/rust-lang/crates.io-index";

/// A Cargo workspace.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cargo {
    /// What its manifests asked for when the search began.
    declared: Vec<Declared>,
}

#[derive(Serialize, Deserialize)]
struct LockFile {
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<u32>,
    #[serde(default)]
    package: Vec<Entry>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Entry {
    name: String,
    version: String,
    /// The project's own crates have none.
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    checksum: Option<String>,
    /// Each is a name, and its version and source as far as that is needed to tell it from others.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    dependencies: Vec<String>,
}

impl Entry {
    fn commit(&self) -> Option<&str> {
        Some(self.source.as_ref()?.strip_prefix("git+")?.rsplit_once('#')?.1)
    }

    /// Its version, with its commit if it has one.
    fn label(&self) -> String {
        self.commit()
            .map_or(self.version.clone(), |commit| format!("{}+{commit:.10}", self.version))
    }
}

impl LockFile {
    fn parse(text: &str) -> Result<LockFile, toml::de::Error> {
        toml::from_str(text)
    }

    fn foreign(&self) -> impl Iterator<Item = &Entry> {
        self.package.iter().filter(|entry| entry.source.is_some())
    }

    fn entry(&self, name: &str, label: &str) -> Option<&Entry> {
        self.foreign().find(|entry| entry.name == name && entry.label() == label)
    }

    fn needs<'a>(&'a self, entry: &'a Entry) -> impl Iterator<Item = &'a Entry> {
        entry.dependencies.iter().filter_map(|line| {
            let mut words = line.split(' ');
            let (name, version) = (words.next()?, words.next());
            self.package.iter().find(|e| e.name == name && version.is_none_or(|v| v == e.version))
        })
    }
}

impl Cargo {
    pub fn find(near: &Path, cancel: &Cancel) -> Result<(Ecosystem, PathBuf), Error> {
        let args = ["locate-project", "--workspace", "--message-format", "plain"];
        let mut root = PathBuf::from(ask("cargo".as_ref(), &args, near, cancel)?);
        root.pop();
        Ok((Ecosystem::Cargo(Cargo { declared: manifest::declared(&root) }), root))
    }

    pub fn read(text: String) -> Result<Lock, toml::de::Error> {
        let lock = LockFile::parse(&text)?;
        let asked = |by_the_project: bool| -> HashSet<_> {
            let askers =
                lock.package.iter().filter(|entry| entry.source.is_none() == by_the_project);
            askers.flat_map(|entry| lock.needs(entry)).map(|e| (&e.name, &e.version)).collect()
        };
        let (direct, indirect) = (asked(true), asked(false));
        let packages = lock.foreign().map(|entry| Locked {
            name: entry.name.clone(),
            version: entry.label(),
            published: entry.commit().is_none(),
            direct: direct.contains(&(&entry.name, &entry.version)),
            indirect: indirect.contains(&(&entry.name, &entry.version)),
        });
        Ok(Lock { packages: packages.collect(), text })
    }
}

/// The lock file of a mixture, less the packages that are `loose`, which Cargo then picks itself.
fn mixed(locks: &Locks, files: &[LockFile; 2], wish: &Wish, loose: &[&str]) -> LockFile {
    let mut entries = BTreeMap::new();
    let wanted = locks.packages.iter().filter(|package| !loose.contains(&&*package.key));
    // Cargo takes one release of a series, and what the project asks for comes first.
    for package in wanted.sorted_by_key(|package| !package.direct) {
        let (name, version) = (&package.name, wish.candidate(package));
        let of = |end: End, label| Some((end, files[end as usize].entry(name, label)?.clone()));
        let unlocked = || {
            let (end, entry) = of(End::New, &package.new)?;
            Some((end, Entry { version: version.to_owned(), checksum: None, ..entry }))
        };
        let series = Version::semantic(version).map(|version| version.series());
        if let Some(found) =
            of(End::New, version).or_else(|| of(End::Old, version)).or_else(unlocked)
        {
            entries.entry((name, series, found.1.source.clone())).or_insert(found);
        }
    }
    let own = files[End::New as usize].package.iter().filter(|entry| entry.source.is_none());
    let entries = entries.into_values().chain(own.map(|entry| (End::New, entry.clone())));
    let package = entries.map(|(end, entry)| {
        let needs = files[end as usize].needs(&entry).map(|need| {
            let meant = locks.meant(end, (&need.name, &need.label()), entry.source.is_none());
            let version =
                meant.filter(|p| p.published).map_or(&*need.version, |p| wish.candidate(p));
            format!("{} {version}", need.name)
        });
        Entry { dependencies: needs.collect(), ..entry }
    });
    LockFile { version: files[End::New as usize].version, package: package.collect() }
}

/// What stands between `before` and `after` in Cargo's words.
fn quoted<'a>(said: &'a str, before: &str, after: char) -> Option<&'a str> {
    said.split_once(before)?.1.split(after).next()
}

fn cargo(args: &[&str]) -> Command {
    let mut cargo = Command::new("cargo");
    cargo.args(args).args(["--quiet", "--color", "never"]);
    cargo
}

impl Manager for Cargo {
    fn version(&self, text: &str) -> Option<Version> {
        Version::semantic(text)
    }

    fn nests(&self) -> bool {
        true
    }

    fn lock_file(&self) -> Option<&str> {
        Some("Cargo.lock")
    }

    fn graph(&self, site: &Site) -> Result<Graph, Trouble> {
        let [_, new] = site.parsed(LockFile::parse)?;
        let key = |entry: &Entry, direct| {
            Some(site.locks.meant(End::New, (&entry.name, &entry.label()), direct)?.key.clone())
        };
        let needs = |entry| new.needs(entry).filter_map(|need| key(need, false)).collect();
        Ok(new.foreign().filter_map(|entry| Some((key(entry, true)?, needs(entry)))).collect())
    }

    /// Cargo has no command for this. But asked for a feature that no release has, it lists every
    /// release that it has considered, from whichever registry or mirror it is set up to use.
    fn releases(
        &self,
        site: &Site,
        package: &Package,
        _: (&str, Option<&str>),
    ) -> Result<Vec<String>, Trouble> {
        let [_, new] = site.parsed(LockFile::parse)?;
        let mut wanted = toml::toml! { version = "*" features = ["boolsect-lists-releases"] };
        let source =
            new.entry(&package.name, &package.new).and_then(|entry| entry.source.as_deref());
        if let Some(source) = source.filter(|&source| source != CRATES_IO) {
            wanted.insert("registry-index".into(), source.trim_start_matches("registry+").into());
        }
        let (name, wanted) = (toml::Value::from(&*package.name), toml::Value::Table(wanted));
        let head = "[workspace]\n[package]\nname = 'boolsect-asks'\nversion = '0.0.0'\n[lib]\npath = 'lib.rs'";
        let manifest =
            site.note("asks/Cargo.toml", &format!("{head}\n[dependencies]\n{name} = {wanted}\n"))?;
        let mut tool = cargo(&["generate-lockfile"]);
        tool.arg("--manifest-path").arg(manifest);
        let said = Trouble::sift(site.run(tool))?.unwrap_or_else(|refusal| refusal);
        let list = quoted(&said, "the requirements `*` are: ", '\n');
        Ok(list.ok_or_else(|| Trouble::refused(&said))?.split(", ").map(str::to_owned).collect())
    }

    fn install(&self, site: &Site, wish: &Wish) -> Result<Versions, Trouble> {
        let (locks, files) = (&site.locks, site.parsed(LockFile::parse)?);
        manifest::admit(site, &self.declared, wish)?;
        let (path, mut loose) = (site.project.root.join("Cargo.lock"), Vec::new());
        loop {
            let text =
                toml::to_string(&mixed(locks, &files, wish, &loose)).map_err(Trouble::refused)?;
            site.rewrite(&path, &text)?;
            let update = || cargo(&["update", "--workspace"]);
            let Err(said) = Trouble::sift(site.run_or_offline(update))? else { break };
            // Cargo names the package that is in the way.
            let name = quoted(&said, "failed to select a version for `", '`');
            let held = quoted(&said, "previously selected package `", '`')
                .and_then(|p| p.split(" v").nth(1));
            let yields = |package: &&Package| {
                Some(&*package.name) == name
                    && held.is_none_or(|held| are_compatible(held, wish.candidate(package)))
                    && !(wish.is_firm(package) || loose.contains(&&*package.key))
            };
            let package =
                locks.packages.iter().find(yields).ok_or(Trouble::Refused(said.clone()))?;
            loose.push(&package.key);
        }
        let text = fs::read_to_string(site.own(&path)).map_err(at(&path))?;
        let mended = LockFile::parse(&text).map_err(Trouble::refused)?;
        wish.yielded(
            locks,
            &mended.foreign().map(|entry| (entry.name.clone(), entry.label())).collect_vec(),
        )
    }

    fn enter(&self, site: &Site, launch: &mut Launch) {
        launch.env.push(("CARGO_TARGET_DIR".into(), Some(site.root().join("target").into())));
    }

    fn line(&self, locks: &Locks, moves: &[(&Package, &str)]) -> String {
        let step = |&(package, version): &(&Package, &str)| {
            let Package { name, new, .. } = package;
            let mut in_the_way =
                self.declared.iter().filter(|d| d.forbids(package, version)).peekable();
            if in_the_way.peek().is_some() {
                return in_the_way.map(|declared| declared.line(version)).join(" && ");
            }
            let is_alone =
                !locks.packages.iter().any(|other| other.name == *name && other != package);
            let spec = if is_alone {
                name.clone()
            } else {
                format!("{name}@{}", new.split('+').next().unwrap_or(new))
            };
            let commit = version.rsplit_once('+').filter(|_| !package.published);
            format!(
                "cargo update -p {} --precise {}",
                quote(&spec),
                quote(commit.map_or(version, |c| c.1))
            )
        };
        moves.iter().map(step).join(" && ")
    }
}
