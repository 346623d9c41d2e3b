//! `boolsect dims` and `boolsect plan`, as a user runs them.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

const FAULTS: &str = "fault,fan spins,beeps,led\npsu,no,0,off\nram,yes,3,red\ngpu,yes,1,red\n\
    disk,yes,0,green\ncable,yes,0,green\n";

fn start(line: &str, files: &[(&str, &str)]) -> (Child, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let mut command = Command::new(env!("CARGO_BIN_EXE_boolsect"));
    command.args(line.split(' ')).current_dir(&folder);
    let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    (child.unwrap(), folder)
}

/// The exit status, stdout and stderr.
fn run(line: &str, files: &[(&str, &str)], input: &str) -> (i32, String, String) {
    let (mut child, _folder) = start(line, files);
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn json_of(line: &str, files: &[(&str, &str)], status: i32) -> Value {
    let (found, stdout, stderr) = run(line, files, "");
    assert_eq!(found, status, "{stderr}");
    serde_json::from_str(&stdout).unwrap()
}

#[test]
fn dims_prints_a_table_and_witnesses() {
    let (status, stdout, stderr) =
        run("dims --class singletons --vars 2 --witnesses --verify", &[], "");
    assert_eq!((status, stderr.as_str()), (0, "The verifier accepts every witness.\n"));
    let words = stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    for part in [
        "LC AIdim EAIdim Udim enforcing membership 3 3 3 3 yes",
        "etdim >= 3, by the function 0000",
        "LC under subset <= 3",
    ] {
        assert!(words.contains(part), "{stdout}");
    }
}

#[test]
fn dims_takes_hypotheses_and_protocols_from_files() {
    let files = [
        ("c", "1000\n0100\n0010\n0001\n"),
        ("h", "1000\n"),
        ("p", "pool: 00**, 1***, *1**\nz: **0*, **1*"),
    ];
    let found = json_of(
        "dims c --hypotheses h --protocol subset --protocol-file p --witnesses --json",
        &files,
        0,
    );
    assert_eq!(
        found["protocols"]["subset"],
        json!({"lc": null, "aidim": null, "eaidim": null, "udim": null})
    );
    assert_eq!(
        (&found["protocols"]["p"]["lc"], &found["etdim"], &found["name"]),
        (&json!(2), &json!(3), &json!("c"))
    );
    let pair = json!({"dimension": "lc", "protocol": "subset", "certifies": "lower", "bound": null, "pair": ["0100", "0010"]});
    assert!(found["witnesses"].as_array().unwrap().contains(&pair));
}

#[test]
fn dims_checks_and_builds_the_closure() {
    let found = json_of("dims --class parities --vars 2 --check-closure --json", &[], 0);
    assert_eq!(
        (&found["projection"]["closed"], &found["embedding"]),
        (&json!(false), &json!({"closed": true}))
    );
    let found = json_of("dims c --close --only vc --json", &[("c", "0101")], 0);
    assert_eq!(found["concepts"].as_array().unwrap().len(), 4);
}

#[test]
fn dims_gives_bounds_when_the_time_is_up() {
    let found = json_of("dims --class read-once --vars 5 --time-limit 50ms --json", &[], 1);
    let lc = &found["protocols"]["projective"]["lc"];
    assert!(lc["lower"].as_u64().unwrap() < lc["upper"].as_u64().unwrap());
    assert_eq!(found["stopped"], "time");
}

#[test]
fn bad_input_is_named() {
    let files = [("c", "01\n10\n"), ("p", "\nq: 0*"), ("t", "a,b,c\n1,0,1\n1,0\n0,0,0\n")];
    for (line, message) in [
        ("dims --class all --vars 5", "too large to list"),
        ("dims --class dnf:2 --vars 100", "too large to list"),
        ("dims --class horns:2 --vars 3", "no class is called"),
        ("dims c --protocol oracle", "no query is called"),
        ("dims c --protocol-file p", "p: line 2: not complete"),
        ("plan t", "t: line 3: this row has 2 cells"),
        ("plan absent.csv", "cannot read absent.csv"),
        ("plan t --cost a", "a column and a number"),
        ("plan t --memory-limit lots", "a size such as"),
    ] {
        let (status, stdout, stderr) = run(line, &files, "");
        assert!(status == 2 && stdout.is_empty() && stderr.contains(message), "{line}: {stderr}");
    }
}

#[test]
fn plan_prints_its_strategy_in_each_form() {
    let (status, stdout, _) = run("plan -", &[], FAULTS);
    assert_eq!(status, 0);
    assert!(stdout.starts_with(
        "5 candidates, at most 2 tests: optimal.\nNo test tells apart: disk, cable\n"
    ));
    let found = json_of("plan t --json", &[("t", FAULTS)], 0);
    assert_eq!((&found["depth"], &found["optimal"]), (&json!(2), &json!(true)));
    assert_eq!(found["tree"]["test"], "beeps");
    assert_eq!(found["tree"]["outcomes"]["3"], json!({"candidates": ["ram"]}));
    assert!(run("plan - --svg", &[], FAULTS).1.contains(">disk or cable</text>"));
    assert!(run("plan - --dot", &[], FAULTS).1.starts_with("digraph"));
}

#[test]
fn plan_asks_its_questions() {
    let ask = |replies| run("plan t --ask", &[("t", FAULTS)], replies);
    let (status, stdout, stderr) = ask("many\n0\nN\n");
    assert_eq!((status, stdout.as_str()), (0, "psu\n"));
    assert!(stderr.contains("beeps? [0 / 1 / 3]\n\"many\" is no result"), "{stderr}");
    assert_eq!(ask("0\n").0, 1);
}

#[test]
fn plan_identifies_a_column_by_thresholds_costs_and_weights() {
    let cases =
        "state,heat,smell,n\nok,20,no,90\nok,30,?,4\nfire,90,yes,1\nfire,70,yes,1\nleak,25,yes,4\n";
    let files = [("t", cases)];
    let line = "plan t --identify state --threshold heat --ignore n";
    let found = json_of(&format!("{line} --cost smell=0.5 --json"), &files, 0);
    assert_eq!((&found["cost"], &found["lower_bound"]), (&json!(2), &json!(2)));
    let (status, stdout, stderr) =
        run(&format!("{line} --ignore smell --ask"), &files, "26\n26\n26\n");
    assert_eq!((status, stdout.as_str()), (0, "leak\n"), "{stderr}");
    assert!(stderr.contains("heat <= 28? [yes / no]"), "{stderr}");

    // The first question settles 90 of 100, the second 4 more, and the third the last 6.
    let found = json_of(
        "plan t --identify 1 --threshold heat --weights n --ignore smell --json",
        &files,
        0,
    );
    assert!((found["expected_cost"].as_f64().unwrap() - 1.16).abs() < 1e-9, "{found}");
    assert_eq!((&found["tree"]["at_most"], &found["depth"]), (&json!(22), &json!(3)));
}

#[cfg(unix)]
#[test]
fn ctrl_c_at_a_question_ends_the_program() {
    let (mut child, _folder) = start("plan t --ask", &[("t", FAULTS)]);
    let _open = child.stdin.take();
    let mut stderr = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(stderr.any(|line| line.unwrap().starts_with("beeps?")));
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
}
