//! Halving: choosing the run on which the formulas that fit are most evenly split.

use itertools::Itertools;
use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom, SliceRandom};

use super::balance::{self, Urn};
use super::posterior::Posterior;
use crate::Random;
use crate::explain::log::Facts;
use crate::explain::rerun::entropy;
use crate::explain::space::Region;
use crate::explain::tuning::*;
use crate::explain::verify::coverage_rate;
use crate::fit::Mask;
use crate::logic::{Assignment, Dnf, Term};

/// The run that tells most about the failure, if any tells enough.
pub fn failure(
    [fails, untestable]: [&Posterior; 2],
    facts: &Facts,
    rng: &mut Random,
) -> Option<Assignment> {
    if fails.favourite(facts).1 > UNANIMOUS {
        return None;
    }
    let shunned = (!facts.untestable.is_empty()).then_some(untestable);
    let poll = Poll::new(fails, facts, rng);
    let skips = shunned.map(|posterior| Poll::new(posterior, facts, rng));
    let skip = |x: &Assignment| skips.as_ref().map(|poll| poll.forecast(x)).unwrap_or_default();
    let bonus = if facts.monotone || facts.flaky { 0.0 } else { PASS_BONUS };
    let score = |x: &Assignment| {
        let (fail, skip) = (poll.forecast(x), skip(x));
        (1.0 - skip.yes) * fail.information * (1.0 + bonus * (1.0 - fail.yes))
            + SKIP_WORTH * skip.information * fail.disagreement
    };
    let candidates = Candidates { posterior: fails, shunned, facts };
    let x = candidates.best(&backgrounds(facts, rng), score, rng)?;
    let worth = if facts.flaky { WORTH_A_NOISY_RUN } else { WORTH_A_RUN };
    (poll.forecast(&x).disagreement >= worth && skip(&x).yes <= AGREED).then_some(x)
}

/// The run that tells most about where runs cannot tell, if any tells enough. It is like `wanted`,
/// and best if it passes.
pub fn untestable(
    [fails, untestable]: [&Posterior; 2],
    wanted: &Assignment,
    facts: &Facts,
    rng: &mut Random,
) -> Option<Assignment> {
    if untestable.favourite(facts).1 > UNANIMOUS {
        return None;
    }
    let poll = Poll::new(untestable, facts, rng);
    let score = |x: &Assignment| {
        let skip = poll.forecast(x);
        skip.information * (1.0 + (1.0 - skip.yes) * (2.0 - fails.chance(x)))
    };
    let backgrounds = [wanted.clone()].into_iter().chain(backgrounds(facts, rng)).collect_vec();
    let candidates = Candidates { posterior: untestable, shunned: None, facts };
    candidates
        .best(&backgrounds, score, rng)
        .filter(|x| poll.forecast(x).disagreement >= WORTH_A_RUN)
}

/// Settings for the knobs that a run does not care about, chosen to serve the checks.
fn backgrounds(facts: &Facts, rng: &mut Random) -> Vec<Assignment> {
    let Facts { domain, options, .. } = facts;
    let urn = |rows: &Mask, width, weight| {
        let planned = -options.tolerance().ln() / coverage_rate(width) - rows.count() as f64;
        Urn { rows: facts.distinct(rows), planned: planned.max(LEAST_PLANNED), width, weight }
    };
    let urns = [urn(&facts.passed, options.depth.max(2), 2.0), urn(&facts.failed, 2, 1.0)];
    let mut backgrounds =
        (0..2).map(|_| domain.settle(&balance::draw(facts.table, &urns, rng), rng)).collect_vec();
    if facts.monotone {
        backgrounds.extend([true, true, true, false].map(|on| domain.extreme(on)));
    }
    backgrounds
}

/// What a committee expects of a run, beyond what the pending runs will tell.
struct Poll<'a> {
    posterior: &'a Posterior,
    /// For each of some groups of pending runs, the cell into which they put each member.
    partitions: Vec<Vec<usize>>,
}

#[derive(Clone, Copy, Default)]
struct Forecast {
    /// The chance of a yes.
    yes: f64,
    /// The bits that the run is expected to tell.
    information: f64,
    /// The same if there were no noise: how far the members themselves disagree.
    disagreement: f64,
}

