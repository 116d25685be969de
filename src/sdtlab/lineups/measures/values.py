"""Every measure of one condition, by name."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sdtlab.inference.rates import dprime_and_criterion, ratio, usable_rates, zroc_line
from sdtlab.lineups.bayes_rule import probability_of_guilt
from sdtlab.lineups.counts import ABSENT, FILLER, PRESENT, REJECT, SUSPECT, UNKNOWN
from sdtlab.lineups.measures import definitions as define
from sdtlab.lineups.measures.conditions import Condition
from sdtlab.lineups.measures.partial_auc import Roc
from sdtlab.lineups.measures.samples import Tables
from sdtlab.numerics.compiler import Floats

Values = dict[str, Floats]  # the last axis of each runs over resamples

RATES = {
    PRESENT: ("hit_rate", "filler_rate_present", "reject_rate_present"),
    ABSENT: ("false_id_rate", "filler_rate_absent", "reject_rate_absent"),
    UNKNOWN: ("suspect_rate", "filler_rate", "reject_rate"),
}
PPGS = ("ppg", "ppg_filler", "ppg_reject")
CALIBRATIONS = ("calibration", "over_under", "andi")
CALIBRATED = {"suspect IDs": "", "choosers": "_choosers", "rejections": "_rejections"}  # and their suffixes


def total(table: Floats) -> Floats:
    """The number of lineups. Rounding undoes the error of splitting picks into nths."""
    return np.rint(table.sum(axis=(0, 1)))


def cell_rates(tables: Tables) -> Tables:
    """Each cell's share of its target's lineups."""
    return {target: ratio(table, total(table)) for target, table in tables.items()}


def roc_rates(tables: Tables, points: np.ndarray) -> list[Floats]:
    """H and F at these points of the ROC."""
    to_the_end = np.append(points[:-1], -1)  # a response may be placed in a bin that nobody used
    return [ratio(define.roc_counts(tables[t])[to_the_end], total(tables[t])) for t in (PRESENT, ABSENT)]


def roc_in(values: Values) -> Roc:
    """The ROC among a condition's measures."""
    return Roc(values["roc_hit"], values["roc_false_id"], values["pauc_limit"])


