"""Confidence ratings, as read."""

from dataclasses import dataclass

from sdtlab.tables.dataset import Dataset


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class RatingData(Dataset):
    """Ratings of signal and noise items, one row for ``count`` alike.

    Columns of ``rows``: ``signal`` (boolean), ``rating`` (from 0, surely noise, to one less than the
    number of ``labels``, surely signal), ``count`` and, where known, ``participant``. ``labels`` names
    every point of the scale, used or not. ``item`` (categorical) is there when a column names the items.

    ``symmetric`` is true when nothing states which stimulus is the signal. The larger code then stands in
    that place, and no result may depend on the choice.
    """

    labels: tuple[str, ...]
    symmetric: bool = False
