use std::io::{Cursor, Read, Write};

use boolsect::Random;
use boolsect::format::{Batch, Layout, MAX_ROW_BYTES, RowReader, StreamFormat};
use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

/// Gives so many bytes at a time, as a pipe may.
struct Trickle(Cursor<Vec<u8>>, usize);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let count = buffer.len().min(self.1);
        self.0.read(&mut buffer[..count])
    }
}

/// Each row as `label[*weight]['tag]: names`, and then any error.
fn read_as(
    bytes: &[u8],
    step: usize,
    format: Option<StreamFormat>,
    layout: &Layout,
) -> Vec<String> {
    let input = Trickle(Cursor::new(bytes.to_vec()), step);
    let mut reader = RowReader::new(input, format, layout.clone(), true).unwrap();
    let (mut batch, mut lines) = (Batch::default(), Vec::new());
    loop {
        let more = reader.read(&mut batch);
        lines.extend(batch.rows.iter().map(|row| {
            let label = row.label.map_or("?", |label| if label { "1" } else { "0" });
            let weight = if row.weight == 1.0 { String::new() } else { format!("*{}", row.weight) };
            let quote = if row.tag.is_empty() { "" } else { "'" };
            format!("{label}{weight}{quote}{}: {}", row.tag, row.attributes.iter().join(" "))
        }));
        if more != Ok(true) {
            lines.extend(more.err().map(|error| error.to_string()));
            return lines;
        }
    }
}

fn read(text: impl AsRef<[u8]>) -> Vec<String> {
    read_as(text.as_ref(), usize::MAX, None, &Layout::default())
}

#[test]
fn vowpal_wabbit_text_is_read_as_documented() {
    for (line, row) in [
        ("1 | a b", "1: a b"),
        ("-1 |  a\tb ", "0: a b"),
        ("0 |", "0: "),
        ("+1.0 | a:0 b:-2e-3 c:0.0 d:1", "1: b d"),
        ("1 |x a b|y a | a", "1: x^a x^b y^a a"),
        ("1 |x:2.5 a |y:0 b |z c", "1: x^a z^c"),
        ("1 2.5 | a", "1*2.5: a"),
        ("1 2 0.3 'job7 |x a", "1*2'job7: x^a"),
        ("1 0 job7|x a", "1*0'job7: x^a"),
        ("1| a", "?'1: a"),
        ("'job7 | a", "?'job7: a"),
        ("| a", "?: a"),
        ("0\t1 2 'job7 | a\tb", "1*2'job7: a b"),
        ("1 \t| a", "?: a"),
        ("1 |x colour:red url:http://é", "1: x^colour=red x^url=http://é"),
        ("1 |x :1 :0 :3", "1: x^0 x^2"),
    ] {
        assert_eq!(read(line), [row], "{line}");
    }
}

#[test]
fn libsvm_is_read_as_documented() {
    let text =
        "# made by hand\n+1 qid:4 3:1 10:0 12:-0.5 # a | comment\n\n-1\n -1\t7:1e-9  8:1 \n 2:1\n";
    assert_eq!(read(text), ["1: 3 12", "0: ", "0: 7 8", "?: 2"]);
}

fn read_positive(text: &str, positive: &str, format: StreamFormat) -> Vec<String> {
    let layout = Layout { positive: Some(positive.into()), ..Layout::default() };
    read_as(text.as_bytes(), usize::MAX, Some(format), &layout)
}

#[test]
fn in_libsvm_a_zero_beside_minus_one_is_no_label() {
    // Far enough apart to be in different batches.
    let ones = "1 5:1\n".repeat(100_000);
    let text = format!("{ones}-1 6:1\n{ones}0 7:1\n");
    assert_eq!(read(&text).last().unwrap(), "?: 7");
    assert_eq!(read_positive(&text, "1", StreamFormat::Libsvm).last().unwrap(), "0: 7");
    let rows = read(format!("0 7:1\n{ones}-1 6:1\n"));
    assert_eq!(rows[0], "0: 7");
    assert!(rows.last().unwrap().starts_with("line 100002: beside the label -1, a 0 is no label"));
}

