"""Dimensions of concept classes, and plans that identify a candidate."""

import csv
import io
import os
from collections.abc import Iterable, Mapping
from typing import Any, TypedDict, Unpack

from . import _native
from ._input import File, StrPath, read, several
from ._result import Result

GIB = 1 << 30

# A notebook shows a larger plan as text alone.
LONGEST_PICTURED = 5000

Rows = Iterable[Iterable[object]] | Mapping[Any, Mapping[Any, object]]
Column = str | int
"""A column's title, or its number from 1."""
Concepts = str | os.PathLike[str] | Iterable[str] | Iterable[Iterable[int]]
Value = int | dict[str, int | None] | None
"""A count, `None` for infinity, or the `lower` and `upper` bounds proved within the limits."""


class TableOptions(TypedDict, total=False):
    """How to read a table, where guessing will not do."""

    header: bool
    """Whether the first row names the columns."""
    names: bool
    """Whether the first column names the rows."""
    blank: str
    """What a blank cell stands for."""
    ignore: list[str]
    """Columns to leave out, by title or by number from 1."""
    literal: bool
    """Compare cells as they are typed, so that `A` is not `a`."""


class Plan(Result):
    """A strategy that identifies any candidate. Its attributes are the keys of `plan --json`."""

    depth: int
    cost: float
    """The most that it ever costs."""
    expected_cost: float | None
    """What it costs on average, if that is what was minimised."""
    optimal: bool
    lower_bound: float
    stopped: str | None
    indistinguishable: list[list[str]]
    tree: dict[str, Any]
    """Either a `test` and a subtree for each of its `outcomes`, or the `candidates` found.

    A test with a threshold has that as `at_most`, and the outcomes `yes` and `no`.
    """
    notes: list[str]
    """How the table was read."""

    def __init__(self, compiled: _native.Plan) -> None:
        super().__init__(compiled.printed())
        self._compiled, self.notes = compiled, compiled.notes

    def svg(self) -> str:
        """The strategy as a picture."""
        return self._compiled.svg()

    def dot(self) -> str:
        """The strategy for Graphviz."""
        return self._compiled.dot()

    def _repr_html_(self) -> str:
        if len(self._text) > LONGEST_PICTURED:
            return super()._repr_html_()
        return self.svg()


class Dimensions(Result):
    """How hard a class is to learn. Its attributes are the keys of `dims --json`."""

    vars: int | None
    points: int
    concepts: list[str]
    vc: Value
    teaching: Value
    littlestone: Value
    etdim: Value
    scdim: Value
    cdim: Value
    covdim: Value
    protocols: dict[str, dict[str, Value]]
    """For each protocol, its `lc`, `aidim`, `eaidim` and `udim`."""
    enforcing: dict[str, bool | None]
    stopped: str | None
    notes: list[str]
    """How the class was read."""

    def __init__(self, compiled: _native.Dimensions, notes: list[str]) -> None:
        super().__init__(compiled.printed())
        self._compiled, self.notes = compiled, notes

    def witnessed(self) -> Result:
        """The same with the witness of each value."""
        return Result(self._compiled.witnessed())

    def verify(self, time_limit: float = 60, memory_limit: int = GIB) -> bool:
        """Whether the separate verifier accepts every witness. Raises `Error` at a limit."""
        return self._compiled.verify((time_limit, memory_limit)) is None


class Closedness(Result):
    """Whether a class is closed under projection and under embedding."""

    projection: dict[str, Any]
    """Whether it is `closed`, and if not a `concept` whose `image` is outside it."""
    embedding: dict[str, Any]


