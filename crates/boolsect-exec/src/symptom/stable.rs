//! An error less what varies between runs: numbers, addresses, paths and the configuration echoed back.

use boolsect::explain::Symptom;
use itertools::Itertools;

use super::ErrorLine;

/// `is_knob` says whether a word is the name or the spelling of a knob.
pub(crate) fn symptom(errors: &[ErrorLine], is_knob: &dyn Fn(&str) -> bool) -> Symptom {
    let stable = |ErrorLine { text, test, at }: &ErrorLine| {
        // An assertion prints the values that differ, and is known by its place instead.
        let kind = text.split(':').next().unwrap_or_default().to_lowercase();
        let placed = !(test.is_empty() && at.is_empty());
        let asserts = ["assert", "expect"].iter().any(|word| kind.contains(word));
        let (text, at) = if asserts && placed { ("assertion", at.as_str()) } else { (&**text, "") };
        let test = test.rsplit('/').next().unwrap_or_default();
        let words = words(text, is_knob).chain(words(at, &|_| false));
        [test].into_iter().filter(|test| !test.is_empty()).chain(words).join(" ")
    };
    let text = errors.first().map(ErrorLine::shown).unwrap_or_default();
    Symptom::of_errors(text, errors.iter().map(stable).collect())
}

fn words<'a>(text: &'a str, is_knob: &'a dyn Fn(&str) -> bool) -> impl Iterator<Item = &'a str> {
    let tokens = text.split(|c: char| c.is_whitespace() || ",;'\"`‘’()[]{}<>".contains(c));
    let is_path = |token: &str| token.contains(['/', '\\']);
    let tokens = tokens.map(|token| token.trim_end_matches([':', '.']));
    let tokens = tokens.filter(move |&token| !is_path(token) && !is_knob(token));
    let words = tokens.flat_map(|token| token.split(|c: char| !c.is_alphanumeric() && c != '_'));
    let is_hash = |word: &str| word.len() > 6 && word.chars().all(|c| c.is_ascii_hexdigit());
    words.filter(move |word| word.starts_with(|c: char| !c.is_ascii_digit()) && !is_hash(word))
}
