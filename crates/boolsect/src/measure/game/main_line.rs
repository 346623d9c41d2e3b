//! The main line of a game, in which each query gets the answer that spares most.
//!
//! Ending it is a set cover, in which order plays no part. Where queries rule out few concepts it
//! is by far the longest line, and far easier to search than the game: the least cover is a lower
//! bound on the depth, and a small one is the backbone of a good strategy.

use itertools::Itertools;

use super::{Best, Board, Game, NOTHING, Verdict};
use crate::measure::budget::deeper;
use crate::measure::cover::{Cover, Swaps};
use crate::measure::sets::{Family, Set};
use crate::measure::{Budget, Stopped};

/// The effort with which the lines that branch off the main one are searched.
const SIDE_EFFORT: u32 = 16;

/// So many queries at the end of a cover may be replaced, since a cover takes no care that what
/// they rule out can still be told apart.
const LOOSE_END: usize = 8;

/// A cover that may leave more concepts than this is too slow to refute.
const MOST_SURVIVORS: u32 = 9;

/// A query, and the answer to it that spares most.
type Move = (usize, usize);

pub(super) struct MainLine {
    /// What each answer of the cover stands for.
    moves: Vec<Move>,
    cover: Cover,
    swaps: Option<Swaps>,
    /// The smallest cover so far, and whether a strategy is still to be made of it.
    smallest: Vec<usize>,
    is_new: bool,
}

impl MainLine {
    /// Whether a cover could still move a bound of `best`.
    pub fn is_open(&self, best: &Best) -> bool {
        !best.is_optimal() && (self.is_new || self.smallest.len() > best.lower)
    }

    /// Raises the lower bound for as long as no cover is that small.
    pub fn prove(&mut self, best: &mut Best, budget: &mut Budget) -> Result<(), Stopped> {
        while !best.is_optimal() && self.smallest.len() > best.lower {
            match self.cover.within(best.lower, budget)? {
                Some(cover) => (self.smallest, self.is_new) = (cover, true),
                None => best.lower += 1,
            }
        }
        Ok(())
    }

    /// Looks for smaller covers, down to the lower bound.
    pub fn shorten(&mut self, best: &Best, budget: &mut Budget) -> Result<(), Stopped> {
        if self.swaps.is_none() && self.smallest.len() > best.lower {
            self.swaps = Swaps::new(&self.cover, budget)?;
        }
        while let Some(swaps) = self.swaps.as_mut().filter(|_| self.smallest.len() > best.lower) {
            let cover = swaps.next(budget)?;
            if cover.len() < self.smallest.len() {
                (self.smallest, self.is_new) = (cover, true);
            }
        }
        Ok(())
    }
}

impl<B: Board> Game<B> {
    /// The main line from `alive`, until only so many `survivors` are left.
    pub(super) fn main_line(
        &mut self,
        alive: &Set,
        survivors: usize,
        budget: &mut Budget,
    ) -> Result<MainLine, Stopped> {
        let count = alive.len();
        budget.spend(self.board.kills(alive, count as u32, &mut self.kills))?;
        let queries = self.kills.iter().positions(|&kill| kill > 0).collect_vec();
        let (mut spared, mut moves) = (Family::new(queries.len(), count), vec![]);
        for (i, &query) in queries.iter().enumerate() {
            let parts = self.board.parts(alive, query);
            budget.spend(40 * parts.len() + 4 * count)?;
            let largest = parts.into_iter().max_by_key(|(_, part)| part.len());
            let (answer, part) = largest.unwrap_or_default();
            spared.insert_all(i, &part.ranks_in(alive));
            moves.push((query, answer));
        }
        let cover = Cover::new(spared, count, survivors, budget)?;
        let smallest = cover.any().unwrap_or_default().to_vec();
        Ok(MainLine { moves, cover, swaps: None, smallest, is_new: false })
    }

