//! The stated confidence, by simulation: no kind or shape of error is missed more often.
//!
//! A search of a black box with an error makes the same runs as one without, until a run shows the
//! error. So the runs of a few searches tell the fate of thousands of planted errors. Every search
//! counts, also one that stops at a part of the formula: its claim is about what it found.

use boolsect::explain::{Choice, Outcome, Run, Space, Status};
use boolsect::logic::{Assignment, Cnf, Dnf, Expr, Lit, Solver, Term};
use itertools::Itertools;
use rand::seq::IndexedRandom;

use crate::planted::Planted;
use crate::{assert_explained, black_box, dnf, random};

const FORMULA: &str = "k0 & k1 | k2 & !k3";

const ERRORS: usize = 1500;

struct Simulation {
    case: Planted,
    /// The switches before this one are in a formula or a rule. The others are all alike.
    own: usize,
    /// The formula that each search found, and its runs.
    searches: Vec<(Dnf, Vec<Run>)>,
}

impl Simulation {
    fn new(mut case: Planted, own: usize, confidence: f64, searches: u64) -> Simulation {
        (case.options.confidence, case.options.deepen) = (confidence, false);
        let search = |seed| {
            let search = case.search(seed).0;
            let report = search.report();
            assert_eq!(report.status, Status::Explained, "{report}");
            (report.fails_when.dnf(), search.runs().to_vec())
        };
        Simulation { searches: (0..searches).map(search).collect(), case, own }
    }

    /// Whether `cube` holds in some configuration that can be tested, and none of `avoided` does.
    fn possible(&self, cube: &Term, avoided: &Dnf) -> bool {
        let mut cnf = Cnf::new(self.case.space.vars());
        self.case.rules.iter().for_each(|rule| cnf.require(rule));
        [avoided, &self.case.untestable].iter().for_each(|&dnf| cnf.require(&!Expr::from(dnf)));
        for (_, values) in self.case.space.choices() {
            cnf.exactly_one(&values.clone().map(|var| Lit::new(var, true)).collect_vec());
        }
        Solver::from(&cnf).solve(cube.lits())
    }

    /// The chance that `runs` miss an error that lies where `cube` and `width` more settings hold,
    /// `on` of them on, if it shows at this `rate`.
    fn missed(&self, runs: &[&Assignment], cube: &Term, [width, on]: [usize; 2], rate: f64) -> f64 {
        let (rng, others) = (&mut random(7), (self.own..self.case.space.switches()).collect_vec());
        let near = runs.iter().filter(|x| cube.eval(x)).collect_vec();
        let mut hidden = |_| {
            let more = others.sample(rng, width).enumerate().map(|(i, &k)| Lit::new(k, i < on));
            let more = Term::new(more).unwrap();
            (1.0 - rate).powi(near.iter().filter(|x| more.eval(x)).count() as i32)
        };
        (0..ERRORS).map(&mut hidden).sum::<f64>() / ERRORS as f64
    }

    /// Each cube of up to `most` settings of own knobs, and how many more settings the claim allows
    /// beside it. A choice of four values counts as two, but any two knobs may go together.
    fn cubes(&self, most: usize) -> impl Iterator<Item = (Term, usize)> {
        let switches =
            (0..self.own).cartesian_product([false, true]).map(|(k, on)| Lit::new(k, on));
        let values = self.case.space.switches()..self.case.space.vars();
        let cubes = (0..=most).flat_map(move |width| switches.clone().combinations(width));
        let value = values.map(|var| Some(Lit::new(var, true))).chain([None]).collect_vec();
        cubes.cartesian_product(value).filter_map(move |(lits, value)| {
            let room = if value.is_some() { 1 } else { most };
            Some((Term::new(lits.iter().copied().chain(value))?, room.checked_sub(lits.len())?))
        })
    }

    /// Asserts the confidence for each shape, over the searches in which it is an error at all.
    /// `zone` gives what must hold and what must not, in a formula that was found.
    #[track_caller]
    fn assert_covered(&self, most: usize, zone: impl Fn(&Dnf) -> Option<(Term, Dnf)>) {
        let allowed = 1.0 - self.case.options.confidence;
        for (cube, width) in self.cubes(most) {
            let mut misses = vec![Vec::new(); width + 1];
            for (found, runs) in &self.searches {
                let Some((must, avoided)) = zone(found) else { continue };
                let Some(cube) = cube.and(&must).filter(|c| self.possible(c, &avoided)) else {
                    continue;
                };
                // A missed cause shows as a failure, and an exception as a pass.
                let (seen, rate) = match must.width() {
                    0 => (Outcome::Pass, self.case.rate),
                    _ => (Outcome::Fail, 1.0),
                };
                let runs =
                    runs.iter().filter(|run| run.outcome == seen).map(|run| &run.configuration);
                let runs = runs.filter(|x| !avoided.eval(x)).collect_vec();
                (0..=width)
                    .for_each(|on| misses[on].push(self.missed(&runs, &cube, [width, on], rate)));
            }
            for (on, misses) in misses.iter().enumerate().filter(|(_, misses)| !misses.is_empty()) {
                let missed = misses.iter().sum::<f64>() / misses.len() as f64;
                let sampling_error = 4.0 * (allowed / (ERRORS * misses.len()) as f64).sqrt();
                assert!(
                    missed <= allowed + sampling_error,
                    "{cube:?} and {on} on of {width}: {missed}"
                );
            }
        }
    }

