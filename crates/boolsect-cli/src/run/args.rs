//! The arguments of `boolsect run`: those of the search, and those that say what to print.

use boolsect_exec::Spec;

const PLACEHOLDERS: &str = "\
In COMMAND:
  {}      one argument for each knob that is on, in file order, then NAME=VALUE for each choice
  {file}  the path of a file that holds the same, one a line
  {dir}   an empty folder of this run's own

COMMAND passes with exit status 0, and cannot tell with 125. Unless you name the failure sought, it
is the status or signal of the first failing run, and other endings cannot tell. Errors that share a
status are told apart by their messages.

Examples:
  boolsect run --passing old.txt --failing new.txt --until fix -- ./test.sh {file}
  boolsect run --knobs flags.txt --on '-f{}' --off '-fno-{}' -- ./build-and-test.sh {}";

/// Find which knobs make a command fail: the culprit, a fix, or the whole formula
#[derive(clap::Args)]
#[command(after_help = PLACEHOLDERS)]
pub struct Args {
    #[command(flatten)]
    pub spec: Spec,
    /// Show the first command line and the runs to expect, and run nothing
    #[arg(long, help_heading = "Running")]
    pub dry_run: bool,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Output {
    /// Print the answer as JSON
    #[arg(long)]
    pub json: bool,
    /// Show no progress
    #[arg(short, long)]
    pub quiet: bool,
}
