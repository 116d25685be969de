"""Groups of lineups made ready for resampling, by lineup or by participant."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from sdtlab.errors import InputError
from sdtlab.inference.resampling import People
from sdtlab.lineups import counts as counting
from sdtlab.lineups.bins import Bins, scaled_confidence
from sdtlab.lineups.counts import Counts
from sdtlab.lineups.data import LineupData
from sdtlab.lineups.measures.samples import Sample, Tables, refuse_unlike_sizes
from sdtlab.numerics.compiler import Floats

FEWEST_PEOPLE = 5  # the whole range of resamples of fewer is still too narrow an interval


@dataclass(frozen=True)
class Condition:
    """One group. ``people`` indexes the file's participants, and is None when lineups are resampled.

    ``confidence`` holds the sum of confidence, as a probability, over each cell's responses. It is
    empty if nobody gave a confidence, and NaN on a scale of words.
    """

    group: dict[str, str]
    sample: Sample
    timed: Sample | None
    confidence: Tables
    people: np.ndarray | None
    bands: tuple[tuple[str, int], ...] = ()  # as in ``Bins``

    @cached_property
    def banded(self) -> "Condition":
        """The condition as the CAC counts it, with a fine scale of confidence in a few bands."""
        if not self.bands:
            return self
        cells = np.add.reduceat(self.counts.cells, self._band_starts, axis=-1)
        counts = replace(self.counts, cells=cells, labels=tuple(label for label, _ in self.bands))
        sample = Sample(counts, None, self.sample.ignored)
        return replace(self, sample=sample, confidence=self.in_bands(self.confidence), bands=())

    def in_bands(self, tables: Tables) -> Tables:
        """Tables summed within each of the bands, if there are any."""
        if not self.bands:
            return tables
        return {target: np.add.reduceat(table, self._band_starts, axis=1) for target, table in tables.items()}

    @property
    def _band_starts(self) -> list[int]:
        return [*(first for _, first in self.bands), len(self.counts.labels)]  # the last has no confidence

    @property
    def name(self) -> str:
        return ", ".join(self.group.values()) or "all"

    @property
    def people_resampled(self) -> int | None:
        return None if self.people is None else len(self.people)

    @property
    def samples(self) -> list[Sample]:
        """The counts by confidence, and then those by response time if there are any."""
        return [self.sample, self.timed] if self.timed else [self.sample]

    @property
    def counts(self) -> Counts:
        return self.sample.counts


def prepare(
    groups: Sequence[tuple[dict[str, str], LineupData]], bins: Bins, times: Bins | None, resample: str | None
) -> list[Condition]:
    """Count each group. People are resampled, unless told otherwise, when anybody saw several lineups."""
    conditions = []
    for (group, data), people in zip(
        groups, resampled_people([data for _, data in groups], resample), strict=True
    ):
        sample = Sample.of(data, bins, people)
        refuse_unlike_sizes(sample.counts)
        timed = Sample.of(data, times, people) if times else None
        confidence = _confidence_sums(data, bins, sample)
        conditions.append(Condition(group, sample, timed, confidence, people, bins.bands))
    return conditions


def rated_alike(conditions: Sequence[Condition]) -> list[Condition]:
    """The conditions with any confidence that one of them cannot use ignored in all.

    A curve through more points has a larger area, whatever the witnesses remember.
    """
    ignored = frozenset().union(*(condition.sample.ignored for condition in conditions))
    return [replace(c, sample=replace(c.sample, ignored=ignored)) for c in conditions]


def cut_alike(conditions: Sequence[Condition]) -> list[Condition]:
    """The conditions with a point on every ROC wherever one of them has a point."""
    steps = np.any([condition.sample.used_steps for condition in conditions], axis=0)
    return [replace(c, sample=replace(c.sample, shared_steps=steps)) for c in conditions]


def people_in(conditions: Sequence[Condition]) -> People:
    """Those who are resampled."""
    return People([np.zeros(0, int) if c.people is None else c.people for c in conditions])


def stated_probability(data: LineupData) -> Floats:
    """Confidence that was given as a percentage or as a probability; NaN on any other scale."""
    stated, least, most = (
        data.rows[c].to_numpy(dtype=float) for c in ("confidence", "scale_least", "scale_most")
    )
    rising = (least >= 0) & (least <= most)
    percentage = rising & (most >= 50) & (most <= 100)
    probability = rising & (most <= 1) & (stated > np.floor(stated)).any()
    return np.select([percentage, probability], [stated / 100, stated], np.nan)


def _confidence_sums(data: LineupData, bins: Bins, sample: Sample) -> Tables:
    if data.rows["confidence"].isna().all():
        return {}
    if data.labels:
        return {target: np.full_like(table, np.nan) for target, table in sample.recorded.items()}
    stated = stated_probability(data)
    probability = np.where(np.isnan(stated), scaled_confidence(data.rows), stated)
    weights = np.nan_to_num(probability) * data.rows["count"].to_numpy()
    sums = np.bincount(counting.cell_of_each_row(data, bins), weights, sample.counts.cells.size)
    return sample.pool(sums.astype(float).reshape(*sample.counts.cells.shape, 1))


def resampled_people(groups: Sequence[LineupData], resample: str | None) -> Sequence[np.ndarray | None]:
    """For each group, the participants to resample, or None to resample its lineups."""
    known = "participant" in groups[0].rows
    if resample == "participants" and not known:
        raise InputError(
            "--resample participants needs to know who answered. Give --participant COL.", "resample"
        )
    if resample == "lineups" or not known or not (resample or _anybody_twice(groups)):
        return [None] * len(groups)
    by_group = [
        np.unique(counting.participant_codes(data)[data.rows["count"].to_numpy() > 0]) for data in groups
    ]
    if resample and min(map(len, by_group)) < FEWEST_PEOPLE:
        raise InputError(
            f"--resample participants needs {FEWEST_PEOPLE} or more in every group, but one has "
            f"{min(map(len, by_group))}. Leave it out, and that group's lineups are resampled.",
            "resample",
        )
    return [people if len(people) >= FEWEST_PEOPLE else None for people in by_group]


def _anybody_twice(groups: Sequence[LineupData]) -> bool:
    rows = pd.concat([data.rows for data in groups]) if len(groups) > 1 else groups[0].rows
    return counting.is_repeated(replace(groups[0], rows=rows))
