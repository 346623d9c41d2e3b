//! The options of `boolsect pytest`.

use std::path::PathBuf;

use boolsect::Cancel;
use serde::Deserialize;

use super::{Goal, Manner, Names, OnTimeout, Sought, refuse};
use crate::source::pytest::Pytest;
use crate::{Error, Session, Source};

/// A search for the tests on which one test depends.
#[derive(Clone, Debug, Default, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct PytestSpec {
    /// The test that depends on others: its node id, or enough of the end of that
    pub victim: String,
    /// An order in which it fails: one test a line, or the output of `pytest -v`, with or without xdist; - is standard input
    #[arg(long, value_name = "FILE")]
    pub order: Option<Names>,
    /// How to start pytest, such as 'uv run pytest' or 'python -m pytest' [default: pytest]
    #[arg(long, value_name = "COMMAND", value_delimiter = ' ')]
    pub pytest: Vec<String>,
    /// More arguments for pytest, such as the folder of the tests
    #[arg(last = true, value_name = "PYTEST-ARGS")]
    pub args: Vec<String>,
    /// The folder in which it runs, if not the current one.
    #[arg(skip)]
    pub cwd: Option<PathBuf>,
    /// What a time-out in the victim means
    #[arg(long, value_name = "OUTCOME", value_enum, default_value_t, help_heading = "Running")]
    pub on_timeout: OnTimeout,
    /// How to search.
    #[command(flatten)]
    pub manner: Manner,
}

impl PytestSpec {
    /// Collects the tests, and opens the search.
    pub fn start(self, cancel: &Cancel) -> Result<Session, Error> {
        refuse([(
            self.manner.by_hand,
            "pytest says how the victim ends, so there is no --by-hand",
        )])?;
        let order = self.order.map(|order| match order {
            Names::Listed(tests) => Ok(("the order".to_owned(), tests.join("\n"))),
            // A log may hold any bytes that a test has printed.
            Names::File(file) => file.bytes().map(|bytes| {
                let text = boolsect::format::decode(&bytes);
                (
                    file.to_string(),
                    text.unwrap_or_else(|_| String::from_utf8_lossy(&bytes)).into_owned(),
                )
            }),
        });
        let source = Source::Pytest(Pytest { victim: self.victim, order: order.transpose()? });
        let mut args: Vec<_> = self.pytest.into_iter().filter(|word| !word.is_empty()).collect();
        args.extend(args.is_empty().then(|| "pytest".to_owned()));
        args.extend(self.args);
        let sought = Sought { on_timeout: self.on_timeout, ..Sought::default() };
        self.manner.start((source, Goal::Cause), (args, self.cwd, sought), cancel)
    }
}
