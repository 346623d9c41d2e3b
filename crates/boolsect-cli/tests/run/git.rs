//! `boolsect git`, on small repositories.

use serde_json::{Value, json};

use crate::project::{Project, Ran, await_that, finish, signal};

/// `commit NAME` commits all there is, and tags it. `put N TEXT FILE` sets a line.
const TOOLS: &str = r#"set -e
export GIT_CONFIG_GLOBAL=/dev/null GIT_AUTHOR_NAME=a GIT_COMMITTER_NAME=a EMAIL=a@example.org
commit() { git add -A; git commit -q --allow-empty -m "$1"; git tag "$1"; }
put() { awk -v n="$1" -v text="$2" 'NR == n { $0 = text } 1' "$3" >.git/new; cat .git/new >"$3"; }
"#;

/// A repository whose commit `good` has the files `a` and `b` of 40 lines, and then `history`.
fn repository(history: &str) -> Project {
    let project = Project::new("");
    sh(&project, "rm knobs box.sh; git init -q -b main; seq 40 >a; seq 40 >b; commit good");
    sh(&project, history);
    project
}

#[track_caller]
fn sh(project: &Project, script: &str) -> String {
    let ran = finish(project.shell(&format!("{TOOLS}{script}")).spawn().unwrap());
    assert_eq!(ran.code, Some(0), "{script}: {ran:?}");
    ran.stdout.trim_end().to_owned()
}

fn search(project: &Project, options: &str, script: &str) -> Ran {
    project.run(&format!("git --json {options} -- sh -c '{script}'"))
}

#[track_caller]
fn isolated(ran: &Ran) -> Value {
    assert_eq!((ran.code, &ran.json()["status"]), (Some(0), &json!("isolated")), "{ran:?}");
    ran.json()
}

fn commits(project: &Project, names: &str) -> Value {
    sh(project, &format!("git rev-parse {names}")).lines().collect()
}

/// The lines that a patch of the answer adds and removes.
fn changed(answer: &Value, key: &str) -> Vec<String> {
    let patch = std::fs::read_to_string(answer[key].as_str().unwrap()).unwrap();
    let lines = patch.split('\n').filter(|line| line.starts_with(['+', '-']));
    lines
        .filter(|line| !line.starts_with("+++") && !line.starts_with("---"))
        .map(Into::into)
        .collect()
}

/// Every file of the project and of its `.git`, with its contents.
fn state(project: &Project) -> String {
    sh(project, "find . -name .boolsect -prune -o -type f -exec cksum {} + | sort")
}

#[test]
fn it_goes_from_the_commit_to_one_line_and_a_fix_and_changes_nothing() {
    let project = repository(
        "put 3 x a; commit one; put 1 y b; for n in 10 11 12 13 14 15; do put $n v$n a; done
         put 12 bug a; commit two; put 11 later a; git mv a c; commit three
         printf '#!/bin/sh\\ntouch \"$0.ran\"' >hook; chmod +x hook; mkdir -p .git/hooks
         mv hook .git/hooks/post-checkout; put 2 stashed b; git stash -q; put 2 dirty b",
    );
    let before = state(&project);
    let first = isolated(&search(&project, "good --until commit", "! grep -qx bug ?"));
    assert_eq!(
        (&first["first_bad"], &first["fix_patch"]),
        (&commits(&project, "two"), &json!(null))
    );
    let answer = isolated(&project.run("resume --json --until fix -j 2"));
    assert_eq!(answer["commits"], commits(&project, "two"));
    assert_eq!(changed(&answer, "cause_patch"), ["-12", "+bug"]);
    assert_eq!(changed(&answer, "fix_patch"), ["-bug", "+12"]);
    assert_eq!(project.paste(&answer["reproduce_culprits"][0]), Some(1));
    assert_eq!(state(&project), before);

    assert_eq!(project.run("recheck").code, Some(1));
    sh(&project, "git apply .boolsect/1/source/fix.patch");
    assert_eq!(project.run("recheck").code, Some(0));
    sh(&project, "rm -rf .git");
    let shown = project.run("show").stdout;
    assert!(shown.starts_with("First bad commit: ") && shown.contains("\n    +bug\n"), "{shown}");
}