#[test]
fn in_libsvm_a_label_may_have_a_weight() {
    assert_eq!(read("1:2.5 1:1\n0:0 4:1\n 1:2 4:1\n"), ["1*2.5: 1", "0*0: 4", "?: 1 4"]);
    assert!(read("7:1 9:1\n")[0].ends_with("Start a row that has no label with a space"));
    assert!(read("1:-2 9:1\n")[0].contains("the weight \"-2\""));
    // Rows that are only to be predicted need no labels, so there the first row tells.
    for (text, names) in [("1:2 4:1\n1:2 5:1", "1 5"), ("0 4:1\n1:2 5:1", "5"), ("-1:2 5:1", "5")] {
        let mut reader = RowReader::new(text.as_bytes(), None, Layout::default(), false).unwrap();
        let (mut batch, mut last) = (Batch::default(), None);
        while reader.read(&mut batch).unwrap() {
            last = batch.rows.iter().last().map(|row| row.attributes.iter().join(" "));
        }
        assert_eq!(last.unwrap(), names, "{text:?}");
    }
}

#[test]
fn a_row_of_several_labels_is_positive_if_one_of_them_is() {
    let svm = read_positive("4,7 1:1\n7,9:2 1:1\n17,70 1:1\n", "7", StreamFormat::Libsvm);
    assert_eq!(svm, ["1: 1", "1*2: 1", "0: 1"]);
    assert_eq!(read_positive("4,7 | a\n4,8 | a\n", "7", StreamFormat::Vw), ["1: a", "0: a"]);
    assert!(read("1,2 1:1\n")[0].contains("with --positive"));
}

#[test]
fn a_label_that_is_not_known_is_no_label() {
    for unknown in ["NA", "NaN", "null", "\\N", "#N/A", "#DIV/0!", "?"] {
        let text = format!("zone,label\nNA,{unknown}\nEU,no\n");
        assert_eq!(read(&text), ["?: zone=NA", "0: zone=EU"]);
        assert_eq!(read_positive(&text, "bad", StreamFormat::Csv), ["?: zone=NA", "0: zone=EU"]);
        assert_eq!(read_positive(&text, unknown, StreamFormat::Csv)[0], "1: zone=NA");
    }
}

#[test]
fn a_whole_number_is_the_same_with_a_point() {
    let cells = ["9.0", "-20.00", "3.10", "1.000", "1.2.0", "v2.0", "100", ".0", "\"4,0\""];
    let rows = read(format!("label,n\n{}", cells.map(|cell| format!("1,{cell}\n")).concat()));
    let values = rows.iter().map(|row| &row["1: n=".len()..]).join(" ");
    assert_eq!(values, "9 -20 3.10 1.000 1.2.0 v2.0 100 .0 4,0");
    assert_eq!(read("label;n\n1;4,0\n"), ["1: n=4"]);
}

#[test]
fn the_row_names_of_r_are_passed_over() {
    let written =
        "\"os\" \"label\"\n\"1\" \"mac os\" TRUE\n\"2\" \"bsd\" FALSE\n\"3\" \"bsd\" NA\n";
    for delimiter in [" ", "\t", ",", ";"] {
        let text = written.replace("\" ", &format!("\"{delimiter}"));
        for step in [1, usize::MAX] {
            let rows = read_as(text.as_bytes(), step, None, &Layout::default());
            assert_eq!(rows, ["1: os=mac os", "0: os=bsd", "?: os=bsd"], "{text:?}");
        }
    }
    assert_eq!(read("os,label\nmac,1,\nbsd,0,\n"), ["1: os=mac", "0: os=bsd"]);
}

