//! When the rules are fitted again, and to which rows.

use rand::SeedableRng;
use rand_xoshiro::SplitMix64;

use super::are_counts;
use super::drift::{Alarm, Drift};
use super::pace::{Outcome, Pace};
use super::refit::refit;
use super::rules::Rules;
use super::sample::{Example, Sample};
use crate::Random;
use crate::learn::online::Attributes;

/// Up to this many errors may well be causes that are yet to be found, rather than noise.
const FEW_ERRORS: usize = 128;

/// Rules that were set aside come back once they have made this many fewer mistakes than the
/// present ones, and are dropped if that has not happened within so many rows.
const COMEBACK: usize = 6;
const SHELF_LIFE: u64 = 1 << 20;

/// Rules, and the rows that they were fitted to.
#[derive(Clone, Debug, Default)]
pub(crate) struct Theory {
    pub rules: Rules,
    pub sample: Sample,
    /// The row at which the labels changed their meaning, if earlier rows were left out for that.
    pub changed_at: Option<u64>,
}

/// What was known before a change. It is kept in case the change passes, as an outage does.
#[derive(Clone, Debug)]
pub(crate) struct Shelf {
    pub theory: Theory,
    pub since: u64,
    pub lead: usize,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Induction {
    pub theory: Theory,
    pub shelf: Option<Shelf>,
    pub drift: Drift,
    pub pace: Pace,
}

/// A labelled row, and what there is to learn it with.
pub(crate) struct Lesson<'a> {
    /// Its number, from 1.
    pub row: u64,
    pub attributes: Attributes<'a>,
    pub label: bool,
    /// The bytes that the sample may take.
    pub room: usize,
    /// False once the hunch has done so badly that the labels must be noisy, or follow no rule.
    pub wants_hunch: bool,
    /// How many more mistakes the better of rules and hunch has made of late than the regression.
    pub lag: i32,
    /// Each row has its own, so that a model that is saved and loaded goes on alike.
    pub seed: u64,
}

impl Induction {
    /// Learns from the row that the rules have in hand.
    pub fn update(&mut self, lesson: &Lesson) {
        let &Lesson { row, attributes, label, .. } = lesson;
        let Theory { rules, sample, .. } = &mut self.theory;
        let wrong = rules.predict() != label;
        let surprising = wrong || lesson.wants_hunch && rules.hunch_predicts() != label;
        rules.record(label);
        let rng = &mut SplitMix64::seed_from_u64(lesson.seed);
        let drawn = sample.draws(rng) || self.drift.is_suspected();
        if drawn || surprising {
            let attributes = attributes.into();
            let example =
                Example { row, label, was_mistake: surprising, is_fitted: !wrong, attributes };
            sample.keep(example, drawn, lesson.room, rng);
        }
        self.pace.earn(sample.row_bytes(), surprising);
        if let Some(theory) = self.comeback(lesson, wrong) {
            *self = Induction { theory, ..Induction::default() };
            self.refit(lesson);
        } else if let Some(alarm) = self.drift.observe(row, wrong) {
            self.follow_change(&alarm, lesson);
        } else if surprising && self.pace.allows_fit(row) {
            self.refit(lesson);
        }
    }

    pub fn suspects_change(&self) -> bool {
        self.drift.is_suspected()
    }

    /// Looks for rules that fit the old rows and the new. If there are none, the old rows are set
    /// aside.
    fn follow_change(&mut self, alarm: &Alarm, lesson: &Lesson) {
        self.refit(lesson);
        let recent = self.theory.sample.iter().filter(|example| example.row >= alarm.start);
        if 2 * recent.filter(|example| !example.is_fitted).count() > alarm.mistakes {
            let sample = self.theory.sample.split_off(alarm.start);
            let new =
                Theory { rules: self.theory.rules.clone(), sample, changed_at: Some(alarm.start) };
            let old = std::mem::replace(&mut self.theory, new);
            let size = |theory: &Theory| theory.sample.random().len();
            if self.shelf.as_ref().is_none_or(|shelf| size(&shelf.theory) / 2 < size(&old)) {
                self.shelf = Some(Shelf { theory: old, since: lesson.row, lead: 0 });
            }
            self.pace = Pace::default();
            self.refit(lesson);
        }
    }

    /// The theory on the shelf, if this row shows that it is right again.
    fn comeback(&mut self, lesson: &Lesson, wrong: bool) -> Option<Theory> {
        let shelf = self.shelf.as_mut()?;
        let rules = &mut shelf.theory.rules;
        rules.look_up(lesson.attributes);
        rules.record(lesson.label);
        shelf.lead = (shelf.lead + usize::from(wrong))
            .saturating_sub(usize::from(rules.predict() != lesson.label));
        let shelf = self
            .shelf
            .take_if(|shelf| shelf.lead >= COMEBACK || lesson.row > shelf.since + SHELF_LIFE)?;
        (shelf.lead >= COMEBACK).then_some(shelf.theory)
    }

    fn refit(&mut self, lesson: &Lesson) {
        let Theory { rules, sample, .. } = &mut self.theory;
        sample.limit_false_alarms();
        let hunch_errors = if lesson.wants_hunch { FEW_ERRORS } else { 0 };
        let work =
            refit(rules, sample, hunch_errors, lesson.row, &mut Random::seed_from_u64(lesson.seed));
        let error_rate = sample.unfitted() as f64 / sample.iter().count().max(1) as f64;
        let outcome = Outcome { work, error_rate, is_clean: rules.hunch_fits };
        self.pace.charge(outcome, lesson.row, lesson.lag);
    }

    pub fn is_sound(&self) -> bool {
        let mut theories = self.shelf.iter().map(|shelf| &shelf.theory).chain([&self.theory]);
        theories.all(|theory| theory.rules.is_sound() && theory.sample.is_sound())
            && self.drift.is_sound()
            && self.pace.is_sound()
            && are_counts(self.shelf.iter().flat_map(|shelf| [shelf.since, shelf.lead as u64]))
    }
}
