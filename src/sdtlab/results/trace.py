"""What a sampled fit keeps for ArviZ beside its draws: the sampler's statistics and each trial's likelihood.

Trials that share every parameter and gave the same response form a *cell*, and have one log-likelihood.
So it is held by cell, and spread over the trials only when it is exported.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

MOST_EXPORTED = 50_000_000  # trials times draws; ArviZ's LOO takes about 30 bytes for each
FEWEST_DRAWS = 400  # over all chains, for PSIS-LOO to be trusted


@dataclass(frozen=True, eq=False)
class Pointwise:
    """The log-likelihood of each trial, at every ``stride``-th draw of each chain.

    ``cells`` has a row for each cell, with the response in its first column. ``evaluate(n)`` gives the
    log-likelihood at every nth of those draws, as chain by draw by cell.
    """

    cells: pd.DataFrame
    cell_of_trial: np.ndarray
    stride: int
    evaluate: Callable[[int], np.ndarray]
    row_of_trial: np.ndarray | None = None  # of a group's trials, among the rows of all groups


@dataclass(frozen=True, eq=False)
class Trace:
    """``statistics`` are chain by draw, under ArviZ's names. ``pointwise`` is None past the limits."""

    statistics: Mapping[str, np.ndarray] = field(default_factory=dict)
    pointwise: Pointwise | None = None
    too_large_to_save: bool = False  # the fit had a log-likelihood, and its saved file has none


def stride_within(most_numbers: int, width: int, chains: int, length: int) -> int | None:
    """The least power of two that thins chains of ``width`` numbers a draw to so many numbers.

    It is None if that would leave too few draws.
    """
    stride = 1
    while chains * len(range(0, length, stride)) * width > most_numbers:
        stride *= 2
        if chains * len(range(0, length, stride)) < FEWEST_DRAWS:
            return None
    return stride


def every_nth(log_likelihood: np.ndarray, n: int) -> np.ndarray:
    """The ``evaluate`` of a log-likelihood that is already worked out."""
    return log_likelihood[:, ::n]
