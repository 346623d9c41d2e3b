//! BCG's theorems, as corrected, on random classes, hypotheses and protocols.

use std::sync::LazyLock;

use boolsect::Random;
use boolsect::measure::Dimension::*;
use boolsect::measure::{
    Budget, Class, Dimension, Enforcing, Finding, GreedyLearner, Learner, MajorityLearner,
    NamedClass, PairLearner, Problem, Protocol, ProtocolReport, QueryKind, Report, Stopped,
    StrategyLearner, Survey, TruthTable, Value, Verifier, Witness,
};
use itertools::Itertools;
use rand::seq::IteratorRandom;
use rand::{RngExt, SeedableRng};

use crate::oracle::Case;
use crate::{class, measure, value};

pub static CASES: LazyLock<Vec<(Case, Report)>> = LazyLock::new(|| {
    let measured = |case: Case| {
        let (hypotheses, protocols) = (Some(case.class(&case.hypotheses)), vec![case.choice()]);
        let survey = Survey { hypotheses, protocols, ..Survey::of(case.class(&case.concepts)) };
        (case, survey.run(&mut Budget::default()).unwrap())
    };
    (0..900).map(Case::random).map(measured).collect()
});

fn finite(report: &Report, dimension: Dimension) -> usize {
    value(report, dimension).finite().unwrap()
}

fn problem(report: &Report) -> Problem<'_> {
    Problem::new(&report.class, report.protocols[0].protocol.clone().unwrap()).unwrap()
}

fn learnable() -> impl Iterator<Item = &'static (Case, Report)> {
    CASES.iter().filter(|(_, report)| value(report, Lc) != Value::Infinite)
}

/// The most queries that a learner asks, over every sequence of answers that leaves a concept.
fn worst_case<L: Learner>(problem: &Problem, learner: impl Fn() -> L) -> usize {
    let (mut worst, mut scripts) = (0, vec![vec![]]);
    while let Some(mut script) = scripts.pop() {
        let mut asked = 0;
        let teacher = |query, alive: &[usize]| {
            if asked == script.len() {
                let fits = |&a: &usize| {
                    alive.iter().any(|&c| problem.protocol().answer(a).eval(&problem.class()[c]))
                };
                let answers = problem.protocol().answers_to(query).filter(fits).collect_vec();
                scripts.extend(answers[1..].iter().map(|&other| [&script[..], &[other]].concat()));
                script.push(answers[0]);
            }
            asked += 1;
            script[asked - 1]
        };
        let dialogue = problem.learn(&mut learner(), teacher, &mut Budget::default()).unwrap();
        assert_eq!(dialogue.alive.len(), 1);
        worst = worst.max(dialogue.exchanges.len());
    }
    worst
}

#[test]
fn every_value_is_the_definitions() {
    for (case, report) in CASES.iter() {
        let expected = [
            (Vc, case.vc()),
            (Teaching, case.teaching()),
            (Littlestone, case.littlestone()),
            (Etdim, case.etdim()),
            (Scdim, case.scdim()),
            (Cdim, case.cdim()),
            (Covdim, case.covdim()),
            (Lc, case.lc()),
            (Aidim, case.aidim(&case.queries)),
            (Eaidim, case.eaidim()),
            (Udim, case.udim()),
        ];
        for (dimension, expected) in expected {
            assert_eq!(value(report, dimension), expected, "{dimension} of {case:?}");
            // Alone, it gets no bounds from the others.
            let (class, hypotheses) = (report.class.clone(), report.hypotheses.clone());
            let alone = Survey {
                class,
                hypotheses,
                protocols: vec![case.choice()],
                dimensions: vec![dimension],
            };
            let alone = alone.run(&mut Budget::default()).unwrap();
            assert_eq!(value(&alone, dimension), expected, "{dimension} alone of {case:?}");
        }
        assert_eq!(
            report.protocols[0].enforcing == Enforcing::Yes,
            case.is_enforcing(),
            "{case:?}"
        );
    }
}

