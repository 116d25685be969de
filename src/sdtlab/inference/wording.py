"""The p-value of a resampling test, as a reader sees it."""

import math

from sdtlab.results.wording import p_words


def p_or_bound(p: float, is_bound: bool) -> str:
    """A p-value for a sentence. When no resample was as extreme as the data, it is only an upper bound.

    >>> p_or_bound(0.0142, False), p_or_bound(0.0142, True)
    ('p = 0.014', 'p < 0.015')
    """
    return f"p < {math.ceil(1000 * p) / 1000:.3f}" if is_bound and p > 0 else p_words(p)
