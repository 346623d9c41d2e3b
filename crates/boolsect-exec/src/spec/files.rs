//! The options of `boolsect files`.

use std::path::{Path, PathBuf, absolute};

use boolsect::Cancel;
use serde::Deserialize;

use super::{Goal, Manner, Sought, refuse};
use crate::error::at;
use crate::source::files::{Files, Format, filled};
use crate::{Error, Session, Source};

/// A search between two files or two folders.
#[derive(Clone, Debug, Default, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct FilesSpec {
    /// The file or folder with which the command passes. An empty one shrinks BAD
    pub good: PathBuf,
    /// The one with which it fails
    pub bad: PathBuf,
    /// How to take the files apart [default: by their names, or else their text]
    #[arg(long, value_enum)]
    pub format: Option<Format>,
    /// The command and its arguments, with {} for the path of a mixture. No shell comes between
    #[arg(last = true, value_name = "COMMAND")]
    pub args: Vec<String>,
    /// The folder in which it runs, if not the current one.
    #[arg(skip)]
    pub cwd: Option<PathBuf>,
    /// Which endings are the failure.
    #[command(flatten)]
    pub sought: Sought,
    /// How to search.
    #[command(flatten)]
    pub manner: Manner,
}

impl FilesSpec {
    /// Copies both states, and opens the search.
    pub fn start(self, cancel: &Cancel) -> Result<Session, Error> {
        refuse([(
            self.args.iter().all(|arg| filled(Some(arg), Path::new("")).is_none()),
            "the command would never see a mixture. Put it after `--`, with `{}` for the path, as \
             an argument or in one such as `--config={}`.\n\
             To reach a shell script, write: sh -c 'cmd \"$1\"' sh {}",
        )])?;
        let whole = |path: &Path| absolute(path).map_err(at(path));
        let files = Files { good: whole(&self.good)?, bad: whole(&self.bad)?, format: self.format };
        let command = (self.args, self.cwd, self.sought);
        self.manner.start((Source::Files(files), Goal::Fix), command, cancel)
    }
}
