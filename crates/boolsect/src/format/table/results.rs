//! Which cells of a column are the same result of its test.

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use super::cell::Meaning;
use super::grid::Column;
use super::{TableOptions, truth};
use crate::format::FormatError;
use crate::format::csv::is_unknown;
use crate::measure::Test;

/// Among cases of the value to identify, more numbers than this are measurements, not codes.
const MOST_CODES: usize = 10;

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
                 {}, or {} for unknown",
                column.name(),
                options.spelled("--blank no", "blank=\"no\""),
                options.spelled("--blank '?'", "blank=\"?\"")
            );
            return Err(FormatError::new(lines[row], cause));
        }
    }
    Ok("no".to_owned())
}

/// A cell as typed, and as meant.
type Value = (String, Meaning);

/// The outcomes of a column, each with its places among the column's values. The first is shown.
type Outcomes = IndexMap<Meaning, Vec<usize>>;

/// The test in `column`, and its first cell that allows several outcomes.
pub(super) fn read_test(
    column: Column,
    name: String,
    blank: &str,
    lines: &[usize],
    options: &TableOptions,
    notes: &mut Vec<String>,
) -> Result<(Test, Option<String>), FormatError> {
    let blank = (blank.to_owned(), Meaning::of(blank));
    let values = column.values.iter().map(|v| if v.1 == Meaning::Blank { &blank } else { v });
    let (values, used) = (values.collect_vec(), column.used(0..column.cells.len()));
    let mut open = if options.literal { IndexMap::new() } else { open_cells(&values, &used) };
    // A column of nothing but unknowns has the one outcome "unknown".
    if open.len() == used.len() {
        open.clear();
    }
    let known = used.iter().copied().filter(|i| !open.contains_key(i)).collect_vec();
    let outcomes = outcomes(&values, &known, &name, options.literal, notes);
    let firsts = outcomes.values().map(|places| values[places[0]]).collect_vec();
    let rows = column.cells.len();

    let is_wanted = column.is_one_of(&options.thresholds);
    let numbers: Option<Vec<f64>> = firsts.iter().map(|value| value.1.number()).collect();
    let can_be_ordered = numbers.is_some_and(|numbers| numbers.is_sorted_by(|a, b| a < b))
        && open.values().all(Option::is_none);
    if is_wanted && !can_be_ordered {
        let is_bad =
            |i: usize| open.get(&i).map_or(values[i].1.number().is_none(), Option::is_some);
        let row = column.cells.iter().position(|&i| is_bad(i as usize));
        let cause = match row {
            Some(row) => format!("{:?} under {name:?} is no number", column.typed(row)),
            None => format!("a number under {name:?} is written in two ways"),
        };
        return Err(FormatError::new(
            lines[row.unwrap_or(0)],
            cause + ", so it can have no thresholds",
        ));
    }
    let is_measured = options.identify.is_some() && firsts.len() > MOST_CODES;
    let is_measured = is_measured && !options.literal && !column.is_one_of(&options.exact);
    let ordered = can_be_ordered && firsts.len() > 1 && (is_wanted || is_measured);
    if !ordered && firsts.len() == rows && rows > 4 {
        let option = options.spelled("--ignore", "ignore");
        notes.push(format!("{name:?} is different in every row; if it is no test, use {option}"));
    }

    let mut result_of = vec![0; values.len()];
    for (places, outcome) in outcomes.values().zip(0..) {
        places.iter().for_each(|&i| result_of[i] = outcome);
    }
    let mut either = IndexSet::new();
    for (&i, alternatives) in &open {
        let set = match alternatives {
            Some(places) => places.iter().map(|&i| result_of[i]).sorted().dedup().collect_vec(),
            None => (0..firsts.len() as u32).collect(),
        };
        result_of[i] = (firsts.len() + either.insert_full(set).0) as u32;
    }
    let shown = |value: &&Value| if ordered { value.1.text().to_owned() } else { value.0.clone() };
    let cost = options.costs.iter().rfind(|(name, _)| column.is_one_of([name]));
    let test = Test {
        name,
        outcomes: firsts.iter().map(shown).collect(),
        results: column.cells.iter().map(|&cell| result_of[cell as usize]).collect(),
        either: either.into_iter().collect(),
        ordered,
        cost: cost.map_or(1.0, |cost| cost.1),
    };
    Ok((test, open.first().map(|(&i, _)| values[i].0.clone())))
}

