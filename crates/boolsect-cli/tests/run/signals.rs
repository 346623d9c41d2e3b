//! Ctrl-Z, a second Ctrl-C, and a terminal that closes.

use std::os::unix::process::CommandExt;
use std::process::Child;
use std::thread::sleep;
use std::time::Duration;

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

use crate::project::{Project, await_that, finish, send, signal};

/// Shows that it is running, until it may end.
const TICKS: &str = "until [ -e go ]; do echo >>ticks; sleep 0.01; done";

/// Starts a search as a shell does, in a process group of its own, and waits for its first run.
fn start_job(project: &Project, options: &str) -> Child {
    let line = format!("run --knobs knobs --json {options} -- sh box.sh {{}}");
    let mut command = project.command(&line);
    // SAFETY: `signal` may be called between fork and exec. Whoever runs the tests may ignore these.
    unsafe {
        command.pre_exec(|| {
            libc::signal(libc::SIGHUP, libc::SIG_DFL);
            libc::signal(libc::SIGTSTP, libc::SIG_DFL);
            Ok(())
        })
    };
    let child = command.process_group(0).spawn().unwrap();
    await_that("a run is going", || project.path("ticks").exists());
    child
}

/// Signals the job as a terminal does, and waits until it has stopped.
fn stop(job: &Child, signal: Signal) {
    let id = Pid::from_child(job);
    kill_process_group(id, signal).unwrap();
    let options = WaitIdOptions::STOPPED | WaitIdOptions::NOHANG;
    await_that("it has stopped", || waitid(WaitId::Pid(id), options).unwrap().is_some());
}

#[test]
fn ctrl_z_suspends_the_runs_and_their_clock() {
    // Only Linux can find the group that `timeout` starts.
    let wrapper = if cfg!(target_os = "linux") { "timeout 600" } else { "" };
    let project = Project::new(&format!("{wrapper} sh -c '{TICKS}'; true"));
    let job = start_job(&project, "--max-runs 1 --timeout 2 --on-timeout fail");
    stop(&job, Signal::TSTP);
    sleep(Duration::from_millis(200));
    let ticks = project.read("ticks");
    sleep(Duration::from_secs(2));
    assert_eq!(project.read("ticks"), ticks);
    project.write("go", "");
    assert_eq!(signal(job, Signal::CONT).json()["passed"], 1);
}

#[test]
fn ctrl_z_may_come_while_runs_are_being_started() {
    let project = Project::new("echo >>ticks");
    project.write("knobs", (0..300).map(|knob| format!("k{knob}\n")).collect::<String>());
    // So deep a check takes thousands of runs.
    let job = start_job(&project, "--quiet --jobs 8 --depth 8 --confidence 0.9999");
    for _ in 0..30 {
        stop(&job, Signal::TSTP);
        let ticks = project.read("ticks").len();
        kill_process_group(Pid::from_child(&job), Signal::CONT).unwrap();
        await_that("it goes on", || project.read("ticks").len() > ticks);
    }
    assert_eq!(signal(job, Signal::INT).code, Some(130));
}

#[test]
fn time_in_which_boolsect_stood_still_unawares_is_not_counted() {
    let project = Project::new(TICKS);
    let job = start_job(&project, "--max-runs 1 --timeout 2 --on-timeout fail");
    stop(&job, Signal::STOP);
    sleep(Duration::from_millis(2200));
    send(&job, Signal::CONT);
    sleep(Duration::from_millis(100));
    project.write("go", "");
    assert_eq!(finish(job).json()["passed"], 1);
}

#[test]
fn no_run_outlives_a_search_that_is_killed_while_suspended() {
    let project = Project::new(&format!("trap '' HUP; {TICKS}"));
    let job = start_job(&project, "");
    stop(&job, Signal::TSTP);
    signal(job, Signal::KILL);
    project.assert_no_process_left();
}

#[test]
fn a_second_ctrl_c_does_not_wait_for_the_runs() {
    let project = Project::new(&format!("trap 'touch asked' TERM; {TICKS}"));
    let job = start_job(&project, "");
    send(&job, Signal::INT);
    await_that("the run is asked to end", || project.path("asked").exists());
    sleep(Duration::from_millis(300));
    let ran = signal(job, Signal::INT);
    assert_eq!((ran.code, ran.stdout.as_str()), (Some(130), ""));
    project.assert_no_process_left();
}

#[test]
fn a_hang_up_lets_runs_clean_up() {
    let project = Project::new(&format!("trap 'touch cleaned; exit' TERM; {TICKS}"));
    let ran = signal(start_job(&project, ""), Signal::HUP);
    assert!(ran.code == Some(130) && project.path("cleaned").exists(), "{ran:?}");
}

#[test]
fn under_nohup_a_hang_up_changes_nothing() {
    let project = Project::new(TICKS);
    let line = "exec nohup \"$0\" run --knobs knobs --json --max-runs 2 -- sh box.sh {}";
    let child = project.shell(line).spawn().unwrap();
    await_that("a run is going", || project.path("ticks").exists());
    send(&child, Signal::HUP);
    project.write("go", "");
    assert_eq!(finish(child).json()["passed"], 2);
}
