//! `boolsect show`: look into a journal without running anything.

use std::io::{self, IsTerminal};

use anyhow::Context;

use super::resume::Journal;
use crate::{Exit, terminal};

/// Print the answer of a search in full, its runs, or one run's output
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    journal: Journal,
    /// List the finished runs
    #[arg(long, group = "view")]
    runs: bool,
    /// Print one run: its command line, its ending and its output
    #[arg(long, value_name = "N", group = "view")]
    run: Option<usize>,
    /// Print the answer as JSON
    #[arg(long, group = "view")]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let mut session = args.journal.open()?;
    if let Some(run) = args.run {
        let folder = session.folder()?;
        let record = session.all_records().into_iter().find(|record| record.run == run);
        let found = record.zip(session.line(run));
        let (record, line) =
            found.with_context(|| format!("no run {run} has finished in {folder}"))?;
        terminal::print(format_args!("{line}\n{record}"))?;
        // A run by hand has no output.
        let output = std::fs::read(folder.output(run)).unwrap_or_default();
        match io::stdout().is_terminal() && !output.is_empty() {
            true => terminal::print(terminal::harmless(&String::from_utf8_lossy(&output)))?,
            false => terminal::write(&output)?,
        }
    } else if args.runs {
        session.all_records().into_iter().try_for_each(terminal::print)?;
    } else {
        let summary = session.summary();
        match args.json {
            true => terminal::print_result(&summary, true)?,
            false => terminal::print(format_args!("{summary:#}"))?,
        }
        return Ok(super::exit(&summary));
    }
    Ok(Exit::Done)
}
