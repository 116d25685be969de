"""The public calls that read confidence ratings."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sdtlab.errors import InputError, refuse_unused, suggest
from sdtlab.files import PathLike
from sdtlab.ratings.data import RatingData
from sdtlab.ratings.reading import answers
from sdtlab.ratings.reading.points import Points, read_points
from sdtlab.tables.counting import COUNT, row_counts
from sdtlab.tables.examples import read_example
from sdtlab.tables.labels import word
from sdtlab.tables.numerals import number
from sdtlab.tables.options import Options, resolve
from sdtlab.tables.preparation import PARTICIPANT, dataset_fields, prepare
from sdtlab.tables.scales import CLEAR_TREND, reversed_scale, trend_z
from sdtlab.tables.sources import TableSource
from sdtlab.tables.table import Table
from sdtlab.tables.wide import column_list, lengthen, name_corner

RATING, CONFIDENCE = "rating", "confidence"
USUAL_COLUMNS = (answers.STIMULUS, answers.RESPONSE, RATING, CONFIDENCE, "item")


def read(
    source: TableSource,
    *,
    options: PathLike | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    keep: str | Sequence[str] | None = None,
    drop: str | Sequence[str] | None = None,
    missing: str | float | Sequence[str | float] | None = None,
    by: str | Sequence[str] | None = None,
    participant: str | None = None,
    item: str | None = None,
    count: str | int | None = None,
    count_columns: str | Sequence[str] | None = None,
    confidence: str | None = None,
    scale: Sequence[float] | None = None,
    words: str | Sequence[str] | None = None,
    bins: str | Sequence[float] | None = None,
    signal: str | None = None,
    rating: str | None = None,
    yes: str | None = None,
    correct: str | None = None,
    signal_counts: str | Sequence[str] | None = None,
    noise_counts: str | Sequence[str] | None = None,
) -> RatingData:
    """Read confidence ratings. Files laid out for sdtlab or the Confidence Database need no options.

    A test is ``"COL=value"``, ``"COL=a|b"``, ``"COL="`` for blank or ``"COL=@OTHER"``.

    Parameters
    ----------
    source
        A text, Excel, ODS or SPSS file, or a DataFrame. A folder or a list of files is pooled.
    options
        A TOML file of these options. Those given here take its place.
    sheet, encoding, delimiter, decimal, header_row
        How the file is laid out, where it leaves that open.
    keep, drop
        Tests for the rows to analyse and to leave out.
    missing
        Codes that mean no answer, each a value or ``"COL=value"``.
    by, participant, item, count
        The columns that form groups, say who answered and to what, and how many trials a row stands for.
    signal
        A test for the trials on which the item was old, or the signal present.
    rating
        The column with one scale from surely noise to surely signal.
    yes, correct, confidence
        In place of ``rating``: a test for the answer "signal", or for a right answer, and the column
        of confidence in that answer. They are folded into one scale.
    scale, words, bins
        The first and last numbers of ``rating`` or ``confidence``, or its words in order; and the
        inclusive upper edges of bins that merge its points.
    count_columns, signal_counts, noise_counts
        The columns of a wide table, from surely noise to surely signal, as a list or as
        ``"FIRST..LAST"``: one set if a row is of one stimulus, or a set for each.

    Returns
    -------
    RatingData
        The ratings. Its ``source`` records the rows left out and how each value was classed.

    Examples
    --------
    >>> import pandas as pd
    >>> from sdtlab import ratings
    >>> trials = pd.DataFrame({"old": [1, 1, 0], "said": ["y", "n", "n"], "confidence": [2, 1, 2]})
    >>> ratings.read(trials, signal="old=1", yes="said=y").rows["rating"].tolist()
    [3, 1, 0]
    """
    given = {name: value for name, value in locals().items() if name not in ("source", "options")}
    chosen = resolve(given, given, options)
    return _classed(prepare(source, chosen, USUAL_COLUMNS), chosen)


def example(name: str, **options: Any) -> RatingData:
    """A simulated data set that ships with sdtlab.

    Parameters
    ----------
    name
        ``"memory"``, an experiment with participants, items and two conditions; or ``"observer"``.
    **options
        Those of `read`, such as ``by`` and ``keep``.

    Examples
    --------
    >>> from sdtlab import ratings
    >>> ratings.example("observer").labels
    ('1', '2', '3', '4', '5', '6')
    """
    return read_example("ratings", name, read, options)


def _classed(table: Table, options: Options) -> RatingData:
    counts, counted = _counts(table, options)
    header = _rating_column(table, options)
    if answers.is_confidence_database(table):
        answers.blank_negative_codes(table, options)
    signal = answers.read_signal(table, options, counted)
    if header is None:
        points = _folded(table, options, signal, counts, counted)
    else:
        points = read_points(table, header, RATING, options)
        if RATING not in options:
            answers.refuse_unsigned_ratings(table, header, points.place)
        _check_ratings_rise(table, options, points, signal)
        table.record(header, points.place, _meanings(len(points.labels)))
    if len(points.labels) < 2:
        raise InputError(
            f"Every rating in {table.name} is {points.labels[0]}, so there is nothing to analyse. "
            "Check the column of ratings, and any --bins.",
            RATING,
        )
    fields = dataset_fields(table, options, {"signal": signal, "rating": points.place, "count": counts})
    if item := table.role(options.get("item"), "item", "item"):
        fields["rows"]["item"] = fields["columns"][item]
    symmetric = "signal" not in options and not any(
        word(label) in answers.STIMULUS_WORDS for label in table.labels(table.header(answers.STIMULUS))
    )
    return RatingData(**fields, labels=tuple(points.labels), symmetric=symmetric)


def _meanings(n_points: int) -> list[str]:
    ends = {1: " (surely noise)", n_points: " (surely signal)"}
    return [f"rating {point} of {n_points}{ends.get(point, '')}" for point in range(1, n_points + 1)]


def _counts(table: Table, options: Options) -> tuple[np.ndarray, bool]:
    """Each row's count, a wide table being made long first, and whether the file gives counts."""
    name_corner(table, answers.STIMULUS, lambda label: word(label) in answers.STIMULUS_WORDS)
    given = [name for name in ("count_columns", "noise_counts", "signal_counts") if name in options]
    if not given:
        numbered = [header for header in table.frame if number(header) is not None]
        others = (RATING, answers.RESPONSE, *COUNT)
        if len(numbered) < 2 or table.find(*others) or {RATING, "yes", "correct", "count"} & set(options):
            return row_counts(table, options)
        return lengthen(table, numbered, {RATING: numbered}, options), True
    unused = ("count", RATING, "yes", "correct", CONFIDENCE, "words")
    refuse_unused("to a wide table of counts", **{name: options.get(name) for name in unused})
    sets = [column_list(table, options[name], name) for name in given]
    points = [str(point) for point in range(1, len(sets[0]) + 1)]
    table.notes.append(f"The columns of counts are ratings 1 to {len(points)}, in the order given.")
    if given == ["count_columns"]:
        return lengthen(table, sets[0], {RATING: points}, options), True
    if (
        given != ["noise_counts", "signal_counts"]
        or len({*sets[0], *sets[1]}) != 2 * len(sets[1])
        or len(sets[0]) != len(sets[1])
    ):
        raise InputError(
            "--signal-counts and --noise-counts go together, without --count-columns. Each names its own "
            "columns, one for every rating, from surely noise to surely signal.",
            "signal_counts",
        )
    refuse_unused("together with --signal-counts", signal=options.get("signal"))
    keys = {answers.STIMULUS: ["noise"] * len(points) + ["signal"] * len(points), RATING: points * 2}
    return lengthen(table, [*sets[0], *sets[1]], keys, options), True


