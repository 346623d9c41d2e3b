//! The runs that settle a formula for certain, where they are few enough to make.

use itertools::Itertools;

use crate::explain::log::Facts;
use crate::explain::space::{Knob, Region};
use crate::explain::tuning::{FEW_RULED, MOST_PROOF};
use crate::logic::{Assignment, Dnf, Lit, Term};

/// Every legal configuration, unless there are more than [`MOST_PROOF`].
pub fn every_configuration(facts: &Facts) -> Option<Vec<Assignment>> {
    let domain = facts.domain;
    (domain.ruled.len() <= FEW_RULED && domain.free.count_ones() <= MOST_PROOF).then_some(())?;
    let knobs = domain.knobs(domain.free.ones());
    let independent = knobs.iter().filter(|knob| !domain.ruled.contains(knob));
    let least: f64 = independent.map(|&knob| domain.settings(knob).len() as f64).product();
    (least <= MOST_PROOF as f64).then_some(())?;
    list(Region::anywhere(domain), &knobs, (false, &Term::default()), |_| true, facts)
}

/// Under monotonicity, a formula is right if it is right on the largest configurations that avoid
/// every cause and on the smallest that hold one (BHL Corollary 8). Returns the first, then the
/// second, unless there are more than [`MOST_PROOF`].
pub fn monotone_frontier(fails: &Dnf, facts: &Facts) -> Option<Vec<Assignment>> {
    let domain = facts.domain;
    let tied = domain.ruled.iter().copied().chain(domain.choices()).collect_vec();
    (tied.len() <= MOST_PROOF).then_some(())?;
    let knobs = [tied, domain.knobs(fails.vars())].concat();
    // A configuration stands for all below it: those in which its offs are off.
    let passing = Region::avoiding(domain, &fails.terms);
    let mut frontier = list(passing, &knobs, (true, &Term::default()), |lit| !lit.value(), facts)?;
    for cause in &fails.terms {
        frontier.extend(list(Region::anywhere(domain), &knobs, (false, cause), Lit::value, facts)?);
    }
    (frontier.len() <= MOST_PROOF).then_some(frontier)
}

/// Lists configurations in which `must` holds, as near to one extreme as may be, until the region
/// is used up. Each takes with it those that share its literals on `knobs` that `binds` accepts.
fn list(
    mut region: Region,
    knobs: &[Knob],
    (on, must): (bool, &Term),
    binds: impl Fn(Lit) -> bool,
    facts: &Facts,
) -> Option<Vec<Assignment>> {
    let (wish, rng, mut found) = (facts.domain.extreme(on), &mut facts.rng(), Vec::new());
    while let Some(x) = region.nearest(&wish, must, rng) {
        (found.len() < MOST_PROOF).then_some(())?;
        let lits = knobs.iter().flat_map(|knob| knob.vars()).map(|var| x.lit(var));
        region.exclude(&Term::new(lits.filter(|&lit| binds(lit)))?);
        found.push(x);
    }
    Some(found)
}
