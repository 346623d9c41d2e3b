//! The processes of a run, which end together, and the list of the runs that are going.

use std::io::{self, PipeReader, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustix::process::{Pid, Signal, kill_process_group};

use super::descendants::Family;
use super::open_files;
use super::start::remedy;
use crate::Error;

/// Leads each run's process group, and kills it if its stdin closes. That happens however this
/// process dies, even by SIGKILL. It is also told the command's id, for commands such as `timeout`
/// that start a group of their own.
const GUARD: &str =
    "trap '' HUP INT TERM TTIN TTOU; read id; read _; kill -s KILL -- ${id:+-$id} 0";

/// The runs of this process. No pipe is made and no process started without this lock: macOS marks
/// a pipe as close-on-exec only after making it, and a process started in between would inherit it.
pub(super) static GOING: Mutex<Vec<Ids>> = Mutex::new(Vec::new());

/// The two processes that a run starts with. Neither is reaped while it is [`GOING`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Ids {
    pub guard: Pid,
    pub command: Pid,
}

impl Ids {
    /// The run's own process group, and any that its processes have started.
    pub fn groups(self, family: &Family) -> Vec<Pid> {
        [self.guard, self.command].into_iter().chain(family.leaders_under(self.command)).collect()
    }
}

fn going() -> MutexGuard<'static, Vec<Ids>> {
    GOING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Makes a pipe or starts a process, while no other thread does.
pub(super) fn alone<T>(work: impl FnOnce() -> T) -> T {
    let _going = going();
    work()
}

/// Starts a shell in a process group of its own, with a pipe from this process as its input.
pub(super) fn start_shell(script: &str, setup: impl FnOnce(&mut Command)) -> io::Result<Child> {
    let mut shell = Command::new("/bin/sh");
    setup(shell.args(["-c", script]).process_group(0));
    shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
}

/// The processes of one run. Dropping it kills them.
pub(super) struct Group {
    guard: Child,
    ids: Ids,
    groups: Vec<Pid>,
}

impl Group {
    /// Starts `command`, and gives the pipe that its stdout and stderr go to. It is taken by value,
    /// as it holds that pipe open until it is dropped.
    pub fn start(mut command: Command) -> Result<(Group, Child, PipeReader), Error> {
        let mut going = going();
        open_files::make_room(going.len() + 1, &mut command);
        let (pipe, output) = io::pipe().map_err(Error::Watch)?;
        command.stdin(Stdio::null()).stderr(output.try_clone().map_err(Error::Watch)?);
        let mut guard = start_shell(GUARD, |shell| _ = shell.env_clear()).map_err(Error::Watch)?;
        let child = command.stdout(output).process_group(guard.id() as i32).spawn();
        let child = child.map_err(|cause| {
            let _ = guard.kill().and_then(|()| guard.wait());
            let program = command.get_program().to_string_lossy().into_owned();
            Error::Start { program, remedy: remedy(&cause), cause }
        })?;
        // A guard that the command has already killed needs no telling.
        let line = format!("{}\n", child.id());
        let _ = guard.stdin.as_mut().map(|stdin| stdin.write_all(line.as_bytes()));
        let ids = Ids { guard: Pid::from_child(&guard), command: Pid::from_child(&child) };
        going.push(ids);
        Ok((Group { guard, ids, groups: vec![ids.guard, ids.command] }, child, pipe))
    }

    /// Sends SIGTERM to every process, even a stopped one.
    pub fn ask_to_end(&mut self) {
        self.groups = self.ids.groups(&Family::read());
        signal(&self.groups, Signal::TERM);
        signal(&self.groups, Signal::CONT);
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        signal(&self.groups, Signal::KILL);
        going().retain(|&ids| ids != self.ids);
        let _ = self.guard.wait();
    }
}

pub(super) fn signal(groups: &[Pid], signal: Signal) {
    for &group in groups.iter().rev() {
        // The group may be gone, or may never have been.
        let _ = kill_process_group(group, signal);
    }
}
