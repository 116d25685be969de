"""Confidence cut into ordered bins. Choose bins from all the data, then count each group with them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sdtlab.errors import InputError

if TYPE_CHECKING:  # reading does without numba, which is slow to import
    from sdtlab.lineups.data import LineupData
    from sdtlab.numerics.compiler import Floats, Integers

PAPER_EDGES = (0.65, 0.85)
PAPER_LABELS = ("low", "medium", "high")
NOT_GIVEN = "not given"
_MOST_READABLE = 11  # levels of a CAC, as in 0, 10, ..., 100
_BAND_STARTS = (0.3, 0.5, 0.7, 0.9)  # of the scale: Brewer and Wells's (2006) five bands


@dataclass(frozen=True)
class Bins:
    """Bins from least to most sure. ``place`` gives each row's bin, whether or not it has a confidence.

    Where they are too many to read, ``bands`` has the label and the first bin of each wider one.
    """

    labels: tuple[str, ...]
    place: Callable[[pd.DataFrame], Integers]
    column: str = "confidence"
    bands: tuple[tuple[str, int], ...] = ()

    def __len__(self) -> int:
        return len(self.labels)

    def index(self, rows: pd.DataFrame) -> Integers:
        """Each row's bin, or one past the last when the row has nothing to bin."""
        return np.where(np.isnan(_numbers(rows, self.column)), len(self), self.place(rows))


def choose_bins(data: LineupData, default: Callable[[LineupData], Bins] | None = None) -> Bins:
    """The user's ``--bins`` if given; otherwise ``default``, which is every level unless stated."""
    if data.bins is not None:
        return stated_bins(data, data.bins)
    return (default or every_level)(data)


def scaled_confidence(rows: pd.DataFrame) -> Floats:
    """Confidence as a share of the row's own scale: 0 is least sure and 1 is surest.

    Rounding keeps a value that lies on an edge from being carried across it by floating-point error.
    """
    least, span = _scale(rows)
    above_least = _numbers(rows, "confidence") - least
    share: Floats = np.where(span == 0, above_least + 1, above_least / np.where(span == 0, 1, span))
    return share.round(9)


def every_level(data: LineupData) -> Bins:
    """One bin for each level that anybody used. Rows on different scales meet as shares of their scale."""
    shares = scaled_confidence(data.rows)
    rated = np.flatnonzero(~np.isnan(shares))
    if not len(rated):
        return one_bin(data)
    distinct = pd.Series(shares[rated]).drop_duplicates().sort_values()
    levels = distinct.to_numpy()
    first = distinct.index.to_numpy()
    least, span = _scale(data.rows)
    if np.ptp(least[rated]) or np.ptp(span[rated]):
        labels = [f"{100 * level:.4g}% of scale" for level in levels]
    else:
        labels = [_name(data, value) for value in _numbers(data.rows, "confidence")[rated[first]]]
    bands = _bands(levels, labels) if len(levels) > _MOST_READABLE else ()
    return Bins(tuple(labels), partial(_place_by_share, levels[:-1]), bands=bands)


def _bands(levels: Floats, labels: list[str]) -> tuple[tuple[str, int], ...]:
    ends = np.unique([0, *np.searchsorted(levels, _BAND_STARTS), len(levels)]).tolist()
    return tuple((" to ".join(dict.fromkeys([labels[a], labels[b - 1]])), a) for a, b in pairwise(ends))


def one_bin(data: LineupData) -> Bins:
    """Confidence ignored: every row is in the one bin, even when it gave no confidence."""
    return Bins(("any",), _place_in_first, column="count")


def paper_bins(data: LineupData) -> Bins:
    """Cohen et al.'s (2020) low, medium and high: 0.65 to 0.85 of the scale, inclusive, is medium.

    That would leave a three-point scale without a medium, so its points are kept as they are.
    """
    if data.ends_are_open:
        values = data.rows["confidence"]
        least, most = data.rows["scale_least"].min(), data.rows["scale_most"].max()
        raise InputError(
            f"Confidence in {data.source.name} runs only from {values.min():g} to {values.max():g}, and "
            "which values count as low, medium and high depends on the ends of the scale. State them, as in "
            f"--scale {least:g} {most:g}, or choose the bins with --bins.",
            "scale",
        )
    return Bins(PAPER_LABELS, partial(_place_as_paper, _three_point_scales(data.rows)))


def equal_bins(parts: int) -> Bins:
    """Equal parts of each row's own scale."""
    edges = (np.arange(1, parts) / parts).round(9)
    return Bins(tuple(f"part {k + 1}" for k in range(parts)), partial(_place_by_share, edges))