    #[track_caller]
    fn assert_causes_and_exceptions_covered(&self) {
        self.assert_covered(3, |found| Some((Term::default(), found.clone())));
        for i in 0..self.case.fails.terms.len() {
            self.assert_covered(2, |found| {
                found.terms.get(i).map(|c| (c.clone(), found.without(c)))
            });
        }
    }
}

#[test]
fn among_few_knobs_each_shape_of_error_is_hit_as_often_as_stated() {
    Simulation::new(black_box(24, FORMULA), 4, 0.99, 8).assert_causes_and_exceptions_covered();
}

#[test]
fn among_many_knobs_each_shape_of_error_is_hit_as_often_as_stated() {
    Simulation::new(black_box(300, FORMULA), 4, 0.99, 6).assert_causes_and_exceptions_covered();
    Simulation::new(black_box(300, FORMULA), 4, 0.9, 8).assert_causes_and_exceptions_covered();
}

#[test]
fn so_it_is_beside_a_choice() {
    let level = Choice { name: "level".into(), values: (0..4).map(|v| v.to_string()).collect() };
    let space = Space::with_choices((0..120).map(|i| format!("k{i}")), vec![level]).unwrap();
    let fails = dnf(&space, "k0 & level=2 | k1 & !k2");
    let case = Planted { space, ..Planted::new(1, fails) };
    Simulation::new(case, 3, 0.99, 5).assert_causes_and_exceptions_covered();
}

#[test]
fn so_it_is_under_constraints() {
    let mut case = black_box(120, FORMULA);
    ["!k4 | k5", "!(k0 & k5)"].into_iter().for_each(|rule| case.require(rule));
    Simulation::new(case, 6, 0.99, 5).assert_causes_and_exceptions_covered();
}

#[test]
fn so_it_is_wherever_runs_can_tell() {
    let mut case = black_box(120, FORMULA);
    case.untestable = dnf(&case.space, "k4 & !k5 | k0 & k5");
    Simulation::new(case, 6, 0.99, 5).assert_causes_and_exceptions_covered();
}

#[test]
fn so_it_is_for_a_flaky_failure() {
    let case = Planted { rate: 0.6, ..black_box(120, "k0 & k1") };
    Simulation::new(case, 2, 0.99, 12).assert_causes_and_exceptions_covered();
}

#[test]
fn every_single_setting_is_tried_with_each_cause_and_causes_are_tried_together() {
    let simulation = Simulation::new(black_box(100, FORMULA), 4, 0.99, 3);
    for (found, runs) in &simulation.searches {
        let runs = runs.iter().map(|run| &run.configuration).collect_vec();
        let [a, b] = &found.terms[..] else { panic!("{found:?}") };
        assert_eq!(simulation.missed(&runs, &a.and(b).unwrap(), [0, 0], 1.0), 0.0);
        for (cause, other) in [(a, b), (b, a)] {
            let alone = runs.iter().copied().filter(|x| !other.eval(x)).collect_vec();
            assert!((0..=1).all(|on| simulation.missed(&alone, cause, [1, on], 1.0) == 0.0));
        }
    }
}

#[test]
fn the_chance_of_a_wider_cause_is_as_stated_and_small_once_the_checks_deepen() {
    for (deepen, expected) in [(false, 0.03..0.2), (true, 0.0..0.01)] {
        let mut case = black_box(120, FORMULA);
        case.options.deepen = deepen;
        let simulation = Simulation { case: case.clone(), own: 0, searches: Vec::new() };
        let (mut missed, mut stated) = (0.0, 0.0);
        for search in (0..5).map(|seed| case.search(seed).0) {
            let runs = search.runs().iter().filter(|run| run.outcome == Outcome::Pass);
            let runs = runs.map(|run| &run.configuration).collect_vec();
            let shapes = (0..).zip([1.0, 4.0, 6.0, 4.0, 1.0]);
            let shape =
                |(on, ways)| ways * simulation.missed(&runs, &Term::default(), [4, on], 1.0);
            missed += shapes.map(shape).sum::<f64>() / 16.0 / 5.0;
            stated += search.report().miss_chance[3] / 5.0;
        }
        assert!(
            expected.contains(&missed) && (missed / stated - 1.0).abs() < 0.3,
            "{missed}, {stated}"
        );
    }
}

/// The share covered is a probability only if the search treats all innocent knobs alike.
#[test]
fn an_error_on_particular_knobs_is_missed_no_more_often() {
    let mut case = black_box(80, "k0");
    case.options.confidence = 0.8;
    let searches = (0..60).map(|seed| case.search(seed).0).collect_vec();
    for text in ["k1 & k2 & k3", "!k1 & !k2 & !k3", "k77 & k78 & k79", "k1 & !k40 & k79"] {
        let error = dnf(&case.space, text);
        let shows =
            |run: &Run| error.eval(&run.configuration) && !case.fails.eval(&run.configuration);
        let missed = searches.iter().filter(|search| !search.runs().iter().any(shows)).count();
        // More than 21 of 60 has a chance of 2 in 1,000 at a rate of one in five.
        assert!(missed <= 21, "{text}: {missed}");
    }
}

#[test]
fn an_error_that_is_hit_is_learned() {
    let errors = [
        "k0 & k1 | k2 & !k3 | k10 & !k11 & k12",
        "k0 & k1 & !k10 | k0 & k1 & !k11 | k2 & !k3",
        "k0 & k1 | k2 & !k3 | k0 & k10",
        "k0 & k1 & !k2 | k0 & k1 & k3 | k2 & !k3 & !k0 | k2 & !k3 & !k1",
    ];
    for text in errors {
        let mut case = black_box(40, text);
        case.options.confidence = 0.999;
        assert_explained(&case, 1);
    }
}
