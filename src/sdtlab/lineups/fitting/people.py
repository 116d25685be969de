"""Resampling participants, for designs in which a person saw more than one lineup."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sdtlab.inference.resampling import draw_tables
from sdtlab.lineups.fitting.building import LineupModel
from sdtlab.numerics.compiler import Floats, Integers


@dataclass(frozen=True, eq=False)
class People:
    """Each person's counts in a model's cells, in pools that are resampled separately.

    Conditions with different people are separate pools; if anybody is in two conditions, all are one pool.
    A condition that is a single person stays in ``alone``, and its lineups are resampled.
    """

    pools: list[Floats]
    alone: Floats
    multinomial: Integers

    @classmethod
    def of(cls, built: LineupModel, by_person: Sequence[Floats]) -> "People":
        """From ``count_by_participant`` for each condition."""
        tables = built.gather(*by_person)
        present = np.array([cells.reshape(len(cells), -1).any(axis=1) for cells in by_person])
        masks = [present.any(axis=0)] if present.sum(axis=0).max() > 1 else present
        pools = [tables[mask] for mask in masks]
        alone = sum((pool[0] for pool in pools if len(pool) == 1), np.zeros(tables.shape[1]))
        return cls([pool for pool in pools if len(pool) > 1], alone, built.model.multinomial)

    @property
    def number(self) -> int:
        """How many people are resampled."""
        return sum(map(len, self.pools))

    @property
    def effective(self) -> int:
        """The size of one pool that would estimate the spread between people as well (Welch's formula)."""
        sizes = np.array([len(pool) for pool in self.pools])
        return round((1 / sizes).sum() ** 2 / (1 / sizes**2 / (sizes - 1)).sum()) + 1

    def __call__(self, sets: int, rng: np.random.Generator) -> Floats:
        """Tables of resampled people. One fewer is drawn and weighted up, to keep the spread unbiased."""
        tables = draw_tables(self.alone, self.multinomial, sets, rng)
        for pool in self.pools:
            n = len(pool)
            tables += rng.multinomial(n - 1, np.full(n, 1 / n), sets) @ pool * (n / (n - 1))
        return tables