@dataclass(frozen=True, eq=False)
class Measures:
    """Measures one condition's data or their resamples. What chance adds is found once, from the data."""

    condition: Condition
    base_rate: float

    def __call__(self, tables: Tables, timed: Tables | None = None) -> Values:
        """All but the partial AUC, whose limit is shared among conditions."""
        overall = {target: ratio(table.sum(axis=1), total(table)) for target, table in tables.items()}
        values = {name: rate for t in tables for name, rate in zip(RATES[t], overall[t], strict=True)}
        values["choosing_rate"] = np.mean([rates[:REJECT].sum(axis=0) for rates in overall.values()], axis=0)
        if UNKNOWN in tables:
            banded = self.condition.in_bands(tables)[UNKNOWN]
            values["suspect_share"] = ratio(banded[SUSPECT], banded[:REJECT].sum(axis=0))
        if not self.condition.counts.has_both_targets:
            return values
        base_rate = self.base_rate
        rates = cell_rates(tables)
        values["choosing_rate_absent"] = overall[ABSENT][:REJECT].sum(axis=0)
        values |= zip(PPGS, probability_of_guilt(base_rate, overall[PRESENT], overall[ABSENT]), strict=True)
        values |= _single_point(tables, base_rate) | _roc(tables, self.condition.sample.roc_points)
        values["cac"] = probability_of_guilt(base_rate, *self.condition.in_bands(rates).values())
        if timed:
            values["rac"] = probability_of_guilt(base_rate, *cell_rates(timed).values())
        guilty, innocent = map(define.full_roc_steps, rates.values())
        values["full_auc"] = define.full_auc(guilty, innocent)
        values["information_gain"] = values["ppg"] - base_rate
        values["eig"] = define.expected_information_gain(overall[PRESENT], overall[ABSENT], base_rate)
        if not self.condition.confidence:
            return values
        information = define.expected_information_gain(guilty, innocent, base_rate)
        values["eig_confidence"] = np.maximum(information - self._chance_information, 0)
        return values | self._calibration(rates)

    @cached_property
    def chance_nri(self) -> dict[str, float]:
        """The NRI that noise alone gives, for each suffix in CALIBRATED that can be measured."""
        sample = self.condition.sample
        if not (sample.counts.has_both_targets and self.condition.confidence):
            return {}
        weighted = right_and_wrong(cell_rates(sample.observed), self.base_rate, 1 - self.base_rate)
        answers = right_and_wrong(sample.answers)
        answers["_choosers"][1] = sample.counts.rated[:, ABSENT, :REJECT].sum(axis=(0, 1))[
            :, None
        ]  # once each
        if sample.ignored & {SUSPECT, FILLER}:
            del answers["_choosers"]
        accuracy = {suffix: ratio(both[0].sum(), both.sum()).item() for suffix, both in weighted.items()}
        return {
            s: define.chance_nri(right[:, 0], wrong[:, 0], accuracy[s])
            for s, (right, wrong) in answers.items()
        }

    @cached_property
    def _chance_information(self) -> float:
        """The bits that confidence would add to these data if it were unrelated to guilt."""
        sample = self.condition.sample
        guilty, innocent = (table.sum(axis=(1, 2)) / table.sum() for table in sample.recorded.values())
        return sum(
            define.chance_information(
                sample.answers[PRESENT][response, :-1, 0],
                sample.answers[ABSENT][response, :-1, 0],
                (self.base_rate * guilty[response], (1 - self.base_rate) * innocent[response]),
            )
            for response in {SUSPECT, FILLER, REJECT} - sample.ignored
        )

    @cached_property
    def _confidence(self) -> Values:
        """An unused bin has no weight, so 0 serves for its mean. A scale of words has no means at all."""
        means = mean_confidence(self.condition)
        return {
            suffix: mean if np.isnan(mean).all() else np.nan_to_num(mean) for suffix, mean in means.items()
        }

    def _calibration(self, rates: Tables) -> Values:
        weighted = right_and_wrong(rates, self.base_rate, 1 - self.base_rate)
        values: Values = {}
        for suffix, chance in self.chance_nri.items():
            right, wrong = weighted[suffix]
            statistics = define.calibration(right, wrong, self._confidence[suffix], chance)
            values |= zip((name + suffix for name in (*CALIBRATIONS, "nri_terms")), statistics, strict=True)
        return values


def _single_point(tables: Tables, base_rate: float) -> Values:
    present = tables[PRESENT]
    absent = tables[ABSENT]
    hit, false_id = usable_rates(
        present[SUSPECT].sum(axis=0), total(present), absent[SUSPECT].sum(axis=0), total(absent)
    )
    dprime, criterion = dprime_and_criterion(hit, false_id)
    ppg = probability_of_guilt(base_rate, hit, false_id)
    return {"dprime": dprime, "criterion": criterion, "diagnosticity": hit / false_id, "ppg": ppg}


def _roc(tables: Tables, points: np.ndarray) -> Values:
    hits, false_ids = roc_rates(tables, points)
    slope, intercept = zroc_line(hits, false_ids)
    return {
        "roc_hit": hits,
        "roc_false_id": false_ids,
        "dpp": define.deviation_from_perfect(hits, false_ids),
        "zroc_slope": slope,
        "zroc_intercept": intercept,
    }


def right_and_wrong(tables: Tables, present: float = 1, absent: float = 1) -> Values:
    """For each suffix in CALIBRATED, the correct and the mistaken responses by bin, with targets weighted.

    Choosers are as in Brewer and Wells (2006): IDs of the culprit against every target-absent pick.
    """
    guilty = tables[PRESENT][:, :-1] * present
    innocent = tables[ABSENT][:, :-1] * absent
    return {
        "": np.stack([guilty[SUSPECT], innocent[SUSPECT]]),
        "_choosers": np.stack([guilty[SUSPECT], innocent[SUSPECT] + innocent[FILLER]]),
        "_rejections": np.stack([innocent[REJECT], guilty[REJECT]]),
    }


def mean_confidence(condition: Condition) -> Values:
    """For each suffix in CALIBRATED, each bin's mean confidence as a probability."""
    sums, responses = map(right_and_wrong, (condition.confidence, condition.sample.recorded))
    means = {suffix: ratio(sums[suffix].sum(axis=0), responses[suffix].sum(axis=0)) for suffix in sums}
    return {suffix: np.where(np.isfinite(mean), mean, np.nan) for suffix, mean in means.items()}
