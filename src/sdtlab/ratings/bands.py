"""A long scale in bands, for the maximum-likelihood fit of one person.

Somebody who rates on a slider leaves most of its points nearly empty. A threshold for each point costs
minutes of refits, and says hardly more of sensitivity than ten bands do.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from sdtlab.inference.design.statement import in_words
from sdtlab.numerics.compiler import Integers
from sdtlab.ratings.models.building import RatingModel
from sdtlab.ratings.models.roc import is_threshold
from sdtlab.results import Estimate

_MOST_POINTS = 21


@dataclass(frozen=True)
class Bands:
    """Ten even bands, or eleven if the scale has a middle point, so that c stays at its middle."""

    whole: RatingModel

    @classmethod
    def of(cls, model: object) -> Self | None:
        """The bands of a model that has a long scale, a parameter for each gap, and somebody to fit alone."""
        if not isinstance(model, RatingModel) or model.specification.thresholds == "linear":
            return None
        has_exact_fits = model.members or not model.design.blocks
        return cls(model) if model.ratings > _MOST_POINTS and has_exact_fits else None

    @cached_property
    def _starts(self) -> Integers:
        """The first point of each band but the lowest, from 0."""
        points = self.whole.ratings
        lower = np.rint(np.arange(1, 6) * points / (10 + points % 2)).astype(int)
        return np.union1d(lower, points - lower)

    @property
    def of_point(self) -> Integers:
        """The band of each point."""
        return np.searchsorted(self._starts, np.arange(self.whole.ratings), side="right")

    @cached_property
    def model(self) -> RatingModel:
        """The same model of the ratings in bands."""
        data = self.whole.data
        labels = [
            own[0] if len(own) == 1 else f"{own[0]} to {own[-1]}"
            for own in (band.tolist() for band in np.split(np.array(data.labels), self._starts))
        ]
        rows = data.rows.assign(rating=self.of_point[data.rows["rating"]])
        return RatingModel(
            replace(data, rows=rows, labels=tuple(labels)), self.whole.specification, bayes=False
        )

    def on_whole_scale(self, estimates: Mapping[str, Estimate]) -> dict[str, Estimate]:
        """Thresholds take their numbers on the whole scale. Their spacing, a, has no counterpart there."""
        return {
            f"lambda{self._starts[int(name.removeprefix('lambda')) - 1]}" if is_threshold(name) else name: own
            for name, own in estimates.items()
            if name.partition(":")[0] not in ("a", "log_a")
        }

    @property
    def sentence(self) -> str:
        """For the summary."""
        bands = f"{self.model.ratings} bands of about equal width"
        if self.whole.members:
            return f"Each person's own fit, and so the test of fit, takes those points in {bands}."
        return (
            f"Its thresholds and its test of fit take those points in {bands}. The log-likelihood, AIC and "
            "BIC are of a fit to every point."
        )

    @property
    def methods(self) -> str:
        """For the methods paragraph."""
        purpose = "For each participant's own fit" if self.whole.members else "Except for the AIC and BIC"
        return f"{purpose}, ratings were grouped as {in_words(list(self.model.data.labels))}."
