//! The kinds of error that the checks look for, each split into shapes.
//!
//! The knobs of the formula, of choices and of a few constraints are each unlike any other, so
//! their settings are listed one by one, as cubes. The remaining switches, the *pool*, are all
//! treated alike by the search. Only for those does a share covered become a probability, and only
//! among errors with the same cube and the same number of settings on and off: the same *shape*.

use indexmap::IndexSet;
use itertools::Itertools;
use rand::seq::{IndexedRandom, SliceRandom};
use rustc_hash::FxHashSet;

use super::hypothesis::Hypothesis;
use crate::Random;
use crate::explain::log::Facts;
use crate::explain::space::Knob;
use crate::explain::tuning::*;
use crate::logic::{Dnf, Lit, Term, Var, count_terms};

/// The errors on `cube` and on `on + off` knobs of the pool.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shape {
    /// The place of its zone in [`Plan::zones`].
    pub zone: usize,
    pub cube: Term,
    pub on: usize,
    pub off: usize,
    pub need: Need,
}

/// How many errors of a shape must be covered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    /// Most of them, where the answer makes no claim.
    Most,
    /// The share that the confidence asks for.
    Share,
    All,
}

impl Shape {
    /// The number of settings in the pool.
    pub fn width(&self) -> usize {
        self.on + self.off
    }
}

/// How many settings an error may have, and how many combinations its knobs may have in all.
#[derive(Clone, Copy)]
pub struct Reach {
    pub settings: usize,
    pub combinations: usize,
}

impl Reach {
    /// A choice of three values counts as one setting, one of four to six as two, and so on.
    fn of(settings: usize) -> Reach {
        Reach { settings, combinations: 3 << settings.saturating_sub(1) }
    }

    const EACH_SETTING: Reach = Reach { settings: 1, combinations: usize::MAX };
}

/// What is to be checked of a hypothesis.
pub struct Plan {
    /// How far missed causes and missed exceptions are looked for: deep, and then wide.
    pub causes: [Reach; 2],
    pub exceptions: [Reach; 2],
    /// Whether causes of one more setting are looked for too: surely in the pool, and mostly elsewhere.
    pub deeper: bool,
    pub few_knobs: bool,
    /// Whether there are so many causes that each one's checks are cut down. That is safe only where
    /// they are single knobs, or told apart by their symptoms: others may be one tangle.
    pub many_causes: bool,
    /// The values of ordered knobs at which they end, or a term of the hypothesis does. Any error made
    /// of thresholds holds at some of these, so only they are combined with other settings.
    corners: FxHashSet<Var>,
    /// The knobs whose settings are listed as cubes, and the others.
    pub own: Vec<Knob>,
    pub pool: Vec<Var>,
    /// Whether constraints tie the pool's knobs together, so that they are not alike after all.
    pub ruled_pool: bool,
    /// The causes that hold in each zone. The first has none.
    pub zones: IndexSet<Vec<usize>>,
    pub shapes: Vec<Shape>,
    /// Whether only a sample is listed of the cubes, and of the sets of causes.
    pub sampled_cubes: bool,
    pub sampled_sets: bool,
}

const PASSING: usize = 0;

