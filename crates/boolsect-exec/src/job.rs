//! One configuration of a command, ready to run here or on another machine.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use boolsect::Cancel;
use boolsect::explain::Space;
use boolsect::logic::{Assignment, Var};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::capture::{self, Capture};
use crate::ending::CANNOT_TELL;
use crate::error::at;
use crate::source::{Launch, LayOut, Layout, Workspace, Workspaces};
use crate::template::{Piece, variable};
use crate::{Ending, Error, Failure, Observation, Template, symptom, unix};

/// The journal keeps so much of why a mixture could not be set up. The run's log has it all.
const LONGEST_REMARK: usize = 1000;

/// A command, and how to judge it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BlackBox {
    /// The command line.
    #[serde(flatten)]
    pub template: Template,
    /// The folder in which it runs.
    pub directory: PathBuf,
    /// How long a run may take.
    pub timeout: Option<Duration>,
    /// Which endings are the failure sought.
    pub failure: Failure,
}

/// A [`BlackBox`] and the words of one configuration. It needs nothing else to run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    black_box: BlackBox,
    /// Each word is followed by a NUL.
    words: String,
    /// Likewise, the words that the knobs which are off would have if they were on. Their
    /// environment variables must not be inherited.
    absent: String,
    /// Under a source, what sets the configuration up, and where. The words are then the settings.
    laid_out: Option<(Layout, Workspaces)>,
}

/// A run that came to its end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finished {
    /// How it ended.
    pub observation: Observation,
    /// The first 64 KiB and the last 192 KiB of its stdout and stderr, as they were written.
    pub output: Vec<u8>,
}

impl BlackBox {
    /// Refuses a command that could not learn a configuration of `space`, or a bad pattern.
    pub fn validate(&self, space: &Space) -> Result<(), Error> {
        self.failure.validate()?;
        self.template.validate(space)
    }

    /// The job that runs the configuration `x`.
    pub fn job(&self, space: &Space, x: &Assignment) -> Job {
        self.job_of(space, x, &|_| true)
    }

    /// The same, but a switch that is off is spelled only if it `matters`.
    pub(crate) fn job_of(
        &self,
        space: &Space,
        x: &Assignment,
        matters: &dyn Fn(Var) -> bool,
    ) -> Job {
        let template = &self.template;
        let absent =
            template.env.then(|| template.spell(space, &x.combine(x, |word, _| !word), &|_| true));
        Job {
            black_box: self.clone(),
            words: template.spell(space, x, matters),
            absent: absent.unwrap_or_default(),
            laid_out: None,
        }
    }

    /// A line for a shell, made to run in the command's folder if that is not the current one.
    pub(crate) fn in_its_folder(&self, line: String) -> String {
        match env::current_dir().is_ok_and(|here| here == self.directory) {
            true => line,
            false => format!("(cd {} && {line})", quote(&self.directory.to_string_lossy())),
        }
    }

    /// The job that has `x` laid out before it runs.
    pub(crate) fn job_in(&self, space: &Space, x: &Assignment, by: (&Layout, &Workspaces)) -> Job {
        let words = space.settings(x).flat_map(|setting| [setting, "\0"]).collect();
        let laid_out = Some((by.0.clone(), by.1.clone()));
        Job { black_box: self.clone(), words, absent: String::new(), laid_out }
    }
}

impl Job {
    /// Runs the command and leaves none of its process group behind. `{file}` and `{dir}` are made
    /// in the temporary folder, and removed. `cancel` cuts the run short, which gives `None`.
    pub fn run(&self, cancel: &Cancel) -> Result<Option<Finished>, Error> {
        match &self.laid_out {
            Some((layout, workspaces)) => self.run_in(layout.get(), &workspaces.take()?, cancel),
            None => self.run_plainly(cancel),
        }
    }

    fn run_in(
        &self,
        layout: &dyn LayOut,
        workspace: &Workspace,
        cancel: &Cancel,
    ) -> Result<Option<Finished>, Error> {
        let BlackBox { template, directory, .. } = &self.black_box;
        let args = template.args.iter().map(OsString::from).collect();
        let mut launch = Launch { args, directory: directory.clone(), env: Vec::new() };
        let mut finished =
            match layout.lay_out(&self.words().collect_vec(), workspace, &mut launch, cancel) {
                _ if cancel.is_cancelled() => return Ok(None),
                Err(error) => return Err(error),
                Ok(None) => self.launch(launch, cancel)?,
                Ok(Some(reason)) => {
                    let (ending, seconds) = (Ending::Exit(CANNOT_TELL), 0.0);
                    let remark = Some(reason.chars().take(LONGEST_REMARK).collect());
                    let observation = Observation {
                        ending,
                        matched: false,
                        errors: None,
                        value: None,
                        seconds,
                        remark,
                    };
                    return Ok(Some(Finished { observation, output: reason.into_bytes() }));
                }
            };
        finished.iter_mut().try_for_each(|finished| layout.judge(finished, workspace))?;
        Ok(finished)
    }

