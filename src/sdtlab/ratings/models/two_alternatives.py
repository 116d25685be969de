"""Two-alternative forced choice: the observer judges the second item's evidence less the first's.

In SDs of that difference the two orders have means of ∓μ/√2, so μ is the d′ of a yes/no task. The two orders
have the same variance whatever σ is, so σ cannot be estimated (Macmillan and Creelman 2005, chapter 7).
"""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from sdtlab.inference.likelihood import Cells
from sdtlab.numerics.compiler import Floats, compiled, whole
from sdtlab.numerics.normal import cdf
from sdtlab.numerics.rows import add_scaled, fill, set_scaled
from sdtlab.ratings.models.areas import (
    AREA,
    D_AREA,
    D_MEAN,
    MEAN,
    backpropagate_areas,
    clear,
    find_areas,
    sum_logs,
)
from sdtlab.ratings.models.evidence import MU, ROC_MEASURES, B, EvidenceModel, Reporting
from sdtlab.ratings.models.kernel import LOG_SIGMA, SENSITIVITY
from sdtlab.ratings.models.roc import ModelRoc

_ROOT_HALF = math.sqrt(0.5)


def rates(threshold: Floats, mu: Floats, _: Floats) -> tuple[Floats, Floats]:
    """Of the answer "second", when the target is first and when it is second."""
    return cdf(-_ROOT_HALF * mu - threshold), cdf(_ROOT_HALF * mu - threshold)


def area(mu: Floats, _: Floats) -> Floats:
    return cdf(mu)


def draw(signal: np.ndarray, rng: np.random.Generator, mu: Floats, _: Floats) -> Floats:
    first, second = rng.standard_normal((2, *signal.shape))
    return (second + mu * signal - first - mu * ~signal) / math.sqrt(2)


def measures(roc: ModelRoc, parameters: Mapping[str, Floats]) -> dict[str, Floats]:
    mu = parameters["mu"]
    return {"unbiased_pc": cdf(_ROOT_HALF * mu), "dprime": mu, "criterion": roc.middle, "auc": roc.area()}


@compiled
def score(eta: Floats, cells: Cells, edges: Floats, d_edges: Floats, d_eta: Floats) -> float:
    n = eta.shape[1]
    work = cells.unit_work
    clear(cells)
    set_scaled(work[MEAN], -_ROOT_HALF, eta[SENSITIVITY], n)
    set_scaled(work[MEAN + 1], _ROOT_HALF, eta[SENSITIVITY], n)
    find_areas(cells, edges, whole(1), cells.cell_work)
    total = sum_logs(cells, cells.cell_work[AREA])
    backpropagate_areas(cells, cells.cell_work[D_AREA], whole(1), cells.cell_work, d_edges)
    set_scaled(d_eta[SENSITIVITY], -_ROOT_HALF, work[D_MEAN], n)
    add_scaled(d_eta[SENSITIVITY], _ROOT_HALF, work[D_MEAN + 1], n)
    fill(d_eta[LOG_SIGMA], 0.0, n)
    return total


TWO_ALTERNATIVES = EvidenceModel(
    name="equal-variance",
    description=(
        "Observers judged the difference between two alternatives, of which the lure was N(0, 1) and the "
        "target N(μ, 1), so d′ is (zH − zF)/√2."
    ),
    rates=rates,
    draw=draw,
    is_symmetric=True,
    area=area,
    score=score,
    means=(-_ROOT_HALF, _ROOT_HALF),
    sensitivity=replace(MU, meaning="μ, mean of the target, in SDs of a lure", informed_by="both"),
    criterion=replace(
        B, meaning="mean of the thresholds; 0 is no bias", typical=0, informed_by="both", origin=None
    ),
    reporting=Reporting(
        measures={
            "unbiased_pc": "proportion correct without bias; it is the AUC of a yes/no task",
            "dprime": "d′, with the √2, so that it is comparable with a yes/no task's",
            "criterion": "c, bias at the middle of the scale; above 0 favours the first alternative",
            "auc": f"{ROC_MEASURES['auc']}. It is of this task, and exceeds a yes/no task's",
        },
        derive=measures,
        words={
            "dprime": "d′",
            "unbiased_pc": "the unbiased proportion correct",
            "criterion": "the criterion c",
        },
        lead="with the √2 of a forced choice",
        first=("dprime", "criterion", "unbiased_pc", "auc"),
        contrasted={"dprime": "d′", "criterion": "c"},
        assumptions=[
            "The two alternatives' evidence is independent and normal. If targets vary more than lures, d′ "
            "is the d_a of a yes/no task, and if the two are alike by design it is higher than that task's."
        ],
    ),
)
