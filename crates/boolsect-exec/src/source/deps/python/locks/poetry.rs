//! `poetry.lock`, of Poetry 2 and before.

use std::collections::HashSet;
use std::fs;

use itertools::Itertools;
use pep440_rs::VersionSpecifiers;
use toml::Value;

use super::{Place, Reader, each, list, normal, table, text};

impl Reader<'_> {
    pub fn poetry(&mut self, lock: &Value) -> Result<(), String> {
        let manifest = fs::read_to_string(self.root.join("pyproject.toml")).unwrap_or_default();
        let packages = list(lock, "package");
        let has_markers = packages.iter().any(|package| package.get("groups").is_some());
        let mut wanted = Vec::new();
        for package in packages {
            let markers = match package.get("markers") {
                Some(Value::Table(by_group)) => list(package, "groups")
                    .iter()
                    .map(|group| by_group.get(group.as_str()?))
                    .collect(),
                marker => vec![marker],
            };
            let holds = markers.iter().map(|marker| {
                marker.and_then(Value::as_str).map_or(Ok(true), |m| self.environment.meets(m))
            });
            if holds.process_results(|mut holds| holds.any(|holds| holds))? {
                wanted.push(package);
            }
        }
        if !has_markers {
            wanted = self.needed_here(wanted, lock, &manifest)?;
        }
        for package in wanted {
            let from = |key| text(package.get("source")?, key);
            let place = match (from("type"), from("url")) {
                (Some("git"), Some(address)) => Place::Git {
                    address,
                    commit: from("resolved_reference").unwrap_or("HEAD"),
                    folder: from("subdirectory"),
                },
                (Some("directory"), Some(folder)) => Place::Folder(folder),
                (Some("file" | "url"), Some(archive)) => Place::Archive(archive),
                (_, index) => Place::Index(index),
            };
            self.add(package, place)?;
        }
        // Poetry's lock leaves the project out. It is a package if there is one by its name.
        let manifest = manifest.parse().map_or(Value::Boolean(false), Value::Table);
        let poetry = manifest.get("tool").and_then(|tool| tool.get("poetry")).unwrap_or(&manifest);
        let name = manifest
            .get("project")
            .and_then(|project| text(project, "name"))
            .or(text(poetry, "name"));
        let module = normal(name.unwrap_or_default()).replace('-', "_");
        let places = [
            module.clone(),
            format!("{module}.py"),
            format!("src/{module}"),
            format!("src/{module}.py"),
        ];
        let has_code = poetry.get("packages").is_some()
            || name.is_some() && places.iter().any(|place| self.root.join(place).exists());
        if has_code && poetry.get("package-mode") != Some(&Value::Boolean(false)) {
            self.found.own.push(self.root.display().to_string());
        }
        Ok(())
    }

    /// Before Poetry 2, markers were on the edges alone, and the project's own edges were not locked.
    fn needed_here<'v>(
        &self,
        packages: Vec<&'v Value>,
        lock: &Value,
        manifest: &str,
    ) -> Result<Vec<&'v Value>, String> {
        let name = |package: &Value| normal(text(package, "name").unwrap_or_default());
        let words = manifest.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c));
        let named: HashSet<_> = words.map(normal).collect();
        let asked =
            table(lock, "extras").filter(|(extra, _)| self.environment.extras.contains(extra));
        let asked: HashSet<_> = asked
            .flat_map(|(_, names)| each(names))
            .filter_map(Value::as_str)
            .map(normal)
            .collect();
        let needed: HashSet<_> = packages
            .iter()
            .flat_map(|p| table(p, "dependencies"))
            .map(|(name, _)| normal(name))
            .collect();
        let python = self
            .environment
            .variables
            .get("python_full_version")
            .and_then(|version| version.parse().ok());
        let runs_here = |package: &&Value| {
            let range = text(package, "python-versions")
                .and_then(|range| range.parse::<VersionSpecifiers>().ok());
            range.zip(python.as_ref()).is_none_or(|(range, python)| range.contains(python))
        };
        // Of several versions for different Pythons, the later is the one for the later Python.
        let packages = packages
            .into_iter()
            .rev()
            .filter(runs_here)
            .unique_by(|package| name(package))
            .collect_vec();
        let is_optional = |package: &Value| package.get("optional") == Some(&Value::Boolean(true));
        let is_root = |p: &&Value| {
            asked.contains(&name(p))
                || !is_optional(p) && (named.contains(&name(p)) || !needed.contains(&name(p)))
        };
        let mut reached = packages.iter().copied().filter(is_root).collect_vec();
        for place in 0.. {
            let Some(&package) = reached.get(place) else { break };
            for (need, edge) in table(package, "dependencies")
                .flat_map(|(need, edges)| each(edges).iter().map(move |edge| (need, edge)))
            {
                // An extra's edge is in the lock only if something asks for that extra.
                if is_optional(edge) || self.holds(edge, "markers")? {
                    let found = packages
                        .iter()
                        .find(|&other| name(other) == normal(need) && !reached.contains(other));
                    reached.extend(found);
                }
            }
        }
        Ok(reached)
    }
}
