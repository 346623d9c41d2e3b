"""Teachers that are written in Python."""

from collections.abc import Callable, Iterable
from typing import Any

from . import _native
from ._configuration import Configuration, Knobs
from ._input import strings

Function = Callable[[Configuration], bool | int]
Counterexample = Iterable[str] | None
"""The variables that are true where a claim is wrong, or `None` if the claim holds."""


class Hypothesis:
    """A learner's guess. Call it on the variables that are true; it prints as an expression."""

    def __init__(self, compiled: _native.Hypothesis, knobs: Knobs) -> None:
        self._compiled, self._knobs = compiled, knobs

    def __call__(self, on: Iterable[str]) -> bool:
        return self._compiled.eval(self._knobs.positions(strings(on, "variables")))

    def __repr__(self) -> str:
        return self._compiled.expression() or "<a hypothesis that is too long to print>"


class Teacher:
    """Whoever knows a target f. Override the methods for the queries that you can answer.

    All but `membership` are given a claim. They return `None` only if it holds, and else the
    variables that are true in a counterexample.
    """

    def membership(self, on: Configuration) -> bool | int:
        """The value of f where just these variables are true."""
        raise NotImplementedError

    def equivalence(self, hypothesis: Hypothesis) -> Counterexample:
        """The claim: f is the hypothesis."""
        raise NotImplementedError

    def subset(self, hypothesis: Hypothesis) -> Counterexample:
        """The claim: f is true wherever the hypothesis is."""
        raise NotImplementedError

    def superset(self, hypothesis: Hypothesis) -> Counterexample:
        """The claim: the hypothesis is true wherever f is."""
        raise NotImplementedError

    def projective(self, cube: dict[str, bool], hypothesis: Hypothesis) -> Counterexample:
        """The claim: f is the hypothesis wherever the cube's variables have its values."""
        raise NotImplementedError

    def constrained_instance(self, cube: dict[str, bool], value: bool) -> Counterexample:
        """The claim: f has this value wherever the cube's variables have its values."""
        raise NotImplementedError


class Adapter:
    """Puts the compiled learner's queries to a teacher, in terms of names."""

    def __init__(self, teacher: Teacher, knobs: Knobs) -> None:
        self._teacher, self._knobs = teacher, knobs
        self.membership = on_flags(teacher.membership, knobs)

    def answers(self, kind: str) -> bool:
        name = kind.replace("-", "_")
        return getattr(type(self._teacher), name) is not getattr(Teacher, name)

    def refute(
        self,
        kind: str,
        cube: list[tuple[str, bool]] | None,
        hypothesis: _native.Hypothesis | None,
        value: bool | None,
    ) -> list[int] | None:
        args: list[Any] = [] if cube is None else [dict(cube)]
        args.append(Hypothesis(hypothesis, self._knobs) if hypothesis else value)
        on = getattr(self._teacher, kind.replace("-", "_"))(*args)
        return None if on is None else self._knobs.positions(strings(on, "a counterexample"))


def on_flags(function: Function, knobs: Knobs) -> Callable[[bytes], bool]:
    def value(flags: bytes) -> bool:
        if (result := function(knobs.configuration(flags))) not in (False, True):
            raise TypeError(f"the target's value must be True or False, not {result!r}")
        return bool(result)

    return value
