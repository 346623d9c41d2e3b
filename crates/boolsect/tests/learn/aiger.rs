use boolsect::Random;
use boolsect::format::Target;
use rand::{RngExt, SeedableRng};

use crate::oracle::table;

fn function(bytes: &[u8], output: &str) -> Vec<bool> {
    let target = Target::read(bytes, Some(output)).unwrap();
    table(target.vars, &target.circuit)
}

/// A half adder whose gates are out of order, with unused variables.
const ADDER: &str =
    "aag 7 2 0 2 3\n2\n4\n6\n12\n6 13 15\n12 2 4\n14 3 5\ni0 x\ni1 y\no0 s\no1 c\nc\nadder\n";
const BINARY_ADDER: &[u8] =
    b"aig 5 2 0 2 3\n10\n6\n\x02\x02\x03\x02\x01\x02i0 x\ni1 y\no0 s\no1 c\n";

#[test]
fn ascii_and_binary_give_the_same_functions_and_names() {
    let windows = format!("\u{feff}{}", ADDER.trim_end().replace('\n', "\r\n"));
    let extended = [BINARY_ADDER, b"cn\0\0\0\x06adder\0m\xff\ni0 z\n"].concat();
    for bytes in [ADDER.as_bytes(), windows.as_bytes(), BINARY_ADDER, &extended] {
        assert_eq!(function(bytes, "s"), [false, true, true, false]);
        assert_eq!(function(bytes, "1"), [false, false, false, true]);
        assert_eq!(Target::read(bytes, None).unwrap().names.get(1), "y");
    }
}

#[test]
fn constants_inverters_and_bad_states() {
    assert_eq!(function(b"aag 0 0 0 1 0\n0\n", "0"), [false]);
    assert_eq!(function(b"aag 0 0 0 1 0\n1\n", "0"), [true]);
    assert_eq!(function(b"aag 2 2 0 1 0\n4\n2\n5\n", "0"), [true, false, true, false]);
    assert_eq!(function(b"aag 1 1 0 0 0 1\n2\n3\n", "0"), [true, false]);
}

#[test]
fn a_binary_difference_may_take_several_bytes() {
    // Gate 402 has the inputs 400 and 3: differences of 2 and 397.
    let target = Target::read(b"aig 201 200 0 1 1\n402\n\x02\x8d\x03", None).unwrap();
    assert_eq!(
        target.circuit.to_expr().unwrap().display(|var| target.names.get(var)),
        "!x1 & x200"
    );
}

#[test]
fn errors_name_the_line_and_the_cause() {
    for (bytes, line, cause) in [
        (&b"aag 1 0 1 2 0\n2 3\n2\n3\n"[..], 1, "latches"),
        (b"aig 1 0 1 2 0\n3\n2\n3\n", 1, "latches"),
        (b"aag 1 1 0 1 0 0 1\n2\n2\n3\n", 1, "constraints"),
        (b"aag 2 0 0 1 2\n2\n2 4 1\n4 2 1\n", 4, "cycle"),
        (b"aag 3 1 0 1 1\n2\n4\n4 2 6\n", 4, "not defined"),
        (b"aag 1 1 0 1 0\n2\nx\n", 3, "expected"),
        (b"aig 999999999 0 0 1 999999999\n2\n", 3, "cut short"),
        (b"aag 2 2 0 1 0\n2\n2\n2\n", 3, "cannot be defined"),
        (b"aag 1 1 0 1 0\n2\n", 3, "ends before an output"),
        (b"aig 999999999 999999999 0 1 0\n2\n", 1, "limit"),
        (b"aig 2 1 0 1 1\n4\n\x00\x00", 3, "cycle"),
    ] {
        let error = Target::read(bytes, None).unwrap_err();
        assert!(
            error.line == line && error.cause.contains(cause),
            "{}: {error}",
            bytes.escape_ascii()
        );
    }
}

#[test]
fn damaged_files_of_every_format_are_read_or_refused_without_a_panic() {
    let rng = &mut Random::seed_from_u64(13);
    let pla = b".i 3\n.o 2\n.ilb a b c\n.type fdr\n.p 2\n1-0 01\n-11 1-\n.e\n";
    let mut refused = 0;
    for clean in [ADDER.as_bytes(), BINARY_ADDER, pla, b"c 1 a\np cnf 3 2\n1 -2 0\n3 0\n"] {
        for _ in 0..3000 {
            let mut bytes = clean.to_vec();
            let at = rng.random_range(0..bytes.len());
            match rng.random_range(0..4) {
                0 => bytes.truncate(at),
                1 => bytes[at] = rng.random(),
                2 => bytes[at] = rng.random_range(b'0'..=b'9'),
                _ => bytes.insert(at, clean[rng.random_range(0..clean.len())]),
            }
            match Target::read(&bytes, None) {
                Ok(target) => assert!(target.circuit.inputs().iter().all(|&var| var < target.vars)),
                Err(_) => refused += 1,
            }
        }
    }
    assert!((3000..11_000).contains(&refused));
}
