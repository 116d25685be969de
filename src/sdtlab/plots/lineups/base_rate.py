"""Figures of a base-rate audit."""

import textwrap
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from sdtlab.numerics.normal import critical_z
from sdtlab.plots.catalogue import Chart
from sdtlab.plots.lineups.hundred import HUNDRED
from sdtlab.plots.lineups.predictive_check import CHECK
from sdtlab.plots.lineups.shared import response_names
from sdtlab.plots.parameters import CONDITIONS, CONTRASTS
from sdtlab.plots.parts import (
    MOST_NAMED_ROWS,
    frame_of,
    has,
    intervals,
    legend_below,
    mark_estimate,
    name_columns,
    name_rows,
    percent_level,
)
from sdtlab.plots.style import BAND, BLACK, GREY, REFERENCE, TRUTH, legend, palette, series
from sdtlab.results import Estimate, Result
from sdtlab.results.wording import interval, percent

_BASE_RATE = "Base rate of guilty suspects"
_PANELS = {
    ("base_rate", "lower", "upper"): _BASE_RATE,
    ("ppg", "ppg_lower", "ppg_upper"): "Probability of guilt after a suspect ID",
}
_ALONE = ("alone_base_rate", "alone_lower", "alone_upper")


def posterior(result: Result, ax: Axes) -> None:
    """The base rate's density before and after the records, with both methods' intervals above it."""
    density = result.table("posterior")
    x, y = density["base_rate"], density["posterior"]
    rate = result.estimates["base_rate"]
    ax.plot(x, y, color=palette(0), linestyle="-", label="Calibrated")
    ax.fill_between(x, y, where=x.between(rate.lower, rate.upper), color=palette(0), **BAND)
    ax.plot(x, density["prior"], color=GREY, linestyle=":", label="Before the records")
    top = max(y.max(), density["prior"].max())
    for index, (name, label) in enumerate({"base_rate": "", "classic_base_rate": "Classic"}.items()):
        if rate_by_method := result.estimates.get(name):
            row = pd.DataFrame([rate_by_method])
            intervals(ax, [top * (1.08 + 0.08 * index)], row, index=index, label=label)
    _mark_truth(result, ax)
    ax.set(xlim=(0, 1), ylim=(0, 1.25 * top), xlabel=_BASE_RATE, ylabel="Probability density")
    legend_below(ax)


def profile(result: Result, ax: Axes) -> None:
    """The classic model's best fit at each base rate (Cohen et al. 2020, Fig. 3, right)."""
    curve = result.table("profile")
    objective = result.settings["objective"]
    best = curve["objective_value"].min()
    ax.plot(curve["base_rate"], curve["objective_value"], color=palette(0), linestyle="-")
    if classic := result.estimates.get("base_rate" if objective else "classic_base_rate"):
        ax.axvline(classic.estimate, color=palette(1), linestyle="--", label="Classic estimate")
    if objective != "cohen2020":
        level = result.settings["level"]
        ax.axhline(best + critical_z(level) ** 2, label=f"{percent_level(result)} limit", **REFERENCE)
    _mark_truth(result, ax)
    ax.set(
        xlim=(0, 1),
        xlabel=_BASE_RATE,
        ylabel=f"{'χ²' if objective == 'chi2' else 'Deviance, G²'} (lower is better)",
    )
    ax.set_ylim(max(best - 1, 0), best + np.clip(curve["objective_value"].max() - best, 6, 40))
    legend_below(ax)


def guilt(result: Result, ax: Axes) -> None:
    """PPG and its interval after each response."""
    table = result.table("ppg")
    rows = table[(table["confidence"] != "any") | (table["response"] == "reject")]
    y = np.arange(len(rows))
    ax.hlines(y, rows["lower"], rows["upper"], color=palette(0), linestyle="-")
    names = {"ppg": result.settings["method"].capitalize(), "classic_ppg": "Classic", "true_ppg": "True"}
    for index, (column, label) in enumerate(names.items()):
        if column in rows:
            shift = (0, 0.25, -0.25)[index]
            ax.plot(rows[column], y + shift, label=label, clip_on=False, **series(index, line=False))
    ax.axvline(result.estimates["base_rate"].estimate, label="Base rate", **REFERENCE)
    name_rows(ax, response_names(rows), "Response and confidence")
    ax.set(xlim=(0, 1), xlabel="Probability of guilt (PPG)")
    legend_below(ax)


