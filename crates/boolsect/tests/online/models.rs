//! The model file: what was saved by any release opens, and what is damaged does not.

use boolsect::Random;
use boolsect::format::Layout;
use boolsect::stream::{Model, Options};
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::planted::rules;
use crate::sessions::{fresh, run, stored};

pub const VERSION_1: &str = include_str!("model-v1.json");
/// It has numbers, text, and a theory from before a change.
const VERSION_1_CHANGED: &str = include_str!("model-v1-changed.json");
const VERSION_2: &str = include_str!("model-v2.json");

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn a_model_of_version_1_goes_on() {
    let model = Model::parse(VERSION_1).unwrap();
    assert_eq!(model.layout.label.as_deref(), Some("failed"));
    assert_eq!(rules(&model.learner), "cache=cold & !os=mac");
    let (session, predictions, _) =
        run(model, Options::default(), "os,cache,failed\nlinux,cold,1\nmac,cold,0\n");
    assert_eq!((predictions.as_str(), session.report().summary.rows_learned), ("1\n0\n", 92));
}

#[test]
fn all_that_version_1_had_learned_is_in_version_2() {
    let same_theory = |old: &Value, new: &Value| {
        let term = |term: &Value| {
            let lits = term.as_array().unwrap().iter().map(|lit| lit.as_u64().unwrap() as usize);
            let mut lits: Vec<_> =
                lits.map(|lit| (lit % 2, old["rules"]["attributes"][lit / 2].as_str())).collect();
            lits.sort();
            lits.iter().map(|(absent, name)| json!({"name": name, "is": *absent == 0})).collect()
        };
        let mut rules = old["rules"]["rules"].clone();
        rules
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .for_each(|rule| rule["when"] = term(&rule["when"]));
        assert_eq!(new["rules"], rules);
        let hunch: Value = old["rules"]["hunch"].as_array().unwrap().iter().map(term).collect();
        assert_eq!((&new["hunch"], &new["changed_at"]), (&hunch, &old["changed_at"]));
        for (was, is) in [("random", "sample"), ("mistakes", "mistakes")] {
            let kept = |rows: &Value| -> Vec<_> {
                let keys = ["row", "label", "was_mistake", "attributes"];
                rows.as_array()
                    .unwrap()
                    .iter()
                    .map(|row| keys.map(|key| row[key].clone()))
                    .collect()
            };
            assert_eq!(kept(&new[is]), kept(&old["sample"][was]));
        }
    };
    for text in [VERSION_1, VERSION_1_CHANGED] {
        let saved = stored(&Model::parse(text).unwrap());
        assert_eq!(stored(&Model::parse(&saved).unwrap()), saved);
        let (old, new) = (&json(text)["learner"], json(&saved));
        assert_eq!((&new["version"], &new["rows_learned"]), (&json!(2), &old["rows"]));
        same_theory(&old["induction"]["theory"], &new["theory"]);
        if text == VERSION_1_CHANGED {
            same_theory(&old["induction"]["shelf"]["theory"], &new["former"]["theory"]);
            // The words of a text are no numbers.
            let rows = new["theory"]["sample"].as_array().unwrap();
            assert!(
                rows.iter().all(|row| row["numbers"][0][0] == "ms" && row["numbers"][1].is_null())
            );
        }
        for key in ["attributes", "regression"] {
            assert_eq!(new["weights"][key], old["linear"][key]);
        }
        assert_eq!(new["weights"]["winnow"], old["linear"]["winnow"]["values"]);
        assert_eq!(new["progress"]["change"], old["induction"]["drift"]);
    }
}

#[test]
fn a_model_of_version_1_comes_back_from_a_change() {
    let model = Model::parse(VERSION_1_CHANGED).unwrap();
    assert_eq!(rules(&model.learner), "!log=done & !os=mac");
    let row = |i: usize| {
        let (os, result) = [("mac", "failed"), ("bsd", "ok"), ("linux", "ok")][i % 3];
        format!("{os},{},{},{result}\n", i * 389 % 1000, ["done", "disk full"][i % 2])
    };
    let rows = "os,ms,log,result\n".to_owned() + &(0..30).map(row).collect::<String>();
    let learner = run(model, Options::default(), &rows).0.model().learner.clone();
    assert_eq!((rules(&learner).as_str(), learner.summary().changed_at), ("os=mac", None));
}

