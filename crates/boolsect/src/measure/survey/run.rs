//! The searches of a survey: they take turns, and lend each other their bounds.

use std::collections::BTreeMap;

use itertools::{Itertools, iproduct};

use super::ProtocolChoice;
use super::column::Column;
use crate::measure::Dimension::{
    Aidim, Cdim, Covdim, Eaidim, Etdim, Lc, Littlestone, Scdim, Teaching, Udim, Vc,
};
use crate::measure::QueryKind::{Equivalence, Membership, Subset};
use crate::measure::hardest::{HardestFunction, Rule};
use crate::measure::shatter::{littlestone, vc};
use crate::measure::{
    Budget, Class, Dimension, Finding, Problem, Sample, Stopped, TruthTable, Value, Witness,
};

/// The work that each search may do in the first round. Every round has four times the last.
const FIRST_TURN: u64 = 1 << 24;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Task {
    Build(usize),
    Enforcing(usize),
    Under(usize, Dimension),
    OfClass(Dimension),
}

/// A survey under way.
pub(super) struct Run<'a> {
    class: &'a Class,
    hypotheses: &'a Class,
    /// Membership and subset come first, since dimensions of the class are read from them.
    pub columns: Vec<Column<'a>>,
    of_class: BTreeMap<Dimension, Finding>,
    /// The memory that is left for listing protocols.
    room: usize,
}

const MEMBERSHIP: usize = 0;
const SUBSET: usize = 1;

impl<'a> Run<'a> {
    pub fn new(class: &'a Class, hypotheses: &'a Class, room: usize) -> Self {
        let (size, points) = (class.size(), class.points());
        let splits = Finding::at_most(points.min(size.ilog2() as usize));
        // A concept that is no hypothesis can never be ruled out.
        let refuting = match class.iter().find(|concept| !hypotheses.contains(concept)) {
            None => Finding::at_most(points.min(size)),
            Some(concept) => {
                let witness = Some(Witness::Function(concept.clone()));
                Finding { lower: Value::Infinite, upper: Value::Infinite, witness }
            }
        };
        let of_class = BTreeMap::from([
            (Vc, splits.clone()),
            (Littlestone, splits),
            (Teaching, Finding::at_most(points.min(size - 1))),
            (Scdim, refuting.clone()),
            (Cdim, refuting),
        ]);
        let mut run = Run { class, hypotheses, columns: vec![], of_class, room };
        for kind in [Membership, Subset] {
            run.column(ProtocolChoice::Standard(vec![kind]));
        }
        run
    }

    /// The number of the column for `choice`, which is added if it is new.
    pub fn column(&mut self, choice: ProtocolChoice) -> usize {
        let is_same = |column: &Column| match (&column.choice, &choice) {
            (ProtocolChoice::Standard(a), ProtocolChoice::Standard(b)) => a == b,
            _ => false,
        };
        self.columns.iter().position(is_same).unwrap_or_else(|| {
            self.columns.push(Column::new(choice, self.class, self.hypotheses));
            self.columns.len() - 1
        })
    }

    /// The searches, each after those whose results can cut it short.
    pub fn tasks(&self, shown: &[usize], dimensions: &[Dimension]) -> Vec<Task> {
        let wanted =
            |order: &'static [Dimension]| order.iter().copied().filter(|d| dimensions.contains(d));
        let mut tasks = vec![Task::Build(MEMBERSHIP)];
        tasks.extend(wanted(&[Littlestone, Vc]).map(Task::OfClass));
        for &column in shown {
            tasks.extend([Task::Build(column), Task::Enforcing(column)]);
            tasks.extend(wanted(&[Lc, Eaidim, Aidim, Udim]).map(|d| Task::Under(column, d)));
        }
        // Theorem 9 and Theorem 10.
        tasks.extend(wanted(&[Etdim]).map(|_| Task::Under(MEMBERSHIP, Eaidim)));
        if dimensions.contains(&Covdim) {
            tasks.extend([
                Task::Build(SUBSET),
                Task::Enforcing(SUBSET),
                Task::Under(SUBSET, Aidim),
            ]);
        }
        tasks.extend(wanted(&[Teaching, Scdim, Cdim]).map(Task::OfClass));
        tasks.into_iter().unique().collect()
    }

    pub fn take_turns(&mut self, mut tasks: Vec<Task>, budget: &mut Budget) -> Result<(), Stopped> {
        let (mut work, mut outcome) = (FIRST_TURN, Ok(()));
        while !tasks.is_empty() {
            if tasks.len() == 1 {
                work = u64::MAX;
            }
            for task in std::mem::take(&mut tasks) {
                let result = budget.turn(work, |budget| self.perform(task, budget));
                self.propagate();
                match result {
                    Ok(Some(())) => {}
                    Ok(None) => tasks.push(task),
                    Err(Stopped::Memory) => outcome = Err(Stopped::Memory),
                    Err(stopped) => return Err(stopped),
                }
            }
            work = work.saturating_mul(4);
        }
        outcome
    }

