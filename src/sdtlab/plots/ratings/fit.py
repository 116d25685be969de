"""The figures of ``ratings fit``. The numbers are those of Selker et al. (2019)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from sdtlab.plots.catalogue import Chart
from sdtlab.plots.interaction import INTERACTION
from sdtlab.plots.parameters import CONDITIONS, CONTRASTS, is_parameter, people_chart
from sdtlab.plots.parts import (
    against_truth,
    band,
    frame_of,
    has,
    intervals,
    name_rows,
    percent_level,
    z_axes,
    z_scores,
)
from sdtlab.plots.ratings import choices, evidence, posterior
from sdtlab.plots.ratings.shared import MOST_SERIES, rating_ticks, roc_axes
from sdtlab.plots.style import BAND, BLACK, legend, palette, series
from sdtlab.results import Result
from sdtlab.results.wording import interval


def _is_bayesian(result: Result) -> bool:
    return bool(result.results[0].draws)


def _whose(result: Result) -> str:
    return "the typical participant" if result.results[0].participants else "the observer"


def roc(result: Result, axes: Sequence[Axes]) -> None:
    """The ROC with its band and the observed points, beside the area under it (Fig. 9)."""
    labels = _curves(result, axes[0], frame_of(result, "roc"), frame_of(result, "points"))
    roc_axes(axes[0])
    _area(result, axes[1], labels)


def zroc(result: Result, ax: Axes) -> None:
    """The same as z scores, over the range of the observed points."""
    fitted, points = (
        rows.assign(**{name: z_scores(rows[name]) for name in rows.select_dtypes(float)})
        for rows in (frame_of(result, "roc"), frame_of(result, "points"))
    )
    seen = points["false_alarm_rate"].dropna()
    ends = (seen.min() - 0.5, seen.max() + 0.5) if len(seen) else (-2, 2)
    labels = _curves(result, ax, fitted[fitted["false_alarm_rate"].between(*ends)], points)
    z_axes(ax, "false-alarm")
    if len(labels) > 3:  # lines across the panel leave no corner for so many
        legend(ax, loc="upper left", bbox_to_anchor=(1, 1))


def _curves(result: Result, ax: Axes, fitted: pd.DataFrame, points: pd.DataFrame) -> list[str]:
    """Draw each condition's curve and points, and return the conditions."""
    curves = list(fitted.groupby("condition", sort=False))
    several = len(curves) > 1
    for index, (label, curve) in enumerate(curves):
        own = points[points["condition"] == label]
        named = label if several else f"Model, for {_whose(result)}"
        shown = named if len(curves) <= MOST_SERIES else None
        ax.plot(curve["false_alarm_rate"], curve["hit_rate"], label=shown, **series(index, marker=False))
        if shown is None:
            continue
        band(ax, curve["false_alarm_rate"], curve, series(index)["color"])
        dots: dict[str, Any] = series(index, line=False) | {"markersize": 4.5 if len(own) < 12 else 2.5}
        label = None if several else "Observed, pooled" if result.only.participants else "Observed"
        ax.plot(own["false_alarm_rate"], own["hit_rate"], markerfacecolor="white", label=label, **dots)
        if result.only.participants and len(own) < 12:
            expected = own["expected_false_alarm_rate"], own["expected_hit_rate"]
            ax.plot(
                *expected,
                "+",
                color=BLACK,
                mew=0.6,
                label="Model, pooled" if index + 1 == len(curves) else None,
            )
    legend(ax, loc="lower right")
    return [label for label, _ in curves]


