"""Priors on single parameters, and the map from the real line onto each one's range."""

import math
import re
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any, Self

import numpy as np
from scipy import special

from sdtlab.errors import InputError
from sdtlab.numerics.compiler import Floats, compiled, inlined
from sdtlab.numerics.normal import LOG_ROOT_TWO_PI

FAMILIES = ("normal", "gamma", "beta", "flat", "fixed")
LINKS = ("identity", "log", "logit")
_NORMAL, _GAMMA, _BETA = 0, 1, 2
_LOG, _LOGIT = 1, 2
PRIOR_RECORD = np.dtype(
    [("family", np.int64), ("link", np.int64)]
    + [(name, float) for name in ("first", "second", "lower", "upper", "log_constant")]
)
_FORMS = (
    "normal(mean, sd), normal(mean, sd, lower, upper), halfnormal(sd), gamma(shape, rate), "
    "beta(a, b), or a number to fix it"
)


@dataclass(frozen=True)
class Prior:
    """A distribution for a value. The model receives ``link`` of that value."""

    family: str
    first: float = 0.0
    second: float = 1.0
    lower: float = -math.inf
    upper: float = math.inf
    link: str = "identity"

    def __str__(self) -> str:
        if self.family == "fixed":
            return f"{self.first:g}"
        if self.family == "normal" and (self.first, self.lower, self.upper) == (0, 0, math.inf):
            return f"halfnormal({self.second:g})"
        numbers = [self.first, self.second]
        if self.family == "normal" and self.bounded:
            numbers += [self.lower, self.upper]
        return f"{self.family}({', '.join(f'{n:g}' for n in numbers)})"

    @property
    def bounded(self) -> bool:
        return self.lower > -math.inf or self.upper < math.inf

    def within(self, lower: float, upper: float) -> Self:
        """The same prior cut to a range."""
        return replace(self, lower=max(self.lower, lower), upper=min(self.upper, upper))

    def log_constant(self) -> float:
        """What the density needs to integrate to one, which Bayes factors depend on."""
        a, b = self.first, self.second
        if self.family == "normal":
            return -math.log(b * self._mass()) - LOG_ROOT_TWO_PI
        if self.family == "gamma":
            return a * math.log(b) - math.lgamma(a)
        if self.family == "beta":
            log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
            return -log_beta - (a + b - 1) * math.log(self.upper - self.lower)
        return 0.0

    def normal_log_density(self, values: Floats) -> Floats:
        """Of a normal prior, before the link."""
        return self.log_constant() - 0.5 * ((values - self.first) / self.second) ** 2

    def _mass(self) -> float:
        normal = NormalDist(self.first, self.second)
        return normal.cdf(self.upper) - normal.cdf(self.lower)

    def draw(self, rng: np.random.Generator, size: int) -> Floats:
        """Values from the prior, before the link."""
        if self.family == "normal":
            normal = NormalDist(self.first, self.second)
            shares = normal.cdf(self.lower) + self._mass() * rng.random(size)
            return np.array([normal.inv_cdf(share) for share in shares])
        if self.family == "gamma":
            return np.maximum(rng.gamma(self.first, 1 / self.second, size), 1e-150)
        if self.family == "beta":
            return self.lower + (self.upper - self.lower) * rng.beta(self.first, self.second, size)
        return np.full(size, self.first)

    def cdf(self, values: Floats) -> Floats:
        """The prior probability below each value, before the link."""
        if self.family == "gamma":
            return special.gammainc(self.first, self.second * values)
        if self.family == "beta":
            return special.betainc(self.first, self.second, (values - self.lower) / (self.upper - self.lower))
        below = NormalDist(self.first, self.second).cdf(self.lower)
        return (special.ndtr((values - self.first) / self.second) - below) / self._mass()

    def position_near(self, value: float, scale: float) -> float:
        """The point on the real line that maps to ``value``, moved well inside the range."""
        margin = min(scale, self.upper - self.lower) / 10
        value = min(max(value, self.lower + margin), self.upper - margin)
        if self.lower > -math.inf and self.upper < math.inf:
            return math.log((value - self.lower) / (self.upper - value))
        if self.bounded:
            return math.log(value - self.lower if self.lower > -math.inf else self.upper - value)
        return value

    def record(self) -> tuple[float, ...]:
        """The prior as an element of ``PRIOR_RECORD``."""
        family, link = FAMILIES.index(self.family), LINKS.index(self.link)
        return family, link, self.first, self.second, self.lower, self.upper, self.log_constant()


def normal(mean: float, sd: float) -> Prior:
    return Prior("normal", mean, sd)


def half_normal(sd: float) -> Prior:
    return Prior("normal", 0, sd, lower=0)


def exponential(mean: float) -> Prior:
    return Prior("gamma", 1, 1 / mean, lower=0)


def fixed(value: float) -> Prior:
    return Prior("fixed", value)


