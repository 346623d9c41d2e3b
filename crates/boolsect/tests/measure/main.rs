//! Dimensions, protocols and plans, against brute force and the theorems of both papers.

mod classes;
mod diagnoses;
mod limits;
mod lower_bounds;
mod oracle;
mod plans;
mod protocols;
mod tables;
mod theorems;
mod witnesses;

use boolsect::measure::{Budget, Class, Dimension, Report, Survey, TruthTable, Value};

fn table(digits: &str) -> TruthTable {
    digits.chars().map(|digit| digit == '1').collect()
}

/// The class of the truth tables between spaces.
fn class(tables: &str) -> Class {
    Class::new(tables.split(' ').map(table)).unwrap()
}

/// Every dimension of `class` under `protocol`.
fn measure(class: Class, hypotheses: Option<Class>, protocol: &str) -> Report {
    let survey =
        Survey { hypotheses, protocols: vec![protocol.parse().unwrap()], ..Survey::of(class) };
    survey.run(&mut Budget::default()).unwrap()
}

/// The value of `dimension`, under the report's first protocol if it needs one.
fn value(report: &Report, dimension: Dimension) -> Value {
    let finding = report.of_class.get(&dimension);
    finding.unwrap_or_else(|| &report.protocols[0].findings[&dimension]).value().unwrap()
}