impl Plan {
    pub fn new(hypothesis: &Hypothesis, facts: &Facts) -> Plan {
        let (Facts { domain, options, .. }, fails) = (facts, &hypothesis.fails);
        let steady = usize::from(!facts.flaky);
        // With nothing to show for the search, the checks go further before they say so.
        let further =
            options.depth + steady * usize::from(facts.set_aside.is_empty()) * EXTRA_DEPTH;
        let depth = if fails.terms.is_empty() { further } else { options.depth };
        // Among few knobs, a formula of one setting leaves runs to spare for its exceptions.
        let knobs = domain.free.ones().map(|var| domain.space.knob(var)).dedup();
        let few_knobs = knobs.take(FEW_KNOBS + 1).count() <= FEW_KNOBS;
        let spare = options.deepen && few_knobs && domain.knobs(fails.vars()).len() == 1;
        let choices = domain.choices();
        let (ordered, unordered): (Vec<_>, Vec<_>) =
            choices.iter().copied().partition(|knob| domain.space.is_ordered(knob.vars().start));
        let values = unordered.iter().map(|&knob| domain.settings(knob).len()).max().unwrap_or(0);
        let all_lone = fails.terms.iter().all(|cause| cause.width() == 1);
        let many_causes = options.deepen
            && fails.terms.len() > MANY_CAUSES
            && (all_lone && !few_knobs || facts.symptoms.groups(facts).len() > MANY_CAUSES);
        let cures = match () {
            _ if *fails == Dnf::constant(true) => further,
            _ if many_causes => 1,
            _ => 2 + steady * usize::from(spare),
        };

        let ruled_pool = domain.ruled.len() > FEW_RULED;
        let ruled = domain.ruled.iter().copied().filter(|_| !ruled_pool);
        let named = fails
            .terms
            .iter()
            .chain(&hypothesis.untestable.terms)
            .flat_map(|term| domain.knobs_of(term));
        let own = named.chain(ruled).chain(choices).sorted_unstable().dedup().collect_vec();
        let in_pool = |&var: &Var| own.binary_search(&domain.space.knob(var)).is_err();
        Plan {
            causes: [
                Reach::of(depth),
                Reach { settings: depth.min(2), combinations: CAUSE_PAIRS.max(2 * values) },
            ],
            exceptions: [
                Reach::of(cures),
                Reach { settings: cures.min(2), combinations: EXCEPTION_PAIRS },
            ],
            deeper: options.deepen
                && fails.terms.len() > 1
                && depth < DEEPEST
                && !facts.flaky
                && !(many_causes && all_lone),
            pool: domain.free.ones().filter(in_pool).collect(),
            own,
            few_knobs,
            many_causes,
            corners: ordered.iter().flat_map(|&knob| corners(knob, hypothesis, facts)).collect(),
            ruled_pool,
            zones: [vec![]].into_iter().chain((0..fails.terms.len()).map(|i| vec![i])).collect(),
            shapes: Vec::new(),
            sampled_cubes: false,
            sampled_sets: false,
        }
    }

    /// The chance of a miss that is allowed. The smaller the pool, the better runs can be aimed.
    pub fn tolerance(&self, shape: &Shape, facts: &Facts) -> f64 {
        let slack = (self.pool.len() as f64 / 8.0).clamp(1.0, MOST_SLACK);
        (facts.options.tolerance() * if shape.need == Need::Most { slack } else { 1.0 }).min(0.5)
    }

    /// Fills in the shapes.
    pub fn list(&mut self, hypothesis: &Hypothesis, facts: &Facts) {
        let (causes, exceptions) = (self.causes, self.exceptions);
        let mut lister = Lister { plan: self, facts, rng: facts.rng() };
        causes
            .iter()
            .for_each(|&reach| lister.extend(PASSING, &Term::default(), reach, Need::Share));
        lister.extend(PASSING, &Term::default(), Reach::EACH_SETTING, lister.each());
        if lister.plan.deeper {
            let (deeper, pool) = (causes[0].settings + 1, lister.plan.pool.len());
            lister.extend(PASSING, &Term::default(), Reach::of(deeper), Need::Most);
            lister.push(PASSING, &Term::default(), deeper.min(pool), Need::Share);
        }
        for (zone, cause) in (1..).zip(&hypothesis.fails.terms) {
            exceptions.iter().for_each(|&reach| lister.extend(zone, cause, reach, Need::Share));
            lister.extend(zone, cause, Reach::EACH_SETTING, Need::All);
            lister.cells(zone, cause, &facts.domain.knobs_of(cause), CAUSE_CELLS);
            lister.siblings(cause);
            lister.kin(cause);
        }
        lister.sets_of_causes(hypothesis);
        // A formula with many causes on few knobs is more like a table.
        let (knobs, terms) = (facts.domain.knobs(hypothesis.fails.vars()), &hypothesis.fails.terms);
        lister.cells(PASSING, &Term::default(), &knobs, CELLS_A_CAUSE * terms.len());
        self.shapes.sort_unstable();
        self.shapes.dedup();
    }
}