def _area(result: Result, ax: Axes, labels: list[str]) -> None:
    conditional = "conditions" in result.only.tables
    rows = (
        frame_of(result, "conditions").query("parameter == 'auc'")
        if conditional
        else result.table().query("name == 'auc'")
    )
    draws = result.only.draws.get("condition_auc" if conditional else "auc")
    ax.set_xlabel("Area under the ROC")
    ax.locator_params(axis="x", nbins=4)
    if draws is None or len(labels) > MOST_SERIES or not np.ptp(draws):
        intervals(ax, range(len(rows)), rows)
        name_rows(ax, labels, "Condition" if conditional else "Estimate and interval")
        if not conditional:
            ax.set(yticks=[], title=interval(result.estimates["auc"], result.settings["level"]))
        return
    by_row = draws.reshape(-1, len(rows)).T[np.argsort(np.argsort(rows.index))]  # the rows may be reordered
    for index, (own, row) in enumerate(zip(by_row, rows.itertuples(), strict=True)):
        x, y = posterior.density(own)
        look = series(index, marker=False)
        ax.plot(x, y, label=f"{row.estimate:.3f} ({row.lower:.3f} to {row.upper:.3f})", **look)
        ax.fill_between(x, y, where=(x >= row.lower) & (x <= row.upper), color=look["color"], **BAND)
    ax.set(ylabel="Posterior density", ylim=(0, ax.get_ylim()[1] * (1.07 + 0.1 * len(rows))))
    legend(ax, loc="upper right")


def _roc_caption(result: Result) -> str:
    if result.results[0].tables["roc"].frame["condition"].nunique() > MOST_SERIES:
        return "Left, the ROC in each condition. Right, the area under each, with its interval."
    area = "the posterior of the area under it" if _is_bayesian(result) else "the area under it"
    text = (
        f"Left, the ROC of {_whose(result)} with its {percent_level(result)} band, and the observed rates as "
        f"open points; the dotted line is chance. Right, {area}, with its interval."
    )
    if result.results[0].participants:
        text += (
            " Pooling people who differ pulls the points under the curve, so compare them with the model's "
            "own pooled rates, which are crosses on scales of up to 12 ratings."
        )
    return text


def _values(result: Result) -> dict[str, float]:
    return {
        name: e.estimate
        for name, e in result.estimates.items()
        if is_parameter(name) or name.startswith("lambda")
    }


def distributions(result: Result, axes: Sequence[Axes]) -> None:
    """The distributions with the thresholds, and the ROC that these trace (Fig. 4)."""
    evidence.distributions(axes[0], evidence.model_of(result), _values(result))
    evidence.roc(axes[1], evidence.model_of(result), _values(result))


def check(result: Result, axes: Sequence[Axes]) -> None:
    """Expected against observed shares of each rating (Fig. 16), and both along the scale."""
    counts = frame_of(result, "counts")
    several = counts["participant"].nunique() > 1
    size = float(np.clip(60 / np.sqrt(len(counts)), 1, 4))
    for index, (stimulus, rows) in enumerate(counts.groupby("stimulus", sort=False)):
        look: dict[str, Any] = {"color": palette(1 - index), "marker": "so"[index]}
        name = stimulus.capitalize()
        trials = rows.groupby("participant")["observed"].transform("sum")
        shares = rows[["observed", "expected", "lower", "upper"]].div(trials.where(trials > 0), axis=0)
        dots = {"linestyle": "none", "markersize": size, "mew": 0, "rasterized": len(counts) > 5000, **look}
        axes[0].plot(shares["observed"], shares["expected"], alpha=0.6 if several else 1, label=name, **dots)
        pooled = rows.groupby("rating", sort=False)[["observed", "expected"]].sum() / rows["observed"].sum()
        x = np.arange(len(pooled))
        axes[1].plot(x, pooled["observed"], linestyle="none", markersize=4 if len(x) < 25 else 2, **look)
        axes[1].plot(x, pooled["expected"], color=look["color"], linestyle="-", linewidth=1)
        if not several:
            band(axes[1], x, shares, look["color"])
    top = max(axes[0].get_xlim()[1], axes[0].get_ylim()[1])
    against_truth(axes[0], "Observed share of trials", "Expected share of trials", (0, top))
    legend(axes[0], loc="upper left", markerscale=4 / size)
    axes[1].set(ylabel="Share of trials", ylim=(0, None))
    rating_ticks(axes[1], counts["rating"].unique().tolist())


def _check_caption(result: Result) -> str:
    several = bool(result.results[0].participants)
    return (
        f"Left, how often {'each person' if several else 'the observer'} gave each rating, against what the "
        "model expects; a good fit scatters about the dotted line, more widely with few trials. Right, the "
        "observed shares as points and the expected ones as lines, "
        + (
            "pooled over people."
            if several
            else f"with a band that holds {percent_level(result)} of repeats."
        )
    )


