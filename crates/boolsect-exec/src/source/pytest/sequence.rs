//! One run: some imports, some tests, and then the victim, which alone is judged.

use std::collections::HashSet;
use std::path::PathBuf;

use boolsect::Cancel;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::plugin::{self, Outcome, Plan};
use crate::ending::CANNOT_TELL;
use crate::source::{Launch, LayOut, Workspace};
use crate::{BlackBox, Ending, Error, ErrorLine, Finished, quote};

/// How the name of a knob starts that is no test, but the import of a file of tests.
pub const IMPORT: &str = "import ";

/// What the runs of a stage share. Its knobs come in the order in which they are run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sequence {
    pub store: PathBuf,
    pub order: Order,
    pub victims: Vec<String>,
    /// The victim's file, and all files in the order in which they are imported.
    pub home: String,
    pub modules: Vec<String>,
    /// Whether the victim fails alone. A run then counts as failing if the victim passes, so that
    /// the culprit is always what makes it end otherwise than alone.
    pub brittle: bool,
}

/// Which tests come before the victim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Order {
    Given,
    Collected,
    AllOthers,
    /// A test that cleans up after another is before it in one of the two directions.
    Reversed,
}

impl Sequence {
    fn plan<'a>(&'a self, on: &[&'a str]) -> Plan<'a> {
        let imports = on.iter().filter_map(|knob| knob.strip_prefix(IMPORT));
        let imports: HashSet<_> = imports.chain([&*self.home]).collect();
        let modules = self.modules.iter().map(String::as_str).filter(|m| imports.contains(m));
        let tests = on.iter().copied().filter(|knob| !knob.starts_with(IMPORT));
        Plan {
            modules: Some(modules.collect()),
            tests: Some(tests.chain(self.victims.iter().map(String::as_str)).collect()),
            victims: &self.victims,
            ..Plan::default()
        }
    }
}

impl LayOut for Sequence {
    fn lay_out(
        &self,
        on: &[&str],
        workspace: &Workspace,
        launch: &mut Launch,
        _: &Cancel,
    ) -> Result<Option<String>, Error> {
        // A worker on another machine may not have the store.
        let durations = self.store.is_dir().then(|| self.store.join(super::hints::DURATIONS));
        Plan { durations, ..self.plan(on) }.install(workspace.path(), launch).map(|()| None)
    }

    fn judge(&self, finished: &mut Finished, workspace: &Workspace) -> Result<(), Error> {
        let (outcome, seen) = (Outcome::read(workspace.path()), &mut finished.observation);
        let cut_short = outcome.reached && outcome.left > 0;
        let (status, text) = match (outcome.failed(), outcome.error) {
            (Some(true), error) if !self.brittle => (1, error),
            (Some(false), _) if self.brittle => (1, Some("the victim passed".to_owned())),
            (Some(_), _) => (0, None),
            // A crash or a hang of the victim's own is an ending like any other.
            _ if cut_short && seen.ending != Ending::Exit(0) && !self.brittle => return Ok(()),
            _ => (
                CANNOT_TELL,
                Some(match outcome.missing {
                    Some(test) => format!("pytest did not collect {test}"),
                    None if outcome.reached && !cut_short => "the victim was skipped".to_owned(),
                    None => format!("pytest ended with {} before the victim did", seen.ending),
                }),
            ),
        };
        // Other tests may fail as they like, so neither pytest's status nor their errors count.
        let test = if status == 1 && !self.brittle { &*self.victims[0] } else { "" };
        let test = super::suite::function(test).rsplit("::").next().unwrap_or_default().to_owned();
        let line = |text: String| ErrorLine {
            text: format!("{text:.300}"),
            test,
            at: String::new(),
            beside: String::new(),
        };
        (seen.ending, seen.errors) = (Ending::Exit(status), text.map(|text| vec![line(text)]));
        Ok(())
    }

    fn line(&self, on: &[&str], command: &BlackBox) -> String {
        let plan = serde_json::to_string(&self.plan(on)).unwrap_or_default();
        let line = format!(
            "plan=$(mktemp) && printf %s {} >\"$plan\" && BOOLSECT_PLAN=\"$plan\" \
             PYTHONPATH={}${{PYTHONPATH:+:\"$PYTHONPATH\"}} {} -p {}",
            quote(&plan),
            quote(&self.store.to_string_lossy()),
            command.template.args.iter().map(|arg| quote(arg)).join(" "),
            plugin::NAME,
        );
        command.in_its_folder(line)
    }
}
