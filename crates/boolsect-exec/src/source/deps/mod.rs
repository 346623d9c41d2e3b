//! Two lock files as a source: which package broke the upgrade, from which release on, and what to
//! pin or to raise.
//!
//! Both locks are read once, into [`Locks`]. [`plan`] and [`forward`] name the stages, whose knobs
//! are packages and whose values are versions. A [`Mixing`] has each ecosystem's own
//! [`Manager`](manager::Manager) install a configuration in a workspace.

mod answer;
mod cargo;
mod findings;
mod forward;
mod manager;
mod mirror;
mod mixing;
mod npm;
mod origin;
mod package;
mod plan;
mod python;
mod secrets;
mod spec;
mod version;

use serde::{Deserialize, Serialize};

use super::{Answer, Context, Layout, Searched, Stage, Stages};
use crate::Error;
use manager::Project;
pub(crate) use mixing::Mixing;
use mixing::Step;
use origin::Origin;
use package::Locks;
pub use python::Installer;
pub use spec::DepsSpec;

/// An upgrade from one lock file to another. [`DepsSpec`] makes one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Deps {
    project: Project,
    locks: Locks,
}

impl Stages for Deps {
    fn next(&self, over: &[Searched], context: &Context) -> Result<Option<Stage>, Error> {
        plan::Plan::new(self, over, context).next()
    }

    fn answer(&self, stages: &[Searched], context: &Context) -> Result<Answer, Error> {
        Ok(answer::answer(self, stages, context))
    }

    fn current(&self, _: &[Searched], context: &Context) -> Result<Option<Layout>, Error> {
        let Project { root, origins, .. } = &self.project;
        let own = self.project.manager().lock_file().map(|name| root.join(name));
        let path = own.filter(|own| own.exists()).unwrap_or(origins[1].path.clone());
        let now = Origin { path, commit: None };
        let text = now.read()?;
        let project = Project { origins: vec![now.clone(), now], ..self.project.clone() };
        let Deps { project, locks } = Deps::read(project, [text.clone(), text])?;
        let mixing = Mixing::new(&project, &locks, &context.store.join("now.json"), Step::Now)?;
        Ok(Some(Layout::Deps(Box::new(mixing))))
    }
}
