"""What the order of the rows shows about case numbers that join unrelated suspects.

One suspect's witnesses are usually entered together, and stay so when the rows are sorted by number. If each
number is one suspect's, its witnesses agree as much wherever their rows lie.
"""

import numpy as np
import pandas as pd

from sdtlab.inference.ml.goodness import chi2_tail
from sdtlab.lineups.data import LineupData
from sdtlab.numerics.compiler import Floats, Integers

_NEAR = (1, 25)  # rows apart
_FEWEST_PAIRS = 30
_CLEAR = 3.5  # standard errors
_SORTED = 0.001  # the p-value at which earlier witnesses are taken to differ from later ones


def only_neighbours_agree(data: LineupData) -> bool:
    """Whether pairs of a number's witnesses agree over twice as much, and clearly, if their rows are near."""
    rows = data.rows
    if (rows["count"] > 1).any():
        return False
    places = pd.DataFrame({"case": rows["case"].cat.codes.to_numpy(), "row": np.arange(len(rows))})
    places = places[(places["case"] >= 0) & (rows["count"].to_numpy() > 0)]
    pairs = places.merge(places, on="case")
    case, earlier, later = pairs[pairs["row_x"] < pairs["row_y"]].to_numpy().T
    response = rows["response"].cat.codes.to_numpy(np.int64)
    confidence = rows["confidence"].rank(pct=True).to_numpy()
    kind = 3 * response + np.where(np.isnan(confidence), 2, confidence > 0.5)
    if _order_matters(kind[earlier], kind[later]):
        return False
    strength = (rows["response"] == "suspect").to_numpy() * (1 + np.nan_to_num(confidence, nan=0.5))
    strength -= strength.mean()
    agreement = strength[earlier] * strength[later]
    return any(_falls(agreement, later - earlier <= most, case) for most in _NEAR)


def _order_matters(earlier: Integers, later: Integers) -> bool:
    """Bowker's test. Neighbours also agree more in rows that were sorted by response or confidence."""
    table = np.zeros((9, 9))
    np.add.at(table, (earlier, later), 1)
    either = np.triu(table + table.T, 1)
    is_seen = either > 0
    statistic = ((table - table.T)[is_seen] ** 2 / either[is_seen]).sum()
    return bool(is_seen.any() and chi2_tail(statistic, int(is_seen.sum())) < _SORTED)


def _falls(agreement: Floats, is_near: np.ndarray, case: Integers) -> bool:
    """The standard error allows for the pairs that share a case."""
    if min(is_near.sum(), (~is_near).sum()) < _FEWEST_PAIRS:
        return False
    near = agreement[is_near].mean()
    far = agreement[~is_near].mean()
    errors = np.where(is_near, (agreement - near) / is_near.sum(), (far - agreement) / (~is_near).sum())
    return bool(far < near / 2 and near - far > _CLEAR * np.linalg.norm(np.bincount(case, errors)))
