//! Finding the lines that name errors in the output of common tools.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::{Captures, Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

const MOST_ERRORS: usize = 20;
const LONGEST_LINE: usize = 300;

/// One error in a run's output.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ErrorLine {
    /// What went wrong.
    pub text: String,
    /// The test that failed, if a test runner named one.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub test: String,
    /// The statement or function at which it went wrong, if that was printed.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub at: String,
    /// Any other error that was printed: the cause of this one, or one that was survived.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub beside: String,
}

/// Which of a format's matches count. A program may log errors that it survives, so its last is the
/// one that ended it; a compiler's later errors follow from its first.
#[derive(Clone, Copy)]
enum Keep {
    All,
    First,
    Last,
    /// The first, of a build. A crash may follow it, and then either may be what matters.
    Build,
}

/// The first format with a match is the one that is read, as a test runner's output holds
/// tracebacks, and everything ends in some wrapper's "Error 1". Groups `text` and `more` are joined.
const FORMATS: &[(Keep, &str)] = &[
    // Sanitizers.
    (
        Keep::First,
        r"^SUMMARY: (?<text>(?:Address|Leak|Memory|Thread)Sanitizer: .*?)(?: \(?[./\w].*? in (?<at>\S+))?$",
    ),
    (Keep::First, r"^\S+:\d+:\d+: (?<text>runtime error: .*)$"),
    // pytest, with tracebacks and without.
    (
        Keep::All,
        r"^_+ (?<test>\S*\w\S*|ERROR .+) _+\n(?:(?:> +(?<at>.*)|[^_\n].*|_ _ .*)?\n)*?E +(?<text>\S.*)$",
    ),
    (Keep::All, r"^(?:FAILED|ERROR) (?<test>\S+\.py\S*)(?: - (?<text>.*))?$"),
    // unittest.
    (
        Keep::All,
        r"^(?:FAIL|ERROR): (?<test>\S+) \(.*\n(?:.*\n)??-{20,}\n(?:Traceback.*\n)?(?: .*\n)*(?<text>\S.*)$",
    ),
    // Rust, in a test and outside.
    (
        Keep::All,
        r"^thread '(?:main|<unnamed>|(?<test>[^']+))' (?:\(\d+\) )?panicked at .*:\d+:\d+:\n(?<text>.*)$",
    ),
    // Go.
    (Keep::First, r"^(?<text>(?:panic|fatal error): .*)$"),
    (Keep::All, r"^ *--- FAIL: (?<test>\S+).*(?:\n +\S+\.go:\d+: (?<text>.*))?$"),
    // Jest, Vitest, Mocha, and TAP as from `node --test`.
    (Keep::All, r"^ *● (?<test>.*\S)\n\n +(?<text>\S.*)$"),
    (Keep::All, r"^ FAIL +(?<test>\S.*)\n(?<text>\w*Error\b.*)$"),
    (Keep::All, r"^ +\d+\) (?:.*\n +)*?(?<test>\S.*):\n+ +(?<text>\w*Error\b.*)$"),
    (
        Keep::All,
        r"^ *not ok \d+ (?:- )?(?<test>[^#\n]*[^#\s])$(?:\n +---\n(?: .*\n)*? +error: (?:\|-?\n +)?(?<text>.*))?",
    ),
    // Maven's Surefire, Gradle and JUnit 4.
    (Keep::All, r"^\[ERROR\] {3}(?<test>[\w$]+\.[\w$]+)\S* (?<text>.*)$"),
    (Keep::All, r"^(?<test>\S+ > .*) FAILED\n +(?<text>\S+)"),
    (Keep::All, r"^\d+\) (?<test>\w+)\(.*\n(?<text>[\w.]+(?:Error|Exception|Failure)\b.*)$"),
    // Compilers and linkers.
    (Keep::Build, r"^(?<text>error(?:\[\w+\])?: .*)\n *--> "),
    (
        Keep::Build,
        r"^\S+?(?::\d+(?::\d+)?:|\(\d+,\d+\):|:\d+:\d+ -) (?<text>(?:fatal )?error(?: \w+)?: .*)$(?:\n.*\n.*\n +symbol: +(?<more>.*))?",
    ),
    (Keep::Build, r"^\[ERROR\] \S+:\[\d+,\d+\] (?<text>.*)$(?:\n.* symbol: +(?<more>.*))?"),
    (Keep::Build, r"^\S+\.go:\d+:\d+: (?<text>.*)$"),
    (
        Keep::Build,
        r"(?<text>(?:undefined reference to|multiple definition of|undefined symbol:) [^;\n]*)",
    ),
    // Python's tracebacks.
    (
        Keep::Last,
        r#"^ *File ".*", line \d+.*\n(?: +(?<at>\S.*)\n)?(?: .*\n)*(?<text>[\w.]+(?::.*)?)$"#,
    ),
    // Java's and Node's, of which the last is the root cause.
    (
        Keep::Last,
        r#"^(?:Exception in thread ".*" |Caused by: |Uncaught )?(?<text>[\w.$]*(?:Error|Exception)\b.*)\n(?:.*\n){0,12}?\s+at (?:async |new )?(?<at>[\w.$<>/]+)"#,
    ),
    // C's `assert`, and anything else that calls itself an error.
    (Keep::Last, r"(?<text>Assertion .* failed)"),
    (Keep::Last, r"^(?<text>[\w.]*(?:Error|Exception): .*)$"),
    (Keep::First, r"^(?<text>(?:\S+: )*?(?i:error|fatal|fail(?:ed|ure)?|panic)(?:\[\w+\])?: .*)$"),
    // A server's log, after the time and the process.
    (Keep::Last, r"\b(?<text>(?:FATAL|PANIC|CRITICAL)\b.*)$"),
    // The `program: message` of Unix tools.
    (
        Keep::First,
        r"^(?<text>[a-z/.][\w/.-]*: .*\b(?i:cannot|can't|unable|no such|not found|denied|invalid|unrecognized|unknown|illegal|missing|unexpected|incompatible|failed)\b.*)$",
    ),
];

