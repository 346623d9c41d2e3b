//! Claims, tried by membership queries: Angluin's simulation of equivalence queries.

use rand::{RngExt, SeedableRng};

use super::{Answer, Query, Stop, Teacher};
use crate::logic::{Assignment, Term, Var};
use crate::{Cancel, Random};

/// The most free variables on all of whose assignments a claim is tried.
const MAX_SEARCHED: usize = 24;

/// How well a sample must test a hypothesis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Accuracy {
    /// The share of the assignments on which a hypothesis that passes may be wrong. With 0, all are tried.
    pub epsilon: f64,
    /// The chance that, in a whole run, one passes that is wrong on more.
    pub delta: f64,
    /// The chance that a variable is true in an assignment. By default it is a half, and a quarter
    /// as many assignments again have densities of their own, to meet terms that are seldom true.
    pub density: Option<f64>,
}

impl Default for Accuracy {
    fn default() -> Self {
        Accuracy { epsilon: 0.01, delta: 0.01, density: None }
    }
}

impl Accuracy {
    /// The assignments that the `i`-th hypothesis has to pass. One that is wrong on more than ε passes
    /// with a chance under δ / i(i + 1), and those add up to δ.
    pub fn sample_size(&self, i: u64) -> f64 {
        ((i as f64 * (i + 1) as f64 / self.delta).ln() / self.epsilon).ceil()
    }
}

/// Answers every kind of query from a teacher of membership queries.
///
/// An equivalence query is tried on a random sample, unless all assignments are hardly more. Its YES
/// then says only that the hypothesis is probably approximately correct: see [`Teacher::is_exact`].
/// Any other claim is tried on all assignments, and is [`Stop::Undecided`] past 24 free variables.
///
/// ```
/// use boolsect::logic::Assignment;
/// use boolsect::protocol::{Accuracy, Function, Learner, Sampling, Teacher};
/// use boolsect::reduce::Implicants;
///
/// let function = Function::new(500, |x: &Assignment| Ok(x.get(7) && !x.get(300)));
/// let mut teacher = Sampling::new(function, Accuracy::default(), 0);
/// assert_eq!(Implicants.learn(&mut teacher)?.vars(), [7, 300]);
/// assert!(!teacher.is_exact());
/// # Ok::<(), boolsect::protocol::Stop>(())
/// ```
#[derive(Clone, Debug)]
pub struct Sampling<T> {
    teacher: T,
    accuracy: Accuracy,
    rng: Random,
    hypotheses: u64,
    is_exact: bool,
}

impl<T: Teacher> Sampling<T> {
    /// Draws its samples with this seed.
    pub fn new(teacher: T, accuracy: Accuracy, seed: u64) -> Self {
        let rng = Random::seed_from_u64(seed);
        Sampling { teacher, accuracy, rng, hypotheses: 0, is_exact: true }
    }

    fn is_wrong(&mut self, query: Query, x: &Assignment) -> Result<bool, Stop> {
        query.claim(x).map_or(Ok(false), |claimed| Ok(claimed != self.teacher.membership(x)?))
    }

    fn sample(&mut self, query: Query, size: u64) -> Result<Option<Assignment>, Stop> {
        let (density, cancel) = (self.accuracy.density, self.cancellation());
        for draw in 1..=size.saturating_add(density.map_or(size / 4, |_| 0)) {
            cancel.check()?;
            let density =
                density.unwrap_or_else(|| if draw % 5 == 0 { self.rng.random() } else { 0.5 });
            let x = Assignment::random(self.vars(), density, &mut self.rng);
            if self.is_wrong(query, &x)? {
                return Ok(Some(x));
            }
        }
        self.is_exact = false;
        Ok(None)
    }
}

impl<T: Teacher> Teacher for Sampling<T> {
    fn vars(&self) -> usize {
        self.teacher.vars()
    }

    fn ask(&mut self, query: Query) -> Result<Answer, Stop> {
        if let Query::Membership(_) = query {
            return self.teacher.ask(query);
        }
        self.hypotheses += 1;
        let size = self.accuracy.sample_size(self.hypotheses);
        let points = (self.vars().min(1000) as f64).exp2();
        let found = if matches!(query, Query::Equivalence(_)) && points > 2.0 * size {
            self.sample(query, size as u64)?
        } else {
            let (start, cancel) = (Assignment::constant(self.vars(), false), self.cancellation());
            let cube = query.cube().cloned().unwrap_or_default();
            try_all(start, &cube, &cancel, |x| self.is_wrong(query, x))?
        };
        Ok(found.map_or(Answer::Yes, Answer::Counterexample))
    }

    fn cancellation(&self) -> Cancel {
        self.teacher.cancellation()
    }

    fn is_exact(&self) -> bool {
        self.is_exact
    }
}

/// The first assignment of `cube` that `is_wrong`, in a Gray code from `x`.
pub(super) fn try_all(
    mut x: Assignment,
    cube: &Term,
    cancel: &Cancel,
    mut is_wrong: impl FnMut(&Assignment) -> Result<bool, Stop>,
) -> Result<Option<Assignment>, Stop> {
    let free: Vec<Var> = (0..x.len()).filter(|&var| cube.value(var).is_none()).collect();
    if free.len() > MAX_SEARCHED {
        return Err(Stop::Undecided(free.len()));
    }
    x.impose(cube);
    for step in 1..=1usize << free.len() {
        if is_wrong(&x)? {
            return Ok(Some(x));
        }
        if let Some(&var) = free.get(step.trailing_zeros() as usize) {
            x.flip(var);
        }
        if step % 1024 == 0 {
            cancel.check()?;
        }
    }
    Ok(None)
}

/// A function as a teacher of membership queries alone.
#[derive(Clone, Debug)]
pub struct Function<F> {
    vars: usize,
    function: F,
}

impl<F: FnMut(&Assignment) -> Result<bool, Stop>> Function<F> {
    /// A teacher of `function` on `vars` variables.
    pub fn new(vars: usize, function: F) -> Self {
        Function { vars, function }
    }
}

impl<F: FnMut(&Assignment) -> Result<bool, Stop>> Teacher for Function<F> {
    fn vars(&self) -> usize {
        self.vars
    }

    fn ask(&mut self, query: Query) -> Result<Answer, Stop> {
        match query {
            Query::Membership(x) => (self.function)(x).map(Answer::Value),
            _ => Err(Stop::Unsupported(query.kind())),
        }
    }
}