def parse_prior(name: str, text: str | float) -> Prior:
    """Read a prior as users write it."""
    call = re.fullmatch(r"\s*(\w+)\s*\((.*)\)\s*", str(text))
    family, arguments = (call[1].lower(), call[2].split(",")) if call else ("fixed", [str(text)])
    try:
        numbers = [float(argument) for argument in arguments]
    except ValueError:
        numbers = []
    prior = None
    if all(abs(number) < 1e6 for number in numbers[:2]):
        match family, numbers:
            case "fixed", [value]:
                prior = fixed(value)
            case "normal", [mean, sd, *bounds] if sd > 0 and len(bounds) in (0, 2):
                prior = replace(normal(mean, sd), **dict(zip(("lower", "upper"), bounds, strict=False)))  # type: ignore[arg-type]
            case "halfnormal", [sd] if sd > 0:
                prior = half_normal(sd)
            case "gamma", [shape, rate] if min(shape, rate) > 0:
                prior = Prior("gamma", shape, rate, lower=0)
            case "beta", [a, b] if min(a, b) > 0:
                prior = Prior("beta", a, b, 0, 1)
    if prior is None or not prior.lower < prior.upper:
        raise InputError(
            f"Cannot use {text!r} as the prior of {name}. Write {_FORMS}. An SD, shape or rate must be "
            "above 0, and lower below upper.",
            "prior",
        )
    return prior


def restrict(name: str, prior: Prior, lower: float, upper: float) -> Prior:
    """Cut a stated prior to the values that its parameter can take, or refuse it."""
    cut = prior.within(lower, upper)
    if prior.family == "fixed":
        possible = lower < prior.first < upper
    else:
        possible = cut._mass() > 1e-9 if prior.family == "normal" else cut == prior
    if not possible:
        raise InputError(
            f"The prior {prior} does not suit {name}, which lies above {lower:g} and below {upper:g}. "
            "State one within that range.",
            "prior",
        )
    return cut


def apply_link(link: str, value: Floats) -> Floats:
    """From a parameter's own scale to its linear one."""
    return {"identity": np.positive, "log": np.log, "logit": lambda v: np.log(v / (1 - v))}[link](value)  # type: ignore[operator]


def undo_link(link: str, eta: Floats) -> Floats:
    """From a parameter's linear scale to its own."""
    if link == "identity":
        return eta
    odds = np.exp(np.clip(eta, -300, 300))
    return odds if link == "log" else odds / (1 + odds)


@compiled
def _onto_range(t: float, lower: float, upper: float) -> tuple[float, float, float]:
    """The value at t, its derivative, and the derivative of that derivative's logarithm."""
    if lower > -math.inf and upper < math.inf:
        share, rest = 1 / (1 + math.exp(-t)), 1 / (1 + math.exp(t))
        return lower + (upper - lower) * share, (upper - lower) * share * rest, rest - share
    if lower > -math.inf:
        return lower + math.exp(t), math.exp(t), 1.0
    if upper < math.inf:
        return upper - math.exp(t), -math.exp(t), 1.0
    return t, 1.0, 0.0


@compiled
def constrain(t: float, prior: Any) -> tuple[float, float, float, float]:
    """What the model receives at t and the log prior density of t, each followed by its derivative."""
    a, b = prior.first, prior.second
    lower, upper = prior.lower, prior.upper
    value, jacobian, d_log_jacobian = _onto_range(t, lower, upper)
    log_density, gradient = prior.log_constant + math.log(abs(jacobian)), 0.0
    if prior.family == _NORMAL:
        log_density, gradient = (
            log_density - 0.5 * ((value - a) / b) * ((value - a) / b),
            (a - value) / (b * b),
        )
    elif prior.family == _GAMMA:
        log_density, gradient = log_density + (a - 1) * math.log(value) - b * value, (a - 1) / value - b
    elif prior.family == _BETA:
        log_density += (a - 1) * math.log(value - lower) + (b - 1) * math.log(upper - value)
        gradient = (a - 1) / (value - lower) - (b - 1) / (upper - value)
    else:  # flat, for maximum likelihood, which must not depend on the map
        log_density, d_log_jacobian = 0.0, 0.0
    gradient = gradient * jacobian + d_log_jacobian
    if prior.link == _LOG:
        return math.log(value), jacobian / value, log_density, gradient
    if prior.link == _LOGIT:
        return math.log(value / (1 - value)), jacobian / (value * (1 - value)), log_density, gradient
    return value, jacobian, log_density, gradient


@inlined
def inverse_link(link: int, eta: float) -> tuple[float, float]:
    """``undo_link`` for a kernel, with its derivative. ``link`` is a place in LINKS."""
    if link == _LOG:
        return math.exp(eta), math.exp(eta)
    if link == _LOGIT:
        share = 1 / (1 + math.exp(-eta))
        return share, share * (1 - share)
    return eta, 1.0
