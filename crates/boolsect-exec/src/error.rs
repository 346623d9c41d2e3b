//! Why a search cannot start or go on. None of these is ever a verdict on a configuration.

use std::io;
use std::path::{Path, PathBuf};

use boolsect::{Cancelled, explain};

/// Bad settings, a command that cannot run, or a journal that cannot be kept.
///
/// A message names an option by its flag, outside backticks; see [`Error::with_keywords`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message is its variant's documentation")]
pub enum Error {
    #[error(transparent)]
    Search(explain::Error),
    #[error("{Cancelled}")]
    Cancelled,
    #[error("{0}")]
    Usage(&'static str),
    #[error("{0}")]
    Git(String),
    #[error("{0}")]
    Suite(String),
    #[error("cannot read {file}: {cause}")]
    Read { file: String, cause: io::Error },
    #[error("{file}: {cause}")]
    Input { file: String, cause: Box<dyn std::error::Error + Send + Sync> },
    #[error("there is no command to run: put it after `--`, or judge each run with --by-hand")]
    NoCommand,
    #[error(
        "the command would never learn the configuration. Give it `{{}}` as an argument of its \
         own, for one argument a knob; `{{}}` inside an argument, as in `--features={{}}`, with \
         --join; `{{file}}` for the path of a file with one knob a line; or --env, for \
         environment variables.\n\
         To reach a shell script, write: sh -c 'cmd \"$@\"' sh {{}}"
    )]
    NoPlaceholder,
    #[error("--on and --off would not tell the command which knobs are on: put {{}} in them")]
    Spelling,
    #[error(
        "--chosen would not tell the command which value a choice has: put {{value}} in it, as in \
         '-{{name}}{{value}}'"
    )]
    Chosen,
    #[error("--join has no effect, as no argument of the command holds {{}}")]
    NothingToJoin,
    #[error("`{0}` cannot set an environment variable, which takes NAME or NAME=VALUE")]
    Variable(String),
    #[error("the name {0:?} cannot reach a command, as it holds a NUL or a line break")]
    Name(String),
    #[error("`{0}` is neither an exit status from 1 to 255 nor a signal such as SIGSEGV")]
    Status(String),
    #[error("a clause names a variable that is not listed")]
    Clause,
    #[error("the pattern of the failure is no regular expression: {0}")]
    Pattern(#[from] regex::Error),
    #[error("cannot start `{program}`: {cause}; {remedy}")]
    Start { program: String, cause: io::Error, remedy: &'static str },
    #[error(
        "cannot start `{0}`: its #! line ends in a carriage return; save it with Unix line \
         endings (LF), not CRLF"
    )]
    CarriageReturn(String),
    #[error(
        "the command is itself broken: every run so far ended with exit status {status}, as a \
         shell does when it cannot find or start a program. Mend it or, if that is the failure \
         sought, give {status} as --fail-status. {}",
        if output.is_empty() { "It printed nothing.".to_owned() } else { format!("Its output ended:\n{output}") }
    )]
    Broken { status: i32, output: String },
    #[error(
        "the command tried to use the terminal, perhaps to ask for a password; \
         make it run without asking"
    )]
    Terminal,
    #[error("the worker of run {0} gave it up without a result")]
    Abandoned(usize),
    #[error("cannot watch over the command: {0}; try fewer --jobs")]
    Watch(io::Error),
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("cannot keep a journal in {}: {cause}; name another folder with --journal", path.display())]
    Folder { path: PathBuf, cause: io::Error },
    #[error("{0} is not empty; go on with `boolsect resume {0}`, or name a new folder")]
    Occupied(String),
    #[error("there is no journal in {0}; `boolsect run` starts one")]
    NoJournal(String),
    #[error(
        "the journal was deleted while the command ran, and cannot be put back in {folder}: \
         {cause}. {}",
        kept.as_ref().map_or("Its runs are lost.".to_owned(), |kept| format!("It is kept in {kept}"))
    )]
    Deleted { folder: String, cause: io::Error, kept: Option<String> },
    #[error("another boolsect is at work on {0}")]
    Busy(String),
    #[error("{}: line {line}: {cause}", path.display())]
    Journal { path: PathBuf, line: usize, cause: String },
    #[error("the journal was opened for reading only")]
    ReadOnly,
    #[error("this search keeps no journal")]
    InMemory,
    #[error(transparent)]
    Worker(Box<dyn std::error::Error + Send + Sync>),
}

impl From<explain::Error> for Error {
    fn from(error: explain::Error) -> Error {
        if error == explain::Error::Cancelled { Error::Cancelled } else { Error::Search(error) }
    }
}

impl From<Cancelled> for Error {
    fn from(_: Cancelled) -> Error {
        Error::Cancelled
    }
}

/// For `map_err`: names the file that an operation failed on.
pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::File { path: path.to_owned(), cause }
}
