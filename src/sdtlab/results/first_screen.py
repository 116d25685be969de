"""What a reader meets first, in a terminal or a report: the answer, what could change it, the main table."""

import re
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from sdtlab.results.alignment import WIDTH, aligned
from sdtlab.results.briefs import ASKED_FOR, ESTIMATES, Main, brief_of
from sdtlab.results.checks import checks
from sdtlab.results.grids import Grid, Style, estimates_grid, grid, side_by_side
from sdtlab.results.headings import heading, label
from sdtlab.results.records import SIMULATED, Estimate, GroupResult, ResultData, labelled

MOST_ROWS = 30
LINES = 40
_LEAST_ROOM = 20  # lines for a table that was asked for
_FEWEST_ROWS = 3
_LEADING = ("auc", "criterion")  # after a table's first quantity
_PEOPLE = re.compile(r"([\d,]+ of [\d,]+) people")
_DROP = re.compile(r' To leave them out, add --drop "([^"=]*)=([^"]*)"\.$')
_FRAME_LINES = 8  # of the title, the gaps, the rows that were read and the way to the rest
_MOST_ANSWERS = 3  # groups that each get a sentence
_MOST_COLUMNS = 3  # estimates across many groups


class FirstScreen(NamedTuple):
    """``further`` is the rest of the summary or, of several groups, what all of theirs have in common."""

    simulated: str
    answer: list[str]
    further: list[str]
    assumed: list[str]
    failed_checks: list[str]
    warnings: list[str]
    tables: list[Grid]


def first_screen(
    result: ResultData, spell: Callable[[str], str], least_room: int = _LEAST_ROOM
) -> FirstScreen:
    """``spell`` words each sentence for its reader. A table that was asked for has ``least_room`` lines."""
    groups = result.results
    method = result.settings.get("method")
    failed = [
        [own.meaning for own in checks(group, method) if own.passed is False and not own.is_warned_of]
        for group in groups
    ]
    if sum(map(bool, failed)) > 1:  # without its p, which the checks list, one explanation serves them all
        failed = [[re.sub(r" \(p [=<] [\d.]+\)", "", own) for own in failures] for failures in failed]
    answer, further = _sentences(result, spell)
    failures = _once_each(groups, failed)
    notes = [note for source in result.sources[:1] for note in source.notes]
    assumed = list(dict.fromkeys(spell(own) for source in result.sources for own in source.assumed))
    said = [*answer, *further, *failures, *assumed, result.caution, " ".join(notes)]
    room = LINES - _FRAME_LINES - sum(len(textwrap.wrap(own, WIDTH)) for own in said)
    return FirstScreen(
        simulated=simulated(result),
        answer=answer,
        further=further,
        assumed=assumed,
        failed_checks=failures,
        warnings=merged_warnings(result, spell),
        tables=_tables(result, room, least_room),
    )


def simulated(result: ResultData) -> str:
    """A sentence on what was simulated, if anything is known to have been."""
    is_example = any(SIMULATED in source.notes for source in result.sources)
    return SIMULATED if is_example else brief_of(result).simulated


def merged_warnings(result: ResultData, spell: Callable[[str], str]) -> list[str]:
    """Every warning in full. One that several groups share is given once, with their names."""
    of_reading = [spell(warning) for source in result.sources for warning in source.warnings]
    return of_reading + _once_each(result.results, [group.warnings for group in result.results], spell)


def _once_each(
    groups: Sequence[GroupResult], sentences: Sequence[Iterable[str]], spell: Callable[[str], str] = str
) -> list[str]:
    """Sentences that differ only in the people whom they count are one."""
    kinds: dict[str, list[tuple[GroupResult, str]]] = {}
    for group, own in zip(groups, sentences, strict=True):
        for sentence in dict.fromkeys(own):
            kind = _PEOPLE.sub("some people", _DROP.sub("", sentence), count=1)
            kinds.setdefault(kind if len(groups) > 1 else sentence, []).append((group, sentence))
    said = []
    for kind, owners in kinds.items():
        labels = [group.label for group, _ in owners]
        whose = "In every group" if len(labels) == len(groups) > 1 else "; ".join(labels)
        if len({sentence for _, sentence in owners}) > 1:
            parts = spell(kind), _counts_by_group(owners), spell(_dropping_all(owners))
            said.append(" ".join(filter(None, parts)))
        else:
            said.append(f"{whose}: {spell(owners[0][1])}" if whose else spell(owners[0][1]))
    return said


