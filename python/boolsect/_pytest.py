"""From a test that depends on the order to the tests that it depends on."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from typing import Literal, Unpack

from . import _native
from ._command import Command
from ._explanation import Explanation, Progress
from ._input import StrPath, several, strings
from ._options import Manner, Names, _names
from ._source import run_source, source_spec
from ._workers import DaskClient


def pytest(
    victim: str,
    args: Sequence[str] = (),
    executor: Executor | DaskClient | None = None,
    *,
    order: Names | None = None,
    pytest: StrPath | Sequence[StrPath] = "pytest",
    cwd: StrPath = ".",
    timeout: float | None = None,
    on_timeout: Literal["cannot-tell", "fail", "pass"] = "cannot-tell",
    jobs: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    journal: StrPath | None = None,
    **options: Unpack[Manner],
) -> Explanation:
    """Finds why a test passes alone and fails in its suite, or the reverse, as `boolsect pytest`.

    Args:
        victim: The test's node id, or enough of the end of that.
        args: More arguments for pytest.
        order: The tests of a failing run, or the `Path` of their list or of that run's log.
        pytest: The program, or such as `[sys.executable, "-m", "pytest"]`.
        cwd, timeout, on_timeout: As for a `Command`.
        executor, jobs, progress, journal: As for `explain`.
        **options: `until` (by default "cause"), `flaky` and the others of `Manner`.

    The answer also has `victim`, `brittle`, `commands`, `tests` and `tests_run`.
    """
    program: list[StrPath] = several(pytest)
    spec = source_spec(Command(program, cwd=cwd, timeout=timeout), options, journal)
    del spec["sought"]
    spec |= {
        "victim": victim,
        "order": None if order is None else _names(order, "the order"),
        "pytest": [os.fspath(word) for word in program],
        "args": strings(args, "pytest's arguments"),
        "on_timeout": on_timeout,
    }
    return run_source(_native.Search.pytest(spec), executor, jobs, progress)
