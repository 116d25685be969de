"""A result as strict JSON: what is unknown is null, and an infinity is the text "Infinity"."""

import base64
import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from sdtlab.files import PathLike, write_text
from sdtlab.results.inputs import protected
from sdtlab.results.records import Estimate, GroupResult, ResultData, Table

FORMAT = 1
_COLUMN_TYPES = {"f": "number", "i": "integer", "u": "integer", "b": "boolean"}


def save(result: ResultData, path: PathLike) -> None:
    """Write a result, draws included."""
    write_text(path, to_json(result, draws=True), protect=protected(result))


def to_json(result: ResultData, *, draws: bool) -> str:
    """The text of a saved result."""
    return json.dumps(encode(result, draws=draws), allow_nan=False, indent=None if draws else 1) + "\n"


def encode(result: ResultData, *, draws: bool) -> dict[str, Any]:
    """A result as JSON values."""
    head = {"format": FORMAT, "version": result.version}
    rest = vars(result) | {"results": [], "sources": [vars(source) for source in result.sources]}
    del rest["loaded_from"]
    return head | plain(rest) | {"results": [_group(group, draws) for group in result.results]}


def plain(value: Any) -> Any:
    """Any value in JSON's own types."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None if math.isnan(value) else json.dumps(value)
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    return None if value is pd.NA else str(value)


def _group(group: GroupResult, draws: bool) -> dict[str, Any]:
    encoded = vars(group) | {
        "estimates": _estimates(group.estimates),
        "participants": {person: _estimates(own) for person, own in group.participants.items()},
        "tables": {name: _table(table) for name, table in group.tables.items()},
        "draws": {name: _array(values) for name, values in group.draws.items() if draws},
    }
    return plain(encoded)


def _estimates(estimates: Mapping[str, Estimate]) -> dict[str, Any]:
    return {
        name: {part: x for part, x in vars(value).items() if part not in ("mean", "sd") or not np.isnan(x)}
        for name, value in estimates.items()
    }


def _table(table: Table) -> dict[str, Any]:
    types = {name: _column_type(values) for name, values in table.frame.items()}
    columns = {name: values.tolist() for name, values in table.frame.items()}
    return {"title": table.title, "shown": table.shown, "types": types, "columns": columns}


def _column_type(values: pd.Series) -> str:
    kind = _COLUMN_TYPES.get(values.dtype.kind, "text")
    return "number" if kind != "text" and values.hasnans else kind


def _array(values: np.ndarray) -> dict[str, Any]:
    """Millions of draws as decimal text would be twice the size and fifty times slower."""
    data = np.ascontiguousarray(values, dtype="<f8")
    return {"shape": np.shape(values), "float64_base64": base64.b64encode(data.tobytes()).decode("ascii")}
