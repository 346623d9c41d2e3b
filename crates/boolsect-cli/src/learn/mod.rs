//! `boolsect learn`.

mod command;

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use boolsect::explain::MAX_KNOBS;
use boolsect::format::{MAX_VARIABLES, Pla, Target, read_knobs};
use boolsect::lesson::{
    Adversary, Algorithm, Class, LearnerName, Lesson, Protocol, Report, Transformation,
};
use boolsect::logic::Dnf;
use boolsect::protocol::{Accuracy, Counterexamples};
use boolsect_exec::{CommandSpec, Time};

pub use self::command::CommandFunction;
use crate::Exit;
use crate::files::{self, cannot_write};
use crate::signals::Signals;
use crate::terminal::{self, Meter};

/// Learn a circuit, formula or command by queries, and compare their number with the bounds
#[derive(clap::Args)]
#[command(after_long_help = pairs() + &learners())]
#[command(group = clap::ArgGroup::new("target").args(["file", "expr", "args"]))]
pub struct Args {
    /// The teacher: a PLA, AIGER or DIMACS CNF file, or - for standard input
    file: Option<PathBuf>,
    /// Which of the file's outputs: its number, from 0, or its name [default: 0]
    #[arg(long, value_name = "N", conflicts_with = "expr")]
    output: Option<String>,
    /// The teacher as an expression, such as 'a & !b | c ^ d'
    #[arg(long)]
    expr: Option<String>,
    /// The variables are x1 to xN [default: the names in the expression]
    #[arg(long, value_name = "N", conflicts_with = "file")]
    #[arg(value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(..=MAX_VARIABLES as u64))]
    vars: Option<usize>,
    /// The command's variables, one name a line. It is true where it fails
    #[arg(long, value_name = "FILE", requires = "args", conflicts_with = "vars")]
    knobs: Option<PathBuf>,
    /// The queries that may be asked; --help lists them
    #[arg(long, value_name = "P", default_value_t)]
    protocol: Protocol,
    /// What the target is promised to be, such as dnf:4, monotone-dnf or parities; --help lists them
    #[arg(long, value_name = "C", default_value_t)]
    class: Class,
    /// A learner, a transformation, or TRANSFORMATION:LEARNER; --help lists them [default: the best]
    #[arg(long, value_name = "NAME")]
    learner: Option<LearnerName>,
    /// Play against an adversary: shattering, which moves the target's variables, or aidim, which
    /// needs only --class and --vars
    #[arg(long, value_name = "NAME", conflicts_with = "args")]
    adversary: Option<Adversary>,
    /// Where a sample stands for an equivalence query: the share of assignments on which the result
    /// may be wrong. With 0, all are tried
    #[arg(long, value_name = "E", default_value_t = Accuracy::default().epsilon)]
    epsilon: f64,
    /// The chance that it is wrong on more
    #[arg(long, value_name = "D", default_value_t = Accuracy::default().delta)]
    delta: f64,
    /// The chance that a variable is true in a sample [default: 0.5]
    #[arg(long, value_name = "P")]
    density: Option<f64>,
    /// Which counterexamples the teacher gives: first (that the SAT solver finds), random, or
    /// adversarial (as like the earlier ones as can be)
    #[arg(long, value_name = "HOW", default_value = "first")]
    counterexamples: Counterexamples,
    /// Run the published learner as it is, with no cache and no transformation (CDNF for `any`)
    #[arg(long)]
    plain: bool,
    /// The seed of samples, random counterexamples and randomised learners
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
    /// End a run of the command after this long
    #[arg(long, value_name = "TIME", requires = "args")]
    timeout: Option<Time>,
    #[command(flatten)]
    command: CommandSpec,
}

/// For each class, the protocols under which it has a learner.
fn pairs() -> String {
    let mut text =
        "Classes, and the protocols that learn them on many variables (M is a size, K a width):\n"
            .to_owned();
    for name in Class::NAMES {
        let example: Class =
            name.replace("[:M]", ":2").replace(":K", ":2").parse().expect("a class");
        let protocols: Vec<String> = example.protocols().iter().map(Protocol::to_string).collect();
        text += &format!("  {name:<23}{}\n", protocols.join(", "));
    }
    text
}

