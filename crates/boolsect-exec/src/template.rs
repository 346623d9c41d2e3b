//! How a configuration reaches the command.

use boolsect::explain::Space;
use boolsect::logic::{Assignment, Var};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::Error;

/// A command line with placeholders, and the spelling of the knobs.
///
/// A configuration is spelled as a list of words: those of each switch in order, and then those
/// of each choice. `{}`, `{file}` and `env` all hand over that list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Template {
    /// The program and its arguments, which may hold `{}`, `{file}` and `{dir}`.
    pub args: Vec<String>,
    /// The words for a switch that is on, with `{}` for its name.
    pub on: Vec<String>,
    /// The words for a switch that is off.
    pub off: Vec<String>,
    /// The words for a choice, with `{name}` and `{value}`.
    pub chosen: Vec<String>,
    /// If set, `{}` is the words joined by this, and may be part of an argument.
    pub join: Option<String>,
    /// Each word, `NAME=VALUE` or `NAME` for `NAME=1`, sets an environment variable.
    pub env: bool,
}

/// A part of an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Piece<'a> {
    Text(&'a str),
    Words,
    File,
    Dir,
}

impl Template {
    /// The command line `args`, with each knob that is on spelled by its name.
    pub fn new(args: Vec<String>) -> Template {
        let (on, chosen) = (vec!["{}".to_owned()], vec!["{name}={value}".to_owned()]);
        Template { args, on, off: Vec::new(), chosen, join: None, env: false }
    }

    /// Takes each spelling that the user has given. An empty word stands for no word.
    pub fn spelled(mut self, on: &[String], off: &[String], chosen: &[String]) -> Template {
        for (words, given) in [(&mut self.on, on), (&mut self.off, off), (&mut self.chosen, chosen)]
        {
            if !given.is_empty() {
                *words = given.iter().filter(|word| !word.is_empty()).cloned().collect();
            }
        }
        self
    }

    /// Refuses a template from which the command could not learn a configuration of `space`.
    pub(crate) fn validate(&self, space: &Space) -> Result<(), Error> {
        if self.args.is_empty() {
            return Err(Error::NoCommand);
        }
        if !(self.env || self.uses(Piece::Words) || self.uses(Piece::File)) {
            return Err(Error::NoPlaceholder);
        }
        if self.join.is_some() && !self.uses(Piece::Words) {
            return Err(Error::NothingToJoin);
        }
        let mut names = (0..space.vars()).map(|var| space.name(var));
        if let Some(name) = names.find(|name| name.contains(['\0', '\n'])) {
            return Err(Error::Name(name.to_owned()));
        }
        // Words without the name still tell by their position, if each knob has some.
        let named = self.on.iter().chain(&self.off).any(|word| word.contains("{}"));
        let placed =
            space.switches() <= 1 || !(self.on.is_empty() || self.off.is_empty() || self.env);
        if self.on == self.off || !(named || placed) {
            return Err(Error::Spelling);
        }
        if !space.choices().is_empty() && !self.chosen.iter().any(|word| word.contains("{value}")) {
            return Err(Error::Chosen);
        }
        if self.env {
            let all =
                |value| self.spell(space, &Assignment::constant(space.vars(), value), &|_| true);
            let words = all(true) + &all(false);
            if let Some(word) = words.split_terminator('\0').find(|w| variable(w).0.is_empty()) {
                return Err(Error::Variable(word.to_owned()));
            }
        }
        Ok(())
    }

    /// The words of `x`, each followed by a NUL. One string is far cheaper than a million.
    /// A switch that is off has words only if it `matters`, or if their place tells whose they are.
    pub(crate) fn spell(
        &self,
        space: &Space,
        x: &Assignment,
        matters: &dyn Fn(Var) -> bool,
    ) -> String {
        let [off, on] = [&self.off, &self.on]
            .map(|words| words.iter().map(|word| word.split("{}").collect_vec()).collect_vec());
        let mut words = String::new();
        let placed =
            !on.iter().any(|parts| parts.len() > 1) || !off.iter().any(|parts| parts.len() > 1);
        for var in (0..space.switches()).filter(|&var| x.get(var) || placed || matters(var)) {
            for parts in if x.get(var) { &on } else { &off } {
                words.extend(Itertools::intersperse(parts.iter().copied(), space.name(var)));
                words.push('\0');
            }
        }
        for (choice, vars) in space.choices() {
            for (_, value) in vars.clone().zip(&choice.values).filter(|&(var, _)| x.get(var)) {
                for word in &self.chosen {
                    let mut parts = word.split("{name}").map(|part| part.replace("{value}", value));
                    words += &parts.join(&choice.name);
                    words.push('\0');
                }
            }
        }
        words
    }

    /// Whether `word` is how the command is told of some knob.
    pub(crate) fn is_knob(&self, word: &str, space: &Space) -> bool {
        let spellings = self.on.iter().chain(&self.off).filter_map(|word| word.split_once("{}"));
        let names =
            spellings.filter_map(|(start, end)| word.strip_prefix(start)?.strip_suffix(end));
        let joined = word.split_once('=').map(|(name, value)| [name, value]).into_iter().flatten();
        names.chain(joined).chain([word]).any(|name| space.var(name).is_some())
    }

    pub(crate) fn uses(&self, piece: Piece) -> bool {
        self.args.iter().any(|arg| self.pieces(arg).contains(&piece))
    }

    /// Splits an argument at its placeholders. After a `$`, as in `${dir}`, braces are a shell's.
    pub(crate) fn pieces<'a>(&self, arg: &'a str) -> Vec<Piece<'a>> {
        let mut known = vec![("{file}", Piece::File), ("{dir}", Piece::Dir)];
        known.extend((self.join.is_some() || arg == "{}").then_some(("{}", Piece::Words)));
        let (mut pieces, mut from) = (Vec::new(), 0);
        for (at, _) in arg.match_indices('{').filter(|&(at, _)| !arg[..at].ends_with('$')) {
            if let Some((name, piece)) = known.iter().find(|(name, _)| arg[at..].starts_with(name))
            {
                pieces.extend([Piece::Text(&arg[from..at]), *piece]);
                from = at + name.len();
            }
        }
        pieces.push(Piece::Text(&arg[from..]));
        pieces.retain(|&piece| piece != Piece::Text(""));
        pieces
    }
}

/// The name and value of the environment variable that a word sets.
pub(crate) fn variable(word: &str) -> (&str, &str) {
    word.split_once('=').unwrap_or((word, "1"))
}
