//! TOML, as it is written: tables in the order of their headers.

use std::iter::Peekable;

use boolsect::format::FormatError;
use itertools::Itertools;
use toml_parser::Source;
use toml_parser::parser::{Event, EventKind, parse_document};

use super::{Node, error_at, line_end};

/// The keys before the first header, and then the tables.
pub fn read(text: &str) -> Result<Vec<Node>, FormatError> {
    // The events alone would let a key be defined twice, and nest without limit.
    ::toml::de::DeTable::parse(text).map_err(|error| {
        error_at(text, error.span().map_or(0, |span| span.start), error.message())
    })?;
    let mut events = Vec::<Event>::new();
    parse_document(&Source::new(text).lex().into_vec(), &mut events, &mut ());
    use EventKind::{Comment, KeySep, Newline, ValueSep, Whitespace};
    events.retain(|e| !matches!(e.kind(), Comment | KeySep | Newline | ValueSep | Whitespace));

    let mut reader = Reader { text, events: events.into_iter().peekable() };
    // The tables that are open: the file, arrays of tables, and the one that takes the keys.
    let mut open = vec![(Node::default(), None)];
    while let Some(&event) = reader.events.peek() {
        if event.kind() == EventKind::SimpleKey {
            let mut entry = reader.entry();
            entry.span.end = line_end(text, entry.span.end);
            open.last_mut().expect("the file is open").0.push(entry);
            continue;
        }
        reader.events.next();
        let path = reader.key();
        let end = reader.events.next().map_or(text.len(), |close| close.span().end());
        // A table belongs to the latest item of an array whose name its own starts with.
        let within = |array: &Option<String>| {
            Some(path.strip_prefix(array.as_ref()?)?.strip_prefix('.')?.to_owned())
        };
        let parent = open.iter().rposition(|(_, array)| within(array).is_some()).unwrap_or(0);
        close(&mut open, parent);
        let key = within(&open[parent].1).unwrap_or(path.clone());
        let table = Node::section(key, event.span().start()..line_end(text, end));
        open.push((table, (event.kind() == EventKind::ArrayTableOpen).then_some(path)));
    }
    close(&mut open, 0);
    Ok(open.remove(0).0.entries)
}

/// Closes the tables after the one at this place.
fn close(open: &mut Vec<(Node, Option<String>)>, kept: usize) {
    for place in (kept + 1..open.len()).rev() {
        let (table, _) = open.remove(place);
        open[place - 1].0.push(table);
    }
}

struct Reader<'a> {
    text: &'a str,
    events: Peekable<std::vec::IntoIter<Event>>,
}

impl Reader<'_> {
    fn key(&mut self) -> String {
        let parts = self.events.peeking_take_while(|event| event.kind() == EventKind::SimpleKey);
        let part = |event: Event| &self.text[event.span().start()..event.span().end()];
        parts.map(part).map(|part| part.trim_matches(['"', '\''])).join(".")
    }

    /// A value, with its key if it has one.
    fn entry(&mut self) -> Node {
        let start = self.events.peek().map_or(0, |event| event.span().start());
        let key = self.key();
        let key = self.events.next_if(|event| event.kind() == EventKind::KeyValSep).map(|_| key);
        let value = self.value();
        Node { key, span: start..value.span.end, ..value }
    }

    fn value(&mut self) -> Node {
        let first = self.events.next().expect("the text is well formed");
        if first.kind() == EventKind::Scalar {
            return Node::scalar(first.span().start()..first.span().end());
        }
        let closes = |event: &Event| {
            matches!(event.kind(), EventKind::ArrayClose | EventKind::InlineTableClose)
        };
        let mut entries = Vec::new();
        loop {
            if let Some(last) = self.events.next_if(closes) {
                let span = first.span().start()..last.span().end();
                return Node::bracketed(span, entries, self.text);
            }
            entries.push(self.entry());
        }
    }
}
