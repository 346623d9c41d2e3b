use boolsect::format::{Names, Target};
use boolsect::lesson::{Class, Error, Lesson, Protocol, Report, Status, lower_bound};
use boolsect::logic::{Circuit, Expr};
use boolsect::protocol::{Answer, FormulaTeacher, Kind, Query, Stop, Teacher};

use crate::oracle::STRATEGIES;

fn run(lesson: &Lesson, target: &Target) -> (Report, Vec<serde_json::Value>) {
    let mut trace = Vec::new();
    let report = lesson.run(target, Some(&mut trace), |_| {}).unwrap();
    let lines = String::from_utf8(trace).unwrap();
    (report, lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect())
}

const MEMBERS: [(&str, &str); 17] = [
    ("any", "x1 ^ x2 & !x4"),
    ("cdnf", "x1 ^ x2 & !x4"),
    ("dnf", "x1 & !x2 | x2 & x4"),
    ("dnf:2", "x1 & !x2 | x2 & x4"),
    ("decision-tree:4", "x1 & !x2 | x2 & x4"),
    ("decision-list:3", "!x3 & (x1 | !x4)"),
    ("branching-program:3", "x1 ^ x4"),
    ("formula:3", "x1 & (!x2 | x4)"),
    ("conjunctions", "x1 & !x4"),
    ("disjunctions", "!x1 | x3 | x4"),
    ("k-cnf:2", "(x1 | !x2) & (x3 | x4)"),
    ("k-dnf:2", "x1 & !x2 | x3 & x4"),
    ("k-decision-list:1", "x1 | !x2 & (x3 | x4)"),
    ("affine", "!x1 ^ x3 ^ x4"),
    ("monotone-dnf", "x1 & x2 | x2 & x4 | x1 & x4"),
    ("horn", "(x1 & x2 -> x3) & (!x3 | !x4)"),
    ("monotone-read-once", "x1 & (x2 | x4)"),
];

#[test]
fn every_pair_that_exists_learns_within_its_bound_by_its_own_queries() {
    let mut strategies = STRATEGIES.into_iter().cycle();
    for (name, text) in MEMBERS {
        let class: Class = name.parse().unwrap();
        assert_eq!(class.to_string(), name);
        for (protocol, vars) in itertools::iproduct!(class.protocols(), [4, 90]) {
            let counterexamples = strategies.next().unwrap();
            let lesson = Lesson { class, protocol, counterexamples, ..Lesson::default() };
            // These pairs list every term of two literals or more, which takes long.
            let lists_terms = matches!(
                protocol,
                Protocol::Equivalence | Protocol::Mistakes | Protocol::Subset | Protocol::Superset
            );
            let is_exponential = class == Class::Any && protocol == Protocol::Membership;
            let is_wide = match class {
                Class::MonotoneDnf(_) | Class::MonotoneReadOnce => {
                    matches!(protocol, Protocol::Equivalence | Protocol::Mistakes)
                }
                _ => !matches!(class, Class::KCnf(1) | Class::KDnf(1) | Class::Affine),
            };
            let vars = if is_exponential || lists_terms && is_wide { vars.min(9) } else { vars };
            let target = Target::from_expr(text, Some(vars)).unwrap();
            let (report, trace) = run(&lesson, &target);
            let context = format!("{name} under {protocol}:\n{report}");

            assert_eq!(report.status, Status::Learned, "{context}");
            let printed =
                Target::from_expr(report.expression.as_ref().unwrap(), Some(vars)).unwrap();
            let dnf = Circuit::of(&Expr::from(report.dnf.as_ref().unwrap())).unwrap();
            let mut teacher = FormulaTeacher::new(vars, &target.circuit);
            assert!(
                [printed.circuit, dnf].iter().all(|h| teacher.equivalence(h).unwrap().is_none())
            );

            // A sampled majority halves only roughly, and its report says so.
            let slack = if report.bound_guaranteed { 1.0 } else { 2.0 };
            assert!(report.queries as f64 <= slack * report.bound.unwrap(), "{context}");
            assert_eq!(report.queries, trace.len() as u64, "{context}");
            let allowed = protocol.to_string().replace("mistakes", "mistake");
            assert!(
                trace.iter().all(|line| allowed.split('+').any(|kind| line["kind"] == kind)),
                "{context}"
            );
        }
    }
}

#[test]
fn a_false_promise_never_gives_a_wrong_formula() {
    let target = Target::from_expr("x1 ^ (x2 & x3 | !x4 & x5)", Some(5)).unwrap();
    for (name, _) in &MEMBERS[3..] {
        let class: Class = name.parse().unwrap();
        for protocol in class.protocols() {
            let (report, _) = run(&Lesson { class, protocol, ..Lesson::default() }, &target);
            match &report.dnf {
                Some(dnf) => assert_eq!(
                    FormulaTeacher::new(5, dnf).equivalence(&target.circuit).unwrap(),
                    None
                ),
                None => assert_eq!(report.status, Status::NotInClass, "{name} under {protocol}"),
            }
        }
    }
}

