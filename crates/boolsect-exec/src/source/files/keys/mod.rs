//! Two files of settings, mixed key by key.
//!
//! A reader for each format gives a tree of [`Node`]s, which only point into the text. A mixture is
//! one of the two texts with some entries taken from the other, so its comments and layout stay.

mod json;
mod mix;
mod pair;
mod settings;
#[cfg(test)]
mod tests;
mod toml;
mod yaml;

use std::ops::Range;

use boolsect::format::FormatError;
use serde::{Deserialize, Serialize};

pub(super) use pair::Keyed;

/// How the text of a file is taken apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    /// With or without comments
    Json,
    /// One document or several
    Yaml,
    /// Tables, inline tables and arrays
    Toml,
    /// Lines of KEY=VALUE, as in INI, .env and a kernel's .config
    Settings,
    /// By hunks and lines, not by keys
    Text,
}

/// A key with its value, an item of a list, a section, or a whole file.
#[derive(Default)]
struct Node {
    /// An item of a list has none.
    key: Option<String>,
    /// From its key or dash to the end of its value. In a list of lines, to the end of that line.
    span: Range<usize>,
    /// Its value, if that could take the place of another with no more ado.
    value: Option<Range<usize>>,
    /// What stands between its entries, if it is of a kind that has any.
    joint: Option<Joint>,
    entries: Vec<Node>,
    /// Whether it is a `[section]`, which would swallow any key that followed it.
    is_section: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Joint {
    Comma,
    Line,
    /// YAML's `---`.
    Document,
}

impl Format {
    /// The format of a file with one of these names. Where they do not say, the text does.
    pub(super) fn guess(names: &[&str], texts: [&str; 2]) -> Format {
        let suffixes =
            names.iter().flat_map(|name| name.rsplit('.').take(name.matches('.').count()));
        let mut lenient = false;
        for suffix in suffixes {
            match suffix.to_lowercase().as_str() {
                "json" | "jsonc" | "json5" => return Format::Json,
                "yaml" | "yml" => return Format::Yaml,
                "toml" => return Format::Toml,
                "ini" | "cfg" | "cnf" | "conf" | "config" | "env" | "properties" => lenient = true,
                _ => {}
            }
        }
        let all = |holds: &dyn Fn(&str) -> bool| {
            texts.iter().all(|text| holds(text.trim_start_matches('\u{feff}')))
        };
        match () {
            _ if all(&|text| json::read(text).is_ok()) => Format::Json,
            _ if !lenient && all(&|text| toml::read(text).is_ok()) => Format::Toml,
            _ if all(&|text| settings::fits(text, lenient)) => Format::Settings,
            _ => Format::Text,
        }
    }

    /// Says why `text` is not well formed, if it is not.
    pub(super) fn check(self, text: &str) -> Result<(), FormatError> {
        self.read(text).map(drop)
    }

    fn read(self, text: &str) -> Result<Node, FormatError> {
        let start = text.len() - text.trim_start_matches('\u{feff}').len();
        let body = &text[start..];
        let (joint, mut entries) = match self {
            Format::Json => (Joint::Document, json::read(body)?),
            Format::Yaml => (Joint::Document, yaml::read(body)?),
            Format::Toml => (Joint::Line, toml::read(body)?),
            Format::Settings => (Joint::Line, settings::read(body)),
            Format::Text => (Joint::Line, Vec::new()),
        };
        entries.iter_mut().for_each(|entry| entry.shift(start));
        Ok(Node { span: 0..text.len(), joint: Some(joint), entries, ..Node::default() })
    }
}

impl Node {
    fn scalar(value: Range<usize>) -> Node {
        Node { span: value.clone(), value: Some(value), ..Node::default() }
    }

    /// Entries between brackets. If a comment comes before a comma, they are one value.
    fn bracketed(span: Range<usize>, entries: Vec<Node>, text: &str) -> Node {
        let has_comma = |entry: &Node| text[entry.span.end..].trim_start().starts_with(',');
        match entries.iter().rev().skip(1).all(has_comma) {
            true => Node { joint: Some(Joint::Comma), entries, ..Node::scalar(span) },
            false => Node::scalar(span),
        }
    }

    /// A section, of which `header` is all so far.
    fn section(key: String, header: Range<usize>) -> Node {
        let (key, joint) = (Some(key), Some(Joint::Line));
        Node { key, span: header, joint, is_section: true, ..Node::default() }
    }

    fn push(&mut self, entry: Node) {
        self.span.end = entry.span.end;
        self.entries.push(entry);
    }

    fn shift(&mut self, by: usize) {
        for range in self.value.iter_mut().chain([&mut self.span]) {
            *range = range.start + by..range.end + by;
        }
        self.entries.iter_mut().for_each(|entry| entry.shift(by));
    }

    /// The text of its value, or else all of it.
    fn text<'a>(&self, text: &'a str) -> &'a str {
        &text[self.value.as_ref().unwrap_or(&self.span).clone()]
    }
}

/// Where the line that holds this place ends, before its line break.
fn line_end(text: &str, at: usize) -> usize {
    text[at..].find(['\r', '\n']).map_or(text.len(), |length| at + length)
}

fn error_at(text: &str, at: usize, cause: impl ToString) -> FormatError {
    let breaks = text.bytes().take(at).filter(|&byte| byte == b'\n');
    FormatError::new(breaks.count() + 1, cause.to_string())
}
