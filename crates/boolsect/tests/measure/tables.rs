//! Tables as people keep them.

use boolsect::format::{TableOptions, read_table};
use itertools::Itertools;

/// The table as `candidate candidate | test:result,result test:...`.
fn read_with(text: &str, options: &TableOptions) -> String {
    let table =
        read_table(text, options).unwrap_or_else(|error| panic!("{error} in {text:?}")).table;
    let tests = table.tests().iter().map(|test| {
        let cell = |r| test.possible(r).iter().map(|&o| &test.outcomes[o as usize]).join("|");
        let mark = if test.ordered { "<=" } else { ":" };
        format!("{}{mark}{}", test.name, test.results.iter().map(cell).join(","))
    });
    format!("{} | {}", table.candidates().join(" "), tests.format(" "))
}

fn read(text: &str) -> String {
    read_with(text, &TableOptions::default())
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let plain = "fault,fan,led,volts\npsu,no,off,1.5\nram,yes,red,12\ngpu,yes,red,12\n";
    for text in [
        plain.to_owned(),
        plain.replace('\n', "\r\n"),
        plain.replace('\n', "\r"),
        plain.replace(',', ";"),
        plain.replace(',', "\t"),
        plain.replace(',', " , "),
        plain.replace(',', "  "),
        plain.replace("volts\n", "volts\n---,:-:,---,--:\n").lines().map(|row| format!("| {} |", row.replace(',', " | "))).join("\n"),
        plain.replace('\n', ",\n,,,\n \n"),
        format!("Faults of the X1,,,\n,,,\n{plain}"),
        format!("# Exported: today\n{plain}Total,,,25.5\n"),
        format!("```csv\n{plain}```\n"),
        plain.replace("volts\n", "volts\n,,,V\n"),
        plain.replace("gpu,", "fault,fan,led,volts\ngpu,"),
        plain.replace("gpu,yes,red,12", "\"gpu\",TRUE,Ｒｅｄ.,1.2e1"),
        plain.replace("fault,", ""),
        plain.replace("fault,", ","),
        "fan,led,volts,fault\nno,off,1.5,psu\nyes,red,12,ram\nyes,red,12,gpu\n".to_owned(),
        "id,name,fan,led,volts,notes\n1,psu,no,off,1.5,\n2,ram,yes,red,12,rare\n3,gpu,yes,red,12,\n".to_owned(),
    ] {
        assert_eq!(read(&text), "psu ram gpu | fan:no,yes,yes led:off,red,red volts:1.5,12,12", "{text:?}");
    }
}

#[test]
fn names_are_found_where_there_are_any() {
    for (text, expected) in [
        ("0,1\n1,1\n", "row 1 row 2 | column 1:0,1 column 2:1,1"),
        ("yes,no\nno,no\n", "row 1 row 2 | column 1:yes,no column 2:no,no"),
        ("x,y\n0,1\n1,1\n", "row 1 row 2 | x:0,1 y:1,1"),
        ("cat,1,0\ndog,0,1\n", "cat dog | column 2:1,0 column 3:0,1"),
        (",1,2,3\na,1,0,0\nb,0,0,1\n", "a b | 1:1,0 2:0,0 3:0,1"),
        ("2,0\n0,1\n1,2\n", "row 1 row 2 row 3 | column 1:2,0,1 column 2:0,1,2"),
        ("hue,size\nred,S\nred,L\nblue,S\n", "row 1 row 2 row 3 | hue:red,red,blue size:S,L,S"),
        ("red,S\nred,L\nblue,S\n", "row 1 row 2 row 3 | column 1:red,red,blue column 2:S,L,S"),
        ("name,a,a\nb,1,0\nb,0,0\n", "b (line 2) b (line 3) | a (column 2):1,0 a (column 3):0,0"),
        ("part,hot,loud\nfan,,x\ncpu,X,\n", "fan cpu | hot:no,X loud:x,no"),
        ("01\n11\n", "row 1 row 2 | column 1:0,1 column 2:1,1"),
        ("no,a\n1,1\n2,0\n3,1\n", "1 2 3 | a:1,0,1"),
        ("code,a\n101,1\n205,0\n307,1\n", "101 205 307 | a:1,0,1"),
        ("x,pass\ny,fail\nz,pass\n", "x y z | column 2:pass,fail,pass"),
        ("a,b\nlow,high\nmid,low\nhigh,low\n", "row 1 row 2 row 3 | a:low,mid,high b:high,low,low"),
        (
            "0,1\n1,1\noops,0\n1,0\n",
            "row 1 row 2 row 3 row 4 | column 1:0,1,oops,1 column 2:1,1,0,0",
        ),
        ("no,part,a\n1,b,1\n2,c,0\n3,d,0\n4,e,1\n5,g,1\n", "b c d e g | a:1,0,0,1,1"),
        ("\"a\" \"b\"\n\"old fan\" 1 0\n\"cpu\" 0 0\n", "old fan cpu | a:1,0 b:0,0"),
        ("0,1,1\n", "row 1 | column 1:0 column 2:1 column 3:1"),
    ] {
        assert_eq!(read(text), expected);
    }
}