#[test]
fn a_stray_quotation_mark_swallows_no_rows() {
    for text in [
        "size,label\nS,0\n\"M,1\nL,0,\n\"XL,1\n",
        "size\tlabel\nS\t0\n\"M\t1\nL\t0\n32\"\t1\n",
        "label;size\n0;S\n1;\"M\n0;L\n1;32\"\n",
    ] {
        let rows = read(text);
        assert_eq!(rows[0], "0: size=S");
        assert!(rows[1].starts_with("line 3: a quotation mark makes one row of the 3 lines"));
    }
    assert_eq!(read("log,label\n\"f(a,b)\ng()\",1\n"), ["1: log=f(a,b)\ng()"]);
    let prose = "log,label\n\"well, no\nnot \"\"so\"\"\" ,1\n32\" wide,0\n";
    assert_eq!(read(prose), ["1: log=well, no\nnot \"so\"", "0: log=32\" wide"]);
}

#[test]
fn json_lines_are_flattened() {
    let text = r#"{"os":"mac","label":true,"on":true,"off":false,"none":null,"n":0,"one":1,"x":0.5}
        {"tags":["a","b\u00e9"],"http":{"status":500,"label":"x"},"label":-1,"empty":""}
        {"label":null,"steps":[{"name":"lint"}]}"#;
    let second = "0: tags=a tags=bé http.status http.status=500 http.label=x";
    assert_eq!(read(text), ["1: os=mac on one one=1 x", second, "?: steps.name=lint"]);
}

#[test]
fn csv_cells_are_column_equals_value() {
    let text = ",os,Label,note\n0,mac,yes,\"a, \"\"b\"\"\n\nc\"\n1, linux ,NO,\n,,,\n,os,Label,note\n2,0,,\n";
    assert_eq!(read(text), ["1: os=mac note=a, \"b\"\n\nc", "0: os=linux", "?: os=0"]);
}

#[test]
fn columns_go_by_number_with_a_header_or_without() {
    let layout = |no_header| Layout {
        label: Some("3".into()),
        text: vec!["2".into()],
        ignore: vec!["1".into()],
        no_header,
        ..Layout::default()
    };
    let read = |text: &str, no_header| read_as(text.as_bytes(), 7, None, &layout(no_header));
    assert_eq!(read("id,log,y,os\n7,a b,1,mac\n", false), ["1: log=a log=b os=mac"]);
    assert_eq!(read("x,,,\n7,a b,1,mac\n", true), ["?: ", "1: col2=a col2=b col4=mac"]);
    assert_eq!(read("7\t5\t0\t2.5\n", true), ["0: col2=5 col4=2.5"]);
    assert!(read("7,a b,1,mac\n8,c,0,bsd\n", false)[0].ends_with("give --no-header"));
    assert!(read("7,a\n8,c\n", true)[0].contains("no column is named \"3\""));
}

#[test]
fn a_negative_label_makes_all_others_positive_unless_that_is_named_too() {
    let read = |text: &str, positive: Option<&str>, format| {
        let (positive, negative) = (positive.map(Into::into), Some("ok".into()));
        let layout = Layout { positive, negative, ..Layout::default() };
        read_as(text.as_bytes(), usize::MAX, Some(format), &layout)
    };
    let text = "label,a\nOK,x\nfailed,x\nNA,x\n0,x\n";
    assert_eq!(read(text, None, StreamFormat::Csv), ["0: a=x", "1: a=x", "?: a=x", "1: a=x"]);
    let both = read(text, Some("failed"), StreamFormat::Csv);
    assert!(both[3].starts_with("line 5: the label \"0\" is neither \"failed\" nor \"ok\""));
    assert_eq!(
        read("ok 1:1\n-1 1:1\n0 1:1\n", None, StreamFormat::Libsvm),
        ["0: 1", "1: 1", "1: 1"]
    );
}

