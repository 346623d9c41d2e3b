//! The file in which `stream` keeps what it has learned: one JSON object, with a version.
//!
//! `v2` is the format. `write` and `read` go between it and the learner, whose own structs are no
//! part of it, and `v1` turns an earlier file into it.

mod names;
mod read;
mod v1;
mod v2;
mod write;

use std::io::{self, Write};

use serde::Deserialize;

use super::{FormatError, Layout};
use crate::learn::online::Ensemble;

const FORMAT: &str = "boolsect-stream-model";

/// A learner, and the way in which its rows are read.
#[derive(Clone, Debug)]
pub struct Model {
    /// What the fields of its streams mean.
    pub layout: Layout,
    /// What it has learned.
    pub learner: Ensemble,
}

#[derive(Deserialize)]
struct Header {
    format: Option<String>,
    version: Option<u32>,
}

impl Model {
    /// Writes it whole: a model that is read back goes on exactly as this one would.
    pub fn write(&self, mut out: impl Write) -> io::Result<()> {
        serde_json::to_writer(&mut out, &write::file(self))?;
        writeln!(out)?;
        out.flush()
    }

    /// Whether a file that begins with `start` is meant as a model.
    pub(crate) fn starts_like_one(start: &[u8]) -> bool {
        memchr::memmem::find(start, FORMAT.as_bytes()).is_some()
    }

    /// Reads what [`Model::write`] wrote, in this release or an earlier one.
    pub fn parse(text: &str) -> Result<Model, FormatError> {
        let damaged = |error: serde_json::Error| {
            FormatError::new(
                error.line().max(1),
                format!("this is not a whole boolsect model: {error}"),
            )
        };
        let refuse = |cause: String| Err(FormatError::new(1, cause));
        let Header { format, version } = serde_json::from_str(text).map_err(damaged)?;
        let file = match version.filter(|_| format.as_deref() == Some(FORMAT)) {
            Some(1) => serde_json::from_str::<v1::File>(text).map_err(damaged)?.upgrade(),
            Some(2) => Some(serde_json::from_str(text).map_err(damaged)?),
            Some(other) => {
                return refuse(format!(
                    "this model has version {other}; upgrade boolsect to read it"
                ));
            }
            None => return refuse("this is not a boolsect model".to_owned()),
        };
        match file.and_then(read::model).filter(|model| model.learner.is_sound()) {
            Some(model) => Ok(model),
            None => refuse("this model is damaged: its parts do not agree".to_owned()),
        }
    }
}
