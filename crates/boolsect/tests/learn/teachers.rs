use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use boolsect::learn::{Cdnf, KCnf};
use boolsect::logic::{Assignment, Circuit, Closure, Dnf, Expr, Formula, Term};
use boolsect::protocol::*;
use boolsect::{Cancel, Random};
use rand::{RngExt, SeedableRng};

use crate::oracle::{STRATEGIES, points, table};
use crate::targets;

type Predicate<'a> = &'a dyn Fn(&Assignment) -> bool;

fn mixed(vars: usize, rng: &mut Random) -> Expr {
    let dnf = Expr::from(&targets::dnf(vars, rng.random_range(0..4), [1, 4], 0.5, rng));
    let sum = targets::parity(&targets::some_vars(vars, rng.random_range(0..3), rng), rng.random());
    if rng.random() { dnf } else { Expr::Xor(vec![sum, dnf]) }
}

#[test]
fn every_kind_of_query_is_answered_as_brute_force_answers_it() {
    let rng = &mut Random::seed_from_u64(1);
    let mut confirmed = 0;
    for strategy in STRATEGIES.into_iter().cycle().take(90) {
        let f = mixed(6, rng);
        let opaque = Closure(|x: &Assignment| f.eval(x));
        let mut teachers =
            [&f as &dyn Formula, &opaque].map(|f| FormulaTeacher::new(6, f).giving(strategy));
        for _ in 0..20 {
            let (h, cube) = (mixed(6, rng), targets::term(6, rng.random_range(0..=6), 0.5, rng));
            let value = rng.random();
            let wrong_by_definition: [(Query, Predicate); 6] = [
                (Query::Equivalence(&h), &|x| h.eval(x) != f.eval(x)),
                (Query::Equivalence(&f), &|_| false),
                (Query::Subset(&h), &|x| h.eval(x) && !f.eval(x)),
                (Query::Superset(&h), &|x| !h.eval(x) && f.eval(x)),
                (Query::Projective(&cube, &h), &|x| cube.eval(x) && h.eval(x) != f.eval(x)),
                (Query::ConstrainedInstance(&cube, value), &|x| cube.eval(x) && f.eval(x) != value),
            ];
            for (query, wrong) in wrong_by_definition {
                for teacher in &mut teachers {
                    match teacher.refute(query).unwrap() {
                        Some((x, label)) => assert!(wrong(&x) && f.eval(&x) == label),
                        None => {
                            assert!(!points(6).any(|x| wrong(&x)));
                            confirmed += usize::from(query.kind() != Kind::Equivalence);
                        }
                    }
                }
            }
        }
    }
    assert!(confirmed > 1000);
}

#[test]
fn counterexamples_to_large_circuits_are_right_and_run_out_only_at_the_end() {
    let rng = &mut Random::seed_from_u64(15);
    let target = targets::dnf(14, 900, [10, 12], 0.5, rng);
    let mut teacher = FormulaTeacher::new(14, &target);
    for _ in 0..3 {
        let (cube, mut h) = (targets::term(14, 6, 0.5, rng), Dnf::default());
        while let Some((x, label)) = teacher.refute(Query::Projective(&cube, &h)).unwrap() {
            assert!(label && target.eval(&x));
            h.terms.push(x.minterm());
        }
        assert_eq!(h.terms.len(), points(14).filter(|x| cube.eval(x) && target.eval(x)).count());
    }
}

#[test]
fn circuits_unfold_to_the_same_function() {
    let rng = &mut Random::seed_from_u64(2);
    for _ in 0..300 {
        let f = Expr::Or(vec![Expr::And(vec![mixed(6, rng), !mixed(6, rng)]), mixed(6, rng)]);
        let (circuit, expected) = (Circuit::of(&f).unwrap(), table(6, &f));
        assert_eq!(table(6, &circuit.to_expr().unwrap()), expected);
        assert_eq!(table(6, &circuit.cover(true, &Cancel::new()).unwrap()), expected);
        let negation = Expr::from(&circuit.cover(false, &Cancel::new()).unwrap());
        assert_eq!(table(6, &!negation), expected);
        let depends = |v: &usize| (0..64).any(|i| expected[i] != expected[i ^ 1 << v]);
        assert_eq!(circuit.relevant(&Cancel::new()), Some((0..6).filter(depends).collect()));
    }
}

