//! What a cell says, however it is typed.

use unicode_normalization::UnicodeNormalization;

/// The meaning of a cell. Two cells are the same outcome when they mean the same.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Meaning {
    Blank,
    /// A number, in a spelling of its own.
    Number(String),
    /// Anything else, without case, odd widths, extra spaces or a full stop.
    Word(String),
}

impl Meaning {
    pub fn of(cell: &str) -> Meaning {
        let folded = cell.nfkc().collect::<String>().to_lowercase();
        let text = itertools::join(folded.split_whitespace(), " ");
        // The comma of 1,000 may part thousands, so that is left a word.
        let decimal = match text.split_once(',') {
            Some((whole, part)) if part.len() != 3 => format!("{whole}.{part}"),
            _ => text.clone(),
        };
        // A longer whole number is a code, which rounding would spoil. A long fraction is a float.
        let is_short = text.bytes().filter(u8::is_ascii_digit).count() <= 15 || text.contains('.');
        match decimal.parse::<f64>() {
            Ok(number) if number.is_finite() && is_short => {
                Meaning::Number((number + 0.0).to_string())
            }
            _ if text.is_empty() => Meaning::Blank,
            _ => Meaning::Word(
                text.strip_suffix('.').filter(|t| !t.is_empty()).unwrap_or(&text).to_owned(),
            ),
        }
    }

    /// Whether it says yes or no.
    pub fn truth(&self) -> Option<bool> {
        match self.text() {
            "1" | "yes" | "y" | "true" | "t" | "on" | "+" | "x" | "✓" | "✔" => Some(true),
            "0" | "no" | "n" | "false" | "f" | "off" | "-" | "✗" | "✘" => Some(false),
            _ => None,
        }
    }

    /// The same without marks such as `x`, `+` and `t`, which a column may use for other things.
    pub fn plain_truth(&self) -> Option<bool> {
        self.truth()
            .filter(|_| ["1", "yes", "y", "true", "0", "no", "n", "false"].contains(&self.text()))
    }

    /// The one word for each plain way of writing yes, and of writing no.
    pub fn without_synonyms(&self) -> Meaning {
        let word = |yes| Meaning::Word(if yes { "yes" } else { "no" }.to_owned());
        self.plain_truth().map_or_else(|| self.clone(), word)
    }

    /// Whether, beside yes and no, it is a way to write that either may come.
    pub fn may_be_either(&self) -> bool {
        ["*", "-", "x", "yes/no", "y/n", "0/1"].contains(&self.text())
    }

    /// The parts of a cell such as `red/green`, `1|2` or `red or green`. `1/2` is a fraction.
    pub fn alternatives(&self) -> Vec<Meaning> {
        let split = |text: &str, marks: &[char]| {
            text.split(" or ")
                .flat_map(|part| part.split(marks))
                .map(Meaning::of)
                .collect::<Vec<_>>()
        };
        let parts = split(self.text(), &['|', '/']);
        if parts.iter().any(Meaning::is_word) { parts } else { split(self.text(), &['|']) }
    }

    pub fn number(&self) -> Option<f64> {
        if let Meaning::Number(text) = self { text.parse().ok() } else { None }
    }

    pub fn is_word(&self) -> bool {
        matches!(self, Meaning::Word(_))
    }

    pub fn text(&self) -> &str {
        match self {
            Meaning::Blank => "",
            Meaning::Number(text) | Meaning::Word(text) => text,
        }
    }
}

pub(super) fn are_yes_or_no(meanings: &[&Meaning]) -> bool {
    meanings.iter().all(|meaning| meaning.truth().is_some())
}
