"""People who are normal about the group on a parameter's own scale, within bounds.

This is the design of Selker et al.'s preprint. A person's value is the quantile of the truncated
normal that matches a standard normal z, so the engine still sees only normal random effects. For each
such parameter, eta gains three last rows: the location, the SD and z.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numba
import numpy as np
from numba import types

from sdtlab.inference.family import Family
from sdtlab.inference.likelihood import KERNEL, Cells
from sdtlab.numerics.compiler import MATRIX, Floats, compiled, entry, entry_for_each
from sdtlab.numerics.normal import cdf_and_pdf, tail_and_pdf
from sdtlab.numerics.rows import add_product, fill, set_scaled
from sdtlab.ratings.models.kernel import log_likelihood

_LOCATION, _SD, _Z, _EXTRA = range(4)


class Bounds(NamedTuple):
    """Of the parameter in one row of eta, which may hold its logarithm."""

    row: int
    lower: float
    upper: float
    is_logged: bool


_BOUNDS = np.dtype([("row", "i8"), ("lower", "f8"), ("upper", "f8"), ("is_logged", "i8")])


@compiled
def _tail_distance(tail: float) -> float:
    """The x at which Φ(-x) is ``tail``, by Newton's method on the logarithm, which is concave."""
    goal = math.log(max(tail, 1e-290))
    root = math.sqrt(-2 * goal)
    x = root - (2.30753 + 0.27061 * root) / (1 + root * (0.99229 + 0.04481 * root))  # Hastings 1955
    for _ in range(3):
        own, density = cdf_and_pdf(-x)
        x += (math.log(own) - goal) * own / density
    return x


@compiled
def _quantile(
    location: float, sd: float, z: float, lower: float, upper: float
) -> tuple[float, float, float, float]:
    """The value, and its derivatives by the location, the SD and z."""
    low, high = max((lower - location) / sd, -37.0), min((upper - location) / sd, 37.0)
    (under_low, at_low), (under_high, at_high) = cdf_and_pdf(low), cdf_and_pdf(high)
    over_low, over_high = cdf_and_pdf(-low)[0], cdf_and_pdf(-high)[0]
    (share, at_z), rest = cdf_and_pdf(z), cdf_and_pdf(-z)[0]
    under, over = rest * under_low + share * under_high, rest * over_low + share * over_high
    x = _tail_distance(min(under, over)) * (-1 if under < over else 1)
    at_x = tail_and_pdf(x)[1]
    d_low, d_high = rest * at_low / at_x, share * at_high / at_x
    d_z = sd * at_z * (under_high - under_low) / at_x
    return location + sd * x, 1 - d_low - d_high, x - d_low * low - d_high * high, d_z


@compiled
def _place(eta: Floats, bounds: Any, derivatives: Floats) -> None:
    """Overwrite each bounded parameter's row of eta with the people's values."""
    extras = eta[len(eta) - len(derivatives) :]
    for k, own in enumerate(bounds):
        extra, d = extras[k * _EXTRA :], derivatives[k * _EXTRA :]
        for i in range(eta.shape[1]):
            value, d_location, d_sd, d_z = _quantile(
                extra[_LOCATION, i], extra[_SD, i], extra[_Z, i], own.lower, own.upper
            )
            jacobian = 1 / value if own.is_logged else 1.0
            eta[own.row, i] = math.log(value) if own.is_logged else value
            d[_LOCATION, i], d[_SD, i], d[_Z, i] = jacobian * d_location, jacobian * d_sd, jacobian * d_z


@entry_for_each(KERNEL)
def _kernel_of(score: Callable) -> Callable:
    def kernel(eta: Floats, cells: Cells, d_eta: Floats) -> float:
        n = eta.shape[1]
        bounds = cells.prior_records.view(_BOUNDS)
        extras = _EXTRA * len(bounds)
        usual = len(eta) - extras
        derivatives = cells.unit_work[-extras:]
        placed = cells.unit_work[-extras - len(eta) : -extras]
        for row in range(len(eta)):
            set_scaled(placed[row], 1.0, eta[row], n)
        _place(placed, bounds, derivatives)
        total = log_likelihood(score, placed[:usual], cells, d_eta[:usual])
        for k, own in enumerate(bounds):
            for extra in range(k * _EXTRA, (k + 1) * _EXTRA):
                fill(d_eta[usual + extra], 0.0, n)
                add_product(d_eta[usual + extra], 1.0, d_eta[own.row], derivatives[extra], n)
            fill(d_eta[own.row], 0.0, n)
        return total

    return kernel


@entry(types.void(MATRIX, numba.from_dtype(_BOUNDS)[::1], MATRIX))
def _place_all(eta: Floats, bounds: Any, derivatives: Floats) -> None:
    _place(eta, bounds, derivatives)


def with_truncated_people(family: Family, score: Callable, bounds: Sequence[Bounds]) -> Family:
    """The family of an evidence model's ``score``, whose parameters include the extra rows."""
    return replace(
        family,
        kernel=_kernel_of(score),
        shifting=None,
        prior_records=np.array(list(bounds), _BOUNDS),
        unit_rows=family.unit_rows + len(family.parameters) + _EXTRA * len(bounds),
    )


def usual_eta(eta: Floats, bounds: Sequence[Bounds]) -> Floats:
    """eta without the extra rows."""
    flat = np.array(eta, order="C").reshape(len(eta), -1)
    _place_all(flat, np.array(list(bounds), _BOUNDS), np.empty((_EXTRA * len(bounds), flat.shape[1])))
    return flat.reshape(eta.shape)[: -_EXTRA * len(bounds)]
