//! The answer in terms of tests.

use boolsect::explain::{Culprit, Outcome, Until};
use itertools::Itertools;
use serde_json::json;

use super::sequence::{IMPORT, Order, Sequence};
use super::suite::{Suite, function};
use super::{always_ended, sequence_of, shortest};
use crate::Error;
use crate::source::{Answer, Block, Context, Searched};

pub fn answer(last: &Searched, stages: &[Searched], context: &Context) -> Result<Answer, Error> {
    let (suite, sequence) = (Suite::stored(context.store)?, sequence_of(last));
    let mut answer = Answer { report: last.report.clone(), ..Answer::default() };
    let Answer { report, lead, keys, warning } = &mut answer;
    let victim =
        if let [only] = &sequence.victims[..] { only } else { function(&suite.victim().name) };
    let [alone, after] = if sequence.brittle { ["fails", "passes"] } else { ["passes", "fails"] };

    let lines = report.culprits.iter().map(|c| shortest::line(c, last, context)).collect_vec();
    for (i, (culprit, line)) in report.culprits.iter().zip(&lines).enumerate() {
        let role = if sequence.brittle { "Needed" } else { "Polluter" };
        let number = if lines.len() > 1 { format!(" {}", i + 1) } else { String::new() };
        lead.push(Block::Heading(format!("{role}{number}: {}", steps(culprit))));
        lead.push(Block::Text(format!("{victim} {alone} alone, and {after} after that.")));
        let record = last.records.iter().find(|record| record.run == culprit.reproduced_by);
        let error = record.and_then(|record| record.observation.error());
        lead.extend(error.filter(|_| !sequence.brittle).map(Block::Error));
        lead.push(Block::Paste(line.clone()));
    }
    if let Some(fix) = report.fixes.iter().find(|fix| fix.confirmed_by.is_some()) {
        let settings = fix.changes.conditions.iter().map(|condition| &*condition.knob);
        let (imports, tests): (Vec<_>, Vec<_>) = settings.partition(|k| k.starts_with(IMPORT));
        // A file's tests go with its import.
        let is_own = |test: &&str| {
            !imports.iter().any(|i| test.starts_with(&format!("{}::", &i[IMPORT.len()..])))
        };
        let names = imports.iter().copied().chain(tests.into_iter().filter(is_own)).join(", ");
        lead.push(Block::Heading(format!("It {alone} in this order without: {names}")));
    }

    let whole_ran =
        last.runs.iter().any(|run| run.configuration.count_ones() == last.stage.knobs.len());
    if !whole_ran && !report.culprits.is_empty() && last.stage.until == Until::Cause {
        report.not_checked.push("The whole order, which did not have to be run.".to_owned());
    }
    if report.stopped.is_some() && report.culprits.is_empty() && report.set_aside.is_empty() {
        report.stopped = stopped(last, sequence, alone).or(report.stopped.take());
    }
    *warning = suite.unknown.first().map(|first| {
        let count = suite.unknown.len();
        format!(
            "pytest does not collect {count} of the tests in the order given, such as {first:?}."
        )
    });
    let runs = stages.iter().flat_map(|stage| stage.runs.iter().map(move |run| (stage, run)));
    let tests = runs.unique_by(|(_, run)| run.number).map(|(stage, run)| {
        let settings = stage.space.settings(&run.configuration);
        settings.filter(|knob| !knob.starts_with(IMPORT)).count() + sequence.victims.len()
    });
    keys.extend([
        ("victim".to_owned(), json!(victim)),
        ("brittle".to_owned(), json!(sequence.brittle)),
        ("commands".to_owned(), json!(lines)),
        ("tests".to_owned(), json!(suite.tests.len())),
        ("tests_run".to_owned(), json!(tests.sum::<usize>())),
    ]);
    Ok(answer)
}

fn steps(culprit: &Culprit) -> String {
    let knobs = culprit.when.conditions.iter().map(|condition| &condition.knob);
    let step = |knob: &String| {
        knob.strip_prefix(IMPORT).map_or(knob.clone(), |m| format!("importing {m}"))
    };
    knobs.map(step).join(", and then ")
}

/// Why there is no culprit, where that can be said better in terms of tests.
fn stopped(last: &Searched, sequence: &Sequence, alone: &str) -> Option<String> {
    if always_ended(last, false, Outcome::CannotTell) {
        let why = last.records.iter().find_map(|record| record.observation.error());
        return Some(format!("The victim cannot be judged alone: {}.", why?));
    }
    let (tried, advice) = match sequence.order {
        Order::Given => ("in the order given", "leave out --order to try others"),
        _ => (
            "after all the other tests, forwards and in reverse",
            "give the log of a run in which it did not as --order",
        ),
    };
    always_ended(last, true, Outcome::Pass).then(|| {
        format!("The victim {alone} alone, and {tried}. Add --flaky if that varies, or {advice}.")
    })
}
