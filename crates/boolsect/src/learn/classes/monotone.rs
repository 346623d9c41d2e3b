//! Monotone DNF.

use super::least_forcing;
use crate::logic::{Assignment, Dnf, Solver};
use crate::protocol::{Learner, Shape, Stop, Teacher};

/// Angluin's learner of monotone DNF, by membership and equivalence queries. Every hypothesis
/// implies the target, so superset queries alone serve as well.
#[derive(Clone, Copy, Debug, Default)]
pub struct MonotoneDnf;

impl Learner for MonotoneDnf {
    type Output = Dnf;

    fn learn(&mut self, teacher: &mut dyn Teacher) -> Result<Dnf, Stop> {
        let mut h = Dnf::default();
        while let Some((x, label)) = teacher.equivalence(&h)? {
            if !label {
                return Err(Stop::NotInClass("monotone".into()));
            }
            h.terms.push(least_forcing(teacher, x, true)?);
        }
        Ok(h)
    }

    fn bound(&self, vars: usize, target: &dyn Shape) -> Option<f64> {
        Some(target.terms()? as f64 * (vars as f64 + 1.0) + 1.0)
    }
}

/// Learns a monotone function by membership queries alone. It finds every minterm and every
/// maxterm, each from an assignment whose value those found so far leave open.
#[derive(Clone, Copy, Debug, Default)]
pub struct MonotoneBorder;

impl Learner for MonotoneBorder {
    type Output = Dnf;

    fn learn(&mut self, teacher: &mut dyn Teacher) -> Result<Dnf, Stop> {
        let (mut minterms, mut open) = (Dnf::default(), Solver::default());
        open.cancel_by(&teacher.cancellation());
        while open.try_solve(&[])? {
            let x: Assignment = (0..teacher.vars()).map(|v| open.value(v) == Some(true)).collect();
            let value = teacher.membership(&x)?;
            let forcing = least_forcing(teacher, x, value)?;
            open.add_clause(forcing.lits().iter().map(|&lit| !lit));
            minterms.terms.extend(value.then_some(forcing));
        }
        Ok(minterms)
    }

    fn bound(&self, vars: usize, target: &dyn Shape) -> Option<f64> {
        Some((target.terms()? + target.clauses()?) as f64 * (vars as f64 + 1.0))
    }
}
