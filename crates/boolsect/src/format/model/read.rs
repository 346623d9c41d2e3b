//! From a file to its model. Each step gives `None` if the parts of the file do not agree.

use super::{Model, v2};
use crate::format::Layout;
use crate::learn::online::ensemble::curve::{Curve, Scale};
use crate::learn::online::ensemble::drift::Drift;
use crate::learn::online::ensemble::induction::{Shelf, Theory};
use crate::learn::online::ensemble::interactions::{SEATS, SIDES, place};
use crate::learn::online::ensemble::joint::Joint;
use crate::learn::online::ensemble::linear::Linear;
use crate::learn::online::ensemble::pace::Pace;
use crate::learn::online::ensemble::regression::Belief;
use crate::learn::online::ensemble::rules::Rules;
use crate::learn::online::ensemble::sample::{Example, Sample};
use crate::learn::online::{Condition, Ensemble, RuleRecord, Test};

pub(super) fn model(file: v2::File) -> Option<Model> {
    let v2::Reading { label, positive, negative, text, ignore, no_header, literal_numbers } =
        file.reading;
    let layout = Layout { label, positive, negative, text, ignore, no_header, literal_numbers };
    let mut learner = Ensemble::new(file.seed);
    (learner.memory, learner.rows) = (file.memory, file.rows_learned);
    learner.has_forgotten = !file.bound_holds;
    learner.induction.theory = theory(file.theory);
    learner.induction.shelf = file.former.map(|former| Shelf {
        theory: theory(former.theory),
        since: former.until,
        lead: former.lead,
    });
    weights(&mut learner.linear, file.weights, file.numbers)?;
    match file.interactions {
        Some(stored) => interactions(&mut learner.linear, stored)?,
        None => learner.linear.seat_afresh(),
    }
    if let Some(stored) = file.progress {
        progress(&mut learner, stored);
    }
    Some(Model { layout, learner })
}

fn theory(stored: v2::Theory) -> Theory {
    let record = |v2::Rule { when, since, support, errors }| RuleRecord {
        when: condition(when),
        since,
        support,
        errors,
    };
    let hunch = stored.hunch.into_iter().map(condition).collect();
    let mut rules = Rules::new(stored.rules.into_iter().map(record).collect(), hunch);
    (rules.since, rules.errors, rules.hunch_fits) =
        (stored.since, stored.errors, stored.hunch_fits);
    let mut example = |v2::Row { row, label, was_mistake, attributes }| {
        rules.look_up(attributes.get());
        let (is_fitted, attributes) = (rules.predict() == label, attributes.into_owned());
        Example { row, label, was_mistake, is_fitted, attributes }
    };
    let [random, mistakes] =
        [stored.sample, stored.mistakes].map(|rows| rows.into_iter().map(&mut example).collect());
    let sample = Sample::new(random, mistakes, stored.drawn_from);
    Theory { rules, sample, changed_at: stored.changed_at }
}

fn condition(tests: Vec<v2::Test>) -> Condition {
    let test = |v2::Test { name, above, is }| (Test { name, above }, is);
    Condition::new(tests.into_iter().map(test).collect())
}

fn belief((mean, variance): v2::Weight) -> Belief {
    Belief { mean, variance }
}

fn weights(linear: &mut Linear, stored: v2::Weights, numbers: Vec<v2::Number>) -> Option<()> {
    linear.attributes = stored.attributes.0.into_owned();
    linear.beliefs = stored.regression.into_iter().map(belief).collect();
    linear.winnow.values = stored.winnow.into_owned();
    linear.winnow.threshold = stored.winnow_threshold;
    for v2::Number { name, count, mean, variance, slope, knots } in numbers {
        linear.numbers.insert(&name);
        let scale = Scale { count, mean, variance };
        linear.curves.push(Curve { scale, slope: belief(slope), knots: knots.map(belief) });
    }
    linear.seats = [vec![0; linear.attributes.len() + 1], vec![0; linear.numbers.len()]];
    linear.is_sound().then_some(())
}

fn interactions(linear: &mut Linear, stored: v2::Interactions) -> Option<()> {
    linear.seated = Some(stored.seats.len()).filter(|&seats| seats < SEATS)?;
    for (holder, seat) in stored.seats.iter().zip(1..=u8::MAX) {
        let (kind, number) = match holder {
            v2::Seat::Attribute(name) => (0, linear.attributes.get(name.as_bytes())? + 1),
            v2::Seat::Number(name) => (1, linear.numbers.get(name.as_bytes())?),
        };
        (std::mem::replace(&mut linear.seats[kind][number as usize], seat) == 0).then_some(())?;
    }
    for (a, b, weight) in stored.pairs {
        (usize::from(a.max(b)) < SIDES).then_some(())?;
        linear.interactions.pairs[place(a.into(), b.into())] = belief(weight);
    }
    let joint = |v2::Gaussian { means, covariance }| Joint { means, covariance };
    (linear.interactions.joint, linear.interactions.mixer) =
        (joint(stored.joint), joint(stored.mixture));
    Some(())
}

fn progress(learner: &mut Ensemble, stored: v2::Progress) {
    let v2::Lags { rules, hunch, regression, winnow } = stored.lags;
    learner.vote.lags = [rules, hunch, regression, winnow];
    learner.outclassed = stored.regression_behind;
    let v2::Change { rows, usual_rate, evidence, start, mistakes } = stored.change;
    learner.induction.drift = Drift { rows, usual_rate, evidence, start, mistakes };
    let v2::Fitting { credit, mistakes, futile, fitted_at, error_rate } = stored.fitting;
    learner.induction.pace = Pace { credit, mistakes, futile, fitted_at, error_rate };
}