    fn run_plainly(&self, cancel: &Cancel) -> Result<Option<Finished>, Error> {
        let BlackBox { template, directory, .. } = &self.black_box;
        let needs_scratch = template.uses(Piece::File) || template.uses(Piece::Dir);
        let scratch = needs_scratch.then(unix::Scratch::new).transpose()?;
        let own = |name| scratch.as_ref().map(|s| s.path().join(name)).unwrap_or_default();
        let (file, dir) = (own("knobs"), own("dir"));
        if template.uses(Piece::File) {
            fs::write(&file, self.words.replace('\0', "\n")).map_err(at(&file))?;
        }
        if template.uses(Piece::Dir) {
            fs::create_dir(&dir).map_err(at(&dir))?;
        }
        let args = self.args(|text| text.into(), file.as_os_str(), dir.as_os_str());
        let unset = self.unset().map(|name| (name.into(), None));
        let env =
            unset.chain(self.variables().map(|(name, value)| (name.into(), Some(value.into()))));
        self.launch(Launch { args, directory: directory.clone(), env: env.collect() }, cancel)
    }

    fn launch(
        &self,
        Launch { args, directory, env }: Launch,
        cancel: &Cancel,
    ) -> Result<Option<Finished>, Error> {
        let (BlackBox { timeout, failure, .. }, directory) = (&self.black_box, &directory);
        // Else a missing folder would be reported as a missing program.
        fs::metadata(directory).map_err(at(directory))?;
        let mut args = args.into_iter();
        let program = args.next().ok_or(Error::NoCommand)?;
        if unix::is_crlf_script(&program, directory) {
            return Err(Error::CarriageReturn(program.to_string_lossy().into_owned()));
        }
        let mut command = Command::new(program);
        command.args(args).current_dir(directory);
        for (name, value) in env {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }

        let mut capture =
            Capture::new(failure.pattern.as_deref().map(capture::compile).transpose()?);
        let ended = unix::run(command, *timeout, cancel, &mut |bytes| capture.push(bytes))?;
        let (output, matched) = capture.finish();
        Ok(ended.map(|(ending, time)| {
            let errors = ending.is_failure().then(|| symptom::errors(&output));
            let value = failure.value(&ending, time, &output);
            let seconds = time.as_millis() as f32 / 1000.0;
            Finished {
                observation: Observation { ending, matched, errors, value, seconds, remark: None },
                output,
            }
        }))
    }

    /// A line for a POSIX shell that does the same as [`Job::run`], but for the time-out.
    pub fn shell_line(&self) -> String {
        if let Some((layout, _)) = &self.laid_out {
            return layout.get().line(&self.words().collect_vec(), &self.black_box);
        }
        let template = &self.black_box.template;
        let mut steps = Vec::new();
        if template.uses(Piece::File) {
            steps.push("file=$(mktemp)".to_owned());
            if !self.words.is_empty() {
                steps.push(format!(
                    "printf '%s\\n' {} >\"$file\"",
                    self.words().map(quote).join(" ")
                ));
            }
        }
        if template.uses(Piece::Dir) {
            steps.push("dir=$(mktemp -d)".to_owned());
        }
        let unset = self.unset().map(|name| format!("-u {}", quote(name)));
        let set =
            self.variables().map(|(name, value)| quote(&format!("{name}={value}")).into_owned());
        let args =
            self.args(|text| (*quote(text)).into(), "\"$file\"".as_ref(), "\"$dir\"".as_ref());
        let args = args.iter().map(|arg| arg.to_string_lossy().into_owned());
        steps.push(
            template
                .env
                .then(|| "env".to_owned())
                .into_iter()
                .chain(unset)
                .chain(set)
                .chain(args)
                .join(" "),
        );
        self.black_box.in_its_folder(steps.join(" && "))
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        self.words.split_terminator('\0')
    }

    fn variables(&self) -> impl Iterator<Item = (&str, &str)> {
        self.words().take_while(|_| self.black_box.template.env).map(variable)
    }

    fn unset(&self) -> impl Iterator<Item = &str> {
        let names = self.absent.split_terminator('\0').map(|word| variable(word).0);
        names.filter(|name| env::var_os(name).is_some()).unique()
    }

    /// The arguments with their placeholders filled, and all other text put through `text`.
    fn args(&self, text: impl Fn(&str) -> OsString, file: &OsStr, dir: &OsStr) -> Vec<OsString> {
        let template = &self.black_box.template;
        let fill = |piece| match piece {
            Piece::Text(literal) => text(literal),
            Piece::Words => text(&self.words().join(template.join.as_deref().unwrap_or_default())),
            Piece::File => file.to_owned(),
            Piece::Dir => dir.to_owned(),
        };
        let mut args = Vec::new();
        for arg in &template.args {
            match arg.as_str() {
                "" => args.push(text("")),
                "{}" if template.join.is_none() => args.extend(self.words().map(&text)),
                _ => args.push(template.pieces(arg).into_iter().map(fill).collect()),
            }
        }
        args
    }
}

/// `text` as one word of a POSIX shell. It holds no character that a terminal would act on, but for
/// line breaks.
pub fn quote(text: &str) -> Cow<'_, str> {
    let plain = |c: char| c.is_ascii_alphanumeric() || "-_./:,+@%=".contains(c);
    // zsh expands a leading `=`.
    if !text.is_empty() && !text.starts_with('=') && text.chars().all(plain) {
        return text.into();
    }
    let inside_quotes = |c: char| match c {
        '\'' => r"'\''".to_owned(),
        // Not every `sh` knows $'\033'.
        _ if c.is_control() && c != '\n' => {
            let octal: String = c.to_string().bytes().map(|byte| format!("\\{byte:03o}")).collect();
            format!(r#"'"$(printf '{octal}')"'"#)
        }
        _ => c.to_string(),
    };
    format!("'{}'", text.chars().map(inside_quotes).join("")).into()
}
