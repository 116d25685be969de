"""Starting values, for any rule: plausible signals, with the criteria that give the observed pick rates."""

import functools

import numpy as np

from sdtlab.lineups.counts import PRESENT, UNKNOWN
from sdtlab.lineups.models.building import LineupModel
from sdtlab.lineups.models.layout import CriteriaSet, Multinomial
from sdtlab.lineups.models.parameters import qualified
from sdtlab.lineups.rules.probabilities import response_probabilities
from sdtlab.lineups.rules.rule import Rule
from sdtlab.numerics.compiler import Floats

_POINTS = 101
_USUAL = {"sigma": 1.0, "innocent_sigma": 1.0, "innocent_mu": 0.0, "shared_variance": 0.2}
_USUAL |= {"own_variance": 0.8, "innocent_own_variance": 0.8}
_GUILT_KNOWN: tuple[dict[str, float], ...] = (
    {"mu": 1.5},
    {"mu": 0.5, "sigma": 1.5, "own_variance": 1.5, "shared_variance": 0.6, "innocent_mu": 0.5},
    {"mu": 2.5, "sigma": 0.6, "own_variance": 0.3, "shared_variance": 0.02},
)
_GUILT_UNKNOWN: tuple[dict[str, float], ...] = (
    {"base_rate": 0.5, "mu": 2.0},
    {"base_rate": 0.9, "mu": 0.5},
    {"base_rate": 0.001, "mu": 5.0},
    {"base_rate": 0.4, "mu": 4.5},
    {"base_rate": 0.01, "mu": 3.0},
)
_STRONGLY_CORRELATED = {"shared_variance": 0.85, "own_variance": 0.15, "innocent_own_variance": 0.15}
_THRESHOLDS: tuple[dict[str, float], ...] = (
    {"dP": 0.3, "dA": 0.1, "b": 0.05, "g": 0.5},
    {"dP": 0.6, "dA": 0.6, "b": 0.3, "g": 0.8},
)


def starting_values(built: LineupModel, tables: Floats | None = None, near: Floats | None = None) -> Floats:
    """Starts by table, start and parameter, for ``tables`` of the model's cells or for its own counts.

    The first start takes everything but its criteria from ``near``, if that is given.
    """
    counts = np.atleast_2d(built.counts if tables is None else tables)
    guesses = _GUILT_UNKNOWN if "base_rate" in built.kinds else _GUILT_KNOWN
    guesses = guesses if built.rule.uses_confidence else _THRESHOLDS
    if "shared_variance" in built.kinds:
        guesses += tuple(guess | _STRONGLY_CORRELATED for guess in guesses)
    usual = _USUAL | {name: own.usual for name, own in built.own_parameters.items()}
    values = [[(usual | guess).get(kind, 0.0) for kind in built.kinds] for guess in guesses]
    points = np.clip(
        np.vstack(values if near is None else [near, *values]), built.model.lower, built.model.upper
    )
    starts = np.repeat(points[None], len(counts), axis=0)
    if built.rule.uses_confidence:
        for slots, sets in _sets_by_slots(built).items():
            rates = _pick_rates(built, counts, sets)
            for number, point in enumerate(points):
                grid, predicted = _predicted_rates(built, point, sets)
                criteria = np.interp(-rates, -predicted, grid)
                starts[:, number, slots] = _as_parameters(built, criteria)
    return starts


def _sets_by_slots(built: LineupModel) -> dict[tuple[int, ...], list[CriteriaSet]]:
    """Sets of criteria that are shared have the same slots."""
    sets: dict[tuple[int, ...], list[CriteriaSet]] = {}
    for each in built.criteria_sets:
        highest = built.reported[each.condition][qualified(each.names[-1], size=each.size)]
        sets.setdefault(tuple(highest.weights), []).append(each)
    return sets


def _uses(built: LineupModel, block: Multinomial, sets: list[CriteriaSet]) -> bool:
    return any(each.applies_to(block.condition, built.size_of(block)) for each in sets)


def _pick_rates(built: LineupModel, counts: Floats, sets: list[CriteriaSet]) -> Floats:
    """The share of responses above each criterion, nudged so that no level is empty."""
    levels = len(sets[0].names) + 1
    spread = np.zeros((len(built.cells), levels))
    used = np.array([_uses(built, block, sets) for block in built.blocks])[built.model.multinomial]
    for row, (_, cell), is_used in zip(spread, built.cells, used, strict=True):
        if is_used:
            row[cell.low : cell.high] = 1 / (cell.high - cell.low)
    above = np.cumsum(spread[:, ::-1], axis=1)[:, ::-1]
    totals = counts @ above + 0.25 * np.arange(levels, 0, -1)
    return totals[:, 1:] / totals[:, :1]


def _predicted_rates(built: LineupModel, theta: Floats, sets: list[CriteriaSet]) -> tuple[Floats, Floats]:
    """A grid of criteria, and the share of these sets' lineups with a pick above each."""
    reported, tables = built.reported[sets[0].condition], list(built.conditions.values())
    rule = built.rules[sets[0].condition]
    mu, base_rate, shared_variance = (
        float(theta[[*reported[kind].weights]].sum()) if kind in reported else 0.0
        for kind in ("mu", "base_rate", "shared_sd")
    )
    guilty_shares, picks, total = {PRESENT: 1.0, UNKNOWN: base_rate}, np.zeros(_POINTS), 0.0
    for block in built.blocks:
        if _uses(built, block, sets):
            counts, share = tables[block.condition], guilty_shares.get(block.target, 0.0)
            size, trials = counts.strata[block.stratum].size, counts.cells[block.stratum, block.target].sum()
            guilty, innocent = (_picks_above(rule, size, mean, shared_variance) for mean in (mu, 0.0))
            picks, total = picks + trials * (share * guilty + (1 - share) * innocent), total + trials
    return _grid(rule), picks / total


@functools.cache
def _grid(rule: Rule) -> Floats:
    low, high = rule.criterion_range
    return 0.6 * np.linspace(min(low, -5.0), high, _POINTS)


@functools.lru_cache(maxsize=1024)
def _picks_above(rule: Rule, size: int, mu: float, shared_variance: float = 0.0) -> Floats:
    """A(c) along the grid. Where order matters that depends on c1 too, so take the chance that any pass c."""
    if rule.uses_positions and size > 1:
        return 1 - (1 - _picks_above(rule, 1, mu)) * (1 - _picks_above(rule, 1, 0.0)) ** (size - 1)
    responses = response_probabilities(rule.name, size, _grid(rule), mu=mu, shared_sd=shared_variance**0.5)
    return np.cumsum((responses.suspect + responses.filler)[::-1])[::-1]


def _as_parameters(built: LineupModel, criteria: Floats) -> Floats:
    if "a" not in built.kinds:
        return np.diff(criteria, axis=1, prepend=0.0)
    gamma = built.scales[0].gamma  # the line through c1 and the top criterion leaves no response impossible
    low = min(built.scales[0].first_pick_edge, len(gamma) - 1) - 1
    a = (criteria[:, -1] - criteria[:, low]) / (gamma[-1] - gamma[low])
    return np.column_stack([a, criteria[:, low] - a * gamma[low]])
