//! The one test behind every repeat: how many runs it takes to rule an outcome out.
//!
//! A configuration is run again until the outcome shows, or until it would have stayed hidden so
//! long only with a chance under the tolerance. This is Wald's sequential test, against the
//! hypothesis that the outcome never shows.

/// No test takes more runs than this, however rare the outcome.
const MOST_TRIES: usize = 1000;

/// What is known of how often an outcome shows, as counts of the runs in which it could.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rate {
    shown: f64,
    hidden: f64,
}

impl Rate {
    /// An outcome that shows in every run.
    pub const ALWAYS: Rate = Rate::known(1.0);
    /// One that shows in every other run: a pass, a verdict, or what a person says will happen.
    pub const EVEN: Rate = Rate::known(0.5);
    /// A failure of which nothing more is known is looked for as if it showed in one run of five.
    pub const RARE: Rate = Rate::known(0.2);

    pub const fn known(rate: f64) -> Rate {
        Rate { shown: 1e9 * rate, hidden: 1e9 * (1.0 - rate) }
    }

    /// By Laplace's rule of succession, which allows for the luck of a small sample.
    pub fn observed(shown: usize, hidden: usize) -> Rate {
        Rate { shown: shown as f64 + 1.0, hidden: hidden as f64 + 1.0 }
    }

    pub fn mean(self) -> f64 {
        self.shown / (self.shown + self.hidden)
    }

    /// For each number of runs from 0, the chance that it hides in them all.
    pub fn hiding(self) -> impl Iterator<Item = f64> {
        (0..MOST_TRIES).scan(1.0, move |chance, tries| {
            let hidden = self.hidden + tries as f64;
            let next =
                *chance * if self.hidden > 0.0 { hidden / (self.shown + hidden) } else { 0.0 };
            Some(std::mem::replace(chance, next))
        })
    }

    /// The fewest runs in which it hides with a chance of `tolerance` at most.
    pub fn tries(self, tolerance: f64) -> usize {
        self.hiding().take_while(|&chance| chance > tolerance * 1.0001).count()
    }

    /// The runs of a quick look, on which no claim rests.
    pub fn glance(self) -> usize {
        self.tries(0.1)
    }

    /// [`Rate::tries`] for a configuration that has failed `again` more times since the failure that is in
    /// question, where any run may fail by accident at the rate `stray`.
    pub fn tries_after(self, again: usize, stray: f64, tolerance: f64) -> usize {
        self.tries(tolerance * (stray / self.mean()).min(1.0).powi(again as i32))
    }
}

/// The bits in the toss of a coin that shows heads with the chance `p`.
pub fn entropy(p: f64) -> f64 {
    if p <= 0.0 || p >= 1.0 { 0.0 } else { -p * p.log2() - (1.0 - p) * (1.0 - p).log2() }
}
