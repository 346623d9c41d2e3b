//! Resuming after any kind of stop.

use std::collections::HashMap;
use std::time::Duration;
use std::{fs, thread};

use rand::{RngExt, SeedableRng};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::project::{MASKED, Project, await_that, finish, masked, signal};

const JOURNAL: &str = ".boolsect/1/journal.jsonl";

#[test]
fn killed_at_50_random_moments_it_loses_and_repeats_no_finished_run() {
    let mut rng = boolsect::Random::seed_from_u64(1);
    let mut kills = 0;
    while kills < 50 {
        let project = Project::new(&format!("sleep 0.02; echo >>ended; {MASKED}"));
        project.write("knobs", ('a'..='z').map(|knob| format!("{knob}\n")).collect::<String>());
        let options = format!("--deterministic --jobs 2 --seed {kills}");
        let mut ends: Vec<Value> = Vec::new();
        let ran = loop {
            let child = match project.path(JOURNAL).exists() {
                true => project.command("resume --json").spawn().unwrap(),
                false => {
                    let _ = fs::remove_dir_all(project.path(".boolsect"));
                    project.start(&options)
                }
            };
            project.write("ended", "");
            thread::sleep(Duration::from_micros(rng.random_range(0..200_000)));
            let ran = if kills < 50 { signal(child, Signal::KILL) } else { finish(child) };
            project.assert_no_process_left();

            // Only a run whose end and the kill crossed can be missing, and none that was shown.
            let now = project.entries(1, "end");
            assert!(
                now.starts_with(&ends) && now.len() + 2 >= ends.len() + project.read("ended").len()
            );
            let shown = ran.stderr.lines().filter(|line| line.starts_with("run ")).count();
            assert!(now.len() >= ends.len() + shown);
            ends = now;
            if ran.code.is_some() {
                break ran;
            }
            kills += 1;
        };
        assert_eq!(ran.formula(), masked());
        let answer = ran.json();
        assert_eq!(
            answer["passed"].as_u64().zip(answer["failed"].as_u64()).map(|(p, f)| p + f),
            Some(ends.len() as u64)
        );
        assert_nothing_starts_again_once_finished(&project.read(JOURNAL));
    }
}

fn assert_nothing_starts_again_once_finished(journal: &str) {
    let (mut started, mut finished) = (HashMap::new(), Vec::new());
    for line in journal.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        if let Some(start) = line.get("start") {
            assert!(!finished.contains(&start["configuration"]), "{start}");
            started.insert(start["run"].clone(), start["configuration"].clone());
        }
        finished.extend(line.get("end").map(|end| started[&end["run"]].clone()));
    }
}

