"""The lineup likelihood of many units, as the kernel of a ``Family``.

The probabilities are the rules' own. A unit seldom uses every level of confidence, so a rule is asked
only about the criteria that bound the unit's responses.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sdtlab.inference.likelihood import KERNEL, Cells
from sdtlab.inference.priors import inverse_link
from sdtlab.lineups.rules.cells import fill_tails
from sdtlab.lineups.rules.records import (
    ANYONE_TAILS,
    EDGES,
    GUILTY,
    INNOCENT,
    LINEUP,
    NO_SLOT,
    OWN,
    SUSPECT_TAILS,
    TAIL,
    WORK_ROWS,
    Lineup,
    Suspect,
    Tails,
)
from sdtlab.lineups.rules.rows import (
    BASE_RATE,
    INNOCENT_MU,
    INNOCENT_SIGMA,
    MU,
    SHARED_SD,
    SIGMA,
    Units,
    lay_out,
    pull_back,
)
from sdtlab.numerics.compiler import Floats, Integers, entry_for_each, inlined, whole
from sdtlab.numerics.elementary import log
from sdtlab.numerics.rows import fill

_PLACE, _BY_SUSPECT, _BY_ANYONE, CELL_ROWS = range(
    WORK_ROWS, WORK_ROWS + 4
)  # further rows of cells.cell_work
_LEAST_P = 1e-12  # the rules' integrals are good to about this


class _Run(NamedTuple):
    """The cells of one unit in one kind of lineup."""

    unit: int
    first: int
    stop: int


class _Scratch(NamedTuple):
    """Views of the cells' scratch space, which would cost more than a run's arithmetic to make for each."""

    place: Integers  # of each edge, among those in use
    suspect: tuple[Tails, Tails]  # if guilty, and if innocent
    anyone: tuple[Tails, Tails]


@inlined
def _gather(lineup: Lineup, run: _Run, cells: Cells, units: Units, place: Integers, criteria: Floats) -> int:
    """List c1 and the criteria that bound the run's cells, note each edge's place, and count them."""
    top, count = lineup.criteria + 1, 0
    for edge in range(top):
        place[edge] = edge == lineup.first_pick_edge
    for m in range(run.first, run.stop):
        place[lineup.low[cells.outcome[m]]] = place[lineup.high[cells.outcome[m]]] = 1
    for edge in range(1, top):
        if place[edge]:
            criteria[count] = units.criteria[edge - 1, run.unit] + lineup.origin
            count += 1
            place[edge] = count
    place[0], place[top] = 0, count + 1
    return count


@inlined
def _share(lineup: Lineup, rows: Floats, unit: int, guilt: int) -> float:
    guilty = lineup.guilty_share if lineup.base_rate_slot == NO_SLOT else rows[BASE_RATE, unit]
    return guilty if guilt == GUILTY else 1 - guilty


@inlined
def _has_own_sd(lineup: Lineup, guilt: int) -> bool:
    return max(lineup.sigma_slot[guilt], lineup.unshared_variance_slot[guilt]) != NO_SLOT


@inlined
def _suspect(lineup: Lineup, units: Units, unit: int, guilt: int, own: Floats) -> Suspect:
    """With shared variance s² and own SD w against a filler's, σ² = s² + (1 - s²)w²."""
    rows = units.rows
    c1 = units.criteria[lineup.first_pick_edge - 1, unit] + lineup.origin
    own_mean, own_sd = lineup.mu_slot[guilt] != NO_SLOT, _has_own_sd(lineup, guilt)
    mu = rows[MU if guilt == GUILTY else INNOCENT_MU, unit] if own_mean else 0.0
    w = rows[SIGMA if guilt == GUILTY else INNOCENT_SIGMA, unit] if own_sd else 1.0
    if lineup.shared_variance_slot == NO_SLOT:
        return Suspect(mu, w, 0.0, not (own_mean or own_sd), c1, own)
    shared = rows[SHARED_SD, unit] ** 2
    return Suspect(mu, math.sqrt(shared + (1 - shared) * w * w), shared, not (own_mean or own_sd), c1, own)


