//! Lines of `KEY=VALUE` in their many dialects: INI, `.env`, `.properties`, `postgresql.conf` and a
//! kernel's `.config`. A line that is not understood stays where it is, like a comment.

use std::ops::Range;

use super::{Node, line_end};

/// The settings before the first section, and then the sections.
pub fn read(text: &str) -> Vec<Node> {
    let mut entries = Vec::<Node>::new();
    for line in lines(text) {
        let (Line::Assignment(node) | Line::Loose(node)) = line else { continue };
        match entries.last_mut().filter(|last| last.is_section && !node.is_section) {
            Some(section) => section.push(node),
            None => entries.push(node),
        }
    }
    entries
}

/// Whether `text` is a file of settings. If its name says so, it may be `lenient` about the `=`.
pub fn fits(text: &str, lenient: bool) -> bool {
    lines(text).all(|line| match line {
        Line::Assignment(_) | Line::Remark => true,
        Line::Loose(_) => lenient,
        Line::Other => false,
    })
}

enum Line {
    /// `KEY=VALUE`, or the header of a section.
    Assignment(Node),
    /// `KEY: VALUE`, `KEY VALUE` or `KEY`.
    Loose(Node),
    Remark,
    Other,
}

/// Each line, with those that continue it.
fn lines(text: &str) -> impl Iterator<Item = Line> {
    let (mut at, mut in_section) = (0, false);
    std::iter::from_fn(move || {
        let start = text.len() - text[at..].trim_start().len();
        at = line_end(text, start);
        let line = (start < at).then(|| classify(text, start..at, in_section))?;
        if let Line::Assignment(node) | Line::Loose(node) = &line {
            (at, in_section) = (node.span.end, in_section || node.is_section);
        }
        Some(line)
    })
}

fn classify(text: &str, span: Range<usize>, in_section: bool) -> Line {
    let line = text[span.clone()].trim_end();
    let unset = line.strip_prefix("# ").and_then(|rest| rest.strip_suffix(" is not set"));
    if let Some(key) = unset.filter(|key| key.contains('_') && !key.contains(' ')) {
        return Line::Assignment(Node { key: Some(key.to_owned()), span, ..Node::default() });
    }
    if line.starts_with(['#', ';', '!']) {
        return Line::Remark;
    }
    if let Some((name, rest)) = line.strip_prefix('[').and_then(|rest| rest.rsplit_once(']')) {
        return match rest.is_empty() || rest.trim_start().starts_with(['#', ';']) {
            true => Line::Assignment(Node::section(name.trim().to_owned(), span)),
            false => Line::Other,
        };
    }

    let line = line.strip_prefix("export ").unwrap_or(line).trim_start();
    let in_key = |c: char| c.is_alphanumeric() || "_-./*@[]".contains(c);
    let word = &line[..line.find(|c| !in_key(c)).unwrap_or(line.len())];
    // In a section a key may have spaces, as in `read only = yes`.
    let words = line.split_once('=').map(|(key, _)| key.trim_end());
    let words = words.filter(|key| in_section && key.chars().all(|c| in_key(c) || c == ' '));
    let key = words.unwrap_or(word);
    let rest = &line[key.len()..];
    let (sign, value) = match rest.trim_start().split_at_checked(1) {
        Some((sign @ ("=" | ":"), value)) => (sign, value),
        _ if rest.is_empty() || rest.starts_with([' ', '\t']) => ("", rest),
        _ => return Line::Other,
    };
    // Braces make blocks, as in nginx.conf, in which a key alone does not say what is set.
    if key.is_empty() || line.ends_with('{') {
        return Line::Other;
    }

    let from = span.start + text[span.clone()].trim_end().len() - value.trim_start().len();
    let end = value_end(text, span.start, from, in_section);
    let value = match end == span.end {
        true => from..from + uncommented(&text[from..end]).len(),
        false => from..end,
    };
    let fits_elsewhere = !value.is_empty() && end == span.end;
    let (key, value) = (Some(key.to_owned()), fits_elsewhere.then_some(value));
    let node = Node { key, span: span.start..end, value, ..Node::default() };
    if sign == "=" { Line::Assignment(node) } else { Line::Loose(node) }
}

/// The end of the last line of the value at `from`: within quotes, after a backslash or, in a
/// section, indented under its `key`.
fn value_end(text: &str, key: usize, from: usize, in_section: bool) -> usize {
    let mut end = line_end(text, from + quoted_length(&text[from..]).unwrap_or(0));
    let column = key - text[..key].rfind('\n').map_or(0, |at| at + 1);
    loop {
        let next = text.len() - text[end..].trim_start().len();
        let Some((blank, indent)) = text[end..next].rsplit_once('\n') else { return end };
        let escaped = text[..end].ends_with('\\') && !blank.contains('\n');
        if next == text.len() || !(escaped || in_section && indent.len() > column) {
            return end;
        }
        end = line_end(text, next);
    }
}

/// The length of the quoted string with which `text` starts, if it does.
fn quoted_length(text: &str) -> Option<usize> {
    let quote = text.chars().next().filter(|c| "\"'".contains(*c))?;
    let mut chars = text.char_indices().skip(1);
    loop {
        match chars.next()? {
            (_, '\\') if quote == '"' => drop(chars.next()),
            (at, c) if c == quote => return Some(at + 1),
            _ => {}
        }
    }
}

/// A value without the comment after it. In a dialect that has none, that is part of the layout.
fn uncommented(value: &str) -> &str {
    let quoted = quoted_length(value).unwrap_or(0);
    let marks = value.match_indices('#').map(|(at, _)| at).filter(|&at| at >= quoted);
    let mut comments = marks.filter(|&at| value[..at].ends_with([' ', '\t']));
    value[..comments.next().unwrap_or(value.len())].trim_end()
}
