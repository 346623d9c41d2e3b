//! The tests that one fit may use, as the variables of its formulas.

use itertools::Itertools;

use super::census::Census;
use super::cuts::{self, Series};
use super::sample::Example;
use super::{Condition, Test};
use crate::fit::{Climber, Mask, Prior};
use crate::logic::{Dnf, Lit, Term};

/// A threshold is charged as one of at most so many. Finer places differ in too few rows to matter.
const MOST_GAPS: usize = 64;

/// The work, in steps of about a nanosecond: of looking up a name or a number, of sorting a row
/// by a number and seeking its thresholds, and of one more pass over it.
const LOOKING_UP: usize = 30;
const SORTING: usize = 50;
const SCANNING: usize = 4;

pub(super) struct Candidates {
    tests: Vec<Test>,
    /// For each test, the rows of which it is true, and its prior chance to be in a rule.
    masks: Vec<Mask>,
    chances: Vec<f64>,
    series: Vec<Series>,
    /// The rows with label 0, and those with label 1.
    labels: [Mask; 2],
    /// The work done so far.
    pub work: usize,
}

impl Candidates {
    /// The tests `in_use`, and the most promising others in `rows`.
    pub fn new(rows: &[&Example], in_use: &[&Test]) -> Candidates {
        let (named, numeric): (Vec<&Test>, Vec<&Test>) =
            in_use.iter().partition(|test| test.above.is_none());
        let census = Census::take(rows, named.iter().map(|test| test.name.as_str()));
        let chosen = census.candidates();
        let presence = |&number| Test { name: census.name(number).to_owned(), above: None };
        let mut tests = chosen.iter().map(presence).collect_vec();
        let mut masks = census.masks(&chosen.iter().copied().map(Some).collect_vec());
        let mut chances = census.chances(&chosen);

        let numbers: usize = rows.iter().map(|row| row.attributes.get().numbers().len()).sum();
        let (series, count) = match numbers + numeric.len() {
            0 => Default::default(),
            _ => cuts::choose(rows, &census, numeric.iter().map(|test| test.name.as_str())),
        };
        let residuals = cuts::residuals(rows);
        for one in &series {
            let used = numeric.iter().filter(|test| test.name == one.name).flat_map(|t| t.above);
            let cuts = used.chain(one.cuts(series.len(), &residuals));
            let cuts = cuts.sorted_by(|a, b| b.total_cmp(a)).dedup().collect_vec();
            tests.extend(cuts.iter().map(|&cut| Test { name: one.name.clone(), above: Some(cut) }));
            masks.extend(one.masks(&cuts));
            chances.resize(tests.len(), census.chance(count * one.gaps().clamp(2, MOST_GAPS)));
        }
        let labels = [false, true]
            .map(|label| Mask::of(rows.len(), rows.iter().positions(|row| row.label == label)));
        let work = LOOKING_UP * (census.occurrences() + numbers + 10 * tests.len())
            + SORTING * series.len() * rows.len();
        Candidates { tests, masks, chances, series, labels, work }
    }

