"""A saved result, read back. The file may come from anyone, so every value's type is checked."""

import base64
import inspect
import json
import os
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sdtlab.errors import InputError
from sdtlab.files import PathLike
from sdtlab.results.fitted import FittedModel, FittedPredictor, FittedTerm
from sdtlab.results.migration import from_format_1
from sdtlab.results.records import Estimate, GroupResult, Source, Table
from sdtlab.results.result import Result
from sdtlab.results.saving import FORMAT
from sdtlab.results.trace import Pointwise, Trace, every_nth

Reader = Callable[[Any], Any]
_NOT_FINITE = {None: np.nan, "Infinity": np.inf, "-Infinity": -np.inf}


def load(path: PathLike) -> Result:
    """The findings in a saved file."""
    try:
        saved = _parsed(Path(path).read_bytes())
        written_as = _of(int)(_of(dict)(saved).get("format"))
        if written_as <= FORMAT:
            result = replace(_result(saved), loaded_from=os.path.realpath(path))
            return from_format_1(result) if written_as == 1 else result
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the name and the folder.") from error
    except (_Damaged, RecursionError) as error:
        raise InputError(
            f"{path} is damaged, or is not a saved sdtlab result ({str(error)[:120]}). "
            "Run the analysis again with --save."
        ) from error
    raise InputError(
        f"{path} is in format {written_as}, from a newer sdtlab; this version reads format {FORMAT}. "
        "Upgrade sdtlab to open it."
    )


class _Damaged(Exception):
    """The file fails one of the checks below. Any other error is a fault of ours, and is not caught."""


def _parsed(contents: bytes) -> Any:
    try:
        return json.loads(contents)
    except ValueError as error:
        raise _Damaged(error) from error


def _of(*kinds: type) -> Reader:
    def read(value: Any) -> Any:
        if type(value) not in kinds:
            raise _Damaged(f"{kinds[0].__name__} expected, not {value!r}")
        return value

    return read


def _text(value: Any) -> str:
    return _of(str)(value).encode("utf-8", "replace").decode()  # JSON can spell half a character


def _list(item: Reader) -> Reader:
    return lambda values: [item(value) for value in _of(list)(values)]


def _named(item: Reader) -> Reader:
    return lambda values: {_text(name): item(value) for name, value in _of(dict)(values).items()}


def _record(build: Callable[..., Any], **fields: Reader) -> Reader:
    """Reads the fields that are there. Unknown ones are passed over, so that keys can be added."""
    required = [p.name for p in inspect.signature(build).parameters.values() if p.default is p.empty]

    def read(saved: Any) -> Any:
        values = {name: fields[name](value) for name, value in _of(dict)(saved).items() if name in fields}
        for name in required:
            if name not in values:
                raise _Damaged(f"it lacks {name!r}")
        return build(**values)

    return read


def _number(value: Any) -> float:
    if type(value) is float:
        return value
    if value in (None, "Infinity", "-Infinity"):
        return _NOT_FINITE[value]
    return float(_whole(value, largest=sys.float_info.max))


def _whole(value: Any, largest: float = 2**63 - 1) -> int:
    if abs(_of(int)(value)) > largest:
        raise _Damaged("a number is too large")
    return value


def _nested(leaf: Reader) -> Reader:
    def read(value: Any) -> Any:
        if isinstance(value, dict | list):
            return (_named if isinstance(value, dict) else _list)(read)(value)
        if type(value) is int:
            _whole(value, largest=sys.float_info.max)
        return leaf(_text(value) if isinstance(value, str) else value)

    return read


_setting = _nested(lambda value: value)
_finding = _nested(lambda value: _NOT_FINITE.get(value, value))
_COLUMNS: dict[str, Reader] = {
    "number": lambda values: np.array([_number(+v if type(v) is bool else v) for v in values], dtype=float),
    "integer": lambda values: np.array(_list(_whole)(values), dtype=np.int64),
    "boolean": lambda values: np.array(_list(_of(bool))(values), dtype=bool),
    "text": lambda values: _list(_setting)(values) or np.empty(0, dtype=object),  # [] would load as numbers
}


def _table(title: str, shown: bool, types: dict[str, str], columns: dict[str, list]) -> Table:
    if any(types.get(name) not in _COLUMNS for name in columns):
        raise _Damaged(f"a column of the table {title!r} has no known type")
    if len(set(map(len, columns.values()))) > 1:
        raise _Damaged(f"the columns of the table {title!r} differ in length")
    frame = pd.DataFrame({name: _COLUMNS[types[name]](values) for name, values in columns.items()})
    return Table(title, frame, shown)


def _array(kind: str) -> Reader:
    def read(saved: Any) -> np.ndarray:
        shape = _list(_whole)(_of(dict)(saved).get("shape"))
        text = _of(str)(saved.get(f"{kind}_base64"))
        try:
            contents = base64.b64decode(text, validate=True)
            return np.frombuffer(contents, np.dtype(kind).newbyteorder("<")).reshape(shape)
        except ValueError as error:
            raise _Damaged(f"its draws cannot be decoded: {error}") from error

    return read


