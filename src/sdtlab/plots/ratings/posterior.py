"""The figures of a rating fit that are made of draws."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from matplotlib.axes import Axes

from sdtlab.numerics.compiler import Floats
from sdtlab.plots.parameters import is_parameter, symbol
from sdtlab.plots.parts import frame_of
from sdtlab.plots.ratings.evidence import model_of, roc_curves
from sdtlab.plots.ratings.shared import roc_axes
from sdtlab.plots.style import palette
from sdtlab.results import Result


def density(draws: Floats) -> tuple[Floats, Floats]:
    """A Gaussian kernel estimate with Scott's bandwidth, for draws between 0 and 1."""
    bandwidth = np.std(draws) * np.size(draws) ** -0.2
    ends = max(draws.min() - 3 * bandwidth, 0), min(draws.max() + 3 * bandwidth, 1)
    heights, edges = np.histogram(draws, 200, ends, density=True)
    x = (edges[1:] + edges[:-1]) / 2
    weights = np.exp(-0.5 * ((x[:, None] - x) / bandwidth) ** 2)
    return x, weights @ heights / weights.sum(axis=1)


def parameter_pairs(result: Result) -> list[tuple[str, str]]:
    """Every pair of the group parameters that were sampled."""
    draws = result.only.draws
    measures = model_of(result).reporting.measures
    names = [name for name in result.estimates if is_parameter(name) and name not in measures]
    return list(combinations([name for name in names if name in draws and np.ptp(draws[name]) > 0], 2))


def pairs(result: Result, axes: Sequence[Axes]) -> None:
    """The joint posterior of each pair of group parameters (Selker et al. 2019, Fig. 12)."""
    for ax, (first, second) in zip(axes, parameter_pairs(result), strict=True):
        x, y = (result.only.draws[name].ravel() for name in (first, second))
        ax.hexbin(x, y, gridsize=24, mincnt=1, cmap="viridis", linewidths=0.1)
        title = f"r = {round(np.corrcoef(x, y)[0, 1], 2) + 0:.2f}"
        ax.set(xlabel=symbol(result, first), ylabel=symbol(result, second), title=title)
        ax.locator_params(nbins=4)


def predictive_rocs(result: Result, ax: Axes, given: str) -> None:
    """The ROCs of new people, given the ``"prior"`` or the ``"posterior"`` (Figs. 13 and 14)."""
    people = frame_of(result, "newcomers")
    people = people[people["given"] == given].drop(columns="given")
    curves = roc_curves(model_of(result), {name: values.to_numpy(float) for name, values in people.items()})
    ax.plot(*curves, color=palette(0), linestyle="-", linewidth=0.5, alpha=0.25)
    roc_axes(ax)


def prior_and_posterior(result: Result, axes: Sequence[Axes]) -> None:
    """What the model expects before the data, and after."""
    for ax, given in zip(axes, ("prior", "posterior"), strict=True):
        predictive_rocs(result, ax, given)
        ax.set_title(f"Under the {given}")
