"""The interaction plot: a quantity across one factor, with a line and then a panel for the others."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from sdtlab.errors import InputError, suggest
from sdtlab.plots.catalogue import Chart
from sdtlab.plots.parameters import label
from sdtlab.plots.parts import name_columns, percent_level
from sdtlab.plots.style import bars, legend, series
from sdtlab.results import Result
from sdtlab.results.conditions import factors, levels_of, ranking, sorted_by
from sdtlab.tables.labels import key

_MOST_CELLS = 100  # of a plot whose factors were not chosen
_USUAL = ("m_ratio", "mu", "dprime", "suspect_rate")  # the first that a result has is drawn


def _is_fit(result: Result) -> bool:
    return hasattr(result, "means") and any(group.fitted for group in result.results)


def _chosen_factors(result: Result, chosen: Sequence[str]) -> list[str]:
    """The factors along the axis, of the lines, and of the panels. Only a model's can be averaged over."""
    known = {name: levels for name, levels in factors(result).items() if len(levels) > 1}
    by_size = sorted(known, key=lambda name: -len(known[name]))
    headers = {key(name): name for name in known}
    for name in chosen:
        if key(name) not in headers:
            raise InputError(
                f"There is no factor {name!r} to plot.{suggest(name, known)} There are: {', '.join(known)}."
            )
    named = list(dict.fromkeys(headers[key(name)] for name in chosen)) or by_size[:3]
    kept = result.results[0].group if _is_fit(result) else known
    return named + [name for name in by_size if name in kept and name not in named]


def _estimates(result: Result, names: Sequence[str], parameter: str | None) -> pd.DataFrame:
    """One quantity in each cell. The factors' columns are numbered, so that none has another's name."""
    if _is_fit(result):
        rows = _of_fit(result, names, parameter)
    else:
        rows = pd.concat([frame for group in result.split() for frame in _of_measures(group, names)])
    known = rows["parameter"].unique().tolist()
    parameter = parameter or next((name for name in _USUAL if name in known), known[0])
    if parameter not in known:
        raise InputError(
            f"There is no measure {parameter!r} to plot.{suggest(parameter, known)} "
            f"There are: {', '.join(known)}."
        )
    ranks = {str(k): ranking(result, name) for k, name in enumerate(names)}
    return sorted_by(rows[rows["parameter"] == parameter], ranks)


def _of_fit(result: Result, names: Sequence[str], parameter: str | None) -> pd.DataFrame:
    groups = list(result.results[0].group)
    within = [name for name in names if name not in groups]
    means = result.means(within, parameter=parameter)  # type: ignore[attr-defined]
    levels = {str(k): means.iloc[:, [*groups, *within].index(name)] for k, name in enumerate(names)}
    return means[["parameter", "estimate", "lower", "upper"]].assign(**levels)


def _of_measures(result: Result, names: Sequence[str]) -> list[pd.DataFrame]:
    group = result.only
    if result.analysis == "lineups compare":
        table = group.tables.get("conditions")
        conditions = table.frame.groupby("condition", sort=False) if table else []
        parts = [(levels_of(result, str(own)), rows.assign(name=rows["measure"])) for own, rows in conditions]
    else:
        parts = [({}, group.frames()["estimates"])]
    return [
        rows.assign(
            parameter=rows["name"], **{str(k): {**group.group, **own}[n] for k, n in enumerate(names)}
        )
        for own, rows in parts
    ]


def _panels(result: Result, chosen: Sequence[str], parameter: str | None) -> list[pd.DataFrame]:
    names = _chosen_factors(result, chosen)
    rows = _estimates(result, names, parameter)
    others = list(map(str, range(2, len(names))))
    return [own for _, own in rows.groupby(others, sort=False)] if others else [rows]


def _draw(result: Result, axes: Sequence[Axes], chosen: Sequence[str], parameter: str | None) -> None:
    names = _chosen_factors(result, chosen)
    panels = _panels(result, chosen, parameter)
    every = pd.concat(panels).assign(**({} if names[1:] else {"1": ""}))
    across, lines = (
        pd.Index(sorted(every[str(k)].unique(), key=ranking(result, *names[k : k + 1]))) for k in (0, 1)
    )
    for ax, rows in zip(axes, panels, strict=True):
        for index, level in enumerate(lines):
            own = rows[rows["1"] == level] if names[1:] else rows
            own = own.set_index("0").reindex(across)  # no line crosses an empty cell
            x = np.arange(len(across)) + (index - (len(lines) - 1) / 2) * min(0.08, 0.5 / len(lines))
            errors = bars(own, "estimate")
            ax.errorbar(x, own["estimate"], errors, elinewidth=0.8, capsize=2, label=level, **series(index))
        name_columns(ax, range(len(across)), across.tolist())
        ax.set(
            xlim=(-0.5, len(across) - 0.5), xlabel=names[0], ylabel=label(result, rows["parameter"].iloc[0])
        )
        ax.set_title(", ".join(f"{name} = {rows[str(k)].iloc[0]}" for k, name in enumerate(names) if k > 1))
    if names[1:]:
        beside = axes[min(len(axes), 3) - 1]
        legend(beside, title=names[1], alignment="left", loc="upper left", bbox_to_anchor=(1, 1))


def _applies(result: Result) -> bool:
    sizes = [len(levels) for levels in factors(result).values() if len(levels) > 1]
    if result.analysis.endswith(" fit"):
        return _is_fit(result) and bool(sizes) and math.prod(sorted(sizes)[-3:]) <= _MOST_CELLS
    return bool(sizes) and math.prod(sizes) <= _MOST_CELLS


def _caption(result: Result) -> str:
    if not _is_fit(result) or not any(own.fitted and own.fitted.predictors for own in result.results):
        return f"The measure in each condition, with {percent_level(result)} intervals."
    return (
        f"Marginal means with {percent_level(result)} intervals, averaged over any other factors. Judge a "
        "difference by its own interval, not by the overlap of these."
    )


def interaction(chosen: Sequence[str] = (), parameter: str | None = None) -> Chart:
    """The plot of these factors and this quantity. By default, the factor with most levels is on the axis."""
    return Chart(
        "interaction",
        partial(_draw, chosen=chosen, parameter=parameter),
        _caption,
        "A point and an interval for each condition, joined by lines across the levels of one factor.",
        applies=_applies,
        per_group=False,
        panels=lambda result: len(_panels(result, chosen, parameter)),
        columns=3,
        size=lambda result: (3.5 if len(_chosen_factors(result, chosen)) < 3 else 2.8, 2.8),
        shares_axes=True,
    )


INTERACTION = interaction()
