//! A text as a class, and as a table that is then planned and drawn.
#![no_main]

use std::time::Duration;

use boolsect::format::{TableOptions, read_class, read_table};
use boolsect::measure::{Budget, plan};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let bit = |bit: usize| text.len() >> bit & 1 == 1;
    let told = TableOptions {
        header: Some(bit(0)),
        names: Some(bit(1)),
        blank: bit(2).then(|| "no".into()),
        ignore: bit(3).then(|| "2".into()).into_iter().collect(),
        literal: bit(4),
        identify: bit(5).then(|| "1".into()),
        thresholds: bit(6).then(|| "3".into()).into_iter().collect(),
        average: bit(7),
        ..TableOptions::default()
    };
    for options in [TableOptions::default(), told] {
        let _ = read_class(text, &options);
        // Planning takes far longer than reading, so only some tables are planned.
        if let Ok(reading) = read_table(text, &options)
            && text.bytes().map(usize::from).sum::<usize>() % 32 == 0
            && let Ok(plan) =
                plan(reading.table, &mut Budget::default().time(Duration::from_millis(2)))
        {
            let _ = (plan.to_string(), plan.svg(), plan.dot());
        }
    }
});
