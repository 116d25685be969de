"""Groups of lineups made ready for resampling, by lineup or by participant."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from sdtlab.errors import InputError, check_choice
from sdtlab.lineups import counts as counting
from sdtlab.lineups.bins import Bins, sureness
from sdtlab.lineups.counts import ABSENT, FILLER, PRESENT, REJECT, SUSPECT, Counts, innocent_shares
from sdtlab.lineups.data import LineupData
from sdtlab.lineups.unrated import AT_RANDOM, completed
from sdtlab.numerics.compiler import Floats

UNITS = ("participants", "lineups")
FEWEST_PEOPLE = 5  # the whole range of resamples of fewer is still too narrow an interval
FEW = 10  # responses, under which resamples of them show too little spread
Tables = dict[int, Floats]  # for each target that has lineups: response by bin by resample


@dataclass(frozen=True)
class Sample:
    """One count table, and each person's share of its occupied cells when people are resampled.

    The confidence of the ``ignored`` responses is treated as if none had been recorded.
    """

    counts: Counts
    by_person: Floats | None
    ignored: frozenset[int] = frozenset()

    @classmethod
    def of(cls, data: LineupData, bins: Bins, people: np.ndarray | None) -> "Sample":
        counts = counting.count(data, bins)
        if people is None:
            return cls(counts, None, seldom_rated(counts))
        by_person = counting.count_by_participant(data, bins)[people]
        return cls(counts, by_person[:, counts.cells > 0], seldom_rated(counts))

    @cached_property
    def recorded(self) -> Tables:
        """The data as a single resample, with the responses that lack a confidence still apart."""
        return self.pool(self.counts.cells[..., None])

    @cached_property
    def answers(self) -> Tables:
        """The same in whole responses: an undesignated pick counts once wherever a part of it does."""
        tables = {target: self.counts.cells[:, target].sum(axis=0)[..., None] for target in self.recorded}
        return tables | {ABSENT: _absent_answers(self.counts)[..., None]} if ABSENT in tables else tables

    def observed(self, reach: float = AT_RANDOM) -> Tables:
        """The data as a single resample, with the responses that lack a confidence shared among the bins."""
        return self._completed(self.recorded, reach)

    def _completed(self, tables: Tables, reach: float = AT_RANDOM) -> Tables:
        """Each target's responses are completed apart, so it does not matter which lacks confidence more."""
        whole = dict(tables)
        for target, table in tables.items():
            if self.recorded[target][:, -1].any():
                usual = self.recorded[target].swapaxes(1, 2)
                whole[target] = completed(table.swapaxes(1, 2), reach, usual).swapaxes(1, 2)
        return whole

    def resample(self, rng: np.random.Generator, resamples: int, weights: Floats | None) -> Tables:
        """Lineups redrawn within each size and target, or people taken ``weights`` times each."""
        if weights is not None and self.by_person is not None:
            return self.spread(self.by_person.T @ weights)
        cells = np.zeros((*self.counts.cells.shape, resamples))
        for block in zip(*np.nonzero(self.counts.trials), strict=True):
            seen = self.counts.cells[block]
            occupied, trials = seen > 0, seen.sum()
            cells[block][occupied] = rng.multinomial(round(trials), seen[occupied] / trials, resamples).T
        return self._completed(self.pool(cells))

    def spread(self, occupied: Floats) -> Tables:
        """Tables from values for the occupied cells alone."""
        cells = np.zeros((*self.counts.cells.shape, occupied.shape[-1]))
        cells[self.counts.cells > 0] = occupied
        return self._completed(self.pool(cells))

    def pool(self, cells: Floats) -> Tables:
        """Strata added up, each giving its own 1/n of undesignated picks to an innocent suspect."""
        targets = np.flatnonzero(self.counts.trials.sum(axis=0)).tolist()
        tables = {target: cells[:, target].sum(axis=0) for target in targets}
        for share, stratum in zip(innocent_shares(self.counts.strata), cells, strict=True):
            if share and ABSENT in tables:
                tables[ABSENT][SUSPECT] += share * stratum[ABSENT, FILLER]
                tables[ABSENT][FILLER] -= share * stratum[ABSENT, FILLER]
        for table in tables.values():
            for response in self.ignored:
                table[response, -1] = table[response].sum(axis=0)
                table[response, :-1] = 0
        return tables


def _absent_answers(counts: Counts) -> Floats:
    table = counts.cells[:, ABSENT].sum(axis=0)
    table[SUSPECT] += counts.cells[innocent_shares(counts.strata) > 0, ABSENT, FILLER].sum(axis=0)
    return table


def seldom_rated(counts: Counts) -> frozenset[int]:
    """The responses of which some target has too few with a confidence to stand for those without.

    With guilt unknown, suspect IDs are set against filler picks, so neither is of use without the other.
    """
    tables = counts.cells.sum(axis=0)
    tables[ABSENT] = _absent_answers(counts)
    too_few = tables[..., :-1].sum(axis=-1) < np.minimum(tables[..., -1], FEW)
    responses = frozenset(np.flatnonzero(too_few.any(axis=0)).tolist())
    return responses | {SUSPECT, FILLER} if not counts.guilt_known and responses - {REJECT} else responses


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

    @property
    def name(self) -> str:
        return ", ".join(self.group.values()) or "all"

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
        conditions.append(Condition(group, sample, timed, _confidence_sums(data, bins, sample), people))
    return conditions