#[test]
fn a_model_of_version_2_opens_whole_and_needs_only_what_was_learned() {
    assert!(stored(&Model::parse(VERSION_2).unwrap()) == VERSION_2);
    let mut bare = json(VERSION_2);
    bare.as_object_mut().unwrap().retain(|key, _| key != "interactions" && key != "progress");
    let model = Model::parse(&bare.to_string()).unwrap();
    let rows = "os,ms,log,result\nmac,5,,failed\nbsd,7,,ok\n";
    assert_eq!(run(model, Options::default(), rows).1, "1\n0\n");
}

#[test]
fn a_model_of_numbers_and_pairs_goes_on_exactly_as_it_would_have() {
    let rng = &mut Random::seed_from_u64(0);
    let mut row = |_| {
        let ([x, y], kind) = (rng.random::<[f64; 2]>(), rng.random_range(0..3));
        format!("{x},{},k{kind},{}\n", y * 1e-7, u8::from((x * y > 0.2) != (kind == 0)))
    };
    let parts = [3, 40, 700, 700].map(|count| (0..count).map(&mut row).collect::<String>());
    let learn = |model, rows: &str| run(model, Options::default(), &format!("x,y,k,label\n{rows}"));
    let (whole, expected, _) = learn(fresh(), &parts.concat());
    let (mut saved, mut predictions) = (stored(&fresh()), String::new());
    for part in parts {
        let (session, more, _) = learn(Model::parse(&saved).unwrap(), &part);
        (saved, predictions) = (stored(session.model()), predictions + &more);
    }
    assert!(predictions == expected && saved == stored(whole.model()));
}

#[test]
fn a_model_reads_numbers_as_it_learned_them() {
    let rows = "code,failed\n".to_owned() + &"9.0,1\n0.0,0\n20.0,0\n".repeat(100);
    let predictions = |layout| {
        let learned = run(Model { layout, ..fresh() }, Options::default(), &rows).0;
        let model = Model::parse(&stored(learned.model())).unwrap();
        run(model, Options { predict_only: true, ..Options::default() }, "code\n9.0\n9\n20\n").1
    };
    let old = Model::parse(VERSION_1).unwrap().layout;
    assert_eq!(predictions(old.clone()), "1\n0\n0\n");
    assert_eq!(predictions(Layout { label: old.label, ..Layout::default() }), "1\n1\n0\n");
}

#[test]
fn damaged_and_later_models_are_refused() {
    let cause = |text: &str| Model::parse(text).unwrap_err().cause;
    assert!(cause(&VERSION_1[..500]).contains("not a whole boolsect model"));
    assert!(cause(&VERSION_2.replace("\"version\":2", "\"version\":3")).contains("has version 3"));
    assert!(cause("{}").contains("not a boolsect model"));
    let huge = json!(u64::MAX);
    for (text, place, value) in [
        (VERSION_1, "/learner/linear/regression", json!([[0, 1]])),
        (VERSION_1, "/learner/linear/regression/0/0", json!(3e38)),
        (VERSION_1, "/learner/linear/regression/0/1", json!(-1)),
        (VERSION_1, "/learner/induction/theory/rules/rules/0/when/0", json!(999)),
        (VERSION_1, "/learner/induction/theory/rules/rules/0/support", huge.clone()),
        (VERSION_1, "/learner/induction/theory/rules/errors", huge.clone()),
        (VERSION_1, "/learner/induction/drift/usual_rate", json!(3e38)),
        (VERSION_1, "/learner/induction/drift/mistakes", huge.clone()),
        (VERSION_2, "/theory/hunch", json!(vec![json!([]); 200])),
        (VERSION_2, "/weights/attributes/1", json(VERSION_2)["weights"]["attributes"][0].clone()),
        (VERSION_2, "/numbers/0/variance", json!(-1)),
        (VERSION_2, "/interactions/seats/0", json!({"number": "unknown"})),
        (VERSION_2, "/interactions/seats", json!([])),
        (VERSION_2, "/interactions/pairs/0/1", json!(60_000)),
        (VERSION_2, "/interactions/joint/covariance/1", json!([1])),
        (VERSION_2, "/progress/fitting/futile", json!(255)),
        (VERSION_2, "/progress/fitting/mistakes", huge),
    ] {
        let mut damaged = json(text);
        *damaged.pointer_mut(place).unwrap() = value;
        assert!(cause(&damaged.to_string()).contains("do not agree"), "{place}");
    }
}
