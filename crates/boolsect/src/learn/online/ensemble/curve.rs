//! What one named number adds to the log-odds, whatever its unit.

use super::regression::{Belief, Step};

/// A number's range is cut into so many pieces, which normal values fill about equally.
pub(crate) const PIECES: usize = 8;

/// The prior variances of the slope and of the height at a knot.
const SLOPE: f32 = 1.0;
const KNOT: f32 = 0.5;

/// No value counts as more standard deviations from the mean than this.
const FURTHEST: f64 = 5.0;

/// After the first so many values, none moves the scale as if it were more deviations out than this.
const FIRST_VALUES: f64 = 16.0;
const WILD: f64 = 20.0;

/// The mean and the variance are averages over about this many values at most.
const MEMORY: f64 = 65_536.0;

/// The running mean and variance of a number.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Scale {
    pub count: f64,
    pub mean: f64,
    pub variance: f64,
}

/// A straight line in the standard score, plus a broken line through evenly filled pieces.
#[derive(Clone, Debug)]
pub(crate) struct Curve {
    pub scale: Scale,
    pub slope: Belief,
    pub knots: [Belief; PIECES + 1],
}

/// One value, as a curve sees it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reading {
    /// The standard score.
    pub score: f32,
    /// The piece in which it lies, and how far along that.
    pub piece: usize,
    along: f32,
    /// The scale with this value in it.
    scale: Scale,
}

impl Default for Curve {
    fn default() -> Self {
        let (slope, knots) = (Belief::prior(SLOPE), [Belief::prior(KNOT); PIECES + 1]);
        Curve { scale: Scale::default(), slope, knots }
    }
}

impl Curve {
    #[inline]
    pub(super) fn read(&self, value: f64) -> Reading {
        let Scale { count, mean, variance } = self.scale;
        // Squares must not overflow, and one wild value must not flatten all the rest.
        let mut gap = value.clamp(-1e100, 1e100) - mean;
        if count >= FIRST_VALUES && variance > 0.0 && gap * gap > WILD * WILD * variance {
            gap = (WILD * variance.sqrt()).copysign(gap);
        }
        let count = (count + 1.0).min(MEMORY);
        let share = count.recip();
        let variance = (1.0 - share) * (variance + share * gap * gap);
        let score = (1.0 - share) * gap / (variance + f64::MIN_POSITIVE).sqrt();
        let scale = Scale { count, mean: mean + share * gap, variance };
        Reading::new(score.clamp(-FURTHEST, FURTHEST) as f32, scale)
    }

    #[inline]
    pub(super) fn log_odds(&self, reading: &Reading) -> Belief {
        self.slope.times(reading.score)
            + self.knots[reading.piece].times(1.0 - reading.along)
            + self.knots[reading.piece + 1].times(reading.along)
    }

    #[inline]
    pub(super) fn learn(&mut self, reading: &Reading, step: Step) {
        self.scale = reading.scale;
        self.slope.learn(reading.score, step);
        self.knots[reading.piece].learn(1.0 - reading.along, step);
        self.knots[reading.piece + 1].learn(reading.along, step);
    }

    pub(super) fn unsettle(&mut self) {
        self.slope.variance = SLOPE;
        self.knots.iter_mut().for_each(|knot| knot.variance = KNOT);
    }

    /// What one standard deviation adds to the log-odds, between one below the mean and one above.
    pub(super) fn rise(&self) -> Belief {
        let half = |score| self.log_odds(&Reading::new(score, self.scale)).times(score / 2.0);
        half(1.0) + half(-1.0)
    }

    pub fn is_sound(&self) -> bool {
        let Scale { count, mean, variance } = self.scale;
        (0.0..=MEMORY).contains(&count)
            && mean.abs() < 1e101
            && (0.0..1e202).contains(&variance)
            && self.knots.iter().chain([&self.slope]).all(Belief::is_sound)
    }
}

impl Reading {
    #[inline]
    fn new(score: f32, scale: Scale) -> Reading {
        let place = (1.0 + score / (1.0 + score * score).sqrt()) * (PIECES / 2) as f32;
        let piece = (place as usize).min(PIECES - 1);
        Reading { score, piece, along: place - piece as f32, scale }
    }
}
