//! A plan as text, as JSON and as a picture.

mod picture;

use std::fmt;

use itertools::Itertools;
use serde::ser::{Serialize, SerializeMap, Serializer};
use unicode_width::UnicodeWidthStr;

use super::table::{number, truth};
use crate::measure::{Plan, Step, Strategy, deeper};
use crate::words::{Whole, counted, printable};

impl Plan {
    /// The names of a group's candidates, fit for a terminal.
    pub fn group_name(&self, group: usize) -> String {
        self.table.names(&self.groups[group]).into_iter().map(printable).join(" or ")
    }

    /// What is proved of the strategy, in a sentence.
    pub fn summary(&self) -> String {
        let rows = (0..self.table.candidates().len()).collect_vec();
        let candidates = counted(self.table.names(&rows).len(), "candidate");
        let depth = counted(self.strategy.depth, "test");
        let has_costs = self.table.tests().iter().any(|test| test.cost != 1.0);
        let costs = match (self.expected_cost.map(rounded), has_costs) {
            (None, false) => format!("at most {depth}"),
            (None, true) => format!("at most {depth}, a cost of at most {}", self.cost),
            (Some(mean), false) => format!("at most {depth}, {mean} on average"),
            (Some(mean), true) => format!("at most {depth}, a cost of {mean} on average"),
        };
        match self.stopped {
            None => format!("{candidates}, {costs}: optimal."),
            Some(why) => format!(
                "{candidates}, {costs}: not proved optimal, as {why}. Every strategy needs at least {}.",
                self.expected_cost.map_or(self.lower_bound, |_| rounded(self.lower_bound))
            ),
        }
    }

    /// The number with which `step` compares, if its test is ordered: a round one near the middle
    /// between the outcomes on its two sides.
    pub fn threshold(&self, step: usize) -> Option<f64> {
        let Step::Ask { query, branches } = &self.strategy.steps[step] else { return None };
        let test = Some(&self.table.tests()[*query]).filter(|test| test.ordered)?;
        let side = |i: usize| test.outcomes[branches[i].0].parse::<f64>().ok();
        let (low, high) = side(0).zip(side(1))?;
        let middle = low.midpoint(high);
        let round = (0..17).filter_map(|digits| format!("{middle:.digits$e}").parse::<f64>().ok());
        let mut near = round.filter(|x| (x - middle).abs() <= (high - low) / 4.0);
        Some(near.find(|x| (low..high).contains(x)).unwrap_or(low) + 0.0)
    }

    /// What `step` asks, without a question mark, or what it has found.
    pub fn label(&self, step: usize) -> String {
        match self.strategy.steps[step] {
            Step::Found(group) => self.group_name(group),
            Step::Ask { query, .. } => {
                let name = printable(self.table.tests()[query].name.trim_end_matches('?'));
                self.threshold(step).map_or(name.clone(), |limit| format!("{name} <= {limit}"))
            }
        }
    }

    /// Each answer at `step`, with the step that follows it.
    pub fn branches(&self, step: usize) -> Vec<(&str, usize)> {
        let Step::Ask { query, branches } = &self.strategy.steps[step] else { return vec![] };
        let test = &self.table.tests()[*query];
        let answer = |(i, &(outcome, next)): (usize, &(usize, usize))| match test.ordered {
            true => (["yes", "no"][i], next),
            false => (test.outcomes[outcome].as_str(), next),
        };
        branches.iter().enumerate().map(answer).collect()
    }

    /// The step after `reply` is given at `step`. A threshold takes yes, no, or the number itself.
    pub fn next(&self, step: usize, reply: &str) -> Result<usize, BadReply> {
        let Step::Ask { query, branches } = &self.strategy.steps[step] else { return Ok(step) };
        if let Some(threshold) = self.threshold(step) {
            let is_low = number(reply).map(|number| number <= threshold).or_else(|| truth(reply));
            return Ok(branches[usize::from(!is_low.ok_or(BadReply::NoResult)?)].1);
        }
        let outcome = self.table.tests()[*query].outcome(reply).ok_or(BadReply::NoResult)?;
        let branch = branches.iter().find(|branch| branch.0 == outcome);
        branch.map(|branch| branch.1).ok_or(BadReply::NoCandidate)
    }

