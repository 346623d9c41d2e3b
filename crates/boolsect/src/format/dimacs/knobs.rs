//! Which variables of a DIMACS file are knobs. Any other is free to meet the clauses, so a knob
//! that is missed loses its rules: what looks like a slip is refused, and what may be one is noted.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Dimacs;
use crate::explain::Space;
use crate::format::FormatError;
use crate::logic::Var;
use crate::words::counted;

/// For each variable of a file that is no auxiliary one, its variable in a [`Space`].
type Knobs = BTreeMap<Var, Var>;

impl Dimacs {
    /// For each variable that stands for a knob, its variable in `space`; and notes for the user.
    ///
    /// A variable is the knob that a comment names or, in a file without names, the on/off knob
    /// of that number.
    pub fn knobs(&self, space: &Space) -> Result<(Knobs, Vec<String>), FormatError> {
        let mut knobs = self.named_knobs(space)?;
        self.refuse_near_misses(space, &knobs)?;
        let mut notes = Vec::new();
        if knobs.is_empty() {
            self.refuse_foreign_names()?;
            knobs = (0..self.cnf.vars.min(space.switches())).map(|var| (var, var)).collect();
            notes.extend(self.note_on_positions(space));
        }
        if knobs.len() < space.vars() {
            notes.extend(self.note_on_auxiliaries(&knobs));
        }
        Ok((knobs, notes))
    }

    fn named_knobs(&self, space: &Space) -> Result<Knobs, FormatError> {
        let (mut knobs, mut numbers) = (Knobs::new(), FxHashMap::default());
        for comment in &self.comments {
            let Some((number, name)) = comment.numbered() else { continue };
            let Some(knob) = space.var(name).filter(|_| number <= self.cnf.vars) else { continue };
            let refuse = |cause: String| Err(FormatError::new(comment.line, cause));
            if number == 0 {
                return refuse(format!("`{name}` is variable 0, but variables count from 1"));
            }
            if let Some(other) = knobs.insert(number - 1, knob).filter(|&other| other != knob) {
                return refuse(format!("variable {number} is already `{}`", space.name(other)));
            }
            if let Some(other) = numbers.insert(knob, number).filter(|&other| other != number) {
                return refuse(format!("`{name}` is already variable {other}"));
            }
        }
        Ok(knobs)
    }

    /// Refuses a name that is nearly that of a knob which the file otherwise lacks.
    fn refuse_near_misses(&self, space: &Space, knobs: &Knobs) -> Result<(), FormatError> {
        // From each such name, and its first word, to the first comment that has it.
        let mut strangers = FxHashMap::default();
        for comment in &self.comments {
            let naming = comment.naming(self.cnf.vars).filter(|(var, _)| !knobs.contains_key(var));
            let Some((_, name)) = naming else { continue };
            for part in name.split_whitespace().take(1).chain([name]) {
                strangers.entry(letters(part)).or_insert((comment.line, name));
            }
        }
        strangers.remove("");
        if strangers.is_empty() {
            return Ok(());
        }
        let found: FxHashSet<Var> = knobs.values().copied().collect();
        for knob in (0..space.vars()).filter(|knob| !found.contains(knob)) {
            let spellings = [space.name(knob), space.knob_name(knob)];
            if let Some((line, name)) = spellings.iter().find_map(|s| strangers.get(&letters(s))) {
                let cause = format!(
                    "`{name}` is no knob, but `{}` is; spell it so or, if it is an auxiliary \
                     variable or a remark, remove this comment",
                    space.name(knob)
                );
                return Err(FormatError::new(*line, cause));
            }
        }
        Ok(())
    }

    fn refuse_foreign_names(&self) -> Result<(), FormatError> {
        let first = self.comments.iter().find_map(|c| Some((c.line, c.naming(self.cnf.vars)?.1)));
        let Some((line, name)) = first.filter(|_| !self.names.is_empty()) else { return Ok(()) };
        let cause = format!(
            "its comments name none of the knobs, and `{name}` is none; correct the names, or \
             remove them to take the knobs in their order"
        );
        Err(FormatError::new(line, cause))
    }

    /// A comment that mentions a knob may be meant to number it, in a way of its own.
    fn note_on_positions(&self, space: &Space) -> Option<String> {
        let is_knob = |word| space.var(word).is_some();
        let comment = self.comments.iter().find(|c| c.text.split_whitespace().any(is_knob))?;
        Some(format!(
            "line {} is not of the form `c NUMBER NAME`, so the variables are the knobs in their \
             order",
            comment.line
        ))
    }

    fn note_on_auxiliaries(&self, knobs: &Knobs) -> Option<String> {
        let used = self.cnf.clauses.iter().flatten().map(|lit| lit.var());
        let auxiliary: FxHashSet<Var> = used.filter(|var| !knobs.contains_key(var)).collect();
        let first = auxiliary.iter().min()?;
        let first =
            self.names.get(first).map_or(format!("number {}", first + 1), |n| format!("`{n}`"));
        Some(format!(
            "no knob stands for {}, such as {first}, which may take any value that meets the clauses",
            counted(auxiliary.len(), "variable")
        ))
    }
}

/// A name without case, quotes or punctuation.
fn letters(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
