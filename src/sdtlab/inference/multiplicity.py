"""The allowance for making several tests at once."""

import numpy as np

from sdtlab.numerics.compiler import Floats


def holm(p: Floats) -> Floats:
    """Holm's adjusted p-values."""
    order = np.argsort(p)
    stepped = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(stepped, 1)[np.argsort(order)]
