"""A model's parameters, and the named values and priors that a design makes of them."""

import math
from collections.abc import Collection, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from sdtlab.errors import InputError, refuse_unused, suggest
from sdtlab.inference.priors import (
    Prior,
    apply_link,
    fixed,
    half_normal,
    parse_prior,
    restrict,
    undo_link,
)

StatedPriors = Mapping[str, str | float]
Link = Literal["identity", "log", "logit"]
Role = Literal["sensitivity", "criterion", "spacing", "nuisance", "none"]
RANGES = {"identity": (-math.inf, math.inf), "log": (0.0, math.inf), "logit": (0.0, 1.0)}


class Origin(NamedTuple):
    """A criterion's priors are for ``name``, its distance from ``share`` of another parameter."""

    name: str
    parameter: str
    share: float


@dataclass(frozen=True)
class Parameter:
    """One row of eta.

    ``prior`` is for the typical value on the linear scale, and ``member_sd`` for the SD of members about it;
    without one they are all alike. ``effect_sd`` is the prior SD of a formula's coefficients, and
    ``slope_sd`` the scale of its random slopes. Parameters of one ``family`` take no formula, go by the
    family's name in stated priors, and share one SD. ``role`` decides which terms it gains (``implied``).

    ``meaning`` says what it is in plain words, and ``symbol`` is how a sentence names it. Simulations give
    it the ``typical`` value, on its own scale, and people differ by ``typical_sd`` on the linear one.
    Maximum likelihood searches within ``limit`` of zero, on the linear scale too.
    """

    name: str
    prior: Prior
    link: Link = "identity"
    _: KW_ONLY
    meaning: str = ""
    symbol: str = ""
    typical: float | None = None
    typical_sd: float = 0.5
    limit: float = 8.0
    member_sd: Prior | None = field(default_factory=lambda: half_normal(0.5))
    effect_sd: float = 0.5
    slope_sd: float = 0.5
    item_sd: Prior | None = None  # for any other grouping, if not as for members
    slope_lkj: float | None = None  # the shape of the prior on the correlations of its intercept and slopes
    family: str = ""
    role: Role = "none"
    informed_by: Literal["signal", "noise", "both"] = "both"  # the trials that an effect on it needs
    origin: Origin | None = None
    correlated: bool = True  # with the other parameters, across members
    is_local: bool = False  # its data say little of any other parameter, which spares the sampler work
    start: float | None = None  # where the search for the mode begins, if not at the prior's mean
    shift: bool = False  # fixed at zero in the reference case, from which formulas and members move it

    def on_linear_scale(self, name: str) -> str:
        return name if self.link == "identity" else f"{self.link}_{name}"

    @property
    def usual(self) -> float:
        """The typical value, or else the middle of the prior."""
        return (
            float(undo_link(self.link, np.asarray(self.prior.first)))
            if self.typical is None
            else self.typical
        )

    @property
    def range(self) -> tuple[float, float]:
        """The search's limits, on its own scale."""
        lower, upper = undo_link(self.link, np.array([-self.limit, self.limit])).tolist()
        return lower, upper


def stated_values(
    owner: str, names: Collection[str], by_name: Mapping[str, Any] | None, **by_keyword: Any
) -> dict[str, Any]:
    """The values that a simulation was given, under ``--parameter`` or by options of their own."""
    refuse_unused(f"to {owner}", **{name: value for name, value in by_keyword.items() if name not in names})
    values = {name: value for name, value in by_keyword.items() if value is not None}
    for name in by_name or {}:
        if name in values:
            raise InputError(f"--parameter gives {name} a second value. State it once.", "parameter")
        if name not in names:
            raise InputError(
                f"--parameter names {name!r}, which {owner} does not have.{suggest(name, names)} It has: "
                f"{', '.join(names) or 'none of its own'}.",
                "parameter",
            )
    return values | dict(by_name or {})


@dataclass(frozen=True)
class Value:
    """A group-level number. ``unit`` is the size of a substantial change in it.

    Its prior goes by ``prior_name``, which the steps between a factor's levels have in common.
    """

    name: str
    prior: Prior
    prior_name: str
    unit: float = 1.0
    start: float = 0.0


class PriorBook:
    """Gives each value its stated or default prior, and notices stated ones that match nothing.

    ``widen`` multiplies the SD of every normal prior but a local parameter's, which no hypothesis is about.
    """

    def __init__(self, stated: StatedPriors, widen: float = 1.0) -> None:
        self.stated = {name.strip(): parse_prior(name, text) for name, text in stated.items()}
        self.widen = widen
        self.known: dict[str, None] = {}

    def choose(self, name: str, default: Prior, lower: float = -math.inf, upper: float = math.inf) -> Prior:
        if default.family != "fixed" or name in self.stated:
            self.known[name] = None
        return restrict(name, self.stated[name], lower, upper) if name in self.stated else default

    def typical(self, parameter: Parameter) -> Prior:
        """A parameter's prior, which may be stated on its own scale or on its linear one."""
        name = parameter.family or parameter.name
        linear_name = parameter.on_linear_scale(name)
        prior = self.choose(linear_name, parameter.prior)
        if linear_name != name:
            self.choose(name, parameter.prior)  # so that this name is known too
            if name in self.stated and linear_name in self.stated:
                raise InputError(f"Both {name} and {linear_name} have a prior. State only one.", "prior")
            if name in self.stated:
                return replace(
                    restrict(name, self.stated[name], *RANGES[parameter.link]), link=parameter.link
                )
        return prior

    def value(
        self, name: str, prior: Prior, prior_name: str, scale: float, start: float, is_local: bool = False
    ) -> Value:
        """The value in its final form. ``start`` is as the model receives it."""
        if prior.family == "fixed":
            return Value(
                name, prior, prior_name, start=float(apply_link(prior.link, np.asarray(prior.first)))
            )
        position = prior.position_near(float(undo_link(prior.link, np.asarray(start))), scale)
        if prior.family == "normal" and not is_local:
            prior = replace(prior, second=prior.second * self.widen)
        return Value(name, prior, prior_name, 1.0 if prior.bounded else scale, position)

    def varies(self, parameter: Parameter) -> bool:
        """Whether members differ in it. A fixed parameter is fixed for all, unless its SD is stated too."""
        name = "sd_" + parameter.on_linear_scale(parameter.family or parameter.name)
        if name in self.stated:
            self.known[name] = None
            return self.stated[name] != fixed(0)
        if parameter.member_sd is None:
            return False
        return parameter.member_sd.family == "fixed" or self.is_free(parameter)

    def is_free(self, parameter: Parameter) -> bool:
        """Whether anything may move the parameter."""
        return parameter.shift or self.typical(parameter).family != "fixed"

    def refuse_distributions(self) -> None:
        """For maximum likelihood, which can fix a value but has no use for a prior."""
        for name, prior in self.stated.items():
            if prior.family != "fixed":
                raise InputError(
                    f"Maximum likelihood uses no priors, but {name} has one. Fix it at a number, leave it "
                    "out, or use --method bayes.",
                    "prior",
                )

    def refuse_unknown(self) -> None:
        for name in self.stated:
            if name not in self.known:
                raise InputError(
                    f"This model has no {name!r} to take a prior.{suggest(name, self.known)} "
                    f"It has: {', '.join(self.known)}.",
                    "prior",
                )
