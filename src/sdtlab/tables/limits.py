"""The largest input that sdtlab reads. Each limit is far above what a study produces."""

from sdtlab.errors import InputError

MAX_ROWS = 20_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 400_000_000
MAX_SHEET_CELLS = 20_000_000  # from A1 to the last cell, all of which are held in memory
MAX_BYTES = 2_000_000_000  # of a file, and of what a compressed file expands to
MAX_LEVELS = 1_001  # confidence from 0 to 100 in tenths
MAX_LINEUP_SIZE = 100
MAX_COUNT = 1_000_000_000


def check_limit(name: str, amount: float, limit: int, unit: str, remedy: str) -> None:
    """Refuse an input that is past a limit."""
    if amount > limit:
        raise InputError(f"{name} has more than {limit:,} {unit}, the most that sdtlab reads. {remedy}")


def check_shape(name: str, rows: int, columns: int) -> None:
    """Refuse a table that is too long or too wide."""
    check_limit(name, rows, MAX_ROWS, "rows", "Merge rows that are alike, with a column named count.")
    check_limit(name, columns, MAX_COLUMNS, "columns", "Save only the columns that you need.")
    check_limit(name, rows * columns, MAX_CELLS, "cells", "Save only the columns that you need.")


def check_bytes(name: str, size: int) -> None:
    """Refuse a file, or the contents of a compressed one, that is too large."""
    check_limit(name, size, MAX_BYTES, "bytes of data", "Save only the rows and columns that you need.")


def check_extent(name: str, title: str | None, rows: int, columns: int) -> None:
    """Refuse a sheet whose last cell lies too far from A1."""
    remedy = (
        f"Sheet {title!r} reaches row {rows:,} and column {columns:,}. Delete any stray cell out there, "
        "or save the table as CSV."
    )
    check_limit(name, rows * columns, MAX_SHEET_CELLS, "cells in one sheet", remedy)
