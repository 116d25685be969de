"""Which parameters each condition's lineups use. One that could have no effect gets no slot in θ."""

from itertools import pairwise
from typing import Any

import numpy as np

from sdtlab.errors import InputError
from sdtlab.lineups.counts import ABSENT, Counts
from sdtlab.lineups.models.layout import CriteriaSet
from sdtlab.lineups.models.parameters import LEAST_OWN_VARIANCE, RANGES, Parameters
from sdtlab.lineups.rules.records import MOST_EDGES, MOST_OWN, NO_SLOT
from sdtlab.lineups.rules.rule import Rule
from sdtlab.lineups.rules.two_high_threshold import PARAMETERS

Fields = dict[str, Any]  # of a LINEUP record
_FILLER = {"sigma": 1.0, "innocent_mu": 0.0, "innocent_sigma": 1.0}
_LOWEST_SHOWUP_CRITERION = -8.0


def has_innocent_suspect(counts: Counts) -> bool:
    """Whether an innocent suspect stands among fillers, and so can be told from them."""
    innocent = counts.trials[:, ABSENT:].sum(axis=1)
    return any(s.designated and s.size > 1 and seen for s, seen in zip(counts.strata, innocent, strict=True))


def threshold_slots(parameters: Parameters, counts: Counts, condition: int, b_elsewhere: bool) -> Fields:
    """dP, dA, b and g. Bias towards the suspect shows only beside fillers, here or where it is shared."""
    biased = has_innocent_suspect(counts) or b_elsewhere or parameters.fixed("b", condition) is not None
    used = [kind for kind in PARAMETERS if kind != "b" or biased]
    slots = [parameters.plain(k, condition, (0.0, 1.0)) if k in used else NO_SLOT for k in PARAMETERS]
    return {"threshold_slot": slots}


def signal_slots(
    parameters: Parameters, rule: Rule, counts: Counts, condition: int, correlated: bool
) -> Fields:
    """The base rate, and the suspects' means and spreads."""
    fields: Fields = {}
    if not counts.guilt_known:
        fields["base_rate_slot"] = parameters.plain("base_rate", condition)
    designated = has_innocent_suspect(counts)
    wanted = [
        kind
        for kind, default in _FILLER.items()
        if (designated or kind == "sigma")
        and (kind in parameters.structure.free or parameters.fixed(kind, condition) not in (None, default))
    ]
    mu = parameters.plain("mu", condition)
    fields["mu_slot"] = mu, parameters.plain("innocent_mu", condition) if "innocent_mu" in wanted else NO_SLOT
    own = [parameters.plain(each.name, condition, each.range) for each in rule.parameters]
    fields["own_slot"] = own + [NO_SLOT] * (MOST_OWN - len(own))
    return fields | _spreads(parameters, condition, wanted, correlated)


def _spreads(parameters: Parameters, condition: int, wanted: list[str], correlated: bool) -> Fields:
    """Under correlation σ must exceed the shared SD, so the variance that is not shared is estimated."""
    kinds = ("sigma", "innocent_sigma")
    own = [k for k in kinds if correlated and k in wanted and parameters.fixed(k, condition) is None]
    plain = [parameters.plain(k, condition) if k in wanted and k not in own else NO_SLOT for k in kinds]
    if not correlated:
        return {"sigma_slot": plain}
    low, high = np.square(parameters.range("shared_sd", condition))
    room = min(parameters.fixed(kind, condition) or 1.0 for kind in kinds) ** 2 - LEAST_OWN_VARIANCE + 1e-12
    if low > room:
        raise InputError("shared_sd must stay clearly below every sigma. Fix them further apart.", "fix")
    shared = parameters.slot("shared_variance", condition, (low, min(high, room)), "shared_sd")
    slots, bounds = dict.fromkeys(kinds, NO_SLOT), (LEAST_OWN_VARIANCE, RANGES["sigma"][1] ** 2)
    for kind in own:
        slots[kind] = parameters.slot(kind.replace("sigma", "own_variance"), condition, bounds, kind)
        parameters.report(kind, condition, {slots[kind]: 1.0, shared: 1.0}, root=True)
    parameters.report("shared_sd", condition, {shared: 1.0}, root=True)
    return {
        "sigma_slot": plain,
        "shared_variance_slot": shared,
        "unshared_variance_slot": list(slots.values()),
    }


def criterion_slots(parameters: Parameters, rule: Rule, criteria: CriteriaSet, showups: bool) -> Fields:
    """Criteria on a line, or else the lowest and the gaps above it, which bounds alone keep in order."""
    condition, size, scale, names = criteria
    parameters = parameters.of_size(size)
    low, high = rule.criterion_range
    fields = {"criteria": len(names), "first_pick_edge": scale.first_pick_edge}
    low = min(low, _LOWEST_SHOWUP_CRITERION) if showups else low
    if parameters.structure.linear_criteria and len(names) > 1:
        a, b = parameters.plain("a", condition), parameters.plain("b", condition, (low, high))
        for name, gamma in zip(names, scale.gamma.tolist(), strict=True):
            parameters.report(name, condition, {a: gamma, b: 1.0}, "criteria")
        return fields | {"criteria_slot": b, "spacing_slot": a, "gamma": np.resize(scale.gamma, MOST_EDGES)}
    lowest = parameters.range(names[0], condition, (low, high))
    slots = [parameters.slot(names[0], condition, lowest, "criteria")]
    for below, above in pairwise(names):
        gap = _gap_range(parameters, below, above, condition, high)
        slots.append(parameters.slot(f"{above}-{below}", condition, gap, "criteria"))
    for k, name in enumerate(names):
        parameters.report(name, condition, dict.fromkeys(slots[: k + 1], 1.0), "criteria")
    return fields | {"criteria_slot": slots[0]}


def _gap_range(
    parameters: Parameters, below: str, above: str, condition: int, most: float
) -> tuple[float, float]:
    lower, upper = parameters.fixed(below, condition), parameters.fixed(above, condition)
    if upper is None:
        return 0.0, most
    if lower is None or lower >= upper:
        raise InputError(f"To fix {above}, fix {below} too, at a lower value.", "fix")
    return upper - lower, upper - lower
