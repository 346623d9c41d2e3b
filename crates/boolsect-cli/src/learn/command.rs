//! A command as the function to learn.

use boolsect::Cancel;
use boolsect::explain::{Outcome, Space};
use boolsect::format::Names;
use boolsect::logic::Assignment;
use boolsect::protocol::Stop;
use boolsect_exec::{BlackBox, Ending};

/// The function that is true where a command fails, as for `boolsect run`.
pub struct CommandFunction {
    black_box: BlackBox,
    space: Space,
}

impl CommandFunction {
    /// What a report should say of it.
    pub const NOTE: &str = "the formula is true where the command fails";

    /// The function of the knobs with these `names`. Unless the failure is named, any failure counts.
    pub fn new(mut black_box: BlackBox, names: Vec<String>) -> anyhow::Result<CommandFunction> {
        let space = Space::new(names)?;
        black_box.validate(&space)?;
        let failure = &mut black_box.failure;
        failure.any |= failure.endings.is_empty()
            && failure.pattern.is_none()
            && failure.on_timeout != Some(Outcome::Fail);
        Ok(CommandFunction { black_box, space })
    }

    /// The number of its variables.
    pub fn vars(&self) -> usize {
        self.space.vars()
    }

    /// Their names.
    pub fn names(&self) -> Names {
        Names((0..self.vars()).map(|var| (var, self.space.name(var).to_owned())).collect())
    }

    /// Runs the command on `x`. A learner has no use for a run that cannot tell, so that is an error.
    pub fn call(&self, x: &Assignment, cancel: &Cancel) -> Result<bool, Stop> {
        let job = self.black_box.job(&self.space, x);
        let finished = job.run(cancel).map_err(|error| Stop::Teacher(error.into()))?;
        let (seen, failure) =
            (finished.ok_or(Stop::Interrupted)?.observation, &self.black_box.failure);
        // That is how a shell says that it could not run a program.
        let is_broken = failure.any && matches!(seen.ending, Ending::Exit(126 | 127));
        match failure.judge(&seen, None) {
            Outcome::Pass => Ok(false),
            Outcome::Fail if !is_broken => Ok(true),
            _ => {
                let (ending, line) = (&seen.ending, job.shell_line());
                let cause =
                    format!("this run gave neither a pass nor the failure, but {ending}:\n{line}");
                Err(Stop::Teacher(cause.into()))
            }
        }
    }
}
