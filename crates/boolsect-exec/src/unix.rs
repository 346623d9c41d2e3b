//! Everything that depends on the platform: process groups, signals, and waiting on pipes.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::io::{self, PipeReader, Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use std::{fs, thread};

use boolsect::Cancel;
use regex::bytes::Regex;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, retry_on_intr};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, getpgid, kill_process_group, waitid};

use crate::{Ending, Error};

/// How long processes have between SIGTERM and SIGKILL.
const GRACE: Duration = Duration::from_secs(2);

/// How long a child that outlives the command, such as `tee`, may go on writing.
const LINGER: Duration = Duration::from_millis(250);

/// How often the token is looked at. Output and the command's end are seen at once.
const GLANCE: Duration = Duration::from_millis(20);

/// Leads each run's process group, and kills it if its stdin closes. That happens however this
/// process dies, even by SIGKILL. It is also told the command's id, for commands such as `timeout`
/// that start a group of their own.
const GUARD: &str =
    "trap '' HUP INT TERM TTIN TTOU; read id; read _; kill -s KILL -- ${id:+-$id} 0";

pub(crate) fn signal_name(signal: i32) -> String {
    let known = signal_hook::low_level::signal_name(signal);
    known.map_or_else(|| format!("SIG{signal}"), str::to_owned)
}

/// Runs `command` with no input and hands its stdout and stderr to `output`. When this returns, its
/// process group is dead. `None` means that `cancel` cut the run short.
pub(crate) fn run(
    command: Command,
    timeout: Option<Duration>,
    cancel: &Cancel,
    output: &mut dyn FnMut(&[u8]),
) -> Result<Option<Ending>, Error> {
    let (pipe, writer) = io::pipe().map_err(Error::Watch)?;
    let (exit, exit_writer) = io::pipe().map_err(Error::Watch)?;
    let mut group = Group::new().map_err(Error::Watch)?;
    let mut child = group.spawn(command, writer)?;
    let id = Pid::from_child(&child);
    let began = Instant::now();
    let stopped = || cancel.is_cancelled();

    let watched = thread::scope(|scope| {
        let waiter = thread::Builder::new().spawn_scoped(scope, move || {
            let _closed_on_return = exit_writer;
            await_exit(id)
        });
        let waiter = waiter.inspect_err(|_| drop(child.kill()))?;
        let mut watch = Watch { pipe: Some(pipe), exit: Some(exit), output };
        let late = || timeout.is_some_and(|timeout| began.elapsed() >= timeout);
        watch.until(|watch| watch.exit.is_none() || stopped() || late());
        let in_time = watch.exit.is_none();
        if !in_time {
            group.adopt_descendants(id);
            group.signal(Signal::TERM);
            group.signal(Signal::CONT);
        }
        let patience = Instant::now() + if in_time { LINGER } else { GRACE };
        watch.until(|watch| {
            watch.pipe.is_none() && watch.exit.is_none() || Instant::now() > patience
        });
        drop(group);
        // It may have moved to a group that is not ours to kill.
        let _ = child.kill();
        Ok((in_time, waiter.join().unwrap_or(false)))
    });

    let status = child.wait().map_err(Error::Watch)?;
    let (in_time, wanted_terminal) = watched.map_err(Error::Watch)?;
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
    Ok(match (status.code(), status.signal()) {
        _ if (shared || !in_time) && stopped() => None,
        _ if !in_time => Some(Ending::TimedOut),
        (Some(code), _) => Some(Ending::Exit(code)),
        (None, signal) => Some(Ending::Signal(signal_name(signal.unwrap_or(0)))),
    })
}

/// Waits until the child has exited, without reaping it, so that its id cannot be reused while we
/// may still signal it. Returns true early if it is stopped for using the terminal.
fn await_exit(child: Pid) -> bool {
    let exited = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
    let wait = |options| retry_on_intr(|| waitid(WaitId::Pid(child), options)).ok().flatten();
    let signal = wait(exited | WaitIdOptions::STOPPED).and_then(|status| status.stopping_signal());
    let terminal = [Signal::TTIN, Signal::TTOU].iter().any(|s| signal == Some(s.as_raw()));
    if signal.is_some() && !terminal {
        wait(exited);
    }
    terminal
}

/// The processes of one run. Dropping it kills them.
struct Group {
    guard: Child,
    ids: Vec<Pid>,
}

