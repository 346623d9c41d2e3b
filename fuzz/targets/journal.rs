//! A journal that opens gives an answer and a page. Its command is never run.
#![no_main]

use boolsect::Cancel;
use boolsect_exec::{Folder, Session};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let place = tempfile::tempdir().unwrap();
    std::fs::write(place.path().join("journal.jsonl"), bytes).unwrap();
    if let Ok(mut session) =
        Session::open(Folder::find(Some(place.path())).unwrap(), &Cancel::new())
    {
        let _ = (session.summary().to_string(), session.page());
    }
});