def bias(result: Result, ax: Axes) -> None:
    """The base rate and PPG, were the innocent suspect to stand out."""
    table = result.table("bias")
    x = table["mock_share"]
    for index, prefix in enumerate(("", "ppg_", "surest_")):
        if f"{prefix}lower" in table:  # 0.1.0 gave these PPGs no interval
            colour = series(index)["color"]
            ax.fill_between(x, table[f"{prefix}lower"], table[f"{prefix}upper"], color=colour, **BAND)
    names = {"base_rate": "Base rate", "ppg": "PPG, any suspect ID", "surest_ppg": "PPG, surest IDs"}
    for index, (column, label) in enumerate(names.items()):
        ax.plot(x, table[column], label=label, clip_on=False, **series(index))
    ax.axvline(x[table["innocent_mu"] == 0].iloc[0], label="Fair lineup", **REFERENCE)
    ax.set(
        ylim=(0, 1),
        xlabel="Suspect's share of mock witnesses' picks",
        ylabel="Share who are guilty",
    )
    legend_below(ax)


def responses(result: Result, ax: Axes) -> None:
    """Observed against predicted responses (Cohen et al. 2020, Fig. 3, middle)."""
    table = result.table("responses")
    y = np.arange(len(table))
    ax.barh(y, table["observed"], color=GREY, alpha=0.35, label="Observed")
    for index, method in enumerate(name for name in ("calibrated", "classic") if f"{name}_expected" in table):
        look = series(index, line=False)
        ax.plot(table[f"{method}_expected"], y + (-0.15, 0.15)[index], label=method.capitalize(), **look)
    name_rows(ax, response_names(table), "Response and confidence")
    ax.locator_params(axis="x", nbins=4)
    ax.set_xlabel("Lineups")
    legend_below(ax)


def groups(result: Result, ax: Axes) -> None:
    """Every group's base rate with its interval."""
    shown = [group for group in result.results if group.estimates]
    names = {
        "base_rate": result.settings["method"].capitalize(),
        "classic_base_rate": "Classic",
        "true_base_rate": "True",
    }
    for index, (name, label) in enumerate(names.items()):
        if by_row := {y: g.estimates[name] for y, g in enumerate(shown) if name in g.estimates}:
            y = np.array(list(by_row)) + (0, 0.22, -0.22)[index]
            intervals(ax, y, pd.DataFrame(by_row.values()), index=index, label=label)
    name_rows(ax, [", ".join(group.group.values()) for group in shown], ", ".join(shown[0].group))
    ax.set(xlim=(0, 1), xlabel=_BASE_RATE)
    legend_below(ax)


def departments(result: Result, axes: Sequence[Axes]) -> None:
    """Base rates and PPG, partly pooled and alone, over the typical department's."""
    rates = result.table("departments").sort_values("base_rate", ascending=False)
    ppg = result.table("department_ppg").loc[rates.index]
    y = np.arange(len(rates))
    intervals(axes[0], y - 0.13, rates, ("base_rate", "lower", "upper"), 0, "Partly pooled")
    intervals(axes[0], y + 0.17, rates, _ALONE, 1, "Alone")
    intervals(axes[1], y - 0.13, ppg, ("ppg", "lower", "upper"))
    intervals(axes[1], y + 0.17, ppg, ("alone_ppg",) * 3, 1)
    if "true_base_rate" in rates:
        axes[0].plot(rates["true_base_rate"], y - 0.13, "|", color=BLACK, markersize=7, label="True")
    labels = [f"{row.department} ({row.lineups:,.0f})" for row in rates.itertuples()]
    titles = {columns[0]: title for columns, title in _PANELS.items()}
    for ax, (name, title) in zip(axes, titles.items(), strict=True):
        mark_estimate(ax, result.estimates[name], "Typical")
        name_rows(ax, labels, f"{result.settings['pool']} (lineups)", named=ax is axes[0])
        ax.set(xlim=(0, 1), xlabel=title)
    axes[1].legend(*axes[0].get_legend_handles_labels(), loc="lower right", bbox_to_anchor=(1, 1), ncols=2)


def choices(result: Result, axes: Sequence[Axes]) -> None:
    """The base rate and PPG under each choice, over the reported ones."""
    table = result.table("sensitivity")
    labels = (table["choice"].str.capitalize() + ": " + table["setting"]).str.removesuffix(": ").tolist()
    for ax, (columns, title) in zip(axes, _PANELS.items(), strict=True):
        mark_estimate(ax, Estimate(*table.loc[0, list(columns)]))
        intervals(ax, np.arange(len(table)), table, columns)
        name_rows(ax, labels, "", named=ax is axes[0])
        ax.set(xlim=(0, 1), xlabel=title)


def predictors(result: Result, axes: Sequence[Axes]) -> None:
    """A row of two panels for each predictor: a trend as a curve, and a factor's levels as points."""
    panels = iter(axes)
    for name, rows in result.table("predictors").groupby("predictor", sort=False):
        is_trend = rows["trend"].iloc[0]
        x = rows["value"].to_numpy(float) if is_trend else np.arange(len(rows), dtype=float)
        for (middle, lower, upper), title in _PANELS.items():
            ax = next(panels)
            if is_trend:
                ax.plot(x, rows[middle], color=palette(0), linestyle="-", label="Model")
                ax.fill_between(x, rows[lower], rows[upper], color=palette(0), **BAND)
                ax.locator_params(axis="x", nbins=5, integer=bool((x % 1 == 0).all()))
            else:
                _upright(ax, x - 0.06, rows, (middle, lower, upper), 0, "Model")
                name_columns(ax, x, rows["value"].tolist())
                ax.set_xlim(-0.5, len(rows) - 0.5)
            if middle == "base_rate" and rows["alone_base_rate"].notna().any():
                _upright(ax, x + (0 if is_trend else 0.06), rows, _ALONE, 1, "Those records alone")
                legend(ax, loc="lower right", bbox_to_anchor=(1, 1), ncols=2)
            ax.set(ylim=(0, 1), xlabel=str(name), ylabel=textwrap.fill(title, 24))


