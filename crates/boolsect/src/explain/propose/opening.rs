//! The first runs: the configurations that the user gave, and a look at the extremes.

use rand::RngExt;

use crate::Random;
use crate::explain::log::Facts;
use crate::explain::rerun::Rate;
use crate::explain::space::Region;
use crate::explain::tuning::{
    DENSITIES, MOST_PASSES_A_FAILURE, MOST_WITHOUT_VERDICT, SEEKING_A_VERDICT,
};
use crate::logic::{Assignment, Term};

/// The next given configuration that has not been run, or has not yet ended as the user said.
pub fn given(facts: &Facts) -> Option<Assignment> {
    let (options, tried) = (facts.options, facts.tried());
    let rate = match options.may_repeat() {
        true if facts.flaky => Rate::RARE,
        true => Rate::EVEN,
        false => Rate::ALWAYS,
    };
    let failing = options.failing.iter().map(|x| (x, &facts.passed));
    let mut all = failing.chain(options.passing.iter().map(|x| (x, &facts.failed)));
    let due = all.find(|(x, otherwise)| {
        let runs = facts.count_of(x, &tried);
        runs < rate.tries(0.125) && runs == facts.count_of(x, otherwise)
    });
    due.map(|(x, _)| x.clone())
}

/// A run made blindly, until both a failure and a pass are known. The runs in between are
/// balanced, and would never find a cause, or a cure, of very many knobs.
pub fn blind(facts: &Facts, rng: &mut Random) -> Option<Assignment> {
    let Facts { options, domain, .. } = facts;
    let made = facts.tried().count().saturating_sub(options.failing.len() + options.passing.len());
    let random = |density, rng: &mut Random| match density {
        0.0 | 1.0 => domain.extreme(density > 0.5),
        _ => Assignment::random(domain.free.len(), density, rng),
    };
    let mut wish = if facts.tried() == facts.pending && !facts.pending.is_empty() {
        // Other workers are idle until the first answer, so they try the likeliest failure's kin.
        let anchor = options.failing.first().cloned().unwrap_or_else(|| domain.extreme(true));
        domain.mix([&random(0.5, rng), &anchor], &domain.free, rng.random_range(0.2..0.75), rng)
    } else if facts.tested().is_empty() {
        random(SEEKING_A_VERDICT[made % SEEKING_A_VERDICT.len()], rng)
    } else if !facts.monotone && (facts.failed.is_empty() || facts.passed.is_empty()) {
        let &(_, density) = DENSITIES.iter().find(|&&(run, _)| run == made)?;
        (made > 0 || facts.failed.is_empty()).then(|| random(density, rng))?
    } else {
        return None;
    };
    // Among few knobs, it may take many draws to find a configuration that is new.
    let mut anywhere = Region::anywhere(domain);
    (0..1000).find_map(|_| {
        let wish = std::mem::replace(&mut wish, random(0.5, rng));
        anywhere.nearest(&wish, &Term::default(), rng).filter(|x| facts.is_new(x))
    })
}

/// Whether the search is to stop for want of verdicts, or of failures.
pub fn hopeless(facts: &Facts) -> bool {
    let (failed, passed) = (facts.failed.count(), facts.passed.count());
    failed + passed == 0 && facts.untestable.count() >= MOST_WITHOUT_VERDICT
        || facts.flaky && failed > 0 && passed > MOST_PASSES_A_FAILURE * (failed + 1)
}
