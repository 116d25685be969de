"""Figures of a lineup model's fit."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from sdtlab.lineups.models.parameters import qualified
from sdtlab.lineups.rules.catalogue import RULES
from sdtlab.plots.catalogue import Chart
from sdtlab.plots.interaction import INTERACTION
from sdtlab.plots.lineups.predictive_check import CHECK
from sdtlab.plots.parameters import CONDITIONS, CONTRASTS, is_upper_criterion, people_chart
from sdtlab.plots.parts import densities, has, name_rows, z_axes, z_scores
from sdtlab.plots.style import BLACK, GREY, REFERENCE, legend, palette, series
from sdtlab.results import Result
from sdtlab.results.conditions import ranking

_CRITERIA_HEIGHT = 0.45


def _conditions(result: Result) -> dict[str, pd.DataFrame]:
    table = result.table("responses")
    return dict(list(table.groupby("condition", sort=False))) if "condition" in table else {"": table}


def _has_signals(result: Result) -> bool:
    """Whether the model has memory signals, as one with a mean or a criterion must."""
    return has("responses")(result) and any(re.match(r"(mu|c\d+)\b", name) for name in result.estimates)


def _has_roc(result: Result) -> bool:
    return _has_signals(result) and any(t["target"].nunique() == 2 for t in _conditions(result).values())


def _levels(result: Result) -> list[str]:
    return list(result.table("levels")["confidence"])


def _suspect_rates(rows: pd.DataFrame, levels: list[str], column: str) -> np.ndarray:
    """Cumulated from the surest level down. Without a designated suspect, 1/n of picks count."""
    share = (rows["response"] == "suspect") + (rows["response"] == "pick") / rows["size"]
    by_level = (share * rows[column]).groupby(rows["confidence"]).sum()
    rated = by_level.reindex(levels[::-1], fill_value=0).cumsum()
    if rated.any():
        rated *= by_level.sum() / rated.iloc[-1]  # picks without a confidence are like those with one
    return np.array([0, *rated, by_level.sum()]) / rows[column].sum()


def _curves(result: Result, ax: Axes, scale: Callable[[np.ndarray], np.ndarray]) -> None:
    """Observed suspect-ID rates, with the model's at the same criteria."""
    for index, (label, table) in enumerate(_conditions(result).items()):
        if table["target"].nunique() == 2:
            sides = [table[table["target"] == target] for target in ("absent", "present")]
            seen, fitted = (
                [scale(_suspect_rates(s, _levels(result), c)) for s in sides]
                for c in ("observed", "expected")
            )
            ax.plot(*fitted, label=None if label else "Model", **series(index, marker=False))
            ax.plot(seen[0][1:], seen[1][1:], label=label or "Observed", **series(index, line=False))
    legend(ax)


def roc(result: Result, ax: Axes) -> None:
    """The ROC, observed and fitted."""
    _curves(result, ax, np.asarray)
    ax.axline((0, 0), slope=1, **REFERENCE)
    ax.set(
        xlim=(0, None),
        ylim=(0, None),
        xlabel="Innocent suspects identified",
        ylabel="Guilty suspects identified",
    )


def zroc(result: Result, ax: Axes) -> None:
    """The same as z scores."""
    _curves(result, ax, z_scores)
    z_axes(ax, "false-ID")


