//! A function as the teacher.

use std::collections::HashSet;

use boolsect::format::Names;
use boolsect::lesson::{Error, Lesson, Report, Status};
use boolsect::logic::{Assignment, Dnf};
use boolsect::protocol::{Accuracy, Function, Sampling, Stop, Teacher};

use crate::oracle::points;

fn target(x: &Assignment) -> bool {
    x.get(0) && !x.get(3) || x.get(4) && x.get(5) && x.get(x.len() - 1)
}

fn learn(lesson: &Lesson, vars: usize, f: impl Fn(&Assignment) -> bool) -> Report {
    let mut seen = HashSet::new();
    let call = |x: &Assignment, _: &_| {
        assert!(seen.insert(x.clone()), "it is called twice on {x:?}");
        Ok(f(x))
    };
    let report = lesson.run_on_function(vars, call, &Names::default(), None, |_| {}).unwrap();
    assert_eq!(report.calls, Some(seen.len() as u64));
    report
}

#[test]
fn a_sample_gives_an_approximate_result_and_every_call_is_counted() {
    for vars in [18, 40, 1000] {
        let report = learn(&Lesson::default(), vars, target);
        assert_eq!(report.expression, Some(format!("x1 & !x4 | x5 & x6 & x{vars}")));
        assert_eq!(
            (report.status, report.proved, report.epsilon),
            (Status::Approximate, false, Some(0.01))
        );
        assert!((530..1500).contains(&report.calls.unwrap()), "{report}");
    }
}

#[test]
fn a_disjunction_comes_out_as_a_formula_unless_winnow_is_asked_for() {
    let (class, protocol) = ("disjunctions".parse().unwrap(), "mistakes".parse().unwrap());
    let (lesson, f) =
        (Lesson { class, protocol, ..Lesson::default() }, |x: &Assignment| x.get(6) || !x.get(899));
    assert_eq!(learn(&lesson, 1000, f).expression.as_deref(), Some("x7 | !x900"));
    let report = learn(&Lesson { learner: "winnow".parse().unwrap(), ..lesson }, 1000, f);
    assert_eq!((report.status, report.expression), (Status::Approximate, None));
}

#[test]
fn where_every_assignment_is_tried_the_result_is_proved() {
    let accuracy = Accuracy { epsilon: 0.0, ..Accuracy::default() };
    let projective = Lesson { protocol: "projective".parse().unwrap(), ..Lesson::default() };
    for (lesson, vars) in
        [(Lesson::default(), 8), (Lesson { accuracy, ..Lesson::default() }, 12), (projective, 12)]
    {
        let report = learn(&lesson, vars, |x| target(x) || x.count_ones() == 0);
        assert_eq!(
            (report.status, report.proved, report.calls),
            (Status::Learned, true, Some(1 << vars))
        );
        let dnf = report.dnf.unwrap();
        assert!(points(vars).all(|x| dnf.eval(&x) == (target(&x) || x.count_ones() == 0)));
    }
    assert_eq!(
        learn(&Lesson { accuracy, ..Lesson::default() }, 40, target).status,
        Status::Incomplete
    );
}

#[test]
fn a_hypothesis_that_is_too_often_wrong_seldom_passes_however_many_are_tried() {
    // The constant false is wrong on 1/8, which is just over epsilon.
    let accuracy = Accuracy { epsilon: 0.12, delta: 0.2, density: Some(0.5) };
    let passes = (0..1000).filter(|&seed| {
        let function = Function::new(30, |x: &Assignment| Ok(x.get(0) && x.get(1) && x.get(2)));
        let mut teacher = Sampling::new(function, accuracy, seed);
        (0..30).any(|_| teacher.equivalence(&Dnf::default()).unwrap().is_none())
    });
    let passes = passes.count();
    assert!((50..200).contains(&passes), "{passes}");
}

#[test]
fn an_error_of_the_function_and_a_bad_accuracy_are_passed_on() {
    let broken = |_: &Assignment, _: &_| Err(Stop::Teacher("broken".into()));
    let run = |lesson: Lesson| lesson.run_on_function(5, broken, &Names::default(), None, |_| {});
    assert!(matches!(run(Lesson::default()), Err(Error::Teacher(_))));
    let accuracy = Accuracy { delta: f64::NAN, ..Accuracy::default() };
    assert!(matches!(run(Lesson { accuracy, ..Lesson::default() }), Err(Error::Accuracy)));
}
