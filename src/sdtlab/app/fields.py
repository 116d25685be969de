"""The fields of a form. Each gives options of a library call, and has a place for a message about them."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from shiny import Inputs, module, ui

from sdtlab.errors import InputError, flag

Columns = Mapping[str, Mapping[str, int]]  # each column's values, with their numbers of rows


class Blank(InputError):
    """A field is not filled in yet, which is no fault until the user presses Run."""


class NextStep(InputError):
    """A question about the file, which the user answers in the field of its option."""


def error_place(name: str) -> ui.Tag:
    """Where the message about a field appears."""
    return ui.div(id=module.resolve_id(f"{name}_error"), class_="fault", role="alert")


def shown_if(condition: str, *controls: Any) -> ui.Tag:
    """Shiny's conditional panel, with whole ids in its condition.

    Given a module's short ids, the browser would copy every input for every panel after each change.
    """
    whole = re.sub(
        r"\b(input|output)\.(\w+)", lambda own: f"{own[1]}['{module.resolve_id(own[2])}']", condition
    )
    panel = ui.panel_conditional(whole, *controls)
    panel.attrs["data-ns-prefix"] = ""
    return panel


def named(name: str, view: Callable[[], Any]) -> Callable[[], Any]:
    """A view under the name of its place on the page, which is how Shiny pairs the two."""

    def show() -> Any:
        return view()

    show.__name__ = name
    return show


def uploaded(files: list[dict[str, Any]]) -> Path:
    """An upload under its own name, which the result records. Shiny deletes it with the session."""
    (file,) = files
    stored = Path(file["datapath"])
    path = stored.with_name(Path(file["name"]).name)
    return stored.rename(path) if stored.exists() else path


@dataclass(frozen=True)
class Text:
    """Text, passed on as typed.

    ``when`` names another field and the values for which this one applies, and ``also`` a second such field.
    """

    name: str
    label: str
    hint: str = field(default="", kw_only=True)
    when: tuple[str, ...] = field(default=(), kw_only=True)
    also: tuple[str, ...] = field(default=(), kw_only=True)

    @property
    def covers(self) -> tuple[str, ...]:
        """The options that the field stands for. Messages name them, so its label shows them."""
        return (self.name,)

    def layout(self) -> Any:
        shown = ui.div(self.controls(self.title()), self.help(), error_place(self.name), class_="field")
        tests = [f"{values}.includes(input.{name})" for name, *values in filter(None, (self.when, self.also))]
        return shown_if(" && ".join(tests), shown) if tests else shown

    def title(self) -> ui.Tag:
        return ui.span(self.label, [(" ", ui.tags.code(flag(option))) for option in self.covers])

    def help(self) -> Any:
        return ui.help_text(self.hint)

    def applies(self, inputs: Inputs) -> bool:
        return all(inputs[name]() in values for name, *values in filter(None, (self.when, self.also)))

    def controls(self, label: ui.Tag) -> Any:
        return ui.input_text(self.name, label)

    def connect(self, inputs: Inputs, columns: Callable[[], Columns]) -> None:
        """Fill the field's menus from the data."""

    def options(self, inputs: Inputs, columns: Callable[[], Columns]) -> dict[str, Any]:
        """The options that the field holds."""
        value = self.value(inputs)
        return {} if value is None else {self.name: value}

    def value(self, inputs: Inputs) -> Any:
        """The option's value, or None to leave it out."""
        return inputs[self.name]().strip() or None


class Lines(Text):
    """A repeatable option, one to a line."""

    def controls(self, label: ui.Tag) -> Any:
        return ui.input_text_area(self.name, label, rows=2, spellcheck="false")

    def value(self, inputs: Inputs) -> Any:
        return [line.strip() for line in inputs[self.name]().splitlines() if line.strip()] or None


class Switch(Text):
    def controls(self, label: ui.Tag) -> Any:
        return ui.input_checkbox(self.name, label)

    def value(self, inputs: Inputs) -> Any:
        return inputs[self.name]() or None


class SavedResult(Text):
    """A box to tick, which then asks for a saved result."""

    def controls(self, label: ui.Tag) -> Any:
        upload = ui.input_file(f"{self.name}_file", "Its saved result", accept=".json")
        return ui.input_checkbox(self.name, label), shown_if(f"input.{self.name}", upload)

    def value(self, inputs: Inputs) -> Any:
        if not inputs[self.name]():
            return None
        if not (files := inputs[f"{self.name}_file"]()):
            raise NextStep("Choose the file.")
        return uploaded(files)


