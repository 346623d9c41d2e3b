//! A command that deletes the search under it.

use rustix::process::Signal;

use crate::project::{MASKED, Project, await_that, finish, masked, signal};

const CLEAN: &str = "git clean -xfdq || exit 9";

/// Hangs in the sixth run, unless it may go on.
const HANG: &str = "[ -s go ] || [ $(wc -l <started) != 6 ] || { echo >hanging; sleep 600; }";

/// A git repository in which all that the tests need is tracked.
fn repository(script: &str) -> Project {
    let project = Project::new(script);
    let line = "touch started go hanging && git init -q && git add .";
    assert_eq!(finish(project.shell(line).spawn().unwrap()).code, Some(0));
    project
}

/// Each finished run of the search in `folder` still has the output that `echo said` gave.
fn assert_whole(project: &Project, folder: &str) {
    let runs = project.run(&format!("show {folder} --runs")).stdout;
    assert!(runs.lines().count() > 6);
    for run in 1..=runs.lines().count() {
        let shown = project.run(&format!("show {folder} --run {run}")).stdout;
        assert!(shown.lines().last().is_some_and(|line| line.starts_with("said")), "{shown}");
    }
    let untracked = project.shell("git ls-files --others --exclude-standard").spawn().unwrap();
    assert_eq!(finish(untracked).stdout, "");
    project.assert_no_file_left();
}

#[test]
fn the_journal_the_logs_and_a_runs_own_files_survive_git_clean() {
    for (option, folder) in [("", ".boolsect/1"), ("--journal out/search", "out/search")] {
        let read = r#"touch "$2/built" && args=" $(tr '\n' ' ' <"$1")" || exit 9"#;
        let project = repository(&format!("{CLEAN}; {read}; echo said; {MASKED}"));
        let command = "-- sh box.sh {file} {dir}";
        project.run(&format!("run --knobs knobs --max-runs 4 {option} {command}"));
        let ran = project.run(&format!("resume {folder} --json --max-runs 500"));
        assert_eq!(ran.formula(), masked());
        assert_eq!(ran.json()["runs"], project.started().len());
        assert!(project.run(&format!("recheck {folder}")).stdout.starts_with("still fails"));
        assert_eq!(project.run(&format!("show {folder} --json")).formula(), masked());
        assert_whole(&project, folder);
    }
}

#[test]
fn a_search_that_was_deleted_can_be_shown_stopped_or_killed_and_resumed() {
    for how in [Signal::INT, Signal::KILL] {
        let project = repository(&format!("{CLEAN}; echo said; {HANG}; {MASKED}"));
        let child = project.start("");
        await_that("it hangs", || !project.read("hanging").is_empty());
        await_that("it can be shown", || project.run("show --runs").stdout.lines().count() == 5);
        project.run("resume").assert_refused("another boolsect is at work");
        let other = project.run("run --knobs knobs --json --max-runs 1 -- true {}");
        assert_eq!(other.json()["journal"], ".boolsect/2");
        signal(child, how);

        project.write("go", "on");
        let ran = project.run("resume 1 --json");
        assert_eq!(ran.formula(), masked());
        assert_eq!(ran.json()["runs"], project.started().len());
        assert_whole(&project, "1");
    }
}

#[test]
fn logs_that_are_deleted_alone_come_back() {
    let project = repository(&format!("find . -name '*.log' -delete; echo said; {MASKED}"));
    assert_eq!(project.search("").formula(), masked());
    assert_whole(&project, "1");
}

#[test]
fn a_journal_that_cannot_be_put_back_harms_nothing_and_says_where_it_is() {
    let project =
        Project::new("rm .boolsect/1/journal.jsonl; echo theirs >.boolsect/1/journal.jsonl");
    let ran = project.search("--max-runs 2");
    ran.assert_refused("another journal has taken its place");
    assert!(!ran.stderr.contains("boolsect resume"), "{ran:?}");
    assert_eq!(project.read(".boolsect/1/journal.jsonl"), "theirs\n");
    let (_, kept) = ran.stderr.trim_end().split_once("It is kept in ").unwrap();
    assert_eq!(project.run(&format!("show {kept} --runs")).stdout.lines().count(), 2);
}
