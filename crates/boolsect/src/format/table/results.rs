//! Which cells of a column are the same result of its test.

use indexmap::IndexMap;
use itertools::Itertools;

use super::cell::Meaning;
use super::grid::Column;
use super::{TableOptions, truth};
use crate::format::FormatError;
use crate::format::csv::is_unknown;
use crate::measure::Test;

/// What a blank cell stands for. Where marks stand for yes, it is no. Elsewhere it might mean
/// "unknown", and a strategy that relied on it would name the wrong candidate.
pub(super) fn blank_result(
    columns: &[Column],
    lines: &[usize],
    options: &TableOptions,
) -> Result<String, FormatError> {
    if let Some(blank) = &options.blank {
        return Ok(blank.clone());
    }
    let no_is_written = columns.iter().any(|c| c.find(|m| m.truth() == Some(false)).is_some());
    for column in columns {
        let Some(row) = column.find(|meaning| *meaning == Meaning::Blank) else { continue };
        let meanings = column.meanings();
        let is_mark = |m: &&Meaning| m.truth() == Some(true) && (!no_is_written || m.text() == "x");
        let is_other_mark =
            matches!(meanings[..], [mark] if mark.text().chars().all(|c| !c.is_alphanumeric()));
        if !meanings.iter().all(is_mark) && !is_other_mark {
            let cause = format!(
                "the cell under {:?} is blank; fill it in, or say what blank cells mean, as in \
                 `--blank no` or `--blank none`",
                column.name()
            );
            return Err(FormatError::new(lines[row], cause));
        }
    }
    Ok("no".to_owned())
}

/// Refuses a cell such as `?`. Taken for a result that the candidate does not really give, it
/// would make the strategy name another.
pub(super) fn check_known(
    column: &Column,
    lines: &[usize],
    title: &str,
) -> Result<(), FormatError> {
    let has = |truth| column.find(|meaning| meaning.plain_truth() == Some(truth)).is_some();
    let has_yes_and_no = has(true) && has(false);
    let is_open = |m: &Meaning| is_unknown(m.text()) || has_yes_and_no && m.may_be_either();
    let Some(row) = column.find(is_open) else { return Ok(()) };
    let cause = format!(
        "{:?} under {title:?} may mean that the result is not known; fill it in, leave the column out with \
         `--ignore`, or use `--literal` if the test really gives that result",
        column.typed(row)
    );
    Err(FormatError::new(lines[row], cause))
}

pub(super) fn read_test(
    column: Column,
    name: String,
    blank: &str,
    literal: bool,
    notes: &mut Vec<String>,
) -> Test {
    let blank = (blank.to_owned(), Meaning::of(blank));
    let value =
        |i: usize| Some(&column.values[i]).filter(|v| v.1 != Meaning::Blank).unwrap_or(&blank);
    let used = column.used(0..column.cells.len());
    let is_yes_or_no = used.iter().all(|&i| value(i).1.truth().is_some());
    // Each outcome with its spellings, the first of which is shown.
    let mut outcomes = IndexMap::<Meaning, Vec<usize>>::new();
    for i in used {
        let key = match value(i) {
            (typed, _) if literal => Meaning::Word(typed.clone()),
            (_, meaning) if is_yes_or_no => meaning.without_synonyms(),
            (_, meaning) => meaning.clone(),
        };
        outcomes.entry(key).or_default().push(i);
    }
    // Yes comes before no, and numbers in their order.
    let rank = |spellings: &[usize]| {
        let meaning = &value(spellings[0]).1;
        let no = meaning.truth().filter(|_| is_yes_or_no).map(|yes| f64::from(u8::from(!yes)));
        meaning.number().or(no).unwrap_or(f64::INFINITY)
    };
    outcomes.sort_by(|_, a, _, b| rank(a).total_cmp(&rank(b)));
    let spelled =
        |spellings: &Vec<usize>| spellings.iter().map(|&i| &value(i).0).unique().collect_vec();
    if let Some(same) = outcomes.values().map(spelled).find(|same| same.len() > 1) {
        notes.push(format!(
            "{:?} and {:?} under {name:?} are taken to be one result",
            same[0], same[1]
        ));
    }
    let rows = column.cells.len();
    if outcomes.len() == rows && rows > 4 {
        notes.push(format!("{name:?} is different in every row; if it is no test, use `--ignore`"));
    }
    let mut outcome_of = vec![0; column.values.len()];
    for (spellings, outcome) in outcomes.values().zip(0..) {
        spellings.iter().for_each(|&i| outcome_of[i] = outcome);
    }
    let outcomes = outcomes.values().map(|spellings| value(spellings[0]).0.clone()).collect();
    let mut results = column.cells;
    results.iter_mut().for_each(|cell| *cell = outcome_of[*cell as usize]);
    Test { name, outcomes, results }
}

impl Test {
    /// The outcome that `reply` names: as typed in the table, or in other words for the same.
    pub fn outcome(&self, reply: &str) -> Option<usize> {
        let meant = Meaning::of(reply);
        let only = |is_it: &dyn Fn(&Meaning) -> bool| {
            self.outcomes
                .iter()
                .positions(|outcome| is_it(&Meaning::of(outcome)))
                .exactly_one()
                .ok()
        };
        let is_yes_or_no = self.outcomes.iter().all(|outcome| truth(outcome).is_some());
        let typed = self.outcomes.iter().position(|outcome| outcome == reply.trim());
        typed
            .or_else(|| only(&|meaning| *meaning == meant))
            .or_else(|| only(&|meaning| is_yes_or_no && meaning.truth() == meant.truth()))
    }
}
