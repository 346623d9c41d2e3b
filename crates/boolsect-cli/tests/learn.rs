//! `boolsect learn`, through the real binary.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

/// The exit status, stdout and stderr.
fn learn(folder: &Path, args: &[&str]) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_boolsect"));
    let output = command.current_dir(folder).arg("learn").args(args).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[test]
fn json_and_the_trace_have_the_names_that_scripts_rely_on() {
    let folder = tempfile::tempdir().unwrap();
    let options = "--vars 5 --protocol subset+superset --class dnf:2 --trace t.jsonl --json";
    let args: Vec<&str> =
        ["--expr", "x1 & !x2 | x5"].into_iter().chain(options.split(' ')).collect();
    let (status, stdout, _) = learn(folder.path(), &args);
    let report: Value = serde_json::from_str(&stdout).unwrap();
    assert_eq!(status, 0);
    assert_eq!(report["formula"], json!([{"x5": true}, {"x1": true, "x2": false}]));
    assert_eq!((&report["bound"], &report["bound_guaranteed"]), (&json!(40), &json!(true)));

    let trace = fs::read_to_string(folder.path().join("t.jsonl")).unwrap();
    assert_eq!(report["queries"], trace.lines().count());
    for line in trace.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        assert!(line["kind"] == "subset" || line["kind"] == "superset");
        assert!(line["terms"].as_u64().unwrap() <= 9);
    }
}

#[test]
fn a_result_is_written_as_a_pla_or_an_expression() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str| folder.path().join(name);
    fs::write(file("model.cnf"), "c 1 a\nc 2 b\np cnf 3 2\n1 0\n-2 0\n").unwrap();
    let (status, stdout, _) = learn(folder.path(), &["model.cnf", "--write", "out.pla"]);
    assert!(status == 0 && stdout.starts_with("a & !b\n") && stdout.contains("lower bound"));
    let pla = fs::read_to_string(file("out.pla")).unwrap();
    assert_eq!(pla, ".i 3\n.o 1\n.ilb a b x3\n.p 1\n10- 1\n.e\n");
    assert_eq!(learn(folder.path(), &["out.pla", "--write", "out.txt"]).0, 0);
    assert_eq!(fs::read_to_string(file("out.txt")).unwrap(), "a & !b\n");
    assert_eq!(learn(folder.path(), &["out.pla", "--write", "./out.pla"]).0, 2);
    fs::hard_link(file("out.pla"), file("link")).unwrap();
    assert_eq!(learn(folder.path(), &["out.pla", "--trace", "link"]).0, 2);
    assert_eq!(learn(folder.path(), &["out.pla", "--trace", "both", "--write", "./both"]).0, 2);
    assert_eq!(fs::read_to_string(file("out.pla")).unwrap(), pla);
}

#[test]
fn a_command_is_learned_where_it_fails_and_each_run_is_counted() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("knobs"),
        ('a'..='t').map(|c| format!("{c}\n")).collect::<String>(),
    )
    .unwrap();
    let script = r#"echo >>runs; [ -z "$c" ] || [ -n "$q" ]"#;
    let args =
        ["--knobs", "knobs", "--epsilon", "0.1", "--env", "--json", "--", "sh", "-c", script];
    let (status, stdout, stderr) = learn(folder.path(), &args);
    assert_eq!(status, 0, "{stderr}");
    let report: Value = serde_json::from_str(&stdout).unwrap();
    assert_eq!(
        (&report["expression"], &report["status"]),
        (&json!("c & !q"), &json!("approximate"))
    );
    assert_eq!(report["calls"], fs::read(folder.path().join("runs")).unwrap().len());
}

#[test]
fn each_command_in_the_page_on_the_papers_runs() {
    let commands = include_str!("../../../docs/papers.md")
        .split('`')
        .filter_map(|code| code.strip_prefix("boolsect "));
    let mut count = 0;
    for line in commands.filter(|line| line.contains("--")) {
        let line = format!("{} {}", env!("CARGO_BIN_EXE_boolsect"), line.replace("\\|", "|"));
        let output = Command::new("sh").args(["-c", &line]).output().unwrap();
        assert!(output.status.success(), "{line}: {output:?}");
        count += 1;
    }
    assert!(count > 30, "{count}");
}

#[test]
fn what_cannot_be_done_is_said_with_the_right_status() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("toggle.aag"), "aag 1 0 1 1 0\n2 3\n2\n").unwrap();
    let sum = (1..=40).map(|i| format!("x{i}")).collect::<Vec<_>>().join("^");
    for (args, expected, message) in [
        (&["toggle.aag"][..], 2, "toggle.aag: line 1: the circuit has latches"),
        (&["missing.pla"], 2, "cannot read missing.pla"),
        (&["--expr", "x9", "--vars", "3"], 2, "unknown name `x9`"),
        (&["--expr", "a", "--class", "tree"], 2, "decision-tree[:M]"),
        (&["--expr", &sum, "--class", "horn", "--protocol", "subset"], 2, "membership+equivalence"),
        (&["--expr", "a", "--learner", "horn", "--protocol", "subset"], 2, "It does under"),
        (&["--expr", "a", "--learner", "guess"], 2, "winnow"),
        (&["--expr", "a", "--epsilon", "1"], 2, "epsilon must be"),
        (&["--vars", "3"], 2, "give the teacher"),
        (&["--", "true", "{}"], 2, "--vars or --knobs"),
        (&["--vars", "3", "--", "sh", "-c", "exit 125", "{}"], 2, "but exit status 125"),
        (&["--vars", "3", "--", "sh", "-c", "exit 127", "{}"], 2, "but exit status 127"),
        (
            &["--vars", "3", "--time-limit", "50ms", "--", "sh", "-c", "sleep 60", "{}"],
            1,
            "time limit",
        ),
        (&["--expr", "!a", "--class", "monotone-dnf"], 1, "not monotone"),
        (&["--expr", &sum, "--max-queries", "9"], 1, "limit of 9 queries"),
        (&["--expr", &sum, "--time-limit", "50ms"], 1, "time limit"),
    ] {
        let (status, stdout, stderr) = learn(folder.path(), args);
        let said = if expected == 2 { stderr } else { stdout };
        assert!(status == expected && said.contains(message), "{args:?}: {status}, {said}");
    }
}
