"""Runs on the standard library's executors."""

import os
import sys
import threading
from concurrent.futures import (
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
)
from multiprocessing import get_context

import pytest
from boxes import KNOBS, MASKED, SCRIPT, Broken, broken_with_k5, masked

import boolsect


@pytest.fixture
def processes():
    with ProcessPoolExecutor(2, mp_context=get_context("spawn")) as executor:
        yield executor


@pytest.mark.parametrize("way", [{"executor": ThreadPoolExecutor(6)}, {"jobs": 6}])
def test_every_worker_is_busy_and_none_waits_for_the_slowest(way):
    first_six, calls, twenty = threading.Barrier(6, timeout=60), [], threading.Event()

    def fails(on):
        calls.append(on)
        if len(calls) >= 20:
            twenty.set()
        if any(on is early for early in calls[:6]) and first_six.wait() == 0:
            assert twenty.wait(60)
        return masked(on)

    result = boolsect.explain(fails, KNOBS, **way)
    assert (result.fails_when, result.runs) == (MASKED, len(calls))


@pytest.mark.parametrize("fails", [masked, boolsect.Command(["sh", "-c", SCRIPT, "sh", "{}"])])
def test_on_other_processes(processes, fails):
    assert boolsect.explain(fails, KNOBS, processes).fails_when == MASKED


def test_errors_on_other_processes_arrive_as_themselves(processes):
    with pytest.raises(Broken, match="no k5") as caught:
        boolsect.explain(broken_with_k5, KNOBS, processes)
    assert not any("k5" in run.on for run in caught.value.boolsect_search.history)
    with pytest.raises(boolsect.Error, match="cannot start"):
        boolsect.explain(boolsect.Command(["no-such-program", "{}"]), KNOBS, processes)


def dies_where_it_would_fail(on):
    return masked(on) and os._exit(1)


def test_a_dead_process_is_no_verdict(processes):
    with pytest.raises(BrokenExecutor) as caught:
        boolsect.explain(dies_where_it_would_fail, KNOBS, processes)
    search = caught.value.boolsect_search
    assert not any(masked(run.on) for run in search.history)
    assert search.run(masked).fails_when == MASKED


def test_a_cancelled_run_is_no_verdict():
    class Cancels(Executor):
        def submit(self, *_):
            future = Future()
            future.cancel()
            return future

    with pytest.raises(CancelledError) as caught:
        boolsect.explain(masked, KNOBS, Cancels(), jobs=1)
    assert caught.value.boolsect_search.history == []


def test_the_size_of_an_unknown_executor_is_not_guessed_in_silence():
    class Immediate(Executor):
        def submit(self, function, *args):
            future = Future()
            future.set_result(function(*args))
            return future

    with pytest.warns(RuntimeWarning, match="give `jobs`") as warned:
        assert boolsect.explain(masked, KNOBS, Immediate()).fails_when == MASKED
    assert len(warned) == 1
    with pytest.raises(TypeError, match="Executor or a Dask Client"):
        boolsect.explain(masked, KNOBS, 4)


@pytest.mark.skipif(sys.version_info < (3, 14), reason="there is no such executor yet")
def test_subinterpreters_are_refused():
    from concurrent.futures import InterpreterPoolExecutor

    with InterpreterPoolExecutor(1) as executor, pytest.raises(TypeError, match="subinterpreter"):
        boolsect.explain(masked, KNOBS, executor)