def rated_alike(conditions: Sequence[Condition]) -> list[Condition]:
    """The conditions with any confidence that one of them cannot use ignored in all.

    A curve through more points has a larger area, whatever the witnesses remember.
    """
    ignored = frozenset().union(*(condition.sample.ignored for condition in conditions))
    return [replace(c, sample=replace(c.sample, ignored=ignored)) for c in conditions]


def refuse_unlike_sizes(counts: Counts) -> None:
    """H and F are not of one procedure if the culprit was present far more often at one size than another."""
    sizes = np.array([stratum.size for stratum in counts.strata])
    present, absent = (np.bincount(sizes, counts.trials[:, target]) for target in (PRESENT, ABSENT))
    if not (present.any() and absent.any()):
        return
    gap = np.abs(present / present.sum() - absent / absent.sum())
    share = (present + absent) / (present + absent).sum()
    error = np.sqrt(share * (1 - share) * (1 / present.sum() + 1 / absent.sum()))
    if (gap > np.maximum(0.1, 3 * error)).any():
        size = gap.argmax()
        raise InputError(
            f"Lineups of {size} are {present[size] / present.sum():.0%} of the target-present ones but "
            f"{absent[size] / absent.sum():.0%} of the target-absent ones, so hits and false IDs would come "
            "from different procedures. Choose one size with --keep, or give the column of sizes to --by.",
            "by",
        )


def are_paired(conditions: Sequence[Condition]) -> bool:
    """Whether people are resampled, and somebody is in more than one condition."""
    people = [c.people for c in conditions if c.people is not None]
    return bool(people) and bool(np.bincount(np.concatenate(people)).max() > 1)


def people_weights(
    conditions: Sequence[Condition], rng: np.random.Generator, resamples: int
) -> Iterator[Floats | None]:
    """How often each person is drawn, for each condition. Paired conditions draw the same people."""
    if are_paired(conditions):
        everybody = all_people(conditions)
        shared = draw_people(rng, len(everybody), resamples)
        yield from (
            None if c.people is None else shared[np.searchsorted(everybody, c.people)] for c in conditions
        )
    else:
        yield from (
            None if c.people is None else draw_people(rng, len(c.people), resamples) for c in conditions
        )


def all_people(conditions: Sequence[Condition]) -> np.ndarray:
    """Everybody who is resampled."""
    return np.unique(
        np.concatenate([np.zeros(0, int), *(c.people for c in conditions if c.people is not None)])
    )


def draw_people(rng: np.random.Generator, people: int, resamples: int) -> Floats:
    """How often each person turns up in each resample."""
    drawn = rng.integers(people, size=(resamples, people)) + people * np.arange(resamples)[:, None]
    return np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape).T.astype(float)


def stated_probability(data: LineupData) -> Floats:
    """Confidence that was given as a percentage or as a probability; NaN on any other scale."""
    stated, least, most = (
        data.rows[c].to_numpy(dtype=float) for c in ("confidence", "scale_least", "scale_most")
    )
    rising = (least >= 0) & (least <= most)
    percentage = rising & (most >= 50) & (most <= 100)
    probability = rising & (most <= 1) & (stated % 1 > 0).any()
    return np.select([percentage, probability], [stated / 100, stated], np.nan)


def _confidence_sums(data: LineupData, bins: Bins, sample: Sample) -> Tables:
    if data.rows["confidence"].isna().all():
        return {}
    if data.labels:
        return {target: np.full_like(table, np.nan) for target, table in sample.recorded.items()}
    stated = stated_probability(data)
    probability = np.where(np.isnan(stated), sureness(data.rows), stated)
    weights = np.nan_to_num(probability) * data.rows["count"].to_numpy()
    sums = np.bincount(counting.cell_of_each_row(data, bins), weights, sample.counts.cells.size)
    return sample.pool(sums.astype(float).reshape(*sample.counts.cells.shape, 1))


def resampled_people(groups: Sequence[LineupData], resample: str | None) -> Sequence[np.ndarray | None]:
    """For each group, the participants to resample, or None to resample its lineups."""
    if resample is not None:
        check_choice("resample", resample, UNITS)
    known = "participant" in groups[0].rows
    if resample == "participants" and not known:
        raise InputError(
            "--resample participants needs to know who answered. Give --participant COL.", "resample"
        )
    if resample == "lineups" or not known or not (resample or _anybody_twice(groups)):
        return [None] * len(groups)
    found = [
        np.unique(counting.participant_codes(data)[data.rows["count"].to_numpy() > 0]) for data in groups
    ]
    if resample and min(map(len, found)) < FEWEST_PEOPLE:
        raise InputError(
            f"--resample participants needs {FEWEST_PEOPLE} or more in every group, but one has "
            f"{min(map(len, found))}. Leave it out, and that group's lineups are resampled.",
            "resample",
        )
    return [people if len(people) >= FEWEST_PEOPLE else None for people in found]


def _anybody_twice(groups: Sequence[LineupData]) -> bool:
    rows = pd.concat([data.rows for data in groups]) if len(groups) > 1 else groups[0].rows
    return counting.is_repeated(replace(groups[0], rows=rows))
