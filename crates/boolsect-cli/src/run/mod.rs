//! `boolsect run`, and the commands that work on its journal.

mod args;
mod by_hand;
pub mod deps;
pub mod files;
pub mod git;
mod live;
pub mod pytest;
pub mod recheck;
pub mod report;
pub mod resume;
pub mod show;

use boolsect::Cancel;
use boolsect::explain::Status;
use boolsect_exec::{Error, Session, Summary};

use crate::Exit;
use crate::signals::Signals;
use crate::terminal::{self, note};
pub use args::{Args, Output};

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let journal = args.spec.manner.journal.clone();
    let setup = args.spec.setup(note)?;
    if args.dry_run {
        terminal::print_result(&setup.dry_run()?, args.output.json)?;
        return Ok(Exit::Done);
    }
    let cancel = Signals::catch()?.cancel;
    start(Session::create(setup, journal.as_deref(), &cancel)?, &cancel, args.output)
}

/// [`search`], for a session that is new.
pub fn start(mut session: Session, cancel: &Cancel, output: Output) -> anyhow::Result<Exit> {
    let exit = search(&mut session, cancel, output);
    if exit.is_err() {
        session.discard_if_empty();
    }
    exit
}

/// Takes a search as far as it goes, and prints its answer.
fn search(session: &mut Session, cancel: &Cancel, output: Output) -> anyhow::Result<Exit> {
    let folder = session.folder()?.clone();
    if !output.quiet {
        note(format_args!("Journal: {folder}"));
    }
    let searched = match session.settings().by_hand {
        true => by_hand::search(session, cancel),
        false => live::search(session, output.quiet),
    };
    let stopped = searched.as_ref().is_err_and(is_cancelled);
    if let Err(error) = searched
        && !stopped
    {
        if !is_deleted(&error) && !session.records().is_empty() {
            note(format_args!("The finished runs are kept. To go on: boolsect resume {folder}"));
        }
        return Err(error);
    }

    let summary = session.summary();
    if !output.quiet {
        note("");
    }
    terminal::print_result(&summary, output.json)?;
    let (runs, limit) = (session.records().len(), session.settings().options.run_limit());
    if stopped {
        note(format_args!("\nStopped. To go on: boolsect resume {folder}"));
    } else if summary.report.status == Status::Incomplete && runs >= limit {
        note(format_args!("\nTo go on: boolsect resume {folder} --max-runs {}", 2 * runs.max(1)));
    } else if summary.report.stopped.is_some() && !summary.report.set_aside.is_empty() {
        note(format_args!("\nAfter a repair: boolsect resume {folder}"));
    } else if !output.quiet {
        note("");
        match summary.report.status {
            Status::Isolated if summary.report.fixes.is_empty() => {
                note(format_args!("For a fix:     boolsect resume {folder} --until fix"))
            }
            Status::Isolated | Status::Incomplete => {}
            _ => note(format_args!("In full:       boolsect show {folder}")),
        }
        note(format_args!("As a web page: boolsect report {folder}"));
        if summary.report.status.is_success() && summary.report.gap.is_none() {
            note(format_args!("After a fix:   boolsect recheck {folder}"));
        }
    }
    Ok(if stopped && cancel.is_cancelled() { Exit::Interrupted } else { exit(&summary) })
}

/// Whether the search was only stopped, by a signal or by a person's `quit`.
pub fn is_cancelled(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(Error::Cancelled))
}

fn is_deleted(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(Error::Deleted { .. }))
}

fn exit(summary: &Summary) -> Exit {
    if summary.report.status.is_success() { Exit::Done } else { Exit::Incomplete }
}
