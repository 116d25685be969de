"""Wide tables made long: columns of counts, and columns that each hold one item's answers."""

import re
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from sdtlab.errors import InputError, flag, once_each
from sdtlab.tables.column import Column, stacked
from sdtlab.tables.counting import count_merged_cells_once, read_counts
from sdtlab.tables.labels import TOTAL, listing, word
from sdtlab.tables.limits import check_shape
from sdtlab.tables.options import Options
from sdtlab.tables.row_tests import wildcard
from sdtlab.tables.table import Table

ITEM = "item"


def column_list(table: Table, text: str, option: str) -> list[str]:
    """The headers in ``A|B|C``, ``A,B,C``, ``FIRST..LAST`` or ``old*``, in that order."""
    headers = table.headers
    chosen = []
    for name in text.split("|" if "|" in text or table.find(text) else ","):
        first, dots, last = name.partition("..")
        if header := table.find(name):
            chosen.append(header)
        elif dots:
            start, end = (headers.index(table.header(part, option)) for part in (first, last))
            chosen += headers[start : end + 1] if start <= end else headers[end : start + 1][::-1]
        else:
            chosen += list(filter(wildcard(name).fullmatch, headers)) or [table.header(name, option)]
    if len(set(chosen)) < max(len(chosen), 2):
        raise InputError(
            f"{flag(option)} must name two or more different columns, as A|B|C or FIRST..LAST, "
            f"but it names {listing(chosen)}.",
            option,
        )
    return chosen


def name_corner(table: Table, name: str, fits: Callable[[str], bool]) -> None:
    """Name the first column, which a cross-tabulation or pivot leaves unnamed, if all its labels fit."""
    header = table.headers[0]
    if not re.fullmatch(r"column \d+|Row Labels", header) or table.find(name):
        return
    labels = table.labels(header)
    if any(map(fits, labels[:2])) and all(fits(label) or TOTAL.fullmatch(label) for label in labels):
        table.contents = {name if old == header else old: column for old, column in table.contents.items()}


def stack_items(table: Table, stacks: Sequence[str]) -> None:
    """Apply each ``NAME=COLUMNS``: a row for each of those columns, whose answer goes into the column NAME.

    The first list's headers become the column ``item``.
    """
    stated = []
    for text in stacks:
        name, equals, columns = text.partition("=")
        if not (name.strip() and equals):
            raise InputError(f'--stack "{text}" must be NAME=COLUMNS, as in "rating=old1..new4".', "stack")
        stated.append((name.strip(), columns))
    lists = {name: column_list(table, own, "stack") for name, own in once_each(stated, "stack").items()}
    items = next(iter(lists.values()))
    if any(len(headers) != len(items) for headers in lists.values()):
        raise InputError("Every --stack needs the same number of columns, one for each item.", "stack")
    taken = [header for headers in lists.values() for header in headers]
    for name in (ITEM, *lists):
        if table.find(name) not in (None, *taken):
            raise InputError(
                f"--stack makes a column {name!r}, but {table.name} has one. Rename it.", "stack"
            )
    by_row = np.arange(len(table) * len(items)).reshape(len(items), -1).T.ravel()
    answers = {
        name: stacked([table[h] for h in headers], name).take(by_row) for name, headers in lists.items()
    }
    _one_row_for_each(table, taken, {ITEM: items})
    table.contents |= answers


def lengthen(
    table: Table, headers: Sequence[str], keys: Mapping[str, Sequence[str]], options: Options
) -> None:
    """Give each cell of these columns of counts its own row.

    ``keys`` holds the columns to add, each with one label for each of ``headers``.
    """
    counts = np.column_stack([read_counts(table, header, options, empty_is_zero=True) for header in headers])
    if empty := sum(np.count_nonzero(table[header].blank & table.used) for header in headers):
        table.assumed.append(f"In the columns of counts, a cell that is empty or NA is 0 ({empty:,} in all).")
    unmerged = np.zeros(len(table), dtype=np.int64)
    ranges = (table[header].merges for header in headers)
    merges = np.column_stack([unmerged if own is None else own for own in ranges])
    totals = [header for header in table.contents if TOTAL.fullmatch(header) and header not in headers]
    for total in totals:
        problem = (
            f"which is not the sum of {listing(headers)} in that row. Correct it, or give every response a "
            "column of counts (one headed none holds lineups without confidence)."
        )
        difference = np.abs(table.numbers(total, "count_columns") - counts.sum(axis=1))
        table.refuse((difference > 0) & ~merges.any(axis=1), total, problem, "count_columns")
    replaced = [header for header in table.contents if word(header) in map(word, keys)]
    _one_row_for_each(table, [*headers, *totals, *replaced], keys)
    table.counts = counts.ravel()
    table.counted = True
    count_merged_cells_once(table, merges.ravel(), options)


def _one_row_for_each(table: Table, dropped: Sequence[str], keys: Mapping[str, Sequence[str]]) -> None:
    times = len(next(iter(keys.values())))
    table.contents = {header: column for header, column in table.contents.items() if header not in dropped}
    table.as_saved = {header: column for header, column in table.as_saved.items() if header not in dropped}
    check_shape(f"Made long, {table.name}", len(table) * times, len(table.contents) + len(keys))
    places = np.tile(np.arange(times), len(table))
    table.repeat_rows(times)
    for name, labels in keys.items():
        table[name] = Column.of(list(labels)).take(places)
