//! Secrets in a journal, and names that would act on a terminal.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::project::{MASKED, Project, finish};

fn mode(project: &Project, path: &str) -> u32 {
    fs::metadata(project.path(path)).unwrap().permissions().mode() & 0o777
}

#[test]
fn what_a_search_writes_is_its_owners_alone_and_out_of_git() {
    let project = Project::new(MASKED);
    let line = r#"umask 022; mkdir given; git init -q; git add .
        for journal in '' --journal=made/here --journal=given; do
            "$0" run --knobs knobs $journal -- sh box.sh {}
        done >/dev/null
        "$0" recheck given >/dev/null; "$0" report given >/dev/null
        git ls-files --others --exclude-standard -- .boolsect made"#;
    assert_eq!(finish(project.shell(line).spawn().unwrap()).stdout, "");
    for folder in [".boolsect/1", "made/here", "given/boolsect-runs"] {
        assert_eq!(mode(&project, folder), 0o700, "{folder}");
    }
    for file in [
        "journal.jsonl",
        "boolsect-runs/1.log",
        "boolsect-runs/recheck-1.log",
        "boolsect-report.html",
    ] {
        assert_eq!(mode(&project, &format!("given/{file}")), 0o600, "{file}");
    }
    assert!(mode(&project, "given") == 0o755 && !project.path("given/.gitignore").exists());
}

#[test]
fn a_search_that_cannot_start_leaves_no_folder() {
    let project = Project::new("");
    project.run("run --knobs knobs --journal out -- ./missing {}").assert_refused("cannot start");
    assert!(!project.path("out").exists());
}

#[test]
fn a_names_escapes_reach_the_command_but_not_the_terminal() {
    let name = "\x1b]0;it's\x07\t\u{9b}2J%s";
    let project = Project::new(r#"echo "$*"; ! on "$(head -n 1 knobs)""#);
    project.write("knobs", format!("{name}\nb\nc\n"));
    let ran = project.search("");
    assert_eq!(ran.formula(), json!([{name: true}]));
    assert_eq!(project.paste(&ran.json()["reproduce"][0]), Some(1));

    project.script(r#"echo "$*"; exit 127"#);
    let by_hand = "run --knobs knobs --failing knobs --by-hand -- sh box.sh {}";
    let broken = "run --knobs knobs --passing knobs --max-runs 1 -- sh box.sh {}";
    for line in ["show 1", by_hand, broken, &broken.replace("run ", "run --dry-run ")] {
        let ran = project.run(line);
        let text = ran.stdout + &ran.stderr;
        assert!(text.contains("2J") && !text.contains(['\x1b', '\x07', '\u{9b}']), "{text:?}");
    }
}
