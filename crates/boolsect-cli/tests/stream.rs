//! `boolsect stream`, as a user runs it.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

/// A folder with `jobs.csv`, in which a job fails on a cold cache unless it is on a Mac.
fn jobs() -> TempDir {
    let row = |i: usize| {
        let (os, cache) = (["linux", "mac", "bsd", "aix"][i % 4], ["cold", "warm", "off"][i % 3]);
        format!(
            "{i},{os},{cache},{}\n",
            if cache == "cold" && os != "mac" { "failed" } else { "ok" }
        )
    };
    let folder = tempfile::tempdir().unwrap();
    let rows: String = (0..200).map(row).collect();
    fs::write(folder.path().join("jobs.csv"), format!("id,os,cache,result\n{rows}")).unwrap();
    folder
}

const LEARN: &str = "jobs.csv --label result --positive failed --ignore id";

fn stream(folder: &TempDir, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_boolsect"));
    command.arg("stream").args(line.split(' ')).current_dir(folder);
    command
}

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap()
}

fn report(output: &Output) -> Value {
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn it_learns_saves_goes_on_and_predicts() {
    let folder = jobs();
    let run = |line: &str| stream(&folder, line).output().unwrap();
    let first = run(&format!("{LEARN} --json --predictions out --save model"));
    assert_eq!((first.status.code(), text(&first.stderr)), (Some(0), ""));
    let first = report(&first);
    assert_eq!(first["rules"], json!([{"cache=cold": true, "os=mac": false}]));
    assert_eq!((&first["rows"], &first["fit"]), (&json!(200), &json!("exact")));
    let [rows, guesses] =
        ["jobs.csv", "out"].map(|name| fs::read_to_string(folder.path().join(name)).unwrap());
    let wrong = rows
        .lines()
        .skip(1)
        .zip(guesses.lines())
        .filter(|(row, guess)| row.ends_with("failed") != (*guess == "1"));
    assert_eq!(first["mistakes"], wrong.count());

    // The model remembers how its rows are read.
    let second = run("jobs.csv --load model --save model");
    assert!(text(&second.stdout).starts_with("200 rows, 51 with label 1, 0 mistakes"));
    assert!(text(&second.stdout).contains("  cache=cold & !os=mac\n"));

    fs::write(folder.path().join("new.csv"), "cache,os\ncold,mac\ncold,bsd\n").unwrap();
    let third = run("new.csv --load model --predict-only");
    assert_eq!((third.status.code(), text(&third.stdout)), (Some(0), "0\n1\n"));
}

#[test]
fn a_table_without_a_header_gives_a_threshold_and_is_predicted_alike() {
    let folder = jobs();
    let run = |line: &str| stream(&folder, line).output().unwrap();
    let row = |i: usize| {
        let ms = i * 389 % 1000;
        format!("{i},{ms},{}\n", if ms > 500 { "-" } else { ["early", "lost"][i % 2] })
    };
    fs::write(folder.path().join("bare.csv"), (0..1000).map(row).collect::<String>()).unwrap();
    let learned = run("bare.csv --no-header --label 3 --ignore 1 --negative - --json --save model");
    assert_eq!(report(&learned)["rules"], json!([{"col2 > 500": false}]));
    fs::write(folder.path().join("new.csv"), "0,2.5\n1,7000\n").unwrap();
    let predicted = run("new.csv --load model --predict-only");
    assert_eq!(text(&predicted.stdout), "1\n0\n");
    assert!(text(&predicted.stderr).contains("  col2 <= 500\n"));
    let mistyped = run("bare.csv --no-header --label 3 --negative ok");
    assert!(text(&mistyped.stderr).contains("check --negative"));
}

#[test]
fn a_new_model_replaces_a_saved_one_only_when_told_to() {
    let folder = jobs();
    let run = |more: &str| stream(&folder, &format!("{LEARN} {more}")).output().unwrap();
    let saved = || fs::read(folder.path().join("model")).unwrap();
    assert!(run("--save model").status.success());
    let first = saved();
    let refused = run("--save model --seed 1");
    assert!(text(&refused.stderr).contains("already holds a model"));
    assert!(refused.status.code() == Some(2) && saved() == first);
    assert!(run("--save model --seed 1 --replace").status.success() && saved() != first);
}

#[test]
fn a_malformed_row_is_an_error_unless_skipped() {
    let folder = jobs();
    fs::write(folder.path().join("rows.vw"), "1 | a\n0 | b\n7 | c\n1 | a\n").unwrap();
    let stopped = stream(&folder, "rows.vw --json").output().unwrap();
    assert_eq!((stopped.status.code(), &report(&stopped)["rows"]), (Some(2), &json!(2)));
    assert!(text(&stopped.stderr).starts_with("error: rows.vw: line 3: the label \"7\""));
    let skipped = stream(&folder, "rows.vw --json --skip-malformed").output().unwrap();
    assert_eq!((skipped.status.code(), &report(&skipped)["rows"]), (Some(0), &json!(3)));
    assert_eq!(report(&skipped)["skipped"], 1);
}

#[test]
fn bad_usage_names_the_remedy_and_overwrites_nothing() {
    let folder = jobs();
    let before = fs::read(folder.path().join("jobs.csv")).unwrap();
    for (line, message) in [
        ("jobs.csv", "name the one with the labels with --label"),
        ("jobs.csv --label result", "with --positive"),
        ("missing.vw", "cannot read missing.vw"),
        ("-", "there are no rows"),
        ("jobs.csv --predictions ./jobs.csv", "would overwrite"),
        ("jobs.csv --save jobs.csv", "it exists and is not a model"),
        ("jobs.csv --save new --predictions ./new", "would overwrite"),
        ("jobs.csv --memory 47", "from 48 to 4096 MiB"),
        ("jobs.csv --memory 5G", "from 48 to 4096 MiB"),
        ("jobs.csv --load jobs.csv", "not a whole boolsect model"),
    ] {
        let output = stream(&folder, line).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{line}");
        assert!(text(&output.stderr).contains(message), "{line}: {}", text(&output.stderr));
    }
    assert_eq!(fs::read(folder.path().join("jobs.csv")).unwrap(), before);
}

#[test]
#[cfg(unix)]
fn a_pipe_is_answered_row_by_row_and_a_signal_saves_the_model() {
    ["-INT", "-TERM", "-HUP"].into_iter().for_each(answer_rows_until);
}

#[cfg(unix)]
fn answer_rows_until(signal: &str) {
    use std::os::unix::process::CommandExt;

    let folder = jobs();
    let mut command = stream(&folder, "--predictions - --save model");
    // SAFETY: `signal` may be called between fork and exec. The tests may be under `nohup`.
    unsafe {
        command.pre_exec(|| {
            libc::signal(libc::SIGHUP, libc::SIG_DFL);
            Ok(())
        })
    };
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut ask = |row: &str| {
        writeln!(input, "{row}").unwrap();
        answers.next().unwrap().unwrap()
    };
    for _ in 0..10 {
        ask("1 | a");
        ask("0 | b");
    }
    assert_eq!([ask("| a"), ask("| b")], ["1", "0"]);
    Command::new("kill").args([signal, &child.id().to_string()]).status().unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    assert!(text(&output.stderr).starts_with("Interrupted after 22 rows"));
    assert_eq!(
        report(&stream(&folder, "--load model --json").output().unwrap())["rows_learned"],
        20
    );
}

#[test]
fn a_closed_stdout_ends_the_run_quietly() {
    let folder = jobs();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output =
        stream(&folder, &format!("{LEARN} --predictions -")).stdout(writer).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(text(&output.stderr).starts_with("200 rows"));
}
