//! The order of a failing run, from a list of tests or from pytest's output.

use std::collections::HashMap;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::suite::Suite;

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("it is valid")
}

static COLOURS: LazyLock<Regex> = LazyLock::new(|| regex(r"\x1b\[[0-9;]*[A-Za-z]"));
/// How pytest-xdist starts the line of a test that has ended.
static WORKER: LazyLock<Regex> = LazyLock::new(|| regex(r"\[(gw[0-9]+)\] "));
/// After the first of these headings, tests are named in another order than they ran in.
static AFTERWARDS: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"=+ (FAILURES|ERRORS|PASSES|warnings summary|slowest .*durations|short test summary info) =",
    )
});
/// Without `-v`, a file has a mark for each of its tests.
static MARKS: LazyLock<Regex> = LazyLock::new(|| regex(r"^(?: [.FEsxXR]+(?: +\[.*\])?)?\s*$"));

/// The places of the tests that ran before the victim in its process, and the names of any that the
/// suite lacks. If the victim is not named, all ran before it.
pub fn read(text: &str, suite: &Suite) -> Result<(Vec<usize>, Vec<String>), &'static str> {
    let mut known = HashMap::<&str, Vec<usize>>::new();
    for (place, test) in suite.tests.iter().enumerate() {
        known.insert(&test.id, vec![place]);
        known.entry(&test.module).or_default().push(place);
    }
    known.extend(suite.tests.iter().enumerate().map(|(place, test)| (&*test.name, vec![place])));

    let text = COLOURS.replace_all(text, "");
    let lines = text.split(['\n', '\r']).take_while(|line| !AFTERWARDS.is_match(line));
    let lines = lines.map(|line| (line, named(line, &known))).collect_vec();
    let worker = |line| Some(WORKER.captures(line)?.get(1)?.as_str());
    let has_victim = |tests: &[usize]| tests.iter().any(|test| suite.victims.contains(test));
    // Of a victim's parameters, one that failed says more than one that passed.
    let of_victim = lines.iter().positions(|(_, tests)| has_victim(tests));
    let failed = |at: usize| ["FAILED", "ERROR"].iter().any(|word| lines[at].0.contains(word));
    let end = of_victim.max_by_key(|&at| (worker(lines[at].0).is_some(), failed(at)));
    let own = end.and_then(|at| worker(lines[at].0));
    if own.is_none()
        && lines.iter().any(|(line, tests)| !tests.is_empty() && worker(line).is_some())
    {
        return Err("no worker of this log ran the victim");
    }

    let lines = lines.iter().take(end.map_or(usize::MAX, |at| at + 1));
    let lines = lines.filter(|(line, _)| own.is_none() || worker(line) == own);
    let mut before = lines.clone().flat_map(|(_, tests)| *tests).copied().unique().collect_vec();
    if before.is_empty() {
        return Err("it names none of the tests that pytest collects here. Give one test a line, \
                    or the output of `pytest -v`");
    }
    before.truncate(
        before.iter().rposition(|test| suite.victims.contains(test)).unwrap_or(usize::MAX),
    );
    let others = lines.filter(|(_, tests)| tests.is_empty());
    let unknown =
        others.filter_map(|(line, _)| line.split_whitespace().find(|w| w.contains(".py::")));
    Ok((before, unknown.unique().map(str::to_owned).collect()))
}

/// The test that a line names, or the tests of its file. A name may hold spaces, come after the
/// time of a CI's log, and have the `@group` of pytest-xdist after it.
fn named<'a>(line: &str, known: &'a HashMap<&str, Vec<usize>>) -> &'a [usize] {
    let path_end = line.find("::").unwrap_or(line.len());
    let starts = line[..path_end].match_indices([' ', '\t']).map(|(at, _)| at + 1);
    let names = [0].into_iter().chain(starts).take(8).flat_map(|start| {
        let rest = line[start..].trim_start_matches("./");
        let ends = rest.rmatch_indices([' ', '\t', '@']).map(|(at, _)| at);
        [rest.len()].into_iter().chain(ends).map(|end| rest.split_at(end))
    });
    let mut found = names.filter_map(|(name, after)| {
        known.get(name).filter(|_| name.contains("::") || MARKS.is_match(after))
    });
    found.next().map_or(&[], Vec::as_slice)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// The victim is the fourth.
    fn order(text: &str) -> Result<(Vec<usize>, Vec<String>), &'static str> {
        let tests = ["a.py::one", "a.py::two[x y]", "b.py::T::three", "b.py::victim", "b.py::five"];
        let tests =
            tests.map(|name| json!({"name": name, "id": format!("t/{name}"), "module": name[..4]}));
        let suite = json!({
            "tests": tests, "victims": [3], "modules": [], "broken": [], "paths": [], "in_order": []
        });
        read(text, &serde_json::from_value(suite).unwrap())
    }

    #[test]
    fn a_list_ends_at_the_victim() {
        let list = "b.py::five\r\n./a.py::two[x y]\r\nc.py::gone\r\nt/a.py::one\r\nb.py::victim\r\nb.py::T::three";
        assert_eq!(order(list), Ok((vec![4, 1, 0], vec!["c.py::gone".to_owned()])));
        assert_eq!(order("b.py::five\na.py\n").unwrap().0, [4, 0, 1]);
    }

    #[test]
    fn a_log_is_read_up_to_its_summaries() {
        let summary =
            "=== short test summary info ===\nFAILED b.py::five - no\nFAILED b.py::victim\n";
        let verbose =
            "10:00Z a.py::two[x y] \x1b[32mPASSED\x1b[0m [ 20%]\n10:01Z b.py::victim FAILED\n";
        assert_eq!(order(&format!("{verbose}{summary}")).unwrap().0, [1]);
        assert_eq!(order(&format!("a.py ..   [ 40%]\nb.py .FF\n{summary}")).unwrap().0, [0, 1, 2]);
        assert!(order(&format!("...FF\n{summary}")).unwrap_err().contains("pytest -v"));
    }

    #[test]
    fn only_the_worker_of_the_victim_counts() {
        let log = "a.py::one\nb.py::five\n[gw1] [ 20%] PASSED a.py::one\nb.py::victim\n\
                   [gw10] [ 40%] PASSED b.py::five@slow\n";
        assert!(order(log).unwrap_err().contains("no worker"));
        assert_eq!(order(&format!("{log}[gw10] [ 60%] FAILED b.py::victim \n")).unwrap().0, [4]);
    }
}
