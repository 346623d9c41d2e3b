//! `boolsect learn`.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use boolsect::format::{MAX_VARIABLES, Pla, Target};
use boolsect::lesson::{Class, Lesson, Protocol, Report, Status};
use boolsect::logic::Dnf;
use boolsect::protocol::Counterexamples;

use crate::Exit;
use crate::files::{self, cannot_write};
use crate::signals::Signals;
use crate::terminal::{self, Meter};

/// Learn a circuit or formula by queries, and compare their number with the bounds
#[derive(clap::Args)]
#[command(after_long_help = pairs())]
#[command(group = clap::ArgGroup::new("target").required(true).args(["file", "expr"]))]
pub struct Args {
    /// The teacher: a PLA, AIGER or DIMACS CNF file, or - for standard input
    file: Option<PathBuf>,
    /// Which of the file's outputs: its number, from 0, or its name [default: 0]
    #[arg(long, value_name = "N", conflicts_with = "expr")]
    output: Option<String>,
    /// The teacher as an expression, such as 'a & !b | c ^ d'
    #[arg(long)]
    expr: Option<String>,
    /// The expression's variables are x1 to xN [default: the names in it]
    #[arg(long, value_name = "N", conflicts_with = "file")]
    #[arg(value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(..=MAX_VARIABLES as u64))]
    vars: Option<usize>,
    /// The queries that may be asked; --help lists them
    #[arg(long, value_name = "P", default_value_t)]
    protocol: Protocol,
    /// What the target is promised to be, such as dnf:4, monotone-dnf or parities; --help lists them
    #[arg(long, value_name = "C", default_value_t)]
    class: Class,
    /// Which counterexamples the teacher gives: first (that the SAT solver finds), random, or
    /// adversarial (as like the earlier ones as can be)
    #[arg(long, value_name = "HOW", default_value = "first")]
    counterexamples: Counterexamples,
    /// Run the published learner as it is, with no cache and no transformation (CDNF for `any`)
    #[arg(long)]
    plain: bool,
    /// The seed of random counterexamples and of randomised learners
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Give up after this many queries
    #[arg(long, value_name = "N")]
    max_queries: Option<u64>,
    /// Give up after this long
    #[arg(long, value_name = "TIME", default_value = "5m", value_parser = terminal::duration)]
    time_limit: Duration,
    /// Write the result to FILE: as a PLA if its name ends in .pla, and else as an expression
    #[arg(long, value_name = "FILE")]
    write: Option<PathBuf>,
    /// Write a line of JSON for each query to FILE
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

/// For each class, the protocols under which it has a learner.
fn pairs() -> String {
    let mut text =
        "Classes, and the protocols that learn them (M is a size, K a width):\n".to_owned();
    for name in Class::NAMES {
        let example: Class =
            name.replace("[:M]", ":2").replace(":K", ":2").parse().expect("a class");
        let protocols: Vec<String> = example.protocols().iter().map(Protocol::to_string).collect();
        text += &format!("  {name:<23}{}\n", protocols.join(", "));
    }
    text
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let mut lesson = Lesson {
        class: args.class,
        protocol: args.protocol,
        counterexamples: args.counterexamples,
        plain: args.plain,
        seed: args.seed,
        max_queries: args.max_queries,
        time_limit: Some(args.time_limit),
        ..Lesson::default()
    };
    lesson.check()?;
    let target = args.target()?;
    args.check_outputs(&target)?;
    let mut trace = args.trace.as_deref().map(files::create).transpose()?.map(BufWriter::new);

    lesson.cancel = Signals::catch()?.cancel;
    let mut meter = Meter::new(true);
    let report = lesson.run(&target, trace.as_mut().map(|out| out as _), |queries| {
        meter.show(|| format!("learning: {queries} queries so far"));
    })?;
    drop(meter);
    trace.as_mut().map(Write::flush).transpose().context("cannot write the trace")?;

    terminal::print_result(&report, args.json)?;
    if lesson.cancel.is_cancelled() {
        return Ok(Exit::Interrupted);
    }
    if report.status != Status::Learned {
        return Ok(Exit::Incomplete);
    }
    args.write.map_or(Ok(Exit::Done), |path| write(&path, &report, &target))
}

impl Args {
    fn target(&self) -> anyhow::Result<Target> {
        let Some(path) = &self.file else {
            let text = self.expr.as_deref().unwrap_or_default();
            let among = self.vars.map(|vars| format!(" on x1 to x{vars}")).unwrap_or_default();
            return Target::from_expr(text, self.vars).with_context(|| format!("--expr{among}"));
        };
        let bytes = terminal::read_bytes(path)?;
        Target::read(&bytes, self.output.as_deref()).with_context(|| path.display().to_string())
    }

    /// Refuses at the start what would lose a file, or fail only after the work.
    fn check_outputs(&self, target: &Target) -> anyhow::Result<()> {
        for path in self.write.iter().chain(&self.trace) {
            let is_input = self.file.iter().any(|input| files::would_overwrite(path, input));
            ensure!(!is_input, "{}: it is the input", cannot_write(path));
            ensure!(files::place(path).is_some(), "{}: no such folder", cannot_write(path));
        }
        if let Some(path) = &self.write {
            let is_trace = self.trace.iter().any(|trace| files::would_overwrite(path, trace));
            ensure!(!is_trace, "{}: it is the trace", cannot_write(path));
            if is_pla(path) {
                Pla::write(&Dnf::default(), target).map_err(|cause| anyhow!(cause))?;
            }
        }
        Ok(())
    }
}

fn write(path: &Path, report: &Report, target: &Target) -> anyhow::Result<Exit> {
    let text = match is_pla(path) {
        true => report.dnf.as_ref().and_then(|dnf| Pla::write(dnf, target).ok()),
        false => report.expression.as_ref().map(|expression| format!("{expression}\n")),
    };
    let Some(text) = text else {
        terminal::note(format!("{}: the result is too large in that form", cannot_write(path)));
        return Ok(Exit::Incomplete);
    };
    std::fs::write(path, text).with_context(|| cannot_write(path))?;
    Ok(Exit::Done)
}

fn is_pla(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("pla"))
}
