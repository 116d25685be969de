"""The data sets that ship with sdtlab. Listing them imports nothing heavy."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from sdtlab.errors import check_choice

EXAMPLES = {
    "lineups": {
        "police": "187 real police lineups, guilt unknown, with low, medium or high confidence",
        "lab": "Simulated: 2,000 witnesses saw one simultaneous or sequential lineup of six, guilt known",
        "repeated": "Simulated: 60 participants saw 40 lineups each, after a short or a long look",
        "departments": "Simulated: field counts from 8 police departments, guilt unknown",
    },
    "ratings": {
        "memory": "Simulated: 24 participants rated 160 items from 1 to 6, in an easy and a hard condition",
        "observer": "Simulated: one person rated 400 trials from 1 to 6",
        "metacognition": "Simulated: 20 participants made 240 choices with confidence, alone or under load",
    },
}
_POLICE_NOTES = (
    "Counts from Study 2 of Seale-Carlisle, Colloff, Flowe, Wells, Wixted and Mickes (2019), "
    "doi:10.1016/j.jarmac.2019.09.003.",
    "The source does not give the lineup size. Six is assumed, unless --size says otherwise.",
)
_OPTIONS: dict[str, dict[str, Any]] = {"police": {"size": 6}}


def example_path(kind: str, name: str) -> Path:
    """The file of an example of this kind, ``"lineups"`` or ``"ratings"``."""
    check_choice("example", name, EXAMPLES[kind])
    return Path(__file__).with_name(f"{name}.csv")


def read_example(kind: str, name: str, read: Callable[..., Any], options: Mapping[str, Any]) -> Any:
    """An example as ``read`` reads it, its source saying where it came from."""
    from sdtlab.results.records import SIMULATED

    path = example_path(kind, name)
    given = {option: value for option, value in options.items() if value is not None}
    known = {"encoding": "utf-8", "delimiter": ",", **_OPTIONS.get(name, {})}
    implied = {option: value for option, value in known.items() if option not in given}
    data = read(path, **implied, **given)
    source = replace(
        data.source,
        name=name,
        path="",
        example=True,
        options={option: value for option, value in data.source.options.items() if option not in implied},
        notes=(*(_POLICE_NOTES if name == "police" else [SIMULATED]), *data.source.notes),
    )
    return replace(data, source=source)