type Compile = Box<dyn Fn() -> Regex + Send + Sync>;

static COMPILED: LazyLock<Vec<LazyLock<Regex, Compile>>> = LazyLock::new(|| {
    let lazily = |&(_, pattern): &(Keep, &'static str)| {
        // ASCII classes compile ten times as fast.
        let pattern = pattern
            .replace(r"\w", "[[:word:]]")
            .replace(r"\d", "[0-9]")
            .replace(r"\b", r"(?-u:\b)");
        let compile =
            move || RegexBuilder::new(&pattern).multi_line(true).build().expect("it is valid");
        LazyLock::new(Box::new(compile) as Compile)
    };
    FORMATS.iter().map(lazily).collect()
});

/// The errors that `output` names, if it is in a known format.
pub(crate) fn errors(output: &[u8]) -> Vec<ErrorLine> {
    if output.trim_ascii().is_empty() {
        return Vec::new();
    }
    // Colours, and the margin of Python's groups of exceptions.
    static DECORATION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)\x1b\[[0-9;]*[A-Za-z]|\r|^(?:  )+\| ").expect("it is valid")
    });
    let output = String::from_utf8_lossy(output);
    let output = DECORATION.replace_all(&output, "");
    let read = |(&(keep, _), format): (&(Keep, &str), &LazyLock<Regex, _>)| {
        let found = format.captures_iter(&output).map(|found| line(&found));
        let found = match keep {
            Keep::All => found.unique().take(MOST_ERRORS).collect_vec(),
            Keep::First | Keep::Build => found.take(1).collect(),
            Keep::Last => found.last().into_iter().collect(),
        };
        (!found.is_empty()).then_some((keep, found))
    };
    let mut formats = FORMATS.iter().zip(COMPILED.iter());
    let Some((keep, mut found)) = formats.find_map(read) else { return Vec::new() };
    let mut crashes = formats.filter(|((keep, _), _)| matches!(keep, Keep::Last));
    if matches!(keep, Keep::Build)
        && let Some((_, crash)) = crashes.find_map(read)
        && !crash[0].text.contains(&found[0].text)
    {
        // A script that only says that its compiler failed adds nothing to show.
        let wraps =
            ["CalledProcessError", "Command failed"].iter().any(|w| crash[0].text.contains(w));
        let [shown, other] = if wraps { [&found[0], &crash[0]] } else { [&crash[0], &found[0]] };
        found = vec![ErrorLine { beside: other.text.clone(), ..shown.clone() }];
    }
    found
}

fn line(found: &Captures) -> ErrorLine {
    let group = |name| found.name(name).map_or("", |group| group.as_str().trim());
    let short = |text: &str| text.trim().chars().take(LONGEST_LINE).collect();
    let text = format!("{} {}", group("text"), group("more"));
    ErrorLine {
        text: short(&text),
        test: short(group("test")),
        at: short(group("at")),
        beside: String::new(),
    }
}

impl ErrorLine {
    /// The line to show.
    pub(crate) fn shown(&self) -> String {
        [&self.test, &self.text].into_iter().filter(|part| !part.is_empty()).join(": ")
    }
}
