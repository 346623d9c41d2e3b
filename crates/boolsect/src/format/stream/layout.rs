//! Which format a stream has, and what its fields mean.

use std::path::Path;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::shown;
use crate::format::csv::is_unknown;
use crate::learn::online::Rows;

/// A format of labelled rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StreamFormat {
    /// Vowpal Wabbit text: `1 |namespace name name:0.5`.
    Vw,
    /// libsvm and SVMlight: `1 3:1 10:0.5`.
    Libsvm,
    /// JSON Lines: one object a line.
    Jsonl,
    /// A table with a header.
    Csv,
}

impl FromStr for StreamFormat {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name.to_ascii_lowercase().as_str() {
            "vw" => Ok(Self::Vw),
            "libsvm" | "svm" | "svmlight" => Ok(Self::Libsvm),
            "jsonl" | "ndjson" | "json" => Ok(Self::Jsonl),
            "csv" | "tsv" => Ok(Self::Csv),
            _ => Err("the formats are vw, libsvm, jsonl and csv".to_owned()),
        }
    }
}

impl StreamFormat {
    /// The format that a file's extension names, before any `.gz`.
    pub fn of_path(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        name.trim_end_matches(".gz").rsplit_once('.')?.1.parse().ok()
    }

    /// The format of a stream whose first line, comments aside, is `line`.
    pub(super) fn of_line(line: &str) -> Self {
        let is_number = |word: &str| word.parse::<f64>().is_ok();
        // Several labels have something after them, which a header of numbers has not.
        let starts_with_number = |text: &str| match text.split_once([' ', '\t', ':']) {
            Some((labels, _)) => labels.split(',').all(is_number),
            None => is_number(text),
        };
        match line.trim_start() {
            line if line.starts_with(['{', '[']) => Self::Jsonl,
            line if line.starts_with(['|', '\'']) => Self::Vw,
            line => match line.split('#').next().unwrap_or(line).split_once('|') {
                Some((head, rest))
                    if starts_with_number(head) || rest.starts_with(' ') && !head.contains(' ') =>
                {
                    Self::Vw
                }
                None if starts_with_number(line) => Self::Libsvm,
                _ => Self::Csv,
            },
        }
    }
}

/// What the fields of a stream mean. A saved model keeps this, to read later rows alike.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layout {
    /// The CSV column or JSON key that holds the label, if not `label`.
    pub label: Option<String>,
    /// The label that stands for 1, all others being 0. Without it, labels are 1 and 0, 1 and -1,
    /// true and false, or yes and no.
    pub positive: Option<String>,
    /// Columns or keys that hold free text, of which each word is an attribute.
    pub text: Vec<String>,
    /// Columns, keys or namespaces to leave out.
    pub ignore: Vec<String>,
    /// Whether the CSV cell `137.0` differs from `137`. It does to a model whose file does not
    /// say, as that has learned the two as different attributes.
    #[serde(default = "is_so", skip_serializing_if = "bool::clone")]
    pub literal_numbers: bool,
}

fn is_so() -> bool {
    true
}

impl Layout {
    /// This layout, with whatever it leaves unsaid taken from `other`.
    pub fn or(self, other: Layout) -> Layout {
        let or = |names: Vec<String>, others| if names.is_empty() { others } else { names };
        Layout {
            label: self.label.or(other.label),
            positive: self.positive.or(other.positive),
            text: or(self.text, other.text),
            ignore: or(self.ignore, other.ignore),
            literal_numbers: self.literal_numbers || other.literal_numbers,
        }
    }

    pub(super) fn label_name(&self) -> &str {
        self.label.as_deref().unwrap_or("label")
    }

    /// The label spelled `text`. An empty one is no label, and nor are `NA` and the like.
    #[inline]
    pub(super) fn read_label(&self, text: &str) -> Result<Option<bool>, String> {
        let is = |word: &str| text.eq_ignore_ascii_case(word);
        let number = || text.parse::<f64>().ok();
        Ok(Some(match (&self.positive, text) {
            (_, "") => return Ok(None),
            (Some(positive), _) if is(positive) => true,
            (Some(_), _) if is_unknown(text) => return Ok(None),
            (Some(positive), _) => positive.parse::<f64>().is_ok_and(|n| number() == Some(n)),
            (_, "1") => true,
            (_, "0" | "-1") => false,
            _ if number() == Some(1.0) || is("true") || is("yes") => true,
            _ if matches!(number(), Some(0.0 | -1.0)) || is("false") || is("no") => false,
            _ if is_unknown(text) => return Ok(None),
            _ => {
                return Err(format!(
                    "the label {} is not 1, 0, -1, true, false, yes or no; for other labels, \
                     name the one that stands for 1 with --positive",
                    shown(text)
                ));
            }
        }))
    }

    /// The same in a format in which a row may have several labels, as in `1,3`.
    #[inline]
    pub(super) fn read_labels(&self, text: &str) -> Result<Option<bool>, String> {
        let is_positive = |label| self.read_label(label) == Ok(Some(true));
        match self.positive.is_some() && text.contains(',') && text.split(',').any(is_positive) {
            true => Ok(Some(true)),
            false => self.read_label(text),
        }
    }

    pub(super) fn ignores(&self, field: &str) -> bool {
        self.ignore.iter().any(|name| name == field)
    }

    pub(super) fn is_text(&self, field: &str) -> bool {
        self.text.iter().any(|name| name == field)
    }
}

/// Adds `field=word` for each word of `text`, in lower case.
pub(super) fn add_words(rows: &mut Rows, field: &str, text: &str) -> Result<(), String> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    for word in words.filter(|word| !word.is_empty()) {
        if word.contains(char::is_uppercase) {
            rows.add_joined([field, "=", &word.to_lowercase()]);
        } else {
            rows.add_joined([field, "=", word]);
        }
        super::check_room(rows)?;
    }
    Ok(())
}
