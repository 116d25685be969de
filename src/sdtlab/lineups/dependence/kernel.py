"""The loops of ``joint.py``. Every array has the draws of the parameters last, so that they run side by side.

Rates are indexed by effect u, response and draw. With m fillers, and the suspect's signal distributed as F,
the max rule gives these chances of a pick above the criterion c:

    suspect: 1 - F(c) - T(c),    filler: F(c)(1 - Φ(c)^m) + T(c),    T(c) = ∫_c f(x)(1 - Φ(x)^m) dx.

The effect only moves f, so all effects share the nodes of T.
"""

import math

import numpy as np
from numba import types

from sdtlab.numerics.compiler import (
    CUBE,
    INDEX_MATRIX,
    INDICES,
    MATRIX,
    VECTOR,
    Floats,
    Integers,
    entry,
    inlined,
)
from sdtlab.numerics.elementary import exp, log
from sdtlab.numerics.normal import cdf_and_pdf, pdf

LEAST_RATE = 1e-14  # below this, a rate is the rounding error of its integral
SCRATCH_ROWS = 4
_ORDER = 4
_NODES, _WEIGHTS = (np.polynomial.legendre.leggauss(_ORDER) + np.array([[1.0], [0.0]])) / 2  # on [0, 1]
_FARTHEST = 30.0  # SDs from the suspect's mean, beyond which a density would overflow as it is moved
_MOST_RAKINGS = 40
_RAKED = 1e-4
_LEAST_PROBABILITY = 1e-300


@inlined
def _fillers_below(x: float, fillers: int) -> float:
    return exp(fillers * log(cdf_and_pdf(x)[0]))