    /// Whether `depth` queries can end the main line from `alive`. The last one or two must find
    /// no more concepts than they can tell apart, which often asks more of those before them.
    pub(super) fn has_cover(
        &mut self,
        alive: &Set,
        depth: u32,
        budget: &mut Budget,
    ) -> Result<bool, Stopped> {
        for last in (0..3.min(depth as usize)).rev() {
            let Some(&survivors @ ..=MOST_SURVIVORS) = self.capacity.get(last) else { continue };
            let mut cover = self.main_line(alive, survivors as usize, budget)?.cover;
            if cover.within(depth as usize - last, budget)?.is_none() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Improves `best` by strategies that ask the queries of the smallest cover.
    pub(super) fn build_on(
        &mut self,
        line: &mut MainLine,
        all: &Set,
        best: &mut Best,
        budget: &mut Budget,
    ) -> Result<(), Stopped> {
        let Some(strategy) = best.strategy.as_ref().filter(|_| line.is_new) else {
            line.is_new = false;
            return Ok(());
        };
        let order = line.cover.ordered(line.smallest.clone(), budget)?;
        let moves = order.into_iter().map(|i| line.moves[i]).collect_vec();
        for depth in (moves.len()..strategy.depth).take(LOOSE_END) {
            if self.follow(all, &moves, depth as u32, budget)?.is_some() {
                self.write_out(all, best, budget)?;
                break;
            }
        }
        line.is_new = false;
        Ok(())
    }

    /// The depth, if it is at most `depth`, of a strategy for `alive` that starts with `moves`.
    fn follow(
        &mut self,
        alive: &Set,
        moves: &[Move],
        depth: u32,
        budget: &mut Budget,
    ) -> Result<Option<u32>, Stopped> {
        if moves.len() <= LOOSE_END || alive.len() <= depth as usize + 1 {
            return Ok(self.solve(alive, depth, SIDE_EFFORT, budget)?.depth());
        }
        let (query, usual) = moves[0];
        let mut parts = self.board.parts(alive, query);
        // The end of the main line is the likeliest to fail.
        parts.sort_by_key(|&(answer, _)| answer != usual);
        let mut deepest = 0;
        for (answer, part) in parts {
            budget.spend(100)?;
            let rest = if answer == usual { &moves[1..] } else { &[] };
            let Some(below) = deeper(|| self.follow(&part, rest, depth - 1, budget))? else {
                return Ok(None);
            };
            deepest = deepest.max(below);
        }
        let mut known = self.memo.get(alive).unwrap_or(NOTHING);
        if deepest + 1 < known.upper {
            (known.upper, known.query) = (deepest + 1, query as u32);
            self.memo.insert(alive, known)?;
        }
        Ok(Some(known.upper))
    }
}

impl Verdict {
    fn depth(self) -> Option<u32> {
        if let Verdict::Solved(depth) = self { Some(depth) } else { None }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::measure::game::Parts;
    use crate::measure::table::TableBoard;
    use crate::measure::{Table, Test};

    /// The least depth of a table of few tests, by trying them all.
    fn least_depth(board: &TableBoard, alive: &Set, tests: usize) -> u32 {
        let splits = (0..tests).map(|test| board.parts(alive, test)).filter(|p| p.len() > 1);
        let depth =
            |parts: Parts| parts.iter().map(|(_, part)| 1 + least_depth(board, part, tests)).max();
        splits.filter_map(depth).min().unwrap_or(0)
    }

    #[test]
    fn covers_refute_only_depths_that_are_too_small() -> Result<(), Stopped> {
        let (rng, budget) = (&mut crate::Random::seed_from_u64(1), &mut Budget::default());
        let mut by_the_last_tests = 0;
        for arity in [2, 2, 3].repeat(60) {
            let (rows, tests) = (rng.random_range(8..30), 7);
            let test = |_| Test {
                name: String::new(),
                outcomes: vec![String::new(); arity as usize],
                results: (0..rows)
                    .map(|_| u32::from(rng.random_bool(0.25)) * rng.random_range(1..arity))
                    .collect(),
                ..Test::default()
            };
            let table = Table::new(vec![String::new(); rows], (0..tests).map(test).collect());
            let table = table.expect("each test has a result for each row");
            let rows = table.groups().iter().map(|group| group[0]).collect_vec();
            let all = Set::full(rows.len());
            let mut game = Game::new(TableBoard::new(&table, rows), usize::MAX);
            let least = least_depth(&game.board, &all, tests);
            assert!(game.has_cover(&all, least, budget)?);
            let plain =
                game.main_line(&all, 1, budget)?.cover.within(least as usize - 1, budget)?;
            let is_refuted = !game.has_cover(&all, least - 1, budget)?;
            by_the_last_tests += usize::from(is_refuted && plain.is_some());
        }
        assert!(by_the_last_tests > 5, "{by_the_last_tests}");
        Ok(())
    }
}