#[test]
fn protocols_measured_together_lend_each_other_only_true_bounds() {
    for (case, alone) in CASES.iter().filter(|(case, _)| case.protocol != "random") {
        let mut survey =
            Survey { hypotheses: alone.hypotheses.clone(), ..Survey::of(alone.class.clone()) };
        survey.protocols.push(case.choice());
        let together = survey.run(&mut Budget::default()).unwrap();
        let is_same =
            |under: Option<&ProtocolReport>| under.is_none_or(|p| p.name == case.protocol);
        for (_, dimension, finding) in together.findings().filter(|&(under, ..)| is_same(under)) {
            assert_eq!(finding.value(), Some(value(alone, dimension)), "{dimension} of {case:?}");
        }
        assert_eq!(together.verify(&mut Budget::default()), Ok(None), "{case:?}");
    }
}

#[test]
fn the_cases_are_varied() {
    let count =
        |holds: &dyn Fn(&Report) -> bool| CASES.iter().filter(|(_, report)| holds(report)).count();
    for (small, large) in [(Eaidim, Aidim), (Aidim, Udim), (Udim, Lc), (Cdim, Scdim)] {
        let apart =
            |r: &Report| value(r, small) < value(r, large) && value(r, large) != Value::Infinite;
        assert!(count(&apart) >= 3, "{small} < {large}");
    }
    for dimension in [Lc, Eaidim, Scdim, Covdim] {
        assert!(count(&|report| value(report, dimension) == Value::Infinite) >= 20, "{dimension}");
    }
    assert!(count(&|r| value(r, Eaidim) < Value::Infinite && value(r, Lc) == Value::Infinite) >= 3);
    assert!(count(&|report| report.hypotheses.as_ref() != Some(&report.class)) >= 200);
}

#[test]
fn theorem_1() {
    for (case, report) in learnable() {
        let (udim, lc, problem) = (finite(report, Udim), finite(report, Lc), problem(report));
        let asked = worst_case(&problem, || MajorityLearner::new(&problem));
        assert!(udim <= lc && lc <= asked, "{case:?}");
        assert!(asked <= udim * report.class.size().ilog2() as usize, "{case:?}");
    }
}

#[test]
fn lemma_2() {
    let rng = &mut Random::seed_from_u64(2);
    for (case, report) in learnable().filter(|(case, _)| case.concepts.len() > 1) {
        let protocol = report.protocols[0].protocol.as_ref().unwrap();
        let size = rng.random_range(2..=report.class.size());
        let (part, f) = (report.class.iter().sample(rng, size), case.table(rng.random()));
        let kills = |answer| part.iter().filter(|c| !protocol.answer(answer).eval(c)).count();
        let sure =
            (0..protocol.queries()).filter_map(|q| protocol.answers_under(&f, q).map(kills).min());
        assert!(sure.max().unwrap() * finite(report, Aidim) >= size - 1, "{case:?}");
    }
}

#[test]
fn theorem_3() {
    for (case, report) in learnable() {
        let (aidim, lc, problem) = (finite(report, Aidim), finite(report, Lc), problem(report));
        let asked = worst_case(&problem, || GreedyLearner(&problem));
        assert!(aidim <= lc && lc <= asked, "{case:?}");
        assert!(asked <= 2 * aidim * (report.class.size() as f64).ln().ceil() as usize, "{case:?}");
    }
}

/// Asks any query, forty times at most.
struct Guesser(Random, usize, usize);

impl Learner for Guesser {
    fn ask(&mut self, _: &[usize], _: &mut Budget) -> Result<Option<usize>, Stopped> {
        self.2 += 1;
        Ok((0..self.1).choose(&mut self.0).filter(|_| self.2 <= 40))
    }
}

