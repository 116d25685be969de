"""Where thresholds lie: λ_c = a·γ_c + b (Selker et al. 2019, Eqs. 4 and 5), with each gap times exp(δ).

The δ sum to zero, so they are written in an orthonormal basis, whose coordinates are the *shapes*. The first
four are cosines: a tilt, a bow and two ripples. Each finer shape stretches one gap, but for a reflection that
keeps it orthogonal to those, so the work grows only in step with the scale.
With no shapes the thresholds are linear. Their mean is b, unless they are anchored at the middle one.
Units are the last axis.
"""

import numpy as np
from numba import types

from sdtlab.numerics.compiler import MATRIX, VECTOR, Floats, compiled, entry, inlined
from sdtlab.numerics.elementary import exp
from sdtlab.numerics.rows import add_scaled, fill, multiply, set_scaled

SCHEMES = ("flexible", "linear", "free")
SMOOTH_SHAPES = 4
# Rows of the gap table.
_UNBIASED, _BELOW_B, _FIRST_SHAPE = range(3)
_FIRST_MIRROR = _FIRST_SHAPE + SMOOTH_SHAPES


def shape_count(scheme: str, ratings: int) -> int:
    return 0 if scheme == "linear" else max(ratings - 3, 0)


def gap_table(ratings: int, shapes: int, at_middle: bool = False) -> Floats:
    """Rows of the gaps between the γ_c = log(c/(C-c)), of each gap's share below b, of each smooth shape's δ,
    and of the mirrors that any finer shapes need."""
    c = np.arange(1, ratings)
    gaps = ratings - 2
    below = np.arange(gaps) < gaps / 2 if at_middle else np.arange(gaps, 0, -1) / (gaps + 1)
    angles = np.pi * np.outer(np.arange(1, min(shapes, SMOOTH_SHAPES) + 1), np.arange(gaps) + 0.5)
    cosines = np.sqrt(2 / max(gaps, 1)) * np.cos(angles / max(gaps, 1))
    mirrors = [_mirrors(np.vstack([np.full(gaps, gaps**-0.5), cosines]))] if shapes > SMOOTH_SHAPES else []
    return np.vstack([np.diff(np.log(c / (ratings - c))), below, cosines, *mirrors])


def _mirrors(smooth: Floats) -> Floats:
    """Orthogonal rows z, whose reflections I - z·zᵀ exchange the smooth shapes and the last gaps."""
    left, sizes, right = np.linalg.svd(smooth[:, -len(smooth) :])
    mirrors = left.T @ smooth
    mirrors[:, -len(smooth) :] += right
    return mirrors / np.sqrt(1 + sizes)[:, None]


def shapes_of(delta: Floats) -> Floats:
    """All the shapes of some δ."""
    table = gap_table(len(delta) + 2, len(delta) - 1)
    mirrors = table[_FIRST_MIRROR:]
    fine = (delta - mirrors @ delta @ mirrors)[: -SMOOTH_SHAPES - 1]
    return np.concatenate([table[_FIRST_SHAPE:_FIRST_MIRROR] @ delta, fine])


@inlined
def count_shapes(table: Floats) -> int:
    return table.shape[1] - 1 if len(table) > _FIRST_SHAPE else 0


@compiled
def _reflect(table: Floats, rows: Floats, scratch: Floats) -> None:
    n = len(scratch)
    for mirror in range(_FIRST_MIRROR, len(table)):
        fill(scratch, 0.0, n)
        for k in range(table.shape[1]):
            add_scaled(scratch, table[mirror, k], rows[k], n)
        for k in range(table.shape[1]):
            add_scaled(rows[k], -table[mirror, k], scratch, n)


@compiled
def lay_out(table: Floats, log_a: Floats, b: Floats, shapes: Floats, gaps: Floats, out: Floats) -> None:
    """Fill ``gaps`` and, one row more, the thresholds."""
    n, count = len(b), len(gaps)
    for k in range(count):
        if SMOOTH_SHAPES + k < len(shapes):
            set_scaled(gaps[k], 1.0, shapes[SMOOTH_SHAPES + k], n)
        else:
            fill(gaps[k], 0.0, n)
    _reflect(table, gaps, out[0])
    set_scaled(out[0], 1.0, b, n)
    for k in range(count):
        gap, unbiased = gaps[k], table[_UNBIASED, k]
        if k > 0 and len(shapes) == 0:
            set_scaled(gap, unbiased / table[_UNBIASED, 0], gaps[0], n)
        else:
            for s in range(min(len(shapes), SMOOTH_SHAPES)):
                add_scaled(gap, table[_FIRST_SHAPE + s, k], shapes[s], n)
            for i in range(n):
                gap[i] = unbiased * exp(gap[i] + log_a[i])
        add_scaled(out[0], -table[_BELOW_B, k], gap, n)
    for k in range(count):
        below, above, gap = out[k], out[k + 1], gaps[k]
        for i in range(n):
            above[i] = below[i] + gap[i]


@compiled
def backpropagate(
    table: Floats, gaps: Floats, d_thresholds: Floats, d_log_a: Floats, d_b: Floats, d_shapes: Floats
) -> None:
    """Carry the derivative by the thresholds to their parameters. ``d_thresholds`` is used up."""
    n, count = len(d_b), len(gaps)
    smooth = min(len(d_shapes), SMOOTH_SHAPES)
    for k in range(count - 1, -1, -1):
        add_scaled(d_thresholds[k], 1.0, d_thresholds[k + 1], n)
    set_scaled(d_b, 1.0, d_thresholds[0], n)
    fill(d_log_a, 0.0, n)
    for s in range(smooth):
        fill(d_shapes[s], 0.0, n)
    d_deltas = d_thresholds[1:]
    for k in range(count):
        d_delta = d_deltas[k]
        add_scaled(d_delta, -table[_BELOW_B, k], d_b, n)
        multiply(d_delta, gaps[k], n)
        add_scaled(d_log_a, 1.0, d_delta, n)
        for s in range(smooth):
            add_scaled(d_shapes[s], table[_FIRST_SHAPE + s, k], d_delta, n)
    _reflect(table, d_deltas, d_thresholds[0])
    for k in range(len(d_shapes) - smooth):
        set_scaled(d_shapes[smooth + k], 1.0, d_deltas[k], n)


@entry(types.void(MATRIX, VECTOR, VECTOR, MATRIX, MATRIX, MATRIX))
def _lay_out(table: Floats, log_a: Floats, b: Floats, shapes: Floats, gaps: Floats, out: Floats) -> None:
    lay_out(table, log_a, b, shapes, gaps, out)


def thresholds(ratings: int, log_a: Floats, b: Floats, shapes: Floats, at_middle: bool = False) -> Floats:
    """The thresholds, along a new first axis, for parameters of any one shape."""
    size = np.size(b)
    gaps, out = np.empty((ratings - 2, size)), np.empty((ratings - 1, size))
    rows = (np.array(values, dtype=float).reshape(size) for values in (log_a, b))
    _lay_out(
        gap_table(ratings, len(shapes), at_middle),
        *rows,
        np.array(shapes, dtype=float, order="C").reshape(-1, size),
        gaps,
        out,
    )
    return out.reshape(ratings - 1, *np.shape(b))
