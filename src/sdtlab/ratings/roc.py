"""What a rating model's parameters imply: its ROC, measures of it, and each rating's probability."""

from typing import NamedTuple

import numpy as np

from sdtlab.inference.rates import z_score
from sdtlab.numerics.compiler import Floats
from sdtlab.numerics.normal import cdf

_LEAST_RATE = 1e-15


class ItemVariance(NamedTuple):
    """What items add to the variance of each distribution, measured from the thresholds."""

    noise: Floats | float = 0.0
    signal: Floats | float = 0.0


_NONE = ItemVariance()


def area_under_roc(parameters: dict[str, Floats], items: ItemVariance = _NONE) -> Floats:
    """Φ(μ/√(1+σ²)) (Selker et al. 2019, Eq. 8), with the items' variance and any second process."""
    return _with_second_process(parameters, cdf(_separation(parameters, items)), 0.5)


def measures(parameters: dict[str, Floats], items: ItemVariance) -> dict[str, Floats]:
    """The AUC; d_a, which is √2·z(AUC); and the criterion c, which is −(zH + zF)/2 at the scale's middle."""
    located = _thresholds(parameters)
    middle = (located[(len(located) - 1) // 2] + located[len(located) // 2]) / 2
    auc = area_under_roc(parameters, items)
    z_auc = _separation(parameters, items)
    z_false_alarms, z_hits = _z_rates(parameters, middle, items)
    if "recollection" in parameters or "attention" in parameters:
        hits = rates_above(parameters, middle, items)[1]
        z_auc, z_hits = z_score(np.clip([auc, hits], _LEAST_RATE, 1 - _LEAST_RATE))
    return {"auc": auc, "d_a": np.sqrt(2) * z_auc, "criterion": -(z_hits + z_false_alarms) / 2}


def rates_above(
    parameters: dict[str, Floats], threshold: Floats, items: ItemVariance = _NONE
) -> tuple[Floats, Floats]:
    """The false-alarm and hit rates at a threshold: zH = (zF + μ)/σ (Selker et al. 2019, Eq. 7)."""
    false_alarms, familiar = map(cdf, _z_rates(parameters, threshold, items))
    return false_alarms, _with_second_process(parameters, familiar, false_alarms)


def rating_probabilities(parameters: dict[str, Floats]) -> Floats:
    """Noise and signal, by rating, by whatever axes the parameters have."""
    return -np.diff(rates_above(parameters, np.array(_thresholds(parameters))), axis=1, prepend=1, append=0)


def _thresholds(parameters: dict[str, Floats]) -> list[Floats]:
    return [own for name, own in parameters.items() if name.startswith("lambda")]


def _separation(parameters: dict[str, Floats], items: ItemVariance) -> Floats:
    return parameters["mu"] / np.sqrt(1 + items.noise + parameters["sigma"] ** 2 + items.signal)


def _z_rates(parameters: dict[str, Floats], threshold: Floats, items: ItemVariance) -> tuple[Floats, Floats]:
    signal_sd = np.sqrt(parameters["sigma"] ** 2 + items.signal)
    return -threshold / np.sqrt(1 + items.noise), (parameters["mu"] - threshold) / signal_sd


def _with_second_process(parameters: dict[str, Floats], familiar: Floats, chance: Floats | float) -> Floats:
    if "recollection" in parameters:
        return parameters["recollection"] + (1 - parameters["recollection"]) * familiar
    if "attention" in parameters:
        return chance + parameters["attention"] * (familiar - chance)
    return familiar
