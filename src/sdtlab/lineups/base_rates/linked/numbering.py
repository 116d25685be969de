"""Case numbers that start again in each year or department, and so join unrelated suspects."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from sdtlab.errors import InputError
from sdtlab.inference.design.formulas import parse_formula
from sdtlab.lineups.base_rates.linked.row_order import only_neighbours_agree
from sdtlab.lineups.data import LineupData

# Words in a header: of what may number its own cases, and of what differs between one suspect's witnesses.
_OF_REGISTER = re.compile(
    r"year|yr|fy|department|dept|agency|precinct|district|division|station|force|county|jurisdiction|city"
    r"|region|site|study|experiment"
)
_OF_WITNESS = re.compile(
    r"(eye)?witness(es)?|victim|participant|birth|born|age|sex|gender|race|ethnicity|home|residence|size"
)
_YEAR = r"(?<!\d)((?:19|20)\d\d)(?!\d)"
_FEWEST_SPLIT = 5
_MOST_SPLIT = 0.2  # of the cases with several witnesses; a few run on past New Year, or change hands
_MOST_SPLIT_BY_PREDICTOR = 0.5
_FEWEST_IN_BLOCK = 20


def refuse_restarted_numbers(data: LineupData, formulas: Sequence[str] = ()) -> None:
    """Stop if many cases have several values of a column that should have one for each suspect.

    Without such a column, the order of the rows may still show it.
    """
    if "case" not in data.rows:
        return
    cases = data.rows["case"]
    several = int((data.rows["count"].groupby(cases, observed=True).sum() > 1).sum())
    if several < _FEWEST_SPLIT:
        return
    header = data.column(data.source.options["case"]).name

    def refuse_split(column: pd.Series, most: float, otherwise: str) -> None:
        split = int((column.groupby(cases, observed=True).nunique() > 1).sum())
        if split >= _FEWEST_SPLIT and split > most * several:
            raise InputError(
                f"{split:,} values of {header!r} are in more than one {column.name}, so they seem to join "
                f"unrelated suspects. If the numbers start again in each {column.name}, add --define "
                f'"own_case={{{column.name}}}-{{{header}}}" --case "own_case". If each is one suspect, '
                f"{otherwise}.",
                "case",
            )

    for column in _registers(data):
        refuse_split(column, _MOST_SPLIT, 'add the word "witness" to that column\'s header')
    for formula in map(parse_formula, formulas):
        for variable in formula.predictors if formula.parameter == "base_rate" else ():
            otherwise = "guilt cannot differ within it, so give each case one value of that predictor"
            refuse_split(data.column(variable.column), _MOST_SPLIT_BY_PREDICTOR, otherwise)
    if only_neighbours_agree(data):
        raise InputError(
            f"Witnesses with one value of {header!r} agree when their rows are close together, and hardly at "
            "all otherwise, so its values seem to join unrelated suspects. If the numbers start again in "
            f'each year or department, add that column and --define "own_case={{Year}}-{{{header}}}" --case '
            '"own_case". Or else leave --case out.',
            "case",
        )


def _registers(data: LineupData) -> Iterator[pd.Series]:
    """The columns whose header or layout suggests that each value has case numbers of its own."""
    for header in data.columns:
        words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", str(header))]
        if header == data.file_column or any(map(_OF_WITNESS.fullmatch, words)):
            continue
        column = data.columns[header]
        if any(map(_OF_REGISTER.fullmatch, words)) or _is_stacked(data, column):
            yield column
        elif "date" in words:
            yield column.astype("string").str.extract(_YEAR, expand=False).rename(f"year({header})")


def _is_stacked(data: LineupData, column: pd.Series) -> bool:
    """Whether the values mark whole sets of records, one below another.

    Rows sorted by the response would have one response in a block, and rows sorted by the witness's number
    would have no case twice in it.
    """
    codes = column.cat.codes.to_numpy()
    blocks = np.count_nonzero(np.diff(codes)) + 1
    if not 1 < blocks <= len(codes) / _FEWEST_IN_BLOCK or blocks > len(np.unique(codes)):
        return False
    responses = data.rows["response"].groupby(codes).nunique()
    pairs = pd.DataFrame({"block": codes, "case": data.rows["case"]}).dropna()
    return bool(responses.min() == data.rows["response"].nunique() and pairs.duplicated().any())
