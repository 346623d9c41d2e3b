//! `boolsect dims`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use boolsect::format::{Witnessed, read_class, read_protocol};
use boolsect::measure::{Class, Closure, Dimension, NamedClass, ProtocolChoice, Stopped, Survey};

use super::{SearchArgs, TableArgs, exit_after};
use crate::Exit;
use crate::signals::Signals;
use crate::terminal;

/// Measure how hard a concept class is to learn: every dimension, each with a witness
///
/// A value that is not settled within the limits is printed as its proved bounds.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("source").required(true).args(["file", "class"]))]
pub struct Args {
    /// One truth table a line, or a CSV table with a row for each concept; - for standard input
    file: Option<PathBuf>,
    #[arg(long, value_name = "NAME", requires = "vars", help = format!("A class by name: {}", NamedClass::NAMES.join(", ")))]
    class: Option<String>,
    /// The number of variables of that class
    #[arg(long, value_name = "N", conflicts_with = "file")]
    vars: Option<usize>,
    /// What queries may name: a class's name, or a file [default: the concepts]
    #[arg(long, value_name = "CLASS")]
    hypotheses: Option<String>,
    /// membership, equivalence, subset, superset, projective, or several joined by +; repeatable
    /// [default: the seven usual ones]
    #[arg(long, value_name = "P", value_delimiter = ',')]
    protocol: Vec<ProtocolChoice>,
    /// A protocol of your own, with lines like `name: 00**, 1***, *1**`; repeatable
    #[arg(long, value_name = "FILE")]
    protocol_file: Vec<PathBuf>,
    /// Measure only these: vc, teaching, littlestone, etdim, scdim, cdim, covdim, lc, aidim, eaidim, udim
    #[arg(long, value_name = "DIMENSIONS", value_delimiter = ',')]
    only: Vec<Dimension>,
    /// Print the witnesses too
    #[arg(long, alias = "witness")]
    witnesses: bool,
    /// Have the separate verifier check the witnesses, under a time limit of its own
    #[arg(long)]
    verify: bool,
    /// Measure the class's closure under projection and embedding
    #[arg(long)]
    close: bool,
    /// Only say whether the class is closed under projection and under embedding
    #[arg(long, conflicts_with_all = ["witnesses", "verify", "only"])]
    check_closure: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Settle for the bounds proved after this long
    #[arg(long, alias = "timeout", value_name = "TIME", default_value = "60s", value_parser = terminal::duration)]
    time_limit: Duration,
    #[command(flatten)]
    search: SearchArgs,
    #[command(flatten)]
    table: TableArgs,
}

/// A report in JSON, with the name of its class.
#[derive(serde::Serialize)]
struct Named<'a, T> {
    name: &'a str,
    #[serde(flatten)]
    report: &'a T,
}

impl<T: std::fmt::Display> std::fmt::Display for Named<'_, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.report.fmt(f)
    }
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let (name, mut class) = match (&args.file, args.class.as_ref().zip(args.vars)) {
        (Some(file), _) => (stem(file), args.read_class(file)?),
        (_, Some((name, vars))) => (format!("{name}-{vars}"), args.named(name, vars)?),
        _ => bail!("give a file, or --class and --vars"),
    };
    if args.close {
        class = class.closed(&[Closure::Projection, Closure::Embedding]).context("the closure")?;
    }
    if args.check_closure {
        return terminal::print_result(&class.closedness()?, args.json).map(|()| Exit::Done);
    }
    let survey = args.survey(class)?;
    let signals = Signals::catch()?;
    let report = survey.run(&mut args.search.budget(args.time_limit, &signals.cancel))?;
    if args.witnesses {
        terminal::print_result(&Named { name: &name, report: &Witnessed(&report) }, args.json)?;
    } else {
        terminal::print_result(&Named { name: &name, report: &report }, args.json)?;
    }
    let mut stopped = report.stopped;
    if args.verify && stopped != Some(Stopped::Interrupted) {
        let verdict = report.verify(&mut args.search.budget(args.time_limit, &signals.cancel));
        match verdict {
            Ok(None) => terminal::note("The verifier accepts every witness."),
            Ok(Some(name)) => bail!("the verifier rejects the witness for {name}; this is a bug"),
            Err(why) => terminal::note(format_args!("Not every witness is verified: {why}.")),
        }
        stopped = verdict.err().or(stopped);
    }
    signals.release();
    Ok(exit_after(stopped))
}

impl Args {
    fn read_class(&self, file: &Path) -> anyhow::Result<Class> {
        let (class, notes) = terminal::read(file, |text| read_class(text, &self.table.options()))?;
        self.search.tell(&notes);
        Ok(class)
    }

    fn named(&self, name: &str, vars: usize) -> anyhow::Result<Class> {
        let class: NamedClass = name.parse()?;
        self.search.tell(class.note().as_slice());
        class.on(vars).with_context(|| format!("{name} on {vars} variables"))
    }

    fn read_hypotheses(&self, name: &str, class: &Class) -> anyhow::Result<Class> {
        if name.parse::<NamedClass>().is_ok() || !Path::new(name).exists() {
            return self.named(name, class.vars()?);
        }
        let hypotheses = self.read_class(Path::new(name))?;
        let (found, points) = (hypotheses.points(), class.points());
        ensure!(found == points, "{name} has {found} points, and the class has {points}");
        Ok(hypotheses)
    }

    fn survey(&self, class: Class) -> anyhow::Result<Survey> {
        let hypotheses = self.hypotheses.as_ref().map(|name| self.read_hypotheses(name, &class));
        let hypotheses = hypotheses.transpose().context("--hypotheses")?;
        let mut protocols = self.protocol.clone();
        for file in &self.protocol_file {
            let protocol = terminal::read(file, |text| read_protocol(text, class.points()))?;
            protocols.push(ProtocolChoice::Custom(file.display().to_string(), protocol));
        }
        let usual = Survey::of(class);
        Ok(Survey {
            hypotheses,
            protocols: if protocols.is_empty() { usual.protocols } else { protocols },
            dimensions: if self.only.is_empty() { usual.dimensions } else { self.only.clone() },
            class: usual.class,
        })
    }
}

fn stem(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
