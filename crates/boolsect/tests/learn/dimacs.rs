use boolsect::explain::Space;
use boolsect::format::{Dimacs, FormatError, read_choice};
use itertools::Itertools;

#[test]
fn clauses_share_and_span_lines_and_comments_name_variables() {
    let text =
        "c 1 NET\r\nc 3$ aux one\nc 2026 edition\n\np cnf 3 3\n1 -2 0 2\nc x\n3 0\n-1\n%\n0\n";
    let dimacs = Dimacs::parse(text).unwrap();
    assert_eq!(format!("{:?}", dimacs.cnf.clauses), "[[x0, !x1], [x1, x2], [!x0]]");
    assert_eq!(format!("{:?}", dimacs.names), r#"{0: "NET", 2: "aux one"}"#);
    assert_eq!(Dimacs::parse(&text.replace("\r\n", "\n").replace('\n', "\r")), Ok(dimacs));
}

#[test]
fn errors_name_the_line_and_the_cause() {
    for (text, line, cause) in [
        ("", 1, "no `p cnf`"),
        ("c\n1 2 0", 2, "before the clauses"),
        ("p cnf 2", 1, "expected `p cnf"),
        ("p cnf 9999999999 0", 1, "limit"),
        ("p cnf 2 1\n1 3 0", 2, "variable 3"),
        ("p cnf 2 1\n1 x 0", 2, "`x`"),
        ("c\np cnf 2 2\n1 0", 2, "promises 2"),
    ] {
        let error = Dimacs::parse(text).unwrap_err();
        assert!(error.line == line && error.cause.contains(cause), "{text:?}: {error}");
    }
}

/// How the four variables of a file with these comments stand to some knobs, and the notes.
fn knobs(comments: &str) -> Result<(String, String), FormatError> {
    let level = read_choice("level=1,2").unwrap();
    let space = Space::with_choices(["tls", "net", "Wi Fi"], vec![level]).unwrap();
    let dimacs = Dimacs::parse(&format!("{comments}\np cnf 4 2\n-1 2 0\n3 4 0\n"))?;
    let (knobs, notes) = dimacs.knobs(&space)?;
    let name = |var| knobs.get(&var).map_or("_", |&knob| space.name(knob));
    Ok(((0..4).map(name).join(","), notes.join("; ")))
}

#[test]
fn variables_are_knobs_by_name_or_else_by_position() {
    for (comments, expected, note) in [
        ("c 1 net\nc 2: tls\nc 3 Wi Fi\nc 4 level=2", "net,tls,Wi Fi,level=2", ""),
        ("c 1 rule first\nc 1 net\nc 2 tls\nc 1 more", "net,tls,_,_", "2 variables"),
        ("c 1 net bool\nc 2 tls nonbool \"a b\"\nc 3 X hidden_bool", "net,tls,_,_", "such as `X`"),
        ("c 1 net\nc 2 NET\nc 2026 tls", "net,_,_,_", "such as `NET`"),
        ("c 1 net\nc 2 tsl", "net,_,_,_", "such as `tsl`"),
        ("c 3 Wi Fi", "_,_,Wi Fi,_", "such as number 1"),
        ("", "tls,net,Wi Fi,_", "1 variable, such as number 4"),
        ("c 4 variables and 2 clauses", "tls,net,Wi Fi,_", "number 4"),
        ("c\nc var 1 net", "tls,net,Wi Fi,_", "line 2 is not of the form"),
    ] {
        let (found, notes) = knobs(comments).unwrap();
        assert_eq!(found, expected, "{comments:?}");
        assert!(notes.contains(note) && notes.is_empty() == note.is_empty(), "{notes}");
    }
}

#[test]
fn a_slip_that_would_lose_a_rule_is_refused() {
    for (comments, line, cause) in [
        ("c 1 net\nc 2 TLS", 2, "`TLS` is no knob, but `tls` is"),
        ("c 1 net\nc 2 \"tls\"", 2, "but `tls` is"),
        ("c 1 net\nc 2 tls (secure sockets)", 2, "but `tls` is"),
        ("c 1 = wi-fi", 1, "but `Wi Fi` is"),
        ("c 1 net\nc 2 level", 2, "but `level=1` is"),
        ("c 1 net\nc 1 tls", 2, "variable 1 is already `net`"),
        ("c 1 net\nc 2 net", 2, "`net` is already variable 1"),
        ("c 0 net\nc 1 tls", 1, "count from 1"),
        ("c\nc 1 CONFIG_NET", 2, "name none of the knobs"),
        ("c 1 a b\nc 2 c d\nc 3 e f\nc 4 g h", 1, "name none of the knobs"),
    ] {
        let error = knobs(comments).unwrap_err();
        assert!(error.line == line && error.cause.contains(cause), "{comments:?}: {error}");
    }
}

#[test]
fn a_remark_names_no_input() {
    let names = |text: &str| Dimacs::parse(text).unwrap().names.into_values().join(",");
    assert_eq!(names("c 1 rule: p needs q\nc 1 p bool\nc 2 q\nc 2 end\np cnf 2 0"), "p,q");
    assert_eq!(names("c 2 inputs, no clauses\np cnf 2 0"), "");
}
