//! Weighted majority over the experts (Littlestone and Warmuth 1994).

/// No expert falls further behind than this many mistakes, so each can come back.
const MOST_LAG: u8 = 24;

/// An expert this far behind has too little weight to matter.
pub(super) const OUT: i32 = MOST_LAG as i32 / 2;

/// The places of the experts, in the order in which they settle a tie.
pub(crate) const RULES: usize = 0;
pub(crate) const HUNCH: usize = 1;
pub(crate) const REGRESSION: usize = 2;
pub(crate) const WINNOW: usize = 3;

/// What each expert predicts, if it was asked.
pub(crate) type Opinions = [Option<bool>; 4];

/// How many more mistakes each expert has made than the best. Each one halves its weight.
#[derive(Clone, Debug)]
pub(crate) struct Vote {
    pub lags: [u8; 4],
}

impl Default for Vote {
    /// The rules and the hunch come from one fit and often agree, so they start with half a vote each.
    fn default() -> Self {
        Vote { lags: [1, 1, 0, 0] }
    }
}

impl Vote {
    #[inline]
    pub fn majority(&self, opinions: Opinions) -> bool {
        let [ones, zeros] = [true, false].map(|label| opinions.contains(&Some(label)));
        if ones != zeros {
            return ones;
        }
        let weight = |lag: u8| 1 << MOST_LAG.saturating_sub(lag);
        let votes = opinions
            .into_iter()
            .zip(self.lags)
            .filter_map(|(opinion, lag)| Some((opinion?, weight(lag))));
        match votes.clone().map(|(one, weight)| if one { weight } else { -weight }).sum::<i32>() {
            0 => votes.min_by_key(|&(_, weight)| -weight).is_some_and(|(opinion, _)| opinion),
            margin => margin > 0,
        }
    }

    /// Halves the weight of each expert that is `wrong`.
    #[inline]
    pub fn update(&mut self, wrong: [bool; 4]) {
        if wrong == [false; 4] {
            return;
        }
        for (lag, wrong) in self.lags.iter_mut().zip(wrong) {
            *lag = lag.saturating_add(u8::from(wrong));
        }
        let least = self.lags.into_iter().fold(u8::MAX, u8::min);
        self.lags = self.lags.map(|lag| (lag - least).min(MOST_LAG));
    }

    pub fn is_out(&self, expert: usize) -> bool {
        i32::from(self.lags[expert]) >= OUT
    }

    /// Whether `expert` is not far behind `rival`.
    pub fn keeps_up(&self, expert: usize, rival: usize) -> bool {
        self.lag(expert, rival) < OUT
    }

    /// How many more mistakes `expert` has made of late than `rival`.
    pub fn lag(&self, expert: usize, rival: usize) -> i32 {
        i32::from(self.lags[expert]) - i32::from(self.lags[rival])
    }
}
