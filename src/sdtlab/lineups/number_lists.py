"""Options that hold several numbers."""

import math

import numpy as np
from numpy.typing import ArrayLike

from sdtlab.errors import InputError, check_range, flag
from sdtlab.numerics.compiler import Floats


def numbers(option: str, values: ArrayLike, low: float = -1e6, high: float = math.inf) -> Floats:
    """One or more numbers, each from ``low`` to ``high``."""
    try:
        array = np.array(values, dtype=float, ndmin=1)
    except (TypeError, ValueError):
        array = np.empty(0)
    if array.ndim != 1 or not len(array) or not np.isfinite(array).all():
        raise InputError(f"{flag(option)} cannot be {values!r}. Give one or more numbers.", option)
    for value in array.tolist():
        check_range(option, value, low, high)
    return array