fn learners() -> String {
    let line = |name: &str, title: &str| format!("  {name:<23}{title}\n");
    let learners: String = Algorithm::ALL.iter().map(|known| line(known.1, known.2)).collect();
    let others: String = Transformation::ALL.iter().map(|known| line(known.1, known.2)).collect();
    format!("\nLearners:\n{learners}\nTransformations:\n{others}")
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let mut lesson = Lesson {
        class: args.class,
        protocol: args.protocol,
        learner: args.learner.unwrap_or_default(),
        adversary: args.adversary,
        accuracy: Accuracy { epsilon: args.epsilon, delta: args.delta, density: args.density },
        counterexamples: args.counterexamples,
        plain: args.plain,
        seed: args.seed,
        max_queries: args.max_queries,
        time_limit: Some(args.time_limit),
        ..Lesson::default()
    };
    lesson.check()?;
    let command = args.command()?;
    let target = match &command {
        // It stands in for the command where only the variables count.
        Some(command) => {
            Target { names: command.names(), ..Target::from_expr("false", Some(command.vars()))? }
        }
        None => args.target()?,
    };
    args.check_outputs(&target)?;
    let mut trace = args.trace.as_deref().map(files::create).transpose()?.map(BufWriter::new);

    lesson.cancel = Signals::catch()?.cancel;
    let mut meter = Meter::new(true);
    let out = trace.as_mut().map(|out| out as _);
    let watch = |queries| meter.show(|| format!("learning: {queries} queries so far"));
    let mut report = match &command {
        Some(command) => lesson.run_on_function(
            target.vars,
            |x, cancel| command.call(x, cancel),
            &target.names,
            out,
            watch,
        )?,
        None => lesson.run(&target, out, watch)?,
    };
    report.notes.extend(command.map(|_| CommandFunction::NOTE.to_owned()));
    drop(meter);
    trace.as_mut().map(Write::flush).transpose().context("cannot write the trace")?;

    terminal::print_result(&report, args.json)?;
    if lesson.cancel.is_cancelled() {
        return Ok(Exit::Interrupted);
    }
    if report.reason.is_some() {
        return Ok(Exit::Incomplete);
    }
    args.write.map_or(Ok(Exit::Done), |path| write(&path, &report, &target))
}

impl Args {
    fn command(&self) -> anyhow::Result<Option<CommandFunction>> {
        let Some(black_box) = self.command.clone().black_box(self.timeout)? else {
            return Ok(None);
        };
        let names = match &self.knobs {
            Some(path) => terminal::read(path, |text| {
                Ok(read_knobs(text)?.into_iter().map(String::from).collect())
            })?,
            None => {
                let vars = self.vars.context("a command needs --vars or --knobs")?;
                // One too many is enough to be refused.
                (1..=vars.min(MAX_KNOBS + 1)).map(|number| format!("x{number}")).collect()
            }
        };
        CommandFunction::new(black_box, names).map(Some)
    }

    fn target(&self) -> anyhow::Result<Target> {
        let Some(path) = &self.file else {
            let needs_none = self.adversary == Some(Adversary::Aidim) && self.vars.is_some();
            let text = self.expr.as_deref().or(needs_none.then_some("false"));
            let text = text.context("give the teacher: a file, --expr, or a command after --")?;
            let among = self.vars.map(|vars| format!(" on x1 to x{vars}")).unwrap_or_default();
            return Target::from_expr(text, self.vars).with_context(|| format!("--expr{among}"));
        };
        let bytes = terminal::read_bytes(path)?;
        Target::read(&bytes, self.output.as_deref()).with_context(|| path.display().to_string())
    }

    /// Refuses at the start what would lose a file, or fail only after the work.
    fn check_outputs(&self, target: &Target) -> anyhow::Result<()> {
        for path in self.write.iter().chain(&self.trace) {
            let is_input = self
                .file
                .iter()
                .chain(&self.knobs)
                .any(|input| files::would_overwrite(path, input));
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
        terminal::note(format!(
            "{}: the result is too large in that form, or has none",
            cannot_write(path)
        ));
        return Ok(Exit::Incomplete);
    };
    std::fs::write(path, text).with_context(|| cannot_write(path))?;
    Ok(Exit::Done)
}

fn is_pla(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("pla"))
}