#[test]
fn the_adversary_forces_aidim_queries() {
    for (case, report) in CASES.iter() {
        let Some(witness) = &report.protocols[0].findings[&Aidim].witness else { continue };
        let (problem, budget) = (problem(report), &mut Budget::default());
        let mut learners: Vec<Box<dyn Learner>> = vec![
            Box::new(MajorityLearner::new(&problem)),
            Box::new(GreedyLearner(&problem)),
            Box::new(PairLearner(&problem)),
            Box::new(Guesser(Random::seed_from_u64(3), problem.protocol().queries(), 0)),
        ];
        learners
            .extend(StrategyLearner::optimal(&problem, budget).unwrap().map(|l| Box::new(l) as _));
        for mut learner in learners {
            let dialogue =
                problem.learn(&mut *learner, problem.adversary(witness), budget).unwrap();
            let needed = Value::from(dialogue.exchanges.len());
            assert!(!dialogue.alive.is_empty(), "{case:?}");
            assert!(dialogue.alive.len() > 1 || needed >= value(report, Aidim), "{case:?}");
        }
    }
}

#[test]
fn the_optimal_learner_asks_lc_queries() {
    for (case, report) in CASES.iter() {
        let problem = problem(report);
        let learner = StrategyLearner::optimal(&problem, &mut Budget::default()).unwrap();
        let asked = learner.map(|learner| worst_case(&problem, || learner.clone()));
        assert_eq!(asked, value(report, Lc).finite(), "{case:?}");
    }
}

#[test]
fn theorem_4() {
    for (case, report) in CASES.iter() {
        let finding = &report.protocols[0].findings[&Aidim];
        assert_eq!(finding.lower == Value::Infinite, case.has_inseparable_pair(), "{case:?}");
        if case.has_inseparable_pair() {
            assert!(matches!(finding.witness, Some(Witness::Pair(_))));
        } else {
            let problem = problem(report);
            assert!(
                worst_case(&problem, || PairLearner(&problem)) < report.class.size(),
                "{case:?}"
            );
        }
    }
}

/// AIdim <= max(1, dimension) and dimension <= AIdim + 1, and as printed unless H is everything.
fn is_within_one(protocol: &str, dimension: Dimension) {
    let is_proper = |case: &&Case| case.concepts.iter().all(|c| case.hypotheses.contains(c));
    for case in CASES.iter().map(|(case, _)| case).filter(is_proper) {
        // By brute force, since the library leans on these theorems.
        let aidim =
            case.aidim(&protocol.split('+').flat_map(|kind| case.standard(kind)).collect_vec());
        let other = if dimension == Scdim { case.scdim() } else { case.cdim() };
        let (aidim, other) = (aidim.finite().unwrap(), other.finite().unwrap());
        assert!(aidim <= other.max(1) && other <= aidim + 1, "{case:?}");
        assert!(aidim <= other || case.hypotheses.len() == 1 << case.points, "{case:?}");
    }
    let values = |concepts, hypotheses| {
        let report = measure(class(concepts), Some(class(hypotheses)), protocol);
        (finite(&report, Aidim), finite(&report, dimension))
    };
    assert_eq!(values("00 10", "00 10 01 11"), (1, 0));
    assert_eq!(values("00 10", "00 10"), (1, 1));
    assert_eq!(values("10 01", "10 01"), (1, 2));
}

#[test]
fn theorem_5() {
    is_within_one("equivalence", Scdim);
}

#[test]
fn theorem_6() {
    for (case, _) in CASES.iter().step_by(2) {
        let (eaidim, aidim, udim) = (case.eaidim(), case.aidim(&case.queries), case.udim());
        assert!(eaidim <= aidim && aidim <= udim, "{case:?}");
        assert!(eaidim == udim || !case.is_enforcing(), "{case:?}");
    }
    let three = |class: Class, protocol| {
        [Eaidim, Aidim, Udim].map(|d| finite(&measure(class.clone(), None, protocol), d))
    };
    assert_eq!(three(class("0000 1010 0110 1001 0101"), "subset")[1..], [2, 3]);
    let variables = class("0101010101010101 0011001100110011 0000111100001111 0000000011111111");
    assert_eq!(three(variables, "subset+superset")[..2], [2, 3]);
    assert_eq!(three(NamedClass::Juntas(1).on(4).unwrap(), "equivalence"), [2, 4, 5]);
}

