//! `--until cause` and `--until fix`, and symptoms.

use serde_json::json;

use crate::project::Project;

/// `f` is the bug, and needs `b`. Half of the rename `c`, `g` is another error with the same status.
const TORN: &str = r#"
if on f && ! on b; then echo "NameError: name 'helper' is not defined"; exit 1; fi
if on c && ! on g; then echo "NameError: name 'renamed' is not defined"; exit 1; fi
if on f; then echo "AssertionError: $# rows in /tmp/$$/x, with $*"; exit 1; fi"#;

#[test]
fn the_answer_leads_with_the_culprit_its_error_and_a_fix_that_was_run() {
    let project = Project::new(TORN);
    let ran = project.run("run --knobs knobs --until fix --off 'no-{}' -- sh box.sh {}");
    let lines: Vec<&str> = ran.stdout.lines().collect();
    assert_eq!((ran.code, &lines[..2]), (Some(0), &["Culprit: f", "  Needs: b"][..]), "{ran:?}");
    assert!(
        lines[2].starts_with("  Error: AssertionError: ")
            && lines[3].starts_with("  Fix:   turn off f (passed in run")
    );
    assert_eq!(lines[4], "  Rerun: sh box.sh b f");
    assert!(project.started().contains(&"a b c d e no-f g h".to_owned()));
    assert_eq!(project.run("show").stdout.lines().take(5).collect::<Vec<_>>(), lines[..5]);
    let page = project.run("report -o -").stdout;
    assert!(page.find("The culprit") < page.find("AssertionError") && page.contains("Failed by f"));

    project.script("true");
    assert_eq!(project.run("recheck --json").json()["causes"][0]["fate"], "gone");
}

#[test]
fn an_isolated_answer_goes_on_to_the_formula_of_each_symptom() {
    let project = Project::new(TORN);
    project.write("old", "");
    project.write("new", "\u{feff}a\r\nb\r\nc\r\n\r\nf\r\ng\r\n");
    let answer =
        project.run("run --json --passing old --failing new --until cause -- sh box.sh {}").json();
    assert_eq!(
        (&answer["status"], &answer["culprits"][0]["when"]),
        (&json!("isolated"), &json!({"f": true}))
    );
    assert_eq!(answer["fixes"], json!([]));

    let answer = project.run("resume --json --until formula").json();
    assert_eq!(
        (&answer["status"], &answer["culprits"][0]["needs"]),
        (&json!("explained"), &json!({"b": true}))
    );
    let mut symptoms = answer["symptoms"].as_array().unwrap().iter();
    let renamed = symptoms.find(|symptom| symptom["text"].as_str().unwrap().contains("renamed"));
    assert_eq!(renamed.unwrap()["fails_when"], json!([{"c": true, "g": false}]));
}

#[test]
fn naming_the_failure_overrules_the_symptoms() {
    let answer = Project::new(TORN).search("--until cause --fail-status 1").json();
    assert_eq!(answer["culprits"][0]["when"], json!({"c": true}));
    assert_eq!(answer["culprits"][0]["symptom"], "NameError: name 'renamed' is not defined");
}

#[test]
fn a_journal_of_version_1_is_marked_as_2_only_when_it_goes_on() {
    let (project, old) = (Project::new("true"), include_str!("version-1.jsonl"));
    project.write("journal.jsonl", old);
    let before = project.run("show . --runs").stdout;
    assert!(before.lines().count() > 1 && project.read("journal.jsonl") == old);
    project.run("resume . --max-runs 0");
    let migrated = old.replacen("\"boolsect_journal\":1", "\"boolsect_journal\":2", 1);
    assert!(migrated != old && project.read("journal.jsonl").starts_with(migrated.trim_end()));
    assert_eq!(project.run("show . --runs").stdout, before);
}
