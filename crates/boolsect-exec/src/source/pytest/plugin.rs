//! Our side of the plugin: what it is told, and what it says.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde::{Deserialize, Serialize};

use crate::error::at;
use crate::source::{Context, Launch};
use crate::{Error, unix};

pub const NAME: &str = "boolsect_order";

/// The plugin's own text says what each field means.
#[derive(Default, Serialize)]
pub struct Plan<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub modules: Option<Vec<&'a str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tests: Option<Vec<&'a str>>,
    pub victims: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub listing: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub durations: Option<PathBuf>,
}

/// How the victims ended.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Outcome {
    /// A test of the plan that was not collected.
    pub missing: Option<String>,
    /// Whether one of them began, and how many have not ended.
    pub reached: bool,
    pub left: isize,
    /// Whether any passed, and the error of the first that failed.
    pub passed: bool,
    pub error: Option<String>,
}

impl Outcome {
    /// That of the last run whose plan was installed in `folder`.
    pub fn read(folder: &Path) -> Outcome {
        let bytes = fs::read(folder.join("outcome.json")).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    /// Whether the victim failed, unless it was skipped or did not end.
    pub fn failed(&self) -> Option<bool> {
        let failed = self.error.is_some();
        (failed || self.passed && self.left <= 0).then_some(failed)
    }
}

impl Plan<'_> {
    /// Writes the plugin and this plan into `folder`, and makes the pytest of `launch` follow it.
    pub fn install(mut self, folder: &Path, launch: &mut Launch) -> Result<(), Error> {
        let [plan, outcome] = ["plan.json", "outcome.json"].map(|name| folder.join(name));
        self.outcome = Some(outcome.clone());
        let text = serde_json::to_string(&self).map_err(|error| at(&plan)(error.into()))?;
        let module = folder.join(NAME).with_extension("py");
        for (path, text) in
            [(&plan, &*text), (&outcome, ""), (&module, include_str!("boolsect_order.py"))]
        {
            fs::write(path, text).map_err(at(path))?;
        }

        let theirs = env::var_os("PYTHONPATH").filter(|path| !path.is_empty());
        let mut path = OsString::from(folder);
        path.extend(theirs.iter().flat_map(|theirs| [":".as_ref(), &**theirs]));
        launch.env.extend([
            ("PYTHONPATH".into(), Some(path)),
            ("BOOLSECT_PLAN".into(), Some(plan.into())),
        ]);
        // The user's own cache says which tests failed last, and must go on saying so.
        let mut cache = OsString::from("cache_dir=");
        cache.push(folder.join("cache"));
        launch.args.extend(["-p".into(), NAME.into(), "-o".into(), cache]);
        Ok(())
    }

    /// Runs pytest as `args` apart from the search, and gives its output.
    pub fn run(self, args: &[String], context: &Context) -> Result<Vec<u8>, Error> {
        let (args, directory) =
            (args.iter().map(OsString::from).collect(), context.command.directory.clone());
        let mut launch = Launch { args, directory, env: Vec::new() };
        self.install(context.store, &mut launch)?;
        let mut command = Command::new(&launch.args[0]);
        command.args(&launch.args[1..]).current_dir(&launch.directory);
        command.envs(launch.env.into_iter().filter_map(|(name, value)| Some((name, value?))));
        let mut output = Vec::new();
        let keep = &mut |bytes: &[u8]| output.extend(bytes);
        unix::run(command, context.command.timeout, context.cancel, keep)?
            .ok_or(Error::Cancelled)?;
        Ok(output)
    }
}
