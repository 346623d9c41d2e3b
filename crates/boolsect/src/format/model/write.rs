//! From a model to its file.

use std::borrow::Cow;

use itertools::Itertools;

use super::names::Names;
use super::{FORMAT, Model, v2};
use crate::format::Layout;
use crate::learn::online::ensemble::curve::{Curve, Scale};
use crate::learn::online::ensemble::drift::Drift;
use crate::learn::online::ensemble::induction::{Shelf, Theory};
use crate::learn::online::ensemble::interactions::{PAIR, SIDES, place};
use crate::learn::online::ensemble::joint::Joint;
use crate::learn::online::ensemble::linear::Linear;
use crate::learn::online::ensemble::pace::Pace;
use crate::learn::online::ensemble::regression::Belief;
use crate::learn::online::ensemble::sample::Example;
use crate::learn::online::{Condition, Ensemble, RuleRecord, Test};

pub(super) fn file(Model { layout, learner }: &Model) -> v2::File<'_> {
    let Layout { label, positive, negative, text, ignore, no_header, literal_numbers } =
        layout.clone();
    let Ensemble { induction, linear, .. } = learner;
    v2::File {
        format: FORMAT.to_owned(),
        version: 2,
        reading: v2::Reading {
            label,
            positive,
            negative,
            text,
            ignore,
            no_header,
            literal_numbers,
        },
        seed: learner.seed,
        memory: learner.memory,
        rows_learned: learner.rows,
        bound_holds: !learner.has_forgotten,
        theory: theory(&induction.theory),
        former: induction.shelf.as_ref().map(former),
        weights: v2::Weights {
            attributes: Names(Cow::Borrowed(&linear.attributes)),
            regression: linear.beliefs.iter().copied().map(weight).collect(),
            winnow: Cow::Borrowed(&linear.winnow.values),
            winnow_threshold: linear.winnow.threshold,
        },
        numbers: linear.numbers.names().zip(&linear.curves).map(number).collect(),
        interactions: Some(interactions(linear)),
        progress: Some(progress(learner)),
    }
}

fn former(shelf: &Shelf) -> v2::Former<'_> {
    v2::Former { until: shelf.since, lead: shelf.lead, theory: theory(&shelf.theory) }
}

fn theory(Theory { rules, sample, changed_at }: &Theory) -> v2::Theory<'_> {
    let rule = |&RuleRecord { ref when, since, support, errors }| v2::Rule {
        when: tests(when),
        since,
        support,
        errors,
    };
    v2::Theory {
        rules: rules.records().iter().map(rule).collect(),
        since: rules.since,
        errors: rules.errors,
        hunch: rules.hunch().iter().map(tests).collect(),
        hunch_fits: rules.hunch_fits,
        changed_at: *changed_at,
        drawn_from: sample.offered,
        sample: sample.random().iter().map(row).collect(),
        mistakes: sample.mistakes().iter().map(row).collect(),
    }
}

fn tests(condition: &Condition) -> Vec<v2::Test> {
    let test = |(Test { name, above }, is)| v2::Test { name, above, is };
    condition.0.iter().cloned().map(test).collect()
}

fn row(&Example { row, label, was_mistake, ref attributes, .. }: &Example) -> v2::Row<'_> {
    v2::Row { row, label, was_mistake, attributes: Cow::Borrowed(attributes) }
}

fn weight(belief: Belief) -> v2::Weight {
    (belief.mean, belief.variance)
}

fn number((name, curve): (&str, &Curve)) -> v2::Number {
    let Scale { count, mean, variance } = curve.scale;
    let (slope, knots) = (weight(curve.slope), curve.knots.map(weight));
    v2::Number { name: name.to_owned(), count, mean, variance, slope, knots }
}

fn interactions(linear: &Linear) -> v2::Interactions {
    let attributes = linear.seats[0][1..].iter().zip(linear.attributes.names());
    let numbers = linear.seats[1].iter().zip(linear.numbers.names());
    let is_seated = |(seat, _): &(&u8, &str)| **seat > 0;
    let seats = itertools::chain(
        attributes.filter(is_seated).map(|(seat, name)| (seat, v2::Seat::Attribute(name.into()))),
        numbers.filter(is_seated).map(|(seat, name)| (seat, v2::Seat::Number(name.into()))),
    );
    let sides = (0..SIDES).flat_map(|b| (0..=b).map(move |a| (a, b)));
    let pairs = sides.map(|(a, b)| (a as u16, b as u16, linear.interactions.pairs[place(a, b)]));
    let gaussian = |Joint { means, covariance }| v2::Gaussian { means, covariance };
    v2::Interactions {
        seats: seats.sorted_by_key(|(seat, _)| **seat).map(|(_, seat)| seat).collect(),
        joint: gaussian(linear.interactions.joint.clone()),
        pairs: pairs.filter(|pair| pair.2 != PAIR).map(|(a, b, w)| (a, b, weight(w))).collect(),
        mixture: gaussian(linear.interactions.mixer.clone()),
    }
}

fn progress(learner: &Ensemble) -> v2::Progress {
    let [rules, hunch, regression, winnow] = learner.vote.lags;
    let Drift { rows, usual_rate, evidence, start, mistakes } = learner.induction.drift;
    let change = v2::Change { rows, usual_rate, evidence, start, mistakes };
    let Pace { credit, mistakes, futile, fitted_at, error_rate } = learner.induction.pace;
    v2::Progress {
        lags: v2::Lags { rules, hunch, regression, winnow },
        regression_behind: learner.outclassed,
        change,
        fitting: v2::Fitting { credit, mistakes, futile, fitted_at, error_rate },
    }
}