@dataclass(frozen=True)
class Number(Text):
    start: float | None = None
    step: float | str = 1
    required: bool = False

    def controls(self, label: ui.Tag) -> Any:
        return ui.input_numeric(self.name, label, self.start, step=self.step)  # type: ignore[arg-type]

    def value(self, inputs: Inputs) -> Any:
        if self.required and inputs[self.name]() is None:
            raise Blank("Type a number here.")
        return inputs[self.name]()


@dataclass(frozen=True)
class Count(Number):
    """One of several boxes in a row, which is no option by itself."""

    required: bool = True

    @property
    def covers(self) -> tuple[str, ...]:
        return ()

    def value(self, inputs: Inputs) -> Any:
        count = super().value(inputs)
        if count < 0 or count % 1:
            raise InputError("Type a whole number, 0 or more.")
        return int(count)


@dataclass(frozen=True)
class Percent(Number):
    """A share, typed in percent as the answers give it. The label has no flag, since flags take shares."""

    step: float | str = "any"
    limits: tuple[float, float] = (0, 100)

    def title(self) -> ui.Tag:
        return ui.span(f"{self.label} (%)")

    def value(self, inputs: Inputs) -> Any:
        if (percent := super().value(inputs)) is None:
            return None
        least, most = self.limits
        if not least <= percent <= most:
            raise InputError(f"Type a percentage from {least:g} to {most:g}.")
        return round(percent / 100, 12)


class Slider(Percent):
    def controls(self, label: ui.Tag) -> Any:
        return ui.input_slider(self.name, label, *self.limits, self.start, step=1, post="%")  # type: ignore[type-var]


@dataclass(frozen=True)
class Choice(Text):
    """A menu, which starts at its first choice."""

    choices: Mapping[str, str]

    def controls(self, label: ui.Tag) -> Any:
        return ui.input_select(self.name, label, dict(self.choices))


class Bound(Choice):
    """A number for the quantity that is chosen beside it."""

    def controls(self, label: ui.Tag) -> Any:
        quantity = ui.input_select(f"{self.name}_of", "Quantity", dict(self.choices))
        return together(label, quantity, ui.input_numeric(self.name, "Size", None, step="any"))  # type: ignore[arg-type]

    def value(self, inputs: Inputs) -> Any:
        return None if (bound := inputs[self.name]()) is None else {inputs[f"{self.name}_of"](): bound}


class Choices(Choice):
    """Boxes to tick, of which the first starts ticked."""

    def controls(self, label: ui.Tag) -> Any:
        return ui.input_checkbox_group(self.name, label, dict(self.choices), selected=list(self.choices)[:1])

    def value(self, inputs: Inputs) -> Any:
        if not (ticked := inputs[self.name]()):
            raise Blank("Tick at least one.")
        return list(ticked)


@dataclass(frozen=True)
class Menus(Choice):
    """A repeatable option, with a menu for each ``item``. Leaving the first choice shows another."""

    item: str
    most: int
    required: bool = False

    def controls(self, label: ui.Tag) -> Any:
        names = self._names()
        choices = dict(self.choices)
        menus = [ui.input_select(name, f"{self.item} {k + 1}", choices) for k, name in enumerate(names)]
        later = [
            shown_if(" || ".join(f"input.{name}" for name in names[k:]), menu)
            for k, menu in enumerate(menus[1:])
        ]
        return ui.tags.fieldset(ui.tags.legend(label), menus[0], later, class_="menus")

    def value(self, inputs: Inputs) -> Any:
        chosen = [inputs[name]() for name in self._names() if inputs[name]()]
        if self.required and not chosen:
            raise Blank("Choose at least one.")
        return chosen or None

    def _names(self) -> list[str]:
        return [f"{self.name}_{k + 1}" for k in range(self.most)]


class Scale(Text):
    def controls(self, label: ui.Tag) -> Any:
        ends = {f"{self.name}_least": "Least sure", f"{self.name}_most": "Most sure"}
        return together(label, *(ui.input_numeric(name, end, None) for name, end in ends.items()))  # type: ignore[arg-type]

    def value(self, inputs: Inputs) -> Any:
        ends = inputs[f"{self.name}_least"](), inputs[f"{self.name}_most"]()
        if ends.count(None) == 1:
            raise InputError("Give both ends of the scale, or neither.")
        return None if None in ends else ends


def section(title: str, fields: Iterable[Text]) -> ui.Tag:
    """Fields that are folded away until they are wanted."""
    return ui.tags.details(ui.tags.summary(title), [own.layout() for own in fields])


def together(label: ui.Tag | str, *controls: ui.Tag) -> ui.Tag:
    """Controls side by side, under one label."""
    return ui.tags.fieldset(ui.tags.legend(label), ui.div(*controls, class_="side-by-side"))
