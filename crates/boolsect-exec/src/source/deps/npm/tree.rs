//! The tree of folders in a `package-lock.json`, and a mixture of two.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Deserialize;
use serde_json::{Value, json};

use super::range;
use crate::source::deps::package::{End, Locked, Locks, NONE, Package};

/// The tables in which an entry or a `package.json` asks for packages.
pub const TABLES: [&str; 4] = ["dependencies", "optionalDependencies", "devDependencies", PEERS];
const PEERS: &str = "peerDependencies";

/// Two packages that each need another version of the other would nest for ever.
const DEEPEST: usize = 12;

/// Each entry by its folder, such as `node_modules/a/node_modules/b`. The project's is "".
#[derive(Clone, Deserialize)]
pub struct Tree {
    packages: Option<BTreeMap<String, Value>>,
}

/// A package that another asks for.
#[derive(Clone)]
pub struct Edge<'a> {
    pub name: &'a str,
    /// The folder in which Node finds it.
    pub folder: String,
    /// Whether it is the project's own choice: the project asks for it, or it is a peer.
    pub is_chosen: bool,
}

/// The name of the package in a folder, unless that is one of the project's own.
pub fn name_in(folder: &str) -> Option<&str> {
    folder.rsplit_once("node_modules/").map(|(_, name)| name)
}

/// Whether an entry is a release in a registry, under its own name.
fn is_published(name: &str, entry: &Value) -> bool {
    let tarball = format!("-{}.tgz", entry["version"].as_str().unwrap_or_default());
    let is_release = |address: &str| address.starts_with("http") && address.contains(&tarball);
    entry["resolved"].as_str().is_none_or(is_release)
        && entry["name"].as_str().is_none_or(|own| own == name)
}

/// An entry's version, with its commit if it has one. Links and bundled packages have none to set.
pub fn label(entry: &Value) -> Option<String> {
    let version =
        entry["version"].as_str().filter(|_| entry["link"] != true && entry["inBundle"] != true)?;
    let commit = entry["resolved"]
        .as_str()
        .and_then(|address| address.strip_prefix("git")?.rsplit_once('#'));
    Some(commit.map_or(version.to_owned(), |(_, commit)| format!("{version}+{commit:.10}")))
}

/// Where Node finds `name` from the folder `from`.
fn visible<T>(entries: &BTreeMap<String, T>, from: &str, name: &str) -> Option<String> {
    let above = from.rmatch_indices('/').map(|(end, _)| &from[..end]);
    let mut folders = [from].into_iter().chain(above).chain([""]).map(|above| inside(above, name));
    folders.find(|folder| entries.contains_key(folder))
}

fn inside(folder: &str, name: &str) -> String {
    format!("{folder}{}node_modules/{name}", if folder.is_empty() { "" } else { "/" })
}

impl Tree {
    pub fn parse(text: &str) -> Result<Tree, String> {
        let tree: Tree = serde_json::from_str(text).map_err(|cause| cause.to_string())?;
        match tree.entries().values().all(Value::is_object) && tree.entries().contains_key("") {
            true => Ok(tree),
            false => Err("it has no `packages`, as a package-lock.json has since npm 7. \
                          `npm install --package-lock-only` brings an older one up to date"
                .into()),
        }
    }

    pub fn entries(&self) -> &BTreeMap<String, Value> {
        static NO_ENTRIES: BTreeMap<String, Value> = BTreeMap::new();
        self.packages.as_ref().unwrap_or(&NO_ENTRIES)
    }

    /// The folder, name and version of each installed package.
    pub fn installed(&self) -> impl Iterator<Item = (&str, &str, String)> {
        self.entries()
            .iter()
            .filter_map(|(folder, entry)| Some((&**folder, name_in(folder)?, label(entry)?)))
    }

    pub fn edges<'a>(&'a self, from: &'a str) -> impl Iterator<Item = Edge<'a>> {
        TABLES.into_iter().flat_map(move |table| {
            let names = self.entries().get(from).and_then(|entry| entry[table].as_object());
            names.into_iter().flat_map(|names| names.keys()).filter_map(move |name| {
                let is_chosen = name_in(from).is_none() || table == PEERS;
                Some(Edge { name, folder: visible(self.entries(), from, name)?, is_chosen })
            })
        })
    }

    pub fn locked(&self) -> Vec<Locked> {
        let (mut direct, mut indirect) = (BTreeSet::new(), BTreeSet::new());
        for from in self.entries().keys() {
            direct.extend(
                self.edges(from).filter(|_| name_in(from).is_none()).map(|edge| edge.folder),
            );
            indirect
                .extend(self.edges(from).filter(|edge| !edge.is_chosen).map(|edge| edge.folder));
        }
        let locked = |(folder, name, version): (&str, &str, String)| Locked {
            name: name.to_owned(),
            version,
            published: is_published(name, &self.entries()[folder]),
            direct: direct.contains(folder),
            indirect: indirect.contains(folder),
        };
        self.installed().map(locked).collect()
    }

