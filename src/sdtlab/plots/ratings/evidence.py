"""A model's distributions, thresholds and ROC, drawn from its parameters' values."""

from collections.abc import Iterator, Mapping

import numpy as np
from matplotlib.axes import Axes

from sdtlab.numerics.compiler import Floats
from sdtlab.plots.ratings.shared import roc_axes
from sdtlab.plots.style import BAND, GREY, legend, palette
from sdtlab.ratings.models.catalogue import YES_NO, find_model
from sdtlab.ratings.models.evidence import EvidenceModel
from sdtlab.ratings.models.readout import RatingReadout
from sdtlab.ratings.models.roc import ModelRoc, is_threshold
from sdtlab.results import Result
from sdtlab.results.headings import heading

_MOST_NAMED_THRESHOLDS = 9
_ROC_THRESHOLDS = np.linspace(8, -6, 141)
_FAR_AND_WIDE = np.sinh(np.linspace(-5.5, 5.5, 1001))
_UNSEEN = 3e-4  # of each tail


def model_of(result: Result) -> EvidenceModel:
    fitted = result.results[0].fitted
    if fitted:
        return RatingReadout.of(fitted.readout).model
    return find_model(result.settings["model"], result.sources[0].options.get("task") or YES_NO)


def _thresholds(values: Mapping[str, float]) -> Floats:
    return np.array([value for name, value in values.items() if is_threshold(name)])


def _named(positions: Floats, room: float) -> Iterator[tuple[str, int]]:
    """The names and places of those thresholds whose names would not collide."""
    last, room = -np.inf, room * (1 if len(positions) <= _MOST_NAMED_THRESHOLDS else 3)
    for place, position in enumerate(positions):
        if position - last >= room:
            last = position
            yield heading(f"lambda{place + 1}") if len(positions) > 1 else "λ", place


def distributions(
    ax: Axes, model: EvidenceModel, values: Mapping[str, float], shaded: float | None = None
) -> None:
    """Noise, signal and the thresholds. The areas beyond ``shaded`` are the false alarms and the hits."""
    located = _thresholds(values)
    curve = ModelRoc(model, values)
    rates = curve.rates(_FAR_AND_WIDE)
    has_begun = (rates[:, :1] - rates).max(axis=0) > _UNSEEN
    has_not_ended = (rates - rates[:, -1:]).max(axis=0) > _UNSEEN
    noise_name, signal_name = (
        f"{name}, but for {share:.0%} off the scale" if share > 0.005 else name
        for name, share in zip(("Noise", "Signal"), 1 - rates[:, 0] + rates[:, -1], strict=True)
    )
    shown = _FAR_AND_WIDE[has_begun & has_not_ended]
    x = np.linspace(shown[0], shown[-1], 400)
    noise, signal = -np.gradient(curve.rates(x), x, axis=1)
    for label, y, colour, line in (
        (noise_name, noise, palette(1), "--"),
        (signal_name, signal, palette(0), "-"),
    ):
        ax.plot(x, y, color=colour, linestyle=line, label=label)
        ax.fill_between(
            x, y, where=(x >= (x[0] if shaded is None else shaded)).tolist(), color=colour, **BAND
        )
    top, few = max(signal.max(), noise.max()), len(located) <= _MOST_NAMED_THRESHOLDS
    ax.vlines(located, 0, 1.08 * top, GREY, linewidth=0.8 if few else 0.3)
    for name, place in _named(located, 0.04 * np.ptp(x)):
        ax.annotate(name, (located[place], 1.1 * top), ha="center", size="small")
    ax.set(
        xlim=(x[0], x[-1]),
        ylim=(0, 1.35 * top),
        xlabel="Evidence, in SDs of the noise" if model.is_normal else "Evidence",
        ylabel="Density",
    )
    legend(ax, loc="upper center", ncols=2, borderaxespad=0, columnspacing=1)


def roc_curves(model: EvidenceModel, values: Mapping[str, Floats | float]) -> tuple[Floats, Floats]:
    """False-alarm and hit rates from the strictest threshold down, with a column for each set of values."""
    quantities = {name: np.atleast_1d(own) for name, own in values.items()}
    false_alarms, hits = ModelRoc(model, quantities).rates(_ROC_THRESHOLDS[:, None])
    return false_alarms, hits


def roc(ax: Axes, model: EvidenceModel, values: Mapping[str, float], *, area: bool = False) -> None:
    """The ROC, with a point for each threshold."""
    false_alarms, hits = roc_curves(model, values)
    ax.plot(false_alarms, hits, color=palette(0), linestyle="-")
    if area:
        ax.fill_between(false_alarms[:, 0], hits[:, 0], color=palette(0), **BAND)
    located = _thresholds(values)
    few = len(located) <= _MOST_NAMED_THRESHOLDS
    points = ModelRoc(model, values).rates(located)
    ax.plot(*points, "o", color=palette(0), markersize=4 if few else 2)
    for name, place in _named(-points[0] - points[1], 0.07):
        ax.annotate(
            name, (points[0][place], points[1][place]), (4, -10), textcoords="offset points", size="small"
        )
    roc_axes(ax)
