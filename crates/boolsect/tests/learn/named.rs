//! Every learner, transformation and adversary by its name, and the choice among them.

use boolsect::Random;
use boolsect::format::Target;
use boolsect::lesson::{
    Algorithm, Class, Error, LearnerName, Lesson, Protocol, Report, Status, Transformation,
};
use boolsect::logic::{Assignment, Dnf, Formula, Lit, Term, Threshold};
use boolsect::protocol::{FormulaTeacher, Query, Teacher};
use itertools::{Itertools, iproduct};
use rand::{RngExt, SeedableRng};

use crate::oracle::{STRATEGIES, points, table};

fn lesson(class: &str, protocol: &str, learner: &str) -> Lesson {
    let (class, protocol) = (class.parse().unwrap(), protocol.parse().unwrap());
    Lesson { class, protocol, learner: learner.parse().unwrap_or_default(), ..Lesson::default() }
}

fn run(lesson: &Lesson, text: &str, vars: usize) -> Report {
    let report = lesson.run(&Target::from_expr(text, Some(vars)).unwrap(), None, |_| {}).unwrap();
    let is_within = report.bound.is_none_or(|bound| report.queries as f64 <= bound);
    assert!(is_within || !report.bound_guaranteed, "{lesson:?}\n{report}");
    report
}

fn assert_exact(report: &Report, text: &str, vars: usize) {
    let target = Target::from_expr(text, Some(vars)).unwrap().circuit;
    assert!(report.status == Status::Learned && report.proved, "{report}");
    assert_eq!(table(vars, report.dnf.as_ref().unwrap()), table(vars, &target), "{report}");
}

#[test]
fn every_learner_and_transformation_learns_under_every_protocol_that_it_takes() {
    let algorithms = Algorithm::ALL.map(|known| Some(known.0));
    let transformations = Transformation::ALL.into_iter().map(|known| Some(known.0)).chain([None]);
    let mut ran = vec![];
    for (transformation, algorithm) in iproduct!(transformations, algorithms) {
        let learner = LearnerName { transformation, algorithm };
        assert_eq!(learner.to_string().parse(), Ok(learner));
        let (class, text) = match algorithm.unwrap() {
            Algorithm::Parity | Algorithm::GaussianElimination => ("affine", "x3"),
            Algorithm::Halving => ("juntas:1", "x2"),
            Algorithm::Horn => ("horn", "x1 & x3"),
            _ => ("monotone-clauses", "x1 | x3"),
        };
        // Its chance of failure is too high on so few variables.
        let vars = if transformation == Some(Transformation::BySampling) { 9 } else { 3 };
        for (protocol, name) in Protocol::ALL {
            let lesson = Lesson { learner, ..lesson(class, name, "") };
            match lesson.check() {
                Err(Error::Unfit { protocols, .. }) => assert!(!protocols.contains(&protocol)),
                _ => {
                    assert_exact(&run(&lesson, text, vars), text, vars);
                    ran.push(learner);
                }
            }
        }
    }
    assert_eq!(ran.iter().map(|name| name.algorithm.map(|a| a as usize)).unique().count(), 22);
    assert_eq!(ran.iter().map(|name| name.transformation.map(|t| t as usize)).unique().count(), 11);
    for name in ["", "winnow:focused", "focused:", "focused:focused:horn", "horn:horn"] {
        assert!(name.parse::<LearnerName>().is_err(), "{name}");
    }
}

/// So a name means the same to `learn` as to `dims`.
#[test]
fn each_class_that_can_be_listed_is_learned_under_every_protocol() {
    let rng = &mut Random::seed_from_u64(1);
    for (name, (_, protocol)) in iproduct!(Class::NAMES, Protocol::ALL) {
        let name = name.replace("[:M]", ":2").replace(":K", ":2");
        let lesson = lesson(&name, protocol, "");
        assert_eq!(lesson.class.to_string(), name);
        let class = lesson.class.on(3).unwrap();
        for _ in 0..3 {
            let concept = &class[rng.random_range(0..class.size())];
            let minterms = points(3).enumerate().filter(|(point, _)| concept.get(*point));
            let dnf: Dnf = minterms.map(|(_, x)| x.minterm()).collect();
            let text = boolsect::logic::Expr::from(&dnf).display(|var| format!("x{}", var + 1));
            assert_exact(&run(&lesson, &text, 3), &text, 3);
        }
    }
}

#[test]
fn irrelevant_variables_cost_only_their_logarithm_in_mistakes() {
    let wide = (1..=60).map(|i| format!("{}x{}", ["", "!"][i % 2], 7 * i)).join(" | ");
    for (counterexamples, (class, text, r)) in iproduct!(
        STRATEGIES,
        [
            ("disjunctions", "x7 | x900 | x31", 3),
            ("disjunctions", &wide, 60),
            ("conjunctions", "x7 & !x900 & x31", 3),
            ("monotone-clauses", "x1000", 1),
            ("disjunctions", "true", 1),
            ("conjunctions", "true", 1),
        ]
    ) {
        let report = run(&Lesson { counterexamples, ..lesson(class, "mistakes", "") }, text, 1000);
        // Littlestone's bound, on the 2,001 terms.
        assert!(report.proved && report.queries <= 2 * r * 11 + 1, "{report}");
    }
}

