"""A regression of base rates, lineup by lineup, for the export to ArviZ."""

import numpy as np
from scipy import sparse

from sdtlab.inference.bayes.pointwise import Shares, trace_of
from sdtlab.inference.bayes.sampling import Posterior
from sdtlab.lineups.base_rates.regression.model import RegressionModel
from sdtlab.results.trace import Trace


def trace_of_lineups(model: RegressionModel, posterior: Posterior) -> Trace:
    """The log-likelihood is at the draws as they were sampled, before their overall rate was moved."""
    return trace_of(posterior, model.observed(), model.data, _shares(model))


def _shares(model: RegressionModel) -> Shares:
    """Where each lineup counts once guilt is hidden, which splits a pick if no suspect was designated."""
    shape = model.audit.counts.cells.shape
    places, place_of_row = np.unique(model.cell_of_row, return_inverse=True)
    one_lineup = np.equal.outer(places, np.arange(np.prod(shape))).astype(float).reshape(-1, *shape)
    by_place = model.built.gather(model.with_guilt_hidden(one_lineup))
    unit_and_place = model.design.cases.unit_of_row * len(places) + place_of_row
    kinds, kind_of_row = np.unique(unit_and_place, return_inverse=True)
    unit, place = np.divmod(kinds, len(places))
    kind, cell = np.nonzero(by_place[place])
    width = by_place.shape[1]
    fitted = model.likelihood.cells.unit.astype(np.int64) * width + model.family.cell_of(model.likelihood)
    entries = (kind, np.searchsorted(fitted, unit[kind] * width + cell))
    weights = sparse.csr_array((by_place[place[kind], cell], entries), shape=(len(kinds), len(fitted)))
    return Shares(kind_of_row, weights)
