//! The requirements in a workspace's manifests. An upgrade to another series changes those too, so
//! that they may forbid a mixture.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use crate::source::deps::manager::{Site, Trouble, Wish};
use crate::source::deps::mirror::is_made_by_a_tool;
use crate::source::deps::origin::Origin;
use crate::source::deps::package::Package;
use crate::{Error, quote};

const TABLES: [&str; 3] = ["dependencies", "dev-dependencies", "build-dependencies"];

/// A manifest's requirement of a published crate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Declared {
    /// From the root of the workspace.
    manifest: PathBuf,
    /// The keys that lead to it. The last is its name there.
    keys: Vec<String>,
    name: String,
    requirement: String,
}

impl Declared {
    /// Whether it is the one that asks for `package`, and would not take that `version` of it.
    pub fn forbids(&self, package: &Package, version: &str) -> bool {
        let requirement = semver::VersionReq::parse(&self.requirement).unwrap_or_default();
        let takes = |text: &str| text.parse().is_ok_and(|version| requirement.matches(&version));
        let asks = self.name == package.name && (takes(&package.old) || takes(&package.new));
        package.direct && package.has_releases() && asks && !takes(version)
    }

    /// What to type to make it ask for just this version.
    pub fn line(&self, version: &str) -> String {
        let (name, manifest) = (&self.name, self.manifest.to_string_lossy());
        let mut words = vec!["cargo".to_owned(), "add".into(), format!("{name}@={version}")];
        let mut add = |more: &[&str]| words.extend(more.iter().map(|&word| word.to_owned()));
        let keys = self.keys.iter().map(String::as_str).collect_vec();
        match keys[..] {
            // `cargo add` would give the member a requirement of its own instead.
            ["workspace", .., key] => {
                let advice = format!(
                    "In [workspace.dependencies] of {manifest}, set {key} to \"={version}\""
                );
                return format!("echo {}", quote(&advice));
            }
            ["target", target, ..] => add(&["--target", target]),
            _ => {}
        }
        match keys[..] {
            [.., "dev-dependencies", _] => add(&["--dev"]),
            [.., "build-dependencies", _] => add(&["--build"]),
            _ => {}
        }
        keys.last().filter(|&key| key != name).into_iter().for_each(|key| add(&["--rename", key]));
        if manifest != "Cargo.toml" {
            add(&["--manifest-path", &manifest]);
        }
        words.iter().map(|word| quote(word)).join(" ")
    }
}

/// The requirements in every manifest under `root`, but for those of other workspaces.
pub fn declared(root: &Path) -> Vec<Declared> {
    let (mut folders, mut declared) = (vec![PathBuf::new()], Vec::new());
    while let Some(folder) = folders.pop() {
        let manifest = folder.join("Cargo.toml");
        let table = read(&root.join(&manifest)).map(|(_, table)| table).unwrap_or_default();
        if table.contains_key("workspace") && folder != Path::new("") {
            continue;
        }
        collect(&table, &[], &mut |keys, name, requirement| {
            declared.push(Declared { manifest: manifest.clone(), keys, name, requirement })
        });
        let entries = fs::read_dir(root.join(&folder)).into_iter().flatten().flatten();
        let inner = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        // A vendored crate has a checksum, which a change would break.
        let inner = inner.filter(|entry| {
            let path = entry.path();
            !(path.ends_with(".git")
                || is_made_by_a_tool(&path)
                || path.join(".cargo-checksum.json").exists())
        });
        folders.extend(inner.map(|entry| folder.join(entry.file_name())).sorted());
    }
    declared
}

fn collect(table: &Table, keys: &[String], found: &mut dyn FnMut(Vec<String>, String, String)) {
    for (key, value) in table {
        let inner = [keys, std::slice::from_ref(key)].concat();
        let text = |field| value.get(field).and_then(Value::as_str);
        match keys {
            [.., last] if TABLES.contains(&&**last) => {
                if let Some(requirement) =
                    value.as_str().or(text("version")).filter(|_| text("path").is_none())
                {
                    found(inner, text("package").unwrap_or(key).to_owned(), requirement.to_owned());
                }
            }
            _ if key == "metadata" => {}
            _ => value.as_table().into_iter().for_each(|table| collect(table, &inner, found)),
        }
    }
}

fn read(path: &Path) -> Result<(String, Table), Error> {
    let origin = Origin { path: path.to_owned(), commit: None };
    let text = origin.read()?;
    let table = text.parse().map_err(|cause| origin.fault(cause))?;
    Ok((text, table))
}

/// Gives the copy the user's manifests, but with requirements that the mixture meets.
pub fn admit(site: &Site, declared: &[Declared], wish: &Wish) -> Result<(), Trouble> {
    for own in declared.chunk_by(|a, b| a.manifest == b.manifest) {
        let path = site.project.root.join(&own[0].manifest);
        let Ok((mut text, table)) = read(&path) else { continue };
        let mut table = Value::Table(table);
        for (declared, package) in own.iter().cartesian_product(&site.locks.packages) {
            let version = wish.version(package);
            if declared.name == package.name
                && declared.forbids(package, version)
                && let Some(entry) =
                    declared.keys.iter().try_fold(&mut table, |at, key| at.get_mut(key))
            {
                let exact = Value::from(format!("={version}"));
                match entry {
                    Value::Table(fields) => drop(fields.insert("version".into(), exact)),
                    requirement => *requirement = exact,
                }
                text = toml::to_string(&table).map_err(Trouble::refused)?;
            }
        }
        site.rewrite(&path, &text)?;
    }
    Ok(())
}
