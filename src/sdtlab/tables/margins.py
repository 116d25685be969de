"""Rows of a table of counts that only total other rows. Their arithmetic shows them, whatever their name."""

import re
from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from sdtlab.errors import InputError
from sdtlab.tables.counting import joint_codes
from sdtlab.tables.options import Options
from sdtlab.tables.row_tests import split_test
from sdtlab.tables.table import Table

_TOTAL = re.compile(r"(?i)(grand |sub-?)?totals?:?|sum")
_NAMES_A_TOTAL = re.compile(r"(?i).*\b(sub-?)?totals?\b.*")
_MAYBE_TOTAL = re.compile(r"(?i)all( \w+)?|overall|combined|both|pooled")
_MOST_CELLS = 20_000_000
_LEAST_TOTAL = 20  # with fewer responses, one group may well equal the sum of others by chance

Understood = Mapping[str, Callable[[str], bool]]


def leave_out_totals(table: Table, options: Options, understood: Understood) -> None:
    """Leave out the totals that say so and add up. Stop at any other row that equals a sum of rows.

    ``understood`` holds the columns that define a cell of the table, each with a test for the labels that
    have a meaning there, and so cannot be totals. A column that --keep chooses from is settled.
    """
    if not table.counts[table.used].any():
        raise InputError(f"{table.name} is empty: every count is zero. Check the columns of counts.", "count")
    settled = {split_test(table, test, "keep").header for test in options.get("keep", ())}
    headers = [
        header for header in table.contents if header not in settled and len(table[header].labels) < 10_000
    ]
    _leave_out_named(table, headers)
    for header in headers:
        if (
            header not in understood
            and not np.isnan(table[header].numbers).any()
            and not table.blank(header).any()
        ):
            continue  # a total has a name or none, but not a number
        is_plain = understood.get(header, lambda label: False)
        cells = joint_codes(table, [other for other in understood if other != header])
        for code in _sums_of_others(table, header, cells):
            if code < 0 or not is_plain(table[header].labels[code]):
                _refuse(table, header, table[header].codes == code)


def _leave_out_named(table: Table, headers: list[str]) -> None:
    """Subtotals and grand totals may lie side by side, so each is held against the rows that are neither."""
    marked = {
        (header, label): table[header].where(table[header].labels == label) & table.used
        for header in headers
        if len(labels := table.labels(header)) > 1
        for label in labels
        if _TOTAL.fullmatch(label) or _NAMES_A_TOTAL.fullmatch(label) or _MAYBE_TOTAL.fullmatch(label)
    }
    for (header, label), rows in marked.items():
        if not (rows & table.used).any():
            continue
        siblings = np.logical_or.reduce([own for (other, _), own in marked.items() if other == header])
        adds_up = table.counts[rows & table.used].sum() == table.counts[~siblings & table.used].sum()
        if adds_up and not _MAYBE_TOTAL.fullmatch(label):
            table.leave_out(rows, "a total of other rows")
        elif adds_up or _TOTAL.fullmatch(label):
            _refuse(table, header, rows)


def _sums_of_others(table: Table, header: str, cells: np.ndarray) -> list[int]:
    """The codes whose counts are, cell by cell, the sum of all the others' or of a run beside them."""
    group, codes = pd.factorize(table[header].codes[table.used])
    cell, kinds = pd.factorize(cells[table.used])
    if len(codes) < 3 or len(codes) * len(kinds) > _MOST_CELLS:
        return []
    counts = np.zeros((len(codes), len(kinds)), dtype=np.int64)
    np.add.at(counts, (group, cell), table.counts[table.used])
    running = np.cumsum(np.insert(counts, 0, 0, axis=0), axis=0)
    filled = np.cumsum(np.insert(counts.any(axis=1), 0, False))
    places = {row.tobytes(): place for place, row in enumerate(running)}
    sums = []
    for place, own in enumerate(counts):
        if own.sum() < _LEAST_TOTAL:
            continue
        start = places.get((running[place] - own).tobytes(), place)
        end = places.get((running[place + 1] + own).tobytes(), place + 1)
        longest_run = max(filled[place] - filled[start], filled[end] - filled[place + 1])
        is_all_others = filled[-1] > 2 and np.array_equal(2 * own, running[-1])
        if np.count_nonzero(own) > 1 and (is_all_others or (longest_run > 1 and np.count_nonzero(own) > 2)):
            sums.append(codes[place])
    return sums


def refuse_grand_total(table: Table, header: str, candidates: np.ndarray) -> None:
    """Stop at a candidate row that holds as many responses as three or more other rows together."""
    counts = table.counts * table.used
    is_total = candidates & (2 * counts == counts.sum()) & (counts >= _LEAST_TOTAL)
    is_alone = table[header].where(table[header].tally(table.used) == 1)
    if np.count_nonzero(counts) > 3 and (is_total & is_alone).any():
        _refuse(table, header, is_total & is_alone)


def _refuse(table: Table, header: str, rows: np.ndarray) -> None:
    label = table[header].text(int(np.argmax(rows)))
    values = [*table.labels(header)[:8], *([""] if table.blank(header).any() else [])]
    problem = (
        f'which may be a total of other rows. If so, add --drop "{header}={label}". If not, list the values '
        f'to analyse, as in --keep "{header}={"|".join(values)}".'
    )
    table.refuse(rows, header, problem, "drop")
