//! Guessing from their text which hunks need each other, in any language.
//!
//! A name that only the new text has must be defined before it is used. One that only the old text
//! has must lose its uses before its definition. The guesses order the knobs and give them hints:
//! a wrong one costs runs, and never changes the answer.

use std::collections::{BTreeSet, HashSet};

use boolsect::explain::Hint;
use indexmap::IndexMap;
use itertools::Itertools;

use super::{Hunk, Texts, words};

/// The words after which the next one is being defined.
const DEFINERS: &str = "class const def define enum fn func function interface let macro_rules mod \
                        module static struct sub trait type typedef union val var";
/// The words after which all the others of a line are.
const IMPORTERS: &str = "import use using";
/// How comments start. `#include` and `*pointer` have no space.
const COMMENTS: [&str; 6] = ["# ", "//", "/*", "* ", "*/", "<!--"];
/// The suspicion of a hunk that changes only comments and blank lines.
const REMARK: f32 = 0.05;

/// A name that comes or goes.
#[derive(PartialEq, Eq, Hash)]
struct Name<'a> {
    word: &'a [u8],
    comes: bool,
    /// The text that it is new to or gone from, unless that is so of all texts.
    within: Option<usize>,
}

/// The hunks that add a name that comes, or remove one that goes.
#[derive(Default)]
struct Mentions {
    all: Vec<usize>,
    definitions: Vec<usize>,
    /// Whether none looks like a definition, so that all are taken for one.
    guessed: bool,
}

/// An order of `hunks` in which prefixes are likely to build, as places in `hunks`, each with its
/// hint. Each hunk comes with the place of its own among `texts`.
pub fn arrange(texts: &[Texts], hunks: &[(usize, Hunk)]) -> Vec<(usize, Hint)> {
    let names = shared_names(texts, hunks);
    let (mut leaders, mut lateness) = ((0..hunks.len()).collect_vec(), vec![[0, 0]; hunks.len()]);
    for (name, mentions) in &names {
        for (&a, &b) in mentions.all.iter().tuple_windows() {
            let (a, b) = (leader(&mut leaders, a), leader(&mut leaders, b));
            leaders[a.max(b)] = a.min(b);
        }
        for &hunk in &mentions.definitions {
            lateness[hunk][usize::from(name.comes)] = if name.comes { -1 } else { 1 };
        }
    }
    let mut order = (0..hunks.len()).collect_vec();
    order.sort_by_cached_key(|&hunk| {
        (leader(&mut leaders, hunk), lateness[hunk].iter().sum::<i32>())
    });
    let mut places = vec![0; hunks.len()];
    order.iter().enumerate().for_each(|(place, &hunk)| places[hunk] = place);

    // How many more names a cut before each place tears than one before the last.
    let mut torn = vec![0; hunks.len() + 1];
    for (name, Mentions { all, definitions, .. }) in &names {
        let (from, to) = if name.comes { (all, definitions) } else { (definitions, all) };
        let first = from.iter().map(|&hunk| places[hunk]).min();
        if let Some((first, last)) = first.zip(to.iter().map(|&hunk| places[hunk]).max()) {
            torn[first + 1] += 1;
            torn[last + 1] -= 1;
        }
    }
    let hints = order.into_iter().zip(torn).scan(0, |torn, (hunk, more)| {
        *torn += more;
        let (text, Hunk { old, new }) = (&texts[hunks[hunk].0], hunks[hunk].1.clone());
        let mut lines = text.old[old].iter().chain(&text.new[new]).peekable();
        let remark = lines.peek().is_some() && lines.all(|line| is_remark(line));
        Some((
            hunk,
            Hint { suspicion: if remark { REMARK } else { 1.0 }, tied: *torn > 0, cost: 0.0 },
        ))
    });
    hints.collect()
}

