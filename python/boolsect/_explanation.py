"""What a search gives back."""

from dataclasses import dataclass, field
from html import escape
from typing import TYPE_CHECKING, Any, Literal

from ._configuration import Configuration
from ._result import Formula, Result, preformatted

if TYPE_CHECKING:
    from ._search import Search


@dataclass(frozen=True)
class Trial:
    """A configuration to run, and the number under which to tell its outcome."""

    number: int
    on: Configuration


@dataclass(frozen=True)
class Run(Trial):
    """A finished trial. `failed` is `None` if it could not tell."""

    failed: bool | None
    seconds: float
    _text: str = field(repr=False)

    def __str__(self) -> str:
        return self._text


@dataclass(frozen=True)
class Progress:
    """Where a search stands. It prints as one line."""

    runs: int
    runs_left: int
    """About how many more the checks take; before those, what a typical cause would."""
    running: int
    causes: list[str]
    """Those that are settled so far. A later surprise may still revise one."""
    _outlook: str = field(repr=False)

    def __str__(self) -> str:
        found = f"; found {' | '.join(self.causes)}" if self.causes else ""
        return f"{self.runs} run{'s' * (self.runs != 1)}; {self._outlook}{found}"


class _OfSources:
    """The attributes that an answer has only where its knobs come from such a source."""

    order: list[list[str]]
    """Under `reorder`: it fails when the first of a pair comes before the second."""
    first_bad: list[str]
    """Of `git`: the first bad commit, or those that no run could tell apart."""
    merged_by: list[str]
    commits: list[str]
    """Of `git`: the commits whose hunks together bring the failure."""
    cause_base: str | None
    cause_patch: str | None
    """The path of a patch that turns a good state bad."""
    fix_patch: str | None
    """The path of one that makes the bad state pass."""
    cause_file: str | None
    """Of `files`: the path of the good file with only the culprit, or of the shrunk input."""
    changes: list[dict[str, Any]]
    """Of `files`: each knob that is named, with its `file`, `key`, `good` and `bad`."""
    victim: str
    brittle: bool
    """Of `pytest`: whether the victim fails alone."""
    commands: list[str]
    """Of `pytest`: for each culprit, the shortest command that shows it."""
    tests: int
    tests_run: int
    packages: list[dict[str, Any]]
    """Of `deps`: each package to blame, with its `first_bad` and `last_good` releases."""
    way_back: dict[str, Any] | None
    """Of `deps`: the `versions` at which to hold packages, and the `line` to type."""
    way_forward: dict[str, Any] | None
    """Of `deps`: the same for a further upgrade."""


class Explanation(Result, _OfSources):
    """The answer of a search. Its attributes are the keys of `boolsect run --json`."""

    status: Literal["isolated", "explained", "incomplete", "never-fails", "always-fails"]
    culprits: list[dict[str, Any]]
    """Each has the settings to blame, `when`, and those that it only `needs`."""
    symptoms: list[dict[str, Any]]
    """Each has the `text` that names an error, and its part of `fails_when`."""
    fails_when: Formula
    """Minimal. If the search is incomplete, only the causes that runs have shown."""
    threshold: dict[str, Any] | None
    """Where a count is the cause: it fails with `at_least` so many `of` these knobs."""
    effects: list[dict[str, Any]]
    """Under `metric`: for each, `when` it holds, its `factor` and that factor's `interval`."""
    gap: dict[str, Any] | None
    """Under `metric`, the same from the passing end to the failing one."""
    untestable_when: Formula
    stopped: str | None
    """Why an incomplete search cannot go on as it is, such as a black box that has changed."""
    proved: bool
    """Whether the formula is certain, given `assumes`."""
    assumes: list[str]
    runs: int
    passed: int
    failed: int
    untestable: int
    unfinished: int
    warning: str | None
    """Why the answer may not mean what it seems to, such as a pattern that never matched."""
    reproduce: list[str | None]
    """For each cause, a line to paste or the knobs to turn on."""
    reproduce_culprits: list[str | None]
    evidence: list[dict[str, Any]]
    fixes: list[dict[str, Any]]
    """For each `failing` configuration, the fewest changes that make it pass."""
    flakiness: dict[str, float] | None
    contradictions: list[dict[str, Any]]
    set_aside: list[dict[str, Any]]
    """Runs that are no evidence, such as those of an outage."""
    unexplained: list[int]
    checked: list[str]
    not_checked: list[str]
    excused: float
    """The share of the checks that were tried, and could not tell."""
    miss_chance: list[float]
    """For each width from 1, the chance that a cause of so many settings was missed."""
    failure_sought: str | None
    other_endings: list[dict[str, Any]]
    journal: str | None
    search: "Search"
    """For its runs, its page, or to go on."""

    def __init__(self, search: "Search") -> None:
        printed, fails, untestable = search._compiled.summary()
        super().__init__(printed)
        self.fails_when = Formula(self.fails_when, fails)
        self.untestable_when = Formula(self.untestable_when, untestable)
        self.search = search

    def _repr_html_(self) -> str:
        headline, _, details = self._text.partition("\n\n")
        return f"<b>{preformatted(headline)}</b>{preformatted(details)}"


class Recheck(Result):
    """What has become of each cause after a fix."""

    causes: list[dict[str, Any]]
    """Each with its `cause` and its `fate`: gone, still-fails, cannot-tell or not-run."""
    all_gone: bool

    def __init__(self, printed: tuple[dict[str, Any], str], all_gone: bool) -> None:
        super().__init__(printed)
        self.all_gone = all_gone


class DryRun(Result):
    """What a search would do."""

    first: str
    expected_runs: int
    max_runs: int


def framed(page: str) -> str:
    """A whole page inside a notebook, whose styles it must not touch."""
    # Without a base of its own, the page's links to its runs would lead to the notebook.
    page = page.replace("<head>", '<head><base href="about:srcdoc">', 1)
    style = "width: 100%; height: 40em; border: 0"
    return f'<iframe style="{style}" srcdoc="{escape(page)}"></iframe>'
