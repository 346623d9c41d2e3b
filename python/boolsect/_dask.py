"""Runs on a Dask cluster. It needs `distributed`, so it is imported only if that is in use."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

import distributed
from distributed.cfexecutor import ClientExecutor

from . import _native
from ._configuration import Knobs
from ._workers import Fails, Pool, boolsect_run

# No worker has this resource, so a task that needs it waits for ever.
NEVER = {"boolsect-backlog": 1}

LONGEST_BACKLOG = 1000


def is_dask(executor: object) -> bool:
    return isinstance(executor, distributed.Client | ClientExecutor)


class Cluster(Pool):
    """Keeps each of the cluster's threads busy, and lets its scheduler know what is to come."""

    def __init__(self, executor: Any, jobs: int | None, fails: Fails | None, knobs: Knobs) -> None:
        if not isinstance(executor, ClientExecutor):
            executor = executor.get_executor()
        super().__init__(executor, jobs, fails, knobs)
        self._client: Any = executor._client
        self._backlog: list[Any] = []
        if self._client.asynchronous:
            raise TypeError("boolsect cannot use an asynchronous Dask client")

    def _count_workers(self) -> int:
        return int(sum(self._client.nthreads().values()))

    def _task_of(self, job: _native.Job) -> Callable[[], object]:
        return partial(_run_until_cancelled, job)

    def expect(self, runs: int) -> None:
        """Keeps a placeholder waiting for each of `runs`, as an adaptive cluster grows by that.

        Real runs would be chosen before the results that they should build on. A placeholder is
        named like them, and so the scheduler takes it to be as long.
        """
        wanted = 0 if self._jobs else min(runs, LONGEST_BACKLOG)
        # Dask forgets a task once its future is dropped.
        del self._backlog[wanted:]
        if names := [os.urandom(16).hex() for _ in range(wanted - len(self._backlog))]:
            self._backlog += self._client.map(
                boolsect_run, [None] * len(names), names, resources=NEVER
            )

    def stop(self) -> None:
        self._backlog.clear()
        super().stop()


def _run_until_cancelled(job: _native.Job) -> object:
    """Dask cannot end a task that has started. It only marks it, also when its client is gone."""
    worker = distributed.get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    return job(lambda: task.state == "cancelled")
