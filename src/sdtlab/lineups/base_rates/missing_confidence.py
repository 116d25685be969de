"""The ways in which the picks of police records may have lost their confidence, with a prior for each."""

from typing import NamedTuple, Self

import numpy as np

from sdtlab.lineups.counts import FILLER, SUSPECT, UNKNOWN
from sdtlab.lineups.data import RESPONSES
from sdtlab.lineups.unrated import REACHES, is_partly_rated, reweighted
from sdtlab.numerics.compiler import Floats

# Weights on the REACHES: each of the weaker ones, and halfway between every two.
_AT_RANDOM = np.array([1.0, 0, 0])
_WEAKER = np.array([[0, 1, 0], [0, 0, 1], [0.5, 0.5, 0], [0.5, 0, 0.5], [0, 0.5, 0.5]])
_PRIOR_AT_RANDOM = 1 / 2
# The rest of the prior, by the picks whose weaker ones go unrecorded. The others' are missing at random.
_PRIOR_WEAKER = {(SUSPECT, FILLER): 1 / 4, (SUSPECT,): 1 / 8, (FILLER,): 1 / 8}


class Recording(NamedTuple):
    """``mixes`` weighs the ``REACHES`` for each mechanism and response. The first mechanism is chance."""

    mixes: Floats
    prior: Floats

    @classmethod
    def of(cls, cells: Floats) -> Self:
        """The mechanisms that make a difference to any of a stack of ``Counts.cells``."""
        partly_rated = np.any(is_partly_rated(cells[:, :, UNKNOWN]), axis=(0, 1))
        chance = np.tile(_AT_RANDOM, (len(RESPONSES), 1))
        priors: dict[tuple[int, ...], float] = {(): _PRIOR_AT_RANDOM}
        for responses, prior in _PRIOR_WEAKER.items():
            affected = tuple(response for response in responses if partly_rated[response])
            priors[affected] = priors.get(affected, 0) + prior
        mixes = [chance]
        weights = [priors.pop(())]
        for affected, prior in priors.items():
            for weaker in _WEAKER:
                mixes.append(chance.copy())
                mixes[-1][list(affected)] = weaker
                weights.append(prior / len(_WEAKER))
        return cls(np.array(mixes), np.array(weights))

    def tables(self, cells: Floats) -> Floats:
        """A stack of ``Counts.cells`` corrected for each mechanism, which is a new second axis."""
        if len(self.prior) == 1:
            return cells[:, None]
        return reweighted(cells[:, None], self.mixes.reshape(-1, 1, 1, len(RESPONSES), len(REACHES)))
