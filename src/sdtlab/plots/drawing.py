"""Laying out, drawing and saving a result's figures."""

import io
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.colors import is_color_like
from matplotlib.figure import Figure

from sdtlab.errors import InputError, SdtlabWarning, suggest
from sdtlab.files import PathLike, check_suffix, write_bytes
from sdtlab.plots import layout, lettering
from sdtlab.plots.catalogue import Chart, Size, charts, settled
from sdtlab.plots.interaction import INTERACTION, interaction
from sdtlab.plots.style import styled
from sdtlab.results import Result
from sdtlab.results.conditions import Renaming, in_order
from sdtlab.results.inputs import explained, protected

SUFFIXES = (".png", ".svg", ".pdf")


class StyledFigure(Figure):
    """A figure that keeps its style when saved, and shows itself in a notebook without pyplot."""

    lacking = ""  # characters that no installed font has, which an SVG leaves to its viewer

    def savefig(self, *arguments: Any, **options: Any) -> None:
        fonts: dict[Any, Any] = {"svg.fonttype": "none"} if self.lacking else {}
        fonts |= {"pdf.fonttype": 3} if lettering.has_postscript_font(self) else {}
        with styled(), _quiet_fonts(), matplotlib.rc_context(fonts):
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=150)
        return image.getvalue()


@contextmanager
def _quiet_fonts() -> Iterator[None]:
    """One warning of our own takes the place of matplotlib's for every character."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def plot(
    result: Result,
    name: str | None = None,
    ax: Any = None,
    *,
    path: PathLike | None = None,
    labels: Mapping[str, str] | None = None,
    colors: str | Sequence[Any] | None = None,
    size: Sequence[float] | None = None,
    order: str | Sequence[str] | None = None,
    factors: str | Sequence[str] | None = None,
    parameter: str | None = None,
) -> Figure:
    """Draw one of a result's figures. It follows any of matplotlib's rcParams that you have set.

    Parameters
    ----------
    result
        Any result, fresh or loaded.
    name
        One of ``sdtlab.plots.charts(result)``; by default the first.
    ax
        The Axes to draw on, or one for each panel. By default a new figure is made.
    path
        A .png, .svg or .pdf file to write.
    labels
        New text for old: for a condition, a factor or any other words in the figure. The keys
        ``"xlabel"``, ``"ylabel"`` and ``"title"`` set those.
    colors
        A colour for each series in turn, in any of matplotlib's notations.
    size
        The whole figure's width and height, in inches.
    order
        Conditions in the order in which to draw them. By default it is the data's own.
    factors
        For the interaction plot, the factor along the axis, then that of the lines, then those of the panels.
    parameter
        For the interaction plot, the quantity to draw.

    Examples
    --------
    >>> from sdtlab import lineups
    >>> result = lineups.describe(lineups.example("lab"), by="condition", bootstrap=200)
    >>> figure = plot(result, "roc", labels={"condition": "Lineup"}, colors=["black", "grey"], size=(3.3, 3))
    >>> figure.axes[0].get_legend().get_title().get_text()
    'Lineup'
    """
    if path is not None:
        check_suffix(path, SUFFIXES, "plot")
    if size is not None and ax is not None:
        raise InputError("size= does not apply to your own Axes. Set the size of their figure.")
    with explained(result):
        chart = choose(result, name or (INTERACTION.name if factors or parameter else None))
        if factors or parameter:
            if chart is not INTERACTION:
                raise InputError(
                    "Factors and a parameter are chosen only for the interaction plot. Leave them out of "
                    f"{chart.name!r}."
                )
            chart = interaction(_texts(factors), parameter)
        parts = chart.parts(in_order(result, _texts(order)))
        renamed = Renaming(labels)
        figure = draw(chart, parts, ax, renamed, checked_colours(colors), checked_size(size))
        renamed.check_used(result, lettering.PLACES)
        if path is not None:
            image = io.BytesIO()
            figure.savefig(image, format=Path(path).suffix[1:].lower())
            write_bytes(path, image.getvalue(), protected(result))
    if (lacking := getattr(figure, "lacking", "")) and Path(path or "").suffix.lower() != ".svg":
        warnings.warn(
            f"No font on this computer has {lacking[:10]}, so the figure shows boxes. Install one that "
            "has, such as Noto Sans for that script, or write the figure as .svg.",
            SdtlabWarning,
            stacklevel=2,
        )
    return figure


def _texts(given: Any) -> list[str]:
    return [] if given is None else [str(own) for own in np.ravel(np.array(given, dtype=object))]


def checked_colours(colours: str | Sequence[Any] | None) -> list[Any]:
    """The colours as a list, if matplotlib knows them all."""
    listed = [colours] if isinstance(colours, str) else [] if colours is None else list(colours)
    for colour in listed:
        if not is_color_like(colour) or (isinstance(colour, str) and re.fullmatch(r"C\d+", colour)):
            raise InputError(
                f"{colour!r} is not a colour. List names such as navy, or codes such as #0072B2."
            )
    return listed


def checked_size(size: Sequence[float] | None) -> Size | None:
    """A width and a height that are plausible in inches."""
    if size is None:
        return None
    sides = np.ravel(size)
    if len(sides) != 2 or sides.dtype.kind not in "fiu" or not ((sides >= 1) & (sides <= 50)).all():
        raise InputError("A figure's size is its width and its height in inches, each from 1 to 50.")
    return float(sides[0]), float(sides[1])


def choose(result: Result, name: str | None) -> Chart:
    """The chart of that name, or the main one."""
    known = charts(result)
    if not known:
        raise InputError("This result has no figure. Export one of its tables instead.", "plot")
    if name is not None and name not in known:
        raise InputError(
            f"There is no figure {name!r}.{suggest(name, known)} This result has: {', '.join(known)}.",
            "figure",
        )
    return known[name or next(iter(known))]


def draw(
    chart: Chart,
    parts: Sequence[Result],
    ax: Any = None,
    renamed: Renaming | None = None,
    colours: Sequence[Any] = (),
    size: Size | None = None,
) -> Figure:
    """Draw each part on its own panels, of a new figure or of the Axes given."""
    with styled(colours), _quiet_fonts():
        counts = [max(settled(chart.panels, part) or 1, 1) for part in parts]
        if ax is None:
            areas = layout.new_axes(StyledFigure(layout="constrained"), chart, parts, counts)
        else:
            areas = layout.given_axes(chart, counts, ax)
        panels = [panel for axes in areas for panel in axes]
        for part, axes in zip(parts, areas, strict=True):
            chart.draw(part, axes[0] if chart.panels is None else axes)
        layout.share_axes(panels, chart.shares_axes)
        for part, axes in zip(parts, areas, strict=True):
            if chart.per_group and part.only.group:
                lettering.add_heading(axes[0], part.only.label)
            for panel in axes:
                lettering.name_factors(panel, part)
        lacking = lettering.letter(panels, renamed or Renaming({}))
        for line in (line for panel in panels for line in panel.lines):
            line.set_in_layout(False)  # an empty one that is not clipped would count as at the origin
        figure: Any = panels[0].get_figure(root=True)
        figure.lacking = "".join(sorted(lacking))
        if ax is None:
            layout.make_room(figure, size)
    return figure  # type: ignore[no-any-return]
