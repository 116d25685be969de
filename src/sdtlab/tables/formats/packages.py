"""The files of statistics packages: SPSS and Stata through pyreadstat, and R through rdata."""

import io
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from sdtlab.errors import InputError, import_extra, refuse_unused
from sdtlab.tables.formats.frames import read_frame
from sdtlab.tables.labels import cell_text, listing
from sdtlab.tables.limits import check_shape
from sdtlab.tables.options import FileOptions
from sdtlab.tables.table import Table

_WEIGHT_INDEX = slice(76, 80)  # in the header of a .sav file; 0 unless WEIGHT BY is on


def read_labelled(data: bytes, name: str, package: str, options: FileOptions) -> Table:
    """The table in an SPSS or Stata file. Values that the file declares missing are blank."""
    pyreadstat = import_extra("pyreadstat", package.lower())
    read = pyreadstat.read_sav if package == "SPSS" else pyreadstat.read_dta
    try:
        _, about = read(io.BytesIO(data), metadataonly=True, encoding=options.encoding)
        check_shape(name, about.number_rows or 0, about.number_columns)
        frame, about = read(io.BytesIO(data), encoding=options.encoding)
    except InputError:
        raise
    except (
        pyreadstat.ReadstatError,
        pyreadstat.PyreadstatError,
        ValueError,
        TypeError,
        OverflowError,
    ) as error:
        raise InputError(
            f"{name} cannot be read as a file of {package} ({error}). Save it again, or name its --encoding."
        ) from error
    table = read_frame(frame, name)
    for variable, labels in about.variable_value_labels.items():
        if (header := cell_text(variable)) in table.contents:
            table[header] = table[header].labelled(labels)
    table.weighted = package == "SPSS" and any(data[_WEIGHT_INDEX])
    return table


def read_r(data: bytes, name: str, options: FileOptions) -> Table:
    """The data frame in an .rds file; or in an .rda file the only one, or the one that --sheet names."""
    from sdtlab.tables.formats.workbooks import chosen_part

    frames = r_frames(data, name, options.encoding)
    if options.sheet is not None:
        if "" in frames:
            refuse_unused("to an .rds file, which holds one object", sheet=options.sheet)
        return read_frame(frames[chosen_part(list(frames), name, options.sheet)], name)
    if len(frames) > 1:
        raise InputError(
            f"{name} holds several data frames: {listing(frames, 40)}. Choose one, as in --sheet "
            f'"{min(frames)}".',
            "sheet",
        )
    return read_frame(frames.popitem()[1], name)


def r_frames(data: bytes, name: str, encoding: str | None = None) -> dict[str, pd.DataFrame]:
    """The data frames in an R file, by name. That of an .rds file has none."""
    rdata = import_extra("rdata", "r")
    constructors = {
        **rdata.conversion.DEFAULT_CLASS_MAP,
        "data.frame": _data_frame,
        "Date": lambda days, attributes: pd.to_datetime(days, unit="D"),
        "POSIXct": _times,
    }
    convert = rdata.conversion.SimpleConverter(constructors, default_encoding=encoding or "utf-8").convert
    is_workspace = data.startswith(b"RD")
    try:
        with warnings.catch_warnings(action="ignore"):  # rdata warns of each class that it does not know
            saved = rdata.parser.parse_data(data, extension=".rda" if is_workspace else ".rds").object
            # A workspace also holds functions and models, which rdata cannot always convert.
            frames = {
                str(convert(tag)) if tag else "": convert(own)
                for tag, own in (_entries(saved) if is_workspace else [(None, saved)])
                if any(
                    convert(attribute) == "class" and "data.frame" in convert(value)
                    for attribute, value in _entries(own.attributes)
                )
            }
    except Exception as error:  # on a damaged file, rdata lets errors of every kind through
        raise InputError(
            f"{name} cannot be read as an R file ({error}). Save the data frame by itself, with saveRDS or "
            "write.csv."
        ) from error
    if not frames:
        raise InputError(f"{name} holds no data frame. Save one in it, or use write.csv.")
    return frames


def _entries(pairlist: Any) -> Iterator[tuple[Any, Any]]:
    """The tag and the value of each link of one of R's linked lists."""
    while pairlist is not None and pairlist.tag is not None:
        yield pairlist.tag, pairlist.value[0]
        pairlist = pairlist.value[1]


def _data_frame(columns: Mapping[str, Any], attributes: Mapping[str, Any]) -> pd.DataFrame:
    """The columns that hold one value in a row, as the one-column matrix from scale() does."""
    flat = {
        header: np.ravel(column) if column.ndim > 1 else column
        for header, column in columns.items()
        if getattr(column, "shape", (0, 0))[1:] in ((), (1,))
    }
    return import_extra("rdata", "r").conversion.dataframe_constructor(flat, attributes)


def _times(seconds: np.ndarray, attributes: Mapping[str, Any]) -> pd.DatetimeIndex:
    """Times as the clock showed them in their own zone, or in UTC if they have none."""
    zone = str(attributes.get("tzone", [""])[0]) or "UTC"
    return pd.to_datetime(seconds, unit="s", utc=True).tz_convert(zone).tz_localize(None)
