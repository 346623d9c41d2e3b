//! Bytes as a stream of each format, and of the one that its first line shows.
#![no_main]

use std::io::{Cursor, Read};

use boolsect::format::StreamFormat::{Csv, Jsonl, Libsvm, Vw};
use boolsect::format::{Batch, Layout, RowReader};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let bit = |bit: usize| bytes.len() >> bit & 1 == 1;
    let layout = Layout {
        label: bit(1).then(|| "result".into()),
        positive: bit(1).then(|| "failed".into()),
        negative: bit(4).then(|| "ok".into()),
        no_header: bit(5),
        text: vec!["text".into()],
        ignore: vec!["id".into()],
        literal_numbers: bit(3),
    };
    for format in [None, Some(Vw), Some(Libsvm), Some(Jsonl), Some(Csv)] {
        // A pipe may deliver its bytes in pieces.
        let [start, end] = <[_; 2]>::from(bytes.split_at(bytes.len() / 2)).map(<[u8]>::to_vec);
        let input = Cursor::new(start).chain(Cursor::new(end));
        let Ok(mut reader) = RowReader::new(input, format, layout.clone(), bit(2)) else {
            continue;
        };
        reader.skip_malformed(bit(0));
        let mut batch = Batch::default();
        while reader.read(&mut batch) == Ok(true) {
            for row in batch.rows.iter() {
                assert!(row.weight.is_finite());
                row.attributes.iter().for_each(drop);
                assert!(row.attributes.numbers().all(|(_, value)| value.is_finite()));
            }
        }
    }
});
