"""Ctrl-C, which here comes from another thread and so also shows that the GIL is released."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from boxes import KNOBS, await_that, is_alive, masked, pid_in

import boolsect

# Passes twice, and then hangs.
HANGS = ["sh", "-c", "mkdir 1 || mkdir 2 || { echo $$ >pid; exec sleep 600; }", "{}"]


@pytest.fixture(autouse=True)
def default_handler():
    # A shell starts its background jobs with SIGINT ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@contextlib.contextmanager
def interrupted(after):
    thread = threading.Thread(target=lambda: (after(), os.kill(os.getpid(), signal.SIGINT)))
    with pytest.raises(KeyboardInterrupt) as caught:
        thread.start()
        yield caught
    thread.join()


def test_in_a_function():
    calls = []

    def fails(on):
        calls.append(on)
        time.sleep(600 if len(calls) == 5 else 0)
        return masked(on)

    with interrupted(lambda: await_that(lambda: len(calls) == 5)) as caught:
        boolsect.explain(fails, KNOBS)
    assert len(caught.value.boolsect_search.history) == 4


@pytest.mark.parametrize("executor", [None, ThreadPoolExecutor(1)])
def test_in_a_command_which_is_ended(executor):
    with interrupted(lambda: pid_in("pid")) as caught:
        boolsect.explain(boolsect.Command(HANGS), KNOBS, executor)
    await_that(lambda: not is_alive(pid_in("pid")))
    assert [run.failed for run in caught.value.boolsect_search.history] == [False, False]
    assert boolsect.Search.open().result().passed == 2
    assert caught.value.boolsect_search.run(lambda on: False).status == "never-fails"


def test_in_a_long_computation():
    with interrupted(lambda: time.sleep(0.3)):
        boolsect.dims("parities", 8, time_limit=3600)


def test_ctrl_z_suspends_a_command_and_its_clock():
    program = """if True:
        import signal, boolsect
        signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        script = "until [ -e go ]; do echo >>ticks; sleep 0.01; done"
        command = boolsect.Command(["sh", "-c", script, "{}"], timeout=2, on_timeout="fail")
        print(boolsect.explain(command, ["a"], max_runs=1).passed)
        print(signal.getsignal(signal.SIGTSTP).name)
    """
    args = [sys.executable, "-c", program]
    process = subprocess.Popen(args, stdout=subprocess.PIPE, process_group=0)
    await_that(Path("ticks").exists)
    process.send_signal(signal.SIGTSTP)
    await_that(lambda: os.waitpid(process.pid, os.WUNTRACED | os.WNOHANG)[0])
    time.sleep(0.2)
    before = Path("ticks").read_text()
    time.sleep(2)
    after = Path("ticks").read_text()
    Path("go").touch()
    process.send_signal(signal.SIGCONT)
    assert (process.communicate()[0], after) == (b"1\nSIG_DFL\n", before)


def test_in_the_installed_command():
    Path("knobs").write_text("\n".join(KNOBS))
    args = [sys.executable, "-m", "boolsect", "run", "--knobs", "knobs", "--", *HANGS]
    process = subprocess.Popen(args, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    pid = pid_in("pid")
    process.send_signal(signal.SIGINT)
    stdout, stderr = process.communicate()
    assert process.returncode == 130 and stdout and "Traceback" not in stderr
    assert not is_alive(pid)
