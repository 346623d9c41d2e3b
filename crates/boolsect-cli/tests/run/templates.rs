//! How knobs reach the command, and the lines to paste that do the same.

use serde_json::json;

use crate::project::{MASKED, Project, finish, masked};

const ODD: [&str; 6] = ["-x", "two words", "it's \"so\"", "$(touch pwned);*", "{dir}{}", "k=v é"];

/// What the command saw with `-x`, `it's "so"` and `{dir}{}` on. The line to paste must agree.
fn seen(options: &str, script: &str, args: &str) -> String {
    let project = Project::new("");
    project.write("knobs", ODD.join("\n"));
    project.write("failing", [ODD[4], ODD[0], ODD[2], "level=2,5"].join("\n"));
    project.write("box.sh", format!("{{ {script}; }} >seen"));
    let line = format!(
        r"--knobs knobs --choice 'level=1,2\,5' --failing failing {options} -- sh box.sh {args}"
    );
    let ran = project.run(&format!("run --max-runs 1 {line}"));
    assert_eq!(ran.code, Some(1), "{ran:?}");
    let seen = project.read("seen");

    project.write("seen", "");
    let dry = project.run(&format!("run --dry-run --json {line}")).json();
    assert_eq!(project.read("seen"), "");
    assert_eq!(project.paste(&dry["first"]), Some(0));
    assert_eq!(project.read("seen"), seen, "{dry}");
    assert!(!project.path("pwned").exists() && !project.path(".boolsect/2").exists());
    seen
}

const ARGS: &str = r#"printf '<%s>' "$@""#;

#[test]
fn names_stay_intact_and_in_order() {
    assert_eq!(
        seen("", ARGS, "'' {} 'a{}' '{other}' '${dir}'"),
        r#"<><-x><it's "so"><{dir}{}><level=2,5><a{}><{other}><${dir}>"#
    );
}

#[test]
fn knobs_are_spelled_as_asked() {
    assert_eq!(
        seen("--on '-f{}' --off --no --off {} --chosen '-{name}:{value}'", ARGS, "{}"),
        r#"<-f-x><--no><two words><-fit's "so"><--no><$(touch pwned);*><-f{dir}{}><--no><k=v é><-level:2,5>"#
    );
    assert_eq!(seen("--on 1 --off 0 --join ''", ARGS, "{}"), "<101010level=2,5>");
    assert_eq!(
        seen("--on '' --off {} --join '|'", ARGS, "--skip={}."),
        "<--skip=two words|$(touch pwned);*|k=v é|level=2,5.>"
    );
}

#[test]
fn a_file_and_an_empty_folder() {
    let script = r#"cat "${1#--from=}"; ls -A "$2"; touch "$2/mine""#;
    assert_eq!(seen("", script, "--from={file} {dir}"), "-x\nit's \"so\"\n{dir}{}\nlevel=2,5\n");
}

#[test]
fn variables_that_are_off_are_not_inherited() {
    let project = Project::new(r#"[ "$TZ$DEBUG$MODE" != Asia/Tokyofast ]"#);
    project.write("knobs", "DEBUG\nTZ=Asia/Tokyo\nOTHER=a=b\n");
    let mut command =
        project.command("run --json --knobs knobs --choice MODE=slow,fast --env -- sh box.sh");
    let ran = finish(command.env("DEBUG", "inherited").env("TZ", "Asia/Tokyo").spawn().unwrap());
    assert_eq!(ran.formula(), json!([{"DEBUG": false, "TZ=Asia/Tokyo": true, "MODE": ["fast"]}]));
    let line = ran.json()["reproduce"][0].as_str().unwrap().to_owned();
    assert_eq!(project.paste(&json!(format!("export DEBUG=inherited; {line}"))), Some(1));
}

#[test]
fn a_long_line_to_paste_becomes_a_script() {
    let project = Project::new(MASKED);
    let ran = project.search(&format!("--off 'no-{}-{{}}'", "x".repeat(600)));
    assert_eq!(ran.formula(), masked());
    let line = &ran.json()["reproduce"][0];
    assert!(line.as_str().unwrap().starts_with("sh .boolsect/1/runs/"));
    assert_eq!(project.paste(line), Some(1));
}

#[test]
fn a_command_that_would_never_learn_the_configuration_is_refused() {
    let project = Project::new(MASKED);
    for (rest, remedy) in [
        ("-- sh box.sh", "{file}"),
        ("-- sh box.sh --features={} {dir}", "--join"),
        ("--on -v -- sh box.sh {}", "put {} in them"),
        ("--off {} -- sh box.sh {}", "put {} in them"),
        ("--choice O=1,2 --chosen '-O{}' -- sh box.sh {}", "put {value} in it"),
        ("--choice O=1,2 --chosen '' -- sh box.sh {}", "put {value} in it"),
        ("--join , -- sh box.sh {file}", "--join has no effect"),
        ("--env --on ={} -- sh box.sh", "NAME=VALUE"),
        ("", "--by-hand"),
    ] {
        project.run(&format!("run --knobs knobs {rest}")).assert_refused(remedy);
    }
    assert!(project.started().is_empty() && !project.path(".boolsect").exists());
}

#[test]
fn a_command_that_cannot_start_is_an_error_with_a_remedy() {
    let project = Project::new(MASKED);
    project.run("run --knobs knobs -- no-such-program {}").assert_refused("./NAME");
    project.run("run --knobs knobs -- ./box.sh {}").assert_refused("chmod +x");
    project.write(
        "knobs",
        (0..8).map(|i| format!("{i}{}\n", "x".repeat(1 << 20))).collect::<String>(),
    );
    project.search("--off no-{}").assert_refused("with {file} in place of");
    project.run("resume").assert_refused("no journal");
}

#[test]
fn a_script_saved_with_crlf_is_named_as_such() {
    let project = Project::new("");
    let line = "chmod +x box.sh && exec \"$0\" run --knobs knobs --max-runs 1 -- ./box.sh {}";
    for first in ["#!/bin/sh", "#! /usr/bin/env sh", "#!/bin/sh -e"] {
        project.write("box.sh", format!("{first}\r\ntrue\r\n"));
        finish(project.shell(line).spawn().unwrap()).assert_refused("carriage return");
        project.write("box.sh", format!("{first}\n# \r\n"));
        assert_eq!(finish(project.shell(line).spawn().unwrap()).code, Some(1));
    }
}
