//! The `boolsect` command: arguments and terminal output, one module a command.

mod completions;
mod exit;
mod files;
mod learn;
mod measure;
mod run;
mod signals;
mod stream;
mod terminal;

use std::ffi::OsString;

use clap::{Parser, Subcommand};

pub use exit::Exit;
pub use learn::CommandFunction;

/// git bisect for Boolean formulas: find the exact condition under which a command fails.
#[derive(Parser)]
#[command(name = "boolsect", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(Box<run::Args>),
    Files(Box<run::files::Args>),
    Git(Box<run::git::Args>),
    Pytest(Box<run::pytest::Args>),
    Deps(Box<run::deps::Args>),
    Resume(run::resume::Args),
    Show(run::show::Args),
    Report(run::report::Args),
    Recheck(run::recheck::Args),
    Dims(measure::dims::Args),
    Plan(measure::plan::Args),
    Stream(stream::Args),
    Learn(Box<learn::Args>),
    Completions(completions::Args),
}

/// Runs the command line `args`, whose first item is the program's name.
pub fn main(args: impl IntoIterator<Item = OsString>) -> Exit {
    let cli = match Cli::try_parse_from(args) {
        Ok(cli) => cli,
        Err(message) => {
            // With the terminal gone there is nobody left to tell.
            let _ = message.print();
            return if message.use_stderr() { Exit::BadInput } else { Exit::Done };
        }
    };
    dispatch(cli.command).unwrap_or_else(|error| {
        if run::is_cancelled(&error) {
            return Exit::Interrupted;
        }
        terminal::note(terminal::harmless(&format!("error: {error:#}")));
        Exit::BadInput
    })
}

fn dispatch(command: Command) -> anyhow::Result<Exit> {
    match command {
        Command::Run(args) => run::run(*args),
        Command::Files(args) => run::files::run(*args),
        Command::Git(args) => run::git::run(*args),
        Command::Pytest(args) => run::pytest::run(*args),
        Command::Deps(args) => run::deps::run(*args),
        Command::Resume(args) => run::resume::run(args),
        Command::Show(args) => run::show::run(args),
        Command::Report(args) => run::report::run(args),
        Command::Recheck(args) => run::recheck::run(args),
        Command::Dims(args) => measure::dims::run(args),
        Command::Plan(args) => measure::plan::run(args),
        Command::Stream(args) => stream::run(args),
        Command::Learn(args) => learn::run(*args),
        Command::Completions(args) => completions::run(args),
    }
}
