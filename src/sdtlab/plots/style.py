"""The look of every figure: colour-blind safe, and legible in greyscale at one journal column.

Whatever the user has set in matplotlib's rcParams comes first.
"""

import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.colors import to_hex

# Okabe and Ito's colours, in an order that alternates dark and light.
BLACK, GREY = "#000000", "#767676"
COLOURS = ("#0072B2", "#E69F00", BLACK, "#56B4E9", "#D55E00", "#009E73", "#CC79A7", GREY)
LINES = ("-", "--", "-.", ":")
MARKERS = ("o", "s", "^", "D", "v", "P", "X")

BAND: dict[str, Any] = {"alpha": 0.2, "linewidth": 0}  # an interval, for fill_between
REFERENCE: dict[str, Any] = {"color": GREY, "linewidth": 0.8, "linestyle": ":", "zorder": 0}
TRUTH: dict[str, Any] = {"color": BLACK, "linewidth": 0.9, "linestyle": "-."}

_DEFAULTS: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=COLOURS) + cycler(linestyle=LINES * 2),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "figure.titleweight": "bold",
    "font.size": 8,
    "legend.frameon": False,
    "lines.linewidth": 1.4,
    "lines.markersize": 4,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "savefig.dpi": 300,
    "svg.hashsalt": "sdtlab",
}
_TEXT_SIZES = {
    **dict.fromkeys(("axes.labelsize", "axes.titlesize", "figure.titlesize"), 9 / 8),
    "legend.fontsize": 7.5 / 8,
}  # as multiples of the font's size
_PLAIN_TEXT: dict[Any, Any] = dict.fromkeys(
    ("text.parse_math", "text.usetex", "axes.formatter.use_mathtext"), False
)
_lock = threading.RLock()  # matplotlib's settings are global, and the app draws in threads


def is_set(setting: Any) -> bool:
    """Whether one of the rcParams has been changed from matplotlib's default."""
    return bool(matplotlib.rcParams[setting] != matplotlib.rcParamsDefault[setting])


@contextmanager
def styled(colours: Sequence[Any] = ()) -> Iterator[None]:
    """This look, wherever the user has set no other. A label such as $x$ is always plain text."""
    with _lock:
        settings = {name: value for name, value in _DEFAULTS.items() if not is_set(name)}
        font = settings.get("font.size", matplotlib.rcParams["font.size"])
        settings |= {name: font * scale for name, scale in _TEXT_SIZES.items() if not is_set(name)}
        if len(colours):
            settings["axes.prop_cycle"] = cycler(color=colours)
        with matplotlib.rc_context(settings | _PLAIN_TEXT):
            yield


def palette(index: int) -> str:
    """The colour of a series, from the cycle in force."""
    return to_hex(f"C{index}")


def series(index: int, *, line: bool = True, marker: bool = True) -> dict[str, Any]:
    """Keywords for ``plot`` or ``errorbar`` that tell one series from the rest, even without colour."""
    cycle: dict[str, Any] = matplotlib.rcParams["axes.prop_cycle"].by_key()
    lines = cycle.get("linestyle", LINES)
    markers = cycle.get("marker", MARKERS)
    return {
        "color": palette(index),
        "linestyle": lines[index % len(lines)] if line else "none",
        "marker": markers[index % len(markers)] if marker else "none",
    }


def bars(frame: pd.DataFrame, value: str, lower: str = "lower", upper: str = "upper") -> np.ndarray:
    """The distances from each value to its limits, for ``errorbar``."""
    return np.abs(np.array([frame[lower], frame[upper]], dtype=float) - frame[value].to_numpy(dtype=float))


def legend(ax: Axes, **options: Any) -> None:
    """A legend that keeps a label such as ``_x``, which matplotlib's own would drop."""
    drawn: list[Any] = [*ax.lines, *ax.collections, *ax.patches, *ax.containers]
    named = [a for a in drawn if not re.fullmatch(r"|_nolegend_|_(child|container)\d+", a.get_label() or "")]
    if named:
        ax.legend(named, [artist.get_label() for artist in named], **options)
