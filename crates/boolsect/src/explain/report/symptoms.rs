//! Sharing the causes of a formula out among the symptoms.

use super::data::SymptomFormula;
use super::formula::Formula;
use crate::explain::log::Facts;
use crate::explain::verify::Hypothesis;
use crate::fit::Mask;
use crate::logic::{Dnf, Term};

/// A cause goes to each symptom that it has shown alone, as beside another it may be hidden. One
/// that never holds alone goes to each that it has shown at all.
pub fn by_symptom(stated: &Hypothesis, facts: &Facts) -> Vec<SymptomFormula> {
    let Facts { log, domain, .. } = facts;
    let shown_by = |cause: &Term| {
        let alone = Some(stated.alone(cause, facts).and(&facts.failed)).filter(|r| !r.is_empty());
        alone.unwrap_or_else(|| facts.table.cover(cause))
    };
    let formula = |rows: &Mask| {
        let first = rows.rows().next().filter(|&row| facts.symptoms.knows(row))?;
        let causes = stated.fails.terms.iter().filter(|c| !shown_by(c).and(rows).is_empty());
        Some(SymptomFormula {
            text: log[first].symptom.as_ref()?.text.clone(),
            fails_when: Formula::new(domain, &causes.cloned().collect::<Dnf>()),
            runs: rows.rows().map(|row| log[row].number).collect(),
        })
    };
    let mut symptoms: Vec<_> = facts.symptoms.groups(facts).iter().filter_map(formula).collect();
    if symptoms.iter().all(|symptom| symptom.text.is_empty()) {
        symptoms.clear();
    }
    symptoms
}
