"""How well one member's trials measure their parameters, by the family's Fisher information."""

from typing import NamedTuple

import numpy as np

from sdtlab.inference.family import Family
from sdtlab.numerics.compiler import Floats, Integers

_DIFFERENCE_STEP = 1e-5
_LEAST_INFORMATION = 1e-4  # keeps finite the error of what the trials say nothing of
_ITEMS = 8  # drawn for each member


class Truth(NamedTuple):
    """Eta by draw, condition and parameter. Along one axis more, ``members`` and ``items`` say how far each
    independent standard normal of a new one moves it. Stated parameters are a single draw.
    """

    eta: Floats
    members: Floats
    items: Floats

    def at(self, draws: slice) -> "Truth":
        return Truth(*(own[draws] for own in self))


class Layout(NamedTuple):
    """By condition and table: a member's ``trials``, and the distinct ``items`` of all members.

    With ``fixed_roles`` the tables share no items, as when a target is never a lure.
    """

    trials: Integers
    items: Integers
    fixed_roles: bool = False


def apart(loadings: Floats) -> Floats:
    """The loadings when each condition has members, or items, of its own."""
    separate = np.einsum("dcpn,ce->dcpen", loadings, np.eye(loadings.shape[1]))
    return separate.reshape(*loadings.shape[:3], loadings.shape[1] * loadings.shape[3])


def flattened(loadings: Floats, rows: Integers) -> Floats:
    """Some rows of eta, in one condition after another: by draw, row and normal."""
    return loadings[:, :, rows].reshape(len(loadings), loadings.shape[1] * len(rows), loadings.shape[3])


def covariance(loadings: Floats, rows: Integers) -> Floats:
    """That of the flattened rows, by draw."""
    flat = flattened(loadings, rows)
    return flat @ flat.swapaxes(1, 2)


def trial_information(family: Family, eta: Floats, rows: Integers) -> Floats:
    """Of one trial, about some rows of eta. The last axis of eta gives way to table, row and row."""
    flat = eta.reshape(-1, eta.shape[-1]).T
    cells = int(family.outcomes.sum())
    unit, cell = np.divmod(np.arange(flat.shape[1] * cells), cells)
    nudges = np.zeros((len(flat), 1, len(rows) + 1))
    nudges[rows, 0, np.arange(len(rows)) + 1] = _DIFFERENCE_STEP
    chances = family.likelihood(unit, cell, np.ones(len(unit))).probabilities(flat[..., None] + nudges)
    # Σ p′p′ᵀ/p, written with √p so that an empty cell adds nothing.
    roots = np.sqrt(chances).reshape(len(rows) + 1, -1, cells)
    slopes = (2 * (roots[1:] - roots[0]) / _DIFFERENCE_STEP).swapaxes(0, 1)
    tables = np.split(slopes, np.cumsum(family.outcomes)[:-1], axis=2)
    information = np.stack([own @ own.swapaxes(1, 2) for own in tables], axis=1)
    return information.reshape(*eta.shape[:-1], *information.shape[1:])


def item_covariance(family: Family, truth: Truth, rows: Integers, layout: Layout) -> Floats:
    """By draw, what the sample of items adds to the covariance of the estimates, however many the members.

    The mean effect of each table's items moves the estimates by that table's share of the information.
    """
    information = layout.trials[..., None, None] * trial_information(family, truth.eta, rows)
    total = information.sum(axis=2, keepdims=True) + _LEAST_INFORMATION * np.eye(len(rows))
    moves = np.linalg.solve(total, information) @ truth.items[:, :, None, rows]
    moves = (moves / np.sqrt(layout.items)[..., None, None]).swapaxes(1, 2)
    moves = moves.reshape(*moves.shape[:2], moves.shape[2] * len(rows), moves.shape[-1])
    moves = moves if layout.fixed_roles else moves.sum(axis=1, keepdims=True)
    return (moves @ moves.swapaxes(2, 3)).sum(axis=1)


def error_covariance(
    family: Family, truth: Truth, rows: Integers, trials: Integers, members: int, rng: np.random.Generator
) -> Floats:
    """By draw, the error V of a member with so many trials, by condition and table.

    Members differ in their error, and a fit weighs each by (Σ + Vᵢ)⁻¹. So V is that for which (Σ + V)⁻¹ is
    the mean weight of some simulated ``members``.
    """
    draws, conditions, _ = truth.eta.shape
    own = _mirrored(rng, (draws, members, truth.members.shape[-1]))
    eta = truth.eta[:, None] + np.einsum("dcpn,dmn->dmcp", truth.members, own)
    eta = eta[:, None]
    if normals := truth.items.shape[-1]:
        of_items = _mirrored(rng, (draws, _ITEMS, members, normals))
        eta = eta + np.einsum("dcpn,dimn->dimcp", truth.items, of_items)
    information = (trials[..., None, None] * trial_information(family, eta, rows).mean(axis=1)).sum(axis=-3)
    errors = np.linalg.inv(information + _LEAST_INFORMATION * np.eye(len(rows)))
    size = conditions * len(rows)
    errors = np.einsum("dmcpq,ce->dmcpeq", errors, np.eye(conditions)).reshape(draws, members, size, size)
    differences = covariance(truth.members, rows)
    return np.linalg.inv(np.linalg.inv(errors + differences[:, None]).mean(axis=1)) - differences


def _mirrored(rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
    """Standard normals in opposite pairs along the second axis."""
    half = rng.standard_normal((shape[0], shape[1] // 2, *shape[2:]))
    return np.concatenate([half, -half], axis=1)
