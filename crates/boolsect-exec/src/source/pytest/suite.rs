//! The tests of the project, as its own pytest collects them.

use std::fs;
use std::path::Path;

use itertools::Itertools;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::plugin::Plan;
use super::{Pytest, order};
use crate::Error;
use crate::error::at;
use crate::source::Context;

/// An error shows so many last lines of pytest's output.
const LAST_LINES: usize = 15;

#[derive(Serialize, Deserialize)]
pub struct Suite {
    /// In the order in which pytest would run them.
    pub tests: Vec<Test>,
    /// The files that it imports to find them, in order, and those of them that raise an error.
    pub modules: Vec<String>,
    pub broken: Vec<String>,
    /// The arguments that say where the tests are.
    pub paths: Vec<String>,
    /// The options that keep this project's plugins from shuffling the tests, or spreading them.
    pub in_order: Vec<String>,
    /// Places in `tests`: of one test or all its parameters, and of those that run before that.
    #[serde(default)]
    pub victims: Vec<usize>,
    #[serde(default)]
    pub before: Vec<usize>,
    /// The tests of the user's order that are not among `tests`.
    #[serde(default)]
    pub unknown: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Test {
    /// Its name from the current folder, and from pytest's root folder.
    pub name: String,
    pub id: String,
    pub module: String,
}

impl Suite {
    /// Collects the tests, finds the victim and its order, and keeps all that in the store.
    pub fn collect(source: &Pytest, context: &Context) -> Result<Suite, Error> {
        let listing = context.store.join("suite.json");
        let args =
            [&context.command.template.args[..], &["--collect-only".into(), "-qq".into()]].concat();
        let output =
            Plan { listing: Some(listing.clone()), ..Plan::default() }.run(&args, context)?;
        let Some(mut suite) = read::<Suite>(&listing).ok().filter(|suite| !suite.tests.is_empty())
        else {
            let output = String::from_utf8_lossy(&output);
            let last = output.trim().lines().tail(LAST_LINES).join("\n");
            return Err(Error::Suite(format!(
                "pytest collected no tests. Its output ended:\n{last}"
            )));
        };
        suite.tests = suite.tests.into_iter().unique_by(|test| test.name.clone()).collect();
        let modules = suite.modules.iter().chain(suite.tests.iter().map(|test| &test.module));
        suite.modules = modules.unique().cloned().collect();
        suite.victims = suite.find(&source.victim)?;
        (suite.before, suite.unknown) = match &source.order {
            Some((file, text)) => order::read(text, &suite)
                .map_err(|cause| Error::Input { file: file.clone(), cause: cause.into() })?,
            None => ((0..suite.victims[suite.victims.len() - 1]).collect(), Vec::new()),
        };
        suite.before.retain(|test| !suite.victims.contains(test));
        save(&listing, &suite).map(|()| suite)
    }

    pub fn stored(store: &Path) -> Result<Suite, Error> {
        read(&store.join("suite.json"))
    }

    pub fn victim(&self) -> &Test {
        &self.tests[self.victims[0]]
    }

    /// The test with this name or this end of a name, with all its parameters unless some are named.
    fn find(&self, victim: &str) -> Result<Vec<usize>, Error> {
        let victim = victim.trim_start_matches("./");
        let is_it = |name: &str| name == victim;
        let ends_so = |name: &str| {
            name.strip_suffix(victim).is_some_and(|start| start.ends_with([':', '/']))
                || victim.starts_with('/') && victim.ends_with(&format!("/{name}"))
        };
        let matching = |fits: &dyn Fn(&str) -> bool| {
            let names = |test: &Test| {
                [&test.name, &test.id].into_iter().any(|n| fits(n) || fits(function(n)))
            };
            self.tests.iter().positions(names).collect_vec()
        };
        let found = Some(matching(&is_it)).filter(|found| !found.is_empty());
        let found = found.unwrap_or_else(|| matching(&ends_so));
        let functions = found.iter().map(|&test| function(&self.tests[test].name)).unique();
        Err(Error::Suite(match &functions.take(4).collect_vec()[..] {
            [_] => return Ok(found),
            [] => {
                let broken = self.broken.first().map(|file| format!(" It cannot import `{file}`."));
                format!(
                    "none of the {} tests that pytest collects is `{victim}`. Their names are like `{}`.{}",
                    self.tests.len(),
                    self.tests[0].name,
                    broken.unwrap_or_default()
                )
            }
            several => {
                format!("`{victim}` names several tests, such as `{}`", several.join("`, `"))
            }
        }))
    }
}

/// The name of a test without its parameters.
pub fn function(name: &str) -> &str {
    let own = name.find("::").unwrap_or(0);
    &name[..name[own..].find('[').map_or(name.len(), |at| own + at)]
}

pub fn read<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    fs::read(path).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)).map_err(at(path))
}

pub fn save(path: &Path, value: &impl Serialize) -> Result<(), Error> {
    let write = || fs::write(path, serde_json::to_vec(value)?);
    write().map_err(at(path))
}
