//! The four dimensions under one protocol, and what each says of the others:
//! EAIdim <= AIdim <= Udim <= LC, and under enforcing answers the first three are equal.

use std::collections::BTreeMap;

use crate::measure::Dimension::{Aidim, Eaidim, Lc, Udim};
use crate::measure::game::{Best, Game};
use crate::measure::hardest::{HardestFunction, Rule};
use crate::measure::{
    Budget, Class, Dimension, Enforcing, Finding, Problem, Protocol, ProtocolChoice, QueryKind,
    Stopped, Value, Witness,
};

pub(super) struct Column<'a> {
    pub choice: ProtocolChoice,
    /// Missing until it is needed, and for good if it is too large.
    pub problem: Option<Problem<'a>>,
    pub enforcing: Enforcing,
    pub findings: BTreeMap<Dimension, Finding>,
    /// Whether it is known if Theorem 4's pair exists.
    knows_if_finite: bool,
    /// The best strategy so far, which may be deeper than LC is known to be.
    best: Best,
}

/// The work spent on finding a strategy for an LC that is settled, and has a witness, without one.
const WORK_FOR_STRATEGY: u64 = 1 << 30;

impl<'a> Column<'a> {
    pub fn new(choice: ProtocolChoice, class: &Class, hypotheses: &Class) -> Self {
        let kinds = match &choice {
            ProtocolChoice::Standard(kinds) => kinds.as_slice(),
            ProtocolChoice::Custom(..) => &[],
        };
        // Asking for a point, or for a suitable concept that is still alive, either ends the search
        // or labels a new point.
        let is_finite = kinds.contains(&QueryKind::Membership)
            || !kinds.is_empty() && class.is_subset(hypotheses);
        let mut finding = Finding::at_most(Value::Infinite);
        if is_finite || class.size() == 1 {
            finding.cap(class.points().min(class.size() - 1));
        }
        let findings = Dimension::OF_PROTOCOL.map(|dimension| (dimension, finding.clone())).into();
        Column {
            choice,
            problem: None,
            enforcing: Enforcing::Unknown,
            findings,
            knows_if_finite: is_finite,
            best: Best::default(),
        }
    }

    /// Lists the protocol, and takes the memory for that out of `room`.
    pub fn build(
        &mut self,
        class: &'a Class,
        hypotheses: &Class,
        room: &mut usize,
        budget: &mut Budget,
    ) -> Result<(), Stopped> {
        let protocol = match &self.choice {
            ProtocolChoice::Standard(kinds) => {
                if kinds.iter().map(|kind| 8 * kind.size(hypotheses)).sum::<usize>() > *room {
                    return Err(Stopped::Memory);
                }
                Protocol::standard(kinds, hypotheses).map_err(|_| Stopped::Memory)?
            }
            ProtocolChoice::Custom(_, protocol) => protocol.clone(),
        };
        let bytes = 8 * (protocol.size() + protocol.answers().len() * class.size().div_ceil(64));
        *room = room.checked_sub(bytes).ok_or(Stopped::Memory)?;
        self.problem = Some(Problem::within(class, protocol, budget)?);
        Ok(())
    }

    pub fn check_enforcing(&mut self, budget: &mut Budget) -> Result<(), Stopped> {
        let problem = self.problem.as_ref().ok_or(Stopped::Memory)?;
        let counterexample = problem.protocol().check_enforcing(budget)?;
        self.enforcing = counterexample.map_or(Enforcing::Yes, Enforcing::No);
        Ok(())
    }

    /// Settles `dimension`. What is proved on the way stays if the budget ends.
    pub fn settle(&mut self, dimension: Dimension, budget: &mut Budget) -> Result<(), Stopped> {
        let result = self.search(dimension, budget);
        self.propagate();
        result
    }

