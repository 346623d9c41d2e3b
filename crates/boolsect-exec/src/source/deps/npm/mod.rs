//! npm. A mixture is written as a `package-lock.json` in the worker's copy, for npm to install.

mod range;
mod tree;

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use itertools::Itertools;
use regex::{NoExpand, Regex};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::manager::{Ecosystem, Manager, Site, Trouble, Wish, path_with};
use super::origin::Origin;
use super::package::{End, Graph, Locks, NONE, Package, Versions};
use super::spec::Lock;
use super::version::Version;
use crate::error::at;
use crate::source::Launch;
use crate::{Error, quote};
use tree::{Edge, Mixer, TABLES, Tree, name_in};

/// The first is used if it is there.
const LOCK_FILES: [&str; 2] = ["npm-shrinkwrap.json", "package-lock.json"];

/// What a lock file keeps of a release's `package.json`.
const KEPT: [&str; 10] = [
    "version",
    "dependencies",
    "optionalDependencies",
    "peerDependencies",
    "peerDependenciesMeta",
    "bundleDependencies",
    "bin",
    "engines",
    "os",
    "cpu",
];

/// A project of npm's, with any workspaces.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Npm {
    lock_file: String,
}

impl Npm {
    pub fn find(near: &Path) -> Result<(Ecosystem, PathBuf), Error> {
        let holding = |names: &[&str]| {
            near.ancestors().find(|at| names.iter().any(|name| at.join(name).is_file()))
        };
        let root = holding(&LOCK_FILES).filter(|root| root.join("package.json").is_file());
        let root = root.or(holding(&["package.json"]));
        let root = root
            .ok_or(Error::Usage("there is no package.json here or above; start in the project"))?;
        let lock_file = LOCK_FILES[usize::from(!root.join(LOCK_FILES[0]).exists())].to_owned();
        Ok((Ecosystem::Npm(Npm { lock_file }), root.to_owned()))
    }

    pub fn read(text: String) -> Result<Lock, String> {
        Ok(Lock { packages: Tree::parse(&text)?.locked(), text })
    }
}

fn npm(args: &[&str]) -> Command {
    let mut npm = Command::new("npm");
    npm.args(args).args(["--loglevel=error", "--no-update-notifier", "--no-color", "--no-global"]);
    npm
}

fn view(site: &Site, what: &[&str]) -> Result<Value, Trouble> {
    let said = site.run(npm(&[&["view", "--json"], what].concat()))?;
    // Node may have warned of something first.
    let json = said.lines().skip_while(|line| !line.starts_with(['{', '[', '"'])).join("\n");
    let value = serde_json::Deserializer::from_str(&json).into_iter().next().and_then(Result::ok);
    value.ok_or_else(|| Trouble::refused(format!("npm said of {}: {said}", what[0])))
}

/// The entry that a lock file would have for a release.
fn fetch(site: &Site, name: &str, version: &str) -> Result<Value, Trouble> {
    let release = view(site, &[&format!("{name}@{version}")])?;
    let release = release.get(0).unwrap_or(&release);
    let builds = ["preinstall", "install", "postinstall"]
        .iter()
        .any(|at| release["scripts"][at].is_string());
    let mut entry = json!({
        "resolved": release["dist"]["tarball"],
        "integrity": release["dist"]["integrity"],
        "hasInstallScript": builds,
    });
    KEPT.iter().for_each(|&field| entry[field] = release[field].clone());
    entry.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    Ok(entry)
}

/// Gives the copy the user's manifests, but asking for the mixture's versions.
fn admit(site: &Site, trees: &[Tree; 2], wish: &Wish) -> Result<(), Trouble> {
    let new = &trees[End::New as usize];
    for folder in
        new.entries().keys().filter(|folder| name_in(folder).is_none() && !folder.starts_with(".."))
    {
        let file =
            Origin { path: site.project.root.join(folder).join("package.json"), commit: None };
        let Ok(mut text) = file.read() else { continue };
        let manifest: Value = serde_json::from_str(&text).map_err(|cause| file.fault(cause))?;
        for (edge, table) in new.edges(folder).cartesian_product(TABLES) {
            let Some(package) = new.meant(End::New, &edge, &site.locks) else { continue };
            let (version, now) = (wish.version(package), &manifest[table][edge.name]);
            if !now.is_string() || (version == package.old && version == package.new) {
                continue;
            }
            // Each lock knows what its manifest asked for, which may be no version at all.
            let end = [End::New, End::Old].into_iter().find(|&end| package.at(end) == version);
            let then = end
                .and_then(|end| trees[end as usize].entries().get(folder)?[table].get(edge.name));
            // The text is changed in place, as the order of some keys has a meaning.
            let [name, now] =
                [&json!(edge.name), now].map(|value| regex::escape(&value.to_string()));
            let line = format!("{}: {}", json!(edge.name), then.cloned().unwrap_or(json!(version)));
            let pattern = Regex::new(&format!(r"{name}\s*:\s*{now}")).map_err(Trouble::refused)?;
            text = pattern.replace_all(&text, NoExpand(&line)).into_owned();
        }
        site.rewrite(&file.path, &text)?;
    }
    Ok(())
}

impl Manager for Npm {
    fn version(&self, text: &str) -> Option<Version> {
        Version::semantic(text)
    }

    fn nests(&self) -> bool {
        true
    }

