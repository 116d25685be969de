"""Every measure of one condition, by name."""

import numpy as np

from sdtlab.inference.rates import dprime_and_criterion, ratio, usable_rates, zroc_line
from sdtlab.lineups.bayes_rule import probability_of_guilt
from sdtlab.lineups.counts import ABSENT, FILLER, PRESENT, REJECT, SUSPECT, UNKNOWN
from sdtlab.lineups.measures import definitions as define
from sdtlab.lineups.measures.conditions import Condition
from sdtlab.lineups.measures.samples import Sample, Tables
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


def has_both_targets(tables: Tables) -> bool:
    """Whether guilty and innocent suspects can be set against each other."""
    return PRESENT in tables and ABSENT in tables


def total(table: Floats) -> Floats:
    """The number of lineups. Rounding undoes the error of splitting picks into nths."""
    return np.rint(table.sum(axis=(0, 1)))


def roc_points(observed: Tables) -> np.ndarray:
    """Which ROC steps hold any suspect ID. The last point, the overall rates, stands when none does."""
    steps = define.surest_first(observed[PRESENT][SUSPECT] + observed[ABSENT][SUSPECT])[:, 0]
    return np.flatnonzero(steps) if steps.any() else np.array([len(steps) - 1])


def roc_rates(tables: Tables, points: np.ndarray) -> list[Floats]:
    """H and F at these points of the ROC."""
    to_the_end = np.append(points[:-1], -1)  # a response may be placed in a bin that nobody used
    return [ratio(define.roc_counts(tables[t])[to_the_end], total(tables[t])) for t in (PRESENT, ABSENT)]


def measure(condition: Condition, tables: Tables, timed: Tables | None, base_rate: float) -> Values:
    """All but the partial AUC, whose limit is shared among conditions."""
    rates = {target: ratio(table, total(table)) for target, table in tables.items()}
    overall = {target: ratio(table.sum(axis=1), total(table)) for target, table in tables.items()}
    values = {name: rate for t in tables for name, rate in zip(RATES[t], overall[t], strict=True)}
    values["choosing_rate"] = np.mean([rates[:REJECT].sum(axis=0) for rates in overall.values()], axis=0)
    if UNKNOWN in tables:
        values["suspect_share"] = ratio(tables[UNKNOWN][SUSPECT], tables[UNKNOWN][:REJECT].sum(axis=0))
    if not has_both_targets(tables):
        return values
    observed = condition.sample.observed()
    guilty, innocent = rates[PRESENT], rates[ABSENT]
    values["choosing_rate_absent"] = overall[ABSENT][:REJECT].sum(axis=0)
    values |= zip(PPGS, probability_of_guilt(base_rate, overall[PRESENT], overall[ABSENT]), strict=True)
    values |= _single_point(tables, base_rate) | _roc(tables, roc_points(observed))
    values["cac"] = probability_of_guilt(base_rate, guilty, innocent)
    if timed:
        by_time = (ratio(timed[target], total(timed[target])) for target in (PRESENT, ABSENT))
        values["rac"] = probability_of_guilt(base_rate, *by_time)
    steps = define.full_roc_steps(guilty), define.full_roc_steps(innocent)
    values["full_auc"] = define.full_auc(*steps)
    values["information_gain"] = values["ppg"] - base_rate
    values["eig"] = define.expected_information_gain(overall[PRESENT], overall[ABSENT], base_rate)
    if not condition.confidence:
        return values
    information = define.expected_information_gain(*steps, base_rate)
    noise = _chance_information(condition.sample, base_rate)
    values["eig_confidence"] = np.maximum(information - noise, 0)
    return values | _calibration(condition, rates, base_rate)


def _chance_information(sample: Sample, base_rate: float) -> float:
    """The bits that confidence would add to these data if it were unrelated to guilt."""
    guilty, innocent = (table.sum(axis=(1, 2)) / table.sum() for table in sample.recorded.values())
    return sum(
        define.chance_information(
            sample.answers[PRESENT][response, :-1, 0],
            sample.answers[ABSENT][response, :-1, 0],
            (base_rate * guilty[response], (1 - base_rate) * innocent[response]),
        )
        for response in {SUSPECT, FILLER, REJECT} - sample.ignored
    )


def _single_point(tables: Tables, base_rate: float) -> Values:
    present, absent = tables[PRESENT], tables[ABSENT]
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


def right_and_wrong(tables: Tables, present: Floats | float = 1, absent: Floats | float = 1) -> list[Floats]:
    """For each of CALIBRATED, the correct and the mistaken responses by bin, with targets weighted.

    Choosers are as in Brewer and Wells (2006): IDs of the culprit against every target-absent pick.
    """
    guilty, innocent = tables[PRESENT][:, :-1] * present, tables[ABSENT][:, :-1] * absent
    return [
        np.stack([guilty[SUSPECT], innocent[SUSPECT]]),
        np.stack([guilty[SUSPECT], innocent[SUSPECT] + innocent[FILLER]]),
        np.stack([innocent[REJECT], guilty[REJECT]]),
    ]


def mean_confidence(condition: Condition) -> list[Floats]:
    """For each of CALIBRATED, each bin's mean confidence as a probability."""
    pairs = zip(
        right_and_wrong(condition.confidence), right_and_wrong(condition.sample.recorded), strict=True
    )
    means = [ratio(sums.sum(axis=0), responses.sum(axis=0)) for sums, responses in pairs]
    return [np.where(np.isfinite(mean), mean, np.nan) for mean in means]


def _calibration(condition: Condition, rates: Tables, base_rate: float) -> Values:
    sample, weights = condition.sample, (base_rate, 1 - base_rate)
    observed = {target: table / total(table) for target, table in sample.observed().items()}
    answers = right_and_wrong(sample.answers)
    answers[1][1] = sample.counts.rated[:, ABSENT, :REJECT].sum(axis=(0, 1))[:, None]  # each pick once
    kinds = zip(
        CALIBRATED.values(),
        right_and_wrong(rates, *weights),
        right_and_wrong(observed, *weights),
        answers,
        mean_confidence(condition),
        strict=True,
    )
    values: Values = {}
    for suffix, (right, wrong), weighted, counted, confidence in kinds:
        if suffix == CALIBRATED["choosers"] and sample.ignored & {SUSPECT, FILLER}:
            continue
        accuracy = ratio(weighted[0].sum(), weighted.sum()).item()
        chance = define.chance_nri(counted[0, :, 0], counted[1, :, 0], accuracy)
        stated = confidence if np.isnan(confidence).all() else np.nan_to_num(confidence)
        values |= zip(
            (name + suffix for name in CALIBRATIONS),
            define.calibration(right, wrong, stated, chance),
            strict=True,
        )
        values[f"nri_terms{suffix}"] = define.nri_terms(right, wrong)
        values[f"chance_nri{suffix}"] = np.full(right.shape[-1], chance)
    return values
