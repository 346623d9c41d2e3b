//! The files and lists that options name.

use std::ffi::OsString;
use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;

use boolsect::format;
use serde::Deserialize;

use crate::Error;

/// A text file. On the command line, `-` is standard input.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(from = "PathBuf")]
pub enum Input {
    /// The file at this path.
    Path(PathBuf),
    /// Standard input.
    Stdin,
}

/// Names of knobs or of their settings.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Names {
    /// A file with one on each line.
    File(Input),
    /// The names themselves.
    Listed(Vec<String>),
}

impl Input {
    /// Reads, decodes and parses the file. Any error names it.
    pub fn read<T>(
        &self,
        parse: impl FnOnce(&str) -> Result<T, Box<dyn std::error::Error + Send + Sync>>,
    ) -> Result<T, Error> {
        let bytes = self.bytes()?;
        let parsed = format::decode(&bytes).map_err(Into::into).and_then(|text| parse(&text));
        parsed.map_err(|cause| Error::Input { file: self.to_string(), cause })
    }

    /// The file's contents.
    pub fn bytes(&self) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        let read = match self {
            Input::Path(path) => File::open(path).and_then(|mut file| file.read_to_end(&mut bytes)),
            Input::Stdin => io::stdin().read_to_end(&mut bytes),
        };
        read.map(|_| bytes).map_err(|cause| Error::Read { file: self.to_string(), cause })
    }
}

impl Names {
    /// The names. Those of standard input are kept, as it cannot be read twice.
    pub(super) fn lines(&mut self) -> Result<Vec<String>, Error> {
        let lines: Vec<String> = match self {
            Names::Listed(names) => names.clone(),
            Names::File(file) => file.read(|text| {
                let lines = text.split(['\n', '\r']).filter(|line| !line.trim().is_empty());
                Ok(lines.map(String::from).collect())
            })?,
        };
        if self.file() == Some(&Input::Stdin) {
            *self = Names::Listed(lines.clone());
        }
        Ok(lines)
    }

    pub(super) fn file(&self) -> Option<&Input> {
        if let Names::File(file) = self { Some(file) } else { None }
    }
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Input::Path(path) => path.display().fmt(f),
            Input::Stdin => f.write_str("standard input"),
        }
    }
}

impl From<PathBuf> for Input {
    fn from(path: PathBuf) -> Input {
        Input::Path(path)
    }
}

impl From<OsString> for Input {
    fn from(argument: OsString) -> Input {
        if argument == "-" { Input::Stdin } else { Input::Path(argument.into()) }
    }
}

impl From<OsString> for Names {
    fn from(argument: OsString) -> Names {
        Names::File(argument.into())
    }
}
