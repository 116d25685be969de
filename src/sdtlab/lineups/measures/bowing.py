"""The part of a difference in partial AUC that comes from joining each ROC's points by straight lines.

Lines cut more from a curve with fewer points, or with a first point further from the origin. Witnesses who
only choose more readily, or use fewer levels of confidence, would then seem to discriminate less.
"""

from collections.abc import Sequence

import numpy as np

from sdtlab.lineups.measures.definitions import bowed_area
from sdtlab.numerics.compiler import Floats

Curve = Sequence[Floats]  # hit rates and false-ID rates, by point and then by resample
_NEGLIGIBLE = 0.25  # standard errors; such a bias makes a test at 5% reject 5.7% of the time


def bowing_slack(first: Curve, second: Curve, limit: Floats) -> Floats:
    """How much lower and higher ``first`` minus ``second`` is if the ROCs bow, along the first axis."""
    gain = bowed_area(first[0], first[1], limit) - bowed_area(second[0], second[1], limit)
    return np.maximum([-gain, gain], 0)


def matters(slack: Floats, differences: Floats) -> bool:
    """Whether so much slack would disturb a test of these resampled differences."""
    return bool(slack.max() > _NEGLIGIBLE * np.nanmedian(np.nanstd(differences, axis=-1)))
