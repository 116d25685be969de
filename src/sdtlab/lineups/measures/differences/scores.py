"""The measures whose main effects and interactions are tested, each on the scale of its test."""

from collections.abc import Sequence

import numpy as np
from scipy.special import logit

from sdtlab.inference.rates import ratio
from sdtlab.lineups.counts import ABSENT, PRESENT, SUSPECT
from sdtlab.lineups.measures.bootstrap import Measured
from sdtlab.lineups.measures.conditions import Condition, people_in
from sdtlab.lineups.measures.curves import bin_labels
from sdtlab.lineups.measures.differences.wald import Pool, Scores, resampled_covariance
from sdtlab.lineups.measures.partial_auc import bowed_area
from sdtlab.lineups.measures.samples import FEW
from sdtlab.lineups.measures.sparse import false_ids_seen
from sdtlab.lineups.measures.values import Values, roc_in, roc_rates
from sdtlab.lineups.unrated import WEAKER, rated_share
from sdtlab.numerics.compiler import Floats
from sdtlab.numerics.normal import critical_z

FEWEST_FOR_CAC = 5  # false IDs, and correct ones, in every condition


def all_scores(measured: Sequence[Measured]) -> dict[str, Scores | None]:
    """By the name of each parameter. One that rests on too few responses has None."""
    if not measured[0].condition.counts.guilt_known:
        return {name: scores_of(measured, name) for name in ("suspect_rate", "choosing_rate")}
    plain = {name: scores_of(measured, name) for name in ("pauc", "dprime", "choosing_rate")}
    scores = {name: own if np.isfinite(own.values).all() else None for name, own in plain.items()}
    if np.any([m.condition.sample.used_steps for m in measured], axis=0).sum() > 1:
        scores |= {"cac": _whole_cac(measured), **_cac_by_level(measured)}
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
    shifts = _each_alone([m.slack[name] * [-1, 1] / limit if m.slack[name].any() else () for m in measured])
    return Scores(values, covariance, _pools(measured), shifts, bowing, limit)


def _pools(measured: Sequence[Measured]) -> list[Pool]:
    sizes = np.array([m.people or 0 for m in measured])
    return [Pool(mask, sizes[mask].min()) for mask in people_in([m.condition for m in measured]).linked]


def _each_alone(moves: Sequence[Sequence[float] | Floats]) -> list[Floats]:
    """Shifts of one condition each, since each may have lost its confidences in its own way."""
    alone = np.eye(len(moves))
    return [move * alone[k] for k, own in enumerate(moves) for move in own if move]


def _cac_by_level(measured: Sequence[Measured]) -> dict[str, Scores]:
    """The log odds of a suspect ID's accuracy, at each confidence that every condition used often enough."""
    samples = [m.condition.sample for m in measured]
    responses = np.min(
        [sample.answers[t][SUSPECT, :-1, 0] for sample in samples for t in (PRESENT, ABSENT)], 0
    )
    scores = {}
    for level in np.flatnonzero(responses >= FEW):
        accuracy = np.array([m.values["cac"][SUSPECT, level] for m in measured])
        draws = logit([m.draws["cac"][SUSPECT, level] for m in measured])
        slack = np.array([m.slack["cac"][:, SUSPECT, level] for m in measured]) * [-1, 1]
        scores[f"cac[{bin_labels(samples[0])[level]}]"] = Scores(
            logit(accuracy),
            resampled_covariance(draws, [m.people for m in measured]),
            _pools(measured),
            _each_alone(list(logit(accuracy[:, None] + slack) - logit(accuracy[:, None]))),
        )
    return scores


def _whole_cac(measured: Sequence[Measured]) -> Scores | None:
    """How far each condition's CAC lies above the others', in log odds, at equal confidence."""
    conditions = [m.condition for m in measured]
    responses = np.array([_rated_suspect_ids(condition) for condition in conditions])
    if responses.min() < FEWEST_FOR_CAC:
        return None
    observed = np.array([_steps(m.condition, roc_in(m.values)[:2]) for m in measured])[..., None]
    half_response = 0.5 * observed.sum(axis=2, keepdims=True) / responses[..., None, None]
    padding = half_response * observed.sum(axis=0) / observed.sum(axis=(0, 2), keepdims=True)[0]
    values = mantel_haenszel(observed + padding)[:, 0]
    draws = mantel_haenszel(np.array([_steps(m.condition, roc_in(m.draws)[:2]) for m in measured]) + padding)
    shifts = []
    for k, condition in enumerate(conditions):
        sample = condition.sample
        for reach in WEAKER if sample.partly_rated else ():
            moved = observed.copy()
            moved[k] = _steps(
                condition, roc_rates(sample.completed(sample.recorded, reach), sample.roc_points)
            )
            shifts.append(mantel_haenszel(moved + padding)[:, 0] - values)
    covariance = resampled_covariance(draws, [m.people for m in measured])
    return Scores(values, covariance, _pools(measured), shifts)


def _rated_suspect_ids(condition: Condition) -> Floats:
    """The numbers of responses on which the hit rate and the false-ID rate rest, at a known confidence."""
    recorded = condition.sample.recorded
    seen = np.array([recorded[PRESENT][SUSPECT].sum(), false_ids_seen(condition)])
    return seen * [rated_share(recorded[target][..., 0])[SUSPECT] for target in (PRESENT, ABSENT)]


def _steps(condition: Condition, roc: Sequence[Floats]) -> Floats:
    """The hit rate and the false-ID rate at each confidence, from an ROC's points."""
    steps = np.zeros((2, len(condition.counts.labels) + 1, *roc[0].shape[1:]))
    steps[:, condition.sample.roc_points] = np.diff(roc, axis=1, prepend=0)
    return steps


def mantel_haenszel(rates: Floats) -> Floats:
    """Each condition's mean log odds ratio against all, with confidence as strata (Greenland 1989).

    ``rates`` are by condition, guilty or innocent, confidence and resample. Unlike a mean of the levels' own
    log odds, this stays unbiased however few responses each level has.
    """
    weights = 1 / np.maximum(rates.sum(axis=(0, 1)), 1e-300)
    products = np.einsum("icr,jcr->ijr", rates[:, 0] * weights, rates[:, 1])
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.log(products / products.swapaxes(0, 1)).mean(axis=1)
