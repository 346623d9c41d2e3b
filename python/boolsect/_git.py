"""From a good and a bad commit to the guilty lines."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from typing import Unpack

from . import _native
from ._command import Command
from ._explanation import Explanation, Progress
from ._input import StrPath, several
from ._options import Manner
from ._source import run_source, source_spec
from ._workers import DaskClient


def git(
    command: Command,
    good: str | None = None,
    bad: str | None = None,
    executor: Executor | DaskClient | None = None,
    *,
    bring: StrPath | Iterable[StrPath] = (),
    paths: StrPath | Iterable[StrPath] = (),
    jobs: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    journal: StrPath | None = None,
    **options: Unpack[Manner],
) -> Explanation:
    """Finds the first bad commit, the lines to blame and a fix, as `boolsect git` does.

    Args:
        command: What to run in each checkout. Its `cwd` is a folder of the repository.
        good: A commit that passes. Without one, HEAD is compared with the working tree.
        bad: A commit that fails; by default HEAD.
        bring: Files and folders to copy into every checkout, such as `node_modules`.
        paths: The files and folders whose changes are suspected first.
        executor, jobs, progress, journal: As for `explain`.
        **options: `until` (by default "fix"), `flaky` and the others of `Manner`.

    The answer also has `first_bad`, `merged_by`, `commits`, `cause_base`, `cause_patch` and
    `fix_patch`.
    """
    spec = source_spec(command, options, journal)
    spec |= {"good": good, "bad": bad, "bring": _paths(bring), "paths": _paths(paths)}
    return run_source(_native.Search.git(spec), executor, jobs, progress)


def _paths(given: StrPath | Iterable[StrPath]) -> list[str]:
    paths: list[StrPath] = several(given)
    return [os.fspath(path) for path in paths]
