"""From a file, a folder, several files or a DataFrame to one clean table."""

import gzip
import hashlib
import io
import os
import zlib
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from sdtlab.errors import InputError, refuse_unused, suggest
from sdtlab.files import PathLike
from sdtlab.tables import limits
from sdtlab.tables.grids import to_table
from sdtlab.tables.labels import categorical, cell_text, from_distinct, word
from sdtlab.tables.options import FileOptions
from sdtlab.tables.table import Table

TableSource: TypeAlias = PathLike | pd.DataFrame | Sequence[PathLike]
_SUFFIXES = {".csv", ".tsv", ".txt", ".dat", ".gz", ".xlsx", ".xlsm", ".xls", ".ods", ".sav", ".zsav"}
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SPSS_MARKS = (b"$FL2", b"$FL3")


def load_table(source: TableSource, *, expected: Sequence[str] = (), **options: Any) -> Table:
    """Read a table of labels from a file or a DataFrame, or pool several files or a folder.

    ``expected`` holds names that columns may have, which help to find the sheet, the delimiter and
    the header. ``options`` are those of ``FileOptions``. Pooled files gain a column ``file``.
    """
    how = FileOptions.checked(options)
    if isinstance(source, pd.DataFrame):
        refuse_unused("to a DataFrame", **(asdict(how) | {"decimal": None}))
        return _from_frame(source, how.decimal)
    paths = [file for path in _paths(source) for file in _files_in(path)]
    tables = [_from_file(path, expected, how) for path in paths]
    if len(tables) == 1:
        return tables[0]
    pooled = _pool(tables)
    if isinstance(source, str | os.PathLike):
        pooled.name, pooled.path = Path(source).resolve().name, str(source)
    return pooled


def preview(source: TableSource, *, most: int = 200, **options: Any) -> dict[str, dict[str, int]]:
    """Each column's first ``most`` distinct values and the rows that hold them, for menus."""
    frame = load_table(source, **options).frame
    return {
        header: {label: int(n) for label, n in frame[header].value_counts(sort=False).iloc[:most].items()}
        for header in frame
    }


def sheet_names(path: PathLike) -> list[str]:
    """The sheets of a workbook; any other file has none."""
    data = _read_bytes(Path(path))
    if not data.startswith(_WORKBOOK_MARKS):
        return []
    from sdtlab.tables.workbooks import worksheets

    return worksheets(data, Path(path).name)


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
        raise InputError(f"The folder {path} holds no tables. Name a CSV, Excel, ODS or SPSS file.")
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
    try:
        with gzip.open(io.BytesIO(data)) as stream:
            # Measured before it is held, so that a file past the limit takes no memory.
            while stream.read(1 << 22):
                limits.check_bytes(name, stream.tell())
        return gzip.decompress(data)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{name} is a damaged gzip file ({error}). Copy or compress it again.") from error


def _from_file(path: Path, expected: Sequence[str], how: FileOptions) -> Table:
    """The contents decide the format, since exports are often misnamed. Each reader is imported on need."""
    data, name = _read_bytes(path), path.name
    sha256 = hashlib.sha256(data).hexdigest()
    if data.startswith(b"\x1f\x8b"):
        data = _expanded(data, name)
    if data.startswith(_WORKBOOK_MARKS):
        from sdtlab.tables.workbooks import read_workbook

        refuse_unused("to a workbook", encoding=how.encoding, delimiter=how.delimiter)
        table = read_workbook(data, name, expected, how)
    elif data.startswith(_SPSS_MARKS):
        from sdtlab.tables.spss import read_spss

        refuse_unused("to an SPSS file", **(asdict(how) | {"encoding": None}))
        table = read_spss(data, name, how)
    else:
        from sdtlab.tables.delimited import read_delimited

        refuse_unused("to a text file", sheet=how.sheet)
        table = read_delimited(data, name, expected, how)
    table.sha256, table.path = sha256, str(path)
    return table


def _from_frame(frame: pd.DataFrame, decimal: str | None) -> Table:
    named = [level for level in frame.index.names if level is not None and level not in frame.columns]
    headers = [cell_text(header) for header in (*named, *frame.columns.get_level_values(-1))]
    columns = [*(frame.index.get_level_values(level) for level in named), *(c for _, c in frame.items())]
    try:
        table = to_table("the DataFrame", headers, columns, 1, decimal)
    except TypeError as error:
        raise InputError(
            f"The DataFrame must hold one value in each cell ({error}). Drop such columns."
        ) from error
    table.factors = frozenset(h for h, c in zip(headers, columns, strict=True) if c.dtype.kind not in "iuf")
    for header, column in zip(headers, columns, strict=True):
        if isinstance(column.dtype, pd.CategoricalDtype) and header in table.frame:
            order = list(dict.fromkeys(map(cell_text, column.dtype.categories)))
            if set(order) >= set(table.frame[header].cat.categories):
                table.frame[header] = table.frame[header].cat.set_categories(order)
    digest = hashlib.sha256()
    for header, column in table.frame.items():
        digest.update("\n".join([header, *column.cat.categories.tolist()]).encode(errors="replace"))
        digest.update(column.cat.codes.to_numpy(dtype="<i4").tobytes())
    table.sha256 = digest.hexdigest()
    return table


def _pool(tables: Sequence[Table]) -> Table:
    _check_distinct(tables)
    headers = {word(header): header for table in reversed(tables) for header in table.frame}
    order = dict.fromkeys(word(header) for table in tables for header in table.frame)
    frame = pd.DataFrame({headers[name]: _stacked(tables, headers[name]) for name in order})
    limits.check_shape("The pool of files", *frame.shape)
    parts = np.repeat(np.arange(len(tables)), [len(table.frame) for table in tables])
    names = [table.name for table in tables]
    files = names if len(set(names)) == len(names) else [table.path for table in tables]
    frame["source file" if "file" in order else "file"] = from_distinct(parts, files)
    pooled = Table(
        name=f"{len(tables)} files",
        frame=frame,
        pooled_paths=tuple(table.path for table in tables),
        lines=np.concatenate([table.lines for table in tables]),
        sha256=hashlib.sha256("".join(table.sha256 for table in tables).encode()).hexdigest(),
        notes=[f"{table.name}: {note}" for table in tables for note in table.notes],
    )
    pooled.files, pooled.parts = files, parts
    for table in tables:
        for reason, rows in table.left_out.items():
            pooled.left_out[reason] = pooled.left_out.get(reason, 0) + rows
        for header, codes in table.codes.items():
            merged = pooled.codes.setdefault(headers[word(header)], {})
            if any(merged.setdefault(label, code) != code for label, code in codes.items()):
                raise InputError(
                    f"The files code the labels of {header!r} differently. Read them one by one."
                )
    return pooled


def _check_distinct(tables: Sequence[Table]) -> None:
    seen: dict[str, Table] = {}
    for table in tables:
        if seen.setdefault(table.sha256, table) is not table:
            raise InputError(
                f"{seen[table.sha256].path} and {table.path} are the same data, which would count twice. "
                "Leave one of them out."
            )


def _stacked(tables: Sequence[Table], name: str) -> pd.Categorical:
    pieces = []
    for table in tables:
        header = next((header for header in table.frame if word(header) == word(name)), None)
        pieces.append(
            np.full(len(table.frame), None) if header is None else table.frame[header].to_numpy(object)
        )
    return categorical(np.concatenate(pieces))
