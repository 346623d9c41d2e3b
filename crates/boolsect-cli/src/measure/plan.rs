//! `boolsect plan`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, ensure};
use boolsect::format::{BadReply, TableOptions, printable, read_table};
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
/// strategy costs least in the worst case or on average, or is marked as not proved optimal.
#[derive(clap::Args)]
pub struct Args {
    /// A CSV file, or - for standard input
    file: PathBuf,
    /// Stop as soon as this column's value is known, where several rows have each value
    #[arg(long, value_name = "COLUMN")]
    identify: Option<String>,
    /// What a test costs, if not 1; repeatable
    #[arg(long, value_name = "COLUMN=COST", value_parser = cost)]
    cost: Vec<(String, f64)>,
    /// Minimise the expected cost, where this column says how often each row comes up
    #[arg(long, value_name = "COLUMN")]
    weights: Option<String>,
    /// Minimise the expected cost, where each row comes up equally often
    #[arg(long)]
    average: bool,
    /// Compare this column's numbers with thresholds; repeatable [default: with --identify, each
    /// column of more than 10 different numbers]
    #[arg(long, value_name = "COLUMN")]
    threshold: Vec<String>,
    /// Take each of this column's numbers as a result of its own; repeatable
    #[arg(long, value_name = "COLUMN")]
    exact: Vec<String>,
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

/// For clap.
fn cost(text: &str) -> Result<(String, f64), &'static str> {
    let split = text.rsplit_once('=');
    let cost = split.and_then(|(name, cost)| Some((name.to_owned(), cost.trim().parse().ok()?)));
    cost.ok_or("expected a column and a number, as in x-ray=40")
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let is_piped = args.file.as_os_str() == "-";
    ensure!(
        !(args.ask && is_piped),
        "--ask reads the answers from standard input, so the table must be a file"
    );
    let options = TableOptions {
        identify: args.identify,
        thresholds: args.threshold,
        exact: args.exact,
        costs: args.cost,
        weights: args.weights,
        average: args.average,
        ..args.table.options()
    };
    let reading = terminal::read(&args.file, |text| read_table(text, &options))?;
    args.search.tell(&reading.notes);
    let signals = Signals::catch()?;
    let plan = plan(reading.table, &mut args.search.budget(args.time_limit, &signals.cancel));
    signals.release();
    let plan = plan.with_context(|| args.file.display().to_string())?;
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
    while let Step::Ask { .. } = plan.strategy.steps[step] {
        let answers: Vec<_> = plan.branches(step).into_iter().map(|(answer, _)| answer).collect();
        terminal::note(format_args!("{}? [{}]", plan.label(step), printable(&answers.join(" / "))));
        let Some(reply) = replies.next().transpose()? else {
            terminal::note("The input ended before a candidate was identified.");
            return Ok(Exit::Incomplete);
        };
        match plan.next(step, &reply) {
            Ok(next) => step = next,
            Err(BadReply::NoResult) => {
                terminal::note(format_args!("{:?} is no result of this test.", reply.trim()));
            }
            Err(BadReply::NoCandidate) => {
                terminal::note("No candidate in the table gives these results.");
                return Ok(Exit::Incomplete);
            }
        }
    }
    terminal::print(plan.label(step)).map(|()| Exit::Done)
}
