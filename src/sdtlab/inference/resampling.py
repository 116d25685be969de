"""New data from old: counts drawn from observed or fitted proportions, and people drawn with replacement."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from sdtlab.numerics.compiler import Floats, Integers

Resampler = Callable[[int, np.random.Generator], Floats]


def draw_counts(trials: ArrayLike, weights: ArrayLike, resamples: int, rng: np.random.Generator) -> Floats:
    """Multinomial counts in proportion to the last axis of ``weights``, with a new first axis of resamples.

    ``trials`` broadcasts with the other axes of ``weights``.

    >>> draw_counts([5, 8], [[2, 0], [0, 7]], 1, np.random.default_rng(0)).tolist()
    [[[5.0, 0.0], [0.0, 8.0]]]
    """
    totals = np.sum(weights, axis=-1, keepdims=True)
    probabilities = np.divide(weights, np.where(totals > 0, totals, 1))
    whole = np.rint(trials).astype(np.int64)
    shape = np.broadcast_shapes(whole.shape, probabilities.shape[:-1])
    drawn = rng.multinomial(whole[..., None], probabilities[..., None, :], (*shape, resamples))
    return np.moveaxis(drawn, -2, 0).astype(float, order="C")


def draw_tables(expected: Floats, multinomial: Integers, resamples: int, rng: np.random.Generator) -> Floats:
    """Tables with the totals and proportions of ``expected``, whose last axis has these multinomials."""
    tables = np.zeros((resamples, *expected.shape))
    for which in np.unique(multinomial[np.atleast_2d(expected).any(axis=0)]):
        cells = multinomial == which
        tables[..., cells] = draw_counts(
            expected[..., cells].sum(axis=-1), expected[..., cells], resamples, rng
        )
    return tables


def draw_people(people: int, resamples: int, rng: np.random.Generator) -> Floats:
    """How often each person is drawn, by person and resample."""
    # Tallying uniform draws is several times quicker than a multinomial with so many cells.
    drawn = rng.integers(people, size=(resamples, people)) + people * np.arange(resamples)[:, None]
    return np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape).T.astype(float)


@dataclass(frozen=True, eq=False)
class People:
    """Who is in each condition, as sorted indices. One whose rows are resampled instead has nobody."""

    conditions: Sequence[Integers]

    @cached_property
    def everybody(self) -> Integers:
        """The people of all the conditions, once each."""
        return np.unique(np.concatenate(self.conditions))

    @property
    def are_paired(self) -> bool:
        """Whether somebody is in more than one condition."""
        return len(self.everybody) < sum(map(len, self.conditions))

    @property
    def pools(self) -> list[Integers]:
        """The groups that are resampled apart: each condition's people, or everybody if they are paired."""
        return [self.everybody] if self.are_paired else [own for own in self.conditions if len(own)]

    @cached_property
    def linked(self) -> list[np.ndarray]:
        """Masks of the conditions that people in common join, as in each group of a mixed design."""
        present = np.array([np.isin(self.everybody, own) for own in self.conditions])
        joined = present @ present.T
        for _ in range(len(joined).bit_length()):
            joined = joined @ joined
        return [row for k, row in enumerate(joined) if row.any() and row.argmax() == k]

    def within(self, conditions: np.ndarray) -> Integers:
        """The people of the conditions that a mask marks, once each."""
        return np.unique(np.concatenate(list(compress(self.conditions, conditions))))

    def weights(self, resamples: int, rng: np.random.Generator) -> list[Floats]:
        """For each condition, how often each of its people is drawn in each resample."""
        if not self.are_paired:
            return [draw_people(len(own), resamples, rng) for own in self.conditions]
        shared = np.zeros((len(self.everybody), resamples))
        for group in map(self.within, self.linked):
            shared[np.searchsorted(self.everybody, group)] = draw_people(len(group), resamples, rng)
        return [shared[np.searchsorted(self.everybody, own)] for own in self.conditions]


@dataclass(frozen=True, eq=False)
class PeopleResampler:
    """Draws tables by resampling people. ``pools`` hold counts by person and cell.

    The counts of anybody who is ``alone`` in a pool have their rows resampled instead.
    """

    pools: list[Floats]
    alone: Floats
    multinomial: Integers

    @classmethod
    def of(cls, people: People, by_person: Floats, multinomial: Integers) -> Self:
        """From counts by person and cell, and the multinomial of each cell."""
        pools = [by_person[pool] for pool in people.pools]
        alone = sum((pool[0] for pool in pools if len(pool) == 1), np.zeros(len(multinomial)))
        return cls([pool for pool in pools if len(pool) > 1], alone, multinomial)

    @property
    def fewest(self) -> int:
        """The size of the smallest pool, which sets the correction for few people."""
        return min(map(len, self.pools))

    def __call__(self, resamples: int, rng: np.random.Generator) -> Floats:
        tables = draw_tables(self.alone, self.multinomial, resamples, rng)
        for pool in self.pools:
            tables += draw_people(len(pool), resamples, rng).T @ pool
        return tables
