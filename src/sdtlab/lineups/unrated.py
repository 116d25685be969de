"""Responses whose confidence was not recorded, and the bins in which they may belong.

The records cannot show why a confidence is missing. It may be chance, or weak responses may be the ones
that go unrecorded. Every analysis therefore allows for each ``REACHES``, and for what lies between them.
With three bins that is every case in which a surer response is at least as likely to be recorded.

Arrays hold counts with the bins along the last axis, from least to most sure and then the unrated.
"""

import numpy as np
from numpy.typing import ArrayLike

from sdtlab.inference.rates import ratio
from sdtlab.numerics.compiler import Floats

# The share of the bins, from the least sure up, to which the unrated responses belong.
AT_RANDOM = 1.0
WEAKER = (2 / 3, 1 / 3)
REACHES = (AT_RANDOM, *WEAKER)
_TIE_BREAK = 1e-9


def is_partly_rated(counts: Floats) -> np.ndarray:
    """Whether each kind of response has some with a confidence and some without."""
    return np.asarray(counts[..., :-1].any(axis=-1) & (counts[..., -1] > 0))


def rated_share(counts: Floats) -> Floats:
    """The share of each kind of response that has a confidence; 1 where there is no response."""
    return np.nan_to_num(ratio(counts[..., :-1].sum(axis=-1), counts.sum(axis=-1)), nan=1)


def completed(counts: Floats, reach: float = AT_RANDOM, usual: Floats | None = None) -> Floats:
    """The counts with the unrated responses shared among the bins within reach, as the rated ones are.

    A kind of response that was never rated stays as it is. ``usual`` is the table that ``counts`` were
    resampled from, which stands in where a resample has drawn no rated response.
    """
    rated = counts[..., :-1] if usual is None else counts[..., :-1] + _TIE_BREAK * usual[..., :-1]
    bins = rated.shape[-1]
    weights = rated * (np.arange(bins) < max(round(reach * bins), 1))
    weights[..., 0] += ~weights.any(axis=-1)
    moved = counts[..., -1:] * rated.any(axis=-1, keepdims=True)
    added = moved * weights / weights.sum(axis=-1, keepdims=True)
    return counts + np.concatenate([added, -moved], axis=-1)


def reweighted(counts: Floats, mix: ArrayLike) -> Floats:
    """The counts as they would be had confidence gone missing at random, and not as ``mix`` says.

    The last axis of ``mix`` weighs the ``REACHES``. As many responses are rated as before, so a likelihood
    gains no information from the ones that are not.
    """
    whole = np.stack([completed(counts, reach)[..., :-1] for reach in REACHES], axis=-1)
    rated = (whole * np.asarray(mix)[..., None, :]).sum(axis=-1) * rated_share(counts)[..., None]
    return np.concatenate([rated, np.broadcast_to(counts[..., -1:], (*rated.shape[:-1], 1))], axis=-1)
