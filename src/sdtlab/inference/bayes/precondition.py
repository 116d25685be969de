"""Choosing the preconditioner under which a posterior looks most like a standard normal."""

from dataclasses import replace

import numpy as np

from sdtlab import progress
from sdtlab.errors import FitError
from sdtlab.inference.bayes.curvature import NO_PROBABILITY, STEP_SHARES, Curvature, Expansion
from sdtlab.inference.bayes.target import Target
from sdtlab.numerics.compiler import Floats

_MOST_ROUNDS = 60
_MOST_SETBACKS = 3
_SETBACK = 1.0  # in log density
_WIDEST = 3.0  # posterior SD, in a parameter's units, given to a direction that is flat
_DIFFERENCE_STEP = 1e-4


def whiten_at_mode(target: Target, tolerance: float = 0.3) -> Target:
    """Find the Laplace approximation, by turns in the effects and in the group parameters.

    ``tolerance`` is the gain in log density at which a step counts as the last. A step takes the effects'
    information as fixed, and with few trials such steps can drift to where one person's σ fits them exactly.
    So the search also ends, at its best point, once the density with fresh information has stopped rising.
    """
    curvature = Curvature(target) if target.size > target.groups else None
    values = target.values(np.zeros(target.size))
    best, highest, setbacks = target, -np.inf, 0
    for done in range(_MOST_ROUNDS):
        effects_gain = 0.0
        if curvature:
            progress.advance("Finding a starting point", done, _MOST_ROUNDS)
            target, effects_gain = step_effects(target, curvature, values)
        # Until the effects are near their mode, their expansion says little about the group.
        if effects_gain > target.size and done < _MOST_ROUNDS // 2:
            values = target.values(np.zeros(target.size))
            continue
        target, values, before, after = _step_groups(target)
        if before > highest:
            best, highest, setbacks = target, before, 0
        elif before < highest - _SETBACK:
            setbacks += 1
        if setbacks == _MOST_SETBACKS:
            return best
        if effects_gain + after - before < tolerance:
            break
    return target


def step_effects(target: Target, curvature: Curvature, values: Floats) -> tuple[Target, float]:
    """One Newton step in the effects, written into the preconditioner so that z = 0 lands on it.

    Also returns what the whole step promised to gain. A step that is cut short gains much less.
    """
    expansion = curvature.expand(values, convex=True)
    promised = abs(float(expansion.score @ expansion.solver.solve(expansion.score))) / 2
    return _expanded(target, curvature, expansion, curvature.climb(values, expansion)[0]), promised


def expand_at_mean(target: Target, draws: Floats) -> Target:
    """Approximate the effects' likelihood afresh, at the mean of some draws.

    With few trials the mode fits each person too well, and the curvature there is not the posterior's.
    """
    values, curvature = target.values(draws).mean(axis=0), Curvature(target)
    centre, scale = target.preconditioner.centre.copy(), target.preconditioner.scale.copy()
    centre[target.groups :] = 0
    scale[target.groups :] = 1
    target = target.preconditioned(centre=centre, scale=scale)
    return _expanded(target, curvature, curvature.expand(values, convex=True), values)


def _expanded(target: Target, curvature: Curvature, expansion: Expansion, values: Floats) -> Target:
    """The target with this expansion's information, in which z = 0 lands on the effects of ``values``."""
    effects = curvature.effects
    precision = curvature.block_diagonal(expansion.own) + expansion.prior
    coupling, linear = np.zeros((expansion.cross.shape[1], target.size)), np.zeros(target.size)
    coupling[:, effects] = (precision @ expansion.solver.solve(-expansion.cross)).T
    for row, (first, stop) in zip(coupling, target.preconditioner.reach, strict=False):
        row[:first] = row[stop:] = 0
    linear[effects] = precision @ values[effects]
    linear -= values[target.coefficients] @ coupling
    information = np.zeros_like(target.blocks.information)
    for block, own in enumerate(curvature.by_block(expansion.own)):
        levels, q, _ = own.shape
        information[block, :q, :q, :levels] = own.transpose(1, 2, 0)
    target = replace(target, blocks=target.blocks._replace(information=information))
    return target.preconditioned(linear=linear, coupling=coupling)


def group_information(target: Target) -> tuple[Floats, Floats]:
    """The gradient and information of the group parameters at the centre, in their own units."""
    groups = target.groups
    positions = np.eye(groups + 1, target.size, -1) * _DIFFERENCE_STEP
    gradients = target.preconditioned(mixing=np.diag(target.units)).evaluate(positions).gradient[:, :groups]
    if not np.isfinite(gradients).all():
        raise FitError(NO_PROBABILITY)
    information = (gradients[0] - gradients[1:]) / _DIFFERENCE_STEP
    return gradients[0], (information + information.T) / 2


def _step_groups(target: Target) -> tuple[Target, Floats, float, float]:
    """One Newton step in the group parameters, with the effects following at their conditional mode.

    Also returns the values after it, and the log density before and after.
    """
    gradient, information = group_information(target)
    sizes, directions = np.linalg.eigh(information)
    root = directions / np.sqrt(np.maximum(np.abs(sizes), _WIDEST**-2))
    step = root.T @ gradient
    step /= max(1, np.abs(root @ step).max())
    target = target.preconditioned(mixing=target.units[:, None] * root)
    positions = np.zeros((len(STEP_SHARES), target.size))
    positions[:, : target.groups] = STEP_SHARES[:, None] * step
    tried = target.evaluate(positions, values=True)
    best = np.nanargmax(tried.log_density)
    centre = target.preconditioner.centre.copy()
    centre[: target.groups] += target.preconditioner.mixing @ step * STEP_SHARES[best]
    return (
        target.preconditioned(centre=centre),
        tried.values[best],
        tried.log_density[-1],
        tried.log_density[best],
    )


def whiten_by_draws(target: Target, draws: Floats, keep: Floats) -> tuple[Target, Floats]:
    """A better preconditioner, from draws and their gradients, and the positions ``keep`` under it.

    For a normal density, the draws' covariance is the inverse of the gradients' in any sample however
    small. So their geometric mean needs far fewer draws than the covariance alone.
    """
    groups, gradients = target.groups, target.evaluate(draws).gradient
    damping = 2 / len(draws)
    scale = ((draws.var(0) + damping) / (gradients.var(0) + damping)) ** 0.25
    root = np.diag(scale[:groups])
    if len(draws) > 5 * groups:
        of_draws, of_gradients = (
            np.cov(a[:, :groups].T) + damping * np.eye(groups) for a in (draws, gradients)
        )
        outer = _power(of_gradients, -0.5)
        root = _power(
            outer @ _power(_power(of_gradients, 0.5) @ of_draws @ _power(of_gradients, 0.5), 0.5) @ outer, 0.5
        )
    mean_gradient = gradients.mean(0)
    shift = draws.mean(0) + np.r_[root @ root @ mean_gradient[:groups], (scale**2 * mean_gradient)[groups:]]
    preconditioner = target.preconditioner
    centre = preconditioner.centre + preconditioner.scale * shift
    centre[:groups] += preconditioner.mixing @ shift[:groups]
    moved = (keep - shift) / scale
    moved[:, :groups] = np.linalg.solve(root, (keep - shift)[:, :groups].T).T
    return target.preconditioned(
        centre=centre, scale=preconditioner.scale * scale, mixing=preconditioner.mixing @ root
    ), moved


def _power(matrix: Floats, exponent: float) -> Floats:
    sizes, directions = np.linalg.eigh(matrix)
    return directions * np.maximum(sizes, 1e-12) ** exponent @ directions.T
