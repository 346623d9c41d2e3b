//! `boolsect recheck`: after a fix, run each cause again.

use anyhow::bail;
use boolsect_exec::Session;

use super::by_hand::{Person, Reply};
use super::resume::Journal;
use crate::Exit;
use crate::signals::Signals;
use crate::terminal::{self, note};

/// After a fix, run each cause of a search again and say which are gone
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    journal: Journal,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
    /// A command to run, from the current folder, in place of the search's own
    #[arg(last = true)]
    command: Vec<String>,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let cancel = Signals::catch()?.cancel;
    let mut session = Session::open(args.journal.folder()?, &cancel)?;
    note(format_args!("Journal: {}", session.folder()?));
    let recheck = match session.settings().command.clone().filter(|_| !session.settings().by_hand) {
        Some(mut command) => {
            if !args.command.is_empty() {
                (command.template.args, command.directory) =
                    (args.command, std::env::current_dir()?);
            }
            session.recheck(&command)?
        }
        None if !args.command.is_empty() => {
            bail!("this search was by hand, so it takes no command")
        }
        None => {
            let mut person = Person::new(&cancel);
            session.recheck_with(|session, x, log| {
                loop {
                    note("");
                    match person.ask(session, x, log)? {
                        Reply::Said(outcome) => return anyhow::Ok(Some(outcome)),
                        Reply::Number(_) => {}
                        Reply::Quit => return Ok(None),
                        Reply::Undo => note("A recheck keeps nothing, so quit and start it again."),
                    }
                }
            })?
        }
    };
    terminal::print_result(&recheck, args.json)?;
    Ok(match recheck.all_gone() {
        true => Exit::Done,
        false if cancel.is_cancelled() => Exit::Interrupted,
        false => Exit::Incomplete,
    })
}
