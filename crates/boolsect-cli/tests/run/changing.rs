//! Commands that change under the search, or whose runs disturb each other.

use std::fs;

use itertools::Itertools;
use rustix::process::Signal;
use serde_json::json;

use crate::project::{MASKED, Project, masked, signal};

#[test]
fn an_outage_stops_the_search_and_resume_goes_on_after_the_repair() {
    for status in [0, 1, 2] {
        let expiry = "[ $(wc -l <started) = 12 ] && touch expired";
        let project = Project::new(&format!("{expiry}; [ -e expired ] && exit {status}; {MASKED}"));
        let ran = project.run("run --knobs knobs -- sh box.sh {}");
        assert!(ran.code == Some(1) && ran.stdout.starts_with("Incomplete"), "{ran:?}");
        assert!(ran.stdout.contains("has changed") && ran.stderr.contains("boolsect resume"));
        assert_eq!(project.run("show").stdout, ran.stdout);

        fs::remove_file(project.path("expired")).unwrap();
        let resumed = project.run("resume --json");
        assert_eq!(resumed.formula(), masked());
        assert!(resumed.json()["set_aside"][0]["runs"].as_array().unwrap().contains(&json!(12)));
    }
}

#[test]
fn an_accident_in_the_first_run_is_not_the_failure_sought() {
    // Everything on, the first run, fails in one case and passes in the other.
    for (script, formula) in
        [("if on b; then exit 1; fi", json!([{"b": true}])), (MASKED, masked())]
    {
        let project = Project::new(&format!("[ $(wc -l <started) = 1 ] && exit 3; {script}"));
        let ran = project.search("");
        assert_eq!(
            (ran.formula(), &ran.json()["failure_sought"]),
            (formula, &json!("exit status 1"))
        );
    }
}

#[test]
fn workers_that_share_a_file_give_way_to_one() {
    let shared = "mkdir lock || exit 1; sleep 0.05; rmdir lock";
    let project = Project::new(&format!("{shared}; {MASKED}"));
    let ran = project.search("--jobs 4");
    assert_eq!(ran.formula(), masked());
    assert_eq!(ran.json()["set_aside"][0]["reason"], "interference");
    assert_eq!(project.run("show --json").json(), ran.json());
}

#[test]
fn each_run_is_journalled_with_why_it_was_made() {
    let project = Project::new(MASKED);
    project.search("");
    let starts = project.entries(1, "start");
    let whys = starts.iter().map(|start| start["why"].as_str().unwrap()).collect_vec();
    assert_eq!((whys[0], &whys[whys.len() - 2..]), ("opening", &["control"; 2][..]));
}

#[test]
fn ctrl_c_reaches_into_a_hard_constraint() {
    // Unless `a` is off, twelve pigeons must sit in eleven holes: no solver refutes that soon.
    let var = |pigeon: i32, hole: i32| 9 + 11 * pigeon + hole;
    let sits = (0..12).map(|pigeon| format!("-1 {} 0", (0..11).map(|h| var(pigeon, h)).join(" ")));
    let pairs = (0..12).array_combinations().cartesian_product(0..11);
    let apart = pairs.map(|([p, q], hole)| format!("-{} -{} 0", var(p, hole), var(q, hole)));
    let clauses = sits.chain(apart).collect_vec();
    let project = Project::new(MASKED);
    project.write("hard.cnf", format!("p cnf 140 {}\n{}\n", clauses.len(), clauses.join("\n")));
    let child = project.start("--require-dimacs hard.cnf");
    // Long enough for the file to be read. Sooner, the signal would only end it another way.
    std::thread::sleep(std::time::Duration::from_secs(1));
    assert_eq!(signal(child, Signal::INT).code, Some(130));
}
