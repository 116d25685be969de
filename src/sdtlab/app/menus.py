"""The fields whose menus list a file's columns and values."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from shiny import Inputs, reactive, render, req, ui

from sdtlab.app.fields import Columns, Menus, NextStep, Text, named, shown_if, together
from sdtlab.errors import InputError
from sdtlab.tables.counting import CONFIDENCE
from sdtlab.tables.dates import are_dates
from sdtlab.tables.labels import in_formula, listing, word
from sdtlab.tables.numerals import number
from sdtlab.tables.scales import scale_number

NONE = {"": "(not chosen)"}
_MOST_ASSIGNED = 30  # values, each with a menu of its own


def offer(inputs: Inputs, name: str, choices: Callable[[], Mapping[str, str]]) -> None:
    """Keep a menu's choices up to date. A choice that goes, as with a wrong file, returns when it can."""
    lost = ""

    @reactive.effect
    def _update() -> None:
        nonlocal lost
        req(inputs[name].is_set())
        offered = NONE | dict(choices())
        with reactive.isolate():
            chosen = inputs[name]() or lost
        lost = "" if chosen in offered else chosen
        ui.update_select(name, choices=offered, selected="" if lost else chosen)


def as_choices(names: Iterable[str]) -> dict[str, str]:
    """Each name as its own label."""
    return {name: name for name in names}


class Column(Text):
    def controls(self, label: ui.Tag) -> Any:
        return ui.input_select(self.name, label, NONE)

    def connect(self, inputs: Inputs, columns: Callable[[], Columns]) -> None:
        offer(inputs, self.name, lambda: as_choices(columns()))


@dataclass(frozen=True)
class SeveralColumns(Menus):
    choices: Mapping[str, str] = field(default_factory=NONE.copy)
    item: str = "Column"
    most: int = 3

    def connect(self, inputs: Inputs, columns: Callable[[], Columns]) -> None:
        for name in self._names():
            offer(inputs, name, lambda: self.offered(columns()))

    def offered(self, columns: Columns) -> dict[str, str]:
        return as_choices(columns)

    def value(self, inputs: Inputs) -> Any:
        return list(dict.fromkeys(super().value(inputs) or ())) or None


class Term(SeveralColumns):
    """One predictor, or several that are crossed."""

    def offered(self, columns: Columns) -> dict[str, str]:
        return {in_formula(header): header for header in columns}

    def value(self, inputs: Inputs) -> Any:
        return ":".join(super().value(inputs) or ()) or None


class Contrast(Term):
    """A term's contrasts, overall or at each level of another predictor."""

    def controls(self, label: ui.Tag) -> Any:
        within = ui.div(ui.input_select(f"{self.name}_within", "At each level of", NONE), class_="menus")
        return super().controls(label), shown_if(f"input.{self.name}_1", within)

    def connect(self, inputs: Inputs, columns: Callable[[], Columns]) -> None:
        super().connect(inputs, columns)
        offer(inputs, f"{self.name}_within", lambda: self.offered(columns()))

    def value(self, inputs: Inputs) -> Any:
        within = inputs[f"{self.name}_1"]() and inputs[f"{self.name}_within"]()
        return f"{super().value(inputs)} | {within}" if within else super().value(inputs)


@dataclass(frozen=True)
class Predictors(SeveralColumns):
    """A formula for the parameter that the field is named after, built from menus and shown as it grows."""

    item: str = "Predictor"
    most: int = 4
    crossed: bool = True  # without their interaction, every simple effect is forced to be the same

    @property
    def covers(self) -> tuple[str, ...]:
        return ("formula",)

    def controls(self, label: ui.Tag) -> Any:
        crossed = ui.input_checkbox(f"{self.name}_crossed", "With their interactions", value=self.crossed)
        return (
            super().controls(label),
            shown_if(" || ".join(f"input.{name}" for name in self._names()[1:]), crossed),
            ui.output_text(f"{self.name}_formula", container=ui.tags.samp),
        )

    def connect(self, inputs: Inputs, columns: Callable[[], Columns]) -> None:
        super().connect(inputs, columns)
        render.text(named(f"{self.name}_formula", lambda: self._formula(inputs)))

    def offered(self, columns: Columns) -> dict[str, str]:
        """Numbers may be codes or amounts, and only the user knows which."""
        terms = {}
        for header, values in columns.items():
            term = in_formula(header)
            if all(number(value) is not None for value in values):
                if len(values) <= _MOST_ASSIGNED:
                    terms[f"factor({term})"] = f"{header}, as categories"
                terms[term] = f"{header}, as a number"
            elif are_dates(list(values)):
                terms[f"factor(year({term}))"] = f"{header}, its years as categories"
                terms[f"year({term})"] = f"{header}, its year as a number"
            else:
                terms[term] = header
        return terms

    def options(self, inputs: Inputs, columns: Callable[[], Columns]) -> dict[str, Any]:
        return {"formula": [formula]} if (formula := self._formula(inputs)) else {}

    def _formula(self, inputs: Inputs) -> str:
        sign = " * " if inputs[f"{self.name}_crossed"]() else " + "
        return f"{self.name} ~ {sign.join(terms)}" if (terms := self.value(inputs)) else ""


