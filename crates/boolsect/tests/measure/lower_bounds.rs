//! BHL section 6.

use boolsect::Random;
use boolsect::logic::Assignment;
use boolsect::measure::{
    Class, Closure, Dimension, MistakeAdversary, NamedClass, QueryAdversary, ShatterError,
    ShatteredSet, TruthTable, mistakes_and_queries_lower_bound, mistakes_lower_bound,
    queries_lower_bound,
};
use itertools::{Itertools, iproduct};
use rand::{RngExt, SeedableRng};

use crate::{measure, table, value};

#[test]
fn lemma_10() {
    for (r, n) in [(1, 1), (1, 9), (2, 3), (2, 9), (3, 6), (3, 14)] {
        for f in NamedClass::Any.on(r).unwrap().iter() {
            let ignored = (0..r).find(|var| (0..1 << r).all(|x| f.get(x) == f.get(x ^ 1 << var)));
            let set = ShatteredSet::new(f, n);
            assert_eq!(set.as_ref().err().copied(), ignored.map(ShatterError::Irrelevant));
            let Ok(set) = set else { continue };
            assert_eq!(set.size(), r * (n / r).ilog2() as usize);
            assert_eq!(set.size(), mistakes_lower_bound(r, n));
            for (labels, i) in iproduct!(0..1 << set.size(), 0..set.size()) {
                let places = set.embedding(|i| labels >> i & 1 == 1);
                let x = set.point(i);
                assert!(places.iter().all_unique());
                assert_eq!(
                    f.get((0..r).map(|v| usize::from(x.get(places[v])) << v).sum()),
                    labels >> i & 1 == 1
                );
            }
        }
    }
    assert_eq!(ShatteredSet::new(&table("0110"), 1).unwrap_err(), ShatterError::Size);
}

/// The embeddings of `f` among `n` variables.
fn embeddings(f: &TruthTable, n: usize) -> Class {
    let first = Class::new([(0..1 << n).map(|x| f.get(x % f.len())).collect()]).unwrap();
    first.closed(&[Closure::Embedding]).unwrap()
}

#[test]
fn the_bounds_are_below_the_measured_dimensions() {
    for (f, n) in [("01", 3), ("01", 4), ("0001", 4), ("0110", 4), ("0100", 4), ("00010111", 4)] {
        let (r, report) =
            (f.len().ilog2() as usize, measure(embeddings(&table(f), n), None, "membership"));
        assert!(value(&report, Dimension::Vc) >= mistakes_lower_bound(r, n).into());
        assert!(value(&report, Dimension::Lc) >= queries_lower_bound(r, n).into());
    }
    // With a ceiling in place of the floor, the bound for one variable of three would be 2.
    let dictators = measure(embeddings(&table("01"), 3), None, "membership");
    assert_eq!(value(&dictators, Dimension::Littlestone), 1.into());
    // The closing bound needs a concept of exactly r variables.
    let constants = measure(NamedClass::Juntas(0).on(4).unwrap(), None, "membership");
    assert!(value(&constants, Dimension::Lc) < queries_lower_bound(2, 4).into());
    assert_eq!(
        [(2, 4), (1, 1024), (0, 5), (8, 1_000_000)].map(|(r, n)| queries_lower_bound(r, n)),
        [3, 10, 0, 145]
    );
}

#[test]
fn theorem_12() {
    let set = ShatteredSet::new(&table("00010111"), 100_000).unwrap();
    let (mut adversary, rng) = (MistakeAdversary::new(set.clone()), &mut Random::seed_from_u64(12));
    let (mut trials, mut guess) = (vec![], rng.random());
    while let Some((x, label)) = adversary.trial(|_| guess) {
        assert_ne!(label, guess);
        trials.push((x, label));
        guess = rng.random();
    }
    assert_eq!(trials.len(), 3 * 15);
    assert!(trials.iter().all(|(x, label)| set.eval(&adversary.target(), x) == *label));
}

#[test]
fn theorem_11() {
    let rng = &mut Random::seed_from_u64(11);
    for (f, n, share_of_queries) in
        iproduct!(["01", "0110", "0001", "00010111"], [8, 50], [0.0, 0.5, 0.9])
    {
        let set = ShatteredSet::new(&table(f), n).unwrap();
        let mut adversary = QueryAdversary::new(set.clone()).unwrap();
        // The learner halves: it knows the embeddings that are left, and predicts as most do.
        let labellings = 0..1 << set.size();
        let mut alive =
            labellings.map(|labels| set.embedding(|i| labels >> i & 1 == 1)).collect_vec();
        let mut cost = 0;
        while alive.len() > 1 {
            let ones = |x: &Assignment| alive.iter().filter(|places| set.eval(places, x)).count();
            let (x, label) = if rng.random_bool(share_of_queries) {
                let points = (0..8).map(|_| Assignment::random(n, 0.5, rng));
                let x = points.min_by_key(|x| (2 * ones(x)).abs_diff(alive.len())).unwrap();
                let label = adversary.membership(&x);
                (x, label)
            } else {
                let (x, label) = adversary.trial(|x| 2 * ones(x) > alive.len()).unwrap();
                assert_ne!(label, 2 * ones(&x) > alive.len());
                (x, label)
            };
            alive.retain(|places| set.eval(places, &x) == label);
            cost += 1;
        }
        assert_eq!(alive, [adversary.target()]);
        assert!(cost >= mistakes_and_queries_lower_bound(f.len().ilog2() as usize, n));
    }
    for (r, n) in iproduct!(1..40, [40, 100, 5000, 1 << 30]) {
        let (bound, vc) = (mistakes_and_queries_lower_bound(r, n), mistakes_lower_bound(r, n));
        assert!(vc <= 4 * bound && bound <= vc, "{r} of {n}");
    }
}
