"""The posterior's mode at each base rate, for all base rates and parts of the prior at once."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from sdtlab.lineups.base_rates.linked.likelihood import Evaluation
from sdtlab.numerics.compiler import Floats, Integers

_MOST_ROUNDS = 60
_TOLERANCE = 0.02  # of the log density still to be gained
_NEGLIGIBLE = 10.0  # a mode that stays this far below the best one need not be found exactly
_LONGEST_STEP = 0.7
_STRIDE = 4
_SPLINE_REACH = 2  # nodes


class Modes(NamedTuple):
    """``precision`` is the curvature in all parameters but the base rate."""

    theta: Floats
    log_density: Floats
    precision: Floats
    is_settled: np.ndarray

    def put(self, where: np.ndarray, found: "Modes") -> None:
        """Replace some of them."""
        for own, values in zip(self, found, strict=True):
            own[where] = values


class Parts(NamedTuple):
    """Each part's normal prior, and a log weight that makes its density comparable with the others'."""

    means: Floats
    precisions: Floats
    log_weights: Floats


Evaluate = Callable[[Floats, Integers], Evaluation]  # at some θ, given the part that each belongs to


def find_modes(
    evaluate: Evaluate, starts: Floats, parts: Parts, bounds: tuple[Floats, Floats]
) -> tuple[Modes, bool]:
    """The modes by part and node, as ``starts`` are, and whether all that matter were found.

    Every fourth node is searched first, and gives those between their starts. A mode matters if it is not
    negligible, or if the spline joins it to one that is not. The others only fall away smoothly.
    """
    part, node = np.mgrid[: len(starts), : starts.shape[1]]
    apart = np.abs(node[0, :, None] - node[0])
    climb = partial(_climb, evaluate, parts, bounds)
    coarse = _from_the_middle(climb, starts[:, ::_STRIDE], parts)
    nearness = np.maximum(1 - apart[:, ::_STRIDE] / _STRIDE, 0)
    modes = Modes(
        np.clip(starts + nearness @ (coarse.theta - starts[:, ::_STRIDE]), *bounds),
        np.full(part.shape, -np.inf),
        np.einsum("nc,pcij->pnij", nearness, coarse.precision),
        np.zeros(part.shape, dtype=bool),
    )
    modes.put(node % _STRIDE == 0, Modes(*map(np.concatenate, coarse)))

    def near_the_best(nodes: int) -> np.ndarray:
        return (modes.log_density > modes.log_density.max() - _NEGLIGIBLE) @ (apart <= nodes)

    wanted = near_the_best(_STRIDE - 1) & (node % _STRIDE != 0)
    modes.put(wanted, climb(modes.theta[wanted], part[wanted], modes.log_density.max()))
    tried = modes.is_settled.copy()
    while (wanted := near_the_best(_SPLINE_REACH) & ~tried).any():
        modes.put(wanted, climb(modes.theta[wanted], part[wanted], None))
        tried |= wanted
    matters = near_the_best(_SPLINE_REACH)
    falling = (modes.log_density[:, None] - _NEGLIGIBLE * apart).max(axis=-1)
    converged = bool(matters.any() and modes.is_settled[matters].all())
    is_known = matters | modes.is_settled
    return modes._replace(log_density=np.where(is_known, modes.log_density, falling)), converged


def _from_the_middle(climb: Callable[..., Modes], starts: Floats, parts: Parts) -> Modes:
    """Each part goes on toward either end until its density is both negligible and falling."""
    part, node = np.mgrid[: len(starts), : starts.shape[1]]
    from_middle = node - starts.shape[1] // 2
    distance = np.abs(from_middle)
    inward = part, node - np.sign(from_middle)
    modes = Modes(starts.copy(), np.full(part.shape, -np.inf), parts.precisions[part, 1:, 1:], distance < 0)
    wanted = distance <= 1
    for ring in range(1, distance.max() + 1):
        highest = modes.log_density.max()
        if ring > 1:
            goes_on = (modes.log_density > modes.log_density[inward]) | (
                modes.log_density > highest - _NEGLIGIBLE
            )
            wanted = (distance == ring) & goes_on[inward]
            modes.precision[distance == ring] = modes.precision[inward][distance == ring]
        modes.put(wanted, climb(starts[wanted], part[wanted], highest))
    return modes


def _climb(
    evaluate: Evaluate,
    parts: Parts,
    bounds: tuple[Floats, Floats],
    starts: Floats,
    part: Integers,
    highest: float | None,
) -> Modes:
    """Scoring from each row of ``starts``, with the outer product of the scores as the information.

    θ[0] is held. Given the ``highest`` log density that is already known, negligible modes are given up.
    """
    means, prior_precisions, log_weights = (own[part] for own in parts)
    theta = starts.copy()
    best = np.full(len(theta), -np.inf)
    precision = prior_precisions[:, 1:, 1:].copy()
    step = np.zeros_like(theta)
    gain = np.zeros(len(theta))
    promised = np.zeros(len(theta))
    length = np.ones(len(theta))
    rows = np.arange(len(theta))
    for _ in range(_MOST_ROUNDS):
        if not len(rows):
            break
        trial = np.clip(theta[rows] + length[rows, None] * step[rows], *bounds)
        own = evaluate(trial, part[rows])
        pull = np.einsum("tij,tj->ti", prior_precisions[rows], means[rows] - trial)
        density = own.value - 0.5 * (pull * (means[rows] - trial)).sum(axis=1) + log_weights[rows]
        is_better = density > best[rows]
        is_as_promised = density > best[rows] + promised[rows] / 2
        moved = rows[is_better]
        theta[moved] = trial[is_better]
        best[moved] = density[is_better]
        precision[moved] = (own.information + prior_precisions[rows])[is_better, 1:, 1:]
        gradient = (own.gradient + pull)[is_better, 1:]
        step[moved, 1:] = np.linalg.solve(precision[moved], gradient[..., None])[..., 0]
        gain[moved] = 0.5 * (gradient * step[moved, 1:]).sum(axis=1)
        longest = _LONGEST_STEP / np.abs(step[rows]).max(axis=1).clip(min=_LONGEST_STEP)
        length[rows] = np.minimum(
            length[rows] * np.select([is_as_promised, is_better], [1.5, 0.5], 0.25), longest
        )
        promised = gain * length * (2 - length)
        least = -np.inf if highest is None else max(best.max(), highest) - _NEGLIGIBLE
        rows = np.flatnonzero((promised > _TOLERANCE) & (best + 3 * gain > least))
    return Modes(theta, best + promised, precision, (promised <= _TOLERANCE) & np.isfinite(best))
