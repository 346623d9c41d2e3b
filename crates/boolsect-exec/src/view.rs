//! A configuration of the engine in the user's terms: as names, as a job, or as a line to paste.

use std::borrow::Cow;

use boolsect::explain::Space;
use boolsect::logic::Assignment;

use crate::source::{Layout, Staged};
use crate::{BlackBox, Job, Session};

impl Session {
    /// The user's knobs in the order in which they reach the black box, and their settings in the
    /// configuration `x` of a trial. Only where the order may be the cause do they differ from
    /// [`Session::space`] and `x`.
    pub fn view(&self, x: &Assignment) -> (Cow<'_, Space>, Assignment) {
        match self.staged.as_ref().map(|staged| &staged.stage.layout) {
            Some(Layout::List(meaning)) => meaning.view(self.space(), x),
            _ => (Cow::Borrowed(self.space()), x.clone()),
        }
    }

    /// The settings of `x` by name and in order, if they cannot be read off the first stage's knobs.
    pub fn names(&self, x: &Assignment) -> Option<Vec<String>> {
        let (space, x) = self.staged.is_some().then(|| self.view(x))?;
        Some(space.settings(&x).map(str::to_owned).collect())
    }

    /// What to paste, or to do, to repeat a finished run.
    pub fn line(&self, run: usize) -> Option<String> {
        let earlier = self.staged.iter().flat_map(|staged| &staged.earlier);
        let mut earlier = earlier.filter_map(|over| Some((over, over.search.run(run)?)));
        Some(match earlier.next() {
            Some((over, run)) => {
                self.line_in(Some(&over.stage.layout), over.search.space(), &run.configuration)
            }
            None => self.line_of(&self.search.run(run)?.configuration),
        })
    }

    pub(crate) fn line_of(&self, x: &Assignment) -> String {
        self.line_in(self.staged.as_ref().map(|staged| &staged.stage.layout), self.space(), x)
    }

    fn line_in(&self, layout: Option<&Layout>, space: &Space, x: &Assignment) -> String {
        match (layout, &self.settings.command) {
            (Some(Layout::List(meaning)), _) => {
                let (space, x) = meaning.view(space, x);
                self.settings.line(&space, &x, &|_| true)
            }
            (Some(layout), Some(command)) => {
                layout.get().line(&space.settings(x).collect::<Vec<_>>(), command)
            }
            _ => self.settings.line(space, x, &|_| true),
        }
    }

    /// The job that runs the configuration `x` with `command`.
    pub(crate) fn job(&self, command: &BlackBox, x: &Assignment) -> Job {
        match &self.staged {
            Some(Staged { origin, stage, rechecking, .. })
                if !matches!(stage.layout, Layout::List(_)) =>
            {
                command.job_in(
                    self.space(),
                    x,
                    (&stage.layout, rechecking.as_ref().unwrap_or(&origin.workspaces)),
                )
            }
            _ => {
                let (space, x) = self.view(x);
                command.job(&space, &x)
            }
        }
    }
}
