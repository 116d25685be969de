"""Tables as CSV, Markdown and LaTeX, in which a label is never a formula or markup."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from sdtlab.errors import refuse_unused
from sdtlab.files import PathLike, check_suffix, write_text
from sdtlab.results import netcdf
from sdtlab.results.inputs import protected
from sdtlab.results.records import ResultData
from sdtlab.results.wording import MISSING, cells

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
    head, *rows = [[re.sub(r"([\\`*_\[\]<>|$~&])", r"\\\1", text) for text in row] for row in _rows(frame)]
    rule = ["---:" if numeric else ":---" for numeric in _numeric(frame)]
    return "".join(f"| {' | '.join(row)} |\n" for row in [head, rule, *rows])


def as_latex(frame: pd.DataFrame) -> str:
    """A tabular for the booktabs package, rounded as printed."""
    escapes = str.maketrans(_LATEX)
    head, *rows = [
        " & ".join(re.sub(r"^-(?=[\d∞])", "−", text).translate(escapes) for text in row) + r" \\"
        for row in _rows(frame)
    ]
    alignment = "".join("r" if numeric else "l" for numeric in _numeric(frame))
    body = [r"\toprule", head, r"\midrule", *rows, r"\bottomrule"]
    return "\n".join([rf"\begin{{tabular}}{{{alignment}}}", *body, r"\end{tabular}", ""])


def _rows(frame: pd.DataFrame) -> list[list[str]]:
    text = cells(frame)
    return [list(text.columns), *text.to_numpy().tolist()]


def _numeric(frame: pd.DataFrame) -> list[bool]:
    return [dtype.kind in "fiu" for dtype in frame.dtypes]


WRITERS = {".csv": as_csv, ".md": as_markdown, ".tex": as_latex}


def check_export(path: PathLike, table: str | None) -> None:
    """Refuse a format that is not known, or that cannot be written as asked."""
    check_suffix(path, [*WRITERS, netcdf.SUFFIX], "export")
    if netcdf.is_netcdf(path):
        refuse_unused("to a .nc file, which holds the draws", table=table)
        netcdf.check_installed()


def export(result: ResultData, path: PathLike, table: str) -> None:
    """Write one of a result's tables, or its draws, in the format that the suffix names."""
    check_export(path, None if table == "estimates" else table)
    if netcdf.is_netcdf(path):
        netcdf.write(result, path)
    else:
        write_text(path, WRITERS[Path(path).suffix.lower()](result.table(table)), protect=protected(result))