#[test]
fn a_letter_is_the_same_composed_or_not() {
    for text in
        ["1 | a=e\u{301} b=c", "label,a,b\n1,e\u{301},c", r#"{"label":1,"a":" e\u0301","b":"c"}"#]
    {
        assert_eq!(read(text), ["1: a=é b=c"]);
    }
}

#[test]
fn the_layout_names_the_label_the_text_and_what_to_ignore() {
    let layout = Layout {
        label: Some("result".into()),
        positive: Some("failed".into()),
        text: vec!["log".into()],
        ignore: vec!["id".into()],
        ..Layout::default()
    };
    let csv = "id;result;log\n7;failed;Disk FULL: /dev_1\n8;skipped;\n";
    let json =
        "{\"id\":{\"n\":7},\"result\":\"failed\",\"log\":\"Disk FULL: /dev_1\"}\n{\"result\":3}";
    let vw = "failed |id 7 | log=disk log=full log=dev_1\nskipped |\n";
    for (text, format) in [(csv, None), (json, None), (vw, Some(StreamFormat::Vw))] {
        let rows = read_as(text.as_bytes(), usize::MAX, format, &layout);
        assert_eq!(rows, ["1: log=disk log=full log=dev_1", "0: "], "{text}");
    }
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn line_ends_encodings_gzip_and_short_reads_change_nothing() {
    for clean in [
        "1 | a é\n\n0 |x b\nbad\n",
        "1 1:1\n\n0 2:1\n1 bad\n",
        "{\"label\":1,\"a\":\"é\"}\n\n{\"label\":0}\nbad\n",
        "label,a\n1,é\n0,b\n1,c,bad\n",
    ] {
        let expected = read(clean);
        assert!(expected.len() == 3 && expected[2].starts_with("line 4: "), "{expected:?}");
        let marked = format!("\u{feff}{clean}");
        let (front, back) = clean.as_bytes().split_at(5);
        for bytes in [
            clean.trim_end().into(),
            clean.replace('\n', "\r\n").into_bytes(),
            clean.replace('\n', "\r").into_bytes(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.clone().into_bytes(),
            [gzip(front), gzip(back)].concat(),
            [gzip(front), vec![0; 3], gzip(back), vec![0; 512]].concat(),
        ] {
            for step in [1, 2, 7, usize::MAX] {
                assert_eq!(
                    read_as(&bytes, step, None, &Layout::default()),
                    expected,
                    "{bytes:?} {step}"
                );
            }
        }
    }
}

#[test]
fn a_title_above_a_csv_table_counts_in_line_numbers() {
    let rows = read("CI jobs, May\n\nos;label;arch\nmac;1;arm\nlinux;0;x86\nmac;maybe;arm\n");
    assert_eq!(rows[..2], ["1: os=mac arch=arm", "0: os=linux arch=x86"]);
    assert!(rows[2].starts_with("line 6: the label \"maybe\""), "{rows:?}");
}

#[test]
fn a_malformed_row_names_its_line_and_cause() {
    for (text, cause) in [
        (&b"1 | a\n2 | b\n"[..], "the label \"2\" is not 1, 0"),
        (b"1 | a\n1 a b\n", "there is no |"),
        (b"1 | a\n1 -2 | b\n", "the weight \"-2\""),
        (b"1 | a\n1 1 0 0 | b\n", "\"0\" is no label, weight, base or tag"),
        (b"1 | a\n1 | b c:1,5\n", "the value of \"c:1,5\" is not a number"),
        (b"1 | a\n1 | b:NaN\n", "the value of \"b:NaN\""),
        (b"1 | a\n1 |x:big b\n", "\"x:big\" is no namespace"),
        (b"1 | a\n1 | \xff\n", "this is not UTF-8"),
        (b"1 1:1\n1 2:1 3:\n", "\"3:\" is not a whole number"),
        (b"1 1:1\n1 | a\n", "libsvm has no |"),
        (b"{\"label\":1}\n{\"a\":1,\n", "this is not one whole JSON object"),
        (b"{\"label\":1}\n{\"label\":[1]}\n", "the label is a list"),
        (b"{\"label\":1}\n{\"a\": NaN}\n", "NaN at column 7 is not JSON"),
        (b"1 | a\n1 | b:1.2.3\n", "the value of \"b:1.2.3\""),
        (b"{\"label\":1}\n[1]\n", "this is not a JSON object"),
    ] {
        let rows = read(text);
        assert!(rows.len() == 2 && rows[1].starts_with(&format!("line 2: {cause}")), "{rows:?}");
    }
    for (text, error) in [
        ("label,a,b\n1,x,y\n1,x\n", "line 3: this row has 2 cells, and the top row has 3"),
        ("label,a\n1,x\n0,\"y\n1,z\n", "line 3: a quote is never closed"),
        ("label,a,a\n1,x,y\n", "line 1: two columns are named \"a\""),
        (
            "y,a\n1,x\n",
            "line 1: no column is named \"label\"; name the one with the labels with --label",
        ),
    ] {
        assert!(read(text).last().unwrap().starts_with(error), "{:?}", read(text));
    }
}

#[test]
fn limits_and_cut_archives_are_errors() {
    let long = format!("1 | a\n1 | {}", "x".repeat(2 * MAX_ROW_BYTES));
    assert!(read(long)[1].ends_with("longer than 16 MiB"));
    assert!(read("{\"a\":".repeat(1000))[0].contains("recursion limit"));
    let packed = gzip("1 | a\n".repeat(1000).as_bytes());
    assert!(read(&packed[..packed.len() - 6]).last().unwrap().contains("cannot read on"));
    let with_more = [&packed[..], b"\0\0and some more text"].concat();
    assert!(read(with_more).last().unwrap().contains("cannot read on"));
}

/// The vector code against `split`, on lines that end and break at every place in a block.
#[test]
fn long_lines_agree_with_a_plain_reading() {
    let rng = &mut Random::seed_from_u64(0);
    let (mut text, mut expected) = (String::new(), Vec::new());
    for _ in 0..3000 {
        let values: &[&str] = if rng.random() { &[""] } else { &["", ":1", ":0", ":2.5"] };
        let (mut line, longest) = (String::new(), *[1, 9, 80].choose(rng).unwrap());
        for _ in 0..rng.random_range(0..60) {
            line += [" ", " ", " ", "\t", "  "].choose(rng).unwrap();
            line.extend(
                (0..rng.random_range(1..=longest))
                    .map(|_| ['a', 'b', 'c', 'é'].choose(rng).unwrap()),
            );
            line += values.choose(rng).unwrap();
        }
        let present = line.split_whitespace().filter(|word| !word.ends_with(":0"));
        expected
            .push(format!("1: {}", present.map(|word| word.split(':').next().unwrap()).join(" ")));
        text += &format!("1 |{line}\n");
    }
    assert_eq!(read(text), expected);
}

#[test]
fn no_bytes_make_a_reader_panic() {
    let rng = &mut Random::seed_from_u64(0);
    let pieces = [
        "1", "0", " ", "|", ":", "'", "\"", ",", "\n", "\r", "é", "{", "}", "#", "label",
        "\u{feff}", "\0",
    ];
    let mut rows = 0;
    for format in [StreamFormat::Vw, StreamFormat::Libsvm, StreamFormat::Jsonl, StreamFormat::Csv] {
        for _ in 0..300 {
            let text: String = (0..300).map(|_| *pieces.choose(rng).unwrap()).collect();
            let mut reader =
                RowReader::new(Cursor::new(text), Some(format), Layout::default(), false).unwrap();
            reader.skip_malformed(true);
            let mut batch = Batch::default();
            while reader.read(&mut batch) == Ok(true) {
                rows += batch
                    .rows
                    .iter()
                    .filter(|row| row.attributes.iter().all(|name| !name.is_empty()))
                    .count();
            }
        }
    }
    assert!(rows > 1000);
}