#[test]
fn limits_and_cancelling_end_a_run_with_what_is_known() {
    let target = Target::from_expr("a ^ b ^ c ^ d ^ e ^ f", None).unwrap();
    let (report, _) = run(&Lesson { max_queries: Some(30), ..Lesson::default() }, &target);
    assert_eq!((report.status, report.queries, report.formula), (Status::Incomplete, 30, None));
    assert!(report.last_hypothesis.is_some());

    let lesson = Lesson::default();
    let at_ten = |queries| {
        if queries == 10 {
            lesson.cancel.cancel();
        }
    };
    let report = lesson.run(&target, None, at_ten).unwrap();
    assert_eq!((report.status, report.queries), (Status::Incomplete, 10));
}

/// Answers one kind of query, and breaks down after so many.
struct Device {
    inner: FormulaTeacher<Circuit>,
    kind: Kind,
    lasts: u32,
}

impl Teacher for Device {
    fn vars(&self) -> usize {
        self.inner.vars()
    }

    fn ask(&mut self, query: Query) -> Result<Answer, Stop> {
        if query.kind() != self.kind {
            return Err(Stop::Unsupported(query.kind()));
        }
        self.lasts = self.lasts.checked_sub(1).ok_or(Stop::Teacher("worn out".into()))?;
        self.inner.ask(query)
    }
}

#[test]
fn a_teacher_of_the_callers_own_proves_what_it_can_and_passes_on_its_errors() {
    let teach = |protocol, kind, lasts| {
        let target = Target::from_expr("x1 & x2 | x9", Some(40)).unwrap();
        let device = &mut Device { inner: FormulaTeacher::new(40, target.circuit), kind, lasts };
        let lesson = Lesson { class: Class::MonotoneDnf(None), protocol, ..Lesson::default() };
        lesson.run_on(device, &Names::default(), None, |_| {})
    };
    for (protocol, kind, proved) in [
        (Protocol::Membership, Kind::Membership, false),
        (Protocol::Projective, Kind::Projective, true),
    ] {
        let report = teach(protocol, kind, 1000).unwrap();
        assert_eq!(report.expression.as_deref(), Some("x9 | x1 & x2"));
        assert_eq!((report.proved, report.notes.is_empty()), (proved, proved));
        assert!(matches!(teach(protocol, kind, 2), Err(Error::Teacher(_))));
    }
    let unfit = teach(Protocol::Superset, Kind::Membership, 1000).unwrap();
    assert!(unfit.reason.unwrap().contains("does not answer superset"));
}

#[test]
fn equivalence_queries_alone_learn_a_dnf_whose_terms_cannot_be_listed() {
    let target = Target::from_expr("x1 & x5 & !x60 | x7 & !x9 | x2 & x33", Some(64)).unwrap();
    let (class, protocol) = (Class::Dnf(Some(4)), Protocol::Equivalence);
    let (report, _) = run(&Lesson { class, protocol, ..Lesson::default() }, &target);
    assert_eq!((report.dnf.unwrap().terms.len(), report.bound_guaranteed), (3, false));
    // What exact halving could take on this class.
    assert!(report.queries <= 2 * 64 * 4);
}

#[test]
fn nor_need_the_terms_or_clauses_of_a_narrow_class_be_listed() {
    for (class, text) in
        [(Class::KDnf(3), "x1 & x5 & !x60 | x7"), (Class::KCnf(3), "(x1 | !x60) & x7")]
    {
        let lesson = Lesson { class, protocol: Protocol::Mistakes, ..Lesson::default() };
        let (report, _) = run(&lesson, &Target::from_expr(text, Some(64)).unwrap());
        // Twice what exact halving could take on the targets of two terms of 3 literals.
        assert!(report.proved && report.queries <= 2 * 2 * 3 * 7, "{report}");
    }
}

#[test]
fn a_size_that_the_result_exceeds_is_noted() {
    let target = Target::from_expr("x1 & x2 | x3", Some(20)).unwrap();
    let notes = |size| {
        let class = Class::Dnf(Some(size));
        run(&Lesson { class, protocol: Protocol::Projective, ..Lesson::default() }, &target).0.notes
    };
    assert!(notes(1)[0].contains("at most 1") && notes(2).is_empty());
}

#[test]
fn lower_bounds_follow_the_formulas() {
    assert_eq!(lower_bound(Protocol::Mistakes, 1_000_000, 8).0, 128);
    assert!((32..128).contains(&lower_bound(Protocol::MembershipAndEquivalence, 1_000_000, 8).0));
    assert_eq!(lower_bound(Protocol::Membership, 1_000_000, 8).0, 145);
    assert_eq!(lower_bound(Protocol::Membership, 8, 1).0, 3);
    assert_eq!(lower_bound(Protocol::Membership, 4, 0).0, 0);
}
