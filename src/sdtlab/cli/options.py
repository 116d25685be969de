"""What a command is made of, and the options that commands share.

A command's options are the keywords of its library call, which also holds their defaults. Here and
in each command's file they only gain a spelling and a line of help.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Kind:
    """How a value is typed: as what the parser gives, how help shows it, and how it is then converted."""

    annotation: Any
    metavar: str | None = None
    convert: Callable[[Any], Any] = lambda value: value


def _number(text: str) -> float:
    return int(text) if text.strip().lstrip("+-").isdigit() else float(text)


def _number_or_text(text: str) -> float | str:
    try:
        return _number(text)
    except ValueError:
        return text


def _pairs(texts: list[str]) -> dict[str, float | str]:
    return {name.strip(): _number_or_text(value) for name, value in (text.split("=", 1) for text in texts)}


TEXT = Kind(str, "TEXT")
INTEGER = Kind(int, "N")
NUMBER = Kind(float, "X")
SWITCH = Kind(bool)
FILE = Kind(str, "FILE")
COLUMN = Kind(str, "COL")
TEST = Kind(str, "TEST")
NUMBER_OR_TEXT = Kind(str, "X|TEXT", _number_or_text)
TEXTS = Kind(list[str], "TEXT")  # the option is repeated
COLUMNS = Kind(list[str], "COL")
TESTS = Kind(list[str], "TEST")
NUMBERS = Kind(str, "X,Y,...", lambda text: [_number(part) for part in text.split(",")])
PAIRS = Kind(list[str], "NAME=VALUE", _pairs)

Options = Mapping[str, tuple[Kind, str]]


@dataclass(frozen=True)
class Command:
    """The command for the library call that has its file's name.

    A call whose first parameter is ``data`` takes files or an example, and the reading options;
    one whose first parameter is ``file`` reads that for itself.
    ``returns="data"`` marks a call that gives a DataFrame to write, and ``"reading"`` the family's
    ``read``, whose data are printed.
    """

    help: str
    options: Options = field(default_factory=dict)
    returns: Literal["result", "data", "reading"] = "result"


SHARED: Options = {
    "by": (COLUMNS, "Give one result for each value of this column. Repeatable."),
    "level": (NUMBER, "Coverage of the intervals."),
    "seed": (INTEGER, "Seed of the random numbers. The same seed gives the same result."),
    "jobs": (INTEGER, "How many cores to use; -1 takes all. The result does not depend on it."),
    "scheduler": (Kind(str, "ADDRESS"), "Run on this Dask cluster (extra: cluster)."),
    "bootstrap": (INTEGER, "Number of bootstrap resamples."),
    "sets": (INTEGER, "Number of simulated or resampled data sets."),
    "base_rate": (NUMBER, "Share of lineups whose suspect is guilty."),
    "rule": (TEXT, "Decision rule: max, correlated, ensemble, best-rest, integration, sequential or 2ht."),
    "variance": (TEXT, "Variance of the culprit's memory strength against the fillers': equal or unequal."),
    "objective": (TEXT, "What the fit minimises: g2, chi2 or cohen2020."),
    "formula": (TEXTS, 'A model for one parameter, as in "mu ~ condition + (1 | participant)". Repeatable.'),
    "chains": (INTEGER, "Number of Markov chains."),
    "draws": (INTEGER, "Posterior draws kept from each chain."),
}

READING: Options = {
    "options": (FILE, "A TOML file of these reading options. The command line replaces or adds to them."),
    "sheet": (TEXT, "The workbook's sheet, when more than one could hold the data."),
    "encoding": (TEXT, "The text encoding, when the file leaves it open."),
    "delimiter": (TEXT, "What separates the columns, when the file leaves it open."),
    "decimal": (TEXT, "The decimal mark, when the file leaves it open."),
    "header_row": (INTEGER, "The row that holds the column names, or 0 if none does."),
    "dates": (Kind(str, "ORDER"), "dmy or mdy, when dates such as 03/04/2024 read both ways."),
    "stack": (
        Kind(list[str], "NAME=COLS"),
        "Columns that each hold one item's answer, as rating=FIRST..LAST. Repeatable.",
    ),
    "split": (
        Kind(list[str], "COL=PATTERN"),
        "New columns from the parts of a code, as cell={delay}_{target}. Repeatable.",
    ),
    "define": (
        Kind(list[str], "RULE"),
        'A new column, as "size=6 if arm=large" or "cell={site}-{year(Date)}". Repeatable.',
    ),
    "keep": (
        TESTS,
        "Analyse only rows that pass COL=value, COL=a|b, COL= (blank), COL=@OTHER or COL>=3. Repeatable.",
    ),
    "drop": (TESTS, "Leave out rows that pass this test. Repeatable."),
    "missing": (TEXTS, "A code that means missing. Repeatable."),
    "participant": (COLUMN, "Who answered."),
    "item": (COLUMN, "Which item was rated."),
    "count": (COLUMN, "How many responses each row stands for."),
    "count_columns": (Kind(str, "COLS"), "The count columns of a wide table, as A|B|C or FIRST..LAST."),
    "confidence": (COLUMN, "Confidence, as numbers or words."),
    "scale": (
        Kind(tuple[str, str], "LEAST MOST", lambda ends: tuple(map(_number_or_text, ends))),
        "The ends of the scale: 5 1 says that 1 is surest.",
    ),
    "words": (TEXT, "The words of the scale from least to most sure, as guess|maybe|sure."),
    "bins": (NUMBERS, "Inclusive upper edges of the confidence bins, such as 60,80."),
    "present": (TEST, "Rows in which the culprit was present. Field data have none."),
    "reject": (TEST, "Rows in which nobody was picked."),
    "suspect": (TEST, "Rows in which the suspect was picked. Any other pick is a filler."),
    "filler": (TEST, "Rows in which a filler was picked. Every row must then pass one of the tests."),
    "designated": (Kind(str, "yes|no|TEST"), "Whether, or where, an innocent suspect was designated."),
    "innocent": (TEST, "Picks of a designated innocent suspect in target-absent lineups."),
    "size": (Kind(str, "N|COL", _number_or_text), "The lineup size, or its column."),
    "position": (COLUMN, "The suspect's position."),
    "response_time": (COLUMN, "How long the decision took."),
    "signal": (TEST, "Rows in which the item was old, or the signal present."),
    "rating": (COLUMN, "One scale from surely noise to surely signal."),
    "yes": (TEST, 'Rows answered "old" or "signal"; goes with --confidence.'),
    "no": (TEST, "Rows with the other answer. COL= counts a blank as one, as in go/no-go tasks."),
    "correct": (TEST, "Rows answered correctly; goes with --confidence."),
    "signal_counts": (Kind(str, "COLS"), "A wide table's signal counts, from surely noise to surely signal."),
    "noise_counts": (Kind(str, "COLS"), "A wide table's noise counts, as A|B|C or FIRST..LAST."),
}

OUTPUT_FILES = Kind(list[str], "FILE")
OUTPUTS: Options = {
    "json": (SWITCH, "Print the result as JSON."),
    "report": (OUTPUT_FILES, "Write a self-contained HTML report."),
    "save": (OUTPUT_FILES, "Save the result as JSON, for sdtlab report and sdtlab.load."),
    "plot": (OUTPUT_FILES, "Draw a figure as .png, .svg or .pdf. Repeatable."),
    "figure": (Kind(list[str], "NAME"), "Which figure each --plot draws; by default the main one."),
    "export": (
        OUTPUT_FILES,
        "Write a table as .csv, .md or .tex, or the draws as .nc for ArviZ. Repeatable.",
    ),
    "table": (Kind(list[str], "NAME"), "Which table each --export writes; by default the estimates."),
}