def _counts_by_group(owners: Sequence[tuple[GroupResult, str]]) -> str:
    counts = [
        f"{count[1]} ({', '.join(group.group.values())})"
        for group, sentence in owners
        if (count := _PEOPLE.search(sentence))
    ]
    return f"By {' and '.join(owners[0][0].group)}, they number {'; '.join(counts)}." if counts else ""


def _dropping_all(owners: Sequence[tuple[GroupResult, str]]) -> str:
    """How to leave out everybody whom any group's warning names, unless one had too many to name."""
    drops = [drop for _, sentence in owners if (drop := _DROP.search(sentence))]
    people = "|".join(dict.fromkeys(person for drop in drops for person in drop[2].split("|")))
    named = next((drop[2] for drop in drops if drop[2].endswith("...")), people)
    return f'To leave them out, add --drop "{drops[0][1]}={named}".' if drops else ""


def _sentences(result: ResultData, spell: Callable[[str], str]) -> tuple[list[str], list[str]]:
    first, *others = result.results
    overview = list(map(spell, result.overview))
    if overview and not brief_of(result).overview_answers:
        answer, further = _sentences(replace(result, overview=()), spell)
        return answer, overview + further
    if not others:
        said = [*overview, *map(spell, first.summary)]
        if first.group and said:
            said[0] = f"{first.label}: {said[0]}"
        brief = brief_of(result)
        # A first paragraph that runs through a design's effects is answer enough. A court's needs its range.
        is_enough = said and not brief.for_court and len(re.findall(r"\. [A-Z]", said[0])) >= 2
        count = 1 if is_enough else brief.sentences
        return said[:count], said[count:]
    answered = [group for group in result.results if group.estimates] or result.results
    # Where no table sets the groups side by side, each has its whole answer.
    count = 1 if brief_of(result).estimates else brief_of(result).sentences
    each = [f"{g.label}: {spell(' '.join(g.summary[:count]))}" for g in result.results]
    common = [own for own in answered[0].summary[count:] if all(own in g.summary for g in answered)]
    if len(each) > _MOST_ANSWERS and (across := overview or _range(result, each)):
        return across, list(map(spell, common))
    return overview + each, list(map(spell, common))


def _range(result: ResultData, answers: Sequence[str]) -> list[str]:
    """The answers of the two groups whose foremost estimates lie furthest apart, each with its premises."""
    each = [_main_estimates(result, group) for group in result.results]
    name = next((name for own in each for name in own), "")
    values = pd.Series([own[name].estimate if name in own else np.nan for own in each]).dropna()
    if values.empty or not brief_of(result).estimates:
        return []
    return [
        f"Of {len(answers):,} groups, these have the lowest and the highest {label(name)}. Chance alone "
        "would spread the groups' estimates, and the table has them all.",
        *(answers[int(place)] for place in dict.fromkeys([values.idxmin(), values.idxmax()])),
    ]


def _main_estimates(result: ResultData, group: GroupResult) -> dict[str, Estimate]:
    """Those that the brief names, in each condition that has its own."""
    stems = {name: re.sub(r"\[.*", "", name) for name in group.estimates}
    named = [name for own in brief_of(result).estimates.split() for name in stems if stems[name] == own]
    return {name: group.estimates[name] for name in named or group.estimates}


def _tables(result: ResultData, room: int, least_room: int) -> list[Grid]:
    """Those that were asked for, or else the first main one, and then any others that have room."""
    brief = brief_of(result)
    asked = [main for option, main in ASKED_FOR.items() if result.settings.get(option)]
    chosen = [made for main in asked if (made := _shortened(result, main, max(room, least_room)))]
    room -= sum(len(aligned(own).splitlines()) - len(own.rows) for own in chosen)  # headings and labels wrap
    usual = [main for main in brief.tables if main not in asked]
    if len(result.results) > 1 and brief.estimates:
        usual = [Main(ESTIMATES), *(main for main in usual if main.name != ESTIMATES)]
    for main in usual:
        if any(own.name == main.name for own in chosen):
            continue
        if made := _main_table(result, main, max(MOST_ROWS, len(result.results))):
            lines = sum(len(own.rows) + 4 for own in [*chosen, made])
            if not chosen or lines <= room:
                chosen.append(made)
    return chosen


