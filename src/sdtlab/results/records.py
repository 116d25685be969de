"""What a result holds. It is plain data, so one printer, saver and report serve every analysis."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sdtlab.errors import InputError, suggest
from sdtlab.results.equality import ComparedByValue
from sdtlab.results.fitted import FittedModel
from sdtlab.results.trace import Trace
from sdtlab.spelling import spelt
from sdtlab.version import __version__

DEFAULT_SEED = 0
SIMULATED = "These data are simulated. They describe no real people."  # a source's note
NAMING_COLUMNS = ("parameter", "measure", "hypothesis")  # these hold identifiers, never the user's labels
NO_EFFECT_ON_NUMBERS = ("jobs", "scheduler")


@dataclass(frozen=True, eq=False)
class Estimate(ComparedByValue):
    """A number and its interval. What is unknown is NaN; ``mean`` and ``sd`` describe a posterior."""

    estimate: float
    lower: float = np.nan
    upper: float = np.nan
    mean: float = np.nan
    sd: float = np.nan

    def __hash__(self) -> int:
        return hash(tuple(None if np.isnan(number) else number for number in vars(self).values()))

    @classmethod
    def from_draws(cls, draws: ArrayLike, level: float) -> Self:
        """The median and equal-tailed interval of posterior draws."""
        values = np.ravel(draws)
        lower, median, upper = np.quantile(values, [(1 - level) / 2, 0.5, (1 + level) / 2]).tolist()
        return cls(median, lower, upper, float(values.mean()), float(values.std(ddof=1)))


@dataclass(frozen=True, eq=False)
class Table(ComparedByValue):
    """A tidy table. One that is not ``shown`` only feeds a figure or an export."""

    title: str
    frame: pd.DataFrame
    shown: bool = True


@dataclass(frozen=True, eq=False)
class Source(ComparedByValue):
    """The record of what was read. In a result, ``path`` and ``files`` are names without folders."""

    name: str
    sha256: str = ""
    path: str = ""
    fingerprints: Sequence[str] = field(default=(), compare=False, kw_only=True)  # see sdtlab.files
    example: bool = False
    options: Mapping[str, Any] = field(default_factory=dict)
    rows_read: int = 0
    rows_used: int = 0
    left_out: Mapping[str, int] = field(default_factory=dict)  # reason: rows
    classes: Sequence[Mapping[str, Any]] = ()  # each has column, value, meaning, rows and responses
    notes: Sequence[str] = ()
    files: Sequence[str] = ()  # the paths of pooled files
    assumed: Sequence[str] = ()  # what was taken for granted and could change the answer
    warnings: Sequence[str] = ()  # what the data seem to contradict


@dataclass(frozen=True, eq=False)
class GroupResult(ComparedByValue):
    """The findings for one group of rows, or for all of them."""

    group: Mapping[str, str] = field(default_factory=dict)
    summary: Sequence[str] = ()  # the answer in plain sentences
    estimates: Mapping[str, Estimate] = field(default_factory=dict)
    totals: Mapping[str, Any] = field(default_factory=dict)
    fit: Mapping[str, Any] = field(default_factory=dict)
    participants: Mapping[str, Mapping[str, Estimate]] = field(default_factory=dict)
    diagnostics: Mapping[str, Any] = field(default_factory=dict)
    tables: Mapping[str, Table] = field(default_factory=dict)
    draws: Mapping[str, np.ndarray] = field(default_factory=dict)  # chain by draw, then any further axes
    warnings: Sequence[str] = ()
    trace: Trace | None = field(default=None, compare=False, repr=False)  # for ArviZ
    fitted: FittedModel | None = field(default=None, repr=False)  # for predictions

    def _compared(self) -> dict[str, Any]:
        untimed = {name: value for name, value in self.diagnostics.items() if not name.endswith("seconds")}
        return super()._compared() | {"diagnostics": untimed}

    @property
    def label(self) -> str:
        """The group in words, or nothing for all rows."""
        return ", ".join(f"{column} = {value}" for column, value in self.group.items())

    def frames(self) -> dict[str, pd.DataFrame]:
        """Every table by name, with the estimates and the participants' estimates as tables too."""
        frames = {"estimates": _tidy([((), self.estimates)], [])}
        if self.participants:
            people = [((person,), estimates) for person, estimates in self.participants.items()]
            frames["participants"] = _tidy(people, ["participant"])
        return frames | {name: table.frame for name, table in self.tables.items()}