/// The places of the hunks that must be undone along with those at `undone`, which are among them,
/// so that no name is left without its definition.
pub fn undone_with(texts: &[Texts], hunks: &[(usize, Hunk)], undone: &[usize]) -> BTreeSet<usize> {
    let (names, mut undone) =
        (shared_names(texts, hunks), BTreeSet::from_iter(undone.iter().copied()));
    loop {
        let before = undone.len();
        for (name, Mentions { all, definitions, .. }) in names.iter().filter(|(_, m)| !m.guessed) {
            let (these, need) = if name.comes { (definitions, all) } else { (all, definitions) };
            if these.iter().any(|hunk| undone.contains(hunk)) {
                undone.extend(need);
            }
        }
        if undone.len() == before {
            return undone;
        }
    }
}

/// The first hunk of the group that `hunk` is in.
fn leader(leaders: &mut [usize], mut hunk: usize) -> usize {
    while leaders[hunk] != hunk {
        leaders[hunk] = leaders[leaders[hunk]];
        hunk = leaders[hunk];
    }
    hunk
}

/// The names that come or go in more than one hunk.
fn shared_names<'a>(texts: &[Texts<'a>], hunks: &[(usize, Hunk)]) -> IndexMap<Name<'a>, Mentions> {
    let mut names = IndexMap::<Name, Mentions>::new();
    for comes in [true, false] {
        let code = |lines: &[&'a [u8]]| {
            lines.iter().copied().filter(|line| !is_remark(line)).collect_vec()
        };
        let known = texts.iter().map(|text| {
            let lines = code(if comes { &text.old } else { &text.new });
            lines.into_iter().flat_map(words).map(|(_, word)| word).collect::<HashSet<_>>()
        });
        let known = known.collect_vec();
        let anywhere: HashSet<_> = known.iter().flatten().collect();
        for (place, (text, Hunk { old, new })) in hunks.iter().enumerate() {
            let both = &texts[*text];
            for line in code(if comes { &both.new[new.clone()] } else { &both.old[old.clone()] }) {
                let fresh = |word: &[u8]| !word[0].is_ascii_digit() && !known[*text].contains(word);
                for (start, word) in words(line).filter(|(_, word)| fresh(word)) {
                    let within = anywhere.contains(&word).then_some(*text);
                    let mentions = names.entry(Name { word, comes, within }).or_default();
                    mentions.all.push(place);
                    let defined = is_definition(&line[..start], &line[start + word.len()..]);
                    mentions.definitions.extend(defined.then_some(place));
                }
            }
        }
    }
    names.retain(|name, mentions| {
        mentions.all.dedup();
        // Any mention may be the definition, if none looks like one and the name is no plain word.
        let coined = name.word[1..].iter().any(|byte| !byte.is_ascii_lowercase());
        if mentions.definitions.is_empty() && coined {
            (mentions.definitions, mentions.guessed) = (mentions.all.clone(), true);
        }
        mentions.all.len() > 1 && !mentions.definitions.is_empty()
    });
    names
}

/// Whether the word between these two parts of a line is being defined.
fn is_definition(before: &[u8], after: &[u8]) -> bool {
    // Code that has been packed into one line defines nothing that hunks could share.
    if before.len() > 200 {
        return false;
    }
    let among = |list: &str, word: &[u8]| list.split(' ').any(|other| other.as_bytes() == word);
    let (last, after) = (words(before).last(), after.trim_ascii_start());
    let is_argument = after.trim_ascii_end().ends_with(b",");
    let assigned =
        last.is_none() && after.starts_with(b"=") && !after.starts_with(b"==") && !is_argument;
    // As in C, where only a declaration starts with a type in the first column.
    let declared = last.is_some_and(|_| before[0].is_ascii_alphabetic())
        && !before.iter().any(|byte| b"(=.".contains(byte))
        && after.starts_with(b"(");
    assigned
        || declared
        || last.is_some_and(|(_, word)| among(DEFINERS, word))
        || words(before).any(|(_, word)| among(IMPORTERS, word))
}

pub(super) fn is_remark(line: &[u8]) -> bool {
    let line = line.trim_ascii();
    COMMENTS
        .iter()
        .any(|start| line.starts_with(start.as_bytes()) || line == start.trim().as_bytes())
        || line.is_empty()
}
