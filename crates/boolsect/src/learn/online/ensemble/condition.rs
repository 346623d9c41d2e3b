//! What a rule asks of a row.

use std::cmp::Ordering;

/// A question that is true or false of each row.
#[derive(Clone, Debug, PartialEq)]
pub struct Test {
    /// The name of an attribute, or of a number.
    pub name: String,
    /// Without this, the question is whether the attribute is present. With it, whether the number
    /// is greater than this. A row that lacks the number has 1 if the name is present, and else 0;
    /// of several, the greatest counts.
    pub above: Option<f64>,
}

/// Tests that must each be true, or false. In JSON it is an object: `{"a": true, "ms > 5": false}`.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition(pub Vec<(Test, bool)>);

impl Condition {
    /// In the order that reads best: by name, with the attributes that must be absent last.
    pub(crate) fn new(mut tests: Vec<(Test, bool)>) -> Condition {
        let order = |(test, holds): &(Test, bool)| {
            (!holds && test.above.is_none(), test.name.clone(), test.above)
        };
        tests.sort_by(|a, b| order(a).partial_cmp(&order(b)).unwrap_or(Ordering::Equal));
        Condition(tests)
    }
}