/// A token that is cancelled when it is looked at for the `last` time, and the count of looks.
fn at_look(last: usize) -> (Cancel, Arc<AtomicUsize>) {
    let looks = Arc::new(AtomicUsize::new(0));
    let count = looks.clone();
    (Cancel::when(move || count.fetch_add(1, Relaxed) + 1 == last), looks)
}

#[test]
fn long_sums_in_different_orders_are_compared_at_once() {
    let shuffled = targets::some_vars(500, 500, &mut Random::seed_from_u64(3));
    let teacher = FormulaTeacher::new(500, targets::parity(&shuffled, true));
    let sorted = targets::parity(&(0..500).collect::<Vec<_>>(), true);
    assert_eq!(teacher.cancelled_by(&at_look(4).0).equivalence(&sorted).unwrap(), None);
}

#[test]
fn a_large_question_can_be_given_up_part_way_and_asked_again() {
    let target = targets::dnf(60, 6000, [20, 20], 0.5, &mut Random::seed_from_u64(4));
    let always = Dnf::constant(true);
    let teacher = |cancel| FormulaTeacher::new(60, target.clone()).cancelled_by(&cancel);
    let (never, looks) = at_look(usize::MAX);
    assert!(teacher(never).equivalence(&always).unwrap().is_some());
    // The first look comes before the question, the next ones in its encoding, the last in the search.
    let looks = looks.load(Relaxed);
    assert!(looks > 3);
    for last in [2, looks - 1] {
        let mut teacher = teacher(at_look(last).0);
        assert!(matches!(teacher.equivalence(&always), Err(Stop::Interrupted)));
        let (x, _) = teacher.cancelled_by(&Cancel::new()).equivalence(&always).unwrap().unwrap();
        assert!(!target.eval(&x));
    }
}

#[test]
fn random_counterexamples_are_even_and_adversarial_ones_force_the_bound() {
    let target = Expr::parse("0 | 1", |name| name.parse().ok()).unwrap();
    let mut teacher = FormulaTeacher::new(3, target).giving(Counterexamples::Random(1));
    let mut seen = [0; 8];
    for _ in 0..1200 {
        let (x, _) = teacher.equivalence(&Dnf::constant(false)).unwrap().unwrap();
        seen[x.words()[0] as usize] += 1;
    }
    assert!([1, 2, 3, 5, 6, 7].iter().all(|&i| (150..250).contains(&seen[i])), "{seen:?}");

    let asked = |strategy| {
        let mut teacher =
            Counting::new(FormulaTeacher::new(100, Dnf::constant(true)).giving(strategy));
        KCnf(1).learn(&mut teacher).unwrap();
        teacher.counts().total()
    };
    assert_eq!(asked(Counterexamples::Adversarial), 102);
    assert!(asked(Counterexamples::Random(1)) < 20);
}

#[test]
fn a_closure_on_many_variables_refutes_but_never_confirms() {
    let mut teacher = FormulaTeacher::new(100, Closure(|x: &Assignment| x.get(3) && x.get(70)));
    assert!(teacher.equivalence(&Dnf::constant(false)).unwrap().is_some());
    let right = Expr::parse("3 & 70", |name| name.parse().ok()).unwrap();
    assert!(matches!(teacher.equivalence(&right), Err(Stop::Undecided(100))));
}

