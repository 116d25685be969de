"""Small lineup studies written as counts, and each measure worked out from them the slow way."""

import math
from statistics import NormalDist

import numpy as np
import pandas as pd
from scipy import stats

from sdtlab import lineups

# Suspect IDs, filler picks and rejections, each at confidence 30, 60 and 90.
PRESENT = [[20, 45, 90], [25, 15, 10], [45, 30, 20]]
ABSENT = [[22, 14, 11], [60, 30, 13], [70, 80, 100]]
LEVELS = (30, 60, 90)
z = NormalDist().inv_cdf


def frame(present=PRESENT, absent=ABSENT, size=6, **columns):
    rows = [
        {"target": target, "response": response, "confidence": level, "lineup_size": size, "count": n}
        for target, table in (("present", present), ("absent", absent))
        for response, row in zip(("suspect", "filler", "reject"), table, strict=True)
        for level, n in zip(LEVELS, row, strict=True)
    ]
    return pd.DataFrame(rows).assign(**columns)


def read(*frames, **options):
    return lineups.read(pd.concat(frames, ignore_index=True), **{"scale": (0, 100), **options})


def area(hits, false_ids, limit):
    x, y = [0, *false_ids], [0, *hits]
    inside = [k for k in range(len(x)) if x[k] < limit]
    end = len(inside)
    return np.trapezoid(
        [*y[:end], np.interp(limit, x[end - 1 : end + 1], y[end - 1 : end + 1])], [*x[:end], limit]
    )


def roc(table):
    return np.cumsum(table[0][::-1]) / np.sum(table)


def information(guilty, innocent, p):
    return sum(
        prior * own * math.log2(own / (p * g + (1 - p) * i))
        for g, i in zip(guilty, innocent, strict=True)
        for prior, own in ((p, g), (1 - p, i))
        if own
    )


def shuffled_information(guilty, innocent, masses):
    """The mean bits in one response's confidence, over every way of dealing its counts into the bins."""
    n, mean = sum(guilty) + sum(innocent), 0
    share = masses[0] / sum(masses)
    for size in np.add(guilty, innocent):
        for k in range(max(size - sum(innocent), 0), min(size, sum(guilty)) + 1):
            bits = information([k / sum(guilty)], [(size - k) / sum(innocent)], share)
            mean += stats.hypergeom.pmf(k, n, sum(guilty), size) * bits
    return mean * sum(masses)


def shuffled_nri(right, wrong, accuracy):
    """The mean NRI, at this overall accuracy, over every way of dealing the responses into the bins."""
    n, mean = sum(right) + sum(wrong), 0
    for size in np.add(right, wrong):
        k = np.arange(size + 1)
        hits, errors = accuracy * k / sum(right), (1 - accuracy) * (size - k) / sum(wrong)
        squares = (hits + errors) * (hits / (hits + errors) - accuracy) ** 2
        mean += stats.hypergeom.pmf(k, n, sum(right), size) @ squares
    return mean / (accuracy * (1 - accuracy)) * (n - 1) / n


def noisy_weight(right, wrong, accuracy):
    """The weight of a response in the bins whose accuracy is uncertain, against that overall."""
    sizes, weights = np.add(right, wrong), np.array([(1 - accuracy) / sum(wrong), accuracy / sum(right)])
    line = np.polyval(np.polyfit(range(3), right / sizes, 1, w=np.sqrt(sizes)), range(3)).clip(0.02, 0.98)
    odds = line / (1 - line) * weights[1] / weights[0]
    by_bin = weights @ [odds, np.ones(3)] / (1 + odds)
    return np.average(by_bin, weights=odds / (1 + odds) ** 2) / (weights @ [accuracy, 1 - accuracy])


def slow_measures(present, absent, p, false_id_answers=None):
    guilty, innocent = np.divide(present, np.sum(present)), np.divide(absent, np.sum(absent))
    hits, false_ids = roc(present), roc(absent)
    h, f = hits[-1], false_ids[-1]
    guilt = p * guilty.sum(axis=1) / (p * guilty + (1 - p) * innocent).sum(axis=1)
    # The full AUC is the chance that a guilty suspect gets the more incriminating response.
    rank = np.array([[6, 7, 8], [5, 4, 3], [2, 1, 0]]).ravel()
    wins = (np.sign(rank[:, None] - rank) + 1) / 2
    weight = p * guilty[0] + (1 - p) * innocent[0]
    accuracy, share, confidence = p * guilty[0] / weight, weight / weight.sum(), np.array(LEVELS) / 100
    mean = share @ accuracy
    answers = present[0], false_id_answers or absent[0], mean
    chance = shuffled_nri(*answers) * noisy_weight(*answers)
    nri = share @ (accuracy - mean) ** 2 / (mean * (1 - mean))
    whole = [false_id_answers] * 2 + [absent[2]] if false_id_answers else absent
    masses = zip(p * guilty.sum(axis=1), (1 - p) * innocent.sum(axis=1), strict=True)
    noise = sum(map(shuffled_information, present, whole, masses))
    slope, intercept = np.polyfit(list(map(z, false_ids)), list(map(z, hits)), 1)
    return {
        "hit_rate": h,
        "false_id_rate": f,
        "filler_rate_present": guilty[1].sum(),
        "filler_rate_absent": innocent[1].sum(),
        "reject_rate_present": guilty[2].sum(),
        "reject_rate_absent": innocent[2].sum(),
        "choosing_rate": (guilty[:2].sum() + innocent[:2].sum()) / 2,
        "choosing_rate_absent": innocent[:2].sum(),
        "dprime": z(h) - z(f),
        "criterion": -(z(h) + z(f)) / 2,
        "diagnosticity": h / f,
        "pauc": area(hits, false_ids, f),
        "pauc_limit": f,
        "full_auc": guilty.ravel() @ wins @ innocent.ravel(),
        "dpp": np.mean(1 - hits + false_ids),
        **dict(zip(["ppg", "ppg_filler", "ppg_reject"], guilt, strict=True)),
        "information_gain": guilt[0] - p,
        "eig": information(guilty.sum(axis=1), innocent.sum(axis=1), p),
        "eig_confidence": max(information(guilty.ravel(), innocent.ravel(), p) - noise, 0),
        "calibration": share @ (confidence - accuracy) ** 2,
        "over_under": share @ confidence - mean,
        "andi": (nri - chance) / (1 - chance),
        "zroc_slope": slope,
        "zroc_intercept": intercept,
    }


def people(ability, lineups_each=40, seed=0, **columns):
    """A row for each person and response: each person's hit rate is their ability."""
    rng, frames = np.random.default_rng(seed), []
    for person, hit in enumerate(ability):
        hits, false_ids = rng.binomial(lineups_each, [hit, 0.2])
        present, absent = ([[0, 0, n], [0, 0, 0], [lineups_each - n, 0, 0]] for n in (hits, false_ids))
        frames.append(frame(present, absent, participant=person, **columns))
    return pd.concat(frames)
