"""The command that gives a result again."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from sdtlab.errors import flag
from sdtlab.results import Result
from sdtlab.results.inputs import without_folders
from sdtlab.results.records import NO_EFFECT_ON_NUMBERS
from sdtlab.results.saving import plain

# What bash and PowerShell both take literally, in turn: bare, in double quotes and in single quotes.
_BARE = re.compile(r"-\d+(\.\d+)?|[\w./][\w./:=+%-]*", re.ASCII)
_IN_DOUBLE = re.compile(r'[^"$`\\!“”„]*')
_APOSTROPHES = re.compile("(['‘’‚‛]+)")


def command(result: Result) -> str:
    """The command line that repeats an analysis, in bash or PowerShell, in the folder that holds its data.

    Examples
    --------
    >>> from sdtlab.results import GroupResult, Source
    >>> source = Source("my data.csv", path="study/my data.csv", options={"scale": [5, 1]})
    >>> print(command(Result("lineups fit", "A fit", [GroupResult()], {"rule": "max"}, sources=[source])))
    sdtlab lineups fit "my data.csv" --scale 5 1 --rule max
    """
    result = without_folders(result)  # 0.1.0 saved paths as they were typed
    return " ".join(["sdtlab", result.analysis, *_inputs(result), *_options(result)])


def _inputs(result: Result) -> Iterator[str]:
    for source in result.sources:
        if source.example:
            yield from ("--example", source.name)
            continue
        names = [source.path] if source.path else source.files or ["DATA.csv"]
        yield from (_quoted(re.sub("^-", "./-", name), "", "./") for name in names)


def _options(result: Result) -> Iterator[str]:
    reading = result.sources[0].options if result.sources else {}
    for name, value in {**_given(reading), **_given(result.settings)}.items():
        if name not in NO_EFFECT_ON_NUMBERS:
            yield from _spelt(name, value)


def _given(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in plain(options).items() if value not in (None, [], {})}


def _spelt(name: str, value: Any) -> list[str]:
    if isinstance(value, bool):
        return [flag(name)] if value else [] if name.startswith("no_") else [flag(f"no_{name}")]
    if isinstance(value, dict):
        value = [f"{key}={_word(item)}" for key, item in value.items()]
    if name == "scale":
        return [flag(name), *map(_word, value)]
    if not isinstance(value, list):
        value = [value]
    elif name != "missing" and all(isinstance(item, int | float) for item in value):
        value = [",".join(map(_word, value))]
    return [_quoted(_word(item), f"{flag(name)} ", f"{flag(name)}=") for item in value]


def _word(value: Any) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _quoted(word: str, before: str, joined: str) -> str:
    """A word after ``before``, in quotes that mean the same to bash and PowerShell.

    The two shells escape differently, so a word that needs both kinds of quote is written in pieces.
    PowerShell joins pieces only in a word that starts without a quote, so such a word follows ``joined``.
    """
    if _BARE.fullmatch(word):
        return before + word
    if word == "--%":  # by itself, even in quotes, it tells PowerShell to stop parsing
        return joined + word
    if _IN_DOUBLE.fullmatch(word):
        return f'{before}"{word}"'
    pieces = [
        f'"{piece}"' if k % 2 else f"'{piece}'" for k, piece in enumerate(_APOSTROPHES.split(word)) if piece
    ]
    return (before if len(pieces) == 1 else joined) + "".join(pieces)