def _pointwise(
    cells: Table,
    cell_of_trial: np.ndarray,
    stride: int,
    mean: np.ndarray,
    departures: np.ndarray,
    row_of_trial: np.ndarray | None = None,
) -> Pointwise:
    size = len(cells.frame)
    if (mean.shape, departures.shape[2:], cell_of_trial.ndim) != ((size,), (size,), 1):
        raise _Damaged("its log-likelihood does not match its cells")
    if not np.isin(cell_of_trial, np.arange(size)).all() or stride < 1 or stride.bit_count() != 1:
        raise _Damaged("its log-likelihood does not match its trials")
    if row_of_trial is not None and row_of_trial.shape != cell_of_trial.shape:
        raise _Damaged("its trials do not match their rows")
    log_likelihood = departures + mean.astype(np.float32)
    return Pointwise(cells.frame, cell_of_trial, stride, partial(every_nth, log_likelihood), row_of_trial)


def _either_precision(saved: Any) -> np.ndarray:
    return _array("float32" if "float32_base64" in _of(dict)(saved) else "float64")(saved)


def _fitted(saved: Any) -> FittedModel:
    fitted: FittedModel = _fitted_fields(saved)
    if not fitted.is_whole():
        raise _Damaged("the parts of its fitted model do not match")
    return fitted


def _group(saved: Any) -> GroupResult:
    group: GroupResult = _group_fields(saved)
    if group.trace:
        shapes = {values.shape for values in group.trace.statistics.values()}
        if len(shapes) != 1 or shapes != {values.shape[:2] for values in group.draws.values()}:
            raise _Damaged("its sampler's statistics do not match its draws")
        (shape,), pointwise = shapes, group.trace.pointwise
        if len(shape) != 2 or (
            pointwise and pointwise.evaluate(1).shape[:2] != np.empty(shape)[:, :: pointwise.stride].shape
        ):
            raise _Damaged("its log-likelihood does not match its draws")
    return group


def _some(groups: Any) -> list[GroupResult]:
    if not groups:
        raise _Damaged("it holds no findings")
    return _list(_group)(groups)


_texts = _list(_text)
_estimates = _named(
    _record(Estimate, estimate=_number, lower=_number, upper=_number, mean=_number, sd=_number)
)
_source = _record(
    Source,
    name=_text,
    sha256=_text,
    path=_text,
    fingerprints=_texts,
    example=_of(bool),
    options=_named(_setting),
    rows_read=_of(int),
    rows_used=_of(int),
    left_out=_named(_of(int)),
    classes=_list(_named(_setting)),
    notes=_texts,
    files=_texts,
    assumed=_texts,
    warnings=_texts,
)
_saved_table = _record(_table, title=_text, shown=_of(bool), types=_named(_text), columns=_named(_of(list)))
_trace = _record(
    Trace,
    statistics=_named(_array("float64")),
    pointwise=_record(
        _pointwise,
        cells=_saved_table,
        cell_of_trial=_array("int32"),
        row_of_trial=_array("int32"),
        stride=_whole,
        mean=_array("float64"),
        departures=_array("float16"),
    ),
    too_large_to_save=_of(bool),
)
_flag = _of(bool)
_matrix = _array("float64")
_predictor = _record(
    FittedPredictor,
    column=_text,
    levels=_texts,
    is_covariate=_flag,
    is_logged=_flag,
    mean=_number,
    sd=_number,
)
_term = _record(
    FittedTerm,
    shares=_named(_number),
    draws=_either_precision,
    predictors=_list(_whole),
    codings=_list(_list(_number)),
    offset=_number,
    grouping=_text,
    loadings=_matrix,
    factor=_either_precision,
)
_fitted_fields = _record(
    FittedModel,
    readout=_named(_finding),
    parameters=_texts,
    reported=_texts,
    predictors=_list(_predictor),
    terms=_list(_term),
    level=_number,
    ranges=_named(_list(_number)),
    groupings=_named(_texts),
    aliases=_named(_text),
    within=_named(_texts),
    between=_named(_texts),
    factor_stride=_whole,
    stride=_whole,
    maximum=_flag,
    probes=_whole,
    people=_whole,
    allowance=_matrix,
    correlation=_matrix,
)
_group_fields = _record(
    GroupResult,
    group=_named(_text),
    summary=_texts,
    estimates=_estimates,
    totals=_named(_finding),
    fit=_named(_finding),
    participants=_named(_estimates),
    diagnostics=_named(_finding),
    tables=_named(_saved_table),
    draws=_named(_array("float64")),
    trace=_trace,
    fitted=_fitted,
    warnings=_texts,
)
_result = _record(
    Result,
    analysis=_text,
    title=_text,
    results=_some,
    settings=_named(_setting),
    seed=_of(int, type(None)),
    sources=_list(_source),
    assumptions=_texts,
    methods=_text,
    references=_texts,
    meanings=_named(_text),
    caution=_text,
    overview=_texts,
    order=_named(_texts),
    version=_text,
    fingerprints=_texts,
)