def responses(result: Result, axes: list[Axes]) -> None:
    """Observed counts as bars and the model's as marks, with sizes and positions added up."""
    panels = [
        (c, t, rows[rows["target"] == t])
        for c, rows in _conditions(result).items()
        for t in ("present", "absent")
    ]
    levels = [*_levels(result), "not given", "any"]
    for ax, (condition, target, rows) in zip(axes, panels, strict=True):
        ticks: dict[float, str] = {}
        left = 0
        for response, cells in rows.groupby("response", sort=False):
            sums = cells.groupby("confidence")[["observed", "expected"]].sum()
            sums = sums.loc[[level for level in dict.fromkeys(levels) if level in sums.index]]
            x = left + np.arange(len(sums))
            ax.bar(x, sums["observed"], color=palette(0), alpha=0.45, label=None if ticks else "Observed")
            ax.plot(x, sums["expected"], "D", color=BLACK, markersize=3, label=None if ticks else "Model")
            ticks[x.mean()] = response
            left = x[-1] + 1 + max(1, len(levels) // 4)
        ax.set_xticks(list(ticks), list(ticks.values()))
        ax.set(xlabel="Response, from least to most sure", ylabel="Lineups")
        ax.set_title(f"{condition}: culprit {target}" if condition else f"Culprit {target}")
    axes[0].margins(y=0.25)
    legend(axes[0], ncols=2, loc="upper left")


def _value(result: Result, kind: str, condition: str, default: float) -> float:
    value = result.estimates.get(f"{kind}[{condition}]") or result.estimates.get(kind)
    return value.estimate if value else default


def _criteria(result: Result, condition: str, size: int | None) -> list[float]:
    kinds = [f"c{k + 1}" for k in range(len(_levels(result)))]
    names = [qualified(kind, label, size) for kind in kinds for label in (condition, None)]
    return [result.estimates[name].estimate for name in names if name in result.estimates]


def _draw_criteria(result: Result, ax: Axes, condition: str, sizes: list[int]) -> None:
    """Where each size has its own criteria, each gets a band of the height."""
    style: dict[str, Any] = {"color": GREY, "linewidth": 0.6, "linestyle": "-", "zorder": 0}
    if criteria := _criteria(result, condition, None):
        ax.vlines(criteria, 0, _CRITERIA_HEIGHT, label="Criteria", **style)
        return
    band = _CRITERIA_HEIGHT / len(sizes)
    for index, size in enumerate(sizes):
        label = "" if index else "Criteria, by size"
        ax.vlines(
            _criteria(result, condition, size), band * index, band * (index + 0.85), label=label, **style
        )
        middle = band * (index + 0.425)
        ax.text(
            1,
            middle,
            f"size {size}",
            transform=ax.get_yaxis_transform(),
            ha="right",
            va="center",
            fontsize="small",
        )


def distributions(result: Result, axes: list[Axes]) -> None:
    """The fitted distributions of memory signals, and the criteria where they cut the signal itself."""
    for ax, (condition, table) in zip(axes, _conditions(result).items(), strict=True):
        curves = {
            "Filler": (0.0, 1.0),
            "Culprit": (_value(result, "mu", condition, 0), _value(result, "sigma", condition, 1)),
        }
        innocent = _value(result, "innocent_mu", condition, 0), _value(result, "innocent_sigma", condition, 1)
        curves |= {"Innocent suspect": innocent} if innocent != (0, 1) else {}
        densities(ax, curves)
        rule = RULES.get(table["rule"].iloc[0] if "rule" in table else result.only.fit["rule"])
        if (rule and rule.grades_signal) or (table["size"] == 1).all():
            _draw_criteria(result, ax, condition, sorted(set(table["size"])))
        ax.set(xlabel="Memory signal, in filler SDs", title=condition)
        ax.set_ylim(0, 1.3 * ax.get_ylim()[1])
        legend(ax, ncols=2, loc="upper left")


def estimates(result: Result, ax: Axes) -> None:
    """Each estimate and its interval, leaving out the criteria above c1."""
    rank = ranking(result)
    names = sorted(
        result.estimates, key=lambda name: (name.partition("[")[0], rank(name.partition("[")[2][:-1]))
    )
    shown = {name: result.estimates[name] for name in names if not is_upper_criterion(name)}
    y = np.arange(len(shown))
    limits = np.array([(e.lower, e.upper) for e in shown.values()])
    finite = limits[np.isfinite(limits)]
    ends = finite.min(initial=0) - 1, finite.max(initial=0) + 1
    ax.hlines(y, *limits.clip(*ends).T, color=palette(0), linestyle="-")
    for side, arrow in enumerate("<>"):
        is_open = np.isinf(limits[:, side])
        ax.plot(np.full(is_open.sum(), ends[side]), y[is_open], arrow, color=palette(0))
    ax.plot([e.estimate for e in shown.values()], y, **series(0, line=False))
    ax.axvline(0, **REFERENCE)
    name_rows(ax, list(shown), "Parameter")
    ax.set_xlabel("Estimate and interval")


def rules(result: Result, ax: Axes) -> None:
    """How far each rule's AIC and BIC lie above the lowest."""
    table = result.table("rules")
    y = np.arange(len(table))
    for index, (column, colour) in enumerate(
        {"aic_difference": palette(0), "bic_difference": palette(1)}.items()
    ):
        bars = ax.barh(y + 0.4 * index - 0.2, table[column], 0.4, color=colour, label=column[:3].upper())
        ax.bar_label(bars, fmt="%.1f", padding=2, fontsize="small")
    name_rows(ax, table["rule"].tolist(), "Rule")
    ax.margins(x=0.15)
    ax.set_xlabel("Above the lowest (less is better)")
    legend(ax)


CHARTS = [
    people_chart(redundant=["b"]),  # it follows from c1 and a
    Chart(
        "responses",
        responses,
        "Observed counts, and those that the fitted model expects.",
        "Bars of observed counts for each response and confidence, with the model's counts as marks.",
        applies=has("responses"),
        panels=lambda result: 2 * len(_conditions(result)),
        shares_axes=True,
    ),
    Chart(
        "roc",
        roc,
        "The ROC as observed (points) and as fitted (lines). The dotted line is chance.",
        "Rates of identifying guilty against innocent suspects, observed and fitted.",
        applies=_has_roc,
    ),
    Chart(
        "zroc",
        zroc,
        "The ROC as z scores, as observed (points) and as fitted (lines). In a lineup its slope is not a "
        "ratio of standard deviations, because the suspect competes with the fillers.",
        "The z score of the hit rate against that of the false-ID rate, observed and fitted.",
        applies=lambda result: _has_roc(result) and len(_levels(result)) > 1,
    ),
    Chart(
        "distributions",
        distributions,
        "Fitted memory signals. Criteria are drawn if the rule applies them to the signal itself.",
        "Normal curves for the memory signals of a filler and of the culprit.",
        applies=lambda result: _has_signals(result) and "conditions" not in result.only.tables,
        panels=lambda result: len(_conditions(result)),
        shares_axes=True,
    ),
    Chart(
        "estimates",
        estimates,
        "Estimates and their intervals. An arrow marks one without an end. Of the criteria, only c1 is "
        "shown.",
        "A point and a line for each parameter's estimate and interval.",
        applies=has("responses"),
        size=(6.5, 3.4),
    ),
    Chart(
        "rules",
        rules,
        "The rules' AIC and BIC, each less the lowest. A gap under 2 means little.",
        "Bars of AIC and BIC differences for each decision rule.",
        applies=has("rules"),
    ),
    INTERACTION,
    CONDITIONS,
    CONTRASTS,
    CHECK,
]