def surest_and_rest(bins: Bins, data: LineupData) -> Bins:
    """The highest of these bins in which somebody was picked, and all below it."""
    rows = data.rows
    place = bins.index(rows)
    is_rated_pick = (place < len(bins)) & (rows["response"] != "reject") & (rows["count"] > 0)
    surest = int(place[is_rated_pick.to_numpy()].max(initial=0))
    return Bins(("rest", "surest"), partial(_place_from, surest, bins.place))


def stated_bins(data: LineupData, edges: tuple[float, ...]) -> Bins:
    """Bins with these inclusive upper edges in the stored numbers. An edge at the top adds no bin."""
    values = _numbers(data.rows, "confidence")
    rated = ~np.isnan(values)
    if not rated.any():
        raise InputError("--bins was given, but no row has a confidence. Leave it out.", "bins")
    least, span = (column[rated] for column in _scale(data.rows))
    if span.min() < 0 < span.max():
        raise InputError(
            "--bins cuts the stored numbers, but the rows' scales run in both directions. "
            "Recode them to one direction, or leave --bins out.",
            "bins",
        )
    cuts = np.unique(edges)
    cuts = cuts[cuts < np.maximum(least, least + span).max()]
    labels = _range_labels(values[rated], cuts, partial(_name, data))
    reverse = bool(span.min() < 0)
    return Bins(labels[::-1] if reverse else labels, partial(_place_by_value, "confidence", cuts, reverse))


def time_bins(data: LineupData, edges: Floats) -> Bins:
    """Bins of response time with these inclusive upper edges, from slowest to fastest."""
    times = _numbers(data.rows, "response_time")
    labels = _range_labels(times[~np.isnan(times)], edges, "{:g}".format)
    return Bins(labels[::-1], partial(_place_by_value, "response_time", edges, True), "response_time")


def _numbers(rows: pd.DataFrame, column: str) -> Floats:
    return np.asarray(rows[column].to_numpy(), dtype=float)


def _scale(rows: pd.DataFrame) -> tuple[Floats, Floats]:
    least = _numbers(rows, "scale_least")
    return least, _numbers(rows, "scale_most") - least


def _name(data: LineupData, value: float) -> str:
    if data.labels and value in range(1, len(data.labels) + 1):
        return data.labels[int(value) - 1]
    return f"{value:g}"


def _range_labels(values: Floats, cuts: Floats, name: Callable[[float], str]) -> tuple[str, ...]:
    """The lowest and highest value in each bin, or the edges of a bin that is empty."""
    labels = []
    for above, up_to in zip([-np.inf, *cuts], [*cuts, np.inf], strict=True):
        inside = values[(values > above) & (values <= up_to)]
        if len(inside):
            labels.append(" to ".join(dict.fromkeys([name(inside.min()), name(inside.max())])))
        else:
            ends = {"over": above, "up to": up_to}
            labels.append(" ".join(f"{word} {name(end)}" for word, end in ends.items() if np.isfinite(end)))
    return tuple(labels)


def _three_point_scales(rows: pd.DataFrame) -> tuple[tuple[float, float], ...]:
    """The least end and the span of each scale like 1, 2, 3, or like 0, 50, 100 and 0, 0.5, 1."""
    shares = scaled_confidence(rows)
    least, span = _scale(rows)
    rated = ~np.isnan(shares)
    scales = []
    for start in np.unique(least[rated]).tolist():
        for width in np.unique(span[rated & (least == start)]).tolist():
            used = set(np.unique(shares[rated & (least == start) & (span == width)]).tolist())
            # A 1-to-5 scale still offers five levels when only 1, 3 and 5 were used.
            offers_more = abs(width) in range(3, 11)
            if (abs(width) == 2 and used <= {0, 0.5, 1}) or (used == {0, 0.5, 1} and not offers_more):
                scales.append((start, width))
    return tuple(scales)


def _place_in_first(rows: pd.DataFrame) -> Integers:
    return np.zeros(len(rows), dtype=np.int64)


def _place_from(least: int, place: Callable[[pd.DataFrame], Integers], rows: pd.DataFrame) -> Integers:
    return (place(rows) >= least).astype(np.int64)


def _place_by_share(edges: Floats, rows: pd.DataFrame) -> Integers:
    return np.searchsorted(edges, scaled_confidence(rows))


def _place_by_value(column: str, edges: Floats, reverse: bool, rows: pd.DataFrame) -> Integers:
    ascending = np.searchsorted(edges, _numbers(rows, column))
    return len(edges) - ascending if reverse else ascending


def _place_as_paper(three_point_scales: tuple[tuple[float, float], ...], rows: pd.DataFrame) -> Integers:
    shares = scaled_confidence(rows)
    least, span = _scale(rows)
    medium_from = np.full(len(rows), PAPER_EDGES[0])
    for start, width in three_point_scales:
        medium_from[(least == start) & (span == width)] = 0.5
    return (shares >= medium_from).astype(np.int64) + (shares > PAPER_EDGES[1])