#[test]
fn a_torn_last_line_is_dropped_and_a_damaged_one_is_named() {
    let project = Project::new(MASKED);
    project.search("--max-runs 6");
    let whole = project.read(JOURNAL);
    let last_end = whole.rfind(r#"{"end""#).unwrap();
    let line_end = last_end + whole[last_end..].find('\n').unwrap();
    for (cut, kept) in [(last_end + 1, 5), (line_end - 1, 5), (line_end, 6)] {
        project.write(JOURNAL, &whole[..cut]);
        project.write("started", "");
        assert_eq!(project.run("resume --json --max-runs 500").formula(), masked());
        assert_eq!(project.entries(1, "end").len(), kept + project.started().len());
        assert_eq!(project.run("show --json").formula(), masked());
    }
    project.write(JOURNAL, whole.replacen(r#"{"start""#, "{?", 1));
    project.run("resume").assert_refused("journal.jsonl: line 3: this line is damaged");
    project.write(JOURNAL, whole.replacen(r#"journal":2"#, r#"journal":99"#, 1));
    project.run("resume").assert_refused("needs a newer boolsect");
}

#[test]
fn old_results_are_reused_only_on_request() {
    let project = Project::new(MASKED);
    assert_eq!(project.search("").formula(), masked());
    let runs = project.started();
    assert_eq!(project.run("resume --json").formula(), masked());
    assert_eq!(project.started(), runs);

    project.write("started", "");
    assert_eq!(project.search("").formula(), masked());
    assert_eq!(project.started(), runs, "the same seed gives the same runs");
    project.search("--journal .boolsect/1").assert_refused("boolsect resume .boolsect/1");
}

#[test]
fn two_searches_in_one_folder_do_not_collide() {
    let project = Project::new(&format!("until [ -e go ]; do sleep 0.01; done; {MASKED}"));
    let both = [project.start("--seed 1"), project.start("--seed 2")];
    await_that("both are at work", || project.started().len() == 2);
    project.run("resume 1").assert_refused("another boolsect is at work");
    assert_eq!(project.run("show 1 --json").json()["status"], "incomplete");
    project.write("go", "");
    let [one, two] = both.map(finish);
    assert_eq!((one.formula(), two.formula()), (masked(), masked()));
    assert_ne!(one.json()["journal"], two.json()["journal"]);
}

#[test]
fn a_resume_runs_in_the_project_from_anywhere_and_follows_it_when_moved() {
    let (old, new) = (Project::new(MASKED), Project::new(MASKED));
    old.search("--max-runs 3");
    fs::rename(old.path(".boolsect"), new.path(".boolsect")).unwrap();
    let mut command = old.command("resume --json --max-runs 500 \"$JOURNAL\"");
    let ran = finish(command.env("JOURNAL", new.path(JOURNAL)).spawn().unwrap());
    assert_eq!((ran.formula(), old.started().len()), (masked(), 3));
    assert_eq!(old.paste(&ran.json()["reproduce"][0]), Some(1));
    assert_eq!(old.started().len(), 3);
}

#[test]
fn a_version_1_journal_opens_whole() {
    let project = Project::new("on g && on h && exit 3; on b && ! on o=1 && exit 1; true");
    fs::create_dir_all(project.path(".boolsect/1")).unwrap();
    project.write(JOURNAL, include_str!("version-1.jsonl"));
    assert_eq!(project.run("show --runs").stdout, include_str!("version-1.runs"));
    assert!(
        project
            .run("show --run 1")
            .stdout
            .starts_with("sh box.sh a b no-c no-d no-e no-f no-g no-h o=2\n")
    );
    assert_eq!(
        project.run("resume --json --max-runs 500").formula(),
        json!([{"b": true, "o": ["2", "3"]}])
    );
    assert!(project.started().iter().all(|run| run.starts_with('a') && !run.contains(" c no-d")));
}

#[test]
fn a_damaged_count_of_causes_does_not_hang_the_report() {
    let project = Project::new(MASKED);
    fs::create_dir_all(project.path(".boolsect/1")).unwrap();
    let huge = format!(r#""causes":{}"#, u64::MAX);
    project.write(JOURNAL, include_str!("version-1.jsonl").replace(r#""causes":1"#, &huge));
    assert_eq!(project.run("report -o -").stdout.matches("<circle class=\"found\"").count(), 1);
}

#[test]
fn a_journal_among_the_users_files_harms_none_of_them() {
    let project = Project::new(&format!("echo ours; {MASKED}"));
    project.search(&format!("--max-runs 2 --off 'no-{}-{{}}'", "x".repeat(100)));
    fs::copy(project.path(JOURNAL), project.path("journal.jsonl")).unwrap();
    let mut theirs =
        ["scratch/notes", "runs/recheck-1.log", "report.html"].map(String::from).to_vec();
    theirs.extend((1..200).flat_map(|run| [format!("runs/{run}.log"), format!("runs/{run}.sh")]));
    for folder in ["scratch", "runs"] {
        fs::create_dir(project.path(folder)).unwrap();
    }
    theirs.iter().for_each(|file| project.write(file, "theirs"));

    let ran = project.run("resume journal.jsonl --json --max-runs 199");
    assert_eq!((ran.formula(), project.paste(&ran.json()["reproduce"][0])), (masked(), Some(1)));
    assert!(project.run("recheck journal.jsonl").stdout.starts_with("still fails"));
    assert_eq!(project.run("report journal.jsonl").stdout, "./boolsect-report.html\n");
    assert!(project.run("show journal.jsonl --run 3").stdout.ends_with("ours\n"));
    for file in theirs {
        assert_eq!(project.read(&file), "theirs", "{file}");
    }
}

#[test]
fn a_folder_that_is_moved_keeps_its_logs() {
    let project = Project::new("echo said");
    project.search("--max-runs 1");
    project.search("--max-runs 1 --journal named");
    for (from, to) in [(".boolsect/1", "moved"), ("named", ".boolsect/2")] {
        fs::rename(project.path(from), project.path(to)).unwrap();
        assert!(project.run(&format!("show {to} --run 1")).stdout.ends_with("said\n"));
    }
}

#[test]
fn the_journal_of_a_command_that_is_refused_opens_with_a_warning() {
    let project = Project::new(MASKED);
    fs::create_dir_all(project.path(".boolsect/1")).unwrap();
    project.write(JOURNAL, include_str!("version-1.jsonl").replace("{value}", "{}"));
    assert_eq!(project.run("show --runs").stdout, include_str!("version-1.runs"));
    assert!(project.run("show").stdout.starts_with("Do not trust this answer: --chosen"));
    project.run("resume").assert_refused("put {value} in it");
}
