//! Which of some conditions hold in a row.

use std::mem::take;

use super::Condition;
use super::spotter::Spotter;
use super::vocabulary::Vocabulary;
use crate::learn::online::Attributes;

/// A set of the conditions, one bit each.
pub(super) type Set = u128;

#[derive(Clone, Debug, Default)]
pub(super) struct Matcher {
    names: Vocabulary,
    spotter: Option<Spotter>,
    /// For each name, the conditions that need it absent, and those that need it present.
    needs: Vec<[Set; 2]>,
    /// The thresholds: the name of the number, the cut, and the same two sets.
    cuts: Vec<(usize, f64, [Set; 2])>,
    /// Whether the row in hand has each name, and its number of that name.
    present: Vec<bool>,
    numbers: Vec<Option<f64>>,
}

impl Matcher {
    /// For up to 128 conditions.
    pub fn new<'a>(conditions: impl Iterator<Item = &'a Condition>) -> Matcher {
        let (mut names, mut needs, mut cuts) = (Vocabulary::default(), Vec::new(), Vec::new());
        for (condition, i) in conditions.zip(0..Set::BITS) {
            for (test, holds) in &condition.0 {
                let name = names.insert(&test.name) as usize;
                needs.resize(names.len(), [0; 2]);
                match test.above {
                    Some(cut) => {
                        cuts.push((name, cut, [!holds, *holds].map(|x| Set::from(x) << i)))
                    }
                    None => needs[name][usize::from(*holds)] |= 1 << i,
                }
            }
        }
        let (present, numbers) = (vec![false; names.len()], vec![None; names.len()]);
        Matcher { spotter: Spotter::new(&names), names, needs, cuts, present, numbers }
    }

    /// The conditions that fail in `row`.
    #[inline]
    pub fn failing(&mut self, mut row: Attributes) -> Set {
        let mut found = |name: u32| self.present[name as usize] = true;
        if let Some(spotter) = &self.spotter {
            let words = take(&mut row.words);
            spotter.candidates(words, |word| self.names.get(word).into_iter().for_each(&mut found));
        }
        self.names.find_all(row, found);
        let by_cuts = if self.cuts.is_empty() { 0 } else { self.failing_cuts(row) };
        // This has no branch: one that cannot be predicted costs more than all the rest.
        let names = self.needs.iter().zip(&mut self.present);
        names.fold(by_cuts, |set, (needs, present)| set | needs[usize::from(!take(present))])
    }

    fn failing_cuts(&mut self, row: Attributes) -> Set {
        self.numbers.fill(None);
        for (name, value) in row.numbers() {
            if let Some(name) = self.names.get(name.as_bytes()) {
                let number = &mut self.numbers[name as usize];
                *number = Some(number.map_or(value, |other| other.max(value)));
            }
        }
        self.cuts.iter().fold(0, |set, &(name, cut, needs)| {
            let number = self.numbers[name].unwrap_or(self.present[name].into());
            set | needs[usize::from(number <= cut)]
        })
    }
}
