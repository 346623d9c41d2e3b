//! YAML. The parser says where each scalar is, and dashes and the ends of entries follow from that.

use std::iter::Peekable;
use std::ops::Range;

use boolsect::format::FormatError;
use itertools::Itertools;
use saphyr_parser::{Event, Parser, ScalarStyle};

use super::{Joint, Node, error_at, line_end};

/// The documents that are not empty.
pub fn read(text: &str) -> Result<Vec<Node>, FormatError> {
    // The parser counts characters.
    let places = text.char_indices().map(|(at, _)| at).collect_vec();
    let place = |index: usize| places.get(index).copied().unwrap_or(text.len());
    let mut events = Vec::new();
    for event in Parser::new_from_str(text) {
        let (event, span) =
            event.map_err(|e| error_at(text, place(e.marker().index()), e.info()))?;
        events.push((event, place(span.start.index())..place(span.end.index())));
    }
    let mut reader = Reader { text, events: events.into_iter().peekable(), read: 0 };
    let mut documents = Vec::new();
    while let Some((event, span)) = reader.events.next() {
        if let Event::DocumentStart(is_marked) = event {
            reader.read = if is_marked { span.end } else { span.start };
            let start = reader.skip(|_| false);
            let mut document = reader.node(false)?;
            if start < reader.read {
                document.span = start..line_end(text, reader.read);
                documents.push(document);
            }
        }
    }
    Ok(documents)
}

struct Reader<'a> {
    text: &'a str,
    events: Peekable<std::vec::IntoIter<(Event<'a>, Range<usize>)>>,
    /// The end of the last scalar, dash or bracket.
    read: usize,
}

impl Reader<'_> {
    fn node(&mut self, in_brackets: bool) -> Result<Node, FormatError> {
        let (event, span) = self.events.next().ok_or_else(|| self.too_odd())?;
        if let Event::MappingStart(..) | Event::SequenceStart(..) = event {
            return self.collection(matches!(event, Event::MappingStart(..)), span, in_brackets);
        }
        let written = self.text[span.clone()].trim_end();
        let written = match event {
            Event::Scalar(_, ScalarStyle::SingleQuoted, ..) => quoted(written, '\''),
            Event::Scalar(_, ScalarStyle::DoubleQuoted, ..) => quoted(written, '"'),
            _ => written,
        };
        if written.is_empty() {
            return Ok(Node { span: self.read..self.read, ..Node::default() });
        }
        self.read = span.start + written.len();
        Ok(on_one_line(Node::scalar(span.start..self.read), self.text))
    }

    fn collection(
        &mut self,
        has_keys: bool,
        opening: Range<usize>,
        in_brackets: bool,
    ) -> Result<Node, FormatError> {
        let bracket = if has_keys { '{' } else { '[' };
        let has_brackets = self.text[opening.clone()].trim_end().ends_with(bracket);
        let is_block = !has_brackets && !in_brackets;
        let is_end =
            |(event, _): &(Event, _)| matches!(event, Event::MappingEnd | Event::SequenceEnd);
        let mut entries = Vec::new();
        let closing = loop {
            if let Some((_, closing)) = self.events.next_if(is_end) {
                break closing;
            }
            entries.push(self.entry(has_keys, is_block)?);
        };
        if has_brackets {
            self.read = closing.start + 1;
            let closed = self.text.get(closing.start..self.read).is_some_and(|c| "]}".contains(c));
            let node =
                closed.then(|| Node::bracketed(opening.start..self.read, entries, self.text));
            return Ok(on_one_line(node.ok_or_else(|| self.too_odd())?, self.text));
        }
        let span = opening.start..self.read;
        Ok(match is_block {
            true => Node { span, joint: Some(Joint::Line), entries, ..Node::default() },
            // As `a: b` in `[a: b]`.
            false => Node { span, ..Node::default() },
        })
    }

    fn entry(&mut self, has_key: bool, is_block: bool) -> Result<Node, FormatError> {
        let (mut key, mut start) = (None, None);
        if has_key {
            let is_explicit = self.text[self.skip(is_preamble)..].starts_with("? ");
            let name = self.node(!is_block)?;
            if is_explicit || name.joint.is_some() || name.span.is_empty() {
                return Err(self.too_odd());
            }
            key = Some(name.text(self.text).trim_matches(['"', '\'']).to_owned());
            start = Some(name.span.start);
            let rest = &self.text[self.read..];
            let after_colon = rest.trim_start().strip_prefix(':').unwrap_or(rest);
            self.read = self.text.len() - after_colon.len();
        } else if is_block {
            let dash = self.skip(is_preamble);
            if !self.text[dash..].starts_with('-') {
                return Err(self.too_odd());
            }
            (start, self.read) = (Some(dash), dash + 1);
        }
        let value = self.node(!is_block)?;
        let end = if is_block { line_end(self.text, self.read) } else { self.read };
        Ok(Node { key, span: start.unwrap_or(value.span.start)..end, ..value })
    }

    /// The place of the next word that is in no comment, and is not `passed`.
    fn skip(&self, passed: impl Fn(&str) -> bool) -> usize {
        let mut at = self.read;
        loop {
            at = self.text.len() - self.text[at..].trim_ascii_start().len();
            match self.text[at..].split_ascii_whitespace().next() {
                Some(word) if word.starts_with('#') => at = line_end(self.text, at),
                Some(word) if passed(word) => at += word.len(),
                _ => return at,
            }
        }
    }

    fn too_odd(&self) -> FormatError {
        error_at(self.text, self.read, "this YAML cannot be taken apart by plain keys")
    }
}

/// Whether this is an anchor or a tag.
fn is_preamble(word: &str) -> bool {
    word.starts_with(['&', '!'])
}

/// A value of several lines depends on its indentation, and so moves only with its key.
fn on_one_line(node: Node, text: &str) -> Node {
    let fits = |value: &Range<usize>| {
        !text[value.clone()].contains('\n') && !text[value.clone()].starts_with(['|', '>'])
    };
    Node { value: node.value.filter(fits), ..node }
}

/// A scalar up to its closing quote, as the parser takes in a comment after that.
fn quoted(written: &str, quote: char) -> &str {
    let mut chars = written.char_indices().skip_while(|&(_, c)| c != quote).skip(1).peekable();
    while let Some((at, c)) = chars.next() {
        match c {
            '\\' if quote == '"' => drop(chars.next()),
            '\'' if c == quote && chars.next_if(|&(_, next)| next == quote).is_some() => {}
            _ if c == quote => return &written[..=at],
            _ => {}
        }
    }
    written
}
