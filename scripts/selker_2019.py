"""Redraw every figure of Selker et al. (2019) from the data of Pratte et al. (2010), and print the findings.

    python scripts/selker_2019.py PRATTE OUTPUT [--jobs 2]

PRATTE is the data set `prm09` of the R package hbmem as a text file, with the columns cond, sub and resp.
"""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

import sdtlab
from sdtlab import Result, ratings
from sdtlab.errors import SdtlabError
from sdtlab.plots.drawing import StyledFigure
from sdtlab.plots.ratings import evidence
from sdtlab.plots.ratings.posterior import predictive_rocs
from sdtlab.plots.style import palette, styled
from sdtlab.ratings.models.gaussian import UNEQUAL_VARIANCE
from sdtlab.ratings.models.process import unbiased_thresholds
from sdtlab.ratings.models.roc import ModelRoc

LINEAR = {"thresholds": "linear", "independent": True, "prior_set": "narrow"}
PAPER_MODEL = LINEAR | {"prior_set": "preprint"}
POSITIVE = ("sigma", "a", "sd_mu", "sd_log_sigma", "sd_log_a", "sd_b")


class Paper:
    """Draws figures into a folder, and keeps each analysis beside them."""

    def __init__(self, output: Path) -> None:
        self.output = output

    @contextmanager
    def panels(self, name: str, rows: int, columns: int, width: float = 3.4) -> Iterator[Any]:
        with styled():
            figure = StyledFigure(figsize=(width * columns, 2.7 * rows), layout="constrained")
            yield figure.subplots(rows, columns, squeeze=False).ravel()
            figure.savefig(self.output / f"{name}.png")

    def draw(self, result: Result, **figures: str) -> None:
        for chart, name in figures.items():
            sdtlab.plot(result, chart, path=self.output / f"{name}.png")

    def keep(self, name: str, result: Result) -> Result:
        (self.output / f"{name}.txt").write_text(f"{result!r}\n", encoding="utf-8")
        print(f"\n{name}", *result.only.summary, *result.warnings, sep="\n  ", flush=True)
        return result


def observer(mu: float, sigma: float, a: float = 1.0, b: float = 0.0, points: int = 6) -> dict[str, float]:
    located = a * unbiased_thresholds(points) + b if points > 1 else []
    return {"mu": mu, "sigma": sigma} | {f"lambda{c}": value for c, value in enumerate(located, 1)}


def draw_thresholds(paper: Paper) -> None:
    with paper.panels("fig01-criterion", 1, 2) as axes:
        for ax, criterion in zip(axes, (0.5, 1.5), strict=True):
            values = observer(1.5, 1, b=criterion, points=2)
            evidence.distributions(ax, UNEQUAL_VARIANCE, values, shaded=criterion)
            false_alarms, hits = ModelRoc(UNEQUAL_VARIANCE, values).rates(criterion)
            ax.set_title(f"d′ = 1.5, λ = {criterion}: hits {hits:.2f}, false alarms {false_alarms:.2f}")
    with paper.panels("fig02-ratings", 1, 1, width=5) as (ax,):
        evidence.distributions(ax, UNEQUAL_VARIANCE, observer(1.5, 1.25, b=0.5))
        located = unbiased_thresholds(6) + 0.5
        for items, colour, marker in ((-1.6, -0.6, 1.45), palette(1), "s"), ((0.2, 1.85, 3), palette(0), "o"):
            ax.plot(items, [0.012] * 3, marker, color=colour, markeredgecolor="black", markersize=6)
            for item in items:
                ax.annotate(str(np.searchsorted(located, item) + 1), (item, 0.03), ha="center")
        ax.set_title("Three noise and three signal items, each under its rating")
    with paper.panels("fig03-thresholds", 2, 2) as axes:
        for ax, (a, b) in zip(axes, ((1, 0), (1, 1), (0.5, 0), (0.5, 1)), strict=True):
            evidence.distributions(ax, UNEQUAL_VARIANCE, observer(1, 1, a, b))
            ax.set_title(f"a = {a}, b = {b}")