    fn lock_file(&self) -> Option<&str> {
        Some(&self.lock_file)
    }

    fn graph(&self, site: &Site) -> Result<Graph, Trouble> {
        let [_, new] = site.parsed(Tree::parse)?;
        let key = |edge: Edge| Some(new.meant(End::New, &edge, &site.locks)?.key.clone());
        let needs = |(folder, name, _): (&str, &str, _)| {
            let own = key(Edge { name, folder: folder.to_owned(), is_chosen: true })?;
            Some((own, new.edges(folder).filter_map(key).collect()))
        };
        Ok(new.installed().filter_map(needs).collect())
    }

    fn releases(
        &self,
        site: &Site,
        package: &Package,
        _: (&str, Option<&str>),
    ) -> Result<Vec<String>, Trouble> {
        let listed = view(site, &[&format!("{}@{}", package.name, package.new), "versions"])?;
        let listed = listed.as_array().map_or(std::slice::from_ref(&listed), Vec::as_slice);
        Ok(listed.iter().filter_map(|version| Some(version.as_str()?.to_owned())).collect())
    }

    fn install(&self, site: &Site, wish: &Wish) -> Result<Versions, Trouble> {
        let (locks, trees) = (&site.locks, &site.parsed(Tree::parse)?);
        let mut fetched = HashMap::new();
        for package in &locks.packages {
            let version = wish.candidate(package);
            if version != package.old && version != package.new {
                fetched.insert(&*package.key, fetch(site, &package.name, version)?);
            }
        }
        let changed = locks.packages.iter().filter(|p| p.is_in_both() && p.old != p.new);
        let at_old = changed.map(|package| wish.version(package) == package.old).counts();
        let base = if at_old.get(&true) > at_old.get(&false) { End::Old } else { End::New };
        let version = &|package: &Package| wish.candidate(package).to_owned();
        let path = site.project.root.join(&self.lock_file);
        site.rewrite(&path, &Mixer { locks, trees, fetched, version }.mixed(base).to_string())?;
        admit(site, trees, wish)?;

        let install = [
            "install",
            "--no-audit",
            "--no-fund",
            "--package-lock",
            "--save",
            "--no-package-lock-only",
        ];
        site.run_or_offline(|| npm(&install))?;
        let mended = fs::read_to_string(site.own(&path)).map_err(at(&path))?;
        let mended = Tree::parse(&mended).map_err(Trouble::refused)?;
        // A dependent may keep the version of either lock, if its range asks for that.
        let is_kept = |name: &str, version: &str| {
            let keeps = |package: &Package| {
                package.name == name && (package.old == version || package.new == version)
            };
            let is_wished =
                |package: &Package| package.name == name && wish.candidate(package) == version;
            locks.packages.iter().any(keeps) && !locks.packages.iter().any(is_wished)
        };
        let got = mended.installed().filter(|(_, name, version)| !is_kept(name, version));
        wish.yielded(locks, &got.map(|(_, name, version)| (name.to_owned(), version)).collect_vec())
    }

    fn enter(&self, site: &Site, launch: &mut Launch) {
        launch.env.push(("PATH".into(), Some(path_with(&site.root().join("node_modules/.bin")))));
    }

    fn line(&self, locks: &Locks, moves: &[(&Package, &str)]) -> String {
        let Ok(trees) = [End::Old, End::New]
            .map(|end| Tree::parse(locks.text(end)))
            .into_iter()
            .collect::<Result<Vec<_>, _>>()
        else {
            return String::new();
        };
        let (mut overrides, mut installs) = (Vec::new(), Vec::new());
        for &(package, version) in moves {
            let Package { name, new, .. } = package;
            let own = trees[1].entries().keys().filter(|folder| name_in(folder).is_none());
            let leads_here = |edge: Edge| trees[1].meant(End::New, &edge, locks) == Some(package);
            let askers = own.filter(|folder| trees[1].edges(folder).any(leads_here)).collect_vec();
            // One that is in no registry is asked for as OLD did.
            let asked = |folder: &str| {
                TABLES
                    .iter()
                    .find_map(|table| trees[0].entries().get(folder)?[table][name].as_str())
            };
            for &folder in &askers {
                let spec = asked(folder).filter(|_| !package.published).unwrap_or(version);
                installs.push((
                    folder,
                    quote(&super::secrets::mask(&format!("{name}@{spec}"))).into_owned(),
                ));
            }
            if askers.is_empty() {
                let is_alone = !locks
                    .packages
                    .iter()
                    .any(|p| p.name == *name && p.new != NONE && p != package);
                let key = if is_alone { name.clone() } else { format!("{name}@{new}") };
                overrides.push(quote(&format!("overrides[{key}]={version}")).into_owned());
            }
        }
        let mut steps = Vec::new();
        steps.extend(
            (!overrides.is_empty()).then(|| format!("npm pkg set {}", overrides.join(" "))),
        );
        for (folder, specs) in installs.into_iter().into_group_map().into_iter().sorted() {
            let workspace = if folder.is_empty() {
                String::new()
            } else {
                format!(" --workspace {}", quote(folder))
            };
            steps.push(format!("npm install --save-exact{workspace} {}", specs.join(" ")));
        }
        steps.extend((steps.len() == 1 && !overrides.is_empty()).then(|| "npm install".to_owned()));
        steps.join(" && ")
    }
}