def plan(
    table: StrPath | Rows,
    *,
    identify: Column | None = None,
    costs: Mapping[Any, float] | None = None,
    weights: Column | None = None,
    average: bool = False,
    thresholds: Column | Iterable[Column] | None = None,
    exact: Column | Iterable[Column] | None = None,
    time_limit: float = 10,
    memory_limit: int = GIB,
    **options: Unpack[TableOptions],
) -> Plan:
    """Finds the fewest tests that identify any candidate of a table.

    Args:
        table: The path of a CSV file, its rows, or `{row: {test: result}}`, as from a data frame's
            `to_dict("index")`. Where a result is `"?"` or NaN, the row goes down each branch.
        identify: Stop as soon as this column's value is known.
        costs: What each test costs, if not 1.
        weights: Minimise the expected cost, where this column says how often each row comes up.
        average: Minimise the expected cost, where each row comes up equally often.
        thresholds: Columns whose numbers are compared with thresholds. With `identify`, so is each
            column of more than 10 different numbers.
        exact: Columns in which each number is a result of its own.
        time_limit: Seconds after which the best strategy so far is returned.
        memory_limit: Bytes for the search.
    """
    if isinstance(table, Mapping):
        tests = list(dict.fromkeys(test for row in table.values() for test in row))
        table = [
            ["" if "candidate" in tests else "candidate", *tests],
            *([name, *map(row.get, tests)] for name, row in table.items()),
        ]
        options = {"header": True, "names": True, **options}
    file = read(table) if isinstance(table, str | os.PathLike) else _as_csv(table)
    compiled = _native.TableOptions(
        identify=None if identify is None else str(identify),
        costs=[(str(test), cost) for test, cost in (costs or {}).items()],
        weights=None if weights is None else str(weights),
        average=average,
        thresholds=_columns(thresholds),
        exact=_columns(exact),
        **options,
    )
    return Plan(_native.Plan(file, compiled, (time_limit, memory_limit)))


def dims(
    concepts: Concepts,
    vars: int | None = None,
    *,
    hypotheses: Concepts | None = None,
    protocols: StrPath | Iterable[StrPath] | None = None,
    only: str | Iterable[str] | None = None,
    close: bool = False,
    time_limit: float = 60,
    memory_limit: int = GIB,
    **options: Unpack[TableOptions],
) -> Dimensions:
    """Measures how hard a concept class is to learn.

    Args:
        concepts: A class's name, such as `"monomials"`; truth tables, such as `["01", "10"]`; or
            the `Path` of a file.
        vars: The number of variables of a class that is given by name.
        hypotheses: What queries may name, in the same forms; by default the concepts.
        protocols: Names such as `"membership+equivalence"`, or the `Path`s of protocol files; by
            default the seven usual ones.
        only: The dimensions to measure, such as `["vc", "lc"]`.
        close: Measure the class's closure under projection and embedding.
        time_limit: Seconds after which to settle for the bounds that are proved.
        memory_limit: Bytes for the search.
    """
    target = _class(concepts, vars, options)
    target = target.closed() if close else target
    named = None
    if hypotheses is not None:
        named = _class(hypotheses, target.vars() if isinstance(hypotheses, str) else None, options)
    chosen: list[StrPath] = several(protocols)
    queries = [read(p) if isinstance(p, os.PathLike) else p for p in chosen]
    limits = (time_limit, memory_limit)
    return Dimensions(
        _native.Dimensions(target, named, queries, several(only), limits), target.notes
    )


def closedness(
    concepts: Concepts, vars: int | None = None, **options: Unpack[TableOptions]
) -> Closedness:
    """Checks whether a class, given as for `dims`, is closed under projection and embedding."""
    return Closedness(_class(concepts, vars, options).closedness())


def _class(concepts: Concepts, vars: int | None, options: TableOptions) -> _native.Class:
    if isinstance(concepts, str) and vars is not None:
        return _native.Class.named(concepts, vars)
    if isinstance(concepts, str) or vars is not None:
        raise TypeError("a class by name, and no other, takes `vars`; give a file as a Path")
    if isinstance(concepts, os.PathLike):
        file = read(concepts)
    else:
        tables = (c if isinstance(c, str) else "".join(f"{int(v)}" for v in c) for c in concepts)
        file = "the truth tables", "\n".join(tables).encode()
    return _native.Class.read(file, _native.TableOptions(**options))


def _columns(columns: Column | Iterable[Column] | None) -> list[str]:
    listed: list[Column] = several(columns)
    return [str(column) for column in listed]


def _as_csv(rows: Iterable[Iterable[object]]) -> File:
    writer = csv.writer(text := io.StringIO())
    for row in rows:
        if isinstance(row, str | Mapping):
            raise TypeError(f"a row must be a list of cells, not a {type(row).__name__}")
        writer.writerow(row)
    return "the table", text.getvalue().encode()
