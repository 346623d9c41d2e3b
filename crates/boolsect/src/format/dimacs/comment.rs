//! Which comments name variables. The format has no names, so `c 12 NAME` looks like any remark
//! that starts with a number.

use std::collections::BTreeMap;

use crate::logic::Var;

/// What Kclause writes after a name. A `nonbool` may be followed by its default value.
const KCLAUSE_TYPES: [&str; 4] = ["bool", "nonbool", "choice_bool", "hidden_bool"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Comment {
    pub line: usize,
    pub text: String,
}

impl Comment {
    /// The number with which it starts, and the rest without a type: perhaps a name.
    pub fn numbered(&self) -> Option<(usize, &str)> {
        let (number, rest) = self.text.split_once(char::is_whitespace)?;
        let number = number.trim_end_matches(['$', ':']).parse().ok()?;
        let mut words = rest.split_whitespace();
        match (words.next()?, words.next()) {
            (name, Some(kind)) if KCLAUSE_TYPES.contains(&kind) => Some((number, name)),
            _ => Some((number, rest.trim_start())),
        }
    }

    /// The same, if the number is that of one of `vars` variables, rather than a year, say.
    pub fn naming(&self, vars: usize) -> Option<(Var, &str)> {
        let (number, name) = self.numbered()?;
        (1..=vars).contains(&number).then(|| (number - 1, name))
    }
}

/// The variables' names, as far as the file alone tells. One word is a name. Several words are a
/// remark, such as `2 variables, 1 clause`, unless other variables have names or all have remarks.
pub(super) fn names(comments: &[Comment], vars: usize) -> BTreeMap<Var, String> {
    let namings = comments.iter().filter_map(|comment| comment.naming(vars));
    let (phrases, words): (Vec<_>, Vec<_>) =
        namings.partition(|(_, name)| name.contains(char::is_whitespace));
    let mut names = BTreeMap::new();
    for &(var, name) in words.iter().chain(&phrases) {
        names.entry(var).or_insert_with(|| name.to_owned());
    }
    if words.is_empty() && names.len() < vars { BTreeMap::new() } else { names }
}
