"""Arguments in the forms that the compiled module takes."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

StrPath = str | os.PathLike[str]
File = tuple[str, bytes]


def read(path: StrPath) -> File:
    return os.fspath(path), Path(path).read_bytes()


def several(value: T | Iterable[T] | None) -> list[T]:
    """A list of what may be given as one item, as many, or not at all."""
    if value is None:
        return []
    if isinstance(value, Iterable) and not isinstance(value, str):
        return list(value)
    return [value]


def strings(values: Iterable[str], what: str) -> list[str]:
    """Refuses a lone string, which would be taken for its letters, and items of other types."""
    if isinstance(values, str):
        raise TypeError(f"{what} must be a list of strings, not the one string {values!r}")
    values = list(values)
    for value in values:
        if not isinstance(value, str):
            raise TypeError(f"{what} must be strings, and {value!r} is not; convert them with str")
    return values


def check_switches(declared: type, given: Mapping[str, object]) -> None:
    """Refuses the likes of `"no"` where `declared` has a `bool`, as it would count as true."""
    for name, value in given.items():
        if declared.__annotations__[name] is bool and value not in (True, False):
            raise TypeError(f"{name} must be True or False, not {value!r}")
