"""The settings of one run."""

from collections.abc import Iterable, Iterator, Mapping, Set
from itertools import compress, count
from typing import Any

from ._native import Error


class Configuration(Set[str]):
    """The knobs that are on, as a frozen set that iterates in the order of the knobs.

    Each choice is in it as `NAME=VALUE`, and in `choices`.
    """

    # A view of the search's names, as building a set of a million would take longer than
    # choosing the run.
    __slots__ = ("_flags", "_index", "choices")

    choices: Mapping[str, str]
    """The value of each choice."""

    def __init__(self, on: Iterable[str] = (), choices: Mapping[str, str] | None = None) -> None:
        self.choices = dict(choices or {})
        names = [*on, *(f"{name}={value}" for name, value in self.choices.items())]
        self._index = dict(zip(dict.fromkeys(names), count()))
        self._flags = b"\1" * len(self._index)

    def __contains__(self, name: Any) -> bool:
        index = self._index.get(name)
        return index is not None and self._flags[index] == 1

    def __iter__(self) -> Iterator[str]:
        return compress(self._index, self._flags)

    def __len__(self) -> int:
        return self._flags.count(1)

    def __hash__(self) -> int:
        return hash(frozenset(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return Configuration, (list(self), self.choices)

    def __repr__(self) -> str:
        return f"Configuration({list(self)})"

    def issuperset(self, names: Iterable[str]) -> bool:
        """Whether all of `names` are on."""
        return all(name in self for name in names)

    def issubset(self, names: Iterable[str]) -> bool:
        """Whether nothing else is on."""
        return frozenset(self).issubset(names)

    def intersection(self, *others: Iterable[str]) -> frozenset[str]:
        """As for `frozenset`."""
        return frozenset(self).intersection(*others)

    def union(self, *others: Iterable[str]) -> frozenset[str]:
        """As for `frozenset`."""
        return frozenset(self).union(*others)

    def difference(self, *others: Iterable[str]) -> frozenset[str]:
        """As for `frozenset`."""
        return frozenset(self).difference(*others)


class Knobs:
    """Turns the compiled module's configurations, a byte for each variable, into sets of names."""

    def __init__(self, names: list[str], choices: list[tuple[str, int, list[str]]]) -> None:
        self._index = dict(zip(names, count()))
        self._choices = choices

    def configuration(self, flags: bytes | list[str]) -> Configuration:
        if not isinstance(flags, bytes):
            # Names in their order, of which the last are those of the choices.
            at = len(flags) - len(self._choices)
            values = zip((name for name, _, _ in self._choices), flags[at:], strict=True)
            return Configuration(flags[:at], {name: on[len(name) + 1 :] for name, on in values})
        on = Configuration.__new__(Configuration)
        on._index, on._flags = self._index, flags
        on.choices = {name: values[flags.index(1, at) - at] for name, at, values in self._choices}
        return on

    def positions(self, names: list[str]) -> list[int]:
        try:
            return [self._index[name] for name in names]
        except KeyError as unknown:
            raise Error(f"{unknown} is no variable") from None
