"""Giving a regression's overall base rate the posterior of all the records taken as one.

Records leave a ridge on which more guilty suspects trade against weaker memory. Every effect that a
hierarchy adds is less constrained at the weak end, so its own overall rate drifts along the ridge as
departments and predictors are added. It therefore supplies only the departures from that rate.
"""

from dataclasses import replace

import numpy as np
from numpy.polynomial.polynomial import polyval

from sdtlab.errors import FitError
from sdtlab.inference.design.design import Design
from sdtlab.inference.fit.summaries import Summary
from sdtlab.inference.priors import apply_link, undo_link
from sdtlab.lineups.base_rates.audit import Audit
from sdtlab.lineups.base_rates.calibrated.laplace import UNIFORM, quantiles
from sdtlab.lineups.base_rates.regression.model import RegressionModel
from sdtlab.numerics.compiler import Floats
from sdtlab.results.wording import percent

_MOST_STRETCH = 2.5  # beyond which the priors of the effects would hold them back
_MOST_STEPS = 50
_TOLERANCE = 5e-4


def overall_rate(model: RegressionModel, summary: Summary, power: int = 1) -> Floats:
    """By draw, the mean over all the records of the base rate, or of a power of it."""
    return model.base_rates(summary, np.zeros(model.design.cases.units.stop, dtype=np.int64), power)[0]


def at_audited_rate(model: RegressionModel, summary: Summary, seed: int) -> Summary:
    """Each draw moved along the ridge, until its overall rate is one of the audit's quantiles.

    The responses stay as likely if every base rate p changes in one proportion. Differences in log odds then
    grow as 1/(1 - p), and since no p can pass 1, their mean cannot pass E[p]²/E[p²].
    """
    index = model.design.index
    own = overall_rate(model, summary)
    # Where the typical rate was held, the overall one says only how these departments differ from it.
    ranks = (
        np.random.default_rng([seed, 3]).permutation(len(own)) if model.is_held else own.argsort().argsort()
    )
    (audited,) = quantiles(model.audit.calibrated.posterior.masses, (ranks + 0.5) / len(ranks))
    wanted = np.minimum(audited, own**2 / overall_rate(model, summary, power=2))
    moved = replace(summary, values=summary.values.copy())
    stretch = np.minimum((1 - own) / (1 - wanted), _MOST_STRETCH)
    moved.values[:, _effects_on_base_rate(model.design)] *= stretch[:, None]
    log_odds = moved.values[:, index["logit_typical_rate"]]
    typical_before = undo_link("logit", log_odds)
    for _ in range(_MOST_STEPS):
        reached = overall_rate(model, moved)
        if np.abs(reached - wanted).max() < _TOLERANCE:
            break
        log_odds += apply_link("logit", wanted) - apply_link("logit", reached)
    # The witnesses are measured from the ridge at the typical rate, but must follow the overall one.
    typical = undo_link("logit", log_odds)
    for k, ridge in enumerate(model.readout.ridge):
        by_typical = polyval(typical, ridge) - polyval(typical_before, ridge)
        moved.values[:, index[f"typical{k}"]] += polyval(wanted, ridge) - polyval(own, ridge) - by_typical
    return moved


def refuse_contradicted_prior(audit: Audit) -> None:
    """Every department's effect would make up the difference between the records and such a prior."""
    if audit.options.shapes == UNIFORM:
        return
    estimators = audit.calibrated, replace(audit.calibrated, shapes=UNIFORM)
    lower, upper = np.vstack([quantiles(own.posterior.masses, [0.025, 0.975]) for own in estimators]).T
    if lower.max() > upper.min():
        raise FitError(
            f"These records alone put the base rate at {percent(lower[1])} to {percent(upper[1])}, far from "
            "what the stated prior allows. Loosen any --base-rate-prior that the records contradict, or "
            "audit each part on its own with --by."
        )


def _effects_on_base_rate(design: Design) -> list[int]:
    """The places among the values of its fixed effects, its random effects and their SDs."""
    row = [parameter.name for parameter in design.parameters].index("base_rate")
    places = [design.index[effect.name] for effect in design.fixed_effects if row in effect.shares]
    for block in design.blocks:
        for k, effect in enumerate(block.effects):
            if row in effect.shares:
                places += range(block.first_level(k), block.first_level(k + 1))
                places.append(design.index[block.covariance_names[k, k]])
    return places
