//! One fit of the rules and the hunch to the sample.

use itertools::Itertools;

use super::RuleRecord;
use super::candidates::Candidates;
use super::rules::Rules;
use super::sample::Sample;
use crate::Random;
use crate::fit::{Climber, MOST_TERMS, Prior};
use crate::logic::{Dnf, Term};

/// The prior chance that a literal asks for an attribute to be absent.
const NEGATIVE: f64 = 0.15;

/// What an error costs at least, in nats, while the rules and the hunch are sought. The hunch's
/// price is about the length of a term, so it will spend a term on a row or two.
const RULES_PRICE: f64 = 2.0;
const HUNCH_PRICE: f64 = 10.0;

/// Rules that make errors must describe the labels in so many fewer nats than a constant does.
/// Coin tosses can be shortened by that much about once in e^7, or a thousand, times.
const EVIDENCE: f64 = 7.0;

/// A rule is proved once it has been right so many more times than wrong. It then stays for as long
/// as it mends so many rows of the sample.
const PROOF: u64 = 100;
const MENDS: usize = 3;

/// Improves `rules` after `row`. If they and the old hunch each leave `hunch_errors` in the sample,
/// the hunch is simply the same. Returns the work that it took, in steps of about a nanosecond.
pub(super) fn refit(
    rules: &mut Rules,
    sample: &mut Sample,
    hunch_errors: usize,
    row: u64,
    rng: &mut Random,
) -> usize {
    let mut examples = sample.iter_mut().collect_vec();
    examples.sort_by_key(|example| (example.label, example.is_fitted));
    let old_rules = rules.records().iter().map(|rule| &rule.when);
    let in_use = old_rules.clone().chain(rules.hunch()).flat_map(|when| &when.0).map(|lit| &lit.0);
    let rows = examples.iter().map(|example| &**example).collect_vec();
    let mut candidates = Candidates::new(&rows, &in_use.collect_vec());
    let old_rules = old_rules.filter_map(|when| candidates.term(when)).collect();
    let old_hunch = rules.hunch().iter().filter_map(|when| candidates.term(when)).collect();

    let prior = Prior { negative: NEGATIVE, ..Prior::default() };
    let old_hunch_errors = candidates.errors(&old_hunch);
    let mut improved = |dnf: Dnf, price: f64| {
        let climber = candidates.climber(&prior);
        let mut dnf = climber.climb(dnf, price, rng);
        candidates.sharpen(&mut dnf);
        let pruner = candidates.climber(&prior);
        let pruned = pruner.prune(dnf.clone());
        candidates.work += climber.work() + pruner.work();
        (pruner.length(&pruned), candidates.errors(&pruned), pruned, dnf)
    };
    let (length, errors, mut dnf, _) = improved(old_rules, RULES_PRICE);
    let mut hunch = dnf.clone();
    if errors > 0 && errors.min(old_hunch_errors) < hunch_errors {
        let (rival_length, _, rival, bold) = improved(old_hunch, HUNCH_PRICE);
        hunch = bold;
        if rival_length < length {
            dnf = rival;
        }
    }
    let climber = candidates.climber(&prior);
    let mut dnf = climber.prune(climber.widen(dnf));
    let proven = rules.records().iter().filter(|rule| rule.support >= 2 * rule.errors + PROOF);
    let proven = proven.filter_map(|rule| candidates.term(&rule.when)).collect_vec();
    restore(&mut dnf, &proven, &candidates, &climber);
    dnf.terms.retain(|term| matches!(candidates.tally(term), [wrong, right] if right > wrong));
    if !proven.iter().any(|term| term.width() > 0 && dnf.terms.contains(term)) {
        dnf = unless_chance(dnf, &candidates, &climber);
    }

    let covered = candidates.cover_dnf(&dnf);
    for (i, example) in examples.into_iter().enumerate() {
        example.is_fitted = covered.contains(i) == example.label;
    }
    let record = |term: &Term| {
        let [errors, hits] = candidates.tally(term);
        RuleRecord { when: candidates.condition(term), since: row, support: hits + errors, errors }
    };
    let hunch_terms = hunch.terms.iter().map(|term| candidates.condition(term)).collect();
    rules.adopt(dnf.terms.iter().map(record).collect(), hunch_terms, row);
    rules.hunch_fits = candidates.errors(&hunch) == 0;
    candidates.work + climber.work()
}

/// Puts back each rule that is `proven`, if it still mends some rows, or if it was narrowed
/// on slight evidence. The sample may have few of its rows, and each fit is one more chance of a fluke.
fn restore(dnf: &mut Dnf, proven: &[Term], candidates: &Candidates, climber: &Climber) {
    for term in proven {
        if dnf.terms.contains(term) || dnf.terms.len() >= MOST_TERMS {
            continue;
        }
        let others = dnf.terms.iter().filter(|other| !other.implies(term));
        let restored: Dnf = others.chain([term]).cloned().collect();
        let errors = candidates.errors(dnf);
        let was_narrowed = errors > 0 && restored.terms.len() <= dnf.terms.len();
        if candidates.errors(&restored) + MENDS <= errors
            || was_narrowed && climber.length(&restored) < climber.length(dnf) + EVIDENCE
        {
            *dnf = restored;
        }
    }
}

/// `dnf` if the evidence is for it, and else the better constant.
fn unless_chance(dnf: Dnf, candidates: &Candidates, climber: &Climber) -> Dnf {
    let [no, yes] = [false, true].map(Dnf::constant);
    let constant = if climber.length(&yes) < climber.length(&no) { yes } else { no };
    let margin = if candidates.errors(&dnf) > 0 { EVIDENCE } else { 0.0 };
    if climber.length(&dnf) + margin < climber.length(&constant) { dnf } else { constant }
}
