"""The steps that every kind of data goes through: missing codes, new columns, and choosing rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from sdtlab.errors import InputError
from sdtlab.tables import new_columns
from sdtlab.tables.column import Column
from sdtlab.tables.counting import COUNT
from sdtlab.tables.labels import tidy, word
from sdtlab.tables.options import FILE_OPTIONS, Options, named_columns, resolve
from sdtlab.tables.participants import PARTICIPANT, participant_column
from sdtlab.tables.pooling import SOURCE_FILE
from sdtlab.tables.row_tests import match, parsed_test, rows_holding, split_test
from sdtlab.tables.sources import TableSource, load_table
from sdtlab.tables.table import FILE, Table
from sdtlab.tables.wide import ITEM, stack_items

_MOST_OFFERED = 200


def prepare(source: TableSource, options: Options, usual: Sequence[str]) -> Table:
    """The table, with only the chosen rows in use. ``usual`` holds the known layouts' column names."""
    expected = [*usual, *PARTICIPANT, *COUNT, *named_columns(options)]
    table = load_table(source, expected=expected, **{name: options.get(name) for name in FILE_OPTIONS})
    if "stack" in options:
        if "participant" not in options and not table.find(*PARTICIPANT):
            table[PARTICIPANT[0]] = Column.of(np.arange(1, len(table) + 1))
            table.assumed.append("Each row of the file is one person. If not, add --participant COL.")
        stack_items(table, options["stack"])
    for code in options.get("missing", ()):
        _blank_out(table, code, options)
    # Rows are chosen before columns are made, so that a row that is left out needs no rule.
    filters = [(option, test) for option in ("keep", "drop") for test in options.get(option, ())]
    remade = {word(rule.partition("=")[0]) for rule in options.get("define", ())}
    later = [
        (option, text)
        for option, text in filters
        if (test := parsed_test(table, text)) is None or word(test.header) in remade
    ]
    _choose_rows(table, [chosen for chosen in filters if chosen not in later])
    for pattern in options.get("split", ()):
        new_columns.split(table, pattern)
    new_columns.define(table, options.get("define", ()))
    _choose_rows(table, later)
    return table


def preview(source: TableSource, usual: Sequence[str], options: Options) -> dict[str, dict[str, int]]:
    """Each column's commonest values and the rows that hold them, for menus."""
    table = prepare(source, resolve(options, options), usual)
    held = {}
    for header, column in table.contents.items():
        tally = column.tally(table.used)
        commonest = np.sort(np.argsort(-tally, kind="stable")[:_MOST_OFFERED])
        held[header] = {column.labels[i]: int(tally[i]) for i in commonest if tally[i]}
    return held


def _choose_rows(table: Table, filters: Sequence[tuple[str, str]]) -> None:
    passing = [match(table, test, option).rows for option, test in filters]
    for (option, test), rows in zip(filters, passing, strict=True):
        table.leave_out(~rows if option == "keep" else rows, filter_reason(option, test))


def filter_reason(option: str, test: str) -> str:
    """The reason under which ``Table.left_out`` counts the rows that a test of keep or drop took out."""
    return f"not --keep {test}" if option == "keep" else f"--drop {test}"


def _blank_out(table: Table, code: str, options: Options) -> None:
    """A code such as 99 is a true value in a column that numbers people or items."""
    if "=" in code:
        header, _, values = split_test(table, code, "missing")
        places = [(header, value) for value in values.split("|")]
    else:
        names = [*PARTICIPANT, ITEM, options.get("participant", ""), options.get("item", "")]
        spared = set(map(word, names)) if code.isdigit() else set()
        places = [(header, code) for header in table.contents if word(header) not in spared]
    for header, value in places:
        if (rows := rows_holding(table[header], value) & (table[header].codes >= 0)).any():
            table.as_saved.setdefault(header, table[header])
            table[header] = table[header].blanked(rows)


def leave_out_blank(table: Table, blank: np.ndarray, header: str, what: str) -> None:
    """Leave out the rows with nothing in a column that they need."""
    if table.counted and blank[table.used].mean() > 0.3:
        problem = "as if the label above it were meant. Write the label in every row, or --drop such rows."
        table.refuse(blank, header, problem)
    if len(table.files) > 1:
        has_some = np.bincount(table.parts[table.used & ~blank], minlength=len(table.files)) > 0
        problem = "as is that whole file. Pooled files need the same columns; read this one by itself."
        table.refuse(blank & ~has_some[table.parts], header, problem)
    table.leave_out(blank, f"no {what}")


def dataset_fields(
    table: Table, options: Options, roles: Sequence[str], rows: dict[str, Any]
) -> dict[str, Any]:
    """The fields that every Dataset has, from the rows in use that stand for at least one response.

    ``roles`` holds the known layouts' column names.
    """
    by = tuple(
        name if word(name) == "participant" else table.header(name, "by") for name in options.get("by", ())
    )
    for header in filter(table.contents.__contains__, by):
        table.refuse_errors(header)
    participant = participant_column(table, options, roles)
    kept = table.used & (table.counts > 0)
    if not kept.any():
        raise InputError(
            f"{table.name} is empty: every row that can be used has a count of zero. Check the file."
        )
    columns = table.columns(kept)
    frame = pd.DataFrame(
        rows if kept.all() else {name: values[kept] for name, values in rows.items()}, copy=False
    )
    if participant is not None:
        frame["participant"] = columns[participant]
    source, classes = table.source(options)
    return {
        "rows": frame,
        "columns": columns,
        "source": source,
        "by": by,
        "factors": frozenset(header for header, column in table.contents.items() if column.kind != "plain"),
        "categorical": frozenset(h for h, own in table.contents.items() if own.kind in ("factor", "ordered")),
        "classes": classes,
        "possible_participants": tuple(table.possible_participants),
        "file_column": table.find(SOURCE_FILE, FILE) if len(table.files) > 1 else None,
        "public_files": dict(zip(map(tidy, table.files), table.public_files, strict=True)),
    }
