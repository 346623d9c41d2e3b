"""From a good and a bad file or folder to the keys and lines that are to blame."""

import os
from collections.abc import Callable
from concurrent.futures import Executor
from typing import Literal, Unpack

from . import _native
from ._command import Command
from ._explanation import Explanation, Progress
from ._input import StrPath
from ._options import Manner
from ._source import run_source, source_spec
from ._workers import DaskClient


def files(
    command: Command,
    good: StrPath,
    bad: StrPath,
    executor: Executor | DaskClient | None = None,
    *,
    format: Literal["json", "yaml", "toml", "settings", "text"] | None = None,
    jobs: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    journal: StrPath | None = None,
    **options: Unpack[Manner],
) -> Explanation:
    """Finds the keys or lines that make `bad` fail, and a fix, as `boolsect files` does.

    Args:
        command: What to run, with `{}` for the path of a mixture.
        good: The file or folder with which it passes. An empty one shrinks `bad`.
        bad: The one with which it fails.
        format: How to take the files apart; by default as their names or their text say.
        executor, jobs, progress, journal: As for `explain`.
        **options: `until` (by default "fix"), `flaky` and the others of `Manner`.

    The answer also has `changes`, `cause_patch`, `cause_file` and `fix_patch`.
    """
    spec = source_spec(command, options, journal)
    spec |= {"good": os.fspath(good), "bad": os.fspath(bad), "format": format}
    return run_source(_native.Search.files(spec), executor, jobs, progress)
