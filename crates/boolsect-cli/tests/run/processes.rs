//! Commands that hang, flood, read or leave children behind, and being interrupted.

use std::io::Write;
use std::process::Stdio;

use rustix::process::Signal;

use crate::project::{MASKED, Project, await_that, finish, masked, signal};

/// Ignores SIGTERM, as does its child.
const STUBBORN: &str = "trap '' TERM; sleep 600 & echo >>hanging; sleep 600";

#[test]
fn a_time_out_ends_the_whole_group_by_force() {
    let project = Project::new(STUBBORN);
    assert_eq!(project.search("--timeout 0.3 --max-runs 1").json()["untestable"], 1);
    project.assert_no_process_left();
}

#[test]
#[cfg(target_os = "linux")]
fn a_time_out_reaches_a_child_in_a_group_of_its_own() {
    let project = Project::new("timeout 600 sleep 600; true");
    assert_eq!(project.search("--timeout 0.5 --max-runs 1").json()["untestable"], 1);
    project.assert_no_process_left();
}

#[test]
#[cfg(target_os = "linux")]
fn too_little_memory_for_another_thread_is_an_error_and_no_hang() {
    let project = Project::new("sleep 600");
    // There is room for the stack of a run's first thread, and not for that of its second.
    let cap = "ulimit -v 1500000; export RUST_MIN_STACK=800000000";
    let line = format!("{cap}; exec \"$0\" run --knobs knobs -- sh box.sh {{}}");
    finish(project.shell(&line).spawn().unwrap()).assert_refused("try fewer --jobs");
    project.assert_no_process_left();
}

#[test]
fn ctrl_c_lets_runs_clean_up_and_prints_the_answer_so_far() {
    let hang = "trap 'echo >>cleaned; exit 1' TERM; sleep 600 & echo >>hanging; wait";
    let project =
        Project::new(&format!("if [ $(wc -l <started) -gt 6 ]; then {hang}; fi; {MASKED}"));
    let child = project.start("--jobs 2");
    await_that("both workers hang", || project.read("hanging").len() == 2);
    let ran = signal(child, Signal::INT);
    assert!(ran.code == Some(130) && ran.stderr.contains("boolsect resume .boolsect/1"), "{ran:?}");
    let answer = ran.json();
    assert!(
        answer["status"] == "incomplete"
            && answer["unfinished"] == 2
            && answer["runs"] == project.started().len()
    );
    assert_eq!(project.read("cleaned").len(), 2);
    project.assert_no_process_left();

    project.script(MASKED);
    let ran = project.run("resume --json");
    assert_eq!(ran.formula(), masked());
    assert_eq!(ran.json()["runs"], project.started().len());
}

#[test]
fn no_process_outlives_boolsect_however_it_dies() {
    for how in [Signal::KILL, Signal::TERM] {
        let project = Project::new(STUBBORN);
        let child = project.start("--jobs 2");
        await_that("both workers hang", || project.read("hanging").len() == 2);
        signal(child, how);
        project.assert_no_process_left();
    }
}

#[test]
fn a_child_that_holds_the_output_neither_blocks_nor_survives() {
    let project = Project::new("sleep 600 & yes & exit 1");
    assert_eq!(project.search("--max-runs 2").json()["failed"], 2);
    project.assert_no_process_left();
}

#[test]
fn the_command_gets_no_input() {
    let project = Project::new("! read -r line");
    let mut command = project.command("run --json --knobs knobs --max-runs 2 -- sh box.sh {}");
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    let mut held_open = child.stdin.take().unwrap();
    held_open.write_all(b"typed\n").unwrap();
    assert_eq!(finish(child).json()["passed"], 2);
}

#[test]
fn a_flood_of_output_is_searched_and_its_ends_are_kept() {
    let flood = "head -c 100000000 /dev/zero";
    let project =
        Project::new(&format!("echo first; {flood}; echo needle; {flood}; echo last >&2"));
    assert_eq!(project.search("--max-runs 1 --fail-pattern needle").json()["failed"], 1);
    let shown = project.run("show --run 1").stdout;
    assert!(
        shown.starts_with("sh box.sh") && shown.contains("\nfirst\n") && shown.ends_with("last\n")
    );
    assert!(shown.len() < 300_000 && shown.contains("left out"));
}

#[test]
fn workers_do_not_wait_for_the_slowest() {
    // The first run to start ends only once ten others have started.
    let slow = "mkdir first 2>/dev/null && until [ $(wc -l <started) -gt 10 ]; do sleep 0.02; done";
    let project = Project::new(&format!("echo + >>busy; {slow}; echo - >>busy; {MASKED}"));
    let ran = project.search("--jobs 3 --timeout 30");
    assert_eq!((ran.formula(), ran.json()["untestable"].as_u64()), (masked(), Some(0)));
    let busy = project.read("busy");
    let levels = busy.lines().scan(0, |level, sign| {
        *level += if sign == "+" { 1 } else { -1 };
        Some(*level)
    });
    assert!(matches!(levels.max(), Some(2 | 3)));
}

#[test]
fn closed_pipes_are_no_crash() {
    let project = Project::new(MASKED);
    let mut child = project.start("");
    drop((child.stdout.take(), child.stderr.take()));
    assert_eq!(finish(child).code, Some(0));
}

#[test]
fn many_jobs_fit_under_a_low_limit_on_open_files_which_the_command_keeps() {
    let project = Project::new("ulimit -Sn >>limits; exec sleep 600");
    project.write("knobs", (0..500).map(|knob| format!("k{knob}\n")).collect::<String>());
    let line = "ulimit -Sn 64; exec \"$0\" run --knobs knobs --jobs 40 -- sh box.sh {file}";
    let child = project.shell(line).spawn().unwrap();
    await_that("all are going", || project.read("limits").lines().count() == 40);
    assert_eq!(signal(child, Signal::INT).code, Some(130));
    assert_eq!(project.read("limits"), "64\n".repeat(40));
}

#[test]
fn a_command_that_is_stopped_for_a_while_has_not_ended() {
    let project = Project::new("(sleep 0.5; kill -CONT $$) & kill -STOP $$; exit 3");
    let answer = project.search("--max-runs 1").json();
    assert_eq!(answer["failure_sought"], "exit status 3");
}

#[test]
fn a_runs_own_folder_is_removed_even_if_boolsect_is_killed() {
    let project = Project::new(r#"touch "$1/made" hanging; sleep 600"#);
    let child = project.command("run --knobs knobs -- sh box.sh {dir} {}").spawn().unwrap();
    await_that("it hangs", || project.path("hanging").exists());
    assert!(project.started()[0].starts_with(project.1.path().to_str().unwrap()));
    signal(child, Signal::KILL);
    project.assert_no_file_left();
}
