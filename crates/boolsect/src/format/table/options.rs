//! What the reader of a table is told, rather than left to guess.

use itertools::Itertools;

use super::grid::Column;

/// How to read a table. A column is given by its title, or by its number from 1.
#[derive(Clone, Debug, Default)]
pub struct TableOptions {
    /// Whether the first row names the tests.
    pub header: Option<bool>,
    /// Whether the first column names the rows.
    pub names: Option<bool>,
    /// The result that a blank cell stands for.
    pub blank: Option<String>,
    /// Columns that are no tests.
    pub ignore: Vec<String>,
    /// Whether cells that are typed differently are different results, like `A` and `a`, and
    /// those like `?` are results too.
    pub literal: bool,
    /// The column whose value is to be found, rather than the row.
    pub identify: Option<String>,
    /// Columns of numbers to compare with thresholds. With `identify`, so are those of many numbers.
    pub thresholds: Vec<String>,
    /// Columns in which each number is a result of its own, however many there are.
    pub exact: Vec<String>,
    /// The tests that do not cost 1.
    pub costs: Vec<(String, f64)>,
    /// The column that says how often each row comes up.
    pub weights: Option<String>,
    /// Whether each row has the same weight, if no column gives them.
    pub average: bool,
    /// Whether messages name the options as Python's keywords, rather than as the command's flags.
    pub keywords: bool,
}

impl TableOptions {
    /// An option as the user writes it.
    pub(super) fn spelled(&self, flag: &str, keyword: &str) -> String {
        format!("`{}`", if self.keywords { keyword } else { flag })
    }

    /// Whether an option takes `column` for a test.
    pub(super) fn makes_a_test(&self, column: &Column) -> bool {
        let costed = self.costs.iter().map(|(name, _)| name);
        column.is_one_of(costed.chain(&self.thresholds).chain(&self.exact))
    }

    /// Whether an option says what `column` is.
    pub(super) fn gives_a_role(&self, column: &Column) -> bool {
        self.makes_a_test(column) || column.is_one_of(self.identify.iter().chain(&self.weights))
    }

    /// Refuses a column that is not there, or that is given two roles.
    pub(super) fn check_columns(&self, columns: &[Column]) -> Result<(), String> {
        const COST: &str = "to give a cost";
        const TEST: [&str; 2] = ["to put thresholds on", "to take exactly"];
        let roles = (self.ignore.iter().map(|name| (name, "to ignore")))
            .chain(self.identify.iter().map(|name| (name, "to identify")))
            .chain(self.weights.iter().map(|name| (name, "to take weights from")))
            .chain(self.thresholds.iter().map(|name| (name, TEST[0])))
            .chain(self.exact.iter().map(|name| (name, TEST[1])))
            .chain(self.costs.iter().map(|(name, _)| (name, COST)))
            .collect_vec();
        for (name, role) in &roles {
            match columns.iter().filter(|column| column.is_one_of([*name])).count() {
                0 => return Err(format!("there is no column {name:?} {role}")),
                2.. if self.identify.iter().chain(&self.weights).contains(name) => {
                    return Err(format!(
                        "several columns go by {name:?}, so which one {role} is open"
                    ));
                }
                _ => {}
            }
        }
        for column in columns {
            let own = roles.iter().filter(|(name, _)| column.is_one_of([*name]));
            for [a, b] in own.map(|(_, role)| *role).dedup().array_combinations() {
                if !(TEST.contains(&a) && b == COST) {
                    return Err(format!("{:?} cannot be a column both {a} and {b}", column.name()));
                }
            }
        }
        Ok(())
    }
}