#[test]
fn theorem_7() {
    for vars in 1..=3 {
        let singletons = measure(NamedClass::Singletons.on(vars).unwrap(), None, "membership");
        assert_eq!([Aidim, Lc].map(|d| finite(&singletons, d)), [(1 << vars) - 1; 2]);
        let all = measure(NamedClass::Any.on(vars).unwrap(), None, "equivalence");
        assert_eq!([Aidim, Lc].map(|d| finite(&all, d)), [1, 1 << vars]);
    }
    // With every function as a hypothesis, LC is the Littlestone dimension.
    for (case, report) in CASES.iter().filter(|(case, _)| case.points <= 5) {
        let all = case.class(&(0..1 << case.points).collect_vec());
        let report = measure(report.class.clone(), Some(all), "equivalence");
        assert_eq!(value(&report, Lc), value(&report, Littlestone), "{case:?}");
    }
}

#[test]
fn theorem_8() {
    is_within_one("membership+equivalence", Cdim);
}

#[test]
fn theorem_9() {
    for (case, report) in CASES.iter() {
        assert_eq!(value(report, Etdim), case.aidim(&case.standard("membership")), "{case:?}");
    }
}

#[test]
fn theorem_10() {
    for (case, _) in CASES.iter().step_by(2) {
        assert_eq!(case.covdim(), case.aidim(&case.standard("subset")), "{case:?}");
    }
    assert_eq!(finite(&measure(class("10 01"), None, "subset"), Covdim), 1);
}

#[test]
fn monotone_dnf_parts_eaidim_from_aidim() {
    let small = measure(NamedClass::MonotoneDnf(Some(2)).on(4).unwrap(), None, "equivalence");
    assert_eq!([Eaidim, Aidim].map(|d| finite(&small, d)), [6, 7]);

    // The adversary labels weight n - 1 positive and weight n / 2 negative. Each complementary pair
    // of terms of n / 2 variables is a concept that only its own two negative examples refute.
    let (n, budget) = (8, &mut Budget::default());
    let class = NamedClass::MonotoneDnf(Some(2)).on(n).unwrap();
    let function: TruthTable = (0..1usize << n).map(|x| x.count_ones() as usize > n / 2).collect();
    let protocol = Protocol::standard(&[QueryKind::Equivalence], &class).unwrap();
    let is_shown = |&answer: &usize| match protocol.answer(answer).lits() {
        [example] => [n - 1, n / 2].contains(&(example.var().count_ones() as usize)),
        _ => false,
    };
    let answers = (0..protocol.queries())
        .map(|q| protocol.answers_under(&function, q).find(is_shown).unwrap());
    let witness = Witness::Scheme { answers: answers.collect(), function };
    let half_terms = (0..1usize << n).filter(|x| x.count_ones() as usize == n / 2 && x % 2 == 1);
    let pair = |t: usize| (0..1usize << n).map(|x| x & t == t || x | t == (1 << n) - 1).collect();
    let pairs = Class::new(half_terms.map(pair)).unwrap();
    assert!(pairs.is_subset(&class) && pairs.size() == 35);
    // A scheme that needs 34 answers on a part of the class needs as many on the whole.
    let finding = Finding { lower: 34.into(), upper: Value::Infinite, witness: Some(witness) };
    let verifier = Verifier { class: &pairs, hypotheses: &class, protocol: Some(&protocol) };
    assert!(verifier.accepts(Aidim, &finding, budget).unwrap());
    assert!(finding.lower > (3 * (n + 1)).into(), "the paper's bound on EAIdim");
}
