//! Black boxes whose changes need each other, and a simulated search for their culprit and fix. The
//! benchmarks use it too.

use std::collections::BTreeSet;

use boolsect::Random;
use boolsect::explain::{Cause, Options, Outcome, Report, Search, Status, Step, Symptom, Until};
use boolsect::logic::Assignment;
use itertools::Itertools;
use rand::seq::index;
use rand::{RngExt, SeedableRng};

use super::planted::{Planted, Signs};

/// Each name is read by [`History::plant`]. Beside it is the most that its mean may be, in runs or,
/// with several workers, in rounds.
pub const HISTORIES: &[(&str, f64)] = &[
    ("cause 1000 1", 14.5),
    ("cause 1000 1 deterministic", 13.5),
    ("cause 200 1 needy=30", 19.0),
    ("cause 200 2 needy=30", 30.0),
    ("fix 200 1 needy=30", 27.0),
    ("fix 200 1,2 needy=10", 40.0),
    ("fix 5000 2 needy=30", 54.0),
    ("fix 200 1 needy=10 forwards", 45.0),
    ("fix 60 1 needy=30 forwards", 56.0),
    ("fix 60 1 renames=2", 45.0),
    ("fix 200 2 needy=30 messages", 36.0),
    ("fix 200 2 needy=30 forwards required", 30.0),
    ("fix 500 2,3 signed", 30.0),
    ("fix 60 2", 21.0),
    ("fix 90 1,2", 36.0),
    ("cause 200 1 needy=10 rate=50", 65.0),
    ("fix 200 2 rate=80", 60.0),
    ("cause 200 1 rate=20 flaky", 170.0),
    ("cause 200 2 stray=3", 40.0),
    ("cause 80 2 slip", 40.0),
    ("fix 80 1 slip", 30.0),
    ("cause 1000 1 workers=8", 4.0),
    ("fix 200 2 needy=10 workers=4", 20.0),
];

/// Changes that lead from a passing configuration to a failing one.
pub struct History {
    pub planted: Planted,
    /// The first of each pair cannot be tested without the second.
    pub needs: Vec<[usize; 2]>,
    /// Whether such a run fails with a message of its own, rather than saying that it cannot tell.
    pub messages: bool,
    /// The run whose verdict is the wrong one.
    pub slip: Option<usize>,
}

impl History {
    /// One of the family `GOAL CHANGES WIDTHS MODIFIER...`.
    pub fn plant(family: &str, rng: &mut Random) -> History {
        let [goal, n, widths, modifiers @ ..] = &family.split(' ').collect_vec()[..] else {
            panic!("not a family: {family}")
        };
        let (n, has) = (n.parse().unwrap(), |word| modifiers.contains(&word));
        let value = |name: &str| {
            modifiers.iter().find_map(|word| word.strip_prefix(name)?.parse::<usize>().ok())
        };
        let share = |name| value(name).map(|percent| percent as f64 / 100.0);
        let widths = widths.split(',').map(|width| width.parse().unwrap()).collect_vec();
        let signs = if has("signed") { Signs::Masked } else { Signs::Positive };
        let mut planted = Planted::sparse(n, &widths, signs, rng);

        let mut needs = Vec::new();
        for a in 0..n {
            let reach = if rng.random_bool(1.0 / 3.0) { n } else { 8 };
            let pool =
                a.saturating_sub(reach)..if has("forwards") { n.min(a + reach + 1) } else { a };
            if !pool.is_empty() && rng.random_bool(share("needy=").unwrap_or(0.0)) {
                needs.extend(Some([a, rng.random_range(pool)]).filter(|[a, b]| a != b));
            }
        }
        let renamed = index::sample(rng, n, 3 * value("renames=").unwrap_or(0)).into_vec();
        for group in renamed.chunks(3) {
            needs.extend(group.iter().copied().circular_tuple_windows().map(|(a, b)| [a, b]));
        }
        for [a, b] in needs.iter().filter(|_| has("required")) {
            planted.require(&format!("!k{a} | k{b}"));
        }

        let mut ends = [true, false].map(|on| Assignment::constant(n, on));
        while has("signed")
            && (ends[0].count_ones() == n
                || ends.each_ref().map(|x| planted.fails.eval(x)) != [true, false])
        {
            ends = ends.map(|_| Assignment::random(n, 0.5, rng));
        }
        let ([failing, passing], options) = (ends.map(|x| vec![x]), &mut planted.options);
        (options.failing, options.passing) = (failing, passing);
        options.until = serde_json::from_value((*goal).into()).unwrap();
        let promise = modifiers.iter().find_map(|&word| serde_json::from_value(word.into()).ok());
        options.repeatability = promise.unwrap_or_default();
        (planted.rate, planted.stray_rate) =
            (share("rate=").unwrap_or(1.0), share("stray=").unwrap_or(0.0));
        planted.workers = value("workers=").unwrap_or(1);
        let slip = has("slip").then(|| rng.random_range(1..15));
        History { planted, needs, messages: has("messages"), slip }
    }

