"""Many independent tasks, with the same results on any number of workers."""

import os
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from typing import Any, TypeVar

import numpy as np

from sdtlab import progress
from sdtlab.inference.cluster import on_cluster
from sdtlab.options.shared import ALL_CORES

T = TypeVar("T")


def run_tasks(
    function: Callable[[Any, np.random.Generator], T],
    tasks: Sequence[Any],
    *,
    seed: int | Sequence[int],
    label: str,
    jobs: int = 1,
    scheduler: str | None = None,
) -> list[T]:
    """``function(task, rng)`` for each task, in order. Each task has its own random stream.

    ``jobs`` are threads, which start at once and share compiled code, so a task should spend its time in
    compiled entries or in NumPy and must not write to anything shared. With ``scheduler``, the address
    of a Dask cluster, the function and the tasks must be picklable. A task should take well under a
    second, so that progress shows and Ctrl-C is prompt.
    """
    work = list(enumerate(tasks))
    run = partial(_run_one, function, seed)
    if scheduler is not None:
        finished = on_cluster(run, work, scheduler)
    elif jobs != 1 and len(work) > 1:
        finished = _on_threads(run, work, jobs)
    else:
        finished = (run(item) for item in work)
    results: dict[int, T] = {}
    with closing(finished):
        for number, result in finished:
            results[number] = result
            progress.advance(label, len(results), len(work))
    return [results[number] for number in range(len(work))]


def share_out(function: Callable[[Any], T], tasks: Sequence[Any], jobs: int, label: str = "") -> list[T]:
    """``function(task)`` for each task, on threads, for short work that needs no seed.

    The sampler calls this many times a second, where joblib's polling would idle the cores. Several tasks
    with a ``label`` report their progress.
    """
    if len(tasks) < 2:
        return [function(task) for task in tasks]
    results = []
    threads = ThreadPoolExecutor(os.cpu_count() if jobs == ALL_CORES else jobs)
    try:
        for result in (map if jobs == 1 else threads.map)(function, tasks):
            results.append(result)
            if label:
                progress.advance(label, len(results), len(tasks))
    finally:
        threads.shutdown(cancel_futures=True)
    return results


def chunk_sizes(total: int, largest: int) -> list[int]:
    """``total`` repeats split into tasks. The split must never depend on the number of workers."""
    return [min(largest, total - start) for start in range(0, total, largest)]


def _run_one(
    function: Callable[[Any, np.random.Generator], T], seed: int | Sequence[int], item: tuple[int, Any]
) -> tuple[int, T]:
    number, task = item
    return number, function(task, np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(number,))))


def _on_threads(run: Callable[[Any], T], work: Sequence[Any], jobs: int) -> Generator[T, None, None]:
    import joblib

    threads = min(joblib.effective_n_jobs(jobs), len(work))
    pool = joblib.Parallel(threads, prefer="threads", batch_size=1, return_as="generator_unordered")
    finished = pool(joblib.delayed(run)(item) for item in work)
    for result in finished:
        try:
            yield result
        except GeneratorExit:
            # Closed by an error in the caller. Handing joblib an error stops it without its warning.
            with suppress(InterruptedError):
                finished.throw(InterruptedError())
            raise
