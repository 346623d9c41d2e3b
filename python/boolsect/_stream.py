"""Learning from labelled rows as they come."""

import os
from collections.abc import Iterable
from typing import Any, Literal, TypedDict, Unpack

from . import _native
from ._input import StrPath
from ._result import Formula, Result, attach

Columns = str | int | Iterable[str | int]
Label = bool | int | None
Source = StrPath | Iterable[tuple[Iterable[str], Label]]
"""The path of a file, or for each row the names that are present and its label.

A name such as `ms=512` is also a number, for rules such as `ms > 500`.
"""


class StreamOptions(TypedDict, total=False):
    """As for `boolsect stream`."""

    format: Literal["vw", "libsvm", "jsonl", "csv"]
    """Of files; by default the extension or the first line tells."""
    no_header: bool
    """A table has no header, and its columns are `col1`, `col2` and so on."""
    label: str | int
    """The JSON key, or the column's name or number from 1, that holds the label."""
    positive: str
    """The label that stands for 1."""
    negative: str
    """The label that stands for 0."""
    text: Columns
    """Columns or keys of free text, to be split into words."""
    ignore: Columns
    """Columns, keys or namespaces to leave out."""
    skip_malformed: bool
    """Pass over a file's malformed rows and count them."""
    load: StrPath
    """Go on from this model."""
    save: StrPath
    """Save the model here after each source, however it ends, and each minute of a file."""
    replace: bool
    """Let a new model replace one that is already at `save`."""
    predict_only: bool
    """Learn nothing."""
    memory: int
    """The cap in bytes, from 48 MiB to 4 GiB (64 MiB)."""
    seed: int


class StreamReport(Result):
    """What has been learned. Its attributes are the keys of `boolsect stream --json`."""

    rows: int
    labelled: int
    positives: int
    mistakes: int
    skipped: int
    rules: Formula
    """The label is 1 when any of these holds."""
    fit: Literal["exact", "approximate", "tentative", "none"]
    rule_records: list[dict[str, Any]]
    model: "Stream"
    """To predict with, to save, or to go on."""

    def __init__(self, model: "Stream") -> None:
        printed, rules = model._compiled.report()
        super().__init__(printed)
        self.rules, self.model = Formula(self.rules, " | ".join(rules) or "false"), model


def _columns(given: Columns | None) -> list[str]:
    """The names or numbers, as the command would be given them."""
    columns = [given] if isinstance(given, str | int) else [] if given is None else given
    return [str(column) if isinstance(column, int) else column for column in columns]


class Stream:
    """A model that predicts each row and then learns its label, in bounded memory.

    >>> model = Stream()
    >>> for _ in range(50):
    ...     _ = model.learn(["timeout", "linux"], True), model.learn(["linux"], False)
    >>> model.predict(["linux", "timeout"])
    True
    """

    def __init__(self, **options: Unpack[StreamOptions]) -> None:
        given: dict[str, Any] = {**options}
        given.update(text=_columns(options.get("text")), ignore=_columns(options.get("ignore")))
        if isinstance(given.get("label"), int):
            given["label"] = str(given["label"])
        self._compiled, self._save = _native.Stream(**given), options.get("save")

    def learn(self, names: Iterable[str], label: Label) -> bool:
        """Learns one row, and returns what was predicted before its label was seen."""
        return self._compiled.row(names, label)

    def predict(self, names: Iterable[str]) -> bool:
        """Predicts one row, which counts as a row without a label."""
        return self._compiled.row(names, None)

    def feed(self, source: Source) -> None:
        """Learns every row of a file or an iterable, up to any exception."""
        self._take(source, keep=False)

    def predictions(self, source: Source) -> list[bool]:
        """As `feed`, and returns what was predicted for each row before its label was seen."""
        return self._take(source, keep=True)

    def _take(self, source: Source, *, keep: bool) -> list[bool]:
        if isinstance(source, str | os.PathLike):
            return self._compiled.file(source, keep)
        try:
            return self._compiled.rows(source, keep)
        finally:
            # As with files, a model that knows nothing must not replace one that does.
            if self._save and self.report().to_dict()["rows_learned"]:
                self.save(self._save)

    def report(self) -> StreamReport:
        """The counts and the rules so far."""
        return StreamReport(self)

    def save(self, path: StrPath) -> None:
        """Writes the model, for `load=` or for `boolsect stream --load`."""
        self._compiled.save(path)

    def __repr__(self) -> str:
        return repr(self.report())


def stream(source: Source, **options: Unpack[StreamOptions]) -> StreamReport:
    """Learns rules from a file of labelled rows, or from an iterable of `(names, label)`.

    A file is Vowpal Wabbit text, libsvm, JSON Lines or CSV, plain or gzip. Any exception has the
    `Stream`, with the rows before it learned, as its attribute `boolsect_stream`.
    """
    model = Stream(**options)
    try:
        model.feed(source)
    except BaseException as error:
        attach(error, "boolsect_stream", model)
        raise
    return model.report()
