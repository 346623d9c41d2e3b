//! The two experts that weigh attributes, and the vocabulary that they share.

use itertools::Itertools;

use super::Weighty;
use super::curve::{Curve, Reading};
use super::interactions::{Interactions, Member, SEATS};
use super::regression::Belief;
use super::vocabulary::Vocabulary;
use crate::learn::online::weights::Weights;
use crate::learn::online::{Attributes, Update, split_number};

/// The most memory that an attribute takes besides its name, the slack of tables included.
const BYTES_EACH: usize = 64;

/// The first so many numbers are weighed by their values, if their names are no longer than this.
/// Rules may use any.
const MOST_NUMBERS: usize = 1024;
const LONGEST_NAME: usize = 256;

/// The prior of an attribute's weight. One exact value of a number is expected to add little to
/// that number's curve.
const PRIOR: Belief = Belief::prior(4.0);
const EXACT_VALUE: Belief = Belief::prior(0.3);

/// Log-odds below this are a close call.
const SURE: f32 = 2.0;

/// Winnow and the regression. Feature 0 is always active, and feature `i + 1` is attribute `i`.
#[derive(Clone, Debug)]
pub(crate) struct Linear {
    pub attributes: Vocabulary,
    pub beliefs: Vec<Belief>,
    pub winnow: Weights,
    pub numbers: Vocabulary,
    pub curves: Vec<Curve>,
    pub interactions: Interactions,
    /// The seat among the interactions of each feature and of each number, or 0 if it has none.
    pub seats: [Vec<u8>; 2],
    pub seated: usize,
    row: InHand,
}

#[derive(Clone, Debug, Default)]
struct InHand {
    /// The features, each once.
    active: Vec<u32>,
    /// A bit for each feature; all zero between rows.
    is_active: Vec<u64>,
    readings: Vec<(usize, Reading)>,
    /// What interacts. It is empty unless the row is like a table's.
    members: Vec<Member>,
    /// The log-odds by the plain regression, once they have been worked out.
    plain: Option<Belief>,
    /// The same with the interactions.
    log_odds: f32,
}

impl Default for Linear {
    fn default() -> Self {
        let mut winnow = Weights::infinite(Update::Demotion);
        winnow.push();
        let (attributes, numbers, curves, interactions, seated, row) = Default::default();
        let (beliefs, seats) = (vec![PRIOR], [vec![0], Vec::new()]);
        Linear { attributes, beliefs, winnow, numbers, curves, interactions, seats, seated, row }
    }
}

impl Linear {
    /// Whether the parts are sound and agree in size, as they may not in a damaged file.
    pub fn is_sound(&self) -> bool {
        [self.beliefs.len(), self.winnow.len(), self.seats[0].len()] == [self.len() + 1; 3]
            && [self.curves.len(), self.seats[1].len()] == [self.numbers.len(); 2]
            && self.numbers.len() <= MOST_NUMBERS
            && self.beliefs.iter().all(Belief::is_sound)
            && self.curves.iter().all(Curve::is_sound)
            && self.winnow.is_sound()
            && self.interactions.is_sound(self.seated)
    }

    /// The number of attributes that have weights.
    pub fn len(&self) -> usize {
        self.attributes.len()
    }

    /// Takes a row in hand. Attributes and numbers without weights are passed over.
    pub fn look_up(&mut self, row: Attributes) {
        self.row.active.clear();
        self.row.active.push(0);
        self.attributes.find_all(row, |number| self.row.active.push(number + 1));
        self.finish_row(row);
    }

