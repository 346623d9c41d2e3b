//! Named classes, closure, and class files.

use boolsect::format::{TableOptions, read_class};
use boolsect::measure::Closure::{Embedding, Projection};
use boolsect::measure::{Class, ClassError, Closedness, NamedClass};
use itertools::{Itertools, iproduct};

use crate::oracle::Case;
use crate::{class, table};

fn named(name: &str, vars: usize) -> Result<Class, ClassError> {
    name.parse::<NamedClass>().unwrap().on(vars)
}

#[test]
fn named_classes_have_their_known_sizes() {
    for (name, vars, size) in [
        ("singletons", 3, 8),
        ("monomials", 3, 27),
        ("monotone-monomials", 4, 16),
        ("clauses", 4, 81),
        ("monotone-clauses", 3, 8),
        ("parities", 5, 32),
        ("affine", 3, 16),
        ("thresholds", 4, 34),
        ("linear-thresholds", 3, 104),
        ("linear-thresholds", 4, 1882),
        ("1-juntas", 4, 10),
        ("juntas:2", 4, 2 + 4 * 2 + 6 * 10),
        ("k-dnf:1", 3, 28),
        ("k-cnf:3", 3, 256),
        ("2-term-dnf", 3, 158),
        ("dnf:3", 4, 15_358),
        ("monotone-dnf:2", 4, 72),
        ("monotone-dnf", 5, 7581),
        // Nested canalising functions on 1, 2 and 3 variables number 2, 8 and 64.
        ("1-decision-lists", 3, 2 + 3 * 2 + 3 * 8 + 64),
        ("k-decision-list:2", 2, 16),
        // The constants, and the terms and clauses, of which the literals are both.
        ("decision-lists:2", 3, 2 + 2 * 26 - 6),
        ("formula:2", 3, 2 + 6 + 3 * 8),
        ("branching-program:2", 3, 2 + 6 + 3 * 8),
        // The sets of points that are closed under AND.
        ("horn", 3, 122),
        ("horn", 4, 4960),
        // Monotone read-once functions of 1 to 4 variables number 1, 2, 8 and 52.
        ("monotone-read-once", 4, 2 + 4 + 6 * 2 + 4 * 8 + 52),
        ("conjunctions", 3, 28),
        ("decision-trees:3", 3, 32),
        ("decision-trees:4", 3, 126),
        ("decision-trees:99", 3, 256),
        // Read-once functions of 1 to 4 variables number 2, 8, 64 and 832.
        ("read-once", 4, 2 + 4 * 2 + 6 * 8 + 4 * 64 + 832),
        ("all", 0, 2),
    ] {
        assert_eq!(named(name, vars).unwrap().size(), size, "{name} on {vars}");
    }
    assert!(named("2-cnf", 3).unwrap().contains(&table("10000001")));
    assert!(!named("2-dnf", 3).unwrap().contains(&table("10000001")));
}

#[test]
fn classes_too_large_to_list_are_refused() {
    for (name, vars) in
        [("all", 5), ("dnf:3", 8), ("monomials", 12), ("read-once", 9), ("monotone", 6)]
    {
        assert!(matches!(named(name, vars), Err(ClassError::TooManyConcepts(_))), "{name}");
    }
    assert_eq!(named("parities", 64), Err(ClassError::TooManyPoints));
    assert!(named("decision-lists", 3).unwrap_err().to_string().contains("k-decision-list:1"));
    assert!("dnf:x".parse::<NamedClass>().unwrap_err().to_string().contains("dnf[:M]"));
}

#[test]
fn closure_is_checked_with_a_counterexample() {
    for name in ["affine", "dnf:2", "k-cnf:2", "k-decision-list:1", "read-once", "thresholds"] {
        let class = named(name, 3).unwrap();
        assert_eq!(class.closedness(), Ok(Closedness { projection: None, embedding: None }));
    }
    let parities = named("parities", 3).unwrap();
    let gap = parities.closedness().unwrap().projection.unwrap();
    assert!(parities.contains(&gap.concept) && !parities.contains(&gap.image));
    // Only the negation of the parity of all three is the projection of none.
    let closed = parities.closed(&[Projection]).unwrap();
    assert!(closed.size() == 15 && closed.is_subset(&named("affine", 3).unwrap()));
    let gap = class("0101").closedness().unwrap().embedding.unwrap();
    assert_eq!(gap.to_string(), "0101 with x0 and x1 exchanged is 0011, which is not in the class");
    assert_eq!(class("010").closedness(), Err(ClassError::NotACube(3)));
}

#[test]
fn the_closure_is_every_embedding_of_every_projection() {
    for case in (0..200).map(Case::random).filter(|case| case.points == 8) {
        let class = case.class(&case.concepts);
        let images = iproduct!(class.iter(), (0..3).permutations(3), 0..8, 0..8).map(
            |(f, order, fixed, values)| {
                let moved =
                    |x: usize| (0..3).map(|var| (x >> order[var] & 1) << var).sum::<usize>();
                (0..8).map(|x| f.get(moved(x) & !fixed | values & fixed)).collect()
            },
        );
        assert_eq!(Class::new(images), class.clone().closed(&[Projection, Embedding]));
    }
}

#[test]
fn a_class_is_read_from_truth_tables_or_a_table() {
    let read = |text| read_class(text, &TableOptions::default()).map(|(class, _)| class);
    assert_eq!(
        read("# two, of four points\r\n0110\r\n\r\n1000 # and\r\n0110"),
        Ok(class("0110 1000"))
    );
    let named = read("name;a;b;c\nx;yes;no;no\ny;no;no;yes\n").unwrap();
    assert_eq!(
        (named.iter().collect_vec(), named.point_name(2)),
        (vec![&table("100"), &table("001")], "c".into())
    );
    for (text, line, cause) in [
        ("0110\n\n011\n", 3, "of 4 and of 3 points"),
        ("0110\n01x0\n", 2, "not 'x'"),
        ("name,a,b\nx,1,0\ny,0,maybe\n", 3, "neither yes nor no"),
        ("", 1, "no concepts"),
    ] {
        let error = read(text).unwrap_err();
        assert!(error.line == line && error.cause.contains(cause), "{error}");
    }
}
