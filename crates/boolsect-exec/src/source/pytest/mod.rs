//! The other tests of a suite as the knobs of one that depends on their order.
//!
//! A knob is a test that runs before the victim, or the import of a file of tests. The stages try
//! one order after another until the victim ends otherwise than alone.

mod answer;
mod hints;
mod order;
mod plugin;
mod sequence;
mod shortest;
mod suite;

use std::collections::HashMap;

use boolsect::explain::{Hint, Outcome, Until};
use boolsect::logic::{Cnf, Lit};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Answer, Context, Layout, Searched, Stage, Stages};
use crate::{Clauses, Constraints, Error};
pub(crate) use sequence::Sequence;
use sequence::{IMPORT, Order};
use suite::Suite;

/// A test that passes alone and fails in its suite, or the reverse.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pytest {
    pub(crate) victim: String,
    /// The name and the text of the user's order. What it says is kept in the store.
    #[serde(skip)]
    pub(crate) order: Option<(String, String)>,
}

impl Stages for Pytest {
    fn next(&self, over: &[Searched], context: &Context) -> Result<Option<Stage>, Error> {
        let Some(last) = over.last() else {
            let suite = Suite::collect(self, context)?;
            let order = if self.order.is_some() { Order::Given } else { Order::Collected };
            let first = stage(&suite, order, false, context)
                .or_else(|| further(&suite, order, false, &[], context));
            return first
                .ok_or(Error::Usage("there is no other test that could come before the victim"))
                .map(Some);
        };
        let (suite, &Sequence { order, brittle, .. }) =
            (Suite::stored(context.store)?, sequence_of(last));
        let on = |run: &boolsect::explain::Run| {
            last.space.settings(&run.configuration).map(str::to_owned).collect()
        };
        let known = last.runs.iter().map(|run| (run.number, on(run)));

        if last.report.status.is_success() {
            shortest::find(last, &suite, context)?;
            let until = Until::from(context.goal);
            let is_further = until != last.stage.until
                && until != Until::Cause
                && last.stage.until != Until::Formula;
            let stage = || Stage {
                until,
                title: title(order, brittle, until),
                known: known.collect(),
                ..last.stage.clone()
            };
            return Ok(is_further.then(stage));
        }
        if !brittle && always_ended(last, false, Outcome::Fail) {
            return Ok(stage(&suite, order, true, context));
        }
        if !always_ended(last, true, Outcome::Pass) {
            return Ok(None);
        }
        let next = further(&suite, order, brittle, &last.stage.knobs, context);
        // A run carries over if its tests come in the same order there.
        Ok(next.map(|next| {
            let places: HashMap<_, _> = next.knobs.iter().zip(0..).collect();
            let in_order =
                |(_, on): &(usize, Vec<String>)| on.iter().map(|knob| places.get(knob)).is_sorted();
            Stage { known: known.filter(in_order).collect(), ..next.clone() }
        }))
    }

    fn answer(&self, stages: &[Searched], context: &Context) -> Result<Answer, Error> {
        stages.last().map_or(Ok(Answer::default()), |last| answer::answer(last, stages, context))
    }

    fn hints(&self, stage: &Stage, context: &Context) -> Result<Option<Vec<Hint>>, Error> {
        Ok(Some(hints::hints(&stage.knobs, &Suite::stored(context.store)?, context.store)))
    }

    /// A test that failed alone is mended once it passes alone.
    fn current(&self, stages: &[Searched], _: &Context) -> Result<Option<Layout>, Error> {
        let brittle = stages.last().map(sequence_of).filter(|sequence| sequence.brittle);
        Ok(brittle.map(|sequence| Layout::Pytest(Sequence { brittle: false, ..sequence.clone() })))
    }
}

/// The stage of the first order after this one that has other knobs than were `tried`.
fn further(
    suite: &Suite,
    order: Order,
    brittle: bool,
    tried: &[String],
    context: &Context,
) -> Option<Stage> {
    let orders = [Order::Collected, Order::AllOthers, Order::Reversed].into_iter();
    let stages = orders.skip_while(|&other| other != order).skip(1);
    stages
        .filter_map(|order| stage(suite, order, brittle, context))
        .find(|stage| stage.knobs != tried)
}

/// The search for the culprit in this order, unless nothing comes before the victim in it.
fn stage(suite: &Suite, order: Order, brittle: bool, context: &Context) -> Option<Stage> {
    let others = (0..suite.tests.len()).filter(|test| !suite.victims.contains(test));
    let tests = match order {
        Order::Given | Order::Collected => suite.before.clone(),
        Order::AllOthers => others.collect(),
        Order::Reversed => others.rev().collect(),
    };
    let (tests, home) = (tests.iter().map(|&test| &suite.tests[test]), &suite.victim().module);
    // pytest imports every file before it runs any test.
    let imports: HashMap<_, _> = suite.modules.iter().filter(|&m| m != home).zip(0..).collect();
    let knobs =
        suite.modules.iter().filter(|&m| m != home).map(|module| format!("{IMPORT}{module}"));
    let knobs = knobs.chain(tests.clone().map(|test| test.name.clone())).collect_vec();
    let needs = tests.zip(imports.len()..).filter_map(|(test, var)| {
        Some(vec![Lit::new(var, false), Lit::new(*imports.get(&test.module)?, true)])
    });
    let cnf = Cnf { vars: knobs.len(), clauses: needs.collect() };
    let sequence = Sequence {
        store: context.store.to_owned(),
        order,
        victims: suite.victims.iter().map(|&test| suite.tests[test].name.clone()).collect(),
        home: home.clone(),
        modules: suite.modules.clone(),
        brittle,
    };
    (!knobs.is_empty()).then(|| Stage {
        title: title(order, brittle, Until::Cause),
        constraints: Constraints {
            cnf: vec![Clauses::new(&cnf, |var| Some(&knobs[var]))],
            ..Constraints::default()
        },
        hints: hints::hints(&knobs, suite, context.store),
        failing: knobs.clone(),
        knobs,
        choices: Vec::new(),
        passing: Vec::new(),
        until: Until::Cause,
        known: Vec::new(),
        draft: false,
        layout: Layout::Pytest(sequence),
    })
}

fn title(order: Order, brittle: bool, until: Until) -> String {
    let sought = match (until, brittle) {
        (Until::Cause, false) => "a polluter",
        (Until::Fix, false) => "all polluters",
        (Until::Formula, false) => "all polluters and cleaners",
        (_, true) => "what the victim needs",
    };
    let among = match order {
        Order::Given => "in the order given",
        Order::Collected => "among the tests before it",
        Order::AllOthers => "among the tests after it too",
        Order::Reversed => "with the other tests in reverse",
    };
    let note =
        if brittle { ". It fails alone, so from here a run \"fails\" if it passes" } else { "" };
    format!("{sought} {among}{note}")
}

/// Whether the end with all knobs `on`, or off, was run and has always had this outcome.
fn always_ended(stage: &Searched, on: bool, outcome: Outcome) -> bool {
    let count = if on { stage.stage.knobs.len() } else { 0 };
    let runs = stage.runs.iter().filter(|run| run.configuration.count_ones() == count);
    runs.map(|run| run.outcome).all_equal_value().is_ok_and(|only| only == outcome)
}

fn sequence_of<'a>(searched: &Searched<'a>) -> &'a Sequence {
    match &searched.stage.layout {
        Layout::Pytest(sequence) => sequence,
        _ => unreachable!("every stage of a test has its layout"),
    }
}