impl Group {
    fn new() -> io::Result<Group> {
        let mut guard = Command::new("/bin/sh");
        guard.args(["-c", GUARD]).env_clear().process_group(0);
        let guard =
            guard.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        Ok(Group { ids: vec![Pid::from_child(&guard)], guard })
    }

    /// Takes `command` by value, as it holds the pipe open until it is dropped.
    fn spawn(&mut self, mut command: Command, output: io::PipeWriter) -> Result<Child, Error> {
        command
            .stdin(Stdio::null())
            .stderr(output.try_clone().map_err(Error::Watch)?)
            .stdout(output);
        let child = command.process_group(self.ids[0].as_raw_nonzero().get()).spawn();
        let child = child.map_err(|cause| Error::Start {
            program: command.get_program().to_string_lossy().into_owned(),
            remedy: remedy(&cause),
            cause,
        })?;
        self.ids.push(Pid::from_child(&child));
        // A guard that the command has already killed needs no telling.
        let line = format!("{}\n", child.id());
        let _ = self.guard.stdin.as_mut().map(|stdin| stdin.write_all(line.as_bytes()));
        Ok(child)
    }

    /// Adds the groups that descendants of `root` lead. Without `/proc` there are none to find.
    fn adopt_descendants(&mut self, root: Pid) {
        let mut children: HashMap<i32, Vec<i32>> = HashMap::new();
        for entry in fs::read_dir("/proc").into_iter().flatten().flatten() {
            let family = || -> Option<(i32, i32)> {
                let id = entry.file_name().to_str()?.parse().ok()?;
                let stat = fs::read_to_string(entry.path().join("stat")).ok()?;
                Some((stat.rsplit_once(") ")?.1.split(' ').nth(1)?.parse().ok()?, id))
            };
            if let Some((parent, id)) = family() {
                children.entry(parent).or_default().push(id);
            }
        }
        let mut open = vec![root.as_raw_nonzero().get()];
        while let Some(parent) = open.pop() {
            let found = children.remove(&parent).unwrap_or_default();
            let ids = found.iter().filter_map(|&id| Pid::from_raw(id));
            self.ids.extend(ids.filter(|&id| getpgid(Some(id)) == Ok(id)));
            open.extend(found);
        }
    }

    fn signal(&self, signal: Signal) {
        for &id in self.ids.iter().rev() {
            // The group may be gone, or may never have been.
            let _ = kill_process_group(id, signal);
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.signal(Signal::KILL);
        let _ = self.guard.wait();
    }
}

/// Whether `program` is the path of a script that a carriage return in its `#!` line keeps from
/// starting. Some interpreters ignore one after an option, so those are let be.
pub(crate) fn is_crlf_script(program: &OsStr, directory: &Path) -> bool {
    static LINE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)^#![ \t]*(\S*/(env|sh|bash)[ \t]+)?\S+\r\n").expect("it is valid")
    });
    let (path, mut start) = (directory.join(program), Vec::new());
    program.as_encoded_bytes().contains(&b'/')
        && path.is_file()
        && fs::File::open(path).and_then(|file| file.take(256).read_to_end(&mut start)).is_ok()
        && LINE.is_match(&start)
}

fn remedy(cause: &io::Error) -> &'static str {
    match Errno::from_io_error(cause) {
        Some(Errno::NOENT) => {
            "check its name and any #! line, write ./NAME for a program in this folder, and note \
             that no shell splits the command into words"
        }
        Some(Errno::ACCESS) => "make it executable with chmod +x, or put its interpreter before it",
        Some(Errno::NOEXEC) => "give the script a #! line, or put its interpreter before it",
        Some(Errno::TOOBIG) => "pass the knobs in a file, with {file} in place of {} or --env",
        _ => "check the command, or try fewer --jobs",
    }
}

/// The two things to wait for. Each is `None` once it has closed.
struct Watch<'a> {
    pipe: Option<PipeReader>,
    exit: Option<PipeReader>,
    output: &'a mut dyn FnMut(&[u8]),
}

impl Watch<'_> {
    fn until(&mut self, done: impl Fn(&Self) -> bool) {
        let mut buffer = vec![0; 64 << 10];
        let glance = Timespec { tv_sec: 0, tv_nsec: GLANCE.subsec_nanos().into() };
        while !done(self) {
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
