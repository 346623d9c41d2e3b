//! A DNF in the user's words: switches that are on or off, and choices among sets of values.

use std::fmt;

use indexmap::IndexSet;
use itertools::Itertools;
use serde::{Serialize, Serializer};

use super::wording::{LISTED, list};
use crate::explain::space::Domain;
use crate::logic::{Dnf, Lit, Term, Var, quoted};
use crate::words::printable;

/// What a cause asks of one knob.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Condition {
    /// The knob's name.
    pub knob: String,
    /// The setting that it must have.
    pub setting: Setting,
}

/// The setting of a [`Condition`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Setting {
    /// A switch is on, or off.
    Switch(bool),
    /// A choice has one of `values`.
    #[serde(serialize_with = "values_only")]
    Choice {
        /// The values that meet the condition.
        values: Vec<String>,
        /// The choice's other values.
        others: Vec<String>,
    },
    /// An ordered choice has one of `values`, which follow each other.
    #[serde(serialize_with = "range_only")]
    Range {
        /// The values that meet the condition, in order.
        values: Vec<String>,
        /// Whether they begin with the choice's first value.
        from_first: bool,
        /// The value after them, unless they end with its last.
        before: Option<String>,
    },
}

fn values_only<S: Serializer>(values: &[String], _: &[String], to: S) -> Result<S::Ok, S::Error> {
    values.serialize(to)
}

fn range_only<S: Serializer>(
    values: &[String],
    _: &bool,
    _: &Option<String>,
    to: S,
) -> Result<S::Ok, S::Error> {
    values.serialize(to)
}

/// A conjunction of conditions. In JSON it is `{"a": true, "b": false, "level": ["2", "3"]}`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cause {
    /// One condition for each knob that matters, in the order of the knobs.
    pub conditions: Vec<Condition>,
    /// The same over the variables of the [`Space`](crate::explain::Space).
    pub term: Term,
}

/// A disjunction of causes. It prints factored, and in JSON it is the list of its causes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct Formula {
    /// The causes, narrowest first.
    pub causes: Vec<Cause>,
}

/// It fails when so many of some knobs have their failing settings, whichever they are.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Threshold {
    /// How many.
    pub at_least: usize,
    /// The knobs that count: a switch that is on by its name, and any other as its setting is written.
    pub of: Vec<String>,
}

impl Threshold {
    pub(super) fn new<'a>(
        at_least: usize,
        of: impl IntoIterator<Item = &'a Condition>,
    ) -> Threshold {
        let name = |c: &Condition| {
            if c.setting == Setting::Switch(true) { c.knob.clone() } else { c.to_string() }
        };
        Threshold { at_least, of: of.into_iter().map(name).collect() }
    }
}

impl fmt::Display for Threshold {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let names = list(self.of.iter().map(|name| printable(name)));
        let size = if self.of.len() > LISTED {
            format!("the {} knobs ", self.of.len())
        } else {
            String::new()
        };
        write!(f, "{} or more of {size}{{{names}}}", self.at_least)
    }
}

impl Cause {
    pub(super) fn new(domain: &Domain, term: &Term) -> Cause {
        let knobs = term.lits().iter().map(|lit| domain.space.knob(lit.var())).dedup();
        let conditions =
            knobs.map(|knob| Condition::new(domain, term, knob.vars().start)).collect();
        Cause { conditions, term: term.clone() }
    }
}

impl Condition {
    /// What `term` asks of the knob to which `var` belongs.
    pub(super) fn new(domain: &Domain, term: &Term, var: Var) -> Condition {
        let space = &domain.space;
        let Some((choice, vars)) = space.choice_of(var) else {
            let setting = Setting::Switch(term.value(var) == Some(true));
            return Condition { knob: space.name(var).to_owned(), setting };
        };
        let allowed = space.knob(var).allowed_by(term).map(Lit::var).collect_vec();
        let allowed = |var| allowed.binary_search(&var).is_ok();
        // Values that the constraints forbid are on neither side of a threshold.
        let legal = vars.clone().zip(&choice.values).filter(|&(var, _)| domain.free.get(var));
        let legal = legal.collect_vec();
        let places = legal.iter().positions(|&(var, _)| allowed(var)).collect_vec();
        if let [first, .., last] | [first @ last] = places[..]
            && space.is_ordered(var)
            && last - first + 1 == places.len()
        {
            let values = legal[first..=last].iter().map(|&(_, value)| value.clone()).collect();
            let before = legal.get(last + 1).map(|&(_, value)| value.clone());
            let setting = Setting::Range { values, from_first: first == 0, before };
            return Condition { knob: choice.name.clone(), setting };
        }
        let values = |wanted: bool| {
            let named = vars.clone().zip(&choice.values);
            named.filter(|&(var, _)| allowed(var) == wanted).map(|(_, v)| v.clone()).collect()
        };
        let setting = Setting::Choice { values: values(true), others: values(false) };
        Condition { knob: choice.name.clone(), setting }
    }
}

