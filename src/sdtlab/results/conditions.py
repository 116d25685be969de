"""The conditions of a result as a reader meets them: their factors, their order and their names."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, TypeVar

import pandas as pd

from sdtlab.errors import InputError, suggest
from sdtlab.results.records import GroupResult, ResultData

AnyResult = TypeVar("AnyResult", bound=ResultData)
Rank = Callable[[Any], list[int]]
_COLUMNS = ("condition", "procedure")  # of the tables that name conditions


def factors(result: ResultData) -> dict[str, list[str]]:
    """The levels of the columns that make the groups, and then of the factors within each group."""
    found: dict[str, dict[str, None]] = {}
    for group in result.results:
        for name, level in [*group.group.items(), *_levels_within(result, group)]:
            found.setdefault(name, {})[level] = None
    return {name: list(levels) for name, levels in found.items()}


def _levels_within(result: ResultData, group: GroupResult) -> list[tuple[str, str]]:
    if group.fitted and group.fitted.predictors:
        return [(own.column, level) for own in group.fitted.predictors for level in own.levels]
    return [pair for label in condition_labels(group) for pair in levels_of(result, label).items()]


def condition_labels(group: GroupResult) -> list[str]:
    """The conditions that a group's tables name."""
    frames = (table.frame for table in group.tables.values())
    return list(dict.fromkeys(str(x) for frame in frames for c in _COLUMNS if c in frame for x in frame[c]))


def levels_of(result: ResultData, label: str) -> dict[str, str]:
    """A condition that ``by`` made, as the level of each column; or as one factor, if commas hide them."""
    by = result.settings.get("by") or []
    names = [name for name in ([by] if isinstance(by, str) else by) if name not in result.results[0].group]
    parts = label.split(", ")
    if len(parts) == len(names):
        return dict(zip(names, parts, strict=True))
    for group in result.results:
        if "means" in group.tables and {"term", "level"} <= set(means := group.tables["means"].frame):
            for cell in product(*(means.loc[means["term"] == name, "level"].unique() for name in names)):
                if ", ".join(cell) == label:
                    return dict(zip(names, cell, strict=True))
    return {", ".join(names): label} if names else {}


def ranking(result: ResultData, *names: str) -> Rank:
    """A key that sorts levels, and conditions such as "old, short" or "age = old", in the result's order.

    Factors may have levels of one name. So ``names`` are the factors of a label's levels in turn, unless it
    names them itself. By default they are the factors within each group.
    """
    ranks = {
        name: {own: rank for rank, own in enumerate(dict.fromkeys([*result.order.get(name, ()), *levels]))}
        for name, levels in factors(result).items()
    }
    of_any = {level: rank for own in ranks.values() for level, rank in own.items()}
    in_turn = dict(enumerate(names or (name for name in ranks if name not in result.results[0].group)))
    part = re.compile(rf"(?:^|, )(?:({_any_of(ranks)}) = )?({_any_of(of_any)})(?=$|, )")

    def key(label: Any) -> list[int]:
        return [
            ranks.get(name or in_turn.get(place, ""), {}).get(level, of_any[level])
            for place, (name, level) in enumerate(part.findall(str(label)) if of_any else ())
        ]

    return key


def in_order(result: AnyResult, first: Sequence[str] = ()) -> AnyResult:
    """With groups and conditions in the data's own order, after any levels that are to come ``first``."""
    if first:
        known = factors(result)
        every = [level for levels in known.values() for level in levels]
        for level in first:
            if level not in every:
                raise InputError(
                    f"There is no condition {level!r} to put in order.{suggest(level, every)} "
                    f"There are: {', '.join(every[:20]) or 'none'}."
                )
        order = {
            name: [*(level for level in first if level in levels), *result.order.get(name, ())]
            for name, levels in known.items()
        }
        result = replace(result, order=order)
    if not result.order:
        return result
    of_groups, rank = ranking(result, *result.results[0].group), ranking(result)
    groups = sorted(result.results, key=lambda group: of_groups(", ".join(group.group.values())))
    return replace(result, results=[_with_sorted_tables(group, rank) for group in groups])


def _with_sorted_tables(group: GroupResult, rank: Rank) -> GroupResult:
    tables = {
        name: replace(table, frame=sorted_by(table.frame, {c: rank for c in _COLUMNS if c in table.frame}))
        for name, table in group.tables.items()
    }
    return replace(group, tables=tables)


def sorted_by(frame: pd.DataFrame, ranks: Mapping[str, Rank]) -> pd.DataFrame:
    """Rows in the order of the levels in these columns, each by its own key. They keep their index."""

    def places(labels: pd.Series) -> pd.Series:
        ordered = sorted(labels.unique(), key=ranks[str(labels.name)])
        return labels.map({label: k for k, label in enumerate(ordered)})

    return frame.sort_values(list(ranks), key=places, kind="stable") if ranks else frame


class Renaming:
    """Replaces whole words or phrases with the user's own, and remembers which it has not met."""

    def __init__(self, labels: Mapping[Any, Any] | None) -> None:
        if not isinstance(labels, Mapping | None):
            raise InputError('The labels must map old text to new, as in {"cs": "Stimulus"}.')
        self.labels = {
            " ".join(str(old).split()): str(new) for old, new in (labels or {}).items() if str(old).strip()
        }
        # A level such as 2 is no part of the number 0.25.
        self._old = re.compile(rf"(?<!\w)(?<!\d\.)(?:{_any_of(self.labels)})(?!\w|\.\d)")
        self._unused = dict.fromkeys(self.labels)

    def __call__(self, text: str) -> str:
        return self._old.sub(self._replacement, text) if self.labels else text

    def check_used(self, result: ResultData, others: Sequence[str] = ()) -> None:
        """Refuse a label for what has not been met, unless it is a factor, a level or one of ``others``."""
        known = [*others, *(own for name, levels in factors(result).items() for own in (name, *levels))]
        for old in self._unused:
            if old not in known:
                raise InputError(
                    f"There is no {old!r} to label.{suggest(old, known)} Write it just as it is shown."
                )

    def _replacement(self, match: re.Match[str]) -> str:
        old = " ".join(match[0].split())
        self._unused.pop(old, None)
        return self.labels[old]


def _any_of(phrases: Iterable[str]) -> str:
    """A pattern that prefers the longest phrase, and takes a line break for a space."""
    return "|".join(re.escape(own).replace(r"\ ", r"\s") for own in sorted(phrases, key=len, reverse=True))
