"""Tests and intervals for weighted sums of the conditions' measures, from their resampled covariance."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, fdtrc, stdtrit

from sdtlab.lineups.measures.partial_auc import NEGLIGIBLE
from sdtlab.numerics.compiler import Floats


class Pool(NamedTuple):
    """Conditions that have participants in common, and the fewest that one of them has."""

    conditions: np.ndarray  # a mask
    people: int


class Test(NamedTuple):
    """Wald's χ², or F if participants were resampled. Only F has a ``df_error``."""

    statistic: Floats
    df: int
    df_error: Floats
    p: Floats


@dataclass(frozen=True)
class Scores:
    """One measure of every condition, along the last axis. Any axes before it run over studies.

    The scores may be off, for reasons other than sampling, by any share of each of the ``shifts`` and of
    ``bowing``. The latter counts only where it would disturb a test. Estimates are multiplied by ``unit``.
    """

    values: Floats
    covariance: Floats
    pools: Sequence[Pool] = ()
    shifts: Sequence[Floats] = ()
    bowing: Floats = field(default_factory=lambda: np.zeros(1))
    unit: Floats | float = 1.0

    def test(self, hypothesis: Floats) -> Test:
        """That every row of weights gives 0. The statistic is the least that the shifts allow."""
        df = len(hypothesis)
        whitened = self._whitened(hypothesis)
        z = _apply(whitened, self.values)
        shifts = np.stack([_apply(whitened, shift) for shift in self._shifts(whitened)], axis=-1)
        chi2 = _least_square(z, shifts)
        if not self.pools:
            return Test(chi2, df, np.full_like(chi2, np.nan), chdtrc(df, chi2))
        wishart_df = self._wishart_df(whitened)
        df_error = np.where(wishart_df >= df, wishart_df - df + 1, np.nan)
        f = chi2 * df_error / (df * wishart_df)
        return Test(f, df, df_error, fdtrc(df, df_error, f))

    def interval(self, weights: Floats, level: float) -> Floats:
        """One study's weighted sum and its limits, which agree with its ``test``."""
        whitened = self._whitened(weights[None])
        df = self._wishart_df(whitened) if self.pools else np.inf
        half = stdtrit(df, (1 + level) / 2) * np.sqrt(weights @ self.covariance @ weights)
        shifts = np.array(self._shifts(whitened)) @ weights
        margins = [0, shifts.clip(max=0).sum() - half, shifts.clip(min=0).sum() + half]
        return self.unit * (self.values @ weights + np.array(margins))

    def _whitened(self, hypothesis: Floats) -> Floats:
        """The same hypothesis, as sums that are uncorrelated and have variance 1; NaN if one has none."""
        variances, axes = np.linalg.eigh(np.nan_to_num(hypothesis @ self.covariance @ hypothesis.T))
        varies = variances > 1e-10 * variances[..., -1:]
        return axes.swapaxes(-1, -2) @ hypothesis / np.sqrt(np.where(varies, variances, np.nan))[..., None]

    def _shifts(self, whitened: Floats) -> list[Floats]:
        bowing = np.broadcast_to(self.bowing, self.values.shape)
        matters = np.linalg.norm(_apply(whitened, bowing), axis=-1, keepdims=True) > NEGLIGIBLE
        return [*self.shifts, np.where(matters, bowing, 0)]

    def _wishart_df(self, whitened: Floats) -> Floats:
        """Krishnamoorthy and Yu's (2004) degrees of freedom.

        One pool gives Hotelling's T², and two conditions with different people give Welch's t.
        """

        def part(conditions: np.ndarray) -> Floats:
            own = self.covariance * np.outer(conditions, conditions)
            return whitened @ own @ whitened.swapaxes(-1, -2)

        df = whitened.shape[-2]
        parts = [part(pool.conditions) for pool in self.pools]
        others = part(~np.any([pool.conditions for pool in self.pools], axis=0))
        scale = np.trace(sum(parts) + others, axis1=-2, axis2=-1) / df
        noise = sum(
            ((own**2).sum(axis=(-2, -1)) + np.trace(own, axis1=-2, axis2=-1) ** 2) / (pool.people - 1)
            for own, pool in zip(parts, self.pools, strict=True)
        )
        return df * (df + 1) * scale**2 / np.maximum(noise, 1e-12)


def resampled_covariance(draws: Floats, people: Sequence[int | None]) -> Floats:
    """From draws by condition and resample. Resampling n people understates a variance by (n - 1)/n."""
    defined = np.isfinite(draws).all(axis=-2, keepdims=True)
    count = np.maximum(defined.sum(axis=-1, keepdims=True), 2)
    kept = np.where(defined, draws, 0).astype(float)
    offsets = (kept - kept.sum(axis=-1, keepdims=True) / count) * defined
    inflation = np.sqrt([n / (n - 1) if n else 1 for n in people])
    return offsets @ offsets.swapaxes(-1, -2) / (count - 1) * np.outer(inflation, inflation)


def _apply(weights: Floats, values: Floats) -> Floats:
    return (weights @ values[..., None])[..., 0]


def _least_square(z: Floats, shifts: Floats) -> Floats:
    """The least squared length of z plus from 0 to 1 of each column of ``shifts``."""
    squares = np.array((z**2).sum(axis=-1))
    for study in map(tuple, np.argwhere(np.isfinite(squares) & shifts.any(axis=(-2, -1)))):
        from scipy.optimize import lsq_linear  # slow to import

        squares[study] = 2 * lsq_linear(shifts[study], -z[study], (0, 1), "bvls").cost
    return squares
