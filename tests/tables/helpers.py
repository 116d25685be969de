"""Plain summaries of what was read, for comparing with the right answer."""

import numpy as np
import openpyxl
import pandas as pd
import pytest


def totals(data):
    """Suspect, filler and reject totals for each kind of target."""
    table = data.rows.groupby(["target", "response"], observed=False)["count"].sum().unstack()
    return {target: row.tolist() for target, row in table.iterrows() if row.any()}


def cells(data):
    """Counts by target, response and confidence (-1 for none)."""
    rows = data.rows.fillna({"confidence": -1})
    return rows.groupby(["target", "response", "confidence"], observed=True)["count"].sum().to_dict()


def rating_counts(data):
    """Noise counts and signal counts, from surely noise to surely signal."""
    counts = np.zeros((2, len(data.labels)), dtype=int)
    np.add.at(counts, (data.rows["signal"].astype(int), data.rows["rating"]), data.rows["count"])
    return counts.tolist()


def frame(text):
    """A DataFrame of text from rows divided by semicolons and cells by commas."""
    header, *rows = (row.strip().split(",") for row in text.split(";"))
    return pd.DataFrame(rows, columns=header)


def write(folder, content, name="data.csv"):
    """A file with exactly these bytes, or this text in UTF-8."""
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def write_workbook(path, **sheets):
    """A workbook whose sheets hold these rows, from A1 on."""
    with pd.ExcelWriter(path) as book:
        for name, rows in sheets.items():
            pd.DataFrame([dict(enumerate(row)) for row in rows], dtype=object).to_excel(
                book, sheet_name=name, header=False, index=False
            )
    return path


def write_cells(path, rows, merged=(), percent=()):
    """An xlsx sheet with merged ranges such as "A2:A3", and with some ranges shown as percent."""
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    for cell in (cell for cells in percent for row in book.active[cells] for cell in row):
        cell.number_format = "0%"
    book.save(path)
    return path


def write_r(path, saved, **options):
    """An .rds file of one DataFrame, or a workspace of a dict of them."""
    rdata = pytest.importorskip("rdata")
    (rdata.write_rda if isinstance(saved, dict) else rdata.write_rds)(path, saved, **options)
    return path
