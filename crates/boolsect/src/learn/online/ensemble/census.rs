//! From rows of names to columns: which few attributes are worth offering to the fitter.

use itertools::Itertools;

use super::sample::Example;
use super::vocabulary::Vocabulary;
use crate::fit::Mask;

/// The number of attributes that are offered, besides those that the rules in force ask for.
const COLUMNS: usize = 256;

/// Rows counted by what the rules predict, and then by label.
type Counts = [[u16; 2]; 2];

/// The attributes of a sample, each with the rows that it occurs in counted.
pub(super) struct Census {
    attributes: Vocabulary,
    counts: Vec<Counts>,
    totals: Counts,
    /// The attributes of every row, end to end, and where each row's end.
    occurrences: Vec<u32>,
    ends: Vec<usize>,
    /// The attributes of the rules are the first so many.
    in_use: usize,
}

impl Census {
    pub fn take<'a>(rows: &[&Example], in_use: impl Iterator<Item = &'a str>) -> Census {
        let mut attributes = Vocabulary::default();
        attributes.reserve(rows.iter().map(|row| row.attributes.bytes()).sum::<usize>() / 32);
        in_use.for_each(|name| _ = attributes.insert(name));
        let in_use = attributes.len();
        let (counts, totals, occurrences, ends) = Default::default();
        let mut census = Census { attributes, counts, totals, occurrences, ends, in_use };
        census.counts.resize(in_use, Counts::default());
        let mut last_row = vec![u16::MAX; in_use];
        for (row, example) in rows.iter().enumerate() {
            let label = usize::from(example.label);
            let prediction = usize::from(example.prediction());
            census.totals[prediction][label] += 1;
            example.attributes.get().iter().for_each(|name| {
                let number = census.attributes.insert(name) as usize;
                if number == last_row.len() {
                    last_row.push(u16::MAX);
                    census.counts.push(Counts::default());
                }
                if std::mem::replace(&mut last_row[number], row as u16) != row as u16 {
                    census.counts[number][prediction][label] += 1;
                    census.occurrences.push(number as u32);
                }
            });
            census.ends.push(census.occurrences.len());
        }
        census
    }

    /// The number of attributes of all the rows.
    pub fn occurrences(&self) -> usize {
        self.occurrences.len()
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.attributes.get(name.as_bytes()).map(|attribute| attribute as usize)
    }

    pub fn name(&self, attribute: usize) -> &str {
        self.attributes.name(attribute)
    }

    fn frequency(&self, attribute: usize) -> usize {
        self.counts[attribute].as_flattened().iter().map(|&count| usize::from(count)).sum()
    }

    /// The attributes of the rules, in their order, and then the most promising others: by turns,
    /// those that tell most about the rules' errors, those that tell most about the label, and the
    /// commonest, since these can matter together while telling nothing alone.
    pub fn candidates(&self) -> Vec<usize> {
        // An attribute of one row can only serve to explain that row.
        let others = (self.in_use..self.counts.len())
            .filter(|&a| self.frequency(a) > 1 || self.counts[a][0][1] > 0)
            .filter(|&a| {
                self.attributes.key_of(a).is_none_or(|key| self.counts[key] != self.counts[a])
            })
            .collect_vec();
        let n_ln_n = (0..=self.ends.len()).map(|n| n as f32 * (n.max(1) as f32).ln()).collect_vec();
        let information = |with, all| information(with, all, &n_ln_n);
        let by_label = |counts: Counts| [0, 1].map(|label| counts[0][label] + counts[1][label]);
        let best = |merit: &dyn Fn(usize) -> f32| {
            // The bits of floats that are not negative are in the same order as the floats.
            let ranked = others.iter().map(|&a| (merit(a).to_bits(), std::cmp::Reverse(a)));
            ranked.k_largest_relaxed(COLUMNS).map(|(_, a)| a.0).collect_vec()
        };
        let errors =
            best(&|a| (0..2).map(|p| information(self.counts[a][p], self.totals[p])).sum());
        let labels = best(&|a| information(by_label(self.counts[a]), by_label(self.totals)));
        let commonest = best(&|a| self.frequency(a) as f32);
        let by_turns = itertools::izip!(errors, labels, commonest).flat_map(<[usize; 3]>::from);
        (0..self.in_use).chain(by_turns.unique().take(COLUMNS)).collect()
    }

    /// The prior chance of each of `columns` to be named by a literal. It falls with an
    /// attribute's rank by frequency, so the rare ones, which are many, need more evidence.
    pub fn chances(&self, columns: &[usize]) -> Vec<f64> {
        let mut as_frequent = vec![0; self.ends.len() + 2];
        (0..self.counts.len()).for_each(|attribute| as_frequent[self.frequency(attribute)] += 1);
        (0..=self.ends.len()).rev().for_each(|count| as_frequent[count] += as_frequent[count + 1]);
        columns.iter().map(|&a| self.chance(as_frequent[self.frequency(a)])).collect()
    }

    /// The prior chance of a test with this `rank`.
    pub fn chance(&self, rank: usize) -> f64 {
        1.0 / ((1.0 + (self.counts.len().max(1) as f64).ln()) * rank as f64)
    }

    /// The rows in which each of these attributes, which differ, is present.
    pub fn masks(&self, attributes: &[Option<usize>]) -> Vec<Mask> {
        // All others share one more column, which spares a branch that could not be predicted.
        let mut column_of = vec![attributes.len() as u32; self.counts.len()];
        for (attribute, column) in attributes.iter().zip(0..) {
            attribute.iter().for_each(|&attribute| column_of[attribute] = column);
        }
        let mut masks = vec![Mask::of(self.ends.len(), []); attributes.len() + 1];
        let rows = std::iter::once(&0).chain(&self.ends).tuple_windows();
        for (row, (&start, &end)) in rows.enumerate() {
            for &attribute in &self.occurrences[start..end] {
                masks[column_of[attribute as usize] as usize].insert(row);
            }
        }
        masks.pop();
        masks
    }
}

/// How much an attribute tells about the label, in nats over all rows: its rows have the labels
/// `with`, among `all`.
fn information(with: [u16; 2], all: [u16; 2], n_ln_n: &[f32]) -> f32 {
    let entropy = |[zeros, ones]: [u16; 2]| {
        let term = |count: u16| n_ln_n[usize::from(count)];
        term(zeros + ones) - term(zeros) - term(ones)
    };
    (entropy(all) - entropy(with) - entropy([all[0] - with[0], all[1] - with[1]]))
        .max(f32::MIN_POSITIVE)
}
