//! What every command needs: printing that survives a closed pipe, reading files, times and sizes.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Context;
use boolsect::format::FormatError;
use boolsect_exec::{Input, Time};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

/// Writes bytes to stdout. A reader that has gone away, as `head` does, is no error.
pub fn write(bytes: &[u8]) -> anyhow::Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Writes a line to stdout.
pub fn print(text: impl Display) -> anyhow::Result<()> {
    write(format!("{}\n", text.to_string().trim_end_matches('\n')).as_bytes())
}

/// Writes a result to stdout, as text or as JSON.
pub fn print_result(result: &(impl Display + Serialize), json: bool) -> anyhow::Result<()> {
    if json { print(serde_json::to_string_pretty(result)?) } else { print(result) }
}

/// Writes a line to stderr. With that gone there is nobody left to tell.
pub fn note(text: impl Display) {
    let _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}

/// Text from elsewhere, with its lines and tabs, but nothing else that a terminal would act on.
pub fn harmless(text: &str) -> String {
    let line = |line: &str| {
        line.split('\t').map(boolsect::format::printable).collect::<Vec<_>>().join("\t")
    };
    text.lines().map(line).collect::<Vec<_>>().join("\n")
}

/// Reads a text file, or stdin for `-`, and parses it. Any error names the file.
pub fn read<T>(
    path: &Path,
    parse: impl FnOnce(&str) -> Result<T, FormatError>,
) -> anyhow::Result<T> {
    Ok(Input::from(path.as_os_str().to_owned()).read(|text| Ok(parse(text)?))?)
}

/// Reads a file, or stdin for `-`.
pub fn read_bytes(path: &Path) -> anyhow::Result<Vec<u8>> {
    Ok(Input::from(path.as_os_str().to_owned()).bytes()?)
}

/// For clap: a time such as `90`, `1.5s`, `500ms` or `2m 30s`. A bare number is seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    text.parse().map(|Time(time)| time)
}

/// For clap: a size such as `500M` or `4GiB`. A bare number is MiB.
pub fn bytes(text: &str) -> Result<usize, String> {
    let upper = text.to_uppercase();
    let (number, unit) = upper.split_at(upper.find(char::is_alphabetic).unwrap_or(upper.len()));
    let shift = match unit.trim_end_matches("IB").trim_end_matches('B') {
        "K" => Some(10),
        "M" => Some(20),
        "G" => Some(30),
        _ => unit.is_empty().then_some(20),
    };
    let bytes = number
        .trim()
        .parse::<f64>()
        .ok()
        .zip(shift)
        .map(|(number, shift)| number * 2f64.powi(shift));
    let bytes = bytes.filter(|&bytes| bytes >= 1.0).ok_or("expected a size such as 500M or 4G")?;
    Ok(bytes as usize)
}

/// Progress on stderr: a line that is redrawn on a terminal, and else one line now and then.
pub struct Meter {
    line: Option<ProgressBar>,
    shown: Instant,
}

impl Meter {
    /// `may_redraw` is false if other output goes to the terminal meanwhile.
    pub fn new(may_redraw: bool) -> Meter {
        let style = ProgressStyle::with_template("{wide_msg}").expect("the template is valid");
        let line =
            ProgressBar::new_spinner().with_style(style).with_finish(ProgressFinish::AndClear);
        Meter { line: (may_redraw && !line.is_hidden()).then_some(line), shown: Instant::now() }
    }

    /// Shows `message`, if it is time to.
    pub fn show(&mut self, message: impl FnOnce() -> String) {
        let period = Duration::from_millis(if self.line.is_some() { 100 } else { 5000 });
        if self.shown.elapsed() >= period {
            self.shown = Instant::now();
            match &self.line {
                Some(line) => line.set_message(message()),
                None => note(message()),
            }
        }
    }
}
