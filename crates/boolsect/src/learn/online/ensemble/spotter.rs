//! Finds a few names in a text, without cutting it into words.

use aho_corasick::packed::Searcher;
use itertools::Itertools;

use super::vocabulary::Vocabulary;
use crate::learn::online::words::BLANKS;

/// Teddy, the vector search of Hyperscan, compares this many bytes. Names often start alike, so
/// it is given their ends.
const TAIL: usize = 4;

/// With more names than this, it has too many false alarms to be of use.
const MOST_NAMES: usize = 24;

#[derive(Clone, Debug)]
pub(super) struct Spotter(Searcher);

impl Spotter {
    /// There is none if the names are many or short, or if the processor has no vectors.
    pub fn new(names: &Vocabulary) -> Option<Spotter> {
        let tails = names.names().map(|name| name.as_bytes().last_chunk::<TAIL>());
        let tails = tails.collect::<Option<Vec<_>>>().filter(|tails| tails.len() <= MOST_NAMES)?;
        Searcher::new(tails.into_iter().unique()).map(Spotter)
    }

    /// Calls `visit` on each word of `text` that ends as one of the names does.
    #[inline]
    pub fn candidates(&self, text: &str, mut visit: impl FnMut(&[u8])) {
        let (text, mut from) = (text.as_bytes(), 0);
        while from < text.len()
            && let Some(tail) = self.0.find_in(text, (from..text.len()).into())
        {
            if text.get(tail.end()).is_none_or(|byte| BLANKS.contains(byte)) {
                let blank = text[..tail.end()].iter().rposition(|byte| BLANKS.contains(byte));
                visit(&text[blank.map_or(0, |blank| blank + 1)..tail.end()]);
            }
            from = tail.start() + 1;
        }
    }
}