impl<'a> Poll<'a> {
    fn new(posterior: &'a Posterior, facts: &Facts, rng: &mut Random) -> Poll<'a> {
        let mut pending = facts.among(&facts.pending);
        let groups = if pending.len() > PENDING_AT_ONCE { 6 } else { 1 };
        let partition = |_| {
            pending.shuffle(rng);
            let cell = |member| {
                let chances = pending.iter().map(|(_, x)| posterior.predict(member, x).1);
                let answers = chances.take(PENDING_AT_ONCE).map(|chance| rng.random_bool(chance));
                answers.fold(0, |cell, yes| 2 * cell + usize::from(yes))
            };
            (0..posterior.formulas.len()).map(cell).collect()
        };
        Poll { posterior, partitions: (0..groups).map(partition).collect() }
    }

    fn forecast(&self, x: &Assignment) -> Forecast {
        let members = self.posterior.formulas.len();
        let predictions = (0..members).map(|member| self.posterior.predict(member, x));
        let (holds, chances): (Vec<bool>, Vec<f64>) = predictions.unzip();
        let mean =
            |of: fn(f64) -> f64| chances.iter().map(|&p| of(p)).sum::<f64>() / members as f64;
        let disagreement = self.entropy_within_cells(|member| f64::from(holds[member]));
        let information = match self.posterior.noisy {
            true => self.entropy_within_cells(|member| chances[member]) - mean(entropy),
            false => disagreement,
        };
        Forecast { yes: mean(|chance| chance), information, disagreement }
    }

    /// The entropy of the outcome given those of the pending runs.
    fn entropy_within_cells(&self, chance: impl Fn(usize) -> f64) -> f64 {
        let within = |cell_of: &Vec<usize>| {
            let mut cells = [(0.0, 0.0); 1 << PENDING_AT_ONCE];
            for (m, &cell) in cell_of.iter().enumerate() {
                cells[cell] = (cells[cell].0 + 1.0, cells[cell].1 + chance(m));
            }
            let filled = cells.iter().filter(|(size, _)| *size > 0.0);
            filled.map(|(size, yes)| size * entropy(yes / size)).sum::<f64>() / cell_of.len() as f64
        };
        self.partitions.iter().map(within).sum::<f64>() / self.partitions.len() as f64
    }
}

/// Draws runs that might split a committee.
struct Candidates<'a> {
    posterior: &'a Posterior,
    /// A committee whose terms are to be kept false: where runs cannot tell.
    shunned: Option<&'a Posterior>,
    facts: &'a Facts<'a>,
}

impl Candidates<'_> {
    /// The best run by `score` among some that are drawn, improved one knob at a time.
    fn best(
        &self,
        backgrounds: &[Assignment],
        score: impl Fn(&Assignment) -> f64,
        rng: &mut Random,
    ) -> Option<Assignment> {
        let (domain, agreed) = (self.facts.domain, self.posterior.agreed());
        let drawn =
            (0..CANDIDATES).filter_map(|_| self.draw(backgrounds.choose(rng)?, &agreed, rng));
        let (mut top, mut best) =
            drawn.map(|x| (score(&x), x)).max_by(|a, b| a.0.total_cmp(&b.0))?;

        // Only the knobs that many members name are tried: more would fit the sample, not the truth.
        let formulas = [self.posterior].into_iter().chain(self.shunned).flat_map(|p| &p.formulas);
        let votes = formulas.flat_map(|dnf| domain.knobs(dnf.vars())).sorted().dedup_with_count();
        let often = votes.filter(|&(votes, _)| 16 * votes >= self.posterior.formulas.len());
        let mut knobs = often.map(|(_, knob)| knob).collect_vec();
        knobs.shuffle(rng);
        let mut anywhere = Region::anywhere(domain);
        for knob in knobs.into_iter().take(CANDIDATES) {
            for &setting in domain.settings(knob).sample(rng, 6) {
                let mut x = best.clone();
                knob.turn(&mut x, setting);
                if x != best
                    && score(&x) > top + 0.01
                    && let Some(x) = anywhere.nearest(&x, &setting.into(), rng)
                    && score(&x) > top
                {
                    (top, best) = (score(&x), x);
                }
            }
        }
        Some(best)
    }

    /// A run that puts one member's open term to the test, with its other terms false.
    fn draw(&self, background: &Assignment, agreed: &Dnf, rng: &mut Random) -> Option<Assignment> {
        let Candidates { posterior, shunned, facts } = self;
        let (domain, dnf) = (facts.domain, posterior.formulas.choose(rng)?);
        let open = dnf.terms.iter().filter(|term| !agreed.terms.contains(term));
        let term = open.choose(rng).or_else(|| dnf.terms.choose(rng))?;

        let (mut wish, must, mut avoided) = if rng.random_bool(NEAR_A_FAILURE) {
            let others = dnf.without(term);
            let (own, suspects) = posterior.suspects(term, &others, facts);
            let anchor = facts.log.configuration(own.rows().choose(rng)?);
            // Letting go of about 1.4 / width of the suspects makes the term fail half the time.
            let width = domain.knobs_of(term).len() as f64;
            let let_go = 1.4 / (width + 0.5) * rng.random_range(-1.2..1.0f64).exp();
            let wish = domain.mix([background, anchor], &suspects, (1.0 - let_go).max(0.0), rng);
            (wish, Term::default(), others.terms)
        } else {
            // Late in a search, it is quicker to go straight to where two members differ.
            let rival = posterior.formulas.choose(rng)?.terms.iter().filter(|t| !term.implies(t));
            (background.clone(), term.clone(), rival.cloned().collect())
        };
        // Where runs cannot tell, part of a run that could is a safer background.
        if !facts.untestable.is_empty() && rng.random_bool(NEAR_A_VERDICT) {
            let anchor = facts.log.configuration(facts.tested().rows().choose(rng)?);
            wish = domain.mix([&wish, anchor], &domain.free, rng.random::<f64>().powf(0.3), rng);
        }
        if let Some(untestable) = shunned.filter(|_| rng.random_bool(0.8)) {
            avoided.extend(untestable.formulas.choose(rng)?.terms.iter().cloned());
        }
        let mut nearest = |terms| Region::avoiding(domain, terms).nearest(&wish, &must, rng);
        nearest(&avoided[..]).or_else(|| nearest(&[]))
    }
}
