//! Splitting a hunk into single lines.

use std::collections::HashSet;

use itertools::Itertools;

use super::{Hunk, Texts, words};

/// Beyond so many pairs of an old and a new line, they are not compared.
const MOST_PAIRS: usize = 250_000;
/// The share of their words that two lines must have in common to count as one line, edited.
const ALIKE: f32 = 0.4;

impl Texts<'_> {
    /// The parts of a hunk that each replace, add or remove one line, from the top.
    pub fn lines(&self, hunk: &Hunk) -> Vec<Hunk> {
        let (mut parts, mut old, mut new) = (Vec::new(), hunk.old.start, hunk.new.start);
        let pairs = self.edited_lines(hunk).into_iter();
        for (old_end, new_end) in
            pairs.flat_map(|(a, b)| [(a, b), (a + 1, b + 1)]).chain([(hunk.old.end, hunk.new.end)])
        {
            // Equally many lines replace each other in turn. Otherwise the old go, and the new come.
            let in_turn = old_end - old == new_end - new;
            while old < old_end || new < new_end {
                let (goes, comes) = (old < old_end, in_turn || old == old_end);
                let part =
                    Hunk { old: old..old + usize::from(goes), new: new..new + usize::from(comes) };
                (old, new) = (part.old.end, part.new.end);
                parts.push(part);
            }
        }
        parts
    }

    /// The pairs of an old and a new line that, kept in order, are most alike in all.
    fn edited_lines(&self, hunk: &Hunk) -> Vec<(usize, usize)> {
        if hunk.old.len() * hunk.new.len() > MOST_PAIRS {
            return Vec::new();
        }
        let [old, new] = [&self.old[hunk.old.clone()], &self.new[hunk.new.clone()]].map(|lines| {
            let words = lines.iter().map(|line| words(line).map(|(_, word)| word).collect());
            words.collect::<Vec<HashSet<_>>>()
        });
        let likeness = |a: usize, b: usize| {
            if self.old[hunk.old.start + a].trim_ascii()
                == self.new[hunk.new.start + b].trim_ascii()
            {
                return if old[a].is_empty() { ALIKE } else { 1.0 };
            }
            let shared = old[a].intersection(&new[b]).count();
            let share = 2.0 * shared as f32 / (old[a].len() + new[b].len()).max(1) as f32;
            if share >= ALIKE { share } else { 0.0 }
        };

        // The best that can be had from each pair of lines on.
        let mut best = vec![vec![0f32; new.len() + 1]; old.len() + 1];
        for (a, b) in (0..old.len()).rev().cartesian_product((0..new.len()).rev()) {
            best[a][b] =
                (likeness(a, b) + best[a + 1][b + 1]).max(best[a + 1][b]).max(best[a][b + 1]);
        }
        let (mut pairs, mut a, mut b) = (Vec::new(), 0, 0);
        while a < old.len() && b < new.len() {
            if best[a][b] == best[a + 1][b] {
                a += 1;
            } else if best[a][b] == best[a][b + 1] {
                b += 1;
            } else {
                pairs.push((hunk.old.start + a, hunk.new.start + b));
                (a, b) = (a + 1, b + 1);
            }
        }
        pairs
    }
}
