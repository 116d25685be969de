"""A fit to count tables, made into the record from which it predicts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from sdtlab.lineups.fitting.fitted import Fitted
from sdtlab.lineups.fitting.readout import LineupReadout, kinds_of_lineup
from sdtlab.lineups.models.parameters import RANGES, qualified
from sdtlab.results.fitted import FittedModel, FittedPredictor, FittedTerm


def kept(fitted: Fitted, conditions: Sequence[Mapping[str, str]]) -> FittedModel:
    """Each quantity is a term, of one condition or of all. ``conditions`` give the level of each factor."""
    built = fitted.built
    factors = list(conditions[0]) if len(conditions) > 1 else []
    levels = [list(dict.fromkeys(condition[factor] for condition in conditions)) for factor in factors]
    terms = {}
    for condition, reported in zip(conditions, built.reported, strict=True):
        for name, quantity in reported.items():
            estimate = fitted.estimates[quantity.name]
            draws = np.array([[estimate.estimate, estimate.lower, estimate.upper]])
            own = [] if quantity.name == name else range(len(factors))
            codings = [[float(level == condition[factors[k]]) for level in levels[k]] for k in own]
            terms[quantity.name] = FittedTerm({name: 1.0}, draws, list(own), codings)
    kinds = {qualified(q.kind, size=q.size): q for q in built.quantities}
    ranges = RANGES | {kind: own.range for kind, own in built.own_parameters.items()}
    ranges |= {} if built.rule.uses_confidence else {"b": (0.0, 1.0)}
    places = [tuple((factor, condition[factor]) for factor in factors) for condition in conditions]
    trials = np.bincount(built.model.multinomial, built.counts)
    tallies = {(places[block.condition], table): trials[table] for table, block in enumerate(built.blocks)}
    readout = LineupReadout.of_model(built, dict.fromkeys(kinds, "identity"))
    return FittedModel(
        readout=replace(readout, lineups=kinds_of_lineup(built, tallies)).settings(),
        parameters=list(kinds),
        reported=[name for name, q in kinds.items() if fitted.is_compared(q)],
        predictors=[FittedPredictor(*own) for own in zip(factors, levels, strict=True)],
        terms=list(terms.values()),
        level=fitted.plan.level,
        ranges={name: ranges[q.kind] for name, q in kinds.items() if q.kind in ranges},
        maximum=True,
        correlation=_correlation(fitted),
    )


def _correlation(fitted: Fitted) -> np.ndarray:
    """Between the quantities' estimates: over the resamples if there are any, or else by the information."""
    covariance = np.atleast_2d(np.cov(fitted.refits.theta.T)) if fitted.resamples else fitted.fit.covariance
    covariance = fitted.built.weights @ covariance @ fitted.built.weights.T
    sd = np.sqrt(np.maximum(covariance.diagonal(), 1e-300))
    correlation = np.clip(covariance / np.outer(sd, sd), -1, 1)
    np.fill_diagonal(correlation, 1)
    return correlation
