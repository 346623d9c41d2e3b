//! Permutations of the points that change neither the class nor the protocol. Functions that they
//! turn into each other are equally hard, so the solver need propose only the least of them.

use itertools::{Itertools, iproduct};

use crate::logic::{Lit, Solver};
use crate::measure::class::{composed, swapped};
use crate::measure::{Budget, Class, Problem, Stopped};

/// Exchanges of two single points are tried on up to so many points.
const MOST_POINTS_EXCHANGED: usize = 256;

/// Tells `solver` that the function, which is its first variables, comes no later than its image
/// under each symmetry found. Variables from `free` on are used for that.
pub(super) fn break_symmetries(
    problem: &Problem,
    hypotheses: Option<&Class>,
    solver: &mut Solver,
    mut free: usize,
    budget: &mut Budget,
) -> Result<(), Stopped> {
    for image in symmetries(problem, hypotheses, budget)? {
        let mut equal_so_far = Lit::new(free, true);
        solver.add_clause([equal_so_far]);
        // Each symmetry is its own inverse, so a pair of points is compared once.
        for (x, &y) in image.iter().enumerate().filter(|(x, y)| x < y) {
            free += 1;
            let (here, there, equal) = (Lit::new(x, true), Lit::new(y, true), Lit::new(free, true));
            solver.add_clause([!equal_so_far, !here, there]);
            solver.add_clause([!equal_so_far, !here, equal]);
            solver.add_clause([!equal_so_far, there, equal]);
            equal_so_far = equal;
        }
        free += 1;
    }
    Ok(())
}

/// Some symmetries, each as the image of every point.
fn symmetries(
    problem: &Problem,
    hypotheses: Option<&Class>,
    budget: &mut Budget,
) -> Result<Vec<Vec<usize>>, Stopped> {
    let (class, protocol) = (problem.class(), problem.protocol());
    let points = class.points();
    let mut found = vec![];
    let mut keep_if_symmetry = |map: &dyn Fn(usize) -> usize| {
        for class in [class].into_iter().chain(hypotheses) {
            for concept in class.iter() {
                budget.spend(50 + 3 * points)?;
                if !class.contains(&composed(concept, map)) {
                    return Ok(false);
                }
            }
        }
        budget.spend(20 * protocol.size())?;
        let image = (0..points).map(map).collect_vec();
        let is_symmetry = protocol.is_invariant(&image);
        found.extend(is_symmetry.then_some(image));
        Ok(is_symmetry)
    };
    let vars = class.vars().unwrap_or(0);
    for (i, j) in iproduct!(0..vars, 0..vars) {
        if i == j {
            keep_if_symmetry(&|x| x ^ 1 << i)?;
        } else {
            keep_if_symmetry(&|x| x ^ (x >> j & 1) << i)?;
        }
        if i < j {
            keep_if_symmetry(&|x| swapped(x, i, j))?;
            keep_if_symmetry(&|x| swapped(x, i, j) ^ (1 << i | 1 << j))?;
        }
    }
    for a in (0..points).filter(|_| points <= MOST_POINTS_EXCHANGED) {
        for b in a + 1..points {
            if keep_if_symmetry(&|x| if x == a || x == b { x ^ a ^ b } else { x })? {
                break;
            }
        }
    }
    Ok(found)
}
