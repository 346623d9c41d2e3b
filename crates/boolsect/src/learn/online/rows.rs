//! Labelled rows of named attributes, held without an allocation for each.

use std::ops::Range;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::words::Words;

/// Where a name starts and ends in a text.
type Span = [u32; 2];

/// What a row holds: the names that are present, and numbers that have names. Both are in any
/// order, and may repeat.
#[derive(Clone, Copy, Debug)]
pub struct Attributes<'a> {
    text: &'a str,
    spans: &'a [Span],
    /// More names, between blanks. Rules can search these without cutting them apart.
    pub(super) words: &'a str,
    numbers: &'a [(Span, f64)],
}

impl<'a> Attributes<'a> {
    /// The names that are present.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = &'a str> + Clone {
        let words = Words::new(self.words).map(move |word| &self.words[word]);
        self.spans.iter().map(move |&span| self.name(span)).chain(words)
    }

    /// The numbers, which are finite, each with its name.
    #[inline]
    pub fn numbers(self) -> impl ExactSizeIterator<Item = (&'a str, f64)> + Clone {
        self.numbers.iter().map(move |&(span, value)| (self.name(span), value))
    }

    #[inline]
    fn name(self, [start, end]: Span) -> &'a str {
        &self.text[start as usize..end as usize]
    }

    /// The names as bytes, which spares checking that each starts and ends on a character.
    #[inline]
    pub(super) fn bytes(self) -> impl Iterator<Item = &'a [u8]> {
        let (text, words) = (self.text.as_bytes(), self.words.as_bytes());
        let spans = self.spans.iter().map(move |&[start, end]| &text[start as usize..end as usize]);
        spans.chain(Words::new(self.words).map(move |word| &words[word]))
    }
}

/// The finite number that `text` spells.
#[inline]
pub(crate) fn read_number(text: &str) -> Option<f64> {
    match text.as_bytes() {
        &[digit @ b'0'..=b'9'] => Some((digit - b'0').into()),
        [b'0'..=b'9' | b'-' | b'+' | b'.', ..] => text.parse().ok().filter(|x: &f64| x.is_finite()),
        _ => None,
    }
}

/// The two sides of a name such as `ms=512`.
#[inline]
pub(crate) fn split_number(name: &str) -> Option<(&str, f64)> {
    let at = name.bytes().rposition(|byte| byte == b'=')?;
    Some((&name[..at], read_number(&name[at + 1..])?))
}

/// One of [`Rows`].
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    /// What is present in it.
    pub attributes: Attributes<'a>,
    /// Its label, if it has one.
    pub label: Option<bool>,
    /// Its importance: 1 as a rule, and 0 for a row that is not to be learned from.
    pub weight: f32,
    /// The name that its source gave it, or nothing.
    pub tag: &'a str,
}

/// What a row says besides the attributes that were added to it.
#[derive(Clone, Debug)]
pub(crate) struct Head {
    pub label: Option<bool>,
    pub weight: f32,
    /// A place in the text of the rows.
    pub tag: Range<usize>,
    /// The same, for names between blanks.
    pub words: Range<usize>,
}

impl Head {
    pub fn labelled(label: Option<bool>) -> Self {
        Head { label, weight: 1.0, tag: 0..0, words: 0..0 }
    }
}

/// A batch of rows, with less than 4 GiB of names in all.
#[derive(Clone, Debug, Default)]
pub struct Rows {
    text: String,
    spans: Vec<Span>,
    numbers: Vec<(Span, f64)>,
    /// Each row, with its places in `spans` and in `numbers`.
    rows: Vec<(Head, Range<usize>, Range<usize>)>,
    /// The length of the text when the last row ended.
    ended: usize,
}

impl Rows {
    /// Adds a row in which `names` are present. One such as `ms=512` also gives the number `ms`.
    pub fn push<S: AsRef<str>>(&mut self, names: impl IntoIterator<Item = S>, label: Option<bool>) {
        for name in names {
            let start = self.add_joined([name.as_ref()]).start;
            if let Some((key, value)) = split_number(name.as_ref()) {
                self.add_number(start..start + key.len(), value);
            }
        }
        self.end_row(Head::labelled(label));
    }

