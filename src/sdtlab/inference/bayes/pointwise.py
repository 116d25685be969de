"""The log-likelihood of single trials at a posterior's draws."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from sdtlab.inference.bayes.sampling import Posterior
from sdtlab.inference.bayes.target import Target
from sdtlab.numerics.compiler import Integers
from sdtlab.results.trace import MOST_EXPORTED, Pointwise, Trace, stride_within
from sdtlab.tables.dataset import Dataset

_NUMBERS_AT_ONCE = 2_000_000


class Shares(NamedTuple):
    """Each row's kind of trial, and how much one trial of each kind counts in each cell of a likelihood."""

    kind_of_row: Integers
    weights: sparse.csr_array


def cell_log_likelihood(
    target: Target, positions: np.ndarray, weights: sparse.csr_array | None = None, stride: int = 1
) -> np.ndarray:
    """The log probability of one trial in each cell, as chain by draw by cell, in single precision.

    With ``weights``, each of their rows takes the place of a cell.
    """
    positions = positions[:, ::stride]
    cells = len(target.likelihood.cells.unit)
    log_p = np.empty((*positions.shape[:2], cells if weights is None else weights.shape[0]), np.float32)
    at_once = _NUMBERS_AT_ONCE // (cells + target.size) + 1
    for chain, out in zip(positions, log_p, strict=True):
        for first in range(0, len(chain), at_once):
            some = slice(first, first + at_once)
            by_cell = target.evaluate(chain[some], log_p=True).log_p
            out[some] = by_cell if weights is None else by_cell @ weights.T
    return log_p


def trace_of(
    posterior: Posterior, observed: pd.DataFrame, data: Dataset, shares: Shares | None = None
) -> Trace:
    """What ArviZ needs beside the draws. The log-likelihood is worked out only when it is asked for.

    ``observed`` has a row for each row of the ``data``, with the response in its first column.
    ``shares`` are needed where those rows are not the ones that the likelihood was tabulated from.
    """
    target, (chains, length, size) = posterior.target, posterior.positions.shape
    trials = data.rows["count"].to_numpy(np.int64)
    stride = stride_within(MOST_EXPORTED, max(int(trials.sum()), size), chains, length)
    if stride is None:
        return Trace(posterior.statistics)
    likelihood = target.likelihood
    shares = shares or Shares(
        likelihood.cell_of_row, sparse.eye_array(len(likelihood.cells.unit), format="csr")
    )
    kind = shares.kind_of_row[trials > 0]
    observed = observed[trials > 0]
    # A likelihood may pool responses that the data tell apart.
    cell = observed.groupby([kind, *observed], observed=True, dropna=False).ngroup().to_numpy()
    first = np.unique(cell, return_index=True)[1]
    positions = posterior.positions[:, ::stride].astype(np.float32, copy=stride > 1)
    pointwise = Pointwise(
        observed.iloc[first].reset_index(drop=True),
        np.repeat(cell, trials[trials > 0]),
        stride,
        partial(cell_log_likelihood, target, positions, shares.weights[kind[first]]),
        None if data.places is None else np.repeat(data.places, trials),
    )
    return Trace(posterior.statistics, pointwise)
