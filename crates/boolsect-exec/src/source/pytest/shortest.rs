//! A plain pytest command for each culprit. pytest may regroup its arguments, so each is tried.

use std::path::PathBuf;

use boolsect::explain::Culprit;
use itertools::Itertools;

use super::plugin::{Outcome, Plan};
use super::sequence::IMPORT;
use super::sequence_of;
use super::suite::{Suite, read, save};
use crate::source::{Context, Searched};
use crate::{Error, quote};

/// Runs the command of each culprit once, and keeps it if it shows what the culprit's run did.
pub fn find(stage: &Searched, suite: &Suite, context: &Context) -> Result<(), Error> {
    let sequence = sequence_of(stage);
    for culprit in stage.report.culprits.iter().filter(|c| !place(c, context).exists()) {
        let args = plain(culprit, stage, suite, context);
        Plan { victims: &sequence.victims, ..Plan::default() }.run(&args, context)?;
        let shows = Outcome::read(context.store).failed() == Some(!sequence.brittle);
        save(&place(culprit, context), &shows.then_some(args))?;
    }
    Ok(())
}

/// The line to paste: the plain command if that was seen to work, and else the plugin's.
pub fn line(culprit: &Culprit, stage: &Searched, context: &Context) -> String {
    match read::<Option<Vec<String>>>(&place(culprit, context)) {
        Ok(Some(args)) => {
            context.command.in_its_folder(args.iter().map(|arg| quote(arg)).join(" "))
        }
        _ => stage.stage.layout.get().line(&knobs(culprit, stage), context.command),
    }
}

fn place(culprit: &Culprit, context: &Context) -> PathBuf {
    context.store.join(format!("command-{}.json", culprit.reproduced_by))
}

fn knobs<'a>(culprit: &Culprit, stage: &Searched<'a>) -> Vec<&'a str> {
    let runs = stage.runs.iter().filter(|run| run.number == culprit.reproduced_by);
    runs.flat_map(|run| stage.space.settings(&run.configuration)).collect()
}

fn plain(culprit: &Culprit, stage: &Searched, suite: &Suite, context: &Context) -> Vec<String> {
    let (sequence, given) = (sequence_of(stage), &context.command.template.args);
    let options = given.iter().filter(|arg| !suite.paths.contains(arg)).chain(&suite.in_order);
    let tests = knobs(culprit, stage).into_iter().filter(|knob| !knob.starts_with(IMPORT));
    let imports = culprit.when.conditions.iter().filter_map(|c| c.knob.strip_prefix(IMPORT));
    let place = |module: &str| suite.modules.iter().position(|other| other == module);
    let (early, late): (Vec<_>, Vec<_>) = imports.partition(|m| place(m) < place(&sequence.home));
    // The tests of a late file run after the victim, and those of an early one must not run.
    let early = early.into_iter().flat_map(|module| [module, "--deselect", module]);
    let victims = sequence.victims.iter().map(String::as_str);
    let args = options.map(String::as_str).chain(early).chain(tests).chain(victims).chain(late);
    args.map(str::to_owned).collect()
}
