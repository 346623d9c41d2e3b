//! The tests that identify a candidate of a table soonest.
//!
//! A plain table, of one row for each candidate and tests that all cost 1, is the [`Game`] of LC,
//! whose bounds count the rows that a test rules out. Those do not hold where rows share a name or
//! go down several branches, so any other table has a [`Search`] for its objective.

mod cases;
mod expected;
mod hull;
mod ranking;
mod sensitivity;
mod state;
mod tree;
mod worst_case;

use self::cases::{Cases, Question};
use self::expected::Expected;
use self::state::State;
use self::tree::Tree;
use self::worst_case::WorstCase;
use super::game::{Best, EXHAUSTIVE, Game};
use super::sets::Set;
use super::table::TableBoard;
use super::{Budget, Stopped, Strategy, Table};

/// A strategy for a table, and how good it is proved to be.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The table.
    pub table: Table,
    /// The rows that are left at each leaf.
    pub groups: Vec<Vec<usize>>,
    /// Its queries are the table's tests, its answers their outcomes, and it finds a group. The two
    /// answers of an ordered test are the outcomes between which its threshold lies.
    pub strategy: Strategy,
    /// The most that it ever costs: its depth, if every test costs 1.
    pub cost: f64,
    /// What it costs on average, if the rows have weights. Then that is what is minimised.
    pub expected_cost: Option<f64>,
    /// Under every strategy, what is minimised is at least this.
    pub lower_bound: f64,
    /// Why the search ended before the strategy was proved optimal, if it did.
    pub stopped: Option<Stopped>,
}

/// Why a table has no plan. Only unknown results can make the first strategy that large.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "so many results are unknown that the strategy would have over {} steps; leave out the rows or \
     columns that have most of them",
    tree::MAX_STEPS
)]
pub struct TooManySteps;

impl Plan {
    /// Whether it is proved that no strategy is better.
    pub fn is_optimal(&self) -> bool {
        self.stopped.is_none()
    }

    /// The groups that hold several candidates.
    pub fn indistinguishable(&self) -> impl Iterator<Item = &[usize]> {
        self.groups.iter().map(Vec::as_slice).filter(|group| self.table.names(group).len() > 1)
    }
}

/// The strategy for `table` of least cost in the worst case, or on average if the rows have weights;
/// or the best that `budget` allows. The greedy strategy is there however small the budget is.
///
/// It goes on while two candidates are left that some test is sure to tell apart.
///
/// ```
/// use boolsect::format::{TableOptions, read_table};
/// use boolsect::measure::{Budget, plan};
///
/// let csv = "fault,fan,beeps\npsu,no,0\nram,yes,3\ndisk,yes,0\n";
/// let table = read_table(csv, &TableOptions::default())?.table;
/// let plan = plan(table, &mut Budget::default())?;
/// assert_eq!((plan.strategy.depth, plan.is_optimal()), (2, true));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn plan(table: Table, budget: &mut Budget) -> Result<Plan, TooManySteps> {
    if table.is_plain() {
        return Ok(play(table, budget));
    }
    let cases = Cases::new(&table);
    let mut tree = Tree::grow(&cases, &|_| None)?;
    let has_weights = cases.has_weights;
    let value = |tree: &Tree| if has_weights { tree.expected_cost } else { tree.cost as f64 };
    let mut search: Box<dyn Search> = match has_weights {
        true => Box::new(Expected::new(&cases, budget.memory)),
        false => Box::new(WorstCase::new(&cases, budget.memory)),
    };
    let mut bounds = Bounds { lower: search.floor(), upper: value(&tree) };
    let searched = optimise(&mut *search, &mut bounds, &cases, budget);
    if let Ok(found) = Tree::grow(&cases, &|state| search.choice(state))
        && value(&found) < value(&tree)
    {
        tree = found;
    }
    drop(search);
    bounds.upper = value(&tree);
    // If the search did end, its strategy was too large to write out.
    let stopped = (!bounds.meet()).then(|| searched.err().unwrap_or(Stopped::Memory));
    Ok(Plan {
        cost: cases.unscaled(tree.cost as f64),
        expected_cost: has_weights.then(|| cases.unscaled(tree.expected_cost)),
        lower_bound: cases.unscaled(if bounds.meet() { bounds.upper } else { bounds.lower }),
        stopped,
        groups: tree.leaves,
        strategy: tree.strategy,
        table,
    })
}

