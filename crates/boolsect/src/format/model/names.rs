//! A list of names in a file.

use std::borrow::Cow;
use std::fmt;

use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::learn::online::ensemble::vocabulary::Vocabulary;

/// Names that differ. They are written and read one at a time, since a list of them all would
/// double the memory.
#[derive(Default)]
pub(super) struct Names<'a>(pub Cow<'a, Vocabulary>);

impl Serialize for Names<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.names())
    }
}

impl<'de> Deserialize<'de> for Names<'_> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Names::default())
    }
}

impl<'de> Visitor<'de> for Names<'_> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of names")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut names: A) -> Result<Self, A::Error> {
        while let Some(name) = names.next_element::<String>()? {
            self.0.to_mut().insert(&name);
        }
        Ok(self)
    }
}
