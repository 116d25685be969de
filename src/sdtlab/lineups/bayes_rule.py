"""The probability of guilt after a response, by Bayes' rule (Cohen et al. 2020, Eq. 1 and 3)."""

import numpy as np
from numpy.typing import ArrayLike

from sdtlab.inference.rates import ratio
from sdtlab.numerics.compiler import Floats


def probability_of_guilt(base_rate: ArrayLike, if_guilty: ArrayLike, if_innocent: ArrayLike) -> Floats:
    """PPG = pH / (pH + (1-p)F), from a response's rates H and F. NaN where the response cannot occur."""
    guilty = np.multiply(base_rate, if_guilty)
    return ratio(guilty, guilty + np.multiply(np.subtract(1, base_rate), if_innocent))


def base_rate_needed(threshold: float, if_guilty: ArrayLike, if_innocent: ArrayLike) -> Floats:
    """The base rate at which PPG reaches the threshold: Bayes' rule run backwards."""
    return probability_of_guilt(threshold, if_innocent, if_guilty)
