//! What the user reads during and after a search, and the shipped example.

use std::process::Command;

use serde_json::{Value, json};

use crate::project::{Project, finish};

const TWO_CAUSES: &str = "on a && on b && exit 1; on a && on c && ! on d && exit 1; true";

#[test]
fn causes_show_as_they_are_found_and_each_line_reproduces_its_own() {
    let project = Project::new(TWO_CAUSES);
    project.write("failing", "a\nb\nh\n");
    let ran = project.run("run --knobs knobs --failing failing -- sh box.sh {}");
    assert!(ran.stdout.contains("a & (b | c & !d)"), "{ran:?}");
    let found = ran.stderr.find("runs: a & b\n").unwrap();
    assert!(ran.stderr[found..].contains("\nrun "), "{ran:?}");

    let lines = project.run("show --json").json()["reproduce"].clone();
    assert!(
        lines.as_array().unwrap().iter().all(|line| ran.stdout.contains(line.as_str().unwrap()))
    );
    assert_eq!([0, 1].map(|i| project.paste(&lines[i])), [Some(1), Some(1)]);
    project.script("! { on a && on b; }");
    assert_eq!([0, 1].map(|i| project.paste(&lines[i])), [Some(1), Some(0)]);
}

#[test]
fn a_recheck_says_which_causes_are_gone() {
    let project = Project::new(TWO_CAUSES);
    project.search("").formula();
    let journal = project.read(".boolsect/1/journal.jsonl");
    let fates = |script, rest| {
        project.script(script);
        let ran = project.run(&format!("recheck --json {rest}"));
        let fates: Value =
            ran.json()["causes"].as_array().unwrap().iter().map(|c| c["fate"].clone()).collect();
        (ran.code, fates)
    };
    assert_eq!(fates("! { on a && on b; }", ""), (Some(1), json!(["still-fails", "gone"])));
    assert_eq!(fates("exit 2", ""), (Some(1), json!(["cannot-tell", "cannot-tell"])));
    assert_eq!(fates("exit 1", "-- true {}"), (Some(0), json!(["gone", "gone"])));
    assert_eq!(project.read(".boolsect/1/journal.jsonl"), journal);
}

#[test]
fn one_pass_does_not_clear_a_flaky_cause() {
    let project = Project::new("! { on b && [ $(($(wc -l <started) % 2)) = 0 ]; }");
    assert_eq!(project.search("--flaky --monotone").formula(), json!([{"b": true}]));
    project.write("started", "");
    assert!(project.run("recheck").stdout.starts_with("still fails"));
    assert_eq!(project.started().len(), 2);
}

#[test]
fn the_page_stands_alone_and_keeps_names_as_text() {
    let name = "</text><script>alert(\"x\")</script>";
    let project = Project::new(&format!("! {{ on '{name}' && on b; }}"));
    project.write("knobs", format!("a\nb\nc\nd\n{name}\n"));
    let runs = project.search("").json()["runs"].as_u64().unwrap() as usize;
    let page = project.read(project.run("report").stdout.trim());
    assert!(
        page.contains("&lt;script&gt;")
            && !["<script", "src=", "http:", "https:"].iter().any(|s| page.contains(s))
    );
    assert_eq!(page.matches("<tr id=\"run-").count(), runs);
    assert_eq!(
        page.matches("<a href=\"#run-").count(),
        runs + 2 * 2 + 1,
        "a column a run, two pairs and a line"
    );
    assert!(page.contains(">proved<") || page.contains(">explained<"));
}

#[test]
fn the_example_has_three_causes() {
    let version = Command::new("gcc").arg("--version").output();
    if !version
        .is_ok_and(|version| String::from_utf8_lossy(&version.stdout).contains("Free Software"))
    {
        return eprintln!("skipped: the example needs GCC");
    }
    let project = Project::new("");
    let line = r#"run --json --knobs "$EXAMPLE/flags.txt" --on -f{} --off -fno-{} -- "$EXAMPLE/check.sh" {dir} {}"#;
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/floats");
    assert_eq!(
        finish(project.command(line).env("EXAMPLE", example).spawn().unwrap()).formula(),
        json!([
            {"single-precision-constant": true},
            {"reciprocal-math": true, "rounding-math": false},
            {"associative-math": true, "signaling-nans": false, "signed-zeros": false, "trapping-math": false},
        ])
    );
}
