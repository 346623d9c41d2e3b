//! `boolsect deps` on Cargo, with a registry in a folder. Python's tests have the other ecosystems.

use std::fs;

use serde_json::{Value, json};

use crate::project::{Project, Ran, finish};

/// `has` says whether the lock file has a crate, once Cargo has found that it fits the manifest.
const PRELUDE: &str = r#"cargo update --workspace --locked --quiet || exit 3
has() { grep -A1 "^name = \"$1\"" Cargo.lock | grep -Eq "^version = \"$2"; }
"#;

/// It fails with `core` from 1.3.0 on, until `web` 1.2.0 adapts.
const CHECK: &str = "! { has core '1.([3-9]|10)' && has web '1.[01]'; }";

fn write(project: &Project, name: &str, text: &str) {
    fs::create_dir_all(project.path(name).parent().unwrap()).unwrap();
    project.write(name, text);
}

/// Adds a release to the index of a local registry. Nothing is built, so it needs no files.
fn publish(project: &Project, name: &str, version: &str, needs: &[(&str, &str)]) {
    let need = |&(name, req): &(&str, &str)| json!({"name": name, "req": req, "features": [], "optional": false, "default_features": true});
    let release = json!({
        "name": name, "vers": version, "deps": needs.iter().map(need).collect::<Value>(),
        "cksum": "00", "features": {}, "yanked": version == "1.2.1",
    });
    let folder =
        if name.len() == 3 { format!("3/{name:.1}") } else { format!("{name:.2}/{}", &name[2..4]) };
    let file = format!("crates/index/{folder}/{name}");
    write(project, &file, &format!("{}{release}\n", project.read(&file)));
}

fn shell(project: &Project, line: &str) -> Ran {
    let mut command = project.shell(&format!("cd app && {line}"));
    finish(command.env("CARGO_HOME", project.path("home")).spawn().unwrap())
}

/// Commits the project with these versions, and a manifest that takes their series.
fn commit(project: &Project, core: &str, text: &str) {
    let manifest = |needs: String| {
        let text = format!("[package]\nname = 'app'\nversion = '0.1.0'\n[dependencies]\n{needs}\n");
        write(project, "app/Cargo.toml", &text);
    };
    manifest(format!("web = '=1.0.0'\ncore = '={core}'\ntext = '={text}'"));
    assert_eq!(shell(project, "cargo generate-lockfile").code, Some(0));
    manifest(format!("web = '1'\ncore = '1'\ntext = '{text}'"));
    let line = "git init -q && git add . && git -c user.name=a -c user.email=a@b.test commit -qm a";
    assert_eq!(shell(project, line).code, Some(0));
}

/// `core` moves in lockstep with `macros`, and `text` to another series, for which `tables` comes.
fn upgraded() -> Project {
    let project = Project::new("");
    let source =
        "[source.crates-io]\nreplace-with = 'own'\n[source.own]\nlocal-registry = 'crates'";
    write(&project, ".cargo/config.toml", source);
    for version in ["1.0.0", "1.1.0", "1.2.0", "1.2.1", "1.3.0-beta.1", "1.3.0", "1.4.0", "1.10.0"]
    {
        publish(&project, "core", version, &[("macros", &format!("={version}"))]);
        publish(&project, "macros", version, &[]);
    }
    for version in ["1.0.0", "1.1.0", "1.2.0", "1.3.0"] {
        publish(&project, "web", version, &[("core", "1")]);
    }
    publish(&project, "tables", "1.0.0", &[]);
    publish(&project, "text", "0.1.0", &[]);
    publish(&project, "text", "0.2.0", &[]);
    publish(&project, "text", "0.3.0", &[("tables", "1")]);
    write(&project, "app/src/lib.rs", "");
    write(&project, "app/check.sh", &format!("{PRELUDE}{CHECK}"));
    commit(&project, "1.0.0", "0.1.0");
    commit(&project, "1.4.0", "0.3.0");
    project
}

/// Types a line of the answer, and then takes the change back.
#[track_caller]
fn assert_cures(project: &Project, way: &Value) {
    let ran = shell(project, &format!("{} && \"$0\" recheck", way["line"].as_str().unwrap()));
    assert_eq!(ran.code, Some(0), "{ran:?}");
    assert_eq!(shell(project, "git checkout -q . && \"$0\" recheck").code, Some(1));
}

#[test]
fn a_crate_is_blamed_from_its_first_bad_release_with_a_way_back_and_forward() {
    let project = upgraded();
    let cause =
        shell(&project, "\"$0\" deps HEAD~1 HEAD --json --until cause -- sh check.sh").json();
    let blamed = &cause["packages"][0];
    assert_eq!(
        [&blamed["name"], &blamed["last_good"], &blamed["first_bad"], &blamed["with"]],
        [&json!("core"), &json!("1.2.0"), &json!("1.3.0"), &json!(["macros"])]
    );
    assert_eq!(cause["culprits"][0]["when"]["core"], json!(["1.3.0", "1.4.0"]));
    assert_eq!(cause["way_back"], Value::Null);

    let fix = shell(&project, "\"$0\" resume --json --until fix").json();
    assert_eq!(fix["status"], "isolated");
    assert_eq!(fix["way_back"]["versions"], json!({"core": "1.2.0", "macros": "1.2.0"}));
    assert_eq!(fix["way_forward"]["versions"], json!({"web": "1.2.0"}));
    assert_eq!(shell(&project, "git status --porcelain").stdout, "");
    assert!(shell(&project, "\"$0\" show").stdout.starts_with("Fails with core >= 1.3.0\n"));
    assert_eq!(shell(&project, "\"$0\" report").code, Some(0));
    assert_cures(&project, &fix["way_back"]);
    assert_cures(&project, &fix["way_forward"]);
}

#[test]
fn a_series_that_the_manifest_has_left_is_tried_too() {
    let project = upgraded();
    write(&project, "app/check.sh", &format!("{PRELUDE}! has text 0.3"));
    let answer = shell(&project, "\"$0\" deps HEAD~1 Cargo.lock --json -- sh check.sh").json();
    assert_eq!(answer["way_back"]["line"], "cargo add text@=0.2.0");
    assert_eq!((&answer["status"], &answer["way_forward"]), (&json!("isolated"), &Value::Null));
}

#[test]
fn what_is_no_upgrade_is_refused() {
    let project = upgraded();
    write(&project, "app/cut.lock", "[[package]]\nname = 'a'\nversion =\n");
    write(&project, "app/pins.txt", "a==1\n");
    write(&project, "app/yarn.lock", "# yarn lockfile v1\n");
    for (ends, message) in [
        ("HEAD Cargo.lock", "no package that is installed here has different versions"),
        ("nothing Cargo.lock", "cannot read nothing: it is neither a file nor a git revision"),
        ("cut.lock Cargo.lock", "cut.lock: TOML parse error at line 3"),
        ("pins.txt Cargo.lock", "different ecosystems"),
        ("yarn.lock yarn.lock", "yarn.lock: this kind of lock file is not read"),
        ("HEAD~1 HEAD --extra a", "only for Python's lock files"),
    ] {
        shell(&project, &format!("\"$0\" deps {ends} -- true")).assert_refused(message);
    }
}
