"""The log posterior density of a hierarchical model and its gradient, in the sampler's coordinates.

*Values* are what the model is written in: coefficients, SDs and correlations, then the blocks of random
effects, then any fixed numbers. A *position* has one entry for each value that is not fixed.
"""

from typing import Any, NamedTuple

import numba
import numpy as np
from numba import types

from sdtlab.inference.bayes.effects import Blocks, backpropagate, make_blocks, place
from sdtlab.inference.likelihood import CELLS, KERNEL_POINTER, Cells, Codes
from sdtlab.inference.priors import PRIOR_RECORD, constrain
from sdtlab.numerics.compiler import INDEX_MATRIX, INDICES, MATRIX, VECTOR, Floats, Integers, compiled, entry
from sdtlab.numerics.rows import add_scaled, dot, fill, set_scaled


class DesignMatrix(NamedTuple):
    """Terms that add value·covariate to a parameter. A random term's value depends on the unit."""

    fixed_parameter: Integers
    fixed_value: Integers
    fixed_covariate: Floats
    random_parameter: Integers
    random_value: Codes
    random_covariate: Floats


class Preconditioner(NamedTuple):
    """The sampler's coordinates.

    A position is scaled by ``scale``, its group parameters are mixed by ``mixing``, and ``centre`` is
    added. The effects' linear term r is ``linear`` plus, for each fixed effect, its value times its row
    of ``coupling``, which is zero but between the two places in its row of ``reach``.
    """

    centre: Floats
    scale: Floats
    mixing: Floats
    linear: Floats
    coupling: Floats
    reach: Integers


class Work(NamedTuple):
    free: Floats  # the position with the preconditioner undone
    linear: Floats
    values: Floats
    d_values: Floats  # the log density's gradient by the values; likewise each other d_
    d_free: Floats
    jacobian: Floats  # of each group parameter's value, by its free coordinate
    eta: Floats
    d_eta: Floats


class Density(NamedTuple):
    priors: np.ndarray  # of PRIOR_RECORD
    matrix: DesignMatrix
    shift_matrix: DesignMatrix
    blocks: Blocks
    preconditioner: Preconditioner
    work: Work


DESIGN_MATRIX = types.NamedTuple(
    (INDICES, INDICES, MATRIX, INDICES, types.uint32[:, ::1], MATRIX), DesignMatrix
)
_PRECONDITIONER = types.NamedTuple((VECTOR, VECTOR, MATRIX, VECTOR, MATRIX, INDEX_MATRIX), Preconditioner)
_WORK = types.NamedTuple((*[VECTOR] * 6, MATRIX, MATRIX), Work)
_PRIORS = numba.from_dtype(PRIOR_RECORD)[::1]
DENSITY_PARTS = types.NamedTuple(
    (_PRIORS, DESIGN_MATRIX, DESIGN_MATRIX, numba.typeof(make_blocks([], [], [])), _PRECONDITIONER, _WORK),
    Density,
)
DENSITY = types.float64(KERNEL_POINTER, CELLS, DENSITY_PARTS, VECTOR, VECTOR)
DENSITY_POINTER = types.FunctionType(DENSITY)


@compiled
def _predict(design: DesignMatrix, values: Floats, eta: Floats) -> None:
    n = eta.shape[1]
    for k in range(len(eta)):
        fill(eta[k], 0.0, n)
    for t, k in enumerate(design.fixed_parameter):
        add_scaled(eta[k], values[design.fixed_value[t]], design.fixed_covariate[t], n)
    for t, k in enumerate(design.random_parameter):
        row, value, covariate = eta[k], design.random_value[t], design.random_covariate[t]
        for i in range(n):
            row[i] += values[value[i]] * covariate[i]


@compiled
def _predict_gradient(design: DesignMatrix, d_eta: Floats, d_values: Floats) -> None:
    n = d_eta.shape[1]
    for t, k in enumerate(design.fixed_parameter):
        d_values[design.fixed_value[t]] += dot(d_eta[k], design.fixed_covariate[t], n)
    for t, k in enumerate(design.random_parameter):
        row, value, covariate = d_eta[k], design.random_value[t], design.random_covariate[t]
        # A run of one level is summed first, or each addition would wait for the last one's store.
        level, total = value[0], 0.0
        for i in range(n):
            if value[i] != level:
                d_values[level] += total
                level, total = value[i], 0.0
            total += row[i] * covariate[i]
        d_values[level] += total


@entry(DENSITY)
def log_density(kernel: Any, cells: Cells, model: Density, position: Floats, gradient: Floats) -> float:
    """The normalised log density, but for the preconditioner's constant Jacobian.

    With no room for a gradient, it only works out the values.
    """
    preconditioner, work, design, blocks = model.preconditioner, model.work, model.matrix, model.blocks
    size, groups = len(position), len(model.priors)
    total = 0.0
    for i in range(size):
        work.free[i] = preconditioner.centre[i] + preconditioner.scale[i] * position[i]
    for g in range(groups):
        work.free[g] += dot(preconditioner.mixing[g], position, groups)
        work.values[g], work.jacobian[g], log_prior, work.d_free[g] = constrain(work.free[g], model.priors[g])
        total += log_prior
    set_scaled(work.linear, 1.0, preconditioner.linear, size)
    for t in range(len(preconditioner.coupling)):
        first, stop = preconditioner.reach[t, 0], preconditioner.reach[t, 1]
        value = work.values[design.fixed_value[t]]
        add_scaled(work.linear[first:], value, preconditioner.coupling[t, first:], stop - first)
    for block in range(len(blocks.start)):
        total += place(blocks, block, work.free, work.linear, work.values)
    if len(gradient) == 0:
        return np.nan

    _predict(design, work.values, work.eta)
    _predict(model.shift_matrix, work.values, cells.shifts[:1])
    total += kernel(work.eta, cells, work.d_eta)
    fill(work.d_values, 0.0, len(work.d_values))
    _predict_gradient(design, work.d_eta, work.d_values)
    _predict_gradient(model.shift_matrix, cells.shifts[1:], work.d_values)

    for block in range(len(blocks.start)):
        backpropagate(blocks, block, work.values, work.d_values, work.d_free)
    for t in range(len(preconditioner.coupling)):
        first, stop = preconditioner.reach[t, 0], preconditioner.reach[t, 1]
        work.d_values[design.fixed_value[t]] += dot(
            preconditioner.coupling[t, first:], work.d_values[first:], stop - first
        )
    for g in range(groups):
        work.d_free[g] += work.d_values[g] * work.jacobian[g]
    for i in range(size):
        gradient[i] = preconditioner.scale[i] * work.d_free[i]
    for g in range(groups):
        add_scaled(gradient, work.d_free[g], preconditioner.mixing[g], groups)
    return total


@entry(
    types.void(DENSITY_POINTER, KERNEL_POINTER, CELLS, DENSITY_PARTS, MATRIX, VECTOR, MATRIX, MATRIX, MATRIX)
)
def evaluate_each(
    density: Any,
    kernel: Any,
    cells: Cells,
    model: Density,
    positions: Floats,
    log_densities: Floats,
    gradients: Floats,
    values: Floats,
    log_p: Floats,
) -> None:
    """Evaluate many positions. An output with no columns is not wanted."""
    for i in range(len(positions)):
        log_densities[i] = density(kernel, cells, model, positions[i], gradients[i])
        set_scaled(values[i], 1.0, model.work.values, values.shape[1])
        set_scaled(log_p[i], 1.0, cells.log_p, log_p.shape[1])