def draw_rocs(paper: Paper) -> None:
    with paper.panels("fig04-roc", 1, 2) as axes:
        values = observer(1.5, 1.25, b=0.5)
        evidence.distributions(axes[0], UNEQUAL_VARIANCE, values, shaded=values["lambda3"])
        evidence.roc(axes[1], UNEQUAL_VARIANCE, values)
        axes[0].set_title("Hits and false alarms at λ₃")
    with paper.panels("fig05-example-rocs", 1, 3, width=2.7) as axes:
        for ax, (mu, sigma) in zip(axes, ((3.5, 1), (1, 1), (1.5, 2)), strict=True):
            evidence.roc(ax, UNEQUAL_VARIANCE, observer(mu, sigma, points=1))
            ax.set_title(f"μ = {mu}, σ = {sigma}")
    with paper.panels("fig06-auc", 2, 2) as axes:
        for (left, right), sigma in zip(axes.reshape(2, 2), (1, 2), strict=True):
            values = observer(1.5, sigma, points=1)
            evidence.distributions(left, UNEQUAL_VARIANCE, values)
            evidence.roc(right, UNEQUAL_VARIANCE, values, area=True)
            left.set_title(f"μ = 1.5, σ = {sigma}")
            right.set_title(f"AUC = {ModelRoc(UNEQUAL_VARIANCE, values).area():.3f}")


def draw_effect_of_thresholds(paper: Paper, fit: Result) -> None:
    people = fit.table("participants").groupby("name")["mean"]
    scales, shifts = (np.percentile(people.get_group(name), [1, 50, 99]) for name in ("a", "b"))
    print(f"  1st, 50th and 99th percentiles: a {scales.round(2)}, b - 0.5 {(shifts - 0.5).round(2)}")
    with paper.panels("fig07-a-and-b", 3, 3, width=2.7) as axes:
        for ax, (b, a) in zip(axes, [(b, a) for b in shifts for a in scales], strict=True):
            trials = ratings.simulate(mu=1, sigma=1, a=a, b=b, trials=5000)
            sdtlab.plot(ratings.describe(ratings.read(trials)), "ratings", ax)
            ax.set(title=f"a = {a:.2f}, b = {b - 0.5:.2f} + 0.5", ylim=(0, 1.1))


def draw_priors(paper: Paper, data: ratings.RatingData, ours: Result, jobs: int) -> None:
    """The paper's vague priors differ between its two figures."""
    for name, given, shape in ("fig13-prior", "prior", 0.01), ("fig14-posterior", "posterior", 0.001):
        vague = f"gamma({shape}, {shape})"
        fit = ratings.fit(data, **LINEAR, prior=dict.fromkeys(POSITIVE, vague), jobs=jobs)
        fits = {"The narrow priors": ours, f"Vague priors, {vague}": paper.keep(f"gamma-{shape}", fit)}
        with paper.panels(name, 1, 2) as axes:
            for ax, (title, result) in zip(axes, fits.items(), strict=True):
                predictive_rocs(result, ax, given)
                ax.set_title(title)


def draw_fits(paper: Paper, data: ratings.RatingData, jobs: int) -> None:
    """The preprint's priors fix how much people differ, so the group's figures use the narrow ones."""
    preprint = paper.keep("preprint-priors", ratings.fit(data, **PAPER_MODEL, jobs=jobs))
    draw_effect_of_thresholds(paper, preprint)
    fit = paper.keep("linear", ratings.fit(data, **LINEAR, jobs=jobs))
    paper.draw(fit, people="fig08-people", roc="fig09-group-roc", pairs="fig12-pairs", check="fig16-check")
    paper.draw(paper.keep("flexible", ratings.fit(data, jobs=jobs)), check="fig16-check-flexible")
    draw_priors(paper, data, fit, jobs)


def draw_recovery(paper: Paper, data: ratings.RatingData, jobs: int) -> None:
    alone = paper.keep("recovery-observers", ratings.recover(thresholds="linear", jobs=jobs))
    paper.draw(alone, people="recovery-observers")
    together = paper.keep("recovery-hierarchical", ratings.recover(data, **PAPER_MODEL, sets=1, jobs=jobs))
    paper.draw(together, people="fig15-recovery")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pratte", type=Path, help="the file of ratings")
    parser.add_argument("output", type=Path, help="the folder for the figures and results")
    parser.add_argument("--jobs", type=int, default=1, help="how many cores to use")
    given = parser.parse_args()
    try:
        data = ratings.read(given.pratte, signal="cond=1", rating="resp", participant="sub")
        given.output.mkdir(parents=True, exist_ok=True)
        paper = Paper(given.output)
        draw_thresholds(paper)
        draw_rocs(paper)
        draw_fits(paper, data, given.jobs)
        draw_recovery(paper, data, given.jobs)
    except (SdtlabError, OSError) as error:
        parser.exit(2, f"{error}\n")


if __name__ == "__main__":
    main()
