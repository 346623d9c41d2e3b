//! A source's answer, in its own terms.

use std::fmt;

use boolsect::explain::Report;
use boolsect::format::printable;
use serde::{Deserialize, Serialize};

/// What a source adds to a [`Summary`](crate::Summary).
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Answer {
    /// Its own keys of the JSON answer, such as `first_bad`.
    #[serde(flatten)]
    pub keys: serde_json::Map<String, serde_json::Value>,
    /// The status, culprits, fixes and checks of the whole search. Its counts are filled in later.
    #[serde(skip)]
    pub(crate) report: Report,
    /// What the text and the page open with, in place of the engine's culprits and fix.
    #[serde(skip)]
    pub(crate) lead: Vec<Block>,
    /// Why the answer may not mean what it seems to.
    #[serde(skip)]
    pub(crate) warning: Option<String>,
}

/// A part of an answer. Its text is the user's, and is escaped when it is shown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Block {
    /// A finding, in one line: "First bad commit: ...".
    Heading(String),
    /// A sentence under it.
    Text(String),
    /// The line that names an error.
    Error(String),
    /// Lines of a unified diff.
    Diff(String),
    /// A line to paste.
    Paste(String),
}

impl Block {
    /// Its lines, with nothing that a terminal would act on.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        let (Block::Heading(text)
        | Block::Text(text)
        | Block::Error(text)
        | Block::Diff(text)
        | Block::Paste(text)) = self;
        text.lines().map(|line| line.split('\t').map(printable).collect::<Vec<_>>().join("\t"))
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (i, block) in self.lead.iter().enumerate() {
            let start = match block {
                Block::Heading(_) if i > 0 => "\n",
                Block::Heading(_) => "",
                Block::Text(_) => "  ",
                Block::Error(_) => "  Error: ",
                Block::Diff(_) | Block::Paste(_) => "    ",
            };
            block.lines().try_for_each(|line| writeln!(f, "{start}{line}"))?;
        }
        Ok(())
    }
}
