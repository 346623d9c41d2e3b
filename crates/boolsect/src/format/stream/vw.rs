//! Vowpal Wabbit's text format: `[label [weight [base]]] [tag]|[namespace[:scale]] name[:value] ...`.

use super::fields::{Field, Splitter, find_words, is_nonzero};
use super::{Layout, Parsed, check_room, read_weight, shown};
use crate::learn::online::{Head, Rows};

pub(super) fn parse(
    line: &str,
    layout: &Layout,
    splitter: &mut Splitter,
    rows: &mut Rows,
) -> Parsed {
    let Some(bar) = memchr::memchr(b'|', line.as_bytes()) else {
        return Err("there is no | before the attributes".to_owned());
    };
    let head = parse_head(&line[..bar], layout, rows)?;
    let line = &line[bar + 1..];
    let offset = rows.store(line);
    // The commonest row of all: bare words, in no namespace.
    if line.starts_with(' ')
        && memchr::memchr2(b':', b'|', line.as_bytes()).is_none()
        && !layout.ignores("")
    {
        find_words(line.as_bytes(), offset, rows.edges());
        return Ok(Some(head));
    }
    let mut namespace = Namespace::default();
    let mut after_bar = true;
    splitter.split(line, |field| {
        if std::mem::replace(&mut after_bar, field.before_bar) {
            namespace = Namespace::new(&field, line, layout)?;
        } else if namespace.is_plain && field.name.end == field.end {
            if !field.name.is_empty() {
                rows.add_stored(offset + field.name.start..offset + field.end);
            }
        } else if field.name.start < field.end {
            namespace.add(&field, line, offset, rows)?;
        }
        Ok(())
    })?;
    Ok(Some(head))
}

fn parse_head(text: &str, layout: &Layout, rows: &mut Rows) -> Result<Head, String> {
    // Vowpal Wabbit drops what stands before a tab, such as a row's key from Hadoop.
    let text = text.bytes().position(|byte| byte == b'\t').map_or(text, |tab| &text[tab + 1..]);
    let mut words = text.split_ascii_whitespace();
    // The last word is a tag if it starts with a quote or touches the bar.
    let last = words.clone().next_back().unwrap_or("");
    let has_tag = last.starts_with('\'') || !text.ends_with([' ', '\t']);
    let tag = has_tag.then(|| words.next_back()).flatten().unwrap_or("");
    let tag = tag.strip_prefix('\'').unwrap_or(tag);
    let start = rows.store(tag);

    let label = layout.read_labels(words.next().unwrap_or(""))?;
    let weight = words.next().map_or(Ok(1.0), read_weight);
    let weight = weight.map_err(|cause| cause + "; a tag starts with ' or touches the |")?;
    let base_is_bad = |word: &&str| is_nonzero(word).is_none();
    if let Some(word) = words.next().filter(base_is_bad).or(words.next()) {
        return Err(format!("{} is no label, weight, base or tag", shown(word)));
    }
    Ok(Head { label, weight, tag: start..start + tag.len() })
}

#[derive(Default)]
struct Namespace<'a> {
    name: &'a str,
    /// Whether its attributes count: it is not ignored, nor scaled by zero.
    counts: bool,
    /// Whether its attributes count, and go by their own names.
    is_plain: bool,
    /// How many values without a name it has had.
    anonymous: usize,
}

impl<'a> Namespace<'a> {
    fn new(field: &Field, line: &'a str, layout: &Layout) -> Result<Self, String> {
        let name = &line[field.name.clone()];
        let scaled = field
            .value(line)
            .map_or(Some(true), is_nonzero)
            .filter(|_| !name.is_empty() || field.name.end == field.end);
        let scaled = scaled.ok_or_else(|| {
            format!("{} is no namespace with a scale", shown(&line[field.name.start..field.end]))
        })?;
        let counts = scaled && !layout.ignores(name);
        Ok(Namespace { name, counts, is_plain: counts && name.is_empty(), anonymous: 0 })
    }

    /// Adds the attribute of `field`, if it is present. The `line` is stored at `offset`.
    #[inline]
    fn add(
        &mut self,
        field: &Field,
        line: &str,
        offset: usize,
        rows: &mut Rows,
    ) -> Result<(), String> {
        let name = &line[field.name.clone()];
        let caret = if self.name.is_empty() { "" } else { "^" };
        let value = field.value(line).unwrap_or("1");
        self.anonymous += usize::from(name.is_empty());
        match is_nonzero(value) {
            None if !is_word(value) => {
                return Err(format!(
                    "the value of {} is not a number",
                    shown(&line[field.name.start..field.end])
                ));
            }
            Some(false) => {}
            _ if !self.counts => {}
            None => rows.add_joined([self.name, caret, name, "=", value]),
            _ if name.is_empty() => {
                rows.add_joined([self.name, caret, &(self.anonymous - 1).to_string()])
            }
            _ if self.is_plain => {
                rows.add_stored(offset + field.name.start..offset + field.name.end)
            }
            _ => rows.add_joined([self.name, "^", name]),
        }
        check_room(rows)
    }
}

/// Whether a value is text, as in `colour:red`, rather than a number gone wrong.
fn is_word(value: &str) -> bool {
    let starts_like_text = |c: char| !c.is_ascii_digit() && !"+-.".contains(c);
    value.starts_with(starts_like_text) && value.parse::<f64>().is_err()
}
