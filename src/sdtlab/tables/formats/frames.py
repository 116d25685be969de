"""DataFrames, whose types and category order are kept."""

from dataclasses import replace

import pandas as pd

from sdtlab.errors import InputError
from sdtlab.tables.grids import to_table
from sdtlab.tables.labels import cell_text
from sdtlab.tables.table import Table


def read_frame(frame: pd.DataFrame, name: str, decimal: str | None = None) -> Table:
    """The table in a DataFrame. A named index is a column too."""
    levels = [level for level in frame.index.names if level is not None and level not in frame.columns]
    columns = [*(frame.index.get_level_values(level) for level in levels), *(own for _, own in frame.items())]
    names = [cell_text(header) for header in (*levels, *frame.columns.get_level_values(-1))]
    above = [*[""] * len(levels), *frame.columns.get_level_values(-2)] if frame.columns.nlevels > 1 else []
    try:
        table, placed = to_table(name, names, columns, 1, decimal, [cell_text(heading) for heading in above])
    except TypeError as error:
        raise InputError(f"Each cell of {name} must hold one value ({error}). Drop such columns.") from error
    for header, column in zip(placed, columns, strict=True):
        if header is None:
            continue
        if isinstance(column.dtype, pd.CategoricalDtype):
            in_order = table[header].in_order([cell_text(level) for level in column.dtype.categories])
            table[header] = replace(in_order, kind="ordered" if column.dtype.ordered else "factor")
        elif pd.api.types.infer_dtype(column) in ("string", "boolean"):
            table[header] = replace(table[header], kind="text")
    return table
