//! The effects of changes on a number, as factors.

use std::fmt;

use serde::Serialize;

use super::formula::Cause;
use crate::explain::isolate::Estimate;
use crate::explain::options::Worse;

/// The standard errors on each side of a 95% interval, with a margin for noise that is estimated too.
const INTERVAL: f64 = 2.2;

/// What some settings do to the number of the passing end, beyond the effects of any part of them.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Effect {
    /// The settings, which have this effect only all together.
    pub when: Cause,
    /// What the number is multiplied by.
    pub factor: f64,
    /// An interval that holds the true factor about 95 times in 100.
    pub interval: [f64; 2],
}

impl Effect {
    pub(super) fn new(
        when: Cause,
        Estimate { size, error }: Estimate,
        worse: Option<Worse>,
    ) -> Effect {
        let size = if worse == Some(Worse::Less) { -size } else { size };
        let interval = [size - INTERVAL * error, size + INTERVAL * error].map(f64::exp);
        Effect { when, factor: size.exp(), interval }
    }

    /// Its factor with the interval, such as `×1.30 (1.24 to 1.37)`.
    pub fn size(&self) -> impl fmt::Display {
        let Effect { factor, interval: [low, high], .. } = *self;
        let digits = if (factor - 1.0).abs() < 0.05 || factor < 0.1 { 3 } else { 2 };
        fmt::from_fn(move |f| {
            write!(f, "×{factor:.digits$}")?;
            if low < high { write!(f, " ({low:.digits$} to {high:.digits$})") } else { Ok(()) }
        })
    }
}
