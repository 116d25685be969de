"""Figures of a fit's parameters, by person and by condition. They follow the result, and name no model."""

import re
import textwrap
from collections.abc import Callable, Collection, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from sdtlab.plots.catalogue import Chart
from sdtlab.plots.parts import MOST_NAMED_ROWS, frame_of, intervals, mark_estimate, name_rows, percent_level
from sdtlab.plots.style import REFERENCE, palette
from sdtlab.results import Result
from sdtlab.results.headings import heading

_SYMBOLS = {"mu": "μ", "sigma": "σ", "auc": "AUC", "d_a": "dₐ", "dprime": "d′"}
_MEASURES = {"criterion": "Criterion c"}
_UPPER_CRITERION = re.compile(r"(?!c1\b)[cr]\d+\b")
_MOST_NAMED_PEOPLE = 30
_FOREST_COLUMNS = 4


def label(result: Result, name: str) -> str:
    """A quantity's symbol and the start of its meaning, for an axis: "μ, mean of the signal"."""
    if not result.analysis.endswith((" fit", " recover")):
        return _MEASURES.get(name) or _SYMBOLS.get(name) or heading(name)[0].upper() + heading(name)[1:]
    clauses = re.split("[,;] ", result.meanings.get(name, ""))
    if " " in clauses[0] or len(clauses) == 1:  # the meaning does not begin with a symbol
        clauses.insert(0, _SYMBOLS.get(name, name))
    return textwrap.fill(", ".join(filter(None, clauses[:2])), 26)


def symbol(result: Result, name: str) -> str:
    """A quantity's symbol, or else its name."""
    return label(result, name).partition(",")[0]


def is_upper_criterion(name: str) -> bool:
    """Whether this is a lineup's criterion for a level of confidence, rather than c1, that for a pick."""
    return bool(_UPPER_CRITERION.match(name))


def is_parameter(name: str) -> bool:
    """False for coefficients, the SDs and correlations of random effects, and the criteria of a scale."""
    return name.isidentifier() and not (re.match(r"sd_|cor_|lambda\d", name) or is_upper_criterion(name))


def caterpillar(result: Result, ax: Axes, name: str, flagged: Sequence[str] = ()) -> None:
    """People in rising order, each with an interval, over the group's line and band."""
    people = pd.DataFrame.from_dict(
        {person: vars(own[name]) for person, own in result.only.participants.items()}, orient="index"
    )
    people = people[np.isfinite(people["estimate"])].sort_values("estimate", kind="stable")
    middle, lower, upper = people[["estimate", "lower", "upper"]].to_numpy(float).T
    rank = np.arange(1, len(people) + 1)
    size = float(np.clip(25 / np.sqrt(len(people) + 1), 0.8, 3.5))
    mark_estimate(ax, result.estimates[name])
    ax.plot(middle, rank, "o", color=palette(0), markersize=size)
    is_flagged = people.index.isin(flagged)
    ax.plot(middle[is_flagged], rank[is_flagged], "s", color=palette(1), markersize=4)
    left, right = _limits(middle, lower, upper, ax.get_xlim())
    far = 100 * (right - left)  # past the edge, even if another panel widens this one
    ends = np.clip([lower, upper], left - far, right + far)
    ax.hlines(rank, ends[0], ends[1], palette(0), linewidth=size / 4, alpha=0.6)
    ax.set(xlim=(left, right), ylim=(0, len(people) + 1))
    ax.set(xlabel=label(result, name), ylabel="Participant, in order")
    if len(people) <= _MOST_NAMED_PEOPLE:
        ax.set_yticks(rank, people.index, size="x-small")


def _limits(
    middle: np.ndarray, lower: np.ndarray, upper: np.ndarray, drawn: tuple[float, float]
) -> tuple[float, float]:
    """Limits that show every estimate, and every interval that would not flatten the others."""
    ends = np.concatenate([lower, upper])
    widths = (upper - lower)[np.isfinite(upper - lower)]
    slack = max(drawn[1] - drawn[0], 2 * float(np.quantile(widths, 0.25)) if len(widths) else 0)
    shown = np.concatenate(
        [drawn, middle, np.clip(ends[np.isfinite(ends)], drawn[0] - slack, drawn[1] + slack)]
    )
    margin = 0.02 * np.ptp(shown)
    return shown.min() - margin, shown.max() + margin


def people_chart(redundant: Collection[str]) -> Chart:
    """Each person's estimates over the group's (Selker et al. 2019, Fig. 8), but for the redundant ones."""

    def varying(result: Result) -> list[str]:
        people = result.only.participants.values()
        names = [name for name in result.estimates if is_parameter(name) and name not in redundant]
        values = {name: np.array([own[name].estimate for own in people if name in own]) for name in names}
        return [name for name, own in values.items() if len(set(own[np.isfinite(own)].round(9))) > 1]

    def draw(result: Result, axes: Sequence[Axes]) -> None:
        for ax, name in zip(axes, varying(result), strict=True):
            caterpillar(result, ax, name)

    return Chart(
        "people",
        draw,
        lambda result: (
            f"Each person's estimate with its {percent_level(result)} interval, sorted afresh in each panel. "
            "The dashed line and its band are the typical participant, at the reference level of any factor. "
            "An interval that reaches a panel's edge runs beyond it."
        ),
        "One point and interval for each person, rising past a vertical band for the group.",
        applies=varying,
        panels=lambda result: len(varying(result)),
        columns=3,
        size=(2.4, 3.2),
    )


def _forest_chart(table: str, column: str, caption: Callable[[Result], str]) -> Chart:
    """A panel for each parameter of the table, with a row for each condition or contrast."""

    def by_parameter(result: Result) -> list[tuple[str, pd.DataFrame]]:
        rows = frame_of(result, table)
        parts = rows.groupby("parameter", sort=False) if len(rows) else []
        return [
            (str(name), own) for name, own in parts if column == "contrast" or own["estimate"].nunique() > 1
        ]

    def draw(result: Result, axes: Sequence[Axes]) -> None:
        labels = pd.Index(frame_of(result, table)[column].unique())
        for place, (ax, (name, rows)) in enumerate(zip(axes, by_parameter(result), strict=True)):
            intervals(ax, labels.get_indexer(pd.Index(rows[column])), rows)
            name_rows(ax, labels.tolist(), column.capitalize(), named=place % _FOREST_COLUMNS == 0)
            ax.locator_params(axis="x", nbins=4)
            ax.set_xlabel(label(result, name))
            if column == "contrast":
                ax.axvline(0, **REFERENCE)
                ax.set_xlabel(f"Difference in {symbol(result, name)}")

    def size(result: Result) -> tuple[float, float]:
        rows = min(frame_of(result, table)[column].nunique(), MOST_NAMED_ROWS)
        return 2.2 + 1.3 / len(by_parameter(result)), 1.1 + 0.35 * rows

    return Chart(
        table,
        draw,
        caption,
        f"A point and an interval for each {column}.",
        applies=by_parameter,
        panels=lambda result: len(by_parameter(result)),
        columns=_FOREST_COLUMNS,
        size=size,
    )


CONDITIONS = _forest_chart(
    "conditions",
    "condition",
    lambda result: (
        f"What the formulas let differ between conditions, with {percent_level(result)} intervals. Judge a "
        "difference by its own interval, not by the overlap of these."
    ),
)
CONTRASTS = _forest_chart(
    "contrasts",
    "contrast",
    lambda result: (
        f"Differences between conditions, with {percent_level(result)} intervals. One that does not cross "
        "the dotted line is clearly not zero, before any adjustment for their number."
    ),
)
