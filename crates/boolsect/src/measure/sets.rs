//! Version spaces as bit sets, and the one loop that every search spends its time in.

use std::hash::Hash;
use std::ops::Range;

use multiversion::multiversion;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Stopped;

/// A set of numbers: the words that are not zero, each with its place, in order. Deep in a search
/// few concepts are left, and then a set costs little however large the class is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Set(SmallVec<[(u32, u64); 3]>);

impl Set {
    pub fn full(len: usize) -> Set {
        (0..len).collect()
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.0.iter().map(|(_, word)| word.count_ones() as usize).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> + '_ {
        self.0.iter().flat_map(|&(place, word)| elements(place, word))
    }

    #[inline]
    pub fn contains(&self, element: usize) -> bool {
        let at = self.0.binary_search_by_key(&((element / 64) as u32), |word| word.0);
        at.is_ok_and(|at| self.0[at].1 >> (element % 64) & 1 == 1)
    }

    /// The elements in `range`, which is not empty.
    pub fn within(&self, range: Range<usize>) -> Set {
        let words_before = |place: usize| self.0.partition_point(|word| (word.0 as usize) < place);
        let words = &self.0[words_before(range.start / 64)..words_before(range.end.div_ceil(64))];
        let below = |end: usize, place: u32| match end.saturating_sub(64 * place as usize) {
            64.. => !0u64,
            bits => (1 << bits) - 1,
        };
        let words =
            words.iter().map(|&(p, w)| (p, w & below(range.end, p) & !below(range.start, p)));
        Set(words.filter(|word| word.1 != 0).collect())
    }

    /// The least element from `start` on.
    #[inline]
    pub fn first_from(&self, start: usize) -> Option<usize> {
        let later = &self.0[self.0.partition_point(|word| (word.0 as usize) < start / 64)..];
        later.iter().find_map(|&(place, word)| {
            let word = if place as usize == start / 64 { word & !0 << (start % 64) } else { word };
            (word != 0).then(|| 64 * place as usize + word.trailing_zeros() as usize)
        })
    }

    /// The elements to `keep`, found without a branch on it.
    #[inline]
    pub fn filtered(&self, keep: impl Fn(usize) -> bool) -> Set {
        let words = self.0.iter().map(|&(place, mut rest)| {
            let mut kept = 0;
            while rest != 0 {
                let bit = rest.trailing_zeros();
                kept |= u64::from(keep(64 * place as usize + bit as usize)) << bit;
                rest &= rest - 1;
            }
            (place, kept)
        });
        Set(words.filter(|word| word.1 != 0).collect())
    }

    /// Adds a number larger than all that are there.
    pub fn push(&mut self, element: usize) {
        let (place, bit) = ((element / 64) as u32, 1 << (element % 64));
        match self.0.last_mut() {
            Some(last) if last.0 == place => last.1 |= bit,
            _ => self.0.push((place, bit)),
        }
    }

    pub fn is_subset(&self, other: &Set) -> bool {
        let mut others = other.0.iter();
        self.0.iter().all(|(place, word)| {
            others.find(|other| other.0 == *place).is_some_and(|other| word & !other.1 == 0)
        })
    }

    /// This part of `whole`, with the elements of `whole` numbered 0, 1, 2 and so on.
    pub fn ranks_in(&self, whole: &Set) -> Set {
        let (mut ranks, mut passed) = (Set::default(), 0);
        let mut words = self.0.iter().peekable();
        for &(place, all) in &whole.0 {
            let mut rest = words.next_if(|word| word.0 == place).map_or(0, |word| word.1);
            while rest != 0 {
                let below = !rest & (rest - 1);
                ranks.push(passed + (all & below).count_ones() as usize);
                rest &= rest - 1;
            }
            passed += all.count_ones() as usize;
        }
        ranks
    }

    #[inline]
    fn masked(&self, mask: impl Fn(usize) -> u64) -> Set {
        let mut kept = SmallVec::with_capacity(self.0.len());
        for &(place, word) in &self.0 {
            let word = word & mask(place as usize);
            if word != 0 {
                kept.push((place, word));
            }
        }
        Set(kept)
    }
}

#[inline]
fn elements(place: u32, mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros())?;
        word &= word - 1;
        Some(64 * place as usize + bit as usize)
    })
}

/// What a [`Memo`] looks up by.
pub(super) trait Key: Clone + Eq + Hash {
    fn heap_bytes(&self) -> usize;
}

impl Key for Set {
    fn heap_bytes(&self) -> usize {
        if self.0.spilled() { 16 * (self.0.capacity() + 1) } else { 0 }
    }
}

/// The numbers must come in increasing order.
impl FromIterator<usize> for Set {
    fn from_iter<I: IntoIterator<Item = usize>>(elements: I) -> Set {
        let mut set = Set::default();
        elements.into_iter().for_each(|element| set.push(element));
        set
    }
}

/// Many sets, stored so that all of them can be met with one [`Set`] at once.
#[derive(Clone)]
pub(super) struct Family {
    len: usize,
    /// The first word of every member, then the second word of every member, and so on.
    words: Vec<u64>,
}

