//! `boolsect git`: from a good and a bad commit to the first bad one, its guilty lines and a fix.
//!
//! Every configuration of every stage is a commit. Those that the history lacks are made in a
//! repository of our own, which borrows the user's objects. The user's is only read.

mod answer;
mod checkout;
mod diff;
mod findings;
mod graph;
mod known;
mod layout;
mod mixture;
mod planner;
mod python;
mod repo;
mod spec;
mod verdict;

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Answer, Context, Layout, Searched, Stage, Stages};
use crate::Error;
use crate::error::at;
pub(crate) use layout::GitLayout;
use layout::Plan;
use planner::Planner;
use repo::{Id, Repo};
pub use spec::GitSpec;

/// Two states of a repository.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Git {
    site: Site,
    good: Id,
    /// With none, it is the working tree.
    bad: Option<Id>,
    /// Where to look first, from the top of the tree.
    paths: Vec<PathBuf>,
}

/// The user's working tree, and what a checkout needs of it. The other paths start at its `top`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Site {
    top: PathBuf,
    /// The folder in which the command runs.
    start: PathBuf,
    /// What is copied into every checkout.
    brought: Vec<PathBuf>,
    /// The folders from which an editable install makes Python import.
    editable: Vec<PathBuf>,
}

impl Git {
    /// Our own repository, which is made if need be.
    fn repository(&self, store: &Path) -> Result<Repo, Error> {
        let folder = store.join("git");
        if !folder.exists() {
            let draft = tempfile::tempdir_in(store).map_err(at(store))?;
            Repo::bare(draft.path()).borrow(&Repo::around(&self.site.top), None)?;
            fs::rename(draft.path(), &folder).map_err(at(&folder))?;
        }
        Ok(Repo::bare(&folder))
    }

    fn layout(&self, repo: &Repo, plan: Plan) -> Layout {
        Layout::Git(GitLayout { site: self.site.clone(), repository: repo.folder.clone(), plan })
    }
}

impl Stages for Git {
    fn next(&self, over: &[Searched], context: &Context) -> Result<Option<Stage>, Error> {
        let planner = |repo| Planner { git: self, repo, goal: context.goal, over };
        let next = self.repository(context.store).and_then(|repo| planner(repo).next());
        // Ctrl-C reaches git too.
        context.cancel.check()?;
        next
    }

    fn answer(&self, stages: &[Searched], context: &Context) -> Result<Answer, Error> {
        answer::draw_up(self, stages, context)
    }

    /// The working tree, whatever BAD was, as that is where a fix is made.
    fn current(&self, _: &[Searched], context: &Context) -> Result<Option<Layout>, Error> {
        let (repo, user) = (self.repository(context.store)?, Repo::around(&self.site.top));
        let now = repo.snapshot(&user, &user.commit("HEAD")?)?;
        let plan = Plan::Hunks { diff: repo.diff(&now, &now)?.0, patch: None };
        Ok(Some(self.layout(&repo, plan)))
    }
}
