"""Turning a library call into a command: read, call, show."""

import importlib
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

import typer

from sdtlab.cli import outputs
from sdtlab.cli.console import show, watched
from sdtlab.cli.interrupts import interruptible
from sdtlab.cli.options import FILE, OUTPUTS, READING, SHARED, SWITCH, Command, Kind, Options
from sdtlab.errors import InputError, flag, refuse_unused

EXAMPLE: Options = {"example": (Kind(str, "NAME"), "Use a shipped example in place of a file.")}
DATA_OUTPUT: Options = {"output": (FILE, "Write the data to this CSV file, not to standard output.")}


def keywords(call: Callable[..., Any]) -> dict[str, Any]:
    """The options of a library call, with their defaults."""
    parameters = inspect.signature(call).parameters.values()
    return {p.name: p.default for p in parameters if p.name != "data" and p.kind != p.VAR_KEYWORD}


def parameters(options: Options, panel: str, defaults: Mapping[str, Any] = {}) -> list[inspect.Parameter]:
    """Options in the form that typer reads. Each is None unless given, so the library's default holds."""
    made = []
    for name, (kind, help_text) in options.items():
        default = defaults.get(name)
        required = default is inspect.Parameter.empty
        spellings = [flag(name), "-o"] if name == "output" else [flag(name)]
        if kind is SWITCH and name in defaults:
            spellings = [f"{flag(name)}/{flag('no_' + name)}"]
        if not required and default not in (None, ()) and default is not False:
            shown = ",".join(map(str, default)) if isinstance(default, tuple) else default
            help_text += f" Default: {shown}."
        option = typer.Option(
            *spellings, help=help_text, metavar=kind.metavar, show_default=False, rich_help_panel=panel
        )
        made.append(
            _parameter(name, Annotated[kind.annotation | None, option], default if required else None)
        )
    return made


def _parameter(name: str, annotation: Any, default: Any = None) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def with_parameters(function: Callable[..., None], listed: list[inspect.Parameter]) -> Callable[..., None]:
    """A function that typer sees as having these parameters."""

    def callback(**given: Any) -> None:
        function(**given)

    callback.__signature__ = inspect.Signature(listed)  # type: ignore[attr-defined]
    callback.__annotations__ = {parameter.name: parameter.annotation for parameter in listed}
    return callback


def converted(options: Options, given: Mapping[str, Any]) -> dict[str, Any]:
    """The library's values for those of these options that were given."""
    values = {}
    for name, (kind, _) in options.items():
        if given[name] not in (None, [], ()):
            try:
                values[name] = kind.convert(given[name])
            except ValueError as error:
                message = f"{flag(name)} cannot be {given[name]!r}. Write it as {kind.metavar}."
                raise InputError(message, name) from error
    return values


def _as_read(data: Any, *, by: Any = None) -> Any:
    """The call of a command that only reads. ``by`` has been given to the reader."""
    return data


@dataclass(frozen=True)
class Analysis:
    """A command, joined to its library call."""

    command: Command
    library: Any
    call: Callable[..., Any]

    @classmethod
    def find(cls, family: str, name: str, command: Command) -> "Analysis":
        library = importlib.import_module(f"sdtlab.{family}")
        return cls(command, library, _as_read if command.returns == "reading" else getattr(library, name))

    @property
    def data(self) -> inspect.Parameter | None:
        return inspect.signature(self.call).parameters.get("data")

    @property
    def own(self) -> Options:
        described = {**SHARED, **self.command.options}
        return {name: described[name] for name in keywords(self.call) if name in described}

    @property
    def reading(self) -> Options:
        return {n: READING[n] for n in keywords(self.library.read) if n in READING} if self.data else {}

    def callback(self) -> Callable[..., None]:
        """The function that typer calls."""
        named = {name: option for name, option in self.own.items() if name != "file"}
        listed = parameters(named, "Analysis", keywords(self.call))
        if "file" in self.own:
            argument = typer.Argument(metavar="FILE", help=self.own["file"][1], show_default=False)
            listed.insert(0, _parameter("file", Annotated[str | None, argument]))
        if self.data:
            argument = typer.Argument(metavar="FILE", help="The data.", show_default=False)
            listed.insert(0, _parameter("files", Annotated[list[str] | None, argument]))
            reading = {name: option for name, option in self.reading.items() if name not in self.own}
            listed += parameters({**EXAMPLE, **reading}, "Reading")
        listed += parameters({"result": OUTPUTS, "data": DATA_OUTPUT}.get(self.command.returns, {}), "Output")
        return with_parameters(self.run, listed)

    def run(self, files: list[str] | None = None, example: str | None = None, **given: Any) -> None:
        """Check the outputs, read the input, make the call and deliver what it returns."""
        files = files or []
        options = converted(self.own, given)
        reading = converted({name: self.own.get(name, o) for name, o in self.reading.items()}, given)
        wanted = {name: given.get(name) for name in (*OUTPUTS, *DATA_OUTPUT) if name not in self.own}
        inputs = files + [given[n] for n, (kind, _) in {**self.reading, **self.own}.items() if kind is FILE]
        outputs.check(wanted, [path for path in inputs if path])
        with interruptible(), watched():
            if files or example is not None:
                options = {name: value for name, value in options.items() if name not in reading}
                # Reading needs the groups too, since they may be columns that it has to make.
                grouping = {"by": options["by"]} if "by" in options else {}
                options["data"] = self._read(files, example, reading | grouping)
            elif self.data and self.data.default is inspect.Parameter.empty:
                raise InputError("Name a data file, or try a shipped one with --example NAME.")
            else:
                refuse_unused("without a data file", **{n: v for n, v in reading.items() if n not in options})
            outcome = self.call(**options)
        if self.command.returns == "reading":
            show(f"{outcome}\n")
        elif self.command.returns == "data":
            outputs.deliver_data(outcome, wanted)
        else:
            outputs.deliver(outcome, wanted)

    def _read(self, files: list[str], example: str | None, reading: dict[str, Any]) -> Any:
        if not files:
            return self.library.example(example, **reading)
        refuse_unused("when a file is named", example=example)
        return self.library.read(files if len(files) > 1 else files[0], **reading)