#[test]
fn no_learner_of_a_class_has_a_lower_bound_than_the_one_that_is_chosen() {
    for ((class, text, learners), (_, protocol), vars) in iproduct!(
        [
            ("disjunctions", "x1 | !x2 | x3 | x5", &["elimination", "winnow"]),
            ("affine", "x1 ^ x2 ^ x3 ^ x5", &["parity", "gaussian-elimination"]),
        ],
        Protocol::ALL,
        [6, 150]
    ) {
        for (transformation, learner) in iproduct!(["", "focused:", "by-teacher:"], learners) {
            let other = lesson(class, protocol, &format!("{transformation}{learner}"));
            if other.check().is_ok() {
                let chosen = run(&lesson(class, protocol, ""), text, vars);
                assert!(chosen.bound <= run(&other, text, vars).bound, "{other:?}\n{chosen}");
            }
        }
    }
}

#[test]
fn a_teacher_refutes_a_vote_exactly_where_it_is_wrong() {
    let rng = &mut Random::seed_from_u64(2);
    let (vars, mut refuted) = (6, 0);
    for round in 0..600 {
        let mut term = |width| {
            let lits = (0..width).map(|_| Lit::new(rng.random_range(0..vars), rng.random()));
            Term::new(lits).unwrap_or_default()
        };
        let terms = (0..7).map(|_| term(1 + round % 2)).sorted().collect_vec();
        let (target, cube) = (Dnf { terms: vec![term(1), term(2)] }, term(2));
        let votes = terms.into_iter().map(|term| (term, rng.random_range(0..9))).collect_vec();
        let threshold = rng.random_range(0..20);
        let h = Threshold::new(votes.clone(), threshold);
        let sum = |x: &Assignment| votes.iter().filter(|v| v.0.eval(x)).map(|v| v.1).sum::<u64>();
        assert!(points(vars).all(|x| h.eval(&x) == (sum(&x) >= threshold)));
        let mut teacher = FormulaTeacher::new(vars, &target).giving(STRATEGIES[round % 3]);
        for query in [
            Query::Equivalence(&h),
            Query::Subset(&h),
            Query::Superset(&h),
            Query::Projective(&cube, &h),
        ] {
            let is_wrong = |x: &Assignment| query.claim(x) == Some(!target.eval(x));
            let found = teacher.refute(query).unwrap();
            assert_eq!(found.is_some(), points(vars).any(|x| is_wrong(&x)));
            assert!(found.iter().all(|(x, _)| is_wrong(x)));
            refuted += usize::from(found.is_some());
        }
    }
    assert!(refuted.min(4 * 600 - refuted) > 200, "both answers are common, but {refuted} were NO");
}

#[test]
fn the_shattering_adversary_forces_its_bound_and_leaves_a_renamed_target() {
    for (protocol, learner, forced) in [
        ("mistakes", "winnow", 10),
        ("mistakes", "elimination", 10),
        ("mistakes+membership", "focused:monotone-dnf", 3),
        ("membership", "by-monotonicity:monotone-border", 3),
    ] {
        let adversary = "shattering".parse().ok();
        let report = run(
            &Lesson { adversary, ..lesson("monotone-clauses", protocol, learner) },
            "x1 | x2",
            64,
        );
        assert!(report.forced >= Some(forced) && Some(report.queries) >= report.forced, "{report}");
        let terms = report.dnf.unwrap().terms;
        assert!(
            terms.len() == 2
                && terms.iter().all(|term| term.width() == 1 && term.lits()[0].value())
        );
    }
}

#[test]
fn the_adversary_of_aidim_forces_it_on_each_of_the_papers_learners() {
    // The values of the manual's table, which `dims` is tested to find.
    for ((protocol, aidim, lc), learner) in iproduct!(
        [("membership", 7, 7), ("equivalence", 7, 7), ("superset", 3, 4), ("projective", 2, 4)],
        ["majority", "greedy", "pair", "optimal"]
    ) {
        let report = run(
            &Lesson { adversary: "aidim".parse().ok(), ..lesson("monomials", protocol, learner) },
            "false",
            3,
        );
        assert!(
            report.proved && report.forced == Some(aidim) && report.queries >= aidim,
            "{report}"
        );
        assert!(learner != "optimal" || report.bound == Some(f64::from(lc)));
    }
}

#[test]
fn a_named_learner_says_when_the_target_is_outside_its_class() {
    for learner in ["winnow", "elimination", "halving", "greedy", "parity"] {
        let report =
            run(&lesson("disjunctions", "membership+equivalence", learner), "x1 & x2 | x3", 4);
        assert_eq!(report.status, Status::NotInClass, "{learner}");
    }
}
