//! Ctrl-Z, and a clock for runs that does not count the time spent suspended.

use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};
use std::time::{Duration, Instant};
use std::{mem, ptr, thread};

use rustix::process::{Signal, getpgid, getpgrp, getpid, kill_process};

use super::GLANCE;
use super::descendants::Family;
use super::group::{self, GOING, Ids};

/// A [`Stopwatch`] is read at every [`GLANCE`]. If far more has passed, then this process stood
/// still unawares: the machine slept, a container was paused, or SIGSTOP came.
const LONGEST_STEP: Duration = Duration::from_millis(250);

/// The time spent in [`suspend`] so far. It is locked meanwhile, so none reads it too early.
static SUSPENDED: Mutex<Duration> = Mutex::new(Duration::ZERO);

/// Does what Ctrl-Z should: stops every run of this process and then the process itself, and when
/// that is continued, continues them. The terminal cannot, as runs have process groups of their own.
///
/// Call it on SIGTSTP, but not from within the signal handler.
pub fn suspend() {
    let going = hold_back_starts();
    let mut suspended = SUSPENDED.lock().unwrap_or_else(PoisonError::into_inner);
    let (began, family) = (Instant::now(), Family::read());
    let groups: Vec<_> = going.iter().flat_map(|ids| ids.groups(&family)).collect();
    group::signal(&groups, Signal::STOP);
    // The guards stay awake, in case this process is killed and never continued.
    going.iter().for_each(|ids| _ = kill_process(ids.guard, Signal::CONT));
    stop_this_process();
    group::signal(&groups, Signal::CONT);
    *suspended += began.elapsed();
}

/// Waits for any run that is being started, and lets no other start.
fn hold_back_starts() -> MutexGuard<'static, Vec<Ids>> {
    loop {
        match GOING.try_lock() {
            Ok(going) => return going,
            Err(TryLockError::Poisoned(going)) => return going.into_inner(),
            Err(TryLockError::WouldBlock) => thread::sleep(GLANCE),
        }
        // Ctrl-Z can reach a new child just before it leaves our process group. It then stops short
        // of its exec, for which the thread that holds the lock is waiting.
        for &child in Family::read().children(getpid()) {
            if getpgid(Some(child)).is_ok_and(|group| group != getpgrp()) {
                let _ = kill_process(child, Signal::CONT);
            }
        }
    }
}

/// SIGTSTP's default action. Unlike SIGSTOP, it does nothing where no shell is there to undo it.
fn stop_this_process() {
    // SAFETY: all zeros are a valid `sigaction`, which is SIG_DFL, and the old one is put back.
    unsafe {
        let (default, mut handler): (libc::sigaction, libc::sigaction) = mem::zeroed();
        libc::sigaction(libc::SIGTSTP, &default, &mut handler);
        libc::raise(libc::SIGTSTP);
        libc::sigaction(libc::SIGTSTP, &handler, ptr::null_mut());
    }
}

/// The time that a run has had.
pub(super) struct Stopwatch {
    last: (Instant, Duration),
    counted: Duration,
}

impl Stopwatch {
    pub fn start() -> Stopwatch {
        Stopwatch { last: now(), counted: Duration::ZERO }
    }

    pub fn read(&mut self) -> Duration {
        let (before, suspended_before) = mem::replace(&mut self.last, now());
        let step = (self.last.0 - before).saturating_sub(self.last.1 - suspended_before);
        self.counted += step.min(LONGEST_STEP);
        self.counted
    }
}

/// The time, and how long this process has been suspended by then.
fn now() -> (Instant, Duration) {
    let suspended = SUSPENDED.lock().unwrap_or_else(PoisonError::into_inner);
    (Instant::now(), *suspended)
}
