"""H and F as counted in an experiment, with draws from their posteriors."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sdtlab.inference.clustering import critical_t, design_effect
from sdtlab.inference.rates import log_linear
from sdtlab.lineups.bins import Bins
from sdtlab.lineups.counts import (
    ABSENT,
    FILLER,
    PRESENT,
    SUSPECT,
    Counts,
    count,
    count_by_participant,
    innocent_shares,
)
from sdtlab.lineups.data import LineupData
from sdtlab.lineups.measures.conditions import resampled_people
from sdtlab.lineups.unrated import completed, rated_share
from sdtlab.numerics.compiler import Floats
from sdtlab.numerics.normal import critical_z

_DRAWS = 8000


@dataclass(frozen=True)
class Rates:
    """H and F. The first element of each is the estimate, and any others are posterior draws.

    ``corrected`` holds the log-linear estimates, if just one of the counts was 0.
    """

    hit: Floats
    false_id: Floats
    corrected: tuple[float, float] | None = None

    def usable(self) -> Floats:
        """Both rates, with the corrected estimates if there are any."""
        rates = np.array([self.hit, self.false_id])
        if self.corrected:
            rates[:, 0] = self.corrected
        return rates


@dataclass(frozen=True, eq=False)
class CountedRates:
    """One group's counts, and each person's when enough people saw several lineups."""

    counts: Counts
    by_person: Floats | None
    level: float
    seed: int

    @classmethod
    def of(cls, data: LineupData, bins: Bins, level: float, seed: int) -> Self:
        (people,) = resampled_people([data], None)
        by_person = None if people is None else count_by_participant(data, bins)[people]
        return cls(count(data, bins), by_person, level, seed)

    def overall(self) -> Rates:
        """The rates of any suspect ID."""
        return self._rates(self.counts.cells.sum(axis=-1), slice(None))

    def in_bin(self, k: int, reach: float) -> Rates:
        """The rates of suspect IDs at one confidence, with the unrated ones placed within this reach."""
        cells = self.counts.cells
        return self._rates(completed(cells, reach, cells.sum(axis=0))[..., k], slice(k, k + 1))

    def _rates(self, cells: Floats, bins: slice) -> Rates:
        """``cells`` is indexed by stratum, target and response, and stands for these recorded ``bins``."""
        rng = np.random.default_rng(self.seed)
        shares = innocent_shares(self.counts.strata)
        # With no designated innocent suspect, F is 1/n of a far better known rate: that of any pick.
        worths = np.zeros_like(cells)
        worths[:, :, SUSPECT] = np.where(shares > 0, 0, 1)[:, None]
        worths[:, PRESENT, SUSPECT] = 1
        worths[:, ABSENT, FILLER] = shares
        draws = []
        corrected = []
        for target in PRESENT, ABSENT:
            worth = worths[:, target]
            trials = self.counts.trials[:, target].sum()
            picks = cells[:, target][worth > 0].sum()
            each = (worth * cells[:, target]).sum() / picks if picks else worth.max()
            informative = self._informative_share(target, worth > 0, bins)
            drawn = rng.beta(informative * picks + 0.5, informative * (trials - picks) + 0.5, _DRAWS)
            draws.append(each * np.append(picks / trials, drawn))
            corrected.append(float(each * log_linear(picks, trials)))
        hit, false_id = draws
        return Rates(
            hit, false_id, (corrected[0], corrected[1]) if (hit[0] == 0) != (false_id[0] == 0) else None
        )

    def _informative_share(self, target: int, counted: np.ndarray, bins: slice) -> float:
        """What a lineup is worth against an independent one whose confidence is sure to be recorded."""
        by_bin = self.counts.cells[:, target][counted].sum(axis=0)
        share = 1.0 if bins == slice(None) else float(rated_share(by_bin))
        if self.by_person is None:
            return share
        own = self.by_person[:, :, target]
        picks = own[:, counted, bins].sum(axis=(1, 2))
        trials = own.sum(axis=(1, 2, 3))
        few_people = (critical_t(self.level, len(own)) / critical_z(self.level)) ** 2
        return float(share / design_effect(np.column_stack([picks, trials - picks])) / few_people)