    fn search(&mut self, dimension: Dimension, budget: &mut Budget) -> Result<(), Stopped> {
        let problem = self.problem.as_ref().ok_or(Stopped::Memory)?;
        if !self.knows_if_finite {
            let pair = problem.inseparable_pair(budget)?;
            for (&dimension, finding) in &mut self.findings {
                match pair {
                    None => finding.cap(problem.class().size() - 1),
                    Some(_) if dimension == Eaidim => {}
                    Some(pair) => finding.raise(Value::Infinite, Witness::Pair(pair)),
                }
            }
            self.knows_if_finite = true;
        }
        if self.findings[&dimension].lower == Value::Infinite {
            return Ok(());
        }
        let (dimension, rule) = match dimension {
            Lc => {
                let lc = &self.findings[&Lc];
                self.best.lower = lc.lower.finite().unwrap_or(0);
                let has_witness = lc.is_settled() && self.findings[&Udim].lower == lc.lower;
                let mut game = Game::new(problem.board(), budget.memory / 4 * 3);
                let work = if has_witness { WORK_FOR_STRATEGY } else { u64::MAX };
                return budget
                    .turn(work, |b| game.optimise(&problem.all(), &mut self.best, b))
                    .map(drop);
            }
            Aidim if self.enforcing != Enforcing::Yes => (Aidim, Rule::Scheme),
            Udim if self.enforcing != Enforcing::Yes => (Udim, Rule::Adaptive),
            _ => (Eaidim, Rule::Legal),
        };
        let finding = self.findings.get_mut(&dimension).expect("all four");
        if finding.is_settled() {
            return Ok(());
        }
        HardestFunction::identifying(problem, rule).among_functions(finding, budget)
    }

    pub fn finding(&mut self, dimension: Dimension) -> &mut Finding {
        self.findings.get_mut(&dimension).expect("a dimension under a protocol")
    }

    /// Whether every query of `other` is one of this protocol's, which is then no harder.
    pub fn includes(&self, other: &Column) -> bool {
        use QueryKind::{Equivalence, Membership, Projective};
        let (ProtocolChoice::Standard(ours), ProtocolChoice::Standard(theirs)) =
            (&self.choice, &other.choice)
        else {
            return false;
        };
        let is_projective =
            |kind| [Membership, Equivalence].contains(kind) && ours.contains(&Projective);
        theirs.iter().all(|kind| ours.contains(kind) || is_projective(kind))
    }

    /// Gives LC its witness: a strategy that attains the upper bound, or else Udim's function.
    pub fn finish(&mut self) {
        let (lc, udim) = (&self.findings[&Lc], &self.findings[&Udim]);
        let strategy =
            self.best.strategy.take().filter(|strategy| lc.upper == strategy.depth.into());
        let function = udim.witness.clone().filter(|_| udim.lower == lc.lower);
        self.finding(Lc).witness = strategy.map(Witness::Strategy).or(function);
    }

    pub fn propagate(&mut self) {
        let (lower, depth) = (self.best.lower.into(), self.best.strategy.as_ref().map(|s| s.depth));
        let halvings = self.problem.as_ref().map(|problem| problem.class().size().ilog2() as usize);
        let by_theorem_1 =
            self.findings[&Udim].upper.finite().zip(halvings).map(|(udim, log)| udim * log);
        let lc = self.finding(Lc);
        lc.lower = lc.lower.max(lower);
        depth.into_iter().chain(by_theorem_1).for_each(|upper| lc.cap(upper));
        for (small, large) in [(Udim, Lc), (Aidim, Udim), (Eaidim, Aidim)] {
            let upper = self.findings[&large].upper;
            self.finding(small).cap(upper);
        }
        if self.enforcing == Enforcing::Yes {
            let upper = self.findings[&Eaidim].upper;
            [Aidim, Udim].into_iter().for_each(|dimension| self.finding(dimension).cap(upper));
        }
        for (small, large) in [(Eaidim, Aidim), (Aidim, Udim), (Udim, Lc)] {
            let Finding { lower, ref witness, .. } = self.findings[&small];
            let (Some(Witness::Function(f) | Witness::Scheme { function: f, .. }), Some(problem)) =
                (witness, &self.problem)
            else {
                continue;
            };
            if lower <= self.findings[&large].lower {
                continue;
            }
            // A function that is hard for the smaller dimension is at least as hard for the larger.
            let witness = match large {
                Aidim => HardestFunction::identifying(problem, Rule::Scheme)
                    .scheme(&problem.legal_under(f))
                    .map(|answers| Witness::Scheme { function: f.clone(), answers }),
                Udim => Some(Witness::Function(f.clone())),
                _ => None,
            };
            let finding = self.finding(large);
            (finding.lower, finding.witness) = (lower, witness);
        }
    }
}