#[test]
fn two_branches_that_each_pass_are_both_named() {
    let project = repository(
        "git checkout -qb side; put 1 x b; commit s1; put 9 right b; put 20 y b; commit s2
         put 30 z b; commit s3; git checkout -q main; put 1 x a; commit m1; put 9 left a
         commit m2; put 30 z a; commit m3; git merge -q --no-edit side; git tag merge; commit last",
    );
    let answer = isolated(&search(&project, "good..", "! { grep -q left a && grep -q right b; }"));
    assert_eq!(answer["first_bad"], commits(&project, "merge"));
    assert_eq!(answer["commits"], commits(&project, "m2 s2"));
    assert_eq!(changed(&answer, "cause_patch"), ["-9", "+left", "-9", "+right"]);

    let within = isolated(&search(&project, "m1 --until commit", "! grep -q right b"));
    assert_eq!(within["first_bad"], commits(&project, "s2"));
    assert_eq!(within["merged_by"], commits(&project, "merge"));

    let forked = isolated(&search(&project, "m3 s3 --until commit", "! grep -q right b"));
    assert_eq!(forked["first_bad"], commits(&project, "s2"));
    let older = search(&project, "m3 s3", "grep -q left a");
    assert!(
        older.code == Some(1) && older.stdout.contains("where they forked, fails too"),
        "{older:?}"
    );
}

#[test]
fn commits_that_fail_in_another_way_are_listed_and_the_hunk_names_the_one() {
    let project = repository(
        "commit one; put 1 broken b; commit two; sed 20d a >n; mv n a; commit three
         put 1 1 b; put 30 x a; commit four; commit five",
    );
    let script = "! grep -q broken b || exit 2; grep -qx 20 a";
    let answer = isolated(&search(&project, "good --until cause", script));
    assert_eq!(answer["first_bad"], commits(&project, "two three four"));
    assert_eq!(answer["commits"], commits(&project, "three"));
}

#[test]
fn uncommitted_changes_of_every_kind_are_knobs() {
    let project = repository(
        r#"mkdir sub; printf '1\r\n2\r\n3\r\n' >sub/crlf; printf '\0a' >blob; ln -s a link; : >tool
        echo g >gone; echo f >folder; commit base; printf '1\r\nbug\r\n3\r\n' >sub/crlf
        printf '\0b' >blob; ln -sf b link; chmod +x tool; rm gone folder; git mv a moved; put 5 x moved
        mkdir folder; echo y >folder/file; echo x >"sub/$(printf 'é "\t\033x')"; : >empty"#,
    );
    let before = state(&project);
    for (fails, knob) in [
        ("grep -q bug crlf", "sub/crlf:2"),
        ("grep -q b ../blob", "blob"),
        ("[ $(readlink ../link) = b ]", "link"),
        ("[ -x ../tool ]", "tool"),
        ("[ ! -e ../gone ]", "gone:-1"),
        ("[ -e ../mov?d ]", "moved"),
        ("[ -e ../empt? ]", "empty"),
        ("[ -e ../folder/fil? ]", "folder/file:1"),
        ("[ -e é* ]", "sub/é \"\t\u{1b}x:1"),
    ] {
        let line = format!("cd sub; exec \"$0\" git --json --deterministic -- sh -c '! {fails}'");
        let answer = isolated(&finish(project.shell(&line).spawn().unwrap()));
        assert_eq!(answer["culprits"][0]["when"], json!({knob: true}));
        project.write(".git/patch", std::fs::read(answer["fix_patch"].as_str().unwrap()).unwrap());
        sh(&project, "git apply --check .git/patch; rm .git/patch");
    }
    assert_eq!(state(&project), before);
}