def _tidy(owners: Sequence[tuple[tuple[str, ...], Mapping[str, Estimate]]], keys: list[str]) -> pd.DataFrame:
    rows = [(*owner, name, *vars(e).values()) for owner, named in owners for name, e in named.items()]
    frame = pd.DataFrame(rows, columns=[*keys, "name", "estimate", "lower", "upper", "mean", "sd"])
    return frame.drop(columns=[column for column in ("mean", "sd") if frame[column].isna().all()])


@dataclass(frozen=True, eq=False, repr=False)
class ResultData(ComparedByValue):
    """The fields of a ``Result``.

    ``analysis`` is the command's name, such as ``"lineups base-rate"``, and ``settings`` holds
    the options of its library call. ``meanings`` says in plain words what each estimate is.
    """

    analysis: str
    title: str
    results: Sequence[GroupResult]
    settings: Mapping[str, Any] = field(default_factory=dict)
    seed: int | None = None
    sources: Sequence[Source] = ()
    assumptions: Sequence[str] = ()  # each says which way a breach moves the answer
    methods: str = ""  # a paragraph that an author can paste
    references: Sequence[str] = ()
    meanings: Mapping[str, str] = field(default_factory=dict)
    caution: str = ""  # how the answer must not be read; always shown beside it
    overview: Sequence[str] = ()  # findings across the groups, in plain sentences
    order: Mapping[str, Sequence[str]] = field(default_factory=dict, compare=False)  # of levels, for figures
    version: str = __version__
    fingerprints: Sequence[str] = field(default=(), compare=False)  # of inputs other than the data
    loaded_from: str = field(default="", compare=False)  # never saved

    def _compared(self) -> dict[str, Any]:
        settings = {name: value for name, value in self.settings.items() if name not in NO_EFFECT_ON_NUMBERS}
        return super()._compared() | {"settings": settings}

    @property
    def only(self) -> GroupResult:
        """The findings of a result with one group."""
        if len(self.results) != 1:
            raise InputError(f"This result has {len(self.results)} groups. Use .table(), or .results[i].")
        return self.results[0]

    @property
    def estimates(self) -> Mapping[str, Estimate]:
        """The estimates of a result with one group."""
        return self.only.estimates

    @property
    def warnings(self) -> list[str]:
        """The warnings about what was read, and then every group's, each under the group's label."""
        return [self.spelt(warning) for source in self.sources for warning in source.warnings] + [
            f"{group.label}: {self.spelt(warning)}" if group.group else self.spelt(warning)
            for group in self.results
            for warning in group.warnings
        ]

    def spelt(self, sentence: str) -> str:
        """One of this result's sentences, with options spelt as its reader would type them."""
        return spelt(sentence, self.labels())

    def labels(self) -> Iterator[object]:
        """The text that came from the user's data."""
        for source in self.sources:
            yield source.name
            for value in source.options.values():
                yield from value if isinstance(value, list) else [value]
            yield from (entry.get(part) for entry in source.classes for part in ("column", "value"))
        for group in self.results:
            yield from (*group.group, *group.group.values(), *group.participants)
            for table in group.tables.values():
                texts = table.frame.select_dtypes(exclude=["number", "bool"])
                yield from texts.drop(columns=list(NAMING_COLUMNS), errors="ignore").to_numpy().flat

    @property
    def table_names(self) -> list[str]:
        """What ``table`` accepts."""
        return list(dict.fromkeys(name for group in self.results for name in group.frames()))

    def split(self) -> list[Self]:
        """One result for each group."""
        return [replace(self, results=[group]) for group in self.results]

    def table(self, name: str = "estimates") -> pd.DataFrame:
        """A tidy table, with the groups stacked and their labels in the first columns.

        Parameters
        ----------
        name
            ``"estimates"``, ``"participants"`` or another of ``table_names``.

        Examples
        --------
        >>> group = GroupResult({"site": "north"}, estimates={"mu": Estimate(1.5, 1.2, 1.8)})
        >>> ResultData("lineups fit", "A fit", [group]).table()
            site name  estimate  lower  upper
        0  north   mu       1.5    1.2    1.8
        """
        parts = [(g.group, frame) for g in self.results if (frame := g.frames().get(name)) is not None]
        if not parts:
            known = self.table_names
            raise InputError(
                f"There is no table {name!r}.{suggest(name, known)} The tables are: {', '.join(known)}.",
                "table",
            )
        filled = [part for part in parts if len(part[1])] or parts[:1]
        return pd.concat([labelled(frame, group) for group, frame in filled], ignore_index=True)


def labelled(frame: pd.DataFrame, group: Mapping[str, str]) -> pd.DataFrame:
    """A table with its group's labels in the first columns."""
    labels = {f"group_{column}" if column in frame else column: value for column, value in group.items()}
    return pd.concat([pd.DataFrame(labels, index=frame.index), frame], axis=1)
