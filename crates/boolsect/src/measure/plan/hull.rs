//! The answers that some cases have in common. A question with such an answer may keep them all
//! together, and so is no first step towards telling them apart.

use std::ops::Range;

use itertools::Itertools;
use smallvec::SmallVec;

use super::cases::Cases;

#[derive(Clone)]
pub(super) struct Hull {
    /// A bit for each member of [`Cases::answers`] that holds all the cases.
    answers: SmallVec<[u64; 4]>,
    /// For each ordered test, their least and greatest known outcomes.
    spans: Vec<(u32, u32)>,
}

impl Hull {
    /// Makes it the hull of the cases of both.
    #[inline]
    pub fn extend(&mut self, other: &Hull) {
        self.answers.iter_mut().zip(&other.answers).for_each(|(ours, theirs)| *ours &= theirs);
        for (ours, theirs) in self.spans.iter_mut().zip(&other.spans) {
            *ours = (ours.0.min(theirs.0), ours.1.max(theirs.1));
        }
    }

    pub fn heap_bytes(&self) -> usize {
        8 * (self.spans.len() + if self.answers.spilled() { self.answers.len() } else { 0 })
    }
}

/// Where a hull says what it knows of a test.
#[derive(Clone, Copy)]
enum Place {
    Bits { word: usize, mask: u64 },
    Span(usize),
    Nowhere,
}

/// The hull of each case.
pub(super) struct Hulls {
    of_cases: Vec<Hull>,
    places: Vec<Place>,
}

impl Hulls {
    pub fn new(cases: &Cases) -> Hulls {
        let ordered = cases.tests.iter().positions(|test| test.ordered).collect_vec();
        let place = |test: usize| match cases.first_answers[test] {
            Some(first) => {
                let ones = u64::MAX >> (64 - cases.tests[test].outcomes.len());
                Place::Bits { word: first / 64, mask: ones << (first % 64) }
            }
            None => ordered.binary_search(&test).map_or(Place::Nowhere, Place::Span),
        };
        let hull = |case: usize| {
            let mut answers = SmallVec::from_elem(0, cases.answers.len().div_ceil(64));
            for answer in (0..cases.answers.len()).filter(|&a| cases.answers.contains(a, case)) {
                answers[answer / 64] |= 1 << (answer % 64);
            }
            let span = |&test: &usize| match cases.cells[test][case] {
                cell if cases.tests[test].is_open(cell) => (u32::MAX, 0),
                cell => (cell, cell),
            };
            Hull { answers, spans: ordered.iter().map(span).collect() }
        };
        let of_cases = (0..cases.rows.len()).map(hull).collect();
        Hulls { of_cases, places: (0..cases.tests.len()).map(place).collect() }
    }

    /// The hull of one case or more.
    #[inline]
    pub fn of(&self, cases: &[usize]) -> Hull {
        let mut hull = self.of_cases[cases[0]].clone();
        cases[1..].iter().for_each(|&case| hull.extend(&self.of_cases[case]));
        hull
    }

    /// About how many tests rule out `other` on the way to `case`.
    #[inline]
    pub fn distance(&self, case: usize, other: usize) -> u32 {
        let (ours, theirs) = (&self.of_cases[case], &self.of_cases[other]);
        let answers = ours.answers.iter().zip(&theirs.answers).map(|(a, b)| (a & !b).count_ones());
        let spans = ours.spans.iter().zip(&theirs.spans).map(|(a, b)| u32::from(a != b));
        answers.sum::<u32>() + spans.sum::<u32>()
    }

    /// Those `cuts` of `test` that may part the cases of `hull`. An unordered test has the cut 0.
    #[inline]
    pub fn splitting(&self, hull: &Hull, test: usize, cuts: &Range<u32>) -> Range<u32> {
        match self.places[test] {
            Place::Bits { word, mask } if hull.answers[word] & mask != 0 => 0..0,
            Place::Span(i) => cuts.start.max(hull.spans[i].0)..cuts.end.min(hull.spans[i].1),
            _ => cuts.clone(),
        }
    }
}