#[test]
fn a_checkout_keeps_what_was_built_and_gets_what_is_brought() {
    let project = repository(
        "echo modules >.gitignore; commit one; put 1 bug a; commit two; mkdir modules
         echo x >modules/m; echo 'cat modules/m >/dev/null && echo >>modules/m && ! grep -q bug a
         status=$?; [ -e built ] && [ b -nt built ] && exit 3; [ -e built ] || echo built
         touch built; exit $status' >check.sh",
    );
    let without = project.run("git good -- sh check.sh");
    assert!(without.code == Some(1) && without.stdout.contains("such as modules/"), "{without:?}");
    let answer = isolated(&project.run("git good --json --bring modules -- sh check.sh"));
    assert_eq!(
        (&answer["first_bad"], &answer["untestable"]),
        (&commits(&project, "two"), &json!(0))
    );
    assert_eq!(sh(&project, "cat .boolsect/2/runs/*"), "built");
    assert_eq!(project.read("modules/m"), "x\n");
    project.assert_no_file_left();
}

#[test]
fn an_editable_install_is_pointed_at_the_checkout() {
    let project = repository(
        r#"mkdir src; echo fine >src/m.py; echo .venv >.gitignore; commit one; echo bug >src/m.py
        commit two; site=.venv/lib/python3.11/site-packages; mkdir -p $site; echo "$PWD/src" >$site/m.pth"#,
    );
    let ran = search(&project, "one --until commit", r#"! grep -q bug "${PYTHONPATH##*:}/m.py""#);
    assert!(
        isolated(&ran)["checked"].to_string().contains("editable install points at your own src")
    );
}

#[test]
fn a_submodule_follows_the_commit() {
    let project = repository(
        r#"git init -q lib; (cd lib; echo fine >f; commit one)
        printf '[submodule "lib"]\npath = lib\nurl = ./lib\n' >.gitmodules; commit with
        (cd lib; echo bug >f; commit two); put 1 x a; commit bumped"#,
    );
    let answer = isolated(&search(&project, "with", "grep -q fine lib/f"));
    assert_eq!(answer["culprits"][0]["when"], json!({"lib": true}));
}

#[test]
fn a_search_that_is_killed_has_changed_nothing_and_goes_on() {
    let project =
        repository("put 1 x a; commit one; put 5 bug a; commit two; put 9 x a; commit three");
    let before = state(&project);
    let script = r#"[ -e "$TMPDIR/up" ] || { touch "$TMPDIR/up"; sleep 30; }; ! grep -q bug a"#;
    let child = project.command(&format!("git good -- sh -c '{script}'")).spawn().unwrap();
    await_that("it runs", || project.1.path().join("up").exists());
    signal(child, rustix::process::Signal::KILL);
    assert_eq!(state(&project), before);
    assert_eq!(isolated(&project.run("resume --json"))["first_bad"], commits(&project, "two"));
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let project = repository(
        r#"echo tool >.gitignore; commit one; commit two; : >tool
        git clone -q --depth 1 "file://$PWD" .git/shallow"#,
    );
    for (line, message) in [
        ("-- true", "no uncommitted changes"),
        ("nothing -- true", "there is no commit `nothing`"),
        ("two one -- true", "the wrong way round"),
        ("HEAD -- true", "the same commit"),
        ("one...two -- true", "two dots"),
        ("one", "no command"),
        ("one -- ./tool", "git ignores `./tool`"),
        ("one --bring ../x -- true", "outside the working tree"),
    ] {
        project.run(&format!("git {line}")).assert_refused(message);
    }
    let shallow = project.shell("cd .git/shallow; exec \"$0\" git HEAD~1 -- true").spawn();
    finish(shallow.unwrap()).assert_refused("git fetch --unshallow");
    assert!(!project.path(".boolsect/1").exists());
}
