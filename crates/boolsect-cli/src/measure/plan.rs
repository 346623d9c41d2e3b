//! `boolsect plan`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::ensure;
use boolsect::format::{printable, read_table};
use boolsect::measure::{Plan, Step, plan};

use super::{SearchArgs, TableArgs, exit_after};
use crate::Exit;
use crate::signals::Signals;
use crate::terminal;

/// Past this depth, indenting the JSON would take more room than the tree itself.
const DEEPEST_INDENTED: usize = 32;

/// Find the fewest tests that identify any candidate of a table
///
/// The table has a row for each candidate, such as a fault, and a column for each test. The
/// strategy has the least depth in the worst case, or is marked as not proved optimal.
#[derive(clap::Args)]
pub struct Args {
    /// A CSV file, or - for standard input
    file: PathBuf,
    /// Print JSON
    #[arg(long, group = "output")]
    json: bool,
    /// Print a picture, as SVG
    #[arg(long, group = "output")]
    svg: bool,
    /// Print a picture, for Graphviz
    #[arg(long, group = "output")]
    dot: bool,
    /// Ask the questions, and name the candidate
    #[arg(long, group = "output")]
    ask: bool,
    /// Settle for the best strategy found after this long
    #[arg(long, alias = "timeout", value_name = "TIME", default_value = "10s", value_parser = terminal::duration)]
    time_limit: Duration,
    #[command(flatten)]
    search: SearchArgs,
    #[command(flatten)]
    table: TableArgs,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let is_piped = args.file.as_os_str() == "-";
    ensure!(
        !(args.ask && is_piped),
        "--ask reads the answers from standard input, so the table must be a file"
    );
    let reading = terminal::read(&args.file, |text| read_table(text, &args.table.options()))?;
    args.search.tell(&reading.notes);
    let signals = Signals::catch()?;
    let plan = plan(reading.table, &mut args.search.budget(args.time_limit, &signals.cancel));
    signals.release();
    let exit = exit_after(plan.stopped);
    if args.ask && exit != Exit::Interrupted {
        return ask(&plan);
    } else if args.svg || args.dot {
        terminal::print(if args.svg { plan.svg() } else { plan.dot() })?;
    } else if args.json && plan.strategy.depth > DEEPEST_INDENTED {
        terminal::print(serde_json::to_string(&plan)?)?;
    } else {
        terminal::print_result(&plan, args.json)?;
    }
    Ok(exit)
}

fn ask(plan: &Plan) -> anyhow::Result<Exit> {
    terminal::note(plan.summary());
    let (mut step, mut replies) = (0, std::io::stdin().lines());
    loop {
        let (test, branches) = match &plan.strategy.steps[step] {
            Step::Found(group) => {
                return terminal::print(plan.group_name(*group)).map(|()| Exit::Done);
            }
            Step::Ask { query, branches } => (&plan.table.tests()[*query], branches),
        };
        let possible: Vec<_> =
            branches.iter().map(|&(outcome, _)| test.outcomes[outcome].as_str()).collect();
        let question = format!("{}? [{}]", test.name.trim_end_matches('?'), possible.join(" / "));
        terminal::note(printable(&question));
        let Some(reply) = replies.next().transpose()? else {
            terminal::note("The input ended before a candidate was identified.");
            return Ok(Exit::Incomplete);
        };
        let Some(outcome) = test.outcome(&reply) else {
            terminal::note(format_args!("{:?} is no result of this test.", reply.trim()));
            continue;
        };
        match branches.iter().find(|branch| branch.0 == outcome) {
            Some(&(_, next)) => step = next,
            None => {
                terminal::note("No candidate in the table gives these results.");
                return Ok(Exit::Incomplete);
            }
        }
    }
}
