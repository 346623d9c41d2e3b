//! Version 2 of the model file, key by key, as `docs/stream.md` describes it.
//!
//! Every later release must open these. A key that is added needs a default, and any other change
//! needs a new version. `interactions` and `progress` may be left out, at the cost of some mistakes.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::names::Names;
use crate::learn::online::OwnedAttributes;

#[derive(Serialize, Deserialize)]
pub(super) struct File<'a> {
    pub format: String,
    pub version: u32,
    pub reading: Reading,
    pub seed: u64,
    pub memory: usize,
    pub rows_learned: u64,
    pub bound_holds: bool,
    pub theory: Theory<'a>,
    pub former: Option<Former<'a>>,
    pub weights: Weights<'a>,
    pub numbers: Vec<Number>,
    pub interactions: Option<Interactions>,
    pub progress: Option<Progress>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Reading {
    pub label: Option<String>,
    pub positive: Option<String>,
    pub negative: Option<String>,
    pub text: Vec<String>,
    pub ignore: Vec<String>,
    pub no_header: bool,
    pub literal_numbers: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Theory<'a> {
    pub rules: Vec<Rule>,
    pub since: u64,
    pub errors: u64,
    pub hunch: Vec<Vec<Test>>,
    pub hunch_fits: bool,
    pub changed_at: Option<u64>,
    pub drawn_from: usize,
    pub sample: Vec<Row<'a>>,
    pub mistakes: Vec<Row<'a>>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Former<'a> {
    pub until: u64,
    pub lead: usize,
    pub theory: Theory<'a>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Rule {
    pub when: Vec<Test>,
    pub since: u64,
    pub support: u64,
    pub errors: u64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Test {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub above: Option<f64>,
    pub is: bool,
}

/// A row, held as tightly as the learner holds it. The file has it as a [`PlainRow`].
#[derive(Clone, Deserialize)]
#[serde(from = "PlainRow<String>")]
pub(super) struct Row<'a> {
    pub row: u64,
    pub label: bool,
    pub was_mistake: bool,
    pub attributes: Cow<'a, OwnedAttributes>,
}

#[derive(Serialize, Deserialize)]
struct PlainRow<Name> {
    row: u64,
    label: bool,
    was_mistake: bool,
    attributes: Vec<Name>,
    #[serde(default = "Vec::new", skip_serializing_if = "Vec::is_empty")]
    numbers: Vec<(Name, f64)>,
}

impl Serialize for Row<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (&Row { row, label, was_mistake, .. }, held) = (self, self.attributes.get());
        let (attributes, numbers) = (held.iter().collect(), held.numbers().collect());
        PlainRow { row, label, was_mistake, attributes, numbers }.serialize(serializer)
    }
}

impl From<PlainRow<String>> for Row<'_> {
    fn from(PlainRow { row, label, was_mistake, attributes, numbers }: PlainRow<String>) -> Self {
        let numbers = numbers.iter().map(|(name, value)| (name.as_str(), value + 0.0));
        let attributes = OwnedAttributes::new(attributes.iter().map(String::as_str), numbers);
        Row { row, label, was_mistake, attributes: Cow::Owned(attributes) }
    }
}

/// The mean and the variance of a weight.
pub(super) type Weight = (f32, f32);

/// Each list has the constant's weight, and then one for each attribute.
#[derive(Serialize, Deserialize)]
pub(super) struct Weights<'a> {
    pub attributes: Names<'a>,
    pub regression: Vec<Weight>,
    pub winnow: Cow<'a, [f64]>,
    pub winnow_threshold: f64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Number {
    pub name: String,
    pub count: f64,
    pub mean: f64,
    pub variance: f64,
    pub slope: Weight,
    pub knots: [Weight; 9],
}

#[derive(Serialize, Deserialize)]
pub(super) struct Interactions {
    /// From seat 1; seat 0 is the constant's.
    pub seats: Vec<Seat>,
    pub joint: Gaussian,
    /// Two sides and their weight. A side is a seat, or 256 + 8n + p for piece p of number n.
    pub pairs: Vec<(u16, u16, Weight)>,
    pub mixture: Gaussian,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Seat {
    Attribute(String),
    Number(String),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Gaussian {
    pub means: Vec<f32>,
    pub covariance: Vec<Vec<f32>>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Progress {
    pub lags: Lags,
    pub regression_behind: u64,
    pub change: Change,
    pub fitting: Fitting,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Lags {
    pub rules: u8,
    pub hunch: u8,
    pub regression: u8,
    pub winnow: u8,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Change {
    pub rows: f32,
    pub usual_rate: f32,
    pub evidence: f32,
    pub start: u64,
    pub mistakes: usize,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Fitting {
    pub credit: f64,
    pub mistakes: u64,
    pub futile: u8,
    pub fitted_at: u64,
    pub error_rate: f64,
}
