//! Two files or two folders as a source of knobs.
//!
//! Every stage lies between the same two ends, and splits the parts that the last one blamed: a
//! folder into files, a file into keys or hunks, and a hunk into lines. So nearly all earlier runs
//! carry over, and the last stage holds the whole answer.

mod answer;
mod item;
mod keys;
mod mixture;
mod parts;
mod patch;
mod snapshot;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use boolsect::explain::{Hint, Until};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Answer, Context, Layout, Searched, Stage, Stages};
use crate::{Constraints, Error};
pub use keys::Format;
pub(crate) use mixture::{Mixture, filled};
use parts::Part;

/// A state that passes and one that fails. Both are copied when the search starts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Files {
    pub(crate) good: PathBuf,
    pub(crate) bad: PathBuf,
    pub(crate) format: Option<Format>,
}

impl Stages for Files {
    fn next(&self, over: &[Searched], context: &Context) -> Result<Option<Stage>, Error> {
        let Some(last) = over.last() else { return self.first(context) };
        if !last.report.status.is_success() {
            return Ok(None);
        }
        let (mixture, goal) = (mixture_of(last), Until::from(context.goal));
        let culprits = last.report.culprits.iter();
        // To shrink an input, what it only needs must be as small as what is to blame.
        let needed = culprits.clone().map(|culprit| &culprit.needs).filter(|_| mixture.shrinks);
        let fixes = last.report.fixes.iter().map(|fix| &fix.changes);
        let named = culprits.map(|culprit| &culprit.when).chain(needed).chain(fixes);
        let named = named.flat_map(|cause| &cause.conditions).map(|c| c.knob.as_str()).collect();
        let (finer, hints) = self.split(mixture, &last.stage.hints, &named)?;
        let reach =
            |until| [Until::Cause, Until::Fix, Until::Formula].iter().position(|&u| u == until);
        if finer == *mixture && !last.stage.draft && reach(last.stage.until) >= reach(goal) {
            return Ok(None);
        }
        let known = carried_over(last, &finer);
        Ok(Some(Stage { known, ..stage(finer, hints, goal, Some(mixture)) }))
    }

    fn answer(&self, stages: &[Searched], context: &Context) -> Result<Answer, Error> {
        answer::answer(self, stages, context)
    }

    fn current(&self, stages: &[Searched], _: &Context) -> Result<Option<Layout>, Error> {
        let copy = |last| Mixture {
            same: self.bad.clone(),
            files: Vec::new(),
            ..mixture_of(last).clone()
        };
        Ok(stages.last().map(copy).map(Layout::Files))
    }
}

impl Files {
    fn first(&self, context: &Context) -> Result<Option<Stage>, Error> {
        let mut mixture = snapshot::take(self, context)?;
        let mut hints = vec![Hint::default(); mixture.files.len()];
        // With one knob there is nothing to search for.
        while let [only] = &mixture.knobs().collect_vec()[..] {
            let finer = self.split(&mixture, &hints, &HashSet::from([only.as_str()]))?;
            if finer.0 == mixture {
                break;
            }
            (mixture, hints) = finer;
        }
        Ok((!hints.is_empty()).then(|| stage(mixture, hints, context.goal.into(), None)))
    }

    /// `mixture` with the `named` parts split where they can be, and a hint for each of its parts.
    fn split(
        &self,
        mixture: &Mixture,
        hints: &[Hint],
        named: &HashSet<&str>,
    ) -> Result<(Mixture, Vec<Hint>), Error> {
        let (mut finer, mut hints, mut finer_hints) =
            (mixture.clone(), hints.iter().copied(), Vec::new());
        for (number, file) in finer.files.iter_mut().enumerate() {
            let mut parts = file.parts.iter().cloned().zip(hints.by_ref()).collect_vec();
            let is_named = |part: &Part| named.contains(mixture.knob(number, part).as_str());
            if file.parts.iter().any(is_named) {
                (file.format, parts) = parts::split(self, mixture, number, parts, is_named)?;
            }
            finer_hints.extend(parts.iter().map(|(_, hint)| hint));
            file.parts = parts.into_iter().map(|(part, _)| part).collect();
        }
        Ok((finer, finer_hints))
    }
}

/// The stage of `mixture`, which follows that of the one `before`.
fn stage(mixture: Mixture, hints: Vec<Hint>, goal: Until, before: Option<&Mixture>) -> Stage {
    // Checks and a fix are worth their runs only once the culprit is unlikely to be split further.
    let is_new = |number: usize, part| before.is_none_or(|b| !b.files[number].parts.contains(part));
    let draft = mixture.parts().any(|(number, part)| part.is_coarse() && is_new(number, part));
    let early = goal == Until::Formula && before != Some(&mixture);
    let until = if draft || early { Until::Cause } else { goal };
    let knobs = mixture.knobs().collect_vec();
    let sought = match until {
        Until::Cause => "the culprit",
        Until::Fix => "the culprit and a fix",
        Until::Formula => "the formula",
    };
    Stage {
        title: format!("{sought} among {} changes", knobs.len()),
        failing: knobs.clone(),
        knobs,
        choices: Vec::new(),
        constraints: Constraints::default(),
        passing: Vec::new(),
        until,
        draft,
        hints,
        known: Vec::new(),
        layout: Layout::Files(mixture),
    }
}

/// The runs of the `last` stage that are mixtures of the `finer` parts too.
fn carried_over(last: &Searched, finer: &Mixture) -> Vec<(usize, Vec<String>)> {
    let coarser = mixture_of(last);
    let vars: HashMap<_, _> = coarser.parts().zip(0..).collect();
    // A part is as the one that it came from or, with none, as all of its file was.
    let parents = |(number, part): (usize, &Part)| {
        let siblings = coarser.files[number].parts.iter();
        let parent = || siblings.clone().find(|parent| parent.holds(part));
        match vars.get(&(number, part)).or_else(|| vars.get(&(number, parent()?))) {
            Some(&var) => vec![var],
            None => siblings.filter(|&p| *p != Part::Mode).map(|p| vars[&(number, p)]).collect(),
        }
    };
    let knobs = finer.knobs().zip(finer.parts().map(parents)).collect_vec();
    let carried = last.runs.iter().filter_map(|run| {
        let mut on = Vec::new();
        for (knob, parents) in &knobs {
            let is_on =
                parents.iter().map(|&var| run.configuration.get(var)).all_equal_value().ok()?;
            on.extend(is_on.then(|| knob.clone()));
        }
        Some((run.number, on))
    });
    carried.collect()
}

fn mixture_of<'a>(searched: &Searched<'a>) -> &'a Mixture {
    match &searched.stage.layout {
        Layout::Files(mixture) => mixture,
        _ => unreachable!("every stage of two files has their layout"),
    }
}
