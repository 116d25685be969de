"""Each measure's formula.

A *table* holds one target's lineups by response and bin, as in ``Counts``, with sizes pooled. Any further
axes run over resamples, so one call serves the data and all their resamples. What is undefined is NaN.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import gammaln, ndtr, ndtri

from sdtlab.inference.rates import ratio
from sdtlab.lineups.counts import FILLER, REJECT, SUSPECT
from sdtlab.numerics.compiler import Floats


def surest_first(by_bin: Floats) -> Floats:
    """Bins from surest to least sure, and then responses without a confidence."""
    return np.concatenate([by_bin[-2::-1], by_bin[-1:]])


def roc_counts(table: Floats) -> Floats:
    """Suspect IDs, cumulated from the highest confidence down."""
    return running_total(surest_first(table[SUSPECT]))


def full_roc_steps(table: Floats) -> Floats:
    """Every cell, from most to least incriminating (Smith, Yang & Wells 2020).

    The order is fixed in advance: suspect IDs from the surest, then filler picks and rejections from the
    least sure. Ordering cells by their observed diagnosticity would inflate the area.
    """
    return np.concatenate(
        [surest_first(table[SUSPECT]), *(surest_first(table[r])[::-1] for r in (FILLER, REJECT))]
    )


def running_total(steps: Floats) -> Floats:
    """``cumsum`` along the first axis, which NumPy's own does several times slower."""
    totals = steps.astype(float)
    for k in range(1, len(totals)):
        totals[k] += totals[k - 1]
    return totals


def partial_auc(hits: Floats, false_ids: Floats, limit: Floats | float) -> Floats:
    """Trapezoids from (0, 0) to a false-ID limit, interpolated there and never extrapolated."""
    area, last_hit, last_false = np.zeros_like(hits[0]), 0.0, 0.0
    for hit, false_id in zip(hits, false_ids, strict=True):
        width = np.maximum(np.minimum(false_id, limit) - last_false, 0)
        share_of_step = width / np.maximum(false_id - last_false, np.finfo(area.dtype).tiny)
        area += width * (last_hit + 0.5 * share_of_step * (hit - last_hit))
        last_hit, last_false = hit, false_id
    return area


def bowing_slack(first: Sequence[Floats], second: Sequence[Floats], limit: float) -> Floats:
    """How much lower and higher a difference in partial AUC is if the ROCs bow up to their first points.

    Each ROC is its hit rates and its false-ID rates. The bow counts only when the limit falls short of a
    first point: a straight line from the origin would then give the smaller area to the condition whose
    witnesses merely chose more readily.
    """
    points = [(hits.flat[0], false_ids.flat[0]) for hits, false_ids in (first, second)]
    if all(false_id <= limit + 1e-12 for _, false_id in points):
        return np.zeros(2)
    gain = _area_above_chord(*points[0], limit) - _area_above_chord(*points[1], limit)
    return np.maximum([-gain, gain], 0)


def _area_above_chord(hit: float, false_id: float, limit: float) -> float:
    """The area, up to the limit, between the equal-variance ROC through a point and the line to it."""
    if not (0 < hit < 1 and 0 < false_id < 1):
        return 0.0
    rates = min(limit, false_id) * (np.arange(200) + 0.5) / 200
    curve = ndtr(ndtri(hit) - ndtri(false_id) + ndtri(rates))
    return float(np.mean(curve - rates * hit / false_id) * min(limit, false_id))


def full_auc(guilty: Floats, innocent: Floats) -> Floats:
    """The area under steps that reach (1, 1)."""
    return (innocent * (running_total(guilty) - guilty / 2)).sum(axis=0)


def deviation_from_perfect(hits: Floats, false_ids: Floats) -> Floats:
    """The mean of (1-H) + F over the ROC's points."""
    return (1 - hits + false_ids).mean(axis=0)


def expected_information_gain(guilty: Floats, innocent: Floats, base_rate: float) -> Floats:
    """The mutual information of guilt and response in bits, from the rate of each response."""
    overall = base_rate * guilty + (1 - base_rate) * innocent
    return np.maximum(
        _entropy(overall) - base_rate * _entropy(guilty) - (1 - base_rate) * _entropy(innocent), 0
    )


