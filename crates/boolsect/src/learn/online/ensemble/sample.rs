//! The rows that rules are fitted to: a bounded random sample, and the mistakes that it lacks.

use rand::RngExt;

use crate::learn::online::rows::OwnedAttributes;

/// The most rows in the random sample, however short they are.
const MOST_ROWS: usize = 16_384;

/// At least one row in this many enters the sample, so that old rows leave it in the end.
const SPARSEST: usize = 128;

/// How many mistakes are kept outside the random sample, among those that the rules still make and
/// among those that they have been changed to avoid. Under noise the former are all wrong labels.
const MOST_MISTAKES: [usize; 2] = [128, 384];

/// So many false alarms are always kept, since they may show a rare exception to a rule.
const FEW_FALSE_ALARMS: usize = 6;

#[derive(Clone, Debug)]
pub(crate) struct Example {
    /// Its number in the stream, from 1.
    pub row: u64,
    pub label: bool,
    /// Whether the rules got it wrong when it came.
    pub was_mistake: bool,
    /// Whether they get it right now.
    pub is_fitted: bool,
    pub attributes: OwnedAttributes,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Sample {
    random: Vec<Example>,
    mistakes: Vec<Example>,
    /// The number of rows that `random` was drawn from.
    pub offered: usize,
    /// The memory that each list takes.
    bytes: [usize; 2],
}

impl Example {
    /// What the rules now make of it.
    pub fn prediction(&self) -> bool {
        self.label == self.is_fitted
    }
}

impl Sample {
    pub fn new(random: Vec<Example>, mistakes: Vec<Example>, offered: usize) -> Self {
        let bytes =
            [&random, &mistakes].map(|list| list.iter().map(|e| e.attributes.bytes()).sum());
        Sample { random, mistakes, offered, bytes }
    }

    /// The memory that a row takes, on average.
    pub fn row_bytes(&self) -> f64 {
        self.bytes[0] as f64 / self.random.len().max(1) as f64
    }

    /// The mistakes that were kept besides.
    pub fn mistakes(&self) -> &[Example] {
        &self.mistakes
    }

    /// The rows that were drawn at random.
    pub fn random(&self) -> &[Example] {
        &self.random
    }

    pub fn iter(&self) -> impl Iterator<Item = &Example> + Clone {
        self.random.iter().chain(&self.mistakes)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Example> {
        self.random.iter_mut().chain(&mut self.mistakes)
    }

    /// Reservoir sampling: whether the next row is drawn.
    pub fn draws(&mut self, rng: &mut impl RngExt) -> bool {
        self.offered = self.offered.saturating_add(1).min(SPARSEST * self.random.len().max(1));
        rng.random_range(0..self.offered) <= self.random.len()
    }

    /// Keeps a row that was `drawn`, or else is a mistake, within `room` bytes in all.
    pub fn keep(&mut self, example: Example, drawn: bool, room: usize, rng: &mut impl RngExt) {
        // One huge row must not drive out all the others.
        if example.attributes.bytes() > room / 16 {
            return;
        }
        if !drawn {
            return self.keep_mistake(example, room / 5);
        }
        self.bytes[0] += example.attributes.bytes();
        self.random.push(example);
        while self.random.len() > MOST_ROWS || self.bytes[0] > room / 5 * 4 {
            let old = self.random.swap_remove(rng.random_range(0..self.random.len()));
            self.bytes[0] -= old.attributes.bytes();
            if old.was_mistake && old.is_fitted {
                self.keep_mistake(old, room / 5);
            }
        }
    }

    fn keep_mistake(&mut self, example: Example, room: usize) {
        let is_fitted = example.is_fitted;
        self.bytes[1] += example.attributes.bytes();
        self.mistakes.push(example);
        loop {
            let alike = |example: &&Example| example.is_fitted == is_fitted;
            let count = self.mistakes.iter().filter(alike).count();
            let oldest = match () {
                _ if count > MOST_MISTAKES[usize::from(is_fitted)] => {
                    self.mistakes.iter().position(|example| alike(&example))
                }
                _ if self.bytes[1] > room || self.mistakes.len() > MOST_MISTAKES.iter().sum() => {
                    Some(0)
                }
                _ => None,
            };
            let Some(oldest) = oldest else { return };
            self.bytes[1] -= self.mistakes.remove(oldest).attributes.bytes();
        }
    }

    /// Drops the oldest false alarms if there are many beside the true ones. Every false alarm is
    /// kept and few true ones are, so a rare rule that is mostly right would soon look mostly wrong.
    pub fn limit_false_alarms(&mut self) {
        let true_alarms = self.iter().filter(|example| example.label && example.is_fitted).count();
        let is_false = |example: &Example| !example.label && !example.is_fitted;
        let count = self.mistakes.iter().filter(|example| is_false(example)).count();
        let excess = count.saturating_sub(FEW_FALSE_ALARMS.max(true_alarms / 8));
        for old in self.mistakes.extract_if(.., |example| is_false(example)).take(excess) {
            self.bytes[1] -= old.attributes.bytes();
        }
    }

    /// Takes out the rows from `row` on, as the sample of a stream that began there.
    pub fn split_off(&mut self, row: u64) -> Sample {
        let [random, mistakes] = [&mut self.random, &mut self.mistakes]
            .map(|list| list.extract_if(.., |example| example.row >= row).collect::<Vec<_>>());
        let Sample { random: old, mistakes: old_mistakes, offered, .. } = std::mem::take(self);
        *self = Sample::new(old, old_mistakes, offered);
        let offered = random.len();
        Sample::new(random, mistakes, offered)
    }

    /// The number of rows that the rules get wrong.
    pub fn unfitted(&self) -> usize {
        self.iter().filter(|example| !example.is_fitted).count()
    }

    pub fn is_sound(&self) -> bool {
        self.iter().count() <= MOST_ROWS + MOST_MISTAKES.iter().sum::<usize>()
    }
}
