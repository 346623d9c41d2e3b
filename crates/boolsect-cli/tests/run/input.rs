//! Knob lists, configurations and constraints.

use serde_json::json;

use crate::project::{MASKED, Project, masked};

#[test]
fn files_as_editors_save_them_give_the_same_runs() {
    let first = |knobs: &[u8], failing: &[u8]| {
        let project = Project::new("");
        project.write("knobs", knobs);
        project.write("failing", failing);
        project.search("--dry-run --failing failing --off -{}").json()["first"].clone()
    };
    let utf16: Vec<u8> =
        "\u{feff}a\r\nb c\r\n#d".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for knobs in
        [b"a\nb c\n#d\n", &b"\xef\xbb\xbfa\r\n\r\nb c\r\n \t\r\n#d"[..], b"a\rb c\r#d\r", &utf16]
    {
        assert_eq!(first(knobs, b"\xef\xbb\xbf#d \r\n\r\nb c\nb c"), "sh box.sh -a 'b c' '#d'");
    }
}

#[test]
fn bad_input_is_named_by_file_and_line() {
    let project = Project::new(MASKED);
    for (failing, message) in [
        ("a\n\nz\n", "failing: line 3: `z` is no knob"),
        ("A\n", "but `a` is"),
        ("o=3\n", "line 1: `o=3` is no value of `o`, which takes 1, 2"),
        ("o=1\no=2\n", "line 2: `o` already has a value"),
        ("a\n", "without a line `o=VALUE`"),
    ] {
        project.write("failing", failing);
        project.search("--choice o=1,2 --failing failing").assert_refused(message);
    }
    project.search("--choice a=1,2").assert_refused("would both be spelled `a`");
    project.search("--require 'a & !a'").assert_refused("no configuration meets");
    project.search("--passing absent").assert_refused("cannot read absent");
    for (knobs, message) in [
        (&b"a\nb\na\n"[..], "knobs: line 3: `a` is already on line 1"),
        (b"a\n\xff\n", "knobs: line 2: this is not UTF-8"),
        (b"a\0\n\0", "knobs: line 1: a name holds a NUL"),
        (b"\n", "knobs: there are no knobs"),
    ] {
        project.write("knobs", knobs);
        project.search("").assert_refused(message);
    }
    assert!(project.started().is_empty());
}

#[test]
fn options_that_clash_are_refused_by_their_flags() {
    let project = Project::new(MASKED);
    for (options, message) in [
        ("--flaky --deterministic", "both --deterministic and --flaky"),
        ("--between --failing knobs", "--between needs --failing and --passing"),
        ("--any-failure --fail-status 3", "--any-failure excludes --fail-status"),
        ("--on-timeout fail", "--on-timeout needs a --timeout"),
        ("--timeout 0", "more than 0 seconds"),
        ("--jobs 1025", "from 1 to 1024"),
        ("--by-hand --jobs 2", "takes no --jobs"),
        ("--by-hand --fail-pattern x", "leave out --fail-status, --fail-pattern"),
        ("--by-hand --failing -", "reads your answers from standard input"),
        ("--failing - --passing -", "only one file can be standard input"),
    ] {
        project.search(options).assert_refused(message);
    }
    project.run("run --knobs knobs --by-hand --env").assert_refused("need a command");
    project.run("run -- true {}").assert_refused("give --knobs or --choice");
    assert!(project.started().is_empty());
}

#[test]
fn constraints_hold_across_a_resume() {
    let project = Project::new(MASKED);
    // `c` needs `d`, by way of a variable that is no knob; by position, `g` excludes `h`.
    project.write("named", "c 1 d\nc 2 c\nc 3 helper\np cnf 3 2\n-2 3 0\n-3 1 0\n");
    project.write("plain", "p cnf 1000000 1\n-7 -8 0\n");
    let ran =
        project.search("--require a --require-dimacs named --require-dimacs plain --max-runs 4");
    assert!(ran.code == Some(1) && ran.stderr.contains("--max-runs 8"), "{ran:?}");
    assert_eq!(project.run("resume --json --max-runs 500").formula(), masked());
    for run in project.started() {
        let on = |knob| run.contains(knob);
        assert!(on('a') && (!on('c') || on('d')) && !(on('g') && on('h')), "{run}");
    }
    project.write("other", "c 1 stranger\np cnf 1 1\n1 0\n");
    project.search("--require-dimacs other").assert_refused("name none of the knobs");
}

#[test]
fn between_switches_nothing_on_that_was_never_run() {
    let project = Project::new("! { on b && on c; }");
    project.write("failing", "a\nb\nc\nd\n");
    project.write("passing", "a\ne\n");
    assert_eq!(
        project.search("--failing failing --passing passing --between").formula(),
        json!([{"b": true, "c": true}])
    );
    assert!(
        project.started().iter().all(|run| run.starts_with('a') && !run.contains(['f', 'g', 'h']))
    );
}

#[test]
fn a_flaky_constrained_search_with_choices_on_eight_workers() {
    // Two runs in three fail, by a count that the workers share.
    let project = Project::new(
        "on h && on g && exit 125; on b && ! on o=1 && [ $(($(wc -l <started) % 3)) != 0 ] && exit 1; true",
    );
    let ran = project.search("--jobs 8 --flaky --choice o=1,2,3 --require '!c | d'");
    assert_eq!(ran.formula(), json!([{"b": true, "o": ["2", "3"]}]));
    assert_eq!(ran.json()["runs"], project.started().len());
    assert!(project.started().iter().all(|run| !run.contains('c') || run.contains('d')));
}

#[test]
fn a_constraint_names_a_choice_by_its_values() {
    for (rule, allowed) in [("O=2", "2"), ("!O=0", "123"), ("O in {2, 3}", "23")] {
        let project = Project::new("");
        project.search(&format!("--choice O=0,1,2,3 --require '{rule}' --max-runs 8"));
        let runs = project.started();
        assert!(!runs.is_empty() && runs.iter().all(|run| run.ends_with(|c| allowed.contains(c))));
    }
}
