//! Excusing the checks that no run can make.
//!
//! The guess at where runs cannot tell is no evidence. Where it says that a check is out of reach,
//! the settings that it blames are tried on each background that is known to be testable. Only if
//! none of those runs can tell is the check excused.

use itertools::Itertools;

use super::hypothesis::Hypothesis;
use super::shown::unseen;
use super::zone::Zone;
use crate::explain::log::Facts;
use crate::explain::space::Region;
use crate::logic::{Assignment, Dnf, Term};

pub struct Excuses {
    /// Everything off, everything on, and a given configuration of each kind.
    backgrounds: Vec<Assignment>,
    /// Where runs are guessed to tell.
    testable: Region,
    /// The settings that are blamed, each with its zone if they are out of reach only there.
    cores: Vec<(Term, Option<usize>, Vec<Assignment>)>,
}

impl Excuses {
    pub fn new(hypothesis: &Hypothesis, facts: &Facts) -> Excuses {
        let Facts { domain, options, .. } = facts;
        let extreme = |on| {
            Region::anywhere(domain).nearest(
                &domain.extreme(on),
                &Term::default(),
                &mut facts.rng(),
            )
        };
        let given = options.failing.first().into_iter().chain(options.passing.first()).cloned();
        Excuses {
            backgrounds: [false, true]
                .into_iter()
                .filter_map(extreme)
                .chain(given)
                .unique()
                .collect(),
            testable: Region::avoiding(domain, &hypothesis.untestable.terms),
            cores: Vec::new(),
        }
    }

    /// Notes that the guess puts `cube` out of reach in the zone with this place.
    pub fn plead(&mut self, cube: &Term, (place, zone): (usize, &mut Zone), facts: &Facts) {
        let known = |(core, at, _): &(Term, Option<usize>, _)| {
            at.is_none_or(|at| at == place) && implies(cube, core, facts)
        };
        if self.cores.iter().any(known) {
            return;
        }
        let everywhere = !self.testable.possible(cube.lits());
        let testable = if everywhere { &mut self.testable } else { &mut zone.testable };
        let core = facts.domain.knobs_of(cube).into_iter().fold(cube.clone(), |core, knob| {
            Some(knob.drop_from(&core))
                .filter(|less| !testable.possible(less.lits()))
                .unwrap_or(core)
        });
        let region = if everywhere { &Region::anywhere(facts.domain) } else { &zone.legal };
        let on = |x| region.nearest_shunning(&zone.guess.terms, x, &core, &mut facts.rng());
        let tries = self.backgrounds.iter().map_while(on).collect();
        self.cores.push((core, (!everywhere).then_some(place), tries));
    }

    /// The runs that are still needed before all that was pleaded is excused.
    pub fn owed(&self, guess: &[Term], facts: &Facts) -> Vec<Assignment> {
        let untried = self.backgrounds.iter().filter(|x| facts.is_new(x)).cloned().collect_vec();
        if !untried.is_empty() {
            return if self.cores.is_empty() { Vec::new() } else { untried };
        }
        let tells = |x: &Assignment| facts.count_of(x, &facts.tested()) > 0;
        let none_tells = !self.backgrounds.iter().any(tells);
        let mut owed = Vec::new();
        for (core, zone, tries) in &self.cores {
            let rows = facts.table.select(&facts.untestable.or(&facts.pending), core.lits());
            let made = facts.among(&rows);
            let tries = self.backgrounds.iter().zip(tries).filter(|(b, _)| none_tells || tells(b));
            // Two backgrounds will do, unless the settings are out of reach only beside a found cause.
            let of_a_cause = zone.is_some_and(|place| place > 0);
            for (background, x) in tries.take(if of_a_cause { 4 } else { 2 }) {
                // Any run will do that is as near to the background, and has no other excuse.
                let serves = |y: &Assignment| {
                    y.distance(background) <= x.distance(background)
                        && guess.iter().all(|term| term.eval(x) || !term.eval(y))
                };
                if !made.iter().any(|(_, y)| serves(y)) {
                    owed.push(x.clone());
                }
            }
            if owed.is_empty() && zone.is_none() {
                owed.extend(with_each_switch(core, guess, facts));
            }
        }
        owed.into_iter().unique().collect()
    }
}

/// A run of `core` with a switch set as it never has been there. Everything off and everything on
/// leave none, unless the guess has had to change them.
fn with_each_switch(core: &Term, guess: &[Term], facts: &Facts) -> Option<Assignment> {
    let others: Dnf = guess.iter().filter(|term| !implies(core, term, facts)).cloned().collect();
    let setting = unseen(core, &facts.untestable.or(&facts.pending), &others, facts)?;
    (setting.var() < facts.domain.space.switches()).then_some(())?;
    let wish = facts.domain.extreme(setting.value());
    Region::avoiding(facts.domain, &others.terms).nearest(
        &wish,
        &core.with(setting),
        &mut facts.rng(),
    )
}

/// Whether `core` holds wherever `cube` does, given that a choice has one value.
fn implies(cube: &Term, core: &Term, facts: &Facts) -> bool {
    core.lits().iter().all(|&lit| {
        let mut settings = facts.domain.space.knob(lit.var()).allowed_by(cube);
        cube.contains(lit) || !lit.value() && !settings.any(|setting| setting == !lit)
    })
}
