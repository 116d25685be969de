"""How well a fit accounts for its counts, and the χ² distribution that judges it."""

import math

import numpy as np

from sdtlab.inference.ml.objectives import LEAST_PROBABILITY
from sdtlab.inference.ml.optima import Optimum
from sdtlab.numerics.compiler import Floats


def goodness_of_fit(fit: Optimum) -> dict[str, float]:
    """G², χ², df, p, the log-likelihood, the number of parameters, AIC and BIC.

    p is of χ² if that was minimised and otherwise of G²; it is NaN without degrees of freedom. The
    log-likelihood is of the trials one by one, so it does not depend on how they were grouped.
    """
    model, n = fit.model, fit.counts
    p = np.maximum(fit.probabilities, LEAST_PROBABILITY)
    expected, seen = np.maximum(p * model.totals(n), LEAST_PROBABILITY), n > 0
    g2 = max(2 * float(n[seen] @ np.log(n[seen] / expected[seen])), 0.0)
    chi2 = float(((n - expected) ** 2 / expected).sum())
    return {
        "g2": g2,
        "chi2": chi2,
        "df": fit.df,
        "p": chi2_tail(chi2 if fit.objective == "chi2" else g2, fit.df),
    } | information_criteria(float(n @ np.log(p)), int(model.free.sum()) - len(fit.ridges), n.sum())


def information_criteria(log_likelihood: float, parameters: int, trials: float) -> dict[str, float]:
    """AIC and BIC, beside what they are made of."""
    return {
        "log_likelihood": log_likelihood,
        "parameters": parameters,
        "aic": 2 * parameters - 2 * log_likelihood,
        "bic": parameters * math.log(max(trials, 1)) - 2 * log_likelihood,
    }


def chi2_tail(statistic: float, df: int) -> float:
    """P(χ² > statistic), as the finite sum that whole df allow; importing SciPy's takes longer than a fit."""
    if df < 1 or math.isnan(statistic):
        return math.nan
    if statistic <= 0:
        return 1.0
    half = statistic / 2
    powers = (df / 2 - k for k in range(1, df // 2 + 1))
    terms = sum(math.exp(a * math.log(half) - half - math.lgamma(a + 1)) for a in powers)
    return min(terms + df % 2 * math.erfc(math.sqrt(half)), 1.0)


def bootstrap_p(g2: Floats, df: float) -> float:
    """The share of G², the observed first, that reach it. Long scales have cells too thin for χ²."""
    return float(np.mean(g2 >= g2[0] - 1e-6)) if df > 0 else math.nan