    fn perform(&mut self, task: Task, budget: &mut Budget) -> Result<(), Stopped> {
        let (name, finding) = match task {
            Task::Build(i) | Task::Enforcing(i) => {
                (format!("LC under {}", self.columns[i].choice), &self.columns[i].findings[&Lc])
            }
            Task::Under(i, d) => {
                (format!("{d} under {}", self.columns[i].choice), &self.columns[i].findings[&d])
            }
            Task::OfClass(dimension) => (dimension.to_string(), &self.of_class[&dimension]),
        };
        budget.progress.task = name;
        budget.show(finding.lower, finding.upper);
        budget.check()?;
        match task {
            Task::Build(i) => {
                self.columns[i].build(self.class, self.hypotheses, &mut self.room, budget)
            }
            Task::Enforcing(i) => self.columns[i].check_enforcing(budget),
            Task::Under(i, dimension) => self.columns[i].settle(dimension, budget),
            Task::OfClass(dimension) => self.settle(dimension, budget),
        }
    }

    fn settle(&mut self, dimension: Dimension, budget: &mut Budget) -> Result<(), Stopped> {
        let finding = self.of_class.get_mut(&dimension).expect("not read from a column");
        if finding.is_settled() {
            return Ok(());
        }
        let membership = self.columns[MEMBERSHIP].problem.as_ref().ok_or(Stopped::Memory)?;
        let rule = match dimension {
            Vc => return vc(membership, finding, budget),
            Littlestone => return littlestone(membership, finding, budget),
            Teaching => {
                return HardestFunction::identifying(membership, Rule::Legal)
                    .among_concepts(finding, budget);
            }
            Scdim => Rule::Scheme,
            _ => Rule::Legal,
        };
        let size = self.hypotheses.size() * self.class.points();
        if 4 * size > budget.memory {
            return Err(Stopped::Memory);
        }
        budget.spend(2 * size)?;
        // Under membership queries, the example (x, b) is answer 2x + b.
        let against = |h: &_| (0..self.class.points()).map(|x| example_against(h, x)).collect_vec();
        let counterexamples = self.hypotheses.iter().map(against).collect_vec();
        HardestFunction::refuting(membership, rule, self.hypotheses, &counterexamples)
            .among_functions(finding, budget)
    }

    /// Passes upper bounds on from one protocol or dimension to another.
    fn propagate(&mut self) {
        for (i, j) in iproduct!(0..self.columns.len(), 0..self.columns.len()) {
            if self.columns[i].includes(&self.columns[j]) {
                for dimension in Dimension::OF_PROTOCOL {
                    let upper = self.columns[j].findings[&dimension].upper;
                    self.columns[i].finding(dimension).cap(upper);
                }
                self.columns[i].propagate();
            }
        }
        let mut caps = vec![
            (Vc, self.of_class[&Littlestone].upper),
            (Teaching, self.columns[MEMBERSHIP].findings[&Eaidim].upper),
            (Cdim, self.of_class[&Scdim].upper),
        ];
        // Theorems 5 and 8, which need every concept to be a hypothesis.
        for column in self.columns.iter().filter(|_| self.of_class[&Cdim].upper != Value::Infinite)
        {
            let dimension = match &column.choice {
                ProtocolChoice::Standard(kinds) if *kinds == [Equivalence] => Scdim,
                ProtocolChoice::Standard(kinds)
                    if *kinds == [Membership, Equivalence] || *kinds == [Membership] =>
                {
                    Cdim
                }
                _ => continue,
            };
            caps.extend(
                column.findings[&Aidim].upper.finite().map(|aidim| (dimension, (aidim + 1).into())),
            );
        }
        for (dimension, upper) in caps {
            self.of_class.entry(dimension).and_modify(|finding| finding.cap(upper));
        }
    }

    /// The finding for a dimension of the class, with a witness in that dimension's own terms.
    pub fn result(&self, dimension: Dimension) -> Finding {
        let (column, mut finding) = match dimension {
            Etdim => (MEMBERSHIP, self.columns[MEMBERSHIP].findings[&Eaidim].clone()),
            Covdim => (SUBSET, self.columns[SUBSET].findings[&Aidim].clone()),
            _ => (MEMBERSHIP, self.of_class[&dimension].clone()),
        };
        let union = |problem: &Problem, answers: &[usize]| {
            let samples = answers.iter().unique().map(|&answer| problem.protocol().answer(answer));
            Sample::new(samples.flat_map(Sample::lits).copied())
        };
        let sample = match (&finding.witness, &self.columns[column].problem) {
            (Some(Witness::Function(f)), _) if dimension == Scdim => {
                Sample::new((0..f.len()).map(|x| f.lit(x)))
            }
            (Some(Witness::Scheme { answers, .. }), Some(problem)) => union(problem, answers),
            (&Some(Witness::Pair([a, b])), Some(problem)) => {
                let queries = 0..problem.protocol().queries();
                union(
                    problem,
                    &queries.filter_map(|q| problem.common_answer(q, a, b)).collect_vec(),
                )
            }
            _ => None,
        };
        finding.witness = sample.map(Witness::Sample).or(finding.witness);
        finding
    }
}

fn example_against(h: &TruthTable, point: usize) -> u32 {
    2 * point as u32 + u32::from(!h.get(point))
}
