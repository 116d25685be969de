"""The measures whose main effects and interactions are tested, each on the scale of its test."""

from collections.abc import Sequence

import numpy as np

from sdtlab.inference.rates import ratio
from sdtlab.lineups.counts import ABSENT, PRESENT, SUSPECT
from sdtlab.lineups.measures.bootstrap import Measured
from sdtlab.lineups.measures.conditions import Condition, people_in
from sdtlab.lineups.measures.differences.wald import Pool, Scores, resampled_covariance
from sdtlab.lineups.measures.partial_auc import bowed_area
from sdtlab.lineups.measures.samples import FEW
from sdtlab.lineups.measures.values import Values, roc_in, roc_rates
from sdtlab.lineups.unrated import WEAKER
from sdtlab.numerics.compiler import Floats
from sdtlab.numerics.normal import critical_z

# Of false IDs, and of correct ones, in every condition.
_FEWEST_IN_ALL = 5
_FEWEST_IN_A_LEVEL = 2
_STEP = 1e-3
_AT_ONCE = 500  # resamples, which bounds the memory


def all_scores(measured: Sequence[Measured]) -> dict[str, Scores | None]:
    """By the name of each parameter. One that rests on too few responses has None."""
    if not measured[0].condition.counts.guilt_known:
        return {name: scores_of(measured, name) for name in ("suspect_rate", "choosing_rate")}
    plain = {name: scores_of(measured, name) for name in ("pauc", "dprime", "choosing_rate")}
    scores = {name: own if np.isfinite(own.values).all() else None for name, own in plain.items()}
    if np.any([m.condition.sample.used_steps for m in measured], axis=0).sum() > 1:
        scores |= _cac_scores(measured)
    return scores


def scores_of(measured: Sequence[Measured], name: str, as_height: bool = True) -> Scores:
    """One measure. A partial AUC is tested as the mean height of its ROC, since the limit is noisy too."""

    def unit(values: Values) -> Floats:
        return values["pauc_limit"] if name == "pauc" and as_height else np.ones(())

    values = np.stack([ratio(m.values[name], unit(m.values)) for m in measured], axis=-1)
    draws = np.stack([ratio(m.draws[name], unit(m.draws)) for m in measured], axis=-2)
    covariance = resampled_covariance(draws, [m.people for m in measured])
    for k, m in enumerate(measured):
        if name in m.sparse:  # no resample holds a response that nobody gave
            lower, upper = m.sparse[name]
            least = ((upper - lower) / (2 * critical_z(m.level))) ** 2
            covariance[..., k, k] = np.fmax(covariance[..., k, k], least)
    limit = unit(measured[0].values)
    bowing = np.zeros(1)
    if name == "pauc" and as_height:
        bowing = np.stack([ratio(bowed_area(*roc_in(m.values)), limit) for m in measured], axis=-1)
    shifts = [  # each condition may have lost its confidences in its own way
        move / limit * alone
        for m, alone in zip(measured, np.eye(len(measured)), strict=True)
        if m.slack[name].any()
        for move in m.slack[name] * [-1, 1]
    ]
    return Scores(values, covariance, _pools(measured), shifts, bowing, limit)


def _pools(measured: Sequence[Measured]) -> list[Pool]:
    sizes = np.array([m.people or 0 for m in measured])
    return [Pool(mask, sizes[mask].min()) for mask in people_in([m.condition for m in measured]).linked]


def _cac_scores(measured: Sequence[Measured]) -> dict[str, Scores | None]:
    """Of the whole CAC, and of each level or band of confidence that holds enough correct and false IDs."""
    samples = [m.condition.sample for m in measured]
    responses = np.array([[own.answers[t][SUSPECT, -2::-1, 0] for t in (PRESENT, ABSENT)] for own in samples])
    if responses.sum(axis=-1).min() < _FEWEST_IN_ALL:
        return {"cac": None}
    scores: dict[str, Scores | None] = {"cac": _log_odds(measured, responses, slice(None))}
    bands = measured[0].condition.bands or [(label, k) for k, label in enumerate(samples[0].counts.labels)]
    stops = [responses.shape[-1] - first for _, first in bands]
    for (label, _), start, stop in list(zip(bands, [*stops[1:], 0], stops, strict=True))[::-1]:
        seen = responses[..., start:stop].sum(axis=-1)
        # To choose levels by the observed counts would drop those in which conditions happen to differ.
        expected = responses.sum(axis=-1) * seen.sum(axis=0) / responses.sum(axis=(0, 2))
        is_enough = expected.min() >= FEW and seen.min() >= _FEWEST_IN_A_LEVEL
        scores[f"cac[{label}]"] = _log_odds(measured, responses, slice(start, stop)) if is_enough else None
    return scores


def _log_odds(measured: Sequence[Measured], responses: Floats, levels: slice) -> Scores:
    """How far each condition's accuracy lies above the others', in log odds, at equal confidence.

    Half a response of each kind is added to each condition. Resamples of the logarithm of a small count
    spread too far, so the covariance is that of the delta method, from resamples drawn in to the data.
    """
    observed = np.array([_steps(m.condition, roc_in(m.values)[:2])[:, levels, None] for m in measured])
    one_response = observed.sum(axis=(2, 3)) / responses[..., levels].sum(axis=-1)
    usual = observed.sum(axis=0) / observed.sum(axis=(0, 2))[:, None]
    padded = observed + 0.5 * one_response[..., None, None] * usual
    values = mantel_haenszel(padded)[:, 0]
    draws = np.empty((len(measured), measured[0].draws["roc_hit"].shape[-1]))
    for first in range(0, draws.shape[1], _AT_ONCE):
        some = slice(first, first + _AT_ONCE)
        rates = [
            _steps(m.condition, [own[:, some] for own in roc_in(m.draws)[:2]])[:, levels] for m in measured
        ]
        draws[:, some] = mantel_haenszel(padded + _STEP * (np.array(rates) - observed)) / _STEP
    shifts = []
    for k, m in enumerate(measured):
        sample = m.condition.sample
        for reach in WEAKER if sample.partly_rated else ():
            weaker = roc_rates(sample.completed(sample.recorded, reach), sample.roc_points)
            moved = padded.copy()
            moved[k] += _steps(m.condition, weaker)[:, levels] - observed[k]
            shifts.append(mantel_haenszel(moved)[:, 0] - values)
    return Scores(values, resampled_covariance(draws, [m.people for m in measured]), _pools(measured), shifts)


def _steps(condition: Condition, roc: Sequence[Floats]) -> Floats:
    """The hit rate and the false-ID rate at each confidence, surest first, from an ROC's points."""
    steps = np.zeros((2, len(condition.counts.labels) + 1, *roc[0].shape[1:]))
    steps[:, condition.sample.roc_points] = np.diff(roc, axis=1, prepend=0)
    return steps[:, :-1]


def mantel_haenszel(rates: Floats) -> Floats:
    """Each condition's mean log odds ratio against all, with confidence as strata (Greenland 1989).

    ``rates`` are by condition, guilty or innocent, confidence and resample. Unlike a mean of the levels' own
    log odds, this stays unbiased however few responses each level has.
    """
    weights = 1 / np.maximum(rates.sum(axis=(0, 1)), 1e-300)
    products = np.einsum("icr,jcr->ijr", rates[:, 0] * weights, rates[:, 1])
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.log(products / products.swapaxes(0, 1)).mean(axis=1)