class NumberOrColumn(Column):
    def controls(self, label: ui.Tag) -> Any:
        typed = ui.input_numeric(f"{self.name}_number", "A number", None)  # type: ignore[arg-type]
        return together(label, typed, ui.input_select(self.name, "or a column", NONE))

    def value(self, inputs: Inputs) -> Any:
        typed = inputs[f"{self.name}_number"]()
        column = super().value(inputs)
        if typed is not None and column:
            raise InputError("Give a number or a column, not both.")
        return column or typed


class RowTest(Column):
    """Rows in which a column holds the ticked values, or equals another column."""

    def controls(self, label: ui.Tag) -> Any:
        values = ui.input_checkbox_group(f"{self.name}_values", "holds", [])
        other = ui.input_select(f"{self.name}_other", "or equals the column", NONE)
        return super().controls(label), shown_if(f"input.{self.name}", ui.div(values, other, class_="values"))

    def connect(self, inputs: Inputs, columns: Callable[[], Columns]) -> None:
        super().connect(inputs, columns)
        offer(inputs, f"{self.name}_other", lambda: as_choices(columns()))

        @reactive.effect
        def _list_values() -> None:
            values = columns().get(inputs[self.name](), {})
            labels = {value: f"{value} ({rows:,})" for value, rows in values.items()} | {"": "(blank)"}
            with reactive.isolate():
                ticked = [value for value in inputs[f"{self.name}_values"]() or () if value in labels]
            ui.update_checkbox_group(f"{self.name}_values", choices=labels, selected=ticked)

    def value(self, inputs: Inputs) -> Any:
        if not (column := super().value(inputs)):
            return None
        other = inputs[f"{self.name}_other"]()
        values = list(inputs[f"{self.name}_values"]() or ())
        if bool(other) == bool(values):
            raise NextStep(f"Tick values of {column!r}, or else choose a column that it equals.")
        return f"{column}=@{other}" if other else _test(column, values)


class Filter(RowTest):
    """One test of a repeatable option, to which other fields may add theirs."""

    def value(self, inputs: Inputs) -> Any:
        return [test] if (test := super().value(inputs)) else None


class Designation(RowTest):
    """Yes, no, or a test for the rows in which the answer is yes."""

    def controls(self, label: ui.Tag) -> Any:
        answers = NONE | {"yes": "Yes", "no": "No", "some": "In some lineups"}
        rows = super().controls(ui.span("Those in which"))
        return (
            ui.input_select(f"{self.name}_answer", label, answers),
            shown_if(f"input.{self.name}_answer == 'some'", rows),
        )

    def value(self, inputs: Inputs) -> Any:
        if (answer := inputs[f"{self.name}_answer"]()) != "some":
            return answer or None
        if not (test := super().value(inputs)):
            raise NextStep("Choose the column that says which lineups had one.")
        return test


class _Assignment(Text):
    """A menu beside each value of a column, in which the user says what that value means."""

    def column(self, inputs: Inputs, columns: Columns) -> str:
        """The column whose values get menus, if any."""
        raise NotImplementedError

    def meanings(self, n_values: int) -> Mapping[str, str]:
        raise NotImplementedError

    def connect(self, inputs: Inputs, columns: Callable[[], Columns]) -> None:
        def menus() -> Any:
            column = self.column(inputs, columns())
            if not (values := _commonest(columns().get(column, {}))):
                return None
            choices = NONE | dict(self.meanings(len(values)))
            with reactive.isolate():
                chosen = {value: self._meaning(inputs, column, value) for value in values}
            rows = [
                ui.input_select(self._id(column, value), f"{value} ({n:,})", choices, selected=chosen[value])
                for value, n in values.items()
            ]
            return self.around(ui.div(rows, class_="values assigned"))

        render.ui(named(f"{self.name}_menus", menus))

    def around(self, menus: ui.Tag) -> Any:
        return menus

    def assigned(self, inputs: Inputs, column: str, columns: Columns) -> dict[str, list[str]]:
        """The values that have each meaning. Those without one are under the empty text."""
        groups: dict[str, list[str]] = {}
        for value in columns.get(column, {}):
            groups.setdefault(self._meaning(inputs, column, value), []).append(value)
        return groups

    def _meaning(self, inputs: Inputs, column: str, value: str) -> str:
        menu = inputs[self._id(column, value)]
        return menu() if menu.is_set() else ""

    def _id(self, column: str, value: str) -> str:
        """No menu's choice passes to another value when the column changes."""
        return f"{self.name}_{column.encode().hex()}_{value.encode().hex()}"


