//! From the numbers in a sample to the thresholds that are worth offering to the fitter.

use itertools::Itertools;

use super::census::Census;
use super::sample::Example;
use super::vocabulary::Vocabulary;
use crate::fit::Mask;

/// How many numbers a fit looks at, besides those that the rules in force ask for.
const MOST_SERIES: usize = 24;

/// How many quantiles they share, and the most for one.
const QUANTILES: usize = 128;
const MOST_QUANTILES: usize = 12;

/// One named number through all the rows of a sample.
pub(super) struct Series {
    pub name: String,
    /// Each row with its value, from the greatest down.
    rows: Vec<(f64, usize)>,
}

/// The numbers of `rows`: those `in_use`, and those that go most closely with the label or with
/// the rules' errors. Also returns how many there were to choose from.
pub(super) fn choose<'a>(
    rows: &[&Example],
    census: &Census,
    in_use: impl Iterator<Item = &'a str>,
) -> (Vec<Series>, usize) {
    let mut names = Vocabulary::default();
    in_use.for_each(|name| _ = names.insert(name));
    let (used, mut given) = (names.len(), vec![Vec::new(); names.len()]);
    for (row, example) in rows.iter().enumerate() {
        for (name, value) in example.attributes.get().numbers() {
            let number = names.insert(name) as usize;
            given.resize(names.len(), Vec::new());
            given[number].push((value, row));
        }
    }
    let residuals = residuals(rows);
    let merit = |number: &usize| -> f64 {
        residuals.iter().map(|residual| explained(&given[*number], residual)).sum()
    };
    let others = (used..names.len()).map(|number| (merit(&number), number));
    let others = others.sorted_by(|a, b| b.0.total_cmp(&a.0)).take(MOST_SERIES);
    let chosen = (0..used).chain(others.map(|(_, number)| number)).collect_vec();
    let presence = census.masks(&chosen.iter().map(|&n| census.find(names.name(n))).collect_vec());
    let series = chosen.iter().zip(&presence).map(|(&number, presence)| {
        let mut values = vec![None; rows.len()];
        for &(value, row) in &given[number] {
            values[row] = Some(values[row].map_or(value, |other: f64| other.max(value)));
        }
        let value = |row: usize| values[row].unwrap_or(presence.contains(row).into());
        let mut rows = (0..rows.len()).map(|row| (value(row), row)).collect_vec();
        rows.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        Series { name: names.name(number).to_owned(), rows }
    });
    (series.collect(), names.len())
}

/// Each row's label less the mean label: among all rows, among those in which no rule holds, and
/// among those in which one does. It is 0 for a row that is not among them.
pub(super) fn residuals(rows: &[&Example]) -> [Vec<f64>; 3] {
    [None, Some(false), Some(true)].map(|prediction| {
        let counts = |row: &Example| prediction.is_none_or(|value| value == row.prediction());
        let labels = rows.iter().filter(|row| counts(row)).map(|row| f64::from(row.label));
        let mean = labels.clone().sum::<f64>() / labels.count().max(1) as f64;
        rows.iter().map(|row| f64::from(counts(row)) * (f64::from(row.label) - mean)).collect()
    })
}

/// The sum of squares of `residual` that a line through these values accounts for.
pub(super) fn explained(values: &[(f64, usize)], residual: &[f64]) -> f64 {
    let (mut sum, mut squares, mut products) = (0.0, 0.0, 0.0);
    for &(value, row) in values {
        (sum, squares) = (sum + value, squares + value * value);
        products += value * residual[row];
    }
    let spread = squares - sum * sum / residual.len() as f64;
    Some(products * products / spread).filter(|merit| merit.is_finite()).unwrap_or(0.0)
}

impl Series {
    /// The number of thresholds that part its rows in different ways.
    pub fn gaps(&self) -> usize {
        self.rows.windows(2).filter(|pair| pair[0].0 > pair[1].0).count()
    }

    /// The rows above each of `cuts`, which fall.
    pub fn masks(&self, cuts: &[f64]) -> Vec<Mask> {
        let (mut mask, mut rows) = (Mask::of(self.rows.len(), []), self.rows.iter().peekable());
        let above = |&cut: &f64| {
            rows.peeking_take_while(|row| row.0 > cut).for_each(|row| mask.insert(row.1));
            mask.clone()
        };
        cuts.iter().map(above).collect()
    }

    /// Thresholds to try, if it is one of so many `series`: quantiles, and where each of the
    /// `residuals` is parted best, which may be far out in a tail.
    pub fn cuts(&self, series: usize, residuals: &[Vec<f64>]) -> Vec<f64> {
        let count = (QUANTILES / series).min(MOST_QUANTILES);
        let quantile = |i: usize| {
            let low = self.rows.get(i * self.rows.len() / (count + 1))?.0;
            let higher = self.rows.partition_point(|row| row.0 > low).checked_sub(1)?;
            Some(roundest(low, self.rows[higher].0))
        };
        let best = |residual: &Vec<f64>| self.best_cut(|row| residual[row], |sum, _| sum.abs());
        (1..=count).filter_map(quantile).chain(residuals.iter().filter_map(best)).collect()
    }

    /// The threshold with the most `merit`. That is given the `weight` of the rows above, and the
    /// gap in which the threshold lies. Rows of no weight are passed over.
    pub fn best_cut(
        &self,
        weight: impl Fn(usize) -> f64,
        merit: impl Fn(f64, std::ops::Range<f64>) -> f64,
    ) -> Option<f64> {
        let (mut sum, mut high, mut best) = (0.0, None, (f64::NEG_INFINITY, None));
        for &(low, row) in self.rows.iter().filter(|row| weight(row.1) != 0.0) {
            if let Some(high) = high.filter(|&high| high > low)
                && merit(sum, low..high) > best.0
            {
                best = (merit(sum, low..high), Some((low, high)));
            }
            (sum, high) = (sum + weight(row), Some(low));
        }
        best.1.map(|(low, high)| roundest(low, high))
    }
}

/// The number with the fewest digits from `low` up to but not `high`, as near the middle as may be.
fn roundest(low: f64, high: f64) -> f64 {
    let middle = low / 2.0 + high / 2.0;
    let round = |x: f64, digits: usize| format!("{x:.digits$e}").parse().unwrap_or(low);
    let rounded = (0..17).flat_map(|digits| [middle, low].map(|x| round(x, digits)));
    std::iter::once(0.0).chain(rounded).find(|cut| (low..high).contains(cut)).unwrap_or(low)
}

#[cfg(test)]
mod tests {
    use super::roundest;

    #[test]
    fn a_threshold_has_no_more_digits_than_it_needs() {
        for (low, high, cut) in [
            (499.7, 500.3, 500.0),
            (500.0, 501.0, 500.0),
            (137.0, 138.0, 137.0),
            (0.0, 1.0, 0.0),
            (-0.37, -0.21, -0.3),
            (1.0, 1.0 + f64::EPSILON, 1.0),
            (1.7e308, f64::MAX, 1.7e308),
        ] {
            assert_eq!(roundest(low, high), cut);
        }
    }
}
