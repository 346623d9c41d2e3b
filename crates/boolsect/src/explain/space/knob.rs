//! How each kind of knob is written in variables.

use std::ops::Range;

use crate::logic::{Assignment, Lit, Term, Var};

/// One knob. A *setting* of it is a literal: either literal of a switch, or a value's variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Knob {
    /// On or off.
    Switch(Var),
    /// A variable for each value, from the first to before the second. Exactly one is true.
    Choice(Var, Var),
}

impl Knob {
    pub fn vars(self) -> Range<Var> {
        match self {
            Knob::Switch(var) => var..var + 1,
            Knob::Choice(first, end) => first..end,
        }
    }

    /// All its settings, legal or not.
    pub fn settings(self) -> impl Iterator<Item = Lit> {
        let off = matches!(self, Knob::Switch(_)).then(|| Lit::new(self.vars().start, false));
        off.into_iter().chain(self.vars().map(|var| Lit::new(var, true)))
    }

    /// The setting that it has in `x`.
    pub fn setting(self, x: &Assignment) -> Lit {
        x.lit(self.vars().find(|&var| x.get(var)).unwrap_or(self.vars().start))
    }

    /// Gives it `setting` in `x`, in place of the one that it had.
    pub fn turn(self, x: &mut Assignment, setting: Lit) {
        self.vars().for_each(|var| x.set(var, var == setting.var() && setting.value()));
    }

    /// `term` with no literal on this knob.
    pub fn drop_from(self, term: &Term) -> Term {
        let others = term.lits().iter().filter(|lit| !self.vars().contains(&lit.var()));
        Term::new(others.copied()).unwrap_or_default()
    }

    /// The settings that `term` leaves it.
    pub fn allowed_by(self, term: &Term) -> impl Iterator<Item = Lit> {
        let named = self.settings().find(|&setting| term.contains(setting));
        self.settings().filter(move |&s| named.map_or(!term.contains(!s), |named| named == s))
    }

    /// The runs of values "from this one on" that are no single setting or its negation. Versions
    /// and levels mostly matter in such runs, so a formula that may name them is far shorter.
    pub fn thresholds(self) -> impl Iterator<Item = Range<Var>> {
        let Range { start, end } = self.vars();
        (start + 2..end - 1).map(move |from| from..end)
    }
}
