//! `uv.lock`, `poetry.lock` and `pylock.toml`, as the requirements that they make of this platform.

mod poetry;

use std::collections::HashSet;
use std::path::Path;

use itertools::Itertools;
use toml::Value;

use super::Format;
use super::marker::Environment;
use super::requirements::{Pin, Requirements, file_address, normal};

const PYPI: &str = "https://pypi.org/simple";

fn text<'a>(value: &'a Value, key: &str) -> Option<&'a str> {
    value.get(key)?.as_str()
}

fn list<'a>(value: &'a Value, key: &str) -> &'a [Value] {
    value.get(key).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

fn table<'a>(value: &'a Value, key: &str) -> impl Iterator<Item = (&'a String, &'a Value)> {
    value.get(key).and_then(Value::as_table).into_iter().flatten()
}

/// A value that may be one thing or a list of them.
fn each(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// The requirements of a lock in one of these formats, for the project in `root`.
pub fn read(
    format: Format,
    text: &str,
    root: &Path,
    environment: &Environment,
) -> Result<Requirements, String> {
    let lock = Value::Table(text.parse().map_err(|cause: toml::de::Error| cause.to_string())?);
    let mut reader =
        Reader { root, environment, found: Requirements::default(), indexes: Vec::new() };
    match format {
        Format::Uv => reader.uv(&lock)?,
        Format::Poetry => reader.poetry(&lock)?,
        Format::Pylock | Format::Requirements => reader.pylock(&lock)?,
    }
    let Reader { mut found, indexes, .. } = reader;
    let (folders, remote): (Vec<_>, Vec<_>) = indexes
        .into_iter()
        .unique()
        .partition(|index| index.as_ref().is_some_and(|index| index.starts_with("file:")));
    let how = if remote.len() == 1 { "--index-url" } else { "--extra-index-url" };
    found
        .options
        .extend(folders.into_iter().flatten().map(|folder| ("--find-links".to_owned(), folder)));
    found.options.extend(remote.into_iter().flatten().map(|index| (how.to_owned(), index)));
    Ok(found)
}

/// Turns the packages of one lock into requirements.
struct Reader<'a> {
    root: &'a Path,
    environment: &'a Environment<'a>,
    found: Requirements,
    /// The index of each package that has one, or `None` for PyPI.
    indexes: Vec<Option<String>>,
}

