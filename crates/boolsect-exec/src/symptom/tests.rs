//! `outputs/` holds what each tool printed for a program of a few lines.

use itertools::Itertools;
use regex::{Captures, Regex};

use super::{errors, symptom};

/// A tool's output, and the line that names its error.
macro_rules! printed {
    ($($tool:literal: $line:literal,)*) => {
        [$((include_str!(concat!("outputs/", $tool, ".txt")), $line)),*]
    };
}

const OUTPUTS: [(&str, &str); 16] = printed! {
    "asan": "AddressSanitizer: heap-buffer-overflow",
    "assert": "Assertion `1 == 2' failed",
    "cargo-test": "sums: assertion `left == right` failed",
    "gcc": "error: ‘total’ undeclared (first use in this function)",
    "java": "java.lang.IllegalStateException: no order 17",
    "javac": "error: cannot find symbol variable total",
    "ld": "undefined reference to `f'",
    "node": "TypeError: Cannot read properties of undefined (reading 'price')",
    "node-test": "adds: Expected values to be strictly equal:",
    "panic": "index out of bounds: the len is 1 but the index is 5",
    "pytest": "test_total: assert 4 == 3",
    "pytest-short": "t_a.py::test_total: assert 4 == 3",
    "python": "json.decoder.JSONDecodeError: Expecting property name enclosed in double quotes: line 1 column 2 (char 1)",
    "rustc": "error[E0425]: cannot find function `total` in this scope",
    "ubsan": "runtime error: signed integer overflow: 2147483647 + 1 cannot be represented in type 'int'",
    "unittest": "test_name: NameError: name 'make_order' is not defined",
};

/// All that decides whether two outputs are alike.
fn kind(output: &str) -> String {
    let shown = format!("{:?}", symptom(&errors(output.as_bytes()), &|word| word == "fast-math"));
    shown.split_once(", errors: ").unwrap().1.to_owned()
}

#[test]
fn each_tool_has_its_error_found() {
    let line = |output: &str| {
        errors(output.as_bytes()).first().map(|error| error.shown().replace(['‘', '’'], "'"))
    };
    let found = OUTPUTS.map(|(output, _)| line(output).unwrap_or_default());
    assert_eq!(found, OUTPUTS.map(|(_, line)| line.replace(['‘', '’'], "'")));
    assert!(OUTPUTS.iter().map(|(output, _)| kind(output)).all_unique());
}

#[test]
fn other_numbers_paths_colours_and_line_endings_are_the_same_symptom() {
    let number = Regex::new(r"\b\d+\b").unwrap();
    for (output, line) in OUTPUTS {
        let shifted = number.replace_all(output, |found: &Captures| format!("{}7", &found[0]));
        let elsewhere =
            shifted.replace("/home/me/app", "/builds/job-x/src").replace('\n', "\x1b[0m\r\n");
        assert_eq!(kind(&elsewhere), kind(output), "{line}");
    }
}

#[test]
fn names_tell_errors_apart_but_knobs_and_compared_values_do_not() {
    let missing = |name| kind(&format!("ImportError: cannot import name '{name}'"));
    assert_ne!(missing("escape"), missing("soft_unicode"));
    assert_eq!(kind("error: bad options [fast-math]"), kind("error: bad options []"));
    let asserting = |statement: &str, value: &str| {
        kind(&format!(
            "  File \"t.py\", line 3, in f\n    assert {statement}\nAssertionError: {value}"
        ))
    };
    assert_eq!(asserting("left", "one"), asserting("left", "two"));
    assert_ne!(asserting("left", "one"), asserting("right", "one"));
    assert_eq!(kind("compiling a\nrunning b\n"), kind(""));
}

#[test]
fn errors_that_differ_in_one_telling_detail_are_not_alike() {
    let crash = |error: &str| {
        format!(
            "Traceback (most recent call last):\n  File \"a.py\", line 1, in f\n    g()\n{error}\n"
        )
    };
    let grouped = |error: &str| {
        crash(error).lines().map(|line| format!("    | {line}\n")).collect::<String>()
    };
    let survived = |error: &str| format!("app.c:1:1: error: of no account\n{}", crash(error));
    let in_test =
        |statement: &str| format!("___ test_a ___\n\n>   {statement}\nE   assert 1 == 2\n");
    for [one, other] in [
        ["KeyError: 'a'", "NameError: b"].map(grouped),
        ["KeyError: 'a'", "NameError: b"].map(survived),
        ["OSError: no '/etc/app/a.yaml'", "OSError: no '/etc/app/b.csv'"].map(crash),
        ["HTTPError: HTTP Error 404", "HTTPError: HTTP Error 500"].map(crash),
        ["assert left == 2", "assert right == 2"].map(in_test),
        ["a.c:1:2: error: expected ')' before ';'", "a.c:1:2: error: expected ';' before '}'"]
            .map(String::from),
        ["tar: x: Cannot stat: No such file", "tar: invalid option -- 'Q'"].map(String::from),
    ] {
        assert_ne!(kind(&one), kind(&other), "{one}");
    }
    assert_eq!(errors(survived("KeyError: 'a'").as_bytes())[0].text, "KeyError: 'a'");
    assert_eq!(
        kind("error: 1 row differs in /tmp/tmpab/x1.db"),
        kind("error: 2 rows differ in /tmp/tmpcd/y2.db")
    );
}
