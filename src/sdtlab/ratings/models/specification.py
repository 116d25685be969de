"""Which rating model to fit, apart from any data: its parameters and their default priors."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np

from sdtlab.errors import InputError, check_choice
from sdtlab.inference.design.formulas import formula_list, parse_formula
from sdtlab.inference.design.implied import TermOptions
from sdtlab.inference.family import Family
from sdtlab.inference.parameters import Parameter, Role, StatedPriors
from sdtlab.inference.priors import Prior, exponential, fixed, half_normal, normal
from sdtlab.ratings.models.catalogue import YES_NO, find_model
from sdtlab.ratings.models.evidence import A, EvidenceModel
from sdtlab.ratings.models.kernel import CELL_ROWS, kernel_of, unit_rows
from sdtlab.ratings.models.shifted import shifting
from sdtlab.ratings.models.thresholds import SCHEMES, SMOOTH_SHAPES, gap_table, shape_count


class _Widths(NamedTuple):
    """What the prior sets differ in. The first six are for μ and the criterion."""

    typical: float
    effect: float
    member_sd: Prior
    item_sd: float
    slope: float
    slope_lkj: float | None
    sigma_effect: float
    sigma_member_sd: float
    a_effect: float
    a_slope: float
    own_effect: float  # times that of a parameter of the evidence model's own


# People differ least where they are near chance, so their μ and its slope can correlate almost perfectly.
# A prior against that, or one that is flat in the SD, overstates how much they differ.
_WIDE = _Widths(
    typical=3,
    effect=3,
    member_sd=exponential(0.5),
    item_sd=3,
    slope=1,
    slope_lkj=1,
    sigma_effect=0.5,
    sigma_member_sd=0.25,
    a_effect=1,
    a_slope=0.25,
    own_effect=1,
)
_NARROW = _Widths(
    typical=1,
    effect=0.5,
    member_sd=half_normal(0.5),
    item_sd=0.5,
    slope=0.5,
    slope_lkj=None,
    sigma_effect=0.25,
    sigma_member_sd=0.5,
    a_effect=0.5,
    a_slope=0.5,
    own_effect=0.5,
)
PRIOR_SETS = {"default": _WIDE, "narrow": _NARROW, "preprint": _NARROW}
# The model in the preprint of Selker et al. (2019).
_PREPRINT = {
    "mu": "normal(1, 1, 0, inf)",
    "sigma": "normal(1.1, 1, 1, 5)",
    "a": "normal(1, 1, 0, inf)",
    "b": "normal(0, 1)",
}
LONGEST_UNEVEN_SCALE = 101
_LONGEST_SHORT_SCALE = 12  # beyond it, the fine shapes are nearly independent
_USUAL_GAPS = 4  # of a six-point scale


@dataclass(frozen=True)
class Specification:
    """Which model to fit. In a ``binary_roc``, yes/no conditions that differ only in bias trace the ROC."""

    thresholds: str = "flexible"
    model: str = "unequal-variance"
    terms: TermOptions = field(default_factory=TermOptions)
    priors: StatedPriors = field(default_factory=dict)
    prior_set: str = "default"
    task: str = YES_NO
    binary_roc: bool = False

    @classmethod
    def of(
        cls,
        formula: str | Sequence[str] | None,
        thresholds: str,
        model: str,
        prior: StatedPriors | None,
        prior_set: str,
        independent: bool,
        no_items: bool = False,
        task: str = YES_NO,
    ) -> Self:
        """From the options of a library call."""
        terms = TermOptions(tuple(formula_list(formula)), independent or prior_set == "preprint", no_items)
        return cls(thresholds, model, terms, dict(prior or {}), prior_set, task)

    def __post_init__(self) -> None:
        check_choice("thresholds", self.thresholds, SCHEMES)
        find_model(self.model, self.task)
        check_choice("prior_set", self.prior_set, tuple(PRIOR_SETS))

    @property
    def evidence(self) -> EvidenceModel:
        return find_model(self.model, self.task)

    def on_a_scale_of(self, ratings: int) -> Self:
        """With yes/no data, a predictor of b that μ does not have marks conditions of bias."""
        formulas = {own.parameter: own for own in map(parse_formula, self.terms.formulas)}
        if ratings > 2 or "b" not in formulas or "mu" not in self.evidence.arguments:
            return self
        of_others = {v.column for name, own in formulas.items() if name != "b" for v in own.predictors}
        if {variable.column for variable in formulas["b"].fixed.variables} <= of_others:
            return self
        shared = [] if "mu" in formulas else ["mu ~ 1"]
        return replace(
            self, binary_roc=True, terms=replace(self.terms, formulas=[*self.terms.formulas, *shared])
        )

    def has_terms(self, name: str) -> bool:
        """Whether a parameter has a formula, or may follow another's."""
        formulas = [parse_formula(text) for text in (*self.terms.formulas, *self.terms.rivals)]
        sensitivities = [
            own.name
            for own in (self.evidence.sensitivity, *self.evidence.parameters)
            if own.role == "sensitivity"
        ]
        leaders = [own for own in formulas if own.parameter in sensitivities] or formulas
        return any(own.parameter == name for own in formulas) or any(own.predictors for own in leaders)

    def stated_priors(self, parameters: list[Parameter], hierarchical: bool) -> StatedPriors:
        """The user's priors, over those of the prior set for parameters that are free."""
        stated: dict[str, str | float] = {}
        for parameter in parameters if self.prior_set == "preprint" else []:
            name, linear = parameter.name, parameter.on_linear_scale(parameter.name)
            if (
                name in _PREPRINT
                and parameter.prior.family != "fixed"
                and not {name, linear} & set(self.priors)
            ):
                stated[name] = _PREPRINT[name]
                if hierarchical:
                    stated[f"sd_{linear if self.has_terms(name) else name}"] = 1
        return stated | dict(self.priors)

    def parameters(self, ratings: int) -> list[Parameter]:
        """The rows of eta, with their default priors."""
        self._refuse_unsuited(ratings)
        widths = PRIOR_SETS[self.prior_set]
        location: dict[str, Any] = {
            "member_sd": widths.member_sd,
            "item_sd": half_normal(widths.item_sd),
            "effect_sd": widths.effect,
            "slope_sd": widths.slope,
            "slope_lkj": widths.slope_lkj,
        }
        return [
            replace(self.evidence.sensitivity, prior=normal(1, widths.typical), **location),
            replace(
                self.evidence.spread,
                prior=normal(0, 0.5)
                if self.evidence.has_sigma and (ratings > 2 or self.binary_roc)
                else fixed(0),
                member_sd=half_normal(widths.sigma_member_sd),
                effect_sd=widths.sigma_effect,
            ),
            replace(
                A,
                prior=normal(0, 1) if ratings > 2 else fixed(0),
                effect_sd=widths.a_effect,
                slope_sd=widths.a_slope,
            ),
            replace(self.evidence.criterion, prior=normal(0, widths.typical), **location),
            *(replace(own, effect_sd=own.effect_sd * widths.own_effect) for own in self.evidence.parameters),
            *(self._shape(number, ratings) for number in range(shape_count(self.thresholds, ratings))),
        ]

    def family(self, ratings: int, parameters: Sequence[Parameter]) -> Family:
        """A table of noise and one of signal, each with so many ratings."""
        evidence = self.evidence
        return Family(
            parameters=parameters,
            outcomes=np.array([ratings, ratings]),
            kernel=kernel_of(evidence.compiled_score),
            weights=gap_table(ratings, shape_count(self.thresholds, ratings), evidence.splits_responses),
            records=evidence.constants,
            unit_rows=unit_rows(ratings),
            cell_rows=CELL_ROWS,
            shifting=shifting(evidence.means) if evidence.means else None,
        )

    def _shape(self, number: int, ratings: int) -> Parameter:
        is_fine = number >= SMOOTH_SHAPES
        role: Role = "none" if is_fine else "spacing"  # a fine shape is the same in every condition
        is_long = ratings > _LONGEST_SHORT_SCALE
        # A cosine's coordinate grows with the root of the number of gaps, and so must its prior.
        sd = round(0.5 * math.sqrt((ratings - 2) / _USUAL_GAPS), 1) if is_long and not is_fine else 0.5
        shape = Parameter(
            f"delta{number + 1}",
            normal(0, sd),
            effect_sd=sd,
            family="delta",
            role=role,
            correlated=False,
            limit=12,
            is_local=is_fine and is_long,
        )
        loose = replace(shape, prior=normal(0, 2), effect_sd=2)
        if self.thresholds != "flexible":
            return replace(loose, member_sd=fixed(1))
        # Where errors are rare, the gaps beside the criterion trade against the M-ratio. A prior that held
        # them near the others would then pull that ratio down.
        return loose if self.evidence.splits_responses and self.prior_set == "default" else shape

    def _refuse_unsuited(self, ratings: int) -> None:
        if self.prior_set == "preprint" and "mu" not in self.evidence.arguments:
            raise InputError(
                f"Selker et al. have no priors for {self.model}. Leave out --prior-set.", "prior_set"
            )
        if ratings == 2 and self.evidence.parameters and not self.binary_roc:
            raise InputError(
                f"The {self.model} model needs three or more ratings. Leave out --model.", "model"
            )
        if ratings > LONGEST_UNEVEN_SCALE and self.thresholds != "linear":
            raise InputError(
                f"A scale of {ratings:,} ratings has too many thresholds to estimate one by one; the most is "
                f"{LONGEST_UNEVEN_SCALE} ratings. Group them by giving the upper edge of each bin but the "
                "last, such as --bins 20,40,60,80 for confidence from 0 to 100.",
                "bins",
            )
