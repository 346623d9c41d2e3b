//! What a survey reports when its budget ends, and what it reaches when it does not.

use std::time::Duration;

use boolsect::Cancel;
use boolsect::measure::Dimension::{Aidim, Cdim, Etdim};
use boolsect::measure::{Budget, NamedClass, Stopped, Survey};

use crate::value;

/// A budget that ends at the watcher's `calls`-th call.
pub fn interrupted_after(mut calls: usize) -> Budget<'static> {
    let cancel = Cancel::new();
    Budget::default().cancelled_by(&cancel).watch(move |_| {
        calls = calls.saturating_sub(1);
        if calls == 0 {
            cancel.cancel();
        }
    })
}

#[test]
fn bounds_hold_wherever_the_search_stops() {
    let survey = Survey::of(NamedClass::MonotoneDnf(Some(2)).on(4).unwrap());
    let whole = survey.clone().run(&mut Budget::default()).unwrap();
    let budgets = [1, 4, 9, 20, 40].map(|calls| (interrupted_after(calls), Stopped::Interrupted));
    let others = [
        (Budget::default().time(Duration::ZERO), Stopped::Time),
        (Budget::default().memory(100), Stopped::Memory),
        (Budget::default().memory(100_000), Stopped::Memory),
    ];
    for (mut budget, why) in budgets.into_iter().chain(others) {
        let part = survey.clone().run(&mut budget).unwrap();
        assert_eq!(part.stopped, Some(why));
        for ((_, dimension, found), (.., exact)) in part.findings().zip(whole.findings()) {
            assert!(found.lower <= exact.lower && exact.upper <= found.upper, "{dimension}");
        }
        assert_eq!(part.verify(&mut Budget::default()), Ok(None));
        assert!(serde_json::to_string(&part).unwrap().contains("\"lower\""));
    }
}

#[test]
fn sat_goes_beyond_listing_the_functions() {
    for class in [NamedClass::MonotoneMonomials, NamedClass::Parities] {
        let (protocols, dimensions) =
            (vec!["membership".parse().unwrap()], vec![Etdim, Cdim, Aidim]);
        let survey = Survey { protocols, dimensions, ..Survey::of(class.on(5).unwrap()) };
        let report = survey.run(&mut Budget::default()).unwrap();
        assert_eq!([Etdim, Cdim, Aidim].map(|d| value(&report, d)), [5.into(), 3.into(), 5.into()]);
    }
}
