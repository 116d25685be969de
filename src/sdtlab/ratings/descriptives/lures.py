"""Groups whose targets differ but whose lures are the same, as with weak and strong targets in one test."""

from typing import NamedTuple

import numpy as np

from sdtlab.inference.design.formulas import Variable
from sdtlab.inference.design.lures import is_signal_only, with_noise_trials_placed
from sdtlab.ratings.data import RatingData
from sdtlab.ratings.reading.tasks import YES_NO
from sdtlab.tables.dataset import By, Dataset

_PERSON = "participant"


class Groups(NamedTuple):
    """Each group's labels and trials.

    Lures are ``shared`` over the values of some columns. For those that are ``placed``, they took the value
    of the targets in the same person or block, whose columns are given.
    """

    groups: list[tuple[dict[str, str], RatingData]]
    shared: list[str]
    placed: dict[str, list[str]]


def with_their_lures(data: RatingData, by: By) -> Groups:
    """The groups, where lures that are blank in a column or have one label of their own join its targets."""
    groups = data.groups(by)
    columns = list(groups[0][0])
    if data.task != YES_NO or not (of_targets := _of_targets_alone(data, columns)):
        return Groups(groups, [], {})
    signal = data.rows["signal"].to_numpy()
    person = Variable(_PERSON) if _PERSON in data.rows else None
    filled, placed = with_noise_trials_placed(
        data, [Variable(c, "factor") for c in of_targets], signal, person
    )
    shared = [column for column in of_targets if column not in placed]
    cell = _numbered(filled, columns)
    stratum = _numbered(filled, [column for column in columns if column not in shared])
    joined = []
    for number, (group, _) in enumerate(filled.groups(columns)):
        own = cell == number
        beside = stratum == stratum[own][0]
        if (own & signal).any():
            joined.append((group, data.take(own | _lures_of(data, own, beside & ~signal))))
        elif not (beside & signal).any():
            joined.append((group, data.take(own)))
    return Groups(joined, shared, placed)


def _numbered(data: Dataset, columns: list[str]) -> np.ndarray:
    """Each row's place in ``data.groups(columns)``."""
    keys = [data.column(column) for column in columns] or np.zeros(len(data.rows))
    return data.rows.groupby(keys, observed=True, dropna=False).ngroup().to_numpy()


def _of_targets_alone(data: RatingData, columns: list[str]) -> list[str]:
    """Lures of several labels are not pooled, since nothing says which targets they go with."""
    signal = data.rows["signal"].to_numpy()
    return [
        column
        for column in columns
        if is_signal_only(data, Variable(column, "factor"), signal)
        and data.column(column)[~signal].nunique() < 2
    ]


def _lures_of(data: RatingData, targets: np.ndarray, lures: np.ndarray) -> np.ndarray:
    """Those of the people who met these targets, so that H and F are means over the same people."""
    if _PERSON not in data.rows:
        return lures
    people = data.rows[_PERSON]
    theirs = lures & people.isin(people[targets & (data.rows["count"] > 0)]).to_numpy()
    return theirs if theirs.any() else lures
