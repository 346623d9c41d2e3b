//! A scratch folder with knobs and a black box, and the binary run in it.

use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

/// The start of every black box. It logs its arguments, and `on NAME` tests for one.
const PRELUDE: &str = r#"echo "$*" >>started; args=" $* "
on() { case $args in *" $1 "*) true ;; *) false ;; esac; }
"#;

/// A black box with a masking knob. [`masked`] is its formula.
pub const MASKED: &str = "if on b && ! on e; then exit 1; fi";

pub fn masked() -> Value {
    json!([{"b": true, "e": false}])
}

/// Its own folder, and one for what is kept outside a project.
pub struct Project(tempfile::TempDir, pub tempfile::TempDir);

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    /// The knobs `a` to `h`, and `script` as `box.sh`.
    pub fn new(script: &str) -> Project {
        let folder = || tempfile::Builder::new().prefix("it's a test ").tempdir().unwrap();
        let project = Project(folder(), folder());
        project.write("knobs", "a\nb\nc\nd\ne\nf\ng\nh\n");
        project.script(script);
        project
    }

    pub fn script(&self, script: &str) {
        self.write("box.sh", format!("{PRELUDE}{script}\n"));
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(name)).unwrap_or_default()).into_owned()
    }

    /// The arguments of each execution of `box.sh`.
    pub fn started(&self) -> Vec<String> {
        self.read("started").lines().map(str::to_owned).collect()
    }

    /// The values of the journal's whole lines of one kind.
    pub fn entries(&self, search: usize, kind: &str) -> Vec<Value> {
        let journal = self.read(&format!(".boolsect/{search}/journal.jsonl"));
        let lines = journal.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        lines.filter_map(|line| line.get(kind).cloned()).collect()
    }

    /// The binary with `line` as its arguments, split by a shell.
    pub fn command(&self, line: &str) -> Command {
        self.shell(&format!("exec \"$0\" {line}"))
    }

    /// A shell in which `$0` is the binary.
    pub fn shell(&self, line: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", line, env!("CARGO_BIN_EXE_boolsect")]).current_dir(self.0.path());
        command.env("TMPDIR", self.1.path()).env("XDG_STATE_HOME", self.1.path());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        finish(self.command(line).spawn().unwrap())
    }

    /// Starts a search of `box.sh` with these options.
    pub fn start(&self, options: &str) -> Child {
        self.command(&format!("run --knobs knobs --json {options} -- sh box.sh {{}}"))
            .spawn()
            .unwrap()
    }

    pub fn search(&self, options: &str) -> Ran {
        finish(self.start(options))
    }

    /// The exit status of a line that is pasted into a shell.
    pub fn paste(&self, line: &Value) -> Option<i32> {
        finish(self.shell(line.as_str().unwrap()).spawn().unwrap()).code
    }

    /// Waits until nothing is left outside the project.
    pub fn assert_no_file_left(&self) {
        await_that("every file is gone", || fs::read_dir(self.1.path()).unwrap().next().is_none());
    }

    /// Waits until no process works in this folder. Only Linux can tell.
    pub fn assert_no_process_left(&self) {
        let folder = self.0.path().canonicalize().unwrap();
        await_that("every process is gone", || {
            let mut processes = fs::read_dir("/proc").into_iter().flatten().flatten();
            !processes.any(|process| {
                fs::read_link(process.path().join("cwd")).is_ok_and(|cwd| cwd == folder)
            })
        });
    }
}

impl Ran {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON: {self:?}"))
    }

    /// The formula of a search that must have been explained.
    #[track_caller]
    pub fn formula(&self) -> Value {
        assert_eq!((self.code, &self.json()["status"]), (Some(0), &json!("explained")), "{self:?}");
        self.json()["fails_when"].clone()
    }

    #[track_caller]
    pub fn assert_refused(&self, message: &str) {
        assert!(
            self.code == Some(2) && self.stdout.is_empty() && self.stderr.contains(message),
            "{self:?}"
        );
    }
}

pub fn finish(child: Child) -> Ran {
    let output = child.wait_with_output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Ran { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
}

pub fn signal(child: Child, signal: Signal) -> Ran {
    send(&child, signal);
    finish(child)
}

pub fn send(child: &Child, signal: Signal) {
    kill_process(Pid::from_child(child), signal).unwrap();
}

#[track_caller]
pub fn await_that(what: &str, holds: impl Fn() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(30), "waited in vain until {what}");
        thread::sleep(Duration::from_millis(5));
    }
}
