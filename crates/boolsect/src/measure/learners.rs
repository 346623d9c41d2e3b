//! Learners and adversaries for any protocol (BCG's Theorems 1, 3 and 4).

use itertools::Itertools;

use super::game::{Best, Board, EXHAUSTIVE, Game, Verdict};
use super::problem::ProtocolBoard;
use super::sets::Set;
use super::{Budget, Problem, Step, Stopped, Strategy, TruthTable, Witness};

/// Chooses queries, by their numbers in the protocol.
pub trait Learner {
    /// The next query, when the concepts `alive` are still several; `None` to give up.
    fn ask(&mut self, alive: &[usize], budget: &mut Budget) -> Result<Option<usize>, Stopped>;

    /// Hears the answer to the last query.
    fn tell(&mut self, _answer: usize) {}
}

/// A learner's dialogue with a teacher.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dialogue {
    /// Each query with its answer.
    pub exchanges: Vec<(usize, usize)>,
    /// The concepts that fit every answer: the target alone, if it was learned.
    pub alive: Vec<usize>,
}

impl Problem<'_> {
    /// Lets `learner` ask until at most one concept is left. The `teacher` is given a query and
    /// the concepts still alive, and returns an answer.
    ///
    /// # Panics
    /// If the teacher's answer is not one of the query's.
    pub fn learn(
        &self,
        learner: &mut dyn Learner,
        mut teacher: impl FnMut(usize, &[usize]) -> usize,
        budget: &mut Budget,
    ) -> Result<Dialogue, Stopped> {
        let (mut exchanges, mut alive) = (vec![], (0..self.class().size()).collect_vec());
        while alive.len() > 1 {
            budget.spend(10 * alive.len())?;
            let Some(query) = learner.ask(&alive, budget)? else { break };
            let answer = teacher(query, &alive);
            assert!(
                self.protocol().answers_to(query).contains(&answer),
                "{answer} does not answer {query}"
            );
            learner.tell(answer);
            alive.retain(|&concept| self.spared.contains(answer, concept));
            exchanges.push((query, answer));
        }
        Ok(Dialogue { exchanges, alive })
    }

    /// The teacher who forces as many queries from any learner as `witness`, a scheme or a pair,
    /// certifies for AIdim (Theorem 3). It answers by the witness as long as that leaves a concept
    /// to be the target.
    pub fn adversary<'a>(
        &'a self,
        witness: &'a Witness,
    ) -> impl FnMut(usize, &[usize]) -> usize + 'a {
        move |query, alive| {
            let spares = |&a: &usize| alive.iter().filter(|&&c| self.spared.contains(a, c)).count();
            let planned = match *witness {
                Witness::Scheme { ref answers, .. } => answers.get(query).copied(),
                Witness::Pair([a, b]) => self.common_answer(query, a, b),
                _ => None,
            };
            let kindest = || self.protocol().answers_to(query).max_by_key(spares);
            planned
                .filter(|answer| spares(answer) > 0)
                .or_else(kindest)
                .expect("protocols are complete")
        }
    }
}

/// Theorem 1: at most Udim * floor(log |C|) queries. It takes the majority of the version space
/// for the target and plays Udim's game. Either that ends the search, or an answer contradicts the
/// majority and so halves the version space.
pub struct MajorityLearner<'a> {
    problem: &'a Problem<'a>,
    phase: Option<(TruthTable, Game<ProtocolBoard<'a>>)>,
}

impl<'a> MajorityLearner<'a> {
    /// A learner that has asked nothing yet.
    pub fn new(problem: &'a Problem<'a>) -> Self {
        MajorityLearner { problem, phase: None }
    }
}

impl Learner for MajorityLearner<'_> {
    fn ask(&mut self, alive: &[usize], budget: &mut Budget) -> Result<Option<usize>, Stopped> {
        let (_, game) = self.phase.get_or_insert_with(|| {
            let majority = self.problem.class().majority(alive.iter().copied());
            let board = self.problem.board_with(&self.problem.legal_under(&majority));
            (majority, Game::new(board, budget.memory))
        });
        let alive: Set = alive.iter().copied().collect();
        let mut depth = 1;
        while let Verdict::Needs(more) = game.solve(&alive, depth, EXHAUSTIVE, budget)? {
            depth = more;
        }
        Ok(game.choice(&alive, budget)?.0.map(|query| game.board.queries[query]))
    }

    fn tell(&mut self, answer: usize) {
        self.phase.take_if(|(majority, _)| !self.problem.protocol().answer(answer).eval(majority));
    }
}

/// Theorem 3: at most 2 * AIdim * ceil(ln |C|) queries. It asks the query of Lemma 2, which rules
/// out most if the answer agrees with the majority. Any other answer rules out half.
pub struct GreedyLearner<'a>(pub &'a Problem<'a>);

impl Learner for GreedyLearner<'_> {
    fn ask(&mut self, alive: &[usize], budget: &mut Budget) -> Result<Option<usize>, Stopped> {
        let majority = self.0.class().majority(alive.iter().copied());
        let mut board = self.0.board_with(&self.0.legal_under(&majority));
        let mut kills = vec![];
        budget.spend(board.kills(
            &alive.iter().copied().collect(),
            alive.len() as u32,
            &mut kills,
        ))?;
        Ok(kills
            .iter()
            .position_max()
            .filter(|&best| kills[best] > 0)
            .map(|best| board.queries[best]))
    }
}

/// Theorem 4: at most |C| - 1 queries. It asks what tells two of the concepts apart.
pub struct PairLearner<'a>(pub &'a Problem<'a>);

impl Learner for PairLearner<'_> {
    fn ask(&mut self, alive: &[usize], _: &mut Budget) -> Result<Option<usize>, Stopped> {
        let mut queries = 0..self.0.protocol().queries();
        Ok(queries.find(|&query| self.0.common_answer(query, alive[0], alive[1]).is_none()))
    }
}

/// The learner that follows a strategy. With the optimal one it asks at most LC queries.
#[derive(Clone)]
pub struct StrategyLearner {
    strategy: Strategy,
    step: Option<usize>,
}

impl StrategyLearner {
    /// The learner at the start of `strategy`.
    pub fn new(strategy: Strategy) -> Self {
        StrategyLearner { strategy, step: Some(0) }
    }

    /// The optimal learner, unless LC is infinite.
    pub fn optimal(problem: &Problem, budget: &mut Budget) -> Result<Option<Self>, Stopped> {
        let mut best = Best::default();
        if problem.inseparable_pair(budget)?.is_none() {
            Game::new(problem.board(), budget.memory).optimise(
                &problem.all(),
                &mut best,
                budget,
            )?;
        }
        Ok(best.strategy.map(StrategyLearner::new))
    }

    /// The most queries that it ever asks.
    pub fn depth(&self) -> usize {
        self.strategy.depth
    }

    fn asking(&self) -> Option<(usize, &[(usize, usize)])> {
        match self.strategy.steps.get(self.step?)? {
            Step::Ask { query, branches } => Some((*query, branches)),
            Step::Found(_) => None,
        }
    }
}

impl Learner for StrategyLearner {
    fn ask(&mut self, _: &[usize], _: &mut Budget) -> Result<Option<usize>, Stopped> {
        Ok(self.asking().map(|(query, _)| query))
    }

    fn tell(&mut self, answer: usize) {
        let branches = self.asking().map_or(&[][..], |(_, branches)| branches);
        self.step = branches.iter().find(|branch| branch.0 == answer).map(|branch| branch.1);
    }
}
