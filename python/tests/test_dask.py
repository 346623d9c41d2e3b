"""A real Dask scheduler and worker processes, on loopback."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest
from boxes import KNOBS, MASKED, SCRIPT, await_that, is_alive, logged, masked, pid_in
from distributed import Client, KilledWorker, LocalCluster

import boolsect

WORKERS = 3


def local_cluster(workers: int, **options: object) -> LocalCluster:
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"allowed_failures": 2, "dashboard": False},
        **options,
    )


@pytest.fixture(scope="module")
def cluster():
    with local_cluster(WORKERS) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture
def client(cluster):
    cluster.wait_for_workers(WORKERS, timeout=120)
    return cluster


def hangs_once(folder, on):
    """The first run that would fail after 5 others stays until its worker is killed."""
    log = folder / "log"
    if masked(on) and log.exists() and len(log.read_text().splitlines()) >= 5:
        try:
            with open(folder / "worker", "x") as file:
                print(os.getpid(), file=file)
            time.sleep(600)
        except FileExistsError:
            pass
    return logged(log, on)


def explain_while_a_worker_is_killed(client, fails):
    workers = client.run(os.getpid).values()

    def kill():
        assert pid_in("worker") in workers
        os.kill(pid_in("worker"), signal.SIGKILL)

    seen = []
    with ThreadPoolExecutor(1) as killer:
        killed = killer.submit(kill)
        result = boolsect.explain(fails, KNOBS, client.get_executor(), progress=seen.append)
        killed.result()
    assert max(progress.running for progress in seen) == WORKERS
    assert (result.status, result.fails_when) == ("explained", MASKED)
    history = result.search.history
    assert all(run.failed is masked(run.on) for run in history)
    # Each run that came to its end is in the history. Dask may have made one twice.
    assert {" ".join(run.on) for run in history} == set(Path("log").read_text().splitlines())
    assert sorted(run.number for run in history) == list(range(1, result.runs + 1))
    return result


def test_a_function_loses_nothing_to_a_killed_worker(client, tmp_path):
    explain_while_a_worker_is_killed(client, partial(hangs_once, tmp_path))


def test_a_command_loses_nothing_to_a_killed_worker(client):
    hang = "echo $$ >command; echo $PPID >worker; exec sleep 600"
    once = f'if [ "$(cat log | wc -l)" -ge 5 ] && mkdir once; then {hang}; fi 2>/dev/null'
    script = f'touch log; {once}; echo "$*" >>log; {SCRIPT}'
    command = boolsect.Command(["sh", "-c", script, "sh", "{}"], any_failure=True)
    result = explain_while_a_worker_is_killed(client, command)
    assert result.search.output(result.evidence[0]["reproduced_by"]) == b"boom\n"
    await_that(lambda: not is_alive(pid_in("command")))


def test_a_repeated_run_is_not_answered_from_the_cache(client, tmp_path):
    fails = partial(logged, tmp_path / "log")
    result = boolsect.explain(fails, ["k3", "k17"], client.get_executor(), flaky=True)
    assert len(Path("log").read_text().splitlines()) == result.runs > 4


def test_a_client_is_counted_as_its_executor_is_and_left_with_no_task(client):
    seen = []
    assert boolsect.explain(masked, KNOBS, client, progress=seen.append).fails_when == MASKED
    assert max(progress.running for progress in seen) == WORKERS
    await_that(lambda: not client.cluster.scheduler.tasks)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_command_on_a_worker_ends_with_the_search(client, how):
    program = f"""if True:
        import signal, boolsect, distributed
        signal.signal(signal.SIGINT, signal.default_int_handler)
        script = "trap 'touch cleaned; exit' TERM; sleep 600 & echo $! >pid; wait"
        client = distributed.Client({client.scheduler.address!r})
        try:
            boolsect.explain(boolsect.Command(["sh", "-c", script, "{{}}"]), ["a"], client, jobs=1)
        except KeyboardInterrupt:
            input()
    """
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE) as process:
        try:
            pid = pid_in("pid")
            process.send_signal(how)
            await_that(lambda: Path("cleaned").exists() and not is_alive(pid))
        finally:
            process.kill()


def slowly_masked(on):
    time.sleep(0.2)
    return masked(on)


def test_an_adaptive_cluster_grows_though_no_run_is_chosen_early():
    with local_cluster(1, processes=False, protocol="tcp") as cluster:
        cluster.adapt(minimum=1, maximum=4, interval="100ms", target_duration="500ms")
        # By its address alone, the client cannot tell that the cluster is adaptive.
        with Client(cluster.scheduler_address, set_as_default=False) as client:
            seen = []
            result = boolsect.explain(slowly_masked, KNOBS, client, progress=seen.append)
    assert result.fails_when == MASKED
    assert max(progress.running for progress in seen) == 4


def test_when_dask_gives_a_run_up_that_is_an_error(client):
    with pytest.raises(KilledWorker) as caught:
        boolsect.explain(lambda on: os._exit(1), KNOBS, client.get_executor(), jobs=1)
    assert caught.value.boolsect_search.history == []