@inlined
def _add_probabilities(
    lineup: Lineup, share: float, run: _Run, cells: Cells, place: Integers, suspect: Tails, anyone: Tails
) -> None:
    for m in range(run.first, run.stop):
        i = cells.outcome[m]
        low, high = np.uint32(place[lineup.low[i]]), np.uint32(place[lineup.high[i]])
        of_suspect = lineup.of_suspect[i] * (suspect[low].value - suspect[high].value)
        cells.log_p[m] += share * (
            of_suspect + lineup.of_anyone[i] * (anyone[low].value - anyone[high].value)
        )


@inlined
def _score(lineup: Lineup, run: _Run, cells: Cells, place: Integers) -> None:
    """Derivatives by S and A at each edge in use. ``log_p`` still holds plain probabilities."""
    p, by_suspect, by_anyone = cells.log_p, cells.cell_work[_BY_SUSPECT], cells.cell_work[_BY_ANYONE]
    for k in range(place[lineup.criteria + 1] + 1):
        by_suspect[k] = by_anyone[k] = 0.0
    for m in range(run.first, run.stop):
        i = cells.outcome[m]
        low, high = np.uint32(place[lineup.low[i]]), np.uint32(place[lineup.high[i]])
        p[m] = (0.0 if p[m] < 0 else p[m]) + _LEAST_P
        d_p = cells.trials[m] / p[m]
        by_suspect[low] += d_p * lineup.of_suspect[i]
        by_suspect[high] -= d_p * lineup.of_suspect[i]
        by_anyone[low] += d_p * lineup.of_anyone[i]
        by_anyone[high] -= d_p * lineup.of_anyone[i]


@inlined
def _add_derivatives(
    lineup: Lineup, guilt: int, run: _Run, cells: Cells, units: Units, place: Integers, suspect: Tails,
    anyone: Tails, d_own: Floats,
) -> None:  # fmt: skip
    """Carry the derivatives by S and A to the guilty or the innocent suspect's rows."""
    unit, share = run.unit, _share(lineup, units.rows, run.unit, guilt)
    by_suspect, by_anyone = cells.cell_work[_BY_SUSPECT], cells.cell_work[_BY_ANYONE]
    d_share = by_anyone[0]  # A is 1 at -∞
    d_mu = d_sigma = d_shared = d_first = 0.0
    for edge in range(1, lineup.criteria + 1):
        at = np.uint32(place[edge])
        if at > 0:
            s, a, d_s, d_a = suspect[at], anyone[at], by_suspect[at], by_anyone[at]
            d_share += d_s * s.value + d_a * a.value
            d_mu += d_s * s.d_mu + d_a * a.d_mu
            d_sigma += d_s * s.d_sigma + d_a * a.d_sigma
            d_shared += d_s * s.d_shared + d_a * a.d_shared
            d_first += d_s * s.d_first + d_a * a.d_first
            for k in range(lineup.own_count):
                d_own[k] += share * (d_s * s.d_own[k] + d_a * a.d_own[k])
            units.d_criteria[edge - 1, unit] += share * (d_s * s.d_criterion + d_a * a.d_criterion)
    d_rows, who = units.d_rows, _suspect(lineup, units, unit, guilt, cells.cell_work[OWN])
    units.d_criteria[lineup.first_pick_edge - 1, unit] += share * d_first
    if lineup.base_rate_slot != NO_SLOT:
        d_rows[BASE_RATE, unit] += d_share if guilt == GUILTY else -d_share
    if lineup.mu_slot[guilt] != NO_SLOT:
        d_rows[MU if guilt == GUILTY else INNOCENT_MU, unit] += share * d_mu
    if _has_own_sd(lineup, guilt):
        row = SIGMA if guilt == GUILTY else INNOCENT_SIGMA
        w = units.rows[row, unit]
        d_rows[row, unit] += share * d_sigma * (1 - who.shared_variance) * w / who.sigma
        d_shared += d_sigma * (1 - w * w) / (2 * who.sigma)
    if lineup.shared_variance_slot != NO_SLOT:
        d_rows[SHARED_SD, unit] += share * d_shared * 2 * units.rows[SHARED_SD, unit]


