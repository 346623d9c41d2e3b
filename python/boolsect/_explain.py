"""A whole search in one call."""

from collections.abc import Callable
from concurrent.futures import Executor
from typing import Unpack

from ._command import Command
from ._explanation import DryRun, Explanation, Progress
from ._input import StrPath
from ._options import Effort, Names, Options, setup
from ._search import Search
from ._workers import DaskClient, Fails


def explain(
    fails: Fails | Command,
    knobs: Names | None = None,
    executor: Executor | DaskClient | None = None,
    *,
    jobs: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    journal: StrPath | None = None,
    **options: Unpack[Options],
) -> Explanation:
    """Finds what makes a function or a command fail: the culprit, a fix or the whole formula.

    Args:
        fails: Takes the set of knobs that are on, and returns `True` if that fails, `False` if it
            passes and `None` if it cannot tell. A string is a failure with that symptom. Or a
            `Command`.
        knobs: The names of the on/off knobs, or the `Path` of a file with one on each line. By
            default, those of `failing` and `passing`.
        executor: A Dask `Client`, or a `concurrent.futures.Executor` of threads or processes.
        jobs: How many runs to keep going: by default one, or one for each of the executor's
            workers. Without an executor, a function is run on so many threads.
        progress: Is called as runs finish; `print` will do.
        journal: A new folder in which to keep every run. A command's are always kept, by default
            under `.boolsect`.
        **options: `until`, `failing`, `passing` and the other `Options`, as for `boolsect run`.

    An exception from `fails` or from the executor, and Ctrl-C, are never a verdict. They arrive as
    themselves, with the `Search` and its finished runs as their attribute `boolsect_search`.
    """
    command, function = (fails, None) if isinstance(fails, Command) else (None, fails)
    search = Search(knobs, command=command, journal=journal, **options)
    try:
        return search.run(function, executor, jobs=jobs, progress=progress)
    except BaseException:
        search._compiled.discard_if_empty()
        raise


def resume(
    journal: StrPath | int | None = None,
    fails: Fails | None = None,
    executor: Executor | DaskClient | None = None,
    *,
    jobs: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    timeout: float | None = None,
    **effort: Unpack[Effort],
) -> Explanation:
    """Goes on with the search in a journal, and repeats no finished run.

    A journal holds its command, but a function has to be given again.
    """
    search = Search.open(journal)
    search.amend(timeout=timeout, **effort)
    return search.run(fails, executor, jobs=jobs, progress=progress)


def dry_run(
    fails: Fails | Command, knobs: Names | None = None, **options: Unpack[Options]
) -> DryRun:
    """The first run of `explain` and the number to expect. It runs nothing."""
    return DryRun(setup(knobs, fails if isinstance(fails, Command) else None, options).dry_run())