    /// The package that an edge of this tree leads to.
    pub fn meant<'a>(&self, end: End, edge: &Edge, locks: &'a Locks) -> Option<&'a Package> {
        locks.meant(end, (edge.name, &label(self.entries().get(&edge.folder)?)?), edge.is_chosen)
    }
}

/// Both trees, and the entries of the releases that neither has.
pub struct Mixer<'a> {
    pub locks: &'a Locks,
    pub trees: &'a [Tree; 2],
    pub fetched: HashMap<&'a str, Value>,
    pub version: &'a dyn Fn(&Package) -> String,
}

/// An entry, and the folder in one of the trees whose edges say which packages it needs.
#[derive(Clone)]
struct Placed {
    entry: Value,
    home: (End, String),
}

impl Mixer<'_> {
    /// The lock file of the mixture. It is the tree `base`, changed as little as will let each
    /// package find what it needs. One whose range does not take the mixture's version of another
    /// keeps the version that it had, so that most mixtures install. npm drops what is left over.
    pub fn mixed(&self, base: End) -> Value {
        let tree = &self.trees[base as usize];
        let mut placed = BTreeMap::new();
        for (folder, entry) in tree.entries() {
            // The project's own folders are as NEW has them, as it is NEW's manifests that are at hand.
            let own = self.trees[End::New as usize]
                .entries()
                .get(folder)
                .filter(|_| name_in(folder).is_none());
            let (entry, end) = own.map_or((entry, base), |entry| (entry, End::New));
            let edge = name_in(folder).map(|name| Edge {
                name,
                folder: folder.clone(),
                is_chosen: *folder == inside("", name),
            });
            let package = edge.and_then(|edge| tree.meant(base, &edge, self.locks));
            let moved = package.filter(|package| (self.version)(package) != package.at(base));
            let same = || Placed { entry: entry.clone(), home: (end, folder.clone()) };
            placed.insert(
                folder.clone(),
                moved
                    .and_then(|package| self.release(package, &(self.version)(package)))
                    .unwrap_or_else(same),
            );
        }
        // In this order a folder comes before those inside it, which see what is put into it.
        let mut open: BTreeSet<String> = placed.keys().cloned().collect();
        while let Some(from) = open.pop_first() {
            let (end, home) = placed[&from].home.clone();
            let tree = &self.trees[end as usize];
            for edge in tree.edges(&home) {
                let Some(package) = tree.meant(end, &edge, self.locks) else { continue };
                let range =
                    TABLES.iter().find_map(|table| placed[&from].entry[table][edge.name].as_str());
                let fits = |version: &String| {
                    edge.is_chosen
                        || range.and_then(|range| range::takes(range, version)) != Some(false)
                };
                let versions = [(self.version)(package), package.new.clone(), package.old.clone()];
                let Some(version) =
                    versions.into_iter().filter(|version| version != NONE).find(fits)
                else {
                    continue;
                };
                let folder = match visible(&placed, &from, edge.name) {
                    None => inside("", edge.name),
                    Some(seen) if label(&placed[&seen].entry).as_ref() == Some(&version) => {
                        continue;
                    }
                    Some(_) if edge.is_chosen && name_in(&from).is_some() => continue,
                    Some(_) if from.matches("node_modules/").count() >= DEEPEST => continue,
                    Some(_) => inside(&from, edge.name),
                };
                if let Some(wanted) = self.release(package, &version) {
                    placed.insert(folder.clone(), wanted);
                    open.insert(folder);
                }
            }
        }
        let packages: BTreeMap<_, _> =
            placed.into_iter().map(|(folder, p)| (folder, p.entry)).collect();
        json!({"lockfileVersion": 3, "requires": true, "packages": packages})
    }

    fn release(&self, package: &Package, version: &str) -> Option<Placed> {
        let of = |end: End, version: &str| {
            let tree = &self.trees[end as usize];
            let mut namesakes =
                tree.entries().iter().filter(|(folder, _)| name_in(folder) == Some(&package.name));
            let (folder, entry) =
                namesakes.find(|(_, entry)| label(entry).is_some_and(|own| own == version))?;
            Some(Placed { entry: entry.clone(), home: (end, folder.clone()) })
        };
        of(End::New, version).or_else(|| of(End::Old, version)).or_else(|| {
            let entry = self.fetched.get(&*package.key)?.clone();
            Some(Placed { entry, ..of(End::New, &package.new)? })
        })
    }
}
