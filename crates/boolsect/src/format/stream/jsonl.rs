//! JSON Lines: one object a row, flattened as it is read.

use std::fmt::{self, Write};

use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::layout::add_words;
use super::{Layout, Parsed, check_room};
use crate::format::text::trimmed;
use crate::learn::online::{Head, Rows};

/// Buffers that one row leaves to the next.
#[derive(Clone, Debug, Default)]
pub(super) struct Parser {
    /// The keys that lead to the value being read, joined by dots.
    path: String,
    number: String,
}

impl Parser {
    pub fn parse(&mut self, line: &str, layout: &Layout, rows: &mut Rows) -> Parsed {
        if !line.trim_start().starts_with('{') {
            let is_array = line.trim_start().starts_with('[');
            let remedy = if is_array { ", and `jq -c '.[]'` makes that of an array" } else { "" };
            return Err(format!(
                "this is not a JSON object; JSON Lines has one on each line{remedy}"
            ));
        }
        self.path.clear();
        let mut flattener = Flattener { parser: self, layout, rows, label: None };
        let mut json = serde_json::Deserializer::from_str(line);
        flattener.deserialize(&mut json).and_then(|()| json.end()).map_err(|error| {
            let message = error.to_string();
            let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
            if error.is_data() {
                return cause.to_owned();
            }
            let column = error.column();
            let rest = line.get(column.saturating_sub(1)..).unwrap_or("");
            match ["NaN", "Infinity"].into_iter().find(|word| rest.starts_with(word)) {
                Some(word) => format!("{word} at column {column} is not JSON; write null for it"),
                None => format!("this is not one whole JSON object: {cause} at column {column}"),
            }
        })?;
        Ok(Some(Head::labelled(flattener.label)))
    }
}

struct Flattener<'a> {
    parser: &'a mut Parser,
    layout: &'a Layout,
    rows: &'a mut Rows,
    label: Option<bool>,
}

impl Flattener<'_> {
    fn at_label(&self) -> bool {
        self.parser.path == self.layout.label_name()
    }

    /// Takes in a value spelled `text`. It can make the key present, or `key=text`, or both.
    fn scalar<E: de::Error>(&mut self, text: &str, key: bool, pair: bool) -> Result<(), E> {
        if self.at_label() {
            self.label = self.layout.read_label(text).map_err(E::custom)?;
            return Ok(());
        }
        if key {
            self.rows.add_joined([&self.parser.path]);
        }
        if pair {
            self.rows.add_joined([&self.parser.path, "=", text]);
        }
        check_room(self.rows).map_err(E::custom)
    }

    fn number<E: de::Error>(&mut self, value: f64, spelled: impl fmt::Display) -> Result<(), E> {
        let mut text = std::mem::take(&mut self.parser.number);
        text.clear();
        // Whole numbers are often codes, such as a status of 500 or an exit status of 1.
        let is_code = value.fract() == 0.0 && value != 0.0;
        if is_code || self.at_label() {
            write!(text, "{spelled}").map_err(E::custom)?;
        }
        if !self.at_label() {
            let start = self.rows.store(&self.parser.path);
            self.rows.add_number(start..start + self.parser.path.len(), value);
        }
        let result = self.scalar(&text, value != 0.0, is_code);
        self.parser.number = text;
        result
    }

    fn refuse_label<E: de::Error>(&self, kind: &str) -> Result<(), E> {
        if self.at_label() { Err(E::custom(format!("the label is {kind}"))) } else { Ok(()) }
    }
}

impl<'de> DeserializeSeed<'de> for &mut Flattener<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Flattener<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<(), E> {
        self.scalar(if value { "true" } else { "false" }, value, false)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<(), E> {
        self.number(value as f64, value)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<(), E> {
        self.number(value as f64, value)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<(), E> {
        self.number(value, value)
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<(), E> {
        if self.layout.is_text(&self.parser.path) {
            return add_words(self.rows, &self.parser.path, value).map_err(E::custom);
        }
        let value = trimmed(value);
        self.scalar(value, false, !value.is_empty())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        self.refuse_label("a list")?;
        while items.next_element_seed(&mut *self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        self.refuse_label("an object")?;
        let parent = self.parser.path.len();
        while entries.next_key_seed(Key(&mut self.parser.path))?.is_some() {
            if self.layout.ignores(&self.parser.path) {
                entries.next_value::<IgnoredAny>()?;
            } else {
                entries.next_value_seed(&mut *self)?;
            }
            self.parser.path.truncate(parent);
        }
        Ok(())
    }
}

/// Appends a key to a path.
struct Key<'a>(&'a mut String);

impl<'de> DeserializeSeed<'de> for Key<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_str(self)
    }
}

impl Visitor<'_> for Key<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<(), E> {
        if !self.0.is_empty() {
            self.0.push('.');
        }
        self.0.push_str(key);
        Ok(())
    }
}
