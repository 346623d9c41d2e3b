//! Udim at one function, and the clause that rules out every function that is no harder.

use rustc_hash::FxHashSet;

use super::HardestFunction;
use crate::logic::Lit;
use crate::measure::budget::deeper;
use crate::measure::game::{EXHAUSTIVE, Game, Verdict};
use crate::measure::problem::ProtocolBoard;
use crate::measure::sets::Set;
use crate::measure::{Budget, Finding, Stopped, TruthTable, Witness};

struct Escapes<'a> {
    legal: &'a [bool],
    answers: Vec<usize>,
    seen: FxHashSet<(Set, u32)>,
}

impl HardestFunction<'_> {
    /// [`HardestFunction::examine`] for Udim.
    pub(super) fn play(
        &mut self,
        f: &TruthTable,
        legal: &[bool],
        finding: &mut Finding,
        budget: &mut Budget,
    ) -> Result<Option<Vec<Lit>>, Stopped> {
        budget.spend(4 * self.problem.protocol().size())?;
        let mut game = Game::new(self.problem.board_with(legal), budget.memory / 4);
        let all = self.problem.all();
        while let Some(depth) = finding.open_lower() {
            if let Verdict::Needs(more) = game.solve(&all, depth as u32, EXHAUSTIVE, budget)? {
                finding.raise(more as usize, Witness::Function(f.clone()));
                continue;
            }
            let mut escapes = Escapes { legal, answers: vec![], seen: FxHashSet::default() };
            self.find_escapes(&mut game, all, depth as u32, &mut escapes, budget)?;
            return Ok(Some(escapes.answers.into_iter().map(|a| self.given(a)).collect()));
        }
        Ok(None)
    }

    /// Follows the strategy that `game` found, and collects the answers for which it is not
    /// prepared. It works for every function under which none of them is legal.
    fn find_escapes(
        &mut self,
        game: &mut Game<ProtocolBoard>,
        alive: Set,
        depth: u32,
        escapes: &mut Escapes,
        budget: &mut Budget,
    ) -> Result<(), Stopped> {
        let query = game.choice(&alive, budget)?.0.expect("the value is finite");
        let problem = self.problem;
        for answer in problem.protocol().answers_to(game.board.queries[query]) {
            if escapes.answers.contains(&answer) {
                continue;
            }
            let (part, memory) = (problem.spared.meet(answer, &alive), budget.memory / 4);
            let open_game =
                self.open_game.get_or_insert_with(|| Game::new(problem.board(), memory));
            if let Verdict::Solved(_) = open_game.solve(&part, depth - 1, 1, budget)? {
                continue;
            }
            if !escapes.legal[answer] {
                escapes.answers.push(answer);
            } else if escapes.seen.insert((part.clone(), depth)) {
                deeper(|| self.find_escapes(game, part, depth - 1, escapes, budget))?;
            }
        }
        Ok(())
    }
}
