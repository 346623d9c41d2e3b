//! Any function, by asking for every value.

use crate::learn::{DecisionTree, Representation};
use crate::logic::{Assignment, Var};
use crate::protocol::{Learner, Shape, Stop, Teacher};

/// Learns any function of up to 22 variables by 2^n membership queries.
#[derive(Clone, Copy, Debug, Default)]
pub struct TruthTable;

impl TruthTable {
    /// The most variables.
    pub const MAX_VARS: usize = 22;
}

impl Learner for TruthTable {
    type Output = DecisionTree;

    fn learn(&mut self, teacher: &mut dyn Teacher) -> Result<DecisionTree, Stop> {
        let vars = teacher.vars();
        if vars > Self::MAX_VARS {
            return Err(Stop::TooLarge(format!(
                "the learner would ask for all 2^{vars} values, and its limit is 2^{}",
                Self::MAX_VARS
            )));
        }
        tabulate(teacher, &mut Assignment::constant(vars, false), 0)
    }

    fn bound(&self, vars: usize, _: &dyn Shape) -> Option<f64> {
        Some((vars as f64).exp2())
    }
}

/// The target once the variables before `var` have their values in `x`.
fn tabulate(teacher: &mut dyn Teacher, x: &mut Assignment, var: Var) -> Result<DecisionTree, Stop> {
    if var == x.len() {
        return teacher.membership(x).map(DecisionTree::constant);
    }
    let mut half = |value| {
        x.set(var, value);
        tabulate(teacher, x, var + 1)
    };
    Ok(DecisionTree::join(var, half(false)?, half(true)?))
}