    fn torn(&self, x: &Assignment) -> Option<usize> {
        self.needs.iter().position(|&[a, b]| x.get(a) && !x.get(b))
    }

    /// Whether `x` truly fails, unless it cannot tell.
    pub fn fails(&self, x: &Assignment) -> Option<bool> {
        self.torn(x).is_none().then(|| self.planted.fails.eval(x))
    }

    /// Searches with all workers in step until it is over or `enough`, and counts the rounds.
    pub fn search(&self, seed: u64, enough: impl Fn(&Search) -> bool) -> (Search, usize) {
        let (Planted { space, options, workers, .. }, rng) =
            (&self.planted, &mut Random::seed_from_u64(seed));
        let mut search = Search::new(space.clone(), Options { seed, ..options.clone() }).unwrap();
        for round in 0.. {
            let ask = || if let Step::Run(trial) = search.ask() { Some(trial) } else { None };
            let trials = std::iter::from_fn(ask).take(*workers).collect_vec();
            if trials.is_empty() || enough(&search) {
                return (search, round);
            }
            for trial in trials {
                let (torn, slips) =
                    (self.torn(&trial.configuration), self.slip == Some(trial.number));
                let outcome = match (torn, self.planted.outcome(&trial.configuration, rng)) {
                    (Some(_), _) if self.messages => Outcome::Fail,
                    (Some(_), _) => Outcome::CannotTell,
                    (_, Outcome::Fail) if slips => Outcome::Pass,
                    (_, Outcome::Pass) if slips => Outcome::Fail,
                    (_, outcome) => outcome,
                };
                search.tell(trial.number, outcome).unwrap();
                if self.messages && outcome == Outcome::Fail {
                    let text =
                        torn.map_or("totals differ".into(), |need| format!("no name {need}"));
                    search.describe(trial.number, Symptom::new(text)).unwrap();
                }
            }
        }
        unreachable!()
    }

    /// All that these changes need, and themselves.
    fn closure(&self, mut found: BTreeSet<usize>) -> BTreeSet<usize> {
        while let Some(&[_, b]) =
            self.needs.iter().find(|[a, b]| found.contains(a) && !found.contains(b))
        {
            found.insert(b);
        }
        found
    }

    /// What is untrue in `report`, by the planted formula and needs.
    pub fn fault(&self, report: &Report) -> Option<&'static str> {
        let Options { failing, passing, until, .. } = &self.planted.options;
        let knobs =
            |cause: &Cause| cause.term.lits().iter().map(|lit| lit.var()).collect::<BTreeSet<_>>();
        let fails = |x: &Assignment, changed: &BTreeSet<usize>, but: Option<usize>| {
            let mut x = x.clone();
            changed.iter().filter(|&&var| Some(var) != but).for_each(|&var| x.flip(var));
            self.fails(&x)
        };
        for culprit in &report.culprits {
            let (when, every) =
                (knobs(&culprit.when), &knobs(&culprit.when) | &knobs(&culprit.needs));
            let is_its_cause = |term: &boolsect::logic::Term| {
                let own: BTreeSet<usize> = term.lits().iter().map(|lit| lit.var()).collect();
                let needs_it = |&var: &usize| !self.closure([var].into()).is_disjoint(&own);
                every.is_subset(&self.closure(own.clone())) && when.iter().all(needs_it)
            };
            if fails(&passing[0], &every, None) != Some(true) {
                return Some("a culprit does not fail");
            } else if every.iter().any(|&var| fails(&passing[0], &every, Some(var)) == Some(true)) {
                return Some("a culprit is not least");
            } else if when.is_empty() || !self.planted.fails.terms.iter().any(is_its_cause) {
                return Some("a culprit names an innocent change");
            }
        }
        for undone in report.fixes.iter().map(|fix| knobs(&fix.changes)) {
            if fails(&failing[0], &undone, None) != Some(false) {
                return Some("the fix does not pass");
            } else if undone
                .iter()
                .any(|&var| fails(&failing[0], &undone, Some(var)) == Some(false))
            {
                return Some("the fix is not least");
            }
        }
        let lacking = report.culprits.is_empty() || *until == Until::Fix && report.fixes.is_empty();
        (report.status == Status::Isolated && lacking).then_some("it is isolated without an answer")
    }
}
