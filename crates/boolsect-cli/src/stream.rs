//! `boolsect stream`: learn from labelled rows as they come.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::bail;
use boolsect::format::{Layout, StreamFormat};
use boolsect::stream::{Error, Options, Progress, Session, Source, Start};

use crate::signals::Signals;
use crate::terminal::{self, Meter};
use crate::{Exit, files};

/// Learn from labelled rows as they come: predictions, and the rules behind them
#[derive(clap::Args)]
pub struct Args {
    /// Vowpal Wabbit text, libsvm, JSON Lines or CSV, plain or gzip; - or none is standard input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Write 0 or 1 for each row, before its label is seen; with -, the report goes to stderr
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,
    /// Follow each prediction by the row's Vowpal Wabbit tag
    #[arg(long, requires = "predictions")]
    tags: bool,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,

    /// vw, libsvm, jsonl or csv [default: by the extension, or else the first line]
    #[arg(long, help_heading = "Reading")]
    format: Option<StreamFormat>,
    /// The table has no header; its columns are col1, col2 and so on
    #[arg(long, help_heading = "Reading")]
    no_header: bool,
    /// The JSON key, or the column's name or number, that holds the label [default: label]
    #[arg(long, value_name = "NAME", help_heading = "Reading")]
    label: Option<String>,
    /// The label that stands for 1, if labels are not 1/0, 1/-1, true/false or yes/no
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true, help_heading = "Reading")]
    positive: Option<String>,
    /// The label that stands for 0, all others being 1
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true, help_heading = "Reading")]
    negative: Option<String>,
    /// A column or key of free text, to be split into words; repeatable
    #[arg(long, value_name = "NAME", help_heading = "Reading")]
    text: Vec<String>,
    /// A column, key or namespace to leave out; repeatable
    #[arg(long, value_name = "NAME", help_heading = "Reading")]
    ignore: Vec<String>,
    /// Pass over malformed rows and count them, rather than stop at the first
    #[arg(long, help_heading = "Reading")]
    skip_malformed: bool,

    /// Go on from this model
    #[arg(long, value_name = "FILE", help_heading = "Model")]
    load: Option<PathBuf>,
    /// Save the model here each minute and at the end, also on an error or Ctrl-C
    #[arg(long, value_name = "FILE", help_heading = "Model")]
    save: Option<PathBuf>,
    /// Let a new model replace the one that --save names
    #[arg(long, requires = "save", help_heading = "Model")]
    replace: bool,
    /// Learn nothing; predictions go to standard output unless --predictions or --json is given
    #[arg(long, requires = "load", conflicts_with = "save", help_heading = "Model")]
    predict_only: bool,
    /// The memory cap, past which the least useful attributes are forgotten: 48M to 4G [default: 64M]
    #[arg(long, value_name = "SIZE", value_parser = terminal::bytes, help_heading = "Model")]
    memory: Option<usize>,
    /// The seed of a new model's random choices
    #[arg(
        long,
        value_name = "N",
        default_value_t = 0,
        conflicts_with = "load",
        help_heading = "Model"
    )]
    seed: u64,
}

const STANDARD: &str = "-";

pub fn run(mut args: Args) -> anyhow::Result<Exit> {
    if args.files.is_empty() {
        if io::stdin().is_terminal() {
            bail!("name a file of labelled rows, or pipe the rows in");
        }
        args.files.push(STANDARD.into());
    }
    if args.predict_only && !args.json {
        args.predictions.get_or_insert(STANDARD.into());
    }
    let sources = args.files.iter().map(|path| source(path)).collect::<Result<_, _>>()?;
    let options = Options {
        format: args.format,
        skip_malformed: args.skip_malformed,
        predict_only: args.predict_only,
        tags: args.tags,
        save: args.save.clone(),
        replace: args.replace,
        save_every: Some(Duration::from_secs(60)),
    };
    let layout = Layout {
        label: args.label.clone(),
        positive: args.positive.clone(),
        negative: args.negative.clone(),
        no_header: args.no_header,
        text: args.text.clone(),
        ignore: args.ignore.clone(),
        ..Layout::default()
    };
    let start = Start { load: args.load.clone(), seed: args.seed, memory: args.memory, layout };
    let mut session = Session::new(start.model()?, options)?;
    let mut predictions =
        args.predictions.as_deref().map(|path| create(path, &args)).transpose()?;
    let predicts_to_stdout = args.predictions.is_some_and(|path| path == Path::new(STANDARD));

    let cancel = Signals::catch()?.cancel;
    // Predictions on the terminal show the progress themselves, and a spinner would garble them.
    let mut meter = Meter::new(!(predicts_to_stdout && io::stdout().is_terminal()));
    let mut rows = 0;
    let outcome =
        session.run(sources, predictions.as_deref_mut().map(|out| out as _), &cancel, |progress| {
            // A silent pipe must not fill a log with one line.
            if progress.rows > rows {
                meter.show(|| {
                    rows = progress.rows;
                    progress.to_string()
                });
            }
        });
    drop(meter);

    let report = session.report();
    if outcome.is_ok() || report.progress.labelled > 0 {
        match (predicts_to_stdout, args.json) {
            (false, json) => terminal::print_result(&report, json)?,
            (true, true) => terminal::note(serde_json::to_string_pretty(&report)?),
            (true, false) => terminal::note(report.to_string().trim_end()),
        }
    }
    let Progress { labelled, positives, .. } = report.progress;
    for (flag, label, count) in [
        ("positive", &args.positive, positives),
        ("negative", &args.negative, labelled - positives),
    ] {
        if let Some(label) =
            label.as_ref().filter(|_| outcome.is_ok() && labelled > 0 && count == 0)
        {
            terminal::note(format!("No row has the label {label:?}; check --{flag}."));
        }
    }
    match outcome {
        Err(Error::Predictions(error)) if error.kind() == io::ErrorKind::BrokenPipe => {
            Ok(Exit::Incomplete)
        }
        Err(error) => Err(error.into()),
        Ok(()) => Ok(if report.interrupted { Exit::Interrupted } else { Exit::Done }),
    }
}

fn source(path: &Path) -> Result<Source, Error> {
    if path == Path::new(STANDARD) {
        Ok(Source::reader("standard input", io::stdin()))
    } else {
        Source::file(path)
    }
}

/// The file for the predictions, unless that would overwrite the rows or the model.
fn create(path: &Path, args: &Args) -> anyhow::Result<Box<dyn Write>> {
    if path == Path::new(STANDARD) {
        return Ok(Box::new(io::stdout()));
    }
    let mut others = args.files.iter().chain(&args.load).chain(&args.save);
    if others.any(|other| files::would_overwrite(path, other)) {
        bail!("the predictions would overwrite {}; give them a file of their own", path.display());
    }
    Ok(Box::new(files::create(path)?))
}