/// Where a package comes from.
enum Place<'a> {
    /// An index or a folder of wheels, unless it is the usual one.
    Index(Option<&'a str>),
    Git {
        address: &'a str,
        commit: &'a str,
        folder: Option<&'a str>,
    },
    Archive(&'a str),
    Folder(&'a str),
}

impl Reader<'_> {
    /// uv keeps markers on the edges, so the packages are those that the project's own lead to.
    fn uv(&mut self, lock: &Value) -> Result<(), String> {
        let packages = list(lock, "package");
        let source =
            |package: &'_ Value, kind| Some(text(package.get("source")?, kind)?.to_owned());
        let manifest = lock.get("manifest").unwrap_or(lock);
        let is_member = |package: &Value| {
            list(manifest, "members").iter().any(|member| Some(member) == package.get("name"))
                || ["editable", "virtual"]
                    .iter()
                    .any(|kind| source(package, kind).as_deref() == Some("."))
        };
        let is_asked =
            |name: &String| self.environment.extras.iter().any(|extra| normal(extra) == *name);
        let mut edges = Vec::new();
        let mut reached: Vec<&Value> =
            packages.iter().filter(|package| is_member(package)).collect();
        for &member in &reached {
            // Groups that exclude each other cannot all be installed.
            let groups = table(member, "dev-dependencies").filter(|(name, _)| {
                *name == "dev" || is_asked(name) || lock.get("conflicts").is_none()
            });
            let extras = table(member, "optional-dependencies").filter(|(name, _)| is_asked(name));
            edges.extend(
                groups
                    .chain(extras)
                    .flat_map(|(_, edges)| each(edges))
                    .chain(list(member, "dependencies")),
            );
        }
        let mut seen = HashSet::new();
        while let Some(edge) = edges.pop() {
            if !seen.insert(std::ptr::from_ref(edge)) || !self.holds(edge, "marker")? {
                continue;
            }
            let fits = |package: &&Value| {
                ["name", "version", "source"]
                    .iter()
                    .all(|key| edge.get(key).is_none_or(|own| Some(own) == package.get(key)))
            };
            let package = packages.iter().find(fits).ok_or(format!("no package is {edge}"))?;
            let extras = table(package, "optional-dependencies")
                .filter(|(name, _)| list(edge, "extra").contains(&Value::from(&***name)));
            edges.extend(
                extras.flat_map(|(_, edges)| each(edges)).chain(list(package, "dependencies")),
            );
            reached.push(package);
        }
        for package in reached {
            let from = |kind| text(package.get("source")?, kind);
            let place = if let Some(git) = from("git") {
                let (address, commit) = git.rsplit_once('#').unwrap_or((git, "HEAD"));
                let (address, query) = address.split_once('?').unwrap_or((address, ""));
                Place::Git {
                    address,
                    commit,
                    folder: query.split('&').find_map(|part| part.strip_prefix("subdirectory=")),
                }
            } else if from("virtual").is_some() {
                continue;
            } else {
                let folder = from("editable").or(from("directory")).map(Place::Folder);
                folder
                    .or(from("url").or(from("path")).map(Place::Archive))
                    .unwrap_or(Place::Index(from("registry")))
            };
            self.add(package, place)?;
        }
        Ok(())
    }

    fn pylock(&mut self, lock: &Value) -> Result<(), String> {
        let groups = list(lock, "default-groups").iter().chain(list(lock, "dependency-groups"));
        let extras = groups.filter_map(Value::as_str).map(str::to_owned);
        let extras = &extras.chain(self.environment.extras.iter().cloned()).collect_vec();
        let environment = Environment { extras, ..*self.environment };
        for package in list(lock, "packages") {
            if text(package, "marker").map(|marker| environment.meets(marker)).transpose()?
                == Some(false)
            {
                continue;
            }
            let located =
                |kind| package.get(kind).and_then(|from| text(from, "url").or(text(from, "path")));
            let place = match (
                package.get("vcs").zip(located("vcs")),
                located("directory"),
                located("archive"),
            ) {
                (Some((vcs, address)), ..) => Place::Git {
                    address,
                    commit: text(vcs, "commit-id").unwrap_or("HEAD"),
                    folder: text(vcs, "subdirectory"),
                },
                (_, Some(folder), _) => Place::Folder(folder),
                (.., Some(archive)) => Place::Archive(archive),
                _ => {
                    let files = list(package, "wheels").iter().chain(package.get("sdist"));
                    let mut local = files.filter_map(|file| {
                        text(file, "path")
                            .or(text(file, "url").filter(|url| url.starts_with("file:")))
                    });
                    let folder = local
                        .next()
                        .map(|file| file.rsplit_once('/').map_or(".", |(folder, _)| folder));
                    Place::Index(text(package, "index").or(folder))
                }
            };
            self.add(package, place)?;
        }
        Ok(())
    }

    fn holds(&self, value: &Value, key: &str) -> Result<bool, String> {
        text(value, key).map_or(Ok(true), |marker| self.environment.meets(marker))
    }

    fn add(&mut self, package: &Value, place: Place) -> Result<(), String> {
        let name = text(package, "name").ok_or("a package has no name")?;
        let address = |place: &str| {
            if place.contains("://") {
                place.to_owned()
            } else {
                file_address(&self.root.join(place))
            }
        };
        let pin = match place {
            Place::Folder(folder) => {
                let folder: std::path::PathBuf = self.root.join(folder).components().collect();
                self.found.own.push(folder.display().to_string());
                return Ok(());
            }
            Place::Git { address: repository, commit, folder } => {
                let folder =
                    folder.map(|folder| format!("#subdirectory={folder}")).unwrap_or_default();
                // As `scp` spells it: git@host:path.
                let short = repository.split_once(':').filter(|(user, _)| user.contains('@'));
                let repository = short
                    .map_or(address(repository), |(host, path)| format!("ssh://{host}/{path}"));
                Pin::at(&format!("git+{repository}@{commit}{folder}"))
            }
            Place::Archive(archive) => Pin::at(&address(archive)),
            Place::Index(index) => {
                let index = index.filter(|index| index.trim_end_matches('/') != PYPI).map(address);
                self.indexes.push(index);
                Pin::exact(text(package, "version").ok_or(format!("{name} has no version"))?)
            }
        };
        self.found.pin(name, pin)
    }
}
