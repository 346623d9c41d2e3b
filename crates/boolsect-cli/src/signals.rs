//! What Ctrl-C and its kin do to a command that has something to save or to show first.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{io, mem, ptr, thread};

use boolsect::Cancel;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGTSTP};
use signal_hook::{flag, iterator, low_level};

use crate::Exit;

/// A Ctrl-C so soon after the first is the same one, passed on by a wrapper such as `timeout`.
const ECHO: Duration = Duration::from_millis(100);

/// The signals that ask the program to stop, caught.
pub struct Signals {
    /// The first of them cancels this.
    pub cancel: Cancel,
    released: Arc<AtomicBool>,
}

impl Signals {
    /// From now on Ctrl-C, SIGTERM and SIGHUP only cancel the token, but a second Ctrl-C ends the
    /// program at once. Ctrl-Z suspends the runs too.
    pub fn catch() -> io::Result<Signals> {
        let [caught, released] = [false; 2].map(|set| Arc::new(AtomicBool::new(set)));
        // `nohup` works by leaving SIGHUP ignored.
        for signal in [SIGINT, SIGTERM].into_iter().chain(unless_ignored(SIGHUP)) {
            flag::register_conditional_shutdown(
                signal,
                Exit::Interrupted as i32,
                released.clone(),
            )?;
            // Set by the handler itself, and so before any other effect of the signal can be seen.
            flag::register(signal, caught.clone())?;
        }
        let signals = iterator::Signals::new([SIGINT].into_iter().chain(unless_ignored(SIGTSTP)))?;
        thread::Builder::new().stack_size(256 << 10).spawn(move || attend(signals))?;
        Ok(Signals { cancel: Cancel::when(move || caught.load(Relaxed)), released })
    }

    /// From now on they end the program again, for when there is nothing left to save.
    pub fn release(self) {
        self.released.store(true, Relaxed);
    }
}

/// Does what a signal handler may not, whatever the other threads are busy with.
fn attend(mut signals: iterator::Signals) {
    let mut first = None;
    for signal in &mut signals {
        if signal == SIGTSTP {
            boolsect_exec::suspend();
        } else if first.get_or_insert_with(Instant::now).elapsed() > ECHO {
            low_level::exit(Exit::Interrupted as i32);
        }
    }
}

fn unless_ignored(signal: i32) -> Option<i32> {
    // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only reads.
    let ignored = unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    };
    (!ignored).then_some(signal)
}