    pub fn climber<'a>(&self, prior: &'a Prior) -> Climber<'a> {
        Climber::on_columns(self.masks.clone(), self.labels.each_ref(), prior, &self.chances)
    }

    /// The term of a condition whose tests were in use, unless it contradicts itself.
    pub fn term(&self, condition: &Condition) -> Option<Term> {
        let lit = |(test, holds): &(Test, bool)| Some(Lit::new(self.find(test)?, *holds));
        Term::new(condition.0.iter().filter_map(lit))
    }

    fn find(&self, test: &Test) -> Option<usize> {
        self.tests.iter().position(|other| other == test)
    }

    /// What `term` asks, in its plainest words.
    pub fn condition(&self, term: &Term) -> Condition {
        let lits = term.lits().iter().map(|&lit| self.plainest(lit)).unique();
        Condition::new(lits.map(|lit| (self.tests[lit.var()].clone(), lit.value())).collect())
    }

    /// A literal on the same column that holds in the same rows, and names a value if it can:
    /// `a=t` for `!a=f`, and `exit=137` for `exit > 130`.
    fn plainest(&self, lit: Lit) -> Lit {
        let Test { name, above } = &self.tests[lit.var()];
        let (column, values) = match name.rsplit_once('=') {
            _ if above.is_some() => (name.as_str(), &[true, false][..]),
            Some((column, _)) if !lit.value() => (column, &[true][..]),
            _ => return lit,
        };
        let is_value = |test: &Test| {
            let rest = test.name.strip_prefix(column).filter(|_| test.above.is_none());
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('='))
        };
        let rows = self.cover(&lit.into());
        let twins = values.iter().cartesian_product(self.tests.iter().positions(is_value));
        let mut twins = twins.map(|(&value, var)| Lit::new(var, value));
        twins.find(|&twin| self.cover(&twin.into()) == rows).unwrap_or(lit)
    }

    /// The rows in which `term` holds.
    fn cover(&self, term: &Term) -> Mask {
        term.lits().iter().fold(self.labels[0].or(&self.labels[1]), |rows, lit| {
            let mask = &self.masks[lit.var()];
            if lit.value() { rows.and(mask) } else { rows.minus(mask) }
        })
    }

    /// The rows in which `dnf` holds.
    pub fn cover_dnf(&self, dnf: &Dnf) -> Mask {
        let none = self.labels[0].and(&self.labels[1]);
        dnf.terms.iter().fold(none, |rows, term| rows.or(&self.cover(term)))
    }

    /// The number of rows that `dnf` gets wrong.
    pub fn errors(&self, dnf: &Dnf) -> usize {
        let (covered, [zeros, ones]) = (self.cover_dnf(dnf), &self.labels);
        covered.and(zeros).count() + ones.minus(&covered).count()
    }

    /// How many of the rows in which `term` holds have label 0, and how many have label 1.
    pub fn tally(&self, term: &Term) -> [u64; 2] {
        let rows = self.cover(term);
        self.labels.each_ref().map(|label| rows.and(label).count() as u64)
    }

    /// Moves each threshold of `dnf` to where it makes the fewest errors, given all the rest.
    pub fn sharpen(&mut self, dnf: &mut Dnf) {
        let mut covers = dnf.terms.iter().map(|term| self.cover(term)).collect_vec();
        for (i, term) in dnf.terms.iter_mut().enumerate() {
            for lit in term.lits().to_vec() {
                let Some(cut) = self.tests[lit.var()].above else { continue };
                let rest = term.without(lit.var());
                let others = covers[..i].iter().chain(&covers[i + 1..]);
                let open = others.fold(self.cover(&rest), |open, other| open.minus(other));
                if let Some(var) = self.moved(lit, cut, &open) {
                    *term = rest.with(Lit::new(var, lit.value()));
                }
            }
            covers[i] = self.cover(term);
        }
    }

    /// The best variable for `lit`, which is now at `cut` and decides the rows `open`.
    fn moved(&mut self, lit: Lit, cut: f64, open: &Mask) -> Option<usize> {
        let name = self.tests[lit.var()].name.clone();
        let series = self.series.iter().find(|series| series.name == name)?;
        self.work += SCANNING * self.labels.iter().map(Mask::count).sum::<usize>();
        let wanted_above = &self.labels[usize::from(lit.value())];
        let weight = |row| {
            f64::from(open.contains(row)) * if wanted_above.contains(row) { 1.0 } else { -1.0 }
        };
        // In a tie it stays in the gap where it is.
        let best =
            series.best_cut(weight, |gain, gap| gain + f64::from(gap.contains(&cut)) / 2.0)?;
        let test = Test { name, above: Some(best) };
        self.find(&test).or_else(|| {
            self.masks.extend(series.masks(&[best]));
            self.chances.push(self.chances[lit.var()]);
            self.tests.push(test);
            Some(self.tests.len() - 1)
        })
    }
}
