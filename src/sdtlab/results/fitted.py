"""What a fit keeps so that it can predict without its data: each term's coding, and its draws."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sdtlab.results.equality import ComparedByValue


def _none() -> np.ndarray:
    return np.empty((0, 0))


@dataclass(frozen=True, eq=False)
class FittedPredictor(ComparedByValue):
    """A column of the data as a formula used it. A covariate with two values has ``levels`` too.

    A covariate is taken as it is, or as its logarithm, and has that ``mean`` and ``sd``.
    """

    column: str
    levels: Sequence[str] = ()
    is_covariate: bool = False
    is_logged: bool = False
    mean: float = 0.0
    sd: float = 1.0


@dataclass(frozen=True, eq=False)
class FittedTerm(ComparedByValue):
    """One column of the design matrix, whose coefficient adds to parameters by ``shares``.

    The column is a product over its ``predictors``, less ``offset``. Each of the ``codings`` holds a
    factor's value at each level, or a covariate's intercept and slope. ``draws`` has one row or, for a
    random effect, one for each level of its ``grouping``. The effect of a new item is the sum of independent
    standard normals times the rows of ``loadings``. A member's effect has its row of the Cholesky ``factor``
    of its block, up to the diagonal, at every ``factor_stride``-th draw; a row of one entry begins a block.
    """

    shares: Mapping[str, float]
    draws: np.ndarray
    predictors: Sequence[int] = ()
    codings: Sequence[Sequence[float]] = ()
    offset: float = 0.0
    grouping: str = ""
    loadings: np.ndarray = field(default_factory=_none)
    factor: np.ndarray = field(default_factory=_none)


@dataclass(frozen=True, eq=False)
class FittedModel(ComparedByValue):
    """The terms of the ``parameters``, and the settings of the ``readout`` that says what those mean.

    ``reported`` names the quantities to show by default, and ``ranges`` gives any that have bounds.
    ``groupings`` lists the levels of each random term, whose effects are kept at every ``stride``-th draw.

    With ``maximum`` the first draw is the estimate, and the last ``probes`` find what the counts leave open.
    ``people`` is the number who were resampled, and ``allowance`` widens intervals for missing confidence.
    With a ``correlation`` between the terms, each has only three draws: its estimate and its limits.
    """

    readout: Mapping[str, Any]
    parameters: Sequence[str]
    reported: Sequence[str]
    predictors: Sequence[FittedPredictor]
    terms: Sequence[FittedTerm]
    level: float
    ranges: Mapping[str, Sequence[float]] = field(default_factory=dict)
    groupings: Mapping[str, Sequence[str]] = field(default_factory=dict)
    aliases: Mapping[str, str] = field(default_factory=dict)  # other headers of the groupings
    within: Mapping[str, Sequence[str]] = field(default_factory=dict)  # the predictors that change in each
    between: Mapping[str, Sequence[str]] = field(default_factory=dict)  # each member's value of the rest
    stride: int = 1
    factor_stride: int = 1
    maximum: bool = False
    probes: int = 0
    people: int = 0
    allowance: np.ndarray = field(default_factory=_none)
    correlation: np.ndarray = field(default_factory=_none)

    @property
    def member(self) -> str:
        """The grouping, such as participant, whose members have parameters of their own, if there is one."""
        return next((term.grouping for term in self.terms if term.factor.size), "")

    def is_whole(self) -> bool:
        """Whether the parts fit together, as those of a damaged file may not."""
        if (
            not self.terms
            or self.terms[0].draws.ndim != 2
            or min(self.stride, self.factor_stride) < 1
            or not 0 < self.level < 1
        ):
            return False
        draws = self.terms[0].draws.shape[1]
        return (
            all(self._holds(term, draws) for term in self.terms)
            and all(len(ends) == 2 for ends in self.ranges.values())
            and set(self.between) <= {own.column for own in self.predictors}
            and all(len(own) == len(self.groupings.get(self.member, ())) for own in self.between.values())
            and 0 <= self.probes < draws
            and len(self.allowance) in (0, draws - self.probes)
            and self.correlation.shape in ((0, 0), (len(self.terms),) * 2)
        )

    def _holds(self, term: FittedTerm, draws: int) -> bool:
        if not set(term.predictors) <= set(range(len(self.predictors))):
            return False
        predictors = [self.predictors[place] for place in term.predictors]
        levels = len(self.groupings.get(term.grouping, ()))
        return (
            set(term.shares) <= set(self.parameters)
            and list(map(len, term.codings))
            == [2 if own.is_covariate else len(own.levels) for own in predictors]
            and term.draws.shape
            == ((levels, len(range(0, draws, self.stride))) if term.grouping else (1, draws))
            and term.loadings.shape[1:] in ((0,), (draws,))
            and term.factor.shape[1:] in ((0,), (len(range(0, draws, self.factor_stride)),))
        )
