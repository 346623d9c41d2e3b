//! `boolsect dims` and `boolsect plan`, and the options that they share.

pub mod dims;
pub mod plan;

use std::time::{Duration, Instant};

use boolsect::Cancel;
use boolsect::format::{TableOptions, printable};
use boolsect::measure::{Budget, Progress, Stopped};

use crate::Exit;
use crate::terminal::{self, Meter};

#[derive(clap::Args)]
#[command(next_help_heading = "Reading a CSV table")]
struct TableArgs {
    /// The first row names the columns [default: guessed]
    #[arg(long, conflicts_with = "no_header")]
    header: bool,
    /// The first row is a row like the others
    #[arg(long)]
    no_header: bool,
    /// The first column names the rows [default: guessed]
    #[arg(long, conflicts_with = "no_names")]
    names: bool,
    /// The first column is a column like the others
    #[arg(long)]
    no_names: bool,
    /// What a blank cell stands for, such as `no`, or `?` for unknown
    #[arg(long, value_name = "VALUE")]
    blank: Option<String>,
    /// Leave a column out, by its title or its number from 1; repeatable
    #[arg(long, value_name = "COLUMN")]
    ignore: Vec<String>,
    /// Take cells as they are typed: `A` is not `a`, `1.10` is not `1.1`, and `?` is a result
    #[arg(long)]
    literal: bool,
}

impl TableArgs {
    fn options(&self) -> TableOptions {
        let told = |yes: bool, no: bool| (yes || no).then_some(yes);
        TableOptions {
            header: told(self.header, self.no_header),
            names: told(self.names, self.no_names),
            blank: self.blank.clone(),
            ignore: self.ignore.clone(),
            literal: self.literal,
            ..TableOptions::default()
        }
    }
}

#[derive(clap::Args)]
struct SearchArgs {
    /// Memory for the search, such as 500M or 4G; a bare number is megabytes
    #[arg(long, value_name = "SIZE", default_value = "1G", value_parser = terminal::bytes)]
    memory_limit: usize,
    /// Print no progress and no notes
    #[arg(long, short)]
    quiet: bool,
}

impl SearchArgs {
    fn tell(&self, notes: &[String]) {
        for note in notes.iter().filter(|_| !self.quiet) {
            terminal::note(format_args!("note: {}", printable(note)));
        }
    }

    /// A budget that shows its progress, and that `cancel` ends.
    fn budget(&self, time: Duration, cancel: &Cancel) -> Budget<'static> {
        let (start, mut meter) = (Instant::now(), (!self.quiet).then(|| Meter::new(true)));
        let watcher = move |Progress { task, lower, upper }: &Progress| {
            let elapsed = start.elapsed();
            if let Some(meter) = meter.as_mut().filter(|_| elapsed < time) {
                let (elapsed, limit) = (elapsed.as_secs(), time.as_secs_f64());
                meter.show(|| {
                    format!("{elapsed} of {limit} s: {}: from {lower} to {upper}", printable(task))
                });
            }
        };
        Budget::default().time(time).memory(self.memory_limit).cancelled_by(cancel).watch(watcher)
    }
}

fn exit_after(stopped: Option<Stopped>) -> Exit {
    match stopped {
        None => Exit::Done,
        Some(Stopped::Interrupted) => Exit::Interrupted,
        Some(_) => Exit::Incomplete,
    }
}
