"""A set of fields on the server's side: the options that they hold, and what is wrong with them."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from shiny import Session, reactive

from sdtlab.app.fields import Columns, Text
from sdtlab.errors import InputError, SdtlabError, flag

Faults = dict[str, SdtlabError]  # by the id of the place that shows each
_FLAG = re.compile(r"(?<![^\s(])--[a-z]+(?:-[a-z]+)*")
_REPEATABLE = ("drop", "missing", "formula")


class Filled(NamedTuple):
    options: dict[str, Any]
    faults: Faults
    places: dict[str, str]  # where a message about each option belongs


class Form:
    def __init__(self, fields: Iterable[Text], session: Session, columns: Callable[[], Columns]) -> None:
        self._fields = tuple(fields)
        self._session = session
        self._columns = columns
        self.filled = reactive.calc(self._fill)
        for field in self._fields:
            field.connect(session.input, columns)

    def place(self, name: str) -> str:
        """The id of the place for a field's message."""
        return str(self._session.ns(f"{name}_error"))

    def labels(self) -> dict[str, str]:
        """What to call each flag that the form has: by itself if a label shows it, or else by that label."""
        return {
            flag(option): flag(option) if flag(option) in str(field.title()) else f"“{field.label}”"
            for field in self._applying()
            for option in field.covers
        }

    def _applying(self) -> list[Text]:
        return [field for field in self._fields if field.applies(self._session.input)]

    def _fill(self) -> Filled:
        options, faults, places = filled = Filled({}, {}, {})
        for field in self._applying():
            place = self.place(field.name)
            for option in field.covers:
                places.setdefault(option, place)
            try:
                for option, value in field.options(self._session.input, self._columns).items():
                    if option in _REPEATABLE:
                        options[option] = options.get(option, []) + value
                        places[option] = place
                    elif option in options:
                        raise InputError(f"A field above already gives {flag(option)}. Clear one of the two.")
                    else:
                        options[option] = value
                        places[option] = place
            except InputError as error:
                faults[place] = error
        return filled


def worded(message: str, labels: Mapping[str, str]) -> str:
    """A message without the flags that the page lacks. Advice to use one is left out."""
    cause, *advice = re.split(r"(?<=\.) (?=[A-Z-])", message)
    usable = [sentence for sentence in advice if set(_FLAG.findall(sentence)) <= set(labels)]
    return _FLAG.sub(lambda named: labels.get(named[0], named[0][2:]), " ".join([cause, *usable]))