@dataclass(frozen=True)
class Responses(_Assignment):
    """The column of responses, with each value's class."""

    classes: Mapping[str, str]

    @property
    def covers(self) -> tuple[str, ...]:
        return tuple(self.classes)

    def controls(self, label: ui.Tag) -> Any:
        rest = ui.div(ui.input_select(f"{self.name}_rest", "Any other value", NONE), class_="values")
        return (
            ui.input_select(self.name, label, NONE),
            shown_if(f"input.{self.name}", ui.output_ui(f"{self.name}_menus"), rest),
        )

    def connect(self, inputs: Inputs, columns: Callable[[], Columns]) -> None:
        def rest() -> dict[str, str]:
            others = [header for header in columns() if header != inputs[self.name]()]
            return {"filler": "Filler"} | {
                f"@{h}": f"Suspect if it equals {h}, or else filler" for h in others
            }

        offer(inputs, self.name, lambda: as_choices(columns()))
        offer(inputs, f"{self.name}_rest", rest)
        super().connect(inputs, columns)

    def column(self, inputs: Inputs, columns: Columns) -> str:
        return inputs[self.name]()

    def meanings(self, n_values: int) -> Mapping[str, str]:
        return {**self.classes, "drop": "Left out"}

    def options(self, inputs: Inputs, columns: Callable[[], Columns]) -> dict[str, Any]:
        if not (column := self.column(inputs, columns())):
            return {}
        groups = self.assigned(inputs, column, columns())
        still_open = groups.pop("", [])
        rest = inputs[f"{self.name}_rest"]()
        if still_open and not rest:
            raise NextStep(
                f"Say what each value of {column!r} means. If the values name faces or places, class only "
                f"the rejections, and choose “Any other value”. Still open: {listing(still_open, 8)}"
            )
        if rest.startswith("@"):
            if groups.keys() & {"suspect", "filler"}:
                raise InputError(
                    f"Column {rest[1:]!r} tells suspects from fillers. Class no value as either."
                )
            groups["suspect"] = [rest]
        if rest:
            groups.pop("filler", None)
            if not groups.keys() >= {"reject", "suspect"}:
                raise NextStep(f"Say which values of {column!r} are rejections, and which are the suspect.")
        tests = {meaning: _test(column, values) for meaning, values in groups.items()}
        return {meaning: [test] if meaning == "drop" else test for meaning, test in tests.items()}


@dataclass(frozen=True)
class Levels(_Assignment):
    """The order and the grouping of a scale's words. ``of`` names the fields that choose its column."""

    of: tuple[str, ...]

    @property
    def covers(self) -> tuple[str, ...]:
        return ("words",)

    def controls(self, label: ui.Tag) -> Any:
        return ui.output_ui(f"{self.name}_menus")

    def help(self) -> Any:
        return None

    def around(self, menus: ui.Tag) -> Any:
        return ui.tags.fieldset(ui.tags.legend(self.title()), ui.help_text(self.hint), menus)

    def column(self, inputs: Inputs, columns: Columns) -> str:
        chosen = [inputs[name]() for name in self.of]
        usual = [header for header in columns if word(header) in map(word, (*self.of, *CONFIDENCE))]
        column = next(filter(None, [*chosen, *usual]), "")
        values = columns.get(column, {})
        is_worded = len(values) <= _MOST_ASSIGNED and all(scale_number(value) is None for value in values)
        return column if is_worded else ""

    def meanings(self, n_values: int) -> Mapping[str, str]:
        return {str(rank): str(rank) for rank in range(1, n_values + 1)} | {"missing": "No answer"}

    def options(self, inputs: Inputs, columns: Callable[[], Columns]) -> dict[str, Any]:
        column = self.column(inputs, columns())
        groups = self.assigned(inputs, column, columns())
        if not any(groups):
            return {}
        if "" in groups:
            raise NextStep(f"Give each word of {column!r} a number. Still open: {listing(groups[''], 8)}")
        options: dict[str, Any] = {}
        if unanswered := groups.pop("missing", None):
            options["missing"] = [_test(column, unanswered)]
        levels = [groups[rank] for rank in sorted(groups, key=int)]
        if len(levels) < 2:
            raise InputError("A scale needs at least two different numbers.")
        options["words"] = "|".join(value for level in levels for value in level)
        if max(map(len, levels)) > 1:
            options["bins"] = list(accumulate(map(len, levels[:-1])))
        return options


def _commonest(values: Mapping[str, int]) -> dict[str, int]:
    """The values that get a menu, in their own order."""
    kept = sorted(values, key=values.__getitem__, reverse=True)[:_MOST_ASSIGNED]
    return {value: rows for value, rows in values.items() if value in kept}


def _test(column: str, values: list[str]) -> str:
    return f"{column}={'|'.join(values)}"
