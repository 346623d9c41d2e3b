//! Sources of knobs: a repository, two files, two lock files or a test, in place of a list.
//!
//! A source has no search of its own. It names the knobs of one [`Stage`] after another, such as
//! commits and then the hunks of one of them, and the engine searches each. A stage's [`Layout`]
//! sets a configuration up in a worker's own [`Workspace`]. All of it is plain data, kept in the
//! journal, so that a search can be resumed, and a worker elsewhere can make a run.

mod answer;
pub(crate) mod deps;
pub(crate) mod files;
mod git;
mod hunks;
mod list;
pub(crate) mod pytest;
mod stage;
mod staged;
mod workspace;

use std::path::Path;

use boolsect::Cancel;
use boolsect::explain::Hint;
use serde::{Deserialize, Serialize};

use crate::{Error, Finished, Goal};
pub use answer::Answer;
pub(crate) use answer::Block;
pub use git::{Git, GitSpec};
pub(crate) use list::List;
pub(crate) use stage::{Searched, Stage};
pub(crate) use staged::Staged;
pub(crate) use workspace::{Workspace, Workspaces};

/// Where the knobs of a search come from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Source {
    /// Two lock files.
    Deps(Box<deps::Deps>),
    /// Two files or two folders.
    Files(files::Files),
    /// Two states of a git repository.
    Git(Git),
    /// A plain list whose search takes several stages.
    List(Box<List>),
    /// The tests on which one test depends.
    Pytest(pytest::Pytest),
}

/// How the configurations of one stage are set up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Layout {
    Deps(Box<deps::Mixing>),
    Files(files::Mixture),
    Git(git::GitLayout),
    List(list::Meaning),
    Pytest(pytest::Sequence),
}

impl Source {
    pub(crate) fn stages(&self) -> &dyn Stages {
        match self {
            Source::Deps(deps) => &**deps,
            Source::Files(files) => files,
            Source::Git(git) => git,
            Source::List(list) => &**list,
            Source::Pytest(pytest) => pytest,
        }
    }
}

impl Layout {
    pub fn get(&self) -> &dyn LayOut {
        match self {
            Layout::Deps(mixing) => &**mixing,
            Layout::Files(mixture) => mixture,
            Layout::Git(git) => git,
            Layout::List(meaning) => meaning,
            Layout::Pytest(sequence) => sequence,
        }
    }
}

/// What a source is told besides its stages.
pub(crate) struct Context<'a> {
    pub goal: Goal,
    /// The user's command, and the folder in which it was given.
    pub command: &'a crate::BlackBox,
    /// A private folder beside the journal, for what must last: patches, snapshots.
    pub store: &'a Path,
    /// For what can be learned only by setting a state up. No run is going while a stage is planned.
    pub workspaces: &'a Workspaces,
    pub cancel: &'a Cancel,
}

/// The side of a source that plans a search and words its answer.
pub(crate) trait Stages {
    /// The stage that follows those that are over, or `None` if the goal is reached or out of reach.
    fn next(&self, over: &[Searched], context: &Context) -> Result<Option<Stage>, Error>;

    /// What the stages show. The last may be unfinished. It must not need the user's files as they
    /// are now, as it is also asked for by `show`.
    fn answer(&self, stages: &[Searched], context: &Context) -> Result<Answer, Error>;

    /// The hints for a stage that is under way, if its runs may have made for better ones.
    fn hints(&self, _stage: &Stage, _context: &Context) -> Result<Option<Vec<Hint>>, Error> {
        Ok(None)
    }

    /// What `recheck` runs, with no knob on: the user's bad state as it is now. Without one, it runs
    /// each culprit's own configuration.
    fn current(&self, _stages: &[Searched], _context: &Context) -> Result<Option<Layout>, Error> {
        Ok(None)
    }
}

/// One run of the user's command, which a layout may change in any way.
pub(crate) struct Launch {
    /// The program and its arguments.
    pub args: Vec<std::ffi::OsString>,
    pub directory: std::path::PathBuf,
    /// Variables to set, or with `None` to unset.
    pub env: Vec<(std::ffi::OsString, Option<std::ffi::OsString>)>,
}

/// The side of a source that works on a worker.
pub(crate) trait LayOut {
    /// Makes `workspace` hold the configuration in which the switches and `NAME=VALUE`s of `on` are
    /// set, and points `launch` at it. The workspace is as the last run left it, which may have been
    /// killed. Gives the reason, if this mixture cannot be set up and so cannot tell.
    fn lay_out(
        &self,
        on: &[&str],
        workspace: &Workspace,
        launch: &mut Launch,
        cancel: &Cancel,
    ) -> Result<Option<String>, Error>;

    /// Corrects how a run ended, where the exit status is not the verdict.
    fn judge(&self, _finished: &mut Finished, _workspace: &Workspace) -> Result<(), Error> {
        Ok(())
    }

    /// What to paste, or to do, to repeat that configuration of `command`.
    fn line(&self, on: &[&str], command: &crate::BlackBox) -> String;
}
