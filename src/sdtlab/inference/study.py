"""Simulation studies: replications are drawn and analysed in tasks, and then scored against the truth."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sdtlab.inference.parallel import chunk_sizes, run_tasks

Scenario = TypeVar("Scenario")
T = TypeVar("T")


def run_study(
    simulate: Callable[[Scenario, int, np.random.Generator], T],
    scenarios: Sequence[Scenario],
    replications: int,
    *,
    per_task: int | Callable[[Scenario], int],
    **run: Any,
) -> list[T]:
    """For each scenario, all its replications from ``simulate(scenario, number, rng)``.

    ``simulate`` draws and analyses at most ``per_task`` replications, and returns anything that ``joined``
    takes. ``run`` holds the label, seed, jobs and scheduler of ``run_tasks``.

    >>> def means(n, number, rng):
    ...     return rng.normal(size=(number, n)).mean(axis=1)
    >>> study = run_study(means, [4, 100], 4000, per_task=500, label="Means", seed=0)
    >>> [round(float(each.std()), 1) for each in study]
    [0.5, 0.1]
    """
    sizes = [chunk_sizes(replications, per_task(s) if callable(per_task) else per_task) for s in scenarios]
    tasks = [(scenario, size) for scenario, own in zip(scenarios, sizes, strict=True) for size in own]
    parts = iter(run_tasks(partial(_run_task, simulate), tasks, **run))
    return [joined(list(islice(parts, len(own)))) for own in sizes]


def _run_task(simulate: Callable[..., T], task: tuple[Any, int], rng: np.random.Generator) -> T:
    return simulate(*task, rng)


def joined(parts: Sequence[Any]) -> Any:
    """Arrays or lists end to end. Mappings and named tuples of them are joined entry by entry."""
    first = parts[0]
    if isinstance(first, Mapping):
        return {name: joined([part[name] for part in parts]) for name in first}
    if isinstance(first, tuple):
        return type(first)(*map(joined, zip(*parts, strict=True)))
    return list(chain(*parts)) if isinstance(first, list) else np.concatenate(parts)


def score(
    truth: ArrayLike, estimate: ArrayLike, lower: ArrayLike = np.nan, upper: ArrayLike = np.nan
) -> pd.DataFrame:
    """A row for each replication, so that a column's mean is the measure that names it.

    ``error`` is absolute. A score is NaN where its estimate or interval is, and the mean leaves it out.

    >>> score([0, 0], [1, -3], [-1, -5], [3, -1]).mean().to_dict()
    {'bias': -1.0, 'error': 2.0, 'MSE': 5.0, 'coverage': 0.5, 'width': 4.0}
    """
    miss = np.subtract(estimate, truth)
    width = np.subtract(upper, lower)
    covered = np.less_equal(lower, truth) & np.less_equal(truth, upper)
    coverage = np.where(np.isnan(width), np.nan, covered)
    return pd.DataFrame(
        {"bias": miss, "error": np.abs(miss), "MSE": miss**2, "coverage": coverage, "width": width}
    )