@entry(types.void(types.int64, MATRIX, INDICES, VECTOR, VECTOR, VECTOR, CUBE, MATRIX))
def fill_rates(
    fillers: int, edges: Floats, panels: Integers, mu: Floats, sd: Floats, shift: Floats, rates: Floats,
    scratch: Floats,
) -> None:  # fmt: skip
    """Fill ``rates``, which start at 0, for signals that are N(μ + i·shift·sd, sd²) at effects i around 0.

    ``edges`` are the criteria and then the end of T's integral, and so many ``panels`` lie between each two.
    """
    bins = len(panels)
    middle = len(rates) // 2
    draws = len(mu)
    rising, falling, growth, decay = scratch[0], scratch[1], scratch[2], scratch[3]
    for k in range(bins):
        low, high = edges[k], edges[k + 1]
        for node in range(panels[k] * _ORDER):
            place = (node // _ORDER + _NODES[node % _ORDER]) / panels[k]
            weight = _WEIGHTS[node % _ORDER] / panels[k]
            for d in range(draws):
                x = low[d] + place * (high[d] - low[d])
                falling[d] = min(max((x - mu[d]) / sd[d], -_FARTHEST), _FARTHEST)
                rising[d] = weight * (high[d] - low[d]) * (1 - _fillers_below(x, fillers))
            beaten = rates[middle, bins + k]
            for d in range(draws):
                growth[d] = exp(falling[d] * shift[d])
                decay[d] = 1 / growth[d]
                rising[d] = falling[d] = rising[d] * pdf(falling[d])
                beaten[d] += rising[d]
            # φ(z - is) is φ(z)·exp(zs)^i times a factor without z, which is applied below.
            for i in range(1, middle + 1):
                above, below = rates[middle + i, bins + k], rates[middle - i, bins + k]
                for d in range(draws):
                    rising[d] *= growth[d]
                    above[d] += rising[d]
                    falling[d] *= decay[d]
                    below[d] += falling[d]

    factor = scratch[0]
    for effect in range(len(rates)):
        for d in range(draws):
            factor[d] = exp(-0.5 * ((effect - middle) * shift[d]) ** 2) / sd[d]
        for k in range(bins):
            beaten = rates[effect, bins + k]
            for d in range(draws):
                beaten[d] *= factor[d]

    # From the top criterion down. Until the end, the last response holds 1 - F at the criterion above.
    fillers_above, fillers_passed, distance = scratch[0], scratch[1], scratch[2]
    for k in range(bins - 1, -1, -1):
        criterion = edges[k]
        for d in range(draws):
            fillers_passed[d] = fillers_above[d] if k < bins - 1 else 0.0
            fillers_above[d] = 1 - _fillers_below(criterion[d], fillers)
            distance[d] = (criterion[d] - mu[d]) / sd[d]
        for effect in range(len(rates)):
            suspect, filler, passed = rates[effect, k], rates[effect, bins + k], rates[effect, 2 * bins]
            for d in range(draws):
                beaten_here = filler[d]
                passing = cdf_and_pdf((effect - middle) * shift[d] - distance[d])[0]
                in_bin = (1 - passing) * fillers_above[d] - (1 - passed[d]) * fillers_passed[d] + beaten_here
                suspect[d] = max(passing - passed[d] - beaten_here, LEAST_RATE)
                filler[d] = max(in_bin, LEAST_RATE)
                passed[d] = passing
    for effect in range(len(rates)):
        rejection = rates[effect, 2 * bins]
        for d in range(draws):
            rejection[d] = max((1 - rejection[d]) * (1 - fillers_above[d]), LEAST_RATE)


@entry(types.void(CUBE, VECTOR, MATRIX, CUBE, MATRIX, MATRIX))
def rake(
    rates: Floats, weights: Floats, wanted: Floats, raked: Floats, multipliers: Floats, sums: Floats
) -> None:
    """Iterative proportional fitting, from ``multipliers`` of 1. ``sums`` has a row more than they do."""
    effects, responses, draws = rates.shape
    total = sums[responses]
    is_last = False
    for done in range(_MOST_RAKINGS + 1):
        for response in range(responses):
            for d in range(draws):
                sums[response, d] = 0.0
        for effect in range(effects):
            for d in range(draws):
                total[d] = 0.0
            for response in range(responses):
                rate, multiplier = rates[effect, response], multipliers[response]
                for d in range(draws):
                    total[d] += rate[d] * multiplier[d]
            for d in range(draws):
                total[d] = 1 / total[d]
            weight = weights[effect]
            for response in range(responses):
                rate, multiplier = rates[effect, response], multipliers[response]
                marginal, result = sums[response], raked[effect, response]
                if is_last:
                    for d in range(draws):
                        result[d] = rate[d] * multiplier[d] * total[d]
                else:
                    for d in range(draws):
                        marginal[d] += weight * rate[d] * total[d]
        if is_last:
            return
        unsettled = 0
        for response in range(responses):
            marginal, multiplier, target = sums[response], multipliers[response], wanted[response]
            for d in range(draws):
                unsettled += math.fabs(marginal[d] * multiplier[d] - target[d]) > _RAKED * target[d]
                multiplier[d] = target[d] / marginal[d]
        is_last = unsettled == 0 or done == _MOST_RAKINGS - 1


@entry(types.void(CUBE, VECTOR, INDEX_MATRIX, MATRIX, VECTOR))
def fill_log_probabilities(
    rates: Floats, weights: Floats, cases: Integers, logs: Floats, term: Floats
) -> None:
    """Fill ``logs``, which start at 0, by case and draw. A row of ``cases`` counts each response."""
    effects, responses, draws = rates.shape
    for case in range(len(cases)):
        total = logs[case]
        for effect in range(effects):
            weight = weights[effect]
            for d in range(draws):
                term[d] = weight
            for response in range(responses):
                rate = rates[effect, response]
                for _ in range(cases[case, response]):
                    for d in range(draws):
                        term[d] *= rate[d]
            for d in range(draws):
                total[d] += term[d]
        for d in range(draws):
            total[d] = log(total[d] + _LEAST_PROBABILITY)
