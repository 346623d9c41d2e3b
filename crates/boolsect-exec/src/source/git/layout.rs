//! What the knobs of each stage stand for, and setting a configuration up.

use std::env;
use std::path::{Path, PathBuf};

use boolsect::Cancel;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Site;
use super::checkout::{bring, check_out, counterpart};
use super::diff::Diff;
use super::mixture::Patch;
use super::repo::{Id, LOCAL_VARIABLES, Repo};
use crate::source::{Launch, LayOut, Workspace};
use crate::{BlackBox, Error, quote};

/// The ordered choice of a commit.
pub(super) const COMMIT: &str = "commit";
/// What starts the one value of a [`Plan::Bases`] that is a commit without the patch.
pub(super) const UNPATCHED: &str = "unpatched-";

/// A stage of `boolsect git`, as a worker sees it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct GitLayout {
    pub(super) site: Site,
    /// Our own repository, which holds the mixtures.
    pub(super) repository: PathBuf,
    pub(super) plan: Plan,
}

/// What a stage varies. A `patch` is the cause as far as it is known, and is applied last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Plan {
    /// A line of commits: from GOOD to BAD, or along one `side` of a `merge`. If the first is no
    /// ancestor of the others, the second is their `fork`.
    Commits { merge: Option<Id>, side: Option<Id>, fork: Option<Id> },
    /// The hunks between a commit that passes and one that fails.
    Hunks { diff: Diff, patch: Option<Patch> },
    /// The same, with the hunks of one of their culprits split.
    Lines { diff: Diff, patch: Option<Patch>, culprit: usize },
    /// A line of earlier commits to apply the cause to.
    Bases { patch: Patch },
    /// The hunks between BAD with something undone, and BAD.
    Fix { diff: Diff, undone: Undone },
}

/// How much is undone in the hope of a fix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Undone {
    /// The lines to blame, and those that they need.
    Culprit,
    /// The first bad commit.
    Commit,
    /// That, and all that came after it.
    Everything,
}

impl Plan {
    /// The diff whose changes are the knobs, and the patch on top.
    pub fn diff(&self) -> Option<(&Diff, Option<&Patch>)> {
        match self {
            Plan::Hunks { diff, patch } | Plan::Lines { diff, patch, .. } => {
                Some((diff, patch.as_ref()))
            }
            Plan::Fix { diff, .. } => Some((diff, None)),
            Plan::Commits { .. } | Plan::Bases { .. } => None,
        }
    }

    /// The commit that a configuration stands for.
    pub fn commit(&self, repo: &Repo, on: &[&str]) -> Result<Id, Error> {
        let (commit, patch) = match self.diff() {
            Some((diff, patch)) => (repo.mix(diff, on)?, patch),
            None => self.whole(on).ok_or(Error::Usage("no commit is chosen"))?,
        };
        patch.map_or(Ok(commit.clone()), |patch| repo.carry(patch, &commit))
    }

    /// The commit and the patch on it, if a configuration is no mixture of hunks.
    pub fn whole(&self, on: &[&str]) -> Option<(Id, Option<&Patch>)> {
        let chosen = || on.first()?.strip_prefix(COMMIT)?.strip_prefix('=');
        match (self.diff(), self) {
            (Some((diff, patch)), _) if on.is_empty() => Some((diff.old.clone(), patch)),
            (Some((diff, patch)), _) => {
                (on.len() == diff.knobs().len()).then(|| (diff.new.clone(), patch))
            }
            (None, Plan::Bases { patch }) if !chosen()?.starts_with(UNPATCHED) => {
                Some((chosen()?.to_owned(), Some(patch)))
            }
            (None, _) => Some((chosen()?.trim_start_matches(UNPATCHED).to_owned(), None)),
        }
    }
}

impl LayOut for GitLayout {
    fn lay_out(
        &self,
        on: &[&str],
        workspace: &Workspace,
        launch: &mut Launch,
        _: &Cancel,
    ) -> Result<Option<String>, Error> {
        let Site { top, start, brought, editable } = &self.site;
        // It has the name of the user's, which some tools take for the project's.
        let folder = workspace.path().join(top.file_name().unwrap_or("checkout".as_ref()));
        let commit = self.plan.commit(&Repo::bare(&self.repository), on)?;
        if let Some(reason) = check_out(&folder, &commit, top, &self.repository.join("objects"))? {
            return Ok(Some(reason));
        }
        brought.iter().try_for_each(|path| bring(path, top, &folder))?;

        launch.directory = folder.join(start).components().collect();
        let program = launch
            .args
            .first()
            .map(Path::new)
            .filter(|program| program.is_relative() && program.components().count() > 1);
        let needed = [Some(start.clone()), program.map(|program| start.join(program))];
        if let Some(missing) = needed.iter().flatten().find(|path| !folder.join(path).exists()) {
            return Ok(Some(format!("There is no {} in this commit.", missing.display())));
        }
        launch.env.extend(LOCAL_VARIABLES.map(|name| (name.into(), None)));
        launch.env.push(("PWD".into(), Some(launch.directory.clone().into())));
        // A search path that leads to the user's own tree would make every run alike.
        let lists = env::vars_os()
            .map(|(name, _)| name)
            .filter(|name| name.as_encoded_bytes().ends_with(b"PATH"));
        for name in lists.chain(["PYTHONPATH".into()]).unique() {
            let given = env::var_os(&name).iter().flat_map(env::split_paths).collect_vec();
            let installed = editable
                .iter()
                .filter(|_| name == "PYTHONPATH")
                .filter_map(|path| counterpart(&top.join(path), top, &folder));
            let moved = given
                .iter()
                .map(|path| counterpart(path, top, &folder).unwrap_or_else(|| path.clone()));
            let moved = moved.chain(installed).collect_vec();
            launch.env.extend(
                env::join_paths(&moved)
                    .ok()
                    .filter(|_| moved != given)
                    .map(|list| (name, Some(list))),
            );
        }
        Ok(None)
    }

    fn line(&self, on: &[&str], command: &BlackBox) -> String {
        let Site { top, start, brought, editable } = &self.site;
        let commit = match self.plan.commit(&Repo::bare(&self.repository), on) {
            Ok(commit) => commit,
            Err(error) => {
                return format!(
                    "# It cannot be laid out again: {}",
                    quote(&error.to_string().replace('\n', " "))
                );
            }
        };
        let word = |path: &Path| quote(&path.to_string_lossy()).into_owned();
        let mut steps = vec![
            "cd \"$(mktemp -d)\"".to_owned(),
            format!("git clone -qsn {} . 2>/dev/null", word(&self.repository)),
            format!("git checkout -q {commit}"),
        ];
        for path in brought {
            let into = word(&Path::new(".").join(path.parent().unwrap_or(path)));
            steps.push(format!("mkdir -p {into} && cp -RH {} {into}", word(&top.join(path))));
        }
        if !editable.is_empty() {
            let folders = editable.iter().map(|path| format!("\"$PWD\"/{}", word(path)));
            steps.push(format!("export PYTHONPATH={}", folders.format(":")));
        }
        steps.extend(start.parent().map(|_| format!("cd ./{}", word(start))));
        steps.push(command.template.args.iter().map(|arg| quote(arg)).join(" "));
        format!("({})", steps.join(" && "))
    }
}
