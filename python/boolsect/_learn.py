"""Learning a Boolean function by queries."""

import json
import os
from collections.abc import Iterable
from typing import Any, Literal

from . import _native
from ._command import Command
from ._configuration import Knobs
from ._input import read, strings
from ._result import Formula, Result
from ._teacher import Adapter, Function, Teacher, on_flags


class Learned(Result):
    """What was learned, and at what cost. Its attributes are the keys of `learn --json`."""

    status: Literal["learned", "approximate", "incomplete", "not-in-class"]
    reason: str | None
    """Why there is no result."""
    proved: bool
    """Whether the teacher confirmed the result."""
    epsilon: float | None
    """An approximate result is wrong on at most this share of the assignments,"""
    delta: float | None
    """but for this chance,"""
    density: float | None
    """where each variable is true with this chance."""
    formula: Formula | None
    """The result, if it has a short DNF."""
    expression: str | None
    last_hypothesis: str | None
    relevant: list[str] | None
    learner: str
    queries: int
    queries_by_kind: dict[str, int]
    calls: int | None
    """How often a function or a command was called."""
    bound: float | None
    bound_guaranteed: bool
    lower_bound: int | None
    forced: int | None
    """The queries that the adversary forces on any deterministic learner."""
    notes: list[str]
    trace: list[dict[str, Any]]
    """Each query with its answer, if that was asked for."""

    def __init__(self, printed: tuple[dict[str, Any], str], trace: bytes) -> None:
        super().__init__(printed)
        self.trace = [json.loads(line) for line in trace.splitlines()]
        if self.formula is not None:
            self.formula = Formula(self.formula, self.expression or repr(self.formula))


def learn(
    teacher: str | os.PathLike[str] | Function | Command | Teacher | None,
    vars: int | Iterable[str] | None = None,
    *,
    concept_class: str = "any",
    protocol: str = "membership+equivalence",
    learner: str | None = None,
    adversary: Literal["shattering", "aidim"] | None = None,
    epsilon: float = 0.01,
    delta: float = 0.01,
    density: float | None = None,
    output: int | str | None = None,
    counterexamples: Literal["first", "random", "adversarial"] = "first",
    plain: bool = False,
    seed: int = 0,
    max_queries: int | None = None,
    time_limit: float = 300,
    trace: bool = False,
) -> Learned:
    """Learns a Boolean function by queries, with the best learner for a class and a protocol.

    Args:
        teacher: An expression; the `Path` of a PLA, AIGER or DIMACS file; a function of the set
            of variables that are true; a `Command`, which is true where it fails; or a `Teacher`.
        vars: The names of the variables of the last three. A number N, which an expression may
            have too, stands for `x1` to `xN`.
        concept_class: What the target is promised to be, such as `dnf:4` or `monotone-dnf`.
        protocol: The queries that may be asked, such as `membership` or `subset+superset`.
        learner: A learner, a transformation or both, such as `winnow` or `focused:horn`.
        adversary: Who takes the place of an expression or a file. `aidim` needs only `vars`.
        epsilon: For a function or a command, a sample stands for an equivalence query. This is the
            share of assignments on which the result may be wrong. With 0, all are tried.
        delta: The chance that it is wrong on more.
        density: The chance that a variable is true in a sample; by default a half.
        output: Which of a file's outputs, by number or name.
        counterexamples: Which ones to give, of an expression or a file.
        plain: Run the published learner as it is, with no cache and no transformation.
        trace: Keep each query with its answer.

    An exception from the teacher arrives as itself.
    """
    learning = _native.Learning(
        concept_class,
        protocol,
        learner,
        adversary,
        (epsilon, delta, density),
        counterexamples,
        plain,
        seed,
        max_queries,
        time_limit,
        trace,
    )
    if isinstance(vars, int) and not 0 <= vars <= learning.MAX_VARIABLES:
        raise _native.Error(f"vars must be from 0 to {learning.MAX_VARIABLES}, not {vars}")
    if teacher is None:
        if adversary != "aidim" or not isinstance(vars, int):
            raise TypeError('only the adversary "aidim" needs no teacher, but a number of `vars`')
        teacher = "false"
    if isinstance(teacher, os.PathLike) and vars is None:
        return Learned(*learning.file(read(teacher), None if output is None else str(output)))
    if isinstance(teacher, os.PathLike) or output is not None:
        raise TypeError("a file takes `output`, and any other teacher `vars`")
    if isinstance(teacher, str):
        if not isinstance(vars, int | None):
            raise TypeError("an expression names its own variables, or takes their number")
        return Learned(*learning.expression(teacher, vars))
    names = _names(vars)
    if adversary is not None:
        raise TypeError("an adversary takes the place of an expression or a file")
    if isinstance(teacher, Command):
        return Learned(*learning.command(_native.Command(teacher._spec()), names))
    if isinstance(teacher, Teacher):
        return Learned(*learning.teacher(Adapter(teacher, Knobs(names, [])), names))
    return Learned(*learning.function(on_flags(teacher, Knobs(names, [])), names))


def _names(vars: int | Iterable[str] | None) -> list[str]:
    if vars is None:
        raise TypeError("a function, a Command or a Teacher needs `vars`")
    if isinstance(vars, int):
        return [f"x{number}" for number in range(1, vars + 1)]
    names = strings(vars, "variables")
    if len(set(names)) < len(names):
        raise _native.Error("two variables have the same name")
    return names
