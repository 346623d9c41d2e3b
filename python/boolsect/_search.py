"""A search that the caller may step through, stop and take up again."""

import concurrent.futures
import contextlib
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self, Unpack

from . import _native
from ._command import Command
from ._configuration import Knobs
from ._explanation import Explanation, Progress, Recheck, Run, Trial, framed
from ._input import StrPath
from ._options import Effort, Names, Options, amendment, setup
from ._result import attach
from ._suspend import suspending_runs
from ._workers import DaskClient, Fails, Inline, Pool


class Search:
    """A search for the formula of when a black box fails, in which the caller may own the loop.

    >>> search = Search(["a", "b", "c"])
    >>> for trial in search:
    ...     search.tell(trial, "a" in trial.on and "c" not in trial.on)
    >>> print(search.result().fails_when)
    a & !c

    `journal` is a new folder in which every run is kept. Without one, the search of a `command`
    takes the next under `.boolsect`, and any other is kept in memory.
    """

    def __init__(
        self,
        knobs: Names | None = None,
        *,
        command: Command | None = None,
        journal: StrPath | None = None,
        **options: Unpack[Options],
    ) -> None:
        self._adopt(_native.Search(setup(knobs, command, options, journal)))

    @classmethod
    def open(cls, journal: StrPath | int | None = None) -> Self:
        """The search in a journal, by folder or number; by default the latest in `.boolsect`."""
        search = cls.__new__(cls)
        search._adopt(_native.Search.open(str(journal) if isinstance(journal, int) else journal))
        return search

    def _adopt(self, compiled: _native.Search) -> None:
        self._compiled, self._knobs, self._done = compiled, Knobs(*compiled.knobs()), False

    def _follow_stage(self) -> None:
        if self._compiled.has_stages():
            self._knobs = Knobs(*self._compiled.knobs())

    def ask(self) -> Trial | None:
        """The next trial, or `None` if the search is `done` or must first be told of another.

        To keep several runs going, ask again before telling.
        """
        trial, self._done = self._compiled.ask()
        self._follow_stage()
        return Trial(trial[0], self._knobs.configuration(trial[1])) if trial else None

    def tell(self, trial: Trial | int, failed: bool | str | float | None) -> None:
        """Records that a trial failed, passed (`False`) or could not tell (`None`).

        A string is a failure with that symptom. Under `metric`, give the run's number.
        """
        self._compiled.tell(_number(trial), failed)

    def cancel(self, trial: Trial | int) -> None:
        """Gives up a trial, as if it had never been asked for."""
        self._compiled.cancel(_number(trial))

    def undo(self) -> bool:
        """Takes back the last result if there is one, and gives up outstanding trials."""
        self._done = False
        return self._compiled.undo()

    @property
    def done(self) -> bool:
        """Whether the search was over at the last `ask` or `run`."""
        return self._done

    def __iter__(self) -> Iterator[Trial]:
        while trial := self.ask():
            yield trial
        if not self._done:
            raise RuntimeError("the search cannot go on until its trials are told or cancelled")

    def amend(self, *, timeout: float | None = None, **effort: Unpack[Effort]) -> None:
        """Changes options from here on, and gives up outstanding trials."""
        self._done = False
        self._compiled.amend(amendment(effort, timeout))

    def run(
        self,
        fails: Fails | None = None,
        executor: Executor | DaskClient | None = None,
        *,
        jobs: int | None = None,
        progress: Callable[[Progress], object] | None = None,
    ) -> Explanation:
        """Searches to the end with `fails`, or with the search's command. See `explain`."""
        observe = (lambda *state: progress(Progress(*state))) if progress else None
        with contextlib.ExitStack() as stack:
            stack.callback(self.close)
            self._check(fails)
            checked_jobs = _native.Effort({"jobs": jobs})
            workers: Inline | Pool | None = None
            if fails and not executor and (jobs or 1) > 1:
                executor = ThreadPoolExecutor(jobs)
                stack.callback(executor.shutdown, wait=False)
            if executor:
                workers = _pool_for(executor)(executor, jobs, fails, self._knobs)
            elif fails:
                workers = Inline(fails, self._knobs)
            else:
                self._compiled.amend(checked_jobs)
            if not fails:
                stack.enter_context(suspending_runs())
            try:
                self._compiled.run(workers, observe)
            except BaseException as error:
                self._attach_to(error)
                raise
            self._done = True
            return self.result()

    def _check(self, fails: Fails | None) -> None:
        if fails is None and not self._compiled.has_command():
            raise TypeError("this search has no command, so it needs a function")
        if fails is not None and not callable(fails):
            raise TypeError(f"the black box must be a function or a Command, not {fails!r}")

    def _attach_to(self, error: BaseException) -> None:
        attach(error, "boolsect_search", self)
        if runs := self._compiled.finished():
            note = (
                f"boolsect has kept its finished runs ({runs}) in this exception's "
                "`boolsect_search`: its result() is the answer so far, and its run() goes on."
            )
            vars(error)["__notes__"] = [*getattr(error, "__notes__", []), note]

    def result(self) -> Explanation:
        """The answer so far. It is incomplete until the checks have passed."""
        return Explanation(self)

    def recheck(self, fails: Fails | Command | None = None) -> Recheck:
        """After a fix, runs each cause again: by default with the search's own command."""
        with suspending_runs():
            if isinstance(fails, Command):
                return Recheck(*self._compiled.recheck(None, _native.Command(fails._spec())))
            self._check(fails)
            judge = (lambda flags: fails(self._knobs.configuration(flags))) if fails else None
            return Recheck(*self._compiled.recheck(judge, None))

    @property
    def history(self) -> list[Run]:
        """The finished runs, in the order in which they finished."""
        runs = self._compiled.history()
        self._follow_stage()
        return [Run(run[0], self._knobs.configuration(run[1]), *run[2:]) for run in runs]

    def line(self, run: Trial | int) -> str:
        """What to paste, or to turn on, to repeat a finished run."""
        return self._compiled.show(_number(run))[0]

    def output(self, run: Trial | int) -> bytes:
        """The start and the end of what the command printed in a finished run."""
        log = self._compiled.show(_number(run))[1]
        return log.read_bytes() if log and log.exists() else b""

    @property
    def journal(self) -> Path | None:
        """The folder of the journal."""
        return self._compiled.journal()

    def page(self) -> str:
        """The report as one self-contained HTML page."""
        return self._compiled.page()

    def close(self) -> None:
        """Gives up outstanding trials, and lets another process go on with the journal."""
        self._compiled.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("a Search cannot be pickled; give it a journal, and use Search.open")

    def __repr__(self) -> str:
        return f"<boolsect.Search with {self._compiled.finished()} runs>"

    def _repr_html_(self) -> str:
        return framed(self.page())


def _pool_for(executor: object) -> Callable[[Any, int | None, Fails | None, Knobs], Pool]:
    if "distributed" in sys.modules:
        from . import _dask

        if _dask.is_dask(executor):
            return _dask.Cluster
    if not hasattr(executor, "submit"):
        raise TypeError(f"the executor must be an Executor or a Dask Client, not {executor!r}")
    if isinstance(executor, getattr(concurrent.futures, "InterpreterPoolExecutor", ())):
        raise TypeError("boolsect cannot be loaded in a subinterpreter; use threads or processes")
    return Pool


def _number(trial: Trial | int) -> int:
    return trial.number if isinstance(trial, Trial) else trial
