//! What `stream` has learned, as text.

use std::fmt;

use itertools::Itertools;
use serde::{Serialize, Serializer};

use super::printable;
use crate::learn::online::{Condition, Fit, RuleRecord, Summary, Test, Weighty};
use crate::logic::quoted;

/// A number in full, with an exponent only if it would otherwise be very long.
fn number(x: f64) -> String {
    if x == 0.0 || (1e-6..1e20).contains(&x.abs()) { x.to_string() } else { format!("{x:e}") }
}

/// The name alone, or `ms > 500`, with nothing quoted.
impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.name)?;
        self.above.map_or(Ok(()), |cut| write!(f, " > {}", number(cut)))
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let spell = |(test, holds): &(Test, bool)| match (quoted(&test.name), test.above, holds) {
            (name, None, true) => name.into_owned(),
            (name, None, false) => format!("!{name}"),
            (name, Some(cut), true) => format!("{name} > {}", number(cut)),
            (name, Some(cut), false) => format!("{name} <= {}", number(cut)),
        };
        let text = self.0.iter().map(spell).join(" & ");
        f.write_str(&printable(if text.is_empty() { "true" } else { &text }))
    }
}

impl Serialize for Condition {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(test, holds)| (test.to_string(), holds)))
    }
}

impl Summary {
    fn write_records(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let shown = if self.fit == Fit::None { 10 } else { usize::MAX };
        writeln!(f, "\n  {:>10} {:>9} {:>10}  rule", "support", "errors", "since row")?;
        for RuleRecord { when, since, support, errors } in self.rule_records.iter().take(shown) {
            writeln!(f, "  {support:>10} {errors:>9} {since:>10}  {when}")?;
        }
        if self.rules.len() > shown {
            writeln!(f, "{:36}and {} more", "", self.rules.len() - shown)?;
        }
        let Summary { rules_errors, rules_since, sample_errors, sample_rows, .. } = self;
        let rows = self.rows_learned.saturating_sub(*rules_since);
        write!(f, "\nTogether they are wrong on ")?;
        if rows > 0 {
            write!(f, "{rules_errors} of the {rows} rows since row {rules_since}, and on ")?;
        }
        writeln!(f, "{sample_errors} of a sample of {sample_rows} rows.")
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.rows_learned == 0 {
            return writeln!(f, "Nothing has been learned.");
        }
        f.write_str(match (self.fit, self.rules.is_empty()) {
            (Fit::Exact, true) => "The label is always 0.\n",
            (Fit::Exact, false) => "The label is 1 when any of these holds:\n",
            (Fit::Approximate, _) => "The label is mostly 1 when any of these holds, and mostly 0 when none does:\n",
            (Fit::Tentative, _) => "There are too few rows to be sure. So far, the label is 1 when any of these holds:\n",
            (Fit::None, true) => "No short rule fits.\n",
            (Fit::None, false) => "No short rule fits. The best ones found for label 1:\n",
        })?;
        if self.fit == Fit::Tentative {
            writeln!(f, "\n  {}", self.rules.iter().format("\n  "))?;
        } else if !self.rules.is_empty() {
            self.write_records(f)?;
        }
        if let Some(row) = self.changed_at {
            writeln!(
                f,
                "The stream changed near row {row}. This describes the rows from there on."
            )?;
        }
        if !self.weightiest.is_empty() {
            writeln!(f, "\nThe attributes that weigh most surely, in log-odds of label 1:")?;
            for Weighty { attribute, weight, per } in &self.weightiest {
                let rounded = per.and_then(|per| format!("{per:.1e}").parse().ok());
                let rise = rounded.map(|per| format!(", for each {} more", number(per)));
                let name = printable(&quoted(attribute)).to_string();
                writeln!(f, "  {weight:>+10.2}  {name}{}", rise.unwrap_or_default())?;
            }
        }
        if !self.bound_holds {
            writeln!(
                f,
                "\nThe memory cap was reached and the least useful attributes were forgotten, so the \
                 mistake bound no longer holds."
            )?;
        }
        Ok(())
    }
}
