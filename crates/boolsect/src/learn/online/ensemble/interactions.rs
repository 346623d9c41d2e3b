//! Two regressions for rows that, as in a table, draw on few attributes: one knows how their
//! weights go together, and one weighs their pairs. A third, small one mixes them with the plain one.

use super::curve::PIECES;
use super::joint::{Feature, Joint};
use super::regression::Belief;

/// The first so many attributes and numbers get a seat here, after the constant's.
pub(crate) const SEATS: usize = 256;

/// The first so many seats are in the joint regression, whose work goes with their square.
const JOINT_SEATS: usize = 128;

/// The first so many numbers are also paired by the piece of their range, as if it were a category.
const PIECED: usize = 24;

/// A pair is of two sides: seats, and after them the pieces of each number in turn.
pub(crate) const SIDES: usize = SEATS + PIECED * PIECES;

/// Only so many members of a row are paired: those whose own weights are surest.
const MOST_PAIRED: usize = 12;

/// The prior of a joint weight, and of a pair's weight. A pair's value shrinks as rows grow longer.
const JOINT: Belief = Belief::prior(2.0);
pub(crate) const PAIR: Belief = Belief::prior(6.0);

/// The prior of each regression's share in the mixture.
const SHARE: Belief = Belief { mean: 1.0 / 3.0, variance: 0.1 };

/// A label that was foreseen more closely than this teaches too little for the work.
const NEGLIGIBLE: f32 = 0.005;

/// An attribute or a number of the row in hand.
#[derive(Clone, Copy, Debug)]
pub(super) struct Member {
    pub seat: usize,
    /// 1, or a number's standard score.
    pub value: f32,
    /// For a number: which one it is, and in which piece of its range.
    pub piece: Option<(usize, usize)>,
    pub significance: f32,
}

#[derive(Clone, Debug)]
pub(crate) struct Interactions {
    pub joint: Joint,
    /// The weights of the pairs, each at its [`place`].
    pub pairs: Vec<Belief>,
    pub mixer: Joint,
    row: InHand,
}

/// The features of the row in hand, and what the joint regression, the pairs and the mixer make of it.
#[derive(Clone, Debug, Default)]
struct InHand {
    features: [Vec<Feature>; 3],
    log_odds: [Belief; 3],
    gains: [Vec<f32>; 2],
}

/// Where the weight of a pair of sides lies.
#[inline]
pub(crate) fn place(a: usize, b: usize) -> usize {
    a.max(b) * (a.max(b) + 1) / 2 + a.min(b)
}

impl Default for Interactions {
    fn default() -> Self {
        let (mut joint, pairs) = (Joint::default(), vec![PAIR; place(SIDES, 0)]);
        joint.push(JOINT);
        Interactions { joint, pairs, mixer: mixer(), row: InHand::default() }
    }
}

fn mixer() -> Joint {
    let mut mixer = Joint::default();
    (0..3).for_each(|_| mixer.push(SHARE));
    mixer
}

impl Interactions {
    /// Makes room for one more seat.
    pub(super) fn push(&mut self) {
        if self.joint.means.len() < JOINT_SEATS {
            self.joint.push(JOINT);
        }
    }

    /// Takes in hand a row to which the plain regression gives the log-odds `plain`, and returns
    /// better ones.
    pub(super) fn log_odds(&mut self, members: &mut Vec<Member>, plain: f32) -> f32 {
        let InHand { features: [singles, pairs, opinions], log_odds, gains } = &mut self.row;
        singles.clear();
        let seated = members.iter().map(|member| (member.seat, member.value));
        singles.extend(seated.filter(|&(seat, _)| seat < JOINT_SEATS).chain([(0, 1.0)]));
        log_odds[0] = self.joint.log_odds(singles, &mut gains[0]);

        pairs.clear();
        pairs.extend(members.iter().map(square));
        if members.len() > MOST_PAIRED {
            // The bits of floats that are not negative are in the same order as the floats.
            let rank = |member: &Member| (!member.significance.to_bits(), member.seat);
            members.select_nth_unstable_by_key(MOST_PAIRED, rank);
            members.truncate(MOST_PAIRED);
        }
        pair_up(members, pairs);
        // Pairs learn only what the plain regression leaves unexplained.
        let by_pairs: Belief = pairs.iter().map(|&(pair, x)| self.pairs[pair].times(x)).sum();
        log_odds[1] = by_pairs + Belief { mean: plain, variance: 0.0 };

        opinions.clear();
        let all = [plain, log_odds[0].moderated(), log_odds[1].moderated()];
        opinions.extend(all.into_iter().map(|opinion| opinion.clamp(-8.0, 8.0)).enumerate());
        log_odds[2] = self.mixer.log_odds(opinions, &mut gains[1]);
        log_odds[2].mean
    }

    /// Learns the label of the row in hand.
    pub(super) fn learn(&mut self, label: bool, importance: f32) {
        let InHand { features, log_odds, gains } = &self.row;
        let steps = log_odds.map(|log_odds| log_odds.step(label, importance));
        let teaches = steps.map(|step| step.slope.abs() > NEGLIGIBLE * importance.min(1.0));
        if teaches[0] {
            self.joint.learn(&features[0], log_odds[0].variance, &gains[0], steps[0]);
        }
        if teaches[1] {
            features[1].iter().for_each(|&(pair, x)| self.pairs[pair].learn(x, steps[1]));
        }
        self.mixer.learn(&features[2], log_odds[2].variance, &gains[1], steps[2]);
    }

    /// Keeps the weights, and doubts them as much as at the start. The mixture starts afresh.
    pub(super) fn unsettle(&mut self) {
        let means = std::mem::take(&mut self.joint).means;
        means.into_iter().for_each(|mean| self.joint.push(Belief { mean, ..JOINT }));
        self.pairs.iter_mut().for_each(|pair| pair.variance = PAIR.variance);
        self.mixer = mixer();
    }

    /// Whether it is sound, and has so many `seats` besides the constant's.
    pub(super) fn is_sound(&self, seats: usize) -> bool {
        [self.joint.means.len(), self.mixer.means.len()] == [JOINT_SEATS.min(seats + 1), 3]
            && self.joint.is_sound()
            && self.mixer.is_sound()
            && self.pairs.iter().all(Belief::is_sound)
    }
}

/// A member paired with itself. For a number, that is how far from usual it is, on either side.
fn square(member: &Member) -> Feature {
    let value = if member.piece.is_some() { member.value * member.value - 1.0 } else { 1.0 };
    (place(member.seat, member.seat), value / 4.0)
}

/// Adds the products of the values of `members`, two by two, and the pairs of their categories.
fn pair_up(members: &[Member], pairs: &mut Vec<Feature>) {
    let scale = (members.len() as f32).sqrt().recip();
    let category = |member: &Member| match member.piece {
        Some((number, piece)) => (number < PIECED).then(|| SEATS + number * PIECES + piece),
        None => Some(member.seat),
    };
    for (i, a) in members.iter().enumerate() {
        let value = scale * a.value;
        pairs.extend(members[..i].iter().map(|b| (place(a.seat, b.seat), value * b.value)));
        if let Some(side) = category(a).filter(|_| a.piece.is_some()) {
            // Each pair of two numbers is taken once, when the later of them is `a`.
            let later = members[i..].iter().filter(|b| b.piece.is_none());
            let others = members[..i].iter().chain(later).filter_map(category);
            pairs.extend(others.map(|other| (place(side, other), scale)));
        }
    }
}
