"""Against a real scheduler and two worker processes, on loopback."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import partial
from types import SimpleNamespace

import pytest

from sdtlab import InputError, SdtlabError, progress
from sdtlab.inference import cluster as cluster_module
from sdtlab.inference.parallel import run_tasks

distributed = pytest.importorskip("distributed")


@pytest.fixture
def cluster(tmp_path, python_environment):
    address_file = tmp_path / "scheduler.json"
    shared = ["--scheduler-file", address_file, "--host", "127.0.0.1", "--no-dashboard"]
    shared += ["--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as cleanup:

        def start(*arguments, **variables):
            command = [sys.executable, "-m", "dask", *arguments, *shared]
            process = subprocess.Popen(
                command, env=python_environment | variables, stderr=subprocess.DEVNULL, cwd=tmp_path
            )
            cleanup.enter_context(process)
            cleanup.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", "0")
        add_worker = partial(start, "worker", "--no-nanny", "--nthreads", "1", "--local-directory", tmp_path)
        workers = [add_worker() for _ in range(2)]
        with distributed.Client(scheduler_file=str(address_file), timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        address = json.loads(address_file.read_text())["address"]
        yield SimpleNamespace(address=address, scheduler=scheduler, workers=workers, add_worker=add_worker)


def test_results_survive_a_lost_worker_and_a_lost_scheduler_is_explained(cluster, monkeypatch):
    def draw(task, rng):
        time.sleep(0.02)
        return os.getpid(), (task, rng.random())

    def run(**options):
        return zip(*run_tasks(draw, range(60), seed=3, label="Draws", **options), strict=True)

    def kill_midway(process):
        return progress.watch(lambda _, done, __: done == 10 and process.kill())

    _, expected = run(jobs=8)
    processes, values = run(scheduler=cluster.address)
    assert values == expected
    assert set(processes) == {worker.pid for worker in cluster.workers}

    with monkeypatch.context() as patch, pytest.raises(InputError, match=r"Install sdtlab 99\.0"):
        patch.setattr(cluster_module, "__version__", "99.0")
        run(scheduler=cluster.address)

    with kill_midway(cluster.workers[0]):
        _, values = run(scheduler=cluster.address)
    assert values == expected
    assert cluster.workers[0].poll() is not None

    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 2)
    with kill_midway(cluster.scheduler), pytest.raises(SdtlabError, match="stopped before the work was done"):
        run(scheduler=cluster.address)


def test_a_worker_that_joins_late_with_another_version_is_refused(cluster, tmp_path):
    other = tmp_path / "other" / "sdtlab"
    other.mkdir(parents=True)
    (other / "__init__.py").touch()
    (other / "version.py").write_text('__version__ = "0.0.1"')

    def replace_workers(_, done, __):
        if done == 1:
            for worker in cluster.workers:
                worker.kill()
            cluster.add_worker(PYTHONPATH=str(other.parent))

    with progress.watch(replace_workers), pytest.raises(InputError, match=r"worker has sdtlab 0\.0\.1"):
        run_tasks(lambda *_: time.sleep(0.2), range(20), seed=0, label="Waits", scheduler=cluster.address)


@pytest.mark.parametrize("form", ["tcp://127.0.0.1:{port}", "carrier-pigeon://127.0.0.1:{port}"])
def test_an_address_without_a_scheduler_is_explained(form, monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 0.3)
    with socket.socket() as held, pytest.raises(InputError, match="No Dask scheduler answers"):
        held.bind(("127.0.0.1", 0))
        run_tasks(max, [1], seed=0, label="Nothing", scheduler=form.format(port=held.getsockname()[1]))