    /// The rows, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Row<'_>> {
        self.rows.iter().map(|(head, spans, numbers)| Row {
            attributes: Attributes {
                text: &self.text,
                spans: &self.spans[spans.clone()],
                words: &self.text[head.words.clone()],
                numbers: &self.numbers[numbers.clone()],
            },
            label: head.label,
            weight: head.weight,
            tag: &self.text[head.tag.clone()],
        })
    }

    /// Removes every row, and keeps the memory.
    pub fn clear(&mut self) {
        self.text.clear();
        self.spans.clear();
        self.numbers.clear();
        self.rows.clear();
        self.ended = 0;
    }

    /// The memory that the rows take.
    pub(crate) fn bytes(&self) -> usize {
        let lists = size_of_val(&*self.spans) + size_of_val(&*self.numbers);
        self.text.len() + lists + size_of_val(&*self.rows)
    }

    /// The bytes of text held.
    #[inline]
    pub(crate) fn text_len(&self) -> usize {
        self.text.len()
    }

    /// Stores `text`, so that names in it need no copying, and returns where it starts.
    pub(crate) fn store(&mut self, text: &str) -> usize {
        self.text.push_str(text);
        self.text.len() - text.len()
    }

    /// Adds to the open row the name that is stored at `range`.
    #[inline]
    pub(crate) fn add_stored(&mut self, range: Range<usize>) {
        self.spans.push(span(range));
    }

    /// Adds to the open row the name made of `parts`, and returns where it is stored.
    #[inline(always)]
    pub(crate) fn add_joined<const N: usize>(&mut self, parts: [&str; N]) -> Range<usize> {
        let start = self.text.len();
        for part in parts {
            self.text.push_str(part);
        }
        self.add_stored(start..self.text.len());
        start..self.text.len()
    }

    /// Adds to the open row a finite number, whose name is stored at `range`.
    #[inline]
    pub(crate) fn add_number(&mut self, range: Range<usize>, value: f64) {
        // Adding 0 turns -0 into 0, so that equal numbers sort together.
        self.numbers.push((span(range), value + 0.0));
    }

    /// Drops the open row's numbers if all are 1. That is how sparse formats write mere presence.
    pub(crate) fn drop_ones(&mut self) {
        let (_, open) = self.open_row();
        if self.numbers[open..].iter().all(|&(_, value)| value == 1.0) {
            self.numbers.truncate(open);
        }
    }

    #[inline]
    pub(crate) fn end_row(&mut self, mut head: Head) {
        if !self.text[self.ended..].is_ascii() {
            self.compose(std::mem::take(&mut head.words));
        }
        self.end_composed_row(head);
    }

    /// The same for a row whose names are known to be in Unicode's composed form.
    #[inline]
    pub(crate) fn end_composed_row(&mut self, head: Head) {
        self.ended = self.text.len();
        assert!(u32::try_from(self.text.len()).is_ok(), "a batch of rows must be under 4 GiB");
        let (spans, numbers) = self.open_row();
        self.rows.push((head, spans..self.spans.len(), numbers..self.numbers.len()));
    }

    /// Puts the open row's names, those in `words` too, in Unicode's composed form, so that `é` is
    /// one letter however it was typed.
    fn compose(&mut self, words: Range<usize>) {
        let (spans, numbers) = self.open_row();
        let moved = |word: Range<usize>| span(words.start + word.start..words.start + word.end);
        self.spans.extend(Words::new(&self.text[words.clone()]).map(moved));
        let keys = self.numbers[numbers..].iter_mut().map(|(key, _)| key);
        for place in self.spans[spans..].iter_mut().chain(keys) {
            let name = &self.text[place[0] as usize..place[1] as usize];
            if !name.is_ascii() && !is_nfc(name) {
                let composed: String = name.nfc().collect();
                *place = append(&mut self.text, &composed);
            }
        }
    }

    /// Forgets what was added to the open row.
    pub(crate) fn cancel_row(&mut self) {
        let (spans, numbers) = self.open_row();
        self.spans.truncate(spans);
        self.numbers.truncate(numbers);
        self.text.truncate(self.ended);
    }

    /// Where the open row starts in `spans` and in `numbers`.
    fn open_row(&self) -> (usize, usize) {
        self.rows.last().map_or((0, 0), |(_, spans, numbers)| (spans.end, numbers.end))
    }
}

#[inline]
fn span(range: Range<usize>) -> Span {
    [range.start as u32, range.end as u32]
}

#[inline]
fn append(text: &mut String, name: &str) -> Span {
    text.push_str(name);
    span(text.len() - name.len()..text.len())
}

/// [`Attributes`] that outlive their batch.
#[derive(Clone, Debug)]
pub(crate) struct OwnedAttributes {
    text: Box<str>,
    spans: Box<[Span]>,
    words: Box<str>,
    numbers: Box<[(Span, f64)]>,
    bytes: usize,
}

impl OwnedAttributes {
    pub fn new<'a>(
        names: impl Iterator<Item = &'a str> + Clone,
        numbers: impl Iterator<Item = (&'a str, f64)> + Clone,
    ) -> Self {
        let keys = numbers.clone().map(|(name, _)| name);
        let mut text = String::with_capacity(names.clone().chain(keys).map(str::len).sum());
        let spans: Box<[_]> = names.map(|name| append(&mut text, name)).collect();
        let numbers: Box<[_]> = numbers.map(|(name, x)| (append(&mut text, name), x)).collect();
        let bytes = text.len() + size_of_val(&*spans) + size_of_val(&*numbers);
        OwnedAttributes { text: text.into(), spans, words: "".into(), numbers, bytes }
    }

    pub fn get(&self) -> Attributes<'_> {
        let OwnedAttributes { text, spans, words, numbers, .. } = self;
        Attributes { text, spans, words, numbers }
    }

    /// The most memory that they take. It is the same however the row was written.
    pub fn bytes(&self) -> usize {
        self.bytes
    }
}

impl From<Attributes<'_>> for OwnedAttributes {
    fn from(row: Attributes) -> Self {
        let (count, letters) = Words::new(row.words).measure();
        let bytes = letters + count * size_of::<Span>();
        if row.words.len() > bytes {
            return Self::new(row.iter(), row.numbers());
        }
        let rest = Self::new(row.spans.iter().map(|&span| row.name(span)), row.numbers());
        OwnedAttributes { words: row.words.into(), bytes: rest.bytes + bytes, ..rest }
    }
}
