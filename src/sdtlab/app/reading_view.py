"""What the page shows of the data before any analysis: the counts, and how each value was read."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from shiny import ui

from sdtlab.app.fields import Columns
from sdtlab.app.jobs import RESPONSE_NAMES
from sdtlab.reports import content, page
from sdtlab.tables.labels import listing
from sdtlab.tables.numerals import written

_MOST_LEVELS = 12  # with more, only the totals fit
_TITLES = {"lineups": "Lineups, in all and by confidence", "ratings": "Trials, in all and by rating"}


def read(data: Any, family: str, reword: Callable[[str], str], *, brief: bool) -> str:
    """The table of counts, and the record of the reading, which is folded away if ``brief``."""
    frame = _lineup_counts(data) if family == "lineups" else _rating_counts(data)
    counts = content.grid(_TITLES[family], frame)
    source = data.preview()
    said = {part: tuple(map(reword, getattr(source, part))) for part in ("warnings", "assumed", "notes")}
    return page.render("reading.html", source=replace(source, **said), counts=counts, brief=brief)


def unread(heading: str, messages: Any, columns: Columns) -> Any:
    """What has to happen before the rows can be read, and what the file holds."""
    listed = [ui.tags.li(ui.tags.b(name), f": {listing(list(held), 8)}") for name, held in columns.items()]
    return ui.h2(heading), messages, (ui.h2("What the file holds"), ui.tags.ul(listed)) if listed else None


def _lineup_counts(data: Any) -> pd.DataFrame:
    rows = data.rows
    kinds = [rows["response"].cat.rename_categories(RESPONSE_NAMES)]
    if data.guilt_known:
        kinds.insert(0, rows["target"].cat.remove_unused_categories().rename("culprit"))
    rated = rows["confidence"].dropna()
    levels = rated.groupby(rated if data.bins is None else np.searchsorted(data.bins, rated))
    if levels.ngroups > _MOST_LEVELS:
        return _counts(rows, kinds, {})
    columns = {_level_name(data, np.unique(own)): own.index for _, own in levels}
    if (rows["scale_least"] > rows["scale_most"]).any():
        columns = dict(reversed(columns.items()))
    if 0 < len(rated) < len(rows):
        columns["not given"] = rows.index.difference(rated.index)
    return _counts(rows, kinds, columns)


def _level_name(data: Any, values: np.ndarray) -> str:
    if data.labels:
        return ", ".join(data.labels[int(value) - 1] for value in values)
    return " to ".join(dict.fromkeys(map(written, values[[0, -1]])))


def _rating_counts(data: Any) -> pd.DataFrame:
    rows = data.rows
    labels = data.labels if len(data.labels) <= _MOST_LEVELS else ()
    if "rating" in rows:
        has_signal = data.task == "yes-no" and not data.symmetric
        names = ("New, or noise", "Old, or signal") if has_signal else ("First", "Second")
        kind = rows["signal"].map({False: names[0], True: names[1]}).rename("stimulus")
        place = rows["rating"]
    elif data.positions:
        labels = [f"chose {position}" for position in data.positions]
        kind = rows["target"].map(dict(enumerate(data.positions)))
        place = rows["chosen"]
    else:
        kind = rows["correct"].map({False: "Wrong", True: "Right"}).rename("choice")
        place = rows["confidence"]
    return _counts(rows, [kind], {label: rows.index[place == k] for k, label in enumerate(labels)})


def _counts(rows: pd.DataFrame, kinds: list[pd.Series], columns: dict[str, pd.Index]) -> pd.DataFrame:
    """A row for each kind of response, with its total and its count among each column's rows."""
    counts = {name: rows["count"].where(rows.index.isin(own), 0) for name, own in columns.items()}
    frame = pd.DataFrame({"in all": rows["count"], **counts})
    return frame.groupby(kinds, observed=False).sum().reset_index(allow_duplicates=True)
