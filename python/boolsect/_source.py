"""What the searches of a source of knobs, such as two files, have in common."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from typing import Any

from . import _native
from ._command import Command
from ._explanation import Explanation, Progress
from ._input import StrPath
from ._options import Manner, laid_out
from ._search import Search
from ._workers import DaskClient


def source_spec(
    command: Command, options: Mapping[str, Any], journal: StrPath | None
) -> dict[str, Any]:
    """The `args`, `cwd`, `sought` and `manner` of a source's search."""
    if not isinstance(command, Command):
        raise TypeError(f"the black box must be a Command, not {command!r}")
    spec = laid_out(Manner, command, options, journal)
    given = spec.pop("command")
    spec |= {name: given.pop(name) for name in ("args", "cwd", "sought")}
    for name in (name for name, value in given.items() if value):
        raise TypeError(f"this Command spells no knobs, so it takes no {name!r}")
    return spec


def run_source(
    compiled: _native.Search,
    executor: Executor | DaskClient | None,
    jobs: int | None,
    progress: Callable[[Progress], object] | None,
) -> Explanation:
    search = Search.__new__(Search)
    search._adopt(compiled)
    try:
        return search.run(None, executor, jobs=jobs, progress=progress)
    except BaseException:
        compiled.discard_if_empty()
        raise
