//! The projection trick, which small targets never reach from outside.

use super::*;
use crate::Cancel;
use crate::learn::representation::size_of;
use crate::learn::{BranchingProgram, DeMorgan, DecisionList, DecisionTree};
use crate::logic::{Dnf, Formula};

fn listing<R: Representation>(vars: usize, size: usize) -> Listing<R> {
    let mut listing = Listing::new(vars).unwrap();
    assert!(listing.grow_to(size, &Cancel::new()).unwrap());
    listing
}

fn points(vars: usize) -> impl Iterator<Item = (u64, Assignment)> {
    (0..1 << vars).map(move |i| (i, Assignment::from_words(vars, [i])))
}

/// Checks the query for the majority of `concepts` by brute force, and returns it.
fn checked_query<R: Representation>(concepts: &mut Listed<R>, vars: usize, m: usize) -> (Term, R) {
    let (cube, h) = find_query(concepts, &Dnf::default(), &Cancel::new()).unwrap();
    assert!(size_of(&h) <= 2 * m + R::JOIN_COST);
    let guarded = [false, true].map(|outside| h.clone().guard(&cube, outside));
    assert!(guarded.iter().all(|g| size_of(g) <= size_of(&h) + cube.width()));
    for (i, x) in points(vars) {
        let majority = concepts.majority[0] >> i & 1 == 1;
        let expected = if cube.eval(&x) { [majority; 2] } else { [false, true] };
        assert_eq!(guarded.each_ref().map(|g| g.eval(&x)), expected);
    }
    (cube, h)
}

#[test]
fn the_listing_has_as_many_functions_as_are_known() {
    assert_eq!(listing::<Dnf>(4, 3).len(), 15_358);
    assert_eq!(listing::<Dnf>(5, 2).len(), 20_920);
    assert_eq!(listing::<DecisionList>(3, 5).len(), 256);
    // Four terms are needed by the two parities, and by the eight forms of "not exactly one".
    assert_eq!([3, 4].map(|size| listing::<Dnf>(3, size).len()), [246, 256]);
    // Here the parities alone need the largest size.
    assert_eq!([9, 10].map(|size| listing::<DeMorgan>(3, size).len()), [254, 256]);
    assert_eq!([2, 3].map(|size| listing::<BranchingProgram>(2, size).len()), [14, 16]);
    for size in 1..=8 {
        let small = (0..256).filter(|&table| least_leaves(table, 0xff) <= size).count();
        assert_eq!(listing::<DecisionTree>(3, size).len(), small);
    }
}

/// The least decision tree for a function of three variables on the points `within`.
fn least_leaves(table: u64, within: u64) -> usize {
    if table & within == 0 || !table & within == 0 {
        return 1;
    }
    let splits = [0xaa, 0xcc, 0xf0].map(|var| [within & var, within & !var]);
    let proper = splits.into_iter().filter(|halves| !halves.contains(&0));
    proper.map(|[a, b]| least_leaves(table, a) + least_leaves(table, b)).min().unwrap()
}

fn descends_on_every_function<R: Representation>(m: usize, stride: usize) {
    let listing = listing::<R>(4, m);
    let mut class = Listed::new(&listing);
    let tables: Vec<u64> = (0..listing.len()).map(|i| listing.table(i)[0] & 0xffff).collect();
    let mut projected = 0;
    for f in (0..1 << 16).step_by(stride) {
        class.majority = vec![f * 0x0001_0001_0001_0001];
        let (cube, _) = checked_query(&mut class, 4, m);
        let mask: u64 = points(4).filter(|(_, x)| cube.eval(x)).map(|(i, _)| 1 << i).sum();
        // Either f is in the class, or its values on the cube refute the whole class.
        assert_eq!(tables.iter().any(|table| (table ^ f) & mask == 0), tables.contains(&f));
        projected += usize::from(cube.width() > 0);
    }
    assert!(projected > 0);
}

#[test]
fn the_descent_refutes_the_class_for_every_function_of_four_variables() {
    descends_on_every_function::<Dnf>(1, 1);
    descends_on_every_function::<Dnf>(2, 1);
    descends_on_every_function::<DecisionTree>(3, 7);
    descends_on_every_function::<DecisionList>(2, 7);
    descends_on_every_function::<BranchingProgram>(2, 7);
    descends_on_every_function::<DeMorgan>(2, 7);
}

#[test]
fn majorities_that_need_more_than_twice_the_terms_are_projected() {
    for (vars, positives) in [(4, &[0, 3, 6, 10][..]), (5, &[0, 29])] {
        let class = listing::<Dnf>(vars, 2);
        let examples =
            positives.iter().map(|&i| (Assignment::from_words(vars, [i]), true)).collect();
        let mut concepts = Listed::new(&class);
        concepts.update(&Evidence { examples, confirmed: Vec::new() });
        let (cube, h) = checked_query(&mut concepts, vars, 2);
        assert!(cube.width() > 0, "four terms cannot express this majority");

        // Whichever counterexample the teacher gives, it removes half.
        for (_, x) in points(vars).filter(|(i, x)| cube.eval(x) && !positives.contains(i)) {
            let mut evidence = Evidence::default();
            evidence
                .examples
                .extend(positives.iter().map(|&i| (Assignment::from_words(vars, [i]), true)));
            let label = !Formula::eval(&h, &x);
            evidence.examples.push((x, label));
            let mut rest = Listed::new(&class);
            rest.update(&evidence);
            assert!(2 * rest.len() <= concepts.len());
        }
    }
}