/// The plan for a plain table.
fn play(table: Table, budget: &mut Budget) -> Plan {
    let groups = table.groups();
    let all = Set::full(groups.len());
    let board = TableBoard::new(&table, groups.iter().map(|group| group[0]).collect());
    let mut game = Game::new(board, usize::MAX);
    let mut best = Best::default();
    let searched = game.write_out(&all, &mut best, &mut Budget::default()).and_then(|()| {
        game.limit_memory(budget.memory);
        budget.progress.task = "depth".to_owned();
        game.optimise(&all, &mut best, budget)
    });
    let stopped = searched.err().filter(|_| !best.is_optimal());
    let strategy = best.strategy.expect("nothing limits the greedy strategy");
    let (cost, lower_bound) = (strategy.depth as f64, best.lower as f64);
    Plan { table, groups, strategy, cost, expected_cost: None, lower_bound, stopped }
}

/// What is proved of the least cost.
#[derive(Clone, Copy, PartialEq)]
struct Bounds {
    lower: f64,
    upper: f64,
}

impl Bounds {
    /// Whether they are equal, but for the rounding in sums of weights.
    fn meet(self) -> bool {
        self.lower * (1.0 + 1e-11) >= self.upper
    }
}

/// A branch and bound that remembers the best question for each state.
trait Search {
    /// A first lower bound.
    fn floor(&self) -> f64;

    /// Tries to move one of the `bounds`. Only the `effort` best questions are tried, and after the
    /// i-th best, the effort is divided by i.
    fn attempt(
        &mut self,
        bounds: &mut Bounds,
        effort: u32,
        budget: &mut Budget,
    ) -> Result<(), Stopped>;

    /// The first question of the best strategy found for `state`.
    fn choice(&self, state: &State) -> Option<Question>;
}

/// Closes the gap from both sides in turn: a search that tries few questions at each step finds
/// cheaper strategies, and one that tries them all proves lower bounds.
fn optimise(
    search: &mut dyn Search,
    bounds: &mut Bounds,
    cases: &Cases,
    budget: &mut Budget,
) -> Result<(), Stopped> {
    budget.progress.task = "cost".to_owned();
    let (mut work, mut effort) = (1u64 << 16, 1u32);
    while !bounds.meet() {
        for is_exhaustive in [false, true] {
            // Once no whole cost lies between the bounds, both searches ask the same question.
            let is_last_step = !cases.has_weights && bounds.upper - bounds.lower <= 1.0;
            budget.turn(
                if is_last_step && !is_exhaustive { work / 8 } else { work },
                |budget| {
                    while !bounds.meet() {
                        let before = *bounds;
                        let [lower, upper] =
                            [before.lower, before.upper].map(|x| cases.unscaled(x));
                        budget.show(lower.floor() as usize, upper.ceil() as usize);
                        let now = if is_exhaustive { EXHAUSTIVE } else { effort };
                        search.attempt(bounds, now, budget)?;
                        if !is_exhaustive && *bounds == before {
                            effort = effort.saturating_mul(2);
                        }
                    }
                    Ok(())
                },
            )?;
        }
        work = work.saturating_add(work / 2);
    }
    Ok(())
}

/// The effort for what follows the `rank`-th best question.
fn effort_after(effort: u32, rank: u32) -> u32 {
    if effort == EXHAUSTIVE { effort } else { effort / rank }
}
