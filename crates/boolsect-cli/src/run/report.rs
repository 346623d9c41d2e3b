//! `boolsect report`: a search as a web page.

use std::path::PathBuf;

use anyhow::{Context, bail};

use super::resume::Journal;
use crate::{Exit, terminal};

/// Write a search as one self-contained HTML page, and print its path
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    journal: Journal,
    /// Where to write it; - is standard output [default: beside the journal]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let mut session = args.journal.open()?;
    let path = args.output.clone().unwrap_or(session.folder()?.page());
    if path.extension().is_some_and(|extension| extension == "jsonl") {
        bail!("{} is named like a journal; give the page another name", path.display());
    }
    let page = session.page();
    if path.as_os_str() == "-" {
        terminal::print(page)?;
    } else {
        let written = match args.output {
            Some(_) => std::fs::write(&path, page),
            None => session.folder()?.save_page(&page),
        };
        written.with_context(|| format!("cannot write {}", path.display()))?;
        terminal::print(path.display())?;
    }
    Ok(Exit::Done)
}
