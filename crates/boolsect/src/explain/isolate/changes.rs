//! The changes between a passing and a failing configuration, and the mixtures of the two.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use rand::SeedableRng;

use crate::Random;
use crate::explain::error::Error;
use crate::explain::log::Log;
use crate::explain::options::{Hint, Options, Until};
use crate::explain::space::{Domain, Knob, Region};
use crate::logic::{Assignment, Lit, Term};

/// A set of changes is an [`Assignment`] with one variable for each, in the order of the knobs. An
/// ordered knob has a change for each step from its passing value to its failing one, and each step
/// comes with those before it.
#[derive(Clone)]
pub struct Changes {
    pub passing: Assignment,
    pub failing: Assignment,
    /// The setting that each change leads to.
    settings: Vec<Lit>,
    /// The changes of each ordered knob that has several.
    steps: Vec<Range<usize>>,
    /// For each change, or empty.
    hints: Vec<Hint>,
    domain: Arc<Domain>,
    /// What each distinct configuration of the log applies, if it is a mixture.
    applied: Vec<Option<Assignment>>,
}

impl Changes {
    /// Those between the first failing configuration and the passing one that is nearest to it. The
    /// whole formula has none unless both were given.
    pub fn new(options: &Options, domain: &Arc<Domain>) -> Result<Option<Changes>, Error> {
        let extreme = |on| {
            let rng = &mut Random::seed_from_u64(0);
            options.only_isolates().then_some(())?;
            Region::anywhere(domain).nearest(&domain.extreme(on), &Term::default(), rng)
        };
        let Some(failing) = options.failing.first().cloned().or_else(|| extreme(true)) else {
            return Ok(None);
        };
        let nearest = options.passing.iter().min_by_key(|x| x.distance(&failing));
        let Some(passing) = nearest.cloned().or_else(|| extreme(false)) else { return Ok(None) };

        let (mut settings, mut steps) = (Vec::new(), Vec::new());
        for knob in domain.knobs(failing.differences(&passing)) {
            let ([from, to], first) =
                ([&passing, &failing].map(|x| knob.setting(x)), settings.len());
            if domain.space.is_ordered(from.var()) {
                let between = from.var().min(to.var()) + 1..from.var().max(to.var());
                let legal = between.filter(|&var| domain.free.get(var));
                settings.extend(legal.map(|var| Lit::new(var, true)));
                settings[first..].sort_by_key(|value: &Lit| value.var().abs_diff(from.var()));
            }
            settings.push(to);
            steps.extend(Some(first..settings.len()).filter(|steps| steps.len() > 1));
        }
        if settings.is_empty() {
            return if options.only_isolates() { Err(Error::NoChanges) } else { Ok(None) };
        }
        let hints = settings.iter().filter_map(|lit| options.hints.get(lit.var()).copied());
        let (hints, domain, applied) = (hints.collect(), domain.clone(), Vec::new());
        Ok(Some(Changes { passing, failing, settings, steps, hints, domain, applied }))
    }

    /// Those from everything off to everything on, if the knobs are all free switches.
    pub fn of_everything(domain: &Arc<Domain>) -> Option<Changes> {
        let ends = Options { until: Until::Cause, ..Options::default() };
        Changes::new(&ends, domain).ok().flatten().filter(|_| domain.is_plain())
    }

    pub fn count(&self) -> usize {
        self.settings.len()
    }

    pub fn hint(&self, change: usize) -> Hint {
        self.hints.get(change).copied().unwrap_or_default()
    }

    pub fn have_costs(&self) -> bool {
        self.hints.iter().any(|hint| hint.cost > 0.0)
    }

    /// The setting that a change leads to.
    pub fn setting(&self, change: usize) -> Lit {
        self.settings[change]
    }

    pub fn knob(&self, change: usize) -> Knob {
        self.domain.space.knob(self.settings[change].var())
    }

    /// All the changes of the same knob.
    pub fn steps(&self, change: usize) -> Range<usize> {
        let after = self.steps.partition_point(|steps| steps.end <= change);
        let own = self.steps.get(after).filter(|steps| steps.contains(&change));
        own.cloned().unwrap_or(change..change + 1)
    }

    /// The passing configuration with these changes applied.
    pub fn configuration(&self, applied: &Assignment) -> Assignment {
        let mut x = self.passing.clone();
        for change in applied.ones() {
            if change + 1 == self.steps(change).end || !applied.get(change + 1) {
                self.knob(change).turn(&mut x, self.settings[change]);
            }
        }
        x
    }

    /// Takes note of the configurations that are new in `log`.
    pub fn follow(&mut self, log: &Log) {
        for x in log.configurations().skip(self.applied.len()) {
            let applied = self.applied_in(x);
            self.applied.push((self.configuration(&applied) == *x).then_some(applied));
        }
    }

    /// What the trial in this row applies, if it is a mixture.
    pub fn applied(&self, log: &Log, row: usize) -> Option<&Assignment> {
        self.applied[log[row].configuration].as_ref()
    }

    fn applied_in(&self, x: &Assignment) -> Assignment {
        let reached = self.settings.iter().positions(|&setting| x.satisfies(setting));
        Assignment::from_ones(self.count(), reached.flat_map(|last| self.steps(last).start..=last))
    }

    /// The legal mixture most like `wish` that differs from it only in the changes `loose`.
    pub fn legal_near(&self, wish: &Assignment, loose: &Assignment) -> Option<Assignment> {
        let mut wish = wish.clone();
        for steps in &self.steps {
            // The last step that must be applied decides, or else the first that must not be.
            let fixed =
                |on| steps.clone().filter(|&s| wish.get(s) == on && !loose.get(s)).collect_vec();
            let least = fixed(true).last().map_or(steps.start, |last| last + 1);
            let most = fixed(false).first().copied().unwrap_or(steps.end);
            let wished = steps.start + steps.clone().take_while(|&step| wish.get(step)).count();
            let end = (least <= most).then(|| wished.clamp(least, most))?;
            steps.clone().for_each(|step| wish.set(step, step < end));
        }
        if self.domain.ruled.is_empty() {
            return Some(wish);
        }
        let x = self.configuration(&wish);
        let allowed = |knob: Knob, setting: Lit| {
            let first = self.settings.partition_point(|lit| lit.var() < knob.vars().start);
            let steps =
                (first < self.count() && self.knob(first) == knob).then(|| self.steps(first));
            let Some(mut steps) = steps else { return x.satisfies(setting) };
            let end = match steps.clone().find(|&step| self.settings[step] == setting) {
                None if self.passing.satisfies(setting) => first,
                None => return false,
                Some(step) => step + 1,
            };
            steps.all(|step| loose.get(step) || wish.get(step) == (step < end))
        };
        let settings = self.domain.ruled.iter().flat_map(|&k| k.settings().map(move |s| (k, s)));
        let kept = Term::new(settings.filter(|&(k, s)| !allowed(k, s)).map(|(_, s)| !s))?;
        let x = Region::anywhere(&self.domain).nearest(&x, &kept, &mut Random::seed_from_u64(0))?;
        Some(self.applied_in(&x))
    }
}
