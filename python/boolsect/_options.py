"""The keyword arguments of a search."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, TypedDict

from . import _native
from ._command import Command
from ._input import StrPath, check_switches, several, strings

Names = Iterable[str] | os.PathLike[str]
"""Some names, or the `Path` of a file with one on each line."""


class Effort(TypedDict, total=False):
    """The options that may change when a search goes on."""

    until: Literal["commit", "cause", "fix", "formula"]
    """How far to go: to the culprit, on to a fix, or to the whole formula (the default)."""
    depth: int
    """Check for missed causes of up to so many settings (3; 4 once there are several causes)."""
    confidence: float
    """The chance that the checks hit a given error (0.99)."""
    max_runs: int | None
    """Give up after so many runs (1,000, doubled for each step of depth past 4)."""


class Manner(Effort, total=False):
    """How to search, whatever the knobs are."""

    metric: str | None
    """The outcome is a number: `"time"`, a regular expression with a group for a command's output,
    or `"value"` for what a function returns."""
    less_is_worse: bool
    """Less of that number is worse, as for a throughput."""
    deterministic: bool
    """A promise that a configuration always ends the same way."""
    flaky: bool
    """A failing configuration may pass. This is also found out without the option."""
    seed: int
    """The same seed and the same results, in the same order, give the same runs (0)."""


class Options(Manner, total=False):
    """As for `boolsect run`."""

    choices: Mapping[str, Iterable[str]]
    """Knobs with several values."""
    ordered: Mapping[str, Iterable[str | int]]
    """Knobs whose values come in this order, such as versions or a `range`."""
    failing: Names | Iterable[Names] | None
    """One configuration that is known to fail, or several. They are run first, not trusted.

    `[]` is none, and `[[]]` is everything off.
    """
    passing: Names | Iterable[Names] | None
    """Likewise, known to pass; but here `[]` is everything off."""
    reorder: bool
    """Knobs come in the order of `failing` or `passing`, and that order may be the cause."""
    between: bool
    """Vary only the knobs in which `failing` and `passing` differ."""
    require: str | Iterable[str]
    """Run only where these expressions hold, such as `!a | b`."""
    require_dimacs: StrPath | Iterable[StrPath]
    """Run only where the clauses of these files can be met."""
    monotone: bool
    """A promise that turning a knob on never cures the failure."""


def setup(
    knobs: Names | None, command: Command | None, options: Options, journal: StrPath | None = None
) -> _native.Setup:
    """Lays the arguments out as Rust's `Spec`, which has their defaults and checks them."""
    names = None if knobs is None else _names(knobs, "knobs")
    return _native.Setup({**laid_out(Options, command, options, journal), "knobs": names})


def laid_out(
    kind: Any, command: Command | None, options: Mapping[str, Any], journal: StrPath | None
) -> dict[str, Any]:
    """The `command`, the `manner` and the other `options`, which are those of the class `kind`."""
    for unknown in options.keys() - kind.__optional_keys__:
        hint = "; give it to Command" if unknown in Command.__dataclass_fields__ else ""
        raise TypeError(f"a search has no option {unknown!r}{hint}")
    check_switches(kind, options)
    spec: dict[str, Any] = command._spec() if command else {"manner": {"by_hand": True}}
    manner = spec["manner"]
    for name, value in options.items():
        group = manner if name in Manner.__optional_keys__ else spec
        group = manner.setdefault("effort", {}) if name in Effort.__optional_keys__ else group
        group[name] = _CONVERSIONS[name](value) if name in _CONVERSIONS else value
    manner["journal"] = None if journal is None else os.fspath(journal)
    return spec


def amendment(effort: Effort, timeout: float | None) -> _native.Effort:
    for unknown in effort.keys() - Effort.__optional_keys__:
        raise TypeError(f"{unknown!r} is no option that can change in a search")
    return _native.Effort({**effort, "timeout": timeout})


def _names(names: Names, what: str) -> dict[str, Any]:
    if isinstance(names, os.PathLike):
        return {"file": os.fspath(names)}
    return {"listed": strings(names, what)}


def _configurations(given: Names | Iterable[Names] | None) -> list[dict[str, Any]]:
    if given is None:
        return []
    items: list[Any] = several(given)
    if all(isinstance(item, str) for item in items):
        items = [items]
    return [_names(item, "a configuration") for item in items]


def _choices(given: Mapping[str, Iterable[str]]) -> list[dict[str, Any]]:
    return [
        {"name": name, "values": strings(values, f"the values of {name!r}")}
        for name, values in given.items()
    ]


def _texts(values: Iterable[str | int]) -> Iterable[str]:
    return values if isinstance(values, str) else [str(value) for value in values]


# The options that take other forms in Python than in Rust.
_CONVERSIONS: dict[str, Callable[[Any], object]] = {
    "choices": _choices,
    "ordered": lambda given: _choices({name: _texts(values) for name, values in given.items()}),
    # An empty `failing` means that none is known, but an empty `passing` is everything off.
    "failing": lambda given: _configurations(several(given) or None),
    "passing": _configurations,
    "require": several,
    "require_dimacs": lambda given: [os.fspath(path) for path in several(given)],
}
