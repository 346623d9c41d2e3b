//! Vowpal Wabbit's text format: `[label [weight [base]]] [tag]|[namespace[:scale]] name[:value] ...`.

use super::fields::{Field, Splitter};
use super::{Layout, Parsed, check_room, read_weight, shown};
use crate::learn::online::{Head, Rows, read_number};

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
        return Ok(Some(Head { words: offset..offset + line.len(), ..head }));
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
    rows.drop_ones();
    Ok(Some(head))
}

fn parse_head(text: &str, layout: &Layout, rows: &mut Rows) -> Result<Head, String> {
    // Vowpal Wabbit drops what stands before a tab, such as a row's key from Hadoop.
    let text = text.bytes().position(|byte| byte == b'\t').map_or(text, |tab| &text[tab + 1..]);
    if let Some(label @ ("1" | "0" | "-1")) = text.strip_suffix(' ') {
        return layout.read_label(label).map(Head::labelled);
    }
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
    let base_is_bad = |word: &&str| read_number(word).is_none();
    if let Some(word) = words.next().filter(base_is_bad).or(words.next()) {
        return Err(format!("{} is no label, weight, base or tag", shown(word)));
    }
    Ok(Head { label, weight, tag: start..start + tag.len(), words: 0..0 })
}

#[derive(Default)]
struct Namespace<'a> {
    name: &'a str,
    /// What its values are multiplied by, which is 0 if it is ignored.
    scale: f64,
    /// Whether it has no name, and is not ignored.
    is_plain: bool,
    /// How many values without a name it has had.
    anonymous: usize,
}

impl<'a> Namespace<'a> {
    fn new(field: &Field, line: &'a str, layout: &Layout) -> Result<Self, String> {
        let name = &line[field.name.clone()];
        let scale = field
            .value(line)
            .map_or(Some(1.0), read_number)
            .filter(|_| !name.is_empty() || field.name.end == field.end);
        let scale = scale.ok_or_else(|| {
            format!("{} is no namespace with a scale", shown(&line[field.name.start..field.end]))
        })?;
        let scale = if layout.ignores(name) { 0.0 } else { scale };
        Ok(Namespace { name, scale, is_plain: scale != 0.0 && name.is_empty(), anonymous: 0 })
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
        match read_number(value) {
            None if !is_word(value) => {
                return Err(format!(
                    "the value of {} is not a number",
                    shown(&line[field.name.start..field.end])
                ));
            }
            Some(0.0) => {}
            _ if self.scale == 0.0 => {}
            None => drop(rows.add_joined([self.name, caret, name, "=", value])),
            Some(value) => {
                let stored = if name.is_empty() {
                    rows.add_joined([self.name, caret, &(self.anonymous - 1).to_string()])
                } else if self.is_plain {
                    let stored = offset + field.name.start..offset + field.name.end;
                    rows.add_stored(stored.clone());
                    stored
                } else {
                    rows.add_joined([self.name, "^", name])
                };
                let value = (value * self.scale).clamp(f64::MIN, f64::MAX);
                // A bare name is no measurement.
                if field.name.end < field.end || value != 1.0 {
                    rows.add_number(stored, value);
                }
            }
        }
        check_room(rows)
    }
}

/// Whether a value is text, as in `colour:red`, rather than a number gone wrong.
fn is_word(value: &str) -> bool {
    let starts_like_text = |c: char| !c.is_ascii_digit() && !"+-.".contains(c);
    value.starts_with(starts_like_text) && value.parse::<f64>().is_err()
}
