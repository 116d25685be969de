"""Equality that survives saving: NaN equals NaN, and a tuple or an array equals the list it is saved as."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

_SEQUENCES = (list, tuple, range, np.ndarray)


class ComparedByValue:
    """A dataclass that is compared by the fields not marked ``compare=False``."""

    def _compared(self) -> dict[str, Any]:
        fields = dataclasses.fields(self)  # type: ignore[arg-type]
        return {field.name: getattr(self, field.name) for field in fields if field.compare}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, type(self)):
            return NotImplemented
        return _same(self._compared(), other._compared())


def _same(one: Any, other: Any) -> bool:
    if isinstance(one, pd.DataFrame) and isinstance(other, pd.DataFrame):
        columns = ([(str(name), cells.to_numpy()) for name, cells in frame.items()] for frame in (one, other))
        return _same(*columns)
    if isinstance(one, Mapping) and isinstance(other, Mapping):
        others = {str(key): value for key, value in other.items()}
        return set(map(str, one)) == set(others) and all(_same(one[key], others[str(key)]) for key in one)
    if all(isinstance(x, np.ndarray) and x.dtype.kind in "fiub" for x in (one, other)):
        return np.array_equal(one, other, equal_nan=True)
    if isinstance(one, _SEQUENCES) and isinstance(other, _SEQUENCES):
        return len(one) == len(other) and all(map(_same, one, other))
    if any(isinstance(x, (*_SEQUENCES, Mapping, pd.DataFrame)) for x in (one, other)):
        return False
    if pd.isna(one) or pd.isna(other):
        return bool(pd.isna(one) and pd.isna(other))
    return bool(one == other)