impl Family {
    /// `len` empty sets of numbers below `universe`.
    pub fn new(len: usize, universe: usize) -> Family {
        Family { len, words: vec![0; len * universe.div_ceil(64)] }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn insert(&mut self, member: usize, element: usize) {
        self.words[element / 64 * self.len + member] |= 1 << (element % 64);
    }

    /// [`Family::insert`] without a branch, for conditions that cannot be predicted.
    pub fn insert_if(&mut self, condition: bool, member: usize, element: usize) {
        self.words[element / 64 * self.len + member] |= u64::from(condition) << (element % 64);
    }

    pub fn insert_all(&mut self, member: usize, set: &Set) {
        set.0
            .iter()
            .for_each(|&(place, word)| self.words[place as usize * self.len + member] |= word);
    }

    pub fn contains(&self, member: usize, element: usize) -> bool {
        self.words[element / 64 * self.len + member] >> (element % 64) & 1 == 1
    }

    /// The family of just these members, numbered afresh.
    pub fn select(&self, members: &[usize]) -> Family {
        let layers = self.words.chunks(self.len.max(1));
        let words = layers.flat_map(|layer| members.iter().map(|&member| layer[member])).collect();
        Family { len: members.len(), words }
    }

    /// The part of `set` in `member`.
    #[inline]
    pub fn meet(&self, member: usize, set: &Set) -> Set {
        set.masked(|place| self.words[place * self.len + member])
    }

    /// The same, one element at a time.
    #[inline]
    pub fn within(&self, member: usize, set: &Set) -> impl Iterator<Item = usize> {
        let words = set.0.iter();
        words.flat_map(move |&(p, word)| {
            elements(p, word & self.words[p as usize * self.len + member])
        })
    }

    /// The part of `set` outside `member`.
    #[inline]
    pub fn miss(&self, member: usize, set: &Set) -> Set {
        set.masked(|place| !self.words[place * self.len + member])
    }

    /// The part of `set` in at least one of `members`.
    pub fn meet_any(&self, members: &[usize], set: &Set) -> Set {
        set.masked(|place| members.iter().fold(0, |any, m| any | self.words[place * self.len + m]))
    }

    /// Fills `sizes` with how much of `set` each member holds, and returns the work done.
    #[inline]
    pub fn sizes(&self, set: &Set, sizes: &mut Vec<u32>) -> usize {
        sizes.clear();
        sizes.resize(self.len, 0);
        add_sizes(&self.words, &set.0, sizes);
        50 + self.len * (set.0.len() + 4) / 4
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512vpopcntdq", "x86_64+avx2+popcnt"))]
fn add_sizes(words: &[u64], set: &[(u32, u64)], sizes: &mut [u32]) {
    for &(place, word) in set {
        let layer = &words[place as usize * sizes.len()..];
        for (size, member) in sizes.iter_mut().zip(layer) {
            *size += (member & word).count_ones();
        }
    }
}

/// What is known of each version space, within a limit on memory.
pub(super) struct Memo<T, K = Set> {
    known: FxHashMap<K, T>,
    heap_bytes: usize,
    /// What each value holds on the heap.
    value_bytes: usize,
    pub limit: usize,
    /// Which entries must stay when room is made.
    precious: fn(&T) -> bool,
}

impl<T: Clone, K: Key> Memo<T, K> {
    pub fn new(limit: usize, precious: fn(&T) -> bool) -> Self {
        Memo { known: FxHashMap::default(), heap_bytes: 0, value_bytes: 0, limit, precious }
    }

    pub fn with_values_of(self, value_bytes: usize) -> Self {
        Memo { value_bytes, ..self }
    }

    #[inline]
    pub fn get(&self, set: &K) -> Option<T> {
        self.get_ref(set).cloned()
    }

    #[inline]
    pub fn get_ref(&self, set: &K) -> Option<&T> {
        self.known.get(set)
    }

    pub fn insert(&mut self, set: &K, value: T) -> Result<(), Stopped> {
        if let Some(known) = self.known.get_mut(set) {
            *known = value;
            return Ok(());
        }
        // A table that grows holds its old and its new slots for a moment.
        let growth = if self.known.len() == self.known.capacity() { 3 } else { 1 };
        let slots = growth * self.known.capacity() * 8 / 7;
        if slots * (size_of::<(K, T)>() + 1) + self.heap_bytes > self.limit {
            self.make_room()?;
        }
        let key = set.clone();
        self.heap_bytes += key.heap_bytes() + self.value_bytes;
        self.known.insert(key, value);
        Ok(())
    }

    fn make_room(&mut self) -> Result<(), Stopped> {
        let before = self.known.len();
        let kept: Vec<_> = self.known.drain().filter(|(_, value)| (self.precious)(value)).collect();
        self.heap_bytes = kept.iter().map(|(set, _)| set.heap_bytes() + self.value_bytes).sum();
        self.known.extend(kept);
        if 2 * self.known.len() > before { Err(Stopped::Memory) } else { Ok(()) }
    }
}
