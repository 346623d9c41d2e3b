//! Teachers that count, remember or show what passes to another.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Answer, Kind, Query, Stop, Teacher};
use crate::Cancel;
use crate::logic::{Assignment, SparseAssignment};

/// How many queries were answered.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// The number of each kind that was asked at all.
    pub by_kind: BTreeMap<Kind, u64>,
    /// How many were answered with a counterexample. In the mistake-bound model, the mistakes.
    pub counterexamples: u64,
}

impl Counts {
    /// The queries of all kinds.
    pub fn total(&self) -> u64 {
        self.by_kind.values().sum()
    }
}

/// Counts the queries that a teacher answers.
#[derive(Clone, Debug)]
pub struct Counting<T> {
    teacher: T,
    counts: Counts,
    limit: u64,
}

impl<T> Counting<T> {
    /// Counts without limit.
    pub fn new(teacher: T) -> Self {
        Self::up_to(u64::MAX, teacher)
    }

    /// Counts, and after `limit` queries stops with [`Stop::QueryLimit`].
    pub fn up_to(limit: u64, teacher: T) -> Self {
        Counting { teacher, counts: Counts::default(), limit }
    }

    /// The counts so far.
    pub fn counts(&self) -> &Counts {
        &self.counts
    }
}

impl<T: Teacher> Teacher for Counting<T> {
    fn vars(&self) -> usize {
        self.teacher.vars()
    }

    fn ask(&mut self, query: Query) -> Result<Answer, Stop> {
        if self.counts.total() >= self.limit {
            return Err(Stop::QueryLimit(self.limit));
        }
        let answer = self.teacher.ask(query)?;
        *self.counts.by_kind.entry(query.kind()).or_default() += 1;
        self.counts.counterexamples += u64::from(matches!(answer, Answer::Counterexample(_)));
        Ok(answer)
    }

    fn cancellation(&self) -> Cancel {
        self.teacher.cancellation()
    }

    fn is_exact(&self) -> bool {
        self.teacher.is_exact()
    }
}

/// Shows each query and its answer to a callback, whose error stops the learner.
#[derive(Clone, Debug)]
pub struct Tracing<T, F> {
    teacher: T,
    trace: F,
}

impl<T, F: FnMut(Query, &Answer) -> Result<(), Stop>> Tracing<T, F> {
    /// Wraps `teacher`.
    pub fn new(teacher: T, trace: F) -> Self {
        Tracing { teacher, trace }
    }
}

impl<T: Teacher, F: FnMut(Query, &Answer) -> Result<(), Stop>> Teacher for Tracing<T, F> {
    fn vars(&self) -> usize {
        self.teacher.vars()
    }

    fn ask(&mut self, query: Query) -> Result<Answer, Stop> {
        let answer = self.teacher.ask(query)?;
        (self.trace)(query, &answer)?;
        Ok(answer)
    }

    fn cancellation(&self) -> Cancel {
        self.teacher.cancellation()
    }

    fn is_exact(&self) -> bool {
        self.teacher.is_exact()
    }
}

/// The cache takes in nothing more once it holds about this many bytes.
const CACHE_BYTES: usize = 64 << 20;

/// An assignment that takes more room than this is hardly ever asked about twice.
const KEY_BYTES: usize = 8 << 10;

/// A hypothesis is tried on so many of the latest counterexamples. Trying all would take longer
/// than the teacher does, and the older ones seldom refute it.
const RECENT: usize = 128;

/// Answers from memory what it can: a membership query on an assignment whose value it has seen,
/// and any other query that a recent counterexample refutes. It holds at most 64 MB.
#[derive(Clone, Debug)]
pub struct Caching<T> {
    teacher: T,
    values: FxHashMap<Key, bool>,
    counterexamples: Vec<(Assignment, bool)>,
    bytes: usize,
}

/// An assignment in the smaller of its two forms. Among a million variables, most are sparse.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Key {
    Dense(Assignment),
    Sparse(SparseAssignment),
}

impl Key {
    fn new(x: &Assignment) -> Key {
        if x.count_ones() < x.words().len() { Key::Sparse(x.into()) } else { Key::Dense(x.clone()) }
    }

    fn bytes(&self) -> usize {
        64 + match self {
            Key::Dense(x) => size_of_val(x.words()),
            Key::Sparse(x) => size_of_val(x.ones()),
        }
    }
}

impl<T> Caching<T> {
    /// Wraps `teacher`.
    pub fn new(teacher: T) -> Self {
        Caching { teacher, values: FxHashMap::default(), counterexamples: Vec::new(), bytes: 0 }
    }

    fn remember(&mut self, key: Key, value: bool) {
        if self.bytes < CACHE_BYTES && key.bytes() < KEY_BYTES {
            self.bytes += key.bytes();
            self.values.insert(key, value);
        }
    }
}

impl<T: Teacher> Teacher for Caching<T> {
    fn vars(&self) -> usize {
        self.teacher.vars()
    }

    fn ask(&mut self, query: Query) -> Result<Answer, Stop> {
        self.teacher.cancellation().check()?;
        if let Query::Membership(x) = query {
            let key = Key::new(x);
            if let Some(&value) = self.values.get(&key) {
                return Ok(Answer::Value(value));
            }
            let value = self.teacher.membership(x)?;
            self.remember(key, value);
            return Ok(Answer::Value(value));
        }
        let mut earlier = self.counterexamples.iter().rev().take(RECENT);
        if let Some((x, _)) = earlier.find(|(x, label)| query.claim(x) == Some(!label)) {
            return Ok(Answer::Counterexample(x.clone()));
        }
        let Some((x, label)) = self.teacher.refute(query)? else { return Ok(Answer::Yes) };
        self.remember(Key::new(&x), label);
        if self.bytes < CACHE_BYTES {
            self.bytes += size_of_val(x.words());
            self.counterexamples.push((x.clone(), label));
        }
        Ok(Answer::Counterexample(x))
    }

    fn cancellation(&self) -> Cancel {
        self.teacher.cancellation()
    }

    fn is_exact(&self) -> bool {
        self.teacher.is_exact()
    }
}
