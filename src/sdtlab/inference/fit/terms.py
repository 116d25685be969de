"""A test of each term that the user's formulas name: a Bayes factor, or a likelihood-ratio test.

A term is tested with every other term in the model, and averaged over the other factors with equal weights.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from sdtlab.inference.design.coefficients import Coefficient, Coefficients
from sdtlab.inference.design.design import Design
from sdtlab.inference.design.formulas import Term, parse_formula
from sdtlab.inference.design.parts import Part
from sdtlab.inference.design.predictors import values_by_level
from sdtlab.inference.ml.goodness import chi2_tail
from sdtlab.inference.ml.optima import Optimum
from sdtlab.numerics.compiler import Floats

WIDTHS = {"": 1.0, "_narrow": 0.5, "_wide": 2.0}  # of the prior on the effect
_LARGEST_LOG = 700


class Stratum(NamedTuple):
    """The ``levels`` of the grouping that a term is tested against, with the degrees of freedom of the
    term ``within`` and ``between`` them, and those left for ``error``."""

    levels: int
    within: int
    between: int
    error: int


@dataclass(frozen=True)
class TestedTerm:
    """The term is absent where all its ``coefficients`` are zero."""

    __test__ = False  # for pytest
    design: Design
    part: Part
    effect: Term
    coefficients: list[Coefficient]

    @property
    def name(self) -> str:
        return self.design.cases.name(self.effect)

    @property
    def df(self) -> int:
        return len(self.coefficients)

    @property
    def weights(self) -> Floats:
        """From the design's values to the coefficients."""
        design = self.design
        weights = np.zeros((self.df, design.size + len(design.fixed)))
        for row, coefficient in zip(weights, self.coefficients, strict=True):
            for effect, weight in coefficient.weights.items():
                row[design.index[effect.name]] = weight
        return weights

    @property
    def stratum(self) -> Stratum | None:
        """Of the groupings whose levels differ in this effect, the one that leaves the least for error."""
        cases = self.design.cases
        strata = []
        for part in self.design.parts:
            if part.row != self.part.row or not part.grouping:
                continue
            within = {
                variable
                for variable, column in cases.predictors.items()
                if values_by_level(column.codes, part.grouping.codes).max() > 1
            }
            slope = within.intersection(self.effect)
            if slope in map(set, part.coding.effects):
                width = math.prod(cases.predictors[variable].width for variable in slope)
                columns = self.part.coding.balanced()
                means = sum(within.intersection(own.effect) == slope for own in columns) // width
                levels = len(part.grouping.labels)
                strata.append(Stratum(levels, width, self.df // width, levels - means))
        return min(strata, key=lambda own: own.error, default=None)


def tested_terms(design: Design) -> Iterator[TestedTerm]:
    """The main effects and interactions of the formulas that were written, less any that are fixed.

    They come in the order of the formulas, since the first is likely to be the question.
    """
    place = {parse_formula(text).parameter: k for k, text in enumerate(design.options.formulas)}
    for part in sorted(design.parts, key=lambda part: place.get(part.parameter.name, len(place))):
        if part.grouping or part.implied or not part.coding.terms.terms:
            continue
        balanced = Coefficients(design).balanced(part)
        for effect in filter(None, part.coding.effects):
            term = TestedTerm(design, part, effect, [own for own in balanced if own.column.effect == effect])
            if np.linalg.matrix_rank(term.weights[:, : len(design.free)]) == term.df:
                yield term


class NullFit(NamedTuple):
    """The best fit without a term: twice the fall in the log-likelihood, and the design's values there.

    If nothing is random, it also has its ``optimum``.
    """

    statistic: float
    values: Floats
    converged: bool
    optimum: Optimum | None = None


RatioTest = Callable[[TestedTerm, NullFit], tuple[float, float]]


def ratio_test(term: TestedTerm, null: NullFit) -> tuple[float, float]:
    """The statistic and its p. With random effects it has Bartlett's (1938) correction for few levels."""
    statistic = max(null.statistic, 0.0)
    if stratum := term.stratum:
        share = (stratum.error - (stratum.within - stratum.between + 1) / 2) / stratum.levels
        statistic = statistic * share if stratum.error >= stratum.within else math.nan
    return statistic, chi2_tail(statistic, term.df) if null.converged and statistic >= 0 else math.nan


def bayes_factors(term: TestedTerm, values: Floats, effect_sd: float) -> dict[str, float]:
    """For the term against its absence, by the Savage-Dickey ratio (Wagenmakers et al. 2010).

    The posterior's density at zero is that of a t fitted to its draws. Unless the user stated a prior for the
    term, the draws are reweighted from the fit's prior to a normal of SD ``effect_sd``.
    """
    design = term.design
    draws = values @ term.weights.T
    df = _posterior_df(term, values, draws)
    centre, scale = _fitted_t(draws, df)
    (distance,) = _distances(centre[None], scale)
    tail = {"tail_probability": float(special.fdtrc(term.df, df, distance / term.df))}
    used = np.flatnonzero(term.weights[:, : len(design.free)].any(axis=0))
    priors = [design.free[place].prior for place in used]
    if any(prior.family != "normal" or prior.bounded for prior in priors):
        return {f"bayes_factor{end}": math.nan for end in WIDTHS} | tail
    at_zero = special.gammaln((df + term.df) / 2) - special.gammaln(df / 2) - term.df / 2 * math.log(df / 2)
    at_zero -= (np.linalg.slogdet(scale)[1] + (df + term.df) * math.log1p(distance / df)) / 2
    typical = values[0].copy()
    typical[used] = [prior.first for prior in priors]
    spread = term.weights[:, used] * [prior.second for prior in priors]
    own = term.weights @ typical, spread @ spread.T
    tested = 0 * centre, np.diag([(effect_sd / c.column.step) ** 2 for c in term.coefficients])
    if any(design.free[place].prior_name in design.stated_priors for place in used):
        tested = own
    factors = {}
    for end, width in WIDTHS.items():
        log_weights = _log_normal(draws, tested[0], width**2 * tested[1]) - _log_normal(draws, *own)
        log = special.logsumexp(log_weights) - math.log(len(draws)) + _log_normal(0 * draws[:1], *own)[0]
        factors[f"bayes_factor{end}"] = float(f"{math.exp(min(log - at_zero, _LARGEST_LOG)):.2g}")
    return factors | tail


def _posterior_df(term: TestedTerm, values: Floats, draws: Floats) -> float:
    """The degrees of freedom of a t whose variance is as uncertain as the term's, as in Satterthwaite's rule.

    The part of that variance that comes from random effects changes with their SDs from draw to draw.
    """
    design, units = term.design, term.design.cases.units
    columns = term.part.coding.balanced()
    projection = np.linalg.pinv(np.array([own.values[units] for own in columns]).T)
    whitening = np.linalg.inv(np.linalg.cholesky(np.atleast_2d(np.cov(draws.T))))
    projection = whitening @ projection[[own.effect == term.effect for own in columns]]
    share = np.zeros(len(values))
    for block in design.blocks:
        moves = np.array(
            [own.shares.get(term.part.row, 0) * own.column.values[units] for own in block.effects]
        )
        by_level = [
            np.concatenate([np.bincount(block.grouping.codes, row * own) for row in projection])
            for own in moves
        ]
        factor = design.factor(block, values)
        share += (
            np.einsum("ij,ikd,jkd->d", np.inner(by_level, by_level), factor, factor, optimize=True) / term.df
        )
    return 4 + 2 / max(float(np.var(share / max(share.mean(), 1))), 1e-4)


def _distances(deviations: Floats, covariance: Floats) -> Floats:
    return np.einsum("ij,ji->i", deviations, np.linalg.solve(covariance, deviations.T))


def _log_normal(points: Floats, mean: Floats, covariance: Floats) -> Floats:
    """The log density, less the constant in 2π."""
    return -(_distances(points - mean, covariance) + np.linalg.slogdet(covariance)[1]) / 2


def _fitted_t(draws: Floats, df: float) -> tuple[Floats, Floats]:
    """The centre and scale of the multivariate t that fits best, by the EM algorithm."""
    weights = np.ones(len(draws))
    for _ in range(10):
        centre = np.average(draws, axis=0, weights=weights)
        scale = (weights * (draws - centre).T) @ (draws - centre) / weights.sum()
        weights = (df + draws.shape[1]) / (df + _distances(draws - centre, scale))
    return centre, scale
