//! How the configurations of one stage become installed packages.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use boolsect::Cancel;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::manager::{Project, Site, Wish};
use super::package::{Locks, Versions};
use super::secrets;
use crate::error::at;
use crate::journal::private;
use crate::source::{Launch, LayOut, Workspace};
use crate::{BlackBox, Error, Finished, quote};

/// In a workspace: the packages that yielded to the latest mixture, as `KEY=VERSION`s.
const YIELDED: &str = "yielded";

/// A configuration is NEW with the versions of `base`, then those that its settings bring, and then
/// its own `KEY=VERSION`s.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Mixing {
    pub(super) project: Project,
    /// The file in which the [`Locks`] are stored.
    pub(super) locks: PathBuf,
    pub(super) step: Step,
    pub(super) base: Versions,
    pub(super) brings: BTreeMap<String, Versions>,
    /// As in [`Wish`].
    pub(super) firm: Option<Vec<String>>,
    /// The packages that may yield only to a later release.
    pub(super) rising: Vec<String>,
    /// What the index said when it would not list a package's releases.
    pub(super) unlisted: Option<String>,
}

/// What a stage looks for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Step {
    /// The packages to blame, between OLD and NEW.
    Packages,
    /// The first bad release of a package, in the culprit with this number.
    Release { culprit: usize, package: String },
    /// The latest releases at which to hold NEW's packages.
    Back,
    /// Whether one further upgrade cures NEW. Those of one `circle` raise the same packages, each
    /// `rung` less far.
    Probe { circle: usize, rung: usize },
    /// The least part of that upgrade that does.
    Forward,
    /// The whole formula, over the packages of OLD and NEW.
    Formula,
    /// No stage, but the user's lock as it is now.
    Now,
}

/// `KEY=VERSION`s by their keys.
pub(super) fn parse_settings<'a>(settings: impl IntoIterator<Item = &'a str>) -> Versions {
    let pairs = settings.into_iter().filter_map(|setting| setting.split_once('='));
    pairs.map(|(key, version)| (key.to_owned(), version.to_owned())).collect()
}

impl Mixing {
    /// NEW as it is, with `locks` stored as `file`.
    pub(super) fn new(
        project: &Project,
        locks: &Locks,
        file: &Path,
        step: Step,
    ) -> Result<Mixing, Error> {
        let json = serde_json::to_vec(locks).map_err(|cause| at(file)(cause.into()))?;
        private::write(file, &json).map_err(at(file))?;
        Ok(Mixing {
            project: project.clone(),
            locks: file.to_owned(),
            step,
            base: Versions::new(),
            brings: BTreeMap::new(),
            firm: None,
            rising: Vec::new(),
            unlisted: None,
        })
    }

    /// Where a configuration differs from NEW.
    pub(super) fn versions(&self, on: &[&str], locks: &Locks) -> Versions {
        let mut versions = self.base.clone();
        versions.extend(on.iter().filter_map(|&on| self.brings.get(on)).flat_map(Versions::clone));
        versions.extend(parse_settings(on.iter().copied()));
        versions
            .retain(|key, version| locks.get(key).is_some_and(|package| package.new != *version));
        versions
    }

    fn read_locks(file: &Path) -> Result<Locks, Error> {
        let json = fs::read(file).map_err(at(file))?;
        serde_json::from_slice(&json).map_err(|cause| at(file)(cause.into()))
    }

    /// Why a mixture is no way forward, if a package has yielded to it by going back.
    fn fallen(&self, yielded: &Versions, locks: &Locks) -> Option<String> {
        let version = |text| self.project.manager().version(text);
        self.rising.iter().find_map(|key| {
            let (now, new) = (yielded.get(key)?, &locks.get(key)?.new);
            (version(now) < version(new))
                .then(|| format!("this upgrade would take {key} back to {now}"))
        })
    }
}

impl LayOut for Mixing {
    fn lay_out(
        &self,
        on: &[&str],
        workspace: &Workspace,
        launch: &mut Launch,
        cancel: &Cancel,
    ) -> Result<Option<String>, Error> {
        // A command that cleans the project takes the store with it.
        let kept = workspace.path().join("locks.json");
        let _ = fs::copy(&self.locks, &kept);
        let locks = Mixing::read_locks(if kept.exists() { &kept } else { &self.locks })?;

        let site = Site::open(&self.project, locks, workspace, cancel)?;
        let versions = &self.versions(on, &site.locks);
        let yielded = match site.install(&Wish { versions, firm: self.firm.as_deref() })? {
            Ok(yielded) => yielded,
            Err(reason) => return Ok(Some(reason)),
        };
        let note = workspace.path().join(YIELDED);
        let settings = yielded.iter().map(|(key, version)| format!("{key}={version}")).join(" ");
        fs::write(&note, settings).map_err(at(&note))?;

        launch.directory =
            site.own(&launch.directory.canonicalize().map_err(at(&launch.directory))?);
        launch.env.push(("PWD".into(), Some(launch.directory.clone().into())));
        // A script that is named in full would else find its way back to the user's own project.
        for arg in &mut launch.args {
            *arg = Some(site.own(arg.as_ref()))
                .filter(|own| own.exists())
                .map_or(arg.clone(), Into::into);
        }
        self.project.manager().enter(&site, launch);
        Ok(self.fallen(&yielded, &site.locks))
    }

    fn judge(&self, finished: &mut Finished, workspace: &Workspace) -> Result<(), Error> {
        let Finished { observation, output } = finished;
        let text = String::from_utf8_lossy(output);
        if let Some(masked) = Some(secrets::mask(&text)).filter(|masked| *masked != text) {
            *output = masked.into_owned().into_bytes();
            observation.errors = observation.errors.take().map(|_| crate::symptom::errors(output));
        }
        let note = workspace.path().join(YIELDED);
        let yielded = fs::read_to_string(&note).map_err(at(&note))?;
        if !yielded.is_empty() {
            output.splice(..0, format!("[boolsect: this mixture also needs {yielded}]\n").bytes());
            observation.remark = Some(yielded);
        }
        Ok(())
    }

    fn line(&self, on: &[&str], command: &BlackBox) -> String {
        let run = command.template.args.iter().map(|arg| quote(arg)).join(" ");
        let Ok(locks) = Mixing::read_locks(&self.locks) else {
            return format!("with {}: {run}", on.iter().map(|setting| quote(setting)).join(" "));
        };
        let versions = self.versions(on, &locks);
        let moves =
            versions.iter().filter_map(|(key, version)| Some((locks.get(key)?, &**version)));
        let install = self.project.manager().line(&locks, &moves.collect_vec());
        [install, run].iter().filter(|step| !step.is_empty()).join(" && ")
    }
}