    /// Takes a row in hand, and gives weights to the attributes and numbers that have none.
    pub fn admit(&mut self, row: Attributes) {
        for (name, _) in row.numbers() {
            if self.numbers.len() < MOST_NUMBERS
                && name.len() <= LONGEST_NAME
                && self.numbers.insert(name) as usize == self.curves.len()
            {
                self.curves.push(Curve::default());
                let seat = self.next_seat();
                self.seats[1].push(seat);
            }
        }
        self.row.active.clear();
        self.row.active.push(0);
        for name in row.iter() {
            let feature = self.attributes.insert(name) + 1;
            self.row.active.push(feature);
            if feature as usize == self.beliefs.len() {
                let is_exact = self.is_exact_value(name);
                let seat = if is_exact || name.len() > LONGEST_NAME { 0 } else { self.next_seat() };
                self.beliefs.push(if is_exact { EXACT_VALUE } else { PRIOR });
                self.winnow.push();
                self.seats[0].push(seat);
            }
        }
        self.finish_row(row);
    }

    /// For weights that come without interactions: seats the first numbers and attributes, and
    /// lets the mixture start from the plain regression, which is all that has been learned.
    pub fn seat_afresh(&mut self) {
        for number in 0..self.numbers.len() {
            self.seats[1][number] = self.next_seat();
        }
        for attribute in 0..self.len() {
            let name = self.attributes.name(attribute);
            if split_number(name).is_none() && name.len() <= LONGEST_NAME {
                self.seats[0][attribute + 1] = self.next_seat();
            }
        }
        self.interactions.mixer.means = vec![1.0, 0.0, 0.0];
    }

    fn is_exact_value(&self, name: &str) -> bool {
        let is_number = |(key, _): (&str, &str)| self.numbers.get(key.as_bytes()).is_some();
        !self.curves.is_empty()
            && name.ends_with(|c: char| c.is_ascii_digit())
            && name.rsplit_once('=').is_some_and(is_number)
    }

    fn next_seat(&mut self) -> u8 {
        if self.seated + 1 == SEATS {
            return 0;
        }
        self.interactions.push();
        self.seated += 1;
        self.seated as u8
    }

    fn finish_row(&mut self, row: Attributes) {
        let InHand { active, is_active, readings, plain, .. } = &mut self.row;
        is_active.resize(self.attributes.len() / 64 + 1, 0);
        active.retain(|&feature| {
            let (word, bit) = (&mut is_active[feature as usize / 64], 1 << (feature % 64));
            std::mem::replace(word, *word | bit) & bit == 0
        });
        active.iter().for_each(|&feature| is_active[feature as usize / 64] = 0);

        readings.clear();
        let mut is_read = [0u64; MOST_NUMBERS / 64];
        for (name, value) in row.numbers() {
            let Some(number) = self.numbers.get(name.as_bytes()) else { continue };
            let (word, bit) = (&mut is_read[number as usize / 64], 1 << (number % 64));
            if std::mem::replace(word, *word | bit) & bit == 0 {
                readings.push((number as usize, self.curves[number as usize].read(value)));
            }
        }
        *plain = None;
    }

    /// The log-odds of the row in hand.
    fn log_odds(&mut self) -> f32 {
        let InHand { active, readings, members, plain, .. } = &mut self.row;
        let names = active.iter().map(|&feature| self.beliefs[feature as usize]);
        let numbers = readings.iter().map(|(n, reading)| self.curves[*n].log_odds(reading));
        let plain = plain.insert(names.sum::<Belief>() + numbers.sum()).moderated();

        // In text most words have no seat, and pairs of the few that do are not worth the work. A
        // number counts twice, for its exact value has none.
        members.clear();
        let seat = |feature: &u32| usize::from(self.seats[0][*feature as usize]);
        let seated = active.iter().filter(|feature| seat(feature) > 0);
        let numbers = readings.iter().filter(|(number, _)| self.seats[1][*number] > 0);
        let weight = seated.clone().count() + 2 * numbers.clone().count();
        if 3 * weight <= 2 * (active.len() - 1 + readings.len()) {
            return plain;
        }
        members.extend(seated.map(|feature| Member {
            seat: seat(feature),
            value: 1.0,
            piece: None,
            significance: self.beliefs[*feature as usize].significance(),
        }));
        members.extend(numbers.map(|&(number, Reading { score, piece, .. })| Member {
            seat: self.seats[1][number].into(),
            value: score,
            piece: Some((number, piece)),
            significance: self.curves[number].slope.significance()
                + self.curves[number].knots[piece].significance(),
        }));
        self.interactions.log_odds(members, plain)
    }

