//! Numbers for names. Names are compared in full, so no two ever share a number.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::learn::online::Attributes;

#[derive(Clone, Copy, Debug)]
struct Entry {
    number: u32,
    start: u32,
    end: u32,
}

impl Entry {
    #[inline]
    fn name(self, text: &str) -> &[u8] {
        &text.as_bytes()[self.start as usize..self.end as usize]
    }
}

/// Turns away most names that a small vocabulary lacks, by their length and last bytes.
#[derive(Clone, Debug)]
struct Sieve(Box<[bool; 1 << 12]>);

impl Default for Sieve {
    fn default() -> Self {
        Sieve(Box::new([false; _]))
    }
}

impl Sieve {
    #[inline(always)]
    fn place(name: &[u8]) -> usize {
        let short = || name.last().map_or(0, |&byte| byte.into());
        let tail = name.last_chunk().map_or_else(short, |&four| u32::from_le_bytes(four));
        (tail.wrapping_add(name.len() as u32).wrapping_mul(0x9e37_79b9) >> 20) as usize
    }
}

/// Names, numbered from 0 in the order in which they came.
#[derive(Clone, Debug, Default)]
pub(crate) struct Vocabulary {
    text: String,
    ends: Vec<u32>,
    table: HashTable<Entry>,
    /// Seeded at random, against names chosen to collide. No result depends on it.
    hasher: DefaultHashBuilder,
    sieve: Sieve,
}

impl Vocabulary {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// The length of all the names together.
    pub fn text_len(&self) -> usize {
        self.text.len()
    }

    #[inline(always)]
    pub fn get(&self, name: &[u8]) -> Option<u32> {
        let is_it = |entry: &Entry| are_equal(entry.name(&self.text), name);
        self.table.find(hash(&self.hasher, name), is_it).map(|entry| entry.number)
    }

    /// The number of `key`, if the name with this number is `key=value`. A whole number in JSON
    /// makes both present, and if it is always the same, the longer one says nothing more.
    pub fn key_of(&self, number: usize) -> Option<usize> {
        let (key, _) = self.name(number).rsplit_once('=')?;
        self.get(key.as_bytes()).map(|key| key as usize)
    }

    /// Calls `found` with the number of each name of `row` that has one.
    #[inline]
    pub fn find_all(&self, row: Attributes, mut found: impl FnMut(u32)) {
        if self.len() > self.sieve.0.len() / 8 {
            return row.bytes().filter_map(|name| self.get(name)).for_each(found);
        }
        row.bytes().for_each(|name| {
            if self.sieve.0[Sieve::place(name)] {
                std::hint::cold_path();
                self.get(name).map(&mut found);
            }
        });
    }

    /// The number of `name`, which is the next one if the name is new.
    #[inline]
    pub fn insert(&mut self, name: &str) -> u32 {
        let Vocabulary { text, ends, table, hasher, sieve } = self;
        let hashed = hash(hasher, name.as_bytes());
        let is_it = |entry: &Entry| are_equal(entry.name(text), name.as_bytes());
        if let Some(entry) = table.find(hashed, is_it) {
            return entry.number;
        }
        let (number, start) = (ends.len() as u32, text.len() as u32);
        text.push_str(name);
        ends.push(text.len() as u32);
        sieve.0[Sieve::place(name.as_bytes())] = true;
        let entry = Entry { number, start, end: text.len() as u32 };
        table.insert_unique(hashed, entry, |entry| hash(hasher, entry.name(text)));
        number
    }

    /// Makes room for so many more names.
    pub fn reserve(&mut self, names: usize) {
        self.table.reserve(names, |entry| hash(&self.hasher, entry.name(&self.text)));
    }

    pub fn name(&self, number: usize) -> &str {
        let start = number.checked_sub(1).map_or(0, |last| self.ends[last]);
        &self.text[start as usize..self.ends[number] as usize]
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.len()).map(|number| self.name(number))
    }

    /// Keeps the names for which `keep` is true, and numbers them afresh.
    pub fn retain(&mut self, keep: &[bool]) {
        let mut table = std::mem::take(&mut self.table);
        table.clear();
        let old = std::mem::replace(self, Vocabulary { table, ..Default::default() });
        for (name, _) in old.names().zip(keep).filter(|(_, keep)| **keep) {
            self.insert(name);
        }
    }
}

/// Most names are short, and a call to `memcmp` takes longer than comparing their two ends.
#[inline(always)]
fn are_equal(a: &[u8], b: &[u8]) -> bool {
    fn ends_agree<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        (a.first_chunk::<N>() == b.first_chunk()) & (a.last_chunk::<N>() == b.last_chunk())
    }
    a.len() == b.len()
        && match a.len() {
            2..4 => ends_agree::<2>(a, b),
            4..=8 => ends_agree::<4>(a, b),
            9..=16 => ends_agree::<8>(a, b),
            _ => a == b,
        }
}

#[inline(always)]
fn hash(hasher: &DefaultHashBuilder, name: &[u8]) -> u64 {
    let mut hasher = hasher.build_hasher();
    std::hash::Hasher::write(&mut hasher, name);
    std::hash::Hasher::finish(&hasher)
}