#[test]
fn options_replace_the_guesses() {
    let (text, default) = ("gene,pair,seen\n7,Aa,yes\n8,AA,\n", TableOptions::default);
    let options =
        TableOptions { names: Some(true), blank: Some("none".into()), literal: true, ..default() };
    assert_eq!(read_with(text, &options), "7 8 | pair:Aa,AA seen:yes,none");
    assert_eq!(read_with("gene,seen\n7,yes\n8,?\n", &options), "7 8 | seen:yes,?");
    let options = TableOptions {
        header: Some(false),
        names: Some(false),
        ignore: vec!["1".into(), "3".into()],
        ..default()
    };
    assert_eq!(read_with(text, &options), "row 1 row 2 row 3 | column 2:pair,Aa,Aa");
    assert!(read_table(text, &options).unwrap().notes[0].contains("\"Aa\" and \"AA\""));
    assert!(read_table(text, &TableOptions { ignore: vec!["size".into()], ..default() }).is_err());
}

#[test]
fn a_cell_may_allow_several_results() {
    for (cells, expected) in [
        ("red blue n/a ?", "red,blue,red|blue,red|blue"),
        ("1 0 * y/n", "1,0,0|1,0|1"),
        ("red blue green Red/Green", "red,blue,green,red|green"),
        ("red blue green any", "red,blue,green,red|blue|green"),
        ("1 2 3 1|3", "1,2,3,1|3"),
        ("1 2 3 1/2", "1,2,3,1/2"),
        ("red blue red red/pink", "red,blue,red,red/pink"),
        ("* ** *** *", "*,**,***,*"),
        ("? ? ? ?", "?,?,?,?"),
    ] {
        let rows = cells.split(' ').zip('p'..).map(|(cell, name)| format!("{name},{cell}\n"));
        let options = TableOptions { header: Some(true), ..TableOptions::default() };
        let text = format!("name,a\n{}", rows.format(""));
        assert_eq!(read_with(&text, &options), format!("p q r s | a:{expected}"));
    }
}

#[test]
fn options_give_columns_their_roles() {
    let row = |i: usize| {
        format!("{i},{},{},{}%,{}\n", 0.1 * i as f64, i % 3, 1 + i, ["OK", "ok", "bad"][i % 3])
    };
    let text = format!("id,heat,code,share,state\n{}", (0..12).map(row).join(""));
    let (identify, weights) = (Some("State".to_owned()), Some("4".to_owned()));
    let costs = vec![("code".to_owned(), 2.5)];
    let options = TableOptions { identify, weights, costs, ..TableOptions::default() };
    let table = read_table(&text, &options).unwrap().table;
    let tests = table.tests().iter().map(|test| (test.name.as_str(), test.ordered, test.cost));
    assert_eq!(tests.collect_vec(), [("heat", true, 1.0), ("code", false, 2.5)]);
    assert_eq!(
        (table.names(&[0, 1, 2, 3]), table.weights().unwrap()[1]),
        (vec!["OK", "bad"], 0.02)
    );

    let (exact, thresholds) = (vec!["heat".to_owned()], vec!["code".to_owned()]);
    let table =
        read_table(&text, &TableOptions { exact, thresholds, ..options.clone() }).unwrap().table;
    assert_eq!(table.tests().iter().map(|test| test.ordered).collect_vec(), [false, true]);

    let with = |change: fn(&mut TableOptions)| {
        let mut options = options.clone();
        change(&mut options);
        options
    };
    for (text, options, line, cause) in [
        (
            text.clone(),
            with(|o| o.identify = Some("colour".into())),
            1,
            "no column \"colour\" to identify",
        ),
        (text.clone(), with(|o| o.ignore.push("5".into())), 1, "both to ignore and to identify"),
        (text.clone(), with(|o| o.costs[0].1 = -1.0), 1, "the cost of \"code\""),
        (text.replace(",3%", ",-3%"), with(|_| {}), 4, "no weight"),
        (text.replace("3%,bad", "3%,"), with(|_| {}), 4, "is what to identify"),
        (
            text.replace("0.2,", "hot,"),
            with(|o| o.thresholds.push("heat".into())),
            4,
            "is no number",
        ),
    ] {
        let error = read_table(&text, &options).unwrap_err();
        assert!(error.line == line && error.cause.contains(cause), "{error}");
    }
}

#[test]
fn what_is_wrong_or_ambiguous_is_named_with_its_line() {
    for (text, line, cause) in [
        ("name,a,b\nx,1,0\ny,0\nz,1,1\n", 3, "2 cells, and the top row has 3"),
        ("name,a,b\r\rx,1,0\ry,0,1,1\rz,1,1\r", 4, "4 cells, and the top row has 3"),
        ("name,a,b\nx,1,0\ny,0,\nz,1,1\n", 3, "under \"b\" is blank"),
        ("name,a,b\nx,1,0\ny,0,\"1\nz,1,1\n", 3, "never closed"),
        (&format!("kind,a\n{}", "ant,1\nfly,0\nbee,2\n".repeat(9)), 2, "or `--identify 1`"),
        ("name,a,b\nx,\"1,0\ny,0,1\nz,\"1,1\n", 2, "makes one row of the 3 lines"),
        ("a,1\n0,1\n1,0\n", 1, "`--header` or `--no-header`"),
        ("pest,a\nant,1\nfly,0\nant,0\nbee,1\nfly,1\n", 2, "\"pest\" may be a test, or may name"),
        ("name,a,b\n", 1, "no rows"),
        ("\n,,\n", 1, "no table"),
    ] {
        let error = read_table(text, &TableOptions::default()).unwrap_err();
        assert!(error.line == line && error.cause.contains(cause), "{error} in {text:?}");
    }
}