def _upright(
    ax: Axes, x: np.ndarray, rows: pd.DataFrame, columns: Sequence[str], index: int, label: str
) -> None:
    middle, lower, upper = (rows[column] for column in columns)
    look = series(index, line=False)
    ax.vlines(x, lower, upper, color=look["color"], linestyle="-", linewidth=0.7 if index else 1.4)
    ax.plot(x, middle, label=label, markersize=3 if index else 4, **look)


def _mark_truth(result: Result, ax: Axes) -> None:
    if truth := result.estimates.get("true_base_rate"):
        ax.axvline(truth.estimate, label="True", **TRUTH)


def _room_for_rows(result: Result) -> tuple[float, float]:
    return 3.5, max(2.8, 1 + 0.24 * len(result.table("responses")))


def _answer(result: Result) -> str:
    return interval(result.estimates["base_rate"], result.settings["level"], as_percent=True)


CHARTS = [
    Chart(
        "departments",
        departments,
        "Each base rate and PPG with its interval, beside the estimate from those records alone. The dashed "
        "line and its band are the typical ones. Pooling moves an estimate most where records are few.",
        lambda result: f"Points and intervals on scales from 0 to 1. {result.only.summary[0]}",
        applies=has("departments"),
        panels=2,
        size=lambda result: (3.5, 1.3 + 0.26 * min(len(frame_of(result, "departments")), MOST_NAMED_ROWS)),
    ),
    Chart(
        "predictors",
        predictors,
        "The base rate and PPG at each value of each predictor, with intervals. Much of the uncertainty is "
        "common to all the values, so judge a change by its own interval in the table of changes.",
        "The base rate and the probability of guilt, from 0 to 1, against each predictor.",
        applies=has("predictors"),
        panels=lambda result: 2 * frame_of(result, "predictors")["predictor"].nunique(),
        columns=2,
    ),
    Chart(
        "groups",
        groups,
        "The base rate in each group. Lines are intervals.",
        "Each group's estimated base rate, as a point with its interval, on a scale from 0 to 1.",
        applies=lambda result: sum(bool(group.estimates) for group in result.results) > 1,
        per_group=False,
        size=lambda result: (3.5, max(2.8, 1 + 0.32 * len(result.results))),
    ),
    Chart(
        "posterior",
        posterior,
        "How plausible each base rate is, before and after these records. The lines above the curve are the "
        "calibrated and the classic interval.",
        lambda result: f"A curve over base rates from 0 to 1, which puts the base rate at {_answer(result)}.",
        applies=has("posterior"),
    ),
    Chart(
        "ppg",
        guilt,
        "The share of suspects who are guilty after each response, with its interval. A response to the "
        "left of the base rate is evidence of innocence.",
        lambda result: (
            "The probability of guilt after each response; after a suspect identification at any confidence "
            f"it is {percent(result.estimates['ppg'].estimate)}."
        ),
        applies=has("ppg"),
        size=_room_for_rows,
    ),
    Chart(
        "sensitivity",
        choices,
        "The answer when one choice at a time is made otherwise. The dashed line and its band are the "
        "reported estimate and interval.",
        "The base rate and the probability of guilt under each choice, as points with intervals.",
        applies=has("sensitivity"),
        panels=2,
        size=lambda result: (3.5, 1.1 + 0.3 * len(frame_of(result, "sensitivity"))),
    ),
    Chart(
        "bias",
        bias,
        "How the answer would change if an innocent suspect stood out from the fillers. Bands are intervals.",
        "The base rate and the probability of guilt, against how strongly the lineups point to the suspect.",
        applies=has("bias"),
    ),
    Chart(
        "profile",
        profile,
        "How well the classic model can fit at each base rate. A narrow minimum pins the base rate down, "
        "provided that the model is right.",
        "The classic model's lack of fit over base rates from 0.01 to 0.99.",
        applies=has("profile"),
    ),
    Chart(
        "responses",
        responses,
        "Observed and predicted responses. A close match does not by itself show that the base rate is "
        "right.",
        "Bars of observed counts for each response and confidence, with the predicted counts as points.",
        applies=has("responses"),
        size=_room_for_rows,
    ),
    HUNDRED,
    CONDITIONS,
    CONTRASTS,
    CHECK,
]
