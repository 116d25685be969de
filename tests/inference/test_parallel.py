import itertools
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

from sdtlab import InputError, MissingExtraError, progress, ratings
from sdtlab.inference.bayes import target
from sdtlab.inference.parallel import chunk_sizes, run_tasks, share_out


def draw(size, rng):
    return rng.normal(size=size).tolist()


@pytest.mark.parametrize("jobs", [1, 2, 5, -1])
def test_each_task_gets_the_stream_that_numpy_spawns_for_it(jobs):
    sizes = list(range(1, 30))
    streams = np.random.default_rng([7, 2]).spawn(len(sizes))
    expected = [draw(size, rng) for size, rng in zip(sizes, streams, strict=True)]
    assert run_tasks(draw, sizes, seed=(7, 2), label="Draws", jobs=jobs) == expected


def test_two_jobs_run_side_by_side():
    meeting = threading.Barrier(2, timeout=20)
    assert sorted(run_tasks(lambda *_: meeting.wait(), [0, 1], seed=0, label="Meeting", jobs=2)) == [0, 1]


@pytest.mark.parametrize("jobs", [1, 2])
def test_progress_counts_every_task(jobs):
    seen = []
    with progress.watch(lambda *step: seen.append(step)):
        run_tasks(draw, [1, 1, 1], seed=0, label="Draws", jobs=jobs)
    assert seen == [("Draws", 1, 3), ("Draws", 2, 3), ("Draws", 3, 3)]


@pytest.mark.filterwarnings("error")
def test_a_listener_that_raises_stops_the_work():
    started = []

    def cancel(*_):
        raise TimeoutError

    def slow(task, _):
        started.append(task)
        time.sleep(0.01)

    with pytest.raises(TimeoutError), progress.watch(cancel):
        run_tasks(slow, range(2000), seed=0, label="Slow", jobs=2)
    stopped_at = len(started)
    time.sleep(0.2)
    assert len(started) <= stopped_at + 4 < 2000


def test_a_tasks_error_reaches_the_caller():
    def fail(task, _):
        raise InputError(f"task {task}")

    with pytest.raises(InputError, match="task"):
        run_tasks(fail, [0, 1, 2], seed=0, label="Failing", jobs=2)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_ends_hours_of_work(python_environment):
    script = """
import signal, time
from sdtlab.inference.parallel import run_tasks, share_out
signal.signal(signal.SIGINT, signal.default_int_handler)
def slow(task, rng):
    print(task, flush=True)
    time.sleep(0.1)
try:
    run_tasks(slow, range(100_000), seed=0, label="Slow", jobs=2)
except KeyboardInterrupt:
    raise SystemExit(130)
"""
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, env=python_environment
    ) as run:
        try:
            run.stdout.readline()
            run.send_signal(signal.SIGINT)
            assert run.wait(30) == 130
        finally:
            run.kill()


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(MissingExtraError, match="cluster"):
        run_tasks(draw, [1], seed=0, label="Draws", scheduler="tcp://127.0.0.1:0")


def test_chunks_add_up():
    assert (chunk_sizes(25, 10), chunk_sizes(20, 10), chunk_sizes(0, 10)) == ([10, 10, 5], [10, 10], [])


@pytest.mark.parametrize("jobs", [1, 2])
def test_shared_work_reports_under_the_name_of_its_part(jobs):
    seen = []
    with progress.watch(lambda *step: seen.append(step)), progress.part("Model 1"):
        assert share_out(abs, [-1, -2], jobs, "Checking") == [1, 2]
    assert seen == [("Model 1: Checking", 1, 2), ("Model 1: Checking", 2, 2)]


def test_no_stage_of_a_fit_interrupts_another():
    labels = []
    data = ratings.read(ratings.simulate(participants=12, trials=60))
    with progress.watch(lambda label, *_: labels.append(label)), pytest.MonkeyPatch.context() as patch:
        patch.setattr(target, "_MOST_ROWS_A_CALL", 2)  # as in a large model
        ratings.fit(data, draws=200)
    stages = [label for label, _ in itertools.groupby(labels)]
    assert stages[0] == "Finding a starting point"
    assert stages.index("Evaluating the draws") == stages.index("Sampling") + 1
