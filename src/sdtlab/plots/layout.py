"""Where a figure's panels go, how large they are, and which of their axes they share."""

import math
from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend

from sdtlab.errors import InputError
from sdtlab.plots.catalogue import Chart, Size, settled
from sdtlab.plots.lettering import has_named_ticks, titles
from sdtlab.plots.style import is_set
from sdtlab.results import Result

_USUAL_LABELS = 0.55  # inches of tick labels for which a chart's size leaves room
_LARGEST_LEGEND = 0.25  # as a share of the panel that it lies on
_SLANT = math.sin(math.radians(40))


def new_axes(figure: Figure, chart: Chart, parts: Sequence[Result], counts: list[int]) -> list[list[Axes]]:
    """A grid in which single panels run on, and each set of several starts a row."""
    single = max(counts) == 1
    columns = min(len(counts), max(2, math.isqrt(len(counts)))) if single else min(chart.columns, max(counts))
    spans = counts if single else [math.ceil(count / columns) * columns for count in counts]
    rows = math.ceil(sum(spans) / columns)
    panel = np.max([settled(chart.size, part) for part in parts], axis=0)
    figure.set_size_inches(*panel * (columns, rows) * max(1, matplotlib.rcParams["font.size"] / 10))
    grid = figure.add_gridspec(rows, columns)
    starts = np.cumsum([0, *spans]).tolist()
    return [[figure.add_subplot(grid[s + i]) for i in range(n)] for s, n in zip(starts, counts, strict=False)]


def given_axes(chart: Chart, counts: list[int], ax: Any) -> list[list[Axes]]:
    """The caller's Axes, shared out among the parts."""
    given = np.ravel(np.array(ax, dtype=object))
    if len(given) != sum(counts):
        raise InputError(
            f"The figure {chart.name!r} has {sum(counts)} panels here, but ax holds {len(given)}. "
            "Pass one Axes for each panel, or leave ax out.",
            "ax",
        )
    return [list(axes) for axes in np.split(given, np.cumsum(counts)[:-1])]


def share_axes(panels: Sequence[Axes], whatever_the_title: bool) -> None:
    """Panels that show one quantity get one scale of it, wide enough for them all."""
    for name in "xy":
        alike: dict[tuple[object, ...], list[Any]] = {}
        for panel in panels:
            axis = getattr(panel, f"{name}axis")
            if axis.get_label_text() and not has_named_ticks(axis) and not axis.get_inverted():
                title = "" if whatever_the_title else "".join(text.get_text() for text in titles(panel))
                alike.setdefault((axis.get_label_text(), axis.get_scale(), title), []).append(panel)
        for first, *others in (same for same in alike.values() if len(same) > 1):
            ends = [getattr(panel, f"get_{name}lim")() for panel in (first, *others)]
            for panel in others:
                if not getattr(panel, f"get_shared_{name}_axes")().get_siblings(panel)[1:]:
                    getattr(panel, f"share{name}")(first)
            for panel in first, *others:
                panel.set(**{f"{name}lim": (np.min(ends), np.max(ends))})


def make_room(figure: Figure, size: Size | None) -> None:
    """Set the size that the user chose, or else enlarge the figure for long labels.

    A legend that would hide much of its panel moves beside it.
    """
    size = size or (matplotlib.rcParams["figure.figsize"] if is_set("figure.figsize") else None)
    if size:
        figure.set_size_inches(size)
    rows, columns = figure.axes[0].get_gridspec().get_geometry()  # type: ignore[union-attr]
    panel = figure.get_size_inches() / (columns, rows)
    wider = np.zeros((rows, columns))
    taller = np.zeros((rows, columns))
    for ax in figure.axes:
        place = divmod(ax.get_subplotspec().num1, columns)  # type: ignore[union-attr]
        if has_named_ticks(ax.yaxis):
            extents = _inches(figure, ax.get_yticklabels())
            wider[place] = max(0, extents[:, 0].max() - max(2 * _USUAL_LABELS, 0.35 * panel[0]))
            taller[place] = max(0, 1.1 * extents[:, 1].max() * (len(extents) - 1) + _USUAL_LABELS - panel[1])
        if has_named_ticks(ax.xaxis):
            taller[place] += max(0, _inches(figure, ax.get_xticklabels())[:, 1].max() - _USUAL_LABELS)
            labels = ax.get_xticklabels()
            lines = max((own.get_text().count("\n") + 1 for own in labels), default=0)
            if lines > 1:  # slanted, they need room to pass one another
                apart = 1.3 * lines * labels[0].get_fontproperties().get_size_in_points() / 72 / _SLANT
                wider[place] += max(0, apart * len(labels) + 2 * _USUAL_LABELS - panel[0])
        if legend := ax.get_legend():
            extent = _inches(figure, [legend])[-1]
            is_large = extent.prod() > _LARGEST_LEGEND * (panel - _USUAL_LABELS).prod()
            if is_large and _lies_on(legend, ax):
                legend.set_loc("upper left")
                legend.set_bbox_to_anchor((1, 1))
                wider[place] += extent[0]
            if not _lies_on(legend, ax):
                taller[place] += max(0, extent[1] + _USUAL_LABELS - panel[1])
    if not size:
        more = wider.max(axis=0).sum(), taller.max(axis=1).sum()
        figure.set_size_inches(*figure.get_size_inches() + more)


def _inches(figure: Figure, artists: Sequence[Any]) -> np.ndarray:
    """The width and height of each."""
    return np.array([(0, 0), *(own.get_window_extent().size / figure.dpi for own in artists)])


def _lies_on(legend: Legend, ax: Axes) -> bool:
    return bool(np.array_equal(legend.get_bbox_to_anchor().bounds, ax.bbox.bounds))
