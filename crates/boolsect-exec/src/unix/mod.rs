//! Everything that depends on the platform. This file watches over one run.

mod descendants;
mod group;
mod open_files;
mod scratch;
mod start;
mod suspend;

use std::io::{self, PipeReader, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::thread;
use std::time::Duration;

use boolsect::Cancel;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::retry_on_intr;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, waitid};

use crate::{Ending, Error};
use group::Group;
pub(crate) use scratch::Scratch;
pub(crate) use start::is_crlf_script;
use suspend::Stopwatch;
pub use suspend::suspend;

/// How long processes have between SIGTERM and SIGKILL.
const GRACE: Duration = Duration::from_secs(2);

/// How long a child that outlives the command, such as `tee`, may go on writing.
const LINGER: Duration = Duration::from_millis(250);

/// How often the token is looked at. Output and the command's end are seen at once.
const GLANCE: Duration = Duration::from_millis(20);

pub(crate) fn signal_name(signal: i32) -> String {
    let known = signal_hook::low_level::signal_name(signal);
    known.map_or_else(|| format!("SIG{signal}"), str::to_owned)
}

/// Runs `command` with no input and hands its stdout and stderr to `output`. When this returns, its
/// process group is dead. It gives the ending and the time taken, unless `cancel` cut the run short.
pub(crate) fn run(
    command: Command,
    timeout: Option<Duration>,
    cancel: &Cancel,
    output: &mut dyn FnMut(&[u8]),
) -> Result<Option<(Ending, Duration)>, Error> {
    let (exit, mut exit_writer) = group::alone(io::pipe).map_err(Error::Watch)?;
    let (mut group, mut child, pipe) = Group::start(command)?;
    let id = Pid::from_child(&child);

    let watched = thread::scope(|scope| {
        let waiter = thread::Builder::new().spawn_scoped(scope, move || {
            let wanted_terminal = await_exit(id);
            // Closing it would not show if a fork of this process held it too.
            let _ = exit_writer.write_all(b".");
            wanted_terminal
        });
        let waiter = match waiter {
            Ok(waiter) => waiter,
            Err(error) => {
                drop((group, child.kill()));
                return Err(error);
            }
        };
        let mut watch =
            Watch { pipe: Some(pipe), exit: Some(exit), output, stopwatch: Stopwatch::start() };
        let time = watch.until(timeout, |watch| watch.exit.is_none() || cancel.is_cancelled());
        let in_time = watch.exit.is_none();
        if !in_time {
            group.ask_to_end();
        }
        let patience = time + if in_time { LINGER } else { GRACE };
        watch.until(Some(patience), |watch| watch.pipe.is_none() && watch.exit.is_none());
        drop(group);
        // It may have moved to a group that is not ours to kill.
        let _ = child.kill();
        Ok((time, in_time, waiter.join().unwrap_or(false)))
    });

    let status = child.wait().map_err(Error::Watch)?;
    let (time, in_time, wanted_terminal) = watched.map_err(Error::Watch)?;
    if wanted_terminal {
        return Err(Error::Terminal);
    }
    // A signal meant for all of us, at Ctrl-C or shutdown, says nothing about the configuration.
    // The pause lets it reach us too, so that a worker that is going down reports nothing.
    let shared = [Signal::HUP, Signal::INT, Signal::KILL, Signal::TERM];
    let shared = shared.iter().any(|s| status.signal() == Some(s.as_raw()));
    if in_time && shared {
        thread::sleep(LINGER);
    }
    let ending = match (status.code(), status.signal()) {
        _ if (shared || !in_time) && cancel.is_cancelled() => return Ok(None),
        _ if !in_time => Ending::TimedOut,
        (Some(code), _) => Ending::Exit(code),
        (None, signal) => Ending::Signal(signal_name(signal.unwrap_or(0))),
    };
    Ok(Some((ending, time)))
}

/// Waits until the child has exited, without reaping it, so that its id cannot be reused while we
/// may still signal it. Returns true early if it is stopped for using the terminal.
fn await_exit(child: Pid) -> bool {
    let options = WaitIdOptions::EXITED | WaitIdOptions::STOPPED | WaitIdOptions::NOWAIT;
    loop {
        let status = retry_on_intr(|| waitid(WaitId::Pid(child), options)).ok().flatten();
        let Some(signal) = status.and_then(|status| status.stopping_signal()) else { return false };
        if [Signal::TTIN, Signal::TTOU].iter().any(|s| signal == s.as_raw()) {
            return true;
        }
        // There is no waiting for the exit alone: macOS reports a stop even when not asked to.
        thread::sleep(GLANCE);
    }
}

/// The two things to wait for. Each is `None` once it has closed.
struct Watch<'a> {
    pipe: Option<PipeReader>,
    exit: Option<PipeReader>,
    output: &'a mut dyn FnMut(&[u8]),
    stopwatch: Stopwatch,
}

impl Watch<'_> {
    /// Passes output on until it is `done` or the run has taken `limit`. Gives the time taken.
    fn until(&mut self, limit: Option<Duration>, done: impl Fn(&Self) -> bool) -> Duration {
        let mut buffer = vec![0; 64 << 10];
        let glance = Timespec { tv_sec: 0, tv_nsec: GLANCE.subsec_nanos().into() };
        loop {
            let time = self.stopwatch.read();
            if done(self) || limit.is_some_and(|limit| time >= limit) {
                return time;
            }
            let open = [&self.pipe, &self.exit].into_iter().flatten();
            let mut fds: Vec<_> = open.map(|fd| PollFd::new(fd, PollFlags::IN)).collect();
            // If a signal interrupts it, nothing is ready and the loop goes round.
            let _ = poll(&mut fds, Some(&glance));
            let ready: Vec<bool> = fds.iter().map(|fd| !fd.revents().is_empty()).collect();
            if ready.last() == Some(&true) {
                self.exit = None;
            }
            if let (Some(pipe), Some(true)) = (&mut self.pipe, ready.first()) {
                match pipe.read(&mut buffer) {
                    Ok(count @ 1..) => (self.output)(&buffer[..count]),
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    _ => self.pipe = None,
                }
            }
        }
    }
}