def _rating_column(table: Table, options: Options) -> str | None:
    """The column of ratings, or None where an answer and its confidence take its place."""
    if "signal" not in options and not table.find(answers.STIMULUS):
        raise _not_recognised(table, answers.STIMULUS)
    if "yes" in options or "correct" in options:
        refuse_unused("together with --yes or --correct; use --confidence", rating=options.get(RATING))
        if "yes" in options:
            refuse_unused("together with --yes", correct=options.get("correct"))
        return None
    if RATING in options:
        refuse_unused("together with --rating", confidence=options.get(CONFIDENCE))
        return table.header(options[RATING], RATING)
    if CONFIDENCE not in options and (header := table.find(RATING)):
        return header
    if not table.find(answers.RESPONSE):
        raise _not_recognised(table, RATING)
    return None


def _folded(table: Table, options: Options, signal: np.ndarray, counts: np.ndarray, counted: bool) -> Points:
    """An answer and confidence in it as one scale, from the surest no to the surest yes."""
    said_yes = answers.read_yes(table, options, signal, counted)
    header = table.role(options.get(CONFIDENCE), CONFIDENCE, CONFIDENCE)
    if header is None:
        unused = {name: options.get(name) for name in ("scale", "words", "bins")}
        refuse_unused("without confidence (name its column with --confidence COL)", **unused)
        table.notes.append("Only yes and no were read. If a column holds confidence, add --confidence COL.")
        return Points(said_yes.astype(np.int64), ["no", "yes"])
    sureness = read_points(table, header, CONFIDENCE, options)
    answers.refuse_folded_confidence(table, header, sureness.place, said_yes)
    right = said_yes == signal
    # Below chance, it is the answers that are upside down, and they are reported as they are.
    if counts[table.used & right].sum() > counts[table.used & ~right].sum():
        _refuse_falling(table, sureness, right, "accuracy falls as confidence rises")
    n = len(sureness.labels)
    labels = [
        *(f"no {label}" for label in reversed(sureness.labels)),
        *(f"yes {label}" for label in sureness.labels),
    ]
    return Points(np.where(said_yes, n + sureness.place, n - 1 - sureness.place), labels)


def _refuse_falling(table: Table, points: Points, success: np.ndarray, sign: str) -> None:
    rows = table.used
    if points.open_ends is not None:
        z = trend_z(points.place[rows], success[rows], table.counts[rows], table.parts[rows])
        if z < CLEAR_TREND:
            raise reversed_scale(table.name, sign, z, *points.open_ends)


def _check_ratings_rise(table: Table, options: Options, points: Points, signal: np.ndarray) -> None:
    """A group is never clearly below chance. A person or two may be, and are reported as they are."""
    try:
        _refuse_falling(table, points, signal, "signal trials grow rarer as the rating rises")
    except InputError as error:
        people = table.role(options.get("participant"), "participant", *PARTICIPANT)
        if people is not None and len(table.labels(people)) > 2:
            raise
        table.notes.append(f"Accuracy is below chance, and is reported as it is. {error}")


def _not_recognised(table: Table, lacking: str) -> InputError:
    command = f'  sdtlab ratings describe "{table.path or "FILE"}"'
    return InputError(
        f"{table.name} has no column {lacking!r}.{suggest(lacking, table.frame)} "
        f"Its columns are:\n{table.overview()}\n"
        "Say which is which, by adapting one of these commands:\n"
        f'{command} --signal "COL=VALUE" --rating COL --participant COL\n'
        f'{command} --signal "COL=VALUE" --yes "COL=VALUE" --confidence COL --participant COL\n'
        f"{command} --signal-counts FIRST..LAST --noise-counts FIRST..LAST --participant COL",
        "signal" if lacking == answers.STIMULUS else RATING,
    )
