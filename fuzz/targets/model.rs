//! A model that loads can predict, learn, report, and be saved and loaded again.
#![no_main]

use boolsect::learn::online::Rows;
use boolsect::stream::{Model, Options, Session};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(model) = Model::parse(text) else { return };
    let mut session = Session::new(model, Options::default()).unwrap();
    let _ = session.report().to_string();
    let mut rows = Rows::default();
    for (os, label) in [("os=mac", false), ("os=bsd", true), ("os=mac", true), ("new", false)] {
        rows.push([os, "cache=cold", "ms=512"], Some(label));
    }
    session.take(&rows, |_, _| {});
    let _ = session.report().to_string();
    let mut saved = Vec::new();
    session.model().write(&mut saved).unwrap();
    Model::parse(str::from_utf8(&saved).unwrap()).unwrap();
});
