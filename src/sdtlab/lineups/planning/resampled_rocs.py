"""The ROCs of many simulated studies, and of each study's resamples."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sdtlab.inference.rates import ratio
from sdtlab.inference.resampling import draw_counts, draw_people
from sdtlab.lineups.counts import ABSENT, FILLER, PRESENT, SUSPECT, innocent_shares
from sdtlab.lineups.measures import definitions as define
from sdtlab.lineups.measures.conditions import Condition, people_in
from sdtlab.lineups.measures.values import total
from sdtlab.lineups.planning.population import allot
from sdtlab.lineups.unrated import completed
from sdtlab.numerics.compiler import Floats, Integers


class Curves(NamedTuple):
    """Suspect-ID rates by target and point, and lineups by target. Further axes are study and resample."""

    rates: Floats
    lineups: Floats


def by_lineup(
    condition: Condition, size: int, studies: int, resamples: int, rng: np.random.Generator
) -> tuple[Curves, Curves]:
    """Studies of this many lineups, as observed and as resampled."""
    counts = condition.counts
    points = condition.sample.roc_points
    trials = allot(counts, size)
    shares = innocent_shares(counts.strata)
    observed = np.zeros((2, len(points), studies))
    resampled = np.zeros((*observed.shape, resamples))
    for stratum, target in zip(*np.nonzero(trials), strict=True):
        table = counts.cells[stratum, target]
        lineups = trials[stratum, target]
        undesignated = target == ABSENT and shares[stratum] > 0
        picks = define.surest_first(completed(table[FILLER if undesignated else SUSPECT])).cumsum()
        chances = np.diff([0, *picks[points[:-1]], picks[-1]]) / table.sum()
        drawn = draw_counts(lineups, [*chances, max(1 - chances.sum(), 0)], studies, rng)[:, :-1]
        worth = (shares[stratum] if undesignated else 1) / trials[:, target].sum()
        cumulated = drawn.cumsum(axis=1).T
        observed[target] += worth * cumulated
        resampled[target] += resample_cumulated(cumulated, lineups, resamples, rng, worth)
    totals = trials.sum(axis=0)[:2, None].astype(float)
    return Curves(observed, totals), Curves(resampled, totals[..., None])


def resample_cumulated(
    cumulated: Floats, lineups: int, resamples: int, rng: np.random.Generator, worth: float = 1
) -> Floats:
    """Bootstrap cumulated counts, given by point and study, at a small part of the usual cost.

    List a study's lineups with the surest suspect IDs first. A cumulated count of k then resamples to the
    number of draws that land among the first k places, whatever the study. So places are drawn once for
    all the studies. Each starts at a random resample, so that studies combine their tables' draws anew.
    """
    cuts, which = np.unique(cumulated, return_inverse=True)
    landed = draw_counts(lineups, np.diff(cuts, prepend=0, append=lineups), resamples, rng)
    among_first = np.tile(worth * landed.cumsum(axis=1).T[:-1], 2)
    windows = sliding_window_view(np.ascontiguousarray(among_first), resamples, axis=1)
    return windows[which.reshape(cumulated.shape), rng.integers(resamples, size=cumulated.shape[1])]


def by_person(
    conditions: Sequence[Condition], size: int, studies: int, resamples: int, rng: np.random.Generator
) -> list[tuple[Curves, Curves]]:
    """The same for each condition, when people are resampled."""
    linked = people_in(conditions).linked
    weights = [draw_people(size, resamples, rng) for _ in linked]
    groups = np.argmax(linked, axis=0)
    curves = []
    for condition, group, chosen in zip(
        conditions, groups, recruit(conditions, size, studies, rng), strict=True
    ):
        tables = condition.sample.spread(with_absentee(condition).T)
        points = condition.sample.roc_points
        picks = np.array([define.roc_counts(tables[t])[points][:, chosen] for t in (PRESENT, ABSENT)])
        lineups = np.array([total(tables[t])[chosen] for t in (PRESENT, ABSENT)])
        observed = _curves(picks.sum(axis=-1), lineups.sum(axis=-1))
        curves.append((observed, _curves(picks @ weights[group], lineups @ weights[group])))
    return curves


def _curves(picks: Floats, lineups: Floats) -> Curves:
    return Curves(ratio(picks, lineups[:, None]), lineups)


def recruit(
    conditions: Sequence[Condition], size: int, studies: int, rng: np.random.Generator
) -> list[Integers]:
    """For each condition, every study's people as rows of ``with_absentee``.

    Conditions that had people in common recruit together, so a paired or mixed pilot stays so.
    """
    people = people_in(conditions)
    drawn = [rng.choice(people.within(linked), size=(studies, size)) for linked in people.linked]
    return [
        np.where(np.isin(drawn[group], own), np.searchsorted(own, drawn[group]), len(own))
        for own, group in zip(people.conditions, np.argmax(people.linked, axis=0), strict=True)
    ]


def with_absentee(condition: Condition) -> Floats:
    """Each person's occupied cells, and a last row of zeros for somebody who was not in this condition."""
    return np.pad(np.asarray(condition.sample.by_person), ((0, 1), (0, 0)))
