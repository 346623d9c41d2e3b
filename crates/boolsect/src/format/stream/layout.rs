//! Which format a stream has, and what its fields mean.

use std::path::Path;
use std::str::FromStr;

use super::shown;
use crate::format::csv::is_unknown;
use crate::learn::online::{Rows, read_number};

/// A format of labelled rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StreamFormat {
    /// Vowpal Wabbit text: `1 |namespace name name:0.5`.
    Vw,
    /// libsvm and SVMlight: `1 3:1 10:0.5`.
    Libsvm,
    /// JSON Lines: one object a line.
    Jsonl,
    /// A table, as a rule with a header.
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
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// The CSV column or JSON key that holds the label, if not `label`. Here and below, a column
    /// may go by its number, from 1.
    pub label: Option<String>,
    /// The label that stands for 1, all others being 0. Without it or `negative`, labels are 1 and
    /// 0, 1 and -1, true and false, or yes and no.
    pub positive: Option<String>,
    /// The label that stands for 0, all others being 1. With `positive` too, others are refused.
    pub negative: Option<String>,
    /// Columns or keys that hold free text, of which each word is an attribute.
    pub text: Vec<String>,
    /// Columns, keys or namespaces to leave out.
    pub ignore: Vec<String>,
    /// Whether a CSV table starts with its first row. Its columns are then `col1`, `col2` and so on.
    pub no_header: bool,
    /// Whether the CSV cell `137.0` differs from `137`. It does to the earliest models, which have
    /// learned the two as different attributes.
    pub literal_numbers: bool,
}

impl Layout {
    /// This layout, with whatever it leaves unsaid taken from `other`.
    pub fn or(self, other: Layout) -> Layout {
        let or = |names: Vec<String>, others| if names.is_empty() { others } else { names };
        let (positive, negative) = match self.names_labels() {
            true => (self.positive, self.negative),
            false => (other.positive, other.negative),
        };
        Layout {
            label: self.label.or(other.label),
            positive,
            negative,
            text: or(self.text, other.text),
            ignore: or(self.ignore, other.ignore),
            no_header: self.no_header || other.no_header,
            literal_numbers: self.literal_numbers || other.literal_numbers,
        }
    }

    /// Whether it says which label stands for 1, or for 0.
    pub(super) fn names_labels(&self) -> bool {
        self.positive.is_some() || self.negative.is_some()
    }

    pub(super) fn label_name(&self) -> &str {
        self.label.as_deref().unwrap_or("label")
    }

    /// The label spelled `text`. An empty one is no label, and nor are `NA` and the like.
    #[inline]
    pub(super) fn read_label(&self, text: &str) -> Result<Option<bool>, String> {
        match text {
            "" => Ok(None),
            _ if self.names_labels() => self.read_named_label(text),
            "1" => Ok(Some(true)),
            "0" | "-1" => Ok(Some(false)),
            _ if ["1", "true", "yes"].iter().any(|label| spells(text, label)) => Ok(Some(true)),
            _ if ["0", "-1", "false", "no"].iter().any(|label| spells(text, label)) => {
                Ok(Some(false))
            }
            _ if is_unknown(text) => Ok(None),
            _ => Err(format!(
                "the label {} is not 1, 0, -1, true, false, yes or no; for other labels, name the \
                 one that stands for 1 with --positive, or the one for 0 with --negative",
                shown(text)
            )),
        }
    }

    fn read_named_label(&self, text: &str) -> Result<Option<bool>, String> {
        match (&self.positive, &self.negative) {
            (Some(positive), _) if spells(text, positive) => Ok(Some(true)),
            (_, Some(negative)) if spells(text, negative) => Ok(Some(false)),
            _ if is_unknown(text) => Ok(None),
            (Some(positive), Some(negative)) => Err(format!(
                "the label {} is neither {} nor {}; pass over such rows with --skip-malformed",
                shown(text),
                shown(positive),
                shown(negative)
            )),
            (positive, _) => Ok(Some(positive.is_none())),
        }
    }

    /// Whether `text` is a label in its own right, and not merely one of all the others.
    pub(super) fn is_label(&self, text: &str) -> bool {
        self.positive.iter().chain(&self.negative).any(|label| spells(text, label))
            || matches!(Layout::default().read_label(text), Ok(Some(_)))
    }

    /// The same in a format in which a row may have several labels, as in `1,3`.
    #[inline]
    pub(super) fn read_labels(&self, text: &str) -> Result<Option<bool>, String> {
        let has = |named: &Option<String>| {
            named.as_ref().is_some_and(|named| text.split(',').any(|label| spells(label, named)))
        };
        match () {
            _ if has(&self.positive) => Ok(Some(true)),
            _ if has(&self.negative) => Ok(Some(false)),
            _ => self.read_label(text),
        }
    }

    pub(super) fn ignores(&self, field: &str) -> bool {
        self.ignore.iter().any(|name| name == field)
    }

    pub(super) fn is_text(&self, field: &str) -> bool {
        self.text.iter().any(|name| name == field)
    }
}

/// Whether `text` is `label`, in any letter case or as any spelling of the same number.
fn spells(text: &str, label: &str) -> bool {
    text.eq_ignore_ascii_case(label)
        || read_number(label).is_some_and(|number| read_number(text) == Some(number))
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
