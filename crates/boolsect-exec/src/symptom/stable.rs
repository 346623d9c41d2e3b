//! An error less what varies between runs: numbers, addresses, paths and the configuration echoed back.

use boolsect::explain::Symptom;
use itertools::Itertools;

use super::ErrorLine;

/// `is_knob` says whether a word is the name or the spelling of a knob.
pub(crate) fn symptom(errors: &[ErrorLine], is_knob: &dyn Fn(&str) -> bool) -> Symptom {
    let stable = |ErrorLine { text, test, at, beside }: &ErrorLine| {
        // An assertion prints the values that differ, and is known by its place instead.
        let kind = text.split(':').next().unwrap_or_default().to_lowercase();
        let placed = !(test.is_empty() && at.is_empty());
        let asserts = ["assert", "expect"].iter().any(|word| kind.contains(word));
        let (text, at) = if asserts && placed { ("assertion", at.as_str()) } else { (&**text, "") };
        let test = test.rsplit('/').next().unwrap_or_default();
        let words = [words(text, is_knob), words(at, &|_| false), words(beside, is_knob)].concat();
        [test].into_iter().filter(|test| !test.is_empty()).chain(words).join(" ")
    };
    let text = errors.first().map(ErrorLine::shown).unwrap_or_default();
    Symptom::of_errors(text, errors.iter().map(stable).collect())
}

fn words<'a>(text: &'a str, is_knob: &dyn Fn(&str) -> bool) -> Vec<&'a str> {
    let is_quote = |c: char| "'\"`‘’".contains(c);
    let tokens = text.split(|c: char| c.is_whitespace() || is_quote(c) || ",;()[]{}<>".contains(c));
    let tokens =
        tokens.map(|token| token.trim_end_matches([':', '.'])).filter(|token| !is_knob(token));
    let parts = tokens
        .map(file_name)
        .flat_map(|token| token.split(|c: char| !c.is_alphanumeric() && c != '_'));
    let (mut words, mut before) = (Vec::new(), "");
    for word in parts.filter(|word| !word.is_empty()) {
        let is_hash = word.len() > 6 && word.chars().all(|c| c.is_ascii_hexdigit());
        let is_code = ["http", "status", "code", "errno", "error"]
            .iter()
            .any(|w| before.eq_ignore_ascii_case(w))
            && text.contains(&format!("{before} {word}"));
        if !is_hash && (is_code || !word.starts_with(|c: char| c.is_ascii_digit())) {
            // A number that varies takes its plural with it.
            words.push(word.strip_suffix('s').unwrap_or(word));
        }
        before = word;
    }
    // A parser quotes the marks that it expected.
    let quoted = text.split(is_quote).skip(1).step_by(2);
    words.extend(
        quoted.filter(|marks| marks.len() < 3 && marks.chars().all(|c| c.is_ascii_punctuation())),
    );
    words
}

/// Of a path, only a plain name of a file, which a temporary one does not have. Any other token whole.
fn file_name(token: &str) -> &str {
    let Some((_, name)) = token.rsplit_once(['/', '\\']) else { return token };
    let name = name.split(':').next().unwrap_or_default();
    let is_plain = name.contains('.') && !name.contains(char::is_numeric) && !name.contains("tmp");
    if is_plain && !name.ends_with(".o") { name } else { "" }
}
