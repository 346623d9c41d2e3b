"""From two lock files to the release that broke the upgrade."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from typing import Literal, Unpack

from . import _native
from ._command import Command
from ._explanation import Explanation, Progress
from ._input import StrPath
from ._options import Manner
from ._source import run_source, source_spec
from ._workers import DaskClient


def deps(
    command: Command,
    old: StrPath,
    new: StrPath,
    executor: Executor | DaskClient | None = None,
    *,
    python: StrPath | None = None,
    installer: Literal["uv", "pip"] | None = None,
    extras: str | Iterable[str] = (),
    jobs: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    journal: StrPath | None = None,
    **options: Unpack[Manner],
) -> Explanation:
    """Finds the release that broke an upgrade, and what to pin or raise, as `boolsect deps` does.

    Args:
        command: What to run with each mixture installed. Its `cwd` is a folder of the project.
        old: The lock file with which it passes: a file, "REVISION:FILE" or a git revision.
        new: The one with which it fails.
        python: The interpreter; by default that of the active environment, of `.venv`, or python3.
        installer: By default uv if it is there, unless only pip knows your index.
        extras: The extras or groups of a Python project to install too.
        executor, jobs, progress, journal: As for `explain`.
        **options: `until` (by default "fix"), `flaky` and the others of `Manner`.

    The answer also has `packages`, `way_back` and `way_forward`.
    """
    spec = source_spec(command, options, journal)
    spec |= {
        "old": os.fspath(old),
        "new": os.fspath(new),
        "python": None if python is None else os.fspath(python),
        "installer": installer,
        "extras": [extras] if isinstance(extras, str) else list(extras),
    }
    return run_source(_native.Search.deps(spec), executor, jobs, progress)