def type_2_roc(result: Result, ax: Axes) -> None:
    """How often right and wrong answers reach each confidence, as observed and as the model expects."""
    conditions = list(frame_of(result, "type_2_roc").groupby("condition", sort=False))
    for index, (label, rows) in enumerate(conditions):
        ax.plot(
            *([1, *rows[name], 0] for name in ("expected_wrong", "expected_right")),
            **series(index, marker=False),
        )
        shown = label or "Observed" if len(conditions) <= MOST_SERIES else None
        ax.plot(
            rows["wrong"], rows["right"], markerfacecolor="white", label=shown, **series(index, line=False)
        )
    roc_axes(ax)
    ax.set(xlabel="Share of wrong answers at least so sure", ylabel="Share of right answers at least so sure")
    legend(ax, loc="lower right")


CHARTS = [
    choices.ESTIMATES,
    Chart(
        "type-2",
        type_2_roc,
        "The type-2 ROC, pooled over any people: as observed (points) and as the model expects (lines). The "
        "further it bows above the dotted line, the better confidence tells right answers from wrong ones.",
        "Confidence in right answers against confidence in wrong ones, observed and fitted.",
        applies=has("type_2_roc"),
        size=(3.6, 3.4),
    ),
    Chart(
        "roc",
        roc,
        _roc_caption,
        lambda result: f"Hit rate against false-alarm rate. {result.results[0].summary[0]}",
        applies=lambda result: "auc" in result.estimates,
        panels=2,
        size=(3.3, 3.0),
    ),
    Chart(
        "distributions",
        distributions,
        lambda result: (
            f"Left, the evidence that noise and signal give {_whose(result)}, and the thresholds λ between "
            "ratings. Right, the ROC, on which each threshold is a point. Any predictors are at their "
            "reference level or their mean, and any item effects are zero."
        ),
        "Two overlapping distributions cut by thresholds, and the ROC that they give.",
        applies=lambda result: (
            "auc" in result.estimates and np.isfinite(list(_values(result).values())).all()
        ),
        panels=2,
    ),
    Chart(
        "zroc",
        zroc,
        lambda result: (
            f"The ROC of {_whose(result)} as z scores, with its {percent_level(result)} band. Open points "
            "are the observed rates, pooled over any people. Normal evidence gives a line whose slope is "
            "1/σ, and the dotted line is chance."
        ),
        "The z score of the hit rate against that of the false-alarm rate, observed and fitted.",
        applies=lambda result: "auc" in result.estimates,
        size=lambda result: (4.8 if frame_of(result, "roc")["condition"].nunique() > 3 else 3.5, 3.2),
    ),
    INTERACTION,
    CONDITIONS,
    CONTRASTS,
    people_chart(redundant=["d_a", "unbiased_pc", "accuracy"]),  # they order people as the area does
    Chart(
        "check",
        check,
        _check_caption,
        "Expected against observed shares of each rating, and the same shares along the scale.",
        applies=has("counts"),
        panels=2,
    ),
    choices.CHECK,
    Chart(
        "pairs",
        posterior.pairs,
        lambda result: (
            f"Posterior draws for each pair of the parameters of {_whose(result)}. Brighter cells "
            "hold more draws. A correlation r far from 0 means that the data trade one against the other."
        ),
        "A cloud of posterior draws for each pair of parameters.",
        applies=lambda result: has("counts")(result) and posterior.parameter_pairs(result),
        panels=lambda result: len(posterior.parameter_pairs(result)),
        columns=3,
        size=(2.4, 2.2),
    ),
    Chart(
        "prior",
        posterior.prior_and_posterior,
        lambda result: (
            "ROCs that the model expects of "
            f"{'a new participant' if result.results[0].participants else 'the observer'}, before and after "
            "the data. The more the second bundle is narrowed, the less the estimates owe to the prior."
        ),
        "Two bundles of ROC curves: those drawn from the prior, and those drawn from the posterior.",
        applies=has("newcomers"),
        panels=2,
    ),
]