/// Those of the `used` values that are no result themselves, each with the values of which it may
/// be any, or `None` for all.
fn open_cells(values: &[&Value], used: &[usize]) -> IndexMap<usize, Option<Vec<usize>>> {
    let places: IndexMap<&Meaning, usize> = used.iter().map(|&i| (&values[i].1, i)).collect();
    let has = |truth| places.keys().any(|meaning| meaning.plain_truth() == Some(truth));
    let has_yes_and_no = has(true) && has(false);
    // Alone or beside `**`, a star is a mark.
    let has_words = places.len() > 2 && !places.contains_key(&Meaning::of("**"));
    let is_any = |meaning: &Meaning| {
        is_unknown(meaning.text())
            || has_yes_and_no && meaning.may_be_either()
            || has_words && ["*", "any", "either"].contains(&meaning.text())
    };
    let open = |&i: &usize| match &values[i].1 {
        meaning if is_any(meaning) => Some((i, None)),
        meaning if !meaning.is_word() => None,
        meaning => {
            let parts = Some(meaning.alternatives()).filter(|parts| parts.len() > 1)?;
            let place = |part: &Meaning| places.get(part).copied().filter(|_| !is_any(part));
            Some((i, Some(parts.iter().map(place).collect::<Option<_>>()?)))
        }
    };
    used.iter().filter_map(open).collect()
}

/// The outcomes among the `known` values. Yes comes before no, and numbers in their order.
fn outcomes(
    values: &[&Value],
    known: &[usize],
    name: &str,
    literal: bool,
    notes: &mut Vec<String>,
) -> Outcomes {
    let is_yes_or_no = known.iter().all(|&i| values[i].1.truth().is_some());
    let mut outcomes = Outcomes::new();
    for &i in known {
        let key = match values[i] {
            (typed, _) if literal => Meaning::Word(typed.clone()),
            (_, meaning) if is_yes_or_no => meaning.without_synonyms(),
            (_, meaning) => meaning.clone(),
        };
        outcomes.entry(key).or_default().push(i);
    }
    let rank = |places: &[usize]| {
        let meaning = &values[places[0]].1;
        let no = meaning.truth().filter(|_| is_yes_or_no).map(|yes| f64::from(u8::from(!yes)));
        meaning.number().or(no).unwrap_or(f64::INFINITY)
    };
    outcomes.sort_by(|_, a, _, b| rank(a).total_cmp(&rank(b)));
    let spelled = |places: &Vec<usize>| places.iter().map(|&i| &values[i].0).unique().collect_vec();
    if let Some(same) = outcomes.values().map(spelled).find(|same| same.len() > 1) {
        notes.push(format!(
            "{:?} and {:?} under {name:?} are taken to be one result",
            same[0], same[1]
        ));
    }
    outcomes
}

/// The value to identify in each row, spelled as in the first row that has it. A word such as
/// `unknown` is a value like any other, so that no row is lost.
pub(super) fn read_values(
    column: Column,
    lines: &[usize],
    options: &TableOptions,
    notes: &mut Vec<String>,
) -> Result<Vec<String>, FormatError> {
    if let Some(row) = column.find(|meaning| *meaning == Meaning::Blank) {
        let cause = format!("the cell under {:?} is blank, and is what to identify", column.name());
        return Err(FormatError::new(lines[row], cause));
    }
    let (values, used) = (column.values.iter().collect_vec(), column.used(0..lines.len()));
    let mut shown = vec![""; values.len()];
    for places in outcomes(&values, &used, &column.name(), options.literal, notes).values() {
        places.iter().for_each(|&i| shown[i] = &values[places[0]].0);
    }
    Ok(column.cells.iter().map(|&cell| shown[cell as usize].to_owned()).collect())
}

/// The weight of each row: a number from 0, with or without `%`.
pub(super) fn read_weights(column: &Column, lines: &[usize]) -> Result<Vec<f64>, FormatError> {
    let weight = |(row, &line): (usize, &usize)| {
        let typed = column.typed(row);
        let (number, scale) = typed.strip_suffix('%').map_or((typed, 1.0), |number| (number, 0.01));
        Meaning::of(number).number().filter(|&n| n >= 0.0).map(|n| n * scale).ok_or_else(|| {
            let cause = format!("{typed:?} under {:?} is no weight of 0 or more", column.name());
            FormatError::new(line, cause)
        })
    };
    lines.iter().enumerate().map(weight).collect()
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
