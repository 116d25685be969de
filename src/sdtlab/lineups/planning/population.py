"""Simulated studies, drawn in the proportions of a pilot's counts or of those that a rule expects."""

from dataclasses import replace

import numpy as np

from sdtlab.errors import InputError
from sdtlab.inference.resampling import draw_counts
from sdtlab.lineups.counts import ABSENT, PRESENT, Counts
from sdtlab.numerics.compiler import Floats, Integers


def at_base_rate(counts: Counts, base_rate: float) -> Counts:
    """Laboratory counts weighted so that this share of the suspects is guilty, at every size."""
    by_size = np.equal.outer(counts.sizes, counts.sizes) @ counts.trials[:, [PRESENT, ABSENT]]
    if not by_size.all():
        raise InputError(
            "Every lineup size needs both target-present and target-absent lineups. Choose sizes with --keep."
        )
    weights = np.zeros_like(counts.trials)
    weights[:, [PRESENT, ABSENT]] = [base_rate, 1 - base_rate] * by_size.sum(axis=1, keepdims=True) / by_size
    return replace(counts, cells=counts.cells * weights[..., None, None])


def allot(counts: Counts, lineups: int) -> Integers:
    """A study's lineups by stratum and target, in the same proportions as these counts."""
    ends = np.rint(np.cumsum(counts.trials) * lineups / counts.trials.sum()).astype(np.int64)
    return np.diff(ends, prepend=0).reshape(counts.trials.shape)


def draw_cells(counts: Counts, lineups: int, studies: int, rng: np.random.Generator) -> Floats:
    """``Counts.cells`` for each of many studies of this many lineups."""
    weights = counts.cells.reshape(*counts.trials.shape, -1)
    return draw_counts(allot(counts, lineups), weights, studies, rng).reshape(studies, *counts.cells.shape)
