"""Who answered. A column says so by its usual name or through --participant; it is never inferred."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from sdtlab.tables.labels import listing, word
from sdtlab.tables.options import Options, named_columns
from sdtlab.tables.table import Table

PARTICIPANT = ("participant", "participant_id", "Subj_idx")
LIKE_PARTICIPANT = re.compile(
    r"(?i)(sub|subj|subjects?|participants?|person|observer|reader|respondent|worker|prolific|ppt?|vp)"
    r"[ _.]?(p?id|idx|n[or]?\.?|num|number|code|name|#)?|p?id|witness[ _.]?(id|name)"
)
_INDEPENDENT = "The rows are independent, since no participant column was named."
_FEWEST_PEOPLE = 5  # a column with fewer values is more likely to hold conditions


def participant_column(table: Table, options: Options, roles: Sequence[str]) -> str | None:
    """The column that says who answered. A likely one under another name is pointed out, not used."""
    header = table.role(options.get("participant"), "participant", *PARTICIPANT)
    if header is None:
        _point_out_candidates(table, {*roles, *named_columns(options)})
        return None
    column = table[header]
    if (column.codes[table.used] < 0).all():
        return None
    problem = f'so it is not known who answered. Fill it in, or add --drop "{header}=".'
    table.refuse(column.codes < 0, header, problem, "participant")
    table.refuse_errors(header)
    if len(table.files) > 1 and pd.Series(table.parts).groupby(column.codes).nunique().max() > 1:
        table.assumed.append(f"A value of {header!r} that is in several files is taken to be one person.")
    return header


def _point_out_candidates(table: Table, in_use: set[str]) -> None:
    """A likely name earns a warning. So, more mildly, does any column whose values come in blocks."""
    taken = set(map(word, in_use | {classification.header for classification in table.classifications}))
    in_blocks = []
    for header, column in table.contents.items():
        if word(header) in taken:
            continue
        values = np.count_nonzero(column.tally(table.used))
        if not 1 < values < table.used.sum():
            continue
        if LIKE_PARTICIPANT.fullmatch(header):
            table.warnings.append(
                f"No participant column was named, so the rows were pooled as if they were independent. If "
                f'{header!r} says who answered, add --participant "{header}".'
            )
            return
        runs = np.count_nonzero(np.diff(column.codes[table.used])) + 1
        if _FEWEST_PEOPLE <= values == runs <= table.used.sum() / 4:
            in_blocks.append(header)
    table.possible_participants = in_blocks
    table.assumed.extend(independence(in_blocks))


def independence(candidates: Sequence[str]) -> list[str]:
    """What is assumed if one of these columns, which nothing uses, may say who answered."""
    advice = f"If {listing(candidates, 3)} says who answered, name it with --participant."
    return [f"{_INDEPENDENT} {advice}"] if candidates else []
