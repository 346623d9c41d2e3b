//! `boolsect files`.

use std::fs;

use serde_json::{Value, json};

use crate::project::Project;

/// Searches between `good` and `bad` with `box.sh`, and expects it to isolate.
#[track_caller]
fn search(project: &Project, ends: &str) -> Value {
    let ran = project.run(&format!("files {ends} --json -- sh box.sh {{}}"));
    assert_eq!((ran.code, &ran.json()["status"]), (Some(0), &json!("isolated")), "{ran:?}");
    ran.json()
}

#[track_caller]
fn shell(project: &Project, line: &str) {
    assert_eq!(project.paste(&json!(line)), Some(0), "{line}");
}

/// Pastes the line that `show` gives for the fix.
#[track_caller]
fn apply_fix(project: &Project) {
    let shown = project.run("show").stdout;
    shell(project, shown.lines().find(|line| line.starts_with("    patch ")).expect(&shown));
}

#[test]
fn it_names_keys_and_each_patch_keeps_the_layout_of_its_file() {
    let project = Project::new(r#"! { grep -q 'pool: 1\b' "$1" && grep -q 'async: on' "$1"; }"#);
    let good = "# old\ndb:\n  pool: 8  # enough\n  host: a\nasync: off\nsecret: s3cret\n";
    let bad = "secret: t0ken\r\nasync: on\r\n# new\r\ndb:\r\n    host: b\r\n    pool: 1\r\n";
    project.write("good.yml", good);
    project.write("bad.yml", bad);
    let answer = search(&project, "good.yml bad.yml");
    assert_eq!(answer["culprits"][0]["when"], json!({"async": true, "db.pool": true}));
    let pool = json!({"knob": "db.pool", "file": null, "key": "db.pool", "good": "8", "bad": "1"});
    assert_eq!(answer["changes"][1], pool);
    let shown = project.run("show").stdout;
    assert!(shown.contains("db.pool: 8 -> 1") && !shown.contains("s3cret"), "{shown}");
    assert!(project.started().iter().all(|path| path.ends_with("/bad.yml")));

    assert_eq!(project.run("recheck").code, Some(1));
    shell(&project, "patch good.yml <.boolsect/1/source/cause.patch");
    assert_eq!(project.read("good.yml"), good.replace('8', "1").replace("off", "on"));
    apply_fix(&project);
    assert_eq!(project.read("bad.yml"), bad.replace("pool: 1", "pool: 8"));
    assert_eq!(project.run("recheck").code, Some(0));
    project.assert_no_file_left();
}

#[test]
fn what_is_no_key_is_found_by_its_lines() {
    // The order of the keys, and then a file that is not well formed.
    let project = Project::new(r#"head -1 "$1" | grep -q '^a='"#);
    project.write("good.env", "a=1\nb=1\nc=1\n");
    project.write("bad.env", "b=1\na=1\nc=2\n");
    search(&project, "good.env bad.env");
    apply_fix(&project);
    assert!(
        project.read("bad.env").starts_with("a=1\n") && project.read("bad.env").ends_with("c=2\n")
    );

    project.script(r#"! grep -q '4$' "$1""#);
    project.write("good.json", "[\n1,\n2,\n3\n]\n");
    project.write("bad.json", "[\n1,\n4\n5\n]\n");
    assert_eq!(search(&project, "good.json bad.json")["changes"][0]["bad"], "4\n");
    let forced = project.run("files good.json bad.json --format json -- sh box.sh {}");
    forced.assert_refused("bad.json: line ");
}

#[test]
fn folders_go_by_file_and_then_within() {
    let project = Project::new(
        r#"cd "$1"; test -f same/kept -a ! -e litter || exit 9; touch litter
        test -x run && test -e 'a b' && ! grep -q oops notes && ! grep -q '"n": 0' sub/x.json"#,
    );
    shell(
        &project,
        r#"mkdir -p good/same good/sub && cd good && touch same/kept run 'a b' turns && chmod +x run &&
        seq 30 >notes && echo '{"m": 1, "n": 1}' >sub/x.json && ln -s notes link &&
        cp -a . ../bad && cd ../bad && chmod -x run && rm 'a b' turns link && mkdir turns &&
        touch turns/in && ln -s run link && printf '\0' >binary && echo '{"m": 2, "n": 0}' >sub/x.json &&
        { seq 9; echo x; echo oops; echo y; seq 10 29; } >notes"#,
    );
    let answer = search(&project, "good bad");
    let undone =
        json!({"a b": false, "notes: @@ +11": false, "run": false, "sub/x.json: n": false});
    assert_eq!(answer["fixes"][0]["changes"], undone);
    assert!(!project.path("bad/litter").exists());
    apply_fix(&project);
    assert_eq!(project.read("bad/sub/x.json"), "{\"m\": 2, \"n\": 1}\n");
    assert_eq!(project.run("recheck").code, Some(0));
}

#[test]
fn an_empty_good_file_shrinks_the_input() {
    let project = Project::new(r#"! { grep -q 17 "$1" && grep -q 42 "$1"; }"#);
    let shrunk = |name| {
        let answer = search(&project, &format!("/dev/null {name} --until cause"));
        fs::read_to_string(answer["cause_file"].as_str().unwrap()).unwrap()
    };
    shell(&project, "seq 99 >input");
    assert_eq!(shrunk("input"), "17\n42\n");
    project.write("in.json", r#"{"a": [1, 17, {"b": 2}], "c": {"d": {"e": 42, "f": 3}}, "g": 4}"#);
    assert_eq!(shrunk("in.json"), r#"{"a": [17], "c": {"d": {"e": 42}}}"#);
}

#[test]
fn it_resumes_from_its_own_copies() {
    let project = Project::new(r#"! grep -q '^x7$' "$1""#);
    shell(&project, "seq 40 >good; seq 40 | sed '/[5-8]$/s/^/x/' >bad");
    let ran = project.run("files good bad --max-runs 3 -- sh box.sh {}");
    assert_eq!(ran.code, Some(1), "{ran:?}");
    shell(&project, "rm good bad");
    let answer = project.run("resume --max-runs 99 --until cause --json").json();
    assert_eq!(
        (&answer["changes"][0]["bad"], &answer["fix_patch"]),
        (&json!("x7\n"), &Value::Null)
    );
    let answer = project.run("resume --until fix --json").json();
    assert_eq!(answer["fixes"][0]["changes"], json!({"@@ -7 +7": false}));
    assert_eq!(answer["runs"], project.started().len());
    assert_eq!(project.run("report").code, Some(0));
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let project = Project::new("exit 1");
    project.run("files knobs knobs -- sh box.sh {}").assert_refused("the same");
    project.run("files knobs lost -- sh box.sh {}").assert_refused("lost: No such file");
    project.run("files knobs . -- sh box.sh {}").assert_refused("two files or two folders");
    project.run("files knobs box.sh -- sh -c 'cat {}'").assert_refused("never see a mixture");
    let ran = project.run("files knobs box.sh -- sh box.sh {}");
    assert!(ran.code == Some(1) && ran.stdout.contains("fails too"), "{ran:?}");
}
