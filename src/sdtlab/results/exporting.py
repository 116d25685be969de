"""Tables as CSV, Excel, Word, Markdown and LaTeX, in which a label is never a formula or markup."""

import io
import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from sdtlab.errors import InputError, refuse_unused
from sdtlab.files import PathLike, check_suffix, write_bytes, write_text
from sdtlab.results import netcdf
from sdtlab.results.document import pipe_table, printed
from sdtlab.results.inputs import protected
from sdtlab.results.records import ResultData
from sdtlab.results.wording import MISSING, cell, one_line

_MOST_ROWS = {".xlsx": 1_048_575, ".docx": 5000}  # all that a sheet holds; a hundred pages
_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: f"${character}$" for character in "<>|"},
    **{character: f"{{{character}}}" for character in "[*"},  # after a line break these are arguments
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    MISSING: "--",
    "∞": r"$\infty$",
    "μ": r"$\mu$",
    "σ": r"$\sigma$",
    "χ": r"$\chi$",
    "ρ": r"$\rho$",
    "Δ": r"$\Delta$",
    "²": "$^2$",
    "′": "$'$",
    "≤": r"$\le$",
    "≥": r"$\ge$",
    "−": "$-$",
}


def as_csv(frame: pd.DataFrame) -> str:
    """Full precision. Text that a spreadsheet would run gets a leading apostrophe."""
    safe = frame.apply(lambda values: values if values.dtype.kind in "fiub" else _all_defused(values))
    return safe.to_csv(index=False, header=[_defused(str(name)) for name in frame], lineterminator="\n")


def _all_defused(values: pd.Series) -> pd.Series:
    """Each distinct label is looked at once, for there may be a million rows."""
    risky = {value for value in set(map(str, values.to_numpy(object))) if _defused(value) != value}
    return values.map(_defused) if risky else values


def _defused(value: Any) -> Any:
    runs = isinstance(value, str) and re.match(r"\s*[=+\-@]", value)
    return f"'{value}" if runs and not re.fullmatch(r"[+-]\d*\.?\d*", value) else value


def as_markdown(frame: pd.DataFrame) -> str:
    """A pipe table, rounded as printed."""
    return pipe_table(printed("", frame))


def as_latex(frame: pd.DataFrame) -> str:
    """A tabular for the booktabs package, rounded as printed."""
    grid = printed("", frame)
    escapes = str.maketrans(_LATEX)
    head, *rows = [
        " & ".join(re.sub(r"^-(?=[\d∞])", "−", text).translate(escapes) for text in row) + r" \\"
        for row in (grid.header, *grid.rows)
    ]
    alignment = "".join("r" if numeric else "l" for numeric in grid.numeric)
    body = [r"\toprule", head, r"\midrule", *rows, r"\bottomrule"]
    return "\n".join([rf"\begin{{tabular}}{{{alignment}}}", *body, r"\end{tabular}", ""])


def as_workbook(frames: Mapping[str, pd.DataFrame]) -> bytes:
    """A sheet for each table. Numbers are numbers at full precision, and text is text whatever it says."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter

    def stored(value: Any) -> Any:
        if not isinstance(value, str) and pd.api.types.is_scalar(value) and pd.isna(value):
            return None
        if isinstance(value, int | float) and math.isfinite(value):
            return value
        text = WriteOnlyCell(sheet, cell(value))
        text.data_type = "s"
        if _defused(text.value) != text.value:
            text.quotePrefix = True  # or editing the cell would run it
        return text

    book = Workbook(write_only=True)
    for name, frame in frames.items():
        sheet = book.create_sheet(name)
        sheet.freeze_panes = "A2"
        for place, (header, values) in enumerate(frame.head(100).items(), 1):
            longest = max(len(cell(value)) for value in [header, *values])
            sheet.column_dimensions[get_column_letter(place)].width = min(max(longest, 10) + 2, 60)
        for row in [frame.columns, *frame.astype(object).itertuples(index=False)]:
            sheet.append([stored(value) for value in row])
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def _as_word(result: ResultData, frames: Mapping[str, pd.DataFrame]) -> bytes:
    from sdtlab.results.word import as_word  # slow to import

    titles = {name: table.title for group in result.results for name, table in group.tables.items()}
    return as_word(
        printed(one_line(titles.get(name, name.capitalize())), own) for name, own in frames.items()
    )


def _all_tables(result: ResultData, suffix: str) -> list[str]:
    """Every table for a workbook. A document gets none that only feeds a figure."""
    shown = {name for group in result.results for name, table in group.tables.items() if table.shown}
    return [name for name in result.table_names if suffix == ".xlsx" or name in ("estimates", *shown)]


WRITERS = {".csv": as_csv, ".md": as_markdown, ".tex": as_latex}


def check_export(path: PathLike, table: str | None) -> None:
    """Refuse a format that is not known, or that cannot be written as asked."""
    check_suffix(path, [*WRITERS, *_MOST_ROWS, netcdf.SUFFIX], "export")
    if netcdf.is_netcdf(path):
        refuse_unused("to a .nc file, which holds the draws", table=table)
        netcdf.check_installed()


def export(result: ResultData, path: PathLike, table: str | None) -> None:
    """Write a result's tables, or its draws, in the format that the suffix names."""
    check_export(path, None if table == "estimates" else table)
    suffix = Path(path).suffix.lower()
    if netcdf.is_netcdf(path):
        netcdf.write(result, path)
    elif suffix in WRITERS:
        write_text(path, WRITERS[suffix](result.table(table or "estimates")), protect=protected(result))
    else:
        frames = {name: result.table(name) for name in ([table] if table else _all_tables(result, suffix))}
        for name, frame in frames.items():
            if len(frame) > _MOST_ROWS[suffix]:
                raise InputError(
                    f"The table {name!r} has {len(frame):,} rows, and a {suffix} file takes at most "
                    f"{_MOST_ROWS[suffix]:,}. Write it as .csv, or choose another with --table.",
                    "export",
                )
        contents = as_workbook(frames) if suffix == ".xlsx" else _as_word(result, frames)
        write_bytes(path, contents, protected(result))
