"""From a file, a folder, several files or a DataFrame to one table."""

import bz2
import gzip
import hashlib
import io
import lzma
import os
import zlib
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from sdtlab.errors import InputError, refuse_unused, suggest
from sdtlab.files import PathLike
from sdtlab.tables import limits
from sdtlab.tables.formats import packages
from sdtlab.tables.formats.frames import read_frame
from sdtlab.tables.formats.text import read_text
from sdtlab.tables.options import FileOptions
from sdtlab.tables.pooling import pool
from sdtlab.tables.table import Table

TableSource: TypeAlias = PathLike | pd.DataFrame | Sequence[PathLike]
_SUFFIXES = {".csv", ".tsv", ".txt", ".dat", ".gz", ".xlsx", ".xlsm", ".xls", ".ods"}
_SUFFIXES |= {".sav", ".zsav", ".dta", ".rda", ".rdata", ".rds"}
# The first bytes decide the format, since exports are often misnamed.
_COMPRESSED: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh91AY": bz2, b"\xfd7zXZ": lzma}
_FORMATS = {
    "workbook": (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"),
    "SPSS": (b"$FL2", b"$FL3"),
    "Stata": (
        b"<stata_dta>",
        *(bytes([release, order, 1, 0]) for release in range(110, 116) for order in (1, 2)),
    ),
    "R": (b"RDX2\n", b"RDX3\n", b"RDA2\n", b"RDA3\n", b"X\n\0\0\0"),
    "MATLAB": (b"MATLAB 5.0 MAT", b"MATLAB 7.3 MAT"),
    "Parquet": (b"PAR1\x15",),
    "PDF": (b"%PDF-",),
    "JSON": (b"[{", b'{"', b"[\n", b"[\r", b"{\n", b"{\r"),
    "markup": (b"<html", b"<HTML", b"<!DOCTYPE", b"<!doctype", b"<table", b"<?xml"),
}
_HOW_TO_CONVERT = {
    "MATLAB": "In MATLAB, put the trials in a table and save it with writetable(trials, 'trials.csv').",
    "Parquet": "Save it as CSV, or in Python pass the DataFrame from pandas.read_parquet.",
    "PDF": "Copy the table into a spreadsheet, and save that.",
    "JSON": "Save it as CSV, or in Python pass the DataFrame from pandas.read_json.",
    "markup": "It is HTML or XML, whatever its name. Open it in a spreadsheet, and save it as xlsx or CSV.",
}


def load_table(source: TableSource, *, expected: Sequence[str] = (), **options: Any) -> Table:
    """Read a table from a file or a DataFrame, or pool several files or a folder.

    ``expected`` holds names that columns may have, which help to find the sheet and the header.
    ``options`` are those of ``FileOptions``. Pooled files gain a column ``file``.
    """
    how = FileOptions.checked(options)
    if isinstance(source, pd.DataFrame):
        _refuse_all_but("a DataFrame", how, "decimal")
        table = read_frame(source, "the DataFrame", how.decimal)
        table.sha256 = _digest(table)
    else:
        tables = [_from_file(file, expected, how) for path in _paths(source) for file in _files_in(path)]
        table = tables[0] if len(tables) == 1 else pool(tables)
        if len(tables) > 1 and isinstance(source, str | os.PathLike):
            table.path = str(source)
    table.date_order = how.dates
    return table


def sheet_names(path: PathLike) -> list[str]:
    """The sheets of a workbook, or the data frames of an R workspace; any other file has none."""
    name = Path(path).name
    data = _expanded(_read_bytes(Path(path)), name)
    if _format(data) == "workbook":
        from sdtlab.tables.formats.workbooks import worksheets

        return worksheets(data, name)
    return list(filter(None, packages.r_frames(data, name))) if _format(data) == "R" else []


def _paths(source: Any) -> list[Path]:
    given = list(source) if isinstance(source, list | tuple) else [source]
    if not given or not all(isinstance(path, str | os.PathLike) and str(path) for path in given):
        raise InputError("There is nothing to read. Give a file, a folder, a list of files or a DataFrame.")
    return [Path(path).expanduser() if str(path).startswith("~/") else Path(path) for path in given]


def _files_in(path: Path) -> list[Path]:
    if not os.path.isdir(path):
        return [path]
    # Office leaves a ~$ lock file beside each open workbook.
    files = sorted(f for f in path.glob("[!.~]*") if f.suffix.lower() in _SUFFIXES and f.is_file())
    if not files:
        raise InputError(f"The folder {path} holds no tables. Name a CSV, Excel, ODS, SPSS, Stata or R file.")
    return files


def _read_bytes(path: Path) -> bytes:
    try:
        limits.check_bytes(path.name, path.stat().st_size)
        return path.read_bytes()
    except FileNotFoundError as error:
        near = suggest(path.name, (file.name for file in path.parent.glob("*")))
        raise InputError(f"There is no file {path}.{near} Check its name and folder.") from error
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {error}. Check its name, and that you may open it.") from error


def _expanded(data: bytes, name: str) -> bytes:
    library = next((library for mark, library in _COMPRESSED.items() if data.startswith(mark)), None)
    if library is None:
        return data
    try:
        with library.open(io.BytesIO(data)) as stream:
            # Measured before it is held, so that a file past the limit takes no memory.
            while stream.read(1 << 22):
                limits.check_bytes(name, stream.tell())
        return bytes(library.decompress(data))
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(
            f"{name} is a damaged {library.__name__} file ({error}). Copy or compress it again."
        ) from error


def _format(data: bytes) -> str:
    return next((name for name, marks in _FORMATS.items() if data.startswith(marks)), "text")


def _refuse_all_but(what: str, how: FileOptions, *applying: str) -> None:
    refuse_unused(f"to {what}", **(asdict(how) | dict.fromkeys(("dates", *applying))))


def _from_file(path: Path, expected: Sequence[str], how: FileOptions) -> Table:
    saved = _read_bytes(path)
    data = _expanded(saved, path.name)
    kind = _format(data)
    if kind == "text":
        refuse_unused("to a text file", sheet=how.sheet)
        table = read_text(data, path.name, expected, how)
    elif kind == "workbook":
        from sdtlab.tables.formats.workbooks import read_workbook

        _refuse_all_but("a workbook", how, "sheet", "decimal", "header_row")
        table = read_workbook(data, path.name, expected, how)
    elif kind == "R":
        _refuse_all_but("an R file", how, "sheet", "encoding")
        table = packages.read_r(data, path.name, how)
    elif kind in ("SPSS", "Stata"):
        _refuse_all_but(f"a file of {kind}", how, "encoding")
        table = packages.read_labelled(data, path.name, kind, how)
    else:
        raise InputError(f"{path.name} is a {kind} file, which sdtlab does not read. {_HOW_TO_CONVERT[kind]}")
    table.sha256 = hashlib.sha256(saved).hexdigest()
    table.path = str(path)
    return table


def _digest(table: Table) -> str:
    digest = hashlib.sha256()
    for header, column in table.contents.items():
        digest.update("\n".join([header, *column.labels]).encode(errors="replace"))
        digest.update(column.codes.astype("<i4").tobytes())
    return digest.hexdigest()
