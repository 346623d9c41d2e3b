"""Who makes the runs: the calling thread, or an executor. The compiled driver calls these."""

import os
import time
import warnings
from collections.abc import Callable
from concurrent.futures import CancelledError, Executor, Future
from functools import partial
from typing import Any, Protocol

from . import _native
from ._configuration import Configuration, Knobs

Fails = Callable[[Configuration], bool | str | float | None]


class DaskClient(Protocol):
    """A `distributed.Client`, which this package does not depend on."""

    def get_executor(self) -> Any: ...


class Inline:
    """Calls the function in the caller's own thread, where Ctrl-C and debuggers reach it."""

    def __init__(self, fails: Fails, knobs: Knobs) -> None:
        self._fails, self._knobs = fails, knobs

    def size(self) -> int:
        return 1

    def start(
        self, flags: bytes | list[str], _job: _native.Job | None, reply: _native.Reply
    ) -> None:
        reply.say(self._fails(self._knobs.configuration(flags)))

    def expect(self, runs: int) -> None:
        pass

    def stop(self) -> None:
        pass


class Pool:
    """Submits each run of the function, or else of the search's command, to an executor."""

    def __init__(
        self, executor: Executor, jobs: int | None, fails: Fails | None, knobs: Knobs
    ) -> None:
        self._executor, self._jobs, self._fails, self._knobs = executor, jobs, fails, knobs
        self._going: dict[Future[Any], _native.Job | None] = {}
        self._size, self._recount_at = 0, 0.0

    def size(self) -> int:
        # A cluster may grow or shrink, but asking it is a round trip.
        if time.monotonic() >= self._recount_at:
            self._size = self._jobs or self._count_workers()
            self._recount_at = time.monotonic() + 1
        return self._size

    def _count_workers(self) -> int:
        # `Executor` has no public way to tell its size, but the standard pools all have this.
        if size := getattr(self._executor, "_max_workers", None):
            return int(size)
        self._jobs = os.cpu_count() or 1
        warnings.warn(
            f"boolsect cannot tell how many workers a {type(self._executor).__name__} has, so it "
            f"keeps {self._jobs} runs going, one for each local core; give `jobs`",
            RuntimeWarning,
            stacklevel=1,
        )
        return self._jobs

    def _task_of(self, job: _native.Job) -> Callable[[], object]:
        return job

    def start(
        self, flags: bytes | list[str], job: _native.Job | None, reply: _native.Reply
    ) -> None:
        # Dask would answer a repeated task from its cache, and so hide a flaky failure.
        unique = os.urandom(16).hex()
        task: Callable[[], object]
        take: Callable[[Any], None]
        if self._fails:
            task, take = partial(self._fails, self._knobs.configuration(flags)), reply.say
        else:
            assert job, "a search without a function has a command"
            task, take = self._task_of(job), reply.finish
        future = self._executor.submit(boolsect_run, task, unique)
        self._going[future] = job
        future.add_done_callback(partial(self._deliver, take, reply))

    def _deliver(
        self, take: Callable[[Any], None], reply: _native.Reply, future: Future[Any]
    ) -> None:
        if future not in self._going:
            return
        self._going.pop(future, None)
        try:
            if future.cancelled():
                raise CancelledError("the executor cancelled a run")
            take(future.result())
        except BaseException as error:
            reply.abort(error)

    def expect(self, runs: int) -> None:
        """About so many runs are to come after those that are going."""

    def stop(self) -> None:
        going, self._going = self._going, {}
        for future, job in going.copy().items():
            future.cancel()
            if job:
                job.stop()


def boolsect_run(task: Any, _unique: str) -> Any:
    """One run. Its name is what a cluster's dashboard shows."""
    return task()
