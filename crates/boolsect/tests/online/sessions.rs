use std::io::{Cursor, Write};

use boolsect::Cancel;
use boolsect::learn::online::Ensemble;
use boolsect::stream::{Error, Model, Options, Progress, Session, Source, load, save};

use crate::models::VERSION_1;
use crate::planted::{Words, vw_text};

pub fn fresh() -> Model {
    Model { layout: Default::default(), learner: Ensemble::new(0) }
}

/// The session after `text`, its predictions, and how it ended.
pub fn run(model: Model, options: Options, text: &str) -> (Session, String, Result<(), Error>) {
    let (mut session, mut predictions) = (Session::new(model, options).unwrap(), Vec::new());
    let source = Source::reader("rows", Cursor::new(text.to_owned()));
    let outcome = session.run(vec![source], Some(&mut predictions), &Cancel::new(), |_| {});
    (session, String::from_utf8(predictions).unwrap(), outcome)
}

pub fn stored(model: &Model) -> String {
    let mut bytes = Vec::new();
    model.write(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn each_prediction_is_made_before_its_label_is_seen() {
    let text = vw_text(&Words::new(0).labelled("w3 & w4", 40, 0.1).0);
    let (session, predictions, _) = run(fresh(), Options::default(), &text);
    let wrong =
        text.lines().zip(predictions.lines()).filter(|(row, guess)| !row.starts_with(guess));
    assert_eq!(session.report().progress.mistakes, wrong.count() as u64);
    let lines: Vec<&str> = text.lines().collect();
    for i in 1..lines.len() {
        let unlabelled = format!("{}\n{}", lines[..i].join("\n"), &lines[i][2..]);
        assert_eq!(run(fresh(), Options::default(), &unlabelled).1, predictions[..2 * i + 2]);
    }
}

#[test]
fn a_saved_model_goes_on_exactly_as_it_would_have() {
    let mut words = Words::new(1);
    let parts = [("w5 | w9", 30), ("w5 | w9", 3000), ("w2 & !w4", 40), ("w2 & !w4", 2000)];
    let parts = parts.map(|(rule, count)| vw_text(&words.labelled(rule, count, 0.05).0));
    let mut small = fresh();
    small.learner.set_memory(1 << 19);
    let (whole, expected, _) = run(small.clone(), Options::default(), &parts.concat());
    assert!(!whole.report().summary.bound_holds);

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model");
    save(&small, &path).unwrap();
    let options = Options { save: Some(path.clone()), replace: true, ..Options::default() };
    let predictions = parts.map(|part| run(load(&path).unwrap(), options.clone(), &part).1);
    assert!(predictions.concat() == expected);
    assert!(stored(&load(&path).unwrap()) == stored(whole.model()));
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn predicting_and_rows_of_weight_zero_teach_nothing() {
    let (trained, ..) = run(fresh(), Options::default(), &"1 | a\n0 | b\n".repeat(20));
    let only = Options { predict_only: true, tags: true, ..Options::default() };
    for (options, text, expected) in [
        (only, "0 'x | a\n| b\n0 | a\n", "1 x\n0\n1\n"),
        (Options::default(), "0 0 'x | a\n| b\n0 0 | a\n", "1\n0\n1\n"),
    ] {
        let (session, predictions, _) = run(trained.model().clone(), options, text);
        assert_eq!((predictions.as_str(), session.report().progress.mistakes), (expected, 2));
        assert_eq!(stored(session.model()), stored(trained.model()));
    }
}

#[test]
fn a_malformed_row_costs_nothing_already_learned() {
    let good = "1 | a\n0 | b\n".repeat(20);
    let text = format!("{good}1 | c d:1x\n{good}");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model");
    let (_, predictions, outcome) =
        run(fresh(), Options { save: Some(path.clone()), ..Options::default() }, &text);
    assert!(outcome.unwrap_err().to_string().starts_with("rows: line 41: the value of"));
    assert_eq!(predictions.lines().count(), 40);
    assert_eq!(
        stored(&load(&path).unwrap()),
        stored(run(fresh(), Options::default(), &good).0.model())
    );

    let (session, _, outcome) =
        run(fresh(), Options { skip_malformed: true, ..Options::default() }, &text);
    assert!(outcome.is_ok() && session.report().progress.skipped == 1);
    assert_eq!(
        stored(session.model()),
        stored(run(fresh(), Options::default(), &good.repeat(2)).0.model())
    );
}

#[test]
fn a_pipe_that_never_ends_is_answered_saved_on_the_way_and_can_be_stopped() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model");
    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(b"1 | a\n0 | b\n1 | half a ro").unwrap();
    let options = Options {
        save: Some(path.clone()),
        save_every: Some(Default::default()),
        ..Options::default()
    };
    let mut session = Session::new(fresh(), options).unwrap();
    let saved = path.clone();
    let until_saved = Cancel::when(move || saved.exists());
    session.run(vec![Source::reader("pipe", reader)], None, &until_saved, |_| {}).unwrap();
    assert!(session.report().interrupted);
    assert_eq!(load(&path).unwrap().learner.rows(), 2);
}

/// A file is parsed in blocks by two threads, and a pipe by one. Some blocks here have quotes, and
/// some end inside them.
#[test]
fn a_long_file_gives_what_a_pipe_gives_and_its_lines_are_counted() {
    let padding = "x".repeat(300);
    let row = |i: usize| match i {
        6000 | 11_000 => "maybe,a,\r\n".to_owned(),
        3000..5000 => format!("{},k{},\"\n{padding}\n\"\n", u8::from(i.is_multiple_of(7)), i % 7),
        _ => format!(
            "{},k{},{padding}{}",
            u8::from(i.is_multiple_of(7)),
            i % 7,
            ["\n", "\r\n", "\r"][i % 3]
        ),
    };
    let text = format!("label,kind,note\n{}", (0..12_000).map(row).collect::<String>());
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rows");
    std::fs::write(&path, &text).unwrap();
    for (skip_malformed, rows, lines) in
        [(false, 6000, &[10_002][..]), (true, 11_998, &[10_002, 15_002])]
    {
        let options = Options { skip_malformed, ..Options::default() };
        let (piped, expected, _) = run(fresh(), options.clone(), &text);
        let (mut session, mut predictions) = (Session::new(fresh(), options).unwrap(), Vec::new());
        let sources = vec![Source::file(&path).unwrap()];
        let outcome = session.run(sources, Some(&mut predictions), &Cancel::new(), |_| {});
        assert!(predictions == expected.as_bytes() && predictions.len() == 2 * rows);
        assert!(stored(session.model()) == stored(piped.model()));
        let mut faults = session.report().first_skipped;
        faults.extend(outcome.err().map(|error| error.to_string()));
        assert_eq!(faults.len(), lines.len());
        for (fault, line) in faults.iter().zip(lines) {
            assert!(fault.contains(&format!("rows: line {line}: the label")), "{fault}");
        }
    }
}

#[test]
fn a_file_can_be_stopped_with_every_learned_row_predicted() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rows");
    std::fs::write(&path, format!("1 | a\n0 | {}\n", "b".repeat(1000)).repeat(4000)).unwrap();
    let mut session = Session::new(fresh(), Options::default()).unwrap();
    let (sources, mut predictions) = ([(); 2].map(|()| Source::file(&path).unwrap()), Vec::new());
    let cancel = Cancel::new();
    let watch = |progress: &Progress| {
        if progress.rows > 0 {
            cancel.cancel();
        }
    };
    session.run(sources.into(), Some(&mut predictions), &cancel, watch).unwrap();
    let report = session.report();
    assert!(report.interrupted && (1..8000).contains(&report.progress.rows));
    assert_eq!(predictions.len() as u64, 2 * report.summary.rows_learned);
}

#[test]
fn a_table_that_lacks_a_column_of_the_rules_is_not_predicted() {
    let only = Options { predict_only: true, ..Options::default() };
    let (_, predictions, outcome) =
        run(Model::parse(VERSION_1).unwrap(), only, "OS,cache\nmac,cold\n");
    let error = outcome.unwrap_err().to_string();
    assert!(predictions.is_empty() && error.contains("no column is named \"os\""), "{error}");
}

#[test]
fn a_file_that_is_no_model_is_neither_read_nor_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rows.vw");
    std::fs::write(&path, "1 | a\n").unwrap();
    assert!(load(&path).is_err() && save(&fresh(), &path).is_err());
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "1 | a\n");
    let nowhere = Options { save: Some(folder.path().join("no/model")), ..Options::default() };
    assert!(Session::new(fresh(), nowhere).is_err());
}

#[test]
fn predictions_stay_in_step_with_rows_of_empty_cells() {
    for text in ["os,cache\n,\n\nbsd,cold\n", "os\tcache\n\t\n\nbsd\tcold\n"] {
        let options = Options { predict_only: true, ..Options::default() };
        assert_eq!(run(Model::parse(VERSION_1).unwrap(), options, text).1, "0\n1\n");
    }
    assert_eq!(run(fresh(), Options::default(), "os,label\n,\nbsd,1\n").1.lines().count(), 2);
}