def _shortened(result: ResultData, main: Main, room: int) -> Grid | None:
    """A table that was asked for: whole if it has room, or else its leading quantities, or its first rows."""
    frames = [group.tables[main.name].frame for group in result.results if main.name in group.tables]
    total = sum(map(len, frames))
    forms = [main]
    if frames and "parameter" in frames[0]:
        first = [*frames[0]["parameter"].iloc[:1], *(result.settings.get("equivalence") or ())]
        titled = (*main.titled, "parameter")
        forms += [
            replace(main, rows=f"parameter in {own}", titled=titled) for own in ([*first, *_LEADING], first)
        ]
    tries = [*((form, room) for form in forms), *((forms[-1], n) for n in range(room, _FEWEST_ROWS - 1, -1))]
    for form, most_rows in tries:
        table = _main_table(result, form, most_rows)
        if table is None or len(aligned(table).splitlines()) <= room:
            break
    return table and table._replace(omitted=total - len(table.rows))


def _main_table(result: ResultData, main: Main, most_rows: int | None) -> Grid | None:
    style = Style.of(result, most_rows)
    if main.name == ESTIMATES:
        return _estimates(result, style) if any(group.estimates for group in result.results) else None
    having = [group for group in result.results if main.name in group.tables]
    having = [group for group in having if main.is_needed or group.tables[main.name].shown]
    columns = {name for group in having for name in group.tables[main.name].frame}
    if not having or (main.only_with and main.only_with not in columns):
        return None
    style = style._replace(headings={**style.headings, **{column: column for column in having[0].group}})
    frames = [labelled(_part(group.tables[main.name].frame, main), group.group) for group in having]
    frame = pd.concat(frames, ignore_index=True)
    alike = [name for name in main.titled if name in frame and frame[name].nunique() == 1]
    title = having[0].tables[main.name].title
    if alike:
        title += f" ({', '.join(heading(str(frame.pop(name).iloc[0])) for name in alike)})"
    return grid(title, frame, style, main.name) if len(frame) else None


def _part(frame: pd.DataFrame, main: Main) -> pd.DataFrame:
    """The rows and columns that lead. A table that lacks the columns of the query is shown whole."""
    if main.rows and all(name in frame for name in re.findall(r"(\w+) (?:==|in) ", main.rows)):
        frame = frame.query(main.rows)
    return frame[[name for name in frame if name in main.columns.split()]] if main.columns else frame


def _estimates(result: ResultData, style: Style) -> Grid:
    groups = result.results
    title = "Main estimates"
    if result.settings.get("formula") and any(own.fitted and own.fitted.predictors for own in groups):
        title += ", at each predictor's reference level or mean"
    if len(groups) == 1:
        return estimates_grid(title, _main_estimates(result, groups[0]), result.meanings, style)
    each: list[Mapping[str, Estimate]] = [
        {**_main_estimates(result, group), **brief_of(result).beside(result, group)} for group in groups
    ]
    names = list(dict.fromkeys(name for own in each for name in own))
    columns = ", ".join(groups[0].group)
    labels = [", ".join(group.group.values()) for group in groups]
    title += f", by {columns}"
    if len(groups) == 2 and len(names) > _MOST_COLUMNS:
        frame = side_by_side({str(k): [own.get(name) for name in names] for k, own in enumerate(each)})
        frame.insert(0, "measure", names)
        return grid(title, frame, style._replace(headings={"0": labels[0], "1": labels[1]}), ESTIMATES, names)
    frame = side_by_side({name: [own.get(name) for own in each] for name in names[:_MOST_COLUMNS]})
    frame.insert(0, "group", labels)
    return grid(title, frame, style._replace(headings={**style.headings, "group": columns}), ESTIMATES)