#[test]
fn wrappers_count_cache_trace_and_limit() {
    let f = targets::dnf(7, 4, [2, 4], 0.5, &mut Random::seed_from_u64(4));
    let mut asked = Vec::new();
    let mut counted = Counting::new(Tracing::new(FormulaTeacher::new(7, &f), |query, answer| {
        match (query, answer) {
            (Query::Membership(x), _) | (_, Answer::Counterexample(x)) => asked.push(x.clone()),
            _ => {}
        }
        Ok(())
    }));
    let learned = Cdnf.learn(&mut Caching::new(&mut counted)).unwrap();
    assert_eq!(table(7, &learned), table(7, &f));
    let cached = counted.counts().total();
    drop(counted);
    assert_eq!(asked.len() as u64, cached - 1);
    assert!(itertools::Itertools::all_unique(&mut asked.iter()));

    let mut limited = Counting::up_to(cached, FormulaTeacher::new(7, &f));
    assert!(matches!(Cdnf.learn(&mut limited), Err(Stop::QueryLimit(_))));
    assert_eq!(limited.counts().total(), cached);
}

#[test]
fn simulations_ask_only_their_own_kinds() {
    let rng = &mut Random::seed_from_u64(5);
    type Wrap<'a> = fn(&'a mut dyn Teacher) -> Simulating<&'a mut dyn Teacher>;
    for case in 0..50 {
        let f = mixed(5, rng);
        let mut counted = Counting::new(FormulaTeacher::new(5, &f));
        let ways: [(Wrap, &[Kind]); 5] = [
            (Simulating::by_subset_and_superset, &[Kind::Subset, Kind::Superset]),
            (Simulating::by_projective, &[Kind::Projective]),
            (Simulating::by_subset, &[Kind::Subset]),
            (Simulating::by_superset, &[Kind::Superset]),
            (Simulating::by_constrained_instance, &[Kind::ConstrainedInstance]),
        ];
        let (wrap, kinds) = ways[case % 5];
        let mut teacher = wrap(&mut counted);
        assert!(points(5).all(|x| teacher.membership(&x).unwrap() == f.eval(&x)));
        if case % 5 < 2 {
            assert_eq!(table(5, &Cdnf.learn(&mut teacher).unwrap()), table(5, &f));
        }
        assert!(counted.counts().by_kind.keys().eq(kinds));
    }
}

#[test]
fn a_reply_that_is_no_counterexample_is_an_error() {
    struct Careless;
    impl Teacher for Careless {
        fn vars(&self) -> usize {
            2
        }
        fn ask(&mut self, _: Query) -> Result<Answer, Stop> {
            Ok(Answer::Counterexample(Assignment::constant(2, false)))
        }
    }
    let cube: Term = Assignment::constant(2, true).minterm();
    assert!(matches!(
        Careless.refute(Query::ConstrainedInstance(&cube, true)),
        Err(Stop::BadAnswer(_))
    ));
    assert!(matches!(Careless.membership(&Assignment::constant(2, true)), Err(Stop::BadAnswer(_))));
}

/// Remembers every label that it is shown, and asks for one more before each trial.
#[derive(Default)]
struct Curious {
    positive: Vec<Assignment>,
    updates: usize,
    asked: u64,
}

impl OnlineLearner for Curious {
    fn predict(&self, x: &Assignment) -> bool {
        self.positive.contains(x)
    }

    fn update(&mut self, x: &Assignment, label: bool) {
        self.updates += 1;
        self.positive.extend(label.then(|| x.clone()));
    }

    fn consult(&mut self, oracle: &mut Oracle<Assignment>) -> Result<(), Stop> {
        let x = Assignment::from_words(4, [self.asked]);
        self.asked += 1;
        self.positive.extend(oracle(&x)?.then_some(x));
        Ok(())
    }
}

#[test]
fn a_conservative_learner_changes_only_on_mistakes_and_answers() {
    let f = |x: &Assignment| x.get(3);
    let mut learner = Conservative(Curious::default());
    let mistakes = points(4).cycle().take(100).filter(|x| learner.trial(x, f(x)) != f(x)).count();
    assert_eq!((mistakes, learner.0.updates), (8, 8));

    let mut trials = Trials::new(4, points(4), f);
    let learned = Online(|_| Conservative(Curious::default())).learn(&mut trials).unwrap();
    assert_eq!((trials.mistakes, trials.queries), (8, 9));
    assert!(points(4).all(|x| learned.eval(&x) == f(&x)));
}