    /// The sets of candidates that share a leaf, each once.
    fn alike(&self) -> Vec<Vec<&str>> {
        self.indistinguishable().map(|group| self.table.names(group)).unique().collect()
    }
}

/// Why a reply leads to no step of a plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BadReply {
    /// The test has no such result.
    NoResult,
    /// No candidate that is left gives it.
    NoCandidate,
}

/// To six significant digits.
fn rounded(mean: f64) -> f64 {
    format!("{mean:.5e}").parse().unwrap_or(mean)
}

/// Writes a strategy as a numbered key, whose size does not grow with its depth as an indented
/// tree's would. `question` is given a step and its query, and `replies` a step and its branches.
pub(super) fn write_key(
    f: &mut fmt::Formatter,
    strategy: &Strategy,
    question: impl Fn(usize, usize) -> String,
    replies: impl Fn(usize, &[(usize, usize)]) -> Vec<String>,
    found: impl Fn(usize) -> String,
) -> fmt::Result {
    let asks = strategy.steps.iter().scan(0, |asks, step| {
        *asks += usize::from(matches!(step, Step::Ask { .. }));
        Some(*asks)
    });
    let numbers = asks.collect_vec();
    let indent = numbers.last().map_or(0, |last| last.to_string().len());
    if let [Step::Found(only)] = strategy.steps[..] {
        return writeln!(f, "Nothing to ask: it is {}.", found(only));
    }
    for ((at, step), number) in strategy.steps.iter().enumerate().zip(&numbers) {
        let Step::Ask { query, branches } = step else { continue };
        writeln!(f, "{number:indent$}. {}", question(at, *query))?;
        let replies = replies(at, branches);
        let width = replies.iter().map(|reply| reply.width()).max().unwrap_or(0).min(40);
        for (reply, &(_, next)) in replies.iter().zip(branches) {
            let reply = format!("{reply}{}", " ".repeat(width.saturating_sub(reply.width())));
            match strategy.steps[next] {
                Step::Found(what) => writeln!(f, "{:indent$}    {reply}  => {}", "", found(what))?,
                Step::Ask { .. } => {
                    writeln!(f, "{:indent$}    {reply}  go to {}", "", numbers[next])?
                }
            }
        }
    }
    Ok(())
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}", self.summary())?;
        for names in self.alike() {
            writeln!(f, "No test tells apart: {}", names.into_iter().map(printable).join(", "))?;
        }
        writeln!(f)?;
        let replies = |step, _: &[_]| {
            self.branches(step).into_iter().map(|(answer, _)| printable(answer)).collect()
        };
        let question = |step, _| format!("{}?", self.label(step));
        write_key(f, &self.strategy, question, replies, |group| self.group_name(group))
    }
}

impl Serialize for Plan {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("depth", &self.strategy.depth)?;
        map.serialize_entry("cost", &Whole(self.cost))?;
        map.serialize_entry("expected_cost", &self.expected_cost)?;
        map.serialize_entry("optimal", &self.is_optimal())?;
        map.serialize_entry("lower_bound", &Whole(self.lower_bound))?;
        map.serialize_entry("stopped", &self.stopped)?;
        map.serialize_entry("indistinguishable", &self.alike())?;
        map.serialize_entry("tree", &Subtree(self, 0))?;
        map.end()
    }
}

/// The strategy from one step on.
struct Subtree<'a>(&'a Plan, usize);

/// The subtrees of a step, by its answers.
struct Branches<'a>(&'a Plan, usize);

impl Serialize for Subtree<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Subtree(plan, step) = *self;
        let mut map = serializer.serialize_map(None)?;
        match plan.strategy.steps[step] {
            Step::Found(group) => {
                map.serialize_entry("candidates", &plan.table.names(&plan.groups[group]))?
            }
            Step::Ask { query, .. } => {
                map.serialize_entry("test", &plan.table.tests()[query].name)?;
                if let Some(threshold) = plan.threshold(step) {
                    map.serialize_entry("at_most", &Whole(threshold))?;
                }
                deeper(|| map.serialize_entry("outcomes", &Branches(plan, step)))?;
            }
        }
        map.end()
    }
}

impl Serialize for Branches<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Branches(plan, step) = *self;
        let branches = plan.branches(step).into_iter();
        serializer.collect_map(branches.map(|(answer, next)| (answer, Subtree(plan, next))))
    }
}
