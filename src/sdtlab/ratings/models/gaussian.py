"""Normal evidence, with the signal's variance free or equal to that of the noise."""

from dataclasses import replace

import numpy as np

from sdtlab.inference.likelihood import Cells
from sdtlab.numerics.compiler import Floats, compiled
from sdtlab.numerics.normal import cdf
from sdtlab.ratings.models.areas import (
    AREA,
    begin,
    finish,
    sum_logs,
)
from sdtlab.ratings.models.evidence import EvidenceModel
from sdtlab.ratings.models.two_alternatives import TWO_ALTERNATIVES


def z_scores(threshold: Floats, mu: Floats, sigma: Floats) -> tuple[Floats, Floats, Floats]:
    """Of the area, the false alarms and the hits (Selker et al. 2019, Eqs. 7 and 8)."""
    return mu / np.sqrt(1 + sigma**2), -threshold, (mu - threshold) / sigma


def rates(threshold: Floats, mu: Floats, sigma: Floats) -> tuple[Floats, Floats]:
    return cdf(-threshold), cdf((mu - threshold) / sigma)


def area(mu: Floats, sigma: Floats) -> Floats:
    return cdf(mu / np.sqrt(1 + sigma**2))


def draw(signal: np.ndarray, rng: np.random.Generator, mu: Floats, sigma: Floats) -> Floats:
    noise = rng.standard_normal(signal.shape)
    return np.where(signal, mu + sigma * noise, noise)


@compiled
def score(eta: Floats, cells: Cells, edges: Floats, d_edges: Floats, d_eta: Floats) -> float:
    begin(eta, cells, edges)
    total = sum_logs(cells, cells.cell_work[AREA])
    finish(cells, d_edges, d_eta)
    return total


UNEQUAL_VARIANCE = EvidenceModel(
    name="unequal-variance",
    description="Noise was N(0, 1) and signal N(μ, σ²).",
    rates=rates,
    draw=draw,
    has_sigma=True,
    is_normal=True,
    area=area,
    z_scores=z_scores,
    score=score,
    means=(0, 1),
)
EQUAL_VARIANCE = replace(
    UNEQUAL_VARIANCE,
    name="equal-variance",
    description="Noise was N(0, 1) and signal N(μ, 1).",
    has_sigma=False,
    is_symmetric=True,
    for_two_alternatives=TWO_ALTERNATIVES,
)
