//! Room for many runs under the limit on open files, which is 1,024 on Linux and 256 on macOS.

use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::OnceLock;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::Settings;

/// The most files that a run holds open in this process.
const FILES_A_RUN: u64 = 6;

/// The limit that the user set, once it has been raised.
static USUAL: OnceLock<Rlimit> = OnceLock::new();

/// Raises the soft limit if so many `runs` could use half of it. `command` still gets the usual
/// one, as its verdict may depend on it.
pub(super) fn make_room(runs: usize, command: &mut Command) {
    let limit = getrlimit(Resource::Nofile);
    if let (None, Some(soft)) = (USUAL.get(), limit.current)
        && runs as u64 * FILES_A_RUN > soft / 2
    {
        // Not simply the hard limit: macOS has none, and yet refuses more than 10,240.
        let enough = soft + Settings::MOST_JOBS as u64 * FILES_A_RUN;
        let current = Some(enough.min(limit.maximum.unwrap_or(u64::MAX)));
        if setrlimit(Resource::Nofile, Rlimit { current, ..limit }).is_ok() {
            USUAL.get_or_init(|| limit);
        }
    }
    if let Some(&usual) = USUAL.get() {
        // SAFETY: between fork and exec this makes one system call, and neither locks nor allocates.
        unsafe { command.pre_exec(move || Ok(setrlimit(Resource::Nofile, usual)?)) };
    }
}