def chance_information(guilty: Floats, innocent: Floats, base_rate: float) -> float:
    """The bits that noise adds to the information in these counts by response (Miller and Madow)."""
    responses = np.count_nonzero(guilty + innocent)
    noise = base_rate * (1 - base_rate) * (1 / guilty.sum() + 1 / innocent.sum())
    return float((responses - 1) * noise / (2 * np.log(2)))


def _entropy(rates: Floats) -> Floats:
    return -(rates * np.log2(np.maximum(rates, 1e-300))).sum(axis=0)


def calibration(right: Floats, wrong: Floats, confidence: Floats, chance: float) -> tuple[Floats, ...]:
    """C, over/underconfidence and ANDI.

    ``right`` and ``wrong`` are in proportion to the correct and mistaken responses in each bin,
    ``confidence`` is each bin's mean as a probability, and ``chance`` is from ``chance_nri``.
    """
    both = right + wrong
    share, accuracy = ratio(both, both.sum(axis=0)), right / np.maximum(both, 1e-300)
    mean_accuracy = ratio(right.sum(axis=0), both.sum(axis=0))
    excess = confidence - accuracy
    variance = mean_accuracy * (1 - mean_accuracy)
    nri = (share * (accuracy - mean_accuracy) ** 2).sum(axis=0) / np.where(variance > 0, variance, np.nan)
    andi = ratio(nri - chance, 1 - chance)
    return (share * excess**2).sum(axis=0), (share * excess).sum(axis=0), andi


def chance_nri(right: Floats, wrong: Floats, accuracy: float) -> float:
    """The NRI that noise alone gives to these counts by bin.

    ANDI's usual (J - 1)/N holds when every response has the same weight. Here the two kinds are weighted to
    have this overall ``accuracy``, so the mean is taken over all shufflings of the responses, in which a
    bin's number of right ones is hypergeometric. The factor (N - 1)/N makes the two agree at equal weights.
    """
    rights, wrongs, sizes = np.rint(right.sum()), np.rint(wrong.sum()), np.rint(right + wrong)
    responses = rights + wrongs
    if not (rights and wrongs and 0 < accuracy < 1) or sizes.max() in (1, responses):
        return np.nan
    expected = 0.0
    for size, bins in zip(*np.unique(sizes[sizes > 0], return_counts=True), strict=True):
        middle, reach = round(size * rights / responses), 4 * int(np.sqrt(size)) + 4
        k = np.arange(max(size - wrongs, middle - reach, 0), min(size, rights, middle + reach) + 1)
        log_p = -gammaln([k + 1, rights - k + 1, size - k + 1, wrongs - size + k + 1]).sum(axis=0)
        of_right, of_wrong = k / rights, (size - k) / wrongs
        terms = (of_right - of_wrong) ** 2 / (accuracy * of_right + (1 - accuracy) * of_wrong)
        expected += bins * np.average(terms, weights=np.exp(log_p - log_p.max()))
    at_chance = accuracy * (1 - accuracy) * expected * (responses - 1) / responses
    return float(at_chance * _weight_in_noisy_bins(right, wrong, accuracy))


def _weight_in_noisy_bins(right: Floats, wrong: Floats, accuracy: float) -> float:
    """How much heavier the responses are where accuracy is uncertain than they are overall.

    A bin's noise grows with the weight of its rarer kind of response. Each bin's accuracy is taken from a
    straight line through the shares of right responses, so that noise does not raise this factor too. It is
    1 with equal weights, and when confidence is unrelated to accuracy.
    """
    used = right + wrong > 0
    sizes, rank = (right + wrong)[used], np.arange(used.sum())
    offsets = rank - np.average(rank, weights=sizes)
    line = right.sum() / sizes.sum() + offsets * (offsets @ right[used]) / (offsets**2 @ sizes)
    share, of_right, of_wrong = line.clip(0.02, 0.98), accuracy / right.sum(), (1 - accuracy) / wrong.sum()
    by_bin = of_right * share / (of_right * share + of_wrong * (1 - share))
    weight = np.average(of_right * (1 - by_bin) + of_wrong * by_bin, weights=by_bin * (1 - by_bin))
    return float(weight / (of_right * (1 - accuracy) + of_wrong * accuracy))