fn corners(knob: Knob, hypothesis: &Hypothesis, facts: &Facts) -> Vec<Var> {
    let values = facts.domain.settings(knob);
    let terms = hypothesis.fails.terms.iter().chain(&hypothesis.untestable.terms);
    let allowed = terms.map(|term| knob.allowed_by(term).collect_vec()).collect_vec();
    let parted =
        |[a, b]: &[Lit; 2]| allowed.iter().any(|some| some.contains(a) != some.contains(b));
    let ends = values.first().into_iter().chain(values.last());
    values
        .array_windows()
        .filter(|pair| parted(pair))
        .flatten()
        .chain(ends)
        .map(|lit| lit.var())
        .collect()
}

struct Lister<'a> {
    plan: &'a mut Plan,
    facts: &'a Facts<'a>,
    rng: Random,
}

impl Lister<'_> {
    /// Under constraints some settings are rare, and a share of them would leave those out.
    fn each(&self) -> Need {
        if self.plan.ruled_pool { Need::All } else { Need::Share }
    }

    /// Those settings of `knob` that `base` allows, and that are combined with others.
    fn combined(&self, knob: Knob, base: &Term) -> Vec<Lit> {
        let ordered = self.facts.domain.space.is_ordered(knob.vars().start);
        let legal = knob.allowed_by(base).filter(|lit| self.facts.domain.free.get(lit.var()));
        legal.filter(|lit| !ordered || self.plan.corners.contains(&lit.var())).collect()
    }

    /// Each combination of settings of `knobs` that `base` allows, unless there are too many.
    fn cells(&mut self, zone: usize, base: &Term, knobs: &[Knob], most: usize) {
        let settings = knobs.iter().map(|&knob| self.combined(knob, base)).collect_vec();
        if settings.iter().map(|settings| settings.len() as f64).product::<f64>() <= most as f64 {
            let cubes = settings.into_iter().multi_cartesian_product().filter_map(Term::new);
            cubes.for_each(|cube| self.extend(zone, &cube, Reach::of(0), Need::Share));
        }
    }

    /// The cause with one setting changed, and one more setting.
    fn siblings(&mut self, cause: &Term) {
        let (one_more, need) = (Reach { settings: 1, combinations: 6 }, self.each());
        for knob in self.facts.domain.knobs_of(cause) {
            let allowed = knob.allowed_by(cause).collect_vec();
            let mut spared = self.combined(knob, &Term::default());
            spared.retain(|setting| !allowed.contains(setting));
            // A few values left out of a cause may owe that to one run each, and to another knob.
            let ordered = self.facts.domain.space.is_ordered(knob.vars().start);
            let reach =
                if spared.len() <= FEW_VALUES && !ordered { one_more } else { Reach::of(0) };
            let rest = knob.drop_from(cause);
            spared
                .iter()
                .for_each(|&setting| self.extend(PASSING, &rest.with(setting), reach, need));
            self.extend(PASSING, &rest, one_more, need);
        }
        if self.plan.few_knobs {
            let switches =
                cause.lits().iter().filter(|l| l.var() < self.facts.domain.space.switches());
            for [&a, &b] in switches.array_combinations() {
                self.extend(PASSING, &cause.with(!a).with(!b), one_more, need);
            }
        }
    }

    /// Causes that share up to three settings with this one, and have two more.
    fn kin(&mut self, cause: &Term) {
        let knobs = self.facts.domain.knobs_of(cause);
        let shared = knobs.len().saturating_sub(1).min(KIN_SHARE);
        let depth = self.plan.causes[0].settings + usize::from(self.plan.deeper);
        if self.facts.options.deepen && shared + 2 > depth && knobs.len() <= KIN_KNOBS {
            for kept in knobs.iter().combinations(shared) {
                let others = knobs.iter().filter(|knob| !kept.contains(knob));
                let base = others.fold(cause.clone(), |term, knob| knob.drop_from(&term));
                self.extend(PASSING, &base, Reach::of(2), Need::Most);
            }
        }
    }

    /// Causes may cancel, as the hunks of one rename do, and any further cause would hide that.
    fn sets_of_causes(&mut self, hypothesis: &Hypothesis) {
        let (facts, causes) = (self.facts, &hypothesis.fails.terms);
        let widths = causes.iter().map(|cause| facts.domain.knobs_of(cause).len()).collect_vec();
        let lone = (0..causes.len()).filter(|&i| widths[i] == 1).collect_vec();
        let some_cancel = causes.iter().array_combinations().any(|[a, b]| a.clashes(b));
        let among = 0..causes.len().min(MOST_LONE_SETS);
        let most = [lone.len(), lone.len().saturating_sub(1)].into_iter().filter(|&size| size > 3);
        let sets = most.flat_map(|size| lone.iter().copied().combinations(size));
        let sets = sets.chain(among.clone().combinations(2)).chain(among.combinations(3));
        let with_cube = |set: Vec<usize>| {
            let cube = Term::new(set.iter().flat_map(|&i| causes[i].lits()).copied())?;
            let widest = set.iter().map(|&i| widths[i]).max()?;
            // As an exception to its widest cause, the set has so many settings.
            let settings = facts.domain.knobs_of(&cube).len() - widest;
            // Causes that each add one setting to what they share are like causes of one setting.
            let in_all = |lit: &&Lit| set.iter().all(|&i| causes[i].contains(**lit));
            let shared = facts.domain.knobs(cube.lits().iter().filter(in_all).map(|lit| lit.var()));
            let rank = ((widest - shared.len()).max(1), if set.len() > 3 { 0 } else { set.len() });
            (set.len() != 3 || settings <= 2 || some_cancel).then_some((rank, cube))
        };
        let mut cubes = sets.filter_map(with_cube).unique_by(|set| set.1.clone()).collect_vec();
        cubes.shuffle(&mut self.rng);
        cubes.sort_by_key(|set| set.0);
        let most = |widest| {
            if widest == 1 && !self.plan.many_causes {
                MOST_LONE_SETS
            } else {
                MOST_SETS.max(lone.len() + 1).min(MOST_LONE_SETS)
            }
        };
        let affordable = (0..cubes.len()).take_while(|&i| i < most(cubes[i].0.0)).count();
        self.plan.sampled_sets = affordable < cubes.len();
        for (_, cube) in cubes.into_iter().take(affordable) {
            let Some(x) = hypothesis.bare(&cube, facts) else { continue };
            let holding = causes.iter().positions(|cause| cause.eval(&x)).collect();
            let (zone, _) = self.plan.zones.insert_full(holding);
            let more = !self.plan.sampled_sets && self.plan.few_knobs;
            self.extend(zone, &cube, Reach::of(usize::from(more)), Need::All);
        }
    }

    /// Adds the shapes of `base` with as many more settings as `reach` allows.
    fn extend(&mut self, zone: usize, base: &Term, reach: Reach, need: Need) {
        let legal = |lit: &Lit| self.facts.domain.free.get(lit.var());
        let own = self.plan.own.iter().take(if reach.settings > 0 { usize::MAX } else { 0 });
        let own = own.map(|&knob| match reach.combinations {
            usize::MAX if zone == PASSING || !self.plan.many_causes => {
                knob.allowed_by(base).filter(legal).collect_vec()
            }
            _ => self.combined(knob, base),
        });
        let own = own.filter(|settings| settings.len() > 1).collect_vec();
        for count in 0..=reach.settings.min(own.len()) {
            let sampled = count_terms(own.len(), count) > MOST_CUBES as f64;
            self.plan.sampled_cubes |= sampled;
            let sample = |_| own.sample(&mut self.rng, count).collect_vec();
            let knob_sets = match sampled {
                true => (0..MOST_CUBES >> count).map(sample).collect_vec(),
                false => own.iter().combinations(count).collect(),
            };
            for knobs in knob_sets {
                let cells = knobs.iter().fold(1usize, |cells, k| cells.saturating_mul(k.len()));
                let Some(room) = (reach.combinations / cells).checked_ilog2() else { continue };
                let width = (reach.settings - count).min(room as usize).min(self.plan.pool.len());
                let cubes = knobs.into_iter().multi_cartesian_product();
                for more in cubes {
                    self.push(
                        zone,
                        &more.into_iter().fold(base.clone(), |t, &s| t.with(s)),
                        width,
                        need,
                    );
                }
            }
        }
    }

    /// Adds the shapes of `cube` with `width` settings of the pool.
    fn push(&mut self, zone: usize, cube: &Term, width: usize, need: Need) {
        let need = if width == 0 { Need::Share } else { need };
        let shape = |on| Shape { zone, cube: cube.clone(), on, off: width - on, need };
        self.plan.shapes.extend((0..=width).map(shape));
    }
}