impl Formula {
    pub(super) fn new(domain: &Domain, dnf: &Dnf) -> Formula {
        let causes = dnf.terms.iter().map(|term| Cause::new(domain, term));
        Formula { causes: causes.sorted_by_key(|cause| cause.conditions.len()).collect() }
    }

    /// The count that its causes of one width make up, if they are all the sets of so many among some
    /// conditions, and those are more than three.
    pub fn threshold(&self) -> Option<Threshold> {
        self.causes.chunk_by(|a, b| a.conditions.len() == b.conditions.len()).find_map(|causes| {
            let (width, of) =
                (causes[0].conditions.len(), causes.iter().flat_map(|c| &c.conditions).unique());
            let of = of.collect_vec();
            let whole =
                (0..of.len()).combinations(width).take(causes.len() + 1).count() == causes.len();
            (whole && width > 1 && causes.len() > 3).then(|| Threshold::new(width, of))
        })
    }

    /// The formula over the variables of the [`Space`](crate::explain::Space).
    pub fn dnf(&self) -> Dnf {
        self.causes.iter().map(|cause| cause.term.clone()).collect()
    }
}

/// A user's name as a formula shows it.
pub(super) fn shown(name: &str) -> String {
    printable(&quoted(name))
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (sign, values) = match &self.setting {
            Setting::Switch(true) => return write!(f, "{}", shown(&self.knob)),
            Setting::Switch(false) => return write!(f, "!{}", shown(&self.knob)),
            Setting::Range { values, from_first, before } => {
                let (knob, first) = (shown(&self.knob), shown(&values[0]));
                return match (from_first, before.as_deref().map(shown)) {
                    (true, Some(before)) => write!(f, "{knob} < {before}"),
                    (_, None) => write!(f, "{knob} >= {first}"),
                    _ if values.len() == 1 => {
                        f.write_str(&shown(&format!("{}={}", self.knob, values[0])))
                    }
                    (false, Some(before)) => write!(f, "{knob} >= {first} & {knob} < {before}"),
                };
            }
            Setting::Choice { values, others } if values.len() > 2 * others.len() => ("!", others),
            Setting::Choice { values, .. } => ("", values),
        };
        if let [value] = values.as_slice() {
            return write!(f, "{sign}{}", shown(&format!("{}={value}", self.knob)));
        }
        let set =
            format!("{} in {{{}}}", shown(&self.knob), values.iter().map(|v| shown(v)).join(", "));
        if sign.is_empty() { f.write_str(&set) } else { write!(f, "!({set})") }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Formula { causes: vec![self.clone()] }.fmt(f)
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(count) = self.threshold() {
            let others =
                self.causes.iter().filter(|cause| cause.conditions.len() != count.at_least);
            let others = Formula { causes: others.cloned().collect() };
            return if others.causes.is_empty() {
                count.fmt(f)
            } else {
                write!(f, "{others} | {count}")
            };
        }
        // Factoring takes each distinct condition for a variable of its own.
        let atoms: IndexSet<&Condition> = self.causes.iter().flat_map(|c| &c.conditions).collect();
        let lit = |condition: &Condition| {
            Some(Lit::new(
                atoms.get_index_of(condition)?,
                condition.setting != Setting::Switch(false),
            ))
        };
        let term = |cause: &Cause| Term::new(cause.conditions.iter().filter_map(lit));
        let dnf: Dnf = self.causes.iter().filter_map(term).collect();
        f.write_str(&dnf.factored().display_with(&|lit| atoms[lit.var()].to_string()))
    }
}

impl Serialize for Cause {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_map(self.conditions.iter().map(|c| (&c.knob, &c.setting)))
    }
}
