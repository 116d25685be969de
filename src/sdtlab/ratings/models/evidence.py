"""The definition of an evidence model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from sdtlab.inference.parameters import Origin, Parameter
from sdtlab.inference.priors import fixed
from sdtlab.numerics.compiler import Floats
from sdtlab.ratings.models.differences import with_derivatives

# What every evidence model has, unless it names its own. The prior sets give them their priors.
MU = Parameter(
    "mu", fixed(0), meaning="μ, mean of the signal, in SDs of the noise", symbol="μ", typical=1.5, limit=10,
    role="sensitivity", informed_by="signal",
)  # fmt: skip
SIGMA = Parameter(
    "sigma", fixed(0), "log", meaning="σ, SD of the signal; that of the noise is 1", symbol="σ", typical=1.25,
    typical_sd=0.2, limit=3, slope_sd=0.25, role="nuisance", informed_by="signal",
)  # fmt: skip
A = Parameter(
    "a", fixed(0), "log", meaning="spread of the thresholds", typical=0.8, typical_sd=0.4, role="spacing"
)
B = Parameter(
    "b", fixed(0), meaning="mean of the thresholds, in SDs of the noise; it rises with μ if there is no bias",
    typical=0.6, typical_sd=0.4, limit=10, role="criterion", informed_by="noise",
    origin=Origin("c", "mu", 0.5),
)  # fmt: skip
ROC_MEASURES = {
    "auc": "area under the ROC; chance is 0.5",
    "d_a": "sensitivity, as the d′ that gives the same area",
    "criterion": "c, bias at the middle of the scale; 0 is none, and higher is more cautious",
}


@dataclass(frozen=True, kw_only=True)
class Reporting:
    """What a fit says of a model. By default it is about the ROC.

    ``derive(roc, parameters)`` gives the ``measures``, which are named here with their meanings. ``words``
    name the quantities that the summary gives, in order; ``lead`` ends its sentence on the first of them.
    Tables put those of ``first`` at the top, and the summary gives any differences in the ``contrasted``.
    """

    measures: Mapping[str, str] = field(default_factory=lambda: ROC_MEASURES)
    derive: Callable[[Any, Mapping[str, Floats]], dict[str, Floats]] = lambda roc, _: roc.measures()
    words: Mapping[str, str] = field(
        default_factory=lambda: {
            "auc": "the area under the ROC",
            "d_a": "d_a",
            "criterion": "the criterion c",
        }
    )
    lead: str = "against 0.5 for guessing"
    first: Sequence[str] = ("d_a", "criterion", "auc")
    contrasted: Mapping[str, str] = field(default_factory=lambda: {"d_a": "d_a", "criterion": "c"})
    assumptions: Sequence[str] = ()
    references: Sequence[str] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class EvidenceModel:
    """How evidence is distributed on noise and signal trials. The thresholds turn it into ratings.

    Attributes
    ----------
    name, description
        What ``model=`` takes, and a sentence for the methods.
    rates
        ``rates(threshold, mu, sigma, *own)`` returns the false-alarm rate and the hit rate. It is given
        arrays in Python, and single numbers when numba has compiled it.
    draw
        ``draw(signal, rng, mu, sigma, *own)`` returns the evidence on each trial, where ``signal`` is an
        array of booleans. It shares no code with ``rates``, so that each can test the other.
    parameters
        The model's own, which those functions take last.
    has_sigma
        Whether σ is estimated. Otherwise it is 1.
    is_symmetric
        Whether it treats both stimuli alike, so that neither need be named as the signal.
    is_normal
        Whether the noise is N(0, 1) and the signal is built on N(μ, σ²). The variance of items is then added
        to both, and otherwise the measures are those of a typical item.
    area, z_scores, score
        Quicker forms, each optional: the area under the ROC; z of that area and of both rates at a
        threshold; and the compiled log-likelihood with its derivatives (``kernel.py``), which finds any
        ``constants`` in the cells' records.
    means
        If both stimuli are simply normal, the multiples of μ that are their means. Item effects are then
        much quicker to fit.
    sensitivity, spread, criterion, reporting
        In place of μ, of σ, of b, and of the measures of the ROC.
    splits_responses
        Whether the scale is an answer and confidence in it. The criterion is then the middle threshold, and
        not their mean, and the functions take it after the model's own parameters.
    for_two_alternatives
        The model of a two-alternative forced choice, if it has one.
    """

    name: str
    description: str
    rates: Callable[..., tuple[Any, Any]]
    draw: Callable[..., Floats]
    parameters: Sequence[Parameter] = ()
    has_sigma: bool = False
    is_symmetric: bool = False
    is_normal: bool = False
    area: Callable[..., Floats] | None = None
    z_scores: Callable[..., tuple[Floats, Floats, Floats]] | None = None
    score: Callable[..., float] | None = None
    constants: np.ndarray = field(default_factory=lambda: np.empty(0))
    means: tuple[float, float] | None = None
    sensitivity: Parameter = MU
    spread: Parameter = SIGMA
    criterion: Parameter = B
    reporting: Reporting = field(default_factory=Reporting)
    splits_responses: bool = False
    for_two_alternatives: "EvidenceModel | None" = None

    @property
    def arguments(self) -> list[str]:
        """The names of what its functions take last."""
        last = [self.criterion] if self.splits_responses else []
        return [own.name for own in (self.sensitivity, SIGMA, *self.parameters, *last)]

    @cached_property
    def fingerprint(self) -> list[float]:
        """A few of its rates, by which a saved fit knows it again."""
        return np.ravel(
            self.rates(np.array([-0.7, 0.4, 1.9]), *np.linspace(0.9, 0.3, len(self.arguments)))
        ).tolist()

    def anchor(self, thresholds: Floats) -> Floats:
        """The criterion of thresholds that lie along the last axis."""
        return np.median(thresholds, axis=-1) if self.splits_responses else thresholds.mean(axis=-1)

    @cached_property
    def compiled_score(self) -> Callable[..., float]:
        return self.score or with_derivatives(self.rates, [own.link for own in self.parameters])