    pub fn regression_predicts(&mut self) -> bool {
        self.row.log_odds = self.log_odds();
        self.row.log_odds > 0.0
    }

    /// Whether the regression, when it was last asked, was far from sure of `label`.
    pub fn doubted(&self, label: bool) -> bool {
        self.row.log_odds * if label { 1.0 } else { -1.0 } < SURE
    }

    pub fn winnow_predicts(&self) -> bool {
        self.winnow.predict(&self.row.active)
    }

    pub fn update_regression(&mut self, label: bool, importance: f32) {
        if self.row.plain.is_none() {
            self.log_odds();
        }
        let InHand { active, readings, members, plain, .. } = &self.row;
        let step = plain.unwrap_or_default().step(label, importance);
        active.iter().for_each(|&feature| self.beliefs[feature as usize].learn(1.0, step));
        readings.iter().for_each(|(number, reading)| self.curves[*number].learn(reading, step));
        if !members.is_empty() {
            self.interactions.learn(label, importance);
        }
    }

    /// Winnow predicts the row in hand, which must have been admitted, and learns its label.
    pub fn winnow_trial(&mut self, label: bool) -> bool {
        let prediction = self.winnow_predicts();
        if prediction != label {
            self.winnow.correct(&self.row.active, label);
        }
        prediction
    }

    /// After a change: the weights that are in most rows, and so have settled, may move again.
    pub fn unsettle(&mut self) {
        self.curves.iter_mut().for_each(Curve::unsettle);
        self.interactions.unsettle();
    }

    /// Forgets the least useful attributes if they all take more than `bytes`, and says whether it did.
    pub fn shrink_to(&mut self, bytes: usize) -> bool {
        // Names are copied while they are sorted out, so they count twice.
        let cost = |count: usize, text_len: usize| count * BYTES_EACH + 2 * text_len;
        if cost(self.len(), self.attributes.text_len()) <= bytes {
            return false;
        }
        let usefulness = |number: u32| (self.beliefs[number as usize + 1].significance(), number);
        let mut ranking = (0..self.len() as u32).map(usefulness).collect_vec();
        ranking.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
        // Going down to half makes this rare.
        let (mut keep, mut spent) = (vec![false; self.len()], 0);
        for number in ranking.into_iter().map(|(_, number)| number as usize) {
            spent += cost(1, self.attributes.name(number).len());
            keep[number] = spent <= bytes / 2 || self.seats[0][number + 1] > 0;
        }
        let kept = || {
            let mut features = std::iter::once(&true).chain(&keep);
            move || features.next() == Some(&true)
        };
        let (mut beliefs, mut seats) = (kept(), kept());
        self.beliefs.retain(|_| beliefs());
        self.seats[0].retain(|_| seats());
        self.winnow.retain(kept());
        self.attributes.retain(&keep);
        true
    }

    /// Up to `count` attributes and numbers whose weights are furthest from chance.
    pub fn weightiest(&self, count: usize) -> Vec<Weighty> {
        let belief = |number: usize| self.beliefs[number + 1];
        let is_sure = |belief: Belief| belief.significance() >= 4.0;
        let names = (0..self.len()).filter(|&number| is_sure(belief(number)));
        let names = names.map(|number| (belief(number), self.attributes.name(number), None));
        let numbers = self.curves.iter().zip(self.numbers.names());
        let numbers = numbers.map(|(curve, name)| (curve.rise(), name, Some(curve.scale.variance)));
        let sure = names.chain(numbers.filter(|(rise, ..)| is_sure(*rise)));
        let best =
            sure.k_largest_by(count, |a, b| a.0.significance().total_cmp(&b.0.significance()));
        let weighty = |(belief, name, variance): (Belief, &str, Option<f64>)| Weighty {
            attribute: name.to_owned(),
            weight: belief.mean,
            per: variance.map(f64::sqrt),
        };
        best.map(weighty).collect()
    }
}
