//! A plain list of knobs, where one search of the engine is not enough: their order may be the
//! cause, or an ordered knob has too many values to name them all in a formula.

mod order;
mod thresholds;

use std::borrow::Cow;

use boolsect::Cancel;
use boolsect::explain::{Choice, Options, Space};
use boolsect::logic::Assignment;
use serde::{Deserialize, Serialize};

use super::{Answer, Context, Launch, LayOut, Searched, Stage, Stages, Workspace};
use crate::{BlackBox, Constraints, Error, Setup};

/// The knobs as the user gave them. A configuration is its switches that are on, and `NAME=VALUE`s.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct List {
    knobs: Vec<String>,
    choices: Vec<Choice>,
    constraints: Constraints,
    given: Given,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Given {
    failing: Vec<Vec<String>>,
    passing: Vec<Vec<String>>,
    between: bool,
}

/// How the knobs of a stage stand for the user's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Meaning {
    /// They are the user's, who has given these configurations.
    Same(Given),
    Order(order::Arrangement),
}

impl List {
    /// The source for `setup`, if it needs one.
    pub(crate) fn of(Setup { space, constraints, settings }: &Setup) -> Option<List> {
        let choices = space.choices().iter().map(|(choice, _)| choice);
        let wide = choices.clone().any(|choice| thresholds::is_wide(choice, constraints));
        (wide && settings.options.metric.is_none() || constraints.reorder.is_some())
            .then_some(())?;
        let Options { failing, passing, between, .. } = &settings.options;
        let names = |all: &[Assignment]| all.iter().map(|x| settings_of(space, x)).collect();
        Some(List {
            knobs: (0..space.switches()).map(|var| space.name(var).to_owned()).collect(),
            choices: choices.cloned().collect(),
            constraints: constraints.clone(),
            given: Given { failing: names(failing), passing: names(passing), between: *between },
        })
    }
}

impl Stages for List {
    fn next(&self, over: &[Searched], context: &Context) -> Result<Option<Stage>, Error> {
        Ok(match &self.constraints.reorder {
            Some(orders) => order::next(self, orders, over, context.goal),
            None => thresholds::next(self, over, context.goal),
        })
    }

    fn answer(&self, stages: &[Searched], context: &Context) -> Result<Answer, Error> {
        Ok(match &self.constraints.reorder {
            Some(_) => order::answer(stages, context.command),
            None => thresholds::answer(self, stages),
        })
    }
}

impl Meaning {
    /// The user's knobs, in the order in which they reach the black box, and their configuration.
    pub fn view<'a>(&self, space: &'a Space, x: &Assignment) -> (Cow<'a, Space>, Assignment) {
        let arranged = if let Meaning::Order(order) = self { order.view(space, x) } else { None };
        arranged.map_or((Cow::Borrowed(space), x.clone()), |(space, x)| (Cow::Owned(space), x))
    }

    /// Puts the user's own configurations in place of the stage's two ends.
    pub fn give(&self, options: &mut Options, space: &Space) -> Result<(), Error> {
        if let Meaning::Same(Given { failing, passing, between }) = self {
            let all = |all: &[Vec<String>]| {
                all.iter().map(|on| space.configuration(on)).collect::<Result<_, _>>()
            };
            (options.failing, options.passing, options.between) =
                (all(failing)?, all(passing)?, *between);
        }
        Ok(())
    }
}

/// There is nothing to lay out: the command's own placeholders get the [`Meaning::view`].
impl LayOut for Meaning {
    fn lay_out(
        &self,
        _: &[&str],
        _: &Workspace,
        _: &mut Launch,
        _: &Cancel,
    ) -> Result<Option<String>, Error> {
        Ok(None)
    }

    fn line(&self, on: &[&str], _: &BlackBox) -> String {
        on.join(" ")
    }
}

fn settings_of(space: &Space, x: &Assignment) -> Vec<String> {
    space.settings(x).map(str::to_owned).collect()
}
