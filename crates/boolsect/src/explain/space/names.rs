//! The knobs of a black box by name, and the rules on how they may be set.

use std::collections::BTreeSet;
use std::ops::Range;

use indexmap::IndexSet;

use super::knob::Knob;
use crate::explain::error::{Error, MAX_KNOBS};
use crate::logic::{Assignment, Cnf, Expr, Lit, Var};

/// A knob with several values, of which exactly one holds.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Choice {
    /// The knob's name.
    pub name: String,
    /// Its values.
    pub values: Vec<String>,
}

/// The configurations of a black box.
///
/// A configuration is an [`Assignment`] with one variable for each switch, in order, and then one
/// for each value of each choice, named `NAME=VALUE`.
#[derive(Clone, Debug)]
pub struct Space {
    names: IndexSet<String>,
    switches: usize,
    choices: Vec<(Choice, Range<Var>)>,
    /// The first variable of each ordered choice.
    ordered: BTreeSet<Var>,
    pub(super) rules: Cnf,
}

impl Space {
    /// A space of on/off knobs.
    pub fn new<S: Into<String>>(switches: impl IntoIterator<Item = S>) -> Result<Space, Error> {
        Space::with_choices(switches, Vec::new())
    }

    /// A space of on/off knobs and choices. Names that would be spelled alike are refused.
    pub fn with_choices<S: Into<String>>(
        switches: impl IntoIterator<Item = S>,
        choices: Vec<Choice>,
    ) -> Result<Space, Error> {
        let mut switches = switches.into_iter();
        let mut names = IndexSet::with_capacity(switches.size_hint().0.min(MAX_KNOBS));
        let mut add = |name: String| match names.replace(name) {
            Some(name) => Err(Error::DuplicateName(name)),
            None if names.len() > MAX_KNOBS => Err(Error::TooManyKnobs),
            None => Ok(names.len()),
        };
        let switches = switches.try_fold(0, |_, name| add(name.into()))?;
        let mut placed: Vec<(Choice, Range<Var>)> = Vec::new();
        for choice in choices {
            if choice.values.is_empty() {
                return Err(Error::ValueCount(choice.name));
            }
            let end =
                choice.values.iter().try_fold(0, |_, v| add(format!("{}={v}", choice.name)))?;
            let vars = end - choice.values.len()..end;
            placed.push((choice, vars));
        }
        let mut seen = IndexSet::new();
        for (Choice { name, .. }, _) in &placed {
            if names.contains(name) || !seen.insert(name) {
                return Err(Error::DuplicateName(name.clone()));
            }
        }
        if names.is_empty() {
            return Err(Error::NoKnobs);
        }
        let (rules, ordered) = (Cnf::new(names.len()), BTreeSet::new());
        Ok(Space { rules, names, switches, choices: placed, ordered })
    }

    /// Says that the values of this choice come in their order, as versions and sizes do. Causes then
    /// name thresholds, which cost the logarithm of the number of values.
    pub fn order(&mut self, choice: &str) -> Result<(), Error> {
        let found = self.choices.iter().find(|(other, _)| other.name == choice);
        self.ordered.insert(found.ok_or_else(|| Error::UnknownName(choice.to_owned()))?.1.start);
        Ok(())
    }

    /// Whether `var` is a value of an ordered choice.
    pub fn is_ordered(&self, var: Var) -> bool {
        self.choice_of(var).is_some_and(|(_, vars)| self.ordered.contains(&vars.start))
    }

    /// Allows only the configurations in which the expression `rule` holds.
    pub fn require(&mut self, rule: &str) -> Result<(), Error> {
        let among = |var| self.is_ordered(var).then(|| self.knob(var).vars());
        let expr = Expr::parse_ordered(rule, &mut |name| self.var(name), &among);
        self.rules.require(&expr.map_err(|cause| Error::Rule { rule: rule.to_owned(), cause })?);
        Ok(())
    }

    /// Allows only the configurations that extend to a model of `cnf`. `knob` maps a variable of
    /// `cnf` to one of this space, or to `None` if it is auxiliary.
    pub fn require_cnf(&mut self, cnf: &Cnf, knob: impl Fn(Var) -> Option<Var>) {
        let auxiliary = self.rules.vars;
        self.rules.vars += cnf.vars;
        let rename =
            |lit: &Lit| Lit::new(knob(lit.var()).unwrap_or(auxiliary + lit.var()), lit.value());
        self.rules.clauses.extend(cnf.clauses.iter().map(|c| c.iter().map(rename).collect()));
    }

    /// Whether any constraint has been given.
    pub fn is_constrained(&self) -> bool {
        !self.rules.clauses.is_empty()
    }

    /// The number of variables.
    pub fn vars(&self) -> usize {
        self.names.len()
    }

    /// The number of on/off knobs, which are the first variables.
    pub fn switches(&self) -> usize {
        self.switches
    }

    /// Each choice, with the variables of its values.
    pub fn choices(&self) -> &[(Choice, Range<Var>)] {
        &self.choices
    }

    /// The choice of which `var` is a value, if it is no switch.
    pub fn choice_of(&self, var: Var) -> Option<&(Choice, Range<Var>)> {
        let at = self.choices.partition_point(|(_, vars)| vars.end <= var);
        self.choices.get(at).filter(|(_, vars)| vars.contains(&var))
    }

    /// The name of a switch, or `NAME=VALUE`.
    pub fn name(&self, var: Var) -> &str {
        &self.names[var]
    }

    /// The name of the switch or the choice to which `var` belongs.
    pub fn knob_name(&self, var: Var) -> &str {
        self.choice_of(var).map_or_else(|| self.name(var), |(choice, _)| &choice.name)
    }

    /// The variable with this name.
    pub fn var(&self, name: &str) -> Option<Var> {
        self.names.get_index_of(name)
    }

    /// The configuration with these switches on and these `NAME=VALUE`s, one for each choice.
    pub fn configuration<S: AsRef<str>>(
        &self,
        settings: impl IntoIterator<Item = S>,
    ) -> Result<Assignment, Error> {
        let mut x = Assignment::constant(self.vars(), false);
        for name in settings {
            let name = name.as_ref();
            x.set(self.var(name).ok_or_else(|| Error::UnknownName(name.to_owned()))?, true);
        }
        self.validate(&x)?;
        Ok(x)
    }

    /// The switches that are on in `x`, in order, and then `NAME=VALUE` for each choice.
    pub fn settings<'a>(&'a self, x: &'a Assignment) -> impl Iterator<Item = &'a str> {
        x.ones().map(|var| self.name(var))
    }

    /// Checks that `x` has this space's variables, and one value for each choice.
    pub(in crate::explain) fn validate(&self, x: &Assignment) -> Result<(), Error> {
        if x.len() != self.vars() {
            return Err(Error::WrongLength { found: x.len(), expected: self.vars() });
        }
        let values = |vars: &Range<Var>| vars.clone().filter(|&var| x.get(var)).count();
        match self.choices.iter().find(|(_, vars)| values(vars) != 1) {
            Some((choice, _)) => Err(Error::NotOneValue(choice.name.clone())),
            None => Ok(()),
        }
    }

    /// The knob to which `var` belongs.
    pub(in crate::explain) fn knob(&self, var: Var) -> Knob {
        let choice = self.choice_of(var);
        choice.map_or(Knob::Switch(var), |(_, vars)| Knob::Choice(vars.start, vars.end))
    }
}
