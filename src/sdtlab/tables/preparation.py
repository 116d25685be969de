"""The steps that every kind of data goes through: missing codes, choosing rows, and people."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from sdtlab.errors import InputError
from sdtlab.tables.counting import COUNT
from sdtlab.tables.labels import blanked, word
from sdtlab.tables.options import FILE_OPTIONS, Options, named_columns
from sdtlab.tables.row_tests import match, rows_holding, split_test
from sdtlab.tables.sources import TableSource, load_table
from sdtlab.tables.table import Table

PARTICIPANT = ("participant", "participant_id", "Subj_idx")
_LIKE_PARTICIPANT = ("subject", "subject_id", "subject_no", "subj", "sub", "id", "pid", "ppn", "witness")


def prepare(source: TableSource, options: Options, usual: Sequence[str]) -> Table:
    """The table of the rows that the options choose. ``usual`` holds the known layouts' column names."""
    expected = [*usual, *PARTICIPANT, *COUNT, *named_columns(options)]
    table = load_table(source, expected=expected, **{name: options.get(name) for name in FILE_OPTIONS})
    for code in options.get("missing", ()):
        _blank_out(table, code, options)
    chosen = [
        (filter_reason("keep", test), ~match(table, test, "keep").rows) for test in options.get("keep", ())
    ]
    chosen += [
        (filter_reason("drop", test), match(table, test, "drop").rows) for test in options.get("drop", ())
    ]
    for reason, rows in chosen:
        table.leave_out(rows, reason)
    if chosen:
        table.take(table.used)
    return table


def filter_reason(option: str, test: str) -> str:
    """The reason under which ``Table.left_out`` counts the rows that a test of keep or drop took out."""
    return f"not --keep {test}" if option == "keep" else f"--drop {test}"


def _blank_out(table: Table, code: str, options: Options) -> None:
    """A code such as 99 is a true value in a column that numbers people or counts them."""
    if "=" in code:
        header, values = split_test(table, code, "missing")
        places = [(header, value) for value in values.split("|")]
    else:
        names = [*PARTICIPANT, *COUNT, "item", options.get("participant", ""), options.get("count", "")]
        spared = set(map(word, names)) if code.isdigit() else set()
        places = [(header, code) for header in table.frame if word(header) not in spared]
    changed = []
    for header, value in places:
        rows = rows_holding(table, header, value) & table.frame[header].notna().to_numpy()
        if rows.any():
            table.frame[header] = blanked(table.frame[header].array, rows)
            changed.append(f"{rows.sum():,} in {header!r}")
    table.notes.append(f"Cells made blank by --missing {code}: {', '.join(changed) or 'none'}.")


def leave_out_blank(table: Table, blank: np.ndarray, header: str, what: str, counted: bool) -> None:
    """Leave out the rows with nothing in a column that they need."""
    if counted and blank[table.used].mean() > 0.3:
        problem = "as if the label above it were meant. Write the label in every row, or --drop such rows."
        table.refuse(blank, header, problem)
    for part in np.flatnonzero(
        np.bincount(table.parts[table.used & ~blank], minlength=len(table.files)) == 0
    ):
        if len(table.files) > 1:
            problem = "as is that whole file. Pooled files need the same columns; read this one by itself."
            table.refuse(blank & (table.parts == part), header, problem)
    table.leave_out(blank, f"no {what}")


def participant_column(table: Table, options: Options) -> str | None:
    """The column that says who answered. A likely one under another name is pointed out, not used."""
    header = table.role(options.get("participant"), "participant", *PARTICIPANT)
    if header is None:
        for other in (other for other in table.frame if word(other) in map(word, _LIKE_PARTICIPANT)):
            if 1 < len(table.labels(other)) < table.used.sum():
                table.notes.append(
                    f"No participant column was named. If {other!r} says who answered, "
                    f'add --participant "{other}".'
                )
    elif not table.labels(header):
        return None
    else:
        problem = f'so it is not known who answered. Fill it in, or add --drop "{header}=".'
        table.refuse(table.frame[header].isna().to_numpy(), header, problem, "participant")
        _note_shared_names(table, header)
    return header


def _note_shared_names(table: Table, header: str) -> None:
    if len(table.files) > 1:
        files = pd.Series(table.parts).groupby(table.frame[header].cat.codes.to_numpy()).nunique()
        if files.max() > 1:
            table.notes.append(f"A value of {header!r} that is in several files is taken to be one person.")


def dataset_fields(table: Table, options: Options, rows: dict[str, Any]) -> dict[str, Any]:
    """The fields that every Dataset has, from the rows in use that stand for at least one response."""
    by = tuple(
        table.header(name, "by") if word(name) != "participant" else name for name in options.get("by", ())
    )
    participant = participant_column(table, options)
    kept = table.used & (rows["count"] > 0)
    if not kept.any():
        raise InputError(
            f"{table.name} is empty: every row that can be used has a count of zero. Check the file."
        )
    columns = table.columns(kept)
    frame = pd.DataFrame({name: values[kept] for name, values in rows.items()}, copy=False)
    if participant is not None:
        frame["participant"] = columns[participant]
    source = table.source(options)
    return {"rows": frame, "columns": columns, "source": source, "by": by, "factors": table.factors}
