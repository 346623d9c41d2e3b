//! `boolsect resume`: go on with a search from its journal.

use std::path::PathBuf;

use boolsect::Cancel;
use boolsect_exec::{Effort, Folder, Session};

use super::args::Output;
use crate::Exit;
use crate::signals::Signals;

/// Go on with a search, repeating no finished run
///
/// An option that is not given keeps the value that it had in the search.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    journal: Journal,
    #[command(flatten)]
    effort: Effort,
    #[command(flatten)]
    output: Output,
}

/// The argument that names a search.
#[derive(clap::Args)]
pub struct Journal {
    /// The search's folder, or its number under .boolsect [default: the latest]
    journal: Option<PathBuf>,
}

impl Journal {
    pub fn folder(&self) -> anyhow::Result<Folder> {
        Ok(Folder::find(self.journal.as_deref())?)
    }

    /// For a command that has nothing to save, and so lets a signal end it.
    pub fn open(&self) -> anyhow::Result<Session> {
        Ok(Session::open(self.folder()?, &Cancel::new())?)
    }
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let cancel = Signals::catch()?.cancel;
    let mut session = Session::resume(args.journal.folder()?, &cancel)?;
    session.adjust(args.effort)?;
    super::search(&mut session, &cancel, args.output)
}
