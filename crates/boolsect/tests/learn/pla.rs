use boolsect::format::{Pla, PlaSet, Target};
use boolsect::{Cancel, Random};
use rand::{RngExt, SeedableRng};

use crate::oracle::table;

fn bits(target: &Target) -> String {
    table(target.vars, &target.circuit).iter().map(|&value| if value { '1' } else { '0' }).collect()
}

fn read(text: &str, output: &str) -> Target {
    Target::read(text.as_bytes(), Some(output)).unwrap()
}

#[test]
fn the_type_says_which_marks_have_a_meaning() {
    // The four assignments in order are marked 1, 0, - and ~.
    for (kind, sets, function) in [
        ("", [1, 0, 1], "1000"),
        (".type f", [1, 0, 0], "1000"),
        (".type fd", [1, 0, 1], "1000"),
        (".type fr", [1, 1, 0], "1000"),
        (".type fdr", [1, 1, 1], "1000"),
        (".type r", [0, 1, 0], "1011"),
        (".type dr", [0, 1, 1], "1001"),
    ] {
        for rows in ["00 1\n10 0\n01 -\n11 ~", "00 4\n10 3\n01 2\n11 ~"] {
            let text = format!(".i 2\n.o 1\n{kind}\n{rows}\n.e");
            let pla = Pla::parse(&text).unwrap();
            let listed = [PlaSet::On, PlaSet::Off, PlaSet::DontCare]
                .map(|set| pla.cover(0, set).terms.len());
            assert_eq!((listed, bits(&read(&text, "0")).as_str()), (sets, function), "{kind}");
        }
    }
}

#[test]
fn wrapped_commented_and_windows_files_read_as_the_clean_one() {
    let clean = read(".i 3\n.o 2\n.ilb a b c\n.ob f g\n.p 2\n1-0 01\n-11 11\n.e\n", "1");
    assert_eq!(bits(&clean), "01010011");
    let messy = "\u{feff}cpla 1\r# title\r\n\r\n.i 3 # inputs\r\n.o 2\r\n.ilb a b\r\n c\r\n.ob f g\r\n.phase 11\r\n\
                 1-\r\n0\r\n01\r\n2 1 1|1\t1\r\n.end\r\nanything";
    let messy = read(messy, "g");
    assert_eq!(
        (bits(&messy), &messy.names, &messy.name),
        (bits(&clean), &clean.names, &clean.name)
    );
}

#[test]
fn what_is_written_reads_back() {
    let target = read(".i 3\n.o 1\n.ilb a b[0] c\n.ob f\n1-0 1\n-11 1\n", "0");
    let dnf = target.circuit.cover(true, &Cancel::new()).unwrap();
    let again = read(&Pla::write(&dnf, &target).unwrap(), "f");
    assert_eq!((bits(&again), again.names), (bits(&target), target.names));
    let never = Pla::write(&Default::default(), &read(".i 2\n.o 1", "0")).unwrap();
    assert_eq!((never.contains("\n-- 0\n"), bits(&read(&never, "0")).as_str()), (true, "0000"));
    assert!(Pla::write(&dnf, &Target::from_expr("'a b' & c & d", None).unwrap()).is_err());
}

#[test]
fn names_that_repeat_give_way_to_numbers() {
    for text in [".i 2\n.o 1\n.ilb a a\n10 1", "c 1 of 2\nc 2 of 2\np cnf 2 2\n1 0 -2 0"] {
        let target = read(text, "0");
        assert_eq!((bits(&target).as_str(), target.names.get(1).as_ref()), ("0100", "x2"));
        assert!(target.notes[0].contains("two inputs"));
    }
}

#[test]
fn a_whole_truth_table_is_checked_without_trying_every_pair_of_rows() {
    let rows: String = (0..1 << 17).map(|x| format!("{x:017b} {}\n", x & 1)).collect();
    let text = format!(".i 17\n.o 1\n.type fr\n{rows}00000000000000100 1");
    let error = Target::read(text.as_bytes(), None).unwrap_err();
    assert_eq!((error.line, error.cause.ends_with("1 on line 131076")), (8, true), "{error}");
}

#[test]
fn a_file_is_refused_just_if_a_row_of_0_meets_a_row_of_1() {
    let (mut rng, mut refused) = (Random::seed_from_u64(0), 0);
    for _ in 0..300 {
        let mut cube =
            |_| (0..16).map(|_| ['0', '1', '0', '1', '-'][rng.random_range(0..5)]).collect();
        let [on, off]: [Vec<String>; 2] = [(); 2].map(|()| (0..20).map(&mut cube).collect());
        let meet = |a: &str, b: &str| {
            a.chars().zip(b.chars()).all(|(a, b)| a == b || a == '-' || b == '-')
        };
        let clash = on.iter().any(|a| off.iter().any(|b| meet(a, b)));
        let text = format!(".i 16\n.o 1\n.type fr\n{} 1\n{} 0", on.join(" 1\n"), off.join(" 0\n"));
        assert_eq!(Target::read(text.as_bytes(), None).is_err(), clash, "{text}");
        refused += usize::from(clash);
    }
    assert!((50..250).contains(&refused), "{refused}");
}

#[test]
fn errors_name_the_line_and_the_cause() {
    for (text, line, cause) in [
        ("hello", 1, "no PLA"),
        (" \n", 1, "empty"),
        ("11 1\n.i 2\n.o 1", 1, "must come first"),
        (".i 2\n11 1", 2, "must come first"),
        (".i 2", 1, "missing"),
        (".i two", 1, "`two`"),
        (".i 99999999999", 1, "limit"),
        (".i 2\n.o 1\n1x 1", 3, "`x`"),
        (".i 2\n.o 1\n1 1\n11 1", 4, "from line 3"),
        (".i 2\n.o 1\n11 1\n1 1\n.e", 4, "2 columns"),
        (".i 2\n.o 1\n.p 2\n11 1", 3, "promises 2"),
        (".i 2\n.o 1\n.ilb a\n11 1", 3, "2 names"),
        (".i 2\n.o 1\n.type q", 3, "`.type q`"),
        (".i 2\n.o 1\n11 1\n.i 3", 4, "out of place"),
        (".mv 3 1 4 2", 1, "multiple-valued"),
        (".i 2\n.o 1\n.type fr\n1- 1\n-1 0", 5, "1 on line 4"),
        (".i 2\n.o 0", 1, "none"),
    ] {
        let error = Target::read(text.as_bytes(), None).unwrap_err();
        assert!(error.line == line && error.cause.contains(cause), "{text:?}: {error}");
    }
}