@inlined
def _add_run(
    rule: Callable, lineup: Lineup, run: _Run, cells: Cells, units: Units, scratch: _Scratch, eta: Floats,
    d_eta: Floats,
) -> None:  # fmt: skip
    work = cells.cell_work
    place = scratch.place
    criteria = work[EDGES, : _gather(lineup, run, cells, units, place, work[EDGES])]
    own, d_own = work[OWN], work[OWN, lineup.own_count :]
    for k in range(lineup.own_count):
        own[k] = inverse_link(lineup.own_link[k], eta[lineup.own_slot[k], run.unit])[0]
        d_own[k] = 0.0
    first = INNOCENT if lineup.base_rate_slot == NO_SLOT and lineup.guilty_share == 0 else GUILTY
    last = GUILTY if lineup.base_rate_slot == NO_SLOT and lineup.guilty_share == 1 else INNOCENT
    for guilt in range(first, last + 1):
        suspect, anyone = scratch.suspect[guilt], scratch.anyone[guilt]
        who = _suspect(lineup, units, run.unit, guilt, own)
        fill_tails(rule, lineup, who, place[lineup.first_pick_edge] - 1, criteria, suspect, anyone, work)
        share = _share(lineup, units.rows, run.unit, guilt)
        _add_probabilities(lineup, share, run, cells, place, suspect, anyone)
    _score(lineup, run, cells, place)
    for guilt in range(first, last + 1):
        suspect, anyone = scratch.suspect[guilt], scratch.anyone[guilt]
        _add_derivatives(lineup, guilt, run, cells, units, place, suspect, anyone, d_own)
    for k in range(lineup.own_count):
        row = lineup.own_slot[k]
        d_eta[row, run.unit] += d_own[k] * inverse_link(lineup.own_link[k], eta[row, run.unit])[1]


def unit_rows(rows: int, criteria: int) -> int:
    """The rows of scratch space that ``Units`` takes."""
    return 2 * (rows + criteria)


@inlined
def _units(work: Floats, rows: int) -> Units:
    values, derivatives = work[: len(work) // 2], work[len(work) // 2 :]
    return Units(values[:rows], derivatives[:rows], values[rows:], derivatives[rows:])


@inlined
def log_likelihood(rule: Callable, eta: Floats, cells: Cells, d_eta: Floats) -> float:
    """Σ trials·log p. The records are a LINEUP for each table, and the weights are the affine map."""
    lineups = cells.records.view(LINEUP)
    units = _units(cells.unit_work, len(cells.weights))
    size = len(cells.unit)
    lay_out(eta, cells.weights, lineups[0], units)
    fill(cells.log_p, 0.0, size)
    for row in range(len(d_eta)):
        fill(d_eta[row], 0.0, eta.shape[1])
    work = cells.cell_work
    scratch = _Scratch(
        work[_PLACE].view(np.int64),
        (work[SUSPECT_TAILS].view(TAIL), work[SUSPECT_TAILS + 1].view(TAIL)),
        (work[ANYONE_TAILS].view(TAIL), work[ANYONE_TAILS + 1].view(TAIL)),
    )
    first = 0
    for m in range(size):
        unit, table = cells.unit[m], cells.table[m]
        if m + 1 == size or cells.unit[m + 1] != unit or cells.table[m + 1] != table:
            _add_run(rule, lineups[table], _Run(whole(unit), first, m + 1), cells, units, scratch, eta, d_eta)
            first = m + 1
    pull_back(cells.weights, lineups[0], units, d_eta)
    log_p, trials = cells.log_p, cells.trials
    total = 0.0
    for m in range(size):
        log_p[m] = log(log_p[m])
        total += trials[m] * log_p[m]
    return total


@entry_for_each(KERNEL)
def kernel_of(rule: Callable) -> Callable:
    """The kernel under one rule."""

    def kernel(eta: Floats, cells: Cells, d_eta: Floats) -> float:
        return log_likelihood(rule, eta, cells, d_eta)

    return kernel
