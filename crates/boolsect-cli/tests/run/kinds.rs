//! `--ordered`, `--reorder` and `--metric`.

use serde_json::json;

use crate::project::Project;

#[test]
fn ten_thousand_values_get_their_exact_thresholds() {
    let project = Project::new(
        r#"for n; do :; done; ! { on b && [ "${n#n=}" -ge 4097 ] && [ "${n#n=}" -lt 7003 ]; }"#,
    );
    let ran =
        project.run("run --knobs knobs --ordered n=1..10000 --require 'n > 5' -- sh box.sh {}");
    assert!(ran.stdout.starts_with("Fails when: b & n >= 4097 & n < 7003\n"), "{ran:?}");
    assert!(project.started().len() < 220, "{ran:?}");
    let values = project.run("show --json").formula()[0]["n"].as_array().unwrap().clone();
    assert_eq!((values.len(), &values[0], &values[2905]), (2906, &json!("4097"), &json!("7002")));
    let alone =
        project.run("run --json --ordered n=1..99 -- sh -c '[ ${1#n=} -lt 90 ]' sh {}").json();
    assert_eq!((&alone["status"], &alone["proved"]), (&json!("explained"), &json!(false)));
    project.run("run --ordered n=9..1 -- true {}").assert_refused("least number first");
}

#[test]
fn two_orders_give_the_pair_whose_order_matters_even_across_a_resume() {
    // Each knob must be there, as on a link line.
    let project =
        Project::new(r#"[ $# = 8 ] || exit 125; case $args in *" g "*"c "*) exit 1 ;; esac"#);
    project.write("bad", "d\ng\na\nh\nc\nb\nf\ne\n");
    let stopped =
        project.run("run --reorder --passing knobs --failing bad --max-runs 3 -- sh box.sh {}");
    assert_eq!((stopped.code, &project.started()[0][..]), (Some(1), "d g a h c b f e"));
    let ran = project.run("resume --max-runs 50");
    assert!(
        ran.stdout.starts_with(
            "Fails when: g comes before c\n    sh box.sh g a b c d e f h\n\nFix: put g last (passed"
        ),
        "{ran:?}"
    );
    assert_eq!(project.run("show --json").json()["order"], json!([["g", "c"]]));
    assert_eq!(project.run("show --runs").stdout.lines().count(), project.started().len());
}

#[test]
fn a_number_in_the_output_gets_its_effects() {
    let project = Project::new(
        r#"t=1000; on c && t=$((t*3)); on b && on g && t=$((t*2)); echo "warm-up 1 ms, took ${t%000},000 ms""#,
    );
    let answer = project.search("--metric '([0-9,]+) ms'").json();
    let effects = answer["effects"].as_array().unwrap().iter();
    let effects: Vec<_> =
        effects.map(|e| json!([e["when"], e["factor"].as_f64().unwrap().round()])).collect();
    assert_eq!(effects, [json!([{"c": true}, 3.0]), json!([{"b": true, "g": true}, 2.0])]);
    assert!(project.run("report -o -").stdout.contains("×3.00"));
    assert!(
        project.search("--metric 'took (x+)'").json()["warning"]
            .as_str()
            .unwrap()
            .contains("never matched")
    );
    project.search("--metric took").assert_refused("in a group");
}
