"""The gradient of Laplace's approximation, by the adjoint method (Kristensen et al. 2016).

With the effects u at their mode, whose precision is H, the log marginal likelihood is

    log p(data | η) - ½·uᵀQu + ½·log det Q - ½·log det H.

The last term moves with η, through the likelihood's third derivatives. Those are needed only along the
columns of a square root of H⁻¹, so the work does not grow with the number of group parameters.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from sdtlab.inference.bayes.curvature import Curvature, Expansion
from sdtlab.numerics.compiler import Floats

_STEP = 0.02  # in the effects' posterior SDs
_NUDGE = 1e-5  # of a position, for the map to values alone


class LaplaceGradient:
    """Sets of effects that share no data, such as people's, take their turns side by side."""

    def __init__(self, curvature: Curvature) -> None:
        self.curvature = curvature
        entries = np.arange(len(curvature.unit_of_entry))
        to_units = sparse.csr_array((np.ones(len(entries)), (entries, curvature.unit_of_entry)))
        touches = abs(curvature.effects_design) @ to_units
        linked = touches @ touches.T + curvature.block_diagonal(np.ones(len(curvature.entries[0])))
        component = connected_components(linked, directed=False)[1]
        order = np.argsort(component, kind="stable")
        turn = np.arange(len(order)) - np.searchsorted(component[order], component[order])
        self.turns = np.zeros((len(order), turn.max() + 1))
        self.turns[order, turn] = 1

    def at(self, position: Floats, values: Floats, expansion: Expansion) -> Floats:
        """By the group's position, where the ``values`` have the effects at their mode."""
        curvature, target = self.curvature, self.curvature.target
        root = expansion.solver.inverse_root(self.turns)
        eta = curvature.design @ values
        score = curvature.likelihood(eta)[1]
        d_determinant = np.zeros_like(eta)
        for direction in root.T:
            step = _STEP * direction @ curvature.effects_design
            bend = curvature.likelihood(eta + step)[1] + curvature.likelihood(eta - step)[1] - 2 * score
            d_determinant += bend / (2 * _STEP**2)
        adjoint = expansion.solver.solve(curvature.effects_design @ d_determinant)
        coefficients = target.coefficients
        d_coefficients = ((score + d_determinant) @ curvature.design)[
            coefficients
        ] - adjoint @ expansion.cross

        effects = values[curvature.effects]
        d_precisions = []
        for (rows, _), precision in zip(curvature.places, curvature.precisions(values), strict=True):
            own = rows[:, :, 0]
            scatter = np.tensordot(root[own], root[own], ([0, 2], [0, 2]))
            scatter += effects[own].T @ (effects[own] + 2 * adjoint[own])
            d_precisions.append((len(own) * np.linalg.inv(precision) - scatter) / 2)

        def to_first_order(moved: Floats) -> float:
            pairs = zip(d_precisions, curvature.precisions(moved), strict=True)
            return d_coefficients @ moved[coefficients] + sum(np.vdot(*pair) for pair in pairs)

        nudged = np.pad(position, (0, target.size - len(position)))
        nudges = _NUDGE * np.eye(len(position), target.size)
        ahead, behind = (list(map(to_first_order, target.values(nudged + way * nudges))) for way in (1, -1))
        return np.subtract(ahead, behind) / (2 * _NUDGE)
