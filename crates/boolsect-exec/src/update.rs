//! What is known of a search while it is at work.

use std::fmt;
use std::time::Duration;

use boolsect::explain::Progress;

use crate::Record;

/// What the observer of a search is told. It prints as the work that is left.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Update<'a> {
    /// What the current stage of a source looks for.
    pub stage: Option<&'a str>,
    /// Where the search stands.
    pub progress: &'a Progress,
    /// The runs that have finished since the last update.
    pub finished: &'a [Record],
    /// How many runs are going.
    pub running: usize,
    /// About how long the remaining runs will take.
    pub time_left: Option<Duration>,
}

impl fmt::Display for Update<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let &Progress { runs_left, estimated, checking, suspects, .. } = self.progress;
        match (checking, suspects) {
            _ if self.running == 0 && runs_left == 0 => return f.write_str("done"),
            (true, _) => f.write_str("checking")?,
            (false, 0 | 1) => f.write_str("searching")?,
            (false, suspects) => write!(f, "{suspects} suspects")?,
        }
        if self.progress.mostly_untestable {
            f.write_str(", and most runs cannot tell")?;
        } else if estimated {
            write!(f, ", about {runs_left} more")?;
        }
        match self.time_left.map_or(0, |time| time.as_secs()) {
            0..2 => Ok(()),
            seconds @ 2..120 => write!(f, " ({seconds} s)"),
            seconds @ 120..7200 => write!(f, " ({} min)", (seconds + 30) / 60),
            seconds => write!(f, " ({} h)", (seconds + 1800) / 3600),
        }
    }
}
